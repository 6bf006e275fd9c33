"""One ticket for each document that needs work, as lines of JSON. Tickets are public: they quote no program."""

from __future__ import annotations

import os
import re
from hashlib import sha256

from lintrules.engine.walk import is_within
from lintrules.proofs.results import Document, RowResult, Verification
from lintrules.reporters.serialising import to_json

# GitHub takes 256 characters in a title and 65,536 in a body.
MAX_TITLE_PATH = 200
MAX_ROWS_CHARACTERS = 30_000


def render_tickets(verification: Verification) -> str:
    tickets = (_ticket(document, verification.mostly_manual) for document in verification.documents)
    return "".join(to_json(ticket) + "\n" for ticket in tickets if ticket)


def _ticket(document: Document, too_much_manual: bool) -> dict[str, str] | None:
    rows = [row for row in document.rows if row.needs_work]
    manual = sum(row.result == "manual" for row in document.rows)
    problems = []
    if document.error:
        problems.append(f"It could not be read.\n\n{_fenced(document.error)}")
    if too_much_manual and 2 * manual > len(document.rows):
        problems.append(f"{manual} of {len(document.rows)} rows are manual, so nothing checks them.")
    if rows:
        problems += [f"{len(rows)} of {len(document.rows)} rows need work.", *_row_sections(rows)]
    if not problems:
        return None
    # The same from any folder of the project, and still distinct when one run covers several projects.
    base = document.root if is_within(os.getcwd(), document.root) else os.getcwd()
    path = os.path.relpath(document.path, base)
    key = f"honestlint-verify-{sha256(os.fsencode(path)).hexdigest()[:16]}"
    name = re.sub(r"[^\w ./+-]", "_", path)[-MAX_TITLE_PATH:]
    body = "\n\n".join([f"<!-- {key} -->", f"`honestlint verify` checked `{name}`.", *problems])
    return {"key": key, "title": f"Proofs need work in {name}", "body": body + "\n"}


def _row_sections(rows: list[RowResult]) -> list[str]:
    sections: list[str] = []
    size = 0
    for row in rows:
        fields = {"fact": row.fact, "command": row.command, "reason": row.reason, "output": row.value}
        details = "\n".join(f"{name}: {value}" for name, value in fields.items() if value)
        section = f"**Line {row.line}: {row.result}**\n\n{_fenced(details)}"
        size += len(section)
        if size > MAX_ROWS_CHARACTERS:
            return [*sections, f"Only the first {len(sections)} of {len(rows)} fit here."]
        sections.append(section)
    return sections


def _fenced(text: str) -> str:
    """In a fence longer than any inside it, a document's text can make no link, mention or markup."""
    text = "".join(char if char.isprintable() or char in "\n\t" else "\ufffd" for char in text)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"
