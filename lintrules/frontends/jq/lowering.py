"""Lowers a filter's tree into the graph."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

from lintrules.frontends.jq.emitter import Emitter
from lintrules.frontends.jq.operations import OperationLowering
from lintrules.frontends.jq.scope import Scope
from lintrules.ir.builder import Builder
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import known_text
from lintrules.syntax.jq import nodes
from lintrules.syntax.jq.nodes import Node

MAX_DEPTH = 100
MAX_STEPS = 20_000
"""Both count nodes after inlining, which can double a filter's size with each definition."""


class Lowering(OperationLowering):
    def __init__(
        self, builder: Builder, subject: Value, variables: Mapping[str, Value], holes: Mapping[int, Value]
    ) -> None:
        self.emit = Emitter(builder)
        self.input = subject
        self.globals = variables
        self.passed_limit = ""
        self._holes = holes
        self._depth = 0
        self._steps = 0

    def lower(self, node: Node, subject: Value, scope: Scope) -> Value:
        self._steps += 1
        if self._depth >= MAX_DEPTH or self._steps > MAX_STEPS:
            self.passed_limit = f"{MAX_STEPS} steps" if self._steps > MAX_STEPS else f"{MAX_DEPTH} levels"
            return self.emit.value(Op.UNKNOWN, scope.place(node), subject)
        self._depth += 1
        result = _LOWERERS[type(node)](self, node, subject, scope)
        self._depth -= 1
        return result

    def operand(self, node: Node, subject: Value, scope: Scope) -> Value:
        if not isinstance(node, nodes.Hole):
            return self.lower(node, subject, scope)
        values = self._behind(node)
        return values[0] if values and node.end - node.start == 1 else self.emit.value(Op.UNKNOWN, node, *values)

    def _hole(self, node: nodes.Hole, subject: Value, scope: Scope) -> Value:
        return self.emit.value(Op.UNKNOWN, node, subject, *self._behind(node))

    def _behind(self, node: nodes.Hole) -> list[Value]:
        return [self._holes[offset] for offset in range(node.start, node.end) if offset in self._holes]

    def _literal(self, node: nodes.Literal, subject: Value, scope: Scope) -> Value:
        return self.emit.builder.constant(scope.place(node), node.value)

    def _variable(self, node: nodes.Variable, subject: Value, scope: Scope) -> Value:
        return scope.variables.get(node.name) or self.emit.value(Op.UNKNOWN, scope.place(node), name=node.name)

    def _string(self, node: nodes.String, subject: Value, scope: Scope) -> Value:
        parts = [self.operand(part, subject, scope) for part in node.parts]
        return self.emit.text(scope.place(node), parts, [scope.place(part) for part in node.parts])

    def _negate(self, node: nodes.Negate, subject: Value, scope: Scope) -> Value:
        return self.emit.negate(scope.place(node), self.operand(node.operand, subject, scope))

    def _array(self, node: nodes.Array, subject: Value, scope: Scope) -> Value:
        elements = node.body.items if isinstance(node.body, nodes.Comma) else [node.body] if node.body else []
        return self.emit.value(Op.LIST, scope.place(node), *[self.lower(one, subject, scope) for one in elements])

    def _object(self, node: nodes.Object, subject: Value, scope: Scope) -> Value:
        entries: list[tuple[str | None, Value]] = []
        for key_node, value_node in node.entries:
            key, value = self.operand(key_node, subject, scope), self.operand(value_node, subject, scope)
            name = known_text(key)
            if name is None:
                value = self.emit.value(Op.UNKNOWN, scope.place(key_node), key, value)
            entries.append((name, value))
        return self.emit.record(scope.place(node), entries)

    def _path(self, node: nodes.Path, subject: Value, scope: Scope) -> Value:
        emit = self.emit
        with ExitStack() as stack:
            if isinstance(node.steps[0], nodes.Suppress):
                stack.enter_context(emit.catching())
            result = self.lower(node.target, subject, scope)
        for step, following in zip(node.steps, [*node.steps[1:], None], strict=True):
            at = scope.place(Node(node.start, step.end))
            optional = isinstance(following, nodes.Suppress)
            match step:
                case nodes.Index():
                    result = emit.index(at, result, self.operand(step.key, subject, scope), optional=optional)
                case nodes.Slice():
                    low, high = (self.operand(end, subject, scope) if end else None for end in (step.low, step.high))
                    result = emit.slice(at, result, low, high)
                case nodes.Iterate():
                    result = emit.items(at, result, optional=optional)
        return result

    def _comma(self, node: nodes.Comma, subject: Value, scope: Scope) -> Value:
        return self.emit.stream(scope.place(node), [self.lower(item, subject, scope) for item in node.items])

    def _pipe(self, node: nodes.Pipe, subject: Value, scope: Scope) -> Value:
        emit, result = self.emit, subject
        bound: list[Value] = []
        with ExitStack() as stack:
            for stage in node.stages:
                if isinstance(stage, nodes.Definition):
                    scope = scope.with_definition(stage)
                elif isinstance(stage, nodes.Bind):
                    bound.append(self.operand(stage.source, result, scope))
                    stack.enter_context(emit.only_for(scope.place(stage), bound[-1]))
                    scope = self._bind(stage, bound[-1], scope)
                elif not isinstance(stage, nodes.Label):
                    output = self.lower(stage, result, scope)
                    result = output if result is subject else emit.for_each(scope.place(stage), result, output)
        for source in reversed(bound):
            result = emit.for_each(scope.place(node), source, result)
        return result

    def _bind(self, bind: nodes.Bind, source: Value, scope: Scope) -> Scope:
        """Of alternative patterns, the first that names a variable gives it its value."""
        pending: list[tuple[nodes.Pattern, Value]] = [(pattern, source) for pattern in bind.patterns]
        while pending:
            pattern, value = pending.pop()
            if isinstance(pattern, nodes.Variable):
                scope = scope.with_variable(pattern.name, value)
                continue
            for key, inner in reversed(pattern.entries):
                pending.append((inner, self.emit.index(scope.place(inner), value, self.operand(key, value, scope))))
        return scope

    def _if(self, node: nodes.If, subject: Value, scope: Scope) -> Value:
        emit, at = self.emit, scope.place(node)
        arms: list[tuple[list[Value], Callable[[], Value]]] = []
        passed: list[Value] = []
        for condition, body in node.branches:
            test = emit.truth(scope.place(condition), self.lower(condition, subject, scope))
            arms.append(([*passed, test], partial(self.lower, body, subject, scope)))
            failed = emit.falsity(scope.place(condition), test)
            passed = [emit.value(Op.AND, at, *passed, failed) if passed else failed]
        otherwise = node.otherwise or nodes.Identity(node.end, node.end)
        return emit.choose(at, [*arms, (passed, partial(self.lower, otherwise, subject, scope))])

    def _try(self, node: nodes.Try, subject: Value, scope: Scope) -> Value:
        emit, at = self.emit, scope.place(node)
        with emit.catching():
            result = self.lower(node.body, subject, scope)
        if not node.handler:
            return result
        error = emit.value(Op.UNKNOWN, at, result)
        with emit.only_if(lambda: error):
            return emit.value(Op.FALLBACK, at, result, self.lower(node.handler, error, scope), name="get")

    def _fold(self, node: nodes.Fold, subject: Value, scope: Scope) -> Value:
        emit, at = self.emit, scope.place(node)
        source = self.lower(node.bind.source, subject, scope)
        initial = self.operand(node.initial, subject, scope)
        inner = self._bind(node.bind, source, scope)
        with emit.only_for(at, source):
            state = self.lower(node.update, emit.value(Op.UNKNOWN, at, initial), inner)
            if node.keyword == "foreach":
                return emit.for_each(at, source, self.lower(node.extract, state, inner) if node.extract else state)
        return emit.value(Op.REDUCE, at, emit.value(Op.LIST, at, source), initial, state, name="fold")


_LOWERERS: dict[type[Node], Callable[[Lowering, Any, Value, Scope], Value]] = {
    nodes.Array: Lowering._array,
    nodes.Break: lambda lowering, node, subject, scope: lowering.emit.stream(node, ()),
    nodes.Call: Lowering.call,
    nodes.Comma: Lowering._comma,
    nodes.Fold: Lowering._fold,
    nodes.Hole: Lowering._hole,
    nodes.Identity: lambda lowering, node, subject, scope: subject,
    nodes.If: Lowering._if,
    nodes.Literal: Lowering._literal,
    nodes.Negate: Lowering._negate,
    nodes.Object: Lowering._object,
    nodes.Operation: Lowering.operation,
    nodes.Path: Lowering._path,
    nodes.Pipe: Lowering._pipe,
    nodes.String: Lowering._string,
    nodes.Try: Lowering._try,
    nodes.Variable: Lowering._variable,
}
