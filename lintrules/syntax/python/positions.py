"""Where each node stands in the text, found by writing the tree out again, only as far as the node asked for.

libcst's PositionProvider does the same for a whole module, with a line and column for every token, and is much slower.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, chain
from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

Stretch = tuple[int, int]


class _Recorder(CodegenState):
    """Notes the tokens that each node spans, less the brackets and white space around it."""

    def __init__(self, module: cst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.spans: dict[cst.CSTNode, Stretch] = {}
        self._starts: list[int] = []
        self._open: list[tuple[cst.CSTNode, int, cst.CSTNode | None, cst.CSTNode | None]] = []

    def before_codegen(self, node: cst.CSTNode) -> None:
        self._starts.append(len(self.tokens))

    def after_codegen(self, node: cst.CSTNode) -> None:
        self.spans.setdefault(node, (self._starts.pop(), len(self.tokens)))

    def record_syntactic_position(
        self, node: cst.CSTNode, *, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> Any:
        self._open.append((node, len(self.tokens), start_node, end_node))
        return self

    def __enter__(self) -> None:
        return None

    def __exit__(self, error: object, *details: object) -> None:
        node, start, first, last = self._open.pop()
        if error is None:
            spans = self.spans
            spans[node] = (spans[first][0] if first else start, spans[last][1] if last else len(self.tokens))


class Positions:
    def __init__(self, content: str, module: cst.Module) -> None:
        self._length = len(content)
        self._recorder = _Recorder(module)
        self._unwritten = chain(module.header, module.body)
        self._offsets = [0]
        self._written_lines = [0]
        self._lines = line_starts(content)

    def stretch(self, node: cst.CSTNode) -> Stretch:
        while node not in self._recorder.spans:
            self._write(next(self._unwritten))
        start, end = self._recorder.spans[node]
        return self._in_content(self._offsets[start]), self._in_content(self._offsets[end])

    def _write(self, statement: cst.CSTNode) -> None:
        done, base = len(self._recorder.tokens), self._offsets.pop()
        statement._codegen(self._recorder)
        tokens = self._recorder.tokens[done:]
        self._offsets += accumulate(map(len, tokens), initial=base)
        self._written_lines += (base + start for start in line_starts("".join(tokens))[1:-1])

    def _in_content(self, offset: int) -> int:
        """Through its line and column, because libcst does not write every space back."""
        line = bisect_right(self._written_lines, offset) - 1
        start = self._lines[min(line, len(self._lines) - 1)]
        return min(start + offset - self._written_lines[line], self._length)


def line_starts(content: str) -> list[int]:
    """The last is one past the end."""
    return [0, *accumulate(len(line) + 1 for line in content.split("\n"))]
