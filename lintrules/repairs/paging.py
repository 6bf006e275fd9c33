"""The repairs that the paging rules advise. None may end at another cap without a word."""

from __future__ import annotations

from lintrules.analysis.hazard import Repair
from lintrules.analysis.readings import Kind, Reading
from lintrules.findings import Edit, Fix, Location
from lintrules.ir.commands import Command
from lintrules.repairs.flags import add_flags
from lintrules.sources.pages.jmespath import is_one_count
from lintrules.sources.pages.page import Page
from lintrules.sources.pages.pieces import Piece, Split


def one_page_repair(page: Page, reading: Reading) -> str:
    is_count = reading.kind is Kind.COUNT and reading.shape.search is None
    if is_count and (advice := count_repair(page, in_jq=reading.place.language == "jq")):
        return advice
    source, ceiling = page.source, page.possible_ceiling("list")
    if ceiling and page.is_whole:
        return ceiling.repair or f"fail when {ceiling.size:,} come back, or split the request into narrower ones"
    if ceiling and page.client.ceiling_repair and page.address is None and not page.is_graphql:
        return page.client.ceiling_repair.format(ceiling.size)
    if page.step is None and source.total:
        return f"fail when `{source.total}` is more than the number of {source.noun} in hand"
    return rest_repair(page)


def ask_for_more(page: Page) -> Fix | None:
    if not isinstance(page.step, Command) or page.fetches_all or page.is_graphql:
        return None
    if page.address is not None:
        return add_flags(page.step, page.client.paging_flag)
    return None if page.limit else add_flags(page.step, page.source.more_flags)


def rest_repair(page: Page) -> str:
    return with_ceiling(page, _fetch_the_rest(page))


def _fetch_the_rest(page: Page) -> str:
    if page.client.repair:
        return page.client.repair
    if page.client.joining_repair and page.is_graphql:
        cursor = "take `$endCursor`, pass it as `after` and ask for `pageInfo { hasNextPage endCursor }`"
        return f"{cursor}; then {_joining_advice(page)}"
    if page.client.joining_repair and page.address is not None and page.source.size_parameters:
        return _joining_advice(page)
    if mask := page.mask_without_token:
        return f"add `{page.source.token}` to `{mask.name}`, and {page.source.repair}"
    return page.source.repair


def each_page_repair(page: Page, piece: Piece) -> Repair:
    if piece.name == "total":
        return Repair(with_ceiling_of_total(page, "drop `--paginate`: the first page already has the total"))
    is_count = piece.name in ("length", "count", "pages") and piece.shape.search is None
    if is_count and page.possible_ceiling("list") and (advice := count_repair(page, in_jq=False)):
        return Repair(advice)
    if piece.split is Split.INPUTS:
        return Repair(with_ceiling(page, _joining_advice(page)), _print_json(page))
    if piece.result.language == "python":
        return Repair(with_ceiling(page, "add up the lengths of the pages"))
    return Repair(with_ceiling(page, f"join the pages first: `{joining_filter(page)} | ...`"))


def _print_json(page: Page) -> Fix | None:
    """A count reads the same as JSON and as text. Both flags must be this command's own, and shared with no other."""
    command = page.step
    if not isinstance(command, Command) or not page.prints_text:
        return None
    outputs, queries = command.options.all("--output"), command.options.all("--query")
    if len(outputs) != 1 or len(queries) != 1 or page.ceiling or not is_one_count(queries[0].text):
        return None
    output, query = (argument.embedded().text.span() for argument in (*outputs, *queries))
    if output.source != "text" or not (output.overlaps(command.span) and query.overlaps(command.span)):
        return None
    return Fix("use --output json", (Edit(Location.of(output), "json"),), safe=False)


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


def _joining_advice(page: Page) -> str:
    """`--paginate` alone would run the filter once for each page."""
    return page.client.joining_repair.format(joining_filter(page))
