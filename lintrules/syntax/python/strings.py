"""The characters that a string literal stands for, and where each came from."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from lintrules.text import HOLE, Text, TextBuilder, letters_as_bytes

STAND_IN = "\ua66e"
"""Takes a HOLE's place while libcst parses: a letter, so it fits in a name as well as in a string."""

_ESCAPE = r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}|[\n\\'\"abfnrtv])"
_BRACES = r"\{\{|\}\}"
_LETTERS = dict(zip("abfnrtv\n", [*"\a\b\f\n\r\t\v", ""], strict=True))


class Chunk(NamedTuple):
    """Literal text between quotes or f-string fields. It starts `offset` characters into `node`."""

    node: cst.CSTNode
    offset: int
    spelling: str
    is_raw: bool
    is_formatted: bool

    def decoded(self) -> str:
        escapes = self._escapes()
        text = re.sub(escapes, _unescape, self.spelling) if escapes else self.spelling
        return letters_as_bytes(text).replace(STAND_IN, HOLE)

    def copy_to(self, builder: TextBuilder, start: int) -> None:
        """`start` is where `node` stands in the builder's parent text."""
        base, done = start + self.offset, 0
        escapes = self._escapes()
        for escape in re.finditer(escapes, self.spelling) if escapes else ():
            builder.copy(base + done, base + escape.start())
            builder.put(_unescape(escape), base + escape.start(), base + escape.end())
            done = escape.end()
        builder.copy(base + done, base + len(self.spelling))

    def _escapes(self) -> str:
        backslashes = not self.is_raw and "\\" in self.spelling
        if self.is_formatted:
            return f"{_ESCAPE}|{_BRACES}" if backslashes else _BRACES
        return _ESCAPE if backslashes else ""


def pieces(node: cst.BaseExpression) -> Iterator[Chunk | cst.FormattedStringExpression]:
    """The text and fields of a string, an f-string, or several that stand side by side."""
    while isinstance(node, cst.ConcatenatedString):
        yield from pieces(node.left)
        node = node.right
    if isinstance(node, cst.SimpleString):
        spelling = node.value
        prefix = spelling.index(spelling[-1])
        quotes = 3 if spelling.startswith(spelling[-1] * 3, prefix) else 1
        inside = spelling[prefix + quotes : -quotes]
        yield Chunk(node, prefix + quotes, inside, "r" in spelling[:prefix].lower(), False)
    elif isinstance(node, cst.FormattedString):
        for part in node.parts:
            if isinstance(part, cst.FormattedStringText):
                yield Chunk(part, 0, part.value, "r" in node.start.lower(), True)
            elif isinstance(part, cst.FormattedStringExpression):
                yield part


def mapped(chunks: list[tuple[Chunk, int]], parent: Text) -> Text:
    """The decoded text of the chunks, each given with the offset of its node in `parent`."""
    builder = TextBuilder(parent, chunks[0][1] + chunks[0][0].offset)
    for chunk, start in chunks:
        chunk.copy_to(builder, start)
    return builder.build()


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
