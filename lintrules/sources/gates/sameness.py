"""Values that are bound to be the same."""

from __future__ import annotations

from lintrules.analysis.setting import is_in_test
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Scope, Step, Value
from lintrules.ir.steps import operands_of
from lintrules.ir.values import likely_text, path_key, plain, upstream
from lintrules.knowledge.gates import word_of
from lintrules.sources.traits import is_known_to

_MAX_DEPTH = 12
_MAX_TRIED = 200
_CHOICES = (Op.MERGE, Op.STREAM, Op.FALLBACK)
_PURE = (Op.MAP, Op.FIELD, Op.PICK, Op.CUT, Op.FILTER, Op.COUNT, Op.TEXT)


def twins_of(flow: Flow, value: Value) -> list[Value]:
    """The other places where the same thing is read in the same way."""
    others = [one for one in flow.values[value.op] if one.name == value.name and one is not value][:_MAX_TRIED]
    return [one for one in others if _alike(one, value, _MAX_DEPTH)]


def is_one_value(flow: Flow, comparison: Value) -> bool:
    """The sides are worked out alike from the same things, and nothing runs in between that could change those."""
    left, right = comparison.inputs
    if left.op in (Op.LIST, Op.RECORD, Op.TEXT) or not _alike(left, right, _MAX_DEPTH):
        return False
    if is_written_twice(comparison):
        return not _asks_what_it_is(comparison)
    # A helper that happens to be given the same thing twice is not at fault.
    function = comparison.region.nearest(Scope.FUNCTION)
    if (function is not None and not function.holds(left)) or len(getattr(comparison.node, "comparators", ())) > 1:
        return False
    if left is right:
        return len(left.names) > 1 and left.region is comparison.region and not _happens(flow, left, comparison)
    if left.op is right.op is Op.FIELD and left.detail != "attribute" and word_of("proof", left.name):
        # An entry may be replaced, but only by code that is given its mapping.
        holder, (start, end) = left.inputs[0], sorted((left.order, right.order))
        is_changed = any(start < one.order < end and not _only_reads(one) for one in holder.users)
        return holder is right.inputs[0] and holder.op is not Op.CALL and left.region is right.region and not is_changed
    # Only a file is known to stay as it is. An attribute can be a property.
    reads = [one for side in (left, right) for one in upstream(side, lambda one: one.op in _PURE) if one.op is Op.FILE]
    return bool(reads) and not _happens(flow, min(reads, key=lambda one: one.order), comparison)


def is_a_trial(flow: Flow, comparison: Value) -> bool:
    """A test that has other comparisons writes an object twice to try its `==`, or a property to try its cache."""
    function, side = comparison.region.nearest(Scope.FUNCTION), plain(comparison.inputs[0])
    if comparison.language != "python" or function is None or side.op in (Op.FILE, Op.OUTPUT):
        return False
    others = (one for one in flow.values[Op.COMPARE] if one.name in ("==", "!=") and function.holds(one))
    return is_written_twice(comparison) and is_in_test(flow, comparison) and not all(map(is_written_twice, others))


def _only_reads(user: Value | Step) -> bool:
    return not isinstance(user, Effect) or user.understood


def is_against_fresh_copy(flow: Flow, comparison: Value) -> bool:
    """The file of expected results has just been overwritten with the actual ones."""
    for actual, expected in (comparison.inputs, comparison.inputs[::-1]):
        file = next((one for one in upstream(expected, lambda one: one.op is Op.MAP) if one.op is Op.FILE), None)
        if file is None or not word_of("reference", likely_text(file.inputs[0]), *file.inputs[0].names):
            continue
        if len(file.inputs) > 1:
            return plain(expected) is plain(actual) and not _may_be_rewritten(flow, file, max(file.order, actual.order))
        last = next((one for one in reversed(flow.commands) if one.order < file.order and not one.understood), None)
        paths = [path_key(side.inputs[0]) for side in (actual, file) if side.op is Op.FILE]
        is_copy = last is not None and is_known_to("copy", last) and last.region in comparison.region.outward()
        return is_copy and last is not None and [path_key(one.value) for one in last.options.operands] == paths
    return False


def _may_be_rewritten(flow: Flow, file: Value, last_read: int) -> bool:
    """Code out of sight runs between the write and a read, as the program under test does."""
    start = max((one.order for one in flow.effects[Act.WRITE] if one.order < file.order), default=0)
    return any(start < one.order < last_read and not one.understood for one in (*flow.commands, *flow.calls))


def copied_side(comparison: Value) -> Value | None:
    """The choice by which one side, for lack of a value of its own, is the other side."""
    for side, other in (comparison.inputs, comparison.inputs[::-1]):
        for choice in upstream(side, lambda one: one.op in (Op.MAP, *_CHOICES)):
            ways = choice.inputs if choice.op in _CHOICES else ()
            copies = [at for at, way in enumerate(ways) if plain(way) is plain(other)]
            if copies and len(copies) < len(ways) and _is_for_a_lack(choice, copies[-1]):
                return choice
    return None


def _is_for_a_lack(choice: Value, way: int) -> bool:
    """A default, or an arm that is chosen by what is absent or fails. A flag such as `--update` is not."""
    if choice.op is Op.FALLBACK:  # A default that is stored is the first of several values that are to agree.
        return way == 1 and not (isinstance(choice.step, Call) and choice.step.method == "setdefault")
    tests = (guard.test for arm in choice.arms for guard in arm.guards)
    asked = [one for test in tests for one in upstream(test, lambda one: one.op in (Op.NOT, Op.AND, Op.OR, Op.STATUS))]
    compared = {plain(one) for one in choice.inputs}
    return any(
        one.op in (Op.EXISTS, Op.RAISED)
        or (one.op is Op.STATUS and not one.inputs)
        or not compared.isdisjoint(map(plain, (one, *one.inputs)))
        for one in asked
    )


def own_checksum(flow: Flow, check: Command) -> Value | None:
    """The sum that `sha256sum -c` is given, if it was taken of a download and not published with it."""
    if check.facts.like != "digest" or not check.options.has("-c", "--check") or not check.reply.inputs:
        return None
    sums = plain(check.reply.inputs[0])
    last = next((one for one in reversed(flow.commands) if one.order < check.order and not one.understood), None)
    is_of_download = last is not None and last.facts.kind == "download" and last.order < sums.order
    return sums if is_of_download and (sums.op, sums.name) == (Op.MAP, "digest") else None


def is_written_twice(comparison: Value) -> bool:
    """As in `x == x`."""
    if comparison.language == "python":
        node = comparison.node
        sides = [node.left, *node.comparators] if hasattr(node, "comparators") else getattr(node, "args", [])
        return len(sides) > 1 and len({comparison.source.span(one).source for one in sides[:2]}) == 1
    words = comparison.span.source.strip("[] ").split()
    return len(words) > 2 and words[-1] == words[-2 if isinstance(comparison.step, Command) else -3]


def _asks_what_it_is(comparison: Value) -> bool:
    """`[ "$n" -eq "$n" ]` finds a number, `x != x` finds a NaN, and the tests of a class try its `==`."""
    if comparison.language != "python":
        return comparison.detail == "test"
    side, function = comparison.inputs[0], comparison.region.nearest(Scope.FUNCTION)
    is_object = isinstance(side.step, Call) and side.step.method[:1].isupper()
    is_text = plain(side).op in (Op.FILE, Op.OUTPUT) or word_of("identity", side.name) is not None
    is_asked = comparison.name == "!=" or word_of("equality_test", function.name if function else "") is not None
    return not is_text and (is_object or is_asked or side.op is Op.UNKNOWN or " is " in comparison.span.source)


def _alike(left: Value, right: Value, depth: int) -> bool:
    if left is right:
        return True
    if (left.op, left.name, left.detail, len(left.inputs)) != (right.op, right.name, right.detail, len(right.inputs)):
        return False
    if left.op is Op.CONSTANT:
        return left.constant == right.constant
    if left.op is Op.FILE:
        return _location(left) == _location(right) and left.inputs[1:] == right.inputs[1:]
    if not depth or left.op not in _PURE or not _made_alike(left, right, depth):
        return False
    return all(_alike(one, other, depth - 1) for one, other in zip(left.inputs, right.inputs, strict=True))


def _location(file: Value) -> tuple[object, ...]:
    """One path names another file in another folder, or under another `ssh`."""
    reader = file.step if isinstance(file.step, Command) else None
    return path_key(file.inputs[0]), reader and reader.folder, reader and reader.launcher


def _made_alike(left: Value, right: Value, depth: int) -> bool:
    """The graph gives one name to many tools and methods, so their own words must agree too."""
    first, second = left.step, right.step
    if left.op is Op.FIELD or left.name in ("json", "captured", "same", "line"):
        return not isinstance(first, Call) or first.method != "pop"
    if isinstance(first, Command) and isinstance(second, Command):
        return list(first.argv) == list(second.argv)
    if isinstance(first, Call) and isinstance(second, Call):
        ours, theirs = operands_of(first), operands_of(second)
        is_laid_out_alike = first.name == second.name and len(ours) == len(theirs) and first.method != "pop"
        return is_laid_out_alike and all(_alike(*pair, depth // 2) for pair in zip(ours, theirs, strict=True))
    return first is second is None and (left.op is Op.TEXT or left.span.source == right.span.source)


def _happens(flow: Flow, start: Value, end: Value) -> bool:
    effects = (
        *flow.commands,
        *flow.calls,
        *(one for act in (Act.WRITE, Act.STORE, Act.RETURN) for one in flow.effects[act]),
    )
    return any(start.order < effect.order < end.order and not effect.understood for effect in effects)
