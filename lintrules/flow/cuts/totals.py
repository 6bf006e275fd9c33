"""Counts of what a cut left, and the words under which they are reported."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lintrules.analysis.uses import REPORTED, Role, Use, as_data, downstream, uses
from lintrules.flow.cuts.finding import Cut
from lintrules.ir.graph import Call, Effect, Loop, Op, Scope, Value
from lintrules.ir.values import number_of, parts_of, text_of
from lintrules.knowledge import measurements
from lintrules.text import HOLE

_KEEPS_ITEMS = (Op.MAP, Op.FILTER, Op.FILE, Op.MERGE, Op.LOOPED, Op.CARRIED, Op.STREAM, Op.FALLBACK, Op.FIELD)
_KEEPS_NUMBER = (Op.MAP, Op.MERGE, Op.LOOPED, Op.CARRIED, Op.STREAM, Op.FALLBACK, Op.FILE, Op.TEXT, Op.RECORD, Op.LIST)
_ON_TEXT = ("regex", "lines", "text", "strip")
_CLAUSE_END = r"[\n,;|(]|\.\s| - | — "


class Total(NamedTuple):
    """`label` is the clause or key that the number stands in, and `names` are the variables that held it."""

    figure: Value
    use: Use
    label: str
    names: tuple[str, ...]


def keeps_items(used: Value, made: Value) -> bool:
    """The result has an entry for each item kept, or for some of them."""
    if made.op is Op.CALL:
        step = made.step
        return isinstance(step, Call) and step.method in measurements.names("row_methods")
    if made.op is Op.ITEM:
        return made.language == "jq" or made.step is None
    if made.op is Op.LIST:
        return made.language != "python" or (made.name == "each" and used is made.inputs[1])
    if made.op is Op.FIELD and used.op is Op.ITEM:
        return made.language == "jq"
    # What is searched or split after a slice was a text, and the slice counted characters.
    is_text = made.name in ("join", "split", "digest") or (used.op is Op.CUT and made.name in _ON_TEXT)
    if is_text and made.language == "python" and made.op in (Op.MAP, Op.FILTER):
        return False
    return made.op in _KEEPS_ITEMS and as_data(used, made)


def counts_of(cut: Cut) -> Iterator[Value]:
    if cut.is_count:
        yield cut.kept
        return
    for value in downstream(cut.kept, keeps_items):
        for user in value.users:
            if isinstance(user, Value) and user.inputs[0] is value:
                yield from _counts_by(user)


def _counts_by(user: Value) -> Iterator[Value]:
    if (
        (user.op is Op.COUNT and user.name != "characters" and (user.name != "matches" or user.language == "shell"))
        or (user.op is Op.REDUCE and user.name in ("sum", "group"))
        or (user.op is Op.FIELD and user.name == "rowcount")
        or (
            user.op is Op.CALL and isinstance(user.step, Call) and user.step.method == "count" and len(user.inputs) == 1
        )
    ):
        yield user
    elif user.op is Op.PRESENT and isinstance(user.step, Loop):
        looped = (one for one in user.users if isinstance(one, Value) and one.op is Op.LOOPED)
        yield from (one for one in looped if one.step is user.step and _is_tally(one))


def _is_tally(looped: Value) -> bool:
    """The loop adds to it, or to its entries, from nothing."""
    if looped.inputs[-1].op not in (Op.CONSTANT, Op.RECORD, Op.REDUCE):
        return False
    pending, seen = list(looped.inputs[:-1]), set()
    while pending:
        value = pending.pop()
        if value.op is Op.ARITHMETIC:
            if value.name == "+" and number_of(value.inputs[1]) == 1:
                return True
        elif value not in seen and value.op in (Op.MERGE, Op.RECORD, Op.LOOPED):
            seen.add(value)
            pending += value.inputs
    return False


def _keeps_number(used: Value, made: Value) -> bool:
    if made.op is Op.ARITHMETIC:
        return made.name == "+" and number_of(made.inputs[1]) != 1
    return as_data(used, made) and (
        made.op in _KEEPS_NUMBER
        or (made.op is Op.ITEM and made.language == "shell")
        or (made.op is Op.PICK and used.op is not Op.LIST)
    )


def totals_of(count: Value) -> Iterator[Total]:
    for use in uses(count, _keeps_number):
        keyword = _keyword(use)
        if use.role in (*REPORTED, Role.WRITTEN) or (use.role is Role.ARGUMENT and (keyword or _label(use.path))):
            label = _label(use.path) or keyword or _setting(use)
            named = (value for value in use.path if value.op not in (Op.TEXT, Op.RECORD, Op.LIST))
            yield Total(count, use, label, tuple(name for value in named for name in value.names))


def _label(path: Sequence[Value]) -> str:
    for used, made in pairwise(path):
        if made.op is Op.RECORD and used in made.inputs and (key := made.keys[made.inputs.index(used)]):
            return key
        if made.op is Op.TEXT and re.search("[A-Za-z]", clause := _clause(made, used)):
            return clause
    return ""


def _clause(text: Value, number: Value) -> str:
    at = text.inputs.index(number) if number in text.inputs else 0
    before, after = ("".join(map(text_of, parts)) for parts in (text.inputs[:at], text.inputs[at + 1 :]))
    return f"{re.split(_CLAUSE_END, before)[-1]}#{re.split(_CLAUSE_END, after)[0]}".replace(HOLE, "?")


def _keyword(use: Use) -> str:
    keywords = use.step.keywords if isinstance(use.step, Call) else {}
    return next((keyword for keyword, value in keywords.items() if value is use.path[-1]), "")


def _setting(use: Use) -> str:
    """What names a bare number: the attribute that it is stored in, or the function that gives it."""
    if use.role is Role.WRITTEN and isinstance(use.step, Effect) and use.step.name not in ("append", "replace"):
        return use.step.name
    function = use.step.region.nearest(Scope.FUNCTION)
    return function.name.rpartition(".")[2] if function else ""


def message_of(total: Total) -> str:
    """All the text and keys that go out with the number."""
    last = total.use.path[-1]
    keys = [key for value in total.use.path for key in value.keys if key and value.op is Op.RECORD]
    return " ".join([*keys, *(text_of(part) for part in parts_of(last))])
