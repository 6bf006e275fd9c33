"""Python takes a process's output as the answer, and nobody reads its return code.

A process that fails usually prints nothing to standard output. Unless the code looks at the return code, that silence
reads as "no changes", "no findings" or 0. The output is followed through helpers, `Popen` chains, `os.popen` and
`subprocess.getoutput`.

It speaks when empty output passes a gate, deletes something, skips work, overwrites a file, or is counted, listed or
published as a result. It is silent when any caller reads the return code or standard error, when empty output fails
anyway (`json.loads("")`, a required match), and when the output is thrown away, kept as a log or only a label.

Programs that hardly fail or whose status is itself an answer
(`pgrep`, `git rev-parse`), probes of what is installed, a next step chosen by the error message, a clean-up that is
merely skipped, a server that is kept open on a pipe, and other weak uses show only under `--strict`. So do a call that
tells a helper `check=False`, and one followed by a run of the same program whose empty output stops the code. A
program that hardly fails is strict too when its next run has its status read, and so is a script whose two streams each
go to a file, as a record of the run.

In tests, a finding shows by default only where a crash of the program under test passes a check, and no caller of the
same helper reads the return code. Elsewhere in a suite, other cases will show that the program is broken.

`--fix --unsafe-fixes` adds `check=True` where any code but 0 is an error, and no handler would catch the exception.

## Bad

```python check_changelog.py
import subprocess
import sys

diff = subprocess.run(["git", "diff", "--name-only", "origin/main"], capture_output=True, text=True)
changed = diff.stdout.splitlines()
if changed and "CHANGELOG.md" not in changed:
    sys.exit("add a changelog entry")
print("the changelog is in order")
```

## Good

```python check_changelog.py
import subprocess
import sys

diff = subprocess.run(["git", "diff", "--name-only", "origin/main"], capture_output=True, text=True, check=True)
changed = diff.stdout.splitlines()
if changed and "CHANGELOG.md" not in changed:
    sys.exit("add a changelog entry")
print("the changelog is in order")
```
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lintrules.findings import Fix
from lintrules.ir.graph import Flow, Region, Scope
from lintrules.rules.rule import Fault, Mark
from lintrules.text import HOLE

if TYPE_CHECKING:
    from lintrules.flow.failures.launches import Launch
    from lintrules.flow.failures.silence import Harm

PYTHON_SIGNS = ("subprocess", "popen")


def match(flow: Flow) -> Iterator[Fault]:
    if not (flow.calls and flow.commands):
        return
    from lintrules.flow.failures.context import is_declared_advisory
    from lintrules.flow.failures.launches import launches
    from lintrules.flow.failures.silence import harm_of_silence, is_met_again

    heeded = {launch: launch.is_heeded for launch in launches(flow)}
    heeded_elsewhere = {launch.call.node for launch in heeded if heeded[launch]}
    faults: dict[object, Fault] = {}
    for launch in (launch for launch in heeded if not heeded[launch]):
        # Where some callers of a helper do check, the fault is with the one that does not.
        helper = launch.call.region.nearest(Scope.FUNCTION) if launch.call.node in heeded_elsewhere else None
        place = helper or launch.call
        known = faults.get(place.node)
        if (known is None or known.strict) and (harm := harm_of_silence(flow, launch)):
            fault = _fault(flow, launch, harm, helper)
            faults[place.node] = fault._replace(strict=fault.strict or is_met_again(flow, launch, heeded))
    yield from (fault for fault in faults.values() if not is_declared_advisory(flow, fault.at.span))


def _fault(flow: Flow, launch: Launch, harm: Harm, helper: Region | None) -> Fault:
    command = launch.command
    name = "the process" if HOLE in command.title or command.facts.interpreter else f"`{command.title}`"
    advice, fix = (
        _repair(flow, launch) if helper is None else ("test the return code here too, as other callers do", None)
    )
    return Fault(
        at=Mark((helper or launch.call).span, "its return code is never read"),
        message=f"if {name} fails, {harm.result}",
        help=advice,
        related=(Mark(harm.place.span, "its output is trusted here"),),
        strict=not harm.is_certain or _is_covered(flow, launch, harm, helper),
        fix=fix if harm.is_certain else None,
    )


def _is_covered(flow: Flow, launch: Launch, harm: Harm, helper: Region | None) -> bool:
    """In a suite, other cases show up a broken program, unless none that runs it this way reads its status."""
    from lintrules.analysis.setting import is_in_test

    facts = launch.command.facts
    if not is_in_test(flow, launch.call):
        return helper is not None and facts.steady
    return helper is not None or not harm.is_pass or facts.kind == "query"


def _repair(flow: Flow, launch: Launch) -> tuple[str, Fix | None]:
    from lintrules.repairs.checking import has_answers, pass_check

    call = launch.call
    if has_answers(flow, call) and call.method not in ("popen", "getoutput", "getstatusoutput"):
        return "test `returncode`: fail on any code that is not one of this tool's answers, usually 0 and 1", None
    if has_answers(flow, call):
        return "use `subprocess.getstatusoutput`, and fail on any status that is not one of this tool's answers", None
    if call.method in ("popen", "getoutput"):
        return "use `subprocess.check_output(command, shell=True, text=True)`, which raises if the command fails", None
    if call.method == "getstatusoutput":
        return "test the status, the first of the two results, before using the output", None
    if call.method != "run":
        return "once the process has ended, raise or exit unless its `returncode` is 0", None
    return "pass `check=True`, or test `returncode` first", pass_check(flow, call)
