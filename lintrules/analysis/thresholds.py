"""A zero is taken to lie below any threshold that is not known."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, as_text
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import parts_of, text_of


def supposing(given: Mapping[Value, Any]) -> Supposition:
    supposition = Supposition(given)
    if printed := _printed_zeros(supposition):
        given = {**given, **printed}
        supposition = Supposition(given)
    tests = ((test, _below_threshold(test, supposition)) for test in supposition.affected)
    settled = {test: truth for test, truth in tests if truth is not None}
    return Supposition({**given, **settled}) if settled else supposition


def _printed_zeros(supposition: Supposition) -> dict[Value, Any]:
    """`python3 -c` that prints a 0 hands it to the shell."""
    printed: dict[Value, Any] = {}
    for output in supposition.affected:
        if output.op is Op.OUTPUT and isinstance(output.step, Command):
            said = [supposition.value(one) for one in output.inputs if one.language == "python"]
            if [as_text(one) for one in said] == ["0"]:
                printed |= {output: "0\n", output.step.ok: True}
    return printed


def _below_threshold(test: Value, supposition: Supposition) -> bool | str | None:
    if test.op is Op.MAP and isinstance(test.step, Command) and test.step.facts.calculates:
        number, *rest = parts_of(test.inputs[0])
        operator = "".join(map(text_of, rest)).strip()[:1]
        return {"<": "1", ">": "0"}.get(operator) if as_text(supposition.value(number)) == "0" else None
    if test.op is not Op.COMPARE or test.name[0] not in "<>" or supposition.value(test) is not UNSURE:
        return None
    for position, operand in enumerate(test.inputs):
        is_zero = as_text(supposition.value(operand)) in ("0", "0\n")
        if is_zero and operand in supposition.affected and test.inputs[1 - position] not in supposition.affected:
            return (test.name[0] == "<") == (position == 0)
    return None
