"""Makes one pipeline end as its work does. It prints what it did, and no reader cuts the work short."""

from __future__ import annotations

from lintrules.analysis.statuses import is_tested
from lintrules.ir.commands import Command, Pipeline
from lintrules.repairs.exits import status_is_an_answer
from lintrules.repairs.typed.draft import Draft
from lintrules.sources.commands import can_fail, seeks_errors
from lintrules.sources.pipes import drains
from lintrules.sources.traits import is_known_to
from lintrules.syntax.shell import nodes


def give_it_the_status(pipeline: Pipeline, draft: Draft) -> None:
    stages: list[nodes.Command] = pipeline.node.stages
    work, whole = work_stage(pipeline), nodes.Node(stages[0].start, stages[-1].end)
    has_pipefail = pipeline.shell.program != "sh"
    for index, (node, stage) in enumerate(zip(stages, pipeline.stages, strict=True)):
        command = stage.command
        is_an_answer = command is not None and status_is_an_answer(command)
        if index == work:
            endings = ""
            _make_it_fail(command, draft)
        elif index < work:
            is_spare = is_an_answer or (command is not None and is_known_to("follows", command))
            endings = " || true" * (is_spare and has_pipefail)
        else:
            is_lenient = is_an_answer and not (node is stages[-1] and _is_a_test(pipeline))
            endings = " || [ $? = 1 ]" * is_lenient + " && cat >/dev/null" * may_stop_reading(command)
        if endings:
            draft.wrap(node, "{ ", f"{endings}; }}")
    if has_pipefail:
        draft.wrap(whole, "(set -o pipefail; ", ")")
    else:  # Older dash dies on the option. The status goes round the readers on a descriptor of its own.
        draft.wrap(stages[work], "{ ", "; echo $? >&3; }")
        draft.wrap(whole, "{ { ", " >&4; } 3>&1 | (read rc; exit $rc); } 4>&1")


def is_a_question(pipeline: Pipeline) -> bool:
    """Its search may well find nothing, and the command goes on by that. Pipefail would mix the two statuses."""
    search = pipeline.stages[-1].command
    if search is None or not status_is_an_answer(search) or not _is_a_test(pipeline):
        return False
    return seeks_errors(search) or is_tested(pipeline.ok, "if", "||")


def run_the_work_first(pipeline: Pipeline, draft: Draft, status: str, output: str) -> None:
    """The pipeline keeps its own status, and a failure of the work is saved in `status`."""
    stages: list[nodes.Command] = pipeline.node.stages
    work = work_stage(pipeline)
    errors = " 2>&1" * (pipeline.node.operators[work] == "|&")
    saved = f'{errors}) || {status}=$?; printf "%s\\n" "${output}"'
    draft.wrap(nodes.Node(stages[0].start, stages[work].end), f"{output}=$(", saved)
    draft.wrap(nodes.Node(stages[0].start, stages[-1].end), "{ ", "; }")


def work_stage(pipeline: Pipeline) -> int:
    """The first that can fail."""
    return next((at for at, stage in enumerate(pipeline.stages[:-1]) if any(map(can_fail, stage.commands))), 0)


def may_stop_reading(reader: Command | None) -> bool:
    return reader is None or not (drains(reader) or reader.facts.needs_input)


def pipe_the_paths(walk: nodes.Simple, draft: Draft) -> bool:
    """`find -exec .. \\;` at the end of the command becomes a pipe, which still runs it once for each path."""
    starts = [word for word in walk.words if word.literal == "-exec"]
    if len(starts) != 1 or walk.words[-1].literal != ";":
        return False
    draft.replace(starts[0], "-print0 | xargs -0 -I{}")
    draft.replace(nodes.Node(walk.words[-2].end, walk.words[-1].end), "")
    draft.wrap(walk, "(set -o pipefail; ", ")")
    return True


def _is_a_test(pipeline: Pipeline) -> bool:
    """What follows hangs on a match. A search that drops noise decides nothing."""
    search = pipeline.stages[-1].command
    return search is not None and is_tested(pipeline.ok) and search.reply.detail != "inverted"


def _make_it_fail(work: Command | None, draft: Draft) -> None:
    checker = work and work.facts.checker
    if work and checker and checker.failing_flag and checker.verdict(work.argv[1:]) == "lacks its flag":
        name = work.arguments[0].node
        if name in work.node.words:
            draft.append(name.end, f" {checker.failing_flag}")
