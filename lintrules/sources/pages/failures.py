"""What a paging loop does when a request fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from lintrules.analysis.loops import tests_before
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import uses
from lintrules.ir.graph import Act, Call, Effect, Op, Placed, Scope, Value
from lintrules.sources.fallbacks.failures import failures_of
from lintrules.sources.pages.pagers import Pager
from lintrules.tuples import NamedTuple


class SilentEnd(NamedTuple):
    """If `given` holds, `test` ends the loop."""

    test: Placed
    given: Mapping[Value, Any]


def error_ends(pager: Pager) -> Iterator[SilentEnd]:
    for given in _failures(pager):
        supposition = Supposition(given)
        if _helper_raises(pager, supposition):
            continue
        end = _way_taken(pager, supposition) or _way_taken(pager, pager.next_round(supposition))
        if end is not None and not _is_loud(end[0], supposition) and not _is_flagged(pager, end[0]):
            way, test = end
            if way.act is not Act.BREAK or not _ends_in_failure(pager):
                yield SilentEnd(way if test.op is Op.RAISED else test, given)
    yield from _swallowed_outside(pager)


def _helper_raises(pager: Pager, supposition: Supposition) -> bool:
    """The function that makes the request ends in a raise, and none of its returns is taken."""
    helper = pager.page.step and pager.page.step.region.nearest(Scope.FUNCTION)
    if not helper or not pager.body.holds(helper) or helper.leaves is None or helper.leaves.act is not Act.RAISE:
        return False
    own = (one for one in helper.effects() if one.region.nearest(Scope.FUNCTION) is helper)
    return not any(one.act is Act.RETURN and supposition.reaches(one) for one in own)


def _ends_in_failure(pager: Pager) -> bool:
    """A whole list is returned from inside the loop, and what comes after it only raises."""
    returns = any(way.act is Act.RETURN for way in pager.ways_out)
    function = pager.loop.region.nearest(Scope.FUNCTION)
    for region in pager.loop.region.outward() if returns and function else ():
        if region.leaves is not None or region is function:
            return region.leaves is not None and region.leaves.act is Act.RAISE
    return False


def _way_taken(pager: Pager, supposition: Supposition) -> tuple[Effect, Value] | None:
    for way in pager.ways_out:
        tests = [test for test in tests_before(way.region, pager.body) if test in supposition.affected]
        runs = supposition.runs(way.region, pager.body) if tests and supposition.reaches(way) else False
        if runs:
            return way, tests[0]
        if runs is None and way.act is Act.RETURN:  # This may well be the way out for errors.
            return None
    return None


def _swallowed_outside(pager: Pager) -> Iterator[SilentEnd]:
    """A `try` round the whole loop, after which what was gathered so far goes on."""
    tried = pager.loop.region
    if tried.scope is not Scope.TRY or tried.branch is None or tried.leaves is not None:
        return
    gathered = [
        value for value in pager.flow.values[Op.LOOPED] if value.step is pager.loop and value in pager.from_reply
    ]
    goes_on = any(not tried.holds(use.step) for value in gathered for use in uses(value))
    merges = (value for value in pager.flow.values[Op.MERGE] if value.step is tried.branch)
    is_flagged = any(
        one.region.scope is Scope.HANDLER and one.region.branch is tried.branch
        for merge in merges
        for one in merge.inputs
        if one.op is not Op.UNKNOWN
    )
    raised = {test for failure in failures_of(tried.branch) for test in failure.signs}
    for handler in tried.branch.arms[1:]:
        if goes_on and not is_flagged and handler.leaves is None and handler.guards[0].test in raised:
            yield SilentEnd(handler, {handler.guards[0].test: True})


def _failures(pager: Pager) -> Iterator[dict[Value, Any]]:
    """Each way in which the request can fail, as values to suppose."""
    step = pager.page.step
    if step is None:
        return
    found = list(failures_of(step))
    tried = step.region.nearest(Scope.TRY)
    if tried is not None and tried.branch is not None and pager.body.holds(tried):
        found += failures_of(tried.branch)
    yield from ({**failure.signs, **failure.data, **_type_tests(failure.data)} for failure in found)


def _type_tests(data: Mapping[Value, Any]) -> dict[Value, bool]:
    """An error's body is a mapping, and no list."""
    calls = (user for body, known in data.items() if isinstance(known, dict) for user in body.users)
    tests = (call for call in calls if isinstance(call, Call) and call.name == "isinstance")
    return {one.result: one.arguments[-1].name == "dict" for one in tests if one.arguments[-1].name in ("list", "dict")}


def _is_loud(way: Effect, supposition: Supposition) -> bool:
    """Something needs a key that the error's body lacks, and fails before the loop can end."""
    bodies = (value for value, known in supposition.given.items() if isinstance(known, dict))
    fields = (user for body in bodies for user in body.users if isinstance(user, Value) and user.op is Op.FIELD)
    early = (field for field in fields if field.order < way.order or way.name == "condition")
    return any(supposition.reaches(field) and _is_required(field) for field in early)


def _is_required(field: Value) -> bool:
    if field.language == "jq":
        return any(isinstance(user, Value) and user.op is Op.ITEM and user.detail != "optional" for user in field.users)
    return field.span.source.endswith("]")


def _is_new_entry(part: Value, way: Effect) -> bool:
    """As in `errors=[describe(error)]`."""
    return part.op is Op.LIST and bool(part.inputs) and all(map(way.region.holds, part.inputs))


def _is_flagged(pager: Pager, way: Effect) -> bool:
    """The arm that leaves sets a variable of its own, or returns one, which tells this end from the true one."""
    if way.act is Act.RETURN and way.value is not None and way.language == "python":
        parts = way.value.inputs if way.value.op in (Op.LIST, Op.RECORD) else (way.value,)
        return any(part.op in (Op.CONSTANT, Op.TEXT) or _is_new_entry(part, way) for part in parts)
    variables = (one for one in pager.flow.values[Op.LOOPED] if one.step is pager.loop and one.names and one.users)
    set_here = (value for variable in variables for value in variable.inputs if value.region is way.region)
    return any(value.op in (Op.CONSTANT, Op.UNKNOWN, Op.TEXT) and value.constant != "[]" for value in set_here)
