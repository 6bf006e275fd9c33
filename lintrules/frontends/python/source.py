"""Maps the nodes of a traced Python text back to the user's file."""

from __future__ import annotations

from typing import Any

import libcst as cst

from lintrules.hosts.fragment import Language
from lintrules.ir.graph import Value
from lintrules.syntax.python.strings import Chunk, mapped, pieces
from lintrules.syntax.python.tree import Tree
from lintrules.text import Span, Text, TextBuilder

_STRINGS = (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString)


class PythonSource:
    """A node is libcst's, a Chunk of an f-string, or a Text cut out of a format string."""

    language: Language = "python"

    def __init__(self, text: Text, tree: Tree) -> None:
        self.text = text
        self.tree = tree
        self.file = text.file

    def span(self, node: Any) -> Span:
        if isinstance(node, Text):
            return node.span()
        return self.text.span(*self.tree.stretch(node.node if isinstance(node, Chunk) else node))

    def literal(self, value: Value) -> Text:
        node, content = value.node, str(value.constant)
        if isinstance(node, Text):
            return node
        found = pieces(node) if isinstance(node, _STRINGS) else [node]
        chunks = [(chunk, self.tree.stretch(chunk.node)[0]) for chunk in found if isinstance(chunk, Chunk)]
        if chunks:
            return mapped(chunks, self.text)
        start, end = self.tree.stretch(node)
        builder = TextBuilder(self.text, start)
        builder.put(content, start, end)
        return builder.build()

    def comment_spans(self, start: int, end: int) -> tuple[Span, Span | None, Span | None]:
        return self._with_statement(self.text.span(start, end), self.tree.statement_for(start))

    def docstring_spans(self, docstring: cst.CSTNode, owner: cst.CSTNode) -> tuple[Span, Span | None, Span | None]:
        return self._with_statement(self.span(docstring), None if owner is self.tree.module else owner)

    def _with_statement(self, span: Span, statement: cst.CSTNode | None) -> tuple[Span, Span | None, Span | None]:
        if statement is None:
            return span, None, None
        return span, self.text.span(*self.tree.header(statement)), self.span(statement)
