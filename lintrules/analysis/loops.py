"""What a loop does with the elements of a list, and how it ends."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from lintrules.analysis.actions import action_of
from lintrules.analysis.effects import kind_of
from lintrules.analysis.uses import Role, downstream, role_of
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Placed, Region, Scope, Value
from lintrules.ir.values import alternatives, upstream


class Sweep:
    def __init__(self, flow: Flow, loop: Loop, item: Value) -> None:
        self.flow = flow
        self.loop = loop
        self.body = loop.arms[0]
        self.item = item
        self._from_item = downstream(item, lambda used, made: self.body.holds(made))

    @cached_property
    def test(self) -> Value | None:
        """The first test that treats some elements differently from others."""
        branches = (branch for branch in self.flow.branches if self.body.holds(branch) and branch.name != "try")
        tests = (guard.test for branch in branches if not isinstance(branch, Loop) for guard in branch.arms[0].guards)
        return next(filter(self._tells_apart, tests), None)

    @cached_property
    def results(self) -> list[Value]:
        """The variables that were set before the loop and that it changes."""
        looped = (value for value in self.flow.values[Op.LOOPED] if value.step is self.loop and value.names)
        return [value for value in looped if value.inputs[-1].name != "unset" and self.item not in value.inputs]

    def gathers(self, result: Value) -> bool:
        """Whether a variable collects elements, as opposed to counting them or keeping one."""
        if self.counts(result):
            return False
        if any(part.op is Op.LIST for change in self._sums(result) for part in change.inputs):
            return True
        grown = (one for one in alternatives(result) if self.body.holds(one) and one in self._from_item)
        return any(
            one.op in (Op.LIST, Op.RECORD, Op.TEXT) or Op.LIST in (part.op for part in one.inputs) for one in grown
        )

    def counts(self, result: Value) -> bool:
        return any(str(part.constant) == "1" for change in self._sums(result) for part in change.inputs)

    def counts_work(self, result: Value) -> bool:
        """It goes up just after an element is written or acted on, so it is true of what was done."""
        done = [step for step, _ in self._uses() if step.act is Act.WRITE or action_of(self.flow, step)]
        return any(one.region is sum_.region and one.order < sum_.order for sum_ in self._sums(result) for one in done)

    def adds_up(self, result: Value) -> bool:
        return any(self._sums(result))

    def _sums(self, result: Value) -> Iterator[Value]:
        changes = upstream(result, lambda value: value is result or self.body.holds(value))
        sums = (change for change in changes if change.op is Op.ARITHMETIC and self.body.holds(change))
        return filter(self._carries_on, sums)

    def _carries_on(self, value: Value) -> bool:
        """It is made from what the round before left."""
        return any(one.op is Op.CARRIED and one.step is self.loop for one in upstream(value, self.body.holds))

    def found(self) -> Effect | None:
        """The way out that a matching element leads to."""
        return next((way for way in ways_out(self.loop) if self._is_chosen(way)), None)

    def action(self) -> Effect | None:
        """What is done to each element, beyond showing it."""
        return next((step for step, role in self._uses() if role in _ACTS and not self._only_shows(step)), None)

    def listing(self) -> Effect | None:
        """Where the elements that pass a test are printed."""
        return next((step for step, role in self._uses() if role is Role.PRINTED and self._is_chosen(step)), None)

    def _uses(self) -> Iterator[tuple[Effect, Role | None]]:
        for value in self._from_item:
            yield from ((step, role_of(step, value)) for step in value.users if isinstance(step, Effect))

    def _only_shows(self, effect: Effect) -> bool:
        if isinstance(effect, Call):
            # Its result goes on, or it is a method of the element: either way the graph tells what comes of it.
            return bool(effect.result.users) and kind_of(self.flow, effect) in ("unknown", "text", "display")
        return effect.act is Act.RUN and kind_of(self.flow, effect) in ("text", "display", "pause")

    def _is_chosen(self, effect: Effect) -> bool:
        return any(map(self._tells_apart, tests_before(effect.region, self.body)))

    def _tells_apart(self, test: Value) -> bool:
        """It is about the element, and asks more than whether a line is blank."""
        parts = upstream(test, self.body.holds)
        return test in self._from_item and any(one.op in _LOOKS_INSIDE and self.body.holds(one) for one in parts)


_LOOKS_INSIDE = (Op.FIELD, Op.COMPARE, Op.CALL, Op.OUTPUT, Op.FILTER, Op.EXISTS, Op.STATUS)
_ACTS = (Role.ARGUMENT, Role.WRITTEN, Role.PUBLISHED, Role.RETURNED)


def tests_before(region: Region, outer: Region) -> Iterator[Value]:
    """The guards between `outer` and a region inside it."""
    for around in region.outward():
        if around is outer:
            return
        yield from (guard.test for guard in around.guards)


def ways_out(loop: Loop) -> Iterator[Effect]:
    """The breaks, returns, exits and raises that end the loop."""
    body = loop.arms[0]
    for effect in body.effects():
        if effect.act is Act.BREAK and effect.region.nearest(Scope.LOOP) is body:
            yield effect
        elif effect.act in _LEAVES and effect.name != "yield":
            ended = effect.region.nearest(*_LEAVES[effect.act])
            if ended is None or not body.holds(ended):
                yield effect


_LEAVES = {Act.RETURN: (Scope.FUNCTION, Scope.PROCESS), Act.EXIT: (Scope.PROCESS,), Act.RAISE: (Scope.PROCESS,)}


def loops_around(placed: Placed) -> list[Loop]:
    """Innermost first."""
    regions = (region for region in placed.region.outward() if region.scope is Scope.LOOP)
    return [region.branch for region in regions if isinstance(region.branch, Loop)]


def varies_in(value: Value, loop: Loop) -> bool:
    made_from = upstream(value, lambda one: one.order > loop.order)
    return any(one.step is loop and one.op in (Op.CARRIED, Op.ITEM) for one in made_from)
