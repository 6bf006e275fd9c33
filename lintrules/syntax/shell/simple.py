"""Simple commands: words, assignments and redirects. Most of a parse is spent here."""

from __future__ import annotations

import re

from lintrules.syntax.shell.nodes import Assignment, Declaration, Literal, Parameter, Part, Redirect, Simple, Word
from lintrules.syntax.shell.redirects import RedirectReader
from lintrules.syntax.shell.scanner import SPLICE, Failure, unspliced
from lintrules.syntax.shell.tokens import DECLARATIONS
from lintrules.syntax.shell.words import make_word
from lintrules.text import HOLE

_REDIRECT_STARTS = "<>&{0123456789"
_TAKE_ARRAYS = DECLARATIONS | {"eval", "let", "alias"}

# One match passes the blanks and reads a whole word of the commonest shapes.
_WHOLE_WORDS = (
    rf"""([^ \t\n;&|()<>'"\\$`#{HOLE}]++)""",
    r'"\$([A-Za-z_]\w*+|[0-9@])"',
    rf'"([^"\\$`{HOLE}]*+)"',
    rf"'([^'{HOLE}]*+)'",
    r'"\$\{(\w++)\}"',
)
_NEXT = re.compile(
    rf"[ \t]*+(?:(?:{'|'.join(_WHOLE_WORDS)})(?=[ \t\n;&|)])|((?![^\n;|()#&])(?!&{SPLICE}>))|(\\\n)|())", re.ASCII
).match
_PLAIN, _VARIABLE, _DOUBLE_QUOTED, _SINGLE_QUOTED, _BRACED_VARIABLE, _END, _CONTINUATION = range(1, 8)
_EQUALS = rf"(?:\+{SPLICE})?={SPLICE}"
_ASSIGNMENT = re.compile(rf"([A-Za-z_]\w*+|(?![0-9])(?:[\w{HOLE}]++{SPLICE})+)({_EQUALS}|\[)", re.ASCII).match


class SimpleReader(RedirectReader):
    def simple(self) -> Simple:
        """Leaves the position at the next token, as all readers of commands do."""
        start = self.position
        assignments: list[Assignment] = []
        redirects: list[Redirect] = []
        words: list[Word] = []
        end = start
        while True:
            if assignment := self._assignment():
                assignments.append(assignment)
            elif self.source[self.position : self.position + 1] in _REDIRECT_STARTS and (redirect := self.redirect()):
                redirects.append(redirect)
            else:
                break
            end = self.position
            if self.skip_blanks() in "\n;":
                return Simple(start, end, redirects, assignments, words)
        end = self.arguments(words, redirects, end)
        if end == start:
            raise self.unexpected("a command")
        return Simple(start, end, redirects, assignments, words)

    def arguments(self, words: list[Word], redirects: list[Redirect], end: int) -> int:
        """Read the rest of a command, which has reached `end`. Returns where it ends."""
        source = self.source
        position = self.position
        while source[position : position + 1] not in "\n;|)":
            match = _NEXT(source, position)
            assert match
            kind = match.lastindex
            assert kind
            start, position = match.span(kind)
            value = source[start:position]
            if kind == _PLAIN:
                words.append(Word(start, position, [Literal(start, position, value, False)], value))
            elif kind == _VARIABLE:
                words.append(Word(start - 2, position + 1, [Parameter(start - 1, position, value, True)], None))
                position += 1
            elif kind <= _SINGLE_QUOTED:
                words.append(Word(start - 1, position + 1, [Literal(start, position, value, True)], value))
                position += 1
            elif kind == _BRACED_VARIABLE:
                words.append(Word(start - 3, position + 2, [Parameter(start - 2, position + 1, value, True)], None))
                position += 2
            elif kind == _END:
                break
            elif kind == _CONTINUATION:
                continue
            else:
                self.position = position
                self._argument(words, redirects)
                position = self.position
            end = position
        self.position = position
        return end

    def declaration(self, command: Declaration) -> Declaration:
        """Fill in `command`, from just after its keyword."""
        while True:
            character = self.skip_blanks()
            if assignment := self._assignment():
                command.assignments.append(assignment)
            elif character in "\n;|()#":
                return command
            elif redirect := self.redirect():
                command.redirects.append(redirect)
            elif character == "&":
                return command
            else:
                command.words.append(self._with_array(self.word()))
            command.end = self.position

    def _argument(self, words: list[Word], redirects: list[Redirect]) -> None:
        if self.source[self.position] in _REDIRECT_STARTS and (redirect := self.redirect()):
            redirects.append(redirect)
        elif words and words[0].literal in _TAKE_ARRAYS:
            words.append(self._with_array(self.word()))
        else:
            words.append(self.word())

    def _with_array(self, word: Word) -> Word:
        """`word`, extended over the brackets if it is the start of something like `eval list=(a b)`."""
        if not self.source.startswith("=(", self.position - 1):
            return word
        self.bracketed(word.parts)
        self.unquoted(word.parts)
        return make_word(word.start, self.position, word.parts)

    def _assignment(self) -> Assignment | None:
        start = self.position
        match = _ASSIGNMENT(self.source, start)
        if match is None:
            return None
        name, operator, index = unspliced(match[1]), match[2], None
        if operator != "[":
            self.position = match.end()
        elif subscripted := self._subscript(match.end()):
            index, operator = subscripted
        else:
            return None
        if self.source.startswith("(", self.position):
            items = self._array()
            return Assignment(start, self.position, name, operator[0] == "+", None, items, index)
        value = self.word()
        return Assignment(start, value.end, name, operator[0] == "+", value, None, index)

    def _subscript(self, inner: int) -> tuple[Word, str] | None:
        """The index and the operator of `[index]=`. None, without moving, if the bracket starts a wildcard."""
        mark = self.mark()
        self.position = inner
        try:
            index = self.enclosed("[", False)
        except Failure:
            pass
        else:
            if operator := self.take(SPLICE + _EQUALS):
                return index, operator[0]
        self.rewind(mark)
        return None

    def _array(self) -> list[Word]:
        start = self.position
        self.position += 1
        items = []
        while (character := self.skip_lines()) != ")":
            if not character:
                raise self.unclosed(start, "(", ")")
            item_start = self.position
            parts: list[Part] = []
            if character == "[" and self.match(r"\[[^][\n]*+\]\+?="):
                self.bracketed(parts)
            self.unquoted(parts)
            if not parts:
                raise self.unexpected("an array item or `)`")
            items.append(make_word(item_start, self.position, parts))
        self.position += 1
        return items
