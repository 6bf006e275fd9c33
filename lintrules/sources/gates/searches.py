"""Searches of files that may not be there: `grep`, `cat | grep`, and `find` with or without a grep after it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from lintrules.analysis.hazard import Passes
from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow, Op, Value
from lintrules.ir.values import likely_text
from lintrules.sources.checks.purposes import is_meant_as_a_check
from lintrules.sources.commands import first_traces
from lintrules.sources.files import greps
from lintrules.sources.files.coverage import Reach
from lintrules.sources.files.paths import covered_by, listed_by, read_by
from lintrules.sources.gates.absence import Paths, Standing, signs_of_absence, standing_of
from lintrules.tuples import NamedTuple

_A_MATCH = "1\n"
"""It reads as a count too."""
_NARROW = (Op.FILTER, Op.COUNT, Op.CUT, Op.ARITHMETIC)


class Search(NamedTuple):
    command: Command
    paths: Paths
    scenario: Passes


def blind_searches(flow: Flow) -> Iterator[Search]:
    for command in first_traces(filter(flow.owns, flow.commands), lambda command: command.node):
        paths = _paths_opened(command)
        found = list(downstream(command.reply, _passes_matches_on)) if paths else []
        if not any(one.name == "grep" for one in found) or not any(map(_is_tested, found)):
            continue
        reaches = _searched(flow, command, paths, found)
        standing = standing_of(flow, reaches, command)
        if standing is Standing.PRESENT or (standing is Standing.UNKNOWN and not _may_miss_unseen(command)):
            continue
        if standing is not Standing.ABSENT and not is_meant_as_a_check(command):
            continue  # Other code takes a missing file for an answer.
        results = [one for one in found if one is command.reply or one.op in _NARROW or one.name in ("text", "unique")]
        finding: dict[Value, Any] = {one: 1 if one.op is Op.COUNT else _A_MATCH for one in results}
        given: dict[Value, Any] = {one: "" for one in results if one.op is not Op.COUNT}
        # Where the folders are there and only hold no such file, nothing fails.
        is_error = standing_of(flow, [Reach(one.glob) for one in reaches], command) is not Standing.PRESENT
        is_error = is_error and not any(one.glob.startswith("**") for one in reaches)
        given[command.ok] = Failed(1 + is_error) if command.facts.like == "grep" else not is_error
        signs = signs_of_absence(flow, paths, command) if is_error else {}
        yield Search(command, Paths(reaches, standing), Passes(given, finding | {command.ok: True}, signs))


def _is_tested(found: Value) -> bool:
    tests = (user for user in found.users if isinstance(user, Value) and user.op in (Op.PRESENT, Op.COMPARE, Op.NOT))
    return next(tests, None) is not None or found.language == "python"


def _may_miss_unseen(command: Command) -> bool:
    """It is of a whole folder, or hides the one sign that its file is missing."""
    is_hidden = command.stderr == "hidden" or command.options.has("-s", "--no-messages")
    return is_hidden or command.facts.like == "find" or greps.recurses(command)


def _paths_opened(command: Command) -> list[Value]:
    """None that a listing gave or this code wrote. Nor one of the machine's own, whose absence is an answer."""
    if command.facts.like == "find":
        count = len(list(takewhile(lambda word: not word.startswith(("-", "(", "!")), command.argv[1:])))
        paths = list(command.arguments[1 : count + 1])
    elif command.facts.like in ("grep", "cat") and command.reply.op in (Op.FILTER, Op.MAP):
        files = greps.files_read(command)
        paths = [] if any(len(file.inputs) > 1 for file in files) else [file.inputs[0] for file in files]
    else:
        return []
    is_listed = any(path.op is Op.ITEM and path.inputs[0].op is not Op.LIST for path in paths)
    return [] if is_listed or any(likely_text(path).startswith(("/", "~")) for path in paths) else paths


def _searched(flow: Flow, command: Command, paths: Sequence[Value], found: Sequence[Value]) -> list[Reach]:
    if command.facts.like == "grep":
        return [reach for file in greps.files_read(command) for reach in read_by(flow, file).reaches]
    if command.facts.like == "find" and any(one.op is Op.ITEM for one in found):
        return listed_by(flow, command) or []
    return [reach for path in paths for reach in covered_by(flow, path, command).reaches]


def _passes_matches_on(used: Value, made: Value) -> bool:
    if made.op is Op.ITEM:
        return any(isinstance(user, Command) and user.wrappers and user.facts.like == "grep" for user in made.users)
    if made.op is Op.ARITHMETIC:
        # `comm -23` keeps the matches that are not in a list of allowed ones.
        return isinstance(made.step, Command) and made.name == "-" and used is made.inputs[0]
    return made.op in (*_NARROW, Op.MAP, Op.FILE, Op.STREAM) and (used.op is Op.ITEM or as_data(used, made))
