"""What a command or a call does to the world outside the run."""

from __future__ import annotations

import re
from itertools import takewhile

from lintrules.analysis.effects import kind_of
from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.stores import is_temporary, replacements_of
from lintrules.frontends.http import request_of
from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Flow, Op
from lintrules.ir.steps import name_of, operands_of
from lintrules.ir.values import parts_of
from lintrules.knowledge.commands import ACTIONS, Kind, Programs, program_name
from lintrules.knowledge.measurements import mentions, names
from lintrules.knowledge.traits import has_trait

_MAX_SUBCOMMANDS = 3


def action_of(flow: Flow, effect: Effect) -> SinkKind | None:
    """DESTROYS, DEPLOYS, DUPLICATES or ACTS. None for a notice, and for what stays in the run's own files."""
    if not isinstance(effect, Command | Call) or effect.function or effect.understood:
        return None
    request = request_of(effect)
    kind = _kind_of_action(flow, effect)
    if kind == "destroy" or (request is not None and request.method == "DELETE"):
        if mentions("scratch", *_words_given(effect)) or _removes_own_files(flow, effect):
            return None
        line = " ".join(effect.argv) if isinstance(effect, Command) and not effect.wrappers else ""
        return SinkKind.ACTS if has_trait("undoes_little", line) else SinkKind.DESTROYS
    if request is not None:
        if request.method not in ("POST", "PUT", "PATCH") or _only_tells(flow, effect, request.url):
            return None
        adds = request.method == "POST" and mentions("repeatables", request.url.rpartition("/")[2])
        return SinkKind.DUPLICATES if adds else SinkKind.ACTS
    if ships(flow, effect) or kind == "migrate":
        return SinkKind.DEPLOYS
    if kind != "change" or (isinstance(effect, Command) and not effect.facts.subcommand):
        return None
    name = name_of(effect)
    return SinkKind.DUPLICATES if mentions("repeatables", name) and mentions("sendings", name) else SinkKind.ACTS


def _removes_own_files(flow: Flow, effect: Effect) -> bool:
    """Each is temporary, or was written from the start on every way here, so it holds nothing from before the run."""
    write, around = write_of(effect), set(effect.region.outward())
    if write is None or write.loss != "delete" or not write.targets:
        return False
    lasting = (target for target in write.targets if not is_temporary(target))
    made = ([one.effect for one in replacements_of(flow, target) if write_of(one.effect)] for target in lasting)
    return all(any(one.order < effect.order and one.region in around for one in writes) for writes in made)


def ships(flow: Flow, effect: Effect) -> bool:
    if isinstance(effect, Command) and re.search(effect.facts.ships_with or "(?!)", " ".join(effect.argv[1:])):
        return True
    return kind_of(flow, effect) == "deploy"


def _kind_of_action(flow: Flow, effect: Effect) -> Kind:
    """A program that mostly answers, such as psql or `git branch`, or one that ships, may be told to destroy."""
    kind = kind_of(flow, effect)
    if kind not in ("query", "script", "unknown", "deploy"):
        return kind
    write = write_of(effect)
    if write is not None and write.loss in ("drop", "branch") and not write.careful:
        return "destroy"
    is_open = kind in ("script", "unknown")
    return _kind_of_subcommands(flow, effect) if is_open and isinstance(effect, Command) else kind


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
    parts = [part for value in operands_of(effect) for part in (value, *parts_of(value))]
    parts += (one for part in parts.copy() if part.op is Op.STREAM for one in part.inputs)
    return [name for part in parts for name in (*part.names, part.name, str(part.constant), name_of(part.step))]
