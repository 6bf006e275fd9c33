"""Finds the configuration that governs a file, and joins it with the command line."""

import os
from collections.abc import Sequence
from typing import Any

from lintrules.engine.errors import UsageError, unknown
from lintrules.engine.globs import Globs, anchored
from lintrules.engine.jobs import Settings
from lintrules.engine.walk import is_within, steps_down
from lintrules.rules import catalogue
from lintrules.tuples import NamedTuple

CONFIG_FILES = ("honestlint.toml", "pyproject.toml")


class Overrides(NamedTuple):
    """From the command line. `select` and `exclude` replace their keys; `ignore` and `warn` add to theirs."""

    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    strict: bool = False
    warn: Sequence[str] = ()
    config: str | None = None
    """The one file that governs all others."""
    exclude: Sequence[str] | None = None
    extend_exclude: Sequence[str] = ()
    folder: str = os.curdir
    """What these paths and patterns, and those in `config`, are relative to."""


class Layer(NamedTuple):
    """One file's checked table. Its paths and patterns are relative to `folder`."""

    path: str
    folder: str
    table: dict[str, Any]


class Config:
    """A file's table over those that it extends, which follow it in `layers`. With none, the defaults."""

    def __init__(self, layers: Sequence[Layer], overrides: Overrides, root: str, additions: str = "") -> None:
        self.given = [layer.path for layer in layers] if overrides.config else []
        """The files behind `--config`."""
        givers = {key: layer for layer in reversed(layers) for key in layer.table}
        table = {key: layer.table[key] for key, layer in givers.items()}

        def globs(key: str, patterns: Sequence[str]) -> Globs:
            folder = givers[key].folder if key in givers else root
            is_own = key in givers and givers[key] is layers[0] and not overrides.config
            return anchored(patterns, folder, folder if is_own else root)

        self._excluded = [
            globs("exclude", table.get("exclude", ()))
            if overrides.exclude is None
            else _typed(overrides.exclude, overrides.folder, root)
        ]
        if overrides.extend_exclude:
            self._excluded.append(_typed(overrides.extend_exclude, overrides.folder, root))
        self.allow_unchecked = globs("allow-unchecked", table.get("allow-unchecked", ()))
        self.baseline: str | None = None
        if "baseline" in table:
            self.baseline = os.path.normpath(os.path.join(givers["baseline"].folder, table["baseline"]))
        self._per_file = [
            (globs("per-file-ignores", [pattern]), rules_named(names))
            for pattern, names in table.get("per-file-ignores", {}).items()
        ]
        strict = overrides.strict or table.get("strict", False)
        self._settings = Settings(
            _active_rules(layers, overrides),
            strict is True,
            additions,
            strict_rules=() if isinstance(strict, bool) else tuple(sorted(rules_named(strict))),
            warned=tuple(sorted(rules_named([*table.get("warn", ()), *overrides.warn]))),
        )

    def excludes(self, path: str, is_folder: bool) -> bool:
        return any(globs.verdict(path, is_folder) for globs in self._excluded)

    def settings(self, path: str) -> Settings:
        off = {rule for globs, rules in self._per_file if globs.covers(path) for rule in rules}
        if not off:
            return self._settings
        return self._settings._replace(rules=tuple(rule for rule in self._settings.rules if rule not in off))


class Configs:
    """The configurations of one run, each read once."""

    def __init__(self, overrides: Overrides) -> None:
        rules_named([*(overrides.select or ()), *overrides.ignore, *overrides.warn])
        self._overrides = overrides
        self._by_folder: dict[tuple[str, str], Config] = {}
        self.sought: set[str] = set()
        """Every file that was looked for, whether or not it is there and valid."""

    def of_file(self, path: str, root: str) -> Config:
        return self.of_folder(os.path.dirname(path), root)

    def of_folder(self, folder: str, root: str) -> Config:
        if self._overrides.config:
            folder = root
        if known := self._by_folder.get((folder, root)):
            return known
        passed = []
        while (config := self._by_folder.get((folder, root)) or self._read(folder, root)) is None:
            passed.append(folder)
            folder = os.path.dirname(folder)
        self._by_folder.update({(each, root): config for each in [*passed, folder]})
        return config

    def excludes(self, path: str, root: str, is_folder: bool = False) -> bool:
        """Whether this very path is excluded, whatever holds for the folders above it."""
        return self.of_file(path, root).excludes(path, is_folder)

    def excludes_file(self, path: str, root: str) -> bool:
        """Whether `exclude` would keep a walk from the root away from this file."""
        return any(self.excludes(step, root, step != path) for step in steps_down(root, path))

    def _read(self, folder: str, root: str) -> Config | None:
        given = self._overrides.config
        here = os.path.abspath(self._overrides.folder) if given else folder
        for name in [given] if given else CONFIG_FILES:
            self.sought.add(path := os.path.normpath(os.path.join(here, name)))
            if given or os.path.lexists(path):
                from lintrules.engine.config_file import added_rows, found_layers, given_layers

                layers = given_layers(path, here, self.sought) if given else found_layers(path, root, self.sought)
                if layers:
                    return Config(layers, self._overrides, root, added_rows(layers))
        return Config((), self._overrides, root) if folder in (root, os.path.dirname(folder)) else None


def rules_named(names: Sequence[str]) -> set[str]:
    for name in names:
        if not catalogue.expand(name):
            raise UsageError(unknown("rule or family", name, catalogue.names()))
    return {rule for name in names for rule in catalogue.expand(name)}


def _active_rules(layers: Sequence[Layer], overrides: Overrides) -> tuple[str, ...]:
    """A `select` starts afresh, without the `ignore` of what it is laid over."""
    known = catalogue.families()
    select, ignore = overrides.select, list(overrides.ignore)
    for layer in layers:
        if select is None:
            ignore += layer.table.get("ignore", ())
            select = layer.table.get("select")
    ignored = rules_named(ignore)
    active = (set(known) if select is None else rules_named(select)) - ignored
    if not active:
        raise UsageError("`select` and `ignore` leave no rule to run")
    active |= {catalogue.BAD_IGNORE} - ignored
    return tuple(rule for rule in known if rule in active)


def _typed(patterns: Sequence[str], folder: str, root: str) -> Globs:
    """On the command line a pattern may be a full path, as `$PWD/vendor` is."""
    relative = [
        "./" + os.path.relpath(each, folder).replace(os.sep, "/") if is_within(each, root) else each
        for each in patterns
    ]
    return anchored(relative, os.path.abspath(folder), root)
