"""What a traced callee amounts to for its caller."""

from __future__ import annotations

from typing import NamedTuple

from lintrules.ir.commands import Callee, Command
from lintrules.ir.graph import Act, Effect, Flow, Op, Value
from lintrules.ir.values import integer_of
from lintrules.knowledge.commands import WORK, Kind, Program

_TELLING: tuple[Kind, ...] = (
    *("check", "deploy", "migrate", "build", "install", "dump", "download", "script", "destroy", "change", "unknown"),
    *("query", "text", "local", "display", "pause", "abort"),
)
_TESTS = (Op.COMPARE, Op.PRESENT, Op.EXISTS)


class Marks(NamedTuple):
    """How long the graph's lists were when a callee started."""

    commands: int
    contexts: int
    exits: int
    assertions: int

    @classmethod
    def of(cls, flow: Flow) -> Marks:
        return cls(len(flow.commands), len(flow.contexts), len(flow.effects[Act.EXIT]), len(flow.effects[Act.ASSERT]))


def summarised(flow: Flow, marks: Marks, ok: Value) -> Callee:
    programs = filter(_is_a_program, flow.commands[marks.commands :])
    work = sorted(programs, key=lambda one: (_TELLING.index(one.facts.kind), one.facts.steady))
    ends = (*flow.effects[Act.EXIT][marks.exits :], *flow.effects[Act.ASSERT][marks.assertions :])
    refuses = any(map(_refuses, ends)) or any(one.facts.asserts for one in work)
    return Callee(work, ok, refuses, not any(context.has_unseen_code for context in flow.contexts[marks.contexts :]))


def facts_of(callee: Callee, named: Kind | None, row: Program) -> Program:
    """`named` is the kind that its name tells. That counts too: `check.sh` is a check though it only runs `grep`."""
    inner = callee.work[0].facts if callee.work else Program("local")
    kinds = [inner.kind, *([named] if named in WORK else [])]
    if callee.refuses or not callee.is_whole:
        kinds.append("script")
    kind = min(kinds, key=_TELLING.index)
    if kind == "query":
        return row._replace(kind=kind, steady=inner.steady or inner.revisions)
    return row._replace(kind="script" if kind == "unknown" else "local" if kind in ("pause", "abort") else kind)


def _is_a_program(command: Command) -> bool:
    """A function and `bash -c` only hold other commands."""
    return command.function is None and not (command.understood and command.facts.like == "shell")


def _refuses(end: Effect) -> bool:
    value = end.value
    if value is None or (end.act is Act.EXIT and value.op is not Op.CODE):
        return value is not None and integer_of(value) != 0
    status = value.inputs[0] if value.op is Op.CODE else value
    return _is_a_test(status)


def _is_a_test(status: Value) -> bool:
    if status.op in (Op.AND, Op.OR, Op.NOT) and status.step is None:
        return any(map(_is_a_test, status.inputs))
    return status.op in _TESTS and status.step is None
