"""Finds a file's ignore comments, and the code that each one covers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from lintrules.rules.catalogue import are_related
from lintrules.rules.ignores.bad_ignore import Suppression
from lintrules.text import SourceFile, Span

MARKER = "honestlint:"

_ATTEMPT = r"(?:^|#)\s*honestlint:\s*(?i:ignore|disable|skip|allow|noqa|off)\b"
_DIRECTIVE = r"honestlint:\s*ignore\s*\[(?P<rules>[^\]]*)\](?P<reason>[^\n]*)"
_MARKDOWN = (
    r"(?ms)^[ \t>]*+(?:[-*+] +|\d+[.)] +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)"
    r".*?(?:\n[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)"
    r"|(?P<ticks>`++)(?:(?:[^`\n]++|`++)*?(?P=ticks)(?!`))?"
    r"|<!--(?P<comment>.*?)(?:-->|\Z)"
)


class Suppressions:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._by_start: dict[int, Suppression] = {}
        self._by_line: dict[int, list[tuple[Span, Suppression]]] = {}

    def __iter__(self) -> Iterator[Suppression]:
        return iter(self._by_start.values())

    def add(self, span: Span, text: str, subject: Span | None) -> Suppression | None:
        """Take in a comment, if it is addressed to honestlint. `text` leaves out the comment's own marks."""
        if span.file.path != self._file.path or not re.search(_ATTEMPT, text):
            return None
        # One comment may arrive as the host's and as the script's, with or without its `#`.
        start = self._file.content.find(MARKER, span.start, span.end)
        suppression = self._by_start.setdefault(start if start >= 0 else span.start, _parse(span, text))
        for scope in (self._lines_covered(span), subject):
            if scope is not None and scope.file.path == self._file.path and scope not in suppression.scopes:
                suppression.scopes.append(scope)
                for line in _lines(scope):
                    self._by_line.setdefault(line, []).append((scope, suppression))
        return suppression

    def add_markdown(self) -> None:
        """HTML comments outside code. One that stands above a fence covers all of it."""
        matches = list(re.finditer(_MARKDOWN, self._file.content))
        fences = {match.start(): Span(self._file, *match.span()) for match in matches if match["fence"]}
        for match in matches:
            if match["comment"]:
                span = Span(self._file, *match.span())
                fence = fences.get(self._lines_covered(span).start)
                if suppression := self.add(span, " ".join(match["comment"].split()), fence):
                    suppression.strict_only = fence is not None

    def silence(self, span: Span, rules: Iterable[str]) -> bool:
        """Whether a comment covers `span` for one of these rules. Every such comment is marked as used."""
        silenced = False
        for suppression in self._covering(span):
            named = set(suppression.rules).intersection(rules)
            suppression.used |= named
            silenced = silenced or bool(named)
        return silenced

    def inherit(self, faults: Sequence[Sequence[tuple[str, Span]]], ran: Collection[str]) -> list[bool]:
        """Which of the faults that `silence` left are covered by a name that it did not use.

        A fault is given as its rules, each with a span of its statement. The comment may have been written when a
        related rule reported it, or reported another part of it. Only a rule that ran is known to have nothing to say.
        """
        unused = {each: set(each.rules).intersection(ran) - each.used for each in self}
        answers = []
        for fault in faults:
            heirs = [
                (suppression, name)
                for rule, span in fault
                for suppression in self._covering(span)
                for name in unused[suppression]
                if are_related(name, rule)
            ]
            for suppression, name in heirs:
                suppression.used.add(name)
            answers.append(bool(heirs))
        return answers

    def _covering(self, span: Span) -> Iterator[Suppression]:
        for line in _lines(span) if self._by_line and span.file.path == self._file.path else ():
            for scope, suppression in self._by_line.get(line, ()):
                if suppression.has_reason and scope.start <= span.end and span.start <= scope.end:
                    yield suppression

    def _lines_covered(self, comment: Span) -> Span:
        """The comment's own line if code stands before it, else the next line that is not blank or a comment."""
        file = self._file
        line, column = file.position(comment.start)
        if not file.line(line)[: column - 1].strip(" \t#@>"):
            line = file.position(comment.end)[0]
            trails = file.content[comment.end : file.line_starts[line - 1] + len(file.line(line))].strip()
            while not (trails and comment.source.endswith("-->")) and line < len(file.line_starts):
                line += 1
                if not re.match(r"\s*+(?:$|@?#|<!--.*-->\s*$)", file.line(line)):
                    break
        start = file.line_starts[line - 1]
        return Span(file, start, start + len(file.line(line)))


def _parse(span: Span, text: str) -> Suppression:
    match = re.search(_DIRECTIVE, text)
    if match is None:
        return Suppression(span, (), "")
    rules = tuple(dict.fromkeys(match["rules"].replace(",", " ").split()))
    # Another tool's directive after ours is not our reason.
    reason = re.split(r"#\s*(?:noqa|nosec|type:|pylint:|pragma:|fmt:|shellcheck)", match["reason"])[0]
    return Suppression(span, rules, reason.strip(" \t:-"))


def _lines(span: Span) -> range:
    return range(span.line, span.file.position(max(span.start, span.end - 1))[0] + 1)
