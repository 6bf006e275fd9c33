"""What the words in a message or a name say about how things went."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from lintrules.knowledge.tables import row_pattern, table

Tone = Literal[
    "failure",
    "mishap",
    "success",
    "completion",
    "progress",
    "none",
    "total",
    "portion",
    "sample",
    "whole",
    "counting",
    "promise",
    "bound",
    "advisory",
    "overwriting",
    "damage",
    "leniency",
    "aside",
    "serving",
    "verdict",
    "tick",
    "sweeping",
    "universal",
    "finding",
    "case",
    "absence",
    "shortfall",
    "alarm",
    "readiness",
]

_COLOUR = r"(?:\\033|\\e|\\x1[bB]|\x1b)\[[\d;]*m"


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """`deleteOldTags`, `delete-old-tags` and `DELETE_OLD_TAGS` give the same words."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


@lru_cache(maxsize=4096)
def sounds_like(tone: Tone, text: str) -> bool:
    """A text that denies a failure, such as "no errors", is a success."""
    text = re.sub(_COLOUR, " ", text) if "[" in text else text
    text = text.replace("\\n", " ")
    if tone == "failure":
        text = row_pattern("phrases", "denial").sub("", text)
    elif tone == "success" and "no " in text.lower():
        text = row_pattern("phrases", "lack").sub("", text)
    return bool(
        row_pattern("phrases", tone).search(text)
        or (tone == "success" and row_pattern("phrases", "denial").search(text))
    )


def is_published_path(variable: str) -> bool:
    return variable in table("phrases")["published"]["variables"]


def is_summary_path(variable: str) -> bool:
    return variable in table("phrases")["published"]["summaries"]


def is_publishing_line(text: str) -> bool:
    return text.startswith(tuple(table("phrases")["published"]["commands"]))


def is_failing_line(text: str) -> bool:
    return text.startswith(tuple(table("phrases")["failing"]["commands"]))


def is_verified_path(path: str) -> bool:
    return row_pattern("phrases", "verified_file").search(path) is not None


def tools_installed_from(url: str) -> set[str]:
    """The programs that an installer brings, as far as its address tells."""
    named = set(words_in(url)) - set(table("phrases")["installer"]["words"].split())
    return named.union(*(row["tools"].split() for row in table("phrases")["provider"] if row["site"] in named))


def is_event_revision(name: str) -> bool:
    return row_pattern("phrases", "event_revision").search(name) is not None


def is_a_reason(text: str) -> bool:
    words = re.findall(r"\w[\w']*", text.lower().replace("\u2019", "'"))
    return not set(words) <= set(table("reasons")["empty"]["words"])


@lru_cache(maxsize=256)
def is_test_file(path: str) -> bool:
    return any(re.search(sign, path, re.IGNORECASE) for sign in table("phrases")["test_file"]["signs"])


def is_root_variable(variable: str) -> bool:
    return variable in table("phrases")["checkout"]["variables"]


def names_a_check(label: str) -> bool:
    return row_pattern("phrases", "check_step").search(label) is not None and not names_a_chore(label)


def names_a_survey(name: str) -> bool:
    return row_pattern("phrases", "survey").search(name) is not None


def names_a_chore(label: str) -> bool:
    return row_pattern("phrases", "chore_step").search(label) is not None


def names_housekeeping(words: str) -> bool:
    return row_pattern("phrases", "housekeeping").search(" ".join(words_in(words))) is not None


def names_tidying(words: str) -> bool:
    return row_pattern("phrases", "tidying").search(" ".join(words_in(words))) is not None


def names_a_verdict(words: str) -> bool:
    return row_pattern("phrases", "check_verb").search(" ".join(words_in(words))) is not None


def names_tests(name: str) -> bool:
    return row_pattern("phrases", "test_run").search(name) is not None


def has_a_checking_flag(argv: Sequence[str]) -> bool:
    return any(map(row_pattern("phrases", "checking_flag").fullmatch, argv))


def has_an_enforcing_flag(argv: Sequence[str]) -> bool:
    return bool(enforcing_flags(" ".join(f"'{word}'" for word in argv)))


def enforcing_flags(text: str) -> list[str]:
    return row_pattern("phrases", "enforcing_flag").findall(text)
