"""Exit statuses that are replaced by success: by a trap, an accepted timeout, a fallback or a wait that runs out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.effects import (
    announces_success,
    complains,
    does_nothing,
    effects_after,
    fails,
    is_in_other_arm,
    says,
)
from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Fails, Reaches, Source, Unfinished
from lintrules.analysis.refusal import is_final, refusal, refusal_without
from lintrules.analysis.statuses import captured_commands, is_tested, tests_of, uses_of_code
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.analysis.wording import name_of, seen_from
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, Failed
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Region, Scope, Value
from lintrules.ir.values import alternatives, integer_of, plain, text_of
from lintrules.knowledge.commands import WORK, Programs
from lintrules.knowledge.failures import speaks_of, timeout_statuses, words_for
from lintrules.sources.checks.cover import is_test
from lintrules.sources.checks.purposes import RELIED_ON, is_in_ci
from lintrules.sources.commands import first_traces, likelihood_of_work
from lintrules.sources.retries import runs_out_unnoticed
from lintrules.sources.swallowed.checks import Shape, Swallowed, first_check, function_name, is_named_a_check

_SOON = 8
"""How many effects it may take to say something, as through a logging function."""
_ON_FAILURE = {"EXIT", "exit", "0", "ERR"}


def swallowing_exits(flow: Flow) -> Iterator[Swallowed]:
    yield from filter(None, (_last_word(flow, one) for one in flow.effects[Act.EXIT] if one.name != "end"))
    yield from filter(None, map(_exit_with_false, first_traces(flow.effects[Act.EXIT], lambda one: one.node)))
    for command in first_traces((one for one in flow.commands if one.wrappers or _is_check(one)), lambda one: one.node):
        yield from filter(None, [_accepted_timeout(command) or _fallback(flow, command) or _chore(flow, command)])
    for call in flow.calls:
        if call.name == "signal.signal":
            yield from _alarm(flow, call)
    bodies = dict.fromkeys(one.region.nearest(Scope.LOOP) for one in flow.effects[Act.BREAK])
    loops = (body.branch for body in bodies if body is not None)
    yield from filter(None, (_spent_wait(flow, loop) for loop in loops if isinstance(loop, Loop)))


def _is_check(command: Command) -> bool:
    return command.facts.kind == "check" and command.shell is not None and command.function is None


def _exit_with_false(exit_: Effect) -> Swallowed | None:
    """`sys.exit(False)` after an error message reads as a failure, and is status 0."""
    value = exit_.value
    if exit_.language != "python" or value is None or value.constant is not False or not exit_.region.holds(value):
        return None
    if not any(complains(one) for one in exit_.region.body if isinstance(one, Effect)):
        return None
    cause = "an error is reported, and the program exits with 0"
    return Swallowed("false", exit_, Source(exit_, Likelihood.CERTAIN), Reaches(SinkKind.SUCCEEDS), cause)


def _last_word(flow: Flow, exit_: Effect) -> Swallowed | None:
    """An `exit 0` in a trap or a `finally`, which runs however the code before it ended."""
    block = _block_ended_by(exit_)
    zero = None if block is None else _zero_in(exit_, block)
    if block is None or zero is None:
        return None
    work = [one for one in flow.commands if one.order < block.order and one.facts.kind in WORK and not one.background]
    work = [one for one in work if not is_tested(one.ok) and _is_covered_by(block, one)]
    work = [one for one in work if block.region.holds(one) and (block.holds(zero) or _skips_past(one, zero))]
    failing = first_check(work) or next(iter(work), None)
    shape: Shape = "trap" if block.name == "trap" else "finally"
    if first_check(work) is None and (stop := _overridden_exit(flow, exit_, block)):
        source = Source(stop, Likelihood.CHECK if is_named_a_check(stop) else Likelihood.ROUTINE)
        cause = f"the exit on line {stop.span.line} is meant to fail, and the status is 0 all the same"
        return Swallowed(shape, exit_, source, Reaches(SinkKind.SUCCEEDS), cause)
    if failing is None:
        return None
    source = Source(failing, likelihood_of_work(failing) if failing.facts.kind == "check" else Likelihood.ROUTINE)
    cause = f"if {name_of(failing)} fails, the exit status is 0 all the same"
    return Swallowed(shape, exit_, source, Reaches(SinkKind.SUCCEEDS), cause)


def _overridden_exit(flow: Flow, last: Effect, block: Region) -> Effect | None:
    """An `exit 1` after which a trap can only exit with 0."""
    if block.name != "trap" or last.value is None or integer_of(last.value) != 0 or _may_be_set_elsewhere(last, block):
        return None
    stops = (one for one in flow.effects[Act.EXIT] if one.context is last.context and one.order < block.order)
    stops = (one for one in stops if integer_of(one.value) and is_final(one) and _is_covered_by(block, one))
    return next((one for one in stops if one.region.is_in_called_code()), None)


def _may_be_set_elsewhere(last: Effect, block: Region) -> bool:
    """The trap is traced with the variables of the script's end, and an earlier exit may leave others."""
    names = last.value.names if last.value else ()
    text = last.fragment.text.content
    is_set_again = any(len(re.findall(rf"\b{re.escape(name)}\+?=", text)) > 1 for name in names)
    is_only_for_errors = block.subject is not None and {"EXIT", "exit", "0"}.isdisjoint(text_of(block.subject).split())
    return is_set_again or is_only_for_errors or last.context.has_unseen_code


def _is_covered_by(block: Region, command: Effect) -> bool:
    """A trap hears only of what runs after it has been set."""
    setting = block.subject if block.name == "trap" else None
    return setting is None or (setting.order < command.order and not is_in_other_arm(setting, command))


def _skips_past(command: Command, zero: Value) -> bool:
    """A variable holds 0 until something sets it, and errexit can end the script before that."""
    stops = command.shell is not None and command.shell.errexit and not command.errexit_suspended
    return stops and command.order > zero.order


def _block_ended_by(exit_: Effect) -> Region | None:
    for region in exit_.region.outward():
        if region.scope is Scope.BLOCK and region.name in ("trap", "finally"):
            is_on_failure = region.subject is None or not _ON_FAILURE.isdisjoint(text_of(region.subject).split())
            return (
                region
                if is_on_failure and next(one for one in region.effects() if one.act is Act.EXIT) is exit_
                else None
            )
        if region.guards or region.scope is Scope.PROCESS:
            break
    return None


def _zero_in(exit_: Effect, block: Region) -> Value | None:
    """The 0 that the exit's code can be, unless the block also works out another code."""
    choices = [] if exit_.value is None else list(alternatives(plain(exit_.value)))
    zero = next((one for one in choices if integer_of(one) == 0), None)
    return None if any(block.holds(one) for one in choices if one is not zero and one.op is not Op.UNKNOWN) else zero


def _accepted_timeout(command: Command) -> Swallowed | None:
    """A failure is refused and success is not, and the status of a timeout is singled out."""
    if words_for("timeout").isdisjoint(command.wrappers) or speaks_of("endless", " ".join(command.argv)):
        return None
    for test in (value for value in downstream(command.ok) if value.op is Op.COMPARE):
        sides = [part for side in test.inputs for part in (side.inputs if side.op is Op.LIST else (side,))]
        named = {int(digits) for side in sides for digits in re.findall(r"\b\d{1,3}\b", text_of(side))}
        for code in sorted(named.intersection(timeout_statuses()))[:1]:
            timed_out, failed, passed = (
                {command.ok: Failed(one) if one else True, **({test: one in named} if test.name == "matches" else {})}
                for one in (code, 1, 0)
            )
            stop = refusal(Supposition(failed))
            if stop is not None and refusal(Supposition(passed)) is None:
                cause = f"if {name_of(command)} hangs and is killed, its status is accepted"
                source = Source(command, likelihood_of_work(command))
                return Swallowed("timeout", test, source, Unfinished(timed_out, stop=stop), cause)
    return None


def _fallback(flow: Flow, check: Command) -> Swallowed | None:
    """`check || echo ..` or `if ! check; then exit 0; fi`. A plain `|| true` declares best effort."""
    if not _is_check(check) or check in captured_commands(flow):
        return None
    tests = set(tests_of(check.ok))
    if not tests:
        return None
    failed = Supposition({check.ok: Failed(1)})
    decision = next((one for one in failed.decisions if one.branch in tests), None)
    if decision is None or does_nothing(decision.taken) or not _only_speaks(decision.taken, failed):
        return None
    branch, test, arm = decision
    whole = next(
        (one for one in test.users if isinstance(one, Value) and one.op is Op.OR and branch.name == "||"), None
    )
    exits = arm.leaves is not None and arm.leaves.act is Act.EXIT and integer_of(arm.leaves.value) == 0
    if not exits and (arm.leaves or whole is None or any(tests_of(whole)) or not refusal_without(whole)):
        return None
    is_admitted = check.stderr == "hidden" or any(complains(one) or one.name == "stderr" for one in arm.effects())
    source = Source(check, Likelihood.PROBE if is_admitted else likelihood_of_work(check))
    cause = f"if {name_of(check)} fails, this fallback takes its place"
    assumes = "the task is defined" * _is_unseen_task(flow, check) or RELIED_ON * _is_read_by_eye(flow, check)
    if exits and arm.leaves:
        at = branch if branch.name == "||" else arm.leaves
        return Swallowed(
            "fallback", at, source, Reaches(SinkKind.SUCCEEDS), f"if {name_of(check)} fails, this exits with 0"
        )
    return Swallowed(
        "fallback", branch, source, Fails({check.ok: Failed(1), check.reply: UNSURE}), cause, whole, assumes
    )


def _chore(flow: Flow, check: Command) -> Swallowed | None:
    """`check && tidy || tidy`, `check || rm -r tmp`: the fallback does not try again, and its status is the result."""
    tests = list(tests_of(check.ok)) if _is_check(check) and check not in captured_commands(flow) else []
    if not any(one.name == "||" for one in tests):
        return None
    failed = Supposition({check.ok: Failed(1)})
    decision = next((one for one in failed.decisions if one.branch in tests and one.branch.name == "||"), None)
    if (
        decision is None
        or decision.taken.leaves
        or any(one.names and decision.taken in one.arms for one in failed.affected)
    ):
        return None
    whole = next((one for one in decision.test.users if isinstance(one, Value) and one.op is Op.OR), None)
    done = [one for one in decision.taken.body if isinstance(one, Command)]
    on_success = {one.span.source for test in tests if test.name == "&&" for one in test.arms[0].effects()}
    is_chore = all(
        one.span.source in on_success or one.facts.kind == "destroy" or one.facts.like == "kill" for one in done
    )
    if not done or not is_chore or whole is None or any(tests_of(whole)) or not refusal_without(whole):
        return None
    if any(uses_of_code(check.ok, failed)) or any(
        fails(one) for one in decision.taken.effects() if one.context is check.context
    ):
        return None
    cause = f"if {name_of(check)} fails, the status of {name_of(done[-1])} takes its place"
    given = {check.ok: Failed(1), check.reply: UNSURE, **{one.ok: True for one in done}}
    return Swallowed("chore", decision.branch, Source(check, likelihood_of_work(check)), Fails(given), cause, whole)


def _is_read_by_eye(flow: Flow, check: Command) -> bool:
    """A linter in a task that people run by hand still shows them what it finds."""
    is_a_task = check.fragment.host in ("npm", "make", "just")
    return is_a_task and not is_test(flow, check) and not is_in_ci(flow, check)


def _is_unseen_task(flow: Flow, check: Command) -> bool:
    """A runner also fails if it has no such task, which may be just what the fallback is for."""
    runner = flow.knowledge.index(Programs).find((check.program, *check.facts.subcommand[:-1]))
    return check.callee is None and bool(check.facts.subcommand) and runner.kind == "script"


def _only_speaks(arm: Region, failed: Supposition) -> bool:
    """It does no other work, and keeps no record of the failure."""
    if any(value.names and arm in value.arms for value in failed.affected):
        return False
    commands = (one for one in arm.effects() if isinstance(one, Command))
    is_inert = all(
        one.facts.kind == "local" or (one.facts.kind == "text" and not one.options.operands) for one in commands
    )
    return is_inert and not any(one.act is Act.WRITE for one in arm.effects())


def _alarm(flow: Flow, call: Call) -> Iterator[Swallowed]:
    check = first_check(flow.commands)
    if check is not None and len(call.arguments) == 2 and call.arguments[0].name == "signal.SIGALRM":
        for end in (one.leaves for one in flow.functions if one.name == call.arguments[1].name):
            if end is not None and end.act is Act.EXIT and integer_of(end.value) == 0:
                cause = f"if {name_of(check)} runs out of time, the program exits with 0"
                yield Swallowed(
                    "alarm", end, Source(check, likelihood_of_work(check)), Reaches(SinkKind.SUCCEEDS), cause
                )


def _spent_wait(flow: Flow, loop: Loop) -> Swallowed | None:
    """A poll ends in the same way on success as on giving up, and the next thing said is that all is well."""
    claim = _first_words_after(loop)
    if claim is None or not runs_out_unnoticed(flow, loop):
        return None
    if any(complains(one) and one.region.leaves for one in loop.arms[0].effects()):
        return None  # It says that it gives up.
    if speaks_of("report", function_name(loop)):  # As a clean-up that waits for something to be gone.
        return None
    cause = "if every attempt fails, the loop ends and success is announced all the same"
    source = Source(loop, Likelihood.PRESUMED)  # That the wait is long enough.
    return Swallowed("wait", seen_from(loop, claim), source, Reaches(SinkKind.ANNOUNCED), cause)


def _first_words_after(loop: Loop) -> Effect | None:
    """A claim of success, if nothing is tested or run before it."""
    around = set(loop.region.outward())
    for effect in islice(effects_after(loop), _SOON):
        is_guarded = any(region.guards for region in effect.region.outward() if region not in around)
        left = around.difference(effect.region.outward())
        if is_guarded or any(region.scope is not Scope.FUNCTION for region in left):
            return None  # What is said after an arm or an outer loop speaks of more than this wait.
        if effect.act is Act.PRINT and effect.value is not None and text_of(effect.value).strip():
            is_ready = says("readiness", effect)
            if complains(effect) or says("leniency", effect) or says("progress", effect):
                return None
            if announces_success(effect) or is_ready:
                return effect
        elif effect.act is not Act.PRINT and not effect.understood and effect.name not in ("end", "errexit"):
            return None
    return None
