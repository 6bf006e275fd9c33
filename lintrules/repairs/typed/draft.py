"""A shell text that is being wrapped in more code, from the inside out."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import count

from lintrules.findings import Edit, Location
from lintrules.frontends.shell.source import ShellSource
from lintrules.syntax.shell import nodes
from lintrules.text import Span


class Draft:
    def __init__(self, source: ShellSource) -> None:
        self.source = source
        self._openers: defaultdict[int, str] = defaultdict(str)
        self._closers: defaultdict[int, str] = defaultdict(str)
        self._replaced: dict[int, tuple[int, str]] = {}
        self._words = set(re.findall(r"\w+", source.file.content))

    @property
    def size(self) -> int:
        """It grows with each addition."""
        return sum(map(len, self._closers.values()))

    def wrap(self, node: nodes.Node, before: str, after: str = "") -> None:
        """It goes round what the same code has been wrapped in so far."""
        inside = self._openers[node.start] or self.source.written(node)
        self._openers[node.start] = _apart(before, inside) + self._openers[node.start]
        self._closers[node.end] += after

    def append(self, offset: int, text: str) -> None:
        self._closers[offset] += text

    def replace(self, node: nodes.Node, text: str) -> None:
        self._replaced[node.start] = node.end, text

    def variable(self, name: str) -> str:
        """One that neither the command nor the draft uses yet."""
        free = next(one for one in (f"{name}{n if n > 1 else ''}" for n in count(1)) if one not in self._words)
        self._words.add(free)
        return free

    def take(self, inner: Draft, special: str) -> None:
        """Takes over the edits to a script that is quoted in this one, where `special` characters need a backslash."""

        def quoted(text: str) -> str:
            return "".join(f"\\{one}" if one in special else one for one in text)

        place = inner.source.text.span
        for offset in inner._openers:
            self._openers[place(offset, offset + 1).start] += quoted(inner._opener(offset))
        for offset, text in inner._closers.items():
            self._closers[place(offset - 1, offset).end] += quoted(text)
        for offset, (end, text) in inner._replaced.items():
            span = place(offset, end)
            start = span.start - (self.source.text.content[span.start - 1] == "\\")
            self._replaced[start] = span.end, quoted(text)

    def cut(self, node: nodes.Node, text: str) -> str:
        """Puts `text` in its place, and gives it as it had been edited inside."""
        content, done, parts = self.source.text.content, node.start, []
        for start, end, made in self._splices():
            if node.start < start < node.end:
                parts += [content[done:start], made]
                done = end
                for edits in (self._openers, self._closers, self._replaced):
                    edits.pop(start, None)
        self.replace(node, text)
        return "".join(parts) + content[done : node.end]

    def edits(self) -> list[Edit]:
        return [Edit(Location.of(Span(self.source.file, start, end)), text) for start, end, text in self._splices()]

    def _splices(self) -> list[tuple[int, int, str]]:
        found = []
        for offset in sorted({*self._openers, *self._closers, *self._replaced}):
            end, text = self._replaced.get(offset, (offset, ""))
            found.append((offset, end, self._closers[offset] + self._opener(offset) + text))
        return found

    def _opener(self, offset: int) -> str:
        opener, previous = self._openers[offset], self.source.text.content[offset - 1 : offset]
        return _apart(previous, opener)[len(previous) :] + opener


def _apart(first: str, second: str) -> str:
    """`((` would start arithmetic."""
    return f"{first} " if first.endswith("(") and second.startswith("(") else first
