"""What the project's tree says about the paths that a gate examines."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import islice

from lintrules.analysis.effects import kind_of
from lintrules.flow.statuses import would_be_refused
from lintrules.frontends.trace import trace
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Placed, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import FileKey, path_key, text_of, upstream
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.gates import word_of
from lintrules.sources.files.coverage import Coverage, Reach, name_matches
from lintrules.sources.files.paths import folder_of, texts_of
from lintrules.sources.patterns.pattern import TooCostly
from lintrules.text import HOLE

_MAX_READERS = 8
_MAX_UPSTREAM = 16


class Standing(Enum):
    PRESENT = auto()
    ABSENT = auto()  # nothing matches today, and nothing in sight will make it
    UNSEEN = auto()  # the path is written out, but the file is linted with no project around it
    UNKNOWN = auto()  # a variable, build output, or something that an earlier step may make


def standing_of(flow: Flow, reaches: Sequence[Reach], user: Placed, *, tracked: bool = False) -> Standing:
    """PRESENT if any of the paths is there. If only `tracked` files count, it does not matter what a step may make."""
    project = flow.project
    if not reaches or not all(reach.known for reach in reaches):
        return Standing.UNKNOWN
    own = project.relative(flow.fragment.text.file)
    if any(_matches_today(flow, reach, own) for reach in reaches):
        return Standing.PRESENT
    if any("\\" in described([reach]) for reach in reaches):
        return Standing.UNKNOWN
    if not tracked and any(_may_appear(flow, reach, user) for reach in reaches):
        return Standing.UNKNOWN
    if project.kind(".git") == "missing" or not project.has_file(".", lambda path: path != own):
        return Standing.UNSEEN
    elsewhere = (reach._replace(glob=f"{folder}/{reach.glob}") for folder in _start_folders(flow) for reach in reaches)
    return Standing.UNKNOWN if any(_matches_today(flow, reach, own) for reach in elsewhere) else Standing.ABSENT


def fixed_part(glob: str) -> str:
    """The folder or file that a glob starts from."""
    return re.sub(r"(?:^|/)[^/]*[*?[].*", "", glob) or "."


def described(reaches: Sequence[Reach]) -> str:
    first = reaches[0]
    names = [name for name in first.names if not first.glob.endswith(name)]
    return posixpath.normpath(posixpath.join(first.glob, "**", names[0])) if names else first.glob


@once_per_flow
def earlier_flows(flow: Flow) -> list[Flow]:
    """The steps of the same job that run before this one."""
    job = flow.fragment.job
    before = job[: job.index(flow.fragment)] if flow.fragment in job else []
    return [trace(one, flow.project, flow.knowledge, None) for one in before if one.language == "shell"]


def existence_tests(flow: Flow, paths: Sequence[str], before: Placed) -> list[Value]:
    """The earlier tests of whether one of these paths is there, or for a glob the folder that it starts from."""
    return [test for test in _naming(flow.values[Op.EXISTS], paths) if test.order < before.order]


def is_tested_by_earlier_step(flow: Flow, paths: Sequence[str], *, content: bool = False) -> bool:
    """As by `test -f FILE` on the line above in a Makefile; for its `content`, by a test of what is read from it."""
    tests = ([*tested_files(one), *([] if content else one.values[Op.EXISTS])] for one in earlier_flows(flow))
    return any(_naming(values, paths) for values in tests)


@once_per_flow
def tested_files(flow: Flow) -> list[Value]:
    """The FILE values from which something is read that must not be empty."""
    tests = [test for test in flow.values[Op.PRESENT] if test.language == "shell" and test.step is None]
    tests = [test for test in tests if test.inputs[0].op is not Op.FILE]
    tests += [one.value for one in flow.effects[Act.ASSERT] if one.name == "assert" and one.value is not None]
    return [value for test in tests for value in islice(upstream(test), _MAX_UPSTREAM) if value.op is Op.FILE]


def _naming(values: Sequence[Value], paths: Sequence[str]) -> list[Value]:
    wanted = {posixpath.normpath(one) for path in paths for one in (path, fixed_part(path))}
    return [value for value in values if not wanted.isdisjoint(map(posixpath.normpath, texts_of(value.inputs[0])))]


def needing(flow: Flow, paths: Sequence[Value], before: Placed) -> list[Command]:
    """The earlier commands of the job that are given one of these paths, and whose failure stops the code."""
    found = []
    for each in (*earlier_flows(flow), flow):
        given = (one for path in paths for one in _commands_by_word(each).get(_key(path), ()))
        earlier = islice((one for one in given if each is not flow or one.order < before.order), _MAX_READERS)
        found += [one for one in earlier if one.function is None and would_be_refused(each, one.ok)]
    return found


@once_per_flow
def _commands_by_word(flow: Flow) -> dict[FileKey, list[Command]]:
    index: dict[FileKey, list[Command]] = {}
    for command in flow.commands:
        for word in () if command.program in ("echo", "printf") else command.words[1:]:
            index.setdefault(_key(word), []).append(command)
    return index


def _key(path: Value) -> FileKey:
    return path_key(path.inputs[0] if path.op is Op.PATHS else path)


def _matches_today(flow: Flow, reach: Reach, own: str) -> bool:
    project = flow.project
    if not reach.tests and fixed_part(reach.glob) == reach.glob:
        return project.kind(reach.glob) != "missing"
    try:
        if Coverage(project, [reach]).covers_other_than(own):
            return True
    except TooCostly:
        return True
    return not reach.tests and any(path != own for path in project.glob(reach.glob))


def _start_folders(flow: Flow) -> Iterator[str]:
    """A script may be meant to run from its own folder, or one above it."""
    folder = posixpath.dirname(flow.project.relative(flow.fragment.text.file))
    while folder and not folder.startswith("..") and flow.fragment.role != "step":
        yield folder
        folder = posixpath.dirname(folder)


def _may_appear(flow: Flow, reach: Reach, user: Placed) -> bool:
    path, start = described([reach]), fixed_part(reach.glob)
    project = flow.project
    is_unlisted = project.kind(start) == "folder" and not project.has_file(start, lambda path: True)
    # An installed command is meant for whatever folder it is run in.
    is_tool = start == "." and "/bin/" in "/" + project.relative(flow.fragment.text.file)
    if is_unlisted or is_tool or word_of("built", path) or _is_ignored(flow, path):
        return True
    if (folder := folder_of(flow, user)) is not None and project.kind(folder) == "missing":
        return True  # The code only gets here if something has made its working folder.
    flows = [*earlier_flows(flow), flow]
    effects = [
        effect
        for one in flows
        for effect in (*one.commands, *one.calls, *one.effects[Act.WRITE])
        if one is not flow or effect.order < user.order
    ]
    makers = [effect for effect in effects if kind_of(flow, effect) not in ("text", "query", "check", "display")]
    if start != "." and any(_names(effect, start) for effect in makers):
        return True
    has_worked = any(kind_of(flow, effect) in WORK and kind_of(flow, effect) != "check" for effect in makers)
    return (has_worked or flow.fragment.files_arrive) and not word_of("source_folder", start.partition("/")[0])


def _names(effect: Effect, path: str) -> bool:
    """A command, call or write is given the path, or a folder above it."""
    if isinstance(effect, Command):
        texts = [] if effect.understood or effect.program in ("cd", "ls") else list(effect.argv[1:])
    elif isinstance(effect, Call):
        given = (effect.receiver, *effect.arguments, *effect.keywords.values())
        texts = [] if effect.understood else [text_of(value) for value in given if value is not None]
    else:
        texts = [text_of(effect.target)] if effect.target is not None else []
    top = re.escape(path.partition("/")[0])
    return any(re.search(rf"(?:^|[=/:{HOLE}]){top}(?:/|$)", text) for text in texts)


def _is_ignored(flow: Flow, path: str) -> bool:
    """Whether an ignore file or a submodule may account for it. Anchors are disregarded, so doubt is silence."""
    names = path.split("/")
    folders = ["/".join(names[:depth]) for depth in range(len(names))]
    for listing in (".gitmodules", *(posixpath.join(folder, ".gitignore") for folder in folders if "*" not in folder)):
        file = flow.project.read(listing)
        lines = [] if file is None else [line.strip().removeprefix("path = ") for line in file.content.split("\n")]
        for line in lines:
            last = re.sub(r"(?<=.)(?:/\*{0,2})+$", "", line).rpartition("/")[2]
            if last and not line.startswith(("#", "!", "[")) and any(name_matches(last, name) for name in names):
                return True
    return False
