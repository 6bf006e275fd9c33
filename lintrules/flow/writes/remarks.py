"""Ties a comment to the writes that it may be speaking of."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from lintrules.frontends.writes import Write, parts_written
from lintrules.ir.commands import Command
from lintrules.ir.graph import Comment, Flow, Scope
from lintrules.text import Span

_SHORT_STATEMENT = 4
_PARAGRAPH = 8
_BLOCK = 30
"""Lines."""

_PREPARES = r"\bmkdir\b|\bmakedirs\b|^cd "
_DIRECTIVE = r"\s*(?:shellcheck|honestlint:) "
_FUNCTION_HEAD = r"@\w|(?:async )?def |class |function |[\w:-]+ *\(\) *(?:[{(]|$)"


class Tie(IntEnum):
    """How near a write is to a comment."""

    BESIDE = 0  # in the statement that it stands above or beside
    PARAGRAPH = 1  # before the next blank line or comment, or in a function that is called there
    BODY = 2  # in the function, long statement or step that it heads
    BLOCK = 3  # further down the same block
    FILE = 4  # anywhere in the file that it heads


class Tied(NamedTuple):
    """`span` is the write, or the call that leads to it."""

    tie: Tie
    write: Write
    span: Span


class Remark:
    """A run of comment lines, or a docstring. `subject` and `extent` are as for a Comment."""

    def __init__(self, text: str, span: Span, subject: Span | None, extent: Span | None, *, heads_body: bool) -> None:
        self.text = text
        self.span = span
        self._subject = subject
        self._extent = extent
        self._heads_body = heads_body

    def tied(self, writes: Sequence[Write]) -> list[Tied]:
        """Nearest first."""
        found = []
        for write in writes:
            ties = [
                Tied(tie, write, span) for span, least in _places(write) if (tie := self._tie(span, least)) is not None
            ]
            for nearest in sorted(ties, key=lambda one: one.tie)[:1]:
                is_next = nearest.tie is Tie.PARAGRAPH and nearest.span == write.effect.span
                found.append(nearest._replace(tie=Tie.BESIDE) if is_next and self._names_target(write) else nearest)
        return sorted(found, key=lambda one: one.tie)

    def is_just_above(self, write_at: Span) -> bool:
        """No statement comes between them, as between a docstring and the first line of its function."""
        return write_at.line == self.span.line + self.span.source.count("\n") + 1

    def is_about_a_variable(self, write_at: Span) -> bool:
        """It names the variable that the statement below it sets, and the write does not use that variable."""
        assignment = re.match(r"(?:export |local )?[\w.]*?(\w+) ?=", self._subject.source if self._subject else "")
        if assignment is None or assignment[1] in write_at.source:
            return False
        return re.search(rf"\b{assignment[1].removesuffix('s')}s?\b", self.text) is not None

    def _names_target(self, write: Write) -> bool:
        """The statement works out the path, and the next one writes to it."""
        subject = self._subject
        if subject is None or write.effect.span.line > subject.line + subject.source.count("\n") + 1:
            return False
        return any(target.span.overlaps(subject) for target in write.targets)

    def _tie(self, span: Span, least: Tie) -> Tie | None:
        if span.file.path != self.span.file.path:
            return None
        tie = next((tie for tie, reach in self._reaches if reach.start <= span.start < reach.end), None)
        return None if tie is None else max(tie, least)

    @cached_property
    def _reaches(self) -> list[tuple[Tie, Span]]:
        file, subject, extent = self.span.file, self._subject, self._extent
        above = file.content[: self.span.start].split("\n")
        is_header = all(not line.strip() or line.startswith("#") for line in above) and not above[-1].strip("#")
        whole = [(Tie.FILE, Span(file, 0, len(file.content)))] if is_header else []
        if subject is None or extent is None or self._trails_a_block(subject):
            return whole
        if self._heads_body or (subject != extent and re.match(_FUNCTION_HEAD, subject.source)):
            return [(Tie.BODY, extent)]
        gap = file.content[self.span.end : subject.start]
        if re.search(r"\n\s*\n", gap):
            return [(Tie.BODY, self._below(subject, 1 if whole else _PARAGRAPH)), *whole]
        if subject.start < self.span.start:
            is_closing_line = extent.end <= self.span.start
            return [(Tie.BESIDE, extent if is_closing_line or self._is_short(extent) else subject)]
        paragraph = self._below(subject, _PARAGRAPH)
        return [
            (Tie.BESIDE, extent if self._is_short(extent) else subject),
            (Tie.BESIDE if re.search(_PREPARES, subject.source) else Tie.PARAGRAPH, self._below(subject, 2)),
            (Tie.PARAGRAPH, paragraph),
            (Tie.BODY, extent),
            *(whole or [(Tie.BLOCK, self._below(subject, _BLOCK, past_gaps=True))]),
        ]

    def _trails_a_block(self, subject: Span) -> bool:
        """It is indented further than the next statement, so it belongs to what came before."""
        file = subject.file
        if subject.start < self.span.end or self._heads_body:
            return False
        return _indent(file.line(self.span.line)) > _indent(file.line(subject.line))

    @staticmethod
    def _is_short(extent: Span) -> bool:
        """Or a group that is written to a file as a whole."""
        code = extent.source
        is_redirected = code.startswith(("{", "(")) and ">" in code.rpartition("\n")[2]
        return is_redirected or (code.count("\n") < _SHORT_STATEMENT and not code.startswith("except"))

    @staticmethod
    def _below(subject: Span, limit: int, *, past_gaps: bool = False) -> Span:
        """From the statement down to the end of its block, or to a blank line or a comment."""
        file, first = subject.file, subject.line
        indent, last = _indent(file.line(first)), first
        for number in range(first + 1, min(first + limit, len(file.line_starts) + 1)):
            line = file.line(number)
            is_gap = not line.strip() or line.lstrip().startswith("#")
            if (is_gap and not past_gaps) or (not is_gap and _indent(line) < indent):
                break
            last = number
        return Span(file, subject.start, file.line_starts[last - 1] + len(file.line(last)))


def remarks_with(flow: Flow, has_cue: Callable[[str], bool], speaks: Callable[[str], object]) -> Iterator[Remark]:
    """The remarks that pass a quick test and then a slow one. Only these are given a place, which is slower still."""
    fragment, comments = flow.fragment, flow.comments
    text = "\n".join(line.content for line in fragment.comments)
    if text and has_cue(text) and speaks(text):
        code = fragment.text.span()
        span = fragment.comments[0].span().through(fragment.comments[-1].span())
        yield Remark(text, span, code, code, heads_body=fragment.text.content.strip().count("\n") > 1)
    last = -1
    for index, comment in enumerate(comments):
        if index <= last or not has_cue(comment.text) or not any(map(speaks, _readings(comments, index))):
            continue
        first = last = index
        while first > 0 and _continues(comments[first - 1], comments[first]):
            first -= 1
        while last + 1 < len(comments) and _continues(comments[last], comments[last + 1]):
            last += 1
        run = comments[first : last + 1]
        text = "\n".join(line.text.lstrip("#") for line in run if not re.match(_DIRECTIVE, line.text))
        span = run[0].span.through(run[-1].span)
        if span.file is fragment.text.file:
            yield Remark(text, span, comment.subject, comment.extent, heads_body=comment.is_docstring)


def _readings(comments: Sequence[Comment], index: int) -> Iterator[str]:
    """The line alone, then with its neighbours, for a phrase may be wrapped."""
    yield comments[index].text
    if not comments[index].is_docstring:
        yield " ".join(line.text for line in comments[max(0, index - 1) : index + 2] if not line.is_docstring)


def _continues(above: Comment, below: Comment) -> bool:
    if above.is_docstring or below.is_docstring or above.text.startswith("!") or above.span.file is not below.span.file:
        return False
    lines = [comment.span.file.line(comment.span.line) for comment in (above, below)]
    return below.span.line == above.span.line + 1 and all(line.lstrip().startswith("#") for line in lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _places(write: Write) -> Iterator[tuple[Span, Tie]]:
    """Where a write shows in the text, and the nearest tie that a comment there can have."""
    effect = write.effect
    yield effect.span, Tie.BESIDE
    cause = effect.cause or effect
    if isinstance(cause, Command) and cause.launcher is not None:
        yield cause.launcher.span, Tie.BESIDE
    yield from ((part.span, Tie.BESIDE) for part in parts_written(write)[1:])
    function = effect.region.nearest(Scope.FUNCTION)
    if function is not None and function.called:
        callers = (step for step in function.region.body if getattr(step, "function", None) is function)
        yield from ((caller.span, Tie.PARAGRAPH) for caller in callers)
