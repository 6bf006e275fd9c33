"""Groups a run of operands and binary operators by precedence."""

from __future__ import annotations

from lintrules.syntax.jq.cursor import Refusal
from lintrules.syntax.jq.lexer import Token
from lintrules.syntax.jq.nodes import Node, Operation

ASSIGNMENTS = ("=", "|=", "+=", "-=", "*=", "/=", "%=", "//=")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LOOSEST_FIRST = (("//",), ASSIGNMENTS, ("or",), ("and",), COMPARISONS, ("+", "-"), ("*", "/", "%"))
PRECEDENCE = {operator: level for level, operators in enumerate(_LOOSEST_FIRST) for operator in operators}


def group(operands: list[Node], operators: list[Token]) -> Node:
    if not operators:
        return operands[0]
    loosest = min(PRECEDENCE[operator.kind] for operator in operators)
    cuts = [index for index, operator in enumerate(operators) if PRECEDENCE[operator.kind] == loosest]
    if len(cuts) > 1 and _LOOSEST_FIRST[loosest] in (ASSIGNMENTS, COMPARISONS):
        first, second = operators[cuts[0]], operators[cuts[1]]
        raise Refusal(f"`{second.text}` cannot follow `{first.text}` without parentheses", second)
    parts = [
        group(operands[low + 1 : high + 1], operators[low + 1 : high])
        for low, high in zip([-1, *cuts], [*cuts, len(operators)], strict=True)
    ]
    return Operation(parts[0].start, parts[-1].end, parts, [operators[cut].kind for cut in cuts])
