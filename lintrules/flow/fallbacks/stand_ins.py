"""Finds the 0, [] or "" that takes the place of a measurement once it has failed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from lintrules.analysis.effects import side
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import REPORTED, role_of
from lintrules.flow.fallbacks.mishaps import Mishap
from lintrules.flow.fallbacks.zeros import does_nothing, is_zero_text, zero_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import NOTHING, UNSURE, is_empty
from lintrules.ir.graph import Act, Branch, Call, Effect, Op, Placed, Region, Scope, Value
from lintrules.ir.values import plain, upstream
from lintrules.sources.writes.places import spelling

Form = Literal["fallback", "default", "tolerated", "missing", "keys"]
"""A branch or handler supplies it; `:-`, `//`, `or` or `get` does; `|| true` lets the empty output through;
a key that an error does not have is counted; the error's own keys are."""


class StandIn(NamedTuple):
    """`given` is what the code then works with, and `shown` how a message spells it."""

    form: Form
    place: Placed
    given: Mapping[Value, Any]
    shown: str

    @property
    def is_number(self) -> bool:
        return self.shown[0].isdigit() or self.form == "keys"


def stand_ins(mishap: Mishap, failed: Supposition) -> list[StandIn]:
    """In execution order."""
    found = [one for value in failed.affected if (one := _stand_in(value, mishap, failed)) and failed.reaches(value)]
    found += _given_out(failed)
    if mishap.kind == "status":
        found += _tolerated(mishap, failed)
    return sorted(found, key=lambda one: one.place.order)


def _shown(zero: Any) -> str:
    if isinstance(zero, dict):
        return "0" if 0 in zero.values() else "{}"
    return str(zero).strip() or '""'


def _stand_in(value: Value, mishap: Mishap, failed: Supposition) -> StandIn | None:
    if value.op in (Op.MERGE, Op.STREAM):
        found = _fallback(value, mishap, failed)
        return found if found and _replaces(value, mishap) else None
    # jq does not run its filter on empty input.
    if value.language == "jq" and mishap.kind != "body":
        return None
    if value.op is Op.FALLBACK:
        return _default(value, failed)
    return _miscount(value, mishap, failed) if mishap.kind == "body" else None


def _fallback(merge: Value, mishap: Mishap, failed: Supposition) -> StandIn | None:
    choices = [(failed.runs(arm, merge.region), arm, used) for arm, used in zip(merge.arms, merge.inputs, strict=True)]
    certain = [(arm, used) for runs, arm, used in choices if runs]
    if merge.op is Op.STREAM:
        certain = [(arm, used) for arm, used in certain if _is_settled(arm, merge, failed)]
    if not certain:
        return None
    arm, literal = certain[0]
    if (zero := zero_of(literal)) is UNSURE:
        entry = entered_zero(literal, arm) if _is_settled(arm, merge, failed) else None
        return None if entry is None else StandIn("fallback", entry, {entry: 0}, "0")
    if not _is_settled(arm, merge, failed) and not any(runs is False for runs, _, _ in choices):
        return None
    if mishap.kind == "status" and _only_guards_a_count(merge, arm):
        return None
    known = failed.value(merge) if merge.op is Op.STREAM else zero
    # After `wc -l`, there is a zero of its own before that of the fallback.
    if known is UNSURE or (merge.op is Op.STREAM and not all(map(is_zero_text, str(known).splitlines()))):
        return None
    return StandIn("fallback", _place(arm, literal), {merge: known}, _shown(zero))


def _only_guards_a_count(merge: Value, arm: Region) -> bool:
    """`if empty then 0 else count` is the count of what there is, whatever became of the status."""
    tests = (one for guard in arm.guards for one in upstream(guard.test, lambda one: one.op in (Op.NOT, Op.STATUS)))
    if not any(test.op is Op.PRESENT or test.op in (Op.MAP, Op.MERGE) for test in tests) or arm.branch is None:
        return False
    start = arm.branch.order
    return any(one.op is Op.COUNT and one.order > start for one in upstream(merge, lambda one: one.order > start))


def _replaces(merge: Value, mishap: Mishap) -> bool:
    """Had all gone well, the merge would have been made from the measurement, or from what was tried with it."""
    step = mishap.origin.step
    if isinstance(step, Command) and _is_report_of(merge, step):
        return True
    tried = step.region.nearest(Scope.TRY) if mishap.kind == "exception" else None
    made_from = upstream(merge, lambda one: one.order > step.order)
    makers = (one.step for one in made_from if isinstance(one.step, Effect) and one.op not in (Op.STATUS, Op.CONSTANT))
    return any(maker is step or (tried is not None and tried.holds(maker)) for maker in makers)


def _is_report_of(content: Value, command: Command) -> bool:
    """It is what a file holds that the command was told to write, as by `-o report.json` or `--report=report.json`."""
    files = (user for user in content.users if isinstance(user, Value) and user.op is Op.FILE)
    paths = {spelling(file.inputs[0]) for file in files if file.inputs[0] is not content}
    return any(spelling(word).rpartition("=")[2] in paths for word in command.arguments[1:])


def entered_zero(value: Value, arm: Region) -> Value | None:
    """The 0 in `counts[name] = 0` or `counts.append(0)`."""
    if (
        value.op not in (Op.RECORD, Op.ARITHMETIC)
        or not arm.holds(value)
        or not value.inputs
        or arm.holds(value.inputs[0])
    ):
        return None
    entry = value.inputs[-1]
    entry = entry.inputs[0] if entry.op is Op.LIST and len(entry.inputs) == 1 else entry
    return entry if entry.op is Op.CONSTANT and zero_of(entry) == 0 and arm.holds(entry) else None


def _place(arm: Region, literal: Value) -> Placed:
    """The right side of `||`; a handler that keeps an earlier zero; else the zero itself."""
    if arm.branch is not None and arm.branch.name in ("||", "&&"):
        return arm
    if arm.scope is Scope.HANDLER and literal.order < arm.order:
        return arm
    return literal if literal.step else plain(literal)


def _is_settled(arm: Region, merge: Value, failed: Supposition) -> bool:
    around = (region for region in arm.outward() if region.order > merge.region.order)
    return any(guard.test in failed.affected for region in around for guard in region.guards)


def _default(value: Value, failed: Supposition) -> StandIn | None:
    first, zero = failed.value(value.inputs[0]), zero_of(value.inputs[1])
    # `${x:-}` is there for `set -u`.
    if zero is UNSURE or zero == "" or value.inputs[0] not in failed.affected or not is_empty(first):
        return None
    if value.name == "get" and first is not None:
        return None
    return StandIn("default", value, {value: zero}, _shown(zero))


def _miscount(value: Value, mishap: Mishap, failed: Supposition) -> StandIn | None:
    if not value.inputs or value.inputs[0] not in failed.affected:
        return None
    subject = failed.value(value.inputs[0])
    if value.op is Op.COUNT and value.inputs[0] in mishap.data and isinstance(subject, dict):
        return StandIn("keys", value, {value: UNSURE}, "the number of its keys")
    if value.language == "jq" and subject is None:
        if value.op is Op.COUNT:
            return StandIn("missing", value, {value: 0}, "0")
        if value.op is Op.ITEM and value.detail == "optional":
            return StandIn("missing", value, {value: NOTHING}, "[]")
    if value.language == "jq" and _passes_over_the_error(value, mishap):
        return StandIn("missing", value, {value: NOTHING}, "[]")
    return StandIn("missing", value, {value: None}, "[]") if _is_absent_list(value, mishap, failed) else None


def _passes_over_the_error(value: Value, mishap: Mishap) -> bool:
    """`.[]` gives the texts in an error, and `.number?` drops each where `.number` would fail."""
    item = value.inputs[0]
    return value.op is Op.FIELD and value.detail == "optional" and item.op is Op.ITEM and item.inputs[0] in mishap.data


def _is_absent_list(value: Value, mishap: Mishap, failed: Supposition) -> bool:
    """`reply.get("alerts")` with no default, whose None is as false as an empty list."""
    is_lookup = value.op is Op.FIELD and isinstance(value.step, Call) and value.inputs[0] in mishap.data
    has_default = any(isinstance(user, Value) and user.op is Op.FALLBACK for user in value.users)
    return is_lookup and not has_default and value.name.endswith("s") and failed.value(value) is None


def _tolerated(mishap: Mishap, failed: Supposition) -> Iterator[StandIn]:
    """`|| true`, after the command or after the pipeline that it is in."""
    command = mishap.origin.step
    branches = [decision.branch for decision in failed.decisions]
    if isinstance(command, Command) and command.pipeline is not None:
        branches += [user for user in command.pipeline.ok.users if isinstance(user, Branch)]
    for branch in dict.fromkeys(branches):
        if branch.name == "||" and mishap.data and does_nothing(branch.arms[0]) and _follows(branch, command):
            yield StandIn("tolerated", branch.arms[0], mishap.data, "no output")


def _given_out(failed: Supposition) -> Iterator[StandIn]:
    """A 0 that nothing in sight takes up: it goes to the terminal, or to a caller elsewhere."""
    for branch, _, taken in failed.decisions:
        for effect in side(branch, taken):
            is_direct = effect.region in (taken, branch.region) and failed.reaches(effect)
            if effect.value is not None and is_direct and role_of(effect, effect.value) in REPORTED:
                zero = zero_of(effect.value)
                if zero is not UNSURE and _shown(zero) == "0" and not _is_exit_code(effect):
                    yield StandIn("fallback", _place(taken, effect.value), {effect.value: zero}, "0")


def _is_exit_code(effect: Effect) -> bool:
    function = effect.region.nearest(Scope.FUNCTION)
    if effect.act is not Act.RETURN or function is None:
        return False
    returned = (one.value for one in function.effects() if one.act is Act.RETURN and one.value is not None)
    return all(value.op in (Op.CONSTANT, Op.CODE) for value in returned) or function.name == "main"


def _follows(branch: Branch, command: Placed) -> bool:
    """The `||` stands in the statement of the command, or of a function call that runs it."""
    pending, seen = [branch.arms[0].guards[0].test], set()
    while pending:
        status = pending.pop()
        if status.step is command:
            return True
        if status not in seen and status.op in (Op.AND, Op.OR, Op.MERGE, Op.STATUS, Op.CODE):
            seen.add(status)
            pending += status.inputs
    return isinstance(command, Command) and command.pipeline is not None and branch in command.pipeline.ok.users
