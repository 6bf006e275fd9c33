"""Suppose that one job fails or is cancelled: how do the others end, and can a job that needs them notice?

A supposition follows one round of a loop and few of jq's filters. So the question is not whether the job fails, but
whether anything that could fail it goes otherwise than when every job succeeds.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Any, Literal

from lintrules.analysis.effects import fails
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_input, downstream
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Act, Branch, Effect, Op, Step, Value
from lintrules.ir.units import Unit, Wiring, ancestors_of
from lintrules.ir.values import text_of
from lintrules.knowledge.wiring import action_named
from lintrules.sources.wiring.ranges import holds_anywhere

Result = Literal["success", "failure", "cancelled", "skipped"]

_STEMS: Mapping[str, str] = {"success": "succe", "failure": "fail", "cancelled": "cancel", "skipped": "skip"}
_SEARCHES = (Op.COMPARE, Op.FILTER, Op.CALL, Op.UNKNOWN)
_CARRIERS = (Op.TEXT, Op.LIST, Op.RECORD, Op.STREAM, Op.FIELD, Op.ITEM, Op.PICK, Op.FILE, Op.MERGE)
_OFTEN_UNUSED = (Op.LOOPED, Op.ENDED, Op.PASSED, Op.STATUS, Op.CODE, Op.OUTPUT)


class Change(IntEnum):
    NONE = 0
    WORDS = 1  # it has the same items and fields, with another result in them
    ANY = 2


class Ending:
    """The results of the jobs before `gate`, if `job` ends so and nothing else goes wrong."""

    def __init__(self, wiring: Wiring, gate: Unit, job: Unit, result: Result, *, stops_run: bool = False) -> None:
        """With `stops_run` it is the whole run that is cancelled."""
        self._wiring = wiring
        self.results: dict[Unit, Result] = {job: result}
        self._healthy: dict[Value, Any] = {}
        self._given: dict[Value, Any] = {wiring.going_on: False} if stops_run else {}
        for other in ancestors_of(gate):
            if other is not job and any(need in self.results for need in other.needs):
                if not runs_after_a_failure(other) or self.skips(other):
                    self.results[other] = "skipped"
                elif other.passed and self.may_fail(other):
                    self.results[other] = "failure"
            self._healthy |= _facts(other, "success")
            self._given |= _facts(other, self.results.get(other, "success"))

    def skips(self, job: Unit) -> bool:
        return Supposition(self._given, is_reached=False).truth(job.test) is False

    def may_fail(self, job: Unit) -> bool:
        """False only if it is certain to end as it does when all is well, or to be skipped."""
        return not self.skips(job) and any(self._notices(job, result) for result in set(self.results.values()))

    def _notices(self, job: Unit, result: Result) -> bool:
        ended = [one for one in self.results if self.results[one] == result]
        readings = [
            value for one in ended for value in one.outcomes if job.arm.holds(value) or value.order < job.arm.order
        ]
        tests = {made for value in readings for made in downstream(value, as_input) if job.arm.holds(made)}
        exact = Supposition(self._given, is_reached=False)
        tests = {one for one in tests if _words_in_equality(one) and exact.value(one) is UNSURE}
        healthy = Supposition(self._healthy | {one: _holds(one, "success") for one in tests}, is_reached=False)
        case = Supposition(self._given | {one: _holds(one, result) for one in tests}, is_reached=False)
        outputs = [value for value, lookup in self._wiring.lookups.items() if lookup.owner in ended]
        outputs += (value for one in ended for value in one.outputs)
        own = [value for one in ended for value in _facts(one, result) if self._given.get(value) is False]
        own += [self._wiring.going_on] * (self._wiring.going_on in self._given)
        others = {value for one in self.results if one not in ended for value in one.outcomes}
        origins = dict.fromkeys(readings, Change.WORDS) | dict.fromkeys([*outputs, *own], Change.ANY)
        changed = _changed(origins, others, healthy, case, result)
        # A step that may fail hides those after it from the supposition.
        may_end_early = job.passed is not None and case.truth(job.passed) is False
        return may_end_early or any(_may_stop(job, changed, case, result))


def runs_after_a_failure(job: Unit) -> bool:
    """Its condition has a status function that takes the place of the implied `success()`."""
    answers, key = job.branch.context.answers, (runs_after_a_failure, job)
    if key not in answers:
        failed: dict[Value, Any] = {need.passed: False for need in job.needs if need.passed}
        failed |= {value: UNSURE for need in job.needs for value in need.outcomes}
        is_implied = job.written.condition is None
        answers[key] = not is_implied and Supposition(failed, is_reached=False).truth(job.test) is not False
    return bool(answers[key])


def _facts(job: Unit, result: Result) -> dict[Value, Any]:
    facts: dict[Value, Any] = dict.fromkeys(job.outcomes, result)
    if job.passed and result == "failure":
        facts[job.passed] = False
    return facts | {job.test: result != "skipped"}


def _words_in_equality(value: Value) -> list[str]:
    """The results that it compares something with, if it does no more than that."""
    if value.op is not Op.COMPARE or value.name not in ("==", "!=", "in"):
        return []
    for side in value.inputs[1:] if value.name == "in" else value.inputs:
        words = [text_of(one) for one in (side.inputs if side.op is Op.LIST else [side] * (value.name != "in"))]
        if words and all(word in _STEMS for word in words):
            return words
    return []


def _holds(comparison: Value, result: Result) -> bool:
    return (result in _words_in_equality(comparison)) != (comparison.name == "!=")


def _changed(
    origins: Mapping[Value, Change], apart: set[Value], healthy: Supposition, case: Supposition, result: Result
) -> dict[Value, Change]:
    """What may have another value now. The readings that are `apart` are followed by themselves."""
    found, pending = dict(origins), list(origins)
    while pending:
        value = pending.pop()
        for made in value.users:
            if isinstance(made, Value) and made not in apart and made not in origins:
                change = _change(value, found[value], made)
                if change > found.get(made, Change.NONE) and _may_differ(made, healthy, case, result):
                    found[made] = change
                    pending.append(made)
    return found


def _change(used: Value, change: Change, made: Value) -> Change:
    if made.op is Op.RECORD and made.language == "plan":
        return Change.WORDS
    if change is Change.ANY:
        return Change.ANY
    is_a_size = made.op is Op.COUNT and made.name in ("len", "length", "lines")
    if is_a_size or made.op in (Op.PRESENT, Op.TRUTHY, Op.NOT) or used not in made.inputs:
        return Change.NONE
    is_carried = made.op in _CARRIERS or (made.op is Op.MAP and (made.name != "text" or "field" in made.detail))
    is_carried = is_carried or (made.op is Op.FILTER and made.name == "if" and used is made.inputs[0])
    return Change.WORDS if is_carried or (made.op, made.name) == (Op.UNKNOWN, "key") else Change.ANY


def _may_differ(value: Value, healthy: Supposition, case: Supposition, result: Result) -> bool:
    before, now = healthy.value(value), case.value(value)
    return not _is_blind(value, result) if holds_anywhere([before, now], UNSURE) else bool(before != now)


def _is_blind(search: Value, result: Result) -> bool:
    """Its pattern names results, and treats this one as it does a success."""
    if search.op not in _SEARCHES:
        return False
    named = _results_named(" ".join(map(text_of, search.inputs)) if search.op is Op.COMPARE else _pattern(search))
    return bool(named) and (result in named) == ("success" in named) and (search.name != "awk" or result not in named)


def _pattern(search: Value) -> str:
    return " ".join(text_of(one) for one in search.inputs if one.op is Op.CONSTANT)


def _results_named(text: str) -> set[str]:
    return {result for result, stem in _STEMS.items() if stem in text.lower()}


def _may_stop(job: Unit, changed: Mapping[Value, Change], case: Supposition, result: Result) -> Iterator[bool]:
    inside = [value for value in changed if job.arm.holds(value)]
    yield any(_may_be_read_unseen(job, value) for value in inside)
    yield any(used.op is Op.ARITHMETIC for value in inside for used in value.inputs)  # One round gives no total.
    users = ((step, change) for value, change in changed.items() for step in value.users if isinstance(step, Step))
    steps = {step for step, change in users if change is Change.ANY or isinstance(step, Command)}
    yield any(isinstance(step, Effect) and step.act is Act.STORE for value in inside for step in value.users)
    branches = {step for step in steps if isinstance(step, Branch)}
    leaving = [one for one in branches if any(_passes_early(arm.leaves) for arm in one.arms)]
    for step in job.steps:
        for effect in () if step.is_tolerated and not step.outcomes else step.arm.effects():
            is_steered = any(region.branch in branches for region in effect.region.outward()) or any(
                one.order < effect.order and step.arm.holds(one) for one in leaving
            )
            if (is_steered or effect in steps) and case.reaches(effect):
                yield _may_break(effect, case, result, is_steered=is_steered, is_fed=effect in steps)


def _may_be_read_unseen(job: Unit, variable: Value) -> bool:
    """Its trail breaks off. Or a script names it with no `$`, as in jq's `env.NAME`, or computes a name."""
    if not variable.users:
        return (
            variable.op not in _OFTEN_UNUSED
            and (bool(variable.names) or variable.name != "captured")
            and variable.name != "key"
        )
    if variable.language != "plan" or not variable.names:
        return False
    scripts = (step.written.fragment for step in job.steps if step.written.fragment.language == "shell")
    names = "|".join(map(re.escape, variable.names))
    unseen = rf"\$\{{!\w+\}}|(?<![\w${{])(?:{names})\b(?![:=])|\b(?:printenv|eval)\b"
    return any(re.search(unseen, script.text.content) for script in scripts)


def _passes_early(leaves: Effect | None) -> bool:
    return leaves is not None and not fails(leaves)


def _may_break(effect: Effect, case: Supposition, result: Result, *, is_steered: bool, is_fed: bool) -> bool:
    if isinstance(effect, Command):
        action, text = action_named(effect.program), " ".join(effect.argv)
        if action.role == "script":
            named = {word for word in _STEMS if any(quote + word + quote in text for quote in "'\"`")}
            return action.can_fail(text) and (is_steered or not named or not named.isdisjoint(("success", result)))
        return action.role == "gate" or effect.facts.kind == "abort"
    if effect.act is Act.ASSERT and effect.value is not None:
        truth = case.truth(effect.value)
        return truth is False or (truth is None and (is_fed or bool(effect.value.inputs)))
    is_open = effect.act is Act.EXIT and effect.value is not None and case.value(effect.value) is UNSURE
    return (is_open and is_fed) or fails(effect, case)
