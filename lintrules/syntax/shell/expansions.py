"""All that starts with `$` or a backtick, and process substitution."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Self

from lintrules.syntax.shell.excerpt import Excerpt
from lintrules.syntax.shell.nodes import Arithmetic, Node, Parameter, Part, Statement, Substitution, Word
from lintrules.syntax.shell.scanner import SPLICE, Failure, any_of, unspliced
from lintrules.syntax.shell.words import WordReader, make_word
from lintrules.text import HOLE

_DOLLAR = re.compile(
    rf"\$(?:([A-Za-z_]\w*+(?!\\\n)|[-0-9@*#?$!])|\{{(\w++)\}}|{SPLICE}(?:([({{[])|([A-Za-z_](?:{SPLICE}\w)*|[-0-9@*#?$!])))",
    re.ASCII,
).match
_NAME = rf"(?:[\w{HOLE}]|\\\n)+|[-@*#?!]|\$(?![({{])"
_PARAMETER = rf"{SPLICE}(?:([#!]){SPLICE}(?=[\w{HOLE}]|[-@*#?$!]\}}))?({_NAME})?{SPLICE}"
_OPERATOR = rf"{SPLICE}(?:({any_of(':- := :? :+ ## %% // /# /% ^^ ,, ~~')}|[-=?+#%/^,~:@*]){SPLICE})?"
_OPERAND = r"""[^}'"\\$`]+"""
_QUOTED_OPERAND = r"""(?:[^}'"\\$`]++|\\(?![\n"\\$`}])|'[^'\n\\$`]*+'|')+"""
_BACKTICKS = r"`(?:[^`\\]++|\\[\s\S])*`"


class ExpansionReader(WordReader):
    def dollar(self, parts: list[Part], quoted: bool) -> None:
        start = self.position
        match = _DOLLAR(self.source, start)
        if match is None:
            self.literal(parts, start + 1, quoted)
            return
        end = match.end()
        opener = match[3]
        if opener is None:
            parts.append(Parameter(start, end, match[1] or match[2] or unspliced(match[4]), quoted))
            self.position = end
        elif opener == "(":
            self._parenthesised(parts, end, quoted)
        elif (
            opener == "{"
            and self.source[end : end + 1] in " \t\n|"
            and (found := self._brace_substitution(end, quoted))
        ):
            parts.append(found)
        else:
            self.descend()
            self.position = end
            if opener == "{":
                parts.append(self._braced(start, quoted))
            else:
                expression = self.enclosed("[", True)
                parts.append(Arithmetic(start, self.position, expression))
            self.depth -= 1

    def substitution(self, parts: list[Part], opener: str, body_start: int, quoted: bool) -> None:
        start = self.position
        body = self._enclosed_statements(body_start, ")")
        if body is None:
            raise self.unclosed(start, opener, ")")
        parts.append(Substitution(start, self.position, opener, body, quoted))

    def _enclosed_statements(self, start: int, *closers: str) -> list[Statement] | None:
        """None if the first of `closers` does not end them."""
        self.position = start
        # The outer line's heredocs start after a newline of its own, not after one in here.
        heredocs, awaited = self.heredocs, self.awaited
        self.heredocs, self.awaited = [], ()
        try:
            body = self.statements(*closers)
        finally:
            heredocs += self.heredocs
            self.heredocs, self.awaited = heredocs, awaited
        return body if self.accept(closers[0]) else None

    def _brace_substitution(self, inner: int, quoted: bool) -> Substitution | None:
        """bash 5.3's `${ command; }` is read as `$( )`. None, without moving, for a slip such as `${ name }`."""
        if self.match(r"\$\{[^\n;&{}]*+(?:\}|\Z)"):
            return None
        mark = self.mark()
        body = self._enclosed_statements(inner + 1, "}", "${")
        if body is not None and len(self.errors) == mark.errors:
            return Substitution(mark.position, self.position, "$(", body, quoted)
        self.rewind(mark)
        return None

    def backticks(self, parts: list[Part], quoted: bool, in_double_quotes: bool) -> None:
        start = self.position
        if not self.take(_BACKTICKS):
            self.position = len(self.source)
            raise Failure(start, "this backtick is never closed")
        escapes = r'(\\)[\\$`"]' if in_double_quotes else r"(\\)[\\$`]"
        excerpt = Excerpt(self.source, start + 1, self.position - 1, escapes)
        reader = self.reader_of(excerpt)
        body = reader.statements()
        self.adopt(reader, excerpt, body)
        parts.append(Substitution(start, self.position, "`", body, quoted))

    def reader_of(self, excerpt: Excerpt) -> Self:
        reader = type(self)(excerpt.text, self.depth, self.budget)
        reader.descend()
        return reader

    def adopt(self, reader: Self, excerpt: Excerpt, nodes: Sequence[Node]) -> None:
        """Take over what `reader` found in `excerpt`."""
        excerpt.relocate([*nodes, *reader.comments])
        self.comments += reader.comments
        for error in reader.errors:
            self.report(excerpt.offset(error.start), error.reason, excerpt.offset(error.end))

    def enclosed(self, opener: str, quoted: bool) -> Word:
        """From just after `opener`, through the bracket that matches it."""
        start = self.position
        parts: list[Part] = []
        self.inside(parts, opener, quoted)
        self.position += 1
        return make_word(start, self.position - 1, parts)

    def double_parenthesised(self, inner: int) -> Word | None:
        """`((..))`, where `inner` is just after the first bracket. None, without moving, if that opens a subshell."""
        if not self.source.startswith(("(", "\\\n("), inner):
            return None
        mark = self.mark()
        self.descend()
        self.position = self.source.index("(", inner) + 1
        expression = self.enclosed("(", True)
        self.depth -= 1
        if self.take(SPLICE + r"\)"):
            return expression
        self.rewind(mark)
        return None

    def _parenthesised(self, parts: list[Part], inner: int, quoted: bool) -> None:
        start = self.position
        if expression := self.double_parenthesised(inner):
            parts.append(Arithmetic(start, self.position, expression))
        else:
            self.substitution(parts, "$(", inner, quoted)

    def _braced(self, start: int, quoted: bool) -> Parameter:
        """Like bash, this accepts anything up to the brace: a bad substitution fails only when it is run."""
        head = self.take(_PARAMETER)
        assert head
        parameter = Parameter(start, start, unspliced(head[2] or ""), quoted, head[1] or "")
        if self.source.startswith("[", self.position):
            self.position += 1
            parameter.index = self.enclosed("[", False)
        if not self.source.startswith("}", self.position) and (operator := self.take(_OPERATOR)):
            parameter.operator = unspliced(operator[1] or "")
        if parameter.operator or not self.source.startswith("}", self.position):
            # A pattern's quotes and wildcards work the same inside double quotes as outside.
            parameter.operand = self._operand(start, quoted and parameter.operator.endswith(("-", "=", "?", "+")))
        self.position = parameter.end = self.position + 1
        return parameter

    def _operand(self, opened: int, quoted: bool) -> Word:
        start = self.position
        parts: list[Part] = []
        while (character := self.source[self.position : self.position + 1]) != "}":
            if not character:
                raise self.unclosed(opened, "${", "}")
            if match := self.match(_QUOTED_OPERAND if quoted else _OPERAND):
                self.literal(parts, match.end(), quoted)
            else:
                self.special(parts, character, quoted)
        return make_word(start, self.position, parts)
