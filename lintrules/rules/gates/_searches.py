"""vacuous-pass: a search for something forbidden, in files that are not there."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from lintrules.analysis.supposition import Supposition
from lintrules.flow.gates.searches import Search, searched_by, searches_in
from lintrules.flow.gates.tree import (
    Standing,
    described,
    existence_tests,
    fixed_part,
    is_tested_by_earlier_step,
    needing,
    standing_of,
)
from lintrules.flow.gates.verdicts import Gate, gate_between, is_in_test, objection, shown
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow, Op
from lintrules.ir.values import path_key
from lintrules.rules.gates._marks import gate_marks, result_of
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files import greps
from lintrules.sources.files.coverage import Reach
from lintrules.sources.files.paths import texts_of

_SYSTEM_FOLDERS = ("/etc/", "/proc/", "/sys/")
"""A file that is missing there is an answer in itself."""


def faults(flow: Flow) -> Iterator[Fault]:
    for search in searches_in(flow):
        found = Supposition(search.finding)
        is_ban = objection(flow, found) is not None
        if is_ban and not needing(flow, search.paths, search.command) and (fault := _fault(flow, search, found)):
            yield fault


def _fault(flow: Flow, search: Search, found: Supposition) -> Fault | None:
    command = search.command
    reaches = searched_by(flow, search)
    standing = standing_of(flow, reaches, command)
    gone = [one for one in reaches if standing_of(flow, [Reach(one.glob)], command) is Standing.ABSENT]
    if _is_tested_first(flow, search, standing):
        return None
    if standing is not Standing.PRESENT:
        is_error = standing is not Standing.ABSENT or bool(gone)
        passing = search.finding_nothing(_status(command, is_error=is_error))
    elif (
        gone and command.facts.like == "grep" and command.program != "git" and not command.options.has("-q", "--quiet")
    ):
        # Without -q, one missing path gives exit 2 even when another file matches.
        passing = {**search.finding, command.ok: Failed(2)}
    else:
        return None
    gate = gate_between(flow, Supposition(passing), found)
    is_certain = standing in (Standing.ABSENT, Standing.PRESENT)
    if gate is None or not gate.stops or not (is_certain or _is_suspect(flow, command, gate, standing)):
        return None
    is_subtracted = any(one.op is Op.ARITHMETIC for one in search.results)
    return Fault(
        Mark(command.span, "searches nothing" if standing is Standing.ABSENT else "fails on a missing path"),
        _message(command, standing, gone or reaches, gate),
        _repair(command, gone or reaches, is_certain),
        gate_marks(flow, gate),
        strict=is_subtracted or (standing is Standing.UNKNOWN and not _is_confident(flow, command, reaches, gate)),
    )


def _is_tested_first(flow: Flow, search: Search, standing: Standing) -> bool:
    """A test that only passes over a folder does not count, once that folder is gone."""
    command = search.command
    paths = [text for path in search.paths for text in texts_of(path)]
    if all(path.startswith(_SYSTEM_FOLDERS) for path in paths) or is_tested_by_earlier_step(flow, paths):
        return True
    tests = existence_tests(flow, paths, command)
    if not tests or standing is not Standing.ABSENT or not _is_of_folder(command):
        return bool(tests)
    return objection(flow, Supposition(dict.fromkeys(tests, False))) is not None


def _status(command: Command, *, is_error: bool) -> int:
    """Its exit code when a path is missing, or else when there is no file to read."""
    if command.facts.like != "grep":
        return int(is_error)
    return 2 if is_error and command.program != "git" else 1


def _is_of_folder(command: Command) -> bool:
    if command.facts.like != "grep":
        return command.program == "find" and command.argv[1] != "."
    patterns = 0 if command.options.has("-e", "--regexp", "-f", "--file") else 1
    return greps.recurses(command) and any(one.text != "." for one in command.options.operands[patterns:])


def _is_suspect(flow: Flow, command: Command, gate: Gate, standing: Standing) -> bool:
    """With no word from the tree, only a search of a folder, or one that hides its error or boasts, is worth a look."""
    if command.facts.like != "grep":
        return standing is Standing.UNSEEN and gate.announcement is not None
    is_of_many = _is_of_folder(command) or any(word.op is Op.PATHS for word in command.arguments)
    return is_of_many or (not is_in_test(flow, command) and (_hides_error(command) or gate.announcement is not None))


def _is_confident(flow: Flow, command: Command, reaches: Sequence[Reach], gate: Gate) -> bool:
    """The path is written out, and the code hides the one sign that it is wrong, or calls the whole folder clean."""
    is_sure = _hides_error(command) or (_is_of_folder(command) and gate.announcement is not None)
    is_sure = is_sure and (_is_of_folder(command) or not _is_used_later(flow, command))
    return is_sure and all(reach.known for reach in reaches) and not is_in_test(flow, command)


def _is_used_later(flow: Flow, command: Command) -> bool:
    """A later program is given the same file, and will probably refuse a missing one."""
    paths = {path_key(file.inputs[0]) for file in greps.files_read(command)}
    later = (one for one in flow.commands if one.order > command.order and not one.understood)
    return any(path_key(word) in paths for one in later if one.program != "rm" for word in one.arguments)


def _hides_error(command: Command) -> bool:
    return command.stderr == "hidden" or command.options.has("-s", "--no-messages")


def _message(command: Command, standing: Standing, reaches: Sequence[Reach], gate: Gate) -> str:
    if standing not in (Standing.ABSENT, Standing.PRESENT):
        return f"if the path is missing, {command.title} fails as if nothing had matched, and {result_of(gate)}"
    effect = (
        f"{command.title} exits 2 even when it finds a match,"
        if standing is Standing.PRESENT
        else "nothing is searched"
    )
    return f"the project has no `{shown(described(reaches))}`, so {effect} and {result_of(gate)}"


def _repair(command: Command, reaches: Sequence[Reach], is_certain: bool) -> str:
    start = "correct the path, and " if is_certain else ""
    if command.shell is None:
        return f"{start}raise unless the path exists"
    named = shown(fixed_part(reaches[0].glob)) if reaches and reaches[0].known else "…"
    path = '"$path"' if "…" in named else shlex.quote(named)  # A shortened path would not run.
    return f"{start}test it first with `test -e {path} || exit 2`"
