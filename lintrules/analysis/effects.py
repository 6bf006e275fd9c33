"""What one effect amounts to: a failure, a complaint, a claim of success. And which effects come after a step."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, takewhile

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, role_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, as_text
from lintrules.ir.graph import (
    Act,
    Branch,
    Call,
    Effect,
    Flow,
    Op,
    Placed,
    Region,
    Scope,
    Step,
    effects_in,
)
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import Kind, Programs
from lintrules.knowledge.phrases import Tone, sounds_like
from lintrules.text import HOLE

MAX_EFFECTS = 300
"""How far one side of a branch is read."""


def side(branch: Branch, arm: Region) -> list[Effect]:
    """What happens only if `arm` runs: its own effects and, if every other arm leaves, those after the branch."""
    steps = arm.body
    if arm.leaves is None and all(other.leaves for other in branch.arms if other is not arm):
        steps = [*steps, *(step for step in following(branch) if not _stands_apart(step, branch))]
    return list(islice(effects_in(steps), MAX_EFFECTS))


def following(placed: Placed, region: Region | None = None) -> list[Step]:
    """The steps after this one in its own region, or in one around it. After a job come those that wait for it."""
    body = (region or placed.region).body
    start = bisect_right(body, placed.order, key=lambda later: later.order)
    later, own = body[start : start + MAX_EFFECTS], body[start - 1] if start else None
    if isinstance(own, Branch) and own.waits_for is not None:
        return [step for step in later if not isinstance(step, Branch) or own in (step.waits_for or ())]
    return later


def effects_after(placed: Placed) -> Iterator[Effect]:
    """What may run after it, out to the end of the run, or of a function with no caller in sight."""

    def later() -> Iterator[Effect]:
        for region in placed.region.outward():
            # Functions with no caller and traps are traced last, but do not come next. Nor does its own callee.
            steps = [step for step in following(placed, region) if not _stands_apart(step, placed)]
            yield from effects_in(steps)
            if region.leaves is not None and region.scope is Scope.ARM and region.leaves.act is Act.EXIT:
                return
            if not region.called:
                return

    return islice(later(), MAX_EFFECTS)


def does_nothing(arm: Region) -> bool:
    """`true` or `:`."""
    only = arm.body[0] if len(arm.body) == 1 else None
    return isinstance(only, Command) and only.ok.constant is True and len(only.argv) == 1


def is_in_other_arm(other: Placed, placed: Placed) -> bool:
    """They stand in two arms of one branch, so they do not both run."""
    around = set(placed.region.outward())
    apart = (region for region in other.region.outward() if region not in around)
    return any(region.branch is not None and not around.isdisjoint(region.branch.arms) for region in apart)


def _stands_apart(step: Step, placed: Placed) -> bool:
    return isinstance(step, Region) and (not step.called or step.name == "trap" or _is_callee(step, placed))


def _is_callee(region: Region, placed: Placed) -> bool:
    return region.inner.region is region and region.inner.caller is placed


def fails(effect: Effect, supposition: Supposition | None = None) -> bool:
    """It raises, or exits with what is or may be an error code, or returns failure to no caller in sight."""
    value = effect.value
    if effect.act is Act.RAISE or value is None:
        return effect.act is Act.RAISE
    known = supposition.value(value) if supposition else value.constant if value.op is Op.CONSTANT else UNSURE
    if effect.act is Act.EXIT:
        return effect.name != "end" if known is UNSURE else bool(known) and as_text(known).strip() != "0"
    if effect.act is Act.RETURN and effect.language == "shell":
        return known is not UNSURE and not known
    if effect.act is Act.RETURN and role_of(effect, value) is Role.RETURNED:
        return value.op is Op.CONSTANT and type(known) is int and known != 0
    return effect.act is Act.ASSERT and value.op is Op.CONSTANT and not value.constant


def complains(effect: Effect) -> bool:
    """It prints a failure, or calls something out of sight with a name like `warn` or `log_error`."""
    if isinstance(effect, Command) and effect.facts.kind in ("unknown", "local"):
        return effect.function is None and sounds_like("failure", _heading(effect))
    if effect.act is not Act.PRINT or effect.value is None:
        return False
    return effect.name == "alarm" or sounds_like("failure", text_of(effect.value))


def announces_success(effect: Effect) -> bool:
    if isinstance(effect, Command) and effect.facts.kind in ("unknown", "local"):
        return effect.function is None and sounds_like("success", _heading(effect))
    if effect.act is not Act.PRINT or effect.value is None or complains(effect):
        return False
    return says("success", effect) and not says("progress", effect)


def says(tone: Tone, effect: Effect) -> bool:
    return effect.act is Act.PRINT and effect.value is not None and sounds_like(tone, text_of(effect.value))


def _heading(command: Command) -> str:
    """The words in which a reporting helper gives its verdict: `warn ..`, `result pass ..`."""
    takes_verdict = command.facts.kind == "unknown" and len(command.argv) > 2 and command.argv[1].isalpha()
    return f"{command.program} {command.argv[1]}" if takes_verdict else command.program


def fails_anyway(placed: Placed) -> bool:
    """It stands in code that goes on to fail, as a command does that is run again to show its errors."""
    arms = takewhile(lambda region: region.scope in (Scope.ARM, Scope.PROCESS), placed.region.outward())
    if any(region.order and ends_in_failure(region) for region in arms):
        return True
    wiring = (region for region in placed.region.outward() if region.guards and region.language == "plan")
    return any(Supposition({}).runs(region, region.region) is False for region in wiring)


def ends_in_failure(region: Region) -> bool:
    if region.leaves:
        return _is_sure_failure(region.leaves)
    last = next((step for step in reversed(region.body) if isinstance(step, Effect)), None)
    return isinstance(last, Command) and last.ok.op is Op.CONSTANT and not last.ok.constant


def _is_sure_failure(effect: Effect) -> bool:
    return effect.value is not None and effect.value.op is Op.CONSTANT and fails(effect)


def announces_success_after(placed: Placed, within: int = MAX_EFFECTS) -> bool:
    """One of the next steps says that all went well, and no test stands between the two."""
    for region in placed.region.outward():
        later = following(placed, region)[:within]
        within -= len(later)
        if any(announces_success(step) for step in later if isinstance(step, Effect)):
            return True
        if region.scope is Scope.FUNCTION and not region.called:
            break
    return False


def kind_of(flow: Flow, effect: Effect) -> Kind:
    """What a Command is for, or a Call, going by its name."""
    if isinstance(effect, Command):
        return effect.facts.kind
    if isinstance(effect, Call) and not effect.understood:
        return flow.knowledge.index(Programs).kind_of_name(effect.method) or "unknown"
    return "unknown"


def runs_per_item(command: Command) -> bool:
    """As under xargs: with no items there is nothing to refuse."""
    return bool(command.wrappers) and any(
        word.op is Op.ITEM and word.node is command.node for word in command.arguments
    )


def runs_its_input(command: Command) -> bool:
    """An interpreter with no script of its own. An empty program succeeds."""
    if not command.facts.interpreter:
        return False
    operands = command.options.operands
    is_given = bool(operands) and operands[0].value.op is not Op.CONSTANT and operands[0].text.strip() == HOLE
    is_piped = command.options.has("-s") or (
        not command.options.has("-c", "-e", "-m") and (not operands or operands[0].text == "-")
    )
    return is_given or is_piped
