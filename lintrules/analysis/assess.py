"""Asks of each hazard what the whole run then does, and words the answer."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial

from lintrules.analysis import wording
from lintrules.analysis.dominance import is_dominated
from lintrules.analysis.effects import fails_anyway
from lintrules.analysis.evidence import Evidence, Handler, Handling, Likelihood, Setting, SinkKind
from lintrules.analysis.hazard import Fails, Gives, Hazard, Mark, Reaches, Repair, Scenario, Sink, Unfinished, Unread
from lintrules.analysis.intent import intent_of
from lintrules.analysis.levels import Level, is_strict, may_show, outlasts_a_stop, ruling
from lintrules.analysis.origins import entry_of
from lintrules.analysis.propagation import propagate
from lintrules.analysis.setting import is_a_precaution, setting_of
from lintrules.findings import Fix
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Placed
from lintrules.text import Span
from lintrules.tuples import NamedTuple

_PASSES = (SinkKind.GATE_PASSES, SinkKind.ALL_CLEAR)
_NO_ANSWER = (Likelihood.PROBE, Likelihood.SCRIPT, Likelihood.ROUTINE, Likelihood.LOCAL, Likelihood.UNKNOWN)

_NEED_NO_REFUSAL = (SinkKind.SUCCEEDS, SinkKind.ANNOUNCED, SinkKind.RUNS_ON)


class Fault(NamedTuple):
    """A hazard that is not silent, put into words. The fields are as for a Hazard."""

    at: Mark
    message: str
    help: str
    evidence: Evidence = Evidence(Likelihood.CERTAIN, SinkKind.GATE_PASSES)
    related: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()
    fix: Fix | None = None
    subject: Span | None = None
    witness: Callable[[], str | None] | None = None

    @property
    def strict(self) -> bool:
        return is_strict(self.evidence)

    @property
    def is_silent(self) -> bool:
        return ruling(self.evidence).level is Level.SILENT

    def as_foreign(self) -> Fault:
        return self._replace(evidence=self.evidence._replace(setting=Setting.FOREIGN))


class Assessment(NamedTuple):
    hazard: Hazard
    evidence: Evidence
    sink: Sink
    handler: Handler | None

    @property
    def rank(self) -> tuple[Level, int]:
        return ruling(self.evidence).level, -self.evidence.sink.value


def faults(flow: Flow, hazards: Iterable[Hazard]) -> Iterator[Fault]:
    """One rule's hazards. Of those at one place, as in a function that is called twice, the worst speaks."""
    worst: dict[Span, Assessment] = {}
    for hazard in hazards:
        known = worst.get(hazard.at.span)
        if known is None or known.rank[0] is not Level.DEFAULT or known.hazard.source.place is hazard.source.place:
            found = assess(flow, hazard)
            if found is not None and (known is None or found.rank > known.rank):
                worst[hazard.at.span] = found
    origins: dict[Hashable, Assessment] = {}
    for span, one in list(worst.items()):
        if one.hazard.origin is not None:
            del worst[span]
            origins[one.hazard.origin] = max(origins.get(one.hazard.origin, one), one, key=lambda each: each.rank)
    worst |= {one.hazard.at.span: one for one in origins.values()}
    shown = [one.hazard for one in worst.values() if one.rank[0] is Level.DEFAULT]
    groups: dict[Hashable, list[Fault]] = {}
    for one in worst.values():
        if one.hazard.group is None or one.rank[0] is not Level.DEFAULT:
            yield _worded(one, shown)
        else:
            groups.setdefault(one.hazard.group, []).append(_worded(one, shown))
    for group in groups.values():
        yield from _as_one(*group)


def assess(flow: Flow, hazard: Hazard) -> Assessment | None:
    """The gravest thing that follows from it, or None if it is silent."""
    outcomes = list(propagate(flow, hazard))
    if not any(may_show(hazard.source.likelihood, sink.kind) for outcome in outcomes for sink in outcome.sinks):
        return None
    place = hazard.source.place
    if place.fragment.judge and isinstance(hazard.scenario, Fails) and not hazard.assumes:
        hazard = hazard._replace(assumes=f"a failure would count, which is up to {place.fragment.judge}")
    needs_a_failure = isinstance(hazard.scenario, Fails | Gives | Unfinished | Unread)
    base = Evidence(
        hazard.source.likelihood,
        SinkKind.RUNS_ON,
        intent=intent_of(flow, hazard),
        setting=setting_of(flow, place),
    )
    is_a_query = isinstance(hazard.scenario, Gives) and hazard.source.likelihood in _NO_ANSWER
    is_a_query = is_a_query or hazard.source.likelihood is Likelihood.QUERY
    has_answered = cache(partial(is_dominated, flow, place))
    is_after_a_failure = needs_a_failure and fails_anyway(place)
    if_unheard = hazard
    if (needs_a_failure or hazard.source.likelihood is Likelihood.CHECK) and _errors_fail_the_step(place):
        if_unheard = hazard._replace(assumes=hazard.assumes or "it writes nothing to standard error")
    found = []
    for outcome in outcomes:
        handlers = sorted(outcome.handlers, key=lambda one: -one.handling.value)
        for sink in outcome.sinks:
            handler = _handler(sink, handlers)
            handling = handler.handling if handler else Handling.NONE
            is_heard = handling is Handling.WARNS and place.fragment.role == "typed"  # Whoever typed it reads on.
            if (is_after_a_failure or is_heard) and not outlasts_a_stop(sink.kind):
                handling = Handling.STOPS
            # One failure among many answers is enough for a harm that lasts.
            dominated = is_a_query and has_answered(by_any_request=not outlasts_a_stop(sink.kind))
            # Such a step fails only when it ends, so a harm that lasts is done by then.
            stated = hazard if outlasts_a_stop(sink.kind) else if_unheard
            guessed = outcome.exhausted or bool(stated.assumes)
            evidence = base._replace(sink=sink.kind, handling=handling, guessed=guessed, dominated=dominated)
            if is_a_query and sink.kind in _PASSES and _gives_nothing(hazard.scenario):
                evidence = evidence._replace(incidental=is_a_precaution(flow, place, sink.place))
            found.append(Assessment(stated, evidence, sink, handler))
    worst = max(found, key=lambda one: one.rank)
    return None if worst.rank[0] is Level.SILENT else worst


def _errors_fail_the_step(place: Placed) -> bool:
    return place.fragment.fails_on_stderr and isinstance(place, Command) and place.stderr == "shown"


def _gives_nothing(scenario: Scenario) -> bool:
    """No 0 is made up in the place of the answer."""
    return isinstance(scenario, Gives) and "" in scenario.given.values()


def _handler(sink: Sink, handlers: Iterable[Handler]) -> Handler | None:
    """The first that applies. The strongest come first."""
    if sink.kind in (SinkKind.SKIPS_CHECK, SinkKind.SHIPS):  # That it takes the result is the harm, and no guard.
        handlers = (one for one in handlers if one.place is not sink.effect or one.handling is not Handling.MAY_STOP)
    if outlasts_a_stop(sink.kind):
        harm = sink.effect or sink.place  # The order of two functions with no caller says nothing.
        handlers = (one for one in handlers if one.place.order <= harm.order or _warns_elsewhere(one, harm))
    return next(iter(handlers), None)


def _warns_elsewhere(handler: Handler, harm: Placed) -> bool:
    return handler.handling is Handling.WARNS and entry_of(handler.place) is not entry_of(harm)


def _worded(found: Assessment, shown: Sequence[Hazard]) -> Fault:
    hazard, evidence, sink, handler = found
    repair = hazard.repair if isinstance(hazard.repair, Repair) else hazard.repair(shown)
    message, related = hazard.message, list(hazard.related)
    if not isinstance(hazard.scenario, Reaches):
        message += f", and {wording.consequence(sink)}"
        if (
            evidence.handling is Handling.MAY_STOP
            and sink.kind in _NEED_NO_REFUSAL
            and isinstance(hazard.scenario, Fails)
        ):
            message += ", unless a later command fails too"
        taken = {hazard.at.span, *(mark.span for mark in related)}
        related += (mark for mark in wording.marks(sink, hazard.source.place) if mark.span not in taken)
    if handler is not None:
        is_warning = handler.handling is Handling.WARNS
        related.append(Mark(handler.place.span, "this only warns" if is_warning else "this may refuse it"))
    notes = (*hazard.notes, f"this assumes that {hazard.assumes}") if hazard.assumes else hazard.notes
    return Fault(
        hazard.at, message, repair.help, evidence, tuple(related), notes, repair.fix, hazard.subject, hazard.witness
    )


def _as_one(first: Fault, *rest: Fault) -> Iterator[Fault]:
    fixes = [fault.fix for fault in (first, *rest) if fault.fix]
    edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    fix = fixes[0]._replace(edits=edits) if len(fixes) > len(rest) else None
    yield first._replace(related=(*first.related, *(fault.at for fault in rest)), fix=fix)
    yield from (fault._replace(evidence=fault.evidence._replace(repeated=True)) for fault in rest)
