"""The fault that dropped-bound finds in a page."""

from __future__ import annotations

from functools import partial

from lintrules.analysis.uses import Role
from lintrules.flow.pages import pages_in, witness
from lintrules.flow.pages.bound import (
    bound_roles,
    is_drained,
    is_page_full_tested,
    is_resumed,
    is_size_checked_first,
)
from lintrules.flow.pages.excuses import is_never_run
from lintrules.flow.pages.growth import is_likely_short
from lintrules.flow.pages.labels import is_audit, is_in_test, is_limit_assumed, is_limit_quoted
from lintrules.flow.pages.page import Page
from lintrules.flow.pages.reading import Kind, read
from lintrules.flow.pages.trust import Trust, is_stated_population, trusts
from lintrules.flow.pages.windows import may_be_meant
from lintrules.ir.graph import Flow, Loop, Op
from lintrules.rules.bounds._marks import capacity, first_line, request_span, resting
from lintrules.rules.bounds._one_page_wording import dropped, message
from lintrules.rules.bounds._paging_repairs import one_page_repair
from lintrules.rules.rule import Fault, Mark
from lintrules.text import Span


def misplaced_trust(flow: Flow, page: Page) -> Trust | None:
    """The plainest thing that rests on the page, if nothing makes up for the pages after it."""
    reached, claims = read(flow, page)
    found = [trust for claim in claims for trust in trusts(flow, page, claim)]
    if page.is_whole:
        found = [trust for trust in found if _is_about_the_whole(page, trust)]
    if any(is_in_test(trust.step) for trust in found) and is_audit(page):
        found = [trust._replace(weak=True) if is_in_test(trust.step) else trust for trust in found]
    else:
        found = [trust for trust in found if not is_in_test(trust.step)]
    if not found or is_page_full_tested(page, claims) or is_size_checked_first(flow, page) or is_resumed(flow, page):
        return None
    heeded = bound_roles(flow, page)
    if heeded - {Role.PRINTED} or (not page.is_whole and is_drained(flow, page, pages_in(flow))):
        return None
    if heeded:  # A total that is only printed stands beside a printed count, but changes no verdict.
        found = [trust for trust in found if trust.role in (Role.VERDICT, Role.SWEEP)]
    found = [trust._replace(weak=True) if may_be_meant(flow, page, trust, claims) else trust for trust in found]
    held = [value for value, trail in reached if trail.item is None]
    found.sort(key=lambda trust: (trust.weak, trust.claim.kind.value, trust.role.value))
    return next((trust for trust in found if not is_stated_population(flow, page, trust, held)), None)


def _is_about_the_whole(page: Page, trust: Trust) -> bool:
    """A count or a search of every page. What the paging loop itself decides is about one."""
    claim = trust.claim
    is_in_loop = page.pager is not None and (trust.step is page.pager or page.pager.arms[0].holds(trust.step))
    is_answer = claim.kind not in (Kind.SWEEP, Kind.WHOLE) and (claim.kind is not Kind.COUNT or not trust.weak)
    return is_answer and not is_in_loop


def fault(flow: Flow, page: Page, trust: Trust) -> Fault:
    claim = trust.claim
    reducer = Mark(first_line(claim.place.span), dropped(page, claim))
    request = request_span(flow, page)
    marks = [reducer]
    if request is not None and _is_lost_in_request(page, trust) and request.file is flow.fragment.text.file:
        marks = [Mark(request, capacity(page)), *([] if request == reducer.span else [reducer])]
    elif request is not None:
        marks.append(Mark(_head(page, request) if request.overlaps(reducer.span) else request, capacity(page)))
    result = None if page.is_whole else claim.result
    return Fault(
        at=marks[0],
        message=message(page, trust),
        help=one_page_repair(page, claim),
        related=(*marks[1:], *resting(trust.step, trust.role, [mark.span for mark in marks])),
        strict=trust.weak or _is_excused(flow, page, trust),
        witness=partial(witness.one_page, page, result) if result and result.op in (Op.COUNT, Op.REDUCE) else None,
    )


def _is_excused(flow: Flow, page: Page, trust: Trust) -> bool:
    result = trust.claim.result
    if result is not None and trust.role is Role.PRINTED and is_limit_quoted(page, result):
        return True
    if page.is_whole and trust.unreachable is None and (trust.claim.kind is not Kind.COUNT or trust.claim.trail.search):
        return True
    if trust.unreachable is not None and page.ceiling is not None and page.cap == page.ceiling.size:
        return is_never_run(flow, trust.claim.place)  # The code expects more than the source can give.
    is_short = page.seldom_overflows or is_likely_short(page) or is_limit_assumed(flow, page)
    return is_short or is_never_run(flow, trust.claim.place)


def _head(page: Page, request: Span) -> Span:
    """The part of a request that names the list."""
    if page.address is not None and page.address.span.overlaps(request) and not page.is_graphql:
        return page.address.span
    return request._replace(end=request.start + len(request.source.partition(" -")[0]))


def _is_lost_in_request(page: Page, trust: Trust) -> bool:
    """With no one reducer to blame, or a limit that was chosen far from it, the request is what must change."""
    claim = trust.claim
    if claim.kind not in (Kind.COUNT, Kind.REDUCE, Kind.LAST, Kind.TOP) or isinstance(claim.place, Loop):
        return True
    return page.limit is not None and page.step is not None and not page.step.span.overlaps(claim.place.span)
