"""Typed access to `data/actions.toml`: what a published action, task, orb step or pipe is for."""

from collections.abc import Collection, Mapping
from functools import cache

from lintrules.knowledge.commands import Program, Programs
from lintrules.knowledge.tables import Knowledge, Row, table


@cache
def _rows() -> Mapping[str, Row]:
    return {name.lower(): row for row in table("actions")["action"] for name in row["names"].split()}


def facts_of(name: str, inputs: Collection[str], knowledge: Knowledge) -> Program:
    """`name` has no version. One with no row is guessed from the words in its last part."""
    if row := _rows().get(name.lower()):
        is_plain = "only_with" in row and set(row["only_with"].split()).isdisjoint(inputs)
        return Program("local" if is_plain else row["kind"])
    guess = knowledge.index(Programs).kind_of_name(name.rstrip("/").rpartition("/")[2])
    return Program(guess, guessed=True) if guess else Program()
