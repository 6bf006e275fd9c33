"""Which statuses a typed command must come to end with."""

from __future__ import annotations

from collections.abc import Collection

from lintrules.analysis.statuses import is_read, is_tested, tests_of
from lintrules.findings import Location
from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.graph import Act, Flow, Placed, Value
from lintrules.sources.commands import LOGGING_WORK, can_fail
from lintrules.sources.overwrites import is_bare_exit, stale_reads
from lintrules.sources.traits import is_wrapped_by
from lintrules.syntax.shell import nodes
from lintrules.tuples import NamedTuple


class Losses(NamedTuple):
    """Each is keyed by its node. Other work beside the findings is here too: the status must speak for all of it."""

    pipelines: dict[nodes.Node, Pipeline]
    commands: dict[nodes.Node, Command]
    late_reads: dict[nodes.Node, list[Value]]
    """The reads of `$?` or PIPESTATUS that were meant for a command or a pipeline, and miss it."""
    waits: set[nodes.Node]
    """Each `wait` with no operand."""
    walks: dict[nodes.Node, Command]
    """Each `find` that drops the status of what it runs."""


def losses_at(flow: Flow, marked: Collection[Location]) -> Losses:
    def is_marked(placed: Placed) -> bool:
        return Location.of(placed.span) in marked

    def holds_a_mark(pipeline: Pipeline) -> bool:
        """A loop at its end has the status already."""
        stages = pipeline.stages[: None if pipeline.stages[-1].command else -1]
        places = [Location.of(pipeline.span_of(stage)) for stage in stages]
        inside = (at[1:3] <= one[1:3] and one[3:] <= at[3:] for at in places for one in marked if one.path == at.path)
        return is_marked(pipeline) or any(inside)

    waits = {one.node for one in flow.commands if one.facts.like == "wait" and len(one.argv) == 1}
    pipelines = {one.node: one for one in flow.pipelines if holds_a_mark(one) or _hides_work(one)}
    losses = Losses(pipelines, {}, {}, waits, {})
    for code, found in stale_reads(flow):
        meant = (found.meant.pipeline or found.meant) if isinstance(found.meant, Command) else found.meant
        if meant is None or meant.source is not code.source or is_bare_exit(code):
            continue
        if is_marked(code) or is_marked(meant):
            losses.late_reads.setdefault(meant.node, []).append(code)
            if isinstance(meant, Pipeline):
                losses.pipelines[meant.node] = meant
            elif isinstance(meant, Command):
                losses.commands[meant.node] = meant
    for command in flow.commands:
        is_unread_work = _is_work(command) and not command.pipeline and not is_tested(command.ok, "if", "||", "while")
        if is_marked(command) and is_wrapped_by("runs_for_each_path", command):
            losses.walks[command.node] = command
        elif command.pipeline is not None and is_marked(command) and command.pipeline.shell.pipefail:
            losses.commands[command.pipeline.node] = command
        elif (is_marked(command) and can_fail(command)) or is_unread_work:
            losses.commands[command.node] = command
    inside: list[Placed] = [*losses.pipelines.values(), *losses.commands.values()]
    losses.commands.update(
        (one.node, one) for one in flow.commands if one.function and any(map(one.function.holds, inside))
    )
    return losses


def is_a_release(command: Command) -> bool:
    """It is not to go ahead after work that has failed."""
    return command.facts.kind in ("deploy", "migrate")


def _is_work(command: Command) -> bool:
    return command.facts.kind in LOGGING_WORK and can_fail(command)


def _hides_work(pipeline: Pipeline) -> bool:
    """`|| true` says that it is not to count. `|| echo failed` says that it is."""
    writers = (stage.command for stage in pipeline.stages[:-1] if stage.command)
    fallbacks = (one.arms[0] for one in tests_of(pipeline.ok) if one.name == "||")
    is_tolerated = any(all(effect.act is not Act.PRINT for effect in arm.effects()) for arm in fallbacks)
    is_hidden = not pipeline.shell.pipefail and any(_is_work(one) and not is_read(one.ok) for one in writers)
    return is_hidden and not is_tolerated and not is_tested(pipeline.ok, "if", "while")
