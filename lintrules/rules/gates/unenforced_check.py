"""A check finds the fault, and what exists to enforce it still passes.

- **The status is seen and dropped.** It is printed, annotated, saved or returned from `main()`, and never decides the
  exit.
- **The tool exits 0 as it is called.** It lacks its failing flag, only lists or rewrites, or is `curl` without `-f` as
  a smoke test. The [checker table](../checkers.md) says which tools do.
- **A probe decides nothing.** A container's health check ends in `|| exit 0` or ignores the HTTP status, or a job ends
  with a poll that just runs out.
- **make expands the `$`.** A recipe tests `$?` or `$(gofmt -l .)`, and the shell gets nothing there.
- **The wiring lets it through.** A job that stands for its `needs` is skipped when one fails, reads only some of them,
  or passes when one is cancelled. The last retry is tolerated too, or a verdict reads an output that nothing sets.
- **The code contradicts itself.** It announces success after `|| true` or after a retry loop has run out, or it tests
  a decimal with `-lt`, which is an error that reads as false.

A check that is plainly advisory is no finding, unless that is its only run in CI and you pass `--strict`.
[`honestlint gates`](../gates.md) lists those.

## Bad

```yaml .github/workflows/ci.yml
on: pull_request
jobs:
  unit:
    runs-on: ubuntu-latest
    steps:
      - run: pytest
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: ruff check .
  # Branch protection requires this job. A failed need skips it, and a skipped job counts as passed.
  required:
    needs: [unit, lint]
    runs-on: ubuntu-latest
    steps:
      - run: echo "all checks passed"
```

```yaml .github/workflows/test.yml
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: |
          if ! go test ./...; then
            echo "::error::tests failed"
          fi
```

```make Makefile
.PHONY: fmt-check
fmt-check:
\tgofmt -l .
```

## Good

```yaml .github/workflows/ci.yml
on: pull_request
jobs:
  unit:
    runs-on: ubuntu-latest
    steps:
      - run: pytest
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: ruff check .
  required:
    if: always()
    needs: [unit, lint]
    runs-on: ubuntu-latest
    steps:
      - if: needs.unit.result != 'success' || needs.lint.result != 'success'
        run: exit 1
```

```yaml .github/workflows/test.yml
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: |
          if ! go test ./...; then
            echo "::error::tests failed"
            exit 1
          fi
```

```make Makefile
.PHONY: fmt-check
fmt-check:
\twrong=$$(gofmt -l .) && echo "$$wrong" && test -z "$$wrong"
```
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.hazard import Hazard
from lintrules.ir.graph import Flow
from lintrules.sources.checks.comparisons import broken_comparisons
from lintrules.sources.checks.dollars import eaten_verdicts
from lintrules.sources.checks.dropped import dropped_statuses
from lintrules.sources.checks.home_made import VERDICT_SIGNS, powerless_checks
from lintrules.sources.checks.lax_tools import lax_calls
from lintrules.sources.checks.probes import REQUEST_SIGNS, powerless_probes
from lintrules.sources.checks.selections import unjudged_results
from lintrules.sources.checks.suppressions import contradicted_suppressions
from lintrules.sources.commands import PROCESS_SIGNS
from lintrules.sources.wiring import unenforced_by_wiring

PYTHON_SIGNS = (*PROCESS_SIGNS, *VERDICT_SIGNS, *REQUEST_SIGNS)


def hazards(flow: Flow) -> Iterator[Hazard]:
    yield from unenforced_by_wiring(flow)
    yield from dropped_statuses(flow)
    yield from contradicted_suppressions(flow)
    yield from powerless_checks(flow)
    for hazard in lax_calls(flow):
        from lintrules.repairs.flags import with_failing_flag

        yield with_failing_flag(hazard)
    yield from unjudged_results(flow)
    yield from broken_comparisons(flow)
    yield from eaten_verdicts(flow)
    yield from powerless_probes(flow)
