"""The command that the hook offers in place of a misleading one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from lintrules.engine.edits import Patch, SavedText
from lintrules.engine.report import Report
from lintrules.findings import Finding, Fix
from lintrules.ir.graph import Flow
from lintrules.repairs.typed import keep_statuses
from lintrules.tuples import NamedTuple

LOST_STATUS = ("piped-status", "discarded-status", "stale-status", "error-as-zero")
"""Their fixes are made for scripts, whose shell ends with them."""


class Offer(NamedTuple):
    command: str
    report: Report
    """What a check of that command finds."""
    is_harmless: bool = True


def repaired(command: str, report: Report, lint: Callable[[str], Report], trace: Callable[[str], Flow]) -> Offer:
    """Each step is kept only if the command still parses, and has fewer findings and no new ones."""

    def better(offer: Offer, fixes: Iterable[Fix | None]) -> Offer:
        patch = Patch(SavedText(offer.command))
        made = [fix for fix in fixes if fix and fix.edits and patch.add(fix.edits)]
        outcome = lint(patch.applied()) if made else offer.report
        is_broken = len(outcome.unchecked) > len(offer.report.unchecked)
        if is_broken or not rules_of(outcome.findings) < rules_of(offer.report.findings):
            return offer
        return Offer(patch.applied(), outcome, offer.is_harmless and all(fix.safe for fix in made))

    fixes = (each.fix for each in report.findings if each.rule not in LOST_STATUS)
    offer = better(Offer(command, report), fixes)
    lost = {each.location for each in offer.report.findings if each.rule in LOST_STATUS}
    return better(offer, [keep_statuses(trace(offer.command), lost)]) if lost else offer


def rules_of(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.rule for finding in findings)
