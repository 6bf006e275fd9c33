"""A pipe hides the failure of a command that matters.

Without pipefail, a pipeline's status is that of its last stage. `npm ci | tail` exits 0 whatever npm did, and
`gh api .. | wc -l` counts 0 when the request is refused.

The rule follows the options in the order that they are set, from the host's default, through `bash -c`, `ssh`,
`docker run` and Python's `shell=True`. By default it speaks when:

- a test, build, install, dump, download, migration or project script feeds a stage that succeeds on empty input, and
  something relies on the pipeline's status;
- an installer is piped into a shell in an image that never uses the tool, or its success is tested, announced or
  decides a retry;
- a query's empty output passes a check, skips a check or a backup, reads as "nothing changed", or causes a deletion or
  a deployment;
- it is stored in a file, printed as a bare count, or published as a count or a flag;
- it is published, and a later step decides by it, loses an argument or ships under a name that lacks it, or a service's
  answer has no reader in sight;
- a lookup's errors are searched for the name that they repeat, as in `kubectl get pod web 2>&1 | grep -q web`.

It is silent when pipefail is on (also from a sourced file, or from the file that sources this one), when `PIPESTATUS`
is read in time, when a later stage or a later test refuses the empty result, and when the failure is declared
harmless by `|| true`, by the host or by a comment.

With `--strict` it also reports the cases where the failure is unlikely, or likely to show: programs that it does not
know on either side of the pipe, queries that seldom fail such as `git ls-files`, other installers, reports that `jq` or
`xargs` reads, logs that a later step judges, probes that only create something or put off a chore, counts in a status
line, published values that go into a URL or a whole tag or are tested for emptiness, queries of the checkout whose
revisions are known to be there, searches for a "not found" error, package sources whose package is then installed,
searches that only pick the items of a loop, scripts that `head` cuts short or whose errors go to another script, data
that an unknown program writes through `tee >/dev/null`, a build or install whose product the next lines require, and
pipelines whose status nothing reads.

A step that logs several commands through `tee` gets one default finding, which marks them all. `--strict` lists each.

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

from lintrules.analysis.supposition import Supposition
from lintrules.flow.effects import announces_success_after, fails_anyway, following
from lintrules.flow.outcomes import DECIDED, NOTICED, Consequence, Outcome
from lintrules.flow.statuses import (
    is_compared_with_expected,
    is_declared_optional,
    is_saved,
    is_tested,
    seldom_fails,
    supposing_failure,
    would_be_refused,
)
from lintrules.frontends.shell.callers import callers_turn_on, runs_under_callers
from lintrules.ir.commands import Command, Pipeline, Stage
from lintrules.ir.graph import Effect, Flow, Op, Value, effects_in
from lintrules.knowledge.commands import WORK
from lintrules.repairs.pipefail import Pipefail
from lintrules.rules.rule import Fault, Mark
from lintrules.rules.status import _pipes as pipes
from lintrules.rules.status._emptiness import counts_zero, emptiness_misleads, is_stored
from lintrules.rules.status._installers import is_exercised_later
from lintrules.rules.status._revisions import has_its_revisions
from lintrules.rules.status._stakes import (
    CHECKS,
    PROCESS_SIGNS,
    consequence_of_failure,
    first_traces,
    is_diagnostic,
    is_in_test_file,
    name_of,
    what_follows,
    where_trusted,
)

PYTHON_SIGNS = PROCESS_SIGNS

_SOON = 20
"""Within how many steps a later check of the result is looked for."""


def match(flow: Flow) -> Iterator[Fault]:
    found = list(_faults(flow))
    if not found:
        return
    pipefail = Pipefail(flow, (pipeline for pipeline, fault in found if not fault.strict))
    logged: list[Fault] = []
    for pipeline, fault in found:
        fault = fault._replace(help=fault.help or pipefail.help(pipeline), fix=pipefail.fix(pipeline))
        if not fault.strict and _logs_work_in_a_step(flow, pipeline):
            logged.append(fault)
        else:
            yield fault
    yield from _as_one(logged)


def _faults(flow: Flow) -> Iterator[tuple[Pipeline, Fault]]:
    for pipeline in first_traces(flow.pipelines, lambda pipeline: pipeline.node):
        if not pipeline.shell.pipefail:
            faults = (_examine(flow, pipeline, stage) for stage in pipeline.stages[:-1])
            worst = min(filter(None, faults), key=lambda fault: fault.strict, default=None)
            yield from ((pipeline, fault) for fault in (_under_callers(flow, pipeline, worst) if worst else ()))


def _logs_work_in_a_step(flow: Flow, pipeline: Pipeline) -> bool:
    last = pipeline.stages[-1].command
    is_own = flow.fragment.role == "step" and pipeline.launcher is None
    return is_own and last is not None and last.facts.like == "tee"


def _as_one(faults: list[Fault]) -> Iterator[Fault]:
    """One repair mends all the pipes of a step, so the first speaks for the rest."""
    if faults:
        first = faults[0]
        rest = {fault.at.span.start: fault for fault in faults if not fault.at.span.overlaps(first.at.span)}.values()
        fixes = [fault.fix for fault in (first, *rest) if fault.fix]
        edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
        fix = fixes[0]._replace(edits=edits) if len(fixes) > len(rest) else None
        yield first._replace(related=(*first.related, *(fault.at for fault in rest)), fix=fix)
        yield from (fault._replace(strict=True) for fault in rest)


def _examine(flow: Flow, pipeline: Pipeline, stage: Stage) -> Fault | None:
    producer = pipes.producer_of(stage)
    if producer is None or is_tested(producer.ok, "if", "||", "while"):
        return None
    relied_on = _is_relied_on(flow, pipeline.ok)
    search = pipes.search_that_finds_the_error(producer, pipeline)
    if search is None and not relied_on and is_tested(pipeline.ok, "||"):
        return None
    statuses = {search.ok: True} if search else pipes.statuses_despite_failure(flow, producer, pipeline)
    failure = supposing_failure(producer, statuses)
    result = consequence_of_failure(flow, producer, failure)
    if result.outcome in NOTICED or _is_validated(flow, producer, pipeline, failure):
        return None
    if (relied_on or is_tested(pipeline.ok)) and pipes.jq_refuses(pipeline, failure):
        return None
    name = name_of(stage.command or producer)
    is_seen = failure.truth(pipeline.ok) is False and result.outcome is not Outcome.PASSES
    related: tuple[Mark, ...]
    if search is not None:
        strict = False
        message = f"if {name} fails to find it, its error repeats the name and this pipeline succeeds"
        related = (Mark(search.span, "this matches the error too"),)
    elif not is_seen and pipes.is_run_for_its_effect(flow, producer, pipeline):
        verdict = relied_on or result.outcome is Outcome.PASSES or announces_success_after(pipeline, _SOON)
        strict = not verdict or not pipes.is_known_work(flow, producer, pipeline, result)
        message = f"if {name} fails, this pipeline still succeeds"
        related = (Mark(pipeline.source.span(pipeline.node.stages[-1]), "the status is this one's"),)
    else:
        strict = not (
            emptiness_misleads(flow, producer, failure, result)
            or (relied_on and is_stored(flow, producer, failure, result))
        )
        strict = strict or (result.outcome is Outcome.SKIPS and pipes.only_filters_a_loop(pipeline, failure))
        strict = strict or has_its_revisions(flow, producer)
        if strict and not _is_worth_a_doubt(flow, producer, failure, result):
            return None
        message = f"if {name} fails, the pipe turns that into empty output and {what_follows(result)}"
        related = where_trusted(result)
    return Fault(
        Mark(pipeline.span, f"the status of {name} is lost in this pipe"),
        message,
        "test the lookup's own status, in place of a search" if search else "",
        related,
        notes=("the shell is not known; if it has pipefail on, all is well",) * pipeline.options_unsure,
        strict=strict or pipeline.options_unsure or (is_in_test_file(flow) and producer.facts.kind not in CHECKS),
        subject=pipeline.source.span(pipeline.node.stages[pipeline.stages.index(stage)]),
    )


def _is_relied_on(flow: Flow, status: Value) -> bool:
    if is_tested(status, "if", "while", "&&") or would_be_refused(flow, status):
        return True
    return any(_keeps(user) for user in status.users if isinstance(user, Value))


def _keeps(user: Value) -> bool:
    """`$?` reads the status, or `|| rc=..` notes a failure for later."""
    return user.name == "$?" or (user.op is Op.OR and user.inputs[-1].detail == "assignment")


def _is_validated(flow: Flow, producer: Command, pipeline: Pipeline, failure: Supposition) -> bool:
    """Something else catches the failure, or the author has said that it does not matter."""
    last = pipeline.stages[-1].command
    later = [step for step in failure.steps if step.order > pipeline.stages[-1].ok.order][:_SOON]
    return (
        (last is not None and last.facts.needs_input and producer.facts.kind != "check")
        or any(isinstance(step, Effect) and failure.breaks(step) for step in later)
        or any(_must_match(flow, step) for step in later if isinstance(step, Command) and step.pipeline is not pipeline)
        or any(_verifies_checksum(flow, step) for step in effects_in(following(pipeline)[:_SOON]))
        or is_saved(flow, producer.ok, failure)
        or is_compared_with_expected(failure)
        or is_exercised_later(flow, producer, pipeline)
        or fails_anyway(pipeline)
        or is_declared_optional(flow, producer)
    )


def _must_match(flow: Flow, command: Command) -> bool:
    return command.facts.like == "grep" and not command.reply.detail and would_be_refused(flow, command.ok)


def _verifies_checksum(flow: Flow, step: Effect) -> bool:
    if not isinstance(step, Command):
        return False
    return step.facts.like == "digest" and step.options.has("-c", "--check") and would_be_refused(flow, step.ok)


def _is_worth_a_doubt(flow: Flow, producer: Command, failure: Supposition, result: Consequence) -> bool:
    """Whether a query that is not shown by default is shown under `--strict`."""
    if result.outcome in DECIDED:
        return True
    if result.outcome is Outcome.NOTHING or seldom_fails(producer) or producer.facts.kind == "unknown":
        return False
    if counts_zero(failure) and not producer.facts.revisions and producer.facts.kind != "install":
        return True
    return result.outcome is not Outcome.REPORTS or (producer.facts.kind in WORK and not is_diagnostic(flow))


def _under_callers(flow: Flow, pipeline: Pipeline, fault: Fault) -> Iterator[Fault]:
    if pipeline.launcher is not None or not runs_under_callers(flow, pipeline):
        yield fault
    elif not (pipefail := callers_turn_on(flow, "pipefail")):
        in_function = not all(region.called for region in pipeline.region.outward())
        yield fault._replace(
            strict=fault.strict or (pipefail is None and in_function and flow.fragment.role == "library")
        )
