"""The code cuts its own input short, then reports a total or a "none" as if it had seen everything.

`head`, `grep -m`, a slice, SQL's `LIMIT`, a `limit=` argument or a `break` at a cap keeps a report short or a query
safe. Once the list outgrows the cap, a count taken after the cut stays at the cap, and a search after the cut misses
whatever lies beyond it.

It speaks when what the cut leaves is

- counted or tallied, and the number is printed, published or returned as how many there are;
- counted and held against a threshold that the cut puts out of reach;
- searched, and finding nothing passes a check, gives an all-clear or deletes something.

It is silent when the count is compared with the limit or with a lower threshold, when the whole is counted too, and
when the label owns up to the cut ("showing", "first", "last 200 lines", "deleted"). It also leaves alone batches,
divisors, a file's header, the top of a ranking and a limit that applies only on request. One page of an API is for
[dropped-bound](dropped-bound.md).

Most cuts are meant, and the number then rightly describes the part. So a count is default only if one of these holds:

- it counts what is wrong ("errors", "broken", "stuck"), where too low a number reassures;
- it is called a total or says how many there are, the items are not worked through, and they are not named "recent"
  or "top";
- the items are only counted or shown;
- it is the `total` of a page whose offset the caller chooses.

Even then, these are strict only:

- a limit above 10,000; the caller's own, passed on as `limit=` or in SQL with no offset; unless the number is called a
  total, any limit that is the caller's, a setting or stated in a comment;
- a cut that picks the work to do: `MODELS[:n]`, the latest `$n` commits, the `top_k` best matches, a window of a
  ranking that is not sent;
- a number that is only logged, is printed before the work on those items, stands in for a missing total, is in a
  summary sent along with its rows (a `total` right beside them is default), or is the bare length of a list that is
  itself published or saved.

A search is strict only if it is a loop that checks the first few and announces no success afterwards, if it reads the
first lines of a text or a test's own data, if its result is only returned, or if the all-clear follows the work on a
batch that a query's limit picks.

## Bad

```sh migrations.sh
#!/bin/sh
count=$(ls db/migrations | head -n 50 | wc -l)
echo "Total migrations: $count"
```

```python stray_keys.py
import sys
from pathlib import Path

paths = sorted(Path("deploy").iterdir())
stray = [path for path in paths[:50] if path.suffix == ".pem"]
if stray:
    sys.exit(f"private key in the release: {stray[0]}")
print("No keys in the release")
```

## Good

```sh migrations.sh
#!/bin/sh
count=$(ls db/migrations | wc -l)
echo "Total migrations: $count"
```

```python stray_keys.py
import sys
from pathlib import Path

paths = sorted(Path("deploy").iterdir())
stray = [path for path in paths if path.suffix == ".pem"]
if stray:
    sys.exit(f"private key in the release: {stray[0]}")
print("No keys in the release")
```
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Flow, Op, Value
from lintrules.rules.rule import Fault

PYTHON_SIGNS = (
    r"\[0? ?: ?[\w.]+\]",
    r"\[[\w.]+ ?: ?[\w.]+ ?\+",
    r"\[-[\w.]+:\]",
    r"islice\(",
    r"most_common\(",
    r"limit(?:=|\(|[\s\"']+[\d?%:{$])",
    r"LIMIT",
    r"TOP ",
    r"FETCH FIRST",
    r"max_?(?:[Rr]esults|count|rows|items|records)=",
    r"n_results=",
    r"nrows=",
    r"top_k=",
    r"\.(?:head|fetchmany|take)\(",
    r"[>=] ?[\w.]+(?: [-+] 1)?:[^\n]*\s+break\b",
    r">=? ?[\w.]+:\s+return \w+\s",
    r"head -",
    r"tail -",
    r"--(?:max-count|limit)",
    r"git\W+(?:log|rev-list)",
)


def match(flow: Flow) -> Iterator[Fault]:
    cut_lists = [*flow.values[Op.CUT], *(command.reply for command in flow.commands if _may_take_a_limit(command))]
    is_used = any(isinstance(user, Value) for value in cut_lists for user in value.users)
    if is_used or flow.calls or flow.effects[Act.BREAK]:
        from lintrules.rules.bounds._cut_faults import faults

        yield from faults(flow)


def _may_take_a_limit(command: Command) -> bool:
    return command.facts.kind in ("query", "unknown") and (len(command.argv) > 2 or command.stdin is not None)
