"""A parsed Python text. Positions are costly, so they are worked out when first asked for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

import libcst as cst

from lintrules.syntax.errors import ParseError
from lintrules.syntax.python.positions import Positions, Stretch, line_starts
from lintrules.syntax.python.strings import STAND_IN
from lintrules.text import HOLE, bytes_as_letters

# libcst checks each node as it is made, for the sake of code that edits trees. That is a fifth of the time of a parse.
cst.CSTNode.__post_init__ = lambda node: None  # type: ignore[method-assign, assignment]


class Tree:
    def __init__(self, content: str, module: cst.Module) -> None:
        self.content = content
        self.module = module

    def stretch(self, node: cst.CSTNode) -> Stretch:
        return self._positions.stretch(node)

    def header(self, statement: cst.CSTNode) -> Stretch:
        """The statement, or up to its colon if it has a body."""
        start, end = self.stretch(statement)
        body = getattr(statement, "body", None)
        if isinstance(body, cst.IndentedBlock):
            return start, self.content.rfind(":", start, self.stretch(body.header)[0] + 1) + 1 or end
        return start, end

    def statement_for(self, offset: int) -> cst.CSTNode | None:
        """The statement that a comment at `offset` stands beside, or else the next one."""
        line_start = self.content.rfind("\n", 0, offset) + 1
        statements: Sequence[cst.CSTNode] = self.module.body
        while True:
            index = bisect_right(statements, line_start, key=lambda one: self.stretch(one)[1])
            found = statements[index] if index < len(statements) else None
            if found is None or self.header(found)[1] > line_start:
                return found
            statements = list(inner_statements(found))

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.content, self.module)


def parse(content: str) -> Tree | ParseError:
    try:
        return Tree(content, cst.parse_module(bytes_as_letters(content).replace(HOLE, STAND_IN)))
    except cst.ParserSyntaxError as error:
        starts = line_starts(content)
        line = max(1, min(error.raw_line, len(starts) - 1))
        return ParseError("Python syntax error", starts[line - 1], len(content))
    except cst.CSTLogicError as error:
        return ParseError(f"Python syntax error: {error}", 0, len(content))


def inner_statements(statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The statements and clauses (`else`, `except`, `case`) directly inside a compound statement."""
    body = getattr(statement, "body", None)
    if isinstance(body, cst.IndentedBlock | cst.SimpleStatementSuite):
        yield from body.body
    yield from getattr(statement, "cases", ())
    yield from getattr(statement, "handlers", ())
    for clause in ("orelse", "finalbody"):
        if (found := getattr(statement, clause, None)) is not None:
            yield found


def statements_within(statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The statement and all inside it, in no fixed order, but for the bodies of nested functions and classes."""
    pending = [statement]
    while pending:
        current = pending.pop()
        kind = type(current)
        if kind is cst.SimpleStatementLine:
            yield from current.body  # type: ignore[attr-defined]
        else:
            yield current
            if current is statement or kind not in (cst.FunctionDef, cst.ClassDef):
                pending.extend(inner_statements(current))
