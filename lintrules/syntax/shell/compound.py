"""Compound commands. Each reader starts just after the opening word, which began at `start`.

A missing `fi`, `done`, `esac` or bracket is reported, and the command is kept with what it holds.
"""

from __future__ import annotations

from lintrules.syntax.shell import nodes as sh
from lintrules.syntax.shell.conditional import ConditionalReader
from lintrules.syntax.shell.scanner import Failure
from lintrules.syntax.shell.tokens import ARM_ENDS


class CompoundReader(ConditionalReader):
    def group(self, start: int, opener: str) -> sh.Command:
        closer = ")" if opener == "(" else "}"
        body = self._block(closer)
        self.close(start, opener, closer)
        return sh.Group(start, self.position, [], body, opener == "(")

    def parenthesised(self, start: int, opener: str) -> sh.Command:
        if expression := self.double_parenthesised(self.position):
            return sh.ArithmeticCommand(start, self.position, [], expression)
        return self.group(start, opener)

    def if_(self, start: int, opener: str) -> sh.Command:
        branches = [self._branch(start, opener)]
        while self.peek() == "elif":
            self.position = self.token_end
            branches.append(self._branch(self.token_start, "elif"))
        otherwise = self._block("fi") if self.accept("else") else []
        self.close(start, opener, "fi")
        end = self.position
        while True:
            branch = branches.pop()
            branch.end, branch.otherwise = end, otherwise
            if not branches:
                return branch
            pipeline = sh.Pipeline(branch.start, end, [branch], [], False)
            otherwise = [sh.Statement(branch.start, end, [pipeline], [], False)]

    def while_(self, start: int, opener: str) -> sh.Command:
        condition = self._block("do", "done")
        body = self._loop_body(start, opener)
        return sh.While(start, self.position, [], condition, body, opener == "until")

    def for_(self, start: int, opener: str) -> sh.Command:
        if self.skip_blanks() == "(" and (header := self.double_parenthesised(self.position + 1)):
            body = self._for_body(start, opener)
            return sh.ArithmeticFor(start, self.position, [], header, body)
        name = self.text_of(self.required_word(f"a variable name after `{opener}`"))
        items: list[sh.Word] | None = None
        self.next_token()
        if self.accept("in"):
            items = []
            while self.skip_blanks() not in "\n;#":
                items.append(self.required_word("a word, or `; do`"))
        body = self._for_body(start, opener)
        return sh.For(start, self.position, [], name, items, body)

    def case(self, start: int, opener: str) -> sh.Command:
        subject = self.required_word("a word after `case`")
        self.next_token()
        if not self.accept("in"):
            raise self.unexpected("`in`")
        arms = []
        while self.skip_lines() and self.peek() != "esac":
            if arm := self._arm():
                arms.append(arm)
            if self.peek() not in ARM_ENDS:
                break
            self.position = self.token_end
        self.close(start, opener, "esac")
        return sh.Case(start, self.position, [], subject, arms)

    def text_of(self, word: sh.Word) -> str:
        return self.source[word.start : word.end] if word.literal is None else word.literal

    def _block(self, *closers: str) -> list[sh.Statement]:
        errors = len(self.errors)
        body = self.statements(*closers)
        if not body and len(self.errors) == errors and self.position < len(self.source):
            self._expected("a command")
        return body

    def close(self, start: int, opener: str, closer: str) -> None:
        if not self.accept(closer):
            self.report(start, self.unclosed(start, opener, closer).reason)

    def _expected(self, wanted: str) -> None:
        self.report(self.position, self.unexpected(wanted).reason)

    def _branch(self, start: int, opener: str) -> sh.If:
        condition = self._block("then", "elif", "else", "fi")
        if self.accept("then"):
            return sh.If(start, start, [], condition, self._block("elif", "else", "fi"), [])
        self.report(start, f"`{opener}` has no `then`; it needs a `;` or a new line before it")
        return sh.If(start, start, [], condition, [], [])

    def _for_body(self, start: int, opener: str) -> list[sh.Statement]:
        if self.skip_blanks() == ";":
            self.position += 1
        self.next_token()
        if not self.accept("{"):
            return self._loop_body(start, opener)
        body = self._block("}")
        self.close(start, "{", "}")
        return body

    def _loop_body(self, start: int, opener: str) -> list[sh.Statement]:
        if not self.accept("do"):
            self.report(start, f"`{opener}` has no `do`; it needs a `;` or a new line before it")
        body = self._block("done")
        self.close(start, opener, "done")
        return body

    def _arm(self) -> sh.CaseArm | None:
        """None if its patterns cannot be read: that costs this arm, not the whole `case`."""
        start, depth = self.position, self.depth
        try:
            patterns = self._patterns()
        except Failure as failure:
            self.depth = depth
            self.recover(start, failure)
            self.statements("esac", *ARM_ENDS)
            return None
        end = self.position
        body = self.statements("esac", *ARM_ENDS)
        return sh.CaseArm(start, body[-1].end if body else end, patterns, body)

    def _patterns(self) -> list[sh.Word]:
        self.position += self.source.startswith("(", self.position)
        patterns = [self.required_word("a pattern or `esac`")]
        while (character := self.skip_blanks()) == "|":
            self.position += 1
            patterns.append(self.required_word("a pattern"))
        if character != ")":
            raise self.unexpected("`)` after the pattern")
        self.position += 1
        return patterns
