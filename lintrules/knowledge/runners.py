"""Typed access to `data/runners.toml`, which explains the fields."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from lintrules.knowledge.tables import table


class TaskRunner(NamedTuple):
    host: str
    passive: str
    files: Sequence[str]
    upward: bool = False
    folder: Sequence[str] = ()
    file: Sequence[str] = ()
    counts: Sequence[str] = ()
    verbs: Sequence[str] = ()
    shorthand: Mapping[str, str] = {}
    own: Sequence[str] = ()


@cache
def task_runners() -> Mapping[str, TaskRunner]:
    found: dict[str, TaskRunner] = {}
    for row in table("runners")["runner"]:
        lists = {key: row[key].split() for key in ("files", "folder", "file", "counts", "verbs", "own") if key in row}
        others = {key: row[key] for key in ("host", "passive", "upward", "shorthand") if key in row}
        found |= dict.fromkeys(row["names"].split(), TaskRunner(**lists, **others))
    return found
