"""Tests of how old a file is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lintrules.analysis.uses import downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Flow, Op, Value
from lintrules.ir.values import path_key

_FIND_AGES = ("-mmin", "-mtime", "-newer", "-newermt", "-cmin", "-ctime")


class AgeTest(NamedTuple):
    """`is_read` if the same code also looks into the file."""

    verdict: Value
    is_read: bool


def age_tests(flow: Flow) -> list[AgeTest]:
    tests = []
    for age, paths in _ages(flow):
        keys = {path_key(path) for path in paths}
        is_read = any(path_key(file.inputs[0]) in keys and file.step is not None for file in flow.values[Op.FILE])
        verdicts = (
            value for value in downstream(age) if value.op in (Op.COMPARE, Op.PRESENT) or value.name in ("-nt", "-ot")
        )
        verdict = next(verdicts, None)
        if verdict is not None:
            tests.append(AgeTest(verdict, is_read))
    return tests


def _ages(flow: Flow) -> Iterator[tuple[Value, list[Value]]]:
    """Each value that depends on a file's age, with the paths that it may be of."""
    for command in flow.commands:
        if command.program in ("find", "stat", "date") and _asks_age(command):
            yield command.reply, list(command.arguments[1:])
    text = flow.fragment.text.content
    if " -nt " in text or " -ot " in text:
        yield from ((value, list(value.inputs)) for value in flow.values[Op.UNKNOWN] if value.name in ("-nt", "-ot"))
    if "mtime" in text:
        for value in (*flow.values[Op.FIELD], *flow.values[Op.CALL]):
            call = value.inputs[0].step if value.name == "st_mtime" else value.step
            if isinstance(call, Call) and (value.name == "st_mtime" or call.method == "getmtime"):
                yield value, list(call.result.inputs)


def _asks_age(command: Command) -> bool:
    if command.program == "find":
        return command.options.has(*_FIND_AGES)
    return (
        "-r" in command.argv
        if command.program == "date"
        else any("%Y" in word or "%m" in word for word in command.argv)
    )
