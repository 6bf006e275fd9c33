"""miscounted-lines, for a fallback that prints its zero after the count's own."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_data, as_input, downstream
from lintrules.flow.outcomes import notice
from lintrules.flow.scans.harm import Harm, harm_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Effect, Flow, Op, Value
from lintrules.ir.values import is_published, known_text, parts_of, plain, upstream
from lintrules.knowledge.phrases import words_in
from lintrules.repairs.numbers import DOUBLED, SINGLE, drop_second_zero, second_zero_help
from lintrules.rules.counts._miscount import is_read_by_a_program
from lintrules.rules.counts._never_none import (
    is_tested,
    makers_of,
    matched_before,
    producer_rules_out_none,
    written_with_match,
)
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.conditions import guards_on, required
from lintrules.sources.files import greps


def faults(flow: Flow) -> Iterator[Fault]:
    for stream in flow.values[Op.STREAM]:
        if len(stream.inputs) != 2 or stream.language != "shell":
            continue
        counted, fallback = stream.inputs
        arm, echo = stream.arms[1], fallback.step
        if arm.branch is None or arm.branch.name != "||" or not isinstance(echo, Command):
            continue
        search = _prints_zero_and_fails(counted) if known_text(fallback) == "0" else None
        if search is None or _always_matches(search) or matched_before(search):
            continue
        if Supposition(_no_match(search)).runs(arm) and (fault := _fault(flow, stream, search, echo)):
            yield fault


def _prints_zero_and_fails(counted: Value) -> Command | None:
    """The search that fails when the count that is printed is 0."""
    while counted.op is Op.MAP and counted.name in ("text", "same"):
        counted = counted.inputs[0]
    command = counted.step
    if not isinstance(command, Command):
        return None
    if counted.op is Op.OUTPUT:
        return command if command.program == "pgrep" and command.options.has("-c", "--count") else None
    if counted.op is not Op.COUNT or command.program in ("rg", "git"):
        return None
    lines = upstream(counted, lambda through: through.op in (Op.COUNT, Op.MAP, Op.CUT) and through.name != "captured")
    return next((one.step for one in lines if one.name == "grep" and isinstance(one.step, Command)), None)


def _counts_every_line(search: Command) -> bool:
    pattern = greps.pattern_of(search) if search.facts.like == "grep" and not search.reply.detail else None
    return pattern is not None and list(pattern.written) in ([""], ["^"], ["."])


def _counts_most_lines(search: Command) -> bool:
    """`^[^#]` leaves out only the exceptions."""
    pattern = greps.pattern_of(search) if not search.reply.detail else None
    return pattern is not None and any(re.fullmatch(r"\^?\[\^[^]]+\]", one) for one in pattern.written)


def _zero_is_doubtful(flow: Flow, search: Command, is_compared: bool) -> bool:
    """Something before it may rule out an empty text, or nothing shows that the text can be empty."""
    if search.facts.like != "grep":
        return False
    makers = makers_of(search.reply.inputs[0])
    if written_with_match(flow, search) or (_counts_most_lines(search) and is_tested(search, makers)):
        return True
    if not _counts_every_line(search):
        return makers[-1].op is not Op.OUTPUT and producer_rules_out_none(flow, makers)
    source = makers[-1].step
    is_opaque = makers[-1].op is Op.OUTPUT and isinstance(source, Command) and source.facts.kind == "unknown"
    return (is_opaque and not is_compared) or is_tested(search, makers) or producer_rules_out_none(flow, makers)


def _always_matches(search: Command) -> bool:
    """It counts every line of a value that is known to hold one."""
    if not _counts_every_line(search):
        return False
    text = plain(search.reply.inputs[0])
    tests = (test for test, when in required(guards_on(search)) if when)
    return any(one.op is Op.PRESENT and plain(one.inputs[0]) is text for test in tests for one in (test, *test.inputs))


def _open_limits(test: Value) -> list[Value]:
    """The sides of a test that are not written out. A limit or a target is taken to be above zero."""
    return [side for side in test.inputs if known_text(side) is None] if test.name in ("<", ">", "==") else []


def _no_match(search: Command) -> dict[Value, object]:
    return {search.ok: Failed(1), search.reply: ""}


def _fault(flow: Flow, stream: Value, search: Command, echo: Command) -> Fault | None:
    # The first or last line of "0\n0", or its sum, is right.
    if any(value.op in (Op.CUT, Op.REDUCE) or _joins_lines(value) for value in downstream(stream, as_data)):
        return None
    made = downstream(stream, as_input)
    compared = [value for value in made if value.op in (Op.COMPARE, Op.ARITHMETIC)]
    sides = (side for test in compared for side in _open_limits(test) if side not in made)
    # To suppose a value is to suppose that its guards held, which would settle the very test that is being tried.
    limits = {side: "1" for side in sides if not any(test in made for test, _ in side.region.guards)}
    harm = harm_of(stream, DOUBLED, SINGLE, limits)
    if harm and harm.kind != "verdict" and all(notice(flow, Supposition({stream: one})) for one in (DOUBLED, SINGLE)):
        harm = None
    if harm is None and not compared:
        return None
    outcome = {"verdict": "a test or a sum on it is an error", "reported": "both zeros are reported"}
    otherwise = (
        "they are handed on as one number" if harm else "the test on it prints an error, and is right only by luck"
    )
    whole = stream.inputs[0].span.through(echo.span)
    used = (harm.at if harm and not compared else compared[0]).span
    counter = f"{search.program} -c" if search.output.op is not Op.FILTER else "the pipeline"
    return Fault(
        Mark(whole, "prints 0 twice"),
        f"with no match, {counter} prints 0 and the fallback prints another 0, so the value is two lines: "
        + outcome.get(harm.kind if harm else "", otherwise),
        second_zero_help(search, echo),
        () if "\n" in used.source or used.overlaps(whole) else (Mark(used, "used as one number here"),),
        strict=harm is None or not _matters(harm) or _zero_is_doubtful(flow, search, bool(compared)),
        fix=drop_second_zero(flow, stream, search, echo),
    )


def _matters(harm: Harm) -> bool:
    """A person still reads two zeros as none. A program does not."""
    return any(is_read_by_a_program(one) and not _only_fills_a_summary(one) for one in (harm, *harm.others))


def _only_fills_a_summary(harm: Harm) -> bool:
    target = harm.at.target if isinstance(harm.at, Effect) else None
    if target is None or any(value.op in (Op.COMPARE, Op.ARITHMETIC) for value in harm.path):
        return False
    return is_published(target) and any("summary" in words_in(part.name) for part in parts_of(target))


def _joins_lines(value: Value) -> bool:
    """`tr -d`, `${n//..}` and the like: we cannot tell what is left, and their purpose is to mend it."""
    return value.op is Op.MAP and value.name == "text"
