"""Typed access to `data/actions.toml`: what a published action, task, orb step or pipe is for."""

from collections.abc import Mapping
from functools import cache

from lintrules.knowledge.commands import Kind, Program, Programs
from lintrules.knowledge.tables import Knowledge, table


@cache
def _kinds() -> Mapping[str, Kind]:
    return {name.lower(): row["kind"] for row in table("actions")["action"] for name in row["names"].split()}


def facts_of(name: str, knowledge: Knowledge) -> Program:
    """`name` has no version. One with no row is guessed from the words in its last part."""
    if kind := _kinds().get(name.lower()):
        return Program(kind)
    guess = knowledge.index(Programs).kind_of_name(name.rstrip("/").rpartition("/")[2])
    return Program(guess, guessed=True) if guess else Program()
