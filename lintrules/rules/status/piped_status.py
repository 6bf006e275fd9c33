"""A pipe hides the failure of a command that matters.

Without pipefail, a pipeline's status is that of its last stage. `npm ci | tail` exits 0 whatever npm did, and
`gh api .. | wc -l` counts 0 when the request is refused. A new shell inherits no options, so the same holds inside
`bash -c`, `ssh`, `docker run` and Python's `shell=True`.

## Bad

```sh install.sh
#!/usr/bin/env bash
npm ci | tail -n 5
```

```python install.py
import subprocess

subprocess.run("npm ci | tail -n 5", shell=True, check=True)
```

## Good

```sh install.sh
#!/usr/bin/env bash
set -o pipefail
npm ci | tail -n 5
```

```python install.py
import subprocess

subprocess.run(["bash", "-o", "pipefail", "-c", "npm ci | tail -n 5"], check=True)
```

Pipefail changes every pipeline in its reach: `grep` with no match and a stage that `head` cuts short then fail, and
`if pytest | grep FAILED` stops seeing failures. Where that could happen, the help names a narrower repair.
Older versions of dash, which is `sh` on Debian 12 and Ubuntu 24.04, die on the option.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Gives, Hazard, Mark, Repair, Source
from lintrules.analysis.statuses import is_read, is_tested
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.wording import name_of
from lintrules.ir.commands import Command, Pipeline, Stage
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow
from lintrules.ir.values import path_key
from lintrules.sources.commands import PROCESS_SIGNS, can_fail, failure_of, first_traces, reliance_on

PYTHON_SIGNS = PROCESS_SIGNS


def hazards(flow: Flow) -> Iterator[Hazard]:
    for pipeline in first_traces(flow.pipelines, lambda pipeline: pipeline.node):
        for stage in pipeline.stages[:-1]:
            command = None if pipeline.shell.pipefail else _decides(stage)
            if command is None or is_tested(command.ok, "if", "||", "while") or is_read(command.ok):
                continue
            from lintrules.repairs.pipefail import turn_pipefail_on

            name = name_of(stage.command or command)
            source, scenario = failure_of(flow, command)
            loss = "the pipe turns that into empty output" if isinstance(scenario, Gives) else "the pipe hides it"
            hazard = Hazard(
                source,
                Mark(pipeline.span, f"the status of {name} is lost in this pipe"),
                scenario,
                f"if {name} fails, {loss}",
                partial(turn_pipefail_on, flow, pipeline),
                (Mark(pipeline.span_of(pipeline.stages[-1]), "the status is this one's"),),
                status=pipeline.ok,
                assumes="the shell has pipefail off"
                if pipeline.options_unsure
                else reliance_on(flow, source, scenario),
                subject=pipeline.span_of(stage),
                group=_step_that_logs(pipeline),
            )
            if search := _search_for_its_name(command, pipeline):
                yield hazard._replace(
                    source=Source(command, Likelihood.CERTAIN),
                    scenario=Gives({search.ok: True}),
                    message=f"if {name} does not find it, its error repeats the name, which this search matches",
                    repair=Repair("test the lookup's own status, in place of a search"),
                )
            else:
                yield hazard


def _decides(stage: Stage) -> Command | None:
    """The command whose failure would be the stage's."""
    if stage.command is not None and stage.command.function is None and can_fail(stage.command):
        return stage.command
    fallible = (command for command in reversed(stage.commands) if can_fail(command) and command.pipeline is None)
    return next((one for one in fallible if Supposition({one.ok: Failed(1)}).truth(stage.ok) is False), None)


def _step_that_logs(pipeline: Pipeline) -> object:
    """One repair mends all the logging pipes of a step."""
    last = pipeline.stages[-1].command
    is_logged = last is not None and last.facts.like == "tee" and pipeline.launcher is None
    return pipeline.fragment if is_logged and pipeline.fragment.role == "step" else None


def _search_for_its_name(lookup: Command, pipeline: Pipeline) -> Command | None:
    """`kubectl get pod web 2>&1 | grep -q web`."""
    search = pipeline.stages[1].command
    if not lookup.facts.names_the_absent or lookup.stderr != "merged" or search is None or search.facts.like != "grep":
        return None
    if search.reply.detail or search.options.has("-x", "--line-regexp") or not is_tested(search.ok):
        return None
    names = [path_key(operand.value) for operand in lookup.options.operands[-1:]]
    return search if any(path_key(pattern) in names for pattern in search.reply.inputs[1:]) else None
