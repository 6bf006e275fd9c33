"""`$?` or `PIPESTATUS` is read after something else has overwritten it.

Every command sets `$?`: an `echo`, an assignment, `local`, a test, and an `if` whose condition failed. Inside
`if ! cmd; then` and after `cmd || true` it is 0. `PIPESTATUS` lasts only until the next command, and does not reach
out of `eval` or `$(..)`. In `sh -c "cmd; exit $?"` the outer shell expands it before `cmd` has run.
In an `EXIT` trap it is the script's status only until the first command. zsh, dash and Task's shell have no
`PIPESTATUS` at all.

## Bad

```sh build.sh
#!/usr/bin/env bash
if ! make all; then
  code=$?
  echo "the build exited $code" >&2
  exit "$code"
fi
```

## Good

```sh build.sh
#!/usr/bin/env bash
make all || {
  code=$?
  echo "the build exited $code" >&2
  exit "$code"
}
```
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Source
from lintrules.analysis.statuses import sink_of_code
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Value
from lintrules.repairs.saving import save_the_status
from lintrules.sources.commands import PROCESS_SIGNS
from lintrules.sources.overwrites import Overwrite, is_bare_exit, stale_reads

PYTHON_SIGNS = PROCESS_SIGNS


def hazards(flow: Flow) -> Iterator[Hazard]:
    for code, found in stale_reads(flow):
        yield _hazard(flow, code, found)


def _hazard(flow: Flow, code: Value, found: Overwrite) -> Hazard:
    read = "a bare `exit`" if is_bare_exit(code) else f"`{code.name}`"
    related = [] if found.by is code else [Mark(found.by.span, "this overwrites it")]
    if found.meant is not None:
        related.append(Mark(found.meant.span, "this failure is not seen"))
    if found.is_absent:
        at, message = "this is empty", f"{found.what} has no `PIPESTATUS`, so the failure of a stage is not seen"
    else:
        at = "read too late"
        message = f"{read} here has the status of {found.what}, so the earlier failure reads as something else"
    no_output = {found.meant.reply: ""} if isinstance(found.meant, Command) else {}
    return Hazard(
        Source(code, Likelihood.CERTAIN),
        Mark(code.span, at),
        Reaches(sink_of_code(code), signs=no_output),
        message,
        lambda shown: save_the_status(flow, code, found),
        tuple(related),
        subject=(found.meant or code).span,
    )
