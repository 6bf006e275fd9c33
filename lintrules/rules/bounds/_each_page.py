"""The fault that per-page-reducer finds in a command that fetches every page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from lintrules.analysis.uses import Use
from lintrules.findings import Edit, Fix, Location
from lintrules.flow.pages import witness
from lintrules.flow.pages.growth import is_likely_short
from lintrules.flow.pages.jmespath import is_one_count
from lintrules.flow.pages.page import Page
from lintrules.flow.pages.pieces import Piece, Split, is_merged, pieces, uses_apart
from lintrules.flow.pages.reading import prints_text
from lintrules.flow.pages.trail import Trail
from lintrules.ir.commands import Command
from lintrules.ir.graph import Op
from lintrules.rules.bounds._marks import resting
from lintrules.rules.bounds._paging_repairs import (
    count_repair,
    joining_advice,
    joining_filter,
    with_ceiling,
    with_ceiling_of_total,
)
from lintrules.rules.rule import Fault, Mark
from lintrules.text import Span

_APART = "each page of {} is summed up by itself, so there are as many answers as pages"
_LABELS = {"pages": "this is the number of pages", "first-page": "this sees only the first page"}
_MESSAGES = {
    "length": "each page of {} is counted by itself, so there are as many counts as pages",
    "count": "each page of {} is counted by itself, so there are as many counts as pages",
    "first": "this takes the first of each page of {}, so there are as many answers as pages",
    "last": "this takes the last of each page of {}, so there are as many answers as pages",
    "pages": "this counts the pages of {}, not what is on them",
    "first-page": "only the first of the pages of {} is summed up",
    "total": "every page of {} repeats the total, so this gives it several times over",
    "array": "each page of {} becomes an array of its own, so several are published as one value",
}


def faults(page: Page) -> Iterator[Fault]:
    command = page.step
    assert isinstance(command, Command)
    for piece, span in _query(page, command) if page.client == "aws" else _filters(page, command):
        if use := min(uses_apart(piece), key=lambda use: use.role.value, default=None):
            yield _fault(page, command, piece, span, use)


def _query(page: Page, command: Command) -> Iterator[tuple[Piece, Span]]:
    written, query = command.options.get("--query"), page.query
    if written is None or query is None or not query.reducer or not prints_text(page):
        return
    if query.reducer == "first" and page.source.whole and page.parameters.get("--page-size") is None:
        return
    span = written.embedded().text.span(query.start, query.end) if query.end <= len(written.text) else command.span
    yield Piece(query.reducer, command.reply, Trail(()), Split.INPUTS), span


def _filters(page: Page, command: Command) -> Iterator[tuple[Piece, Span]]:
    template = command.options.get("--template", "-t")
    if template is None:
        yield from ((piece, piece.result.span) for piece in pieces(page))
    elif "range" not in template.text and (counted := re.search(r"\{\{-?\s*len\s+\.\w*\s*-?\}\}", template.text)):
        yield Piece("count", command.reply, Trail(()), Split.INPUTS), template.embedded().text.span(*counted.span())


def _fault(page: Page, command: Command, piece: Piece, span: Span, use: Use) -> Fault:
    flag = "--output" if page.client == "aws" else "--paginate"
    words = zip(command.arguments, command.argv, strict=True)
    fetch = next((word.span for word, text in words if text.startswith(flag)), command.span)
    is_unique = piece.name == "first" and piece.trail.search is not None and _drops_null(use)
    shown = partial(witness.many_pages, page, piece.result, wrapped=piece.split is not Split.INPUTS)
    return Fault(
        at=Mark(span, _LABELS.get(piece.name, "this runs once for each page")),
        message=_MESSAGES.get(piece.name, _APART).format(page.source.noun),
        help=_repair(page, piece),
        related=(Mark(fetch, "the pages are not joined"), *resting(use.step, use.role, [span, fetch])),
        strict=is_unique or not _may_have_more_pages(page),
        fix=_print_json(page, command) if page.client == "aws" else None,
        subject=command.span.through(span) if command.pipeline or command.span.overlaps(span) else span,
        witness=shown if _is_shown_truly(page, command, piece) else None,
    )


def _may_have_more_pages(page: Page) -> bool:
    """Most AWS lists are of a few things under a quota, so there it takes a reason to expect a second page."""
    source = page.source
    if source.few or source.whole or is_likely_short(page):
        return False
    return page.client != "aws" or bool(source.grows or source.size or source.filters_late)


def _print_json(page: Page, command: Command) -> Fix | None:
    """A count reads the same as JSON and as text. Both flags must be this command's own, and shared with no other."""
    outputs, queries = command.options.all("--output"), command.options.all("--query")
    if len(outputs) != 1 or len(queries) != 1 or page.ceiling or not is_one_count(queries[0].text):
        return None
    output, query = (argument.embedded().text.span() for argument in (*outputs, *queries))
    if output.source != "text" or not (output.overlaps(command.span) and query.overlaps(command.span)):
        return None
    return Fix("use --output json", (Edit(Location.of(output), "json"),), safe=False)


def _drops_null(use: Use) -> bool:
    return any(value.op in (Op.FALLBACK, Op.FILTER) and value.language == "jq" for value in use.path[1:])


def _is_shown_truly(page: Page, command: Command, piece: Piece) -> bool:
    """How many arrays `jq -s` gets from gh depends on gh's version, and `inputs` needs a real stream."""
    return not is_merged(page) and (piece.split is not Split.ITEMS or command.options.has("--slurp"))


def _repair(page: Page, piece: Piece) -> str:
    if piece.name == "total":
        return with_ceiling_of_total(page, "drop `--paginate`: the first page already has the total")
    is_count = piece.name in ("length", "count", "pages") and piece.trail.search is None
    if is_count and page.possible_ceiling("list") and (advice := count_repair(page, in_jq=False)):
        return advice
    return with_ceiling(page, _join(page, piece))


def _join(page: Page, piece: Piece) -> str:
    if page.client == "aws":
        return "use `--output json`, which merges the pages before `--query` runs; add `| jq -r .` for bare text"
    if piece.result.language == "python":
        return "add up the lengths of the pages"
    if piece.split is not Split.INPUTS:
        return f"join the pages first: `{joining_filter(page)} | ...`"
    return joining_advice(page)
