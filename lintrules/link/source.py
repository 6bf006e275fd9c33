"""A host's own wiring as a source for the graph. Its nodes are spans."""

from __future__ import annotations

from lintrules.hosts.fragment import Language
from lintrules.hosts.rewrite import stand_in
from lintrules.ir.graph import Value
from lintrules.text import SourceFile, Span, Text


class PlanSource:
    language: Language = "plan"

    def __init__(self, file: SourceFile) -> None:
        self.file = file

    def span(self, node: Span) -> Span:
        return node

    def literal(self, value: Value) -> Text:
        return stand_in(str(value.constant), text_at(value.node))


def text_at(span: Span) -> Text:
    return span.file.text.slice(span.start, span.end)
