"""A filter that sums up a list runs once for each page, so it gives several answers or the wrong one.

`gh api --paginate --jq length` prints `100`, `100` and `50` for 250 entries. Up to the first hundred all is well.
After that a variable holds three lines, `[ "$n" -gt 0 ]` prints an error and takes its `else` branch, and `last` gives
the last of every page.

It speaks when a count, sum, maximum, any, all, grouping, first, last or slice is applied to pages that are not joined:

- in `--jq` or `--template` under `gh api --paginate`;
- in jq, on pages that are objects (`.workflow_runs`, GraphQL) or that come from `glab api --paginate`;
- to the array that `--slurp` or `jq -s` makes, whose length is the number of pages;
- in the AWS CLI's `--query` with `--output text`.

It is silent when the filter yields one result for each element, when the pages' results are added up or picked from
afterwards, and when gh itself merges bare arrays on their way into jq, which it has done since 2.31. Bare results in a
file that the code names again are taken to be added up there.

`--fix --unsafe-fixes` writes `--output json` where an AWS query is one `length`, which reads the same in both forms.

`--strict` adds lists that seldom have a second page, and a search for one element that prints nothing for other pages.
An AWS list shows by default only if it piles up with use (objects, images, events), or is asked for whole and has a
known page size.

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
from itertools import islice

from lintrules.flow.pages import pages_in
from lintrules.ir.graph import Flow
from lintrules.rules.rule import Fault

PYTHON_SIGNS = ("--paginate", "--query")


def match(flow: Flow) -> Iterator[Fault]:
    for page in pages_in(flow):
        if page.fetches_all and not page.is_narrowed:
            from lintrules.rules.bounds._each_page import faults

            yield from islice(faults(page), 1)
