"""Ways round every verification that still lead to the message that it passed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from lintrules.analysis.effects import effects_after, fails, is_in_other_arm, says
from lintrules.analysis.refusal import refusal
from lintrules.analysis.statuses import is_tested
from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Placed, Region, Scope, Value
from lintrules.ir.steps import name_of
from lintrules.ir.values import path_key, plain, upstream
from lintrules.knowledge.gates import word_of
from lintrules.sources.gates.verifications import claims_of_integrity, compares_digests, verifications
from lintrules.tuples import NamedTuple

Lack = Literal["tool", "file", "value", "download", "error", "entry", "choice"]

_MAX_CLAIMS, _MAX_LACKS = 8, 16
_JOIN_TESTS = (Op.NOT, Op.AND, Op.OR, Op.STATUS)
_MAY_BE_EMPTY = (Op.UNKNOWN, Op.FIELD, Op.FALLBACK, Op.FILTER, Op.OUTPUT, Op.MAP, Op.CUT)


class Bypass(NamedTuple):
    """For lack of something, `test` leads past `verification` to `claim`: a message, or the end of a verifier."""

    lack: Lack
    test: Placed
    verification: Placed
    claim: Effect


def bypasses(flow: Flow) -> Iterator[Bypass]:
    for claim in (*claims_of_integrity(flow)[:_MAX_CLAIMS], *_ends_of_verifiers(flow)):
        around = set(claim.region.outward())
        earlier = (one for one in verifications(flow) if one.order < claim.order and not is_in_other_arm(one, claim))
        checks = [one for one in earlier if _can_precede(one, claim, around)]
        for lack, test, given in islice(_lacks(flow, claim, around), _MAX_LACKS) if checks else ():
            lacking = Supposition(given)
            is_told = claim.act is not Act.RETURN or (lack == "entry" and not _says_anything(test, claim, lacking))
            if is_told and all(_is_left_out(one, lacking) for one in checks) and _comes_to(claim, test, lacking):
                yield Bypass(lack, test, checks[-1], claim)
                break


def _ends_of_verifiers(flow: Flow) -> Iterator[Effect]:
    """A function that is named for verifying and returns nothing says that all is well by not raising."""
    functions = {one.region.nearest(Scope.FUNCTION) for one in verifications(flow) if isinstance(one, Value)}
    for function in (one for one in flow.functions if one in functions and one.language == "python"):
        returns = [
            one
            for one in function.effects()
            if one.act is Act.RETURN and one.region.nearest(Scope.FUNCTION) is function
        ]
        is_silent = all(one.value and one.value.op is Op.CONSTANT and one.value.constant is None for one in returns)
        if is_silent and word_of("verdict", function.name) and any(map(fails, function.effects())):
            yield from (one for one in returns if one.name == "end")


def _can_precede(placed: Placed, claim: Effect, around: set[Region]) -> bool:
    is_called = all(region.called or region in around for region in placed.region.outward())
    return is_called and placed.context.job is claim.context.job


def _lacks(flow: Flow, claim: Effect, around: set[Region]) -> Iterator[tuple[Lack, Placed, dict[Value, Any]]]:
    """What the code asks after on its way to the claim, the nearest first, with what holds if that is not there."""
    branches = (one for one in flow.branches if one.order < claim.order and not is_in_other_arm(one, claim))
    on_the_way = [one for one in branches if one.language != "plan" and _can_precede(one, claim, around)]
    tests = dict.fromkeys(test for branch in on_the_way for test in _tests_of(branch))
    for test in reversed(tests):
        if test.op is Op.EXISTS and test.name == "program":
            chain = (
                one for one in tests if one.op is Op.EXISTS and one.name == "program" and _is_asked_with(one, test)
            )
            yield "tool", test, dict.fromkeys(chain, None if test.language == "python" else False)
        elif test.op is Op.EXISTS:
            twins = (one for one in tests if one.op is Op.EXISTS and _path(one) == _path(test))
            yield "file", test, dict.fromkeys(twins, False)
        elif test.op is Op.RAISED:
            yield "error", test, {test: True}
        elif test.op is Op.STATUS and isinstance(test.step, Command):
            if test.step.facts.kind in ("download", "query"):
                yield "download", test, {test: Failed(1)}
        elif test.op is Op.COMPARE:
            # To ask whether there is an entry is to allow for none, unless a pass is then announced.
            if _picks_an_entry(test) or (claim.act is not Act.RETURN and _asks_for_an_entry(test)):
                yield "entry", test, {test: test.name == "!="}
        elif (subject := _tested_for_content(test)) is not None:
            yield "value", test, {subject: "" if test.language == "shell" else None}
    for arm in (arm for branch in reversed(on_the_way) for arm in branch.arms if arm.scope is Scope.ARM and arm.guards):
        if any(says("absence", step) for step in arm.body if isinstance(step, Effect)):
            yield "choice", arm.guards[-1].test, dict(arm.guards)


def _tests_of(branch: Branch) -> Iterator[Value]:
    roots = () if isinstance(branch, Loop) else (guard.test for arm in branch.arms for guard in arm.guards)
    for root in roots:
        tests = upstream(root, lambda one: one.op in _JOIN_TESTS or _is_against_none(one))
        yield from (one for one in tests if not (one.inputs and (one.op in _JOIN_TESTS or _is_against_none(one))))


def _is_against_none(test: Value) -> bool:
    return test.op is Op.COMPARE and test.inputs[1].op is Op.CONSTANT and test.inputs[1].constant is None


def _asks_for_an_entry(test: Value) -> bool:
    """`name in sums`, before `sums[name]` is compared."""
    entries = (one for one in test.inputs[1].users if isinstance(one, Value) and one.op is Op.FIELD)
    compared = (user for one in entries for user in one.users if isinstance(user, Value) and user.op is Op.COMPARE)
    return test.name == "in" and any(map(compares_digests, compared))


def _path(test: Value) -> object:
    return path_key(test.inputs[0])


def _is_asked_with(other: Value, test: Value) -> bool:
    """The same tool, or another in the same chain of `elif` or `or`."""
    return _path(other) == _path(test) or _head(other) is _head(test)


def _head(test: Value) -> object:
    """The outermost branch of the chain in whose conditions the test stands."""
    while test.region.scope is Scope.ARM and _follows_a_miss(test.region):
        test = test.region.guards[0].test
    later = (one for one in test.region.body if isinstance(one, Branch) and one.order > test.order)
    return next((one for one in later if one.name == "if"), None)


def _follows_a_miss(arm: Region) -> bool:
    missed = (
        one for test, when in arm.guards[:1] if not when for one in upstream(test, lambda one: one.op in _JOIN_TESTS)
    )
    return any(one.op is Op.EXISTS and one.name == "program" for one in missed)


def _picks_an_entry(test: Value) -> bool:
    """A loop looks for one line of a list, and ends once it has found that."""
    body = test.region.nearest(Scope.LOOP, Scope.FUNCTION)
    if body is None or body.scope is not Scope.LOOP or test.name == "in" or compares_digests(test):
        return False
    is_of_item = any(one.op is Op.ITEM and one.step is body.branch for one in upstream(test))
    return is_of_item and any(one.act in (Act.RETURN, Act.BREAK) and one.name != "end" for one in body.effects())


def _tested_for_content(test: Value) -> Value | None:
    """A digest that was looked up or handed in. One that was just taken is never empty."""
    subject = test.inputs[0] if test.op is Op.PRESENT else test
    is_named = word_of("checksum", *subject.names) or word_of("reference", *subject.names)
    is_taken = any(one.name == "digest" for one in upstream(subject, lambda one: one.op is Op.MAP))
    return subject if is_named and plain(subject).op in _MAY_BE_EMPTY and not is_taken else None


def _is_left_out(check: Effect | Value, lacking: Supposition) -> bool:
    if not lacking.reaches(check):
        return True
    joins = (one for one in check.users if isinstance(one, Value)) if isinstance(check, Value) else ()
    return any(one.op in (Op.AND, Op.OR) and lacking.truth(one) is (one.op is Op.OR) for one in joins)


def _comes_to(claim: Effect, test: Placed, lacking: Supposition) -> bool:
    """Nothing that may be about the lack stands in the way."""
    shared = next(region for region in claim.region.outward() if region.holds(test) or region.region is region)
    if not lacking.reaches(claim) or lacking.runs(claim.region, shared) is not True or lacking.exhausted:
        return False
    if (stop := refusal(lacking)) is not None and stop.order < claim.order:
        return False
    taken = {decision.taken for decision in lacking.decisions}
    for effect in _between(test, claim, lacking):
        tests = [
            guard.test for region in effect.region.outward() if region.order > shared.order for guard in region.guards
        ]
        is_related = not tests or any(one in lacking.affected or one.detail == "else" for one in tests)
        if (fails(effect) and is_related) or (effect.region in taken and _may_stop(effect)):
            return False
    return True


def _between(test: Placed, claim: Effect, lacking: Supposition) -> Sequence[Effect]:
    arms = (one for decision in lacking.decisions for one in decision.taken.effects())
    return [one for one in (*arms, *effects_after(test)) if one.order < claim.order and lacking.reaches(one)]


def _may_stop(effect: Effect) -> bool:
    """It is out of sight, and more than a way to print."""
    is_unseen = effect.act is Act.CALL or (isinstance(effect, Command) and effect.facts.kind != "local")
    is_traced = effect.understood or (isinstance(effect, Command | Call) and effect.function)
    if isinstance(effect, Command) and is_tested(effect.ok):
        return False
    return is_unseen and not is_traced and word_of("logger", name_of(effect)) is None


def _says_anything(test: Placed, claim: Effect, lacking: Supposition) -> bool:
    return any(one.act is Act.PRINT for one in _between(test, claim, lacking))
