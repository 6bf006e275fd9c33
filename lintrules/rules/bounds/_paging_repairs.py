"""The repairs that the paging rules advise. None may end at another cap without a word."""

from __future__ import annotations

from lintrules.flow.pages.page import Page
from lintrules.flow.pages.reading import Claim, Kind


def one_page_repair(page: Page, claim: Claim) -> str:
    is_count = claim.kind is Kind.COUNT and claim.trail.search is None
    if is_count and (advice := count_repair(page, in_jq=claim.place.language == "jq")):
        return advice
    source, ceiling = page.source, page.possible_ceiling("list")
    if ceiling and page.is_whole:
        return ceiling.repair or f"fail when {ceiling.size:,} come back, or split the request into narrower ones"
    if ceiling and page.client == "gh" and page.address is None and not page.is_graphql:
        return f"set `--limit {ceiling.size}`, the most that this can give, and fail if that many come back"
    if page.step is None and source.total:
        return f"fail when `{source.total}` is more than the number of {source.noun} in hand"
    return with_ceiling(page, _fetch_the_rest(page))


def _fetch_the_rest(page: Page) -> str:
    if page.client == "aws":
        return "drop `--no-paginate` and the size flag, and use `--output json`: the CLI then merges every page"
    if page.client in ("gh", "glab") and page.is_graphql:
        cursor = "take `$endCursor`, pass it as `after` and ask for `pageInfo { hasNextPage endCursor }`"
        return f"{cursor}; then {joining_advice(page)}"
    if page.client in ("gh", "glab") and page.address is not None and page.source.size_parameters:
        return joining_advice(page)
    return page.source.repair


def count_repair(page: Page, *, in_jq: bool) -> str:
    """Where the source keeps the true count. Empty if it keeps none."""
    source, ceiling = page.source, page.possible_ceiling("list")
    advice = (ceiling and ceiling.count_repair) or source.count_repair
    if not advice and not source.total:
        return ""
    total = source.total
    if not advice and in_jq and not page.is_whole:
        advice = f'read .{total}, or print both: "\\(.{source.lists[0]} | length) of \\(.{total})"'
    advice = advice or f"read `{total}`, or report both numbers"
    if page.fetches_all or page.pager:
        advice = f"make one request, with no paging, and {advice}"
    return with_ceiling_of_total(page, advice)


def with_ceiling(page: Page, advice: str) -> str:
    """For advice that leads to fetching every page."""
    ceiling = page.possible_ceiling("list")
    if ceiling is None:
        return advice
    guard = ceiling.repair or "fail when that many come back"
    return f"{advice}. The whole list stops at {ceiling.size:,}, so {guard}"


def with_ceiling_of_total(page: Page, advice: str) -> str:
    ceiling = page.possible_ceiling("total")
    if ceiling is None:
        return advice
    return f'{advice}. That count can stop at {ceiling.size:,}, so fail there, or say "at least"'


def joining_filter(page: Page) -> str:
    """The jq that makes one list of an array of pages."""
    listed = page.source.lists[0]
    if page.is_graphql:
        return f"[.[].data. ... {listed.removeprefix('**')}[]]"
    return f"[.[].{listed}[]]" if listed and not page.is_unknown_api else "add"


def joining_advice(page: Page) -> str:
    """`--paginate` alone would run the filter once for each page."""
    if page.client == "glab":
        return f"use `--paginate`, and join the pages first: `| jq -s '{joining_filter(page)} | ...'`"
    return f"use `--paginate --slurp` with no `--jq`, and join the pages first: `| jq '{joining_filter(page)} | ...'`"
