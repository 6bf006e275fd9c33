"""The sinks that a wrong value reaches by deciding which way the code goes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile

from lintrules.analysis.actions import action_of
from lintrules.analysis.contributions import has_an_empty_part
from lintrules.analysis.effects import (
    MAX_EFFECTS,
    announces_success,
    complains,
    does_nothing,
    fails,
    following,
    kind_of,
    says,
    side,
)
from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.hazard import Sink
from lintrules.analysis.later_checks import tests_behind
from lintrules.analysis.products import unpacks
from lintrules.analysis.refusal import certain_effects, refusal_if, refusal_without
from lintrules.analysis.statuses import is_tested
from lintrules.analysis.supposition import Decision, Supposition
from lintrules.analysis.uses import Role, as_data, role_of, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import is_empty
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Region, Scope, Value, effects_in
from lintrules.ir.values import number_of, plain, upstream
from lintrules.knowledge.commands import ACTIONS, WORK
from lintrules.knowledge.failures import speaks_of_checking
from lintrules.knowledge.measurements import names

_CHOICES = (Op.LOOPED, Op.MERGE)
_MAX_DECISIONS = 16
_MAX_DEPTH = 2
"""Under more tests of its own than this, an action is those tests' doing."""


def decided(flow: Flow, supposition: Supposition) -> Iterator[Sink]:
    """Each sink's `place` is the test that was misled."""
    yield from _gates(flow, supposition)
    yield from steered(flow, supposition)


def steered(flow: Flow, supposition: Supposition) -> Iterator[Sink]:
    """What is done or left undone. Unlike a gate, that takes no further supposition to find."""
    yield from _exclusions(flow, supposition)
    for decision in supposition.decisions[:_MAX_DECISIONS]:
        if isinstance(decision.branch, Loop):
            if decision.taken is not decision.branch.arms[0]:
                yield from missed_in_loop(flow, decision.branch, decision.test)
                yield from _answers(decision, [one for one in following(decision.branch) if isinstance(one, Effect)])
        elif decision.branch.name != "try" and decision.branch.language != "jq":
            sinks = [*_done(flow, decision, supposition), *_left_undone(flow, decision, supposition)]
            yield from _as_put_off(sinks) if _skips_a_clean_up(flow, sinks) else sinks


def _skips_a_clean_up(flow: Flow, sinks: list[Sink]) -> bool:
    skipped = (sink.effect for sink in sinks if sink.kind is SinkKind.SKIPS_WORK and sink.effect)
    return any(action_of(flow, effect) is SinkKind.DESTROYS for effect in skipped)


def _as_put_off(sinks: list[Sink]) -> Iterator[Sink]:
    """To find nothing to delete is the cautious way to be wrong, however cheerfully it is said."""
    return (sink for sink in sinks if sink.kind is not SinkKind.ALL_CLEAR)


def missed_in_loop(flow: Flow, loop: Loop, items: Value) -> Iterator[Sink]:
    """What an item that the loop does not get is spared."""
    body = list(islice(loop.arms[0].effects(), MAX_EFFECTS))
    change = next((effect for effect in body if action_of(flow, effect)), None)
    if change is not None:
        yield Sink(SinkKind.SWEEPS, items, change)
    elif objection := next((effect for effect in body if _objects(effect, loop)), None):
        is_a_gate = objection.act is Act.ASSERT or fails(objection)
        yield Sink(SinkKind.GATE_PASSES if is_a_gate else SinkKind.ALL_CLEAR, items, objection)
    yield from (_skipped(flow, items, effect) for effect in body if kind_of(flow, effect) in WORK)


def _objects(effect: Effect, loop: Loop) -> bool:
    """It finds fault with an item. To say "failed to read it", or to check its type, does not."""
    if not effect.region.guards or effect.region is loop.arms[0] or effect.region.scope is Scope.HANDLER:
        return effect.act is Act.ASSERT and effect.name == "assert"
    tests = (one for guard in effect.region.guards for one in upstream(guard.test, lambda one: one.op is Op.NOT))
    if any(isinstance(one.step, Call) and one.step.name == "isinstance" for one in tests):
        return False
    is_failure = fails(effect) and effect.act is not Act.RETURN and effect.language != "jq"
    return is_failure or (complains(effect) and not says("mishap", effect) and not says("leniency", effect))


def _gates(flow: Flow, supposition: Supposition) -> Iterator[Sink]:
    """A gate is a test that, had it gone the other way, would have made the code fail."""
    tests = [decision.test for decision in supposition.decisions if not isinstance(decision.branch, Loop)]
    for step in supposition.steps:
        if isinstance(step, Effect) and step.act in (Act.ASSERT, Act.EXIT, Act.RETURN) and step.name != "implicit":
            tests += _verdicts(step, supposition)
    for test in islice(dict.fromkeys(tests), _MAX_DECISIONS):
        truth = supposition.truth(test)
        if truth is None or _drops_repeats(test) or _asks_for_any(test, supposition) or _limits_size(test):
            continue
        if truth and _only_ends_well(test, supposition):
            continue
        stop = refusal_if(test, not truth)
        if (
            stop
            and _is_avoided(stop, supposition)
            and stop.name != "implicit"
            and not _is_last_condition(test, stop, supposition)
            and not _ends_other_work(flow, test, stop, supposition)
        ):
            yield Sink(SinkKind.GATE_PASSES, test, stop)


def _only_ends_well(test: Value, supposition: Supposition) -> bool:
    """Any function may fail. A check is named as one, answers with a test, or says what it finds wrong."""
    function = test.arms[-1] if test.op is Op.MERGE and test.language == "shell" and test.arms else None
    if function is None or function.scope is not Scope.FUNCTION:
        return False
    is_named = speaks_of_checking(function.name)
    objects = any(map(complains, islice(function.effects(), MAX_EFFECTS)))
    return not (is_named or objects or any(tests_behind(test, supposition)))


def _is_last_condition(test: Value, stop: Effect, supposition: Supposition) -> bool:
    """A function that ends in `TEST && action` returns 1 when there is nothing to do, and nobody means that."""
    acted = (one for one in supposition.decisions if one.test is test and one.branch.name == "&&")
    return (stop.act, stop.name) == (Act.RETURN, "end") and any(
        any(map(complains, one.taken.effects())) for one in acted
    )


def _is_avoided(stop: Effect, supposition: Supposition) -> bool:
    """A failure that lies ahead either way has another cause."""
    return stop.value in supposition.affected or not (supposition.reaches(stop) and supposition.runs(stop.region))


def _verdicts(effect: Effect, supposition: Supposition) -> list[Value]:
    if effect.value is None or effect.language == "jq":
        return []
    if effect.language == "python" or (effect.act is Act.EXIT and effect.name != "end"):
        # Where a branch picks a constant, it is the branch that tests.
        choices = () if effect.act is Act.RETURN else upstream(effect.value, lambda one: one.op is Op.MERGE)
        return [one for one in choices if one.op is not Op.MERGE and one in supposition.affected]
    return list(tests_behind(effect.value, supposition))


def _drops_repeats(test: Value) -> bool:
    """`if key not in seen`, where the same loop fills `seen`, checks nothing."""
    behind = upstream(test, lambda one: one.op is Op.NOT)
    return any(one.op is Op.COMPARE and one.name == "in" and one.inputs[1].op is Op.CARRIED for one in behind)


def _asks_for_any(test: Value, supposition: Supposition) -> bool:
    """`x is not None` holds of the right answer too, and so does a program's need of some input."""
    if test.op is Op.PRESENT and supposition.truth(test):
        return True
    compared = (one for one in upstream(test, lambda one: one.op is Op.NOT) if one.op is Op.COMPARE)
    pairs = (one.inputs for one in compared if one.language == "python")
    return any(b.op is Op.CONSTANT and b.constant is None and supposition.value(a) is not None for a, b in pairs)


def _limits_size(test: Value) -> bool:
    """That a text is not too long says nothing of what it holds."""
    if test.op is not Op.COMPARE or test.name[0] not in "<>":
        return False
    size = plain(test.inputs[0])
    return size.op is Op.COUNT and size.name == "characters" and number_of(test.inputs[1]) not in (0, 1)


def _ends_other_work(flow: Flow, test: Value, stop: Effect, supposition: Supposition) -> bool:
    """The test is an early way out, before work that ends in a failure of its own."""
    for branch, decided_by, taken in supposition.decisions:
        if decided_by is not test or taken.leaves is None or any(arm.holds(stop) for arm in branch.arms):
            continue
        later = list(islice(effects_in(following(branch)), MAX_EFFECTS))
        if stop.region is branch.region and any(kind_of(flow, effect) in WORK for effect in later):
            return True
        # Where the way out is not called a pass, work of any kind will do.
        if _gives_up(taken) and any(one.act in (Act.RUN, Act.CALL) and _is_opaque(flow, one) for one in later):
            return True
    return False


def _is_opaque(flow: Flow, effect: Effect) -> bool:
    return not effect.understood and kind_of(flow, effect) == "unknown" and not complains(effect)


def _gives_up(arm: Region) -> bool:
    """It says that something is wrong or is skipped, and not that there is nothing to find."""
    effects = list(islice(arm.effects(), MAX_EFFECTS))
    is_content = any(announces_success(one) or (says("none", one) and not complains(one)) for one in effects)
    return not is_content and any(complains(one) or says("aside", one) for one in effects)


def _done(flow: Flow, decision: Decision, supposition: Supposition) -> Iterator[Sink]:
    branch, test, taken = decision
    if branch.name != "||" or not does_nothing(branch.arms[0]):
        yield Sink(SinkKind.DECIDES, test)
    for effect in _caused_by(flow, decision):
        if _depth(effect, branch) <= _MAX_DEPTH and (action := action_of(flow, effect)) and supposition.reaches(effect):
            is_meant = taken.holds(effect) or branch.region.nearest(Scope.LOOP) or effect.region is branch.region
            is_meant = is_meant and not _is_housekeeping(effect)
            yield Sink(action if is_meant else SinkKind.ACTS, test, effect)
    yield from _marked_for_deletion(flow, decision, supposition)
    certain = list(certain_effects(decision, supposition))
    for effect in takewhile(lambda one: one.understood or one.act not in (Act.RUN, Act.CALL), certain):
        if announces_success(effect):
            yield Sink(SinkKind.ALL_CLEAR, test, effect)
        elif taken.holds(effect) and says("none", effect) and not complains(effect):
            yield Sink(SinkKind.SAYS_NONE, test, effect)
    yield from _answers(decision, certain)
    leaves = taken.leaves
    if leaves is not None and not fails(leaves) and leaves.act is not Act.CONTINUE:
        # To return from a function does not end its caller's loop.
        loop = leaves.region.nearest(Scope.LOOP, *([Scope.FUNCTION] if leaves.act is Act.RETURN else []))
        body = loop.effects() if loop is not None and loop.scope is Scope.LOOP else ()
        if any(kind_of(flow, effect) == "pause" for effect in islice(body, MAX_EFFECTS)):
            yield Sink(SinkKind.ENDS_WAIT, test, leaves)


def _marked_for_deletion(flow: Flow, decision: Decision, supposition: Supposition) -> Iterator[Sink]:
    """The item of a loop is put on a list, and all on that list are destroyed afterwards."""
    branch, test, taken = decision
    loop = branch.region.nearest(Scope.LOOP, Scope.FUNCTION)
    if loop is None or not isinstance(loop.branch, Loop):
        return
    for gathered in (one for one in supposition.affected if one.op is Op.LOOPED and one.step is loop.branch):
        grown = [one for one in upstream(gathered, lambda one: one.op in _CHOICES) if one.op is Op.ARITHMETIC]
        added = [one for one in grown if one.inputs[-1].op is Op.LIST and supposition.reaches(one)]
        is_its_doing = all(one in added and (taken.holds(one) or one.order > taken.order) for one in grown)
        if added and is_its_doing:
            yield from (sink for sink in _swept(flow, gathered, test, supposition) if sink.kind is SinkKind.DESTROYS)


def _is_housekeeping(effect: Effect) -> bool:
    """The author does not mind whether it happens, and it picks no victim in a loop."""
    around = effect.region.nearest(Scope.LOOP, Scope.FUNCTION)
    if not isinstance(effect, Command) or (around is not None and around.scope is Scope.LOOP):
        return False
    return is_tested(effect.ok, "||") and refusal_without(effect.ok) is None


def _caused_by(flow: Flow, decision: Decision) -> Iterator[Effect]:
    """The arm that is taken, and the next work after an early way out. What follows a gate only goes ahead."""
    branch, _, taken = decision
    is_gate = any(arm.leaves and fails(arm.leaves) for arm in branch.arms if arm is not taken)
    for effect in side(branch, taken):
        is_after = not taken.holds(effect)
        if is_after and is_gate:
            return
        yield effect
        if is_after and (kind_of(flow, effect) in WORK or action_of(flow, effect)):
            return


def _left_undone(flow: Flow, decision: Decision, supposition: Supposition) -> Iterator[Sink]:
    branch, test, taken = decision
    others = [arm for arm in branch.arms if arm is not taken]
    done = {effect.span for effect in side(branch, taken) if kind_of(flow, effect) != "unknown"}
    for effect in (effect for arm in others for effect in side(branch, arm)):
        if effect.region in others and complains(effect) and not says("mishap", effect):
            if not _gives_up(taken):
                yield Sink(SinkKind.ALL_CLEAR, test, effect)
        elif kind_of(flow, effect) in (*WORK, *ACTIONS) and effect.span not in done:
            yield _skipped(flow, test, effect)


def _skipped(flow: Flow, test: Value, work: Effect) -> Sink:
    kind = kind_of(flow, work)
    is_a_backup = kind == "dump" and not (isinstance(work, Command) and unpacks(work))
    return Sink(SinkKind.SKIPS_CHECK if kind == "check" or is_a_backup else SinkKind.SKIPS_WORK, test, work)


def _answers(decision: Decision, effects: list[Effect]) -> Iterator[Sink]:
    for effect in effects:
        role = effect.value and role_of(effect, effect.value)
        if (role is Role.RETURNED and effect.language == "python") or (
            role is Role.PUBLISHED and not effect.understood
        ):
            yield Sink(SinkKind.ESCAPES, decision.test, effect)


def _depth(effect: Effect, branch: Branch) -> int:
    return sum(1 for region in effect.region.outward() if region.order > branch.order and region.guards)


def _exclusions(flow: Flow, supposition: Supposition) -> Iterator[Sink]:
    """With nothing to keep, everything is swept: `stored - wanted`, `grep -vf`, `if x not in wanted`."""
    for value in supposition.affected:
        if _keeps_everything(value, supposition):
            yield from _swept(flow, value, value, supposition)


def _swept(flow: Flow, selection: Value, cause: Value, supposition: Supposition) -> Iterator[Sink]:
    for use in uses(selection, _as_selection):
        if use.role is Role.RETURNED and isinstance(use.step, Effect) and use.step.language == "python":
            yield Sink(SinkKind.ESCAPES, use.step, use.step)
        steps = use.step.arms[0].effects() if isinstance(use.step, Loop) else [use.step]
        for step in steps if use.role in (Role.SWEEP, Role.ARGUMENT) else ():
            if isinstance(step, Effect) and (action := action_of(flow, step)) and supposition.reaches(step):
                yield Sink(action, cause, step)


def _as_selection(used: Value, made: Value) -> bool:
    """A query is built by calls on a query."""
    return as_data(used, made) or (made.op is Op.CALL and used.op in (Op.CALL, Op.UNKNOWN))


def _keeps_everything(value: Value, supposition: Supposition) -> bool:
    if value.op is Op.CALL and isinstance(value.step, Call):
        is_negated = any(isinstance(one, Value) and one.op is Op.UNKNOWN for one in value.users)
        excludes = (is_negated and value.step.method == "in_") or value.step.method in names("exclusions")
        given = (one for one in value.inputs if one in supposition.affected)
        return excludes and any(is_empty(supposition.value(one)) for one in given)
    if len(value.inputs) < 2 or value.inputs[0] in supposition.affected:
        return False
    if value.op is Op.FILTER and value.name == "if":
        return all(supposition.truth(test) for test in value.inputs[1:] if test in supposition.affected)
    removes = (value.op, value.name) == (Op.ARITHMETIC, "-") or (value.op, value.detail) == (Op.FILTER, "inverted")
    return removes and (is_empty(supposition.value(value.inputs[1])) or has_an_empty_part(value.inputs[1], supposition))
