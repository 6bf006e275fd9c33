"""A tool that is meant as a gate, and exits 0 on a fault as it is called."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lintrules.analysis.effects import fails_anyway
from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Passes, Reaches, Repair, Scenario, Source
from lintrules.analysis.wording import name_of
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow
from lintrules.knowledge.checkers import Checker
from lintrules.sources.checks.exit_codes import Ending, ending_of
from lintrules.sources.checks.judges import idle_tests, is_passed_on, judge_of
from lintrules.sources.checks.purposes import is_in_ci, is_waved_through
from lintrules.sources.checks.titles import calls_to
from lintrules.sources.checks.tools import fails_by_rewriting, only_checks, row_of
from lintrules.sources.commands import first_traces
from lintrules.sources.traits import is_known_to
from lintrules.text import HOLE

if TYPE_CHECKING:
    from lintrules.sources.checks.promises import Promise


def lax_calls(flow: Flow) -> Iterator[Hazard]:
    for command in first_traces(filter(_may_be_lax, flow.commands), lambda one: one.node):
        from lintrules.sources.checks.promises import promise_of

        checker = row_of(command)
        rewrites = checker is not None and checker.rewrites(command.argv[1:])
        if checker is None or not (flow.reports_on(command) or rewrites):
            continue
        promise = promise_of(flow, command, checker)
        ending = _lax_ending(flow, command) if promise or (only_checks(checker) and not rewrites) else None
        if ending is not None:
            promise = _as_ci_runs_it(flow, command, promise)
            if promise and not promise.needs_ci and not _is_enforced_elsewhere(flow, command, checker):
                yield _hazard(flow, command, ending, promise)


def _as_ci_runs_it(flow: Flow, command: Command, own: Promise | None) -> Promise | None:
    """A caller may take it for a gate, or judge it. A promise that a caller's name makes is reported there."""
    from lintrules.sources.checks.ci import answers_in_ci

    answers = () if command.fragment.role == "healthcheck" else answers_in_ci(flow, command, _promises)
    kept = [one for one in answers if one and one.depth == 0]
    return min(kept, key=lambda one: bool(one.assumes), default=own) if len(kept) == len(answers) else None


def _may_be_lax(command: Command) -> bool:
    checker, arguments = row_of(command), command.argv[1:]
    if checker is None or fails_by_rewriting(command):
        return False
    return checker.rewrites(arguments) or checker.verdict(arguments) == "lacks its flag"


def _promises(flow: Flow) -> Iterator[tuple[Command, Promise | None]]:
    from lintrules.sources.checks.promises import promise_of

    for command in filter(_may_be_lax, flow.commands):
        checker = row_of(command)
        promise = promise_of(flow, command, checker) if checker else None
        yield command, promise if promise and _lax_ending(flow, command) else None


def _lax_ending(flow: Flow, command: Command) -> Ending | None:
    """It cannot fail, and nothing comes of what it finds."""
    ending = ending_of(flow, command)
    if ending and ending.verdict == "fails" and ending.checker.rewrites(command.argv[1:]):
        reason = f"{name_of(command)} mends what it can, and does not fail for that"
        ending = Ending(ending.checker, "rewrites", reason, judge_of(flow, command, rewrites=True))
    if ending is None or ending.verdict not in ("lacks its flag", "rewrites") or ending.judge is not None:
        return None
    if not only_checks(ending.checker) and idle_tests(command):
        return None  # The test is the check then, and its message is followed from there.
    return None if is_passed_on(flow, command) or fails_anyway(command) else ending


def _is_enforced_elsewhere(flow: Flow, command: Command, checker: Checker) -> bool:
    """A probe speaks only for what it is pointed at, so another must look at the same checkout or address."""
    is_a_probe = checker.role == "probe"
    others = [one for one in flow.commands if not is_a_probe or one.context.job is command.context.job]
    if is_a_probe and not is_known_to("diff_tracked_files", command):
        url = _address(command)
        others = [one for one in others if url and command.context.job and _address(one) == url]
    for other in others:
        row = row_of(other)
        if row and other.node is not command.node and (row.name, row.role) == (checker.name, checker.role):
            ending = ending_of(flow, other)
            if ending and (ending.verdict in ("fails", "unknown") or ending.judge):
                return True
    from lintrules.sources.checks.ci import ci_runs

    calls = (run.argv[1:] for run in (() if is_a_probe else ci_runs(flow)) if run.tool == checker.name)
    return any(checker.checks(one) and not checker.rewrites(one) and checker.verdict(one) == "fails" for one in calls)


def _address(command: Command) -> str:
    """Empty unless it makes a request to one that is spelled out."""
    request = request_of(command)
    return request.url.rpartition("://")[2] if request and HOLE not in request.url else ""


def _hazard(flow: Flow, command: Command, ending: Ending, promise: Promise) -> Hazard:
    calls = calls_to(command)
    call = calls[min(promise.depth, len(calls) - 1)]
    repair = ending.checker.repair or "run it so that it only checks, or follow it with `git diff --exit-code`"
    scenario: Scenario = Passes({call.ok: True}, {call.ok: Failed(1)})
    message = (
        ending.reason if call is command else f"{name_of(call)} only runs a tool that cannot fail: {ending.reason}"
    )
    assumes = promise.assumes
    if promise.claim:
        scenario, message = Reaches(SinkKind.ALL_CLEAR, promise.claim), f"{message}, and success is announced"
    elif tests := idle_tests(command):
        scenario, message = Reaches(SinkKind.GATE_PASSES), f"{message}, and the test of its output leads to no failure"
        repair = "exit with an error where that test finds something"
        is_meant = is_waved_through(effect for test in tests for arm in test.arms for effect in arm.effects())
        assumes = assumes or "it is meant to fail the run" * (is_meant or not is_in_ci(flow, command))
    return Hazard(
        Source(command, Likelihood.CHECK),
        Mark(call.span, ending.reason),
        scenario,
        message,
        Repair(repair),
        related=() if call is command else (Mark(command.span, "it is run here"),),
        assumes=assumes,
    )
