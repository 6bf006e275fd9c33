"""A review as the editor shows it: diagnostics, and the rule's page on hover."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from lintrules.engine.reading import Unreadable, read_text
from lintrules.findings import Finding, Location, Unchecked
from lintrules.lsp.documents import Review
from lintrules.lsp.positions import EditorText, touches
from lintrules.reporters.services import UNCHECKED, explanation, gravity, unchecked_message
from lintrules.rules.catalogue import load
from lintrules.rules.documentation import page
from lintrules.text import SourceFile

SOURCE = "honestlint"
SEVERITIES = (types.DiagnosticSeverity.Error, types.DiagnosticSeverity.Warning, types.DiagnosticSeverity.Information)


class View:
    """`uris` holds the editor's own names for the open files, by path."""

    def __init__(self, review: Review, codec: PositionCodec, uris: Mapping[str, str]) -> None:
        self._review = review
        self._codec = codec
        self._uris = uris
        self._file = SourceFile(review.buffer.path, review.buffer.content)
        self.text = EditorText(review.buffer.content, codec)
        self._texts = {review.buffer.path: self.text}

    def diagnostics(self) -> list[types.Diagnostic]:
        report = self._review.report
        return [*map(self.diagnostic, report.findings), *map(self._unchecked, report.unchecked)]

    def findings_at(self, where: types.Range) -> list[Finding]:
        return [each for each in self._review.report.findings if touches(self.text.range(each.location), where)]

    def hover(self, position: types.Position) -> types.Hover | None:
        findings = self.findings_at(types.Range(position, position))
        if not findings:
            return None
        pages = "\n".join(page(load(rule)) for rule in dict.fromkeys(finding.rule for finding in findings))
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, pages), self.text.range(findings[0].location))

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        return types.Diagnostic(
            range=self.text.range(finding.location),
            message="\n".join(explanation(finding)),
            severity=SEVERITIES[gravity(finding)],
            code=finding.rule,
            source=SOURCE,
            related_information=[
                types.DiagnosticRelatedInformation(self._location(each.location), each.message)
                for each in finding.related
            ],
        )

    def _unchecked(self, entry: Unchecked) -> types.Diagnostic:
        """Only its first line is marked, or half-typed code would underline the rest of the file."""
        line = min(entry.line, len(self._file.line_starts))
        return types.Diagnostic(
            range=self.text.range(Location(entry.path, line, 1, line, len(self._file.line(line)) + 1)),
            message=unchecked_message(entry),
            severity=types.DiagnosticSeverity.Information if entry.allowed else types.DiagnosticSeverity.Warning,
            code=UNCHECKED,
            source=SOURCE,
        )

    def _location(self, location: Location) -> types.Location:
        path = location.path
        if path not in self._texts:
            self._texts[path] = EditorText(self._content(path), self._codec)
        return types.Location(self._uris.get(path) or Path(path).as_uri(), self._texts[path].range(location))

    def _content(self, path: str) -> str:
        if path in self._review.buffer.unsaved:
            return self._review.buffer.unsaved[path]
        with suppress(Unreadable):
            return read_text(path).removeprefix("\ufeff")  # An editor leaves the BOM out of its buffer.
        return ""
