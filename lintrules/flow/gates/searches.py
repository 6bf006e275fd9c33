"""Commands that look through files for something: `grep`, `cat | grep`, and `find` with or without a grep after it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from lintrules.analysis.uses import as_data, downstream
from lintrules.flow.gates.verdicts import Given
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow, Op, Value
from lintrules.sources.files import greps
from lintrules.sources.files.coverage import Reach
from lintrules.sources.files.paths import covered_by, listed_by, read_by

_A_MATCH = "1\n"
"""It reads as a count too."""
_PASS_MATCHES_ON = (Op.FILTER, Op.MAP, Op.CUT, Op.COUNT, Op.FILE)
_NARROW = (Op.FILTER, Op.COUNT, Op.CUT, Op.ARITHMETIC)


class Search(NamedTuple):
    """`command` opens the `paths`. `results` are the values that hold what is found."""

    command: Command
    paths: Sequence[Value]
    results: Sequence[Value]

    @property
    def finding(self) -> Given:
        """It finds something, and the filters after it let that through."""
        given: dict[Value, Any] = {value: 1 if value.op is Op.COUNT else _A_MATCH for value in self.results}
        return given | {self.command.ok: True}

    def finding_nothing(self, status: int) -> Given:
        given: dict[Value, Any] = {value: "" for value in self.results if value.op is not Op.COUNT}
        if status > 1:
            given[self.command.output] = ""
        return given | {self.command.ok: Failed(status) if status else True}


def searches_in(flow: Flow) -> Iterator[Search]:
    for command in flow.commands:
        paths = _paths_opened(command)
        # A path that a listing gave is there.
        if paths and not any(path.op is Op.ITEM and path.inputs[0].op is not Op.LIST for path in paths):
            found = downstream(command.reply, _passes_matches_on)
            results = [one for one in found if one is command.reply or one.op in _NARROW]
            results += [one for one in found if one.op is Op.MAP and one.name in ("text", "unique")]
            if command.program != "cat" or any(one.name == "grep" for one in results):
                yield Search(command, paths, results)


def searched_by(flow: Flow, search: Search) -> list[Reach]:
    command = search.command
    if command.facts.like == "grep":
        return [reach for file in greps.files_read(command) for reach in read_by(flow, file).reaches]
    reads_files = any(one.op is Op.ITEM for one in downstream(command.reply, _passes_matches_on))
    if command.program == "find" and reads_files:
        return listed_by(flow, command) or []
    return [reach for path in search.paths for reach in covered_by(flow, path, command).reaches]


def _paths_opened(command: Command) -> list[Value]:
    if command.program == "find":
        count = len(list(takewhile(lambda word: not word.startswith(("-", "(", "!")), command.argv[1:])))
        return list(command.arguments[1 : count + 1])
    if command.reply.op not in (Op.FILTER, Op.MAP) or (command.facts.like != "grep" and command.program != "cat"):
        return []
    files = greps.files_read(command)
    return [] if any(len(file.inputs) > 1 for file in files) else [file.inputs[0] for file in files]


def _passes_matches_on(used: Value, made: Value) -> bool:
    if made.op is Op.ITEM:
        return any(isinstance(user, Command) and user.wrappers and user.facts.like == "grep" for user in made.users)
    if made.op is Op.ARITHMETIC:
        # `comm -23` keeps the matches that are not in a list of allowed ones.
        return isinstance(made.step, Command) and made.name == "-" and used is made.inputs[0]
    return made.op in _PASS_MATCHES_ON and (used.op is Op.ITEM or as_data(used, made))
