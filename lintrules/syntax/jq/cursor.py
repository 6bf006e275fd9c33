"""The parser's place among the tokens, and the errors that stop it."""

from __future__ import annotations

from lintrules.syntax.errors import ParseError
from lintrules.syntax.jq.lexer import Token

MAX_NESTING = 64


class Refusal(Exception):
    def __init__(self, reason: str, token: Token) -> None:
        self.error = ParseError(reason, token.start, token.end)


class Cursor:
    """`token` comes next, and `end` is where the one before it ended."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._position = 0
        self._depth = 0
        self.token = tokens[0]
        self.end = 0

    def peek(self) -> Token:
        return self._tokens[min(self._position + 1, len(self._tokens) - 1)]

    def advance(self) -> Token:
        taken, self.token = self.token, self.peek()
        self._position += 1
        self.end = taken.end
        return taken

    def accept(self, kind: str) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: str) -> Token:
        if self.token.kind != kind:
            raise self.unexpected(f"a {kind}" if kind in ("name", "variable") else f"`{kind}`")
        return self.advance()

    def unexpected(self, wanted: str) -> Refusal:
        shown = self.token.text[:40] + "..." * (len(self.token.text) > 40)
        found = "the end of the filter" if self.token.kind == "eof" else f"`{shown}`"
        return Refusal(f"expected {wanted}, found {found}", self.token)

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Refusal(f"nested deeper than the limit of {MAX_NESTING} levels", self.token)

    def ascend(self) -> None:
        self._depth -= 1
