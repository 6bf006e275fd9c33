"""Recognises where comments are stripped from a data file by cutting each line at `#` or `//`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.ir.graph import Flow, Guard, Op, Placed, Value
from lintrules.ir.values import known_text
from lintrules.sources.conditions import guards_on, required
from lintrules.sources.markers.cuts import Cut
from lintrules.sources.markers.decoys import Marker
from lintrules.sources.patterns.pattern import Pattern
from lintrules.sources.scans.origins import Origin
from lintrules.sources.scans.scan import script_dialect

_TO_LINE_END = r"(?:#|\\?/\\?/)(?:\.|\[\^\\n\])\*"
_DELETION = r"s([/|:,@!%])((?:(?!\1)[^\\\n]|\\.)+)\1\1"


def comment_cuts_in(flow: Flow) -> Iterator[Cut]:
    for at, text, result, pattern in (*_in_python(flow), *_in_shell(flow)):
        yield Cut(at, text, result, Marker("comment", pattern, by_line=True))


def _in_python(flow: Flow) -> Iterator[tuple[Placed, Value, Value, Pattern]]:
    for call in flow.calls:
        written = (known_text(call.arguments[0]) or "") if call.arguments else ""
        if call.method in ("split", "partition") and call.receiver and written.strip() in ("#", "//"):
            first = _only_first_piece(call.result)
            line = Origin(flow, call.receiver).line if first else None
            if first and line and not _picks_lines(first, line):
                yield call, call.receiver, first, Pattern([written], "fixed")
        elif call.name == "re.sub" and call.arguments[2:] and known_text(call.arguments[1]) == "":
            pattern = Pattern([written], "python") if re.search(_TO_LINE_END, written) else None
            if pattern is not None:
                yield call, call.arguments[2], call.result, pattern


def _picks_lines(piece: Value, line: Value) -> bool:
    """Only lines that match something are cut, and those may well hold no string."""
    lines = line.inputs[0]
    tests = [Guard(test, True) for test in lines.inputs[1:] if lines.name == "if"]
    return any(when and test.op is Op.COMPARE for test, when in required([*guards_on(piece, line.region), *tests]))


def _only_first_piece(pieces: Value) -> Value | None:
    taken = [user for user in pieces.users if isinstance(user, Value) and user.op is not Op.PRESENT and user.users]
    return taken[0] if len(taken) == 1 and taken[0].name == "first" else None


def _in_shell(flow: Flow) -> Iterator[tuple[Placed, Value, Value, Pattern]]:
    for command in flow.commands:
        if command.facts.like != "sed" or not command.understood or not command.reply.inputs:
            continue
        deletion = next(filter(None, (re.match(_DELETION, word) for word in command.argv[1:])), None)
        if deletion and re.search(_TO_LINE_END, deletion[2]):
            yield command, command.reply.inputs[0], command.reply, Pattern([deletion[2]], script_dialect(command))
