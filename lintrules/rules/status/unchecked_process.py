"""Python takes a process's output as the answer, and nobody reads its return code.

A process that fails usually prints nothing to standard output. Unless the code looks at the return code, that silence
reads as "no changes", "no findings" or 0. The same goes for helpers, `Popen` chains, `os.popen` and
`subprocess.getoutput`. It shows by default where something is deleted or a failed dump is kept.

## Bad

```python check_changelog.py
# This one needs --strict.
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

`--fix --unsafe-fixes` adds `check=True` where any code but 0 is an error, and no handler would catch the exception.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Fails, Gives, Hazard, Mark, Repair, Source
from lintrules.analysis.uses import uses
from lintrules.analysis.wording import name_of
from lintrules.ir.graph import Flow, Scope
from lintrules.repairs.checking import check_the_process
from lintrules.sources.commands import (
    PROCESS_SIGNS,
    can_fail,
    first_traces,
    likelihood_of_no_answer,
    likelihood_of_work,
)
from lintrules.sources.launches import Launch, launches

PYTHON_SIGNS = PROCESS_SIGNS


def hazards(flow: Flow) -> Iterator[Hazard]:
    checked = {launch: launch.is_checked for launch in launches(flow)}
    checked_elsewhere = {launch.call.node for launch in checked if checked[launch]}
    for launch in first_traces((one for one in checked if not checked[one]), lambda one: one.call.node):
        if not launch.is_read or not (can_fail(launch.command) or launch.command.facts.like == "grep"):
            continue
        # Where some callers of a helper do check, the fault is with the one that does not.
        helper = launch.call.region.nearest(Scope.FUNCTION) if launch.call.node in checked_elsewhere else None
        source, scenario = _failure(launch)
        loss = "its empty output is taken for the answer" if any(uses(launch.stdout)) else "nothing notices"
        yield Hazard(
            source,
            Mark((helper or launch.call).span, "its return code is never read"),
            scenario,
            f"if {name_of(launch.command, 'the process')} fails, {loss}",
            Repair("test the return code here too, as other callers do")
            if helper
            else partial(check_the_process, flow, launch.call),
        )


def _failure(launch: Launch) -> tuple[Source, Fails | Gives]:
    command = launch.command
    signs = {launch.stderr: "error"}
    if command.facts.kind == "dump":
        return Source(command, likelihood_of_work(command)), Fails({**signs, launch.stdout: ""})
    likelihood = likelihood_of_no_answer(command)
    # To take the output and leave the status is a habit, and mostly a chosen one.
    if likelihood in (Likelihood.QUERY, Likelihood.SCRIPT):
        likelihood = Likelihood.PROBE
    return Source(command, likelihood), Gives({launch.stdout: ""}, signs)
