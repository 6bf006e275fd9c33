"""Lists, tuples, sets, dicts and comprehensions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import libcst as cst

from lintrules.frontends.python.assignment import Entry, assign
from lintrules.frontends.python.objects import Namespace
from lintrules.frontends.python.operators import condition, doubtfully
from lintrules.frontends.python.shapes import elements, unwrapped
from lintrules.frontends.python.tracer import Expressions, Tracer
from lintrules.ir.graph import Op, Value


def spread(tracer: Tracer, node: Any, value: Value) -> list[Value]:
    """What `*value` stands for."""
    found = elements(value)
    return [tracer.make(Op.ITEM, node, value, detail="spread")] if found is None else found


def entries_of(value: Value) -> list[Entry]:
    """What `**value` stands for."""
    inner = unwrapped(value)
    return list(zip(inner.keys, inner.inputs, strict=True)) if inner.op is Op.RECORD else [(None, value)]


def each(tracer: Tracer, node: Any, element: Value, item: Value) -> Value:
    """A list with `element` for each `item`."""
    if element is item:
        return tracer.make(Op.MAP, node, item.inputs[0], name="same")
    return tracer.make(Op.LIST, node, element, item, name="each")


def _display(tracer: Tracer, node: cst.List | cst.Tuple | cst.Set) -> Value:
    found: list[Value] = []
    for part in node.elements:
        value = tracer.evaluate(part.value)
        found += spread(tracer, part.value, value) if type(part) is cst.StarredElement else [value]
    return tracer.builder.value(Op.LIST, node, *found, name="tuple" if type(node) is cst.Tuple else "")


def _dictionary(tracer: Tracer, node: cst.Dict) -> Value:
    entries: list[Entry] = []
    for part in node.elements:
        if isinstance(part, cst.DictElement):
            key, value = tracer.evaluate(part.key), tracer.evaluate(part.value)
            entries += [(str(key.constant), value)] if key.op is Op.CONSTANT else [(None, key), (None, value)]
        else:
            entries += entries_of(tracer.evaluate(part.value))
    return tracer.builder.record(node, entries)


def _comprehension(tracer: Tracer, node: cst.ListComp | cst.SetComp | cst.GeneratorExp) -> Value:
    made = _comprehend(tracer, node, node.for_in, lambda: tracer.evaluate(node.elt))
    return tracer.make(Op.MAP, node, made, name="unique") if type(node) is cst.SetComp else made


def _dictionary_comprehension(tracer: Tracer, node: cst.DictComp) -> Value:
    def pair() -> Value:
        return tracer.make(Op.LIST, node, tracer.evaluate(node.key), tracer.evaluate(node.value), name="tuple")

    return _comprehend(tracer, node, node.for_in, pair)


def _comprehend(tracer: Tracer, node: Any, clause: cst.CompFor, element: Callable[[], Value]) -> Value:
    over = tracer.evaluate(clause.iter)
    outer = tracer.namespace
    tracer.namespace = inner = Namespace(outer)
    inner.fixed, inner.function = outer.fixed, outer.function
    with doubtfully(tracer):
        made = _clause(tracer, node, clause, over, element)
    for name in inner.latest:
        tracer.builder.set((inner, name), None)
    tracer.namespace = outer
    return made


def _clause(tracer: Tracer, node: Any, clause: cst.CompFor, over: Value, element: Callable[[], Value]) -> Value:
    item = tracer.make(Op.ITEM, clause.target, over)
    assign(tracer, clause.target, item)
    if clause.ifs:
        tests = [condition(tracer, one.test) for one in clause.ifs]
        kept = tracer.make(Op.FILTER, node, over, *tests, name="if", detail=over.detail if over.op is Op.MAP else "")
        item = tracer.make(Op.ITEM, clause.target, kept)
        assign(tracer, clause.target, item)
    if clause.inner_for_in is None:
        return each(tracer, node, element(), item)
    inner = _clause(tracer, node, clause.inner_for_in, tracer.evaluate(clause.inner_for_in.iter), element)
    return each(tracer, node, tracer.make(Op.ITEM, node, inner, detail="spread"), item)


EXPRESSIONS: Expressions = {
    cst.List: _display,
    cst.Tuple: _display,
    cst.Set: _display,
    cst.Dict: _dictionary,
    cst.ListComp: _comprehension,
    cst.SetComp: _comprehension,
    cst.GeneratorExp: _comprehension,
    cst.DictComp: _dictionary_comprehension,
}
