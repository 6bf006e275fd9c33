"""Which commands of a run are its checks."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from lintrules.analysis.refusal import refusal_without
from lintrules.analysis.statuses import captured_commands, is_tested
from lintrules.ir.commands import Command
from lintrules.ir.graph import Context, Flow, Placed, Region
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import glob_of
from lintrules.knowledge.checkers import Checker
from lintrules.knowledge.commands import Programs
from lintrules.knowledge.phrases import (
    has_a_checking_flag,
    has_an_enforcing_flag,
    is_test_file,
    names_a_check,
    names_a_chore,
    names_a_verdict,
    names_housekeeping,
)
from lintrules.sources.checks.tools import checker_of
from lintrules.sources.commands import is_script
from lintrules.sources.traits import is_known_to


@once_per_flow
def checks_in(flow: Flow) -> Sequence[Command]:
    """The known checkers, and what is named like a check and runs none of them. In execution order."""
    found: list[Command] = []
    holders: set[object] = set()
    for command in reversed(flow.commands):  # A callee's commands come after the call.
        if _is_a_check(flow, command) and (command not in holders or checker_of(flow, command)):
            found.append(command)
            holders.update(context.caller for context in contexts_around(command))
    return found[::-1]


def contexts_around(placed: Placed) -> Iterator[Context]:
    """Its script or step, then those that lead to it, out to the entry point."""
    start = placed if isinstance(placed, Region) else placed.region
    return (region.inner for region in start.outward() if region is region.inner.region)


def hands_on_a_check(flow: Flow, command: Command) -> bool:
    """A program that is not understood gets a checker's command line, as its arguments or after `--`."""
    if command.facts.kind not in ("unknown", "script") or command.callee or command.language == "plan":
        return False
    rest = command.argv[command.argv.index("--") + 1 :] if "--" in command.argv else ()
    rest = rest or (command.argv[1:] if command.facts.kind == "unknown" and command.facts.wraps is None else ())
    facts = flow.knowledge.index(Programs).find(rest) if len(rest) > 1 else None
    return facts is not None and facts.checker is not None and facts.kind == "check" and not command.understood


def _is_a_check(flow: Flow, command: Command) -> bool:
    if command.function or not command.region.is_in_called_code():
        return False
    if checker := checker_of(flow, command):
        is_lenient = checker.role == "judge" and checker.verdict(command.argv[1:]) != "fails"
        return not is_lenient if checker.role != "probe" else _looks_for_drift(command, checker)
    is_told_to = command.facts.kind == "script" and has_an_enforcing_flag(command.argv)
    if is_told_to or _is_told_to_check(command) or hands_on_a_check(flow, command) or _compiles_as_a_check(command):
        return True
    if command.facts.kind != "check" or command.understood or _only_serves_checks(command):
        return False
    # What is asked for an answer, and what a test script starts, is mostly no check, whatever its name.
    paths = (*command.argv[:2], *map(glob_of, command.arguments[:2]))
    is_under_test = _is_a_test_script(flow, command.context) and not any(map(is_test_file, paths))
    return not is_under_test and command not in captured_commands(flow)


def _is_told_to_check(command: Command) -> bool:
    """A script that generates or formats when it is called otherwise. As a mere condition it is a question."""
    if not (is_script(command) and has_a_checking_flag(command.argv)):
        return False
    return not is_tested(command.ok, "if", "while") or refusal_without(command.ok) is not None


def _compiles_as_a_check(command: Command) -> bool:
    """A type checker that may build too, where the nearest name that says anything asks for a check."""
    checker = command.facts.checker
    if checker is None or checker.role != "types" or command.facts.kind != "build":
        return False
    labels = (one.fragment.label for one in contexts_around(command) if one.fragment.language != "plan")
    return names_a_check(next((one for one in labels if names_a_check(one) or names_a_chore(one)), ""))


def _only_serves_checks(command: Command) -> bool:
    """As `e2e-cleanup.sh` and `make ci-logs` do, and `test-cleanup.sh` may not."""
    name = " ".join(map(posixpath.basename, command.argv[:3]))
    return names_housekeeping(name) and not names_a_verdict(name)


def _is_a_test_script(flow: Flow, context: Context) -> bool:
    return context.fragment.role == "script" and is_test_file(flow.project.relative(context.fragment.text.file))


def _looks_for_drift(command: Command, checker: Checker) -> bool:
    """`git diff --exit-code`, where that is the verdict and no question."""
    is_a_diff = is_known_to("diff_tracked_files", command) and checker.verdict(command.argv[1:]) == "fails"
    return is_a_diff and refusal_without(command.ok) is not None
