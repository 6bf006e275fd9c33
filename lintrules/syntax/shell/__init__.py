"""A parser for sh, bash and bats, with exact positions."""

from __future__ import annotations

from lintrules.syntax.errors import ParseError
from lintrules.syntax.shell.nodes import Hole, Script, Statement, Word
from lintrules.syntax.shell.scanner import LimitReached
from lintrules.syntax.shell.statements import StatementReader

__all__ = ["parse", "parse_expansions"]


def parse(source: str) -> Script:
    """Never raises: what cannot be read is in `errors`, in the order of the source."""
    reader = StatementReader(source)
    statements: list[Statement] = []
    try:
        reader.read_into(statements)
    except (LimitReached, RecursionError) as limit:
        # The stack runs out first only if the caller has used much of it.
        reason = str(limit) if isinstance(limit, LimitReached) else "nested too deeply"
        unread = source[statements[-1].end if statements else 0 :].lstrip(" \t\n;&")
        reader.errors.append(ParseError(reason, len(source) - len(unread), len(source)))
    return Script(statements, reader.comments, sorted(reader.errors, key=lambda error: error.start))


def parse_expansions(source: str) -> Word:
    """`source` read like the body of an unquoted heredoc. Past a limit it is one Hole: an unknown value."""
    try:
        return StatementReader(source).expansions()
    except (LimitReached, RecursionError):
        return Word(0, len(source), [Hole(0, len(source), True)], None)
