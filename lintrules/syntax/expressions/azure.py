"""Parses Azure's conditions and `$[ ]`, which have GitHub's tokens, and puts them in GitHub's terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lintrules.syntax.expressions import github
from lintrules.syntax.expressions.nodes import Form, Node

Reference = Callable[[Sequence[str]], Node | None]
"""Gives what a path such as `variables.x` stands for, if that is known."""

_OPERATORS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_JUNCTIONS: dict[str, Form] = {"and": "&&", "or": "||", "coalesce": "||"}
_STATUSES = {"succeeded": "success", "failed": "failure", "canceled": "cancelled"}
_STATUSES |= dict.fromkeys(("always", "succeededorfailed"), "always")


def parse(text: str, reference: Reference) -> Node:
    return _translated(github.parse(text, any_function=True), reference)


def _translated(node: Node, reference: Reference) -> Node:
    path = _path(node)
    if path is not None and len(path) == 1 and path[0].lower() in ("true", "false"):
        return node._replace(form="literal", value=path[0].lower() == "true")
    if path is not None and (found := reference(path)) is not None:
        return found.placed(node.start, node.end)
    node = node._replace(operands=tuple(_translated(operand, reference) for operand in node.operands))
    return _call(node, str(node.value), node.operands) if node.form == "call" else node


def _call(node: Node, function: str, operands: tuple[Node, ...]) -> Node:
    if function in _STATUSES:
        # With operands, it asks about some of the needed jobs only.
        if operands:
            return node._replace(form="unknown", operands=())
        return node._replace(value=_STATUSES[function])
    if function in _JUNCTIONS and operands:
        return node._replace(form=_JUNCTIONS[function], value=None)
    if function == "not" and len(operands) == 1:
        return node._replace(form="!", value=None)
    if function in _OPERATORS and len(operands) == 2:
        return _comparison(node, _OPERATORS[function], *operands)
    if function in ("in", "notin") and len(operands) > 1:
        tests = tuple(_comparison(node, "==", operands[0], other) for other in operands[1:])
        found = node._replace(form="||", value=None, operands=tests)
        return found if function == "in" else found._replace(form="!", operands=(found,))
    is_same = function in ("contains", "startswith", "endswith") and len(operands) == 2
    return node if is_same else node._replace(value=f"{function}()")


def _comparison(node: Node, operator: str, left: Node, right: Node) -> Node:
    """The right operand takes the type of the left one, and a variable is text."""
    if left.form == "literal" and isinstance(left.value, bool):
        right = right._replace(
            form="!", value=None, operands=(right._replace(form="!", value=None, operands=(right,)),)
        )
    elif right.form == "literal" and right.value is not None and (left.form == "index" or isinstance(left.value, str)):
        right = right._replace(value=str(right.value))
    return node._replace(form="compare", value=operator, operands=(left, right))


def _path(node: Node) -> list[str] | None:
    keys: list[str] = []
    while node.form == "index" and node.operands[1].form == "literal":
        keys.insert(0, str(node.operands[1].value))
        node = node.operands[0]
    return [str(node.value), *keys] if node.form == "name" else None
