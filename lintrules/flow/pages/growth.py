"""Reasons to think that a list never outgrows its first page."""

from __future__ import annotations

from lintrules.flow.pages.labels import supports_tests
from lintrules.flow.pages.page import Page
from lintrules.frontends.http.requests import read_request
from lintrules.ir.commands import Command
from lintrules.ir.graph import Effect
from lintrules.ir.values import upstream
from lintrules.knowledge import paging


def is_likely_short(page: Page) -> bool:
    return supports_tests(page.replies[0]) or _is_a_handful(page) or _has_new_parent(page) or _is_kept_short(page)


def _is_kept_short(page: Page) -> bool:
    """An inbox holds only what is unread, and the jobs of a run or reviews of a change seldom fill the largest page."""
    url = page.url
    if page.source.name != paging.service("github").name:
        return False
    if paging.says("inboxes", url):
        return not page.parameters.all(("all",))
    return paging.says("one-page-at-most", url) and page.cap == page.source.maximum


def _is_a_handful(page: Page) -> bool:
    """One parent's settings, or one DynamoDB partition, which has a megabyte to fill."""
    return page.is_scoped and not page.source.grows and not page.parameters.all(paging.words("tallies"))


def _has_new_parent(page: Page) -> bool:
    """The list belongs to something that the code has just made, like the comments of a new issue."""
    if page.address is None or page.step is None or (listing := read_request(page.step)) is None:
        return False
    steps = {value.step for value in upstream(page.address)}
    return any(_makes_parent(step, listing.url) for step in steps if isinstance(step, Effect))


def _makes_parent(step: Effect, url: str) -> bool:
    if request := read_request(step):
        return request.method == "POST" and url.lstrip("/").startswith(f"{request.url.lstrip('/')}/")
    return isinstance(step, Command) and step.program in ("gh", "glab") and "create" in step.argv[2:3]
