"""Exit statuses of a check that are replaced by success: by a trap, by accepting a timeout, or by a fallback."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.effects import complains, fails
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream, uses
from lintrules.flow.failures.context import is_check_file
from lintrules.flow.failures.swallowed import Swallowed
from lintrules.flow.outcomes import Outcome, notice
from lintrules.flow.statuses import is_tested, would_be_refused
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Effect, Flow, Op, Region, Scope, Value
from lintrules.ir.values import alternatives, integer_of, plain, text_of
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.failures import speaks_of, timeout_statuses, words_for
from lintrules.text import HOLE

_ON_FAILURE = {"EXIT", "exit", "0", "ERR"}
_INERT = ("local", "text")
_ERROR_FIELD = r"(?i)(?:\w+_)?(?:error|failed)=(?:true|1)"


def swallowing_exits(flow: Flow) -> Iterator[Swallowed]:
    yield from _last_words(flow)
    for command in flow.commands:
        found = _accepted_timeout(flow, command) or _fallback(flow, command) or _excused(flow, command)
        if found is not None:
            yield found


def _is_timed(command: Command) -> bool:
    return bool(command.wrappers) and not words_for("timeout").isdisjoint(command.wrappers)


def _last_words(flow: Flow) -> Iterator[Swallowed]:
    """An `exit 0` in a trap or a `finally`, which runs however the code before it ended."""
    for effect in flow.effects[Act.EXIT]:
        block = _block_ended_by(effect)
        if block is None or (block.subject is not None and _ON_FAILURE.isdisjoint(text_of(block.subject).split())):
            continue
        zero = _zero_in(effect, block)
        if zero is None:
            continue
        earlier = [one for one in flow.commands if one.order < block.order]
        if block.name == "finally":
            earlier = [one for one in earlier if block.region.holds(one)]
        is_literal = zero is effect.value and block.holds(zero)
        if is_literal:
            exits = (one for one in flow.effects[Act.EXIT] if one.order < block.order and one.name != "end")
            can_fail = is_check_file(flow) or any(map(fails, exits))
        else:
            # A variable holds 0 until something sets it, and errexit can end the script before that.
            earlier = [one for one in earlier if _stops_script(one) and (one.order > zero.order or block.holds(zero))]
            can_fail = any(one.facts.kind not in _INERT for one in earlier)
        work = [one for one in earlier if one.facts.kind in WORK and not one.background]
        if work or can_fail:
            yield _last_word(flow, effect, block, work, is_sure=is_literal or bool(work))


def _last_word(flow: Flow, effect: Effect, block: Region, work: list[Command], *, is_sure: bool) -> Swallowed:
    check = next((one for one in work if one.facts.kind == "check"), None)
    is_gate = check is not None or is_check_file(flow) or flow.fragment.role == "step"
    # A script that starts servers and waits for Ctrl-C means to end well, and so does a forked child.
    is_detached = any(one.background for one in flow.commands) or any(one.name == "os.fork" for one in flow.calls)
    is_certain = is_sure and (is_gate or (bool(work) and not is_detached and not _prints_error_field(block)))
    what = f"`{check.title}`" if check else "the work before it"
    result = f"if {what} fails, the exit status is 0 all the same"
    return Swallowed("trap" if block.name == "trap" else "finally", effect, result, check, None, is_certain)


def _prints_error_field(block: Region) -> bool:
    """`error=true` is for a caller that reads the output and not the status."""
    commands = (one for one in block.effects() if isinstance(one, Command) and one.program in ("echo", "printf"))
    return any(re.fullmatch(_ERROR_FIELD, word) for command in commands for word in command.argv)


def _stops_script(command: Command) -> bool:
    return command.shell is not None and command.shell.errexit and not command.errexit_suspended


def _zero_in(effect: Effect, block: Region) -> Value | None:
    """The 0 that the exit's code can be, unless the block also works out another code."""
    choices = [] if effect.value is None else list(alternatives(plain(effect.value)))
    zero = next((one for one in choices if integer_of(one) == 0), None)
    others = (one for one in choices if one is not zero and one.op is not Op.UNKNOWN)
    return None if any(map(block.holds, others)) else zero


def _block_ended_by(effect: Effect) -> Region | None:
    for region in effect.region.outward():
        if region.scope is Scope.BLOCK and region.name in ("trap", "finally"):
            exits = (one for one in region.effects() if one.act is Act.EXIT)
            return region if next(exits) is effect else None
        if region.guards or region.scope is Scope.PROCESS:
            break
    return None


def _accepted_timeout(flow: Flow, command: Command) -> Swallowed | None:
    kind, line = command.facts.kind, " ".join(command.argv)
    if not _is_timed(command) or kind not in (*WORK, "unknown") or speaks_of("endless", line):
        return None
    tests = ((value, _timeout_in(value)) for value in downstream(command.ok) if value.op is Op.COMPARE)
    test, code = next((one for one in tests if one[1]), (None, 0))
    if test is None or _is_retried(command, code):
        return None
    on_timeout, on_failure, on_success = (_alarm(flow, command, test, status) for status in (code, 1, 0))
    # If finishing in time is what fails, the timeout is the expected result.
    if on_timeout >= on_failure or on_success >= on_failure:
        return None
    name = "the check" if HOLE in command.title or command.facts.interpreter else f"`{command.title}`"
    result = f"if {name} hangs and is killed, that counts as a pass"
    is_check = is_check_file(flow) if HOLE in command.argv[0] else kind != "unknown" or speaks_of("check", line)
    branch = next((use.step for use in uses(test) if isinstance(use.step, Branch)), None)
    return Swallowed("timeout", test, result, command, None, is_check, branch)


def _is_retried(command: Command, code: int) -> bool:
    """Success leaves the loop around it, and a timeout goes round again."""

    def leaves(status: Failed | bool) -> bool:
        ends = (decision.taken.leaves for decision in Supposition({command.ok: status}).decisions)
        return any(end is not None and end.act is not Act.CONTINUE for end in ends)

    return command.region.nearest(Scope.LOOP) is not None and leaves(True) and not leaves(Failed(code))


def _timeout_in(test: Value) -> int:
    """The status of a timeout that the test names, or 0."""
    return next((code for code in timeout_statuses() if code in _numbers_in(test)), 0)


def _numbers_in(test: Value) -> list[int]:
    sides = [part for side in test.inputs for part in (side.inputs if side.op is Op.LIST else (side,))]
    return [int(digits) for side in sides for digits in re.findall(r"\b\d{1,3}\b", text_of(side))]


def _alarm(flow: Flow, command: Command, test: Value, status: int) -> int:
    """0 if the status goes unremarked, 1 if it draws a complaint, 2 if the code fails or tries again."""
    given: dict[Value, object] = {command.ok: Failed(status) if status else True}
    if test.name == "matches":
        given[test] = status in _numbers_in(test)
    noticed = notice(flow, Supposition(given))
    return 0 if noticed is None else 1 if noticed.outcome is Outcome.COMPLAINS else 2


def _excused(flow: Flow, command: Command) -> Swallowed | None:
    """`if ! check; then exit 0; fi`."""
    if command.facts.kind != "check" or command.shell is None or not is_tested(command.ok, "if"):
        return None
    decision = next(iter(Supposition({command.ok: Failed(1)}).decisions), None)
    end = None if decision is None else decision.taken.leaves
    if decision is None or end is None or end.act is not Act.EXIT or integer_of(end.value) != 0:
        return None
    if _does_more_than_speak(decision.taken):
        return None
    result = f"if `{command.title}` fails, the script exits with 0"
    return Swallowed("fallback", end, result, command, None, _is_timed(command))


def _does_more_than_speak(arm: Region) -> bool:
    effects = arm.effects()
    return any(one.act is Act.WRITE or (isinstance(one, Command) and one.facts.kind not in _INERT) for one in effects)


def _fallback(flow: Flow, command: Command) -> Swallowed | None:
    """`check || something that succeeds`, where that is not the plain `|| true` by which best effort is declared."""
    if command.facts.kind != "check" or command.shell is None:
        return None
    status = command.ok if command.pipeline is None else command.pipeline.ok
    branch = next((user for user in status.users if isinstance(user, Branch) and user.name == "||"), None)
    if branch is None or status not in downstream(command.ok) or _is_captured(flow, command):
        return None
    arm = branch.arms[0]
    effects = list(arm.effects())
    others = [one for one in effects if isinstance(one, Command) and one.program not in ("true", ":")]
    leaves = arm.leaves
    if (not others and leaves is None) or _does_more_than_speak(arm):
        return None
    if any(isinstance(user, Value) and user.names and arm in user.arms for user in status.users):
        return None
    if leaves is not None and leaves.act is not Act.EXIT:
        return None
    if would_be_refused(flow, command.ok) or _is_tested_again(status):
        return None
    is_admitted = any(complains(one) or one.name == "stderr" for one in effects) and not _is_timed(command)
    # Hidden errors show that failure is expected, and a saved report is judged elsewhere.
    is_reported = any(isinstance(user, Effect) and user.act is Act.WRITE for user in command.output.users)
    is_admitted = is_admitted or is_reported or command.stderr == "hidden"
    is_gate = flow.fragment.role == "step" or is_check_file(flow)
    result = f"if `{command.title}` fails, this fallback runs and succeeds in its place"
    return Swallowed("fallback", branch, result, command, None, is_gate and not is_admitted)


def _is_captured(flow: Flow, command: Command) -> bool:
    return any(command in capture.commands for capture in flow.captures)


def _is_tested_again(status: Value) -> bool:
    """The whole `a || b` is itself a condition."""
    wholes = (user for user in status.users if isinstance(user, Value) and user.op is Op.OR)
    return any(isinstance(user, Branch) for whole in wholes for user in whole.users)
