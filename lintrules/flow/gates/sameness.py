"""Are the two sides of a comparison bound to be one value?"""

from __future__ import annotations

import re

from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Flow, Op, Scope, Value
from lintrules.ir.values import likely_text, path_key, plain, upstream
from lintrules.knowledge.gates import word_of

_MAX_DEPTH = 12
_NEXT_VALUE = r"\W*(?:(?:local|export|readonly) )?\w*\W*"
"""What stands between two assignments in a row, or between two sides of a test."""
_PURE = (Op.MAP, Op.FIELD, Op.PICK, Op.CUT, Op.FILTER, Op.COUNT, Op.TEXT)


def is_one_value(flow: Flow, comparison: Value) -> bool:
    """They are worked out alike from the same things, and nothing runs in between that could change those."""
    left, right = comparison.inputs
    if left.op in (Op.CONSTANT, Op.LIST, Op.RECORD, Op.TEXT) or not _alike(left, right, _MAX_DEPTH):
        return False
    if not is_written_twice(comparison) and not _is_made_here(comparison):
        return False
    own = {*upstream(left, _is_pure), *upstream(right, _is_pure)}
    reads = [value for value in own if value.op is Op.FILE] if left is not right else []
    start = min((value.order for value in reads), default=min(left.order, right.order))
    return is_written_twice(comparison) or not _anything_happens(flow, start, comparison.order)


def is_asked_twice(comparison: Value) -> bool:
    """One query is written twice in a row, so nothing in between gives it time or another place to look."""
    left, right = comparison.inputs
    first, second = (_command_behind(side) for side in (left, right))
    if first is None or second is None or first.node is second.node:
        return False
    if first.facts.kind not in ("query", "dump") or first.stdin is not None or second.stdin is not None:
        return False
    if list(map(path_key, first.words)) != list(map(path_key, second.words)) or not _reads_alike(left, right):
        return False
    earlier, later = sorted((left.span, right.span), key=lambda span: span.start)
    return earlier.file is later.file and bool(
        re.fullmatch(_NEXT_VALUE, earlier.file.content[earlier.end : later.start])
    )


def _command_behind(side: Value) -> Command | None:
    output = next((one for one in upstream(side, _is_pure) if one.op is Op.OUTPUT), None)
    return output.step if output is not None and isinstance(output.step, Command) else None


def is_against_fresh_copy(flow: Flow, comparison: Value) -> bool:
    """The file of expected results has just been overwritten with the actual ones."""
    for actual, expected in (comparison.inputs, comparison.inputs[::-1]):
        file = next((one for one in upstream(expected, _is_copy) if one.op is Op.FILE), None)
        if file is None or not word_of("reference", likely_text(file.inputs[0]), *file.inputs[0].names):
            continue
        if len(file.inputs) > 1:
            return actual.op is not Op.CONSTANT and plain(file) is plain(actual)
        copies = [one for one in flow.commands if one.program == "cp" and one.region in comparison.region.outward()]
        paths = [path_key(side.inputs[0]) for side in (actual, file) if side.op is Op.FILE]
        return any(
            one.order < comparison.order
            and [path_key(operand.value) for operand in one.options.operands] == paths
            and not one.options.has("-n")
            and not _anything_happens(flow, one.order, comparison.order)
            for one in copies
        )
    return False


def _is_copy(value: Value) -> bool:
    return value.op is Op.MAP and value.name in ("same", "captured", "strip")


def is_written_twice(comparison: Value) -> bool:
    """As in `x == x`."""
    if comparison.language == "python":
        node = comparison.node
        sides = [node.left, *node.comparators] if hasattr(node, "comparators") else getattr(node, "args", [])
        return len(sides) > 1 and len({comparison.source.span(one).source for one in sides[:2]}) == 1
    written = comparison.span.source.strip("[] ")
    if isinstance(comparison.step, Command) and comparison.language == "shell":
        return len(words := written.split()) > 2 and words[-1] == words[-2]
    halves = re.split(r" (?:[=!]?=|-eq|-ne) ", written.removeprefix("test "))
    return len(halves) == 2 and halves[0] == halves[1]


def _reads_alike(left: Value, right: Value) -> bool:
    return left.span.source == right.span.source


def _is_pure(value: Value) -> bool:
    return value.op in _PURE


def _alike(left: Value, right: Value, depth: int) -> bool:
    if left is right:
        return True
    if (left.op, left.name, left.detail, len(left.inputs)) != (right.op, right.name, right.detail, len(right.inputs)):
        return False
    if left.op is Op.CONSTANT:
        return left.constant == right.constant
    if left.op is Op.FILE:
        first, second = left.inputs[0], right.inputs[0]
        is_one_file = path_key(first) == path_key(second) and left.inputs[1:] == right.inputs[1:]
        return is_one_file and (first is second or _reads_alike(first, second))
    if not depth or left.op not in _PURE or not _made_alike(left, right):
        return False
    return all(_alike(one, other, depth - 1) for one, other in zip(left.inputs, right.inputs, strict=True))


def _made_alike(left: Value, right: Value) -> bool:
    """The graph gives one name to many tools and methods, so their own words must agree too."""
    first, second = left.step, right.step
    if isinstance(first, Command) and isinstance(second, Command):
        return list(first.argv) == list(second.argv)
    if isinstance(first, Call) and isinstance(second, Call):
        pairs = list(zip(first.arguments, second.arguments, strict=False))
        is_laid_out_alike = first.name == second.name and len(first.arguments) == len(second.arguments)
        is_plain = not first.keywords and not second.keywords and first.method != "pop"
        return is_laid_out_alike and is_plain and all(_alike(*pair, _MAX_DEPTH // 2) for pair in pairs)
    is_spelled_out = left.op in (Op.FIELD, Op.TEXT) or left.name in ("captured", "same", "line")
    return first is second is None and (is_spelled_out or (left.node is not right.node and _reads_alike(left, right)))


def _is_made_here(comparison: Value) -> bool:
    """A helper that happens to be given the same thing twice is not at fault."""
    left, right = comparison.inputs
    function = comparison.region.nearest(Scope.FUNCTION)
    if function is not None and not function.holds(left):
        return False
    return left is not right or (len(left.names) > 1 and left.region is comparison.region)


def _anything_happens(flow: Flow, start: int, end: int) -> bool:
    effects = (*flow.commands, *flow.calls, *flow.effects[Act.WRITE], *flow.effects[Act.STORE])
    pauses = (one for one in flow.effects[Act.RETURN] if one.name == "yield")
    return any(start < effect.order < end and not effect.understood for effect in (*effects, *pauses))
