"""Where a measurement comes from, which says how likely it is to fail and whether failing can mean "none"."""

from __future__ import annotations

import re
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from lintrules.flow.statuses import seldom_fails
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Flow, Op, Value
from lintrules.ir.values import likely_text, path_key, upstream
from lintrules.knowledge.measurements import mentions, names
from lintrules.knowledge.phrases import words_in
from lintrules.text import HOLE

_MAX_NAMED = 48
"""How far back from a file or a client its names are read."""
_FILE_NAME = r"\*|\.[a-z]{2,4}$"


class Reach(Enum):
    """From the most to the least likely to fail while there is something to find."""

    REMOTE = auto()  # a server or a database
    TOOL = auto()  # a checker, or git
    REPORT = auto()  # a file or text that one of those wrote
    FILE = auto()
    OTHER = auto()  # a program that is not known, or a call named as a question
    ANY = auto()


class Origin(NamedTuple):
    """If it `lists`, it succeeds when there is nothing, so its failure never means that."""

    step: Effect
    title: str
    reach: Reach
    lists: bool = False


def origin_of(step: Effect) -> Origin | None:
    if isinstance(step, Command):
        return None if step.function else _command_origin(step)
    return _call_origin(step) if isinstance(step, Call) and not step.function else None


def feeds_grep(command: Command) -> bool:
    stages = command.pipeline.stages if command.pipeline else ()
    return any(stage.command is not None and stage.command.facts.like == "grep" for stage in stages[1:])


def is_validated(flow: Flow, reader: Command) -> bool:
    """An earlier `jq -e` or `jq empty` has shown that the same file can be read."""
    files = {path_key(operand.value) for operand in reader.options.operands[1:]}
    earlier = (one for one in flow.commands if one.order < reader.order and one.facts.like == "jq")
    checks = (one.options for one in earlier if one.options.has("-e", "--exit-status") or "empty" in one.argv)
    return any(path_key(operand.value) in files for options in checks for operand in options.operands[1:])


def _command_origin(command: Command) -> Origin | None:
    kind = command.facts.kind
    if kind == "text" or command.facts.like == "grep" or command.program == "yq":
        return _reader_origin(command)
    if kind not in ("check", "query", "download", "unknown", "script") and not (kind == "display" and _lists(command)):
        return None
    title = "the command" if HOLE in command.title else f"`{command.title}`"
    return Origin(command, title, _reach_of_command(command), _lists(command))


def _reach_of_command(command: Command) -> Reach:
    facts = command.facts
    launchers = [command.launcher.program] if isinstance(command.launcher, Command) else []
    if not names("remote_programs").isdisjoint([*launchers, *(wrapper.split()[0] for wrapper in command.wrappers)]):
        return Reach.REMOTE
    if command.program in names("remote_programs") or mentions("remote_subcommands", *facts.subcommand):
        return Reach.TOOL if facts.steady else Reach.REMOTE
    if command.program == "git" and facts.kind == "query":
        return Reach.FILE if seldom_fails(command) or _names_only_files(command) else Reach.TOOL
    return Reach.TOOL if facts.kind in ("check", "display") else Reach.OTHER


def _names_only_files(git: Command) -> bool:
    """With no `--`, an operand may be a revision, but not one with a wildcard or a file's ending."""
    operands = git.options.before_dashes
    return git.facts.revisions and all(re.search(_FILE_NAME, one.text) and ".." not in one.text for one in operands)


def errors_are_merged(command: Command) -> bool:
    """By its own `2>&1`, or by that of the `ssh` or `sh -c` that runs it."""
    if command.stderr == "shown" and isinstance(command.launcher, Command):
        return errors_are_merged(command.launcher)
    return command.stderr == "merged"


def _lists(command: Command) -> bool:
    subcommand = command.facts.subcommand
    if subcommand == ("get",):
        # `kubectl get pods` lists them, but `kubectl get pod web` fails if there is none.
        return len(command.options.operands) == 1
    if command.facts.kind == "check" or command.program in names("listing_programs"):
        return True
    return mentions("listings", *subcommand) or any({"select", "from"} <= set(words_in(word)) for word in command.argv)


def _reader_origin(command: Command) -> Origin | None:
    """A text tool fails on a file that is missing or malformed. A grep that counts or tests also fails on no match.

    If the file is written in sight, it is the writer's failure that matters.
    """
    if command.facts.like == "grep" and (command.program == "git" or not command.options.has("-o", "--only-matching")):
        return None
    read = [one for one in _nearby(command.output) if one.op is Op.FILE and one.step is command]
    files = [file.inputs[0] for file in read if len(file.inputs) == 1]
    if command.program == "yq":
        files = [operand.value for operand in command.options.operands[1:]]
    reach = _reach_of_text(files)
    return None if reach is None else Origin(command, f"`{command.program}`", reach)


def _call_origin(call: Call) -> Origin | None:
    title = f"`{call.method}()`"
    if call.understood:
        is_read = call.result.op is Op.FILE or (call.result.op is Op.MAP and call.result.name == "json")
        reach = _reach_of_text([call.result]) if is_read else None
        return None if reach is None else Origin(call, title, reach)
    if request_of(call) is not None:
        return Origin(call, "the request", Reach.REMOTE)
    first = words_in(call.method)[:1]
    handles = [*call.receiver.names, call.receiver.name] if call.receiver else []
    # A bare `get` is more often a mapping's.
    is_client = call.method != "get" and _names_a_client(handles)
    is_remote = is_client or call.name.partition(".")[0] in names("remote_libraries")
    if not is_remote and not names("checks").isdisjoint(first):
        return Origin(call, title, Reach.TOOL)
    if names("questions").isdisjoint(first):
        return Origin(call, title, Reach.ANY) if "." in call.name and call.result.users else None
    reads_report = not names("parsers").isdisjoint(first) and _reach_of_text([*call.arguments]) is Reach.REPORT
    reach = Reach.REMOTE if is_remote else Reach.REPORT if reads_report else Reach.OTHER
    return Origin(call, title, reach, mentions("listings", call.method))


def _names_a_client(handles: list[str]) -> bool:
    return mentions("remote_handles", *handles) or not names("remote_handles").isdisjoint(handles)


def _reach_of_text(sources: list[Value]) -> Reach | None:
    told = [text for source in sources for one in _nearby(source) for text in _spellings(one)]
    if not sources or (mentions("counters", *told) and not mentions("reports", *told)):
        return None
    return Reach.REPORT if mentions("reports", *told) else Reach.FILE


def _spellings(value: Value) -> tuple[str, ...]:
    if value.op is Op.CONSTANT:
        return (*value.names, likely_text(value).rpartition("/")[2])
    return (*value.names, value.name) if value.op in (Op.UNKNOWN, Op.FIELD) else value.names


def _nearby(value: Value) -> list[Value]:
    return list(islice(upstream(value, lambda one: one.op is not Op.OUTPUT or one is value), _MAX_NAMED))
