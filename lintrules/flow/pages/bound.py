"""Whether the code heeds what says that there is more: a total, a token, or a page that came back full."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast

from lintrules.analysis.uses import Role, as_data, downstream, role_of
from lintrules.flow.pages.loops import tests_before, ways_out
from lintrules.flow.pages.numbers import Threshold, thresholds
from lintrules.flow.pages.page import Page, loops_around
from lintrules.flow.pages.reading import Claim, Kind, read
from lintrules.flow.pages.trail import follow
from lintrules.flow.pages.trust import is_implicit
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Flow, Op, Step, Value
from lintrules.ir.values import alternatives, number_of, path_key, plain, text_of, upstream
from lintrules.knowledge import paging

_MAX_DEPTH = 6


def bound_roles(flow: Flow, page: Page) -> set[Role]:
    """The ways in which the reply's total or token is used."""
    if not page.is_whole and _reads_headers(page):
        return {Role.VERDICT}
    unpacked: tuple[str, ...] = ()
    found = follow([(bound, unpacked) for bound in _bounds(page)], _carry)
    steps = ((step, value) for value, _ in found for step in value.users if isinstance(step, Step))
    return {role for step, value in steps if not is_implicit(step) and (role := role_of(step, value))}


def _reads_headers(page: Page) -> bool:
    command = page.step
    if not isinstance(command, Command) or page.address is None:
        return False
    flags = (
        ("-S", "--server-response") if command.program == "wget" else ("-i", "--include", "-D", "--dump-header", "-w")
    )
    return command.options.has(*flags) and paging.says("headers", command.source.file.content)


def _bounds(page: Page) -> Iterator[Value]:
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
    elif user.op in (Op.COMPARE, Op.FILTER) and user.name in ("in", "grep", "matches"):
        names = [word for one in user.inputs if one.op is Op.CONSTANT for word in re.findall(r"[\w@.]+", text_of(one))]
    else:
        return False
    return any(name in keys or (not only and paging.says("bounds", name)) for name in names)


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


def is_page_full_tested(page: Page, claims: list[Claim]) -> bool:
    counts = (claim.result for claim in claims if claim.kind is Kind.COUNT and not claim.trail.search and claim.result)
    return any(_is_limit(page, threshold) for count in counts for threshold in thresholds(count))


def _is_limit(page: Page, threshold: Threshold) -> bool:
    other, limit = threshold.other, page.limit
    if threshold.number is not None:
        sizes = [page.cap] if page.cap else [] if limit else _USUAL_SIZES
        return threshold.needs in sizes and threshold.needs != 1
    sources = set(upstream(other, lambda one: one.op not in (Op.OUTPUT, Op.CALL, Op.FIELD)))
    if limit and any(one in sources for value in limit.values for one in upstream(value) if one.op is not Op.CONSTANT):
        return True
    return any(paging.says("limits", name) for one in sources for name in (one.name, *one.names))


_USUAL_SIZES = [30, 50, 100, 1000]


def is_size_checked_first(flow: Flow, page: Page) -> bool:
    """A total from another reply, such as a pull request's `changed_files`, is held against the page size."""
    totals = (field for field in flow.values[Op.FIELD] if paging.says("limits", field.name))
    needed = (threshold.needs for total in totals for threshold in thresholds(total))
    return page.cap is not None and any(number in (page.cap, page.cap + 1) for number in needed)


def is_resumed(flow: Flow, page: Page) -> bool:
    """The list starts at a time kept in a file, and the page moves that time on: the next run takes the rest."""
    if page.order == "newest":
        return False
    starts = (value for window in page.parameters.all(paging.words("windows")) for value in window.values)
    kept_in = {path_key(one.inputs[0]) for start in starts for one in upstream(start) if one.op is Op.FILE}
    saves = (write for write in flow.effects[Act.WRITE] if write.target and path_key(write.target) in kept_in)
    return any(save.value and page.replies[0] in upstream(save.value) for save in saves)


def is_drained(flow: Flow, page: Page, pages: list[Page]) -> bool:
    """The same list is asked for again until it comes back empty."""
    again = [other for other in pages if other.source == page.source and other.step and loops_around(other.step)]
    if page.filters_late or not again:
        return False
    claims = [claim for other in dict.fromkeys([page, *again]) for claim in read(flow, other)[1]]
    sizes = [claim.result for claim in claims if claim.kind in (Kind.COUNT, Kind.EMPTINESS) and not claim.trail.search]
    decided = {value for size in sizes if size for value in downstream(size)}
    return any(
        test in decided
        for loop in {loops_around(other.replies[0])[0] for other in again}
        if loop.over is None or any(claim.kind is Kind.SWEEP and loop.arms[0].holds(claim.place) for claim in claims)
        for way in ways_out(loop)
        for test in tests_before(way.region, loop.arms[0])
    )
