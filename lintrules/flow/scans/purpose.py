"""What a scan is for: a count, a ban or an inventory trusts it to find everything, and a lookup does not."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from lintrules.analysis.effects import complains, fails
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import REPORTED, Role, Use, as_data, downstream, uses
from lintrules.flow.outcomes import notice
from lintrules.flow.scans.harm import thresholds
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Effect, Flow, Op, Placed, Scope, Value
from lintrules.ir.values import text_of
from lintrules.sources.conditions import match_leanings, runs_when

_MANY = 10**6


class Purpose(NamedTuple):
    """`trusted` is where the result is used. `label` is all that the code calls it: variables, messages, a step.

    `ceiling` is the highest limit of a count that is only compared with written limits.
    """

    kind: Literal["count", "ban", "inventory"]
    trusted: Placed
    label: str
    ceiling: int | None = None

    def is_settled_by(self, found: int) -> bool:
        """So many are found already that more would turn no test."""
        return self.ceiling is not None and found > self.ceiling


def purpose_of(flow: Flow, result: Value) -> Purpose | None:
    """`result` is a list of matches, their number, or a test for one. None for a lookup, and if it is not used."""
    leans = match_leanings(result)
    gathered = list(_gathered(flow, result, leans))
    counts = [value for start in gathered for value in downstream(start, _carries) if _is_count(value)]
    refusal = _refusal(flow, result, leans)
    if refusal is not None:
        return Purpose("ban", refusal, label_of(flow, [result], refusal))
    for count in counts:
        if use := _count_use(flow, count):
            ceiling = _ceiling(count) if use.role is Role.VERDICT else None
            return Purpose("count", use.step, label_of(flow, [result, *use.path], use.step), ceiling)
    listed = (use for start in gathered if not counts for use in uses(start, _keeps_all) if _lists(use))
    use = next(listed, None)
    if use is not None:
        return Purpose("inventory", use.step, label_of(flow, [result, *use.path], use.step))
    effect = None if counts else _told_of_each(result, leans)
    if effect is None:
        return None
    return Purpose("ban" if fails(effect) else "inventory", effect, label_of(flow, [result], effect))


def _told_of_each(result: Value, leans: dict[Value, bool]) -> Effect | None:
    """What Python prints or raises in a loop, only for what matches and perhaps after further tests."""
    loop = result.region.nearest(Scope.LOOP)
    if loop is None or result.language != "python":
        return None
    effects = [effect for effect in loop.effects() if effect.order > result.order and runs_when(effect, leans)]
    if any(effect.act is Act.BREAK for effect in effects):
        return None
    return next((effect for effect in effects if fails(effect) or effect.act is Act.PRINT), None)


def label_of(flow: Flow, path: list[Value], step: Placed) -> str:
    names = [name for value in path for name in value.names]
    function = path[0].region.nearest(Scope.FUNCTION)
    effects = [step] if isinstance(step, Effect) else []
    if isinstance(step, Effect) and step.act is not Act.PRINT:
        effects += [effect for effect in step.region.body if isinstance(effect, Effect) and step.region.guards]
    said = [text_of(effect.value) for effect in effects if effect.value and effect.act in (Act.PRINT, Act.WRITE)]
    keys = [key for value in path for key, used in zip(value.keys, value.inputs, strict=False) if key and used in path]
    return "\n".join([*names, *keys, *said, function.name if function else "", flow.fragment.label])


def _gathered(flow: Flow, result: Value, leans: dict[Value, bool]) -> Iterator[Value]:
    """The values that hold, or count, what is found."""
    if result.op in (Op.FILTER, Op.COUNT):
        yield result
    for value, lean in leans.items():
        is_sum = value.op is Op.REDUCE and value.name == "sum"
        if lean and value is not result and (is_sum or (value.op is Op.FILTER and value.name == "if")):
            yield value
    grown = (*flow.values[Op.ARITHMETIC], *(record for record in flow.values[Op.RECORD] if record.name == "updated"))
    for value in grown:
        in_loop = value.order > result.order and value.region.nearest(Scope.LOOP) is not None
        if in_loop and value.name in ("+", "|", "updated") and runs_when(value, leans):
            yield value


def _carries(used: Value, made: Value) -> bool:
    return _keeps_all(used, made) and used.op not in (Op.COUNT, Op.COMPARE, Op.PRESENT)


def _keeps_all(used: Value, made: Value) -> bool:
    return (
        as_data(used, made) and made.op not in (Op.CUT, Op.PRESENT) and (made.op is not Op.PICK or used.op is Op.ITEM)
    )


def _is_count(value: Value) -> bool:
    if value.op is Op.ARITHMETIC:
        return value.name == "+" and value.inputs[-1].constant in (1, "1")
    return (value.op is Op.COUNT and value.name != "characters") or (value.op is Op.REDUCE and value.name == "sum")


def _count_use(flow: Flow, count: Value) -> Use | None:
    """None also where the count only has to be high enough, so that a low one fails loudly."""
    found = [use for use in uses(count, _from_number) if use.role is not Role.SWEEP]
    told = [use for use in found if use.role is not Role.VERDICT]
    told = [use for use in told if not (isinstance(use.step, Effect) and complains(use.step))]
    if told:
        return min(told, key=lambda use: use.role not in REPORTED)
    is_floor = notice(flow, Supposition({count: 0})) and not notice(flow, Supposition({count: _MANY}))
    return None if is_floor or not found else found[0]


def _ceiling(count: Value) -> int | None:
    made = downstream(count, lambda used, made: used in made.inputs and used.op is not Op.COMPARE)
    if any(value.op is Op.ARITHMETIC for value in made):
        return None
    limits = thresholds(count)
    return max(limits) if limits and len(limits) == sum(value.op is Op.COMPARE for value in made) else None


def _from_number(used: Value, made: Value) -> bool:
    return used in made.inputs and (used.op is not Op.COMPARE or made.op is not Op.MERGE)


def _lists(use: Use) -> bool:
    """A verdict trusts the list if it takes a difference, or asks that all of it be among something else."""
    tests = (user for value in use.path for user in value.users if isinstance(user, Value))
    is_subset = any(test.name == "<=" and test.inputs[0] in use.path for test in tests)
    return use.role is not Role.VERDICT or is_subset or any(value.op is Op.ARITHMETIC for value in use.path)


def _refusal(flow: Flow, result: Value, leans: dict[Value, bool]) -> Placed | None:
    """The failure that a single match leads to, and that none does not."""
    command = result.step if isinstance(result.step, Command) else None
    some, none = ({result: "match\n"}, {result: ""}) if result.op is Op.FILTER else ({result: 1}, {result: 0})
    if not leans[result]:
        some, none = none, some
    found = notice(flow, Supposition({**some, command.ok: True} if command else some))
    if found is not None:
        without = notice(flow, Supposition({**none, command.ok: Failed(1)} if command else none))
        if without is None or (without.effect is not found.effect and _stops_at(without.effect, result)):
            return found.effect
    for value, lean in leans.items():
        for step in value.users:
            if isinstance(step, Effect) and step.act is Act.ASSERT and step.name != "implicit" and not lean:
                return step
            if isinstance(step, Branch):
                arms = [arm for arm in step.arms if (value, lean) in arm.guards and arm.scope is not Scope.LOOP]
                objections = (one for arm in arms for one in arm.body if isinstance(one, Effect))
                if objection := next((one for one in objections if fails(one) or complains(one)), None):
                    return objection
    return None


def _stops_at(effect: Effect | None, result: Value) -> bool:
    """It is `set -e` that stops at the search itself, and no failure that the code chose for finding nothing."""
    return effect is not None and effect.name == "errexit" and effect.region.holds(result)
