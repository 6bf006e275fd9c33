"""Makes a pipeline's first stages count. Pipefail does that, but also changes every other pipeline in its reach."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import cast

from lintrules.analysis.hazard import Hazard, Repair
from lintrules.analysis.statuses import as_status, is_tested
from lintrules.analysis.uses import Role, downstream, uses
from lintrules.findings import Edit, Fix, Location
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.graph import Call, Context, Flow, Op, Scope, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.link.callers import is_run_with_sh, may_be_sourced
from lintrules.repairs import exits
from lintrules.repairs.editing import editable_source, insert_after, insert_before, whole_fix
from lintrules.sources.commands import or_stop
from lintrules.sources.pipes import drains
from lintrules.sources.traits import is_known_to
from lintrules.syntax.shell import nodes
from lintrules.syntax.shell.walk import walk
from lintrules.text import HOLE, Span

_SET = "set -o pipefail"


def turn_pipefail_on(flow: Flow, pipeline: Pipeline, shown: Sequence[Hazard]) -> Repair:
    key = (Pipefail, pipeline.context)
    if key not in flow.answers:
        flow.answers[key] = Pipefail(flow, pipeline.context, {hazard.at.span for hazard in shown})
    pipefail = cast(Pipefail, flow.answers[key])
    return Repair(pipefail.help(pipeline), pipefail.fix(pipeline))


@once_per_flow
def _traces_by_span(flow: Flow) -> defaultdict[Span, list[Pipeline]]:
    traces = defaultdict(list)
    for pipeline in flow.pipelines:
        traces[pipeline.span].append(pipeline)
    return traces


class Pipefail:
    """The repairs for one script or step. `faulty` are the pipelines that are shown to hide a failure that matters."""

    def __init__(self, flow: Flow, context: Context, faulty: set[Span]) -> None:
        self._flow = flow
        self._context = context
        self._faulty = faulty
        self._traces = _traces_by_span(flow)
        self._is_mended = cache(self._is_mended_everywhere)
        self._in_the_way = cache(self._pipelines_in_the_way)

    def help(self, pipeline: Pipeline) -> str:
        flow, stop = self._flow, or_stop(pipeline)
        commands = [command for stage in pipeline.stages[:-1] for command in stage.commands]
        apart = f"run the command apart, as in `cmd >out.txt {stop}`, and then read the file"
        if any(exits.may_fail_when_healthy(flow, one) for one in commands if one.facts.kind != "text"):
            return f"{apart}; if the command also exits non-zero to give an answer, let that status pass"
        if exits.is_retried(pipeline):
            return "run the command apart, as in `if cmd >out.txt; then ..`, so that its status decides the next round"
        is_heeded = exits.failure_ends_the_run(flow, pipeline.ok)
        readers = [stage.command for stage in pipeline.stages[1:] if stage.command]
        if any(exits.status_is_an_answer(one) or _is_other_early_reader(one) for one in readers):
            return apart
        advice = None if is_tested(pipeline.ok) and not is_heeded else self._how_to_turn_it_on(pipeline)
        if advice is None:
            return apart
        if any(is_known_to("cuts", reader) for reader in readers):
            advice += "; and use `sed -n 1,20p` for `head -20`, or a long output will then fail the pipeline"
        if not is_heeded and not _is_printed(pipeline.ok) and exits.callers_are_seen(flow, pipeline):
            advice += f"; then add `{stop}` to it, as a command of its own, since nothing reads its status yet"
        return advice

    def fix(self, pipeline: Pipeline) -> Fix | None:
        flow = self._flow
        if pipeline.span not in self._faulty or not self._is_mended(pipeline.span) or exits.is_library(flow):
            return None
        # An exported SHELLOPTS hands the option to every script that is run.
        is_handed_on = "SHELLOPTS" in pipeline.fragment.text.file.content
        if not self._runs_in_bash(pipeline) or is_handed_on or _is_switched_off(pipeline):
            return None
        if self._can_cover_all(pipeline):
            edits = [_for_child(flow, pipeline.launcher) if pipeline.launcher else _at_the_start(flow, pipeline)]
        else:
            edits = _for_it_alone(flow, pipeline)
        return whole_fix("Turn pipefail on", edits, safe=False)

    def _how_to_turn_it_on(self, pipeline: Pipeline) -> str | None:
        launcher, advice = pipeline.launcher, pipeline.fragment.advice
        is_bash = self._runs_in_bash(pipeline)
        if pipeline.shell.program == "bash" and not is_bash:
            return None
        if not self._can_cover_all(pipeline):
            can_be_wrapped = is_bash and not _gets_arguments(pipeline)
            return f"turn pipefail on for this pipeline alone: `({_SET}; cmd | ..)`" if can_be_wrapped else None
        if isinstance(launcher, Call):
            return 'run it as `["bash", "-o", "pipefail", "-c", command]`, in place of `shell=True`'
        if isinstance(launcher, Command) and launcher.facts.like == "shell":
            how = "add `-o pipefail` to its flags" if is_bash else "use `bash -o pipefail` in place of `sh`"
            return f"a new shell inherits no options: {how}"
        if launcher is not None:
            return "the other shell inherits no options: run the pipeline there through `bash -o pipefail -c '...'`"
        return advice.pipefail if advice else f"run `{_SET}` first" if is_bash else None

    def _runs_in_bash(self, pipeline: Pipeline) -> bool:
        return pipeline.shell.program == "bash" and not (self._is_script(pipeline) and is_run_with_sh(self._flow))

    def _is_script(self, pipeline: Pipeline) -> bool:
        return pipeline.launcher is None and pipeline.fragment.host == "script"

    def _can_cover_all(self, pipeline: Pipeline) -> bool:
        """Whether the option can be set for the whole shell that runs this pipeline."""
        flow, launcher = self._flow, pipeline.launcher
        if launcher is None and (
            pipeline.fragment.shares_shell or exits.is_library(flow) or _is_switched_off(pipeline)
        ):
            return False
        others = self._in_the_way(launcher)
        if others is None or not others <= {pipeline.span}:
            return False
        return not (self._is_script(pipeline) and may_be_sourced(flow))

    def _pipelines_in_the_way(self, launcher: object) -> set[Span] | None:
        """Those that the option might harm. None if this shell runs code that is not in sight."""
        flow, context = self._flow, self._context
        own = [pipeline for pipeline in flow.pipelines if pipeline.launcher is launcher and pipeline.context is context]
        source = own[0].source
        if context.has_unseen_code or not isinstance(source, ShellSource) or _runs_other_code(flow, source, own):
            return None
        return {
            pipeline.span
            for pipeline in own
            if not (pipeline.shell.pipefail or _cannot_fail(pipeline) or _is_unread(flow, pipeline))
            and not (pipeline.span in self._faulty and self._is_mended(pipeline.span))
        }

    def _is_mended_everywhere(self, span: Span) -> bool:
        """With the option, a failure in this pipeline stops the run, and nothing else changes."""
        flow = self._flow
        return all(
            not pipeline.options_unsure
            and exits.callers_are_seen(flow, pipeline)
            and _fails_only_on_errors(flow, pipeline)
            and (exits.failure_ends_the_run(flow, pipeline.ok) or _is_printed(pipeline.ok))
            for pipeline in self._traces[span]
        )


def _is_other_early_reader(reader: Command) -> bool:
    """`head` has a ready replacement."""
    return (
        reader.facts.kind == "text"
        and not (is_known_to("cuts", reader) or is_known_to("pages", reader))
        and not drains(reader)
    )


def _fails_only_on_errors(flow: Flow, pipeline: Pipeline) -> bool:
    *writers, last = pipeline.stages
    if not all(drains(stage.command) for stage in pipeline.stages[1:]) or last.command is None:
        return False
    return not exits.status_is_an_answer(last.command) and all(
        _is_plain_work(flow, stage.command, stage.commands) for stage in writers
    )


def _is_plain_work(flow: Flow, command: Command | None, inside: Sequence[Command]) -> bool:
    """A function or a group has a status of its own making, and a program out of sight may be grep."""
    if command is None or command.function is not None or HOLE in command.program or command.background:
        return False
    if command.facts.kind == "unknown" and command.context.has_unseen_code:
        return False
    return not any(exits.may_fail_when_healthy(flow, one) for one in inside)


def _cannot_fail(pipeline: Pipeline) -> bool:
    """A message goes through filters."""
    first, *others = pipeline.stages
    if first.command is None or not is_known_to("prints", first.command):
        return False
    return all(drains(stage.command) for stage in others) and all(one.ok.op is Op.CONSTANT for one in others[:-1])


def _is_unread(flow: Flow, pipeline: Pipeline) -> bool:
    process = pipeline.region.nearest(Scope.PROCESS)
    is_captured = process is not None and isinstance(process.node, nodes.Substitution)
    is_dropped = is_captured and not pipeline.shell.errexit and not _is_in_an_assignment(pipeline)
    if not is_dropped and (pipeline.shell.errexit or process is not pipeline.context.region):
        return False
    return exits.callers_are_seen(flow, pipeline) and not any(uses(pipeline.ok, as_status))


def _is_in_an_assignment(pipeline: Pipeline) -> bool:
    """A command that only assigns has the status of its last substitution, however deep in `$(( ))` that stands."""
    return isinstance(pipeline.source, ShellSource) and pipeline.node in pipeline.source.pipelines_in_assignments


def _is_printed(status: Value) -> bool:
    """Its one use is `echo $?`, which is right once the option is on."""
    codes = [value for value in downstream(status, as_status) if value.name == "$?"]
    return bool(codes) and {use.role for use in uses(status)} == {Role.PRINTED}


def _runs_other_code(flow: Flow, source: ShellSource, traced: Sequence[Pipeline]) -> bool:
    """It sources a file, runs whatever a variable holds, may be sourced itself, or has a pipe that was not traced."""
    seen = {pipeline.node for pipeline in traced}
    written = (node for node in walk(source.script.statements) if isinstance(node, nodes.Pipeline))
    own = {command.node for pipeline in traced for stage in pipeline.stages for command in stage.commands}
    context = traced[0].context
    return (
        any(function.name == "source" and function.context is context for function in flow.functions)
        or any(HOLE in one.program and one.node not in own and one.context is context for one in flow.commands)
        or re.search(r"BASH_SOURCE\S* +[!=]=? +\S*\$\{?0|\$\{?0\S* +[!=]=? +\S*BASH_SOURCE", source.text.content)
        is not None
        or any(len(node.stages) > 1 and node not in seen for node in written)
    )


def _is_switched_off(pipeline: Pipeline) -> bool:
    return re.search(r"\+\w*o pipefail", pipeline.fragment.text.content) is not None


def _at_the_start(flow: Flow, pipeline: Pipeline) -> Edit | None:
    source, advice = editable_source(pipeline), pipeline.fragment.advice
    if source is None:
        return None
    if advice and advice.edit:
        return Edit(Location.of(advice.edit[0]), advice.edit[1])
    # Not straight after the `#!` line: `#SBATCH` and its like count only before the first command.
    start = source.script.statements[0].start
    span = source.text.span(start, start + 1)
    indent = span.file.line(span.line)[: span.file.position(span.start)[1] - 1]
    has_lines = source.text.content.startswith("#!") and not indent.strip()
    return insert_before(source, start, f"{_SET}\n{indent}" if has_lines else f"{_SET}; ")


def _for_child(flow: Flow, launcher: object) -> Edit | None:
    """Bash takes long options only before short ones."""
    if not isinstance(launcher, Command) or not is_known_to("takes_pipefail", launcher):
        return None
    source = editable_source(launcher)
    flags = [word for word in launcher.arguments[1:] if re.fullmatch(r"-[a-zA-Z]+", str(word.constant))]
    if source is None or not flags or flags[0].node not in launcher.node.words:
        return None
    return insert_before(source, flags[0].node.start, "-o pipefail ")


def _gets_arguments(pipeline: Pipeline) -> bool:
    """npm appends the words after `--` to the script's last command."""
    return pipeline.fragment.host == "npm" and not pipeline.fragment.text.content[pipeline.node.end :].strip()


def _for_it_alone(flow: Flow, pipeline: Pipeline) -> list[Edit | None]:
    source = editable_source(pipeline)
    # A subshell would take PIPESTATUS with it, and set off an inherited ERR trap a second time.
    if source is None or re.search(r"PIPESTATUS|\bERR\b", source.text.content) or _gets_arguments(pipeline):
        return []
    stages = pipeline.node.stages
    if any(isinstance(node, nodes.Substitution) for node in walk(stages)):
        return []  # The option would reach whatever runs in there.
    start, end = stages[0].start, stages[-1].end
    before, after = source.text.content[:start].rstrip(" "), source.text.content[end:].lstrip(" ")
    if not before.endswith("("):
        return [insert_before(source, start, f"({_SET}; "), insert_after(source, end, ")")]
    # It has a subshell already, and `((` would start arithmetic.
    return [insert_before(source, start, f"{_SET}; ")] if after.startswith(")") else []
