"""Under pipefail, a reader that stops early can turn a match into "no match".

`grep -q` exits at the first match, as `grep -m`, `grep -l` and `head` do when they have enough. If the writer has more
to write, it is killed by SIGPIPE or gets a write error, and pipefail makes that the pipeline's status. So the test is
wrong exactly when the match comes early in a long output, and only now and then.

The rule speaks when such a pipeline decides a branch or a function's result, and the writer ordinarily prints a lot or
prints bit by bit: `git diff`, `tar -t`, `ps`, a log, a test run, a `find` of a whole tree or its source files, or a
variable that holds a diff or a log. A variable that holds a list of files, or a `grep` of a log, counts where a match
is what the code objects to, since a long list then gets through unseen.

It is silent without pipefail, for writers of one short line, and when the status is ignored.

With `--strict` it also reports test files, `| head` pipelines that would stop the script under `set -e`, and output
that is usually short or of unknown length: an API's reply, a project script's output, a `find` for leftovers, `cat` of
a file that is no log, one file out of git or an archive, a help text, any other saved report or list, and what an
earlier `grep` or `tail` has left. A lost match that only installs a package or loads a module again is also left
to `--strict`.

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

from lintrules.analysis.effects import fails, kind_of, side
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, as_data, uses
from lintrules.flow.outcomes import notice
from lintrules.flow.statuses import is_tested, would_be_refused
from lintrules.frontends.shell.callers import callers_turn_on, runs_under_callers
from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Effect, Flow, Value
from lintrules.knowledge.commands import ACTIONS
from lintrules.repairs.draining import drain_grep, draining_help
from lintrules.repairs.pipes import stops_early
from lintrules.rules.rule import Fault, Mark
from lintrules.rules.status._stakes import PROCESS_SIGNS, can_fail, is_in_test_file, name_of
from lintrules.rules.status._volumes import volume_before, writer_for

PYTHON_SIGNS = PROCESS_SIGNS

_QUIET = ("-q", "--quiet", "--silent")
_KILLED_BY_SIGPIPE = 141


def match(flow: Flow) -> Iterator[Fault]:
    for pipeline in flow.pipelines:
        reader = next((one for stage in pipeline.stages[1:] if (one := stage.command) and stops_early(one)), None)
        if reader is None or not flow.fragment.shell_known or flow.fragment.advisory:
            continue
        volume = volume_before(pipeline, reader)
        decides = _decides(pipeline.ok)
        if volume == "short" or not (decides or (volume != "unsure" and would_be_refused(flow, pipeline.ok))):
            continue
        if pipeline.shell.pipefail or _has_callers_pipefail(flow, pipeline):
            is_verdict = reader.options.has(*_QUIET) or is_tested(pipeline.ok, "if", "while", "&&")
            is_long = volume == "large" or (volume == "supplied" and _is_a_ban(flow, pipeline))
            # A test's fixtures are small.
            is_likely = is_long and not is_in_test_file(flow) and not _trims_a_report(pipeline, reader)
            yield _fault(
                flow, pipeline, reader, strict=not (is_likely and is_verdict) or _only_installs(flow, pipeline)
            )


def _fault(flow: Flow, pipeline: Pipeline, reader: Command, *, strict: bool) -> Fault:
    is_grep = reader.facts.like == "grep"
    wrong = "a match can read as no match" if is_grep else "the pipeline can fail although its output is right"
    return Fault(
        Mark(pipeline.span, "under pipefail, the writer's broken pipe is the status"),
        f"{name_of(reader)} stops reading early, so {wrong}",
        draining_help(pipeline, reader),
        (Mark(reader.span, "exits while the writer may still be writing"),),
        strict=strict,
        fix=drain_grep(flow, pipeline, reader),
    )


def _trims_a_report(pipeline: Pipeline, reader: Command) -> bool:
    """A checker's report is seldom long unless it has failed anyway."""
    command = writer_for(pipeline, reader).command
    return reader.program == "head" and command is not None and command.facts.kind == "check"


def _is_a_ban(flow: Flow, pipeline: Pipeline) -> bool:
    """A match is what the code objects to, so nobody hears of one that is lost."""
    return notice(flow, Supposition({pipeline.ok: True})) is not None and notice(flow, _lost_match(pipeline)) is None


def _only_installs(flow: Flow, pipeline: Pipeline) -> bool:
    """A lost match costs no more than installing or loading what is there already, at once or through a list."""
    taken = {one.branch: one.taken for one in _lost_match(pipeline).decisions}
    branches = {*taken, *(use.step for use in uses(pipeline.ok) if isinstance(use.step, Branch))}
    work = [
        arm is taken.get(branch, arm) and _provides(flow, effect)
        for branch in branches
        for arm in branch.arms
        for effect in filter(_is_work, side(branch, arm))
    ]
    return bool(work) and all(work)


def _provides(flow: Flow, effect: Effect) -> bool:
    return kind_of(flow, effect) == "install" or (isinstance(effect, Command) and effect.facts.repeatable)


def _is_work(effect: Effect) -> bool:
    return fails(effect) or (isinstance(effect, Command) and (can_fail(effect) or effect.facts.kind in ACTIONS))


def _lost_match(pipeline: Pipeline) -> Supposition:
    return Supposition({pipeline.ok: Failed(_KILLED_BY_SIGPIPE)})


def _decides(status: Value) -> bool:
    """`|| true` decides nothing."""
    if is_tested(status, "if", "while", "&&"):
        return True
    steps = [use.step for use in uses(status, as_data) if use.role in (Role.VERDICT, Role.RETURNED)]
    return any(
        any(not effect.understood for effect in step.arms[0].effects())
        if isinstance(step, Branch)
        else step.act is Act.RETURN
        for step in steps
        if isinstance(step, Branch | Effect)
    )


def _has_callers_pipefail(flow: Flow, pipeline: Pipeline) -> bool:
    is_library = flow.fragment.role == "library" and pipeline.launcher is None and runs_under_callers(flow, pipeline)
    return is_library and callers_turn_on(flow, "pipefail") is True
