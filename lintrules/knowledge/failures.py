"""Typed access to `data/failures.toml`: the words by which a check and its verdict are known."""

import re
from functools import cache
from typing import Literal

from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.tables import table

Topic = Literal[
    "check",
    "pass",
    "verdict",
    "status",
    "cautious",
    "findings",
    "unfinished",
    "unreadable",
    "harmless",
    "intended",
    "capability",
    "endless",
    "content",
    "transcript",
    "timeout",
]


@cache
def words_for(topic: Topic) -> frozenset[str]:
    return frozenset(table("failures")[topic]["words"].split())


def speaks_of(topic: Topic, name: str) -> bool:
    return not words_for(topic).isdisjoint(words_in(name))


def timeout_statuses() -> list[int]:
    return list(table("failures")["timeout"]["statuses"])


def is_excuse(text: str) -> bool:
    return any(re.search(phrase, text, re.IGNORECASE) for phrase in table("failures")["excuse"]["phrases"])
