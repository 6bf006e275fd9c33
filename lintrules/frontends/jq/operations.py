"""Lowers binary operators and assignments."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from lintrules.frontends.jq.calls import CallLowering
from lintrules.frontends.jq.scope import Closure, Scope
from lintrules.ir.graph import Op, Value
from lintrules.syntax.jq import nodes
from lintrules.syntax.jq.nodes import Node
from lintrules.syntax.jq.operators import ASSIGNMENTS, COMPARISONS


class OperationLowering(CallLowering):
    def operation(self, node: nodes.Operation, subject: Value, scope: Scope) -> Value:
        if node.operators[0] in ASSIGNMENTS:
            return self._assignment(node, subject, scope)
        result = self.operand(node.operands[0], subject, scope)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            at = scope.place(Node(node.start, operand.end))
            result = self._binary(at, operator, result, partial(self.operand, operand, subject, scope))
        return result

    def _binary(self, at: Node, operator: str, left: Value, lower_right: Callable[[], Value]) -> Value:
        emit = self.emit
        if operator == "//":
            with emit.only_if(lambda: emit.lacks(at, left)):
                return emit.value(Op.FALLBACK, at, left, lower_right(), name="//")
        if operator in ("and", "or"):
            first = emit.truth(at, left)
            with emit.only_if(lambda: first if operator == "and" else emit.falsity(at, first)):
                return emit.value(Op[operator.upper()], at, first, emit.truth(at, lower_right()))
        right = lower_right()
        if operator == "+" and Op.RECORD in (left.op, right.op):
            return emit.record(at, [(None, left), (None, right)])
        return emit.value(Op.COMPARE if operator in COMPARISONS else Op.ARITHMETIC, at, left, right, name=operator)

    def _assignment(self, node: nodes.Operation, subject: Value, scope: Scope) -> Value:
        """Setting a named field gives a record of the old fields and the new one. Other targets are opaque."""
        emit, at = self.emit, scope.place(node)
        (target, source), (operator,) = node.operands, node.operators

        def updated(old: Value) -> Value:
            if operator == "|=":
                return self.lower(source, old, scope)
            lower_source = partial(self.operand, source, subject, scope)
            return lower_source() if operator == "=" else self._binary(at, operator[:-1], old, lower_source)

        result = subject
        for path in _targets(target, scope):
            keys = _field_names(path)
            if keys is None:
                return emit.value(Op.UNKNOWN, at, subject, updated(self.lower(target, subject, scope)))
            owners = [result]
            for key in keys:
                owners.append(emit.index(path, owners[-1], emit.builder.constant(path, key)))
            result = updated(owners.pop())
            for key in reversed(keys):
                result = emit.record(at, [(None, owners.pop()), (key, result)])
        return result


def _targets(target: Node, scope: Scope) -> list[Node]:
    """The paths in `(.a, .b)`, also when that was passed as an argument."""
    if isinstance(target, nodes.Call) and isinstance(passed := scope.functions.get(target.signature), Closure):
        target = passed.code
    if isinstance(target, nodes.Pipe) and len(target.stages) == 1:
        target = target.stages[0]
    return target.items if isinstance(target, nodes.Comma) else [target]


def _field_names(target: Node) -> list[str] | None:
    """`.a.b` as its names, or None for any other kind of path."""
    if isinstance(target, nodes.Identity):
        return []
    if not isinstance(target, nodes.Path) or not isinstance(target.target, nodes.Identity):
        return None
    names = []
    for step in target.steps:
        match step:
            case nodes.Index(key=nodes.Literal(value=str(name))):
                names.append(name)
            case _:
                return None
    return names
