"""What becomes of a command's failure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, Use, downstream, uses
from lintrules.flow.outcomes import Outcome, notice
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Placed, Scope, Step, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.knowledge.phrases import sounds_like
from lintrules.text import Span

_COMMENT_REACH = 3
"""How many lines above a command a comment may stand and still speak of it."""


def supposing_failure(command: Command, also: Mapping[Value, Any] | None = None) -> Supposition:
    """The command exits 1 and prints nothing."""
    return Supposition({command.ok: Failed(1), command.reply: "", **(also or {})})


def seldom_fails(command: Command) -> bool:
    """It asks only this machine. So does `git log`, unless it names a revision, which may be absent."""
    if not command.facts.revisions:
        return command.facts.steady
    options = command.options
    is_one_commit = command.facts.subcommand == ("log",) and [one.text for one in options.all("-n")] == ["1"]
    return is_one_commit or all(operand.text in ("HEAD", ".") for operand in options.before_dashes)


def would_be_refused(flow: Flow, status: Value) -> bool:
    """If this status were a failure, the code would stop or try again: so somebody relies on it."""
    found = notice(flow, Supposition({status: Failed(1)}))
    return found is not None and found.outcome is not Outcome.COMPLAINS


def is_tested(status: Value, *branches: str) -> bool:
    """It decides a branch of one of these names, or of any."""
    steps = (use.step for use in uses(status, as_status))
    return any(isinstance(step, Branch) and (not branches or step.name in branches) for step in steps)


def is_saved(flow: Flow, status: Value, supposition: Supposition, *, or_printed: bool = True) -> bool:
    """Its code is read, by `$?`, PIPESTATUS or `returncode`, while it still shows the failure, and goes somewhere."""
    codes = [made for made in downstream(status, as_status) if made.op is Op.CODE and made.name]
    fresh = [code for code in codes if supposition.reaches(code) and supposition.value(code) != 0]
    found = (use for code in fresh for use in uses(code) if or_printed or use.role is not Role.PRINTED)
    kept = (use for use in found if not only_waits(use))
    return any(len(use.path) > 2 or not _stays_in_child(flow, use.step) for use in kept)


def only_waits(use: Use) -> bool:
    """A loop over processes and a bare `process.wait()` are given a process, and learn nothing from it."""
    step = use.step
    if use.role is Role.SWEEP:
        return any(value.op is Op.RECORD for value in use.path)
    return isinstance(step, Call) and step.method == "wait" and not step.result.users


def is_compared_with_expected(supposition: Supposition) -> bool:
    """The output must equal something else, which empty output will not, or goes to a test's `assert_..` helper."""
    if any(isinstance(step, Command) and step.program.startswith(("assert", "expect")) for step in supposition.steps):
        return True
    return any(
        value.op is Op.COMPARE
        and value.name in ("==", "!=")
        and any(side not in supposition.affected and supposition.value(side) is UNSURE for side in value.inputs)
        for value in supposition.affected
    )


@once_per_flow
def captured_commands(flow: Flow) -> set[Command]:
    """Those whose output a substitution takes."""
    return {command for capture in flow.captures for command in capture.commands}


def is_declared_optional(flow: Flow, command: Placed) -> bool:
    """The host, the step's name or a comment says that a failure here is to be ignored."""
    fragment = flow.fragment
    if fragment.advisory or any(
        sounds_like("advisory", text) for text in (fragment.label, *(comment.content for comment in fragment.comments))
    ):
        return True
    spans = _advisory_comments(flow)
    return any(
        span.file is command.span.file and 0 <= command.span.line - span.line <= _COMMENT_REACH for span in spans
    )


@once_per_flow
def _advisory_comments(flow: Flow) -> list[Span]:
    return [comment.span for comment in flow.comments if sounds_like("advisory", comment.text)]


def as_status(used: Value, made: Value) -> bool:
    return used.op is not Op.CODE and used in made.inputs and made.op in _CARRY_STATUS


def _stays_in_child(flow: Flow, step: Step) -> bool:
    """A child's exit only sets the child's status, which is followed in turn."""
    return isinstance(step, Effect) and step.act is Act.EXIT and step.region.nearest(Scope.PROCESS) is not flow.root


_CARRY_STATUS = (Op.STATUS, Op.NOT, Op.AND, Op.OR, Op.MERGE, Op.LOOPED, Op.CODE, Op.ENDED, Op.PASSED)
