"""Words and their quoting."""

from __future__ import annotations

import re
from abc import abstractmethod

from lintrules.syntax.shell.nodes import Escape, Hole, Literal, Parameter, Part, Word
from lintrules.syntax.shell.recovery import RecoveringReader
from lintrules.syntax.shell.scanner import SPLICE, Failure, compiled
from lintrules.text import HOLE

_UNQUOTED = re.compile(r"""[^ \t\n;&|()<>'"\\$`]+""").match
_DOUBLE_QUOTED = re.compile(r"""([^"\\$`]*+)(?:\$([A-Za-z_]\w*+(?!\\)|[0-9@*?#])|\$\{(\w++)\})?""", re.ASCII).match
_KEPT_BACKSLASHES = r"""(?:\\(?![\n"\\$`])[^"\\$`]*+)+"""
_HEREDOC = r"(?:[^\\$`]++|\\(?![\n\\$`]))+"
_BRACKETED = r"""[^][(){}'"\\$`]+"""
_ANSI_C = r"[^'\\]+|\\(?:([0-7]{1,3})|(x[0-9A-Fa-f]{1,2}|u[0-9A-Fa-f]{1,4}|U[0-9A-Fa-f]{1,8})|c([^'\\])|([\s\S]))"
_ANSI_C_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_CLOSERS = {"(": ")", "[": "]"}


def make_word(start: int, end: int, parts: list[Part]) -> Word:
    literal = ""
    for part in parts:
        if type(part) is Literal or type(part) is Escape:
            literal += part.value
        else:
            return Word(start, end, parts, None)
    return Word(start, end, parts, literal)


class WordReader(RecoveringReader):
    """Methods that take `parts` start at the construct's first character, add to the list and move past it."""

    @abstractmethod
    def dollar(self, parts: list[Part], quoted: bool) -> None: ...

    @abstractmethod
    def backticks(self, parts: list[Part], quoted: bool, in_double_quotes: bool) -> None: ...

    @abstractmethod
    def substitution(self, parts: list[Part], opener: str, body_start: int, quoted: bool) -> None: ...

    def word(self) -> Word:
        """It is empty if none starts here."""
        start = self.position
        parts: list[Part] = []
        self.unquoted(parts)
        return make_word(start, self.position, parts)

    def required_word(self, wanted: str) -> Word:
        if self.skip_blanks() == "#" or not (word := self.word()).parts:
            raise self.unexpected(wanted)
        return word

    def unquoted(self, parts: list[Part]) -> None:
        source = self.source
        while True:
            position = self.position
            character = source[position : position + 1]
            if character in " \t\n;&|)":
                return
            if character == '"':
                self.double_quoted(parts)
            elif character == "$" and source[position + 1 : position + 2] not in "'\"":
                self.dollar(parts, False)
            elif character in "$'\\`":
                self.special(parts, character, False)
            elif match := _UNQUOTED(source, position):
                self.literal(parts, match.end(), False)
            elif character == "(":
                if not (parts and _opens_extglob(parts[-1])):
                    return
                self.bracketed(parts)
            elif source[position + 1 : position + 2] in "(\\" and (match := self.match(rf".{SPLICE}\(")):
                self.substitution(parts, character + "(", match.end(), False)
            else:
                return

    def special(self, parts: list[Part], character: str, quoted: bool) -> None:
        """A quote, an escape or an expansion, outside double quotes."""
        if character == "$":
            following = self.source[self.position + 1 : self.position + 2]
            if following == "'":
                self._ansi_c(parts)
            elif following == '"':
                self.position += 1
                self.double_quoted(parts)
            else:
                self.dollar(parts, quoted)
        elif character == '"':
            self.double_quoted(parts)
        elif character == "'":
            self._single_quoted(parts)
        elif character == "`":
            self.backticks(parts, quoted, False)
        else:
            self.escaped(parts)

    def literal(self, parts: list[Part], end: int, quoted: bool) -> None:
        start = self.position
        self.position = end
        value = self.source[start:end]
        if HOLE not in value:
            parts.append(Literal(start, end, value, quoted))
            return
        for piece in value.split(HOLE):
            if piece:
                parts.append(Literal(start, start + len(piece), piece, quoted))
            start += len(piece) + 1
            if start <= end:
                parts.append(Hole(start - 1, start, quoted))

    def escaped(self, parts: list[Part]) -> None:
        following = self.source[self.position + 1 : self.position + 2]
        if following == "\n":
            self.position += 2
        else:
            self.position += len(following)
            self.literal(parts, self.position + 1, True)

    def double_quoted(self, parts: list[Part]) -> None:
        source = self.source
        opened = self.position
        count = len(parts)
        position = opened + 1
        while (character := source[position : position + 1]) != '"':
            match = _DOUBLE_QUOTED(source, position)
            assert match
            text, name, braced_name = match.groups()
            if text and HOLE not in text:
                parts.append(Literal(position, position := position + len(text), text, True))
            elif text:
                self.position = position
                self.literal(parts, position := position + len(text), True)
            if name or braced_name:
                parts.append(Parameter(position, position := match.end(), name or braced_name, True))
            elif not text:
                self.position = position
                self._special_in_double_quotes(parts, character, opened)
                position = self.position
        if len(parts) == count:
            parts.append(Literal(position, position, "", True))
        self.position = position + 1

    def _special_in_double_quotes(self, parts: list[Part], character: str, opened: int) -> None:
        if character == "$":
            self.dollar(parts, True)
        elif character == "`":
            self.backticks(parts, True, True)
        elif not character:
            raise self.unclosed(opened, '"', '"')
        elif match := self.match(_KEPT_BACKSLASHES):
            self.literal(parts, match.end(), True)
        else:
            self.escaped(parts)

    def heredoc_text(self, parts: list[Part]) -> None:
        """All that is left, in which quotes are ordinary characters."""
        while character := self.source[self.position : self.position + 1]:
            if character == "$":
                self.dollar(parts, True)
            elif match := self.match(_HEREDOC):
                self.literal(parts, match.end(), True)
            elif character == "\\":
                self.escaped(parts)
            else:
                self.backticks(parts, True, False)

    def bracketed(self, parts: list[Part]) -> None:
        """`(..)` or `[..]` as part of a word, blanks and all."""
        opener = self.source[self.position]
        self.literal(parts, self.position + 1, False)
        self.inside(parts, opener, False)
        self.literal(parts, self.position + 1, False)

    def inside(self, parts: list[Part], opener: str, quoted: bool) -> None:
        """From just after `opener` up to the bracket that matches it."""
        source = self.source
        start = position = self.position
        closer = _CLOSERS[opener]
        plain = compiled(_BRACKETED).match
        depth = 0
        while character := source[position : position + 1]:
            if match := plain(source, position):
                position = match.end()
            elif character in "()[]{}" and (depth or character != closer):
                depth += (character == opener) - (character == closer)
                position += 1
            else:
                if position > self.position:
                    self.literal(parts, position, quoted)
                if character == closer:
                    return
                self.special(parts, character, quoted)
                position = self.position
        self.position = position
        raise self.unclosed(start - 1, opener, closer)

    def _single_quoted(self, parts: list[Part]) -> None:
        end = self.source.find("'", self.position + 1)
        if end < 0:
            raise self.unclosed(self.position, "'", "'")
        self.position += 1
        self.literal(parts, end, True)
        self.position += 1

    def _ansi_c(self, parts: list[Part]) -> None:
        start = self.position
        self.position += 2
        while match := self.match(_ANSI_C):
            if (value := _decoded(match)) is None:
                self.literal(parts, match.end(), True)
            else:
                parts.append(Escape(self.position, match.end(), value))
                self.position = match.end()
        if not self.source.startswith("'", self.position):
            raise Failure(start, "`$'` has no closing `'`")
        if self.position == start + 2:
            self.literal(parts, self.position, True)
        self.position += 1


def _opens_extglob(part: Part) -> bool:
    """Whether a `(` after `part` belongs to the word, as in `@(a|b)`."""
    return isinstance(part, Literal) and not part.quoted and part.value[-1] in "?*+@!"


def _decoded(match: re.Match[str]) -> str | None:
    """None for text that stands for itself."""
    octal, hexadecimal, control, letter = match.groups()
    if octal:
        return chr(int(octal, 8) & 0xFF)
    if hexadecimal:
        code = int(hexadecimal[1:], 16)
        return "\ufffd" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF or code == ord(HOLE) else chr(code)
    if control:
        return "\x7f" if control == "?" else chr(ord(control) & 0x1F)
    return _ANSI_C_LETTERS.get(letter)
