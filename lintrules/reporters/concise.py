"""One line for each finding, in the form that editors and `grep` expect."""

from lintrules.engine.report import Report
from lintrules.reporters.summary import closing_lines, heading, place, summary_line
from lintrules.reporters.terminal import Palette, printable


def render(report: Report, colour: bool) -> str:
    palette = Palette(colour)
    lines = [
        f"{palette.strong(place(*finding.location[:3]))}: {heading(finding, palette)}: " + printable(finding.message)
        for finding in report.findings
    ]
    return "\n".join([*lines, *closing_lines(report, palette), summary_line(report), ""])
