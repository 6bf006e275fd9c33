"""A script runs a check only for what an output holds, and nothing sets that output."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.refusal import refusal
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.wording import name_of
from lintrules.ir.graph import Flow
from lintrules.ir.units import Wiring
from lintrules.sources.checks.inventory import checks_in
from lintrules.sources.wiring import outputs
from lintrules.sources.wiring.conditions import never_runs


def skipped_by_empty_values(flow: Flow, wiring: Wiring) -> Iterator[Hazard]:
    for key in wiring.lookups:
        lookup = outputs.unset(flow, key) if flow.reports_on(key) else None
        value = outputs.innermost(key)
        if lookup is None or refusal(empty := Supposition({value: None}, is_reached=False)):
            continue
        filled = [Supposition({value: word}, is_reached=False) for word in ("true", "1")]
        # One that a condition of the host keeps from running is reported there.
        checks = [one for one in checks_in(flow) if not one.fragment.advisory and not never_runs(flow, one)]
        running = {one.title for one in checks if empty.reaches(one)}
        lost = (one for one in checks if not empty.reaches(one) and any(case.reaches(one) for case in filled))
        if check := next(lost, None):
            yield Hazard(
                Source(check, Likelihood.CERTAIN),
                Mark(value.span, "always empty, so the check never runs"),
                Reaches(SinkKind.SKIPS_CHECK),
                f"{outputs.describe(lookup)}, so this is always empty, and {name_of(check)} never runs",
                Repair(outputs.advice(lookup)),
                (Mark(check.span, "this is never reached"),),
                assumes="the other run of the same tool does not stand in for it" * (check.title in running),
            )
