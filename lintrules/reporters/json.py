"""The report as one JSON object. Fields may be added, never changed."""

from lintrules.engine.paths import shown_path
from lintrules.engine.report import Report
from lintrules.findings import Finding, Location
from lintrules.reporters.serialising import to_json

VERSION = 1


def render(report: Report, colour: bool) -> str:
    document: dict[str, object] = {
        "version": VERSION,
        "findings": [_finding(finding) for finding in report.findings],
        "unchecked": [
            {"path": shown_path(entry.path), "line": entry.line, "reason": entry.reason, "allowed": entry.allowed}
            for entry in report.unchecked
        ],
        "stale_baseline": [
            {"path": shown_path(entry.path), "rule": entry.rule, "message": entry.message} for entry in report.stale
        ],
        "summary": {
            "files_found": report.files_found,
            "files_checked": report.files_checked,
            "ignored": report.ignored,
            "baselined": report.baselined,
            "out_of_scope": report.out_of_scope,
            "fixed": report.fixed,
            "not_read": len(report.not_read),
            "strict_hidden": report.strict_hidden,
        },
    }
    if report.listing is not None:
        document["files"] = [row._replace(path=shown_path(row.path))._asdict() for row in report.listing]
    return to_json(document, indent=2) + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "level": finding.level,
        **_location(finding.location),
        "message": finding.message,
        "help": finding.help,
        "notes": finding.notes,
        "strict": finding.strict,
        "evidence": {"likelihood": finding.likelihood, "sink": finding.sink},
        "fingerprint": finding.fingerprint,
        "related": [{**_location(each.location), "message": each.message} for each in finding.related],
    }


def _location(location: Location) -> dict[str, object]:
    return location._replace(path=shown_path(location.path))._asdict()
