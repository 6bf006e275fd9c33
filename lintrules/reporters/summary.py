"""The sentences that close a report. Every count comes with what it is a count of."""

from __future__ import annotations

from collections import Counter

from lintrules.engine.paths import shown_path
from lintrules.engine.report import Report, StaleEntry
from lintrules.findings import Finding
from lintrules.reporters.terminal import Palette, printable


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def summary_line(report: Report) -> str:
    unchecked = report.files_found - report.files_checked
    allowed = unchecked - len({entry.path for entry in report.unchecked if not entry.allowed})
    remarks = {
        f"{unchecked} unchecked" + (f" ({allowed} allowed)" if allowed else ""): unchecked,
        f"{counted(report.unchanged, 'unchanged file')} left out": report.unchanged,
        f"{counted(report.skipped, 'named file')} excluded or of another kind": report.skipped,
        f"{_unread(report)} not read": len(report.not_read),
        f"{counted(report.strict_hidden, 'finding')} held back for --strict": report.strict_hidden,
        f"{counted(report.ignored, 'finding')} ignored": report.ignored,
        f"{counted(report.baselined, 'finding')} in the baseline": report.baselined,
        counted(len(report.stale), "stale baseline entry", "stale baseline entries"): len(report.stale),
        f"{counted(report.fixed, 'finding')} fixed": report.fixed,
    }
    tail = ", ".join(remark for remark, number in remarks.items() if number)
    if report.files_found:
        findings = counted(len(report.findings), "finding") if report.findings else "No findings"
        if warnings := len(report.findings) - len(report.errors):
            findings += f" ({counted(warnings, 'warning')})"
        head = f"{findings}. Checked {report.files_checked} of {counted(report.files_found, 'file')}"
    else:
        head = "Nothing to check" + ("" if tail else ": found no file of a kind that honestlint reads")
    return f"{head}; {tail}." if tail else f"{head}."


def _unread(report: Report) -> str:
    files = sum(entry.line is None for entry in report.not_read)
    counts = {"file": files, "snippet": len(report.not_read) - files}
    return " and ".join(counted(number, noun) for noun, number in counts.items() if number)


def file_list(report: Report) -> str:
    return "".join(
        f"{place(row.path, *filter(None, [row.line]))}: {row.status.replace('_', ' ')}: {printable(row.reason)}\n"
        for row in report.listing or ()
    )


def place(path: str, *numbers: int) -> str:
    """`path:line:column`, safe at the start of a line, where a CI runner takes `::` for a command."""
    name = printable(shown_path(path))
    return ":".join(["./" + name if name.lstrip().startswith(":") else name, *map(str, numbers)])


def heading(finding: Finding, palette: Palette, *remarks: str) -> str:
    """The rule, and whether this is only a warning."""
    remark = ", ".join([*remarks, *["warning"] * finding.is_warning])
    paint = palette.warning if finding.is_warning else palette.fault
    return paint(f"{finding.rule} ({remark})" if remark else finding.rule)


def stale_message(entry: StaleEntry) -> str:
    what = f"{entry.rule} ({entry.message})" if entry.rule else "it as unchecked"
    return f"{shown_path(entry.baseline)} lists {what}, which no longer applies; --write-baseline drops it"


def closing_lines(report: Report, palette: Palette) -> list[str]:
    """What went unchecked, and the stale baseline entries."""
    return [
        f"{place(entry.path, entry.line)}: {palette.warning('unchecked' + ' (allowed)' * entry.allowed)}: "
        + printable(entry.reason)
        for entry in report.unchecked
    ] + [
        f"{place(entry.path)}: {palette.warning('stale')}: {printable(stale_message(entry))}" for entry in report.stale
    ]


def statistics(report: Report) -> str:
    """A row for each rule that has findings, the most frequent first."""
    counts = Counter(finding.rule for finding in report.findings)
    files = Counter(rule for rule, _ in {(finding.rule, finding.location.path) for finding in report.findings})
    total, width = len(report.findings), max(map(len, counts), default=0)
    return "".join(
        f"{rule:{width}}  {count:{len(str(total))}} of {counted(total, 'finding')}, "
        f"in {files[rule]} of {counted(report.files_found, 'file')}\n"
        for rule, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    )
