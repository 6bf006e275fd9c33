"""The thresholds that a count is held against."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import number_of
from lintrules.tuples import NamedTuple

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_CARRIES = (Op.MERGE, Op.FALLBACK, Op.CARRIED, Op.LOOPED, Op.FILE, Op.STREAM, Op.TEXT, Op.MAP, Op.RECORD, Op.FIELD)


class Threshold(NamedTuple):
    """`count operator other`."""

    test: Value
    operator: str
    other: Value

    @property
    def needs(self) -> int | None:
        """How high the count must be able to go for the test to tell its two sides apart."""
        number = number_of(self.other)
        return None if number is None else number + (self.operator in (">", "<=") or number == 0)


def thresholds(count: Value) -> Iterator[Threshold]:
    for value in downstream(count, _keeps_scale):
        for test in value.users:
            if isinstance(test, Value) and test.op is Op.COMPARE and _compares_numbers(test):
                left, right = test.inputs
                if value is left:
                    yield Threshold(test, test.name, right)
                elif value is right:
                    yield Threshold(test, _MIRRORED.get(test.name, test.name), left)


def out_of_reach(count: Value, cap: int | None) -> int | None:
    """A threshold that the author expects the count to meet, and that the cap rules out."""
    tests = (test for test in thresholds(count) if test.operator not in ("==", "!=")) if cap else ()
    return next((test.needs for test in tests if (test.needs or 0) > (cap or 0)), None)


def _keeps_scale(used: Value, made: Value) -> bool:
    """What a ratio is compared with says nothing of how high the count must go."""
    if made.op is Op.ARITHMETIC:
        return made.name in ("+", "-")
    return (made.op in _CARRIES or made.op is Op.OUTPUT) and as_data(used, made)


def _compares_numbers(test: Value) -> bool:
    """None and words stand for no count at all."""
    constants = (str(one.constant) for one in test.inputs if one.op is Op.CONSTANT)
    return test.name not in ("in", "matches") and all(any(map(str.isdigit, text)) for text in constants)
