"""The places and phrases that the findings of this family share."""

from __future__ import annotations

from lintrules.flow.gates.verdicts import Gate, message_of, site_of
from lintrules.ir.graph import Act, Flow
from lintrules.rules.rule import Mark


def gate_marks(flow: Flow, gate: Gate) -> tuple[Mark, ...]:
    if gate.announcement is not None:
        return (Mark(site_of(flow, gate.announcement), "success is announced here"),)
    if gate.refusal is None or gate.refusal.act is Act.ASSERT or gate.refusal.name == "end":
        return ()
    return (Mark(gate.refusal.span, "so this is never reached"),)


def result_of(gate: Gate) -> str:
    """How a sentence about the wrong answer ends."""
    said = "" if gate.announcement is None else message_of(gate.announcement)
    return f'it says "{said}"' if said else "the check passes"
