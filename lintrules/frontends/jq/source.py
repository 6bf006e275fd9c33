"""Where a filter's nodes and comments stand in the user's file."""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property

from lintrules.hosts.fragment import Language
from lintrules.ir.graph import Value
from lintrules.syntax.jq import nodes, parse
from lintrules.text import Span, Text, TextBuilder


class JqSource:
    language: Language = "jq"

    def __init__(self, text: Text) -> None:
        self.text = text
        self.file = text.file
        self.program = parse(text.content)

    def span(self, node: nodes.Node) -> Span:
        return self.text.span(node.start, node.end)

    def literal(self, value: Value) -> Text:
        content = str(value.constant)
        start = self.text.content.find(content, value.node.start, value.node.end)
        if start >= 0:
            return self.text.slice(start, start + len(content))
        decoded = TextBuilder(self.text, value.node.start)
        decoded.put(content, value.node.start, value.node.end)
        return decoded.build()

    def locate(self, comment: nodes.Comment) -> tuple[Span, Span | None, Span | None]:
        """jq has no statements: a comment speaks of the line of code beside or below it, and of what starts there."""
        content = self.text.content
        line_start = content.rfind("\n", 0, comment.start) + 1
        beside = content[line_start : comment.start]
        if beside.strip():
            start, end = comment.start - len(beside.lstrip()), line_start + len(beside.rstrip())
            first = self._first_from(start)
        elif first := self._first_from(comment.end):
            start = first.start
            end = content.find("\n", start) % (len(content) + 1)
        else:
            return self.span(comment), None, None
        reach = max(end, first.end) if first and first.start < end else end
        return self.span(comment), self.text.span(start, end), self.text.span(start, reach)

    def _first_from(self, offset: int) -> nodes.Node | None:
        index = bisect_left(self._nodes, offset, key=lambda node: node.start)
        return self._nodes[index] if index < len(self._nodes) else None

    @cached_property
    def _nodes(self) -> list[nodes.Node]:
        """By start, the outermost first."""
        found = nodes.walk(self.program.body) if self.program.body else ()
        return sorted(found, key=lambda node: node.start)
