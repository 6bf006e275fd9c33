"""Follows a zero that stands in for a failed measurement to the gravest thing that trusts it."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import dropwhile, islice, pairwise
from typing import Any, NamedTuple

from lintrules.analysis.effects import complains, fails
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, Use, as_data, downstream, path_to, uses
from lintrules.flow.claims import Claim, Stake, is_noticed, supposing_none, verdicts
from lintrules.flow.fallbacks.heeding import Heed, heed
from lintrules.flow.fallbacks.mishaps import Mishap
from lintrules.flow.fallbacks.stand_ins import StandIn, stand_ins
from lintrules.flow.fallbacks.write_backs import write_backs
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Value
from lintrules.ir.values import plain, upstream
from lintrules.knowledge.measurements import mentions

_MAX_STAND_INS = 8
_MAX_REPLACED = 60
_OVER_MANY = (Op.COUNT, Op.REDUCE, Op.ITEM, Op.FILTER)
_NESTING = (Op.LIST, Op.PICK, *_OVER_MANY)
_TESTS = (Op.COMPARE, Op.PRESENT, Op.TRUTHY, Op.NOT, Op.AND, Op.OR, Op.CODE)


class Trust(NamedTuple):
    """`counts` if a number is trusted; `lists` if a number or a list is, and not one thing that was looked up.

    `is_replaced` if the code tests for the zero on the way, and may put something else in its place.
    """

    mishap: Mishap
    stand_in: StandIn
    claim: Claim
    is_logged: bool
    counts: bool
    lists: bool
    is_replaced: bool


def trusts(flow: Flow, mishap: Mishap) -> Iterator[Trust]:
    failed = Supposition({**mishap.signals, **mishap.data})
    for stand_in in stand_ins(mishap, failed)[:_MAX_STAND_INS]:
        heeded = heed(flow, mishap, failed, stand_in)
        none = supposing_none(_as_if_answered(mishap, stand_in))
        if heeded is Heed.HANDLED or is_noticed(flow, none):
            continue
        before = {made: used for value in stand_in.given for made, used in downstream(value).items()}
        stored = (claim for value in stand_in.given for claim in write_backs(mishap.origin.step, value))
        given_out = (one for one in (*stored, *_reports(stand_in)) if _happens(one, none) and _happens(one, failed))
        for claim in (*verdicts(flow, none), *given_out):
            if claim.value in before and failed.reaches(claim.value):
                path = _while_data(path_to(claim.value, before))
                counts = stand_in.is_number or any(map(_is_count, path))
                lists = counts or mishap.origin.lists or _is_list(stand_in, path)
                if not any(value.name == "characters" for value in path) and not _counts_records(path):
                    is_replaced = any(_has_second_source(value, before, none) for value in path[1:])
                    yield Trust(mishap, stand_in, claim, heeded is Heed.LOGGED, counts, lists, is_replaced)


def _happens(claim: Claim, supposition: Supposition) -> bool:
    return claim.effect is not None and supposition.reaches(claim.effect)


def _counts_records(path: tuple[Value, ...]) -> bool:
    """A list of records is as long whatever one of them holds."""
    wrapped = dropwhile(lambda value: value.op is not Op.RECORD, path)
    return [value.op for value in wrapped if value.op in _NESTING][:2] == [Op.LIST, Op.COUNT]


def _has_second_source(merge: Value, after_zero: Container[Value], none: Supposition) -> bool:
    if merge.op is not Op.MERGE:
        return False
    choices = zip(merge.arms, merge.inputs, strict=True)
    others = (arm for arm, used in choices if _may_be_other(used, after_zero))
    tested = (arm for arm in others if any(guard.test in after_zero for guard in arm.guards))
    return any(none.runs(arm, merge.region) is not False for arm in tested)


def _may_be_other(value: Value, after_zero: Container[Value]) -> bool:
    choices = upstream(value, lambda one: one.op is Op.MERGE and one in after_zero)
    return any(one not in after_zero and plain(one).op is not Op.CONSTANT for one in choices)


def _while_data(path: tuple[Value, ...]) -> tuple[Value, ...]:
    """The path as far as its first test. What lies beyond says nothing of the kind of thing that was measured."""
    for at, (used, made) in enumerate(pairwise(path), 1):
        if used.op in _TESTS or not as_data(used, made):
            return path[: at + (made.op is Op.FILTER)]
    return path


def _as_if_answered(mishap: Mishap, stand_in: StandIn) -> dict[Value, Any]:
    """The zero without the signs of failure, so that what follows is due to the zero alone."""
    if mishap.kind != "body" or stand_in.form == "fallback" or stand_in.place.language == "python":
        return dict(stand_in.given)
    return {
        **mishap.data,
        **{value: True for value, known in mishap.signals.items() if known is True},
        **stand_in.given,
    }


def _is_count(value: Value) -> bool:
    if value.op is Op.FALLBACK:
        return str(value.inputs[1].constant) == "0"
    return (value.op is Op.COUNT and value.name != "characters") or (value.op is Op.REDUCE and value.name == "sum")


def _is_list(stand_in: StandIn, path: tuple[Value, ...]) -> bool:
    replaced = islice(upstream(path[0], lambda one: one.op is not Op.OUTPUT), _MAX_REPLACED)
    return stand_in.shown == "[]" or any(_is_over_many(value) for value in (*path, *replaced))


def _is_over_many(value: Value) -> bool:
    """`grep -o`, sed and awk mostly pick a field out of a text."""
    if value.op is Op.PRESENT:
        return isinstance(value.step, Loop)
    if value.op is Op.FILTER and isinstance(value.step, Command) and value.language == "shell":
        return value.name == "grep" and not value.step.options.has("-o", "--only-matching")
    return (value.op in _OVER_MANY and value.name != "characters") or value.name == "in"


def _as_figure(used: Value, made: Value) -> bool:
    return as_data(used, made) and made.op not in _TESTS


def _reports(stand_in: StandIn) -> Iterator[Claim]:
    for value in stand_in.given:
        for use in uses(value, _as_figure):
            if isinstance(use.step, Effect) and (stake := _stake_of(use, use.step)):
                yield Claim(stake, use.path[-1], use.step)


def _stake_of(use: Use, effect: Effect) -> Stake | None:
    if use.role is Role.ARGUMENT:
        return Stake.PUBLISHED if _is_metric(effect) else None
    leaves = effect.region.leaves
    if effect.act is Act.RAISE or (leaves is not None and leaves is not effect and fails(leaves)):
        return None
    if effect.region.guards and complains(effect):
        return None
    if use.role is Role.PUBLISHED:
        return Stake.PUBLISHED
    return Stake.REPORTED if use.role in (Role.PRINTED, Role.RETURNED, Role.WRITTEN) else None


def _is_metric(effect: Effect) -> bool:
    if (request := request_of(effect)) is not None:
        return request.method in ("POST", "PUT")
    if isinstance(effect, Command):
        return mentions("metrics", effect.title)
    receiver = effect.receiver if isinstance(effect, Call) else None
    return mentions("metrics", effect.name, *((receiver.name, *receiver.names) if receiver else ()))
