"""A measurement that failed becomes `0`, `[]` or `""`, and that is trusted as "there are none".

Zero is a real answer, and usually the best one: no alerts, no open incidents, nothing left to keep. Code that gives the
same answer when it could not ask passes its checks during an outage, or after a token expires, and nobody finds out.

It speaks when a failure becomes a zero through

- `|| echo 0`, `|| n=0`, `|| true` on captured output, or a default such as `${n:-0}` after a command that may fail;
- `|| echo '[]' > report.json` after the command that was to write that report;
- an error reply that reaches `length`, `// 0`, `.[].id?` or `.get(key, [])`, as from `curl` without `-f` or `requests`
  without `raise_for_status()`;
- an `except`, or a branch on the status code, the return code or an exception from `gather`, that supplies it;

and the zero then passes a check, ends a wait, gives an all-clear, skips work, creates or deletes something, is
written back over the record that could not be read, or is published as a number.

It is silent when zero fails the check or only means "try again", when the fallback is a sentinel such as `unknown` or
is recorded in a flag, when the error stops the code at a jq filter such as `.items[]`, and when only "not found" is
caught. It also leaves alone counter files, the lookup of a single name or id, and a zero that is the cautious answer:
no approvals, no access, nothing to clean up.

By default it also needs a sign that the failure is likely and that the zero misleads. The rest is strict only:

- **The source** is a server, a database, a checker or its report. A local file or an unknown script is default only if
  a zero that is written for it passes a check, or empties a list of things to keep.
- **Nothing vouches for it.** It is strict only if the same source is also asked where a failure stops the code or
  draws a complaint, or a report's checker had to succeed. A server's zero that passes a check, ends a wait or changes
  something stays default.
- **For git**, it is `diff`, `status` or `ls-files`, or commits that are themselves tested. A revision that is already
  verified is strict only, and so are a diff of the work tree and commits that only skip work, set a flag or are
  printed.
- **The revision may be missing.** Strict only are `origin/...`, `HEAD~1` and a commit's id after a checkout with
  `fetch-depth: 0` (but not a push's `before`), and a spelled-out `origin/main` after a script's own `git fetch`.
- **A printed number** counts trouble, such as errors or alerts, or is the code's whole result. One line of a status
  display, progress, and a zero beside the reply's error are strict only.
- **The failure cannot mean "none"**, as it can for `git show` of a new file, `git ls-remote` of one ref,
  `docker inspect`, or a silenced local program before a deletion. A `|| true` after a project's script and `grep` is
  taken to be grep's, unless a check then passes or something is changed.
- **The failure is unseen.** It is strict only if it is logged (unless a check then passes or data is lost),
  captured with `2>&1` to be searched, replaced from another source, or handed to a function out of sight.
- **Nobody chose it**, in a comment or docstring that says best effort or fail open, or in an agent's stop hook.
- **An all-clear vouches for something.** "No data" does not, nor does finding nothing to clean up.
- **A change does harm.** Strict only are a deletion outside a loop that has its own `|| true`, one that follows further
  tries, that of a copy which the code made, a second comment where the first was not found, and an `apply`, `install`,
  `upload` or `PUT` with the tool that found the thing missing.
- **A wait must finish.** It is strict only if the code goes on anyway after a fixed number of rounds.
- **What follows matters.** Strict only are another query, creating something by name (which is refused if it exists),
  tidying up, a lost warning, a baseline taken before a wait, and work that needs one particular answer.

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
set -euo pipefail

incidents=$(curl -sS "$STATUS_URL" | jq '.incidents | length')
echo "Open incidents: $incidents"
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
echo "Open incidents: $incidents"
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
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.flow.fallbacks.zeros import candidates
from lintrules.ir.graph import Flow
from lintrules.rules.rule import Fault

_ZERO = r"""(?:0|\[\]|\{|""|''|\(\)|None|set\(|list\(|dict\()"""
PYTHON_SIGNS = (
    rf"except\b[^\n]*:(?:[^\n]*\n){{0,8}}?[^\n]*?(?:\bpass\b|(?:return |= ?|append\()\(?{_ZERO})",
    r"suppress\(",
    r"return_exceptions",
    r"\.json\(\)",
    r"status_code",
    r"requests\.",
    r"sys\.stdin",
    r"subprocess",
    r"os\.(?:system|popen)",
)


def match(flow: Flow) -> Iterator[Fault]:
    if steps := list(candidates(flow)):
        from lintrules.rules.bounds._zero_faults import faults

        yield from faults(flow, steps)
