"""Zeros as they are written, and a quick look for the steps that have one near them.

A supposition is costly, and so is importing the rest of this package: both wait until this finds something.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Region, Step, Value
from lintrules.ir.values import plain

AnyStep = TypeVar("AnyStep", bound=Step)

_ZERO_TEXTS = ("0", "0.0", "0.00", "", "[]", "{}")
_EMPTY_REPLY = r'\{(?:\s*"\w+"\s*:\s*(?:\[\]|0|""|null)\s*,?)+\}'

_MAX_LOOKED_AT = 50
_MAX_CHOICES = 6
_MAX_TRACES = 3
"""A function is traced once for each call. The first few say what there is to say."""
_ASKS = ("check", "query", "download")
_MAY_FAIL = ("script", "unknown", "text", "display")


def is_zero_text(text: str) -> bool:
    """A zero, or JSON with nothing but zeros in it, such as `{"items": []}`."""
    text = text.strip()
    return text in _ZERO_TEXTS or (text.startswith('{"') and re.fullmatch(_EMPTY_REPLY, text) is not None)


def zero_of(value: Value) -> Any:
    """What the value is, if it is a zero or an empty container as written; else UNSURE."""
    value = plain(value)
    if value.op is Op.CONSTANT:
        if isinstance(value.constant, str):
            return value.constant if is_zero_text(value.constant) else UNSURE
        return value.constant if type(value.constant) in (int, float) and value.constant == 0 else UNSURE
    if value.op in (Op.LIST, Op.RECORD) and not value.inputs:
        return [] if value.op is Op.LIST else {}
    if value.op is Op.RECORD and all(zero_of(entry) is not UNSURE for entry in value.inputs):
        return {key: zero_of(entry) for key, entry in zip(value.keys, value.inputs, strict=True)}
    return UNSURE


def does_nothing(arm: Region) -> bool:
    first = arm.body[0] if len(arm.body) == 1 else None
    return isinstance(first, Command) and first.program in ("true", ":")


def candidates(flow: Flow) -> Iterator[Step]:
    """The commands, calls and `try` statements whose failure may become a zero."""
    asking = [command for command in flow.commands if command.facts.kind in _ASKS]
    others = _first_traces(command for command in flow.commands if command.facts.kind in _MAY_FAIL)
    yield from _first_traces(filter(_may_fall_back, (*asking, *others)))
    yield from _first_traces(call for call in flow.calls if _may_respond(call) or gathers_errors(call))
    yield from _first_traces(branch for branch in flow.branches if branch.name == "try" and _may_swallow(branch))


def _first_traces(steps: Iterable[AnyStep]) -> Iterator[AnyStep]:
    traces: Counter[int] = Counter()
    for step in steps:
        traces[id(step.node)] += 1
        if traces[id(step.node)] <= _MAX_TRACES:
            yield step


def _may_fall_back(command: Command) -> bool:
    if command.function or command.ok.op is Op.CONSTANT:
        return False
    starts = [command.ok, command.reply, command.output, *([command.pipeline.ok] if command.pipeline else [])]
    asks = command.facts.kind in _ASKS
    is_read = any(isinstance(user, Value) for user in (*command.reply.users, *command.output.users))
    if not asks and not is_read:
        return False
    for near in _near(starts):
        is_echoed = isinstance(near, Value) and near.op is Op.STREAM and command.output in near.inputs
        if _gives_zero(near, or_empty=is_echoed or (asks and not command.facts.steady)):
            return True
        if isinstance(near, Branch) and near.name == "||" and is_read and does_nothing(near.arms[0]):
            return True
        if asks and isinstance(near, Value) and near.op is Op.MAP and near.name == "json":
            return True
    return False


def _may_respond(call: Call) -> bool:
    if call.result.op is not Op.CALL or call.function:
        return False
    readers = [user for user in call.result.users if isinstance(user, Value)]
    is_sent = call.method in ("get", "post", "request") and any(reader.op is not Op.CALL for reader in readers)
    return is_sent or any(reader.name == "status_code" for reader in readers)


def gathers_errors(call: Call) -> bool:
    given = call.keywords.get("return_exceptions")
    return given is not None and given.constant is True and call.name == "asyncio.gather"


def _may_swallow(branch: Branch) -> bool:
    raised = [handler.guards[0].test for handler in branch.arms[1:] if handler.guards]
    return branch.language == "python" and any(_gives_zero(near, or_empty=True) for near in _near(raised))


def _near(starts: list[Value]) -> list[Value | Step]:
    found: list[Value | Step] = list(dict.fromkeys(starts))
    seen = set(found)
    for one in found:
        if isinstance(one, Value) and one.op is not Op.TEXT and len(found) < _MAX_LOOKED_AT:
            users = [user for user in one.users[:_MAX_LOOKED_AT] if user not in seen and not _is_wide(user)]
            seen.update(users)
            found += users
    return found


def _is_wide(user: Value | Step) -> bool:
    """A shell variable that is set in many places has a zero among them for reasons of its own."""
    return isinstance(user, Value) and len(user.arms) > _MAX_CHOICES and user.language == "shell"


def _last_entry(value: Value) -> Value:
    """What was last put into a mapping or added to a list; else the value itself."""
    if value.op is Op.RECORD and value.inputs:
        return value.inputs[-1]
    added = value.inputs[-1] if value.op is Op.ARITHMETIC else value
    return added.inputs[-1] if added.op is Op.LIST and added.inputs and added is not value else value


def _gives_zero(near: Value | Step, *, or_empty: bool) -> bool:
    if isinstance(near, Branch):
        steps = [step for arm in near.arms for step in arm.body[-2:]] + near.region.body[-2:]
        gives = Act.RETURN if near.language == "python" else Act.PRINT
        given = [step.value for step in steps if isinstance(step, Effect) and step.act in (gives, Act.PRINT)]
    elif isinstance(near, Value) and near.op in (Op.MERGE, Op.STREAM, Op.FALLBACK):
        given = [_last_entry(one) for one in near.inputs[:_MAX_LOOKED_AT]]
    else:
        return False
    zeros = (zero_of(value) for value in given if value is not None)
    return any(zero is not UNSURE and (or_empty or zero != "") for zero in zeros)
