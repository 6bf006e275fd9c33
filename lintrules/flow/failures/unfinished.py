"""Ways without a handler in which an unfinished check passes: a `finally`, an alarm, `gather`, a wait that runs out."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.effects import announces_success, fails, following, kind_of
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.flow.failures.context import function_name, is_check_file
from lintrules.flow.failures.handler import Handler, is_implied
from lintrules.flow.failures.swallowed import Swallowed
from lintrules.flow.failures.verdicts import leading
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Scope, Step, Value
from lintrules.ir.values import integer_of
from lintrules.knowledge.failures import speaks_of


def unfinished_checks(flow: Flow) -> Iterator[Swallowed]:
    yield from _returns_in_finally(flow)
    yield from _first_values_in_finally(flow)
    for call in flow.calls:
        if call.name == "signal.signal":
            yield from _alarm_handler(flow, call)
        elif call.name == "asyncio.gather" and "return_exceptions" in call.keywords:
            yield from _dropped_exceptions(flow, call)
    for loop in flow.branches:
        if isinstance(loop, Loop) and loop.over is not None:
            yield from _spent_wait(flow, loop)


def _is_in_check(flow: Flow, effect: Effect) -> bool:
    name = function_name(effect)
    return speaks_of("check", name) or (name in ("", "main") and is_check_file(flow))


def _returns_in_finally(flow: Flow) -> Iterator[Swallowed]:
    for effect in flow.effects[Act.RETURN]:
        if effect.region.name == "finally" and effect.value is not None and _is_in_check(flow, effect):
            answer, name = leading(effect.value).constant, function_name(effect)
            if _is_pass(answer, name):
                result = f"if the check raises, `{name}` returns {answer} all the same"
                yield Swallowed("finally", effect, result, None, None, True)


def _first_values_in_finally(flow: Flow) -> Iterator[Swallowed]:
    """A `finally` leaves with a variable that starts as a pass, and an exception skips the line that sets it."""
    for effect in (*flow.effects[Act.EXIT], *flow.effects[Act.RETURN]):
        merge = effect.value
        if effect.region.name != "finally" or merge is None or merge.op is not Op.MERGE:
            continue
        arm, first = merge.arms[-1], merge.inputs[-1].constant
        if arm.branch is None or not is_implied(arm):
            continue
        handler = Handler(flow, arm.branch, arm)
        if effect.act is Act.EXIT and first == 0:
            result = "if the check raises, the exit status is still the 0 that it started as"
            yield Swallowed("finally", effect, result, handler.checker, None, handler.is_in_check)
        elif effect.act is Act.RETURN and _is_pass(first, handler.name) and _is_in_check(flow, effect):
            result = f"if the check raises, `{handler.name}` returns {first} all the same"
            yield Swallowed("finally", effect, result, handler.checker, None, True)


def _is_pass(answer: object, function: str) -> bool:
    return (answer is True or (answer == 0 and answer is not False)) and not speaks_of("cautious", function)


def _alarm_handler(flow: Flow, call: Call) -> Iterator[Swallowed]:
    if len(call.arguments) != 2 or call.arguments[0].name != "signal.SIGALRM":
        return
    for function in (one for one in flow.functions if one.name == call.arguments[1].name):
        end = function.leaves
        if end is not None and end.act is Act.EXIT and integer_of(end.value) == 0:
            check = next((command for command in flow.commands if command.facts.kind == "check"), None)
            is_check = check is not None or is_check_file(flow)
            yield Swallowed("alarm", end, "if the time runs out, the program exits with 0", check, None, is_check)


def _dropped_exceptions(flow: Flow, gather: Call) -> Iterator[Swallowed]:
    """`gather` hands exceptions back among the results, and every test for one only passes it over."""
    if not _is_in_check(flow, gather):
        return
    calls = (made.step for made in downstream(gather.result) if made.op is Op.CALL)
    tests = [call.result for call in calls if isinstance(call, Call) and _tests_for_exception(call)]
    if tests and all(map(_passes_over, tests)):
        yield Swallowed("gather", tests[0], "a check that raises is left out of the verdict", None, None, True)
    elif not tests and gather.keywords["return_exceptions"].constant and (test := _test_of_truth(gather.result)):
        yield Swallowed("gather", test, "a check that raises counts as one that passed", None, None, True)


def _test_of_truth(results: Value) -> Value | None:
    """An exception is true, and no test tells it from True: `all(results)`, `not result`, `result is False`."""
    found = downstream(results, lambda used, made: made.op is Op.ITEM or made.name == "same")
    users = [user for one in found for user in one.users if isinstance(user, Value)]
    tests = [one for one in users if one.name == "all" or one.op in (Op.NOT, Op.COMPARE)]
    items = [one for one in found if one.op is Op.ITEM]
    crashed, passed = (Supposition(dict.fromkeys(items, result)) for result in ("exception", True))
    tests = [one for one in tests if one.name == "all" or one.inputs[0] in items]
    is_blind = all(one.name == "all" or crashed.truth(one) is passed.truth(one) is not None for one in tests)
    return tests[0] if tests and is_blind else None


def _tests_for_exception(call: Call) -> bool:
    return call.name == "isinstance" and call.arguments[-1].name in ("Exception", "BaseException")


def _passes_over(test: Value) -> bool:
    crashed = Supposition({test: True})
    filters = [made for made in crashed.affected if made.op is Op.FILTER and made.inputs[1] in crashed.affected]
    if filters:
        # What is left may yet be counted against what there was.
        is_counted = any(user.op is Op.COUNT for user in filters[0].inputs[0].users if isinstance(user, Value))
        return not is_counted and crashed.truth(min(filters, key=lambda one: one.order).inputs[1]) is False
    arm = crashed.decisions[0].taken if crashed.decisions else None
    if arm is None or arm.leaves is None or arm.leaves.act is not Act.CONTINUE:
        return False
    return not any(arm.holds(used) for made in crashed.affected if arm in made.arms for used in made.inputs)


def _spent_wait(flow: Flow, loop: Loop) -> Iterator[Swallowed]:
    """A bounded loop polls and breaks on success, and the very next thing said is that all is well."""
    after = next((step for step in following(loop)[:2] if not _is_plain_call(step)), None)
    if not isinstance(after, Effect) or not announces_success(after):
        return
    if isinstance(after, Command) and len(after.argv) > 3:
        return  # `assert_ok "server is up" curl ..` asks again.
    body = loop.arms[0]
    effects = list(body.effects())
    breaks = any(one.act is Act.BREAK and one.region.nearest(Scope.LOOP) is body for one in effects)
    if breaks and any(kind_of(flow, one) == "pause" for one in effects) and not any(map(fails, effects)):
        result = "if every attempt fails, the loop ends and success is announced all the same"
        yield Swallowed("wait", after, result, None, None, True, loop)


def _is_plain_call(step: Step) -> bool:
    """The call or command that a message is printed by."""
    return isinstance(step, Effect) and step.understood
