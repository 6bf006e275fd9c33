"""What follows when a number is off, or a list is only a part."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lintrules.analysis.answers import wrong_answer
from lintrules.analysis.decisions import decided, missed_in_loop
from lintrules.analysis.evidence import Handling, SinkKind
from lintrules.analysis.handling import Handler, refusal
from lintrules.analysis.hazard import Miscounts, Partial, Sink
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.outputs import as_content, given_out, is_count
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.thresholds import supposing
from lintrules.analysis.uses import MAX_FOLLOWED, downstream
from lintrules.ir.evaluation import NOTHING
from lintrules.ir.graph import Branch, Flow, Loop, Op, Placed, Value

_MANY = 10**9
_MAX_READINGS = 8
"""How many counts and searches of one partial list are followed."""


def wrong_number(flow: Flow, source: Placed, scenario: Miscounts) -> Outcome:
    wrong, right = supposing({scenario.number: scenario.wrong}), Supposition({scenario.number: scenario.right})

    def differs(test: Placed) -> bool:
        return isinstance(test, Value) and wrong.truth(test) != right.truth(test)

    sinks = [sink for sink in decided(flow, wrong) if differs(sink.place)]
    reports = given_out(flow, scenario.number, source, is_number=True)
    sinks += (sink for sink in reports if wrong.reaches(sink.place))
    branches = (step for step in wrong.steps if isinstance(step, Branch) and not isinstance(step, Loop))
    tests = (guard.test for branch in branches for guard in branch.arms[0].guards if guard.test in wrong.affected)
    sinks += (Sink(SinkKind.DECIDES, test) for test in tests if wrong.truth(test) is None)
    stop = refusal(wrong)
    if stop is not None and refusal(right) is None:
        return Outcome([Sink(SinkKind.FALSE_ALARM, stop, stop)], [], wrong.exhausted)
    return Outcome(sinks, [Handler(Handling.STOPS, stop)] if stop else [], wrong.exhausted)


def partial_list(flow: Flow, source: Placed, scenario: Partial) -> Iterator[Outcome]:
    """The list is swept or handed on whole, counted, or searched for something that lies in the missing part."""
    held = downstream(scenario.items, lambda used, made: as_content(used, made) and not is_count(made))
    exhausted = len(held) > MAX_FOLLOWED
    sinks = [sink for sink in given_out(flow, scenario.items, source) if sink.kind not in _NUMBERS]
    loops = [loop for loop in flow.branches if isinstance(loop, Loop) and loop.over in held]
    sinks += (sink for loop in loops if loop.over for sink in missed_in_loop(flow, loop, loop.over))
    yield Outcome(sinks, [], exhausted)
    counts = (user for value in held for user in value.users if isinstance(user, Value) and is_count(user))
    for count in islice(dict.fromkeys(counts), _MAX_READINGS):
        yield wrong_number(flow, source, Miscounts(count, scenario.cap or 1, _MANY))
    for search in islice((value for value in held if value.op is Op.FILTER), _MAX_READINGS):
        yield wrong_answer(flow, source, {search: nothing_found(search)}, {})


_NUMBERS = (SinkKind.TOTAL, SinkKind.COUNTED)


def nothing_found(search: Value) -> Any:
    """What a FILTER gives when nothing passes it."""
    return {"jq": NOTHING, "python": []}.get(search.language, "")
