"""A gate passes having examined nothing.

A check that looks for trouble and finds none has proved something only if it looked. There are four ways not to:

- **A search of nothing.** `grep` exits 2 on a missing path, and `if grep` or `! grep` reads that as no match.
- **An empty list.** A loop over a glob or over `find`, or `all(..)` over a selection, finds no fault in no items.
- **`! command` under errexit.** The shell never stops on a negated command, so anywhere but at the end of a script or
  function the assertion does nothing.
- **`git diff` that cannot see the change.** It ignores new files after a generator, paths that do not exist, and
  whatever `git add` has just staged.

The project's tree is the evidence. If the path or glob matches nothing today, is not ignored by git, and no earlier
step can have made it, the gate is already dead, and the finding says so. If a search's path is there, the rule is
silent. It is also silent when the path or the number of items is tested, when exit 2 is told from exit 1, and for lists
of changed files, which may well be empty.

Where the tree cannot tell, as for build output or a file linted alone, the rule speaks when the code hides the error or
announces that "all" is well. With `--strict` it also reports paths that it cannot resolve, globs that match today but
whose success message would survive their matching nothing, a missing folder that is passed over in silence, and
`all(..)` in tests or over a list of unknown origin. It adds loops over `ls`, searches whose matches go through
`comm -23`, a test that is parametrized over an empty glob (pytest skips it and exits 0), and a `git diff` that only
decides whether to commit or to run a later step. So too a search of a file that a later program needs, and a `git diff`
of the whole tree where only a message speaks of a generator. Also strict are `! grep` for lines that `sed -i` has just
deleted, a list that starts from `${1:-.}`, and a `git diff` of a path that is missing here but that the code requires.
So is a loop over `apps/*/values.yaml` that announces nothing, or only an absence, where `apps` is there and may just
have no member yet. Strict as well are a `! command >file` whose file is then searched or compared, an `assert all(..)`
in a run of other assertions, and a `git diff` of a bundle under `dist`, whose files seldom change in number.

Where the code shows that nothing may be a fair answer, `--strict` is needed too:

- a loop that only warns of each file;
- a loop that provides for its folder being absent, and whose message claims nothing of "all" files;
- an unannounced jq `all` over the whole list in a file that has been tested;
- a `git diff` after a shell script of the project that only puts text together into one file.

## Given

```python lib/orders.py
breakpoint()
```

## Bad

```sh no-debugger.sh
#!/usr/bin/env bash
set -euo pipefail
if grep -rn 'breakpoint()' src; then
  exit 1
fi
echo "no debugger calls: ok"
```

```sh check-package.sh
#!/usr/bin/env bash
set -euo pipefail
test -s "$1"
! grep -q '[.]env$' "$1"
echo "package contents ok"
```

```sh check-generated.sh
#!/usr/bin/env bash
set -euo pipefail
buf generate
git diff --exit-code
```

```python merge_gate.py
import json
import sys

required = [check for check in json.loads(sys.argv[1]) if check["name"].startswith("ci/")]
if not all(check["conclusion"] == "success" for check in required):
    sys.exit("not ready to merge")
print("all required checks passed")
```

## Good

```sh no-debugger.sh
#!/usr/bin/env bash
set -euo pipefail
status=0
grep -rn 'breakpoint()' src || status=$?
case $status in
  0) exit 1 ;;
  1) echo "no debugger calls: ok" ;;
  *) exit 2 ;;
esac
```

```sh check-package.sh
#!/usr/bin/env bash
set -euo pipefail
test -s "$1"
! grep -q '[.]env$' "$1" || exit 1
echo "package contents ok"
```

```sh check-generated.sh
#!/usr/bin/env bash
set -euo pipefail
buf generate
git add --intent-to-add .
git diff --exit-code
```

```python merge_gate.py
import json
import sys

required = [check for check in json.loads(sys.argv[1]) if check["name"].startswith("ci/")]
if not (required and all(check["conclusion"] == "success" for check in required)):
    sys.exit("not ready to merge")
print("all required checks passed")
```

## Recipe

Check every file, say how many that was, and refuse if it was none.

```sh check-each.sh
#!/usr/bin/env bash
# Usage: check-each.sh FOLDER 'NAME GLOB' COMMAND...
checked=0 failed=0
while IFS= read -r -d '' file; do
  checked=$((checked + 1))
  "${@:3}" "$file" </dev/null || failed=$((failed + 1))
done < <(find "$1" -type f -name "$2" -print0)
wait "$!" || exit 2
echo "$failed of $checked files failed"
[ "$checked" -gt 0 ] || exit 2
[ "$failed" -eq 0 ]
```
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Value
from lintrules.rules.rule import Fault

PYTHON_SIGNS = (
    r"all\((?<![\w.]all\()",
    *(r"glob\(", r"os\.walk\(", r"iterdir\(", r"listdir\(", r"scandir\("),
    *("subprocess", r"os\.system", r"os\.popen"),
)


def match(flow: Flow) -> Iterator[Fault]:
    values, programs = flow.values, {command.program for command in flow.commands}
    if "find" in programs or (values[Op.FILE] and any(command.facts.like == "grep" for command in flow.commands)):
        from lintrules.rules.gates import _searches

        yield from _searches.faults(flow)
    if any(value.name == "all" for value in values[Op.REDUCE]):
        from lintrules.rules.gates import _reductions

        yield from _reductions.faults(flow)
    has_list = values[Op.PATHS] or not programs.isdisjoint(("find", "git", "ls"))
    if has_list and (values[Op.ITEM] or "find" in programs or any(call.method == "parametrize" for call in flow.calls)):
        from lintrules.rules.gates import _lists

        yield from _lists.faults(flow)
    if any(value.language == "shell" for value in values[Op.NOT]):
        from lintrules.rules.gates import _negations

        yield from _negations.faults(flow)
    if "git" in programs and any(_asks_for_changes(command) for command in flow.commands):
        from lintrules.rules.gates import _drift

        yield from _drift.faults(flow)


def _asks_for_changes(command: Command) -> bool:
    if not command.title.startswith(("git diff", "git status")):
        return False
    has_flag = "--exit-code" in command.argv or "--quiet" in command.argv
    return has_flag or any(isinstance(one, Value) for one in command.reply.users)
