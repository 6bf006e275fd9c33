"""The tree of an expression."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

Form = Literal["literal", "name", "index", "star", "call", "!", "&&", "||", "compare", "unknown"]


class Node(NamedTuple):
    """`value` is a literal's own, the name of a context or function, a comparison's operator, or why it is unknown.

    `a.b` is the index `a['b']`, and a star is `a.*`. A function's name is in lower case.
    """

    form: Form
    start: int
    end: int
    value: str | float | bool | None = None
    operands: tuple[Node, ...] = ()

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.operands))


class Malformed(Exception):
    """Raised inside a parser, which then gives an unknown node."""
