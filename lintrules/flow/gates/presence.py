"""Tests that only show that something is there, and the claims that are made on the strength of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

from lintrules.analysis.effects import complains, side
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.flow.gates.probes import Probe
from lintrules.flow.gates.verdicts import Given, command_line, led_to
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Placed, Value
from lintrules.ir.values import text_of, upstream
from lintrules.knowledge.gates import Topic, asserted

Thing = Literal["program", "file", "process"]

_JOINS = (Op.AND, Op.OR, Op.NOT, Op.STATUS, Op.COMPARE, Op.PRESENT, Op.CODE)
_MAX_CLAIM = 160
_MAX_VALUES = 60
# A word in the name of a folder or a file claims nothing.
_PATH = re.compile(r"\S*/\S*(?:/|\.\w)\S*")


class Sign(NamedTuple):
    """A test of presence, with the suppositions for its two answers."""

    place: Placed
    thing: Thing
    present: Given
    absent: Given
    is_of_list: bool = False
    """The claim is about a whole list of programs, at some distance from the test of each."""


class Claim(NamedTuple):
    place: Placed
    word: str
    is_implied: bool = False
    """Nothing says it: a check that is named for health merely passes."""


def signs_in(flow: Flow, probes: Sequence[Probe]) -> list[Sign]:
    signs = [
        Sign(
            probe.place,
            "program" if isinstance(probe.place, Call) and "spec" in probe.place.name else "process",
            probe.present,
            probe.absent,
        )
        for probe in probes
        if not probe.excuses
        and "health" not in f"{probe.pattern} {probe.lister and command_line(probe.lister)}".lower()
    ]
    for test in flow.values[Op.EXISTS]:
        thing: Thing = "program" if test.name in ("program", "executable") else "file"
        missing = None if test.name == "program" and test.language == "python" else False
        beside = [user for user in test.users if isinstance(user, Value) and user.op is Op.OUTPUT]
        present: dict[Value, Any] = (
            {test: True} | dict.fromkeys(beside, "found\n") | dict.fromkeys(_size_tests(test), True)
        )
        sign = Sign(test, thing, present, {test: missing} | dict.fromkeys(beside, ""))
        signs.append(_of_every_item(sign, test) if thing == "program" and test.inputs[0].op is Op.ITEM else sign)
    return signs


def _of_every_item(sign: Sign, test: Value) -> Sign:
    """The test is put to each of a list of programs: `all` of them are there, or the missing ones are gathered."""
    whole = next((one for one in downstream(test) if one.op in (Op.FILTER, Op.REDUCE, Op.LOOPED)), None)
    if whole is None:
        return sign
    present = Supposition(sign.present)
    if whole.name == "all" and whole.inputs[0].name == "each" and present.truth(whole.inputs[0].inputs[0]):
        return sign._replace(
            present={**sign.present, whole: True}, absent={**sign.absent, whole: False}, is_of_list=True
        )
    if whole.op is Op.FILTER and present.truth(whole.inputs[-1]) is False:
        lists = [one for one in downstream(whole) if one.node is whole.node and one.op in (Op.MAP, Op.LIST)]
    else:
        lists = [whole] if present.value(whole) == [] else []
    return sign._replace(
        present={**sign.present, **{one: [] for one in lists}},
        absent={**sign.absent, **{one: [1] for one in lists}},
        is_of_list=bool(lists),
    )


def together(sign: Sign, signs: Sequence[Sign]) -> Supposition:
    """It is there, and so is whatever else the same condition asks after."""
    conditions = [value for given in sign.present for value in downstream(given, lambda used, made: made.op in _JOINS)]
    joined = {value for one in conditions if one.op is Op.AND for value in islice(upstream(one), _MAX_VALUES)}
    mates = [other for other in signs if not joined.isdisjoint(other.present)]
    return Supposition({value: known for one in (*mates, sign) for value, known in one.present.items()})


def claims_from(topic: Topic, holds: Supposition, fails: Supposition) -> Iterator[Claim]:
    """What is said of the topic in the one case, with no further test, and is not said in the other."""
    avoided = [one for each in fails.decisions for arm in each.branch.arms for one in side(each.branch, arm)]
    for effect in dict.fromkeys([*led_to(holds), *avoided]):
        is_said = effect.act in (Act.PRINT, Act.RETURN, Act.WRITE, Act.STORE, Act.CALL, Act.RUN) and not complains(
            effect
        )
        if is_said and not fails.reaches(effect) and holds.reaches(effect) and holds.runs(effect.region):
            words = (asserted(topic, _PATH.sub("", text)) for text in _said_by(effect) if len(text) < _MAX_CLAIM)
            yield from (Claim(effect, word) for word in words if word)
    for merge in holds.affected:
        chosen = holds.value(merge) if merge.op is Op.MERGE else None
        if isinstance(chosen, str) and chosen != fails.value(merge) and (word := asserted(topic, chosen)):
            yield Claim(next((used for used in merge.inputs if used.constant == chosen), merge), word)


def _size_tests(test: Value) -> list[Value]:
    """The other half of `[ -s file ]`."""
    both = [user for user in test.users if isinstance(user, Value) and user.op is Op.AND and user.node is test.node]
    return [one.inputs[1] for one in both if test.language == "shell" and one.inputs[1].node is test.node]


def _said_by(effect: Effect) -> list[str]:
    """The texts that it prints, returns or hands on."""
    if isinstance(effect, Command):
        roots = [] if effect.understood or effect.facts.kind != "unknown" else list(effect.arguments[1:])
    elif isinstance(effect, Call):
        roots = (
            [*effect.arguments, *effect.keywords.values()] if not effect.understood or effect.method == "append" else []
        )
    else:
        roots = [] if effect.value is None else [effect.value]
    parts = [
        value
        for root in roots
        for value in islice(upstream(root, lambda one: one.op in (Op.RECORD, Op.LIST)), _MAX_VALUES)
    ]
    members = [value.name for value in parts if value.detail in ("import", "attribute") and value.name[-1:].isupper()]
    return [*(text_of(value) for value in parts), *(name.rpartition(".")[2] for name in members)]
