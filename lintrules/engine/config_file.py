"""Reads a configuration file, and those that it extends."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from lintrules.engine.config import Layer
from lintrules.engine.config_keys import KEYS, check_table, check_value
from lintrules.engine.errors import UsageError
from lintrules.engine.paths import shown_path
from lintrules.engine.reading import Unreadable, read_bytes, read_text
from lintrules.engine.walk import is_within, root_of
from lintrules.knowledge.additions import Key


def found_layers(path: str, root: str, sought: set[str]) -> list[Layer]:
    """Of a file that stands in the project, and so may name none outside. Empty if it is other tools' alone."""
    try:
        if _is_shared(path) and not _mentions_us(path):
            return []
    except Unreadable as error:
        raise UsageError(f"{shown_path(path)}: {error}") from error
    return _chain(path, root, sought, may_be_absent=True)


def given_layers(path: str, folder: str, sought: set[str]) -> list[Layer]:
    """Of the file that `--config` names, wherever it lies. As in ruff, all their paths are relative to `folder`."""
    return [layer._replace(folder=folder) for layer in _chain(path, None, sought, may_be_absent=False)]


def added_rows(layers: Sequence[Layer]) -> str:
    """The rows for the knowledge tables, as JSON. A file's rows replace the inherited ones of their names."""
    rows: dict[str, list[dict[str, Any]]] = {}
    for layer in layers:
        for key in layer.table.keys() - KEYS.keys():
            names = {row["name"] for row in rows.setdefault(key, [])}
            rows[key] += [row for row in layer.table[key] if row["name"] not in names]
    if not rows:
        return ""
    import json

    return json.dumps(rows, sort_keys=True)


def _chain(path: str, root: str | None, sought: set[str], may_be_absent: bool) -> list[Layer]:
    layers: list[Layer] = []
    while True:
        sought.add(path)
        folder = os.path.dirname(path)
        try:
            if any(os.path.realpath(layer.path) == os.path.realpath(path) for layer in layers):
                raise UsageError("`extend` goes round in a circle")
            table = _table(path, root)
            if table is None:
                if may_be_absent and not layers:
                    return []
                raise UsageError("has no [tool.honestlint]")
            check_table(table)
            _check_path("baseline", table, folder, root)
            if root and "extend" in table:  # Outside git the root is the named folder, which may be only a part.
                root = root_of(os.path.join(root, "-"), os.getcwd())
            _check_path("extend", table, folder, root)
        except (UsageError, Unreadable) as error:
            way = " extends ".join(map(shown_path, [*(layer.path for layer in layers), path]))
            raise UsageError(f"{way}: {error}") from error
        layers.append(Layer(path, folder, table))
        if "extend" not in table:
            return layers
        path = os.path.normpath(os.path.join(folder, table["extend"]))


def _table(path: str, root: str | None) -> dict[str, Any] | None:
    """None for a pyproject.toml that has no `[tool.honestlint]`."""
    if _leaves(path, root):
        raise UsageError("is a link that leaves the project")
    import tomli

    try:
        document = tomli.loads(read_text(path).removeprefix("\ufeff"))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"not valid TOML: {error}") from error
    if not _is_shared(path):
        if "tool" in document:
            raise UsageError("unknown key `tool`; only pyproject.toml needs the heading [tool.honestlint]")
        return document
    tools = document.get("tool")
    table: dict[str, Any] | None = tools.get("honestlint") if isinstance(tools, dict) else None
    if table is not None:
        check_value("tool.honestlint", table, Key(dict))
    return table


def _is_shared(path: str) -> bool:
    return os.path.basename(path) == "pyproject.toml"


def _mentions_us(path: str) -> bool:
    """Most pyproject.toml files are other tools' business, and may be test data that does not parse."""
    return os.path.isfile(path) and b"honestlint" in read_bytes(path).replace(b"\0", b"")


def _check_path(key: str, table: dict[str, Any], folder: str, root: str | None) -> None:
    if "\0" in table.get(key, ""):
        raise UsageError(f"`{key}` is not a path")
    if key in table and _leaves(os.path.normpath(os.path.join(folder, table[key])), root):
        raise UsageError(f"`{key}` must be a path inside the project, unless --config names the configuration")


def _leaves(path: str, root: str | None) -> bool:
    return root is not None and not is_within(os.path.realpath(path), os.path.realpath(root))
