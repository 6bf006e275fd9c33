"""The keys of a configuration, described once. Its check and its JSON schema are both made from this."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from lintrules.engine.config import rules_named
from lintrules.engine.errors import UsageError, unknown
from lintrules.knowledge.additions import Addition, Key

RULES = Key(list, names_rules=True)
KEYS: Mapping[str, Key] = {
    "extend": Key(str, "The path of a configuration file that this one is laid over."),
    "select": RULES._replace(meaning="The rules or families to run. By default, all.", is_positive=True),
    "ignore": RULES._replace(meaning="Rules or families not to run. It wins over `select`."),
    "warn": RULES._replace(meaning="Rules or families whose findings show, and do not cause exit 1."),
    "strict": RULES._replace(
        meaning="Add findings whose harm is not proved: `true` for all rules, or a list of rules or families.",
        may_be_bool=True,
    ),
    "exclude": Key(list, "Patterns, as in .gitignore, for files and folders to skip."),
    "per-file-ignores": Key(dict, "For each pattern, the rules or families not to run there.", values=RULES),
    "allow-unchecked": Key(list, "Patterns for files that may go unchecked without exit 3."),
    "baseline": Key(str, "The path of a baseline, whose findings are not reported."),
}
EXTENSIBLE_TABLES = ("checkers", "commands", "paging", "spellings")
TYPE_NAMES = {list: "a list of strings", bool: "true or false", dict: "a table", str: "a string", int: "a whole number"}


@cache
def tables() -> Mapping[str, Addition]:
    """The keys that hold rows for the knowledge tables. Few configurations have one, and the import takes time."""
    modules = (import_module(f"lintrules.knowledge.{name}") for name in EXTENSIBLE_TABLES)
    return {name: shape for module in modules for name, shape in module.ADDITIONS.items()}


def check_table(table: dict[str, Any]) -> None:
    for name, value in table.items():
        if name in KEYS:
            check_value(name, value, KEYS[name])
        elif name in tables():
            _check_rows(name, value, tables()[name])
        else:
            raise UsageError(unknown("key", name, [*KEYS, *tables()]))


def check_value(name: str, value: Any, key: Key) -> None:
    if key.may_be_bool and type(value) is bool:
        return
    if not _is_a(key.kind, value):
        kind = "a list of rules or families" if key.may_be_bool and key.names_rules else TYPE_NAMES[key.kind]
        raise UsageError(f"`{name}` must be {'true or false, or ' * key.may_be_bool}{kind}, not {value!r}")
    if key.choices and value not in key.choices:
        raise UsageError(f"`{name}` must be one of {', '.join(key.choices)}, not {value!r}")
    if key.is_positive and (len(value) if key.kind is list else value) < 1:
        raise UsageError(f"`{name}` must not be empty" if key.kind is list else f"`{name}` must be at least 1")
    if key.values:
        for pattern, each in value.items():
            check_value(f'{name}."{pattern}"', each, key.values)
    if key.names_rules:
        try:
            rules_named(value)
        except UsageError as error:
            raise UsageError(f"`{name}`: {error}") from error


def _is_a(kind: type, value: object) -> bool:
    return type(value) is kind and (not isinstance(value, list) or all(isinstance(each, str) for each in value))


def _check_rows(name: str, rows: object, shape: Addition) -> None:
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise UsageError(f"`{name}` must be a list of tables: head each row with [[{name}]]")
    for number, row in enumerate(rows, 1):
        try:
            _check_row(row, shape)
        except UsageError as error:
            raise UsageError(f"`{name}`, row {number}: {error}") from error


def _check_row(row: dict[str, Any], shape: Addition) -> None:
    for name, value in row.items():
        if name not in shape.fields:
            raise UsageError(unknown("key", name, shape.fields))
        check_value(name, value, shape.fields[name])
    for name in shape.required:
        if name not in row:
            raise UsageError(f"`{name}` is missing")
    if shape.either and sum(name in row for name in shape.either) != 1:
        raise UsageError(f"give either {' or '.join(f'`{name}`' for name in shape.either)}")
    if problem := shape.problem(row):
        raise UsageError(problem)
