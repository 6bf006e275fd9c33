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


Lint = Callable[[str], Report]


def repaired(command: str, report: Report, lint: Lint, lint_strictly: Lint, trace: Callable[[str], Flow]) -> Offer:
    def with_statuses(offer: Offer, lint: Lint) -> Offer:
        lost = {each.location for each in offer.report.findings if each.rule in LOST_STATUS}
        return _better(offer, [keep_statuses(trace(offer.command), lost)], lint) if lost else offer

    fixes = (each.fix for each in report.findings if each.rule not in LOST_STATUS)
    offer = _better(Offer(command, report), fixes, lint)
    if offer.command != command:
        # A count that we offer must not print 0 and succeed when its query fails, even if we would not block for that.
        kept = with_statuses(offer._replace(report=lint_strictly(offer.command)), lint_strictly)
        offer = offer if kept.command == offer.command else kept._replace(report=lint(kept.command))
    return with_statuses(offer, lint)


def _better(offer: Offer, fixes: Iterable[Fix | None], lint: Lint) -> Offer:
    """The fixes are kept only if the command still parses, and has fewer findings and no new ones."""
    patch = Patch(SavedText(offer.command))
    made = [fix for fix in fixes if fix and fix.edits and patch.add(fix.edits)]
    outcome = lint(patch.applied()) if made else offer.report
    is_broken = len(outcome.unchecked) > len(offer.report.unchecked)
    if is_broken or not rules_of(outcome.findings) < rules_of(offer.report.findings):
        return offer
    return Offer(patch.applied(), outcome, offer.is_harmless and all(fix.safe for fix in made))


def rules_of(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.rule for finding in findings)
