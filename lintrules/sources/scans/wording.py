"""How a finding shows the second count."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lintrules.analysis.hazard import Mark
from lintrules.ir.graph import Flow
from lintrules.text import Span

if TYPE_CHECKING:
    from lintrules.sources.patterns.search import Recount

SHOWN = 3
"""How many of the missed places are given as related locations."""

UNSEEN = "the scanned files are not in sight, so there is no second count"


def quantity(number: int, plural: str) -> str:
    singular = "match" if plural == "matches" else plural.removesuffix("s")
    return f"{number} {singular if number == 1 else plural}"


def place(flow: Flow, span: Span) -> str:
    return f"{flow.project.relative(span.file)}:{span.line}"


def quoted(text: str) -> str:
    line = text.strip().partition("\n")[0]
    return f"`{line if len(line) <= 50 else line[:47] + '...'}`"


def both_numbers(flow: Flow, counted: Recount, how: str) -> str:
    """As in "finds 12 lines; 36 more are wrapped, the first at src/net.rs:40"."""
    more = f"1 more is {how}, at" if len(counted.missed) == 1 else f"{len(counted.missed)} more are {how}, the first at"
    return f"finds {quantity(counted.matched, counted.unit)}; {more} {place(flow, counted.missed[0])}"


def missed_marks(missed: Sequence[Span]) -> tuple[Mark, ...]:
    return tuple(Mark(span, "missed") for span in missed[:SHOWN])


def missed_files(flow: Flow, paths: Sequence[str]) -> tuple[Mark, ...]:
    files = filter(None, map(flow.project.read, paths[:SHOWN]))
    return missed_marks([Span(file, 0, len(file.line(1))) for file in files])
