"""The checks that pass because a measurement found nothing."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.effects import following, kind_of
from lintrules.analysis.supposition import Supposition
from lintrules.flow.claims.stakes import Claim, Stake
from lintrules.flow.outcomes import Outcome, notice
from lintrules.ir.graph import Act, Effect, Flow, Loop, Op, Value, effects_in
from lintrules.ir.values import upstream
from lintrules.knowledge.commands import WORK

_MAX_FLIPS = 16
_CARRY_TRUTH = (Op.CODE, Op.STATUS, Op.NOT, Op.AND, Op.OR)


def gates(flow: Flow, supposition: Supposition) -> Iterator[Claim]:
    """A gate is a test that, had it gone the other way, would have made the code fail."""
    tests = [decision.test for decision in supposition.decisions if not isinstance(decision.branch, Loop)]
    for step in supposition.steps:
        if isinstance(step, Effect) and step.act in (Act.ASSERT, Act.EXIT, Act.RETURN) and step.name != "implicit":
            tests += _tests_behind(step, supposition)
    for test in [test for test in dict.fromkeys(tests) if not _drops_repeats(test)][:_MAX_FLIPS]:
        truth = supposition.truth(test)
        flipped = None if truth is None else notice(flow, Supposition({test: not truth}))
        refusal = flipped.effect if flipped and flipped.outcome is Outcome.REFUSES else None
        if refusal and refusal.name != "implicit" and not _is_long_work(flow, test, refusal, supposition):
            yield Claim(Stake.GATE, test, refusal)


def _drops_repeats(test: Value) -> bool:
    """`if key not in seen`, where the same loop fills `seen`, checks nothing."""
    behind = upstream(test, lambda one: one.op is Op.NOT)
    return any(one.op is Op.COMPARE and one.name == "in" and one.inputs[1].op is Op.CARRIED for one in behind)


def _tests_behind(effect: Effect, supposition: Supposition) -> list[Value]:
    if effect.value is None or effect.language == "jq":
        return []
    if effect.language == "python" or (effect.act is Act.EXIT and effect.name != "end"):
        # Where a branch picks a constant, it is the branch that tests.
        choices = () if effect.act is Act.RETURN else upstream(effect.value, lambda one: one.op is Op.MERGE)
        return [one for one in choices if one.op is not Op.MERGE and one in supposition.affected]
    behind = upstream(effect.value, lambda one: one.op in _CARRY_TRUTH)
    tests = [one for one in behind if one in supposition.affected and one.op in (Op.COMPARE, Op.TRUTHY, Op.PRESENT)]
    return [test for test in tests if test.op is not Op.PRESENT or not supposition.truth(test)]


def _is_long_work(flow: Flow, test: Value, refusal: Effect, supposition: Supposition) -> bool:
    """An early way out, before work that ends in a failure of its own."""
    for branch, decided_by, taken in supposition.decisions:
        if decided_by is test and taken.leaves is not None and refusal.region is branch.region:
            return any(kind_of(flow, effect) in WORK for effect in effects_in(following(branch)))
    return False
