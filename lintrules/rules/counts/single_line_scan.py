r"""A line-by-line pattern reaches past a point where source is wrapped.

`subprocess\.run\(.*shell=True` needs the call and its keyword on one line. A formatter puts each argument of a long
call on a line of its own, so the longest calls are the ones that get past the ban. The same goes for a chained `.`,
an import list and a command continued with `\`.

Where the scanned paths are in the project, the rule joins each wrapped statement, runs the pattern on it, and gives
both numbers and the first statements that are missed. If none is, the number is right today and the rule is silent.
Where the paths are not known, it speaks when the files are in a language whose formatter wraps.

It is silent when the pattern ends at the parenthesis, when it runs over the whole file or over lines that were joined
first, on logs and the output of other programs, and on a lookup that fails when it finds nothing.

Only under `--strict`: unseen files whose language is not known, or is wrapped only by hand, and a count that is only
compared with limits that it has already passed.

## Given

```python app/export.py
import subprocess


def export(archive, folder):
    subprocess.run(
        f"tar czf {archive} {folder}",
        shell=True,
        check=True,
    )
```

## Bad

```sh ban.sh
rc=0
grep -rnE 'subprocess\.run\(.*shell=True' --include='*.py' app || rc=$?
[ "$rc" -eq 1 ] || exit 1
echo "no command goes through a shell"
```

```python ban.py
import re
import sys
from pathlib import Path

for path in Path("app").rglob("*.py"):
    for line in path.read_text().splitlines():
        if re.search(r"subprocess\.run\(.*shell=True", line):
            sys.exit(f"{path} runs a shell")
print("no command goes through a shell")
```

## Good

```sh ban.sh
rc=0
grep -rnE '\bshell=True' --include='*.py' app || rc=$?
[ "$rc" -eq 1 ] || exit 1
echo "no command goes through a shell"
```

```python ban.py
import re
import sys
from pathlib import Path

for path in Path("app").rglob("*.py"):
    if re.search(r"subprocess\.run\([^)]*shell=True", path.read_text()):
        sys.exit(f"{path} runs a shell")
print("no command goes through a shell")
```
"""

from collections.abc import Iterator

from lintrules.ir.graph import Flow
from lintrules.rules.rule import Fault
from lintrules.sources.scans import signs

PYTHON_SIGNS = signs.PYTHON_SIGNS


def match(flow: Flow) -> Iterator[Fault]:
    if signs.may_scan(flow):
        from lintrules.rules.counts import _wrapped_lines

        yield from _wrapped_lines.faults(flow)
