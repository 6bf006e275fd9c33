"""Which kind of command starts here, and function definitions."""

from __future__ import annotations

from collections.abc import Callable

from lintrules.syntax.shell import nodes as sh
from lintrules.syntax.shell.compound import CompoundReader
from lintrules.syntax.shell.scanner import BLANKS
from lintrules.syntax.shell.tokens import CLOSERS, DECLARATIONS, RESERVED

COMPOUNDS: dict[str, Callable[[CompoundReader, int, str], sh.Command]] = {
    "{": CompoundReader.group,
    "(": CompoundReader.parenthesised,
    "if": CompoundReader.if_,
    "while": CompoundReader.while_,
    "until": CompoundReader.while_,
    "for": CompoundReader.for_,
    "select": CompoundReader.for_,
    "case": CompoundReader.case,
    "[[": CompoundReader.conditional,
}
_EMPTY_BRACKETS = rf"{BLANKS}\({BLANKS}\)"
_TEST_HEADING = r"""[ \t]++(?:"((?:[^"\\\n]|\\.)+)"|'([^'\n]++)'|(.{0,500}\S))[ \t]++\{"""


class CommandReader(CompoundReader):
    def command(self, token: str) -> sh.Command:
        """`token` is the one here. Leaves the position at the next."""
        start = self.position
        if token in RESERVED:
            if command := self._reserved(token):
                return command
            simple = self.simple()
        elif token:
            end = self.position = self.token_end
            words = [sh.Word(start, end, [sh.Literal(start, end, token, False)], token)]
            redirects: list[sh.Redirect] = []
            simple = sh.Simple(start, self.arguments(words, redirects, end), redirects, [], words)
        else:
            simple = self.simple()
        if self.source[self.position : self.position + 1] != "(":
            return simple
        if len(simple.words) != 1 or simple.assignments or simple.redirects or not self.take(_EMPTY_BRACKETS):
            raise self.unexpected()
        return self._function(start, self.text_of(simple.words[0]))

    def _reserved(self, token: str) -> sh.Command | None:
        """None, without moving, if the token is only a command's or a function's name after all."""
        start = self.position
        if token in CLOSERS or token in ("!", "coproc"):
            raise self.unexpected("a command")
        end = self.position = self.token_end
        if token in COMPOUNDS:
            return self._redirected(COMPOUNDS[token](self, start, token))
        if token in DECLARATIONS and self.skip_blanks() != "(":
            return self.declaration(sh.Declaration(start, end, [], token, [], []))
        if token == "function":
            name = self.text_of(self.required_word("a name after `function`"))
            self.take(_EMPTY_BRACKETS)
            return self._function(start, name)
        if token == "@test" and (heading := self.match(_TEST_HEADING)):
            return self._test(start, heading[1] or heading[2] or heading[3], heading.end() - 1)
        self.position = start
        return None

    def _redirected(self, command: sh.Command) -> sh.Command:
        while self.skip_blanks() not in "\n;" and (redirect := self.redirect()):
            command.redirects.append(redirect)
            command.end = redirect.end
        return command

    def _function(self, start: int, name: str) -> sh.Function:
        token = self.next_token()
        if token not in COMPOUNDS:
            raise self.unexpected("`{` to start the function")
        body = self.command(token)
        return sh.Function(start, body.end, [], name, body)

    def _test(self, start: int, description: str, brace: int) -> sh.Function:
        """bats rewrites this line before bash sees it, so the description is any text and the body may be empty."""
        self.position = brace + 1
        statements = self.statements("}")
        self.close(brace, "{", "}")
        body = self._redirected(sh.Group(brace, self.position, [], statements, False))
        return sh.Function(start, body.end, [], description, body, True)
