"""The results of `verify`, for people and as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.engine.paths import shown_path
from lintrules.proofs.results import RESULTS, RowResult, Verification
from lintrules.reporters.serialising import to_json
from lintrules.reporters.summary import place
from lintrules.reporters.terminal import Palette, printable

VERSION = 1
SHOWN_LINES = 5


def render_text(verification: Verification, colour: bool) -> str:
    palette = Palette(colour)
    lines: list[str] = []
    for document in verification.documents:
        if document.error:
            where = palette.strong(place(document.path, 1))
            lines.append(f"{where}: {palette.warning('unreadable')}: {printable(document.error)}")
        for row in document.rows:
            paint = palette.fault if row.result == "drifted" else palette.warning if row.needs_work else palette.aside
            lines.append(
                f"{palette.strong(place(document.path, row.line))}: {paint(row.result)}: {printable(row.fact)}"
            )
            if row.needs_work:
                lines.extend(_details(row))
    return "\n".join([*lines, "", summary(verification), ""]).lstrip("\n")


def _details(row: RowResult) -> Iterator[str]:
    """Each line starts with a word of ours, so that a CI runner finds no command of its own in the output."""
    if row.command:
        yield f"  command: {printable(row.command)}"
    yield f"  reason: {printable(row.full_reason)}"
    output = row.output.split("\n") if row.output else ["(none)"] if row.result == "drifted" else []
    for line in output[:SHOWN_LINES]:
        yield f"  output: {printable(line)}"
    if len(output) > SHOWN_LINES:
        yield f"  (first {SHOWN_LINES} lines; --format json has more)"


def summary(verification: Verification) -> str:
    counts = ", ".join(f"{verification.tally(result)} of {verification.total} {result}" for result in RESULTS)
    found = len(verification.documents)
    concerns = f" ({'; '.join(verification.concerns)})" if verification.concerns else ""
    return (
        f"{counts}. Read {found - len(verification.unreadable)} of {found} documents.\n"
        f"Status: {verification.status}{concerns}."
    )


def render_json(verification: Verification) -> str:
    documents = verification.documents
    counts: dict[str, int] = {result: verification.tally(result) for result in RESULTS}
    report = {
        "version": VERSION,
        "status": verification.status,
        "rows": [_row(each.path, row) for each in documents for row in each.rows],
        "unreadable": [{"path": shown_path(each.path), "reason": each.error} for each in verification.unreadable],
        "summary": {
            "total": verification.total,
            **counts,
            "documents_found": len(documents),
            "documents_read": len(documents) - len(verification.unreadable),
            "concerns": verification.concerns,
        },
    }
    return to_json(report, indent=2) + "\n"


def _row(path: str, row: RowResult) -> dict[str, object]:
    return {
        "path": shown_path(path),
        "line": row.line,
        "fact": row.fact,
        "command": row.command,
        "result": row.result,
        "reason": row.full_reason,
        "output": row.output,
    }
