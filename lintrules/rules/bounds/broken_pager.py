"""A paging loop can stop before the list ends, and says nothing when it does.

The loop looks thorough, so its result is trusted as complete. It speaks when:

- it stops at the first short page, but asks for more than the server sends. GitHub lowers `per_page=500` to 100 without
  a word, so page one looks like the last. The same goes for an offset that moves on by more than a page holds;
- it stops at a short or empty page of an API where that is not the end: Slack, Google, DynamoDB with a filter;
- it stops at a short page, but measures the page after filtering it;
- it has a budget of pages, and running out looks the same as finishing;
- a failed request ends it just as the last page does.

It is silent when running out raises, is printed or is returned as a flag, when the number of pages comes from the
server's total, and when the loop follows something other than pages, such as a chain of parents.

A budget is written on purpose, so it is default only if the result passes for the whole list: a total is reported, or
the function, a comment or the output file's name promises all of it. It must also allow fewer than 3,000 entries (2,000
if a caller can raise it, 500 of one pull request; a page of unknown size counts as 100), and not take the top of a
sorted search.

`--strict` adds the other budgets, errors that are printed but still leave a partial list to be used as the whole, loops
that a comment calls best effort, loops in a function that its shell script never calls, and loops in Python files that
support tests.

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

from lintrules.flow.pages import pages_in
from lintrules.ir.graph import Flow
from lintrules.rules.bounds import _signs
from lintrules.rules.rule import Fault

PYTHON_SIGNS = (*_signs.COMMANDS, *_signs.REQUESTS, *_signs.CLIENTS, *_signs.POSITIONS)


def match(flow: Flow) -> Iterator[Fault]:
    first_pages = {page.pager: page for page in reversed(pages_in(flow))}
    for loop, page in first_pages.items():
        if loop is not None:
            from lintrules.rules.bounds._early_ends import plainest_fault

            if fault := plainest_fault(flow, page, loop):
                yield fault
