"""Keeps a reader that stops early from breaking its pipe."""

from __future__ import annotations

import re

from lintrules.analysis.hazard import Repair
from lintrules.findings import Fix
from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.graph import Flow
from lintrules.repairs.editing import editable_source, insert_after, replace, whole_fix
from lintrules.sources.pipes import drains
from lintrules.sources.traits import is_known_to, is_wrapped_by
from lintrules.syntax.shell import nodes
from lintrules.text import HOLE


def drain(flow: Flow, pipeline: Pipeline, reader: Command) -> Repair:
    return Repair(_help(pipeline, reader), _drain_grep(flow, pipeline, reader))


def _help(pipeline: Pipeline, reader: Command) -> str:
    writers = [command for stage in pipeline.stages[:-1] for command in stage.commands]
    if any(is_known_to("follows", command) for command in writers):
        return "the writer never ends, so keep it out of the status: `reader < <(writer)`"
    is_quiet = reader.options.has("-q", "--quiet", "--silent")
    drain = "`grep pattern >/dev/null`" if is_quiet else "`sed -n 1p` in place of `head -1`"
    advice = f"save the output first and search that, or use a reader that drains its input: {drain}"
    return advice if _ends(pipeline, reader) else f"if the writer ends by itself, {advice}"


def _drain_grep(flow: Flow, pipeline: Pipeline, reader: Command) -> Fix | None:
    """Drop the `q`, and send the matches nowhere."""
    source, options = editable_source(reader), reader.options
    if source is None or not is_known_to("takes_q", reader) or reader.node.redirects:
        return None
    if options.has("-m", "--max-count", "-l", "--quiet", "--silent") or reader.reply.inputs[0] is not reader.stdin:
        return None
    flags = [
        word for word in reader.node.words if re.fullmatch(r"-[EFGPaisvwxq]*q[EFGPaisvwxe]*", source.written(word))
    ]
    traces = [(one, one.stages[-1].command) for one in flow.pipelines if one.node is pipeline.node]
    if len(flags) != 1 or not options.has("-q") or reader is not pipeline.stages[-1].command:
        return None
    if not all(last is not None and _ends(one, last) for one, last in traces):
        return None
    flag, left = flags[0], source.written(flags[0]).replace("q", "")
    if source.text.content[flag.start - 1] != " ":
        return None
    edits = [
        replace(source, flag.start - 1, flag.end, "" if left == "-" else f" {left}"),
        insert_after(source, reader.node.end, " >/dev/null"),
    ]
    return whole_fix("Let grep read all of its input", edits, safe=True)


def _ends(pipeline: Pipeline, reader: Command) -> bool:
    """All that comes before the reader is known to end, and to do nothing but print."""
    commands = [stage.command for stage in pipeline.stages]
    first, *filters = commands[: commands.index(reader)]
    if first is None or first.function is not None or is_wrapped_by("runs_for_each_line", first):
        return False
    if not is_known_to("ends", first) or is_known_to("follows", first) or _may_be_told_to_follow(first):
        return False
    return all(one is not None and one.facts.kind == "text" and drains(one) for one in filters)


def _may_be_told_to_follow(command: Command) -> bool:
    """An unquoted variable, or a list, may hold flags."""
    if command.facts.kind != "display" or not any(HOLE in word for word in command.argv):
        return False
    parts = (part for word in command.node.words for part in word.parts if not isinstance(part, nodes.Literal))
    return any(not isinstance(one, nodes.Parameter) or not one.quoted or one.index or one.name == "@" for one in parts)
