"""The faults that broken-pager finds in a paging loop."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from lintrules.flow.pages.budgets import Budget, budgets, is_exported, is_told, is_totalled
from lintrules.flow.pages.excuses import is_best_effort, is_never_run
from lintrules.flow.pages.failures import error_ends
from lintrules.flow.pages.labels import is_in_test, promises_all, states_population, supports_tests
from lintrules.flow.pages.page import Page
from lintrules.flow.pages.pagers import Pager
from lintrules.ir.graph import Flow, Loop
from lintrules.ir.values import upstream
from lintrules.knowledge import paging
from lintrules.rules.bounds._marks import at_most, capacity, first_line, request_span
from lintrules.rules.bounds._paging_repairs import with_ceiling
from lintrules.rules.rule import Fault, Mark

_AMPLE_FOR_ONE_CHANGE = 500
_AMPLE = 2000
_AMPLE_IF_FIXED = 3000
_USUAL_PAGE = 100


def plainest_fault(flow: Flow, page: Page, loop: Loop) -> Fault | None:
    if is_in_test(loop) or _is_a_walk(page, loop):
        return None
    pager = Pager(flow, page, loop)
    fault = min(chain(_short_pages(pager), _errors(pager), _budgets(pager)), key=lambda one: one.strict, default=None)
    if fault and (supports_tests(loop) or is_never_run(flow, loop) or is_best_effort(flow, loop)):
        fault = fault._replace(strict=True)
    fault = fault and fault._replace(help=with_ceiling(page, fault.help))
    request = fault and request_span(flow, page)
    return fault._replace(related=(Mark(request, capacity(page)),)) if fault and request else fault


def _is_a_walk(page: Page, loop: Loop) -> bool:
    """Each reply names the next thing to ask for, such as a parent, and nothing says that this is a page."""
    if not page.is_unknown_api or page.positions or page.limit is not None:
        return False
    asked = [*filter(None, [page.address]), *page.parameters.opaque]
    steps = (one for value in asked for one in upstream(value) if loop.arms[0].holds(one))
    return not any(paging.says("onward", text) for one in steps for text in (one.name, str(one.constant)))


def _short_pages(pager: Pager) -> Iterator[Fault]:
    page, source = pager.page, pager.page.source
    cap = page.cap if source.maximum or page.limit is None else None
    sends = f"{source.name} sends {cap} {source.noun} a page {at_most(page)}"
    tests = list(pager.short_page_tests())
    for test in tests:
        if cap and test.needs and test.needs > cap:
            yield Fault(
                Mark(test.test.span, "every page is shorter than this"),
                f"{sends}, so the first page is taken for the last",
                f"compare with the {cap} that a page can hold, or go on until a page is empty",
            )
    for test in pager.thinned_page_tests():
        if test.needs is not None and test.needs == page.cap:
            yield Fault(
                Mark(test.test.span, "this counts only what the filter kept"),
                f"a full page looks short once it is filtered, so the {source.noun} after it are left out",
                "compare the length of the page as it came, before the filter",
            )
    stride = pager.stride()
    if cap and stride and stride[1] > cap:
        yield Fault(
            Mark(stride[0].span, f"this moves on by {stride[1]}"),
            f"{sends}, so the rest of every {stride[1]} are skipped",
            "move on by the number of entries that came back",
        )
    early = tests[0].test if tests else pager.empty_page_test() if page.filters_late or source.empty_pages else None
    if source.short_pages and early is not None:
        yield Fault(
            Mark(early.span, "this is not the end of the list"),
            f"{source.name} can send a short or empty page with more to come, so the loop can stop early",
            source.repair,
        )


def _errors(pager: Pager) -> Iterator[Fault]:
    for end in error_ends(pager):
        yield Fault(
            Mark(first_line(end.test.span), "a failed request ends the loop here"),
            f"a failed request reads as the end of the {pager.page.source.noun}, so a partial list passes as whole",
            "fail when a request fails, and leave the loop only on the last page",
            strict=end.told,
        )


def _budgets(pager: Pager) -> Iterator[Fault]:
    held = [value for value, trail in pager.reached if trail.item is None]
    for budget in budgets(pager):
        if not is_told(pager, budget) and not states_population(pager.flow, pager.page, [*held, budget.limit], ()):
            pages = f"{budget.rounds} pages" if budget.rounds and budget.way_out is None else "its budget of pages"
            yield Fault(
                Mark(first_line(budget.place.span), "running out looks like finishing"),
                f"the loop stops after {pages} without a word, so the {pager.page.source.noun} beyond are left out",
                "fail, or say that the list is incomplete, when the last allowed page is not the end",
                strict=not _passes_for_all(budget, pager),
            )


def _passes_for_all(budget: Budget, pager: Pager) -> bool:
    """A budget is written on purpose. It misleads if the result is called the whole list, and a list can outgrow it."""
    if budget.rounds is None or not (promises_all(pager.flow, pager.loop) or is_totalled(pager) or is_exported(pager)):
        return False
    if paging.says("searches", pager.page.url) and pager.page.parameters.all(paging.words("orders")):
        return False  # The top of a ranking is what is wanted.
    entries = budget.rounds * (pager.page.cap or _USUAL_PAGE)
    if paging.says("one-change", pager.page.url):
        return entries < _AMPLE_FOR_ONE_CHANGE
    can_be_raised = any(one.detail == "parameter" for one in upstream(budget.limit))
    return entries < (_AMPLE if can_be_raised else _AMPLE_IF_FIXED)
