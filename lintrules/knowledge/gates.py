"""Typed access to `data/gates.toml`: what words claim, which commands look for a process, and which end many."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal, cast

from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.tables import table

Topic = Literal[
    "health",
    "hedge",
    "up",
    "content",
    "universal",
    "under_way",
    "agreement",
    "test",
    "health_check",
    "check",
    "verdict",
    "approval",
    "result",
    "release",
    "reference",
    "problems",
    "equality_test",
    "identity",
    "proof",
    "generator",
    "rewriter",
    "question",
    "changes",
    "built",
    "bundle",
    "optional",
    "vendored",
    "source_folder",
    "marker",
    "shared_lock",
    "server",
    "milestone",
    "macos",
]
Asks = Literal["name", "exact", "one"]


def word_of(topic: Topic, *texts: str) -> str | None:
    """The first word or phrase of the topic in any of these messages or names."""
    found = (_words(topic).search(" ".join(words_in(text))) for text in texts)
    return next((match[0] for match in found if match), None)


def asserted(topic: Topic, message: str) -> str | None:
    """As `word_of`, unless the words before it in its clause deny it or put it in doubt."""
    for clause in re.split(r"[.;!,\n]\s", message):
        words = " ".join(words_in(clause))
        found = _words(topic).search(words)
        is_bare_progress = found is not None and clause.endswith("...") and found[0] == words
        if found and not is_bare_progress and not _words("hedge").search(words, 0, found.start()):
            return found[0]
    return None


def mentions(topic: Literal["health", "age"], code: str) -> bool:
    """A quick look at a whole file, for whether any of it could be about the topic."""
    lowered = code.lower()
    return any(stem in lowered for stem in table("gates")["stems"][topic])


def lines_mentioning(topic: Literal["health", "age"], code: str) -> list[str]:
    lowered = code.lower()
    stems = [stem for stem in table("gates")["stems"][topic] if stem in lowered]
    return [line for line in code.split("\n") if any(map(line.lower().__contains__, stems))] if stems else []


def probe_kind(line: str) -> Asks | None:
    rows = table("gates")["probe"]
    return next((cast(Asks, row["asks"]) for row in rows if _command(row["command"]).match(line + " ")), None)


def swept_away_by(line: str) -> str | None:
    """What the command ends or removes, if that is more than one program's work."""
    return next((row["ends"] for row in table("gates")["sweeping"] if _command(row["command"]).match(line + " ")), None)


def process_name_length() -> int:
    return int(table("gates")["processes"]["name_length"])


def process_calls(kind: Literal["listers", "lookups", "polls"]) -> Sequence[str]:
    return cast(Sequence[str], table("gates")["processes"][kind])


@cache
def _words(topic: Topic) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + table("gates")["words"][topic].replace("\n", "") + r")\b")


@cache
def _command(written: str) -> re.Pattern[str]:
    return re.compile(written.replace("\n", ""))
