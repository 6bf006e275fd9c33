"""Parses terms: paths, calls, strings, arrays and objects."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod

from lintrules.syntax.jq import nodes
from lintrules.syntax.jq.cursor import Cursor
from lintrules.syntax.jq.lexer import KEYWORDS, Token
from lintrules.syntax.jq.nodes import Node
from lintrules.text import HOLE

STRING_STARTS = ('"', "format")
_CONSTANTS = {"true": True, "false": False, "null": None}


class TermParser(Cursor, ABC):
    @abstractmethod
    def query(self) -> Node:
        """Anything that may stand between parentheses."""

    @abstractmethod
    def expression(self) -> Node:
        """Terms joined by binary operators."""

    @abstractmethod
    def construct(self) -> Node:
        """A term that starts with a keyword."""

    def term(self) -> Node:
        self.descend()
        target = self._primary()
        steps = []
        while step := self._step():
            steps.append(step)
        self.ascend()
        return nodes.Path(target.start, self.end, target, steps) if steps else target

    def _primary(self) -> Node:
        kind, text, start, end = self.token
        if kind == "field" or (kind == "." and self.peek().kind in STRING_STARTS):
            return nodes.Identity(start, start)
        if kind == '"' or (kind == "format" and self.peek().kind == '"'):
            return self.string()
        if kind in KEYWORDS:
            return self.construct()
        if kind in ("(", "[", "{"):
            return self._bracketed()
        if kind == "name":
            return self._call()
        if self.accept("-"):
            operand = self.term()
            return nodes.Negate(start, self.end, operand)
        if self.accept("."):
            return nodes.Identity(start, end)
        if self.accept("number"):
            return nodes.Hole(start, end) if HOLE in text else nodes.Literal(start, end, _number(text))
        if self.accept("..") or self.accept("format"):
            return nodes.Call(start, end, text, [])
        return self._variable()

    def _variable(self) -> nodes.Variable:
        start = self.token.start
        if self.accept("$"):  # `$$$$name`, which jq's own builtins use
            self.expect("$")
            self.expect("$")
            name = self.expect("variable")
        elif self.token.kind in ("variable", "$__loc__"):
            name = self.advance()
        else:
            raise self.unexpected("a filter")
        return nodes.Variable(start, self.end, name.text[1:])

    def _call(self) -> Node:
        name = self.advance()
        arguments = []
        if self.accept("("):
            arguments.append(self.query())
            while self.accept(";"):
                arguments.append(self.query())
            self.expect(")")
        elif HOLE in name.text:
            return nodes.Hole(name.start, name.end)
        elif name.text in _CONSTANTS:
            return nodes.Literal(name.start, name.end, _CONSTANTS[name.text])
        return nodes.Call(name.start, self.end, name.text, arguments)

    def _bracketed(self) -> Node:
        start = self.token.start
        if self.accept("["):
            body = None if self.token.kind == "]" else self.query()
            return nodes.Array(start, self.expect("]").end, body)
        if self.accept("{"):
            entries = []
            while self.token.kind != "}":
                entries.append(self._entry())
                if not self.accept(","):
                    break
            return nodes.Object(start, self.expect("}").end, entries)
        inner = self.parenthesized()
        # A pipe of one stage, so that the span of whatever holds it takes in both parentheses.
        return nodes.Pipe(start, self.end, [inner])

    def parenthesized(self) -> Node:
        self.expect("(")
        inner = self.query()
        self.expect(")")
        return inner

    def _step(self) -> nodes.Index | nodes.Slice | nodes.Iterate | nodes.Suppress | None:
        kind, text, start, end = self.token
        if self.accept("field"):
            return nodes.Index(start, end, _word(text[1:], start + 1))
        if self.accept("?"):
            return nodes.Suppress(start, end)
        if kind not in (".", "["):
            return None
        if self.accept(".") and self.token.kind in STRING_STARTS:
            key = self.string()
            return nodes.Index(start, self.end, key)
        self.expect("[")
        if self.accept("]"):
            return nodes.Iterate(start, self.end)
        low = None if self.token.kind == ":" else self.query()
        if low and self.accept("]"):
            return nodes.Index(start, self.end, low)
        if not self.accept(":"):
            raise self.unexpected("`]`")
        high = None if low and self.token.kind == "]" else self.query()
        return nodes.Slice(start, self.expect("]").end, low, high)

    def _entry(self) -> tuple[Node, Node]:
        kind, text, start, _ = self.token
        if kind in ("variable", "$__loc__"):
            variable = self._variable()
            if kind == "variable" and self.accept(":"):
                return variable, self._entry_value()
            return _word(text[1:], start + 1), variable
        key = self.key()
        if kind == "(" or self.token.kind == ":":
            self.expect(":")
            return key, self._entry_value()
        end = self.end
        return key, nodes.Path(start, end, nodes.Identity(start, start), [nodes.Index(start, end, key)])

    def _entry_value(self) -> Node:
        stages = [self.expression()]
        while self.accept("|"):
            stages.append(self.expression())
        return pipe(stages)

    def key(self) -> Node:
        """The key of an entry in an object or an object pattern."""
        kind, text, start, _ = self.token
        if kind in STRING_STARTS:
            return self.string()
        if kind == "(":
            return self.parenthesized()
        if kind != "name" and kind not in KEYWORDS:
            raise self.unexpected("an object key")
        self.advance()
        return _word(text, start)

    def string(self) -> Node:
        start = self.token.start
        prefix = self.advance().text if self.token.kind == "format" else ""
        self.expect('"')
        parts: list[Node] = []
        plain = True
        while not self.accept('"'):
            if self.token.kind in ("characters", "escapes"):
                parts.append(self._characters())
                continue
            plain = False
            if self.accept("hole"):
                parts.append(nodes.Hole(self.end - 1, self.end))
            elif self.accept("\\("):
                parts.append(self.query())
                self.expect(")")
            else:
                raise self.unexpected('`"`' if self.token.kind == "eof" else "a JSON escape")
        if plain and not parts:
            return nodes.Literal(start, self.end, "")
        if plain and isinstance(only := parts[0], nodes.Literal):
            return nodes.Literal(start, self.end, only.value)
        return nodes.String(start, self.end, parts, prefix)

    def _characters(self) -> nodes.Literal:
        start = self.token.start
        chunks = []
        while self.token.kind in ("characters", "escapes"):
            chunks.append(_decoded(self.advance()))
        return nodes.Literal(start, self.end, "".join(chunks))


def pipe(stages: list[Node]) -> Node:
    return stages[0] if len(stages) == 1 else nodes.Pipe(stages[0].start, stages[-1].end, stages)


def _decoded(token: Token) -> str:
    if token.kind == "characters":
        return token.text
    # Half a surrogate pair could not be printed; jq too reads it as U+FFFD.
    return str(json.loads(f'"{token.text}"')).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _number(text: str) -> int | float:
    value = float(text)
    return int(value) if text.isdigit() and value < 2**53 else value


def _word(text: str, start: int) -> Node:
    """A bare field name or key, as the string that it stands for."""
    if HOLE not in text:
        return nodes.Literal(start, start + len(text), text)
    parts: list[Node] = [
        nodes.Hole(at, at + 1) if character == HOLE else nodes.Literal(at, at + 1, character)
        for at, character in enumerate(text, start)
    ]
    return nodes.String(start, start + len(text), parts)
