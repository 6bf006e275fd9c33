"""The answers that code works out from a list, each of which takes the list for the whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import Any

from lintrules.analysis.effects import runs_per_item
from lintrules.analysis.lists import Form, Shape, advance, follow, keeps_all
from lintrules.analysis.loops import Sweep
from lintrules.analysis.uses import Role, downstream, role_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import NOTHING
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Placed, Step, Value
from lintrules.ir.values import integer_of, text_of, upstream
from lintrules.knowledge.measurements import names
from lintrules.knowledge.tables import table
from lintrules.tuples import NamedTuple

Reached = list[tuple[Value, Shape]]

_TESTS = (Op.PRESENT, Op.NOT, Op.AND, Op.OR, Op.TRUTHY)


class Kind(Enum):
    COUNT = auto()
    TALLY = auto()  # a sum, or counts by group
    EXTREME = auto()  # a maximum, a minimum, or an end of the sorted list
    LAST = auto()
    SEARCH = auto()  # whether something is in it, or all of it passes a test
    EMPTINESS = auto()  # whether it has anything in it
    MATCH = auto()  # what a search found, or nothing
    SWEEP = auto()  # something is done with each element
    WHOLE = auto()  # it is handed on as the list


class Reading(NamedTuple):
    """`result` is the answer that is made at `place`. For a SWEEP or WHOLE it is the list, and `step` is given it."""

    kind: Kind
    place: Placed
    shape: Shape
    result: Value
    missed: Mapping[Value, Any] = {}
    """What is so if what the code looks for is not in the list."""
    step: Effect | None = None

    @property
    def is_a_typed_search(self) -> bool:
        """To leave some lines out is no search, nor is it to pick them by number, with no pattern or string."""
        search = self.shape.search
        if search is None or search.detail == "inverted" or self.place.fragment.role != "typed":
            return False
        return search.name not in ("sed", "awk") or not {"/", '"'}.isdisjoint("".join(map(text_of, search.inputs[1:])))


def read(flow: Flow, starts: Iterable[tuple[Value, Shape]]) -> tuple[Reached, list[Reading]]:
    """Each value that holds the list, and what is made of it."""
    reached: Reached = []
    readings: list[Reading] = []
    swept: set[Value] = set()
    pending = list(starts)
    while pending:
        found, pending = follow(pending, advance), []
        reached += found
        for value, shape in found:
            if shape.item is value and isinstance(value.step, Loop) and value not in swept:
                swept.add(value)
                sweep = Sweep(flow, value.step, value)
                chosen = shape._replace(form=Form.LIST, item=None, search=shape.search or sweep.test)
                pending += [(result, chosen) for result in sweep.results if sweep.gathers(result)]
                readings += _of_loop(sweep, chosen)
            elif shape.form is Form.NUMBER:
                if not shape.path and value.op is not Op.MAP:
                    readings.append(Reading(Kind.COUNT, value, shape, value))
            elif not shape.path or shape.repacked:
                readings += filter(None, (_of_user(value, shape, user) for user in value.users))
    return reached, readings


def nothing_found(search: Value) -> Any:
    """What a list is when nothing has passed a filter."""
    if search.language == "jq":
        return NOTHING if search.op in (Op.FILTER, Op.MERGE) else "" if search.name == "jq" else []
    return [] if search.language == "python" else ""


def _of_loop(sweep: Sweep, shape: Shape) -> Iterator[Reading]:
    loop, found = sweep.loop, sweep.found()
    has_items = loop.arms[0].guards[0].test if loop.arms[0].guards else sweep.item
    missed = {has_items: False}
    action = None if found and found.act in (Act.BREAK, Act.RETURN) else sweep.action()
    if action:
        yield Reading(Kind.SWEEP, loop, shape, sweep.item, step=action)
    for result in sweep.results:
        if sweep.counts(result):
            if action and sweep.counts_work(result):
                continue
            yield Reading(Kind.COUNT if result.inputs[-1].op is Op.CONSTANT else Kind.TALLY, loop, shape, result)
        elif not action and not sweep.gathers(result):
            is_search = (sweep.test or shape.search) is not None and not sweep.adds_up(result)
            yield Reading(Kind.MATCH if is_search else Kind.TALLY, loop, shape, result, missed if is_search else {})
    if found or sweep.listing():
        yield Reading(Kind.SEARCH, loop, shape, has_items, missed)


def _of_user(value: Value, shape: Shape, user: Value | Step) -> Reading | None:
    if not isinstance(user, Value):
        return _of_step(value, shape, user)
    if shape.is_list:
        return _reduction(value, shape, user)
    is_exit_status = user.op is Op.TRUTHY and isinstance(user.step, Command)  # `jq -e` fails if nothing comes.
    return _emptiness(user, shape, {user: False}) if is_exit_status and not shape.path else None


def _reduction(value: Value, shape: Shape, made: Value) -> Reading | None:
    empty = {value: nothing_found(value)}
    if value not in made.inputs:
        return _emptiness(value, shape, empty) if made.op is Op.MERGE else None
    if made.op is Op.COMPARE:
        return _comparison(value, shape, made)
    is_operand = value is not made.inputs[0]
    is_set_test = made.op is Op.ARITHMETIC and (made.name == "&" or (made.name == "-" and is_operand))
    if is_set_test or (made.op is Op.FILTER and is_operand and made.language == "shell"):
        return Reading(Kind.SEARCH, made, shape, made, empty)
    if is_operand and (count := _count_of_subquery(made)):
        return Reading(Kind.COUNT, count, shape, count)
    if is_operand and made.op not in (Op.AND, Op.OR):
        return None
    if made.op is Op.COUNT or _asks_for_count(made):
        return _count(shape, made)
    if made.op is Op.REDUCE and made.name in ("any", "all"):
        return Reading(Kind.SEARCH, made, shape, made, {made: made.name == "all"})
    if made.op is Op.REDUCE or _is_tally(made):
        return Reading(Kind.EXTREME if made.name in ("max", "min") else Kind.TALLY, made, shape, made)
    if made.op in (Op.PICK, Op.CUT):
        return _choice(shape, made)
    if made.op is Op.FIELD and len(made.inputs) > 1 and made.language == "python" and value.name == "each":
        return Reading(Kind.MATCH, made, shape._replace(search=shape.search or made), made, {made: None})
    return _emptiness(made, shape, empty) if made.op in _TESTS and not isinstance(made.step, Loop) else None


def _asks_for_count(made: Value) -> bool:
    """A query's `count()`, or a cursor's `rowcount`."""
    if made.op is Op.CALL:
        return isinstance(made.step, Call) and made.step.method == "count" and len(made.inputs) == 1
    return made.op is Op.FIELD and made.name == "rowcount"


def _count_of_subquery(made: Value) -> Value | None:
    """The number that comes of running `select(count()).select_from(rows)`."""
    if _method_of(made) != "select_from" or not any(_method_of(one) == "count" for one in upstream(made.inputs[0])):
        return None
    return [*downstream(made, lambda used, made: _method_of(made) in names("query_runners"))][-1]


def _method_of(value: Value) -> str:
    return value.step.method if value.op is Op.CALL and isinstance(value.step, Call) else ""


def _count(shape: Shape, count: Value) -> Reading | None:
    is_of_text = count.language == "python" and shape.form is not Form.LIST and count.name == "len"
    if count.name == "characters" or is_of_text:
        return None
    searches = count.name == "matches" and not keeps_all(count)
    if searches and shape.guessed and count.language == "python":
        return None
    return Reading(Kind.COUNT, count, shape._replace(search=shape.search or count) if searches else shape, count)


def _is_tally(made: Value) -> bool:
    return (
        made.op is Op.MAP and made.name == "unique" and isinstance(made.step, Command) and made.step.options.has("-c")
    )


def _emptiness(test: Value, shape: Shape, missed: Mapping[Value, Any]) -> Reading:
    return Reading(Kind.SEARCH if shape.search else Kind.EMPTINESS, shape.search or test, shape, test, missed)


def _comparison(value: Value, shape: Shape, made: Value) -> Reading | None:
    other = made.inputs[made.inputs[0] is value]
    if made.name in ("in", "matches"):
        asks_for_error = value.name == "json" and other.constant in table("measurements")["error_body"]["reply"]
        is_searched = made.inputs[made.name == "in"] is value and not shape.guessed and not asks_for_error
        return Reading(Kind.SEARCH, made, shape, made, {made: False}) if is_searched else None
    if made.language == "python" and made.name == ("<=" if value is made.inputs[0] else ">="):  # A subset.
        return Reading(Kind.SEARCH, made, shape, made, {made: True})
    if other.op is Op.CONSTANT and other.constant is None:
        return None
    is_nothing = other.constant in ("", "[]", "null") or (other.op is Op.LIST and not other.inputs)
    return _emptiness(made, shape, {value: nothing_found(value)}) if is_nothing or shape.search else None


def _choice(shape: Shape, made: Value) -> Reading | None:
    if made.name == "index":
        return None
    if shape.sort:
        return Reading(Kind.EXTREME, made, shape, made)
    if made.name in ("last", "tail"):
        return Reading(Kind.LAST, made, shape, made)
    if shape.search is None or (made.op is Op.CUT and integer_of(made.inputs[1]) != 1):
        return None
    return Reading(Kind.MATCH, shape.search, shape, made, {made: "" if made.language == "shell" else None})


def _of_step(value: Value, shape: Shape, step: Step) -> Reading | None:
    role = role_of(step, value)
    if role is Role.VERDICT and shape.is_list and (isinstance(step, Branch) or value.language == "python"):
        return _emptiness(value, shape, {value: nothing_found(value)})
    if role in (None, Role.VERDICT, Role.SWEEP) or shape.guessed or not isinstance(step, Effect):
        return None
    if shape.item is not None and isinstance(shape.item.step, Loop):
        return None
    takes_each = isinstance(step, Call) and step.receiver is not None and step.method in names("sweeping_methods")
    runs_each = isinstance(step, Command) and (shape.form is Form.ITEMS or runs_per_item(step))
    is_sweep = role is Role.ARGUMENT and (takes_each or runs_each)
    return Reading(Kind.SWEEP if is_sweep else Kind.WHOLE, step, shape, value, step=step)
