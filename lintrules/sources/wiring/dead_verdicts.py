"""A step would fail the run over a value that can never tell it to: an output that is not set, or a conclusion."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lintrules.analysis.enforcement import Possibility, may_fail
from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.refusal import refusal
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_input, downstream
from lintrules.analysis.wording import name_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Effect, Flow, Op, Value
from lintrules.ir.units import Unit, Wiring, units_around
from lintrules.knowledge.commands import WORK
from lintrules.sources.wiring import outputs
from lintrules.sources.wiring.work import checks_of, title

CONCLUSION_ADVICE = "test `outcome`, which is the result before `continue-on-error` is applied"

_USUAL = ("failure", "true", "1", "1000000")
_MAX_TRIES = 8


def dead_verdicts(flow: Flow, wiring: Wiring) -> Iterator[Hazard]:
    for value, step in wiring.spared.items():
        # A test of its outcome as well is the verdict, or asserts that it fails.
        if not step.outcomes and (stop := _stop_over(value, "success", ["failure"])):
            message = f"{title(step)} has `continue-on-error`, so its `conclusion` is `success` even if it fails"
            yield _hazard(flow, value, stop, "never `failure`", message, CONCLUSION_ADVICE)
    for value in wiring.lookups:
        lookup = outputs.unset(flow, value) if flow.reports_on(value) else None
        if lookup and (stop := _stop_over(value, None, _telling_values(value))):
            message = f"{outputs.describe(lookup)}, so this is always empty"
            yield _hazard(flow, value, stop, "nothing sets this", message, outputs.advice(lookup))
    for value, step in wiring.setters.items():
        if step.is_tolerated and not step.outcomes and flow.reports_on(step.branch):
            yield from filter(None, [_unwritten_verdict(flow, value, step)])


def _unwritten_verdict(flow: Flow, output: Value, step: Unit) -> Hazard | None:
    """A tolerated step can end before it writes a check's status, and no output reads as a pass."""
    checks = [one for one in checks_of(flow, step) if output in downstream(one.ok, as_input)]
    if not checks or (stop := _stop_over(output, None, _telling_values(output))) is None:
        return None
    work = (one for one in step.arm.effects() if isinstance(one, Command) and one.facts.kind in WORK)
    for command in [*checks, *work][:_MAX_TRIES]:
        failure = Possibility({command.ok: Failed(1)})
        if failure.value(output) is None and not may_fail(flow, failure):
            return Hazard(
                Source(step.arm, Likelihood.CHECK),
                Mark(step.span, "it may fail, and then leaves no output"),
                Reaches(SinkKind.GATE_PASSES),
                f"if {name_of(command)} fails, {title(step)} ends without its output, which is taken for a pass",
                Repair(f"also fail the run if `steps.{step.name}.outcome == 'failure'`"),
                (Mark(command.span, "the step can end here"), Mark(stop.span, "this is not brought about")),
                assumes="a check that could not start is meant to fail the run" * (command not in checks),
            )
    return None


def _telling_values(value: Value) -> list[Any]:
    made = downstream(value, as_input)
    compared = (one.constant for test in made if test.op is Op.COMPARE for one in test.inputs if one.constant)
    return list(dict.fromkeys([*_USUAL, *map(str, compared)]))[:_MAX_TRIES]


def _stop_over(value: Value, actual: Any, others: list[Any]) -> Effect | None:
    """The effect that would fail the run for another value. None too if the actual one fails it, which is loud."""
    value = outputs.innermost(value)
    if refusal(Supposition({value: actual}, is_reached=False)):
        return None
    stops = (refusal(Supposition({value: other}, is_reached=False)) for other in others)
    return next((stop for stop in stops if stop and not stop.fragment.advisory), None)


def _hazard(flow: Flow, value: Value, stop: Effect, label: str, cause: str, advice: str) -> Hazard:
    unit = units_around(flow, stop)[0]
    is_within = unit.span.overlaps(value.span)
    return Hazard(
        Source(unit.arm, Likelihood.CERTAIN),
        Mark(value.span.through(unit.span.first_line()) if is_within else value.span, label),
        Reaches(SinkKind.GATE_PASSES),
        f"{cause}, and the step that is to fail the run over it never does",
        Repair(advice),
        (Mark(stop.span, "this is never brought about"),),
        subject=value.span,
        origin=stop,
    )
