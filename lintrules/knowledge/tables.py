"""Loads a table when it is first needed, together with the rows that a user's configuration adds."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar, cast

import tomli

Row = Mapping[str, Any]
Index = TypeVar("Index")

DATA_FOLDER = os.path.join(os.path.dirname(__file__), "data")


@cache
def table(name: str) -> Mapping[str, Any]:
    """The built-in `data/<name>.toml`."""
    with open(os.path.join(DATA_FOLDER, f"{name}.toml"), "rb") as stream:
        return tomli.load(stream)


@cache
def row_pattern(name: str, key: str) -> re.Pattern[str]:
    """Finds the `words` of a table's row as whole words, and its `signs` anywhere, without regard to case."""
    row = table(name)[key]
    written = row.get("words", ())
    words = "|".join(written.split() if isinstance(written, str) else written)
    whole = [rf"(?<![a-z])(?:{words})(?![a-z])"] if words else []
    return re.compile("|".join([*whole, *row.get("signs", ())]), re.IGNORECASE)


class Knowledge:
    """The tables as one configuration extends them. `additions` maps a configuration key to its rows."""

    def __init__(self, additions: Mapping[str, Sequence[Row]] | None = None) -> None:
        self._additions = additions or {}
        self._indexes: dict[object, object] = {}

    def added(self, key: str) -> Sequence[Row]:
        return self._additions.get(key, ())

    def index(self, build: Callable[[Knowledge], Index]) -> Index:
        """`build(self)`, worked out once."""
        if build not in self._indexes:
            self._indexes[build] = build(self)
        return cast(Index, self._indexes[build])
