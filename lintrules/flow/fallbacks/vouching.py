"""Tells whether another command vouches for a source: it asks the same thing, and its failure is not put up with."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from lintrules.flow.fallbacks.checkouts import ends_of_range
from lintrules.flow.outcomes import notice
from lintrules.flow.statuses import supposing_failure
from lintrules.ir.commands import Command
from lintrules.ir.graph import Effect, Flow, Op, Value
from lintrules.ir.values import path_key, upstream

_MAX_ASKED = 6
_PEELED = r"\^\{\w*\}$"


def is_vouched_for(flow: Flow, command: Command, trusted: Effect | Value) -> bool:
    """Had the source been out of reach, the code would have said so, or not come as far as `trusted`."""
    others = (one for one in reversed(flow.commands) if one.order < trusted.order and one.node is not command.node)
    alike = islice((one for one in others if _asks_the_same(one, command)), _MAX_ASKED)
    return any(_stands_before(flow, one, command if one.order < command.order else trusted) for one in alike)


def is_resolved(git: Command) -> bool:
    """The revisions that it is given are ones that `git rev-parse` has just named."""
    parts = (
        one for operand in git.options.operands for one in upstream(operand.value, lambda one: one.op is not Op.OUTPUT)
    )
    sources = [one.step for one in parts if one.op in (Op.OUTPUT, Op.UNKNOWN)]
    is_named = all(isinstance(one, Command) and one.title == "git rev-parse" for one in sources)
    return bool(sources) and is_named and not any("/" in operand.text for operand in git.options.operands)


def _base(command: Command) -> str | None:
    """The first revision that a git command names, other than `HEAD`."""
    return next((one for one in _revisions(command) if not re.fullmatch(r"(?:HEAD|@)?|\.", one)), None)


def _asks_the_same(other: Command, command: Command) -> bool:
    if command.facts.kind == "text":
        files = {path_key(operand.value) for operand in command.options.operands}
        return other.facts.kind == "check" and any(path_key(word) in files for word in other.arguments[1:])
    if other.program != command.program or other.function:
        return False
    if other.title == command.title and _subject(other) == _subject(command):
        return True
    # In a shallow clone both ends of `a...b` may be there, and their merge base not.
    if not command.facts.revisions or any("..." in word for word in command.argv):
        return False
    return other.facts.subcommand != ("fetch",) and _base(command) in set(_revisions(other))


def _subject(command: Command) -> list[str]:
    return [_spelling(operand.value) for operand in command.options.operands[:1]]


def _revisions(command: Command) -> Iterator[str]:
    for operand in command.options.before_dashes:
        yield from (re.sub(_PEELED, "", end) for end in ends_of_range(_spelling(operand.value)))


def _spelling(value: Value) -> str:
    """Equal for two words that must expand alike."""
    return "".join(f"<{id(part)}>" if isinstance(part, Value) else str(part) for part in path_key(value).parts)


def _stands_before(flow: Flow, command: Command, later: Effect | Value) -> bool:
    """Every way to `later` leads through the command's success, or past a complaint that it failed."""
    optional = next((one for one in command.region.outward() if one.guards or not one.called), None)
    if optional is not None and not optional.holds(later):
        return False
    failed = supposing_failure(command)
    return not failed.reaches(later) or notice(flow, failed) is not None
