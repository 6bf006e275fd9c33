"""Who looks at a command's status."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, Through, Use, as_data, as_input, downstream, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Scope, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import text_of

_SENTENCE = 3
"""How many words make a text a message and not data."""
_CARRY_STATUS = (Op.STATUS, Op.NOT, Op.AND, Op.OR, Op.MERGE, Op.LOOPED, Op.CODE, Op.ENDED)


def as_status(used: Value, made: Value) -> bool:
    """Follow a status within its own script or step, up to where it becomes a number."""
    is_wiring = made.language == "plan" or made.context is not used.context
    return used.op is not Op.CODE and used in made.inputs and made.op in _CARRY_STATUS and not is_wiring


def tests_of(status: Value) -> Iterator[Branch]:
    return (use.step for use in uses(status, as_status) if isinstance(use.step, Branch) and use.step.language != "plan")


def whole_status(command: Command) -> Value:
    """Its pipeline's, if it stands in one."""
    return command.pipeline.ok if command.pipeline else command.ok


def is_tested(status: Value, *branches: str) -> bool:
    """It decides a branch of one of these names, or of any."""
    return any(not branches or branch.name in branches for branch in tests_of(status))


def is_noted(status: Value) -> bool:
    """`|| rc=1` keeps the failure for later."""
    made = (user for user in status.users if isinstance(user, Value) and user.inputs)
    return any(user.inputs[-1].detail == "assignment" for user in made)


def uses_of_code(status: Value, supposition: Supposition, through: Through = as_data) -> Iterator[Use]:
    """Where its code goes, if `$?`, PIPESTATUS or `returncode` reads it while it still shows the failure."""
    for code in downstream(status, as_status):
        if code.op is Op.CODE and code.name and supposition.reaches(code) and supposition.value(code) != 0:
            yield from (use for use in uses(code, through) if not only_waits(use) and not _only_ends_a_child(use))


def is_read(status: Value) -> bool:
    """Its code is read in time, and is more than printed."""
    codes = [made for made in downstream(status, as_status) if made.op is Op.CODE and made.name]
    if any(made.op is Op.UNFOLLOWED for code in codes for made in downstream(code, as_input)):
        return True
    found = uses_of_code(status, Supposition({status: Failed(1)}), as_input) if codes else ()
    return any(use.role is not Role.PRINTED for use in found)


def sink_of_code(code: Value) -> SinkKind:
    """An exit code decides something, or only goes into a message. That is the answer, for one who typed it."""
    if any(map(_decides, uses(code))):
        return SinkKind.SUCCEEDS
    return SinkKind.ANSWERS if code.fragment.role == "typed" else SinkKind.PRINTED


def _decides(use: Use) -> bool:
    step = use.step
    if use.role in (Role.ARGUMENT, Role.WRITTEN):
        return not any(value.op is Op.TEXT and len(text_of(value).split()) >= _SENTENCE for value in use.path)
    if isinstance(step, Effect) and step.act is Act.ASSERT and step.name == "errexit":
        # A trap that succeeds leaves the script's status as it was.
        return all(region.name != "trap" for region in step.region.outward())
    return use.role is not Role.PRINTED and step.language != "plan"


def only_waits(use: Use) -> bool:
    """A loop over processes and a bare `process.wait()` are given a process, and learn nothing from it."""
    if use.role is Role.SWEEP:
        return any(value.op is Op.RECORD for value in use.path)
    return isinstance(use.step, Call) and use.step.method == "wait" and not use.step.result.users


def _only_ends_a_child(use: Use) -> bool:
    """A subshell's exit sets the subshell's status, which is followed in turn."""
    step = use.step
    is_exit = isinstance(step, Effect) and step.act is Act.EXIT and len(use.path) <= 2
    return is_exit and step.region.nearest(Scope.PROCESS) is not step.context.region


@once_per_flow
def captured_commands(flow: Flow) -> set[Command]:
    """Those whose output a substitution takes."""
    return {command for capture in flow.captures for command in capture.commands}
