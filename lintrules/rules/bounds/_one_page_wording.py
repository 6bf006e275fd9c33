"""What dropped-bound says."""

from __future__ import annotations

from lintrules.flow.pages.page import Page
from lintrules.flow.pages.reading import Claim, Kind
from lintrules.flow.pages.trust import Trust
from lintrules.rules.bounds._marks import at_most

_MESSAGES = {
    Kind.COUNT: "one page of {} is counted as if it were all of them",
    Kind.REDUCE: "one page of {} is summed up as if it were all of them",
    Kind.LAST: "the last of one page of {} is taken for the last of them all",
    Kind.TOP: "one page of {} is ranked as if it were all of them",
    Kind.ABSENCE: "only one page of {} is searched, so one on a later page reads as absent",
    Kind.MATCH: "only one page of {} is searched, so one on a later page reads as absent",
    Kind.EMPTINESS: "the filter runs after the page of {} is cut, so a match further on reads as none",
    Kind.SWEEP: "only one page of {} is worked through, and the rest are left out without a word",
    Kind.WHOLE: "one page of {} is handed on as if it were the whole list",
}
_OF_REDUCER = {
    "any": "only one page of {} is searched, so one on a later page reads as absent",
    "all": "one page of {} is checked, and the answer is given for all of them",
    "max": "the greatest of one page of {} is taken for the greatest of them all",
    "min": "the least of one page of {} is taken for the least of them all",
}


def message(page: Page, trust: Trust) -> str:
    claim, noun = trust.claim, page.source.noun
    if page.source.saturates:
        return f"this total stops counting at {page.cap:,}, and the flag that says so is dropped"
    if page.ceiling is not None and page.cap == page.ceiling.size and (page.is_whole or page.limit is not None):
        outcome = f"can never reach {trust.unreachable.needs}" if trust.unreachable else "misses the rest"
        return f"however many are asked for, only {page.cap:,} {noun} come, so this {outcome}"
    if trust.unreachable is not None and page.cap:
        needs = trust.unreachable.needs
        return f"one page holds {page.cap} {noun} {at_most(page)}, so its count can never reach {needs}"
    reducer = claim.result.name if claim.result is not None and claim.kind is Kind.REDUCE else ""
    return _OF_REDUCER.get(reducer, _MESSAGES[claim.kind]).format(noun)


def dropped(page: Page, claim: Claim) -> str:
    source = page.source
    if page.is_whole:
        return "this sees only those"
    if claim.result is None or claim.trail.search or claim.kind is not Kind.COUNT:
        return "this sees only that page"
    bound = source.total or ("" if page.is_unknown_api else next(iter(source.bounds), ""))
    return f"{bound} is dropped here" if bound and page.client != "aws" else "this sees only that page"
