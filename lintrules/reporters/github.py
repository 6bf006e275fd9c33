"""GitHub Actions: annotations as workflow commands, and the whole report in the job summary."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from itertools import accumulate

from lintrules.engine.paths import shown_path
from lintrules.engine.report import Report
from lintrules.findings import Finding, Unchecked
from lintrules.reporters import concise, text
from lintrules.reporters.excerpt import last_line
from lintrules.reporters.services import UNCHECKED, checkout, explanation, unchecked_message
from lintrules.reporters.streams import losses
from lintrules.reporters.summary import counted, place, summary_line
from lintrules.reporters.terminal import printable

ANNOTATIONS_PER_LEVEL = 10
"""GitHub drops a step's further annotations without a word (actions/toolkit, docs/problem-matchers.md)."""
SUMMARY_BYTES = 1_000_000
"""GitHub refuses a step's summary of more than 1 MiB."""

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report, colour: bool) -> str:
    """Also appends to the job summary, if the runner has named one."""
    base = checkout()
    # What decides the exit code comes first, so that it is not what gets cut.
    warnings: list[Finding | Unchecked] = [entry for entry in report.unchecked if not entry.allowed]
    warnings += (finding for finding in report.findings if finding.is_warning)
    warnings += (entry for entry in report.unchecked if entry.allowed)
    shown = [*report.errors[:ANNOTATIONS_PER_LEVEL], *warnings[:ANNOTATIONS_PER_LEVEL]]
    lines = [_finding(each, base) if isinstance(each, Finding) else _unchecked(each, base) for each in shown]
    if report.nothing_to_check:
        lines.append(_command("warning", summary_line(report), title="honestlint"))
    lines += [_command("notice", notice, title="honestlint") for notice in _notices(report, shown)]
    return "".join(line + "\n" for line in lines) + concise.render(report, colour)


def _unchecked(entry: Unchecked, base: str) -> str:
    path = shown_path(entry.path, base)
    return _command("warning", unchecked_message(entry), file=path, line=entry.line, title=UNCHECKED)


def _finding(finding: Finding, base: str) -> str:
    location = finding.location
    related = [f"{place(*each.location[:3])}: {printable(each.message)}" for each in finding.related]
    extent = {"line": location.line, "endLine": last_line(location)}
    if location.line == location.end_line:  # GitHub takes no columns for several lines.
        extent |= {"col": location.column, "endColumn": location.end_column}
    message = "\n".join([*explanation(finding), *related])
    return _command(finding.level, message, file=shown_path(location.path, base), **extent, title=finding.rule)


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{name}={printable(str(value).translate(_PROPERTY_ESCAPES))}" for name, value in properties.items()
    )
    return f"::{level} {listed}::{message.translate(_MESSAGE_ESCAPES)}"


def _notices(report: Report, shown: list[Finding | Unchecked]) -> list[str]:
    findings = sum(isinstance(each, Finding) for each in shown)
    counts = {
        "finding": (findings, len(report.findings)),
        "unchecked place": (len(shown) - findings, len(report.unchecked)),
    }
    notices = [
        f"GitHub shows {number} of {counted(total, noun)} as annotations; see the job summary or the log"
        for noun, (number, total) in counts.items()
        if number < total
    ]
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        stream = None
        try:
            with open(path, "a", encoding="utf-8") as stream:
                stream.write(_job_summary(report))
        except OSError as error:
            # A container often gets the variable without the file. Then there is no half of a summary to mislead.
            if stream is not None:
                losses["the job summary"] = error
            notices.append(f"the job summary cannot be written: {error.strerror}")
    return notices


def _job_summary(report: Report) -> str:
    """The report is in a fence, where users' text cannot become markup."""
    page = f"\n### honestlint\n\n{summary_line(report)}\n"
    if not (report.findings or report.unchecked or report.stale):
        return page
    body = text.render(report, False)
    if len(body.encode()) > SUMMARY_BYTES:
        lines = concise.render(report, False).splitlines(keepends=True)[:-1]
        fitting = bisect_right(list(accumulate(len(line.encode()) for line in lines)), SUMMARY_BYTES)
        body = "".join(lines[:fitting])
        if fitting < len(lines):
            page += f"\nThere is room here for {fitting} of {len(lines)} lines. The log has them all.\n"
    fence = "`" + max(["``", *re.findall("`+", body)], key=len)
    return f"{page}\n{fence}text\n{body}{fence}\n"
