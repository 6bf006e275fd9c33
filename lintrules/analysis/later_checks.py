"""Later code that would refuse a bad result: a test of it, a program that is given it, a checksum."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.effects import (
    effects_after,
    runs_its_input,
    runs_per_item,
)
from lintrules.analysis.evidence import Handler, Handling
from lintrules.analysis.refusal import refusal_if, refusal_without
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_input, downstream
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Act, Branch, Effect, Flow, Loop, Op, Placed, Value
from lintrules.ir.values import likely_text, upstream
from lintrules.knowledge.phrases import is_verified_path

_TESTS = (Op.COMPARE, Op.PRESENT, Op.TRUTHY, Op.EXISTS)
_CARRY_TRUTH = (Op.STATUS, Op.CODE, Op.NOT, Op.AND, Op.OR, Op.ENDED, Op.MERGE)
_MAX_FLIPS = 8


def later_checks(flow: Flow, supposition: Supposition) -> Iterator[Handler]:
    yield from _open_checks(supposition)
    yield from _consumers(supposition)
    yield from _failing_filters(supposition)
    yield from _needs_of_definitions(supposition)
    yield from _checks_of_files(flow, supposition)
    yield from _judges_of_reports(flow, supposition)


def tests_behind(value: Value, supposition: Supposition) -> Iterator[Value]:
    """The comparisons that a status rests on, as far as the supposition touches them."""
    behind = upstream(value, lambda through: through.op in _CARRY_TRUTH and through in supposition.affected)
    return (one for one in behind if one.op in _TESTS and one in supposition.affected)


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
        starts = [*supposition.given, *_records_of_decisions(supposition)]
        carried = {made for value in starts for made in downstream(value, as_input)}
        plain = {made for value in supposition.given for made in downstream(value, _without_a_program)}
        for test in islice((test for test in tests if test in carried), _MAX_FLIPS):
            is_sure = test in plain and supposition.runs(tests[test].region) is True
            if refusal_if(test, False):
                yield Handler(Handling.STOPS if is_sure else Handling.MAY_STOP, tests[test])
            elif refusal_if(test, True):
                # A failure need not print the words that a search looks for.
                yield Handler(Handling.STOPS if is_sure and not _is_a_search(test) else Handling.MAY_STOP, tests[test])


def _records_of_decisions(supposition: Supposition) -> Iterator[Value]:
    """The variables that a settled branch sets. A flag that it leaves alone says nothing of the result."""
    taken = {decision.taken for decision in supposition.decisions}
    for merge in (value for value in supposition.affected if value.op in (Op.MERGE, Op.LOOPED)):
        if any(arm in taken and arm.holds(used) for arm, used in zip(merge.arms, merge.inputs, strict=True)):
            yield merge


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
            is_judged = _judges(command) and _gets_a_log(command, supposition)
            yield Handler(Handling.STOPS if is_judged else Handling.MAY_STOP, command)


def _failing_filters(supposition: Supposition) -> Iterator[Handler]:
    """jq dies on iterating over null, which is what `add` makes of no input."""
    for item in supposition.affected:
        is_iteration = item.op is Op.ITEM and item.language == "jq" and item.detail != "optional"
        if is_iteration and supposition.value(item.inputs[0]) is None:
            outputs = (one.step for one in downstream(item, as_input) if one.name == "jq")
            command = next((step for step in outputs if isinstance(step, Command)), None)
            if command and supposition.runs(item.region, command.region) and refusal_without(command.ok):
                yield Handler(Handling.STOPS, command)


def _needs_of_definitions(supposition: Supposition) -> Iterator[Handler]:
    """An empty text is run as code, and the script cannot go on without a function or a variable that it lacks."""
    stores = (one for one in supposition.steps if isinstance(one, Effect) and one.act is Act.STORE)
    for run in (one for one in stores if one.name in ("eval", "source")):
        around = set(run.region.outward())
        later = (one for one in effects_after(run) if one.region in around and one.context is run.context)
        yield from (Handler(Handling.STOPS, one) for one in islice(filter(_needs_a_definition, later), 1))


def _needs_a_definition(effect: Effect) -> bool:
    """`${name?}` of what the script does not set, or a call of what is spelled as a function and is not in sight."""
    if isinstance(effect, Command):
        is_unseen = effect.facts.kind == "unknown" and not (effect.function or effect.callee or effect.understood)
        is_a_function = "_" in effect.argv[0] and effect.argv[0].isidentifier()
        return is_unseen and is_a_function and refusal_without(effect.ok) is not None
    test = effect.value if (effect.act, effect.name) == (Act.ASSERT, "assert") else None
    return test is not None and test.op is Op.PRESENT and test.inputs[0].op is Op.UNKNOWN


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


def _judges_of_reports(flow: Flow, supposition: Supposition) -> Iterator[Handler]:
    """A check may write its report unasked, so any later step of its job that rules on reports may rule on it."""
    failed = [one.step for one in supposition.given if isinstance(one.step, Command) and one is one.step.ok]
    check = next((one for one in failed if one.facts.kind == "check" and one.context.job), None)
    for later in flow.commands if check else ():
        is_judge = later.facts.checker and later.facts.checker.report_flags and _judges(later)
        if is_judge and check and later.order > check.order and later.context.job is check.context.job:
            yield Handler(Handling.MAY_STOP, later)


def _judges(command: Command) -> bool:
    row = command.facts.checker
    return row is not None and row.role == "judge" and row.verdict(command.argv[1:]) == "fails"


def _verifies_checksums(command: Command) -> bool:
    return command.facts.like == "digest" and command.options.has("-c", "--check")


def _may_refuse(command: Command, supposition: Supposition) -> bool:
    facts = command.facts
    if (
        (command.understood and not facts.needs_input)
        or command.function
        or command.ok in supposition.given
        or runs_per_item(command)
    ):
        return False
    if command.callee and command.callee.is_whole:
        return False
    if facts.kind in ("text", "local", "display", "pause") or runs_its_input(command):
        return facts.needs_input
    if facts.takes_empty and command.stdin in supposition.affected:
        return False
    given = [value for value in (*command.arguments, command.stdin) if value in supposition.affected and value]
    if facts.kind in ("check", "script", "unknown") or facts.interpreter or any(map(_is_picked_out, given)):
        return True
    return any(supposition.value(one) is not UNSURE for one in given)


def _is_picked_out(argument: Value) -> bool:
    """It is what a search finds in a log, and so may be nothing."""
    return argument.name == "captured" and argument.inputs[0].op is Op.FILTER


def _gets_a_log(command: Command, supposition: Supposition) -> bool:
    return command.stdin is not None and supposition.value(command.stdin) is UNSURE


def _gets_nothing(command: Command, supposition: Supposition) -> bool:
    return command.stdin is not None and supposition.value(command.stdin) == ""
