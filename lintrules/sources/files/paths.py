"""Which of the project's files does a value or a command cover?"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Flow, Guard, Op, Placed, Value
from lintrules.ir.values import likely_text, parts_of, plain
from lintrules.sources.conditions import guards_on
from lintrules.sources.files import greps, path_tests
from lintrules.sources.files.coverage import Coverage, Reach, name_matches, reaches_of
from lintrules.sources.files.find import found_by
from lintrules.sources.patterns.search import Sieve
from lintrules.text import HOLE

_MAX_TEXTS = 32
_MAX_VALUES = 300
_CHOICES = (Op.MERGE, Op.LOOPED, Op.CARRIED, Op.STREAM, Op.LIST, Op.FALLBACK)
_KEEPS_PATHS = ("captured", "line", "same", "strip", "lines", "split", "sort", "unique")


def covered_by(flow: Flow, path: Value, reader: Placed, *, deep: bool = False) -> Coverage:
    """The files that `path` names where `reader` uses it: a path, a glob, a listing, or a loop's item over one."""
    return Coverage(flow.project, _Walk(flow, reader, deep=deep).reaches(path))


def read_by(flow: Flow, file: Value) -> Coverage:
    """The files behind a FILE value. For a search command, its recursion and its filters count."""
    command = file.step
    if not isinstance(command, Command) or command.facts.like != "grep":
        return covered_by(flow, file.inputs[0], file)
    reaches = covered_by(flow, file.inputs[0], file, deep=greps.recurses(command)).reaches
    specs = [likely_text(one.inputs[0]) for one in greps.files_read(command)] if command.facts.pathspecs else []
    if specs and all(map(greps.excluded_spec, specs)):  # With nothing else, they are taken from the whole folder.
        reaches = greps.pathspecs(flow.project, command, ["."])
    return Coverage(flow.project, [greps.narrowed(command, reach) for reach in reaches])


def listed_by(flow: Flow, command: Command) -> list[Reach] | None:
    """The files that `find`, `git ls-files`, `ls` or `grep -l` prints. None for any other command."""
    if command.facts.like == "find":
        return found_by(flow.project, command)
    if command.facts.like == "grep" and greps.lists_files(command):
        files = greps.files_read(command)
        return [reach for file in files for reach in read_by(flow, file).reaches]
    operands = [
        likely_text(operand.value) if HOLE in operand.text else operand.text for operand in command.options.operands
    ]
    if command.facts.lists_paths and command.facts.pathspecs:
        return greps.pathspecs(flow.project, command, operands)
    if command.facts.lists_paths and all("*" in operand for operand in operands) and operands:
        return [
            reach for operand in command.options.operands for reach in covered_by(flow, operand.value, command).reaches
        ]
    return None


def folder_of(flow: Flow, placed: Placed) -> str | None:
    """The working directory where a value is made or a step runs."""
    step = placed.step if isinstance(placed, Value) else placed
    if isinstance(step, Command | Call):
        return step.folder
    later = (one for one in flow.commands if one.order > placed.order and one.context is placed.context)
    return next((command.folder for command in later), placed.fragment.folder)


def texts_of(value: Value, depth: int = 0) -> list[str]:
    """What the string may be, where a part of it is the item of a loop over written words or over a glob."""
    choices = [_part_texts(part, depth) if depth < 4 else [HOLE] for part in parts_of(value)]
    return ["".join(choice) for choice in islice(product(*choices), _MAX_TEXTS)]


def _part_texts(part: Value, depth: int) -> list[str]:
    if part.op is Op.ITEM:
        over = plain(part.inputs[0])
        if over.op is Op.PATHS or (over.op is Op.LIST and over.name != "each"):
            choices = [one.inputs[0] if one.op is Op.PATHS else one for one in over.inputs]
            return [text for one in choices for text in texts_of(one, depth + 1)] or [HOLE]
    return [likely_text(part)]


class _Walk:
    """Goes back from a path to where it is written or listed, and gathers the tests that it passes on the way."""

    def __init__(self, flow: Flow, reader: Placed, *, deep: bool) -> None:
        self._flow = flow
        self._reader = reader
        self._deep = deep
        self._seen: set[Value] = set()
        self._items: dict[Value, path_tests.View] = {}

    def reaches(self, path: Value) -> list[Reach]:
        found = list(self._from(path))
        return self._tested(found, list(guards_on(self._reader))) if self._items else found

    def _from(self, value: Value) -> Iterator[Reach]:
        if value in self._seen or len(self._seen) > _MAX_VALUES:
            return
        self._seen.add(value)
        listed = listed_by(self._flow, value.step) if _is_reply(value) and isinstance(value.step, Command) else None
        if listed is not None:
            yield from listed
        elif value.op is Op.PATHS:
            yield from (reach._replace(chosen=value) for reach in self._written(value.inputs[0], value))
        elif value.op is Op.ITEM:
            if value.inputs[0].name != "walk":
                self._items[value] = posixpath.basename if _lists_names(value.inputs[0]) else str
            self._items |= dict.fromkeys(_walked_folders(value), posixpath.dirname)
            yield from self._from(value.inputs[0])
        elif value.op is Op.FILTER and value.name in ("if", "grep"):
            yield from self._filtered(value)
        elif value.op is Op.ARITHMETIC and value.name in ("+", "|"):
            yield from self._from(value.inputs[0])
            yield from self._tested(list(self._from(value.inputs[1])), list(guards_on(value)))
        elif value.op in _CHOICES:
            for used in value.inputs[: 1 if value.name == "each" else None]:
                yield from self._from(used) if used.constant != "" else ()
        else:
            inner = self._inner(value)
            yield from self._written(value, self._reader) if inner is None else self._from(inner)

    def _inner(self, value: Value) -> Value | None:
        """The value that names the same files."""
        if (value.op is Op.MAP and value.name in _KEEPS_PATHS) or (value.op is Op.PICK and _lists_names(value)):
            return value.inputs[0]
        if value.op is Op.FILE and len(value.inputs) > 1:
            return value.inputs[1]
        *before, last = parts_of(value) if value.op is Op.TEXT and value.inputs else [value]
        if last is value or last.op is Op.CONSTANT:
            return None
        # In `folder/name`, a name that comes from a listing already says where the file is.
        is_listed = last.op is Op.ITEM and (_lists_names(last.inputs[0]) or _comes_from_command(last))
        return last if not before or is_listed else None

    def _written(self, path: Value, user: Placed) -> list[Reach]:
        folder = folder_of(self._flow, user)
        command = self._reader.step if isinstance(self._reader, Value) else None
        if isinstance(command, Command) and command.facts.pathspecs:
            return greps.pathspecs(self._flow.project, command, texts_of(path))
        return [one for text in texts_of(path) for one in reaches_of(self._flow.project, folder, text, deep=self._deep)]

    def _filtered(self, selection: Value) -> list[Reach]:
        found = list(self._from(selection.inputs[0]))
        if isinstance(selection.step, Command):
            sieve = greps.sieve_of(selection.step)
            return [_sieved(reach, sieve, selection.step) for reach in found] if sieve else found
        over = selection.inputs[0]
        for item in over.users:
            if isinstance(item, Value) and item.op is Op.ITEM:
                self._items[item] = posixpath.basename if _lists_names(over) else str
        return self._tested(found, [Guard(test, True) for test in selection.inputs[1:]])

    def _tested(self, reaches: list[Reach], guards: Sequence[Guard]) -> list[Reach]:
        guards = [guard for guard in guards if path_tests.concerns_path(guard.test, self._items)]
        if not guards:
            return reaches
        test = partial(path_tests.passes, guards, dict(self._items))
        asked = dict(path_tests.names_asked(guards))
        names = [name for name in asked if test("folder/name" + name[1:])]
        chosen = asked[names[0]] if names else None
        return [reach.where(test, [] if _names_files(reach) else names, chosen) for reach in reaches]


def _sieved(reach: Reach, sieve: Sieve, command: Command) -> Reach:
    endings = re.findall(r"(?m)(?:\.|^)(\w+)$", sieve.pattern.outline) if "." in sieve.pattern.outline else []
    names = [f"*.{ending}" for ending in endings] if sieve.keeps and not _names_files(reach) else []
    # Whether a listing puts `./` before each path depends on how it is called.
    either = any if sieve.keeps else all
    return reach.where(lambda path: either(map(sieve.passes, (path, "./" + path))), names, command)


def _names_files(reach: Reach) -> bool:
    return bool(reach.names) or name_matches("*.*", posixpath.basename(reach.glob).lstrip("."))


def _is_reply(value: Value) -> bool:
    return isinstance(value.step, Command) and value is value.step.reply


def _comes_from_command(item: Value) -> bool:
    over = item.inputs[0]
    while over.op in (Op.MAP, Op.FILTER) and not _is_reply(over):
        over = over.inputs[0]
    return _is_reply(over)


def _lists_names(listing: Value) -> bool:
    """As `os.listdir` and the files of `os.walk` do, which give no folder."""
    while listing.op in (Op.MAP, Op.FILTER, Op.PICK, Op.ITEM):
        listing = listing.inputs[0]
    is_listdir = isinstance(listing.step, Call) and listing.step.method == "listdir"
    return listing.op is Op.PATHS and (listing.name == "walk" or is_listdir)


def _walked_folders(item: Value) -> list[Value]:
    """The `folder` of `for folder, _, names in os.walk(..)`."""
    users = item.users if item.inputs[0].name == "walk" else ()
    return [user for user in users if isinstance(user, Value) and user.op is Op.PICK and user.name == "first"]
