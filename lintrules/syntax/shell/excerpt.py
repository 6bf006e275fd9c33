"""Text that the shell strips before it parses it: backticks lose escapes, and `<<-` bodies lose tabs."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from lintrules.syntax.shell.nodes import Literal, Node, Part, Word
from lintrules.syntax.shell.walk import walk


class Excerpt:
    """`text` is `source[start:end]` less the first group of each match of `dropped`."""

    def __init__(self, source: str, start: int, end: int, dropped: str | None) -> None:
        self._cuts: list[int] = []
        self._shifts = [start]
        kept = []
        for match in re.compile(dropped).finditer(source, start, end) if dropped else ():
            kept.append(source[start : match.start(1)])
            self._cuts.append(match.start(1) - self._shifts[-1])
            self._shifts.append(self._shifts[-1] + len(match[1]))
            start = match.end(1)
        self.text = "".join(kept) + source[start:end]

    def offset(self, position: int) -> int:
        """Where `text[position]` is in the source."""
        return position + self._shifts[bisect_right(self._cuts, position)]

    def relocate(self, roots: Iterable[Node]) -> None:
        """Make nodes that were read from `text` point into the source."""
        if not self._cuts:
            shift = self._shifts[0]
            for node in walk(roots):
                node.start += shift
                node.end += shift
            return
        for node in walk(roots):
            if isinstance(node, Word):
                node.parts = [piece for part in node.parts for piece in self._split(part)]
            end = node.end + self._shifts[bisect_left(self._cuts, node.end)]
            node.start, node.end = min(self.offset(node.start), end), end

    def _split(self, part: Part) -> Iterator[Part]:
        """A Literal is exactly its source, so it cannot span a cut."""
        if not isinstance(part, Literal):
            yield part
            return
        start = part.start
        for end in (*self._cuts[bisect_right(self._cuts, start) : bisect_left(self._cuts, part.end)], part.end):
            yield Literal(start, end, self.text[start:end], part.quoted)
            start = end
