"""Typed access to `data/gates.toml`: what words claim, which commands look for a process, and which end many."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, cast

from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.tables import table
from lintrules.tuples import NamedTuple

Topic = Literal[
    "health",
    "hedge",
    "up",
    "content",
    "examined",
    "health_check",
    "verdict",
    "result",
    "release",
    "reference",
    "equality_test",
    "identity",
    "proof",
    "checksum",
    "integrity",
    "waiver",
    "logger",
    "generator",
    "data_files",
    "rewriter",
    "changes",
    "built",
    "optional",
    "source_folder",
    "shared_lock",
    "server",
    "milestone",
    "macos",
    "flags",
    "gate",
    "check",
    "strict_check",
    "form",
    "report",
    "connection",
    "health_path",
    "smoke",
    "teardown",
    "test_service",
]


class ProbeRow(NamedTuple):
    """`name` is None if it asks after one given process, and empty if the pattern is its last word."""

    name: str | None
    present: str
    absent: str


def word_of(topic: Topic, *texts: str) -> str | None:
    """The first word or phrase of the topic in any of these messages or names."""
    found = (_words(topic).search(" ".join(words_in(text))) for text in texts)
    return next((match[0] for match in found if match), None)


def asks_for_health(url: str) -> bool:
    return word_of("health_path", url.rpartition("://")[2].partition("/")[2]) is not None


def words_for(topic: Topic) -> str:
    return _words(topic).pattern


def asserted(topic: Topic, message: str) -> str | None:
    """As `word_of`, unless the words before it in its clause deny it or put it in doubt."""
    for clause in re.split(r"[.;!,\n]\s", message):
        words = " ".join(words_in(clause))
        found = _words(topic).search(words)
        is_bare_progress = found is not None and clause.endswith("...") and found[0] == words
        if found and not is_bare_progress and not _words("hedge").search(words, 0, found.start()):
            return found[0]
    return None


def mentions(topic: Literal["health", "integrity"], code: str) -> bool:
    """A quick look at a whole file, for whether any of it could be about the topic."""
    lowered = code.lower()
    return any(stem in lowered for stem in table("gates")["stems"][topic])


@lru_cache(maxsize=4096)
def probe_row(line: str) -> ProbeRow | None:
    for row in table("gates")["probe"]:
        if found := _command(row["command"]).match(line):
            name = None if row["asks"] == "one" else found.groupdict().get("name") or ""
            present, absent = (text and text + "\n" for text in row.get("prints", ("4242", "")))
            return ProbeRow(name, present, absent)
    return None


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
