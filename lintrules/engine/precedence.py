"""One fault gets one finding, from the most specific rule that fits it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lintrules.engine.jobs import Settings
from lintrules.rules.rule import PRECEDENCE
from lintrules.text import Span
from lintrules.tuples import NamedTuple

if TYPE_CHECKING:
    from lintrules.analysis.assess import Fault


class Claim(NamedTuple):
    rule: str
    fault: Fault

    @property
    def subject(self) -> Span:
        return self.fault.subject or self.fault.at.span

    @property
    def key(self) -> tuple[int, int, str]:
        return self.fault.at.span.start, self.fault.at.span.end, self.rule

    def is_shown(self, settings: Settings) -> bool:
        return not self.fault.strict or settings.is_strict_for(self.rule)


def group(claims: Iterable[Claim], settings: Settings) -> list[list[Claim]]:
    """The claims about each fault, first the one that speaks. A claim that will not be shown never hides another."""
    distinct: dict[tuple[int, int, str], Claim] = {}
    for claim in claims:
        known = distinct.get(claim.key)
        if known is None or (known.fault.strict and not claim.fault.strict):
            distinct[claim.key] = claim

    def rank(claim: Claim) -> tuple[bool, bool, bool, int, tuple[int, int, str]]:
        # Asking for more findings must not change one that shows already, or turn an error into a warning.
        strict = claim.fault.strict
        gives_way = strict and claim.rule in settings.warned
        return not claim.is_shown(settings), strict, gives_way, PRECEDENCE.index(claim.rule), claim.key

    groups = [[claim] for claim in distinct.values() if claim.rule not in PRECEDENCE]
    for cluster in _clusters([claim for claim in distinct.values() if claim.rule in PRECEDENCE]):
        found: list[list[Claim]] = []
        for claim in sorted(cluster, key=rank):
            home = next((each for each in found if each[0].subject.overlaps(claim.subject)), None)
            if home is None:
                found.append([claim])
            else:
                home.append(claim)
        groups += found
    return sorted(groups, key=lambda each: each[0].key)


def _clusters(claims: list[Claim]) -> Iterator[list[Claim]]:
    """Runs of claims that may overlap, so that a file with many findings does not compare every pair."""
    cluster: list[Claim] = []
    end = 0
    for claim in sorted(claims, key=lambda claim: claim.subject.start):
        if claim.subject.start >= end:
            yield cluster
            cluster = []
        cluster.append(claim)
        end = max(end, claim.subject.end)
    yield cluster
