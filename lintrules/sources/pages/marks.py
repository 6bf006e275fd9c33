"""How the paging rules point at a page."""

from __future__ import annotations

import re

from lintrules.analysis.hazard import Mark
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Flow, Op, Placed, Value
from lintrules.ir.values import likely_text, upstream
from lintrules.sources.pages.page import Page
from lintrules.text import Span


def request_span(flow: Flow, page: Page) -> Span | None:
    """The request or, if a wrapper makes it, the call that says what to ask for."""
    if page.step is None:
        return None
    place: Placed = page.step
    naming = _naming(page)
    steps: list[Call | Command] = [*flow.calls, *flow.commands]
    callers = {step.function: step for step in steps if step.function}
    for caller in filter(None, map(callers.get, page.step.region.outward())):
        given = [*caller.arguments, *(caller.keywords.values() if isinstance(caller, Call) else ())]
        texts = (str(one.constant) for value in given for one in upstream(value, _is_put_together))
        if not naming or not any(naming in re.findall(r"\w+", text) for text in texts):
            break
        place = caller
    return place.span


def _is_put_together(value: Value) -> bool:
    return value.op not in (Op.OUTPUT, Op.CALL)


def _naming(page: Page) -> str:
    """The word that names the list: the connection, the end of the URL's path, or the subcommand."""
    if page.is_graphql:
        return page.source.lists[0].split(".")[1]
    if page.address is None:
        return page.step.argv[1] if isinstance(page.step, Command) else ""
    words = re.findall(r"[A-Za-z_]\w*", likely_text(page.address).partition("?")[0])
    return words[-1] if words else ""


def capacity(page: Page) -> str:
    return f"{page.cap} {page.source.noun} {at_most(page)}" if page.cap else f"one page of {page.source.noun}"


def at_most(page: Page) -> str:
    is_a_setting = page.cap == page.source.site_maximum
    return "at most, unless the site allows more" if is_a_setting else "at most"


def request_marks(flow: Flow, page: Page, beside: Span) -> tuple[Mark, ...]:
    """If the request holds the other mark, only the part of it that names the list is marked."""
    span = request_span(flow, page)
    if span is not None and span.overlaps(beside):
        if page.address is not None and page.address.span.overlaps(span) and not page.is_graphql:
            span = page.address.span
        else:
            span = span._replace(end=span.start + len(span.source.partition(" -")[0]))
    return () if span is None else (Mark(span, capacity(page)),)
