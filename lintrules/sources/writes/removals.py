"""What takes a thing away: a delete, a key dropped from a catalogue that is saved, or advice to delete."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from lintrules.analysis.effects import kind_of
from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Value
from lintrules.ir.steps import line_of, operands_of
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import Programs
from lintrules.knowledge.writes import REMOVALS, suggests
from lintrules.sources.writes.places import spelling
from lintrules.tuples import NamedTuple


class Removal(NamedTuple):
    """`things` say what goes, but a `rewrite` is given what stays."""

    kind: Literal["delete", "key", "rewrite", "advice"]
    effect: Effect
    things: Sequence[Value]


def removals_in(flow: Flow) -> Iterator[Removal]:
    """Deletes come before advice."""
    runs: list[Command | Call] = [*flow.commands, *flow.calls]
    yield from (Removal("delete", run, operands_of(run)) for run in runs if not run.function and _deletes(flow, run))
    saves = [effect for effect in flow.effects[Act.WRITE] if effect.value is not None]
    yield from (key for key in _keys_dropped(flow) if any(save.order > key.effect.order for save in saves))
    for effect in saves:
        if effect.value is not None and effect.language == "python" and _was_read(flow, effect):
            yield Removal("rewrite", effect, [effect.value])
    for effect in (*flow.effects[Act.PRINT], *flow.effects[Act.RAISE], *saves):
        if effect.value is not None and _advises_deleting(text_of(effect.value)):
            yield Removal("advice", effect, [effect.value])


def _deletes(flow: Flow, run: Command | Call) -> bool:
    write = write_of(run)
    if isinstance(run, Command) and ((write is not None and write.loss == "edit") or run.facts.like == "jq"):
        return suggests("deleting_edit", line_of(run))
    if write is not None:
        return write.loss in REMOVALS and "--dry" not in line_of(run)
    if suggests("refused_in_use", line_of(run)):
        return False
    if isinstance(run, Command) and run.facts.kind == "unknown":
        return _is_told_to_delete(flow, run)
    return kind_of(flow, run) == "destroy" and not (isinstance(run, Call) and run.method == "remove")


def _is_told_to_delete(flow: Flow, command: Command) -> bool:
    """A program that no table knows, with a word such as `delete_queue` or `--delete` among its arguments."""
    words = [word for word in command.argv[1:] if re.fullmatch(r"[A-Za-z_-]+", word)]
    kinds = filter(None, map(flow.knowledge.index(Programs).kind_of_name, words))
    return (
        next(kinds, None) == "destroy"
        and not suggests("function_name", command.program)
        and "--dry" not in line_of(command)
    )


def _keys_dropped(flow: Flow) -> Iterator[Removal]:
    for effect in flow.effects[Act.STORE]:
        if effect.name == "del" and effect.value is not None:
            yield Removal("key", effect, [effect.value])
    for call in flow.calls:
        if call.method in ("pop", "remove") and call.receiver is not None and call.arguments:
            yield Removal("key", call, call.arguments[:1])


def _was_read(flow: Flow, save: Effect) -> bool:
    places = (spelling(file.inputs[0]) for file in flow.values[Op.FILE] if file.order < save.order)
    return save.target is not None and spelling(save.target) in places


def _advises_deleting(text: str) -> bool:
    """It gives the command, or calls the thing unused. Other advice to delete is mostly about a line of a list."""
    is_of_the_unused = suggests("unused", text) or suggests("needless", text)
    return (
        is_of_the_unused
        and suggests("delete_advice", text)
        and not suggests("hedge", text)
        and not suggests("exemption", text)
    )
