"""A host's own wiring as a source for the graph."""

from __future__ import annotations

from typing import Any

from lintrules.hosts.fragment import Language
from lintrules.ir.graph import Value
from lintrules.text import SourceFile, Span, Text, TextBuilder


class PlanSource:
    """A node is a Span, or anything that has one."""

    language: Language = "plan"

    def __init__(self, file: SourceFile) -> None:
        self.file = file

    def span(self, node: Any) -> Span:
        span: Span = node if isinstance(node, Span) else node.span
        return span

    def literal(self, value: Value) -> Text:
        span = value.span
        builder = TextBuilder(span.file.text, span.start)
        builder.put(str(value.constant), span.start, span.end)
        return builder.build()
