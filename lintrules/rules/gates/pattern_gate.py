"""A process name stands in for "nothing is running".

`pgrep cargo` finds cargo. It does not find the linker that cargo left behind, an editor with unsaved work or a
colleague's job, and a shutdown or an `rm -rf` ends those too. The rule speaks when the absence of a name, by `pgrep`,
`pidof`, `ps | grep` or psutil, clears the way for a step that destroys more than that name covers.

It also speaks when the pattern's answer is fixed in advance:

- Linux keeps 15 characters of a process's name, so a longer name never matches without `-f`.
- `pgrep -f` inside `sh -c`, `ssh`, a Makefile or `shell=True` finds the shell whose command line holds the pattern,
  and `ps aux | grep` finds the `grep`, unless `ps` runs in a container.

It is silent when the step destroys nothing, as in start-if-not-running, when it only clears away a stale pid file,
lock or socket, and when a lock, `lsof` or `fuser` guards it as well. A package manager's locks are another matter, as
many programs take them: removing one shows by default after a look for one name, and with `--strict` after several.

With `--strict` it also reports a gate that lists every process and excuses some by name, which anything can be called,
the removal of a single file or of a folder named after the program, and a `prune` without `--all` or `--volumes`.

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

from lintrules.ir.graph import Flow
from lintrules.rules.rule import Fault

PYTHON_SIGNS = ("pgrep", "pidof", "pkill", "killall", "process_iter", r"""ps(?<=['"]ps)['" ]""")

_FINDERS = ("pgrep", "pkill", "pidof", "killall", "ps")


def match(flow: Flow) -> Iterator[Fault]:
    if any(command.program in _FINDERS for command in flow.commands) or "psutil" in flow.fragment.text.content:
        from lintrules.rules.gates import _process_names

        yield from _process_names.faults(flow)
