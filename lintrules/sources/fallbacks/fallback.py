"""Finds the 0, [] or "" that takes the place of a measurement once it has failed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from lintrules.analysis.effects import does_nothing, side
from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.outputs import is_count
from lintrules.analysis.statuses import tests_of
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import REPORTED, as_input, downstream, role_of
from lintrules.analysis.wording import shown
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import NOTHING, UNSURE, is_empty
from lintrules.ir.graph import Act, Call, Effect, Op, Placed, Region, Scope, Value
from lintrules.ir.values import likely_text, plain, upstream
from lintrules.knowledge.commands import ACTIONS
from lintrules.sources.fallbacks.failures import Failure
from lintrules.sources.fallbacks.measurements import gives_many
from lintrules.sources.fallbacks.placeholders import is_taken_for_an_answer, zeros_read_alone
from lintrules.sources.fallbacks.zeros import (
    denial_of,
    is_a_no,
    is_placeholder,
    is_zero_text,
    last_entry,
    zero_of,
)
from lintrules.tuples import NamedTuple

_MAX_FALLBACKS = 4
_REMOTE = (Likelihood.QUERY, Likelihood.PROBE, Likelihood.CAUGHT, Likelihood.FORESEEN)


class Fallback(NamedTuple):
    """`given` is what the code then works with, and `shown` how a message spells it."""

    place: Placed
    given: Mapping[Value, Any]
    shown: str
    is_written: bool = True
    """False where `|| true` only lets the empty output through."""
    likelihood: Likelihood | None = None
    """If it is not that of the failure."""


def fallbacks_of(failure: Failure) -> list[Fallback]:
    """In execution order."""
    failed = Supposition({**failure.signs, **failure.data})
    found = [one for value in failed.affected if (one := _at(value, failure, failed)) and failed.reaches(value)]
    found += (*_given_out(failure, failed), *_tolerated(failure))
    if failure.kind == "exception":
        found = _first_zeros(found)
    measured = [one for one in found if _is_for_many(one, failure)]
    measured = measured or [*_unread_marks(failure, failed), *_as_placeholders(found, failure)]
    return sorted(measured, key=lambda one: one.place.order)[:_MAX_FALLBACKS]


def _unread_marks(failure: Failure, failed: Supposition) -> Iterator[Fallback]:
    words = []
    for merge in (one for one in failed.affected if one.op in (Op.MERGE, Op.STREAM) and one.language != "plan"):
        for arm, used in zip(merge.arms, merge.inputs, strict=True):
            literal = plain(used)
            is_written = is_placeholder(literal) or is_a_no(literal) or literal.op is Op.RECORD
            # A handler is found from its `try`, with the repair that fits it.
            is_written &= arm.nearest(Scope.HANDLER) is None or failure.kind == "exception"
            is_chosen = is_written and failed.runs(arm, merge.region) and _is_settled(arm, merge, failed)
            if not (is_chosen and failed.reaches(merge) and _replaces(merge, failure)):
                continue
            if literal.op is Op.RECORD:
                for read, zero in zeros_read_alone(merge, literal):
                    yield Fallback(_place(arm, used), {read: zero}, shown_zero(zero))
            elif is_a_no(literal):
                if failure.likelihood in _REMOTE and not (arm.scope is Scope.HANDLER and denial_of(arm)):
                    yield Fallback(literal, {merge: False}, "False", likelihood=Likelihood.PLACEHOLDER)
            elif (known := failed.value(merge)) is not UNSURE:
                words.append(Fallback(_place(arm, used), {merge: known}, f"`{shown(str(literal.constant))}`"))
    yield from _as_placeholders(words, failure)


def _as_placeholders(found: list[Fallback], failure: Failure) -> Iterator[Fallback]:
    """The answer is one word, such as a state, and a service is asked for it."""
    for one in found if failure.likelihood in _REMOTE else ():
        if any(is_taken_for_an_answer(value, known) for value, known in one.given.items()):
            yield one._replace(likelihood=Likelihood.PLACEHOLDER)


def _first_zeros(found: list[Fallback]) -> list[Fallback]:
    """A default further on, as in `counts.get(key, 0)`, only follows from the zero that took the failure's place."""
    zeros = [value for one in found for value in one.given]
    later = {made for value in zeros for made in downstream(value, as_input) if made is not value}
    return [one for one in found if later.isdisjoint(one.given)]


def likelihood_with(fallback: Fallback, failure: Failure) -> Likelihood:
    """Hidden errors are no excuse for a zero that is written out. Before `|| true`, they may be."""
    if fallback.likelihood:
        return fallback.likelihood
    if fallback.is_written or not isinstance(failure.step, Command) or failure.likelihood is not Likelihood.QUERY:
        return failure.likelihood
    return Likelihood.PROBE if failure.step.stderr == "hidden" else failure.likelihood


def _is_for_many(fallback: Fallback, failure: Failure) -> bool:
    answers = (*failure.data, *fallback.given)
    return fallback.shown not in ('""', "no output") or any(gives_many(failure.step, one) for one in answers)


def shown_zero(zero: Any) -> str:
    if isinstance(zero, dict):
        return "0" if 0 in zero.values() else "{}"
    return str(zero).strip() or '""'


def _at(value: Value, failure: Failure, failed: Supposition) -> Fallback | None:
    if value.op in (Op.MERGE, Op.STREAM) and value.language != "plan":
        found = _chosen(value, failed)
        return found if found and _replaces(value, failure) else None
    if not value.inputs or value.inputs[0] not in failed.affected:
        return None
    if value.language == "jq" and failure.kind != "reply" and failed.value(value.inputs[0]) is not None:
        return None  # jq does not run its filter on empty input.
    if value.op is Op.FALLBACK:
        zero = zero_of(value.inputs[1])
        # `${x:-}` is there for `set -u`.
        is_used = zero is not UNSURE and zero != "" and is_empty(failed.value(value.inputs[0]))
        return Fallback(value, {value: zero}, shown_zero(zero)) if is_used and _replaces(value, failure) else None
    return _read_off_the_error(value, failure, failed) if failure.kind == "reply" else None


def _chosen(merge: Value, failed: Supposition) -> Fallback | None:
    """A branch or a handler supplies it, or leaves it as it was."""
    choices = [(failed.runs(arm, merge.region), arm, used) for arm, used in zip(merge.arms, merge.inputs, strict=True)]
    is_stream = merge.op is Op.STREAM
    certain = (
        (arm, used) for runs, arm, used in choices if runs and (not is_stream or _is_settled(arm, merge, failed))
    )
    arm, literal = next(certain, (None, None))
    if arm is None or literal is None:
        return None
    is_settled, zero = _is_settled(arm, merge, failed), zero_of(literal)
    if zero is UNSURE:
        entry = last_entry(literal)  # `counts[name] = 0`, `counts.append(0)`
        is_entered = entry is not literal and arm.holds(entry) and not arm.holds(literal.inputs[0])
        return Fallback(entry, {entry: 0}, "0") if is_settled and is_entered and zero_of(entry) == 0 else None
    if not (is_settled or any(runs is False for runs, _, _ in choices)) or _only_guards_a_count(merge, arm):
        return None
    known = failed.value(merge) if is_stream else zero
    # After `wc -l`, there is a zero of its own before that of the fallback.
    if known is UNSURE or (is_stream and not all(map(is_zero_text, str(known).splitlines()))):
        return None
    return Fallback(_place(arm, literal), {merge: known}, shown_zero(zero))


def _is_settled(arm: Region, merge: Value, failed: Supposition) -> bool:
    around = (region for region in arm.outward() if region.order > merge.region.order)
    return any(guard.test in failed.affected for region in around for guard in region.guards)


def _only_guards_a_count(merge: Value, arm: Region) -> bool:
    """`if empty then 0 else count` is the count of what there is, whatever became of the status."""
    tests = (one for guard in arm.guards for one in upstream(guard.test, lambda one: one.op in (Op.NOT, Op.STATUS)))
    if merge.language != "shell" or arm.branch is None or not any(test.op is Op.PRESENT for test in tests):
        return False
    start = arm.branch.order
    return any(is_count(one) and one.order > start for one in upstream(merge, lambda one: one.order > start))


def _replaces(merge: Value, failure: Failure) -> bool:
    """Had all gone well, it would have been made from the measurement."""
    step = failure.step
    if isinstance(step, Command) and _is_report_of(merge, step):
        return True
    made_from = upstream(merge, lambda one: one.order > step.order and one.op not in (Op.STATUS, Op.RAISED))
    return any(one.step is step and one.op not in (Op.STATUS, Op.CONSTANT) for one in made_from)


def _is_report_of(content: Value, command: Command) -> bool:
    """It is what a file holds that the command was told to write, as by `-o report.json` or `--report=report.json`."""
    files = (user for user in content.users if isinstance(user, Value) and user.op is Op.FILE)
    paths = {likely_text(file.inputs[0]) for file in files if file.inputs[0] is not content}
    return any(likely_text(word).rpartition("=")[2] in paths for word in command.arguments[1:])


def _place(arm: Region, literal: Value) -> Placed:
    """The right side of `||`; a handler that keeps an earlier zero; else the zero itself."""
    if arm.branch is not None and arm.branch.name in ("||", "&&"):
        return arm
    if arm.scope is Scope.HANDLER and literal.order < arm.order:
        return arm
    return literal if literal.step else plain(literal)


def _read_off_the_error(value: Value, failure: Failure, failed: Supposition) -> Fallback | None:
    """The error has keys of its own, and lacks the one that is counted or gone through."""
    holder = value.inputs[0]
    known, is_optional = failed.value(holder), value.detail == "optional"
    if value.op is Op.COUNT and holder in failure.data and isinstance(known, dict):
        return Fallback(value, {value: UNSURE}, "the number of its keys")
    if value.language != "jq":
        is_lookup = value.op is Op.FIELD and isinstance(value.step, Call) and holder in failure.data
        is_absent = is_lookup and failed.value(value) is None and gives_many(failure.step, value)
        has_default = any(isinstance(user, Value) and user.op is Op.FALLBACK for user in value.users)
        return Fallback(value, {value: None}, "None") if is_absent and not has_default else None
    if value.op is Op.COUNT and known is None:
        return Fallback(value, {value: 0}, "0")
    # `.[]` gives the texts in an error, and `.number?` drops each where `.number` would fail.
    drops_texts = value.op is Op.FIELD and holder.op is Op.ITEM and holder.inputs[0] in failure.data
    is_dropped = is_optional and (drops_texts or (value.op is Op.ITEM and known is None))
    return Fallback(value, {value: NOTHING}, "[]") if is_dropped else None


def _tolerated(failure: Failure) -> Iterator[Fallback]:
    """`|| true`, after the command or after the pipeline or substitution that it is in."""
    command = failure.step
    empty = {value: known for value, known in failure.data.items() if known == ""}
    if failure.kind == "status" and isinstance(command, Command) and empty and not _feeds_work(command):
        statuses = (command.ok, *([command.pipeline.ok] if command.pipeline else []))
        for branch in dict.fromkeys(branch for status in statuses for branch in tests_of(status)):
            if branch.name == "||" and does_nothing(branch.arms[0]):
                yield Fallback(branch.arms[0], empty, "no output", is_written=False)


def _feeds_work(command: Command) -> bool:
    """What is tolerated is then the failure of that work."""
    others = (one for stage in (command.pipeline.stages if command.pipeline else ()) for one in stage.commands)
    return any(one.facts.kind in ACTIONS and one.order > command.order for one in others)


def _given_out(failure: Failure, failed: Supposition) -> Iterator[Fallback]:
    """A zero that nothing in sight takes up: it goes to the terminal, or to a caller elsewhere."""
    for branch, _, taken in failed.decisions:
        for effect in (one for one in side(branch, taken) if one.region in (taken, branch.region)):
            value = effect.value
            zero = zero_of(value) if value is not None and role_of(effect, value) in REPORTED else UNSURE
            is_answer = zero is not UNSURE and shown_zero(zero) in ("0", "[]")
            if value is not None and is_answer and failed.reaches(effect) and _stands_in(effect, failure):
                yield Fallback(_place(taken, value), {value: zero}, shown_zero(zero))


def _stands_in(effect: Effect, failure: Failure) -> bool:
    """It is printed, or another return of the same function gives what was measured."""
    function = effect.region.nearest(Scope.FUNCTION)
    if effect.act is not Act.RETURN or function is None:
        return True
    return any(one.act is Act.RETURN and one.value and _replaces(one.value, failure) for one in function.effects())
