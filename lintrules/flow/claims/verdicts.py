"""Supposes that a measurement found nothing, and gathers what follows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lintrules.analysis.supposition import Supposition
from lintrules.flow.claims.branches import answers, branch_claims, loop_claims
from lintrules.flow.claims.gates import gates
from lintrules.flow.claims.stakes import Claim
from lintrules.flow.claims.sweeps import sweeps
from lintrules.flow.outcomes import notice
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, as_text
from lintrules.ir.graph import Flow, Loop, Op, Value
from lintrules.ir.values import parts_of, text_of


def supposing_none(given: Mapping[Value, Any]) -> Supposition:
    """A threshold that is not known is taken to be above zero."""
    supposition = Supposition(given)
    if printed := _printed_zeros(supposition):
        given = {**given, **printed}
        supposition = Supposition(given)
    settled = {
        test: truth for test in supposition.affected if (truth := _below_threshold(test, supposition)) is not None
    }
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
    if test.op is Op.MAP and isinstance(test.step, Command) and test.step.program == "bc":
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


def is_noticed(flow: Flow, supposition: Supposition) -> bool:
    return notice(flow, supposition) is not None


def verdicts(flow: Flow, supposition: Supposition) -> list[Claim]:
    """The gravest first."""
    found = [*gates(flow, supposition), *sweeps(flow, supposition), *answers(supposition)]
    for decision in supposition.decisions:
        if isinstance(decision.branch, Loop):
            found += loop_claims(flow, decision, supposition)
        elif decision.branch.name != "try":
            found += branch_claims(flow, decision, supposition)
    return sorted(found, key=lambda claim: claim.stake.value)
