"""Finds the code that a fingerprint was made from, by trying the spans around a finding.

A fingerprint is a hash of a rule and of whole lines, cut where the span starts and ends. So it tells nothing about a
finding with another span or rule, until the same cuts are tried again. A span that is not tried is not found, and its
finding then shows as new.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from lintrules.engine.fingerprint import code_of, squeezed
from lintrules.text import SourceFile, Span

MOST_LINES = 80
MOST_CUTS = 200
NEAR_LINES = 3
"""A span this short is tried whatever its layout, as folded YAML has no mark for a line that goes on."""

_TOKEN = re.compile(r"\w+|\S")
_MAY_START = re.compile(r"(?<![^\s(\[{=\"'`;@])\S")
_MAY_END = re.compile(r"\S(?=\s*(?:$|[)\]},.;|&<>#\"'`\\:])|\s+\d>)")
_GOES_ON = tuple("\\|&([,")
_CARRIES_ON = re.compile(r"\s*[)\]|&.]")


class Lines:
    """A file's lines, counted from 1, and what their layout says of where statements start and end."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._lines = ["", *file.content.split("\n")]
        self._squeezed = list(map(squeezed, self._lines))
        self._whole = "".join(self._squeezed)

    def copies_of(self, lines: range) -> int:
        return self._whole.count("".join(self._squeezed[lines.start : lines.stop]))

    def statement(self, lines: range) -> range:
        """With the lines that these continue, and those that continue them."""
        first, last = lines[0], lines[-1]
        while first > 1 and self._continues(first):
            first -= 1
        while last + 1 < len(self._lines) and self._continues(last + 1):
            last += 1
        return range(first, last + 1)

    def around(self, lines: range) -> Iterator[range]:
        """The runs of lines that overlap these, and that one span may have covered."""
        for first in range(max(1, lines[0] - MOST_LINES), min(lines.stop, len(self._lines))):
            if self._squeezed[first]:
                yield from (range(first, last + 1) for last in self._last_lines(first) if last >= lines[0])

    def codes(self, lines: range) -> Iterable[str]:
        """`code_of` each span that starts on the first of these lines and ends on the last."""
        first, last = lines[0], lines[-1]
        starting, ending = (_TOKEN, _TOKEN) if first == last else (_MAY_START, _MAY_END)
        offsets = self._file.line_starts
        starts = [offsets[first - 1] + each.start() for each in starting.finditer(self._lines[first])][:MOST_CUTS]
        ends = [offsets[last - 1] + each.end() for each in ending.finditer(self._lines[last])][-MOST_CUTS:]
        return (code_of(Span(self._file, start, end)) for start in starts for end in ends if start < end)

    def _last_lines(self, first: int) -> Iterator[int]:
        """Where what starts on a line may end: in its statement, quotes or brackets, or with its indented block."""
        yield first
        later = range(first + 1, min(first + MOST_LINES, len(self._lines)))
        filled = [line for line in later if self._squeezed[line]]
        margin, previous, unbroken, marks = self._indent(first), first, True, Counter[str]()
        for line, following in zip(filled, [*filled[1:], 0], strict=False):
            marks.update(self._lines[previous])
            is_open = bool(marks["'"] % 2 or marks['"'] % 2) or marks["("] > marks[")"]
            joined = is_open or self._continues(line)
            unbroken = unbroken and joined
            is_near = line - first <= NEAR_LINES
            if not (joined or is_near or max(self._indent(previous), self._indent(line)) > margin):
                return
            if unbroken or is_near or min(self._indent(line), self._indent(following)) <= margin:
                yield line
            if self._indent(line) < margin and not (joined or is_near):
                return
            previous = line

    def _continues(self, line: int) -> bool:
        return self._squeezed[line - 1].endswith(_GOES_ON) or bool(_CARRIES_ON.match(self._lines[line]))

    def _indent(self, line: int) -> int:
        return len(self._lines[line]) - len(self._lines[line].lstrip())
