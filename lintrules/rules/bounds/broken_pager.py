"""A paging loop can stop before the list ends, and says nothing when it does.

The loop looks thorough, so its result is trusted as complete. But it can end early in several ways:

- it stops at the first short page, but asks for more than the server sends. GitHub lowers `per_page=500` to 100 without
  a word, so page one looks like the last. The same goes for an offset that moves on by more than a page holds;
- it stops at a short or empty page of an API where that is not the end: Slack, Google, DynamoDB with a filter;
- it stops at a short or empty page, but measures the page after filtering it;
- it works out the pages from the server's total, and rounds down or stops one short;
- it waits for a token that its own `fields` mask keeps the server from sending;
- it waits for a key that this AWS operation never sends;
- it leaves before it has taken the last page, keeps only the last, or deletes from the list as it goes;
- it has a budget of pages, and running out looks the same as finishing;
- a failed request ends it just as the last page does. That needs `--strict`, unless something is then deleted.

Leave the loop only on the server's own sign of the end. Fail, or say that the list is incomplete, on any other way out.

## Bad

```python forks.py
import itertools
import os

import requests

url, forks = f"{os.environ['GITHUB_API_URL']}/repos/acme/widgets/forks", []
for page in itertools.count(1):
    response = requests.get(url, params={"per_page": 500, "page": page}, timeout=30)
    response.raise_for_status()
    forks += response.json()
    if len(response.json()) < 500:
        break
print("Forks:", len(forks))
```

```sh branches.sh
#!/usr/bin/env bash
# This one needs --strict.
set -euo pipefail
page=1 total=0
while reply=$(curl -fsS "$GITHUB_API_URL/repos/acme/widgets/branches?per_page=100&page=$page"); do
  count=$(jq length <<<"$reply")
  [ "$count" -gt 0 ] || break
  total=$((total + count)) page=$((page + 1))
done
echo "Branches: $total"
```

## Good

```python forks.py
import itertools
import os

import requests

url, forks = f"{os.environ['GITHUB_API_URL']}/repos/acme/widgets/forks", []
for page in itertools.count(1):
    response = requests.get(url, params={"per_page": 100, "page": page}, timeout=30)
    response.raise_for_status()
    if not response.json():
        break
    forks += response.json()
print("Forks:", len(forks))
```

```sh branches.sh
#!/usr/bin/env bash
set -euo pipefail
page=1 total=0
while true; do
  reply=$(curl -fsS "$GITHUB_API_URL/repos/acme/widgets/branches?per_page=100&page=$page")
  count=$(jq length <<<"$reply")
  [ "$count" -gt 0 ] || break
  total=$((total + count)) page=$((page + 1))
done
echo "Branches: $total"
```
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Partial, Reaches, Repair, Scenario, Source, Unfollowed
from lintrules.analysis.labels import function_names, spoken, states_sample
from lintrules.analysis.readings import Kind
from lintrules.ir.graph import Flow, Placed
from lintrules.sources.pages import pages_in, signs

if TYPE_CHECKING:
    from lintrules.sources.pages.page import Page
    from lintrules.sources.pages.pagers import Pager

PYTHON_SIGNS = (*signs.COMMANDS, *signs.REQUESTS, *signs.CLIENTS, *signs.POSITIONS)

_ENDS = Reaches(SinkKind.ENDS_WAIT)
_AMPLE = 3000
"""A budget that lets this many entries through is there in case, and is not expected to run out."""
_USUAL_PAGE = 100


def hazards(flow: Flow) -> Iterator[Hazard]:
    first_pages = {page.pager: page for page in reversed(pages_in(flow)) if page.pager}
    for loop, page in first_pages.items():
        from lintrules.sources.pages.pagers import pager_of

        if pager := pager_of(flow, page, loop):
            yield from (
                *_short_pages(pager),
                *_early_ends(pager),
                *_lost_pages(pager),
                *_errors(pager),
                *_budgets(pager),
            )
    for page in pages_in(flow):
        if page.source.mask:
            yield from _hidden_tokens(flow, page)


def _hidden_tokens(flow: Flow, page: Page) -> Iterator[Hazard]:
    from lintrules.sources.pages.bounds import is_token_awaited
    from lintrules.sources.pages.marks import giver, request_marks

    mask, source = page.mask_without_token, page.source
    if mask is not None and page.step is not None and is_token_awaited(page):
        at = Mark(giver(flow, page.step, mask.values[0]).span, f"this leaves out `{source.token}`")
        yield Hazard(
            Source(page.step, Likelihood.SELDOM if source.few else Likelihood.PARTIAL),
            at,
            _ENDS,
            f"`{mask.name}` keeps {source.name} from sending `{source.token}`, so the first page is taken for the last",
            Repair(f"add `{source.token}` to `{mask.name}`"),
            request_marks(flow, page, at.span),
        )


def _early_ends(pager: Pager) -> Iterator[Hazard]:
    from lintrules.sources.pages.totals import early_end

    noun = pager.page.source.noun
    if test := pager.emptied_page_test():
        yield _hazard(
            pager,
            (test, "this sees only what the filter kept"),
            f"a page with no match is taken for the last, so the {noun} after it are left out",
            "test the page as it came, before the filter",
        )
    if end := early_end(pager):
        yield _hazard(
            pager,
            (end, "this stops a page short"),
            f"the loop ends before the stated total, so the last page of {noun} is left out",
            "go on until a page is empty, or until as many have come as the total says",
        )


def _lost_pages(pager: Pager) -> Iterator[Hazard]:
    from lintrules.sources.pages import gathering
    from lintrules.sources.pages.bounds import foreign_token

    page, source = pager.page, pager.page.source
    if token := foreign_token(page):
        yield _hazard(
            pager,
            (token, "this is never sent"),
            f"{source.name} sends no `{token.name}` here, so the first page of {source.noun} is taken for the last",
            source.repair,
            is_of_source=True,
        )
    if test := gathering.exit_before_gathering(pager):
        yield _hazard(
            pager,
            (test, "this leaves before the page is taken"),
            f"the loop ends as soon as there is no next page, so the last page of {source.noun} is left out",
            "take each page before asking whether there is another",
            Likelihood.UNKNOWN if page.is_unknown_api else Likelihood.PARTIAL,
        )
    for reading in gathering.last_page_readings(pager):
        yield _hazard(
            pager,
            (pager.loop, "nothing here gathers the pages"),
            f"each page of {source.noun} replaces the one before",
            "add each page to those that came before it",
            scenario=Partial(page.replies[0], page.cap, reading),
        )
    if deletion := gathering.deletion_in_passing(pager):
        yield _hazard(
            pager,
            (deletion, "this shortens the list"),
            f"the loop deletes {source.noun} as it pages through them, so those that move up are passed over",
            "fetch every page first, and delete afterwards",
        )


def _short_pages(pager: Pager) -> Iterator[Hazard]:
    from lintrules.sources.pages.marks import at_most

    page, source = pager.page, pager.page.source
    cap = page.cap if source.maximum or page.limit is None else None
    sends = f"{source.name} sends {cap} {source.noun} a page {at_most(page)}"
    tests = list(pager.short_page_tests())
    for test in tests:
        if cap and test.needs and test.needs > cap:
            yield _hazard(
                pager,
                (test.test, "every page is shorter than this"),
                f"{sends}, so the first page is taken for the last",
                f"compare with the {cap} that a page can hold, or go on until a page is empty",
                is_of_source=True,
            )
    for test in pager.thinned_page_tests():
        if test.needs is not None and test.needs == page.cap:
            yield _hazard(
                pager,
                (test.test, "this counts only what the filter kept"),
                f"a full page looks short once it is filtered, so the {source.noun} after it are left out",
                "compare the length of the page as it came, before the filter",
            )
    stride = pager.stride()
    if cap and stride and stride[1] > cap:
        yield _hazard(
            pager,
            (stride[0], f"this moves on by {stride[1]}"),
            f"{sends}, so the rest of every {stride[1]} are skipped",
            "move on by the number of entries that came back",
            is_of_source=True,
        )
    early = tests[0].test if tests else pager.empty_page_test() if page.filters_late or source.empty_pages else None
    if source.short_pages and early is not None:
        yield _hazard(
            pager,
            (early, "this is not the end of the list"),
            f"{source.name} can send a short or empty page with more to come, so the loop can stop early",
            source.repair,
            is_of_source=True,
        )
    elif source.filters_late and (way_out := pager.way_to_askers()) and pager.empty_page_test():
        yield _hazard(pager, (way_out, "returned"), "callers may add a filter", "", scenario=Unfollowed(way_out))


def _errors(pager: Pager) -> Iterator[Hazard]:
    from lintrules.sources.pages.failures import error_ends

    for end in error_ends(pager):
        cause = f"a failed request reads as the end of the {pager.page.source.noun}"
        hazard = _hazard(
            pager,
            (end.test, "a failed request ends the loop here"),
            f"{cause}, so a partial list passes as whole",
            "fail when a request fails, and leave the loop only on the last page",
            Likelihood.QUERY,
            _ENDS._replace(signs=end.given),
        )
        yield hazard
        # A warning does not undo what is done about the entries that seem absent.
        later = (one for one in pager.readings if not pager.body.holds(one.place))
        for reading in (one for one in later if one.kind in (Kind.SEARCH, Kind.WHOLE)):
            source = hazard.source._replace(likelihood=Likelihood.PROBE)
            yield hazard._replace(source=source, scenario=Partial(pager.page.replies[0], None, reading), message=cause)


def _budgets(pager: Pager) -> Iterator[Hazard]:
    from lintrules.sources.pages.budgets import silent_budgets

    page = pager.page
    for budget in silent_budgets(pager):
        if any(states_sample(name, None) for name in (*function_names(pager.loop), *map(spoken, budget.limit.names))):
            continue
        pages = f"{budget.rounds} pages" if budget.rounds and budget.way_out is None else "its budget of pages"
        cause = f"the loop stops after {pages} without a word"
        entries = (budget.rounds or _AMPLE) * (page.cap or _USUAL_PAGE)
        hazard = _hazard(
            pager,
            (budget.place, "running out looks like finishing"),
            f"{cause}, so the {page.source.noun} beyond are left out",
            "fail, or say that the list is incomplete, when the last allowed page is not the end",
            Likelihood.CHOSEN if entries < _AMPLE else Likelihood.SELDOM,
        )
        yield hazard
        for reading in pager.readings:
            yield hazard._replace(scenario=Partial(page.replies[0], entries, reading), message=cause)


def _hazard(
    pager: Pager,
    at: tuple[Placed, str],
    message: str,
    advice: str,
    likelihood: Likelihood = Likelihood.PARTIAL,
    scenario: Scenario = _ENDS,
    *,
    is_of_source: bool = False,
) -> Hazard:
    """`is_of_source` if the loop would be right for another service."""
    from lintrules.repairs.paging import with_ceiling
    from lintrules.sources.pages import marks

    page = pager.page
    mark = Mark(at[0].span.first_line(), at[1])
    related = marks.request_marks(pager.flow, page, mark.span)
    if is_of_source:
        mark, related = marks.at_naming_module(pager.flow, page, mark, at[0])
    source = Source(page.step or pager.loop, likelihood)
    origin = (pager.loop.span, mark.span.file.path)
    return Hazard(source, mark, scenario, message, Repair(with_ceiling(page, advice)), related, origin=origin)
