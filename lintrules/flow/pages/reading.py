"""Where a page's list goes, and the claims about the whole list that the code makes from it."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from lintrules.analysis.uses import Role, role_of
from lintrules.flow.pages.loops import Sweep
from lintrules.flow.pages.page import Page
from lintrules.flow.pages.trail import ELEMENT, Form, Trail, advance, follow, keeps_all, path_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Placed, Step, Value
from lintrules.ir.values import integer_of
from lintrules.knowledge import paging

Reached = list[tuple[Value, Trail]]


class Kind(Enum):
    """From the plainest fault to the least plain."""

    COUNT = auto()
    REDUCE = auto()  # a sum, a maximum, any, all, a tally
    LAST = auto()
    TOP = auto()  # the first or last after sorting
    ABSENCE = auto()  # whether something is in it
    EMPTINESS = auto()  # whether it has anything in it
    SWEEP = auto()
    MATCH = auto()  # what a search found, or nothing
    WHOLE = auto()  # it is handed on as the list


class Claim(NamedTuple):
    """`result` is the answer that is made at `place`. Without one, `step` acts on the list itself."""

    kind: Kind
    place: Placed
    trail: Trail
    result: Value | None = None
    step: Step | None = None
    role: Role | None = None


def starts(page: Page) -> Reached:
    source, query = page.source, page.query
    form = Form.LINES if prints_text(page) else Form.LIST if page.client in ("client", "") else Form.TEXT
    if query is not None:
        reply = page.replies[0]
        search, sort = reply if query.filtered else None, reply if query.ordered else None
        return [(reply, Trail((), Form.NUMBER if query.reducer else form, search=search, sort=sort))]
    trails = [Trail(path_of(key), form, guessed=page.is_unknown_api) for key in source.lists]
    trails += [Trail(path_of(key), Form.NUMBER) for key in source.counts]
    if page.is_whole and isinstance(page.step, Command) and page.step.options.has("--slurp"):
        trails = [trail._replace(path=(ELEMENT, *trail.path)) for trail in trails]
    return [(reply, trail) for reply in page.replies for trail in ([Trail((), form)] if prints_text(page) else trails)]


def prints_text(page: Page) -> bool:
    output = page.parameters.get("--output")
    return page.client == "aws" and output is not None and output.text == "text"


def read(flow: Flow, page: Page) -> tuple[Reached, list[Claim]]:
    reached: Reached = []
    claims: list[Claim] = []
    swept: set[Value] = set()
    pending = starts(page)
    while pending:
        found, pending = follow(pending, advance), []
        reached += found
        for value, trail in found:
            if trail.item is value and isinstance(value.step, Loop) and value not in swept:
                swept.add(value)
                sweep = Sweep(flow, value.step, value)
                chosen = trail._replace(form=Form.LIST, item=None, search=trail.search or sweep.test)
                pending += [(result, chosen) for result in sweep.results if sweep.gathers(result)]
                claims += _loop_claims(sweep, trail, chosen)
            elif not trail.path or trail.repacked:
                claims += _claims(page, value, trail)
    return reached, claims


def _loop_claims(sweep: Sweep, trail: Trail, chosen: Trail) -> Iterator[Claim]:
    loop, found = sweep.loop, sweep.found()
    action = None if found and found.act in (Act.BREAK, Act.RETURN) else sweep.action()
    if action:
        yield Claim(Kind.SWEEP, loop, trail, step=action, role=Role.SWEEP)
        return
    for result in sweep.results:
        if not sweep.gathers(result):
            yield Claim(Kind.MATCH if found and found.act is Act.BREAK else Kind.REDUCE, loop, chosen, result)
    if found and not (found.act is Act.BREAK and sweep.results):
        yield Claim(Kind.ABSENCE, loop, chosen, step=found, role=Role.VERDICT)
    elif listing := sweep.listing():
        yield Claim(Kind.WHOLE, loop, chosen, step=listing, role=Role.WRITTEN)


def _claims(page: Page, value: Value, trail: Trail) -> Iterator[Claim]:
    if trail.form is Form.NUMBER:
        if not trail.path and (value.op is Op.FIELD or value in page.replies):
            yield Claim(
                _QUERY_KINDS.get(page.query.reducer, Kind.REDUCE) if page.query else Kind.COUNT, value, trail, value
            )
        return
    for user in value.users:
        if isinstance(user, Value):
            claim = _reduction(value, trail, user) if trail.is_list else _exit_status(trail, user)
        else:
            claim = _direct_use(value, trail, user)
        if claim is not None:
            yield claim


_QUERY_KINDS = {"count": Kind.COUNT, "last": Kind.LAST, "first": Kind.MATCH, "top": Kind.TOP}


def _exit_status(trail: Trail, made: Value) -> Claim | None:
    """`jq -e` fails when a search yields nothing."""
    is_status = made.op is Op.TRUTHY and isinstance(made.step, Command)
    return _emptiness(made, trail) if is_status and not trail.path else None


def _reduction(value: Value, trail: Trail, made: Value) -> Claim | None:
    if value not in made.inputs:
        return _emptiness(value, trail) if made.op is Op.MERGE else None
    if made.op is Op.COMPARE:
        return _comparison(value, trail, made)
    if made.op is Op.ARITHMETIC and made.name in ("-", "&") and (made.name == "&" or value is made.inputs[1]):
        return Claim(Kind.ABSENCE, made, trail, made)
    if made.op is Op.FILTER and value is not made.inputs[0] and made.language == "shell":
        return Claim(Kind.ABSENCE, made, trail, made)
    if value is not made.inputs[0] and made.op not in (Op.AND, Op.OR):
        return None
    if made.op is Op.COUNT:
        if made.name == "characters" or (
            trail.form is not Form.LIST and made.name == "len" and made.language == "python"
        ):
            return None
        searched = made.name == "matches" and not keeps_all(made)
        return Claim(Kind.COUNT, made, trail._replace(search=trail.search or made) if searched else trail, made)
    if made.op is Op.REDUCE or _is_tally(made):
        return Claim(Kind.REDUCE, made, trail, made)
    if made.op in (Op.PICK, Op.CUT):
        return _choice(trail, made)
    if made.op is Op.FIELD and len(made.inputs) > 1 and made.language == "python" and value.name == "each":
        return Claim(Kind.MATCH, made, trail._replace(search=trail.search or made), made)  # It is indexed by a key.
    if made.op in _TESTS and not isinstance(made.step, Loop):
        return _emptiness(made, trail)
    return None


_TESTS = (Op.PRESENT, Op.NOT, Op.AND, Op.OR, Op.TRUTHY)


def _is_tally(made: Value) -> bool:
    command = made.step
    return isinstance(command, Command) and command.program == "uniq" and command.options.has("-c", "--count")


def _emptiness(test: Value, trail: Trail) -> Claim:
    return Claim(Kind.ABSENCE if trail.search else Kind.EMPTINESS, trail.search or test, trail, test)


def _comparison(value: Value, trail: Trail, made: Value) -> Claim | None:
    other = made.inputs[made.inputs[0] is value]
    if made.name in ("in", "matches"):
        holder = made.inputs[made.name == "in"]
        return Claim(Kind.ABSENCE, made, trail, made) if holder is value and not trail.guessed else None
    if other.op is Op.CONSTANT and other.constant is None:
        return None
    is_nothing = other.constant in ("", "[]", "null") or (other.op is Op.LIST and not other.inputs)
    return _emptiness(made, trail) if is_nothing or trail.search else None


def _choice(trail: Trail, made: Value) -> Claim | None:
    if made.name == "index":
        return None
    if trail.sort:
        return Claim(Kind.TOP, made, trail, made)
    if made.name in ("last", "tail"):
        return Claim(Kind.LAST, made, trail, made)
    is_one = made.op is Op.PICK or integer_of(made.inputs[1]) == 1
    return Claim(Kind.MATCH, trail.search or made, trail, made) if is_one else None


def _direct_use(value: Value, trail: Trail, step: Step) -> Claim | None:
    role = role_of(step, value)
    if role is Role.VERDICT and trail.is_list and (isinstance(step, Branch) or value.language == "python"):
        return _emptiness(value, trail)
    if role in (None, Role.VERDICT, Role.SWEEP) or trail.guessed or not isinstance(step, Effect):
        return None
    if trail.item is not None and isinstance(trail.item.step, Loop):
        return None
    if role is Role.ARGUMENT and (trail.form is Form.ITEMS or _takes_each(step)):
        return Claim(Kind.SWEEP, step, trail, step=step, role=role)
    return Claim(Kind.WHOLE, step, trail, step=step, role=role)


def _takes_each(step: Effect) -> bool:
    if isinstance(step, Call):
        return step.receiver is not None and step.method in paging.words("sweeps")
    return isinstance(step, Command) and "xargs" in step.wrappers
