"""Small changes to a Text that keep its map."""

from __future__ import annotations

import re
from collections.abc import Callable

from lintrules.text import HOLE, SourceFile, Span, Text, TextBuilder


def substitute(text: Text, pattern: str, replacement: str | Callable[[re.Match[str]], str] = HOLE) -> Text:
    builder = TextBuilder(text)
    position = 0
    for match in re.finditer(pattern, text.content):
        builder.copy(position, match.start())
        builder.put(replacement if isinstance(replacement, str) else replacement(match), *match.span())
        position = match.end()
    if not position:
        return text
    builder.copy(position, len(text.content))
    return builder.build()


def stand_in(content: str, text: Text) -> Text:
    """`content` in place of the whole of `text`."""
    builder = TextBuilder(text)
    builder.put(content, 0, len(text.content))
    return builder.build()


def rest(text: Text, start: int) -> Text:
    return text.slice(start, len(text.content))


def strip(text: Text) -> Text:
    start = len(text.content) - len(text.content.lstrip())
    return text.slice(start, max(start, len(text.content.rstrip())))


def insertion(file: SourceFile, offset: int, content: str) -> tuple[Span, str]:
    return Span(file, offset, offset), content


def line_end(content: str, offset: int) -> int:
    end = content.find("\n", offset)
    return len(content) if end < 0 else end


def line_start(content: str, offset: int) -> int:
    return content.rfind("\n", 0, offset) + 1


def comments_above(file: SourceFile, offset: int) -> tuple[Text, ...]:
    """The `#` lines directly above the line that holds `offset`."""
    comments = []
    start = line_start(file.content, offset)
    while start:
        end, start = start - 1, line_start(file.content, start - 1)
        if not file.content[start:end].lstrip().startswith("#"):
            break
        comments.append(file.text.slice(file.content.index("#", start) + 1, end))
    return tuple(reversed(comments))


def quoted_command(words: list[Text]) -> Text:
    """The shell command that runs exactly these words, of which there is at least one."""
    from lintrules.syntax.shell.tokens import RESERVED  # Most callers of this module never need the parser.

    builder = TextBuilder(words[0])
    for word in words:
        size = len(word.content)
        is_keyword = word is words[0] and word.content in RESERVED
        quote = "" if re.fullmatch(r"[\w@%+:,./-][\w@%+=:,./-]*", word.content) and not is_keyword else "'"
        builder.put(" " * bool(builder.length) + quote, 0, 0, word)
        builder.extend(substitute(word, "'", "'\\''"))
        builder.put(quote, size, size, word)
    return builder.build()
