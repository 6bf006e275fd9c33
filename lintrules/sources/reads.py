"""Which command a read of `$?` was meant for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from lintrules.analysis.refusal import refusal
from lintrules.analysis.statuses import is_tested, uses_of_code
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Op, Region, Scope, Step, Value
from lintrules.ir.values import integer_of
from lintrules.knowledge.commands import ACTIONS
from lintrules.sources.commands import can_fail

LOOK_BACK = 6
"""How many commands before the read the one that it means may stand."""


def unseen_failure(code: Value, by: Value) -> Command | None:
    """The nearest earlier command that can fail, if its failure would get as far as this read unnoticed."""
    earlier = (command for command in islice(_commands_before(code), LOOK_BACK) if command is not by.step)
    meant = next((command for command in earlier if _does_work(command) or _is_plainly_meant(command, by)), None)
    if meant is None:
        return None
    callee = by.region.nearest(Scope.FUNCTION)
    if callee is not None and callee is meant.function:
        return None  # The read is fresh: it is the function that drops the status.
    shares_a_pipe = isinstance(by.step, Command) and by.step.pipeline is not None and by.step.pipeline is meant.pipeline
    if shares_a_pipe or (meant.background and by.detail != "background"):
        return None
    failure = Supposition({meant.ok: Failed(1), meant.reply: ""})
    is_saved = any(use.role is not Role.PRINTED for use in uses_of_code(meant.ok, failure))
    if is_saved or not failure.reaches(code):
        return None
    # A stop after the read does not tell one failure from another, where that is what the read is for.
    stop = refusal(failure)
    return meant if stop is None or (stop.order > code.order and is_compared_with_a_failure(code)) else None


def is_compared_with_a_failure(code: Value) -> bool:
    comparisons = (user for user in code.users if isinstance(user, Value) and user.op is Op.COMPARE)
    return any(comparison.name == "==" and any(map(integer_of, comparison.inputs)) for comparison in comparisons)


def _commands_before(code: Value) -> Iterator[Command]:
    """Those on the way to the read within its function, latest first. A call counts as one command."""
    for region in code.region.outward():
        yield from _backwards([step for step in region.body if step.order <= code.order], code)
        if region.scope is Scope.FUNCTION or region is code.context.region:
            return


def _backwards(steps: Sequence[Step], code: Value) -> Iterator[Command]:
    around = set(code.region.outward())
    for step in reversed(steps):
        if isinstance(step, Command):
            yield step
        elif (
            isinstance(step, Region)
            and step.scope is not Scope.FUNCTION
            and step not in around
            and step.inner is code.context
            and not _ends_before(step, around)
        ):
            yield from _backwards(step.body, code)
        elif isinstance(step, Branch) and around.isdisjoint(step.arms):
            yield from _backwards(step.arms, code)


def _ends_before(region: Region, around: set[Region]) -> bool:
    """It leaves the function or the shell that the read is in, so nothing in it is on the way there."""
    leaves = region.leaves is not None and region.leaves.act in (Act.RETURN, Act.EXIT)
    return leaves and region.nearest(Scope.PROCESS) in around and all(one.name != "trap" for one in around)


def _does_work(command: Command) -> bool:
    if command.function is None:
        return can_fail(command)
    inside = (effect for effect in command.function.effects() if isinstance(effect, Command))
    return command.ok.op is not Op.CONSTANT and any(map(can_fail, inside))


def _is_plainly_meant(command: Command, by: Value) -> bool:
    """Any command that can fail counts where it stands in the very statement that hides its status."""
    node = by.node
    inside = command.source is by.source and node.start <= command.node.start < node.end
    return command.ok.op is not Op.CONSTANT and (inside or is_tested(command.ok, "||") or command.facts.kind in ACTIONS)
