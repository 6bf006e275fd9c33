"""The ways in which a status that nothing reads came to be dropped, each with its repair."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lintrules.analysis.effects import complains, fails, following
from lintrules.analysis.uses import uses
from lintrules.flow.statuses import as_status, is_tested, would_be_refused
from lintrules.frontends.shell.callers import callers_turn_on, runs_under_callers
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.commands import Capture, Command
from lintrules.ir.graph import Act, Branch, Call, Flow, Loop, Op, Placed, Region, Scope, Value, effects_in
from lintrules.repairs.exits import or_stop
from lintrules.syntax.shell import nodes
from lintrules.text import HOLE

_SOON = 8
"""How many effects after a retry loop may pass before the one that deals with its failure."""


class Loss(NamedTuple):
    """`certain` means that the shape itself shows that the author wanted the status."""

    why: str
    help: str
    where: Placed | None = None
    certain: bool = False
    for_want_of_errexit: bool = False
    after_retries: bool = False
    each_round: bool = False


def how_lost(flow: Flow, command: Command, rounds: list[Value]) -> Loss | None:
    """`rounds` are the statuses of the loops that end with this command."""
    launcher = command.launcher
    if command.wrappers[:1] == ("find",):
        return _under_find(flow, command)
    if command.background:
        return _in_background(flow, command)
    if isinstance(launcher, Call) and (command.shell is None or not _is_read(flow, launcher)):
        return Loss("Python does not raise on an exit code", "pass `check=True`, or test the return code")
    if command.shell is not None and command.shell.errexit:
        return _despite_errexit(flow, command)
    if runs_under_callers(flow, command) and callers_turn_on(flow, "errexit") is not False:
        return None
    if rounds and would_be_refused(flow, rounds[-1]):
        why = "a loop has the status of its last round only"
        return Loss(
            why,
            f"add `{or_stop(flow, command)} 1` after the command",
            certain=True,
            for_want_of_errexit=True,
            each_round=True,
        )
    return _before_others(flow, command)


def overwritten_each_round(carriers: Iterable[Value]) -> Loss | None:
    """`rc = run(..)` in a loop, read only after it."""
    for code in (value for value in carriers if value.op is Op.CODE):
        kept = [user for user in code.users if not isinstance(user, Value) or any(uses(user))]
        if len(kept) == 1 and isinstance(kept[0], Value) and kept[0].op is Op.LOOPED:
            repair = "stop at the first failure, or keep a failure once it is seen"
            return Loss("each round overwrites the code of the one before", repair, certain=True)
    return None


def flag_lost_in_subshell(command: Command) -> Loss | None:
    """`list | while read x; do check || failed=1; done`: the loop runs in a subshell, and its variables die with it."""
    process = command.region.nearest(Scope.PROCESS)
    if process is None or not isinstance(process.node, nodes.While) or not isinstance(process.source, ShellSource):
        return None
    if "lastpipe" in process.source.text.content:
        return None
    after = process.source.text.content[process.node.end :]
    for name in re.findall(r"\b(\w+)(?:\+?=|\+\+)", process.source.written(process.node)):
        if name != "IFS" and re.search(rf"(?:exit|return|\[|\(\(|test) [^\n]*\b{name}\b", after):
            repair = "keep the loop in this shell: save the list, then read it with `done < list`"
            return Loss(f"`{name}` is set in the pipe's subshell, and is gone after the loop", repair, certain=True)
    return None


def inside_substitution(command: Command, capture: Capture) -> Loss | None:
    """bash switches `set -e` off inside `$(..)`, although it heeds the substitution's own status."""
    if command.program == "cd":
        return _in_old_folder(command)
    is_off_only_here = capture.shell.errexit and command.shell is not None and not command.shell.errexit
    if not is_off_only_here or command.pipeline is not None or command.ok.users or capture.ok is command.ok:
        return None
    repair = "add `|| exit` after the command, inside the substitution"
    return Loss("`set -e` is off inside `$(..)`", repair, certain=command.facts.kind != "install")


def idle_errexit(flow: Flow) -> Iterator[Region]:
    """Each `( set -e; .. )` whose status is tested, which switches the option off again for all that it runs."""
    for command in flow.commands:
        subshell = command.region.nearest(Scope.PROCESS) if command.errexit_suspended else None
        if (
            subshell is None
            or not isinstance(subshell.node, nodes.Group)
            or not isinstance(subshell.source, ShellSource)
        ):
            continue
        runs_several = command.function is not None or HOLE in command.program or len(subshell.node.body) > 2
        is_asked = re.compile(r" *(?:\|\|(?! *(?:true|:))|&&|[;\n]\s*then)").match(
            subshell.source.text.content, subshell.node.end
        )
        if runs_several and is_asked and re.match(r"\(\s*set -[a-z]*e", subshell.source.written(subshell.node)):
            yield subshell


def spent_retries(command: Command) -> Loss | None:
    """A loop tries it a fixed number of times, and nothing tells the last failure from a success."""
    body = command.region.nearest(Scope.LOOP)
    loop = None if body is None else body.branch
    if body is None or not isinstance(loop, Loop) or loop.over is None or command.language != "shell":
        return None
    after = list(islice(effects_in(following(loop)), _SOON))
    exits = [effect.act for effect in body.effects() if effect.act in (Act.BREAK, Act.RETURN, Act.EXIT)]
    if exits != [Act.BREAK] or any(map(fails, body.effects())) or any(fails(one) or complains(one) for one in after):
        return None
    if any(effect.name == "errexit" and effect.value and effect.value.op is not Op.STATUS for effect in body.effects()):
        return None
    why = "when the attempts run out, the loop just ends"
    return Loss(why, "fail after the last attempt", certain=True, after_retries=True)


def _under_find(flow: Flow, command: Command) -> Loss | None:
    find = next(other for other in flow.commands if other.node is command.node)
    if ";" not in find.argv or {"-o", "-print", "-quit"}.intersection(find.argv[find.argv.index(";") :]):
        return None
    repair = "end `-exec` with `+`, or pipe `-print0` into `xargs -0 -r -n1`"
    return Loss("`find -exec .. \\;` ignores its command's status", repair, certain=True)


def _in_old_folder(change: Command) -> Loss | None:
    after = next((step for step in following(change) if isinstance(step, Command)), None)
    if after is None or change.region.scope is not Scope.PROCESS:
        return None
    return Loss("the substitution goes on in the old folder", "join the commands with `&&`", after, certain=True)


def _in_background(flow: Flow, command: Command) -> Loss | None:
    later = [other for other in flow.commands if other.order > command.order]
    waits = [other for other in later if other.program == "wait"]
    if waits and any(other.program == "kill" and other.order < waits[0].order for other in later):
        return None
    repair = 'keep each `$!`, and `wait "$pid"` for each in turn'
    if waits and all(len(wait.argv) == 1 for wait in waits):
        return Loss("`wait` with no operand always succeeds", repair, waits[0], certain=True)
    keeps_running = any("watch" in word or word == "-w" for word in command.argv)
    if waits and not any(_collects_each(flow, wait) for wait in waits):
        return Loss("only the last job's status comes out of this wait", repair, waits[0], certain=True)
    if not waits and command.facts.kind == "check" and flow.fragment.role == "step" and not keeps_running:
        return Loss("nothing waits for a job that `&` starts", repair)
    return None


def _collects_each(flow: Flow, wait: Command) -> bool:
    """`wait a b` has the status of `b` alone, and so has a loop of waits that nothing checks."""
    written = wait.span.source
    if "-n" not in wait.argv and (len(wait.argv) > 2 or "[@]" in written or "$(" in written):
        return False
    is_asked = any(not (isinstance(user, Value) and user.op in (Op.LOOPED, Op.CARRIED)) for user in wait.ok.users)
    return is_asked or wait.region.scope is not Scope.LOOP


def _despite_errexit(flow: Flow, command: Command) -> Loss | None:
    if is_tested(command.ok, "&&"):
        return Loss("`set -e` ignores a failure to the left of `&&`", "put the commands on lines of their own")
    around = command.region.nearest(Scope.FUNCTION, Scope.PROCESS)
    if not command.errexit_suspended or around is None or around is flow.root:
        return None
    if around.scope is Scope.PROCESS:
        why = "`set -e` is off inside a subshell whose status is tested"
        return Loss(why, "join the commands with `&&`", certain=True) if _is_heeded(flow, around) else None
    call = next((other for other in flow.commands if other.function is around), None)
    if call is None or not (would_be_refused(flow, call.ok) or is_tested(call.ok, "if")):
        return None
    why = f"`set -e` is off inside `{around.name}`, because its caller tests it"
    return Loss(why, "add `|| return` after the command", call, certain=True)


def _is_heeded(flow: Flow, subshell: Region) -> bool:
    last = _last_command(subshell)
    return last is not None and would_be_refused(flow, last.ok)


def _before_others(flow: Flow, command: Command) -> Loss | None:
    last = _last_command(command.region.nearest(Scope.PROCESS) or flow.root)
    later = last if last is not None and last.order > command.order else None
    function = command.region.nearest(Scope.FUNCTION, Scope.PROCESS)
    call = next((other for other in flow.commands if other.function is function), None)
    is_asked = call is not None and _is_tested_by_caller(call)
    why = "only the last command's status counts"
    # Not `set -e`, which also stops at each `grep` that finds nothing.
    repair = f"add `{or_stop(flow, command)}` after each command whose failure matters"
    return Loss(why, repair, later, is_asked, for_want_of_errexit=True)


def _is_tested_by_caller(call: Command) -> bool:
    """A function that ends in `cmd || exit` has the status of `cmd`, but that test is its own."""
    branches = (use.step for use in uses(call.ok, as_status) if isinstance(use.step, Branch))
    return any(one.name in ("if", "||") and not (call.function and call.function.holds(one)) for one in branches)


def _last_command(region: Region) -> Command | None:
    return next((step for step in reversed(region.body) if isinstance(step, Command)), None)


def _is_read(flow: Flow, launcher: Call) -> bool:
    return any(any(uses(status)) for status in flow.values[Op.STATUS] if status.step is launcher)
