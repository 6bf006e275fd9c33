"""The small projects that tools/store_release.py stored, each with the findings that the release gave it."""

import json
import re

from support.levels import FIXTURES

from lintrules.findings import Finding, Location

STORED = FIXTURES / "baseline-6e74954"


def projects():
    return [json.loads(line) for line in (STORED / "projects.jsonl").read_text(encoding="utf-8").splitlines()]


def with_ignores(project, key):
    """Its files, with an ignore comment above each finding's `line` or `end_line`. Markdown has it on that line."""
    name = project["file"]
    lines = project["files"][name].split("\n")
    for number in sorted({each[key] for each in project["findings"]}):
        rules = ", ".join(sorted({each["rule"] for each in project["findings"] if each[key] == number}))
        words, line = f"honestlint: ignore[{rules}] reviewed by the release team", lines[number - 1]
        indent = re.match(r"\s*", line)[0]
        lines[number - 1] = f"{line} <!-- {words} -->" if name.endswith(".md") else f"{indent}# {words}\n{line}"
    return project["files"] | {name: "\n".join(lines)}


def finding_on(path, line, number=0, rule="vacuous-pass"):
    """As a later release might report it: on that line, with a span and a fingerprint that no baseline has."""
    return Finding(rule, Location(path, line, 1, line, 2), "message", "help", False, f"later-{number}")
