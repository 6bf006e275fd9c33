"""A tolerated step whose outcome is read, as if to act on it, while its failure never fails the run."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.effects import fails
from lintrules.analysis.enforcement import Possibility, may_fail
from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, uses
from lintrules.analysis.wording import name_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow, Op
from lintrules.ir.units import Unit
from lintrules.ir.values import upstream
from lintrules.knowledge.wiring import action_named
from lintrules.sources.checks.cover import UNCOVERED, Cover, cover_of
from lintrules.sources.wiring.work import checks_of, may_hold_checks, own_units, stops_in, title


def tolerated_outcomes(flow: Flow) -> Iterator[Hazard]:
    for step in own_units(flow):
        if step.is_job or not step.is_tolerated or step.job.is_tolerated or step.outer is None:
            continue
        if waiting := _waits_for_its_failure(flow, step):
            yield _never_told(flow, step, waiting)
            continue
        earlier = attempts_before(step)
        if not (earlier or step.outcomes) or any(step in attempts_before(later) for later in step.outer.steps):
            continue
        if may_hold_checks(flow, step) and not _may_count(flow, [*earlier, step]):
            cover = max((cover_of(flow, check) for check in checks_of(flow, step)), default=Cover.NONE)
            if cover is not Cover.LIKELY:
                yield _last_retry(flow, step, earlier, cover) if earlier else _only_reported(step)


def attempts_before(step: Unit) -> list[Unit]:
    """The earlier steps that do the same work, if its condition asks how one of them ended."""
    if step.outer is None or step.written.condition is None:
        return []
    asked = {value.span for value in upstream(step.test, lambda one: one.language == "plan" and not one.arms)}
    alike = [one for one in step.outer.steps if one.branch.order < step.branch.order and _is_same_work(one, step)]
    is_asked = any(value.span in asked for one in alike for value in (*one.outcomes, *one.conclusions))
    return [one for one in alike if one.is_tolerated] if is_asked else []


def _waits_for_its_failure(flow: Flow, step: Unit) -> Unit | None:
    """The later step that is to repeat it or to fail over it, but asks whether the job has failed."""
    later = [one for one in (step.outer.steps if step.outer else ()) if one.branch.order > step.branch.order]
    for other in later:
        if other.written.condition is None or other.is_tolerated or not _asks_for_a_failure(flow, other):
            continue
        is_about_it = other is later[0] or any(value.span.overlaps(other.span) for value in step.outcomes)
        if _is_same_work(step, other) or (is_about_it and stops_in(other) and not _work(other)):
            failed = Supposition({step.ok: Failed(1), **dict.fromkeys(step.outcomes, "failure")}, is_reached=False)
            if failed.truth(other.test) is False and may_hold_checks(flow, step) and not _may_count(flow, [step]):
                return other
    return None


def _asks_for_a_failure(flow: Flow, step: Unit) -> bool:
    negated = (one.inputs[0] for one in upstream(step.test, lambda one: one.op is not Op.PASSED) if one.op is Op.NOT)
    return any(one.op is Op.PASSED and flow.wiring and one is not flow.wiring.going_on for one in negated)


def _is_same_work(first: Unit, second: Unit) -> bool:
    return bool(_work(second)) and _work(first)[-1:] == _work(second)[-1:]


def _work(step: Unit) -> list[str]:
    commands = (one for one in step.arm.effects() if isinstance(one, Command) and one.context.caller is None)
    idle = ("text", "display", "local", "pause")
    work = (one for one in commands if one.language == "plan" or one.callee or one.facts.kind not in idle)
    return [name_of(one) for one in work]


def _may_count(flow: Flow, attempts: list[Unit]) -> bool:
    """The run may fail with them, or is to fail without, or code that is not read learns of their failure."""
    failure = Possibility({one.ok: Failed(1) for one in attempts})
    success = Possibility(dict.fromkeys(attempts[-1].outcomes, "success"))
    if may_fail(flow, failure) or may_fail(flow, success):
        return True
    steps = [
        use.step for use in (use for value in attempts[-1].outcomes for use in uses(value)) if use.role is Role.ARGUMENT
    ]
    taken = [effect for decision in failure.decisions for effect in decision.taken.effects()]
    stops = (one for one in taken if fails(one) and one.order > attempts[-1].arm.order and not one.fragment.advisory)
    if any(map(failure.reaches, stops)):  # As where a label may waive the failure.
        return True
    commands = (one for one in (*steps, *taken) if isinstance(one, Command))
    if any(action_named(one.program).can_fail(" ".join(one.argv)) for one in commands):
        return True
    unread = (one.region for one in flow.contexts if one.has_unseen_code and not one.region.body)
    return any(
        region.order > attempts[-1].arm.order and region.inner.job is attempts[-1].job.machine for region in unread
    )


def _last_retry(flow: Flow, step: Unit, earlier: list[Unit], cover: Cover) -> Hazard:
    doubt = UNCOVERED if cover else "" if checks_of(flow, step) else "the step is a check, as its name says"
    return Hazard(
        Source(step.arm, Likelihood.CHECK),
        Mark(step.span, "the last attempt is tolerated too"),
        Reaches(SinkKind.GATE_PASSES),
        "the last attempt is allowed to fail as well, so the job passes when every attempt has failed",
        Repair("remove `continue-on-error` from the last attempt"),
        (Mark(earlier[0].span.first_line(), "the first attempt"),),
        assumes=doubt or ("the outcome that is read is only reported" if step.outcomes else ""),
    )


def _never_told(flow: Flow, step: Unit, waiting: Unit) -> Hazard:
    return Hazard(
        Source(step.arm, Likelihood.CHECK),
        Mark(waiting.span, "a tolerated failure does not start this"),
        Reaches(SinkKind.GATE_PASSES),
        f"if {title(step)} fails, {title(waiting)} is skipped and the job passes: "
        "it waits for the job to fail, and that failure is tolerated",
        Repair("in place of the job's status, test whether the `outcome` of the tolerated step is `failure`"),
        (Mark(step.span.first_line(), "this is allowed to fail"),),
        assumes="" if checks_of(flow, step) else "the step is a check, as its name says",
    )


def _only_reported(step: Unit) -> Hazard:
    return Hazard(
        Source(step.arm, Likelihood.CHECK),
        Mark(step.span, "its outcome is read, and never fails the run"),
        Reaches(SinkKind.RUNS_ON),
        f"if {title(step)} fails, the run passes: it has `continue-on-error`, and nothing fails over its outcome",
        Repair(f"end the job with a step that has `if: steps.{step.name}.outcome == 'failure'` and runs `exit 1`"),
        (Mark(step.outcomes[0].span, "the outcome is read here"),),
        assumes="the check is meant to count",
    )
