"""A process name stands in for "nothing is running".

`pgrep cargo` finds cargo. It does not find the linker that cargo left behind, an editor with unsaved work or a
colleague's job, and a shutdown or an `rm -rf` ends those too. The rule speaks when the absence of a name, by `pgrep`,
`pidof`, `ps | grep` or psutil, clears the way for a step that destroys more than that name covers. To list every
process and excuse some by name is little better, as anything can be called that. A test that only waits its turn to
start the program, or sees that it has stopped, clears the way for nothing else.

It also speaks when the pattern's answer is fixed in advance:

- Linux keeps 15 characters of a process's name, so a longer name never matches without `-f`.
- `pgrep -f` inside `sh -c`, `ssh`, a Makefile or `shell=True` finds the shell whose command line holds the pattern,
  and `ps aux | grep` finds the `grep`.

## Bad

```sh compact.sh
#!/usr/bin/env bash
set -euo pipefail
if pgrep -x cargo >/dev/null; then
  echo "a build is running; skipping"
  exit 0
fi
wsl.exe --shutdown
```

```python reset_index.py
import shutil
import subprocess
import sys

if subprocess.run(["pgrep", "-x", "widgets-search-indexer"]).returncode == 0:
    sys.exit("stop the indexer first")
shutil.rmtree(sys.argv[1])
```

## Good

```sh compact.sh
#!/usr/bin/env bash
set -euo pipefail
own=$(ps -o sid= -p $$)
others=$(ps -e -o sid=,args= | awk -v own="$own" '$1 > 1 && $1 != own + 0')
if [ -n "$others" ]; then
  echo "still running: $others"
  exit 0
fi
wsl.exe --shutdown
```

```python reset_index.py
import fcntl
import shutil
import sys

# The indexer holds this lock for as long as it runs.
with open(f"{sys.argv[1]}.lock", "a") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    shutil.rmtree(sys.argv[1])
```

## Recipe

List every process, subtract those that the task owns, and refuse on any remainder. Ownership is a session id together
with the start time of the session's leader, because ids are used again. Record it when the task starts: by the time it
exits, the leader may be gone. Start each task under `setsid`, so that the session is its own.

```sh idle.sh
#!/usr/bin/env bash
# idle.sh own >> FILE     at the start of each task: records this session
# idle.sh check FILE      exits 0 if only recorded sessions run, 1 if others do, 2 if it cannot tell
set -euo pipefail
trap 'exit 2' ERR
if [ "$1" = own ]; then
  leader=$(ps -o sid= -p $$)
  LC_ALL=C ps -o sid=,lstart= -p $((leader))
  exit
fi
processes=$(LC_ALL=C ps -e -o pid=,sid=,lstart=,args=)
test -n "$processes"
others=$(awk '
  FILENAME != "-" { recorded[$1, $2 $3 $4 $5 $6]; next }
  $1 == $2 && ($2, $3 $4 $5 $6 $7) in recorded { owned[$2] }
  $2 != 0 { session[$0] = $2 }  # Kernel threads have no session.
  END { for (process in session) if (!(session[process] in owned)) print process }
' "$2" - <<<"$processes")
if [ -n "$others" ]; then
  printf 'still running:\\n%s\\n' "$others"
  exit 1
fi
```

Record the sessions of the system's own services in the same way, at boot. A session whose leader has exited can no
longer be proved to be yours, so it counts as a remainder.
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.verdicts import tells_apart
from lintrules.analysis.wording import shown
from lintrules.ir.graph import Flow
from lintrules.knowledge.gates import process_name_length
from lintrules.sources.commands import PROCESS_SIGNS
from lintrules.sources.processes.probes import Probe, probes_in

PYTHON_SIGNS = ("process_iter", *PROCESS_SIGNS)

_OWNERSHIP = (
    "list every process, subtract those that this task owns, and go on only if none is left "
    "(`honestlint explain pattern-gate` has the recipe); or hold a lock that every user holds"
)


def hazards(flow: Flow) -> Iterator[Hazard]:
    for probe in (one for one in probes_in(flow) if one.pattern is not None and one.is_named):
        from lintrules.sources.processes.destruction import cleared_by

        present, absent = Supposition(probe.present), Supposition(probe.absent)
        destruction = cleared_by(flow, probe, present, absent)
        if (fixed := _fixed_answer(flow, probe)) and tells_apart(present, absent):
            label, message, advice = fixed
            yield Hazard(
                Source(probe.place, Likelihood.CERTAIN),
                Mark(probe.place.span, label),
                Reaches(SinkKind.GATE_PASSES),
                message,
                Repair(advice if destruction is None else f"{advice}; better, {_OWNERSHIP}"),
                () if destruction is None else (Mark(destruction.effect.span, "this is what it guards"),),
            )
        elif destruction is not None:
            pattern = shown(probe.pattern or "")
            message = f"only `{pattern}` is looked for, but the step that follows destroys {destruction.ends}"
            if probe.excuses:
                message = (
                    f"any process called `{pattern}` is excused, whoever owns it, and then destroyed with the rest"
                )
            is_wide = destruction.is_wide and not probe.excuses
            yield Hazard(
                Source(probe.place, Likelihood.PRESUMED if is_wide else Likelihood.LOCAL),
                Mark(probe.place.span, "knows processes only by name"),
                Reaches(SinkKind.DESTROYS, destruction.effect),
                message,
                Repair(_OWNERSHIP),
                (Mark(destruction.effect.span, "this runs whatever else is at work"),),
                origin=destruction.effect.span,
            )


def _fixed_answer(flow: Flow, probe: Probe) -> tuple[str, str, str] | None:
    """The label, the message and the repair."""
    from lintrules.sources.processes.blind_spots import OWN_SCRIPT, overlong_name, what_it_finds_of_itself

    if (name := overlong_name(probe)) is not None:
        kept = name.strip("^$").replace("\\", "")[: process_name_length()]
        message = (
            f"Linux keeps {len(kept)} characters of a process's name, so `{shown(name)}` always reads as not running"
        )
        return "never matches", message, f"look for `{kept}`"
    if (own := what_it_finds_of_itself(flow, probe)) is None:
        return None
    pattern, advice = probe.pattern or "", "hold a lock instead: `exec 9>LOCK; flock -n 9 || exit 0`"
    if own != OWN_SCRIPT:
        advice = "write the pattern so that it does not match its own text"
        advice += (
            f": `'{shown(f'[{pattern[:1]}]{pattern[1:]}')}'`" if pattern[:1].isalnum() and "|" not in pattern else ""
        )
    return "always matches", f"the pattern matches {own}, so the process always reads as running", advice
