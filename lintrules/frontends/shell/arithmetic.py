"""The value of `$(( ))`, `(( ))` and `let`."""

from __future__ import annotations

from collections.abc import Callable

from lintrules.frontends.shell.state import Tracer
from lintrules.ir.graph import Op, Value
from lintrules.syntax.shell import nodes
from lintrules.syntax.shell.arithmetic import Binary, Expansion, Expression, Name, Number, Unary, parse_arithmetic

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_TRUTHS = (Op.COMPARE, Op.AND, Op.OR, Op.NOT)


def calculate(sh: Tracer, word: nodes.Word, expand: Callable[[nodes.Part], Value]) -> Value:
    expression = parse_arithmetic(word)
    if expression is None:
        return sh.builder.value(Op.UNKNOWN, word, *map(expand, word.parts))
    return _Calculation(sh, expand).value(expression)


def is_nonzero(sh: Tracer, node: nodes.Node | Expression, number: Value) -> Value:
    if number.op in _TRUTHS:
        return number
    return _compare(sh, node, "!=", number, sh.builder.constant(node, 0))


def _compare(sh: Tracer, node: nodes.Node | Expression, operator: str, left: Value, right: Value) -> Value:
    comparison = sh.builder.value(Op.COMPARE, node, left, right, name=operator)
    comparison.detail = "arithmetic"
    return comparison


class _Calculation:
    def __init__(self, sh: Tracer, expand: Callable[[nodes.Part], Value]) -> None:
        self._sh = sh
        self._builder = sh.builder
        self._expand = expand

    def value(self, node: Expression) -> Value:
        if isinstance(node, Number):
            return self._builder.constant(node, node.value)
        if isinstance(node, Name):
            return self._sh.lookup(node, node.name)
        if isinstance(node, Expansion):
            return self._expand(node.part)
        if isinstance(node, Unary):
            return self._unary(node)
        if isinstance(node, Binary):
            return self._binary(node)
        then, otherwise = node.then, node.otherwise
        fork = self._builder.either(
            node, "if", self._truth(node.test), lambda: self.value(then), lambda: self.value(otherwise)
        )
        return fork.result() or self._builder.value(Op.UNKNOWN, node)

    def _truth(self, node: Expression) -> Value:
        return is_nonzero(self._sh, node, self.value(node))

    def _unary(self, node: Unary) -> Value:
        builder = self._builder
        if node.operator == "!":
            return builder.value(Op.NOT, node, self._truth(node.operand))
        if node.operator in ("++", "--"):
            operands = (self.value(node.operand), builder.constant(node, 1))
            return self._store(node.operand, builder.value(Op.ARITHMETIC, node, *operands, name=node.operator[0]))
        return builder.value(
            Op.ARITHMETIC, node, builder.constant(node, 0), self.value(node.operand), name=node.operator
        )

    def _binary(self, node: Binary) -> Value:
        builder, operator = self._builder, node.operator
        if operator in ("&&", "||"):
            op = Op.AND if operator == "&&" else Op.OR
            return builder.value(op, node, self._truth(node.left), self._truth(node.right))
        if operator == "=":
            return self._store(node.left, self.value(node.right))
        left, right = self.value(node.left), self.value(node.right)
        if operator in _COMPARISONS:
            return _compare(self._sh, node, operator, left, right)
        if operator == ",":
            return right
        name = operator.removesuffix("=")
        result = builder.value(Op.ARITHMETIC, node, left, right, name="//" if name == "/" else name)
        return self._store(node.left, result) if name != operator else result

    def _store(self, target: Expression, value: Value) -> Value:
        if isinstance(target, Name):
            self._sh.assign(target.name, value)
        return value
