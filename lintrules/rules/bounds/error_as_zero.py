"""A measurement that failed becomes `0`, `[]` or `""`, and that is trusted as "there are none".

Zero is a real answer, and usually the best one: no alerts, no open incidents, nothing left to keep. Code that gives the
same answer when it could not ask passes its checks during an outage, or after a token expires, and nobody finds out.
If it writes the result back, it replaces the record that it could not read: one stray comma in a settings file, and
the next save leaves only the new entry.

The zero may come from `|| echo 0`, `|| true`, `${n:-0}` or an `except` clause. It may also be read off an error reply
by `length`, `// 0` or `.get(key, [])`, after `curl` without `-f` or `requests` without `raise_for_status()`.
A folder that cannot be listed counts as a failure, and a generator that returns before its first item as `[]`.
It counts as one term of a sum or one part of a keep-list, and beside an error field that nothing reads. `--strict`
adds a `False`, or a word such as `unknown`, that is only ever compared with real answers.

A write-back is found whatever stands in for the data, also where one method loads and another saves. It is safe if
only a missing file is forgiven, a copy is made first, or a flag holds the save back. Caches and counters are left
alone. A file shows only with `--strict` if its name suggests a program's own state, or nothing of a person's data.

## Bad

```sh alerts.sh
#!/usr/bin/env bash
set -euo pipefail

open=$(gh api 'repos/acme/shop/dependabot/alerts?state=open' --jq length || echo 0)
if [ "$open" -gt 0 ]; then
  echo "There are open alerts" >&2
  exit 1
fi
echo "No open alerts"
```

```sh incidents.sh
#!/usr/bin/env bash
# This one needs --strict.
set -euo pipefail

incidents=$(curl -sS "$STATUS_URL" | jq '.incidents | length')
echo "Total incidents: $incidents"
```

```python prune.py
import json
import os
from pathlib import Path
from urllib.request import urlopen


def live_previews():
    try:
        return json.load(urlopen(os.environ["PREVIEWS_URL"]))
    except OSError:
        return []


live = live_previews()
for preview in Path("previews").iterdir():
    if preview.name not in live:
        preview.unlink()
```

```python register.py
import json
import sys
from pathlib import Path

path = Path("settings.json")
try:
    settings = json.loads(path.read_text())
except (OSError, ValueError):
    settings = {}
settings[sys.argv[1]] = True
path.write_text(json.dumps(settings))
```

```sh register.sh
#!/usr/bin/env bash
settings=$(jq . settings.json 2>/dev/null || echo '{}')
jq --arg name "$1" '.[$name] = true' <<<"$settings" >settings.json
```

## Good

```sh alerts.sh
#!/usr/bin/env bash
set -euo pipefail

open=$(gh api 'repos/acme/shop/dependabot/alerts?state=open' --jq length) || exit
if [ "$open" -gt 0 ]; then
  echo "There are open alerts" >&2
  exit 1
fi
echo "No open alerts"
```

```sh incidents.sh
#!/usr/bin/env bash
set -euo pipefail

reply=$(curl -fsS "$STATUS_URL") || exit
incidents=$(jq -en 'input | .incidents | arrays | length' <<<"$reply") || exit
echo "Total incidents: $incidents"
```

```python prune.py
import json
import os
from pathlib import Path
from urllib.request import urlopen

live = json.load(urlopen(os.environ["PREVIEWS_URL"]))
for preview in Path("previews").iterdir():
    if preview.name not in live:
        preview.unlink()
```

```python register.py
import json
import sys
from pathlib import Path

path = Path("settings.json")
try:
    settings = json.loads(path.read_text())
except FileNotFoundError:
    settings = {}
settings[sys.argv[1]] = True
path.write_text(json.dumps(settings))
```

```sh register.sh
#!/usr/bin/env bash
settings='{}'
if [ -e settings.json ]; then
  settings=$(jq . settings.json) || exit
fi
jq --arg name "$1" '.[$name] = true' <<<"$settings" >settings.json
```
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lintrules.analysis.hazard import Gives, Hazard, Mark, Repair, Source
from lintrules.analysis.wording import name_of, shown
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Flow, Op
from lintrules.ir.values import likely_text
from lintrules.sources.commands import first_traces, or_stop
from lintrules.sources.fallbacks.zeros import candidates
from lintrules.text import HOLE

if TYPE_CHECKING:
    from lintrules.sources.fallbacks.failures import Failure
    from lintrules.sources.fallbacks.fallback import Fallback
    from lintrules.sources.fallbacks.loads import Load

_ZERO = r"""(?:0|\[\]|\{|""|''|\(\)|None|set\(|list\(|dict\()"""
_LOAD = r"try:(?:[^\n]*\n){1,4}?[^\n]*?(?:open|loads?|read_?\w*|validate_json|get_(?:object|item|parameter))\("
PYTHON_SIGNS = (
    rf"except\b[^\n]*:(?:[^\n]*\n){{0,8}}?[^\n]*?(?:\bpass\b|(?:return |= ?|append\()\(?{_ZERO})",
    r"return\r?\n(?:[^\n]*\n){0,12}?\s*yield\b",
    _LOAD,
    r"loads?\((?:[^\n]*\n){1,2}?[^\n]*?isinstance\(\w+, (?:dict|list)",
    r"try:\s+\w+[.\[]\S+ = ",
    r"def \w*(?:exists?|has_|contains|(?<![a-z])is_)\w*\((?:[^\n]*\n){1,12}?\s*except\b",
    r"= (?:\[\]|\{\}|set\(\)|0)\n\s*try:",
    r"= set\(\)\n(?:[^\n]*\n){1,3}?\s*try:",
    r"suppress\(",
    r"return_exceptions",
    r"\.json\(\)",
    r"status_code",
    r"requests\.",
    r"sys\.stdin",
    r"subprocess",
    r"os\.(?:system|popen)",
)
PYTHON_SEQUELS = {_LOAD: r"(?:dump|write_\w+|_write\w*|\.write|put_object)\("}
_CAUSES = {
    "parse": "if {it} does not parse, the code goes on without its content",
    "read": "if {it} cannot be read, the code goes on without its content",
    "access": "if access to {it} fails, the code goes on without its content",
    "type": "if {it} holds data of another type, the code goes on without it",
    "part": "a part of {it} that does not parse is skipped",
}


def hazards(flow: Flow) -> Iterator[Hazard]:
    yield from _write_backs(flow)
    yield from _zeros(flow)


def _write_backs(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.fallbacks.loads import likelihood_of_loss, replaced_loads

    for load in replaced_loads(flow):
        read, likelihood = load.unread.read, likelihood_of_loss(load)
        if likelihood is None:
            continue
        yield Hazard(
            Source(read, likelihood),
            Mark(load.place.span, "the failure is set aside here"),
            load.unread,
            _CAUSES[load.cause].format(it=_what_is_read(load)),
            Repair(_advice_on(load)),
            related=(Mark(read.span, "this can fail"),),
            subject=read.span,
            origin=id(read.node),
            assumes=_assumption(read),
        )


def _zeros(flow: Flow) -> Iterator[Hazard]:
    for step in first_traces(candidates(flow), lambda step: step.node):
        from lintrules.sources.fallbacks.absences import absences_of
        from lintrules.sources.fallbacks.failures import failures_of
        from lintrules.sources.fallbacks.fallback import fallbacks_of, likelihood_with

        for failure in failures_of(step):
            for fallback in fallbacks_of(failure) or absences_of(flow, failure):
                yield Hazard(
                    Source(failure.step, likelihood_with(fallback, failure)),
                    Mark(fallback.place.span, f"the failure becomes {fallback.shown} here"),
                    Gives(fallback.given, {**failure.signs, **failure.data}),
                    f"{_cause(failure)} reads as {fallback.shown}",
                    Repair(_advice(failure, fallback)),
                    related=(Mark(failure.step.span, "this can fail"),),
                    assumes=failure.assumes,
                    subject=failure.step.span,
                    origin=id(failure.step.node),
                )


def _what_is_read(load: Load) -> str:
    path = load.unread.path
    name = likely_text(path).rpartition("/")[2] if path else HOLE
    return ("the file" if path else "the record") if HOLE in name or not name else f"`{shown(name)}`"


def _assumption(read: Effect) -> str:
    is_in_library = read.language == "shell" and read.fragment.role == "library"
    return "the caller has not set -e" if is_in_library and not read.region.is_in_called_code() else ""


def _advice_on(load: Load) -> str:
    read = load.unread.read
    if load.cause == "part":
        return "write back what could not be parsed as it was, or stop before the write"
    if load.unread.path is None:
        return "start from nothing only if the answer is that there is no such record, and stop on any other failure"
    if read.language == "python":
        return "start from nothing only if the file is missing; otherwise raise, or rename the file before going on"
    return f"start from nothing only if `[ ! -e FILE ]`; otherwise stop when it cannot be read, with `{or_stop(read)}`"


def _cause(failure: Failure) -> str:
    step = failure.step
    name = "the request" if isinstance(step, Call) and request_of(step) else name_of(step)
    if isinstance(step, Call) and step.understood and not request_of(step):
        return "a folder that cannot be listed" if step.result.op is Op.PATHS else "missing or malformed input"
    if failure.kind == "status" and isinstance(step, Command) and step.facts.kind == "check":
        return f"a crash of {name}"
    return f"an error reply to {name}" if failure.kind == "reply" else f"a failure of {name}"


def _advice(failure: Failure, fallback: Fallback) -> str:
    from lintrules.sources.fallbacks.failures import accepts_error_status, gathers_errors

    step = failure.step
    if isinstance(step, Call) and gathers_errors(step):
        return "drop `return_exceptions=True`, or count the failures and report them with the result"
    if failure.kind == "exception":
        return "let the exception through, or catch only the one that means there is nothing"
    if not isinstance(step, Command):
        return "call `raise_for_status()` on the response before reading it, and single out 404 if that means none"
    if fallback.place.language == "python":
        return "pass `check=True`, or raise when `returncode` is not one that the program gives for an answer"
    stop, name = or_stop(step), name_of(step, "command").strip("`")
    if accepts_error_status(step):
        return f"fetch first and stop on an error status, with no default: `reply=$(curl -fsS ...) {stop}`"
    if step.facts.kind == "check":
        return f"require the result itself, with no default: `n=$(jq -en 'input.total | numbers' report.json) {stop}`"
    stages = step.pipeline.stages[1:] if step.pipeline else ()
    if any(stage.command and stage.command.facts.like == "grep" for stage in stages):
        return f"run it apart, so that only grep's status is excused: `found=$({name} ...) {stop}`"
    return f"stop when it fails, as in `found=$({name} ...) {stop}`, or fall back on `unknown` and test for it"
