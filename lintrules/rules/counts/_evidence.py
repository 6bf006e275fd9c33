"""How the counts rules show a second count."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lintrules.flow.scans.purpose import Purpose
from lintrules.ir.graph import Flow
from lintrules.ir.values import plain
from lintrules.rules.rule import Mark
from lintrules.sources.patterns.search import Recount
from lintrules.sources.scans.scan import Scan
from lintrules.text import Span

SHOWN = 3
"""How many of the missed places are given as related locations."""

_SINGULARS = {"matches": "match"}
_TRUST = {
    "count": "the count is trusted here",
    "ban": "only a match gets here",
    "inventory": "the list is trusted here",
}


def quantity(number: int, plural: str) -> str:
    return f"{number} {_SINGULARS.get(plural, plural.removesuffix('s')) if number == 1 else plural}"


def place(flow: Flow, span: Span) -> str:
    return f"{flow.project.relative(span.file)}:{span.line}"


def quoted(text: str) -> str:
    line = text.strip().partition("\n")[0]
    return f"`{line if len(line) <= 50 else line[:47] + '...'}`"


def both_numbers(flow: Flow, recount: Recount, how: str) -> str:
    """As in "finds 12 lines; 36 more are wrapped, the first at src/net.rs:40"."""
    first = place(flow, recount.missed[0])
    more = f"1 more is {how}, at" if len(recount.missed) == 1 else f"{len(recount.missed)} more are {how}, the first at"
    return f"finds {quantity(recount.matched, recount.unit)}; {more} {first}"


def missed_marks(missed: Sequence[Span]) -> Iterator[Mark]:
    return (Mark(span, "missed") for span in missed[:SHOWN])


def trust_marks(at: Span, purpose: Purpose | None, scan: Scan | None = None) -> Iterator[Mark]:
    """Where the pattern is written and where the result is used, if those are somewhere else."""
    marks = [Mark(plain(scan.written).span, "the pattern")] if scan else []
    marks += [Mark(purpose.trusted.span, _TRUST[purpose.kind])] if purpose else []
    return (mark for mark in marks if not mark.span.overlaps(at) and "\n" not in mark.span.source)
