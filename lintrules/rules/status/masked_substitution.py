"""A substitution loses a command's status, and its empty output then reads as fine.

`set -e` stops at `x=$(cmd)`, but not at `local x=$(cmd)`, `export x=$(cmd)`, `echo "$(cmd)"`, `for x in $(cmd)`,
`< <(cmd)` or make's `$(shell cmd)`. Without `set -e`, a plain assignment goes on too. The code then takes "no answer"
for "nothing found".

## Bad

```sh check-frozen.sh
#!/usr/bin/env bash
set -euo pipefail

check_frozen() {
  local edited=$(git diff --name-only origin/main -- migrations)
  if [ -n "$edited" ]; then
    echo "released migrations were edited: $edited" >&2
    exit 1
  fi
}

check_frozen
```

## Good

```sh check-frozen.sh
#!/usr/bin/env bash
set -euo pipefail

check_frozen() {
  local edited
  edited=$(git diff --name-only origin/main -- migrations)
  if [ -n "$edited" ]; then
    echo "released migrations were edited: $edited" >&2
    exit 1
  fi
}

check_frozen
```
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Gives, Hazard, Mark
from lintrules.analysis.statuses import is_read, is_tested
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.wording import name_of
from lintrules.ir.commands import Capture, Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow
from lintrules.repairs.declarations import count_the_status
from lintrules.sources.commands import PROCESS_SIGNS, can_fail, failure_of, first_traces, waits_after

PYTHON_SIGNS = PROCESS_SIGNS


def hazards(flow: Flow) -> Iterator[Hazard]:
    for capture in first_traces(flow.captures, lambda capture: capture.value.node):
        command = _answers(capture)
        if command is None or not _is_lost(flow, capture, command):
            continue
        source, scenario = failure_of(flow, command)
        is_plain = capture.holder == "assignment"
        # Other work is mostly put in a substitution for what it prints, and not to get it done.
        if source.likelihood is Likelihood.WORK or (is_plain and source.likelihood is Likelihood.QUERY):
            source = source._replace(likelihood=Likelihood.ROUTINE)
        loss = "the substitution gives empty output" if isinstance(scenario, Gives) else "the substitution hides it"
        yield Hazard(
            source,
            Mark(capture.value.span, f"the status of {name_of(command)} is lost here"),
            scenario,
            f"if {name_of(command)} fails, {loss}",
            partial(count_the_status, flow, capture),
            status=capture.ok if is_plain else (command.pipeline or command).ok,
            assumes="the shell has `set -e` off" * (is_plain and command.options_unsure),
            subject=command.span,
        )


def _answers(capture: Capture) -> Command | None:
    """The last command that can fail, or the one that starts its pipeline."""
    fallible = [
        command for command in capture.commands if can_fail(command) and command.context is capture.value.context
    ]
    return None if not fallible else fallible[0] if fallible[-1].pipeline else fallible[-1]


def _is_lost(flow: Flow, capture: Capture, command: Command) -> bool:
    if is_tested(command.ok, "if", "||", "while", "&&") or is_read(command.ok):
        return False
    if capture.holder == "process":
        return not any(wait.options.operands for wait in waits_after(flow, capture.value))
    if capture.holder != "assignment":
        return True
    # An assignment passes the status on, unless a pipe inside has lost it first.
    return not capture.shell.errexit and Supposition({command.ok: Failed(1)}).truth(capture.ok) is False
