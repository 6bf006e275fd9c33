"""The checks whose failure decides nothing, and what else may stand in for them."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.dead_ends import DeadEnd, dead_end
from lintrules.analysis.refusal import is_final
from lintrules.analysis.statuses import captured_commands
from lintrules.analysis.uses import as_input, downstream
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Effect, Flow, Op, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import integer_of
from lintrules.knowledge.failures import timeout_statuses
from lintrules.knowledge.phrases import is_test_file
from lintrules.sources.checks.cover import Cover, cover_elsewhere, cover_of, is_test
from lintrules.sources.checks.inventory import checks_in
from lintrules.sources.checks.judges import reports_of
from lintrules.sources.checks.purposes import (
    is_a_report,
    is_in_ci,
    is_named_a_gate,
    may_enforce,
)
from lintrules.sources.checks.tools import checker_of
from lintrules.sources.commands import first_traces, waits_after


@once_per_flow
def unjudged_checks(flow: Flow) -> list[tuple[Command, DeadEnd]]:
    """The checks whose failure leads to nothing but messages."""
    found = []
    for check in first_traces(filter(_may_be_unjudged, _candidates(flow)), lambda check: check.node):
        end = dead_end({check.ok: Failed(1)}, {check.ok: True})
        if end is not None and may_enforce(check) and not _singles_out_a_code(flow, check):
            found.append((check, end))
    return found


def _candidates(flow: Flow) -> Iterator[Command]:
    """A call that is traced counts too, since the checks in it do their part by failing it."""
    checks = set(checks_in(flow))
    for command in flow.commands:
        if not flow.reports_on(command) or command.function:
            continue
        if command.background and not _is_waited_for(flow, command):
            continue
        is_call = command.facts.kind == "check" and (command.callee is not None or _is_a_task(flow, command))
        if (command in checks or is_call or _runs_a_test_file(command)) and command.ok.op is not Op.CONSTANT:
            yield command


def _is_a_task(flow: Flow, command: Command) -> bool:
    """A runner's task that is named as a check is one in a test script too."""
    return bool(command.facts.subcommand) and not checker_of(flow, command) and command not in captured_commands(flow)


def _is_waited_for(flow: Flow, job: Command) -> bool:
    """Some `wait` ends with its status."""
    waits = {wait.ok for wait in waits_after(flow, job)}
    return bool(waits) and (job.ok in waits or not waits.isdisjoint(downstream(job.ok, as_input)))


def _may_be_unjudged(check: Command) -> bool:
    stops = (one for one in check.ok.users if isinstance(one, Effect) and one.act is Act.ASSERT and is_final(one))
    return check.fragment.advisory or not any(one.language == "shell" for one in stops)


def _runs_a_test_file(command: Command) -> bool:
    if command.facts.kind != "script":
        return False
    script = next((one.text for one in command.options.operands), "") if command.facts.interpreter else command.argv[0]
    return is_test_file(script) and is_named_a_gate(command)


def is_seen(end: DeadEnd) -> bool:
    return bool(end.messages or end.writes or saved_in(end))


def saved_in(end: DeadEnd) -> list[Value]:
    """A variable that is never read leaves only the status of its assignment in the graph."""
    made = (user for value in end.values for user in value.users if isinstance(user, Value))
    unread = [used for one in made for used in one.inputs if used.detail == "assignment"]
    return [one for one in end.values if one.names] + unread


def _singles_out_a_code(flow: Flow, check: Command) -> bool:
    """Another code would count, and it may be the one by which this program reports a fault."""
    if not other_codes_stop(check):
        return False
    is_a_threshold = all(test.name not in ("==", "!=") or not _named_codes(test) for test in tests_of_code(check))
    return not (is_a_threshold and is_test(flow, check))


def other_codes_stop(check: Command) -> bool:
    codes = {code + more for test in tests_of_code(check) for code in _named_codes(test) for more in (0, 1)}
    if any(test.name in ("in", "matches") for test in tests_of_code(check)):
        codes.add(2)
    return any(dead_end({check.ok: Failed(code)}, {check.ok: True}) is None for code in codes)


def tests_of_code(check: Command) -> Iterator[Value]:
    return (value for value in downstream(check.ok, as_input) if value.op is Op.COMPARE)


def _named_codes(test: Value) -> list[int]:
    sides = (part for side in test.inputs for part in (side.inputs if side.op is Op.LIST else (side,)))
    return [code for code in map(integer_of, sides) if code and code not in timeout_statuses()]


def whole_cover(flow: Flow, check: Command, end: DeadEnd) -> Cover:
    """In this graph, in the CI runs that come to this check, and in the rest of CI."""
    from lintrules.sources.checks.ci import answers_in_ci

    if cover_of(flow, check) is Cover.LIKELY:
        return Cover.LIKELY
    in_ci = answers_in_ci(flow, check, _covers) if _may_be_judged_by_callers(flow, check, end) else ()
    return max(*(in_ci or [_cover_here(flow, check, end)]), cover_elsewhere(flow, check))


def _may_be_judged_by_callers(flow: Flow, check: Command, end: DeadEnd) -> bool:
    """To ask them traces CI once more, which is spared where its list of checks already tells."""
    from lintrules.sources.checks.ci import runs_of

    if flow.is_thorough or not is_in_ci(flow, check):
        return False
    runs = runs_of(flow, check)
    is_plain = all(run.state in ("masked", "advisory") and not is_a_report(run.job) for run in runs)
    return not (runs and is_plain) or bool(end.writes or reports_of(flow, check))


def _covers(flow: Flow) -> Iterator[tuple[Command, Cover]]:
    ends = dict(unjudged_checks(flow))
    for check in first_traces(_candidates(flow), lambda check: check.node):
        yield check, _cover_here(flow, check, ends[check]) if check in ends else Cover.LIKELY


def _cover_here(flow: Flow, check: Command, end: DeadEnd) -> Cover:
    is_open = check.context.job is None
    may_be_read = any(is_open or (not one.understood and _has_unseen_readers(flow, one)) for one in end.writes)
    return max(cover_of(flow, check), Cover.POSSIBLE if may_be_read else Cover.NONE)


def _has_unseen_readers(flow: Flow, write: Effect) -> bool:
    later = (one for one in flow.commands if one.order > write.order and one.context.job is write.context.job)
    return any(one.facts.kind in ("script", "check", "unknown") and not one.understood for one in later)
