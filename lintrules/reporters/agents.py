"""What the hook tells a coding agent about its command."""

from __future__ import annotations

from lintrules.engine.command_repair import LOST_STATUS, Offer, rules_of
from lintrules.engine.edits import SavedText
from lintrules.engine.report import Report
from lintrules.findings import Finding
from lintrules.knowledge.passwords import MASK, masked
from lintrules.reporters.services import explanation
from lintrules.reporters.terminal import printable

QUOTED_CHARACTERS = 200
REPAIRED_CHARACTERS = 4000
"""No more than this is sent back into the agent's context."""


def account(command: str, report: Report, offer: Offer) -> str:
    """The findings, and the repaired command. A finding that it does not mend has its help."""
    left = rules_of(offer.report.findings)
    shown = _shown(command, offer.command, f"Repaired, except for {', '.join(left)}" if left else "Run this instead")
    unmended = left if shown else rules_of(report.findings)
    # A changed flag may need its help's caveat. The help for a status is written for scripts.
    paragraphs = [
        _paragraph(command, finding, has_help=finding.rule in unmended or finding.rule not in LOST_STATUS)
        for finding in report.findings
    ]
    paragraphs += [f"line {entry.line} was not checked: {printable(entry.reason)}" for entry in report.unchecked]
    if not unmended.keys().isdisjoint(LOST_STATUS):
        paragraphs.append("Keep any `set` or `exit` inside `( )`, so that it does not reach your own shell.")
    return "\n\n".join(filter(None, [*paragraphs, shown]))


def notice_of_change(command: str, report: Report, offer: Offer) -> str:
    causes = (f"{finding.rule}: {explanation(finding)[0]}" for finding in report.findings)
    opening = "honestlint changed this command, so that it ends with the status of its work."
    return "\n".join([opening, *causes, _shown(command, offer.command, "It is now")]).rstrip()


def _shown(command: str, repaired: str, remark: str) -> str:
    """It is printed to be copied, so it has no escapes. Of a long one, only the lines that differ are."""
    if repaired == command:
        return ""
    if len(repaired) > REPAIRED_CHARACTERS:
        pairs = enumerate(zip(command.split("\n"), repaired.split("\n"), strict=False), 1)
        repaired = "\n".join(f"line {number}: {new}" for number, (old, new) in pairs if new != old)
        remark += " (only the lines that change are shown)"
    if masked(repaired) != repaired:
        remark += f" (with the password in place of {MASK})"
    plain = repaired.replace("\n", "").replace("\t", "")
    can_be_shown = len(repaired) <= REPAIRED_CHARACTERS and printable(plain) == plain
    return f"{remark}:\n{masked(repaired).rstrip()}" if can_be_shown else ""


def _paragraph(command: str, finding: Finding, *, has_help: bool) -> str:
    start, end = SavedText(command).offsets(finding.location)
    whole = masked(command[start:end])
    code = whole.partition("\n")[0][:QUOTED_CHARACTERS]
    message, *rest = (line for line in explanation(finding) if has_help or not line.startswith("help: "))
    quoted = f"line {finding.location.line}: {printable(code)}{'...' * (code != whole)}"
    return "\n  ".join([f"{finding.rule}: {message}", quoted, *rest])
