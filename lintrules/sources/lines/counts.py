"""Recognises counts of lines, and what is done to the text on its way to one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Value
from lintrules.ir.values import integer_of, known_text, splits_lines
from lintrules.tuples import NamedTuple

if TYPE_CHECKING:
    from lintrules.sources.patterns.search import Sieve

Ending = Literal["newline", "none"]


class LineCount(NamedTuple):
    """`number` counts the lines of `source`, which reach it along `chain`, and none of them is dropped on the way.

    `method` is what it really counts: newlines (wc -l), the pieces between them, or lines, an unended one included.
    """

    number: Value
    method: Literal["newlines", "pieces", "lines"]
    source: Value
    chain: tuple[Value, ...]

    @property
    def sieves(self) -> list[Command]:
        """The greps on the way, the count's own among them."""
        return [value.step for value in self.chain if value.name == "grep" and isinstance(value.step, Command)]

    @property
    def skips_some(self) -> bool:
        """A loop does the counting, and may pass over a line."""
        loop = self.number.step
        return isinstance(loop, Loop) and any(one.act is Act.CONTINUE for one in loop.arms[0].effects())

    def passes(self, line: str) -> bool:
        """Whether a line like this one gets through to be counted. False if that is not known."""
        if self.skips_some:
            return False
        sieves = [_sieve_of(command) for command in self.sieves]
        return all(sieve and sieve.passes(line) for sieve in sieves)

    @property
    def ending(self) -> Ending | None:
        """What the last thing to change the text's end left there. None if it is as the source made it."""
        for value in self.chain:
            if value.name in ("captured", "join") or (value.name == "strip" and _method(value) != "lstrip"):
                return "none"
            if value.name in ("line", "sort", "unique", "grep") or _ends_lines(value):
                return "newline"
        return None


def line_counts_in(flow: Flow) -> Iterator[LineCount]:
    for count in flow.values[Op.COUNT]:
        if isinstance(count.step, Command):
            yield from _command_count(count, count.step)
        elif count.language == "python":
            yield from _python_count(count)
        elif count.name == "len" and count.language == "shell" and splits_lines(count.inputs[0]):
            yield _traced(count, "lines", count.inputs[0].inputs[0])
    for loop in flow.branches:
        if isinstance(loop, Loop) and loop.over is not None and loop.over.op is Op.FILE and loop.language == "shell":
            yield from _read_count(flow, loop, loop.over)


def _read_count(flow: Flow, loop: Loop, content: Value) -> Iterator[LineCount]:
    """`while read` drops a last line with no newline, unless its condition has an `||` for that."""
    if "||" not in loop.span.source.partition("do")[0]:
        steps = (one for one in flow.values[Op.ARITHMETIC] if one.region is loop.arms[0])
        counter = next((one for one in steps if offset_of(one, one.inputs[0]) == 1), None)
        totals = [user for user in counter.users if isinstance(user, Value) and user.op is Op.LOOPED] if counter else []
        yield from (_traced(total, "newlines", content) for total in totals)


def _command_count(count: Value, command: Command) -> Iterator[LineCount]:
    if count.name == "lines" and (command.facts.like != "wc" or command.options.has("-l", "--lines")):
        yield _traced(count, "newlines" if command.facts.like == "wc" else "lines", count.inputs[0])
    elif count.name == "matches" and command.facts.like == "grep":
        yield _traced(count, "lines", count.inputs[0])


def _python_count(count: Value) -> Iterator[LineCount]:
    counted = count.inputs[0]
    is_whole = not isinstance(count.step, Call) or len(count.step.arguments) == 1
    if count.name == "matches" and is_whole and known_text(count.inputs[1]) == "\n":
        plus_one = [user for user in count.users if isinstance(user, Value) and offset_of(user, count) == 1]
        if plus_one:
            yield _traced(plus_one[0], "pieces", counted)
        else:
            yield _traced(count, "newlines", counted)
    elif count.name == "len":
        while counted.op is Op.MAP and counted.name in ("same", "sort"):
            counted = counted.inputs[0]
        if splits_lines(counted):
            yield _traced(count, "pieces" if counted.name == "split" else "lines", counted.inputs[0])
        elif counted.op is Op.FILE and count.inputs[0] is counted and getattr(counted.step, "method", "") == "open":
            yield _traced(count, "lines", counted)


def offset_of(made: Value, count: Value) -> int | None:
    """`n`, if `made` is `count + n`."""
    if made.op is not Op.ARITHMETIC or made.name not in ("+", "-") or len(made.inputs) != 2:
        return None
    number = integer_of(made.inputs[made.inputs[0] is count])
    return None if number is None else number if made.name == "+" else -number


def _traced(count: Value, method: Literal["newlines", "pieces", "lines"], text: Value) -> LineCount:
    chain = []
    while (inner := _same_lines(text)) is not None:
        chain.append(text)
        text = inner
    return LineCount(count, method, text, tuple(chain))


def _same_lines(text: Value) -> Value | None:
    """What the text was made from, line for line."""
    if text.op is Op.FILE:
        writes = [user for content in text.inputs[1:] for user in content.users if isinstance(user, Effect)]
        return text.inputs[1] if any(write.name == "replace" for write in writes) else None
    if text.op is Op.FILTER:
        return text.inputs[0] if text.name == "grep" and not _rewrites(text) else None
    if text.op is Op.TEXT and len(text.inputs) == 1:
        return text.inputs[0]
    if text.op is not Op.MAP:
        return None
    if text.name == "text":
        step = text.step
        is_column = _ends_lines(text) or _method(text) in ("lower", "upper")
        to_lines = (
            isinstance(step, Command)
            and step.facts.like == "rewrite"
            and step.argv[-1] in ("\\n", "\n")
            and "-d" not in step.argv
        )
        return text.inputs[0] if is_column or to_lines else None
    return text.inputs[0] if text.name in ("captured", "line", "same", "strip", "sort", "unique") else None


def _sieve_of(search: Command) -> Sieve | None:
    from lintrules.sources.files import greps  # Slow to import, and most counts come after no search.

    return greps.sieve_of(search)


def _rewrites(found: Value) -> bool:
    from lintrules.sources.files import greps

    step = found.step
    return (
        not isinstance(step, Command) or step.options.has("-o", "-l", "-L", "--only-matching") or greps.recurses(step)
    )


def _ends_lines(value: Value) -> bool:
    return isinstance(value.step, Command) and value.step.facts.ends_lines


def _method(value: Value) -> str:
    return value.step.method if isinstance(value.step, Call) else ""


def drops_blank_lines(count: Value) -> Value | None:
    """The file whose lines, less the blank ones and no others, are what `count` counts."""
    selection = count.inputs[0]
    while selection.op is Op.MAP and selection.name == "same":
        selection = selection.inputs[0]
    if selection.op is not Op.FILTER or not _selects_filled(selection):
        return None
    text = selection.inputs[0]
    while text.op is Op.MAP and (text.name == "same" or splits_lines(text)):
        text = text.inputs[0]
    return text if text.op is Op.FILE and len(text.inputs) == 1 else None


def _selects_filled(selection: Value) -> bool:
    if selection.name == "grep" and isinstance(selection.step, Command):
        sieve = _sieve_of(selection.step)
        kept = [sieve and sieve.passes(line) for line in ("", "x", "# a", "  // 1", "}")]
        return sieve is not None and not kept[0] and all(kept[1:])
    if selection.name == "if":
        test = selection.inputs[-1]
        return len(selection.inputs) == 2 and (test.inputs[0] if test.op is Op.MAP else test).op is Op.ITEM
    script = known_text(selection.inputs[1]) if len(selection.inputs) > 1 else None
    return (
        re.fullmatch(r"/\^(?:(?:\\s|\[\[:space:\]\])\*)?\$/d|NF(?:\s*\{\s*\w+\+\+\s*\}\s*END.*)?", script or "")
        is not None
    )
