"""Typed access to `data/vouching.toml`: the words with which a comment vouches for a write."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from lintrules.knowledge.tables import table

ClaimKind = Literal["alone", "unshared", "spent", "licence", "owned", "repeatable", "kept", "dismissal"]
Wording = Literal[
    "directive",
    "pointer",
    "doubt",
    "proviso",
    "warning",
    "elsewhere",
    "no_target",
    "of_writers",
    "of_risk",
    "heading",
    "checked",
    "remade",
    "lacking",
    "notice",
]


@cache
def claim_patterns() -> Sequence[tuple[ClaimKind, re.Pattern[str]]]:
    """From the most to the least specific."""
    data = table("vouching")
    verb = f"(?:{'|'.join(row['words'] for row in data['verb'])})"
    return [
        (
            row["kind"],
            _words("|".join(row["patterns"]).replace("<verb>", verb).replace("<very>", data["parts"]["very"])),
        )
        for row in data["claim"]
    ]


@cache
def wording(name: Wording) -> re.Pattern[str]:
    return _words(table("vouching")["wording"][name])


def has_cue(text: str) -> bool:
    return _cue().search(text.lower()) is not None


@cache
def _cue() -> re.Pattern[str]:
    return re.compile(table("vouching")["parts"]["cue"].replace("\n", ""))


def losses_named(text: str) -> frozenset[str]:
    """The kinds of write that the text's verbs can describe."""
    rows = table("vouching")["verb"]
    return frozenset(loss for row in rows if _words(row["words"]).search(text) for loss in row["losses"].split())


@cache
def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z_])(?:{pattern})(?![a-z_])", re.IGNORECASE)
