"""Under pipefail, a match can read as "no match".

`grep -q` exits at the first match, as `grep -m`, `grep -l` and `head` do when they have enough. If the writer has more
to write, it is killed by SIGPIPE or gets a write error, and pipefail makes that the pipeline's status. So the test is
wrong exactly when the match comes early in a long output, and only now and then.

A checker does the same on every run: in `if pytest | grep FAILED`, the text is there only when pytest exits 1.

## Bad

```sh check-archive.sh
#!/usr/bin/env bash
set -euo pipefail

if tar -tf dist.tar | grep -q '\\.pem$'; then
  echo "the archive holds a key" >&2
  exit 1
fi
```

## Good

```sh check-archive.sh
#!/usr/bin/env bash
set -euo pipefail

listing=$(tar -tf dist.tar)
if grep -q '\\.pem$' <<<"$listing"; then
  echo "the archive holds a key" >&2
  exit 1
fi
```

A reader that drains its input is right too: `| grep pattern >/dev/null`. Neither suits a writer that never ends,
such as a followed log; there, write `grep -q pattern < <(kubectl logs -f web)`.
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Hazard, Mark, Miscounts, Repair, Source
from lintrules.analysis.statuses import is_tested
from lintrules.analysis.wording import name_of
from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow
from lintrules.repairs.draining import drain
from lintrules.sources.commands import PROCESS_SIGNS, seeks_errors
from lintrules.sources.pipes import stops_early
from lintrules.sources.volumes import likelihood_of_overflow

PYTHON_SIGNS = PROCESS_SIGNS

_KILLED_BY_SIGPIPE = 141


def hazards(flow: Flow) -> Iterator[Hazard]:
    for pipeline in flow.pipelines:
        if not pipeline.shell.pipefail or not pipeline.fragment.shell_known:
            continue
        writer, *readers = (stage.command for stage in pipeline.stages)
        last = readers[-1]
        is_verdict = pipeline.negated or is_tested(pipeline.ok, "if", "&&")
        if writer and last and writer.facts.kind == "check" and seeks_errors(last) and is_verdict:
            yield _hidden_by_the_checker(pipeline, writer, last)
        elif reader := next((one for one in readers if one and stops_early(one)), None):
            yield from _broken_pipe(flow, pipeline, reader)


def _broken_pipe(flow: Flow, pipeline: Pipeline, reader: Command) -> Iterator[Hazard]:
    if likelihood := likelihood_of_overflow(pipeline, reader):
        is_search = reader.facts.like == "grep"
        wrong = "a match can read as no match" if is_search else "the pipeline can fail although its output is right"
        yield Hazard(
            Source(pipeline, likelihood),
            Mark(pipeline.span, "under pipefail, the writer's broken pipe is the status"),
            Miscounts(pipeline.ok, Failed(_KILLED_BY_SIGPIPE), True),
            f"{name_of(reader)} stops reading early, so {wrong}",
            lambda shown: drain(flow, pipeline, reader),
            (Mark(reader.span, "exits while the writer may still be writing"),),
        )


def _hidden_by_the_checker(pipeline: Pipeline, check: Command, search: Command) -> Hazard:
    return Hazard(
        Source(check, Likelihood.CHECK),
        Mark(pipeline.span, f"under pipefail, this is false whenever {name_of(check)} fails"),
        Miscounts(pipeline.ok, Failed(1), True),
        f"if {name_of(check)} finds a fault it exits non-zero, so a match reads as no match",
        Repair("test the checker's own status, as in `if ! cmd; then`"),
        (Mark(search.span, "this match is not seen"),),
    )
