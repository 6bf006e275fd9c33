"""Finds the rows of a document's proof tables, and reads what each proof cell says."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.frontends.markdown.expectation import Expectation, read_expectation
from lintrules.frontends.markdown.refusal import Refusal
from lintrules.syntax.markdown import Row, tables
from lintrules.text import Text
from lintrules.tuples import NamedTuple

MAX_CELL_CHARACTERS = 10_000

_CODE = r"(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
_EXPECT = r"\(\s*+[*_]*+(?i:expect(?:s|ed)?)(?![A-Za-z0-9])[*_]*+:?\s*+"
_TEMPLATE = "write one command in backticks and `(expect VALUE)`"


class ProofRow(NamedTuple):
    text: Text
    fact: Text
    cell: Text

    @property
    def is_manual(self) -> bool:
        return re.match(r"[*_(\[]*(manual|`manual`)", self.cell.content, re.IGNORECASE) is not None


class Proof(NamedTuple):
    command: Text
    expectation: Expectation | None


def proof_rows(document: Text) -> Iterator[ProofRow]:
    if not re.search(r"(?im)^(?=.*\|).*(verify|proof)", document.content):
        return  # Most documents end here, before markdown-it is loaded.
    for table in tables(document):
        columns = _columns(table.header)
        if columns is not None:
            for row in table.rows:
                if any(cell.content for cell in row.cells):
                    yield ProofRow(row.text, row.cells[columns[0]], row.cells[columns[1]])


def _columns(header: Row) -> tuple[int, int] | None:
    """The fact's column and the proof's."""
    names = [re.sub(r"<[^<>]*>|\([^()]*\)|&\w+;|[\W_]", "", cell.content).lower() for cell in header.cells]
    facts = [index for index, name in enumerate(names) if name in ("fact", "claim")]
    for title in ("reverify", "verify", "proof") if facts else ("reverify",):
        if title in names:
            proof = names.index(title)
            return facts[0] if facts else int(proof == 0 and len(names) > 1), proof
    return None


def read_proof(row: ProofRow) -> Proof:
    """The proof of a row that is not manual. Raises Refusal."""
    cell = row.cell
    if not cell.content:
        raise Refusal("the proof cell is empty", row.text, _TEMPLATE)
    if len(cell.content) > MAX_CELL_CHARACTERS:
        raise Refusal(f"the proof cell is longer than {MAX_CELL_CHARACTERS} characters", cell, "shorten it")
    commands: list[Text] = []
    values: list[Text] = []
    pieces = re.compile(f"{_CODE}|(?P<expect>{_EXPECT})|`")
    position = 0
    while piece := pieces.search(cell.content, position):
        position = piece.end()
        if piece["expect"]:
            value, position = _expected_value(cell, position)
            values.append(value)
        elif piece["code"]:
            commands.append(_trimmed(cell, *piece.span("code")))
        else:
            reason = "a backtick is not closed, or a bare `|` ends the cell early"
            raise Refusal(reason, cell, "close the backticks, and write each `|` between them as `\\|`")
    if not commands:
        raise Refusal("the proof cell is prose, with no command in backticks", cell, _TEMPLATE)
    if len(commands) > 1:
        raise Refusal("the proof cell has more than one piece of code", commands[1], _TEMPLATE)
    if len(values) > 1:
        raise Refusal("the proof cell has more than one expectation", values[1], _TEMPLATE)
    return Proof(commands[0], read_expectation(values[0]) if values else None)


def _expected_value(cell: Text, start: int) -> tuple[Text, int]:
    """The value that starts at `start`, and the offset after its closing bracket."""
    for form in (_CODE, r"(?P<code>/(?:\\.|[^\\])+?/)", r'(?P<code>".*?")'):
        if delimited := re.compile(form + r"\s*\)").match(cell.content, start):
            return _trimmed(cell, *delimited.span("code")), delimited.end()
    depth = 1
    for end in range(start, len(cell.content)):
        depth += {"(": 1, ")": -1}.get(cell.content[end], 0)
        if depth == 0:
            return _trimmed(cell, start, end), end + 1
    raise Refusal("`(expect` is not closed", cell, "close the bracket, and write each `|` inside it as `\\|`")


def _trimmed(cell: Text, start: int, end: int) -> Text:
    raw = cell.content[start:end]
    start += len(raw) - len(raw.lstrip())
    return cell.slice(start, start + len(raw.strip()))
