"""Typed access to `data/failures.toml`: the words by which a check and its verdict are known."""

from functools import cache
from typing import Literal

from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.tables import table

Topic = Literal[
    "check",
    "gate",
    "suite",
    "driver",
    "flag",
    "report",
    "pass",
    "status",
    "cautious",
    "findings",
    "unfinished",
    "intended",
    "endless",
    "timeout",
    "assertions",
    "statuses",
]


@cache
def words_for(topic: Topic) -> frozenset[str]:
    return frozenset(table("failures")[topic]["words"].split())


def speaks_of(topic: Topic, name: str) -> bool:
    return not words_for(topic).isdisjoint(words_in(name))


def speaks_of_checking(*names: str) -> bool:
    return any(speaks_of(topic, name) for name in names for topic in ("check", "gate"))


def speaks_of_reporting(name: str) -> bool:
    return speaks_of("report", name) and not speaks_of("gate", name)


def timeout_statuses() -> list[int]:
    return list(table("failures")["timeout"]["statuses"])
