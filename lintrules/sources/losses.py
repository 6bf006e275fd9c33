"""The ways in which a status comes to be dropped, each with its repair."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from lintrules.analysis.effects import announces_success, announces_success_after, complains, fails, following
from lintrules.analysis.refusal import refusal, refusal_without
from lintrules.analysis.statuses import as_status, is_tested, only_waits, uses_of_code
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, as_data, as_input, downstream, uses
from lintrules.analysis.wording import name_of
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.commands import Capture, Command
from lintrules.ir.evaluation import UNSURE, Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Placed, Region, Scope, Value, effects_in
from lintrules.ir.values import has_one_round, plain, text_of
from lintrules.knowledge.commands import ACTIONS, WORK
from lintrules.knowledge.failures import speaks_of
from lintrules.knowledge.phrases import names_a_verdict, sounds_like, words_in
from lintrules.knowledge.tables import table
from lintrules.sources.commands import first_traces, is_script, or_stop, waits_after
from lintrules.sources.retries import runs_out_unnoticed
from lintrules.sources.traits import is_wrapped_by
from lintrules.syntax.shell import nodes
from lintrules.text import HOLE, Span
from lintrules.tuples import NamedTuple

_WAYS_OUT = (Act.BREAK, Act.RETURN, Act.EXIT, Act.RAISE)
_SETS = re.compile(r"\b(\w+)(?:\+?=|\+\+)")
_PREPARES = ("install", "download")
"""Work that is missed by whatever uses its result."""
_AT_ONCE = 3
"""How many steps may lie between work and a message that vouches for it."""
_SOON = 8
"""How many effects after a retry loop may pass before the one that deals with its failure."""


class Loss(NamedTuple):
    why: str
    help: str
    where: Placed | None = None
    """What decides the status instead."""
    is_wanted: bool = False
    """The shape itself shows that the author wanted the status."""
    given: Mapping[Value, Any] | None = None
    """What is known after the loss. It is empty where the failure was seen for a while, and then forgotten."""
    status: Value | None = None
    """The status that is seen in its place."""
    is_at_the_source: bool = False
    """A job in the background loses its status itself, and not where it is waited for."""
    span: Span | None = None
    """What to mark, if that is more than the command."""
    assumes: str = ""


def lost_statuses(flow: Flow) -> Iterator[tuple[Command, Loss]]:
    own = flow.fragment.text.file.path  # What a callee loses is found when its own file is checked.
    candidates = [one for one in flow.commands if one.fragment.text.file.path == own and _may_be_dropped(one)]
    captures = {command: one for one in reversed(flow.captures) for command in one.commands} if candidates else {}
    for command in first_traces(candidates, lambda command: command.node):
        carriers = downstream(command.ok, as_data)
        # A later round of a loop may succeed, and then that is the loop's status.
        rounds = [value for value in carriers if value.op is Op.LOOPED and value.inputs[-1].detail == "done"]
        rounds = [value for value in rounds if not has_one_round(value.step)]
        given = {command.ok: Failed(1), command.reply: UNSURE, **dict.fromkeys(rounds, True)}
        if command in captures:
            is_answer = any(use.role is not Role.PRINTED for use in uses(command.output))
            loss = None if is_answer else inside_substitution(command, captures[command])
        elif command.facts.like != "cd":
            loss = overwritten_each_round(carriers) or _loss(flow, command, Supposition(given), rounds)
        else:
            loss = None
        if loss is not None and not _never_ends(command) and not _has_error_trap(command):
            yield command, loss._replace(given=given) if loss.given is None else loss


def unread_test_runs(flow: Flow) -> Iterator[tuple[Call, str]]:
    """Python calls that run tests and only return how it went, each with its repair."""
    runners = table("commands")["runner"]
    for call in flow.calls:
        if call.name in runners["calls"] and not any(uses(call.result)) and only_returns_a_result(call):
            yield call, runners["calls"][call.name]


def stands_beside_tests(runner: Call) -> bool:
    """Then a test runner mostly collects them, and the file's own way to run them is for use by hand."""
    return "def test" in runner.source.file.content


def only_returns_a_result(runner: Call) -> bool:
    exits = runner.keywords.get("exit")
    return runner.name not in table("commands")["runner"]["exiting"] or (exits is not None and exits.constant is False)


def _may_be_dropped(command: Command) -> bool:
    is_cd = command.facts.like == "cd"
    if command.understood or not (_is_work(command) or is_cd or _is_passed_in(command)):
        return False
    if _mends(command):
        return False
    if command.language == "plan" and not command.fragment.advisory:
        return False  # The host reads an action's status.
    pipeline = command.pipeline
    if pipeline is not None and not pipeline.shell.pipefail and pipeline.stages[-1].command is not command:
        return False
    if pipeline is not None and any(stage.output.op in (Op.FILTER, Op.CUT) for stage in pipeline.stages[1:-1]):
        return False  # It is run again for a look at some of its output.
    if is_cd and command.ok.users:
        return False
    is_asserted = any(isinstance(user, Effect) and user.act is Act.ASSERT for user in command.ok.users)
    return not (is_asserted and command.region.nearest(Scope.PROCESS) is command.context.region)


def _mends(command: Command) -> bool:
    """A checker that is told to fix what it finds is run for its edits."""
    checker = command.facts.checker
    is_told = checker.rewrites(command.argv[1:]) if checker else "fix" in words_in(command.title)
    return command.facts.kind == "check" and is_told


def _is_work(command: Command) -> bool:
    return command.facts.kind in WORK or (command.facts.kind in ACTIONS and command.callee is not None)


def _is_passed_in(command: Command) -> bool:
    """A Python helper that its own file calls runs whatever command line it is given."""
    function = command.region.nearest(Scope.FUNCTION)
    is_helper = function is not None and function.called and function.language == "python"
    return is_helper and command.argv[0] == HOLE and isinstance(command.launcher, Call)


def _never_ends(command: Command) -> bool:
    """An endless loop has no result to be wrong."""
    body = command.region.nearest(Scope.LOOP)
    is_while = body is not None and isinstance(body.branch, Loop) and body.branch.over is None
    return is_while and body is not None and not any(effect.act in _WAYS_OUT for effect in body.effects())


def _has_error_trap(command: Command) -> bool:
    """An ERR trap hears of every failure."""
    traps = (step.subject for step in command.context.region.body if isinstance(step, Region) and step.name == "trap")
    return any(signals is not None and "ERR" in text_of(signals) for signals in traps)


def _loss(flow: Flow, command: Command, failure: Supposition, rounds: list[Value]) -> Loss | None:
    if refusal(failure):
        return None
    if is_tested(command.ok) and (lost := flag_lost_in_subshell(command)):
        return lost
    if any(uses_of_code(command.ok, failure, as_input)) or _output_is_used(command):
        return None
    if is_tested(command.ok, "if", "while", "&&") and (spent := spent_retries(flow, command)):
        return spent
    if _is_expected_to_fail(command):
        return None
    if command.facts.kind != "check" and any(map(_guards_an_announcement, command.ok.users)):
        return None
    return None if is_tested(command.ok, "if", "while") else how_lost(flow, command, rounds)


def _is_expected_to_fail(command: Command) -> bool:
    """Its status reaches a `!` or a `||`."""
    return is_tested(command.ok, "||") or any(value.op is Op.NOT for value in downstream(command.ok, as_status))


def _guards_an_announcement(step: object) -> bool:
    """`cmd && echo done` claims success only where there was some."""
    return isinstance(step, Branch) and step.name == "&&" and any(map(announces_success, step.arms[0].effects()))


def _output_is_used(command: Command) -> bool:
    """The verdict is taken from what it printed. If Python does that, it is unchecked-process's business."""
    roles = {use.role for use in uses(command.output) if not only_waits(use)}
    return Role.VERDICT in roles or (isinstance(command.launcher, Call) and bool(roles - {Role.PRINTED}))


def how_lost(flow: Flow, command: Command, rounds: list[Value]) -> Loss | None:
    """`rounds` are the statuses of the loops that end with this command."""
    launcher = command.launcher
    if is_wrapped_by("runs_for_each_path", command):
        return _under_find(flow, command)
    if command.background:
        return _in_background(flow, command)
    if isinstance(launcher, Call) and (command.shell is None or not _is_read(flow, launcher)):
        return Loss("Python does not raise on an exit code", "pass `check=True`, or test the return code")
    if command.shell is not None and command.shell.errexit:
        return _despite_errexit(flow, command)
    if rounds and refusal_without(rounds[-1]):
        why = "a loop has the status of its last round only"
        return Loss(
            why,
            f"add `{or_stop(command)} 1` after the command",
            is_wanted=command.facts.kind != "download",
            status=rounds[-1],
            assumes="the glob comes to match a second path" * all(_has_one_match(flow, one.step) for one in rounds),
        )
    return _before_others(flow, command)


def _has_one_match(flow: Flow, loop: object) -> bool:
    """It is over a glob that matches a single path of the project."""
    over = loop.over if isinstance(loop, Loop) else None
    words = (over.inputs if over.op is Op.LIST else [over]) if over else ()
    if len(words) != 1 or words[0].op is not Op.PATHS:
        return False
    from lintrules.sources.files.coverage import reaches_of
    from lintrules.sources.files.paths import folder_of

    project, written = flow.project, text_of(words[0].inputs[0])
    reaches = reaches_of(project, folder_of(flow, words[0]), written)
    if len(reaches) != 1 or not reaches[0].known:
        return False
    return sum(not written.endswith("/") or project.kind(one) == "folder" for one in project.glob(reaches[0].glob)) == 1


def overwritten_each_round(carriers: Iterable[Value]) -> Loss | None:
    """`rc = run(..)` in a loop, read only after it."""
    for code in (value for value in carriers if value.op is Op.CODE):
        kept = [user for user in code.users if not isinstance(user, Value) or any(uses(user))]
        if len(kept) == 1 and isinstance(kept[0], Value) and kept[0].op is Op.LOOPED:
            repair = "stop at the first failure, or keep a failure once it is seen"
            return Loss("each round overwrites the code of the one before", repair, is_wanted=True, given={})
    return None


def flag_lost_in_subshell(command: Command) -> Loss | None:
    """`list | while read x; do check || failed=1; done`: the loop runs in a subshell, and its variables die with it."""
    process = command.region.nearest(Scope.PROCESS)
    for name, span in _lost_variables(process) if process else ():
        return _lost_flag(name, command.span.through(span) if command.span.start < span.start else None)
    return None


def lost_flags(flow: Flow) -> Iterator[tuple[Region, Loss]]:
    """The same where the loop judges by itself, as with `[` or `grep`. The variable's name says what it is for."""
    loops = (one for one in flow.branches if isinstance(one, Loop) and one.region is not one.context.region)
    for process in (one.region for one in loops if one.region.scope is Scope.PROCESS):
        for name, span in _lost_variables(process) if flow.owns(process) else ():
            is_a_flag = speaks_of("flag", name) or speaks_of("findings", name)
            if is_a_flag and not any(map(fails, process.effects())) and _may_fail_after(process):
                yield process, _lost_flag(name, span)
                break


def _may_fail_after(process: Region) -> bool:
    later = effects_in(following(process))
    return any(fails(one) or (one.act in (Act.EXIT, Act.RETURN) and one.name != "end") for one in later)


def _lost_flag(name: str, span: Span | None) -> Loss:
    repair = "keep the loop in this shell: save the list, then read it with `done < list`"
    return Loss(
        f"`{name}` is set in the pipe's subshell, and is gone after the loop", repair, is_wanted=True, span=span
    )


def _lost_variables(process: Region) -> Iterator[tuple[str, Span]]:
    """Those that a piped loop sets and later code tests, each with where it is set."""
    if not isinstance(process.node, nodes.While) or not isinstance(process.source, ShellSource):
        return
    text = process.source.text
    if "lastpipe" in text.content:
        return
    for found in _SETS.finditer(text.content, process.node.start, process.node.end):
        is_tested_later = re.compile(rf"(?:exit|return|\[|\(\(|test) [^\n]*\b{found[1]}\b").search
        if found[1] != "IFS" and is_tested_later(text.content, process.node.end):
            yield found[1], text.span(*found.span(1))


def inside_substitution(command: Command, capture: Capture) -> Loss | None:
    """bash switches `set -e` off inside `$(..)`, although it heeds the substitution's own status."""
    if command.facts.like == "cd":
        return _in_old_folder(command)
    is_off_only_here = capture.shell.errexit and command.shell is not None and not command.shell.errexit
    if not is_off_only_here or command.pipeline is not None or command.ok.users or capture.ok is command.ok:
        return None
    repair = "add `|| exit` after the command, inside the substitution"
    return Loss("`set -e` is off inside `$(..)`", repair, is_wanted=_counts_by_itself(command))


def _counts_by_itself(command: Command) -> bool:
    """In a helper that runs several commands, other work is mostly needed by the next one, or is an extra."""
    kind = command.facts.kind
    if kind in ("check", "build", "migrate") or (kind == "dump" and not command.facts.steady):
        return True
    return kind not in _PREPARES and announces_success_after(command, within=_AT_ONCE)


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


def spent_retries(flow: Flow, command: Command) -> Loss | None:
    """A loop tries it a fixed number of times, and nothing tells the last failure from a success."""
    body = command.region.nearest(Scope.LOOP)
    loop = None if body is None else body.branch
    if body is None or not isinstance(loop, Loop) or command.language != "shell" or not runs_out_unnoticed(flow, loop):
        return None
    after = list(islice(effects_in(following(loop)), _SOON))
    exits = [one.act for one in body.effects() if one.act in _WAYS_OUT and one.name not in ("condition", "end")]
    if exits != [Act.BREAK] or any(fails(one) or complains(one) for one in after):
        return None
    if any(isinstance(one, Command) and one.title == command.title and one.ok.users for one in after):
        return None  # It is asked once more.
    why = "when the attempts run out, the loop just ends"
    is_wanted = command.facts.kind not in _PREPARES
    return Loss(why, "fail after the last attempt", is_wanted=is_wanted, given={})


def _under_find(flow: Flow, command: Command) -> Loss | None:
    find = next(other for other in flow.commands if other.node is command.node)
    if ";" not in find.argv or {"-o", "-print", "-quit"}.intersection(find.argv[find.argv.index(";") :]):
        return None
    repair = "end `-exec` with `+`, or pipe `-print0` into `xargs -0 -r -n1`"
    return Loss("`find -exec .. \\;` ignores its command's status", repair, is_wanted=True, status=find.ok)


def _in_old_folder(change: Command) -> Loss | None:
    after = next((step for step in following(change) if isinstance(step, Command)), None)
    if after is None or change.region.scope is not Scope.PROCESS:
        return None
    return Loss("the substitution goes on in the old folder", "join the commands with `&&`", after, is_wanted=True)


def _in_background(flow: Flow, command: Command) -> Loss | None:
    later = [other for other in flow.commands if other.order > command.order and other.context is command.context]
    waits = waits_after(flow, command)
    jobs = (one for one in flow.commands if one.background and one.context is command.context)
    if _serves(command) or (waits and command.facts.kind != "check" and any(map(_serves, jobs))):
        return None  # To wait for a server is to wait until somebody stops it.
    if waits and any(other.facts.like == "kill" and other.order < waits[0].order for other in later):
        return None
    repair = 'keep each `$!`, and `wait "$pid"` for each in turn'
    if waits and (record := _status_file(command)) is not None:
        return _unwritten_status(flow, command, record)
    if waits and all(len(wait.argv) == 1 for wait in waits):
        return Loss("`wait` with no operand always succeeds", repair, waits[0], is_wanted=True, status=waits[0].ok)
    keeps_running = any("watch" in word or word == "-w" for word in command.argv)
    if waits and not any(_collects_each(flow, wait) for wait in waits):
        return Loss(
            "only the last job's status comes out of this wait", repair, waits[0], is_wanted=True, status=waits[0].ok
        )
    # A target that checks before it starts a server is no check itself.
    is_named = command.callee is None or names_a_verdict(command.title)
    is_checker = command.facts.kind == "check" and not is_script(command) and is_named
    if not waits and is_checker and command.fragment.role == "step" and not keeps_running:
        return Loss("nothing waits for a job that `&` starts", repair)
    return None


def _serves(job: Command) -> bool:
    return sounds_like("serving", " ".join(words_in(name_of(job))))


def _status_file(command: Command) -> Effect | None:
    written = (use.step for use in uses_of_code(command.ok, Supposition({command.ok: UNSURE})))
    return next((one for one in written if isinstance(one, Effect) and one.act is Act.WRITE), None)


def _unwritten_status(flow: Flow, command: Command, record: Effect) -> Loss | None:
    """Errexit ends the job before it saves its status, so all depends on what a missing file is taken for."""
    pattern = text_of(record.target).replace(HOLE, "*") if record.target else "*"
    tests = [one for one in flow.values[Op.EXISTS] if one.order > record.order and one.context is command.context]
    tests = [one for one in tests if fnmatchcase(pattern, text_of(one.inputs[0]).replace(HOLE, "*"))]
    if not tests or any(refusal(Supposition({test: False})) for test in tests):
        return None
    why = "`set -e` ends the job before its status is saved, and a missing file counts as a pass"
    return Loss(why, "count a missing file as a failure", tests[0], is_wanted=True, is_at_the_source=True)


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
    if not command.errexit_suspended or around is None or around is command.context.region:
        return None
    if around.scope is Scope.PROCESS:
        why = "`set -e` is off inside a subshell whose status is tested"
        return Loss(why, "join the commands with `&&`", is_wanted=True) if _is_heeded(flow, around) else None
    call = next((other for other in flow.commands if other.function is around), None)
    if call is None or not (refusal_without(call.ok) or is_tested(call.ok, "if")):
        return None
    why = f"`set -e` is off inside `{around.name}`, because its caller tests it"
    return Loss(why, "add `|| return` after the command", call, _counts_by_itself(command), status=call.ok)


def _is_heeded(flow: Flow, subshell: Region) -> bool:
    last = _last_command(subshell)
    return last is not None and refusal_without(last.ok) is not None


def _before_others(flow: Flow, command: Command) -> Loss | None:
    process = command.region.nearest(Scope.PROCESS) or command.context.region
    if _is_passed_over(command, process.leaves):
        return None
    last = _last_command(process)
    later = last if last is not None and last.order > command.order else None
    function = command.region.nearest(Scope.FUNCTION, Scope.PROCESS)
    call = next((other for other in flow.commands if other.function is function), None)
    is_asked = call is not None and _is_tested_by_caller(call)
    why = "only the last command's status counts"
    # Not `set -e`, which also stops at each `grep` that finds nothing.
    repair = f"add `{or_stop(command)}` after each command whose failure matters"
    status = call.ok if call and is_asked else command.context.ok if command.fragment.role == "step" else None
    return Loss(why, repair, later, is_asked and _counts_by_itself(command), status=status)


def _is_passed_over(command: Command, end: Effect | None) -> bool:
    """It never runs, or is the chore in `check; rc=$?; chore; exit $rc`."""
    if end is None or end.act is not Act.EXIT or end.name == "end" or end.value is None:
        return False
    code = plain(end.value)
    is_saved = code.op is Op.CODE and code.order < command.order
    return end.order < command.order or (is_saved and command.facts.kind == "script")


def _is_tested_by_caller(call: Command) -> bool:
    """A function that ends in `cmd || exit` has the status of `cmd`, but that test is its own."""
    branches = (use.step for use in uses(call.ok, as_status) if isinstance(use.step, Branch))
    return any(one.name in ("if", "||") and not (call.function and call.function.holds(one)) for one in branches)


def _last_command(region: Region) -> Command | None:
    return next((step for step in reversed(region.body) if isinstance(step, Command)), None)


def _is_read(flow: Flow, launcher: Call) -> bool:
    return any(any(uses(status)) for status in flow.values[Op.STATUS] if status.step is launcher)
