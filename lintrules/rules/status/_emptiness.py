"""The evidence that a failed query's empty output does harm, and that nobody sees it."""

from __future__ import annotations

import re

from lintrules.analysis.supposition import Supposition
from lintrules.flow.outcomes import Consequence, Outcome, notice
from lintrules.flow.statuses import seldom_fails
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, as_text
from lintrules.ir.graph import Act, Effect, Flow, Op
from lintrules.ir.values import text_of
from lintrules.rules.status._published import Reading, readings_of
from lintrules.rules.status._stakes import is_diagnostic, is_script, writes_a_file

_ABSENCE = re.compile(r"not ?found|no such|does not exist|\b404\b", re.IGNORECASE)


def emptiness_misleads(flow: Flow, command: Command, failure: Supposition, result: Consequence) -> bool:
    """The command really does fail now and then, and its empty output is taken for an answer that matters."""
    if seldom_fails(command) or command.facts.kind in ("unknown", "install"):
        return False
    if result.outcome is Outcome.PASSES:
        return not _next_request_refuses(command, failure, result) and not _probes_for_absence(command)
    if result.outcome in (Outcome.ACTS, Outcome.SKIPS):
        # Hiding its errors says that the author expects it to fail when there is nothing to find.
        return command.stderr != "hidden" and _decides_something_grave(command, result)
    if result.outcome is Outcome.PUBLISHES:
        return _is_published_unseen(flow, command, failure, result)
    if result.outcome is Outcome.REPORTS:
        return counts_zero(failure) and not command.facts.revisions and _is_the_whole_answer(flow, failure, result)
    return result.outcome is Outcome.WRITES and counts_zero(failure)


def _decides_something_grave(command: Command, result: Consequence) -> bool:
    """Creating what seems absent, or putting off a chore, is how a probe is meant to fail."""
    at_stake = result.effect
    if result.outcome is Outcome.ACTS:
        return isinstance(at_stake, Command) and _is_hard_to_undo(at_stake)
    if command.facts.revisions:
        return not isinstance(at_stake, Command) or at_stake.facts.kind not in ("change", "destroy", "download", "dump")
    if isinstance(at_stake, Command):
        return at_stake.facts.kind == "check" or (at_stake.facts.kind == "dump" and not is_script(at_stake))
    return at_stake is not None and at_stake.act is Act.WRITE and command.facts.kind != "download"


def _is_hard_to_undo(action: Command) -> bool:
    is_tidying = action.program == "rm" and not action.options.has("-r", "-R", "--recursive")
    return action.facts.kind in ("destroy", "deploy", "migrate") and not is_tidying


def _is_published_unseen(flow: Flow, command: Command, failure: Supposition, result: Consequence) -> bool:
    """A count or a flag looks like any other answer. An empty string misleads only a reader that can do without it."""
    if counts_zero(failure) or _is_a_flag(failure, result):
        return True
    # Where empty is a proper answer, as "no file changed" is, a test for it cannot tell a failure.
    may_be_empty = command.facts.revisions or is_script(command)
    if not may_be_empty and _is_tested_for_emptiness(failure):
        return False
    if _edits_a_file(failure):
        return True
    readings = None if result.effect is None else readings_of(flow, result.effect)
    if readings is None or Reading.PARSES in readings:
        return False
    if Reading.TESTS_EMPTINESS in readings:
        return may_be_empty
    return bool(readings & {Reading.DECIDES, Reading.VANISHES, Reading.SHIPS}) if readings else not may_be_empty


def counts_zero(failure: Supposition) -> bool:
    return any(value.op is Op.COUNT and failure.value(value) == 0 for value in failure.affected)


def _said(failure: Supposition, result: Consequence) -> str:
    known = UNSURE if result.value is None else failure.value(result.value)
    return "" if known is UNSURE else as_text(known).strip()


def _is_a_flag(failure: Supposition, result: Consequence) -> bool:
    return _said(failure, result).rpartition("=")[2] in ("true", "false", "yes", "no", "0", "1")


def _is_the_whole_answer(flow: Flow, failure: Supposition, result: Consequence) -> bool:
    """A bare number is for a program or an agent to read. One in a sentence is a status line for a person."""
    return flow.fragment.role == "typed" or _said(failure, result) == "0"


def _is_tested_for_emptiness(failure: Supposition) -> bool:
    return any(decision.test.op in (Op.PRESENT, Op.NOT, Op.STATUS) for decision in failure.decisions)


def _edits_a_file(failure: Supposition) -> bool:
    commands = (step for step in failure.steps if isinstance(step, Command))
    return any(command.facts.like == "sed" and command.options.has("-i", "--in-place") for command in commands)


def _probes_for_absence(command: Command) -> bool:
    """`query 2>&1 | grep "not found"` picks out one error on purpose, and leaves the rest to the work that follows."""
    last = command.pipeline.stages[-1].command if command.pipeline else None
    if command.stderr != "merged" or last is None or last.facts.like != "grep" or last.reply.detail == "inverted":
        return False
    return any(_ABSENCE.search(text_of(pattern)) for pattern in last.reply.inputs[1:])


def _next_request_refuses(lookup: Command, failure: Supposition, result: Consequence) -> bool:
    """An empty id slips past `[ "$id" = null ]`, but the service that is then asked about it does not know it."""
    is_null_test = result.value is not None and any(operand.constant == "null" for operand in result.value.inputs)
    others = (step for step in failure.steps if isinstance(step, Command) and step is not lookup)
    return is_null_test and any(other.facts.like == "curl" for other in others)


def is_stored(flow: Flow, command: Command, failure: Supposition, result: Consequence) -> bool:
    """A service's answer is put in a file for later work, by code that means to stop when something fails."""
    if not writes_a_file(result) or result.effect is None or result.value is None:
        return False
    is_remote = command.facts.kind in ("query", "download") and not seldom_fails(command)
    is_unseen = not is_diagnostic(flow) and not _is_inspected(flow, result.effect)
    return failure.value(result.value) is not UNSURE and is_remote and command.stderr == "shown" and is_unseen


def _is_inspected(flow: Flow, write: Effect) -> bool:
    """`test -s` follows. Paths are compared as written, because a host's templates are all unknown to the graph."""
    return any(
        read.order > write.order
        and write.target is not None
        and read.inputs[0].span.source == write.target.span.source
        and notice(flow, Supposition({read: ""})) is not None
        for read in flow.values[Op.FILE]
    )
