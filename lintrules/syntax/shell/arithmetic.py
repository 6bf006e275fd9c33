"""The expression inside `$(( ))` or `(( ))`, as a tree. Precedence is that of bash's "Shell Arithmetic"."""

from __future__ import annotations

import re

from lintrules.syntax.shell.nodes import Literal, Node, Part, Word

MAX_OPERATORS = 100
"""A longer expression is not read, so that its tree is safe to recurse on."""


class Number(Node):
    """A constant in any base."""

    def __init__(self, start: int, end: int, value: int) -> None:
        self.start, self.end = start, end
        self.value = value


class Name(Node):
    """A variable. For `counts[key]` it is the array's name, and the extent includes the subscript."""

    def __init__(self, start: int, end: int, name: str) -> None:
        self.start, self.end = start, end
        self.name = name


class Expansion(Node):
    """An operand that the shell expands first, such as `$x` or `$(..)`."""

    def __init__(self, start: int, end: int, part: Part) -> None:
        self.start, self.end = start, end
        self.part = part


class Unary(Node):
    """`++` and `--` are postfix if the node starts where its operand does."""

    def __init__(self, start: int, end: int, operator: str, operand: Expression) -> None:
        self.start, self.end = start, end
        self.operator, self.operand = operator, operand


class Binary(Node):
    """Also an assignment, and `,`."""

    def __init__(self, start: int, end: int, operator: str, left: Expression, right: Expression) -> None:
        self.start, self.end = start, end
        self.operator, self.left, self.right = operator, left, right


class Ternary(Node):
    """`test ? then : otherwise`."""

    def __init__(self, start: int, end: int, test: Expression, then: Expression, otherwise: Expression) -> None:
        self.start, self.end = start, end
        self.test, self.then, self.otherwise = test, then, otherwise


Expression = Number | Name | Expansion | Unary | Binary | Ternary


class _Symbol(Node):
    """An operator or a bracket."""

    def __init__(self, start: int, end: int, text: str) -> None:
        self.start, self.end = start, end
        self.text = text


_TOKEN = r"([0-9][\w#@]*)|([A-Za-z_]\w*)|\+\+|--|\*\*|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S"
_ASSIGNMENTS = "= *= /= %= += -= <<= >>= &= ^= |="
_LEVELS = (",", _ASSIGNMENTS, "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_RIGHT_TO_LEFT = (_PRECEDENCE["="], _PRECEDENCE["?"], _PRECEDENCE["**"])
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_"


def parse_arithmetic(word: Word) -> Expression | None:
    """None if `word` is empty, is not one expression, or builds an operand from pieces, as `${a}000` does."""
    try:
        return _Reader(_tokens(word)).whole()
    except ValueError:
        return None


def _tokens(word: Word) -> list[Expression | _Symbol]:
    tokens: list[Expression | _Symbol] = []
    for part in word.parts:
        if not isinstance(part, Literal):
            tokens.append(Expansion(part.start, part.end, part))
            continue
        for match in re.finditer(_TOKEN, part.value):
            start, end, text = part.start + match.start(), part.start + match.end(), match[0]
            if match[2]:
                tokens.append(Name(start, end, text))
            elif not match[1]:
                tokens.append(_Symbol(start, end, text))
            elif text != "10#":  # `10#$n` is $n, read as decimal.
                tokens.append(Number(start, end, _number(text)))
    if sum(isinstance(token, _Symbol) for token in tokens) > MAX_OPERATORS:
        raise ValueError("too long")
    return tokens


def _number(text: str) -> int:
    prefix, marked, figures = text.partition("#")
    if not marked:
        return int(text, 16 if text[:2] in ("0x", "0X") else 8 if text[0] == "0" else 10)
    base = int(prefix)
    if base <= 36:
        return int(figures, base)
    return sum(_DIGITS[:base].index(figure) * base**power for power, figure in enumerate(figures[:-65:-1]))


class _Reader:
    """Precedence climbing. Raises ValueError on anything but an expression."""

    def __init__(self, tokens: list[Expression | _Symbol]) -> None:
        self._tokens = tokens[::-1]
        self._end = 0

    def whole(self) -> Expression:
        expression = self._expression(0)
        if self._tokens:
            raise ValueError("text after the expression")
        return expression

    def _symbol(self) -> str:
        return self._tokens[-1].text if self._tokens and isinstance(self._tokens[-1], _Symbol) else ""

    def _take(self, expected: str | None = None) -> Expression | _Symbol:
        if not self._tokens or expected not in (None, self._symbol()):
            raise ValueError("unfinished expression")
        self._end = self._tokens[-1].end
        return self._tokens.pop()

    def _expression(self, lowest: int) -> Expression:
        start = self._tokens[-1].start if self._tokens else 0
        left = self._operand()
        while (level := _PRECEDENCE.get(operator := self._symbol(), -1)) >= lowest:
            self._take()
            if operator == "?":
                then = self._expression(0)
                self._take(":")
                otherwise = self._expression(level)
                left = Ternary(start, self._end, left, then, otherwise)
            else:
                right = self._expression(level if level in _RIGHT_TO_LEFT else level + 1)
                left = Binary(start, self._end, operator, left, right)
        return left

    def _operand(self) -> Expression:
        token = self._take()
        if not isinstance(token, _Symbol):
            return self._suffixed(token)
        if token.text == "(":
            inner = self._expression(0)
            self._take(")")
            return inner
        if token.text not in ("+", "-", "!", "~", "++", "--"):
            raise ValueError("no operand")
        operand = self._operand()
        return Unary(token.start, self._end, token.text, operand)

    def _suffixed(self, operand: Expression) -> Expression:
        if isinstance(operand, Name) and self._symbol() == "[":
            self._skip_subscript()
            operand.end = self._end
        if (operator := self._symbol()) in ("++", "--"):
            return Unary(operand.start, self._take().end, operator, operand)
        return operand

    def _skip_subscript(self) -> None:
        """The key of an associative array is any text, so it is not read."""
        depth = 0
        while True:
            depth += {"[": 1, "]": -1}.get(self._symbol(), 0)
            self._take()
            if not depth:
                return
