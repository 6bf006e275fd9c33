"""Finds the configuration that governs a file, and joins it with the command line."""

import os
from collections.abc import Sequence
from typing import Any

from lintrules.engine.errors import UsageError, unknown
from lintrules.engine.globs import Globs
from lintrules.engine.jobs import Settings
from lintrules.engine.walk import steps_down
from lintrules.rules import catalogue
from lintrules.tuples import NamedTuple

CONFIG_FILES = ("honestlint.toml", "pyproject.toml")


class Overrides(NamedTuple):
    """From the command line. `select` starts afresh, without the configuration's `ignore`; `ignore` adds to it."""

    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    strict: bool = False
    warn: Sequence[str] = ()


class Config:
    """One configuration file's checked table, or the defaults."""

    def __init__(self, folder: str, table: dict[str, Any], overrides: Overrides, additions: str = "") -> None:
        self.exclude = _globs(folder, table.get("exclude", ()))
        self.allow_unchecked = _globs(folder, table.get("allow-unchecked", ()))
        self.baseline = os.path.normpath(os.path.join(folder, table["baseline"])) if "baseline" in table else None
        self._per_file = [
            (_globs(folder, [pattern]), rules_named(names))
            for pattern, names in table.get("per-file-ignores", {}).items()
        ]
        strict = overrides.strict or table.get("strict", False)
        self._settings = Settings(
            _active_rules(table, overrides),
            strict is True,
            additions,
            strict_rules=() if isinstance(strict, bool) else tuple(sorted(rules_named(strict))),
            warned=tuple(sorted(rules_named([*table.get("warn", ()), *overrides.warn]))),
        )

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

    def of_file(self, path: str, root: str) -> Config:
        return self.of_folder(os.path.dirname(path), root)

    def of_folder(self, folder: str, root: str) -> Config:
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
        return bool(self.of_file(path, root).exclude.verdict(path, is_folder))

    def excludes_file(self, path: str, root: str) -> bool:
        """Whether `exclude` would keep a walk from the root away from this file."""
        return any(self.excludes(step, root, step != path) for step in steps_down(root, path))

    def _read(self, folder: str, root: str) -> Config | None:
        for name in CONFIG_FILES:
            path = os.path.join(folder, name)
            if os.path.lexists(path):
                from lintrules.engine.config_file import read_config

                if found := read_config(path, root):
                    return Config(folder, found.table, self._overrides, found.additions)
        return Config(folder, {}, self._overrides) if folder in (root, os.path.dirname(folder)) else None


def rules_named(names: Sequence[str]) -> set[str]:
    known = catalogue.families()
    for name in names:
        if not catalogue.expand(name):
            raise UsageError(unknown("rule or family", name, [*dict.fromkeys(known.values()), *known]))
    return {rule for name in names for rule in catalogue.expand(name)}


def _active_rules(table: dict[str, Any], overrides: Overrides) -> tuple[str, ...]:
    known = catalogue.families()
    select, ignore = table.get("select", list(known)), table.get("ignore", ())
    if overrides.select is not None:
        select, ignore = overrides.select, ()
    ignored = rules_named([*ignore, *overrides.ignore])
    active = rules_named(select) - ignored
    if not active:
        raise UsageError("`select` and `ignore` leave no rule to run")
    active |= {catalogue.BAD_IGNORE} - ignored
    return tuple(rule for rule in known if rule in active)


def _globs(folder: str, patterns: Sequence[str]) -> Globs:
    return Globs(folder, [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns])
