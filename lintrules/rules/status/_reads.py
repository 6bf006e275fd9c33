"""A read of `$?`: which command it was meant for, and whether anything hangs on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, Use, uses
from lintrules.flow.outcomes import Outcome, notice
from lintrules.flow.statuses import is_saved, is_tested, supposing_failure
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Effect, Flow, Op, Placed, Region, Scope, Step, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import ACTIONS
from lintrules.rules.status._stakes import CHECKS, can_fail

LOOK_BACK = 6
"""How many commands before the read the one that it means may stand."""
_SENTENCE = 3
"""How many words make a text a message and not data."""


def unseen_failure(flow: Flow, code: Value, by: Value) -> Command | None:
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
    failure = supposing_failure(meant)
    noticed = notice(flow, failure)
    if noticed is not None and noticed.outcome is Outcome.REFUSES:
        return None
    return meant if failure.reaches(code) and not is_saved(flow, meant.ok, failure, or_printed=False) else None


def _commands_before(code: Value) -> Iterator[Command]:
    """Those on the way to the read within its function, latest first. A call counts as one command."""
    for region in code.region.outward():
        yield from _backwards([step for step in region.body if step.order <= code.order], code)
        if region.scope is Scope.FUNCTION:
            return


def _backwards(steps: Sequence[Step], code: Value) -> Iterator[Command]:
    around = set(code.region.outward())
    for step in reversed(steps):
        if isinstance(step, Command):
            yield step
        elif isinstance(step, Region) and step.scope is not Scope.FUNCTION and step not in around:
            yield from _backwards(step.body, code)
        elif isinstance(step, Branch) and around.isdisjoint(step.arms):
            yield from _backwards(step.arms, code)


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


def matters(flow: Flow, code: Value, meant: Placed | None) -> bool:
    """The read decides something, and no later test of the command's output shows the failure in its place."""
    if not any(_decides(use) for use in uses(code)):
        return False
    if not isinstance(meant, Command):
        return True
    silence = Supposition({meant.reply: ""})
    if meant.facts.kind not in CHECKS and _is_backed_up(code, silence):
        return False
    noticed = notice(flow, silence)
    return noticed is None or noticed.effect is None or noticed.effect.order < code.order


def _is_backed_up(code: Value, silence: Supposition) -> bool:
    """In `[ $rc = 0 ] && [ -n "$out" ]`, empty output settles the condition just as the true status would."""
    fresh = Supposition({code: 1})
    conditions = (value for value in fresh.affected if value.op in (Op.AND, Op.OR) and value in silence.affected)
    return any(fresh.truth(one) is not None and fresh.truth(one) == silence.truth(one) for one in conditions)


def _decides(use: Use) -> bool:
    step = use.step
    if use.role in (Role.ARGUMENT, Role.WRITTEN):
        return not any(value.op is Op.TEXT and len(text_of(value).split()) >= _SENTENCE for value in use.path)
    if isinstance(step, Effect) and step.act is Act.ASSERT and step.name == "errexit":
        # A trap that succeeds leaves the script's status as it was.
        return all(region.name != "trap" for region in step.region.outward())
    return use.role is not Role.PRINTED
