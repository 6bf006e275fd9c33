"""SARIF 2.1.0. Findings are results; what went unchecked is told in the invocation's notifications."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from lintrules import __version__
from lintrules.engine.paths import shown_path
from lintrules.engine.reading import Unreadable, read_text
from lintrules.engine.report import Report
from lintrules.engine.walk import is_within
from lintrules.findings import Finding, Location
from lintrules.reporters.line_hashes import line_hashes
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
from lintrules.rules import documentation
from lintrules.rules.catalogue import all_rules
from lintrules.rules.rule import Rule

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
FINGERPRINT = "honestlint/v1"

Json = dict[str, object]


def render(report: Report, colour: bool) -> str:
    base, rules, hashes = checkout(), all_rules(), _line_hashes(report)
    indexes = {rule.name: index for index, rule in enumerate(rules)}
    driver = {"name": "honestlint", "version": __version__, "rules": [_rule(rule) for rule in rules]}
    invocation = {
        # False would say that the results are not to be used.
        "executionSuccessful": True,
        "exitCode": report.exit_code,
        "exitCodeDescription": summary_line(report),
        "toolExecutionNotifications": list(_notifications(report, base)),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, indexes[finding.rule], base, hashes) for finding in report.findings],
    }
    return to_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> Json:
    summary, page = {"text": documentation.summary(rule)}, documentation.page(rule)
    return {
        "id": rule.name,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": "error"},
        "properties": {"tags": [rule.family]},
    }


def _line_hashes(report: Report) -> dict[str, dict[int, str]]:
    wanted: dict[str, set[int]] = {}
    for finding in report.findings:
        wanted.setdefault(finding.location.path, set()).add(finding.location.line)
    hashes = {}
    for path, lines in wanted.items():
        with suppress(Unreadable):
            hashes[path] = line_hashes(report.sources[path] if path in report.sources else read_text(path), lines)
    return hashes


def _result(finding: Finding, rule_index: int, base: str, hashes: dict[str, dict[int, str]]) -> Json:
    fingerprints = {FINGERPRINT: finding.fingerprint}
    if line_hash := hashes.get(finding.location.path, {}).get(finding.location.line):
        fingerprints["primaryLocationLineHash"] = line_hash
    related = list(enumerate(finding.related, 1))
    # GitHub shows a related location only if the message links to it.
    links = [f"[{_link_text(each.message)}]({number})" for number, each in related]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": ("error", "warning", "note")[gravity(finding)],
        "message": _message(*map(_without_links, explanation(finding)), *links),
        "locations": [_location(finding.location, base)],
        "relatedLocations": [
            {"id": number, **_location(each.location, base), "message": _plain_message(each.message)}
            for number, each in related
        ],
        "partialFingerprints": fingerprints,
    }


def _notifications(report: Report, base: str) -> Iterator[Json]:
    def notification(name: str, level: str, text: str, *locations: Json) -> Json:
        return {"descriptor": {"id": name}, "level": level, "message": _plain_message(text), "locations": locations}

    for entry in report.unchecked:
        where = _place(entry.path, base, startLine=entry.line, endLine=entry.end_line)
        yield notification(UNCHECKED, "note" if entry.allowed else "warning", unchecked_message(entry), where)
    for stale in report.stale:
        yield notification(STALE, "note", stale_message(stale), _place(stale.path, base, startLine=1))
    if report.nothing_to_check:
        yield notification(NOTHING_TO_CHECK, "warning", summary_line(report))


def _location(location: Location, base: str) -> Json:
    path, line, column, end_line, end_column = location
    return _place(path, base, startLine=line, startColumn=column, endLine=end_line, endColumn=end_column)


def _place(path: str, base: str, **region: int) -> Json:
    uri = quote(os.fsencode(shown_path(path, base))) if is_within(path, base) else Path(path).as_uri()
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _message(*lines: str) -> Json:
    """A single brace would open a placeholder (section 3.11.5)."""
    return {"text": "\n".join(lines).replace("{", "{{").replace("}", "}}")}


def _plain_message(text: str) -> Json:
    return _message(_without_links(printable(text)))


def _without_links(text: str) -> str:
    """`[text](target)` is a link even in a plain message (section 3.11.6)."""
    return _link_text(text) if "](" in text else text


def _link_text(text: str) -> str:
    return re.sub(r"[][\\]", r"\\\g<0>", printable(text))
