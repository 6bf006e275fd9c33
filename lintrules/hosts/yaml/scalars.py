"""Maps a scalar's value, as the YAML parser gave it, back to the characters that spell it."""

import re

from lintrules.hosts.rewrite import line_end
from lintrules.text import Span, Text, TextBuilder

_BREAK = "[\n\r\x85\u2028\u2029]"
_FOLD = f"(?<![ \t])[ \t]*+(?P<fold>(?:{_BREAK}[ \t]*)+)"
_SPECIAL = {
    "": _FOLD,
    "'": f"''|{_FOLD}",
    '"': rf"\\(?P<joint>(?:{_BREAK}[ \t]*)+)|\\(?:x..|u.{{4}}|U.{{8}}|.)|{_FOLD}|(?P<late>(?:{_BREAK}[ \t]*)+)",
}


def value_start(scalar: Span) -> int:
    """The scalar's first character after any anchor or tag."""
    content = scalar.file.content
    if content[scalar.start : scalar.start + 1] not in ("&", "!"):
        return scalar.start
    properties = re.compile(r"(?:[&!]\S*\s*(?:#.*\s*)*)*").match(content, scalar.start, scalar.end)
    return properties.end() if properties else scalar.start


def mapped_scalar(scalar: Span, style: str, value: str) -> Text:
    start = value_start(scalar)
    if style in ("|", ">"):
        body = min(line_end(scalar.file.content, start) + 1, scalar.end)
        return _block(Span(scalar.file, body, scalar.end), value)
    return _flow(Span(scalar.file, start + len(style), scalar.end - len(style)), style, value)


def _flow(body: Span, style: str, value: str) -> Text:
    builder = TextBuilder(body.file.text, body.start)
    position = body.start
    for match in re.compile(_SPECIAL[style]).finditer(body.file.content, body.start, body.end):
        builder.copy(position, match.start())
        breaks = len(re.findall(_BREAK, match[0]))
        length = breaks - 1 if match.lastgroup == "joint" else max(1, breaks - 1)
        builder.put(value[builder.length : builder.length + length], *match.span())
        position = match.end()
    builder.copy(position, body.end)
    return builder.build()


def _block(body: Span, value: str) -> Text:
    """Blocks change only white space, so each line of the source is found again in the value."""
    builder = TextBuilder(body.file.text, body.start)
    position = body.start
    for line in re.compile(r"\S(?:[^\n\r\x85\u2028\u2029]*\S)?").finditer(body.file.content, body.start, body.end):
        found = value.find(line[0], builder.length)
        _gap(builder, value[builder.length : found], Span(body.file, position, line.start()))
        builder.copy(*line.span())
        position = line.end()
    _gap(builder, value[builder.length :], Span(body.file, position, body.end))
    return builder.build()


def _gap(builder: TextBuilder, kept: str, written: Span) -> None:
    """The white space between two lines: what ends the first and what indents the second are kept as written."""
    ending, newline, _ = kept.partition("\n")
    head = len(ending) + 1 if newline and written.source.startswith(ending + newline) else 0
    indent = kept.rpartition("\n")[2] if newline or not builder.length else ""
    tail = len(indent) if written.source.endswith(indent) else 0
    builder.copy(written.start, written.start + head)
    builder.put(kept[head : len(kept) - tail], written.start + head, written.end - tail)
    builder.copy(written.end - tail, written.end)
