"""Whether the repair of a typed command may run with nobody having looked at it."""

from __future__ import annotations

from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.graph import Act, Effect, Flow, Scope
from lintrules.repairs.typed.losses import Losses, is_a_release
from lintrules.repairs.typed.pipes import is_a_question, may_stop_reading, work_stage
from lintrules.sources.commands import can_fail
from lintrules.sources.traits import is_known_to

_ENDS_BY_ITSELF = ("check", "build", "install")
_MINOR = ("check", "build", "text", "display")
_JUMPS = (Act.EXIT, Act.RETURN, Act.BREAK, Act.CONTINUE, Act.ASSERT)


def is_harmless(flow: Flow, losses: Losses) -> bool:
    pipelines = losses.pipelines.values()
    # A question's repair needs a substitution, which an agent may refuse to run.
    if losses.walks or any(map(is_a_question, pipelines)) or not all(map(_may_run_to_its_end, pipelines)):
        return False
    starts = [*(one.stages[-1].ok.order for one in pipelines), *(one.order for one in losses.commands.values())]
    first = min(starts, default=0)
    return not any(_may_hang_on_a_status(one, first) for one in flow.root.effects() if one.order > first)


def _may_run_to_its_end(pipeline: Pipeline) -> bool:
    """A reader that stops early may be all that ends a program."""
    if not any(may_stop_reading(stage.command) for stage in pipeline.stages[work_stage(pipeline) + 1 :]):
        return True
    commands = (one for stage in pipeline.stages[:-1] for one in stage.commands if can_fail(one))
    return all(one.facts.kind in _ENDS_BY_ITSELF and not one.facts.guessed for one in commands)


def _may_hang_on_a_status(effect: Effect, first: int) -> bool:
    """It matters, and a failure that now shows could start it, skip it, or end the agent's shell there."""
    if effect.act in _JUMPS:
        return effect.name not in ("end", "implicit")
    if isinstance(effect, Command):
        if is_a_release(effect):
            return True
        if (effect.facts.kind in _MINOR and not effect.facts.guessed) or is_known_to("prints", effect):
            return False
    arms = (one for one in effect.region.outward() if one.scope is Scope.ARM)
    return effect.act is not Act.PRINT and any(arm.order > first for arm in arms)
