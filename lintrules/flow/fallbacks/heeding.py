"""Tells whether the code takes notice of a failure, although it goes on with a zero."""

from __future__ import annotations

from enum import Enum, auto

from lintrules.analysis.effects import complains, fails
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.flow.fallbacks.mishaps import Mishap
from lintrules.flow.fallbacks.stand_ins import StandIn, entered_zero
from lintrules.flow.fallbacks.zeros import zero_of
from lintrules.flow.outcomes import Outcome, notice
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Region, Scope, Step, Value
from lintrules.ir.values import plain, upstream


class Heed(Enum):
    NONE = auto()
    LOGGED = auto()  # somebody may read of it, but nothing depends on that
    HANDLED = auto()


def heed(flow: Flow, mishap: Mishap, failed: Supposition, stand_in: StandIn) -> Heed:
    noticed = notice(flow, failed)
    if noticed is not None and noticed.outcome is Outcome.RETRIES and _follows_last_try(mishap, stand_in):
        noticed = None
    if noticed is not None and noticed.outcome is not Outcome.COMPLAINS:
        return Heed.HANDLED
    after_zero = {made for value in stand_in.given for made in downstream(value)}
    arms = [one.taken for one in failed.decisions if one.test not in after_zero or one.test in mishap.signals]
    if _raises(mishap, failed) or any(_records(arm, failed) for arm in arms):
        return Heed.HANDLED
    if mishap.kind == "body" and any(_inspects(step, stand_in, after_zero, failed) for step in failed.steps):
        return Heed.HANDLED
    said = [effect for arm in arms for effect in arm.effects() if _tells(effect)]
    return Heed.LOGGED if said or noticed is not None else Heed.NONE


def _follows_last_try(mishap: Mishap, stand_in: StandIn) -> bool:
    """The zero comes after a `for` loop of tries, none of which gives up by failing."""
    step, place = mishap.origin.step, stand_in.place
    body = step.region.nearest(Scope.LOOP)
    if body is None or not isinstance(body.branch, Loop) or body.branch.over is None or place.language != "python":
        return False
    is_after = place.order > step.order and place.region is body.branch.region
    return is_after and not any(fails(effect) for arm in body.branch.arms for effect in arm.effects())


def _raises(mishap: Mishap, failed: Supposition) -> bool:
    """Python stops short of the zero: at a check, at text that does not parse, at a key that the error lacks."""
    for step in failed.steps:
        if isinstance(step, Effect) and step.language == "python" and failed.breaks(step):
            tried = step.region.nearest(Scope.TRY)
            if tried is None or tried.holds(mishap.origin.step):
                return True
    return any(_is_missing_key(value, failed) for value in failed.affected if value.op is Op.FIELD)


def _is_missing_key(field: Value, failed: Supposition) -> bool:
    if field.language != "python" or field.detail or isinstance(field.step, Call):
        return False
    holder = failed.value(field.inputs[0])
    is_missing = isinstance(holder, dict) and bool(field.name) and field.name not in holder
    return is_missing and failed.runs(field.region) is True and failed.reaches(field)


def _records(arm: Region, failed: Supposition) -> bool:
    """The failure's arm also sets a flag, adds to a list of errors or keeps the status; or success sets a flag."""
    for merge in failed.affected:
        if merge.op is Op.MERGE and merge.users and (merge.names or merge.language == "python") and arm in merge.arms:
            for region, used in zip(merge.arms, merge.inputs, strict=True):
                is_flag = merge.step is arm.branch and used.constant in (True, "true", "yes", "1")
                if (region is arm or is_flag) and _is_mark(used, region):
                    return True
    return any(effect.act is Act.STORE and effect.value and _is_mark(effect.value, arm) for effect in arm.effects())


def _is_mark(value: Value, arm: Region) -> bool:
    value = plain(value)
    is_none = value.op is Op.CONSTANT and value.constant is None
    is_zeros = value.op is Op.LIST and all(zero_of(one) is not UNSURE for one in value.inputs)
    return arm.holds(value) and zero_of(value) is UNSURE and not (is_none or is_zeros or entered_zero(value, arm))


def _inspects(step: Step, stand_in: StandIn, after_zero: set[Value], failed: Supposition) -> bool:
    """Something that cannot be worked out looks at the reply, and may well refuse it."""
    if isinstance(step, Branch) and not isinstance(step, Loop) and step.name != "try":
        tests = [guard.test for arm in step.arms for guard in arm.guards if guard.test in failed.affected]
        is_open = any(test not in after_zero and failed.truth(test) is None for test in tests)
        return is_open and any(arm.leaves or any(map(_objects, arm.effects())) for arm in step.arms)
    if not isinstance(step, Effect) or step.order > stand_in.place.order:
        return False
    if isinstance(step, Call):
        return not step.understood and not step.function and step.order > min(one.order for one in failed.given)
    if step.act is not Act.ASSERT or step.name == "implicit" or step.value is None:
        return False
    behind = (one for one in upstream(step.value, lambda one: one in failed.affected) if one in failed.affected)
    has_test = step.name != "errexit" or any(one.op in (Op.TRUTHY, Op.COMPARE) for one in behind)
    return has_test and failed.value(step.value) is UNSURE


def _objects(effect: Effect) -> bool:
    return fails(effect) or complains(effect)


def _tells(effect: Effect) -> bool:
    """Whatever the failure's own arm says or calls may be a warning."""
    if effect.act is Act.PRINT:
        return effect.value is not None and zero_of(effect.value) is UNSURE
    return effect.act in (Act.CALL, Act.RUN) and not effect.understood
