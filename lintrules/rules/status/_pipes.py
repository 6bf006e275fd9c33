"""What a pipeline is for: doing work and logging it, or asking a question."""

from __future__ import annotations

import re

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, as_data, uses
from lintrules.flow.outcomes import DECIDED, Consequence, Outcome
from lintrules.flow.statuses import (
    captured_commands,
    is_tested,
    seldom_fails,
)
from lintrules.ir.commands import Command, Pipeline, Stage
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Flow, Op, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.phrases import sounds_like
from lintrules.rules.status._installers import goes_unnoticed
from lintrules.rules.status._products import product_is_required
from lintrules.rules.status._stakes import (
    CHECKS,
    can_fail,
    is_in_test_file,
    is_script,
)
from lintrules.text import HOLE


def producer_of(stage: Stage) -> Command | None:
    """The command whose failure would be the stage's."""
    if stage.command is not None and stage.command.function is None and can_fail(stage.command):
        return stage.command
    fallible = (command for command in reversed(stage.commands) if can_fail(command) and command.pipeline is None)
    return next((one for one in fallible if Supposition({one.ok: Failed(1)}).truth(stage.ok) is False), None)


def statuses_despite_failure(flow: Flow, producer: Command, pipeline: Pipeline) -> dict[Value, bool]:
    """The stages that succeed anyway. A failing check prints plenty, so `grep -v noise` finds a line."""
    statuses = {pipeline.ok: True} if pipeline.ok.op is Op.CONSTANT and is_tested(pipeline.ok, "if") else {}
    is_asked = producer.facts.kind == "script" and producer in captured_commands(flow)
    if producer.facts.kind not in (*CHECKS, "script") or is_asked:
        return statuses
    greps = [stage.command for stage in pipeline.stages if stage.command and stage.command.facts.like == "grep"]
    return statuses | {grep.ok: True for grep in greps if _lets_errors_through(grep)}


def _lets_errors_through(grep: Command) -> bool:
    seeks_errors = any(sounds_like("failure", text_of(pattern)) for pattern in grep.reply.inputs[1:])
    return grep.reply.detail == "inverted" or (seeks_errors and not is_tested(grep.ok))


def search_that_finds_the_error(lookup: Command, pipeline: Pipeline) -> Command | None:
    """The `grep` that decides whether something exists by its name, which the error for its absence also holds."""
    grep = pipeline.stages[-1].command
    if not lookup.facts.names_the_absent or lookup.stderr != "merged" or len(pipeline.stages) > 2:
        return None
    if grep is None or grep.facts.like != "grep" or grep.reply.detail or grep.options.has("-x", "--line-regexp"):
        return None
    names = [operand.value for operand in lookup.options.operands[-1:]]
    is_sought = any(_is_same(name, pattern) for name in names for pattern in grep.reply.inputs[1:])
    return grep if is_sought and is_tested(pipeline.ok) else None


def _is_same(one: Value, other: Value) -> bool:
    return one is other or (one.op is other.op is Op.CONSTANT and one.constant == other.constant)


def jq_refuses(pipeline: Pipeline, failure: Supposition) -> bool:
    """The last stage dies on iterating over null, which is what `jq -s add` makes of no input."""
    last = pipeline.stages[-1]
    if last.command is None or last.command.facts.like != "jq":
        return False
    return any(
        value.op is Op.ITEM
        and value.language == "jq"
        and value.detail != "optional"
        and pipeline.stages[-2].ok.order < value.order < last.command.output.order
        and failure.value(value.inputs[0]) is None
        and failure.runs(value.region, last.command.region) is True
        for value in failure.affected
    )


def only_filters_a_loop(pipeline: Pipeline, failure: Supposition) -> bool:
    """`query | grep -q x || continue` passes over one item, and would do so under pipefail too."""
    if failure.truth(pipeline.ok) is not False or not is_tested(pipeline.ok):
        return False
    return any(one.taken.leaves and one.taken.leaves.act is Act.CONTINUE for one in failure.decisions[:1])


def _errors_are_judged(flow: Flow, producer: Command, pipeline: Pipeline) -> bool:
    """`left=$(check 2>&1 | grep -v known)` keeps the errors too, and whatever is left is tested."""
    last = pipeline.stages[-1].command
    if producer.stderr != "merged" or last is None or last.facts.like != "grep" or last.reply.detail != "inverted":
        return False
    return producer in captured_commands(flow) and any(use.role is Role.VERDICT for use in uses(last.output, as_data))


def is_run_for_its_effect(flow: Flow, producer: Command, pipeline: Pipeline) -> bool:
    """As against for its answer. Output that is only logged, stored or executed is no answer."""
    readers = [stage.command for stage in pipeline.stages[1:] if stage.command is not producer]
    if all(reader and (reader.facts.like in ("tee", "compress") or reader.facts.interpreter) for reader in readers):
        is_parsed = any(reader and reader.facts.like == "python" and reader.options.flags for reader in readers)
        return not is_parsed and (producer.facts.kind != "query" or not seldom_fails(producer))
    is_captured = producer in captured_commands(flow)
    if producer.facts.kind in ("dump", "download"):
        return any(reader and reader.facts.kind != "text" for reader in readers) and not is_captured
    return producer.facts.kind == "check" or (producer.facts.kind in (*CHECKS, "script") and not is_captured)


def _saves_a_signing_key(pipeline: Pipeline) -> bool:
    """apt refuses a repository whose key is empty."""
    last = pipeline.stages[-1].command
    return last is not None and any("keyring" in word or word.endswith((".gpg", ".asc")) for word in last.argv)


def _is_unfamiliar(reader: Command) -> bool:
    """Nothing is known of what it does with its input: its name or its first word is all there is to go by."""
    is_own = reader.argv[0].startswith("./") and reader.facts.kind != "text"
    return (reader.facts.kind == "unknown" or reader.facts.guessed or is_own) and not reader.facts.interpreter


def _is_read_as_data(pipeline: Pipeline) -> bool:
    """The output is parsed, or becomes arguments. Tools that report this way often exit 1 for having findings."""
    readers = (stage.command for stage in pipeline.stages[1:] if stage.command)
    return any(reader.program in ("jq", "yq") or "xargs" in reader.wrappers for reader in readers)


def _is_judged_in_a_later_step(flow: Flow, last: Command | None) -> bool:
    """The log is kept so that another step can give the verdict."""
    job = flow.fragment.job
    if last is None or last.facts.like != "tee" or flow.fragment not in job:
        return False
    logs = [re.escape(operand.text) for operand in last.options.operands if HOLE not in operand.text]
    later = (step.text.content for step in job[job.index(flow.fragment) + 1 :] if not step.advisory)
    return any(re.search(rf"(?:! grep .*|\[ (?:! )?-s )\W?{log}", script) for script in later for log in logs)


def _is_judged_by_its_product(flow: Flow, producer: Command, pipeline: Pipeline) -> bool:
    """A failed build leaves no product. A failed check still writes its report, and a failed dump its file."""
    last = pipeline.stages[-1].command
    if last is None or producer.facts.kind not in ("build", "install", "script", "unknown"):
        return False
    is_redirected = bool(last.node.redirects) and last.facts.like != "tee"
    return not is_redirected and product_is_required(flow, last, last.arguments[1:])


def _is_logged(producer: Command, last: Command) -> bool:
    """`tee` is also the way to write a file of data with sudo, or to append to one. A log is also shown."""
    is_unshown = last.facts.like == "tee" and re.search(r">\s*/dev/null", last.span.source) is not None
    return producer.stderr == "merged" or not (last.wrappers or last.options.has("-a", "--append") or is_unshown)


def is_known_work(flow: Flow, producer: Command, pipeline: Pipeline, result: Consequence) -> bool:
    """Whatever a build step logs through `tee` is work. Hidden errors, or a search of the log, show another plan."""
    last, kind = pipeline.stages[-1].command, producer.facts.kind
    is_searched = any(use.role is Role.VERDICT for use in uses(producer.output, as_data))
    if producer.stderr == "hidden" and kind not in ("dump", "download"):
        return False
    if (last is not None and last.program in ("less", "more")) or _errors_are_judged(flow, producer, pipeline):
        return False
    if _is_judged_in_a_later_step(flow, last) or _is_judged_by_its_product(flow, producer, pipeline):
        return False
    if kind != "dump" and _is_read_as_data(pipeline) and not _settles_a_check(result):
        return False
    if is_script(producer) or kind == "script":
        # `script | head` is a look at its output, a script that gets its errors reports them,
        # and in a test the script is the subject.
        is_glance = any(stage.command and stage.command.program == "head" for stage in pipeline.stages[1:])
        is_handed_on = producer.stderr == "merged" and last is not None and last.facts.kind == "script"
        if is_glance or is_handed_on or is_in_test_file(flow):
            return False
    if kind in ("unknown", "query"):
        is_kept = last is not None and last.facts.like in ("tee", "compress") and _is_logged(producer, last)
        is_driver = flow.fragment.role != "script" or HOLE in producer.program or pipeline.launcher is not None
        return is_kept and is_driver and not is_searched
    if kind != "check" and last is not None and _is_unfamiliar(last):
        return False  # What consumes an archive or a manifest may well refuse an empty one.
    if kind == "download":
        return goes_unnoticed(flow, producer, last) and not _saves_a_signing_key(pipeline)
    return not is_searched or kind in ("check", "build", "dump")


def _settles_a_check(result: Consequence) -> bool:
    skips_one = result.outcome in DECIDED and isinstance(result.effect, Command) and result.effect.facts.kind == "check"
    return skips_one or result.outcome in (Outcome.PASSES, Outcome.PUBLISHES)
