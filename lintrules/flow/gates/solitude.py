"""Does a comparison stand alone? Among other checks of the same inputs, it seldom is the one that has to notice."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence

from lintrules.flow.gates.gaps import Gap, belongs_to_reader
from lintrules.flow.gates.verdicts import objects
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Flow, Op, Value
from lintrules.ir.values import known_text, parts_of, path_key, upstream

_PATH = r"[\w./-]*\w[./]\w[\w./-]*"


def has_inputs_vouched_for(flow: Flow, comparison: Value, gaps: Sequence[Gap]) -> bool:
    """Earlier code has tested or used what a side is read from, and would have met its absence first."""
    own = set(upstream(comparison))
    inputs = {key for gap in gaps for key in _inputs_of(gap)}
    if not inputs.isdisjoint(_met_before(flow, comparison, own)) or any(_embeds_tested_path(flow, gap) for gap in gaps):
        return True
    return any(_is_fed_tested_text(gap) or _is_of_used_record(gap.origin, own) for gap in gaps)


def is_last_word(flow: Flow, comparison: Value, announcement: Effect) -> bool:
    """No other check comes between the two, so what is announced is the result of this comparison."""
    between = (one for one in flow.branches if comparison.order < one.order < announcement.order)
    checks = [one for one in between if any(objects(effect) for arm in one.arms for effect in arm.effects())]
    tests = ([guard.test for arm in check.arms for guard in arm.guards] for check in checks)
    return all(any(comparison in upstream(test) for test in each) for each in tests)


def is_only_use_of_record(field: Value) -> bool:
    """Code that reads more of a record, or has handed it to a call, has mostly settled its shape out of sight."""
    users = field.inputs[0].users
    is_handed_on = any(isinstance(one, Call) and one.order < field.order and not one.understood for one in users)
    return not is_handed_on and all(
        one.name == field.name for one in users if isinstance(one, Value) and one.op is Op.FIELD
    )


def _inputs_of(gap: Gap) -> Iterator[Hashable]:
    yield from (path_key(file.inputs[0]) for file in gap.files)
    if gap.cause == "failed" and isinstance(gap.origin.step, Command):
        yield from _operands(gap.origin.step)


def _operands(command: Command) -> Iterator[Hashable]:
    """The arguments that may name a file or a server."""
    for word in command.arguments[1:]:
        text = known_text(word)
        if text is None or re.fullmatch(_PATH, text):
            yield path_key(word)


def _met_before(flow: Flow, comparison: Value, own: set[Value]) -> Iterator[Hashable]:
    for value in (*flow.values[Op.EXISTS], *flow.values[Op.FILE]):
        if value.order < comparison.order and value not in own and not belongs_to_reader(value, comparison):
            yield path_key(value.inputs[0])
    steps = {value.step for value in own}
    for command in flow.commands:
        is_other = command.order < comparison.order and command not in steps and command.function is None
        if is_other and command.facts.kind not in ("local", "display"):
            yield from _operands(command)


def _embeds_tested_path(flow: Flow, gap: Gap) -> bool:
    """The path is part of an argument, as in a program given to `python -c`."""
    command = gap.origin.step
    if gap.cause != "failed" or not isinstance(command, Command):
        return False
    tests = (one for one in flow.values[Op.EXISTS] if one.name == "file" and one.order < command.order)
    given = {part for word in command.arguments[1:] for part in parts_of(word)}
    return any(given.issuperset(parts_of(test.inputs[0])) for test in tests)


def _is_fed_tested_text(gap: Gap) -> bool:
    """The command that would have to fail only converts a text which was found not to be empty."""
    command = gap.origin.step
    if gap.cause != "failed" or not isinstance(command, Command) or command.stdin is None:
        return False
    fed = upstream(command.stdin, lambda one: one.op in (Op.TEXT, Op.STREAM, Op.MAP))
    tests = (user for value in fed for user in value.users if isinstance(user, Value) and user.op is Op.PRESENT)
    return any(test.step is None and test.order < command.order for test in tests)


def _is_of_used_record(field: Value, own: set[Value]) -> bool:
    """Another of its fields has been compared already, so the record is not one that came back empty."""
    if field.op is not Op.FIELD or field.language != "python":
        return False
    others = (one for one in field.inputs[0].users if isinstance(one, Value) and one.op is Op.FIELD)
    earlier = (one for one in others if one.order < field.order and one not in own)
    return any(isinstance(user, Value) and user.op is Op.COMPARE for one in earlier for user in one.users)
