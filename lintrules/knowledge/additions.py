"""The shape of a key in configuration, and of a row that a user may add to a table there."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from lintrules.knowledge.tables import Row
from lintrules.tuples import NamedTuple


class Key(NamedTuple):
    """`kind` is `str`, `int`, `bool`, `list` (of strings) or `dict` (of `values`). An editor shows the `meaning`."""

    kind: type
    meaning: str = ""
    choices: tuple[str, ...] = ()
    is_positive: bool = False
    """The number, or the length of the list, is at least 1."""
    names_rules: bool = False
    may_be_bool: bool = False
    values: Key | None = None


class Addition(NamedTuple):
    """A row has all of `required`, and exactly one of `either`.

    `problem` gets a row that has this shape, and says what else is wrong with it, or None. A schema cannot tell that.
    """

    meaning: str
    fields: Mapping[str, Key]
    required: tuple[str, ...]
    either: tuple[str, ...] = ()
    problem: Callable[[Row], str | None] = lambda row: None
