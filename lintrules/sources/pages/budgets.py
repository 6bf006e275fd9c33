"""The limit that a paging loop puts on its rounds, and whether anybody hears that it ran out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.effects import complains, fails, following
from lintrules.analysis.loops import loops_around, tests_before, varies_in
from lintrules.analysis.uses import Role, uses
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Call, Effect, Op, Step, Value, effects_in
from lintrules.ir.values import alternatives, number_of, plain, text_of, upstream
from lintrules.knowledge import paging
from lintrules.sources.pages.pagers import Pager
from lintrules.tuples import NamedTuple

_JOINS = (Op.LOOPED, Op.MERGE)


class Budget(NamedTuple):
    """`place` is what the loop runs over, or the test that leads to `way_out`. `rounds` is None if it is not known."""

    place: Value
    limit: Value
    rounds: int | None
    way_out: Effect | None = None


def silent_budgets(pager: Pager) -> Iterator[Budget]:
    return (budget for budget in _budgets(pager) if not _is_told(pager, budget))


def _budgets(pager: Pager) -> Iterator[Budget]:
    over = pager.loop.over
    if over is not None and _name(over) != "itertools.count":
        if not _is_no_budget(over) and all(re.search(r"\d", text_of(one)) for one in _written_items(over)):
            yield Budget(over, over, _rounds(over))
        return
    for way in pager.ways_out:
        for test in tests_before(way.region, pager.body):
            for part in upstream(test, lambda one: one.op in (Op.AND, Op.OR, Op.NOT, Op.STATUS)):
                if part.op is Op.COMPARE and part.name in ("<", "<=", ">", ">=", "=="):
                    for counter, limit in (part.inputs, part.inputs[::-1]):
                        if (
                            _counts_rounds(pager, counter)
                            and not varies_in(limit, pager.loop)
                            and not _is_no_budget(limit)
                        ):
                            yield Budget(part, limit, number_of(limit), way)


def _written_items(over: Value) -> tuple[Value, ...]:
    return over.inputs if over.op is Op.LIST else ()


def _name(value: Value) -> str:
    step = value.step
    return step.program if isinstance(step, Command) else step.name if isinstance(step, Call) else ""


def _counts_rounds(pager: Pager, value: Value) -> bool:
    made_from = list(upstream(value, lambda one: one.order > pager.loop.order))
    if any(one in pager.from_reply and one.op not in (Op.CARRIED, Op.MERGE, Op.ARITHMETIC) for one in made_from):
        return False
    if any(one.op is Op.OUTPUT and _name(one) not in paging.words("counters") for one in made_from):
        return False
    is_retry = any(paging.says("retries", name) for one in made_from for name in one.names)
    return (
        not is_retry and varies_in(value, pager.loop) and any(one.op in (Op.ARITHMETIC, Op.ITEM) for one in made_from)
    )


def _is_no_budget(value: Value) -> bool:
    """It comes from a reply, is named for how many there really are, or holds only if a caller asks for it."""
    for one in upstream(value):
        if one.detail == "parameter" and any(_is_tested_for_none(user) for user in one.users):
            return True
        if one.op in (Op.OUTPUT, Op.CALL) and _name(one) not in paging.words("counters"):
            return True
        if one.language == "jq":
            return True
        is_fixed = number_of(one) is not None
        if not is_fixed and any(paging.says("page-totals", name) for name in (one.name, *one.names)):
            return True
    return False


def _is_tested_for_none(user: Value | Step) -> bool:
    compared = user.inputs if isinstance(user, Value) and user.op is Op.COMPARE else ()
    return any(one.op is Op.CONSTANT and one.constant is None for one in compared)


def _rounds(over: Value) -> int | None:
    """How many items `range(..)`, `seq ..`, `{1..9}` or a written list has."""
    source = plain(over)
    if source.op is Op.LIST:
        braces = re.fullmatch(r"\{(\d{1,9})\.\.(\d{1,9})\}", text_of(source.inputs[0])) if source.inputs else None
        return int(braces[2]) - int(braces[1]) + 1 if braces else len(source.inputs)
    step = source.step
    if not isinstance(step, Call | Command):
        return None
    numbers = [number_of(one) for one in (step.arguments if isinstance(step, Call) else step.arguments[1:])]
    known = [number for number in numbers if number is not None]
    if len(known) != len(numbers) or not 0 < len(known) <= 3:
        return None
    if isinstance(step, Command):
        known = [known[0] if len(known) > 1 else 1, known[-1] + 1, *known[1:-1]]
    return len(range(*known)) if 0 not in known[2:] else None


def _is_told(pager: Pager, budget: Budget) -> bool:
    """Running out raises, is printed, or is handed on."""
    way = budget.way_out
    if way is not None and way.name != "condition" and any(map(_speaks, way.region.effects())):
        return True
    others = [one for one in pager.ways_out if one is not way]
    if others and all(one.act is not Act.BREAK for one in others):
        ends = effects_in(following(pager.loop)) if way is None or way.act is Act.BREAK else [way]
        if any(map(_objects, ends)):
            return True
    return any(_is_read(pager, state) for state in _states(pager, budget))


def _speaks(effect: Effect) -> bool:
    return fails(effect) or effect.act is Act.PRINT


def _objects(effect: Effect) -> bool:
    if effect.act is Act.RETURN and effect.value is not None and effect.language == "python":
        return any(isinstance(one.constant, bool) for one in (effect.value, *effect.value.inputs))
    return fails(effect) or complains(effect) or (effect.act is Act.PRINT and effect.name == "stderr")


def _states(pager: Pager, budget: Budget) -> Iterator[Value]:
    """What can tell a spent budget from the end of the list: an `else`, a cursor, a flag, the budget itself."""
    values, loop = pager.flow.values, pager.loop
    for step in following(loop)[:1]:
        if isinstance(step, Branch):
            yield from (guard.test for guard in step.arms[0].guards if guard.test.detail == "else")
    gathered = {value for value, shape in pager.reached if not shape.path}
    for value in values[Op.LOOPED]:
        is_variable = value.step is loop and value.names and not _is_sum(pager, value)
        if is_variable and (value not in gathered or _is_last_page(pager, value)):
            yield value
    for test in values[Op.COMPARE]:
        if (
            test is not budget.place
            and test.order > loop.order
            and any(_is_budget(pager, one, budget) for one in test.inputs)
        ):
            yield test


def _is_sum(pager: Pager, variable: Value) -> bool:
    """Each page adds to it, at once or entry by entry."""
    updates = upstream(variable, lambda one: one is variable or (one.op in _JOINS and pager.body.holds(one)))
    return any(one.op is Op.ARITHMETIC and _comes_from_page(pager, one) for one in updates)


def _comes_from_page(pager: Pager, value: Value) -> bool:
    """It is made from the page, or counts its entries."""
    return value in pager.from_reply or any(loop.over in pager.from_reply for loop in loops_around(value))


def _is_last_page(pager: Pager, variable: Value) -> bool:
    """It is set afresh in each round."""
    updates = (one for one in alternatives(variable) if pager.body.holds(one))
    return all(one.op in (Op.MAP, Op.FIELD, Op.CALL) for one in updates)


def _is_budget(pager: Pager, value: Value, budget: Budget) -> bool:
    number, rounds, cap = number_of(value), budget.rounds, pager.page.cap or 0
    if number is not None and rounds is not None:
        return number > 1 and number != cap and number in (rounds - 1, rounds, rounds + 1, rounds * cap)
    limits = {one for one in upstream(budget.limit) if one.names}
    return not limits.isdisjoint(upstream(value, lambda one: one.op is Op.ARITHMETIC))


def _is_read(pager: Pager, state: Value) -> bool:
    def through(used: Value, made: Value) -> bool:
        return made.op not in (Op.CARRIED, Op.OUTPUT, Op.CALL) and (made.op is not Op.LOOPED or used in made.inputs)

    if any(isinstance(user, Command) and user.words[0] is state for user in state.users):
        return True
    for use in uses(state, through):
        if isinstance(use.step, Effect) and use.step.name == "implicit":
            continue
        if not pager.body.holds(use.step):
            if use.role is not Role.PRINTED or state.op is not Op.LOOPED or state in pager.from_reply:
                return True
        elif isinstance(use.step, Branch) and any(_speaks(effect) for arm in use.step.arms for effect in arm.effects()):
            return True
    return False
