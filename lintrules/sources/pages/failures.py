"""What a paging loop does when a request fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lintrules.analysis.loops import tests_before
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, Failed
from lintrules.ir.graph import Act, Call, Effect, Op, Placed, Region, Scope, Value
from lintrules.knowledge import paging
from lintrules.sources.pages.page import code_of
from lintrules.sources.pages.pagers import Pager

_ERROR_BODY = {"message": "Server Error"}
_SAME_REPLY = (Op.MAP, Op.FILE, Op.MERGE, Op.FALLBACK, Op.CALL)
_STATUS_FIELDS: dict[str, Any] = {"status_code": 500, "status": 500, "ok": False, "is_success": False, "is_error": True}


class SilentEnd(NamedTuple):
    """If `given` holds, `test` ends the loop."""

    test: Placed
    given: Mapping[Value, Any]


def error_ends(pager: Pager) -> Iterator[SilentEnd]:
    for given in _failures(pager):
        supposition = Supposition(given)
        end = _way_taken(pager, supposition) or _way_taken(pager, _next_round(pager, supposition))
        if end is not None and not _is_loud(end[0], supposition) and not _is_flagged(pager, end[0]):
            way, test = end
            yield SilentEnd(way if test.op is Op.RAISED else test, given)
    yield from _swallowed_outside(pager)


def _way_taken(pager: Pager, supposition: Supposition) -> tuple[Effect, Value] | None:
    for way in pager.ways_out:
        tests = [test for test in tests_before(way.region, pager.body) if test in supposition.affected]
        if tests and supposition.runs(way.region, pager.body) is True and supposition.reaches(way):
            return way, tests[0]
    return None


def _next_round(pager: Pager, supposition: Supposition) -> Supposition:
    """The top of the loop, with the variables that the failed round left."""
    heads = (head for head in pager.flow.values[Op.CARRIED] if head.step is pager.loop)
    left = {
        head: supposition.value(update)
        for head in heads
        for update in head.inputs[1:]
        if update in supposition.affected and supposition.reaches(update)
    }
    return Supposition({head: known for head, known in left.items() if known is not UNSURE})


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
    for handler in tried.branch.arms[1:]:
        if goes_on and not is_flagged and handler.leaves is None and _catches_failure(handler):
            yield SilentEnd(handler, {handler.guards[0].test: True})


def _catches_failure(handler: Region) -> bool:
    caught = handler.guards[0].test.keys
    return not caught or any(word in (name or "") for name in caught for word in paging.http("failures"))


def _failures(pager: Pager) -> Iterator[dict[Value, Any]]:
    """Each way in which the request can fail, as values to suppose."""
    step, reply = pager.page.step, pager.page.replies[0]
    if _is_raised_again(reply, pager.body):
        return
    if isinstance(step, Command):
        if (flags := pager.page.client.fail_flags) and not step.options.has(*flags):
            codes = (value for value in pager.flow.values[Op.OUTPUT] if value.step is step and value is not reply)
            yield _error_reply(reply) | dict.fromkeys(codes, "500")
        else:
            yield {step.ok: Failed(1), reply: ""}
    elif isinstance(step, Call) and pager.page.url and not _raises_by_itself(step):
        yield _error_reply(reply)
    tried = reply.region.nearest(Scope.TRY)
    if tried is not None and tried.branch is not None and pager.body.holds(tried):
        yield from ({handler.guards[0].test: True} for handler in tried.branch.arms[1:] if _catches_failure(handler))


def _raises_by_itself(request: Call) -> bool:
    """`urlopen` does, and so does a client that is set up to check every status."""
    return request.name.endswith("urlopen") or paging.says("checks-every-status", code_of(request))


def _is_raised_again(reply: Value, body: Region) -> bool:
    """A wrapper checks the status, and turns every failure into an exception of its own."""
    tried = reply.region.nearest(Scope.TRY)
    if tried is None or tried.branch is None:
        return False
    is_checked = any(isinstance(user, Call) and user.method == "raise_for_status" for user in reply.users)
    ends = [handler.leaves for handler in tried.branch.arms[1:]]
    is_caught_outside = any(region.scope is Scope.TRY and body.holds(region) for region in tried.region.outward())
    return is_checked and not is_caught_outside and all(end and end.act is Act.RAISE for end in ends)


def _error_reply(reply: Value) -> dict[Value, Any]:
    given: dict[Value, Any] = {}
    for value in downstream(reply, lambda used, made: made.op in _SAME_REPLY and made.name != "jq"):
        if value.op is Op.MAP and value.name == "json":
            given[value] = _ERROR_BODY
        for user in value.users:
            if isinstance(user, Value) and user.op is Op.FIELD and user.name in _STATUS_FIELDS:
                given[user] = _STATUS_FIELDS[user.name]
            elif isinstance(user, Call) and user.name == "isinstance" and user.arguments[-1].name in ("list", "dict"):
                given[user.result] = user.arguments[-1].name == "dict"
    return given


def _is_loud(way: Effect, supposition: Supposition) -> bool:
    """Something needs a key that the error's body lacks, and fails before the loop can end."""
    bodies = (value for value, known in supposition.given.items() if known is _ERROR_BODY)
    fields = (user for body in bodies for user in body.users if isinstance(user, Value) and user.op is Op.FIELD)
    early = (field for field in fields if field.order < way.order or way.name == "condition")
    return any(supposition.reaches(field) and _is_required(field) for field in early)


def _is_required(field: Value) -> bool:
    if field.language == "jq":
        return any(isinstance(user, Value) and user.op is Op.ITEM and user.detail != "optional" for user in field.users)
    return field.span.source.endswith("]")


def _is_flagged(pager: Pager, way: Effect) -> bool:
    """The arm that leaves sets a variable of its own, or returns one, which tells this end from the true one."""
    if way.act is Act.RETURN and way.value is not None and way.language == "python":
        parts = way.value.inputs if way.value.op in (Op.LIST, Op.RECORD) else (way.value,)
        return any(part.op in (Op.CONSTANT, Op.TEXT) for part in parts)
    variables = (one for one in pager.flow.values[Op.LOOPED] if one.step is pager.loop and one.names and one.users)
    set_here = (value for variable in variables for value in variable.inputs if value.region is way.region)
    return any(value.op in (Op.CONSTANT, Op.UNKNOWN, Op.TEXT) and value.constant != "[]" for value in set_here)
