"""What can be at stake, and which steps put it there."""

from __future__ import annotations

from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from lintrules.analysis.effects import kind_of
from lintrules.frontends.http import request_of
from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Flow, Value
from lintrules.ir.values import parts_of
from lintrules.knowledge.commands import ACTIONS, Kind, Programs, program_name
from lintrules.knowledge.measurements import mentions, names

_MAX_SUBCOMMANDS = 3


class Stake(Enum):
    """From the most to the least grave."""

    DELETION = auto()
    OVERWRITE = auto()  # what could not be read is replaced
    GATE = auto()  # a check that would have failed passes
    WAIT = auto()  # a loop that waits for things to finish ends
    ALL_CLEAR = auto()  # success or "none" is announced
    ACTION = auto()
    SKIP = auto()
    ANSWER = auto()  # a yes or no is returned
    PUBLISHED = auto()
    REPORTED = auto()


class Claim(NamedTuple):
    """`value` is what is trusted, and `effect` what is at stake."""

    stake: Stake
    value: Value
    effect: Effect | None
    answer: bool = False


def action_of(flow: Flow, effect: Effect) -> Stake | None:
    request = request_of(effect)
    kind = _kind_of_action(flow, effect)
    if kind == "destroy" or (request is not None and request.method == "DELETE"):
        return None if mentions("scratch", *_words_given(effect)) else Stake.DELETION
    if request is not None:
        is_sent = request.method in ("POST", "PUT", "PATCH")
        return Stake.ACTION if is_sent and not _only_tells(flow, effect, request.url) else None
    is_local = isinstance(effect, Command) and effect.facts.kind == "change" and not effect.facts.subcommand
    return Stake.ACTION if kind in ACTIONS and not is_local else None


def _kind_of_action(flow: Flow, effect: Effect) -> Kind:
    """A program that mostly answers, such as psql or `git branch`, may be told to destroy."""
    kind = kind_of(flow, effect)
    if kind not in ("query", "script", "unknown"):
        return kind
    write = write_of(effect)
    if write is not None and write.loss in ("drop", "branch") and not write.careful:
        return "destroy"
    return _kind_of_subcommands(flow, effect) if kind != "query" and isinstance(effect, Command) else kind


def _kind_of_subcommands(flow: Flow, command: Command) -> Kind:
    """The verb of a server's client may come late: after a plugin's name, or after `python manage.py`."""
    argv = command.argv[1:] if command.facts.interpreter else command.argv
    words = argv[1 : _MAX_SUBCOMMANDS + 1] if argv and program_name(argv[0]) in names("remote_programs") else ()
    for word in takewhile(lambda word: word[:1].isalpha(), words):
        if kind := flow.knowledge.index(Programs).kind_of_name(word):
            return kind
        if mentions("wipes", word):
            return "destroy"
        if mentions("loadings", word):
            return "change"
    return "unknown"


def _only_tells(flow: Flow, effect: Effect, url: str) -> bool:
    """A chat's API also has methods that change things, and names them at the end of the address."""
    method = url.rpartition("/")[2]
    acts = flow.knowledge.index(Programs).kind_of_name(method) in ACTIONS and not mentions("sendings", method)
    return mentions("alarms", *_words_given(effect)) and (not acts or mentions("alarms", method))


def _words_given(effect: Effect) -> list[str]:
    given = [*effect.arguments] if isinstance(effect, Command | Call) else []
    given += [effect.receiver] if isinstance(effect, Call) and effect.receiver else []
    parts = [part for value in given for part in (value, *parts_of(value))]
    return [name for part in parts for name in (*part.names, part.name, str(part.constant))]
