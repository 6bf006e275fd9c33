"""The characters that a string literal stands for, and where each came from. `ast` keeps only the former."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lintrules.syntax.python.positions import Stretch
from lintrules.text import HOLE, Text, TextBuilder, bytes_as_letters, letters_as_bytes

STAND_IN = "\ua66e"
"""Takes a HOLE's place for the parser: a letter, so it fits in a name as well as in a string."""

_BYTE_ESCAPE = r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}|[\n\\'\"abfnrtv])"
_ESCAPE = _BYTE_ESCAPE + r"|\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\})"
_BRACES = r"\{\{|\}\}"
_LETTERS = dict(zip("abfnrtv\n", [*"\a\b\f\n\r\t\v", ""], strict=True))
_OPENING = r"""(?P<prefix>(?:\b[bfrtuBFRTU]{1,2})?)(?P<quote>'''|\"\"\"|'|")"""
_NEXT_LITERAL = re.compile(rf"#[^\r\n]*|{_OPENING}")
_IN_FIELD = re.compile(rf"#[^\r\n]*|[=!<>]=|[][(){{}}:!=]|{_OPENING}")
_BRACE = re.compile("[{}]")


def parsable(content: str) -> str:
    """With a letter for each HOLE and each byte that is not UTF-8. No offset moves."""
    return bytes_as_letters(content).replace(HOLE, STAND_IN)


def restored(code: str) -> str:
    """Undoes `parsable`."""
    return code if code.isascii() else letters_as_bytes(code).replace(STAND_IN, HOLE)


class Chunk(NamedTuple):
    """Literal text between quotes or f-string fields, from the offset `start`. `stretch` takes in a string's quotes."""

    stretch: Stretch
    start: int
    spelling: str
    prefix: str

    def decoded(self) -> str:
        escapes = self._escapes()
        return re.sub(escapes, _unescape, self.spelling) if escapes else self.spelling

    def copy_to(self, builder: TextBuilder) -> None:
        base, done = self.start, 0
        escapes = self._escapes()
        for escape in re.finditer(escapes, self.spelling) if escapes else ():
            builder.copy(base + done, base + escape.start())
            builder.put(_unescape(escape), base + escape.start(), base + escape.end())
            done = escape.end()
        builder.copy(base + done, base + len(self.spelling))

    def _escapes(self) -> str:
        backslashes = "r" not in self.prefix and "\\" in self.spelling
        if _has_fields(self.prefix):
            return f"{_ESCAPE}|{_BRACES}" if backslashes else _BRACES
        return (_BYTE_ESCAPE if "b" in self.prefix else _ESCAPE) if backslashes else ""


class Field(NamedTuple):
    """`{expression!conversion:format}` in an f-string."""

    stretch: Stretch
    expression: Stretch
    conversion: str


def pieces(code: str, start: int, end: int) -> list[Chunk | Field]:
    """The text and fields of a string, an f-string, or several that stand side by side, in code that parses."""
    found: list[Chunk | Field] = []
    while token := _NEXT_LITERAL.search(code, start, end):
        start = _literal(code, token, found) if token["quote"] else token.end()
    return found


def mapped(chunks: Sequence[Chunk], parent: Text) -> Text:
    """The decoded text of chunks of `parent`."""
    builder = TextBuilder(parent, chunks[0].start)
    for chunk in chunks:
        chunk.copy_to(builder)
    return builder.build()


def _has_fields(prefix: str) -> bool:
    return "f" in prefix or "t" in prefix


@cache
def _text_in(prefix: str, quote: str) -> re.Pattern[str]:
    """Matches up to the closing quote, or to the next field."""
    mark = quote[0]
    lone_mark = f"|{mark}(?!{mark * 2})" if len(quote) == 3 else ""
    if not _has_fields(prefix):
        return re.compile(rf"(?:[^{mark}\\]++|\\.{lone_mark})*+", re.DOTALL)
    named = "" if "r" in prefix else r"|\\N\{[^}]*\}"
    return re.compile(rf"(?:[^{mark}\\{{]++|\{{\{{{named}|\\[^{{]?{lone_mark})*+")


def _literal(code: str, opening: re.Match[str], found: list[Chunk | Field]) -> int:
    """Adds the pieces of one literal, and gives its end."""
    prefix, quote, at = opening["prefix"].lower(), opening["quote"], opening.end()
    while text := _text_in(prefix, quote).match(code, at):
        if not _has_fields(prefix):
            found.append(Chunk((opening.start(), text.end() + len(quote)), at, text[0], prefix))
        elif text[0]:
            found.append(Chunk(text.span(), at, text[0], prefix))
        at = text.end()
        if not code.startswith("{", at):
            break
        found.append(_field(code, at))
        at = found[-1].stretch[1]
    return at + len(quote)


def _field(code: str, start: int) -> Field:
    end = _expression_end(code, start + 1)
    conversion, at = "", end
    while (token := _IN_FIELD.search(code, at)) and token[0] not in (":", "}"):
        at = token.end()
        if token[0] == "!":
            conversion = code[at : at + 1]
    at = token.start() if token else len(code)
    # What follows the colon is text, which may hold fields of its own.
    while (brace := _BRACE.search(code, at)) and brace[0] == "{":
        at = _field(code, brace.start()).stretch[1]
    return Field((start, brace.end() if brace else len(code)), (start + 1, end), conversion)


def _expression_end(code: str, at: int) -> int:
    depth = 0
    while token := _IN_FIELD.search(code, at):
        if not depth and token[0] in ("}", ":", "!", "="):
            return token.start()
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        at = _literal(code, token, []) if token["quote"] else token.end()
    return len(code)


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    kind = escape[1]
    try:
        if kind in "xuU":
            return chr(int(escape[2:], 16))
        if kind == "N":
            return unicodedata.lookup(escape[3:-1])
    except (KeyError, ValueError, OverflowError):
        return escape
    return chr(int(escape[1:], 8)) if kind.isdigit() else _LETTERS.get(kind, kind)
