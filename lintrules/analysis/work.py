"""What follows when work fails and its status is lost."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

from lintrules.analysis.actions import ships
from lintrules.analysis.decisions import steered
from lintrules.analysis.dominance import dominates
from lintrules.analysis.effects import announces_success, effects_after, kind_of, runs_its_input, says
from lintrules.analysis.evidence import Handler, Handling, Likelihood, SinkKind
from lintrules.analysis.handling import handlers
from lintrules.analysis.hazard import Sink
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.outputs import given_out
from lintrules.analysis.products import later_work, needs_of_product
from lintrules.analysis.refusal import refusal_without
from lintrules.analysis.statuses import is_tested, whole_status
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Effect, Flow, Op, Placed, Value
from lintrules.knowledge.commands import WORK, Kind
from lintrules.text import HOLE

_VERDICTS = {
    SinkKind.ALL_CLEAR: SinkKind.ALL_CLEAR,
    SinkKind.ENDS_WAIT: SinkKind.SKIPS_RETRY,
    SinkKind.DESTROYS: SinkKind.DESTROYS,
    SinkKind.DEPLOYS: SinkKind.DEPLOYS,
}


def failed_work(
    flow: Flow, source: Placed, given: Mapping[Value, Any], status: Value | None, likelihood: Likelihood
) -> Outcome:
    failure = Supposition(given)
    sinks = [Sink(SinkKind.RUNS_ON, source), *_after_work(flow, source, failure)]
    if status is not None and (stop := refusal_without(status)):
        sinks.append(Sink(SinkKind.SUCCEEDS, status, stop))
    elif likelihood is Likelihood.WORK and source.fragment.role == "typed":  # Whoever typed it is given the status.
        sinks.append(Sink(SinkKind.SUCCEEDS, source))
    # A decision that a failure would have changed is a verdict on the work. Any other is only about its output.
    if status is not None:
        later = (
            sink for sink in steered(flow, Supposition({status: True})) if (sink.effect or source).order > source.order
        )
        verdicts = (one for one in later if one.kind is not SinkKind.DESTROYS or _makes_a_copy(source))
        sinks += (sink._replace(kind=_VERDICTS[sink.kind]) for sink in verdicts if sink.kind in _VERDICTS)
    for value in (value for value, known in given.items() if known == ""):
        taken = (sink for sink in given_out(flow, value, source, failure) if failure.reaches(sink.place))
        sinks += (sink for sink in taken if not _needs_input(sink.effect))
    needs = [*needs_of_product(flow, source), *_enforced_before(flow, source)] if isinstance(source, Command) else []
    found = [*handlers(flow, failure), *needs, *_readers_of_log(source, failure), *_enforced_rerun(source, failure)]
    if likelihood is Likelihood.ROUTINE and isinstance(source, Command):
        found += later_work(flow, source)
    return Outcome(sinks, found, failure.exhausted)


def _needs_input(effect: Effect | None) -> bool:
    return isinstance(effect, Command) and effect.facts.needs_input


def _makes_a_copy(work: Placed) -> bool:
    """What is deleted after an install or a build is its litter."""
    if not isinstance(work, Command):
        return True
    stages = work.pipeline.stages if work.pipeline else ()
    is_installer = any(stage.command and runs_its_input(stage.command) for stage in stages)
    return work.facts.kind not in ("install", "build") and not is_installer


def _enforced_rerun(work: Placed, failure: Supposition) -> Iterator[Handler]:
    """The very same check runs again and counts, as after a first run that lets it mend what it can."""
    if isinstance(work, Command) and work.facts.kind == "check" and HOLE not in "".join(work.argv):
        later = (one for one in effects_after(work) if isinstance(one, Command) and one.context is work.context)
        alike = (
            one for one in later if (one.argv, one.folder) == (work.argv, work.folder) and failure.runs(one.region)
        )
        yield from (Handler(Handling.STOPS, one) for one in alike if refusal_without(one.ok))


def _enforced_before(flow: Flow, work: Command) -> Iterator[Handler]:
    """The very same build has succeeded on every way here."""
    if work.facts.kind == "build" and HOLE not in "".join(work.argv):
        earlier = takewhile(lambda one: one.order < work.order, flow.commands)
        alike = (one for one in earlier if one.argv == work.argv and one.folder == work.folder)
        same = (one for one in alike if one.context.job is work.context.job and one.node is not work.node)
        yield from (Handler(Handling.STOPS, one) for one in same if dominates(one, work))


def _readers_of_log(work: Placed, failure: Supposition) -> Iterator[Handler]:
    """The code judges the work by what it printed. Outside CI, a check's log may also be how results are reported."""
    is_check = isinstance(work, Command) and work.facts.kind == "check"
    reports = is_check and work.fragment.role == "script"
    logs = [value for value, known in failure.given.items() if known is UNSURE]
    for value in (made for log in logs for made in downstream(log, as_data)):
        reader = value.step
        if value.op is not Op.FILTER or not isinstance(reader, Command):
            continue
        if is_tested(whole_status(reader), "if") or (reports and not _share_a_pipe(work, reader)):
            yield Handler(Handling.MAY_STOP, reader)
        elif not is_check and not value.detail and not _share_a_pipe(work, reader) and refusal_without(reader.ok):
            yield Handler(Handling.MAY_STOP, reader)  # A match is required. A failed check prints its passes too.
    is_told = reports or (isinstance(work, Command) and work.stderr == "merged")  # A script gets its errors.
    commands = (step for step in failure.steps if isinstance(step, Command)) if is_told else ()
    yield from (Handler(Handling.MAY_STOP, one) for one in commands if one.facts.kind in ("script", "check"))


def _after_work(flow: Flow, work: Placed, failure: Supposition) -> Iterator[Sink]:
    """A message speaks of the last command before it that could fail."""
    is_latest = True
    has_product = not isinstance(work, Command) or _vouches_for_a_product(work)
    for effect in effects_after(work):
        runs = failure.runs(effect.region)
        if runs is False or not failure.reaches(effect):
            continue
        # Another job must be handed the product, and may refuse it. It goes ahead on a check's word alone.
        is_at_hand = (
            effect.context.job is work.context.job or not isinstance(work, Command) or work.facts.kind == "check"
        )
        if (
            has_product
            and is_at_hand
            and ships(flow, effect)
            and not (_share_a_pipe(work, effect) and _needs_input(effect))
        ):
            yield Sink(SinkKind.SHIPS, effect, effect)
        if runs and _builds_on(work, kind_of(flow, effect)):
            yield Sink(SinkKind.BUILDS_ON, effect, effect)
        if is_latest and runs and effect.context is work.context and _claims_success(effect):
            yield Sink(SinkKind.ANNOUNCED, effect, effect)
        if kind_of(flow, effect) in (*WORK, "query") and not _share_a_pipe(work, effect):
            is_latest = False


def _builds_on(work: Placed, later: Kind) -> bool:
    """Any work goes ahead on a check's word, and builds, checks and scripts need what was made."""
    if not isinstance(work, Command) or work.facts.kind == "check":
        return later in WORK
    return work.facts.kind in ("install", "download", "build") and later in ("build", "check", "script")


def _vouches_for_a_product(work: Command) -> bool:
    """An archiver's kind does not tell packing from unpacking."""
    return work.facts.kind in ("check", "build") or (work.facts.kind == "dump" and not work.facts.steady)


def _share_a_pipe(work: Placed, later: Effect) -> bool:
    pipeline = work.pipeline if isinstance(work, Command) else None
    return pipeline is not None and isinstance(later, Command) and later.pipeline is pipeline


def _claims_success(effect: Effect) -> bool:
    return announces_success(effect) or (says("completion", effect) and not says("progress", effect))
