"""A loop that asks for one page after another, and how it tells the last page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from lintrules.analysis.effects import fails
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_input, downstream
from lintrules.flow.pages.loops import tests_before, ways_out
from lintrules.flow.pages.numbers import Threshold, thresholds
from lintrules.flow.pages.page import Page, varies_in
from lintrules.flow.pages.reading import Claim, Kind, read
from lintrules.flow.pages.trail import Form
from lintrules.ir.graph import Call, Flow, Loop, Op, Value
from lintrules.ir.values import number_of, upstream


class Pager:
    def __init__(self, flow: Flow, page: Page, loop: Loop) -> None:
        self.flow = flow
        self.page = page
        self.loop = loop
        self.body = loop.arms[0]
        self.reached, self.claims = read(flow, page)
        self.ways_out = [way for way in ways_out(loop) if not fails(way)]

    @cached_property
    def from_reply(self) -> set[Value]:
        return set(downstream(self.page.replies[0], as_input))

    def short_page_tests(self) -> Iterator[Threshold]:
        """Tests of this page's length that decide whether the loop goes on."""
        return self._length_tests(claim for claim in self.claims if not claim.trail.search)

    def thinned_page_tests(self) -> Iterator[Threshold]:
        """The same, of what a filter has left. One that cuts a sorted list off at some point does mark its end."""
        return self._length_tests(claim for claim in self.claims if claim.trail.search and _thins(claim.trail.search))

    def _length_tests(self, claims: Iterable[Claim]) -> Iterator[Threshold]:
        exits = {test for way in self.ways_out for test in tests_before(way.region, self.body)}
        for claim in claims:
            count = claim.result
            if claim.kind is Kind.COUNT and count and self._is_this_page(count):
                for threshold in thresholds(count):
                    if self._is_this_page(threshold.test) and not exits.isdisjoint(downstream(threshold.test)):
                        yield threshold

    def empty_page_test(self) -> Value | None:
        lists = (value for value, trail in self.reached if not trail.path and trail.form is Form.LIST)
        empty = Supposition({value: [] for value in lists if value.op is Op.FIELD})
        for way in (way for way in self.ways_out if empty.runs(way.region, self.body) is not False):
            tests = set(tests_before(way.region, self.body))
            for claim in self.claims:
                if claim.kind is Kind.EMPTINESS and claim.result and self._is_this_page(claim.result):
                    decided = downstream(claim.result, lambda used, made: made.op in (Op.NOT, Op.OR, Op.STATUS))
                    if not tests.isdisjoint(decided):
                        return claim.result
        return None

    def _is_this_page(self, value: Value) -> bool:
        """Not what has been gathered so far."""
        made_from = upstream(value, lambda one: one.order > self.loop.order and one not in self.page.replies)
        sums = (one for one in made_from if one.op is Op.ARITHMETIC and one.name in ("+", "-"))
        return not any(varies_in(one, self.loop) for one in sums)

    def stride(self) -> tuple[Value, int] | None:
        """The fixed step by which an offset moves on."""
        offsets = (position for position in self.page.positions if "page" not in position.name.lower())
        for start in (value for offset in offsets for value in offset.values):
            for value in upstream(start, lambda one: one.order > self.loop.order):
                if step := self._step_of(value):
                    return value, step
        return None

    def _step_of(self, value: Value) -> int | None:
        if value.op is Op.ARITHMETIC and value.name in ("+", "*") and varies_in(value, self.loop):
            return next(filter(None, map(number_of, value.inputs)), None)
        call = value.step
        is_range = value is self.loop.over and isinstance(call, Call) and call.name == "range"
        return number_of(value.inputs[2]) if is_range and len(value.inputs) == 3 else None


def _thins(search: Value) -> bool:
    """It goes by what each element is, not by an order, a call or what has been seen before."""
    if search.op is not Op.FILTER:
        return False
    parts = [one for test in search.inputs[1:] for one in upstream(test, lambda one: one.op is not Op.ITEM)]
    return not any(one.op in (Op.CALL, Op.CARRIED) or one.name in ("<", "<=", ">", ">=") for one in parts)
