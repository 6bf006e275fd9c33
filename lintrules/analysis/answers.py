"""What follows when a value is wrongly empty, zero or false, or a check ends with no verdict of its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lintrules.analysis.contributions import where_it_decides
from lintrules.analysis.decisions import decided
from lintrules.analysis.dominance import asked_again
from lintrules.analysis.effects import complains, kind_of
from lintrules.analysis.evidence import Handler, Handling, Likelihood, SinkKind
from lintrules.analysis.grades import passing_verdicts
from lintrules.analysis.handling import handlers
from lintrules.analysis.hazard import Sink, Unfinished
from lintrules.analysis.labels import function_names
from lintrules.analysis.levels import may_show, outlasts_a_stop
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.outputs import given_out
from lintrules.analysis.signs import handlers_of_signs
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.thresholds import supposing
from lintrules.analysis.uses import Role, as_data, role_of, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, Failed, as_text
from lintrules.ir.graph import Effect, Flow, Op, Placed, Scope, Value
from lintrules.knowledge.measurements import mentions

_DONE = (SinkKind.DESTROYS, SinkKind.DEPLOYS, SinkKind.DUPLICATES, SinkKind.ACTS, SinkKind.SHIPS)
"""Sinks whose effect runs, where that of others is the one that is left out."""
_GRAVE = (SinkKind.DESTROYS, SinkKind.GATE_PASSES, SinkKind.ALL_CLEAR)


def wrong_answer(
    flow: Flow, source: Placed, given: Mapping[Value, Any], signs: Mapping[Value, Any], likelihood: Likelihood
) -> Iterator[Outcome]:
    answered, signs = supposing(given), _as_seen_from(given, source, signs)
    sinks = list(decided(flow, answered))
    for value, known in given.items():
        if not isinstance(known, bool):
            is_zero = known is not UNSURE and as_text(known).strip() == "0"
            sinks += given_out(flow, value, source, answered, is_number=is_zero)
    sinks += (*_returned_truths(answered), *passing_verdicts(answered))

    def outcome(wrong: Supposition, sinks: Iterable[Sink]) -> Outcome:
        sinks = [sink for sink in sinks if may_show(likelihood, sink.kind) and wrong.reaches(sink.place)]
        failure = Supposition({**signs, **wrong.given}) if sinks and signs else wrong
        reached = [sink for sink in sinks if _still_holds(sink, wrong, failure)]
        if not reached:
            return Outcome([], [])
        found = [*handlers(flow, failure), *(handlers_of_signs(failure, signs, wrong.affected) if signs else ())]
        found += asked_again(
            flow, source, failure, by_any_request=not any(outlasts_a_stop(one.kind) for one in reached)
        )
        if any(one.handling is Handling.WARNS for one in found):  # One warning is held back, and another is given.
            reached = [
                one for one in reached if not (one.kind is SinkKind.ALL_CLEAR and one.effect and complains(one.effect))
            ]
        return Outcome(reached, [one for one in found if not _is_spent(flow, one, source, given)], failure.exhausted)

    yield outcome(answered, sinks)
    for wider in where_it_decides(answered, signs):
        yield outcome(wider, (sink for sink in decided(flow, wider) if sink.kind in _GRAVE and sink not in sinks))


def _as_seen_from(given: Mapping[Value, Any], source: Placed, signs: Mapping[Value, Any]) -> Mapping[Value, Any]:
    """A called script that ends on the failure has not dealt with it. Its status is the sign that its caller gets."""
    script = source.context
    if signs and isinstance(script.caller, Command) and not any(map(script.region.holds, given)):
        status = script.caller.ok
        if Supposition(signs).truth(status) is False:
            return {status: Failed(1)}
    return signs


def _returned_truths(answered: Supposition) -> Iterator[Sink]:
    """A yes or no that is drawn from it goes to callers out of sight. "Not allowed" and "stale" are cautious."""
    for step in answered.steps:
        if isinstance(step, Effect) and step.value is not None and role_of(step, step.value) is Role.RETURNED:
            answer = answered.value(step.value)
            if isinstance(answer, bool) and not mentions("cautions" if answer else "assurances", *function_names(step)):
                yield Sink(SinkKind.ESCAPES, step, step)


def _is_spent(flow: Flow, handler: Handler, source: Placed, given: Mapping[Value, Any]) -> bool:
    """The wrong value is what is left after the last try, so to try again does not prevent it."""
    pause, loop = handler.place, handler.place.region.nearest(Scope.LOOP)
    if loop is None or not isinstance(pause, Effect) or kind_of(flow, pause) != "pause":
        return False
    return loop.holds(source) and not any(map(loop.holds, given))


def _still_holds(sink: Sink, answered: Supposition, failure: Supposition) -> bool:
    """A test would not have gone that way in any case, and the signs of the failure do not turn the code away."""
    place = sink.place
    truth = answered.truth(place) if isinstance(place, Value) else None
    if isinstance(place, Value) and truth is not None:
        on_the_way = dict.fromkeys(answered.given, UNSURE)  # To get there at all may settle the test.
        is_misled = place.op is Op.CONSTANT or Supposition(on_the_way).truth(place) is not truth
        if not is_misled or failure.truth(place) is not truth:
            return False
    return failure.reaches(place) and (sink.kind not in _DONE or sink.effect is None or failure.reaches(sink.effect))


def unfinished_check(flow: Flow, scenario: Unfinished) -> Outcome:
    signs, given, stop = scenario
    failure = supposing({**signs, **given})
    sinks = [sink for sink in decided(flow, failure) if sink.kind is SinkKind.GATE_PASSES]
    sinks += [Sink(SinkKind.GATE_PASSES, stop, stop)] if stop else []
    sinks += (sink for verdict, known in given.items() if known for sink in _handed_on(verdict, failure))
    if not sinks:
        return Outcome([], [])
    carriers = Supposition(given).affected
    return Outcome(sinks, [*handlers(flow, failure), *handlers_of_signs(failure, signs, carriers)], failure.exhausted)


def _handed_on(verdict: Value, failure: Supposition) -> Iterator[Sink]:
    for role, step, _ in uses(verdict, as_data):
        if role is not Role.VERDICT and isinstance(step, Effect) and failure.reaches(step):
            kind = {Role.PRINTED: SinkKind.PRINTED, Role.ARGUMENT: SinkKind.USED}.get(role, SinkKind.ESCAPES)
            yield Sink(kind, step, step)
