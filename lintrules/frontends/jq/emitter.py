"""Adds jq's values to the graph, and keeps track of which of them are streams.

One value stands for all the outputs of a filter. A stream is a value that may have none, or several.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from lintrules.ir.builder import Builder
from lintrules.ir.graph import Act, Guard, Op, Value
from lintrules.ir.values import known_text, upstream
from lintrules.syntax.jq.nodes import Node

_COLLECTS = (Op.LIST, Op.REDUCE)
_CHOOSES = (Op.FALLBACK, Op.MERGE, Op.STREAM)
_TRUTHS = (Op.COMPARE, Op.NOT, Op.AND, Op.OR, Op.TRUTHY)
_MAX_SPREAD = 100
"""Keeps a long run of assignments, each of which copies the entries so far, linear."""


class Emitter:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._streams: dict[Value, Value] = {}
        """Each stream, with the value that decides how many outputs it has."""
        self._conditions: list[Callable[[], Value]] = []
        self._catching = 0

    def value(self, op: Op, at: Node, *inputs: Value, name: str = "") -> Value:
        return self._noted(self.builder.value(op, at, *inputs, name=name))

    def text(self, at: Node, parts: Sequence[Value], sites: Sequence[Node]) -> Value:
        return self._noted(self.builder.text(at, parts, sites))

    def record(self, at: Node, entries: Sequence[tuple[str | None, Value]]) -> Value:
        """A record that is spread into this one gives its own entries, so that its fields still resolve."""
        flat: list[tuple[str | None, Value]] = []
        for key, value in entries:
            spread = key is None and value.op is Op.RECORD and len(value.keys) <= _MAX_SPREAD
            flat += zip(value.keys, value.inputs, strict=True) if spread else [(key, value)]
        return self._noted(self.builder.record(at, flat))

    def stream(self, at: Node, parts: Sequence[Value]) -> Value:
        joined = self.value(Op.STREAM, at, *parts)
        joined.arms = (self.builder.region,) * len(parts)
        return joined

    def items(self, at: Node, subject: Value, *, optional: bool = False) -> Value:
        """Unless it is `optional`, iterating over null is an error."""
        item = self.value(Op.ITEM, at, subject)
        if optional or self._catching:
            item.detail = "optional"
        return item

    def index(self, at: Node, subject: Value, key: Value, *, optional: bool = False) -> Value:
        """Unless it is `optional`, asking a string or an array for a key is an error."""
        if isinstance(key.constant, int):
            if key.constant in (0, -1):
                return self.value(Op.PICK, at, subject, name="last" if key.constant else "first")
            return self.value(Op.PICK, at, subject, key, name="index")
        name = known_text(key)
        if not name:
            return self.value(Op.FIELD, at, subject, key)
        if subject.op is Op.FILTER and subject.inputs[0].op is Op.RECORD:
            record, *tests = subject.inputs
            return self.value(Op.FILTER, at, self.index(at, record, key), *tests, name=subject.name)
        field = self.builder.field(at, subject, name)
        if (optional or self._catching) and field.op is Op.FIELD and field.inputs[0] is subject:
            field.detail = "optional"
        return self.for_each(at, subject, self._noted(field))

    def slice(self, at: Node, subject: Value, low: Value | None, high: Value | None) -> Value:
        if low and not high and _is_negative(low):
            return self.value(Op.CUT, at, subject, self.negate(at, low), name="tail")
        if not high or _is_negative(high):  # It drops a few, and caps nothing.
            return self.value(Op.MAP, at, subject, *filter(None, (low, high)), name="text")
        size = self.value(Op.ARITHMETIC, at, high, low, name="-") if low and low.constant != 0 else high
        return self.value(Op.CUT, at, subject, size, name="head")

    def negate(self, at: Node, operand: Value) -> Value:
        if isinstance(operand.constant, int | float):
            return self.builder.constant(at, -operand.constant)
        if _is_negative(operand):
            return operand.inputs[1]
        return self.value(Op.ARITHMETIC, at, self.builder.constant(at, 0), operand, name="-")

    def truth(self, at: Node, value: Value) -> Value:
        return value if value.op in _TRUTHS else self.value(Op.TRUTHY, at, value)

    def falsity(self, at: Node, value: Value) -> Value:
        """Not the opposite of `truth`: where the value has no output, neither holds."""
        return self.value(Op.NOT, at, self.truth(at, value))

    def lacks(self, at: Node, value: Value) -> Value:
        """True where `//` turns to its right side."""
        if value in self._streams:
            value = self.value(Op.FALLBACK, at, value, self.builder.constant(at, False), name="//")
        return self.falsity(at, value)

    def has_output(self, at: Node, value: Value) -> Value:
        return self.value(Op.PRESENT, at, self.value(Op.LIST, at, value))

    def for_each(self, at: Node, source: Value, result: Value) -> Value:
        """`result` once for each output of `source`, so that `.[] | 1` has none if the list is empty."""
        if source not in self._streams or self._streams[source] is self._streams.get(result):
            return result
        if source in upstream(result, lambda one: one.order > source.order and one.op not in (*_COLLECTS, *_CHOOSES)):
            return result
        return self.value(Op.MAP, at, result, source, name="same")

    def choose(self, at: Node, arms: Sequence[tuple[Sequence[Value], Callable[[], Value]]]) -> Value:
        """The result of the arm whose tests all hold."""
        guarded = [([Guard(test, True) for test in tests], trace) for tests, trace in arms]
        result = self.builder.branch(at, "if", guarded).result()
        return self._noted(result) if result else self.stream(at, ())

    @contextmanager
    def only_if(self, condition: Callable[[], Value]) -> Iterator[None]:
        """What is lowered inside may not run. That shows in the graph only if it raises, as in `.a // error`."""
        self._conditions.append(condition)
        yield
        self._conditions.pop()

    def only_for(self, at: Node, source: Value) -> AbstractContextManager[None]:
        """What is lowered inside runs for each output of `source`."""
        return self.only_if(lambda: self.has_output(at, source)) if source in self._streams else nullcontext()

    @contextmanager
    def catching(self) -> Iterator[None]:
        self._catching += 1
        yield
        self._catching -= 1

    def fail(self, at: Node, name: str, message: Value) -> Value:
        """`try` catches `error` but not `halt_error`."""
        if self._catching and name == "error":
            return self.value(Op.UNKNOWN, at, message)

        def leave() -> None:
            self.builder.effect(Act.RAISE, at, message, name=name)

        if tests := [condition() for condition in self._conditions]:
            test = self.value(Op.AND, at, *tests) if len(tests) > 1 else tests[0]
            self.builder.either(at, "if", test, leave, lambda: None)
        else:
            leave()
        return self.stream(at, ())

    def _noted(self, value: Value) -> Value:
        if value.op is Op.FILTER:
            self._streams[value] = value.inputs[1]
        elif value.op in (Op.ITEM, Op.STREAM):
            self._streams[value] = value
        elif value.op not in _COLLECTS and (streams := [used for used in value.inputs if used in self._streams]):
            self._streams[value] = value if value.op in _CHOOSES else self._streams[streams[-1]]
        return value


def _is_negative(value: Value) -> bool:
    if isinstance(value.constant, int | float):
        return value.constant < 0
    return value.op is Op.ARITHMETIC and value.name == "-" and value.inputs[0].constant == 0
