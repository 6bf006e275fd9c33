"""One page of a list is counted, searched or swept as if it were the whole list.

APIs and list commands answer with a page: 30 entries from GitHub, 20 from `gh run list`, 1,000 keys from S3. A count
of that page stops at the page size, a search of it misses what is on page two, and a clean-up leaves the rest behind.
Nothing fails, and the code is right until the list outgrows its first page.

The same goes for a total that stops counting, such as Elasticsearch's at 10,000, and for a list that stops at a ceiling
however it is paged, such as a GitHub search at 1,000. A function of your own with a default `limit` gives a page too.
A poll that reads one page and then saves the present time loses the rest for good.

Read the total that the source gives, fetch every page, or fail when the page comes back full. If only the latest so
many are meant, say so beside the number. [Paged sources](../sources.md) lists what is recognised, and shows how to add
an API.

## Bad

```sh failures.sh
#!/usr/bin/env bash
set -euo pipefail
failed=$(gh api "repos/acme/widgets/actions/runs?status=failure" --jq '.workflow_runs | length')
echo "Failed runs: $failed"
```

```python contributors.py
import os

import requests

response = requests.get(f"{os.environ['GITHUB_API_URL']}/repos/acme/widgets/contributors", timeout=30)
response.raise_for_status()
print("Contributors:", len(response.json()))
```

## Good

```sh failures.sh
#!/usr/bin/env bash
set -euo pipefail
failed=$(gh api "repos/acme/widgets/actions/runs?status=failure" --jq '.total_count')
if [ "$failed" -ge 2500 ]; then failed="at least $failed"; fi # GitHub stops counting there.
echo "Failed runs: $failed"
```

```python contributors.py
import os

import requests

url, people = f"{os.environ['GITHUB_API_URL']}/repos/acme/widgets/contributors", []
while url:
    response = requests.get(url, timeout=30)
    response.raise_for_status()
    people += response.json()
    url = response.links.get("next", {}).get("url")
print("Contributors:", len(people))
```
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from lintrules.analysis.counts import out_of_reach, thresholds
from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Partial, Reaches, Repair, Scenario, Source, Unfollowed
from lintrules.analysis.labels import function_names, spoken, states_sample
from lintrules.analysis.lists import Form
from lintrules.analysis.outputs import as_content
from lintrules.analysis.readings import Kind, Reading
from lintrules.analysis.uses import REPORTED, uses
from lintrules.ir.graph import Flow, Loop, Op
from lintrules.knowledge.phrases import sounds_like
from lintrules.sources.call_sites import in_one_file
from lintrules.sources.pages import pages_in, signs

if TYPE_CHECKING:
    from lintrules.sources.pages.page import Page

PYTHON_SIGNS = (*signs.COMMANDS, *signs.REQUESTS, *signs.CLIENTS, *signs.FIRST_PAGES, *signs.DEFAULT_LIMITS)

_CAUSES = {
    Kind.COUNT: "only one page of {} is counted",
    Kind.TALLY: "only one page of {} is summed up",
    Kind.EXTREME: "only one page of {} is ranked",
    Kind.LAST: "this is the last of only one page of {}",
    Kind.SWEEP: "only one page of {} is worked through",
    Kind.WHOLE: "only one page of {} is fetched",
}
_REDUCERS = (Kind.COUNT, Kind.TALLY, Kind.EXTREME, Kind.LAST)


def hazards(flow: Flow) -> Iterator[Hazard]:
    for page in filter(None, (_part_in_hand(flow, one) for one in pages_in(flow))):
        from lintrules.sources.pages.bounds import unbounded_readings, way_to_callers

        readings = unbounded_readings(flow, page)
        is_swept = any(one.kind is Kind.SWEEP for one in readings)
        yield from (_hazard(flow, page, reading, is_swept) for reading in readings)
        if page.is_unknown_api and page.likelihood is Likelihood.PARTIAL and (way_out := way_to_callers(flow, page)):
            source, cause = Source(way_out, page.likelihood), "callers may take this for the whole list"
            yield Hazard(source, Mark(way_out.span, "returned"), Unfollowed(way_out), cause, Repair(""))
        if page.has_window and not page.is_whole:
            yield from _moved_cursors(flow, page)
    if any(function.called for function in flow.functions if function.language == "python"):
        yield from _default_limits(flow)


def _moved_cursors(flow: Flow, page: Page) -> Iterator[Hazard]:
    from lintrules.repairs.paging import rest_repair
    from lintrules.sources.pages import marks
    from lintrules.sources.pages.bounds import is_bound_dropped
    from lintrules.sources.pages.cursors import moved_cursor

    moved = moved_cursor(flow, page)
    if moved is not None and (owner := marks.owner(flow, page, moved)) and is_bound_dropped(flow, page):
        yield Hazard(
            Source(page.step or moved, page.likelihood),
            Mark(owner.span, marks.capacity(page)),
            Reaches(SinkKind.SWEEPS),
            f"only one page of {page.source.noun} is read, and the next poll starts after the rest",
            Repair(rest_repair(page)),
            (Mark(moved.span.first_line(), "this moves the starting time on"),),
            origin=(owner.span, page.source.lists),
        )


def _default_limits(flow: Flow) -> Iterator[Hazard]:
    """The project's own function gives a page too, if its limit has a default. Counts are for truncated-count."""
    from lintrules.sources.cut_readings import swept_readings
    from lintrules.sources.cuts import cuts_in

    for cut in cuts_in(flow):
        for call, reading in swept_readings(flow, cut):
            is_meant_whole = any(sounds_like("whole", name) for name in islice(function_names(call), 1))
            yield Hazard(
                Source(call, Likelihood.PARTIAL if is_meant_whole else Likelihood.DEFAULTED),
                Mark(call.span, f"{cut.cap} items at most"),
                Partial(cut.kept, cut.cap, reading),
                f"`{call.method}` stops at {cut.cap} items unless it is told otherwise",
                Repair("fetch the following ones too, or fail when that many come back"),
                (Mark(cut.place.span.first_line(), "the default limit applies here"),),
            )


def _part_in_hand(flow: Flow, page: Page) -> Page | None:
    """One page, or all the pages up to a ceiling."""
    if page.is_narrowed:
        return None
    if page.step is None and any(one.pager and one.source.lists == page.source.lists for one in pages_in(flow)):
        return None  # Where it comes from is not known, and may well be that loop.
    if not page.fetches_all and not page.pager:
        return None if page.is_turned_by_hand and not page.is_second_of(pages_in(flow)) else page
    from lintrules.sources.pages.pieces import first_apart

    whole = page.whole()
    return None if whole and page.fetches_all and first_apart(page) else whole  # That is for per-page-reducer.


def _hazard(flow: Flow, page: Page, reading: Reading, is_swept: bool) -> Hazard:
    from lintrules.repairs.paging import ask_for_more, one_page_repair
    from lintrules.sources.pages import marks, witness

    at = Mark(reading.place.span.first_line(), _label(page, reading))
    related = marks.request_marks(flow, page, at.span)
    owner = marks.owner(flow, page, reading.place)
    request = owner and owner.span
    if owner is None or request is None:
        is_at_request = False
    elif owner.language == reading.place.language == "python" and not in_one_file(owner, reading.place):
        is_at_request = True
    else:  # A shell library's callers are not in sight when it is checked.
        is_at_request = _is_lost_in_request(page, reading) and (owner.language == "python" or flow.owns(owner))
    if request and is_at_request:
        at, related = Mark(request, marks.capacity(page)), () if request == at.span else (at,)
    is_shown = not page.is_whole and reading.result.op in (Op.COUNT, Op.REDUCE)
    scenario: Scenario = Partial(page.replies[0], page.cap, reading)
    cause = _cause(page, reading)
    if reading.kind is Kind.LAST and page.order == "oldest" and any(uses(reading.result)):
        scenario = Reaches(SinkKind.ANSWERS)
        cause = f"the list starts at the oldest, so the last of one page of {page.source.noun} is not the newest"
    return Hazard(
        Source(page.step or reading.place, _likelihood(page, reading, is_swept)),
        at,
        scenario,
        cause,
        Repair(one_page_repair(page, reading), ask_for_more(page)),
        related,
        origin=(request or page.replies[0].span, page.source.lists),
        witness=partial(witness.one_page, page, reading.result) if is_shown else None,
    )


def _likelihood(page: Page, reading: Reading, is_swept: bool) -> Likelihood:
    """What is looked up in a history is mostly recent, and in a thread mostly early.

    A name can say that only the latest are meant. What is worked through under one label is a queue, which that
    work keeps short.
    """
    is_lookup = reading.kind is Kind.MATCH or (page.source.history and reading.kind in (Kind.SEARCH, Kind.WHOLE))
    if is_lookup and page.order == "newest" and not page.has_window:
        is_meant_whole = page.likelihood not in (Likelihood.WINDOW, Likelihood.UNKNOWN) and not page.stays_small
        is_unbounded = reading.kind is Kind.SEARCH and is_meant_whole and not page.is_whole
        return Likelihood.HISTORY if is_unbounded and reading.shape.form is not Form.TEXT else Likelihood.WINDOW
    if page.source.thread and page.likelihood is Likelihood.PARTIAL and not page.has_window and _is_lookup(reading):
        return Likelihood.HISTORY
    limits = page.limit.values if page.limit else ()
    names = [*function_names(page.step or reading.place), *(spoken(name) for one in limits for name in one.names)]
    if page.order == "newest" and not page.has_window and any(states_sample(name, None) for name in names):
        return Likelihood.WINDOW
    is_worked_through = reading.step is not None or (isinstance(reading.place, Loop) and reading.kind is Kind.SEARCH)
    is_queue = page.has_topic and (is_worked_through or is_swept) and page.likelihood is Likelihood.PARTIAL
    return Likelihood.SELDOM if is_queue or page.is_whole else page.likelihood


def _is_lookup(reading: Reading) -> bool:
    """It asks whether some entry is there, or which."""
    if reading.kind is Kind.COUNT and reading.shape.search:
        return not any(use.role in REPORTED for use in uses(reading.result, as_content))
    return reading.kind in (Kind.MATCH, Kind.SEARCH)


def _is_lost_in_request(page: Page, reading: Reading) -> bool:
    """With no one reducer to blame, or a limit that was chosen far from it, the request is what must change."""
    is_search = reading.kind is Kind.COUNT and reading.shape.search and any(thresholds(reading.result))
    if reading.kind not in _REDUCERS or is_search or isinstance(reading.place, Loop):
        return True
    return page.limit is not None and page.step is not None and not page.step.span.overlaps(reading.place.span)


def _cause(page: Page, reading: Reading) -> str:
    from lintrules.sources.pages.marks import at_most

    noun = page.source.noun
    if page.source.saturates:
        return f"this total stops counting at {page.cap:,} with only a flag to say so"
    if page.ceiling is not None and page.cap == page.ceiling.size and (page.is_whole or page.limit is not None):
        return f"only {page.cap:,} {noun} come, however many are asked for"
    if reading.kind is Kind.COUNT and (needs := out_of_reach(reading.result, page.cap)):
        return f"one page holds {page.cap} {noun} {at_most(page)}, so its count never reaches {needs}"
    kind = Kind.SEARCH if reading.kind is Kind.WHOLE and reading.is_a_typed_search else reading.kind
    return _CAUSES.get(kind, "only one page of {} is searched").format(noun)


def _label(page: Page, reading: Reading) -> str:
    if page.is_whole:
        return "this sees only those"
    bound = page.source.total or ("" if page.is_unknown_api else next(iter(page.source.bounds), ""))
    is_dropped = reading.kind is Kind.COUNT and not reading.shape.search and not page.client.operations
    return f"{bound} is dropped here" if bound and is_dropped else "this sees only that page"
