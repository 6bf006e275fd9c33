"""Writing: assignments, unpacking, and changes in place, each of which gives the variable a new value."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import libcst as cst

from lintrules.frontends.python.access import element
from lintrules.frontends.python.objects import Instance
from lintrules.frontends.python.operators import ARITHMETIC, combine
from lintrules.frontends.python.shapes import MAX_ELEMENTS, is_import, is_made_here, is_none, typical, unwrapped
from lintrules.frontends.python.tracer import Expressions, Statements, Tracer
from lintrules.ir.graph import Act, Op, Value
from lintrules.ir.values import known_text
from lintrules.syntax.python.tree import statements_within

Entry = tuple[str | None, Value]


def assign(tracer: Tracer, target: cst.CSTNode, value: Value) -> None:
    if type(target) is cst.Name:
        tracer.bind(target.value, value)
    elif isinstance(target, cst.Tuple | cst.List):
        _unpack(tracer, target, value)
    elif isinstance(target, cst.Attribute):
        _set_attribute(tracer, target, value)
    elif isinstance(target, cst.Subscript):
        index = target.slice[0].slice
        key = tracer.evaluate(index.value) if isinstance(index, cst.Index) else tracer.unknown(target)
        holder = tracer.evaluate(target.value)
        change(tracer, target, target.value, holder, with_entry(tracer, target, holder, key, value))
        store(tracer, target, holder, value, known_text(key) or "")


def with_entry(tracer: Tracer, node: Any, holder: Value, key: Value, value: Value) -> Value:
    name = key.constant if isinstance(key.constant, str) else None
    return with_entries(tracer, node, holder, [(name, value)] if name is not None else [(None, key), (None, value)])


def with_entries(tracer: Tracer, node: Any, holder: Value, entries: Sequence[Entry]) -> Value:
    inner = unwrapped(holder)
    if inner.op is not Op.RECORD or len(inner.inputs) > MAX_ELEMENTS // 4:
        return tracer.builder.record(node, [(None, holder), *entries], "updated")
    replaced = {key for key, _ in entries if key is not None}
    kept = [entry for entry in zip(inner.keys, inner.inputs, strict=True) if entry[0] not in replaced]
    return tracer.builder.record(node, [*kept, *entries], inner.name)


def store(tracer: Tracer, node: Any, holder: Value, value: Value, name: str) -> None:
    """Note that the value escapes, if the object it is put in came from elsewhere."""
    while holder.op is Op.FIELD and holder.detail != "attribute":
        holder = holder.inputs[0]
    if not is_made_here(holder):
        tracer.builder.effect(Act.STORE, node, value, target=holder, name=name)


def change(tracer: Tracer, node: Any, place: cst.CSTNode, before: Value, after: Value) -> None:
    """The object at `place` has changed in place; so, then, has whatever variable holds it, however deep."""
    key = tracer.key_of(place)
    if key is not None:
        if not is_import(before):
            tracer.replace(key, after)
        return
    root = _root(place)
    key = tracer.key_of(root)
    holder = None if key is None else tracer.builder.get(key)
    if holder is not None and is_made_here(holder):
        tracer.replace(key, with_entries(tracer, node, holder, [(_direct_key(place, root), after)]))


def assigned_in(tracer: Tracer, loop: cst.For | cst.While) -> list[Hashable]:
    """The variables, among those that exist, that the loop's body assigns or calls a method on."""
    keys = (tracer.key_of(_root(place)) for statement in statements_within(loop) for place in _places(statement))
    return [key for key in dict.fromkeys(keys) if key is not None and _can_change(tracer, key)]


def _can_change(tracer: Tracer, key: Hashable) -> bool:
    value = tracer.builder.get(key)
    return value is not None and not is_import(value) and value not in tracer.things


def _places(statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
    if type(statement) is cst.Assign:
        for target in statement.targets:
            if isinstance(target.target, cst.Tuple | cst.List):
                yield from (part.value for part in target.target.elements)
            else:
                yield target.target
    elif type(statement) is cst.AugAssign or type(statement) is cst.AnnAssign:
        yield statement.target
    elif type(statement) is cst.Expr and type(statement.value) is cst.Call:
        callee = statement.value.func
        if type(callee) is cst.Attribute and callee.attr.value in ("append", "extend", "add", "update", "insert"):
            yield callee.value


def _root(place: cst.CSTNode) -> cst.CSTNode:
    """`report` in `report["a"].setdefault(k, [])`."""
    while True:
        if type(place) is cst.Subscript or (type(place) is cst.Attribute and type(place.value) is not cst.Name):
            place = place.value
        elif type(place) is cst.Call and type(place.func) is cst.Attribute:
            place = place.func.value
        else:
            return place


def _direct_key(place: cst.CSTNode, root: cst.CSTNode) -> str | None:
    if isinstance(place, cst.Subscript) and place.value is root:
        index = place.slice[0].slice
        if isinstance(index, cst.Index) and isinstance(index.value, cst.SimpleString):
            return index.value.raw_value
    return None


def _set_attribute(tracer: Tracer, target: cst.Attribute, value: Value) -> None:
    holder, name = tracer.evaluate(target.value), target.attr.value
    thing = tracer.thing(holder)
    tracer.replace(tracer.attribute_key(holder, name), value)
    if isinstance(thing, Instance) and (name not in thing.kind.stored or is_none(thing.kind.stored[name])):
        thing.kind.stored[name] = value
    if not isinstance(thing, Instance) or not thing.is_local:
        tracer.builder.effect(Act.STORE, target, value, target=holder, name=name)
    elif holder.op is Op.RECORD and (key := tracer.key_of(target.value)) is not None:
        updated = with_entries(tracer, target, holder, [(name, value)])
        tracer.things[updated] = thing
        tracer.replace(key, updated)


def _unpack(tracer: Tracer, target: cst.Tuple | cst.List, value: Value) -> None:
    parts = target.elements
    star = next((at for at, part in enumerate(parts) if isinstance(part, cst.StarredElement)), len(parts))
    if value.op is Op.MAP and value.name in ("split", "lines"):
        tracer.require(target, value.inputs[0])
    is_pair = value.op is Op.ITEM and typical(value.inputs[0]).detail in ("enumerate", "items") and len(parts) == 2
    for at, part in enumerate(parts):
        piece: Value
        if is_pair:
            piece = value if at else tracer.unknown(part.value, value, name="key")
        elif at == star:
            skipped = tracer.builder.constant(part.value, star or star + 1 - len(parts))
            piece = tracer.make(Op.MAP, part.value, value, skipped, name="text", detail="slice")
        else:
            piece = element(tracer, part.value, value, at if at < star else at - len(parts))
        assign(tracer, part.value, piece)


def _assignment(tracer: Tracer, node: cst.Assign) -> None:
    value = tracer.evaluate(node.value)
    for target in node.targets:
        assign(tracer, target.target, value)


def _annotated(tracer: Tracer, node: cst.AnnAssign) -> None:
    if node.value is not None:
        assign(tracer, node.target, tracer.evaluate(node.value))


def _augmented(tracer: Tracer, node: cst.AugAssign) -> None:
    target = node.target
    before = _before_change(tracer, target)
    operator = ARITHMETIC[type(node.operator).__name__.removesuffix("Assign")]
    after = combine(tracer, node, operator, before, tracer.evaluate(node.value))
    key = tracer.key_of(target)
    if type(target) is cst.Name and key is not None and is_made_here(before):
        tracer.replace(key, after)
    else:
        assign(tracer, target, after)


def _before_change(tracer: Tracer, target: cst.BaseExpression) -> Value:
    # `tally[k] += 1` on a defaultdict does not raise.
    tracer.doubt += 1
    before = tracer.evaluate(target)
    tracer.doubt -= 1
    return before


def _delete(tracer: Tracer, node: cst.Del) -> None:
    target = node.target
    if isinstance(target, cst.Subscript) and isinstance(index := target.slice[0].slice, cst.Index):
        holder, key = tracer.evaluate(target.value), tracer.evaluate(index.value)
        tracer.builder.effect(Act.STORE, node, key, target=holder, name="del")


def _walrus(tracer: Tracer, node: cst.NamedExpr) -> Value:
    value = tracer.evaluate(node.value)
    assign(tracer, node.target, value)
    return value


EXPRESSIONS: Expressions = {cst.NamedExpr: _walrus}
STATEMENTS: Statements = {
    cst.Assign: _assignment,
    cst.AnnAssign: _annotated,
    cst.AugAssign: _augmented,
    cst.Del: _delete,
}
