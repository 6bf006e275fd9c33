"""Findings for people: the code, with the places that matter marked and labelled."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from lintrules.engine.reading import Unreadable, read_text
from lintrules.engine.report import Report
from lintrules.findings import Finding
from lintrules.reporters.excerpt import Marker, excerpt, last_line
from lintrules.reporters.summary import closing_lines, counted, heading, place, summary_line
from lintrules.reporters.terminal import Palette, printable
from lintrules.text import SourceFile


def render(report: Report, colour: bool) -> str:
    @lru_cache(maxsize=8)
    def source(path: str) -> SourceFile | None:
        try:
            return SourceFile(path, report.sources[path] if path in report.sources else read_text(path))
        except Unreadable:
            return None

    palette = Palette(colour)
    blocks = [_finding(finding, source, palette) for finding in report.findings]
    blocks += [closing_lines(report, palette), [*_fix_offer(report), palette.strong(summary_line(report))]]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _finding(finding: Finding, source: Callable[[str], SourceFile | None], palette: Palette) -> list[str]:
    markers = [Marker(finding.location, finding.label, True)]
    markers += [Marker(each.location, each.message, False) for each in finding.related]
    margin = len(str(max(last_line(marker.location) for marker in markers)))
    name = heading(finding, palette, *["strict"] * finding.strict)
    lines = [f"{name}: {palette.strong(printable(finding.message))}"]
    for path in dict.fromkeys(marker.location.path for marker in markers):
        here = [marker for marker in markers if marker.location.path == path]
        lines.append(f"{' ' * margin}{palette.aside('-->')} {place(*here[0].location[:3])}")
        if file := source(path):
            lines += excerpt(file, here, margin, palette)
    for note in (*finding.notes, f"help: {finding.help}"):
        first, *rest = map(printable, note.split("\n"))
        lines.append(f"{' ' * margin} {palette.aside('=')} {first}")
        lines += [f"{' ' * margin} {palette.aside('|')} {line}" for line in rest]
    return lines


def _fix_offer(report: Report) -> list[str]:
    safe, unsafe = report.repairable
    offers = {"--fix": safe, "--fix --unsafe-fixes": unsafe if unsafe > safe else 0}
    total = counted(len(report.findings), "finding")
    return [f"`{flags}` has a repair for {number} of {total}." for flags, number in offers.items() if number]
