"""Reads one configuration file and checks every key in it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lintrules.engine.config import rules_named
from lintrules.engine.errors import UsageError, unknown
from lintrules.engine.paths import shown_path
from lintrules.engine.reading import Unreadable, read_bytes, read_text
from lintrules.engine.walk import is_within
from lintrules.tuples import NamedTuple

if TYPE_CHECKING:
    from lintrules.knowledge.additions import Addition

KEYS: Mapping[str, type] = {
    "select": list,
    "ignore": list,
    "warn": list,
    "strict": bool,
    "exclude": list,
    "per-file-ignores": dict,
    "allow-unchecked": list,
    "baseline": str,
}
EXTENSIBLE_TABLES = ("checkers", "commands", "paging", "spellings")
TYPE_NAMES = {list: "a list of strings", bool: "true or false", dict: "a table", str: "a string", int: "a whole number"}


class ConfigFile(NamedTuple):
    """`additions` holds the rows for the knowledge tables, as JSON."""

    table: dict[str, Any]
    additions: str


def read_config(path: str, root: str) -> ConfigFile | None:
    """None for a pyproject.toml that has no `[tool.honestlint]`."""
    try:
        table = _table(path, root)
        if table is None:
            return None
        _check_options(table, os.path.dirname(path), root)
        return ConfigFile(table, _additions({key: rows for key, rows in table.items() if key not in KEYS}))
    except (UsageError, Unreadable) as error:
        raise UsageError(f"{shown_path(path)}: {error}") from error


def _table(path: str, root: str) -> dict[str, Any] | None:
    shared = os.path.basename(path) == "pyproject.toml"
    if shared and not _mentions_us(path):
        return None
    if not is_within(os.path.realpath(path), os.path.realpath(root)):
        raise UsageError("is a link that leaves the project")
    import tomli

    try:
        document = tomli.loads(read_text(path).removeprefix("\ufeff"))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"not valid TOML: {error}") from error
    if not shared:
        if "tool" in document:
            raise UsageError("unknown key `tool`; only pyproject.toml needs the heading [tool.honestlint]")
        return document
    tools = document.get("tool")
    table: dict[str, Any] | None = tools.get("honestlint") if isinstance(tools, dict) else None
    if table is not None:
        _check_type("tool.honestlint", table, dict)
    return table


def _mentions_us(path: str) -> bool:
    """Most pyproject.toml files are other tools' business, and may be test data that does not parse."""
    if not os.path.isfile(path):
        return False
    return b"honestlint" in read_bytes(path).replace(b"\0", b"")


def _check_options(table: dict[str, Any], folder: str, root: str) -> None:
    for key in KEYS.keys() & table.keys():
        _check_type(key, table[key], KEYS[key])
    rule_lists = {key: table.get(key, []) for key in ("select", "ignore", "warn")}
    rule_lists |= {f'per-file-ignores."{glob}"': names for glob, names in table.get("per-file-ignores", {}).items()}
    for key, names in rule_lists.items():
        _check_type(key, names, list)
        try:
            rules_named(names)
        except UsageError as error:
            raise UsageError(f"`{key}`: {error}") from error
    if table.get("select") == []:
        raise UsageError("`select` is empty, so no rule would run")
    baseline = os.path.join(folder, table.get("baseline", ""))
    if "\0" in baseline or not is_within(os.path.realpath(baseline), os.path.realpath(root)):
        raise UsageError("`baseline` must be a path inside the project")


def _check_type(key: str, value: object, expected: type) -> None:
    if type(value) is not expected or (isinstance(value, list) and not all(isinstance(each, str) for each in value)):
        raise UsageError(f"`{key}` must be {TYPE_NAMES[expected]}, not {value!r}")


def _additions(tables: dict[str, Any]) -> str:
    if not tables:
        return ""
    import json

    shapes: dict[str, Addition] = {}
    for name in EXTENSIBLE_TABLES:
        shapes |= import_module(f"lintrules.knowledge.{name}").ADDITIONS
    for key, rows in tables.items():
        if key not in shapes:
            raise UsageError(unknown("key", key, [*KEYS, *shapes]))
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise UsageError(f"`{key}` must be a list of tables: head each row with [[{key}]]")
        for number, row in enumerate(rows, 1):
            try:
                _check_row(row, shapes[key])
            except UsageError as error:
                raise UsageError(f"`{key}`, row {number}: {error}") from error
    return json.dumps(tables, sort_keys=True)


def _check_row(row: dict[str, Any], shape: Addition) -> None:
    for key, value in row.items():
        if key not in shape.fields:
            raise UsageError(unknown("key", key, shape.fields))
        _check_type(key, value, shape.fields[key])
    for key in shape.required:
        if key not in row:
            raise UsageError(f"`{key}` is missing")
    if problem := shape.problem(row):
        raise UsageError(problem)
