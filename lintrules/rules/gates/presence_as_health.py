"""Something is called healthy because it exists.

A binary on the path may not start, a database file may be corrupt, and a process that is there may have hung hours ago.
The rule speaks when "healthy", "working" or "making progress" is printed or returned on the strength of `command -v`,
`shutil.which`, a file's existence, `pgrep`, `kill -0` or the like, with nothing run to find out. A container's health
check, or a function or script named as one, makes that claim by its result alone. That shows by default where the
container could be asked instead (it has a port or a socket, or runs a known server), where another service waits for it
to be healthy, or where the test always holds, as for process 1 or, outside a container's check, a program on the path.
Otherwise it needs `--strict`: for a worker or an image of tools, existence may be all that there is to test.

It is silent when the claim is "installed", "found" or "running", when the thing is also exercised, and when the age of
a heartbeat or the content of a status file is tested. A word in the message of a refusal claims nothing.

With `--strict` it also reports a gate that claims something of a file's content ("recorded", "verified") and tests
only its age, a health check that waits for a marker file such as `/tmp/ready`, and "all tools are working" after a list
of programs has only been looked up. It adds the log line of a script that only decides whether to start the process,
and a file that is looked for in a test, or just after a command that may have made it.

## Bad

```dockerfile Dockerfile
FROM python:3.12-slim
EXPOSE 8000
HEALTHCHECK CMD pgrep -x gunicorn || exit 1
```

```sh watch.sh
#!/usr/bin/env bash
if kill -0 "$1"; then
  echo "export is making progress"
fi
```

```python doctor.py
import shutil

print("converter:", "healthy" if shutil.which("ffmpeg") else "missing")
```

## Good

```dockerfile Dockerfile
FROM python:3.12-slim
EXPOSE 8000
HEALTHCHECK CMD python -c "import urllib.request as r; r.urlopen('http://localhost:8000/orders?limit=1', timeout=5)"
```

```sh watch.sh
#!/usr/bin/env bash
set -euo pipefail
recent=$(find exports -type f -mmin -10)
if [ -n "$recent" ]; then
  echo "export is making progress"
fi
```

```python doctor.py
import shutil
import subprocess

status = "missing"
if shutil.which("ffmpeg"):
    probe = subprocess.run(["ffmpeg", "-version"], capture_output=True, timeout=10)
    status = "healthy" if probe.returncode == 0 else "broken"
print("converter:", status)
```

## Recipe

Ask the service to do a piece of its real work, under a time limit, and look at the answer. That catches a server that
is down, one that hangs, one that answers with an error, and a proxy's page in place of the answer.

```sh healthcheck.sh
#!/bin/sh
# Usage: healthcheck.sh URL EXPECTED_TEXT [SECONDS]
answer=$(curl --fail --silent --show-error --max-time "${3:-5}" "$1") || exit 1
case $answer in
  *"${2:?expected text}"*) echo healthy ;;
  *) echo "unexpected answer from $1" >&2; exit 1 ;;
esac
```
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.ir.graph import Flow
from lintrules.knowledge.gates import mentions
from lintrules.rules.rule import Fault

PYTHON_SIGNS = (
    *("ealth", "EALTH", "liveness", "operational", "functioning", "WORKING", "making progress", "makes progress"),
    r"progress(?:ing|['\"])",
    r"respon(?:sive|ding)",
    r"work(?:ing|s)(?:\W*['\"]|\(| (?:fine|well|properly|correctly|normally)\b)",
    r"functional\W*['\"(]",
    r"running (?:fine|well|normally|properly|correctly|smoothly|ok)",
    "mtime",
)


def match(flow: Flow) -> Iterator[Fault]:
    fragment = flow.fragment
    text = f"{fragment.text.file.path.rpartition('/')[2]} {fragment.label} {fragment.text.content}"
    if fragment.role == "healthcheck" or mentions("health", text):
        from lintrules.rules.gates._health_claims import of_presence

        yield from of_presence(flow)
    if mentions("age", text):
        from lintrules.rules.gates._health_claims import of_age

        yield from of_age(flow)
