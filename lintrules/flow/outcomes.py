"""Names what follows from a supposition: the code refuses, tries again, passes, acts, skips its work or reports."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import islice, takewhile
from typing import NamedTuple

from lintrules.analysis.effects import (
    MAX_EFFECTS,
    announces_success,
    complains,
    fails,
    kind_of,
    side,
)
from lintrules.analysis.supposition import Decision, Supposition
from lintrules.analysis.uses import Role, role_of
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import (
    Act,
    Effect,
    Flow,
    Loop,
    Op,
    Region,
    Scope,
    Value,
)
from lintrules.ir.values import upstream
from lintrules.knowledge.commands import ACTIONS, WORK, Kind

_NEAR = 8
"""How many effects after a branch still speak of it, where one of its arms leaves."""


class Outcome(Enum):
    """From the most to the least telling. The first three mean that somebody notices."""

    REFUSES = auto()  # it fails
    RETRIES = auto()  # it goes round a loop that pauses
    COMPLAINS = auto()  # it goes on, but says that something is wrong
    PASSES = auto()  # a gate lets it through, or success is announced
    ACTS = auto()  # it deletes, creates, merges or deploys because of it
    SKIPS = auto()  # work is left out because of it
    ANSWERS = auto()  # a function with no caller in sight returns a yes or no that it settled
    PUBLISHES = auto()  # it goes to a CI output or summary
    REPORTS = auto()  # it is printed, or returned with no caller in sight
    WRITES = auto()  # it goes to a file or an object
    NOTHING = auto()


NOTICED = (Outcome.REFUSES, Outcome.RETRIES, Outcome.COMPLAINS)
DECIDED = (Outcome.PASSES, Outcome.ACTS, Outcome.SKIPS)


class Consequence(NamedTuple):
    """`value` is what is trusted, such as a test; `effect` is the exit, action or output that is at stake."""

    outcome: Outcome
    value: Value | None = None
    effect: Effect | None = None


def consequence(flow: Flow, supposition: Supposition) -> Consequence:
    """The most telling thing that follows."""
    found = notice(flow, supposition)
    if found is None:
        others = [*_verdicts(flow, supposition), *_reports(supposition)]
        found = min(others, key=lambda one: one.outcome.value, default=Consequence(Outcome.NOTHING))
    return found


def notice(flow: Flow, supposition: Supposition) -> Consequence | None:
    """How the code refuses, retries or complains, if it does."""
    return min(_notices(flow, supposition), key=lambda one: one.outcome.value, default=None)


def _notices(flow: Flow, supposition: Supposition) -> Iterator[Consequence]:
    for step in supposition.steps:
        if isinstance(step, Effect) and _ends_in_failure(flow, step, supposition):
            yield Consequence(Outcome.REFUSES, step.value, step)
    for decision in supposition.decisions:
        for effect in side(decision.branch, decision.taken):
            if not _is_direct(effect, decision, supposition):
                continue
            if fails(effect, supposition) and (effect.act is not Act.RETURN or _has_no_caller(effect)):
                yield Consequence(Outcome.REFUSES, decision.test, effect)
            elif complains(effect):
                yield Consequence(Outcome.COMPLAINS, decision.test, effect)
        if pause := _pause_before_retry(flow, decision):
            yield Consequence(Outcome.RETRIES, decision.test, pause)


def _ends_in_failure(flow: Flow, effect: Effect, supposition: Supposition) -> bool:
    if effect.value is None or supposition.value(effect.value) is UNSURE:
        return False
    if effect.act is Act.RETURN:
        return effect.language == "shell" and _has_no_caller(effect) and fails(effect, supposition)
    around = effect.region.nearest(Scope.PROCESS, Scope.TRY)
    if effect.act is Act.ASSERT:
        return supposition.breaks(effect) and (around is flow.root or not _is_contained(effect, around))
    return effect.act is Act.EXIT and fails(effect, supposition) and effect.region.nearest(Scope.PROCESS) is flow.root


def _is_contained(assertion: Effect, around: Region | None) -> bool:
    """A handler or a parent shell decides what becomes of the failure."""
    if around is not None and around.branch is not None:
        return len(around.branch.arms) > 1
    return assertion.language == "shell"


def _has_no_caller(effect: Effect) -> bool:
    function = effect.region.nearest(Scope.FUNCTION)
    return function is None or not function.called


def _is_direct(effect: Effect, decision: Decision, supposition: Supposition) -> bool:
    """No further test that the supposition leaves open stands between the decision and the effect."""
    within = decision.taken if decision.taken.holds(effect) else decision.branch.region
    return supposition.runs(effect.region, within) is True and supposition.reaches(effect)


def _pause_before_retry(flow: Flow, decision: Decision) -> Effect | None:
    loop = decision.branch.region.nearest(Scope.LOOP)
    leaves = decision.taken.leaves
    if loop is None or (leaves is not None and leaves.act is not Act.CONTINUE):
        return None
    if leaves is None and not any(arm.leaves for arm in decision.branch.arms):
        return None
    return next((effect for effect in islice(loop.effects(), MAX_EFFECTS) if kind_of(flow, effect) == "pause"), None)


def _verdicts(flow: Flow, supposition: Supposition) -> Iterator[Consequence]:
    for step in supposition.steps:
        if isinstance(step, Effect) and step.act in (Act.ASSERT, Act.EXIT) and step.value is not None:
            settled = supposition.value(step.value) is not UNSURE and step.name != "implicit"
            if settled and not supposition.breaks(step) and (test := _test_behind(step.value, supposition)):
                yield Consequence(Outcome.PASSES, test, step)
    for decision in supposition.decisions[:_NEAR]:
        if _misses_success(decision):
            return
        if decision.branch.name != "try":
            yield from _weigh(flow, decision, supposition)


def _misses_success(decision: Decision) -> bool:
    """Success needed a positive answer, so whatever else follows is no pass."""
    others = (step for arm in decision.branch.arms if arm is not decision.taken for step in arm.body)
    own = (step for step in decision.taken.body if isinstance(step, Effect))
    missed = any(isinstance(step, Effect) and announces_success(step) for step in others)
    has_rival = bool(decision.taken.body) and not any(map(announces_success, own))
    return missed and has_rival and not isinstance(decision.branch, Loop) and decision.taken.leaves is None


def _test_behind(value: Value, supposition: Supposition) -> Value | None:
    """The comparison that an exit code or assertion rests on. A command's bare status is no verdict on its input."""
    for used in islice(upstream(value, lambda through: through in supposition.affected), MAX_EFFECTS):
        if used in supposition.affected and used.op in _TESTS and supposition.value(used) is not UNSURE:
            return used
    return value if value.language != "shell" and value not in supposition.given else None


def _weigh(flow: Flow, decision: Decision, supposition: Supposition) -> Iterator[Consequence]:
    branch, test = decision.branch, decision.test
    taken = [effect for effect in side(branch, decision.taken) if supposition.reaches(effect)]
    avoided = [effect for arm in branch.arms if arm is not decision.taken for effect in side(branch, arm)]
    direct = [effect for effect in taken[: _NEAR * 2] if _is_direct(effect, decision, supposition)]
    if announcement := next(filter(announces_success, direct), None):
        yield Consequence(Outcome.PASSES, test, announcement)
    if refusal := _refusal_avoided(flow, decision, avoided, supposition):
        yield Consequence(Outcome.PASSES, test, refusal)
    if action := _first_of(flow, taken[: _NEAR * 5], ACTIONS):
        yield Consequence(Outcome.ACTS, test, action)
    if work := _first_of(flow, avoided, (*WORK, *ACTIONS)) or next(filter(_publishes, (*taken, *avoided)), None):
        yield Consequence(Outcome.SKIPS, test, work)


def _refusal_avoided(
    flow: Flow, decision: Decision, avoided: Sequence[Effect], supposition: Supposition
) -> Effect | None:
    """The failure that the other way leads to, at once or through a flag."""
    others = [arm for arm in decision.branch.arms if arm is not decision.taken]
    is_loop = isinstance(decision.branch, Loop)
    for position, effect in enumerate(avoided):
        is_near = position < _NEAR * 2 and effect.region is decision.branch.region
        if fails(effect) and (is_near or any(_is_close_inside(arm, effect, is_loop) for arm in others)):
            return effect
    truth = supposition.truth(decision.test)
    if truth is None or is_loop:
        return None
    other_way = Supposition({decision.test: not truth})
    flipped = notice(flow, other_way)
    if flipped is None or flipped.outcome is not Outcome.REFUSES or _escapes_refusal(other_way):
        return None
    return flipped.effect


def _escapes_refusal(supposition: Supposition) -> bool:
    """The first thing it settles is that a failure is avoided, so a failure further on has another cause."""
    for decision in supposition.decisions:
        if leaving := [arm for arm in decision.branch.arms if arm.leaves]:
            return all(arm is not decision.taken and arm.leaves and fails(arm.leaves) for arm in leaving)
    return False


def _is_close_inside(arm: Region, effect: Effect, is_loop: bool) -> bool:
    """A failure under further tests is those tests' verdict; but a loop over nothing runs none of them."""
    if not arm.holds(effect):
        return False
    between = takewhile(lambda region: region is not arm, effect.region.outward())
    return sum(bool(region.guards) for region in between) <= (3 if is_loop else 1)


def _first_of(flow: Flow, effects: Sequence[Effect], kinds: Sequence[Kind]) -> Effect | None:
    return next((effect for effect in effects if kind_of(flow, effect) in kinds), None)


def _publishes(effect: Effect) -> bool:
    return effect.value is not None and role_of(effect, effect.value) is Role.PUBLISHED


def _reports(supposition: Supposition) -> Iterator[Consequence]:
    for step in supposition.steps:
        if isinstance(step, Effect) and step.value in supposition.affected and step.value is not None:
            role = role_of(step, step.value)
            if role is Role.RETURNED and isinstance(supposition.value(step.value), bool):
                yield Consequence(Outcome.ANSWERS, step.value, step)
            elif role in _REPORTS:
                yield Consequence(_REPORTS[role], step.value, step)


_TESTS = (Op.COMPARE, Op.PRESENT, Op.TRUTHY)
_REPORTS: dict[Role | None, Outcome] = {
    Role.PUBLISHED: Outcome.PUBLISHES,
    Role.PRINTED: Outcome.REPORTS,
    Role.RETURNED: Outcome.REPORTS,
    Role.WRITTEN: Outcome.WRITES,
}
