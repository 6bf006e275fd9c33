"""Which failures matter, and how to tell a user what follows from one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import TypeVar

from lintrules.analysis.effects import announces_skip, following
from lintrules.analysis.supposition import Decision, Supposition
from lintrules.flow.outcomes import DECIDED, Consequence, Outcome, consequence
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Flow
from lintrules.knowledge.commands import ACTIONS, WORK, Kind
from lintrules.knowledge.phrases import is_test_file, sounds_like
from lintrules.project import ROOT
from lintrules.rules.rule import Mark
from lintrules.text import HOLE

PROCESS_SIGNS = (r"subprocess", r"os\.system", r"popen")

CHECKS: tuple[Kind, ...] = ("check", "build", "install", "migrate", "deploy")
"""Work that says how it went by its status alone: it prints something either way."""

Traced = TypeVar("Traced")
_TRACES_JUDGED = 4
_FOLLOWS = {
    Outcome.PASSES: "the check passes",
    Outcome.ACTS: "the script acts on it",
    Outcome.SKIPS: "work is skipped",
    Outcome.PUBLISHES: "it is published as the result",
}


def can_fail(command: Command) -> bool:
    return not command.understood and command.facts.kind in (*WORK, "query", "unknown")


def first_traces(placed: Iterable[Traced], node: Callable[[Traced], object]) -> Iterator[Traced]:
    """A function is traced for each call. Its first few traces are enough to judge a line of it."""
    seen: Counter[object] = Counter()
    for one in placed:
        seen[node(one)] += 1
        if seen[node(one)] <= _TRACES_JUDGED:
            yield one


def is_script(command: Command) -> bool:
    """A script of the project's, whose purpose is only guessed from its name."""
    return command.facts.kind == "script" or command.facts.interpreter or "/" in command.argv[0]


def is_in_test_file(flow: Flow) -> bool:
    return is_test_file(flow.project.relative(flow.fragment.text.file))


def is_diagnostic(flow: Flow) -> bool:
    return sounds_like("diagnostic", flow.fragment.label.replace("_", " "))


def name_of(command: Command) -> str:
    """How a message names a command: `npm ci` in backticks, or plain words if it is not known."""
    if HOLE in command.program:
        return "the command"
    script = command.options.operands[0].text if command.facts.interpreter and command.options.operands else HOLE
    return (
        f"`{command.title}`"
        if HOLE in script or " " in script or script == "-"
        else f"`{command.title} {script.removeprefix(ROOT + '/')}`"
    )


def consequence_of_failure(flow: Flow, producer: Command, failure: Supposition) -> Consequence:
    """As `consequence`, but it also sees other work that is handed the empty output, or that xargs then skips."""
    result = consequence(flow, failure)
    while _passes_either_way(failure, result):
        failure = copy(failure)
        failure.steps = [step for step in failure.steps if step is not result.effect]
        result = consequence(flow, failure)
    if result.outcome.value <= Outcome.PUBLISHES.value:
        return result
    for decision in failure.decisions:
        if said := next(filter(announces_skip, decision.taken.effects()), None):
            return Consequence(Outcome.SKIPS, decision.test, said)
        if producer.facts.revisions and (tool := _tool_left_out(decision, failure)):
            return Consequence(Outcome.SKIPS, decision.test, tool)
    for step in failure.steps:
        if isinstance(step, Command) and step is not producer and _goes_ahead_with_nothing(step):
            skips = "xargs" in step.wrappers and step.facts.kind in CHECKS
            return Consequence(Outcome.SKIPS if skips else Outcome.WRITES, step.arguments[0], step)
    return result


def _tool_left_out(decision: Decision, failure: Supposition) -> Command | None:
    """A program that is not known was to be given the changes, and the script ends before it."""
    if decision.taken.leaves is None or decision.taken.leaves.act is not Act.EXIT:
        return None
    tools = (step for step in following(decision.branch) if isinstance(step, Command) and can_fail(step))
    return next((tool for tool in tools if any(word in failure.affected for word in tool.arguments[1:])), None)


def _passes_either_way(failure: Supposition, result: Consequence) -> bool:
    """`set -e` lets `test && echo yes || echo no` through whatever the test says, so that is no verdict."""
    test, gate = result.value, result.effect
    if result.outcome is not Outcome.PASSES or test is None or gate is None or gate.value is None:
        return False
    if gate.act is not Act.ASSERT or gate not in failure.steps:
        return False
    return Supposition({test: not failure.truth(test)}).truth(gate.value) is True


def _goes_ahead_with_nothing(command: Command) -> bool:
    """`cp` and `curl` refuse an empty argument by themselves; a test run, a script or a release may not."""
    kind = "script" if command.facts.like == "shell" else command.facts.kind
    return kind in (*WORK, *ACTIONS) and kind != "download" and (kind != "change" or bool(command.facts.subcommand))


def writes_a_file(result: Consequence) -> bool:
    return result.outcome is Outcome.WRITES and result.effect is not None and result.effect.act is Act.WRITE


def what_follows(result: Consequence) -> str:
    if result.outcome is Outcome.WRITES:
        return "it is written out as the result" if writes_a_file(result) else "later work goes ahead with it"
    return _FOLLOWS.get(result.outcome, "it is reported as the answer")


def where_trusted(result: Consequence) -> tuple[Mark, ...]:
    trusted = result.value if result.outcome in DECIDED else result.effect
    return () if trusted is None else (Mark(trusted.span, "empty output is trusted here"),)
