"""miscounted-lines: signs that a count cannot be zero where it is taken, so that an error at zero never shows."""

from __future__ import annotations

from lintrules.analysis.uses import as_input, downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Flow, Op, Placed, Region, Value
from lintrules.ir.values import path_key, plain, text_of, upstream
from lintrules.sources.conditions import guards_on, required
from lintrules.sources.files import greps


def makers_of(text: Value) -> list[Value]:
    """The text and the forms that it had before, back to what produced it."""
    makers = [text]
    while makers[-1].op is Op.MAP and makers[-1].name != "jq":
        makers.append(makers[-1].inputs[0])
    return makers


def is_tested(placed: Placed, makers: list[Value]) -> bool:
    """Some test of the text comes first. Whatever it asks, it is taken to deal with the empty case."""
    made = downstream(makers[-1], lambda used, made: used in made.inputs and made.op not in (Op.MERGE, Op.LOOPED))
    return any(test in made for test, _ in guards_on(placed))


def matched_before(search: Command) -> bool:
    """It runs only after the same search of the same text has succeeded, or has printed something."""
    tests = [test for test, when in required(guards_on(search)) if when]
    passed = [test.step for test in tests if test.op is Op.STATUS]
    passed += [_before_cuts(test.inputs[0]).step for test in tests if test.op is Op.PRESENT]
    asked = _question(search)
    return asked is not None and any(isinstance(one, Command) and _question(one) == asked for one in passed)


def _before_cuts(text: Value) -> Value:
    while text.op is Op.CUT or (text.op is Op.MAP and text.name in ("captured", "same", "sort", "unique")):
        text = text.inputs[0]
    return text


def _question(search: Command) -> tuple[object, ...] | None:
    if search.facts.like != "grep" or not search.reply.inputs:
        return None
    patterns = [(path_key(one.value), one.offset) for one in greps.pattern_arguments(search)]
    text = plain(search.reply.inputs[0])
    flags = [search.options.has(flag) for flag in ("-v", "-i", "-w", "-x")]
    return patterns, flags, path_key(text.inputs[0]) if text.op is Op.FILE else text


def written_with_match(flow: Flow, search: Command) -> bool:
    """The script keeps this file itself, and puts a matching line in it wherever it writes it."""
    file = plain(search.reply.inputs[0])
    pattern = greps.pattern_of(search) if file.op is Op.FILE and not search.reply.detail else None
    if pattern is None:
        return False
    key = path_key(file.inputs[0])
    writes = [one for one in flow.effects[Act.WRITE] if one.target is not None and path_key(one.target) == key]
    last = {one.region: one.value for one in writes}
    return bool(last) and all(line is not None and pattern.search(text_of(line)) for line in last.values())


def producer_rules_out_none(flow: Flow, makers: list[Value]) -> bool:
    """The text is a whole history, or comes from a function whose refusal ends the script or is tested."""
    if isinstance(source := makers[-1].step, Command) and _is_whole_history(source):
        return True
    captures = [one for one in flow.captures if one.value in makers and one.holder == "assignment"]
    return any(
        _is_heeded(capture.ok) and any(one.function and _refuses_none(one.function) for one in capture.commands)
        for capture in captures
    )


def _is_whole_history(command: Command) -> bool:
    shown = ("--oneline", "--pretty", "--format", "--max-count", "-n")
    return list(command.argv[:2]) == ["git", "log"] and all(
        word.startswith(shown) or word.lstrip("-").isdigit() or word == "HEAD" for word in command.argv[2:]
    )


def _is_heeded(status: Value) -> bool:
    made = downstream(status, as_input)
    return any(not isinstance(user, Value) for value in made for user in value.users)


def _refuses_none(function: Region) -> bool:
    """It fails by a `return` or `exit` of its own, either last of all or after a test for nothing."""
    for effect in function.effects():
        if effect.act not in (Act.RETURN, Act.EXIT) or effect.value is None or effect.name == "end":
            continue
        if effect.value.op is not Op.CONSTANT or effect.value.constant in (True, "0"):
            continue
        tests = (one for test, _ in effect.region.guards for one in upstream(test, _is_logic))
        if effect.region is function or any(one.op in (Op.PRESENT, Op.COMPARE) for one in tests):
            return True
    return False


def _is_logic(value: Value) -> bool:
    return value.op in (Op.NOT, Op.AND, Op.OR, Op.STATUS)
