"""The reads of `$?` and PIPESTATUS that come after something else has set them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from lintrules.analysis.effects import announces_success, complains, says
from lintrules.analysis.refusal import refusal_without
from lintrules.analysis.uses import uses
from lintrules.analysis.wording import name_of
from lintrules.frontends.shell.parameters import ABSENT_IN
from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.graph import Act, Effect, Flow, Op, Placed, Scope, Step, Value
from lintrules.ir.values import text_of, upstream
from lintrules.knowledge.commands import WORK
from lintrules.sources.commands import LOGGING_WORK, can_fail, first_traces
from lintrules.sources.reads import LOOK_BACK, is_compared_with_a_failure, unseen_failure
from lintrules.sources.traits import is_known_to
from lintrules.syntax.shell import nodes
from lintrules.tuples import NamedTuple

_TESTS = (Op.COMPARE, Op.PRESENT, Op.EXISTS)
_CHOICES = (Op.OR, Op.COMPARE)
_HELP = ("-h", "--help", "help")


class Overwrite(NamedTuple):
    """`by` set the status that is read; `meant` is what the author wanted the status of."""

    by: Placed
    what: str
    meant: Placed | None = None
    is_absent: bool = False
    """The shell, `what`, has no PIPESTATUS."""


def stale_reads(flow: Flow) -> Iterator[tuple[Value, Overwrite]]:
    reported: set[Value] = set()
    for code in first_traces(flow.values[Op.CODE], lambda code: code.node):
        if code.language != "shell" or not code.name or not any(uses(code)):
            continue
        if code.inputs[0].detail.startswith(ABSENT_IN):
            yield from _absent_pipe_status(flow, code)
            continue
        found = _stale_code(flow, code) if code.name == "$?" else _stale_pipe_status(flow, code)
        if found is None:
            continue
        reported.add(code)
        # In `[ $? = 0 ] || [ $? = 1 ]` one repair mends both reads.
        if not (_tests_a_code(code.inputs[0]) and reported.intersection(code.inputs[0].inputs)):
            yield code, found


def is_bare_exit(code: Value) -> bool:
    return isinstance(code.node, nodes.Simple)


def _stale_code(flow: Flow, code: Value) -> Overwrite | None:
    status = code.inputs[0]
    guards = {guard.test: guard.when for region in code.region.outward() for guard in region.guards}
    is_bare = is_bare_exit(code)
    if not is_bare and (inner := _inner_command(flow, code)):
        return Overwrite(code, "the outer shell, which expands it before the quoted script runs", inner)
    if status.op is Op.NOT and guards.get(status) and status.inputs[0].op not in _TESTS and not is_bare:
        return Overwrite(status, "the `!`, which is 0")
    if _tests_a_code(status) and not is_bare and status in guards and not _is_passed_on(status):
        return Overwrite(status, "the test before it")
    if guards.get(status) is False:
        return None
    if _follows(status, complains) and guards and any(_ends_something(use.step) for use in uses(code)):
        is_skip = is_bare and (not _is_after_failure(guards) or _follows(status, partial(says, "aside")))
        return None if is_skip or _is_asked_for_help(guards) else Overwrite(status, _describe(status))
    if is_bare:
        return None
    if status.node is code.node:
        return _in_a_new_shell(flow, code)
    if status.op is Op.STATUS and guards.get(status) and is_compared_with_a_failure(code):
        return Overwrite(status, "a command that has just succeeded, which is 0")
    if any(capture.declaration is status for capture in flow.captures):
        return Overwrite(status, _describe(status), unseen_failure(code, status))
    is_passed_test = status.op in _TESTS and guards.get(status) is True
    by = status if is_passed_test else _replacement(status)
    if by is not None and _is_first_read_in_trap(flow, code, by):
        return Overwrite(by, _describe(by))
    if by is None and _is_passed_on_by_trap(flow, code):
        return Overwrite(status, _describe(status))
    meant = None if by is None else unseen_failure(code, by)
    if by is None or meant is None or not (_cannot_be_meant(by) or meant.facts.kind in LOGGING_WORK):
        return None
    if meant.facts.kind not in WORK and _follows(by, announces_success):
        return None  # Success was declared, so 0 is meant.
    return Overwrite(by, _describe(by), meant)


def _cannot_be_meant(status: Value) -> bool:
    """It always succeeds. `date` does not when it is given something to parse."""
    step = status.step
    if not isinstance(step, Command):
        return status.op is Op.CONSTANT
    return status.op is Op.CONSTANT or is_known_to("tells_the_time", step) or step.facts.kind == "pause"


def _inner_command(flow: Flow, code: Value) -> Command | None:
    """In `sh -c "cmd; test $? = 0"`, the command whose status seems to be read."""
    if not any(isinstance(user, Value) and user.op is Op.TEXT for user in code.users):
        return None
    for command in reversed(flow.commands):
        outer = command.launcher
        if outer is None or outer.source is not code.source or not outer.node.start <= code.node.start < outer.node.end:
            continue
        if can_fail(command) and command.span.file is code.span.file and command.span.end <= code.span.start:
            return command
    return None


def _in_a_new_shell(flow: Flow, code: Value) -> Overwrite | None:
    """Each line of a recipe, and each step, starts with a status of 0."""
    context, fragment = code.context, code.fragment
    steps = (one for one in flow.contexts if one.fragment.role == "step" and one.job is context.job)
    is_later_step = fragment.role == "step" and not fragment.shares_shell and next(steps) is not context
    is_outermost = code.region.nearest(*(scope for scope in Scope if scope is not Scope.ARM)) is context.region
    return Overwrite(code, "a new shell, which is 0") if is_later_step and is_outermost else None


def _is_first_read_in_trap(flow: Flow, code: Value, by: Value) -> bool:
    """An EXIT trap's `$?` is the script's status only until its first command."""
    trap = next((region for region in code.region.outward() if region.name == "trap"), None)
    if trap is None or not trap.holds(by):
        return False
    if any(can_fail(command) for command in flow.commands if trap.order < command.order < code.order):
        return False
    return next(other for other in flow.values[Op.CODE] if other.order > trap.order) is code


def _is_passed_on_by_trap(flow: Flow, code: Value) -> bool:
    """An EXIT trap tidies up, then always exits with a `$?` that it takes for the script's."""
    trap = next((region for region in code.region.outward() if region.name == "trap"), None)
    tidying = code.inputs[0].step
    if trap is None or trap.subject is None or not isinstance(tidying, Command) or not trap.holds(tidying):
        return False
    is_first = next(other for other in flow.values[Op.CODE] if other.order > trap.order) is code
    exits = (use.step for use in uses(code) if _ends_something(use.step))
    is_always = any(not any(region.guards for region in step.region.outward()) for step in exits)
    return is_first and is_always and "EXIT" in text_of(trap.subject).upper()


def _tests_a_code(status: Value) -> bool:
    return status.op is Op.COMPARE and any(
        isinstance(side.node, nodes.Parameter) and side.op is Op.CODE and not side.names for side in status.inputs
    )


def _is_passed_on(status: Value) -> bool:
    """`return $?` is traced as a comparison with 0, but it hands the caller the code itself."""
    return isinstance(status.node, nodes.Simple) and any(word.literal == "return" for word in status.node.words[:1])


def _follows(status: Value, is_such: Callable[[Effect], bool]) -> bool:
    """It is the status of a command that prints such a message."""
    step = status.step
    return isinstance(step, Command) and any(is_such(user) for user in step.output.users if isinstance(user, Effect))


def _ends_something(step: Step) -> bool:
    return isinstance(step, Effect) and step.act is Act.EXIT


def _is_asked_for_help(guards: dict[Value, bool]) -> bool:
    """After `--help`, a usage message is the answer and no complaint."""
    tests = (test for test, holds in guards.items() if holds)
    return any(used.constant in _HELP for test in tests for used in upstream(test, lambda one: one.op in _CHOICES))


def _is_after_failure(guards: dict[Value, bool]) -> bool:
    """Some command failed on the way here. A bare `exit` after a usage message is another matter."""
    behind = (used for test in guards for used in islice(upstream(test), 5))
    statuses = (used for used in behind if used.op is Op.STATUS and used.step is not None)
    # Under `set -e` a failure has ended the script before any test of `$?`.
    return any(not any(isinstance(user, Effect) and user.name == "errexit" for user in one.users) for one in statuses)


def _replacement(status: Value) -> Value | None:
    """The status of something that always succeeds, or that nobody would mean to test, if that is what this is."""
    if isinstance(status.node, nodes.Simple) and any(word.literal is None for word in status.node.words[:1]):
        return None  # A variable names the command, and `true` may be just one of its values.
    if any(map(_ends_a_pipe, status.inputs if status.op is Op.MERGE else (status,))):
        return None  # The read is fresh: it is the pipe that drops the status.
    if status.op is Op.OR:
        return _replacement(status.inputs[-1])
    if status.op is Op.LOOPED:
        return _replacement(status.inputs[0])
    if status.op is Op.MERGE and all(used.op is Op.CONSTANT and used.constant for used in status.inputs):
        return _replacement(status.inputs[-1])
    if status.op is Op.CONSTANT:
        return status if status.constant and status.detail not in ("", "done") else None
    step = status.step
    return status if isinstance(step, Command) and step.facts.incidental and step.pipeline is None else None


def _ends_a_pipe(status: Value) -> bool:
    """It is a pipeline's status, and the pipeline does more than print a message."""
    pipeline = status.step.pipeline if isinstance(status.step, Command) else None
    if pipeline is None:
        return False
    first = pipeline.stages[0].command
    return first is None or not is_known_to("prints", first) or len(pipeline.stages) > 2


def _absent_pipe_status(flow: Flow, code: Value) -> Iterator[tuple[Value, Overwrite]]:
    pipeline = _pipeline_before(flow, code)
    if pipeline is not None and not (pipeline.shell.pipefail and refusal_without(pipeline.ok)):
        shell = code.inputs[0].detail.removeprefix(ABSENT_IN)
        yield code, Overwrite(code, shell, pipeline.stages[0].command or pipeline, is_absent=True)


def _pipeline_before(flow: Flow, code: Value) -> Pipeline | None:
    earlier = flow.pipelines[: bisect_left(flow.pipelines, code.order, key=lambda pipeline: pipeline.order)]
    own = [pipeline for pipeline in earlier if pipeline.context is code.context]
    # One that runs inside a stage of another ends before that does.
    return max(own, key=lambda pipeline: pipeline.stages[-1].ok.order, default=None)


def _stale_pipe_status(flow: Flow, code: Value) -> Overwrite | None:
    status, pipeline = code.inputs[0], _pipeline_before(flow, code)
    if pipeline is None:
        return None
    meant = pipeline.stages[0].command or pipeline
    if _is_out_of_reach(pipeline, code) and pipeline.ok in islice(upstream(status), LOOK_BACK):
        # Under pipefail the one status that is left does show the failure.
        return None if pipeline.shell.pipefail else Overwrite(status, "the whole `eval` or substitution", meant)
    is_fresh = any(status is stage.ok for stage in pipeline.stages)
    if not is_fresh and (status.op is Op.CONSTANT or _tests_a_code(status)):
        return Overwrite(status, _describe(status), meant)
    return None


def _is_out_of_reach(pipeline: Pipeline, code: Value) -> bool:
    """The pipeline ran inside an `eval`, a substitution or a function that the read is outside of."""
    around = pipeline.region.nearest(Scope.PROCESS, Scope.FUNCTION)
    return pipeline.source is not code.source or (around is not None and not around.holds(code))


def _describe(status: Value) -> str:
    if isinstance(status.step, Command):
        return name_of(status.step)
    if status.op is not Op.CONSTANT:
        return "the test before it"
    return {"fi": "the `if`, which is 0", "assignment": "an assignment", "background": "the `&`, which is 0"}.get(
        status.detail, f"`{status.detail}`"
    )
