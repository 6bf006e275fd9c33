"""Makes a substitution's status count, as by splitting `local x=$(cmd)`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lintrules.analysis.hazard import Hazard, Repair
from lintrules.analysis.uses import uses
from lintrules.findings import Fix
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.commands import Capture
from lintrules.ir.graph import Flow, Scope, Source, Value
from lintrules.repairs import exits
from lintrules.repairs.editing import editable_source, insert_after, replace, whole_fix
from lintrules.sources.commands import or_stop
from lintrules.sources.pipes import drains
from lintrules.sources.traits import is_known_to
from lintrules.syntax.shell import nodes
from lintrules.syntax.shell.walk import walk
from lintrules.text import HOLE


def count_the_status(flow: Flow, capture: Capture, shown: Sequence[Hazard]) -> Repair:
    is_shown = any(hazard.at.span == capture.value.span for hazard in shown)
    fix = split_declaration(flow, capture.declaration) if capture.declaration and is_shown else None
    return Repair(_help(flow, capture), fix)


def _help(flow: Flow, capture: Capture) -> str:
    if capture.value.fragment.role == "value":
        return (
            "make goes on when `$(shell ..)` fails: run the command in the recipe, or test `$(.SHELLSTATUS)` (make 4.2)"
        )
    stop = or_stop(capture.value)
    is_stopped = capture.shell.errexit and not any(command.errexit_suspended for command in capture.commands)
    assignment = "`x=$(..)`" if is_stopped else f"`x=$(..) {stop}`"
    repairs = {
        "assignment": f"add `{stop}` after the assignment",
        "declaration": f"declare the variable apart, so that the status of {assignment} counts",
        "process": f'write the output to a file first, or add `wait "$!" {stop}` after its reader (bash 4.4)',
    }
    repair = repairs.get(capture.holder, f"assign it to a variable first, so that its status counts: {assignment}")
    if capture.declaration and reads_its_old_value(capture.declaration.source, capture.declaration.node):
        repair = f"assign it to a variable of another name first, so that its status counts: {assignment}"
    if may_be_answered(flow, capture):
        return f"{repair}; filter afterwards, and let a status pass that is only an answer, as grep's 1 is"
    return repair


def split_declaration(flow: Flow, declaration: Value) -> Fix | None:
    """Safe only for commands that are known to exit 0 whatever they find."""
    node, source = declaration.node, editable_source(declaration)
    if source is None or not isinstance(node, nodes.Declaration) or not _can_be_split(source, node):
        return None
    captures = [one for one in flow.captures if one.declaration is not None and one.declaration.node is node]
    if exits.is_library(flow) or not captures or not all(_then_stops_on_errors(flow, one) for one in captures):
        return None
    name, at = node.assignments[0].name, node.assignments[0].start
    if node.keyword == "export":  # Exported first, the old value would reach the command.
        edits = [replace(source, node.start, at, ""), insert_after(source, node.end, f"; export {name}")]
    else:
        edits = [replace(source, node.start, at, f"{node.keyword} {name}; ")]
    commands = [command for capture in captures for command in capture.commands]
    safe = all(is_known_to("lists", one) or one.facts.kind == "text" for one in commands)
    return whole_fix(f"Assign `{name}` apart from `{node.keyword}`", edits, safe=safe)


def may_be_answered(flow: Flow, capture: Capture) -> bool:
    """With its status counted, the substitution might fail on a healthy run."""
    pipelines = {command.pipeline for command in capture.commands if command.pipeline}
    readers = [stage.command for one in pipelines if one.shell.pipefail for stage in one.stages[1:]]
    return not all(map(drains, readers)) or any(exits.may_fail_when_healthy(flow, one) for one in capture.commands)


def reads_its_old_value(source: Source, node: object) -> bool:
    """Declared apart, the new local would hide the value that the command is given."""
    if not isinstance(node, nodes.Declaration) or not isinstance(source, ShellSource) or node.keyword == "export":
        return False
    values = ((one.name, source.written(one.value)) for one in node.assignments if one.value)
    return any(re.search(rf"(?<![\w -]){name}\b|\(\(", written) for name, written in values)


def _can_be_split(source: ShellSource, node: nodes.Declaration) -> bool:
    """It is a statement by itself, and assigns one variable the output of one pipeline of programs."""
    if node.keyword == "readonly" or node.words or node.redirects or len(node.assignments) != 1:
        return False
    assignment = node.assignments[0]
    if assignment.value is None or assignment.append or assignment.index or HOLE in assignment.name:
        return False
    # A new local also hides the old value from programs, as with PATH.
    if reads_its_old_value(source, node) or (node.keyword != "export" and assignment.name.isupper()):
        return False
    inside = list(walk([assignment.value]))
    is_simple = all(type(one) is nodes.Simple for one in inside if isinstance(one, nodes.Command))
    return is_simple and sum(isinstance(one, nodes.Pipeline) for one in inside) == 1 and source.stands_alone(node)


def _then_stops_on_errors(flow: Flow, capture: Capture) -> bool:
    declaration = capture.declaration
    if declaration is None or not capture.commands or may_be_answered(flow, capture):
        return False
    if any(one.function or HOLE in one.program or one.facts.kind == "unknown" for one in capture.commands):
        return False
    if not exits.callers_are_seen(flow, declaration) or exits.is_retried(declaration):
        return False
    if any(uses(declaration)):
        return exits.failure_ends_the_run(flow, declaration)
    is_suspended = any(command.errexit_suspended for command in capture.commands)
    return (
        capture.shell.errexit
        and not is_suspended
        and declaration.region.nearest(Scope.PROCESS) is declaration.context.region
    )
