"""Whether the code heeds what says that there is more: a total, a token, or a page that came back full."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast

from lintrules.analysis.counts import Threshold, thresholds
from lintrules.analysis.labels import spoken
from lintrules.analysis.lists import follow, place_in_tuple
from lintrules.analysis.loops import loops_around, tests_before, ways_out
from lintrules.analysis.readings import Kind, Reached, Reading, read
from lintrules.analysis.uses import Role, as_data, downstream, role_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Region, Scope, Step, Value
from lintrules.ir.values import alternatives, number_of, plain, text_of, upstream
from lintrules.knowledge import paging
from lintrules.knowledge.phrases import sounds_like
from lintrules.sources.pages import pages_in
from lintrules.sources.pages.cursors import is_resumed
from lintrules.sources.pages.page import Page, code_of

_USUAL_SIZES = (30, 50, 100, 1000)
_QUERY_KINDS = {"count": Kind.COUNT, "first": Kind.MATCH, "last": Kind.LAST, "sum": Kind.TALLY, "any": Kind.SEARCH}
_MAX_DEPTH = 6


def unbounded_readings(flow: Flow, page: Page) -> list[Reading]:
    """What is made of the page as if it were the list, and could be wrong for that."""
    if page.cap == 1 and not page.filters_late:
        return []
    reached, readings = read(flow, page.starts())
    readings += _promised(reached)
    if not readings or _is_size_tested(flow, page, readings) or _is_drained(flow, page):
        return []
    roles = _roles_of_bound(page)
    if roles - {Role.PRINTED} or (page.has_window and is_resumed(flow, page)):
        return []
    if page.query is not None and page.query.reducer:
        readings = [one._replace(kind=_QUERY_KINDS.get(page.query.reducer, Kind.EXTREME)) for one in readings]
    # A total that is only printed stands beside a printed count, but changes no verdict.
    kinds = (Kind.SEARCH, Kind.MATCH, Kind.SWEEP) if roles else tuple(Kind)
    readings = [one for one in readings if one.kind in kinds or (one.shape.search and _is_tested(one))]
    return [one for one in readings if _needs_the_rest(page, one)]


def _promised(reached: Reached) -> Iterator[Reading]:
    """A function that says that it gives them all is wrong, whatever today's callers do with the list."""
    for value, shape in reached:
        returns = (one for one in value.users if isinstance(one, Effect) and one.act is Act.RETURN)
        for step in returns if shape.is_list and not shape.guessed else ():
            function = step.region.nearest(Scope.FUNCTION)
            said = (spoken(function.name), function.docstring) if function and function.called else ()
            if any(sounds_like("promise", text) for text in said):
                yield Reading(Kind.WHOLE, step, shape, value, step=step)


def way_to_callers(flow: Flow, page: Page) -> Effect | None:
    """Where something is returned that only the callers can show to be the list."""
    parts = (value for value, shape in read(flow, page.starts())[0] if shape.is_list and shape.guessed)
    steps = ((step, value) for value in parts for step in value.users if isinstance(step, Effect))
    return next((step for step, value in steps if role_of(step, value) is Role.RETURNED), None)


def is_bound_dropped(flow: Flow, page: Page) -> bool:
    """The entries are read, and nothing tells that there are more."""
    reached, readings = read(flow, page.starts())
    is_read = any(shape.item is not None for _, shape in reached)
    return is_read and not _is_size_tested(flow, page, readings) and not _roles_of_bound(page) - {Role.PRINTED}


def is_token_awaited(page: Page) -> bool:
    return page.fetches_all or any(bound.users for bound in bounds_of(page))


def foreign_token(page: Page) -> Value | None:
    """The key that the next request is given, if the source is known in full and never sends it."""
    known = {part for bound in page.source.bounds for part in bound.split(".")}
    if not page.is_aws or not page.source.position or not isinstance(page.step, Call):
        return None
    passed = [one for position in page.positions for value in position.values for one in upstream(value)]
    keys = [one for one in passed if one.op is Op.FIELD and page.replies[0] in alternatives(one.inputs[0])]
    tokens = [key for key in keys if paging.says("onward", key.name) and not key.span.source.endswith("]")]
    return tokens[0] if tokens and known.isdisjoint(key.name for key in keys) else None


def _is_tested(reading: Reading) -> bool:
    return any(thresholds(reading.result))


def _needs_the_rest(page: Page, reading: Reading) -> bool:
    kind, shape = reading.kind, reading.shape
    if page.is_whole:  # What the paging loop itself makes of a page is about that page.
        is_in_loop = page.pager is not None and page.pager.arms[0].holds(reading.place)
        return reading.step is None and (not is_in_loop or (kind is Kind.COUNT and not shape.search))
    if shape.guessed and kind not in (Kind.COUNT, Kind.TALLY, Kind.EXTREME):
        return False
    if kind is Kind.MATCH and shape.search is None:
        return False
    if page.order != "newest" or kind not in (Kind.LAST, Kind.EXTREME):
        return True
    if kind is Kind.LAST:
        return not page.source.newest_last
    # The newest is on the first page, however it is picked out.
    made_from = upstream(reading.result, lambda one: one.op not in (Op.OUTPUT, Op.CALL))
    keys = [one.name for one in made_from if one.op is Op.FIELD and one.name not in page.source.lists]
    return reading.result.name == "min" or (bool(keys) and not any(paging.says("times", key) for key in keys))


def _roles_of_bound(page: Page) -> set[Role]:
    """The ways in which the reply's total or token is used."""
    shows_headers = isinstance(page.step, Command) and page.step.options.has(*page.client.header_flags)
    if shows_headers and page.address and not page.is_whole and paging.says("headers", code_of(page.address)):
        return {Role.VERDICT}
    unpacked: tuple[str, ...] = ()
    found = follow([(bound, unpacked) for bound in bounds_of(page)], _carry)
    steps = ((step, value) for value, _ in found for step in value.users if isinstance(step, Step))
    explicit = ((step, value) for step, value in steps if not (isinstance(step, Effect) and step.name == "implicit"))
    return {role for step, value in explicit if (role := role_of(step, value))}


def bounds_of(page: Page) -> Iterator[Value]:
    keys = {*page.source.bounds, *page.source.total.split(".")[-2:]} - {"", "value"}
    if page.is_whole:  # What leads to the next page says nothing of a ceiling.
        keys = {key for key in keys if "count" in key.lower()}
    for reply in page.replies:
        for value in downstream(reply, _stays_in_reply):
            for user in value.users:
                if _names_bound(user, value, keys, only=page.source.saturates or page.is_whole):
                    yield user if isinstance(user, Value) else cast(Call, user).result
                elif isinstance(user, Value) and user.op is Op.RECORD and _spreads(user, value, page):
                    yield user
                elif isinstance(user, Call) and not page.is_whole and _may_inspect(user, value):
                    yield value


def _spreads(record: Value, value: Value, page: Page) -> bool:
    """The envelope is copied whole, as by `.items |= length`."""
    is_envelope = value in page.replies or (value.name == "json" and "" not in page.source.lists)
    return is_envelope and (None, value) in zip(record.keys, record.inputs, strict=True)


def _stays_in_reply(used: Value, made: Value) -> bool:
    if made.op is Op.CALL:
        return isinstance(made.step, Call) and made.step.receiver is used
    return (
        as_data(used, made)
        and made.op not in (Op.COUNT, Op.COMPARE)
        and not (made.op is Op.ITEM and made.language != "jq")
    )


def _names_bound(user: Value | Step, value: Value, keys: set[str], *, only: bool) -> bool:
    if isinstance(user, Call):
        texts = [text_of(argument) for argument in user.arguments if "header" in user.name]
        names = [user.method, *texts] if user.receiver is value and not user.understood else []
    elif not isinstance(user, Value):
        return False
    elif user.op is Op.FIELD:
        names = [user.name] if not _is_element(value) else [name for name in [user.name] if name in keys]
    elif user.op is Op.PICK:
        return value.op is Op.CALL and place_in_tuple(user) in keys
    elif user.op in (Op.COMPARE, Op.FILTER) and user.name in ("in", "grep", "matches"):
        names = [word for one in user.inputs if one.op is Op.CONSTANT for word in re.findall(r"[\w@.]+", text_of(one))]
    else:
        return False
    return any(name in keys or (not only and sounds_like("bound", name)) for name in names)


def _is_element(value: Value) -> bool:
    """An element's own `total` or `links` says nothing about the list."""
    return any(one.op in (Op.ITEM, Op.PICK) for one in upstream(value, lambda one: one.op in (Op.FIELD, Op.FILTER)))


def _may_inspect(call: Call, value: Value) -> bool:
    """The whole reply is handed to code that is out of sight, such as Google's `list_next`."""
    wholes = map(plain, alternatives(plain(value)))
    is_reply = any(one.op is Op.CALL and isinstance(one.step, Call) and not one.step.understood for one in wholes)
    is_handed = is_reply and value in call.arguments and not call.understood
    return is_handed and re.search("next|check|trunc|pag", call.method) is not None


def _carry(used: Value, path: tuple[str, ...], made: Value) -> tuple[str, ...] | None:
    """`path` leads to the bound inside what the code has packed it in, so that unpacking something else drops it."""
    if made.op is Op.RECORD and used in made.inputs:
        key = made.keys[made.inputs.index(used)]
        return (key, *path)[:_MAX_DEPTH] if key else path
    if made.op is Op.FIELD and path:
        return path[1:] if path[0] == made.name else None
    if made.op is Op.MAP and made.name == "jq" and used is not made.inputs[0]:
        return None
    if made.op is Op.COMPARE and made.name != "in" and any(number_of(one) == 0 for one in made.inputs):
        return None
    return path


def _is_size_tested(flow: Flow, page: Page, readings: list[Reading]) -> bool:
    """The page's length is held against its limit. Or a total from elsewhere, such as `changed_files`, is."""
    counts = (one.result for one in readings if one.kind is Kind.COUNT and (page.filters_late or not one.shape.search))
    if any(_is_limit(page, threshold) for count in counts for threshold in thresholds(count)):
        return True
    totals = (field for field in flow.values[Op.FIELD] if paging.says("limits", field.name))
    needed = (threshold.needs for total in totals for threshold in thresholds(total))
    return page.cap is not None and any(number in (page.cap, page.cap + 1) for number in needed)


def _is_limit(page: Page, threshold: Threshold) -> bool:
    limit = page.limit
    if page.cap is None and any(paging.says("caps", name) for name in threshold.other.names):
        return True
    if threshold.needs is not None:
        return threshold.needs != 1 and threshold.needs in ((page.cap,) if page.cap or limit else _USUAL_SIZES)
    sources = set(upstream(threshold.other, lambda one: one.op not in (Op.OUTPUT, Op.CALL, Op.FIELD)))
    if limit and any(one in sources for value in limit.values for one in upstream(value) if one.op is not Op.CONSTANT):
        return True
    return any(paging.says("limits", name) for one in sources for name in (one.name, *one.names))


def _is_drained(flow: Flow, page: Page) -> bool:
    """The same list is asked for again until it comes back empty."""
    again = [one for one in pages_in(flow) if one.source == page.source and one.step and loops_around(one.step)]
    again = [one for one in again if not one.pager or _entry(one) is _entry(page)]
    if page.filters_late or not again:
        return False
    readings = [reading for one in dict.fromkeys([page, *again]) for reading in read(flow, one.starts())[1]]
    sizes = (one.result for one in readings if one.kind in (Kind.COUNT, Kind.EMPTINESS) and not one.shape.search)
    decided = {value for size in sizes for value in downstream(size)}
    return any(
        test in decided
        for loop in {loops_around(one.replies[0])[0] for one in again}
        if loop.over is None or any(one.kind is Kind.SWEEP and loop.arms[0].holds(one.place) for one in readings)
        for way in ways_out(loop)
        for test in tests_before(way.region, loop.arms[0])
    )


def _entry(page: Page) -> Region | None:
    """The function with no caller in sight that the request is made for."""
    return next((one for one in page.replies[0].region.outward() if not one.called), None)
