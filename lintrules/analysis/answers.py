"""What follows when a value is wrongly empty, zero or false."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lintrules.analysis.decisions import decided
from lintrules.analysis.handling import handlers
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.outputs import given_out
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.thresholds import supposing
from lintrules.ir.evaluation import UNSURE, as_text
from lintrules.ir.graph import Flow, Placed, Value


def wrong_answer(flow: Flow, source: Placed, given: Mapping[Value, Any], signs: Mapping[Value, Any]) -> Outcome:
    answered = supposing(given)
    failure = Supposition({**answered.given, **signs}) if signs else answered
    sinks = list(decided(flow, answered))
    for value, known in given.items():
        if not isinstance(known, bool):
            sinks += given_out(flow, value, source, is_number=known is not UNSURE and as_text(known).strip() == "0")
    reached = [sink for sink in sinks if failure.reaches(sink.place) and answered.reaches(sink.place)]
    return Outcome(reached, list(handlers(flow, failure)), failure.exhausted)
