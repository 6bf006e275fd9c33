"""Which tests must hold for some code to run, and which way a test leans."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lintrules.ir.graph import Branch, Guard, Loop, Op, Placed, Region, Scope, Value

_MAX_FOLLOWED = 200
_KEEP_TRUTH = (Op.AND, Op.OR, Op.STATUS, Op.PRESENT, Op.TRUTHY, Op.FALLBACK, Op.MERGE, Op.MAP, Op.REDUCE)


def guards_on(placed: Placed, within: Region | None = None) -> Iterator[Guard]:
    """The guards of the regions around it, and those left standing by an earlier `continue`, `return` or exit."""
    for region in placed.region.outward():
        for step in region.body:
            if step.order >= placed.order:
                break
            if isinstance(step, Branch) and not isinstance(step, Loop):
                staying = [arm for arm in step.arms if arm.leaves is None]
                if len(staying) == 1 and not any(arm is placed or arm.holds(placed) for arm in step.arms):
                    yield from staying[0].guards
        if region is within:
            return
        if region.scope is not Scope.LOOP:
            yield from region.guards


def required(guards: Iterable[Guard]) -> Iterator[Guard]:
    """The simple tests behind `not`, `and` and `or` that must each go one way."""
    for test, when in guards:
        if test.op is Op.NOT:
            yield from required([Guard(test.inputs[0], not when)])
        elif test.op is (Op.AND if when else Op.OR):
            yield from required(Guard(one, when) for one in test.inputs)
        else:
            yield Guard(test, when)


def match_leanings(test: Value) -> dict[Value, bool]:
    """As `leanings`, for when the test finds what it names. `type(node) is not Name` is then false."""
    return leanings(test, holds=test.name != "!=")


def leanings(test: Value, *, holds: bool = True) -> dict[Value, bool]:
    """The tests made from `test`, each with the way that it leans when `test` is true, or is false."""
    leans = {test: holds}
    found = [test]
    for used in found:
        for made in used.users:
            if isinstance(made, Value) and made not in leans and (lean := _lean(used, made, leans[used])) is not None:
                leans[made] = lean
                found.append(made)
        if len(found) > _MAX_FOLLOWED:
            break
    return leans


def _lean(used: Value, made: Value, lean: bool) -> bool | None:
    if used not in made.inputs:
        # A flag or a predicate's answer, set in the arm that the test chooses.
        for arm, choice in zip(made.arms, made.inputs, strict=False):
            if choice.op is Op.CONSTANT and any(Guard(used, lean) in region.guards for region in arm.outward()):
                return choice.constant not in (None, False, "", "0", "false")
        return None
    if made.op is Op.NOT:
        return not lean
    if made.op is Op.COMPARE and used is made.inputs[0]:
        other = made.inputs[1]
        is_nothing = (
            other.op in (Op.CONSTANT, Op.LIST) and not other.inputs and other.constant in (None, False, "", "0")
        )
        return {"==": not lean, "!=": lean, ">": lean}.get(made.name) if is_nothing else None
    is_selection = made.op is Op.FILTER and (made.name == "if" or made.detail != "inverted")
    return (
        lean
        if is_selection or made.op in (*_KEEP_TRUTH, Op.LOOPED) or made.name == "each" or made.op in (Op.ITEM, Op.COUNT)
        else None
    )


def runs_when(placed: Placed, leans: dict[Value, bool]) -> bool | None:
    """True if it runs only when the test behind `leans` holds, False if only when it does not, else None."""
    return next((leans[test] == when for test, when in guards_on(placed) if test in leans), None)
