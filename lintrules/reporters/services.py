"""What the formats for CI services, the editor and the hook have in common."""

from __future__ import annotations

import os

from lintrules.engine.walk import repository_above
from lintrules.findings import Finding, Unchecked
from lintrules.reporters.terminal import printable

UNCHECKED = "unchecked"
STALE = "stale-baseline"
NOTHING_TO_CHECK = "nothing-to-check"
"""These three stand where a rule's name would."""


def checkout() -> str:
    """A service takes paths to start at the top of the repository, whichever folder the job runs in."""
    return repository_above(os.getcwd()) or os.getcwd()


def explanation(finding: Finding) -> list[str]:
    """The message, the notes and the help, as printable lines."""
    parts = (finding.message, *finding.notes, f"help: {finding.help}")
    return [printable(line) for part in parts for line in part.split("\n")]


def gravity(finding: Finding) -> int:
    """Its place on a scale of three, from 0 for the gravest. Being strict and being a warning each lower it a step."""
    return finding.strict + finding.is_warning


def unchecked_message(entry: Unchecked) -> str:
    extent = f" (lines {entry.line} to {entry.end_line})" if entry.end_line > entry.line else ""
    return f"not checked{extent}: {printable(entry.reason)}"
