"""A check fails, and its status never reaches the caller.

Without `set -e` only the last command counts: in an Azure step, a `;` list in make or package.json, a Dockerfile
heredoc, and each round of a loop. A retry loop can run out of attempts and go on, and a flag that is set in
`list | while read` dies with the pipe's subshell. A bare `wait` and
`find -exec .. \\;` succeed whatever they ran. Calling a function from `if` or before `||` switches `set -e` off
throughout its body. In Python, `subprocess.run` and `pytest.main` do not raise, and `sys.exit(os.system(..))` turns
the usual wait status, 256, into 0.

The rule supposes that a test, linter or build fails, and speaks if the code then ends without failing or saying so.
A build, install or deployment counts if success is announced right after it, or if nothing later would trip over what
is missing. A step that drops several statuses for want of `set -e` gets one finding.

It is silent when the status is tested or saved, and when the failure is declared harmless by `|| true`, by the host
or by a comment.

With `--strict` it also reports downloads and project scripts, a `cd` whose failure is hidden inside a
substitution, a step other than a check that ends in `; true`, work whose failure a later command or step is likely to
show, retries of work other than a check in a function with no caller in sight, a linter run with `--fix`, a step or
script that says `set +e`, a loop over a list of one, a Python hook or helper whose job is not to check, and ordinary
scripts that never claim success.

## Bad

```make Makefile
test:
\tfor module in api cli; do go test ./$$module/...; done
```

```python run_tests.py
import subprocess

subprocess.run(["pytest", "tests"])
```

## Good

```make Makefile
test:
\tfor module in api cli; do go test ./$$module/... || exit 1; done
```

```python run_tests.py
import subprocess

subprocess.run(["pytest", "tests"], check=True)
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lintrules.analysis.effects import announces_success, fails_anyway
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, as_data, downstream, uses
from lintrules.flow.outcomes import Outcome, notice
from lintrules.flow.statuses import is_declared_optional, is_saved, is_tested, only_waits
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Region, Scope, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import WORK
from lintrules.rules.rule import Fault, Mark
from lintrules.rules.status import _losses as losses
from lintrules.rules.status._dropped import is_false_success, is_worth_a_look
from lintrules.rules.status._losses import Loss
from lintrules.rules.status._python_runners import python_faults
from lintrules.rules.status._stakes import (
    PROCESS_SIGNS,
    first_traces,
    name_of,
)
from lintrules.text import HOLE

PYTHON_SIGNS = (*PROCESS_SIGNS, r"pytest\.main", r"TextTestRunner", r"exit=False")

_WAYS_OUT = (Act.BREAK, Act.RETURN, Act.EXIT, Act.RAISE)


def match(flow: Flow) -> Iterator[Fault]:
    if flow.fragment.host == "markdown":
        return
    yield from python_faults(flow)
    yield from map(_idle_errexit_fault, dict.fromkeys(losses.idle_errexit(flow)))
    candidates = [command for command in flow.commands if _may_be_dropped(flow, command)]
    if not candidates or _has_error_trap(flow):
        return
    captures = {command: capture for capture in reversed(flow.captures) for command in capture.commands}
    # Several statuses that one list drops in the same way are one fault, with one repair.
    faults: dict[object, Fault] = {}
    for command in first_traces(candidates, lambda command: command.node):
        if command in captures:
            is_answer = any(use.role is not Role.PRINTED for use in uses(command.output))
            loss = None if is_answer else losses.inside_substitution(command, captures[command])
        else:
            loss = None if command.program == "cd" else _loss(flow, command)
        if loss is None or fails_anyway(command) or _never_ends(command) or is_declared_optional(flow, command):
            continue
        key = _repair(flow, command, loss)
        if (fault := _fault(flow, command, loss)) and (key not in faults or faults[key].strict > fault.strict):
            faults[key] = fault
    yield from faults.values()


def _repair(flow: Flow, command: Command, loss: Loss) -> object:
    """What has to change. One `set -e` mends a whole step, its loops too."""
    if flow.fragment.role != "step":
        return command
    if loss.for_want_of_errexit:
        return command.launcher
    return command if loss.certain else loss.help


def _idle_errexit_fault(subshell: Region) -> Fault:
    return Fault(
        Mark(subshell.span, "`set -e` does nothing in here"),
        "if anything but the last command fails, the result is still success: testing a subshell switches `set -e` off",
        "run it untested and read its status afterwards: `set +e; ( set -e; .. ); rc=$?; set -e`",
    )


def _never_ends(command: Command) -> bool:
    """An endless loop has no result to be wrong."""
    body = command.region.nearest(Scope.LOOP)
    is_while = body is not None and isinstance(body.branch, Loop) and body.branch.over is None
    return is_while and body is not None and not any(effect.act in _WAYS_OUT for effect in body.effects())


def _has_error_trap(flow: Flow) -> bool:
    """An ERR trap hears of every failure."""
    traps = (step.subject for step in flow.root.body if isinstance(step, Region) and step.name == "trap")
    return any(signals is not None and "ERR" in text_of(signals) for signals in traps)


def _may_be_dropped(flow: Flow, command: Command) -> bool:
    if command.understood or not (command.facts.kind in WORK or command.program == "cd" or _is_passed_in(command)):
        return False
    pipeline = command.pipeline
    if pipeline is not None and not pipeline.shell.pipefail and pipeline.stages[-1].command is not command:
        return False
    if pipeline is not None and any(stage.output.op in (Op.FILTER, Op.CUT) for stage in pipeline.stages[1:-1]):
        return False  # It is run again for a look at some of its output.
    if command.program == "cd" and command.ok.users:
        return False
    is_asserted = any(isinstance(user, Effect) and user.act is Act.ASSERT for user in command.ok.users)
    return not (is_asserted and command.region.nearest(Scope.PROCESS) is flow.root)


def _is_passed_in(command: Command) -> bool:
    """A Python helper that its own file calls runs whatever command line it is given."""
    function = command.region.nearest(Scope.FUNCTION)
    is_helper = function is not None and function.called and function.language == "python"
    return is_helper and command.argv[0] == HOLE and isinstance(command.launcher, Call)


def _loss(flow: Flow, command: Command) -> Loss | None:
    carriers = downstream(command.ok, as_data)
    # A later round of a loop may succeed, and then that is the loop's status.
    rounds = [value for value in carriers if value.op is Op.LOOPED and value.inputs[-1].detail == "done"]
    failure = Supposition({command.ok: Failed(1), **dict.fromkeys(rounds, True)})
    noticed = notice(flow, failure)
    overwritten = losses.overwritten_each_round(carriers)
    if overwritten is not None or (noticed is not None and noticed.outcome is Outcome.REFUSES):
        return overwritten
    if is_tested(command.ok) and (lost := losses.flag_lost_in_subshell(command)):
        return lost
    if _is_thought_of(command, carriers) or is_saved(flow, command.ok, failure) or _output_is_used(command):
        return None
    if command.facts.kind != "check" and any(_is_cheered(step) for step in command.ok.users):
        return None
    if noticed is not None:
        return losses.spent_retries(command) if noticed.outcome is Outcome.RETRIES else None
    return None if is_tested(command.ok, "if", "while") else losses.how_lost(flow, command, rounds)


def _is_thought_of(command: Command, carriers: Iterable[Value]) -> bool:
    """A `!` or a `||` of its own shows that the author expects it to fail at times."""
    return any(isinstance(user, Branch) and user.name == "||" for user in command.ok.users) or any(
        value.op is Op.NOT or (value.op is Op.OR and value.source is command.source and _encloses(value, command))
        for value in carriers
    )


def _is_cheered(step: object) -> bool:
    """`cmd && echo done` claims success only where there was some."""
    return isinstance(step, Branch) and step.name == "&&" and any(map(announces_success, step.arms[0].effects()))


def _encloses(outer: Value, command: Command) -> bool:
    return outer.language == "python" or bool(outer.node.start <= command.node.start < outer.node.end)


def _output_is_used(command: Command) -> bool:
    """The verdict is taken from what it printed. If Python does that, it is unchecked-process's business."""
    roles = {use.role for use in uses(command.output) if not only_waits(use)}
    return Role.VERDICT in roles or (isinstance(command.launcher, Call) and bool(roles - {Role.PRINTED}))


def _fault(flow: Flow, command: Command, loss: Loss) -> Fault | None:
    if not (is_worth_a_look(flow, command, loss) or _is_passed_in(command)):
        return None
    marks = [Mark(command.span, "this status is dropped")]
    if loss.where is not None:
        # A job's status is lost where it is waited for.
        marks.insert(0 if command.background else 1, Mark(loss.where.span, "this decides the status instead"))
    return Fault(
        marks[0],
        f"if {name_of(command)} fails, the result is still success: {loss.why}",
        loss.help,
        tuple(marks[1:]),
        strict=not is_false_success(flow, command, loss),
        subject=command.span,
    )
