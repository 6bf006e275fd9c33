"""The code cuts its own input short, then reports a total or a "none" as if it had seen everything.

`head`, `grep -m`, a slice, SQL's `LIMIT`, a `limit=` argument or a `break` at a cap keeps a report short or a query
safe. Once the list outgrows the cap, a count taken after the cut stays at the cap, and a search after the cut misses
whatever lies beyond it. The cut may be in a function that is called: its default `limit`, or the page at an offset.

Count or search before cutting, and cut only what is shown. If the part is what is meant, say so beside the number:
"showing 20", "in the last 200 lines". One page of an API is for [dropped-bound](dropped-bound.md).

## Bad

```sh migrations.sh
#!/bin/sh
count=$(ls db/migrations | head -n 50 | wc -l)
echo "Total migrations: $count"
```

```python stray_keys.py
from pathlib import Path

paths = sorted(Path("deploy").iterdir())
stray = [path for path in paths[:50] if path.suffix == ".pem"]
print(f"Total private keys: {len(stray)}")
```

## Good

```sh migrations.sh
#!/bin/sh
count=$(ls db/migrations | wc -l)
echo "Total migrations: $count"
```

```python stray_keys.py
from pathlib import Path

paths = sorted(Path("deploy").iterdir())
stray = [path for path in paths if path.suffix == ".pem"]
print(f"Total private keys: {len(stray)}")
```
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.counts import out_of_reach
from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Hazard, Mark, Partial, Repair, Source
from lintrules.analysis.labels import is_named_apart
from lintrules.analysis.readings import Kind, Reading
from lintrules.analysis.setting import is_in_test
from lintrules.ir.graph import Flow, Loop, Op
from lintrules.sources.call_sites import calls_between, in_one_file
from lintrules.sources.cut_readings import (
    default_left_by,
    is_a_selection,
    is_count_capped,
    is_worked_through,
    swept_readings,
    unguarded_readings,
)
from lintrules.sources.cuts import Cut, cuts_in

PYTHON_SIGNS = (
    r"\[0? ?: ?[\w.]+\]",
    r"\[[\w.]+ ?: ?[\w.]+ ?\+",
    r"\[-[\w.]+:\]",
    r"\[offset ?: ?\w+\]",
    r"\.range\(",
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
    r"\.to_list\((?:length=)?[\dA-Z]",
    r"[>=] ?[\w.]+(?: [-+] 1)?:[^\n]*\s+break\b",
    r">=? ?[\w.]+:\s+return \w+\s",
    r"head -",
    r"tail -",
    r"--(?:max-count|limit)",
    r"git\W+(?:log|rev-list)",
)


_COUNT_REPAIRS = {
    "query": 'ask the source for its count, with no limit, or say "at least" when the number reaches the limit',
    "break": "go on counting after the cap, or report that the loop stopped early",
}


def hazards(flow: Flow) -> Iterator[Hazard]:
    for cut in cuts_in(flow):
        readings = unguarded_readings(flow, cut)
        is_swept = bool(readings) and any(one.kind is Kind.SWEEP for _, one in swept_readings(flow, cut))
        yield from (_hazard(flow, cut, reading) for reading in readings if not is_swept)  # That is for dropped-bound.


def _hazard(flow: Flow, cut: Cut, reading: Reading) -> Hazard:
    kept = f"{cut.cap} items" if cut.cap else "a limited number of items"
    if reading.kind is Kind.SEARCH:
        cause, advice = f"only {kept} are searched", "search the whole list, and cut only what is shown"
    else:
        cause = f"the list is cut to {kept} before it is counted"
        advice = _COUNT_REPAIRS.get(cut.form, "count before cutting, and cut only what is shown")
    likelihood = Likelihood.WINDOW if is_a_selection(flow, cut) else cut.likelihood
    is_fixed = reading.kind is Kind.COUNT and likelihood is Likelihood.CHOSEN and is_count_capped(flow, cut, reading)
    needs = out_of_reach(reading.result, cut.cap) if is_fixed and not is_in_test(flow, cut.place) else None
    if likelihood is Likelihood.WINDOW and cut.cap and reading.kind is Kind.COUNT and cut.form != "tail":
        is_of_list = not reading.shape.search and not isinstance(reading.place, Loop)
        is_claim = is_of_list and is_named_apart(reading.result, cut.kept) and not is_worked_through(flow, cut)
        likelihood = Likelihood.CHOSEN if is_claim else likelihood
    at = Mark(cut.place.span, f"this keeps {kept}")
    related: tuple[Mark, ...] = ()
    calls = calls_between(flow, cut.place, reading.place)
    if default := default_left_by(flow, cut, reading):
        likelihood, cause = Likelihood.DEFAULTED, f"`{default.method}` stops at {kept} unless it is told otherwise"
    elif cut.has_offset and reading.result.op is Op.CALL:  # Nobody asks the database for the length of a page.
        likelihood = Likelihood.PARTIAL
    if calls and (default or not in_one_file(calls[-1], cut.place)):
        at, related = Mark(calls[-1].span, f"this gives {kept} at most"), (at,)
    if needs is not None:
        likelihood, cause = Likelihood.CERTAIN, f"the count stops at {kept}, short of {needs}"
    is_of_work = reading.kind is not Kind.SEARCH and needs is None and is_worked_through(flow, cut)
    return Hazard(
        Source(calls[-1] if related else cut.place, likelihood),
        at,
        Partial(cut.kept, cut.cap, reading),
        cause,
        Repair(advice),
        related,
        subject=cut.place.span if related and in_one_file(calls[-1], cut.place) else None,
        assumes="the number is meant of the list, and not of the work done on it" * is_of_work,
    )
