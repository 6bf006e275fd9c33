"""Whether a write replaces the very thing that could not be read."""

from __future__ import annotations

from lintrules.frontends.http import request_of
from lintrules.frontends.writes import write_of, writes_in
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Value
from lintrules.ir.steps import operands_of
from lintrules.ir.values import FileKey, path_key, upstream


def writes_back(flow: Flow, effect: Effect, read: Effect) -> bool:
    if asked := request_of(read):
        sent = request_of(effect)
        return sent is not None and sent.method == "PUT" and path_key(sent.address) == path_key(asked.address)
    if effect.act is Act.WRITE:
        files = _files_read(read)
        return bool(files) and not files.isdisjoint(_files_replaced(flow, effect))
    write = write_of(effect)
    if write is None or write.careful or write.loss not in ("record", "overwrite"):
        return False
    address = set(map(path_key, _operands(read)))
    return bool(address) and _client(effect) == _client(read) and address <= set(map(path_key, _operands(effect)))


def _files_read(read: Effect) -> set[FileKey]:
    answer = read.result if isinstance(read, Call) else read.output if isinstance(read, Command) else None
    behind = upstream(answer, lambda one: one is answer or one.op is Op.MAP) if answer else ()
    return {path_key(one.inputs[0]) for one in behind if one.op is Op.FILE}


def _files_replaced(flow: Flow, effect: Effect) -> set[FileKey]:
    """The file that was truncated for this write, and the one that it is then moved over."""
    target = path_key(effect.target) if effect.target else None
    writes = writes_in(flow)
    earlier = (one for write in writes if write.effect.order <= effect.order for one in write.targets)
    if target is None or target not in map(path_key, earlier):
        return set()
    moves = (one for one in writes if one.effect.order > effect.order and target in map(path_key, one.sources))
    return {target, *(path_key(one) for move in moves for one in move.targets)}


def _client(step: Effect) -> str:
    return step.program if isinstance(step, Command) else step.name.rpartition(".")[0]


def _operands(step: Effect) -> list[Value]:
    if isinstance(step, Command):
        return [operand.value for operand in step.options.operands]
    return [value for value in operands_of(step) if not isinstance(step, Call) or value is not step.receiver]
