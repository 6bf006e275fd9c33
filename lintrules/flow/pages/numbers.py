"""Follows a count to the tests it is put to, and to the places where it is stated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from lintrules.analysis.uses import Through, as_data, downstream
from lintrules.flow.pages.trail import PASSES_ON
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import number_of

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_CARRIES = (*PASSES_ON, Op.MAP, Op.ARITHMETIC, Op.RECORD, Op.LIST, Op.FIELD, Op.ITEM, Op.REDUCE, Op.PICK, Op.FILTER)


class Threshold(NamedTuple):
    """`count operator other`."""

    test: Value
    operator: str
    other: Value

    @property
    def number(self) -> int | None:
        return number_of(self.other)

    @property
    def needs(self) -> int | None:
        """How high the count must be able to go for the test to tell its two sides apart."""
        number = self.number
        return None if number is None else number + (self.operator in (">", "<=") or number == 0)


def carries_number(used: Value, made: Value) -> bool:
    if made.op in (Op.CALL, Op.UNKNOWN, Op.OUTPUT):
        return used in made.inputs and (made.op is not Op.CALL or not _is_range(made))
    return made.op in _CARRIES and as_data(used, made)


def _is_range(made: Value) -> bool:
    return getattr(made.step, "name", "") == "range"


def keeps_scale(used: Value, made: Value) -> bool:
    """What a ratio is compared with says nothing of how high the count must go."""
    return carries_number(used, made) and not (made.op is Op.ARITHMETIC and made.name in ("/", "//"))


def thresholds(count: Value, through: Through = carries_number) -> Iterator[Threshold]:
    for value in downstream(count, through):
        for test in value.users:
            if (
                isinstance(test, Value)
                and test.op is Op.COMPARE
                and test.name not in ("in", "matches")
                and not _tests_for_failure(test)
            ):
                left, right = test.inputs
                if value is left:
                    yield Threshold(test, test.name, right)
                elif value is right:
                    yield Threshold(test, _MIRRORED.get(test.name, test.name), left)


def _tests_for_failure(test: Value) -> bool:
    """It is compared with None or with a word, which stand for no count at all."""
    return any(one.op is Op.CONSTANT and not re.search(r"\d", str(one.constant)) for one in test.inputs)
