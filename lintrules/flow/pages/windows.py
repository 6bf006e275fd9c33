"""Tells a page that is taken on purpose from one that is mistaken for the list.

Whoever writes a limit has judged it to be enough, and whoever reads the front of a history mostly wants what is recent.
A request that is out of sight may hold a limit too.
These are usually right, so the code has to show that what lies beyond the page matters.
"""

from __future__ import annotations

from lintrules.analysis.effects import kind_of
from lintrules.analysis.uses import Role, as_data, downstream
from lintrules.flow.pages.labels import labels_on, promises_all
from lintrules.flow.pages.page import Page
from lintrules.flow.pages.reading import Claim, Kind
from lintrules.flow.pages.trust import Trust, changes_each, is_polled
from lintrules.ir.graph import Effect, Flow
from lintrules.knowledge import paging


def may_be_meant(flow: Flow, page: Page, trust: Trust, claims: list[Claim]) -> bool:
    if page.limit is not None and _sizes_a_batch(trust, claims):
        return True
    is_history = page.source.history and page.order == "newest" and not changes_each(flow, trust)
    may_be_limited = page.limit is not None or page.step is None
    return (may_be_limited or is_history) and not _needs_the_rest(flow, page, trust)


def _sizes_a_batch(trust: Trust, claims: list[Claim]) -> bool:
    """The count is printed, and then the entries are put to use: it tells how much work lies ahead."""
    if trust.claim.kind is not Kind.COUNT or trust.role is not Role.PRINTED:
        return False
    later = {claim.kind for claim in claims if claim.place.order > trust.step.order}
    labels = labels_on(downstream(trust.claim.result, as_data)) if trust.claim.result else ()
    is_progress = any(paging.says("progress", label) and not paging.says("defects", label) for label in labels)
    return Kind.SWEEP in later or (is_progress and bool(later - {Kind.COUNT}))


def _needs_the_rest(flow: Flow, page: Page, trust: Trust) -> bool:
    if trust.unreachable is not None or page.filters_late:
        return True
    if page.limit is not None and not page.limit.is_written:
        return _is_figure(trust) and trust.claim.trail.search is None and not page.has_window
    return (
        _is_figure(trust)
        or page.has_window
        or _is_gate(page, trust)
        or _loses_what_is_wanted(flow, page, trust)
        or (page.source.grows and page.order != "newest")
        or (page.step is not None and promises_all(flow, page.step))
    )


def _is_figure(trust: Trust) -> bool:
    """A count or a sum is stated, and its reader cannot see the limit."""
    claim = trust.claim
    is_search = claim.result is not None and claim.result.name in ("any", "max")
    return claim.kind in (Kind.COUNT, Kind.REDUCE) and trust.role is not Role.VERDICT and not is_search


def _is_gate(page: Page, trust: Trust) -> bool:
    """One entry out of sight is enough to make an all-clear false. A lookup by name gives no all-clear."""
    if trust.claim.kind is Kind.MATCH and trust.claim.place.language == "python":
        return False
    result = trust.claim.result
    is_all = result is not None and trust.claim.kind is Kind.REDUCE and result.name == "all"
    return is_all or (trust.role is Role.VERDICT and paging.says("blockers", page.source.noun))


def _loses_what_is_wanted(flow: Flow, page: Page, trust: Trust) -> bool:
    """The new entries of an oldest-first list, or the old ones that a clean-up is after."""
    kind, step = trust.claim.kind, trust.step
    if page.order == "oldest":
        return kind in (Kind.LAST, Kind.TOP, Kind.SWEEP) or is_polled(flow, page)
    is_clean_up = kind is Kind.SWEEP and isinstance(step, Effect) and kind_of(flow, step) == "destroy"
    return page.order == "newest" and (is_clean_up or kind is Kind.LAST)
