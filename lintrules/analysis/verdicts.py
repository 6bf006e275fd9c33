"""What follows when a check finds no fault, having examined nothing. It is a gate if a fault is treated worse."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.actions import action_of
from lintrules.analysis.decisions import decided
from lintrules.analysis.effects import MAX_EFFECTS, announces_success, does_nothing, effects_after, side
from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.handling import handlers
from lintrules.analysis.hazard import Passes, Sink
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.refusal import refusal
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, role_of
from lintrules.ir.graph import Act, Branch, Effect, Flow, Loop, Placed, Scope
from lintrules.ir.steps import name_of
from lintrules.knowledge.gates import word_of

_NEXT_MESSAGES = 3


def empty_verdict(flow: Flow, source: Placed, scenario: Passes) -> Outcome:
    given, finding, signs = scenario
    passing = Supposition({**signs, **given})
    if not passing.reaches(source) or (signs and not Supposition(signs).reaches(source)):
        return Outcome([], [])
    sinks = list(_by_contrast(flow, source, passing, Supposition(finding))) if finding else []
    if loops := [one.branch for one in passing.decisions if isinstance(one.branch, Loop) and not one.taken.body]:
        sinks += (sink for loop in loops for sink in _announced(loop, passing))
    if loops or not finding:
        sinks += (sink for sink in decided(flow, Supposition(given)) if sink.kind is SinkKind.GATE_PASSES)
    return Outcome(sinks, list(handlers(flow, passing)) if sinks else [], passing.exhausted)


def only_if(holds: Supposition, fails: Supposition) -> list[Effect]:
    """The effects that a branch lets run in the one case, and keeps from running in the other."""
    branches = dict.fromkeys(decision.branch for decision in (*holds.decisions, *fails.decisions))
    effects = dict.fromkeys(effect for branch in branches for arm in branch.arms for effect in side(branch, arm))
    return [effect for effect in effects if not fails.reaches(effect) and holds.reaches(effect)]


def tells_apart(first: Supposition, second: Supposition) -> bool:
    """The code goes another way in the one case than in the other, or fails in only one.

    A listing that is printed is for the eye, though its status ends the script. Only a health check has no reader.
    """
    taken = [{one.taken for one in each.decisions if _is_a_choice(one.branch)} for each in (first, second)]
    if taken[0] and taken[0] != taken[1]:
        return True
    prints = (step for step in first.steps if isinstance(step, Effect) and step.act is Act.PRINT)
    is_shown = any(step.fragment.role != "healthcheck" for step in prints)
    return not is_shown and (refusal(first) is None) != (refusal(second) is None)


def _is_a_choice(branch: Branch) -> bool:
    """`|| true` chooses nothing."""
    return not isinstance(branch, Loop) and not (branch.name == "||" and any(map(does_nothing, branch.arms)))


def answer_of(supposition: Supposition) -> tuple[Effect, bool] | None:
    """The yes or no that a function then returns to callers that are out of sight."""
    led_to = (effect for one in supposition.decisions for effect in side(one.branch, one.taken))
    for step in (*supposition.steps, *led_to):
        if isinstance(step, Effect) and step.value is not None and role_of(step, step.value) is Role.RETURNED:
            answer = supposition.value(step.value)
            if isinstance(answer, bool) and supposition.runs(step.region) and supposition.reaches(step):
                return step, answer
    return None


def _by_contrast(flow: Flow, source: Placed, passing: Supposition, failing: Supposition) -> Iterator[Sink]:
    stop = refusal(failing)
    # Whether later steps run is decided by the failure, and is no test of it.
    decisions = (one for one in failing.decisions if stop is None or one.branch.order <= stop.order)
    test = next((decision.test for decision in decisions), source)
    if stop and stop.name != "implicit":
        yield Sink(SinkKind.GATE_PASSES, test, stop)
    for effect in only_if(passing, failing):
        if passing.runs(effect.region) and announces_success(effect):
            yield Sink(SinkKind.ALL_CLEAR, effect, effect)
        elif passing.runs(effect.region) and _is_release(flow, effect):
            yield Sink(SinkKind.DEPLOYS, test, effect)
    yes, no = answer_of(passing), answer_of(failing)
    function = yes[0].region.nearest(Scope.FUNCTION) if yes and yes[1] and no and not no[1] else None
    if yes and function and word_of("verdict", function.name):
        yield Sink(SinkKind.ESCAPES, yes[0], yes[0])


def _is_release(flow: Flow, effect: Effect) -> bool:
    action = action_of(flow, effect)
    return action is SinkKind.DEPLOYS or (action is not None and word_of("release", name_of(effect)) is not None)


def _announced(loop: Loop, passing: Supposition) -> Iterator[Sink]:
    """An item could have stopped the loop, and the next message says that none did."""
    if any(effect.act is Act.ASSERT for effect in islice(loop.arms[0].effects(), MAX_EFFECTS)):
        said = (one for one in effects_after(loop) if one.act is Act.PRINT and one.context is loop.context)
        certain = (one for one in said if passing.runs(one.region) and passing.reaches(one))
        yield from (
            Sink(SinkKind.ANNOUNCED, one, one) for one in islice(certain, _NEXT_MESSAGES) if announces_success(one)
        )
