"""A loop over a written list of commands or functions is traced once for each, so that each is seen to run."""

from __future__ import annotations

import ast

from lintrules.frontends.python.objects import Function, Partial
from lintrules.frontends.python.shapes import is_display, unwrapped
from lintrules.frontends.python.tracer import Tracer
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import WORK, Programs

MAX_ROUNDS = 12
MAX_STATEMENTS = 25


def rounds(tracer: Tracer, loop: ast.For | ast.AsyncFor, over: Value) -> list[Value] | None:
    """The item of each round, or None if the loop is to be traced once for all."""
    whole = unwrapped(over.inputs[0] if over.op is Op.MAP and over.detail == "items" else over)
    is_table = over.detail == "items" and whole.op is Op.RECORD and None not in whole.keys
    if not (is_table or is_display(whole)) or not 0 < len(whole.inputs) <= MAX_ROUNDS or tracer.is_unrolling:
        return None
    if not any(_is_runnable(tracer, part) for one in whole.inputs for part in (one, *_parts(one))):
        return None
    body = list(tracer.tree.statements_within(loop))
    if len(body) > MAX_STATEMENTS or any(type(statement) is ast.Break for statement in body):
        return None
    if not is_table:
        return list(whole.inputs)
    return [
        tracer.make(Op.LIST, loop.iter, tracer.builder.constant(loop.iter, key), entry, name="tuple")
        for key, entry in zip(whole.keys, whole.inputs, strict=True)
    ]


def _parts(value: Value) -> tuple[Value, ...]:
    return value.inputs if value.op in (Op.LIST, Op.RECORD) else ()


def _is_runnable(tracer: Tracer, value: Value) -> bool:
    if isinstance(tracer.things.get(value), Function | Partial):
        return True
    words = [text_of(word) for word in value.inputs] if value.op is Op.LIST else text_of(value).split()
    if len(words) < 2 or not tracer.survey.starts_processes:
        return False
    return tracer.builder.flow.knowledge.index(Programs).find(words).kind in (*WORK, "query")
