"""Finds the write that stores a stand-in over the very thing that could not be read."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.uses import as_data, uses
from lintrules.flow.claims import Claim, Stake
from lintrules.frontends.http import request_of
from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Op, Value
from lintrules.ir.values import path_key


def write_backs(read: Effect, zero: Value) -> Iterator[Claim]:
    for use in uses(zero, _as_content):
        if isinstance(use.step, Effect) and _replaces(use.step, read):
            yield Claim(Stake.OVERWRITE, use.path[-1], use.step)


def _as_content(used: Value, made: Value) -> bool:
    """It may be serialised on the way, by a library or by jq."""
    return as_data(used, made) or (made.op is Op.CALL and used in made.inputs)


def _replaces(step: Effect, read: Effect) -> bool:
    if asked := request_of(read):
        sent = request_of(step)
        return sent is not None and sent.method == "PUT" and path_key(sent.address) == path_key(asked.address)
    write = write_of(step)
    if write is None or write.careful or write.loss not in ("record", "overwrite"):
        return False
    address = set(map(path_key, _operands(read)))
    return bool(address) and _client(step) == _client(read) and address <= set(map(path_key, _operands(step)))


def _client(step: Effect) -> str:
    return step.program if isinstance(step, Command) else step.name.rpartition(".")[0]


def _operands(step: Effect) -> list[Value]:
    if isinstance(step, Call):
        return [*step.arguments, *step.keywords.values()]
    return [operand.value for operand in step.options.operands] if isinstance(step, Command) else []
