"""Zeros as they are written, and a quick look for the steps that have one near them. A supposition costs more."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from lintrules.analysis.effects import does_nothing
from lintrules.analysis.uses import Role, downstream, role_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Region, Scope, Step, Value
from lintrules.ir.values import plain, upstream
from lintrules.knowledge.measurements import mentions

_ZERO_TEXT = re.compile(r'0(?:\.0+)?|\[\]|\{(?:\s*"\w+"\s*:\s*(?:\[\]|0|""|null)\s*,?)*\}|')
_WORD = re.compile(r"[A-Za-z][\w/-]*")
_MAX_NEAR = 50
_COLLECTIONS = (Op.RECORD, Op.LIST)
_ASKS = ("check", "query", "download")


def is_zero_text(text: str) -> bool:
    """A zero, or JSON with nothing but zeros in it, such as `{"items": []}`."""
    return _ZERO_TEXT.fullmatch(text.strip()) is not None


def zero_of(value: Value) -> Any:
    """What the value is, if it is a zero or an empty container as written; else UNSURE."""
    value = plain(value)
    if value.op is Op.CONSTANT:
        if isinstance(value.constant, str):
            return value.constant if is_zero_text(value.constant) else UNSURE
        return value.constant if type(value.constant) in (int, float) and value.constant == 0 else UNSURE
    if value.op is Op.LIST and not value.inputs:
        return []
    if value.op is Op.RECORD and all(zero_of(entry) is not UNSURE for entry in value.inputs):
        return {key: zero_of(entry) for key, entry in zip(value.keys, value.inputs, strict=True)}
    return UNSURE


def is_placeholder(value: Value) -> bool:
    """None, or one word such as `unknown`."""
    value = plain(value)
    is_a_word = isinstance(value.constant, str) and _WORD.fullmatch(value.constant) is not None
    return value.op is Op.CONSTANT and (is_a_word or (value.constant is None and value.language == "python"))


def is_a_no(value: Value) -> bool:
    """A False from a function that asks whether something is so. "Not healthy" and "not allowed" are cautious."""
    function = value.region.nearest(Scope.FUNCTION) if value.constant is False else None
    if function is None or value.language != "python" or mentions("assurances", function.name):
        return False
    return mentions("predicates", function.name)


def last_entry(value: Value) -> Value:
    """What was last put into a mapping or added to a list; else the value itself."""
    if value.op is Op.RECORD and value.inputs:
        return value.inputs[-1]
    added = value.inputs[-1] if value.op is Op.ARITHMETIC else value
    return added.inputs[-1] if added.op is Op.LIST and added.inputs and added is not value else value


def denial_of(handler: Region) -> Value | None:
    """The False that it returns from a function such as `exists`."""
    way_out, function = handler.leaves, handler.nearest(Scope.FUNCTION)
    if way_out is None or way_out.act is not Act.RETURN or way_out.value is None or function is None:
        return None
    return way_out.value if way_out.value.constant is False and mentions("existence_tests", function.name) else None


def lookup_tables(handler: Region) -> list[Value]:
    """The collections that the loop around it fills from nothing, unless it runs, and in which others are looked up."""
    loop = handler.nearest(Scope.LOOP, Scope.FUNCTION)
    if loop is None or loop.branch is None or (handler.leaves and handler.leaves.act is not Act.CONTINUE):
        return []
    near = (one for one in _near([handler.guards[0].test]) if isinstance(one, Value))
    gathered = [one for one in near if one.op is Op.LOOPED and one.step is loop.branch]
    kept = {made for one in gathered for made in upstream(one) if handler.holds(made) and made.op in _COLLECTIONS}
    return [one for one in gathered if not kept and zero_of(one.inputs[-1]) in ([], {}) and _is_looked_up_in(one)]


def _is_looked_up_in(table: Value) -> bool:
    copies = downstream(table, lambda _, made: made.op in (Op.MAP, Op.MERGE) or made.name in ("|", "+"))
    # A set is made to look things up in, if only by callers elsewhere.
    is_a_set = isinstance(table.inputs[-1].step, Call) and table.inputs[-1].step.name == "set"
    if is_a_set and any(
        role_of(user, one) is Role.RETURNED for one in copies for user in one.users if isinstance(user, Step)
    ):
        return True
    tests = ((copy, user) for copy in copies for user in copy.users if isinstance(user, Value))
    return any(user.name in ("in", "-") and user.inputs[-1] is copy for copy, user in tests)


def candidates(flow: Flow) -> Iterator[Step]:
    """The commands, calls and `try` statements whose failure may become a zero."""
    yield from (command for command in flow.commands if _may_fall_back(flow, command))
    yield from filter(_may_respond, flow.calls)
    for branch in (one for one in flow.branches if one.name == "try" and one.language == "python"):
        fills_a_field = any(isinstance(step, Effect) and step.act is Act.STORE for step in branch.arms[0].body)
        reads_as_absent = fills_a_field or any(denial_of(arm) or lookup_tables(arm) for arm in branch.arms[1:])
        if reads_as_absent or any(map(_gives_zero, _near([handler.guards[0].test for handler in branch.arms[1:]]))):
            yield branch


def _may_fall_back(flow: Flow, command: Command) -> bool:
    if command.function or command.ok.op is Op.CONSTANT or command.facts.kind == "local" or command.language == "plan":
        return False
    is_own = flow.owns(command)
    asks = command.facts.kind in _ASKS
    is_read = any(isinstance(user, Value) for user in (*command.reply.users, *command.output.users))
    starts = [command.ok, command.reply, command.output, *([command.pipeline.ok] if command.pipeline else [])]
    return (asks or is_read) and any(
        _gives_zero(near)
        or (is_read and isinstance(near, Branch) and near.name == "||" and does_nothing(near.arms[0]))
        or (asks and isinstance(near, Value) and near.op is Op.MAP and near.name == "json")
        for near in _near(starts)
        if is_own or flow.owns(near)
    )


def _may_respond(call: Call) -> bool:
    if call.result.op is not Op.CALL or call.function:
        return "return_exceptions" in call.keywords
    readers = [user for user in call.result.users if isinstance(user, Value)]
    is_sent = call.method in ("get", "post", "request") and any(reader.op is not Op.CALL for reader in readers)
    return is_sent or "return_exceptions" in call.keywords or any(reader.name == "status_code" for reader in readers)


def _near(starts: list[Value]) -> list[Value | Step]:
    found: list[Value | Step] = list(dict.fromkeys(starts))
    seen = set(found)
    for one in found:
        if isinstance(one, Value) and one.op not in (Op.TEXT, Op.ENDED) and len(found) < _MAX_NEAR:
            users = [user for user in one.users[:_MAX_NEAR] if user not in seen]
            seen.update(users)
            found += users
    return found


def _is_comparison(near: Value | Step) -> bool:
    return isinstance(near, Value) and near.op is Op.COMPARE


def _gives_zero(near: Value | Step) -> bool:
    if isinstance(near, Branch):
        steps = [step for arm in near.arms for step in arm.body[-2:]] + near.region.body[-2:]
        given = [step.value for step in steps if isinstance(step, Effect) and step.act in (Act.RETURN, Act.PRINT)]
    elif isinstance(near, Value) and near.op in (Op.MERGE, Op.STREAM, Op.FALLBACK):
        inputs = near.inputs[:_MAX_NEAR]
        if any(map(is_a_no, inputs)) or (any(map(is_placeholder, inputs)) and any(map(_is_comparison, _near([near])))):
            return True
        entries = (entry for one in inputs if one.op is Op.RECORD for entry in one.inputs)
        given = [*map(last_entry, inputs), *entries]
    else:
        return False
    return any(value is not None and zero_of(value) is not UNSURE for value in given)
