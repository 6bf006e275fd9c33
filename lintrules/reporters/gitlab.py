"""GitLab's Code Quality report: one JSON array. GitLab drops an entry whose fingerprint it has seen."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator

from lintrules.engine.paths import shown_path
from lintrules.engine.report import Report
from lintrules.project import digest
from lintrules.reporters.excerpt import last_line
from lintrules.reporters.serialising import to_json
from lintrules.reporters.services import (
    NOTHING_TO_CHECK,
    STALE,
    UNCHECKED,
    checkout,
    explanation,
    gravity,
    unchecked_message,
)
from lintrules.reporters.summary import stale_message, summary_line
from lintrules.reporters.terminal import printable
from lintrules.tuples import NamedTuple


class Entry(NamedTuple):
    check_name: str
    description: str
    severity: str
    path: str
    lines: tuple[int, int] = (1, 1)
    fingerprint: str | None = None


def render(report: Report, colour: bool) -> str:
    base = checkout()
    copies: Counter[str] = Counter()
    issues = []
    for entry in _entries(report):
        path = shown_path(entry.path, base)
        # Neither the line nor the wording counts, or an edit above it would make an entry new.
        kind = f"{entry.check_name}\0{path}"
        copies[kind] += 1
        issues.append(
            {
                "check_name": entry.check_name,
                "description": entry.description,
                "severity": entry.severity,
                "fingerprint": entry.fingerprint or digest(f"{kind}\0{copies[kind]}"),
                "location": {"path": path, "lines": {"begin": entry.lines[0], "end": entry.lines[1]}},
            }
        )
    return to_json(issues, indent=2) + "\n"


def _entries(report: Report) -> Iterator[Entry]:
    for finding in report.findings:
        location = finding.location
        description = f"{finding.rule}: {'; '.join(explanation(finding))}"
        severity = ("major", "minor", "info")[gravity(finding)]
        lines = location.line, last_line(location)
        yield Entry(finding.rule, description, severity, location.path, lines, finding.fingerprint)
    for entry in report.unchecked:
        severity = "info" if entry.allowed else "major"
        yield Entry(UNCHECKED, unchecked_message(entry), severity, entry.path, (entry.line, entry.end_line))
    for stale in report.stale:
        yield Entry(STALE, printable(stale_message(stale)), "info", stale.path)
    if report.nothing_to_check:
        yield Entry(NOTHING_TO_CHECK, summary_line(report), "major", os.curdir)
