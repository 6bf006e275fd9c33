"""Whether the code deals with what is supposed: it fails, tries again, tests the result or warns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lintrules.analysis.effects import MAX_EFFECTS, complains, effects_after, fails, kind_of, side
from lintrules.analysis.evidence import Handling
from lintrules.analysis.statuses import uses_of_code
from lintrules.analysis.supposition import Decision, Supposition
from lintrules.analysis.uses import Role, as_input, downstream
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, Failed
from lintrules.ir.graph import Act, Branch, Context, Effect, Flow, Loop, Op, Placed, Scope, Value
from lintrules.ir.values import likely_text, upstream
from lintrules.knowledge.phrases import is_verified_path
from lintrules.text import HOLE

_TESTS = (Op.COMPARE, Op.PRESENT, Op.TRUTHY, Op.EXISTS)
_CARRY_TRUTH = (Op.STATUS, Op.CODE, Op.NOT, Op.AND, Op.OR, Op.ENDED, Op.MERGE)
_MAX_FLIPS = 8


class Handler(NamedTuple):
    handling: Handling
    place: Placed


def handlers(flow: Flow, supposition: Supposition) -> Iterator[Handler]:
    if stop := refusal(supposition):
        is_elsewhere = all(value.context is not stop.context for value in supposition.given)
        yield Handler(Handling.WARNS if is_elsewhere and is_advisory(stop.context) else Handling.STOPS, stop)
    for decision in supposition.decisions:
        if pause := _pause_before_retry(flow, decision):
            yield Handler(Handling.STOPS, pause)
        if warning := next(filter(complains, certain_effects(decision, supposition)), None):
            yield Handler(Handling.WARNS, warning)
    for status, known in supposition.given.items():
        for use in uses_of_code(status, supposition) if isinstance(known, Failed) else ():
            if use.role is not Role.VERDICT:
                yield Handler(Handling.WARNS if use.role is Role.PRINTED else Handling.STOPS, use.step)
    yield from _open_checks(supposition)
    yield from _consumers(supposition)
    yield from _failing_filters(supposition)
    yield from _checks_of_files(flow, supposition)


def refusal(supposition: Supposition) -> Effect | None:
    """The first effect by which the script, step or function fails because of what is supposed."""
    found = [step for step in supposition.steps if isinstance(step, Effect) and _is_settled_failure(step, supposition)]
    for decision in supposition.decisions:
        certain = certain_effects(decision, supposition)
        found += islice((effect for effect in certain if fails(effect, supposition) and is_final(effect)), 1)
    return min(found, key=lambda effect: effect.order, default=None)


def refusal_without(status: Value) -> Effect | None:
    """How the code would fail if this status were a failure. None means that nothing relies on it."""
    return refusal(Supposition({status: Failed(1)}))


def is_advisory(context: Context) -> bool:
    """The host goes on if it fails, and no later step holds that against the run."""
    around = (region.inner for region in context.region.outward() if region is region.inner.region)
    return any(one.fragment.advisory and (one.ok is None or refusal_without(one.ok) is None) for one in around)


def is_final(effect: Effect) -> bool:
    """If it fails, so does its script or step. A subshell, a handler or a caller in sight decides for itself."""
    if effect.act is Act.RETURN:
        function = effect.region.nearest(Scope.FUNCTION)
        return function is None or not function.called
    for region in effect.region.outward():
        if region.scope is Scope.TRY and effect.act is Act.ASSERT and region.branch and len(region.branch.arms) > 1:
            return False
        if region.scope is Scope.PROCESS:
            return region is effect.context.region or effect.language != "shell"
    return True


def certain_effects(decision: Decision, supposition: Supposition) -> Iterator[Effect]:
    """What the decision leads to, with no test in between that the supposition leaves open."""
    for effect in side(decision.branch, decision.taken):
        within = decision.taken if decision.taken.holds(effect) else decision.branch.region
        if supposition.runs(effect.region, within) is True and supposition.reaches(effect):
            yield effect


def tests_behind(value: Value, supposition: Supposition) -> Iterator[Value]:
    """The comparisons that a status rests on, as far as the supposition touches them."""
    behind = upstream(value, lambda through: through.op in _CARRY_TRUTH and through in supposition.affected)
    return (one for one in behind if one.op in _TESTS and one in supposition.affected)


def _is_settled_failure(effect: Effect, supposition: Supposition) -> bool:
    if effect.value is None or supposition.value(effect.value) is UNSURE:
        return False
    if effect.act is Act.ASSERT:
        return supposition.breaks(effect) and is_final(effect)
    is_status = effect.act is Act.EXIT or (effect.act is Act.RETURN and effect.language == "shell")
    return is_status and fails(effect, supposition) and is_final(effect)


def _pause_before_retry(flow: Flow, decision: Decision) -> Effect | None:
    loop = decision.branch.region.nearest(Scope.LOOP)
    leaves = decision.taken.leaves
    if loop is None or (leaves is not None and leaves.act is not Act.CONTINUE):
        return None
    if leaves is None and not any(arm.leaves for arm in decision.branch.arms):
        return None
    return next((effect for effect in islice(loop.effects(), MAX_EFFECTS) if kind_of(flow, effect) == "pause"), None)


def _open_checks(supposition: Supposition) -> Iterator[Handler]:
    """The result is put to a test that can fail the run: it must equal something, or its log is searched."""
    tests: dict[Value, Placed] = {}
    for step in supposition.steps:
        if isinstance(step, Branch) and not isinstance(step, Loop):
            roots = [guard.test for guard in step.arms[0].guards]
        elif isinstance(step, Effect) and step.act in (Act.ASSERT, Act.EXIT) and step.name != "implicit":
            roots = [step.value] if step.value else []
        else:
            continue
        for root in (root for root in roots if supposition.truth(root) is None):
            tests |= {test: step for test in tests_behind(root, supposition) if supposition.truth(test) is None}
    if tests:
        plain = {made for value in supposition.given for made in downstream(value, _without_a_program)}
        for test in islice(tests, _MAX_FLIPS):
            if refusal(Supposition({test: False})):
                yield Handler(Handling.STOPS if test in plain else Handling.MAY_STOP, tests[test])
            elif refusal(Supposition({test: True})):
                # A failure need not print the words that a search looks for.
                is_sure = test in plain and not _is_a_search(test)
                yield Handler(Handling.STOPS if is_sure else Handling.MAY_STOP, tests[test])


def _is_a_search(test: Value) -> bool:
    searches = (one for one in upstream(test, lambda one: one.op is not Op.OUTPUT) if one.op is Op.FILTER)
    return test.name in ("in", "matches") or any(search.detail != "inverted" for search in searches)


def _without_a_program(used: Value, made: Value) -> bool:
    return made.op not in (Op.OUTPUT, Op.CALL) or (isinstance(made.step, Command) and made.step.understood)


def _consumers(supposition: Supposition) -> Iterator[Handler]:
    """Programs that are given the result, and whose refusal of it would end the run."""
    commands = (step for step in supposition.steps if isinstance(step, Command))
    for command in islice((one for one in commands if _may_refuse(one, supposition)), _MAX_FLIPS):
        if command.facts.asserts or (command.facts.needs_input and _gets_nothing(command, supposition)):
            yield Handler(Handling.STOPS, command)
        elif refusal_without(command.ok):
            yield Handler(Handling.MAY_STOP, command)


def _failing_filters(supposition: Supposition) -> Iterator[Handler]:
    """jq dies on iterating over null, which is what `add` makes of no input."""
    for item in supposition.affected:
        is_iteration = item.op is Op.ITEM and item.language == "jq" and item.detail != "optional"
        if is_iteration and supposition.value(item.inputs[0]) is None:
            outputs = (one.step for one in downstream(item, as_input) if one.name == "jq")
            command = next((step for step in outputs if isinstance(step, Command)), None)
            if command and supposition.runs(item.region, command.region) and refusal_without(command.ok):
                yield Handler(Handling.STOPS, command)


def _checks_of_files(flow: Flow, supposition: Supposition) -> Iterator[Handler]:
    """A list of checksums may name any file, and some files have a reader that refuses a bad one."""
    writes = [step for step in supposition.steps if isinstance(step, Effect) and step.act is Act.WRITE]
    for write in writes[:_MAX_FLIPS]:
        if write.target is not None and is_verified_path(likely_text(write.target)):
            yield Handler(Handling.MAY_STOP, write)
    # What a budget or another language keeps out of sight may read the file.
    unseen = (one.region for one in flow.contexts if one.has_unseen_code and not one.region.body) if writes else ()
    for region in unseen:
        if region.order > writes[0].order and region.inner.job is writes[0].context.job and region.node is not None:
            yield Handler(Handling.MAY_STOP, region)
    for effect in effects_after(writes[0]) if writes else ():
        if isinstance(effect, Command) and _verifies_checksums(effect) and refusal_without(effect.ok):
            yield Handler(Handling.STOPS, effect)


def _verifies_checksums(command: Command) -> bool:
    return command.facts.like == "digest" and command.options.has("-c", "--check")


def _may_refuse(command: Command, supposition: Supposition) -> bool:
    facts = command.facts
    if command.understood or command.function or command.ok in supposition.given or runs_per_item(command):
        return False
    if command.callee and command.callee.is_whole:
        return False
    if facts.kind in ("text", "local", "display", "pause") or runs_its_input(command):
        return facts.needs_input
    given = [value for value in (*command.arguments, command.stdin) if value in supposition.affected and value]
    return facts.kind in ("check", "script", "unknown") or any(supposition.value(one) is not UNSURE for one in given)


def _gets_nothing(command: Command, supposition: Supposition) -> bool:
    return command.stdin is not None and supposition.value(command.stdin) == ""


def runs_per_item(command: Command) -> bool:
    """As under xargs: with no items there is nothing to refuse."""
    return bool(command.wrappers) and any(
        word.op is Op.ITEM and word.node is command.node for word in command.arguments
    )


def runs_its_input(command: Command) -> bool:
    """An interpreter with no script of its own. An empty program succeeds."""
    if not command.facts.interpreter:
        return False
    operands = command.options.operands
    is_given = bool(operands) and operands[0].value.op is not Op.CONSTANT and operands[0].text.strip() == HOLE
    is_piped = command.options.has("-s") or (
        not command.options.has("-c", "-e", "-m") and (not operands or operands[0].text == "-")
    )
    return is_given or is_piped
