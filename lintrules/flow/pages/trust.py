"""Weighs a claim made from one page: can it be wrong, and does anything rest on it?"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from lintrules.analysis.effects import kind_of
from lintrules.analysis.uses import Role, Through, Use, as_data, downstream, uses
from lintrules.flow.claims import Stake, is_noticed, supposing_none, verdicts
from lintrules.flow.cuts.searches import nothing_found
from lintrules.flow.pages.labels import function_names, is_limit_announced, labels_on, spoken, states_population
from lintrules.flow.pages.numbers import Threshold, carries_number, keeps_scale, thresholds
from lintrules.flow.pages.page import Page, loops_around
from lintrules.flow.pages.reading import Claim, Kind
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Effect, Flow, Loop, Op, Step, Value
from lintrules.ir.values import text_of, upstream
from lintrules.knowledge import paging
from lintrules.knowledge.commands import ACTIONS

_SURELY_HELD = 100
"""A page of unknown size is taken to be able to hold this many."""


class Trust(NamedTuple):
    """`step` rests on the claim. `unreachable` is a threshold that the page can never meet."""

    claim: Claim
    step: Step
    role: Role
    weak: bool = False
    unreachable: Threshold | None = None


def trusts(flow: Flow, page: Page, claim: Claim) -> Iterator[Trust]:
    if claim.trail.guessed and claim.kind not in (Kind.COUNT, Kind.REDUCE, Kind.TOP):
        return
    if (page.cap == 1 and not page.filters_late) or (page.is_guess and claim.kind is Kind.WHOLE):
        return
    for trust in _trusts(flow, page, claim):
        yield trust._replace(weak=True) if _is_likely_enough(flow, page, trust) else trust


def _is_likely_enough(flow: Flow, page: Page, trust: Trust) -> bool:
    claim = trust.claim
    if page.is_guess:  # A count in a record is the length of what came, unless the API is known to page.
        users = claim.result.users if claim.result else ()
        return claim.kind is not Kind.COUNT or any(isinstance(one, Value) and one.op is Op.RECORD for one in users)
    if claim.kind in (Kind.COUNT, Kind.REDUCE) and trust.role is not Role.VERDICT:
        return trust.role is Role.PRINTED and is_limit_announced(page)
    if page.order == "newest" and trust.role is not Role.SWEEP and is_limit_announced(page):
        return True
    if page.is_scoped and is_polled(flow, page):
        return True
    is_search = claim.kind is Kind.ABSENCE or claim.trail.search is not None
    is_sweep = claim.kind is Kind.SWEEP
    if (is_search or is_sweep) and page.order == "newest" and is_polled(flow, page):
        return True
    is_batch = (is_sweep or claim.kind is Kind.WHOLE) and (page.limit is not None or not changes_each(flow, trust))
    if not is_search and not is_batch:
        return False
    largest = max(page.source.size, page.source.maximum if is_search else 0)
    expects_few = page.has_window and page.limit is not None and (page.cap or 0) < largest
    is_searched_already = is_search and paging.says("searches", page.url)
    topics = [name for name in paging.words("topics") if name not in page.source.needs]
    return (
        expects_few or is_searched_already or (bool(page.parameters.all(topics)) and not _passes_a_check(flow, claim))
    )


def _passes_a_check(flow: Flow, claim: Claim) -> bool:
    """The code would have failed, had the search found something."""
    search = claim.trail.search
    if search is None or search.op is not Op.FILTER:
        return False
    supposition = supposing_none({search: nothing_found(search)})
    return not is_noticed(flow, supposition) and any(one.stake is Stake.GATE for one in verdicts(flow, supposition))


def changes_each(flow: Flow, trust: Trust) -> bool:
    """Each entry is closed, edited or deleted, and not merely read."""
    step = trust.step
    if trust.claim.kind is not Kind.SWEEP or not isinstance(step, Effect):
        return False
    steers_run = isinstance(step, Command) and any(paging.says("run-controls", word) for word in step.argv)
    return steers_run or kind_of(flow, step) in ACTIONS


def is_polled(flow: Flow, page: Page) -> bool:
    """It is asked for again and again, so what is waited for is new."""
    waits = (loop for loop in loops_around(page.replies[0])[:1] if loop.item is None or not loop.item.users)
    return any(kind_of(flow, effect) == "pause" for loop in waits for effect in loop.arms[0].effects())


def _trusts(flow: Flow, page: Page, claim: Claim) -> Iterator[Trust]:
    searched = claim.trail.search is not None or page.filters_late
    if claim.result is None:
        yield from _whole(flow, page, claim)
    elif claim.kind is Kind.COUNT:
        yield from _count(page, claim, claim.result, searched=searched)
    elif claim.kind is Kind.MATCH:
        yield from _match(page, claim, claim.result) if searched else ()
    elif (claim.kind is not Kind.EMPTINESS or searched) and not _is_on_first_page(page, claim, claim.result):
        yield from (Trust(claim, use.step, use.role) for use in real_uses(claim.result) if not _is_by_the_way(use))


def _is_by_the_way(use: Use) -> bool:
    """The status of a grep that is run for its output, which nothing but the shell looks at."""
    grep = use.path[0].step
    is_status = isinstance(grep, Command) and use.path[0].op is Op.PRESENT and grep.output.op is not Op.CONSTANT
    return is_status and isinstance(use.step, Effect)


def real_uses(value: Value, through: Through = lambda used, made: True) -> Iterator[Use]:
    def onward(used: Value, made: Value) -> bool:
        is_only_read = made.op is Op.MAP and made.name == "jq" and used is not made.inputs[0]
        return not is_only_read and through(used, made)

    return (use for use in uses(value, onward) if not is_implicit(use.step))


def is_implicit(step: Step) -> bool:
    return isinstance(step, Effect) and step.name == "implicit"


def _count(page: Page, claim: Claim, count: Value, *, searched: bool) -> Iterator[Trust]:
    tests = list(thresholds(count, keeps_scale))
    for threshold in tests:
        needs = threshold.needs
        beyond = needs is not None and needs > (page.cap or _SURELY_HELD)
        if searched or beyond or (needs is None and not page.source.saturates):
            asked = claim._replace(kind=Kind.ABSENCE) if searched and needs == 1 else claim
            for use in real_uses(threshold.test):
                yield Trust(asked, use.step, Role.VERDICT, not searched and not beyond, threshold if beyond else None)
    if searched and not tests:
        yield from (Trust(claim, use.step, use.role) for use in real_uses(count) if use.role is Role.VERDICT)
    for use in real_uses(count, carries_number):
        gates = [threshold for threshold in tests if _is_behind(use.step, threshold)]
        if _is_stated_as_total(page, use, gates):
            yield Trust(claim, use.step, use.role, _is_an_aside(page, use, gates))


def _is_stated_as_total(page: Page, use: Use, gates: list[Threshold]) -> bool:
    """Not as progress, as what is shown, or as the reason for a verdict that the page can give."""
    if use.role in (Role.VERDICT, Role.SWEEP) or any(paging.says("partial", label) for label in labels_on(use.path)):
        return False
    if any(loop.order > use.path[0].order for loop in loops_around(use.step)):
        return False
    if page.source.saturates and any(one.op is Op.COUNT for one in use.path[-1].inputs):
        return False
    explains_exit = use.role is Role.PRINTED and use.step.region.leaves is not None
    return all(gate.needs == 1 and not explains_exit for gate in gates)


def _is_an_aside(page: Page, use: Use, gates: list[Threshold]) -> bool:
    if isinstance(use.step, Effect) and use.role is Role.PRINTED and (gates or use.step.name == "log"):
        return True
    labels = [*labels_on(use.path), *(spoken(name) for value in use.path for name in value.names)]
    is_logged_batch = page.limit is not None and use.role is Role.PRINTED
    is_workload = is_logged_batch and any(paging.says("workload", label) for label in labels)
    return (page.asks_for_few or is_workload) and not any(paging.says("totals", label) for label in labels)


def _is_behind(step: Step, threshold: Threshold) -> bool:
    decided = downstream(threshold.test)
    return any(guard.test in decided for region in step.region.outward() for guard in region.guards)


def _match(page: Page, claim: Claim, found: Value) -> Iterator[Trust]:
    """What it finds is right. It is wrong only when it finds nothing."""
    for use in real_uses(found):
        says_none = use.role is Role.VERDICT and _tests_for_nothing(use.path)
        if says_none or page.order != "newest" or page.filters_late:
            yield Trust(claim, use.step, use.role, not says_none and use.role is Role.PRINTED)


def _tests_for_nothing(path: tuple[Value, ...]) -> bool:
    for value in path[1:]:
        if value.op is Op.COMPARE:
            return any(one.op is Op.CONSTANT and one.constant in (None, "", "null", "None") for one in value.inputs)
        if value.op in (Op.OUTPUT, Op.CALL) or (value.op is Op.STATUS and not value.inputs):
            return False
    return True


def _is_on_first_page(page: Page, claim: Claim, result: Value) -> bool:
    """The newest of a newest-first list, however it is picked out."""
    if page.order != "newest":
        return False
    if claim.kind is Kind.LAST:
        return page.source.newest_last
    if page.query is not None or (claim.kind is not Kind.TOP and result.name != "max"):
        return page.query is not None and page.query.reducer == "max"
    made_from = list(upstream(result, lambda one: one.op not in (Op.OUTPUT, Op.CALL)))
    keys = [one.name for one in made_from if one.op is Op.FIELD]
    if keys and not any(paging.says("times", key) for key in keys):
        return False
    sorts = [one.span.source for one in made_from if one.op is Op.MAP and one.name == "sort"]
    reversals = sum(re.search(r"reverse|\s-\w*r|\(\s*-|::-1", sort) is not None for sort in sorts)
    newest_is_last = (reversals + any("sort" in sort for sort in sorts)) % 2 == 1
    return result.name == "max" or newest_is_last == (result.name in ("last", "tail"))


def _whole(flow: Flow, page: Page, claim: Claim) -> Iterator[Trust]:
    step, role = claim.step, claim.role
    if not isinstance(step, Effect) or role is None:
        return
    if page.limit is not None and not page.limit.is_written and claim.kind is not Kind.ABSENCE:
        return
    if isinstance(claim.place, Loop):
        yield Trust(claim, step, role, claim.kind is Kind.WHOLE)
    elif role is Role.ARGUMENT:
        if kind_of(flow, step) in ACTIONS or (
            claim.kind is Kind.SWEEP and (step.act is Act.RUN or claim.trail.is_list)
        ):
            yield Trust(claim, step, Role.SWEEP)
    elif role is Role.RETURNED:
        if not any(paging.says("part-function", name) for name in function_names(step)):
            yield Trust(claim, step, role)
    elif role is Role.PUBLISHED:
        is_only_shown = step.target is not None and any("SUMMARY" in one.name for one in upstream(step.target))
        yield from () if is_only_shown else [Trust(claim, step, role)]
    elif role is Role.WRITTEN:
        if claim.trail.item is None and is_export(step):
            yield Trust(claim, step, role)
    elif page.has_window and step.value is not None and step.value.name == "jq" and claim.trail.item is None:
        # A script that prints the JSON for a span of time is read by another as all there is.
        yield Trust(claim, step, role, weak=True)


def is_export(write: Effect) -> bool:
    """It is left in a file that is named, or made by a function named, for the whole list."""
    if write.act is not Act.WRITE or write.target is None or write.value is None:
        return False
    is_read_back = any(isinstance(user, Value) and user.op is Op.FILE for user in write.value.users)
    names = [spoken(text_of(write.target).rpartition("/")[2]), *function_names(write)]
    return not is_read_back and any(paging.says("exports", name) for name in names)


def is_stated_population(flow: Flow, page: Page, trust: Trust, held: list[Value]) -> bool:
    """A few of the newest, or a batch, are asked for on purpose, or the code says how many it means."""
    claim = trust.claim
    is_total = claim.kind is Kind.COUNT and claim.trail.search is None
    is_batch = page.order == "newest" or claim.kind in (Kind.SWEEP, Kind.WHOLE)
    if page.asks_for_few and is_batch and not is_total and not page.filters_late:
        return True
    results = list(downstream(claim.result, as_data)) if claim.result else []
    messages = [*labels_on(results), *labels_on(_messages_near(flow, trust.step))]
    return states_population(flow, page, [*held, *results], messages)


def _messages_near(flow: Flow, step: Step) -> Iterator[Value]:
    """What the verdict goes on to print."""
    for effect in flow.effects[Act.PRINT]:
        if effect.value is not None and (
            effect is step or any(region.branch is step for region in effect.region.outward())
        ):
            yield effect.value
