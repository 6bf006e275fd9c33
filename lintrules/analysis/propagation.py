"""Follows a scenario to the end of the run: which sinks it reaches, and what deals with it."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.amounts import partial_list, wrong_number
from lintrules.analysis.answers import unfinished_check, wrong_answer
from lintrules.analysis.handling import handlers
from lintrules.analysis.hazard import (
    Fails,
    Gives,
    Hazard,
    Miscounts,
    Partial,
    Passes,
    Reaches,
    Sink,
    Unfinished,
    Unread,
)
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.verdicts import empty_verdict
from lintrules.analysis.work import failed_work
from lintrules.ir.graph import Flow
from lintrules.ir.remembering import once_per_flow


def propagate(flow: Flow, hazard: Hazard) -> list[Outcome]:
    """One outcome for each way in which the scenario can play out."""
    known = _propagated(flow)
    if id(hazard) not in known:
        known[id(hazard)] = hazard, list(_outcomes(flow, hazard))
    return known[id(hazard)][1]


@once_per_flow
def _propagated(flow: Flow) -> dict[int, tuple[Hazard, list[Outcome]]]:
    """The hazard is held, so that no other gets its id."""
    return {}


def _outcomes(flow: Flow, hazard: Hazard) -> Iterator[Outcome]:
    scenario, source = hazard.scenario, hazard.source.place
    match scenario:
        case Reaches(kind, effect, signs):
            found = handlers(flow, Supposition(signs)) if signs else ()
            yield Outcome(
                [Sink(kind, effect or source, effect)], [one for one in found if one.place.order > source.order]
            )
        case Fails(given):
            yield failed_work(flow, source, given, hazard.status, hazard.source.likelihood)
        case Gives(given, signs):
            yield from wrong_answer(flow, source, given, signs, hazard.source.likelihood)
        case Passes():
            yield empty_verdict(flow, source, scenario)
        case Unfinished():
            yield unfinished_check(flow, scenario)
        case Miscounts():
            yield wrong_number(flow, source, scenario)
        case Unread():
            from lintrules.analysis.write_backs import lost_data

            yield from lost_data(flow, scenario)
        case Partial():
            yield from partial_list(flow, source, scenario)
