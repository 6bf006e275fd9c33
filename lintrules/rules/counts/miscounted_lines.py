r"""An idiom for counting lines gives the wrong number.

| Idiom | What it gives |
|---|---|
| `grep -c x file \|\| echo 0` | With no match, two zeros. A test on that is an error, and false |
| `echo "$list" \| wc -l`, `len(text.strip().split("\n"))` | 1 for an empty list |
| `len(text.split("\n"))`, `text.count("\n") + 1` | One too many when the text ends with a newline |
| `printf %s "$list" \| wc -l`, `git log --pretty=format:%h \| wc -l` | One too few: 0 for a single item |
| `kubectl get pods \| wc -l`, `docker ps`, `ls -l`, a CSV file | The header counts as an item |
| `xargs wc -l \| tail -1` | The total of the last batch only |
| `grep -c . file`, called the file's length | Too few, by the blank lines |

The rule tries the wrong number and the right one, and speaks when they turn a test differently or the wrong one is
reported. It is silent when a guard deals with the empty case first, when the error cannot cross the threshold, when the
code corrects for it, and when items are meant and not lines.

`--fix --unsafe-fixes` drops the doubled zero where grep reads text from a pipe, and so always prints a count.

A doubled zero is reported by default where a program reads it: it breaks a test or a sum, goes into a CI output or
JSON, or is handed on bare. In a message or a job's summary it still reads as none. An empty list is reported by default
where the code tests for none, asks a search for exactly one, or gives the size as a result. A size that is only part of
a message is no result if it announces a loop over the list, or counts all of a list in a JSON or YAML file, unless its
name says that none is ordinary, as `failures` does.

Only under `--strict`: the other doubled zeros and empty lists, a doubled zero whose broken test happens to fall the
right way, a value of unknown origin, one line too many in an unseen file where no limit fails the run, a list that the
project's own files fill, the last batch's total where the project's files of that kind fill under half a batch, and
anything in a test file. So is an error at zero where zero may never come: the list is a whole `git log`, was tested in
another form, comes from a function that fails on finding nothing, or is a range of a file's lines or an array with an
item that is written out; or the script itself writes the line that it counts.

## Given

```text release/notes.txt
Faster exports.
```

## Bad

```sh approve.sh
approvals=$(grep -c '^Approved-by:' release/notes.txt || echo 0)
if [ "$approvals" -lt 1 ]; then
  echo "the release has no approval" >&2
  exit 1
fi
echo "release approved"
```

```python length.py
from pathlib import Path

lines = len(Path("release/notes.txt").read_text().split("\n"))
print(f"lines: {lines}")
```

## Good

```sh approve.sh
approvals=$(grep -c '^Approved-by:' release/notes.txt) || [ $? -eq 1 ] || exit 2
if [ "$approvals" -lt 1 ]; then
  echo "the release has no approval" >&2
  exit 1
fi
echo "release approved"
```

```python length.py
from pathlib import Path

lines = len(Path("release/notes.txt").read_text().splitlines())
print(f"lines: {lines}")
```
"""

from collections.abc import Iterator

from lintrules.ir.graph import Flow, Op
from lintrules.rules.rule import Fault

PYTHON_SIGNS = (
    r"(?:split|count)\(b?['\"]\\n['\"]\)",
    r"len\([^\n]*\.(?:splitlines|readlines)\(\)",
    r"lines = [^\n]*(?:splitlines|readlines)\(\)",
    r"sum\(1 for ",
    r" if \w+\.strip\(\)",
    r"wc -l|grep -\w*c",
)


def match(flow: Flow) -> Iterator[Fault]:
    if flow.calls or flow.values[Op.COUNT] or flow.values[Op.STREAM] or flow.values[Op.ARITHMETIC]:
        from lintrules.rules.counts import _line_idioms

        yield from _line_idioms.faults(flow)
