"""One page of a list is counted, searched or swept as if it were the whole list.

APIs and list commands answer with a page: 30 entries from GitHub, 20 from `gh run list`, 1,000 keys from S3. A count
of that page stops at the page size, a search of it misses what is on page two, and a clean-up leaves the rest behind.
Nothing fails, and the code is right until the list outgrows its first page.

It speaks when the page is reduced (`length`, `wc -l`, `len`, a sum, a maximum, any, all, the last element, a search
that can end in "none"), acted on element by element, or returned or published as the list, and nothing that says there
is more (`total_count`, a next token, a page that came back full) affects the result. It also speaks when a total that
stops counting, such as Elasticsearch's at 10,000, is read without the flag that says so.

Some lists stop at a ceiling however they are paged: a GitHub search at 1,000, a pull request's commits at 250. A count
or a search of all their pages is reported too. That is default for a count that is stated as the total of a search or
of workflow runs, and for a threshold above the ceiling; the rest is strict.

It is silent when:

- the total or token is checked or reported, or the count is compared with the limit;
- a loop pages through the list or drains it, or the client fetches every page by itself;
- the time that the list starts from is saved from the page, so that the next run takes the rest;
- the page is enough: an emptiness test behind a server-side filter, a threshold below the page size, the first element
  of a newest-first list. DynamoDB filters after it cuts the page, so there an empty page proves nothing;
- the code says that it means the last so many, or only shows the list;
- the request names the fields that it wants, and the list is not among them;
- it is a Python test, which knows how much data it has put there.

A limit that the code sets is taken to be meant, and so is the first page of a history (releases, commits, workflow
runs, a channel's messages) unless each entry is changed, and a reply whose request is out of sight. These are reported
by default only if the rest matters:

- a count or sum of the page is reported, or compared with a number that it cannot reach. A count printed before the
  entries of a chosen limit are worked through, or as "Found 50" before they are put to use, is only the size of that
  batch;
- the request asks for a span of time, or its function or a comment on it promises all of the list;
- a verdict needs every entry to pass, or rests on checks, review threads, changed files or alerts;
- the list starts at the oldest, and the code takes its last entry, works through it or waits for a new one;
- the list starts at the newest, and the code takes its last entry or deletes each;
- the list piles up with use, as objects, image tags and project items do, or is filtered after it is cut.

`--strict` adds the other limits and histories, limits above 100, lists that seldom have a second page, searches (unless
finding nothing passes a check), batches and read-only sweeps among one label or author, polls of a newest-first list,
counts that are only logged or that size a batch of work, counts and searches of the newest whose limit is printed,
functions that their shell script never calls, and tests that read an AWS account without putting anything there. It
also adds lists that are likely to be short: what one AWS parent or filter holds, unless it piles up with use (objects,
images, events, users); a DynamoDB query that neither counts nor filters on the server; the list of something that the
code has just created; unread notifications; 100 jobs or reviews; a span of time that is searched with less than the
largest page; a list that a comment assumes to fit in its limit; and what Python files that support tests read.

Strict only, too, are a search of what a search endpoint has found, and a reply from an unknown API that only a common
key such as `jobs` or `results` marks as a page. A count of such `results` is default unless it is put in a record.

[Paged sources](../sources.md) lists what is recognised, and shows how to add an API.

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
from typing import TYPE_CHECKING

from lintrules.flow.pages import pages_in
from lintrules.ir.graph import Flow, Placed
from lintrules.rules.bounds import _signs
from lintrules.rules.rule import Fault

if TYPE_CHECKING:
    from lintrules.flow.pages.page import Page

PYTHON_SIGNS = (*_signs.COMMANDS, *_signs.REQUESTS, *_signs.CLIENTS)


def match(flow: Flow) -> Iterator[Fault]:
    blamed: dict[Placed, Page] = {}
    pages = pages_in(flow)
    for page in (_taken(page, pages) for page in pages if not page.is_narrowed):
        if page is not None:
            from lintrules.rules.bounds._one_page import fault, misplaced_trust

            trust = misplaced_trust(flow, page)
            if trust and not _is_blamed(page, blamed.setdefault(trust.claim.place, page)):
                yield fault(flow, page, trust)


def _taken(page: Page, pages: list[Page]) -> Page | None:
    """The part of the list that the code gets, if that may not be all of it."""
    if not page.fetches_all and not page.pager:
        return None if page.is_turned_by_hand and not page.is_one_more(pages) else page
    whole = page.whole()
    if whole is not None and page.fetches_all:
        from lintrules.rules.bounds._each_page import faults

        return None if any(faults(page)) else whole  # per-page-reducer's help covers the ceiling.
    return whole


def _is_blamed(page: Page, first: Page) -> bool:
    """One reply is found twice if it is known both by its request and by its keys, or asked for in two ways."""
    return page is not first and (page.step is None or (page.url != "" and page.url == first.url))
