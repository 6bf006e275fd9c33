"""Methods that change a collection in place."""

from __future__ import annotations

import ast

from lintrules.frontends.python.assignment import change, store, with_entries, with_entry
from lintrules.frontends.python.containers import entries_of
from lintrules.frontends.python.library.model import Models, Operands
from lintrules.frontends.python.shapes import is_made_here, typical, unwrapped
from lintrules.frontends.python.tracer import Tracer
from lintrules.ir.graph import Call, Op, Value
from lintrules.knowledge.python import Meaning


def _add(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    holder = operands[0]
    is_mapping = unwrapped(typical(holder)).op is Op.RECORD
    if call.method == "update" and is_mapping:
        entries = [entry for operand in operands[1:] for entry in entries_of(operand)]
        entries += [(None if key == "**" else key, value) for key, value in call.keywords.items()]
        _replace(tracer, call, holder, with_entries(tracer, call.node, holder, entries))
        return tracer.builder.constant(call.node, None)
    # On an object from elsewhere, `add`, `update` and `insert` are as likely to be a client's as a container's.
    is_container = call.method in ("append", "extend") or is_made_here(holder) or holder.op in (Op.FIELD, Op.FALLBACK)
    if len(operands) != meaning.operand + 2 or call.keywords or not is_container:
        return None
    added = operands[-1]
    more = added if meaning.spread else tracer.make(Op.LIST, call.node, added)
    sides = (more, holder) if meaning.operand and operands[1].constant == 0 else (holder, more)
    grown = tracer.make(Op.ARITHMETIC, call.node, *sides, name="+")
    grown.step = call
    _replace(tracer, call, holder, grown)
    store(tracer, call.node, holder, added, call.method)
    return tracer.builder.constant(call.node, None)


def _setdefault(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    if len(operands) != 3:
        return None
    holder, key, default = operands
    inner = unwrapped(holder)
    if inner.op is Op.RECORD and key.constant is not None and key.constant in inner.keys:
        return tracer.builder.field(call.node, inner, str(key.constant))
    _replace(tracer, call, holder, with_entry(tracer, call.node, holder, key, default))
    if unwrapped(default).op in (Op.LIST, Op.RECORD):  # It is about to be filled, under this key.
        return default
    return tracer.make(Op.FALLBACK, call.node, tracer.make(Op.FIELD, call.node, holder, key), default, name="get")


def _reorder(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    if len(operands) != 1:
        return None
    reordered = tracer.make(Op.MAP, call.node, operands[0], name="sort")
    _replace(tracer, call, operands[0], reordered)
    return reordered


def _replace(tracer: Tracer, call: Call, before: Value, after: Value) -> None:
    if isinstance(call.node, ast.Call) and isinstance(call.node.func, ast.Attribute):
        change(tracer, call.node, call.node.func.value, before, after)


MODELS: Models = {"add": _add, "reorder": _reorder, "setdefault": _setdefault}
