"""Picks, for each measurement, the plainest thing that trusts a zero in its place, and words it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lintrules.flow.claims import Stake
from lintrules.flow.fallbacks.mishaps import mishaps_of
from lintrules.flow.fallbacks.trust import Trust, trusts
from lintrules.ir.graph import Flow, Step
from lintrules.rules.bounds._zero_evidence import Evidence, evidence
from lintrules.rules.bounds._zero_repairs import repair
from lintrules.rules.rule import Fault, Mark

_RESULTS = {
    Stake.DELETION: ("so things are deleted as if nothing needed them", "this then runs"),
    Stake.OVERWRITE: ("so what is stored is replaced as if it had been empty", "written back here"),
    Stake.GATE: ("so the check passes without having looked", "trusted here"),
    Stake.WAIT: ("so the wait ends as if everything had finished", "this ends the wait"),
    Stake.ALL_CLEAR: ("so the all-clear is given without having looked", "trusted here"),
    Stake.ACTION: ("so the code goes ahead as if there were none", "this then runs"),
    Stake.SKIP: ("so work is skipped as if there were nothing to do", "trusted here"),
    Stake.ANSWER: ("so the answer is the same as if there were none", "returned here"),
    Stake.PUBLISHED: ("which is published as if it had been measured", "published here"),
    Stake.REPORTED: ("which is reported as if it had been measured", "reported here"),
}
_SHOWN_BY_EFFECT = (Stake.DELETION, Stake.OVERWRITE, Stake.ACTION, Stake.PUBLISHED, Stake.REPORTED)


def faults(flow: Flow, steps: Iterable[Step]) -> Iterator[Fault]:
    best: dict[object, tuple[Evidence, Trust]] = {}
    for mishap in (mishap for step in steps for mishap in mishaps_of(step)):
        # A function is traced once for each call, and a command may fail in several ways: it is still one fault.
        key = id(mishap.origin.step.node)
        if key in best and best[key][0] is Evidence.STRONG:
            continue
        weighed = [(evidence(flow, trust), trust) for trust in trusts(flow, mishap)]
        weighed = [pair for pair in (best.get(key), *weighed) if pair and pair[0] is not Evidence.NONE]
        if weighed:
            best[key] = min(weighed, key=lambda pair: (pair[0].value, pair[1].claim.stake.value))
    for weight, trust in best.values():
        yield _fault(trust, strict=weight is Evidence.WEAK)


def _fault(trust: Trust, *, strict: bool) -> Fault:
    origin, stand_in, claim = trust.mishap.origin, trust.stand_in, trust.claim
    result, label = _RESULTS[claim.stake]
    is_reply = trust.mishap.kind == "body"
    failure = f"an error reply to {origin.title}" if is_reply else f"a failure of {origin.title}"
    trusted = claim.effect if claim.effect and claim.stake in _SHOWN_BY_EFFECT else claim.value
    return Fault(
        at=Mark(stand_in.place.span, f"the failure becomes {stand_in.shown} here"),
        message=f"{failure} reads as {stand_in.shown}, {result}",
        help=repair(trust),
        related=(Mark(origin.step.span, "this can fail"), Mark(trusted.span, label)),
        strict=strict,
        subject=origin.step.span,
    )
