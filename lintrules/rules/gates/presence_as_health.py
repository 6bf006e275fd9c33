"""Something is called healthy because it exists.

A binary on the path may not start, a database file may be corrupt, and a process that is there may have hung hours ago.
The rule speaks when "healthy", "working" or "making progress" is printed or returned on the strength of `command -v`,
`shutil.which`, a file's existence, `pgrep`, `kill -0` or the like, with nothing run to find out. A container's health
check, or a function or script named as one, makes that claim by its result alone; the container's shows by default
only for a pid file, which is there even when the process has died. In the same way, a file's age does not
show that its content is "recorded" or "verified".

Exercise the thing, test the age of its heartbeat, or claim only what was found: "installed", "present", "running".

## Bad

```dockerfile Dockerfile
FROM python:3.12-slim
EXPOSE 8000
HEALTHCHECK CMD test -f gunicorn.pid || exit 1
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

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.ir.graph import Flow, Placed
from lintrules.sources.commands import PROCESS_SIGNS
from lintrules.sources.health.ages import claims_from_age
from lintrules.sources.health.claims import HealthClaim
from lintrules.sources.health.cues import may_speak_of_health
from lintrules.sources.nearness import followed_by

_CLAIM = (
    r"(?i:health|liveness|operational|function(?:ing|al)|progress|respon(?:sive|ding)|work(?:ing|s)\b"
    r"|running (?:fine|well|normally|properly|correctly|smoothly|ok)|good shape|serving |accepting )"
)
_PRESENCE = (
    *(r"which\(", r"exists\(", r"is_?(?:file|dir)\(", r"os\.access\(", r"os\.kill\(", r"\.poll\(\)", r"is_alive\("),
    "process_iter",
)

PYTHON_SIGNS = (
    *(followed_by(test, _CLAIM, 300) for test in _PRESENCE),
    followed_by(r"def \w*(?:health|liveness|working|functional|operational|progressing)", "|".join(_PRESENCE)),
    *(followed_by(word, "|".join(_PRESENCE), 80) for word in ("ealthy", "working", "operational")),
    followed_by(
        "mtime", "(?i:record|verif|valid|review|audit|approv|signed|document|logged|captur|complete|passed|intact)", 600
    ),
    *PROCESS_SIGNS,
)

_EVEN_IF = {
    "program": "a program of that name exists, even if it cannot start",
    "path": "a file exists, even if it is stale, empty or corrupt",
    "process": "a process exists, even if it has hung",
    "recency": "a file is recent, even if it is empty or was only touched",
}
_REPAIRS = {
    "program": 'run it on a small input and test the result, or say only "installed"',
    "path": 'use the file and test the result, test the age of a heartbeat, or say only "present"',
    "process": 'send it a real request under a time limit, test the age of its latest output, or say only "running"',
    "recency": "read the file, and test for the entry or the result that is claimed",
}


def hazards(flow: Flow) -> Iterator[Hazard]:
    if may_speak_of_health(flow):
        from lintrules.sources.health.presence import has_more_to_test, is_left_behind, unfounded_claims

        for sign, claim in unfounded_claims(flow):
            is_open = claim.check is not None and not has_more_to_test(sign)
            hazard = _hazard(sign.place, Likelihood.PRESUMED, "shows only that it exists", sign.thing, claim)
            if sign.place.fragment.role == "healthcheck" and not is_left_behind(sign):  # It claims nothing in words.
                hazard = hazard._replace(scenario=Reaches(SinkKind.SUCCEEDS))
            yield hazard._replace(assumes="more than its existence can be tested" * is_open)
    for test, claim in claims_from_age(flow):
        yield _hazard(test, Likelihood.LOCAL, "tests only the file's age", "recency", claim)


def _hazard(test: Placed, likelihood: Likelihood, label: str, thing: str, claim: HealthClaim) -> Hazard:
    return Hazard(
        Source(test, likelihood),
        Mark(test.span, label),
        Reaches(SinkKind.ALL_CLEAR),
        f'"{claim.word}" is reported because {_EVEN_IF[thing]}',
        Repair(_REPAIRS[thing]),
        () if claim.place.span.overlaps(test.span) else (Mark(claim.place.span, "the claim is made here"),),
    )
