"""A filter that sums up a list runs once for each page, so it gives several answers or the wrong one.

`gh api --paginate --jq length` prints `100`, `100` and `50` for 250 entries. Up to the first hundred all is well.
After that a variable holds three lines, `[ "$n" -gt 0 ]` prints an error and takes its `else` branch, and `last` gives
the last of every page.

The same happens in jq to pages that are objects (`.workflow_runs`, GraphQL) or that come from `glab api --paginate`,
and in the AWS CLI's `--query` with `--output text`. The length of the array that `--slurp` makes is the number
of pages.

Join the pages before the filter runs, or add up its answers afterwards. `--fix --unsafe-fixes` writes `--output json`
where an AWS query is one `length`, which reads the same in both forms.

## Bad

```sh welcome.sh
#!/usr/bin/env bash
set -euo pipefail
mine=$(gh api --paginate repos/acme/widgets/issues/7/comments --jq 'map(select(.user.login == "bot")) | length')
if [ "$mine" -gt 0 ]; then
  echo "Already greeted"
else
  echo "Not greeted yet"
fi
```

```python stars.py
import json
import subprocess

stars = json.loads(subprocess.check_output(["gh", "api", "--paginate", "--slurp", "repos/acme/widgets/stargazers"]))
print("Stars:", len(stars))
```

## Good

```sh welcome.sh
#!/usr/bin/env bash
set -euo pipefail
mine=$(gh api --paginate --slurp repos/acme/widgets/issues/7/comments |
  jq 'add | map(select(.user.login == "bot")) | length')
if [ "$mine" -gt 0 ]; then
  echo "Already greeted"
else
  echo "Not greeted yet"
fi
```

```python stars.py
import json
import subprocess

pages = json.loads(subprocess.check_output(["gh", "api", "--paginate", "--slurp", "repos/acme/widgets/stargazers"]))
print("Stars:", sum(len(page) for page in pages))
```
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Source
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow
from lintrules.sources.pages import pages_in

if TYPE_CHECKING:
    from lintrules.sources.pages.page import Page

PYTHON_SIGNS = ("--paginate", "--query")

_APART = "each page of {} is summed up by itself, so there are as many answers as pages"
_LABELS = {"pages": "this is the number of pages", "first-page": "this sees only the first page"}
_MESSAGES = {
    "length": "each page of {} is counted by itself, so there are as many counts as pages",
    "count": "each page of {} is counted by itself, so there are as many counts as pages",
    "first": "this takes the first of each page of {}, so there are as many answers as pages",
    "last": "this takes the last of each page of {}, so there are as many answers as pages",
    "pages": "this counts the pages of {}, not what is on them",
    "first-page": "only the first of the pages of {} is summed up",
    "total": "every page of {} repeats the total, so this gives it several times over",
    "array": "each page of {} becomes an array of its own, so several are published as one value",
}


def hazards(flow: Flow) -> Iterator[Hazard]:
    for page in pages_in(flow):
        is_one_page = page.is_narrowed or (page.source.whole and not page.source.grows and page.limit is None)
        if page.fetches_all and not is_one_page and isinstance(page.step, Command):
            yield from _reduced_apart(page, page.step)


def _reduced_apart(page: Page, command: Command) -> Iterator[Hazard]:
    from lintrules.repairs.paging import each_page_repair
    from lintrules.sources.pages import witness
    from lintrules.sources.pages.pieces import Split, first_apart, is_merged

    if (found := first_apart(page)) is None:
        return
    piece, use = found
    span, used = piece.written or piece.result.span, use.step.span.first_line()
    flag = "--output" if page.client.operations else "--paginate"
    words = zip(command.arguments, command.argv, strict=True)
    fetch = next((word.span for word, text in words if text.startswith(flag)), command.span)
    related = [Mark(fetch, "the pages are not joined")]
    if not used.overlaps(span) and not used.overlaps(fetch):
        related.append(Mark(used, "this takes it for one answer"))
    # How many arrays `jq -s` gets from gh depends on gh's version, and `inputs` needs a real stream.
    is_shown = not is_merged(page) and (piece.split is not Split.ITEMS or command.options.has("--slurp"))
    shown = partial(witness.many_pages, page, piece.result, wrapped=piece.split is not Split.INPUTS)
    yield Hazard(
        Source(command, Likelihood.PARTIAL if _has_more_pages(page) else Likelihood.SELDOM),
        Mark(span, _LABELS.get(piece.name, "this runs once for each page")),
        Reaches(SinkKind.ANSWERS),
        _MESSAGES.get(piece.name, _APART).format(page.source.noun),
        each_page_repair(page, piece),
        tuple(related),
        subject=command.span.through(span) if command.pipeline or command.span.overlaps(span) else span,
        witness=shown if is_shown else None,
    )


def _has_more_pages(page: Page) -> bool:
    """Most AWS lists are of a few things under a quota, so there it takes a reason to expect a second page."""
    source = page.source
    if page.is_aws and source.grows:
        return not source.whole
    return not page.stays_small and (not page.is_aws or bool(source.size or source.filters_late))
