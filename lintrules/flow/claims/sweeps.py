"""Code that acts on everything that a list does not name."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, as_data, uses
from lintrules.flow.claims.stakes import Claim, action_of
from lintrules.ir.evaluation import is_empty
from lintrules.ir.graph import Call, Effect, Flow, Loop, Op, Value
from lintrules.knowledge.measurements import names


def sweeps(flow: Flow, supposition: Supposition) -> Iterator[Claim]:
    """With nothing to keep, everything is swept: `stored - wanted`, `grep -vf`, `if x not in wanted`."""
    for value in sorted(supposition.affected, key=lambda one: one.order):
        if _keeps_everything(value, supposition):
            for use in uses(value, _as_selection):
                effects = use.step.arms[0].effects() if isinstance(use.step, Loop) else [use.step]
                for effect in effects if use.role in (Role.SWEEP, Role.ARGUMENT) else ():
                    if (
                        isinstance(effect, Effect)
                        and (action := action_of(flow, effect))
                        and supposition.reaches(effect)
                    ):
                        yield Claim(action, value, effect)


def _as_selection(used: Value, made: Value) -> bool:
    """A query is built by calls on a query."""
    return as_data(used, made) or (made.op is Op.CALL and used.op in (Op.CALL, Op.UNKNOWN))


def _keeps_everything(value: Value, supposition: Supposition) -> bool:
    if value.op is Op.CALL and isinstance(value.step, Call):
        is_negated = value.step.method == "in_" and any(
            isinstance(one, Value) and one.op is Op.UNKNOWN for one in value.users
        )
        excludes = is_negated or value.step.method in names("exclusions")
        return excludes and any(
            one in supposition.affected and is_empty(supposition.value(one)) for one in value.inputs
        )
    if len(value.inputs) < 2 or value.inputs[0] in supposition.affected:
        return False
    if value.op is Op.FILTER and value.name == "if":
        return all(supposition.truth(test) for test in value.inputs[1:] if test in supposition.affected)
    removes = (value.op is Op.ARITHMETIC and value.name == "-") or (
        value.op is Op.FILTER and value.detail == "inverted"
    )
    return removes and is_empty(supposition.value(value.inputs[1]))
