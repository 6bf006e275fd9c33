"""Arithmetic, comparisons, `and`, `or`, `not` and conditional expressions."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lintrules.frontends.python.paths import join_path, may_be_path
from lintrules.frontends.python.shapes import is_text
from lintrules.frontends.python.strings import format_percent, joined
from lintrules.frontends.python.tracer import Expressions, Tracer
from lintrules.ir.evaluation import UNSURE, apply
from lintrules.ir.graph import Op, Value

ARITHMETIC: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitOr: "|",
    ast.BitAnd: "&",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.MatMult: "@",
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "==",
    ast.Is: "==",
    ast.NotEq: "!=",
    ast.IsNot: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
}
_TRUTHS = (Op.COMPARE, Op.NOT, Op.AND, Op.OR, Op.EXISTS)


def combine(tracer: Tracer, node: Any, operator: str, left: Value, right: Value) -> Value:
    if operator == "+" and (is_text(left) or is_text(right)):
        return joined(tracer, node, [left, right])
    if operator == "%" and is_text(left):
        return format_percent(tracer, node, left, right)
    if operator == "/" and (is_text(right) or may_be_path(tracer, left)):
        return join_path(tracer, node, [left, right])
    return tracer.builder.value(Op.ARITHMETIC, node, left, right, name=operator)


def compare(tracer: Tracer, node: Any, operator: str, left: Value, right: Value) -> Value:
    test = tracer.builder.value(Op.COMPARE, node, left, right, name=operator.removeprefix("not "))
    return tracer.builder.value(Op.NOT, node, test) if operator.startswith("not ") else test


def condition(tracer: Tracer, node: ast.expr) -> Value:
    """An expression of which only the truth matters."""
    return _boolean(tracer, node, as_truth=True) if type(node) is ast.BoolOp else tracer.evaluate(node)


def settled(tracer: Tracer, test: Value) -> bool | None:
    """The test's truth, if the constant arguments of this call decide it."""
    fixed = tracer.namespace.fixed
    if test in fixed:
        return bool(test.constant or test.inputs)
    if not fixed or test.op not in _TRUTHS:
        return None
    if test.op is Op.COMPARE:
        is_known = all(side.op is Op.CONSTANT for side in test.inputs) and not fixed.isdisjoint(test.inputs)
        inputs = [side.constant if is_known else UNSURE for side in test.inputs]
    else:
        inputs = [UNSURE if (truth := settled(tracer, one)) is None else truth for one in test.inputs]
    result = apply(test, inputs)
    return None if result is UNSURE else bool(result)


@contextmanager
def doubtfully(tracer: Tracer) -> Iterator[None]:
    """Around code that may be skipped but has no region of its own."""
    region = tracer.builder.region
    leaves = region.leaves
    tracer.doubt += 1
    yield
    tracer.doubt -= 1
    region.leaves = leaves


def _binary(tracer: Tracer, node: ast.BinOp) -> Value:
    chain = [node]
    while type(left := chain[-1].left) is ast.BinOp:
        chain.append(left)
    value = tracer.evaluate(left)
    for link in reversed(chain):
        value = combine(tracer, link, ARITHMETIC[type(link.op)], value, tracer.evaluate(link.right))
    return value


def _boolean(tracer: Tracer, node: ast.BoolOp, *, as_truth: bool = False) -> Value:
    chain = [node]
    while type(left := tracer.tree.left_of(chain[-1])) is ast.BoolOp:
        chain.append(left)
    value = tracer.evaluate(left)
    with doubtfully(tracer):
        for link in reversed(chain):
            right = condition(tracer, link.values[-1]) if as_truth else tracer.evaluate(link.values[-1])
            if type(link.op) is ast.And:
                value = tracer.builder.value(Op.AND, link, value, right)
            elif as_truth or (value.op in _TRUTHS and value.detail != "regex"):
                value = tracer.builder.value(Op.OR, link, value, right)
            elif (truth := settled(tracer, value)) is not None:
                value = value if truth else right
            else:
                value = tracer.builder.value(Op.FALLBACK, link, value, right, name="or")
    return value


def _comparison(tracer: Tracer, node: ast.Compare) -> Value:
    left = tracer.evaluate(node.left)
    tests = []
    for operator, comparator in zip(node.ops, node.comparators, strict=True):
        right = tracer.evaluate(comparator)
        tests.append(compare(tracer, node, _COMPARISONS[type(operator)], left, right))
        left = right
    return tests[0] if len(tests) == 1 else tracer.builder.value(Op.AND, node, *tests)


def _unary(tracer: Tracer, node: ast.UnaryOp) -> Value:
    builder = tracer.builder
    if type(node.op) is ast.Not:
        return builder.value(Op.NOT, node, condition(tracer, node.operand))
    operand = tracer.evaluate(node.operand)
    if type(node.op) is not ast.USub:
        return tracer.unknown(node, operand)
    if isinstance(operand.constant, int | float):
        return builder.constant(node, -operand.constant)
    return tracer.make(Op.ARITHMETIC, node, builder.constant(node, 0), operand, name="-", detail="negation")


def _conditional(tracer: Tracer, node: ast.IfExp) -> Value:
    test = condition(tracer, node.test)
    truth = settled(tracer, test)
    if truth is not None:
        return tracer.evaluate(node.body if truth else node.orelse)
    fork = tracer.builder.either(
        node, "if", test, lambda: tracer.evaluate(node.body), lambda: tracer.evaluate(node.orelse)
    )
    return fork.result() or tracer.unknown(node)


EXPRESSIONS: Expressions = {
    ast.BinOp: _binary,
    ast.BoolOp: _boolean,
    ast.Compare: _comparison,
    ast.UnaryOp: _unary,
    ast.IfExp: _conditional,
    ast.Await: lambda tracer, node: tracer.evaluate(node.value),
}
