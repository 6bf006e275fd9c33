"""What the words around a measurement say that it covers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from lintrules.analysis.uses import Role, as_data, uses
from lintrules.flow.pages.page import Page
from lintrules.ir.graph import Flow, Op, Placed, Scope, Value
from lintrules.ir.values import text_of
from lintrules.knowledge import paging
from lintrules.text import HOLE

_COMMENT_REACH = 3
"""How many lines above a request a comment still speaks of it."""
_TEST_DEPTH = 3
"""A folder of tests any further up may only be where the project is checked out."""


def spoken(name: str) -> str:
    """`last20Runs` as `last 20 Runs`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+[a-z]?\b|\d+", name))


def labels_on(path: Iterable[Value]) -> Iterator[str]:
    """The messages that a value is put in, and the keys it is put under."""
    previous = None
    for value in path:
        if value.op is Op.TEXT:
            yield text_of(value).replace(HOLE, "#").replace("_", " ")
        elif value.op is Op.RECORD and previous in value.inputs:
            yield spoken(value.keys[value.inputs.index(previous)] or "")
        previous = value


def function_names(placed: Placed) -> Iterator[str]:
    return (
        spoken(region.name.rpartition(".")[2]) for region in placed.region.outward() if region.scope is Scope.FUNCTION
    )


def is_in_test(placed: Placed) -> bool:
    """A test knows how much data it has put there."""
    if placed.language != "python":
        return False
    file = placed.source.file
    is_test_module = os.path.basename(file.path).startswith("test_") and "def test_" in file.content
    return is_test_module or any(name.startswith("test") for name in function_names(placed))


def supports_tests(placed: Placed) -> bool:
    """Fixtures and helpers mostly read what their tests have put there."""
    last_parts = placed.source.file.path.replace(os.sep, "/").split("/")[-_TEST_DEPTH:]
    return placed.language == "python" and paging.says("test-support", "/".join(last_parts))


def is_audit(page: Page) -> bool:
    """The file reads a real AWS account and puts nothing there, so even its tests cannot know how much there is."""
    code = page.replies[0].source.file.content
    return page.source.name == "AWS" and "boto3.client(" in code and not paging.says("arranges", code)


def is_limit_announced(page: Page) -> bool:
    """A message gives the limit, as in `Looking for repositories (limit: $LIMIT)`."""
    values = page.limit.values if page.limit else ()
    prints = (use for value in values for use in uses(value, as_data) if use.role is Role.PRINTED)
    return any(paging.says("announced", label) for use in prints for label in labels_on(use.path))


def is_limit_assumed(flow: Flow, page: Page) -> bool:
    """A comment on the request says that the list fits in its limit."""
    if page.step is None or page.limit is None:
        return False
    here = page.step.span
    return any(
        int(match[3]) == page.cap
        for comment in flow.comments
        if comment.span.file is here.file and -here.source.count("\n") <= here.line - comment.span.line <= 1
        for match in paging.sayings("assumed", comment.text)
    )


def is_limit_quoted(page: Page, result: Value) -> bool:
    """The figure is printed beside the number of the newest that it covers, in whatever language."""
    if page.limit is None or page.order != "newest":
        return False
    prints = (use for use in uses(result, as_data) if use.role is Role.PRINTED)
    number = rf"(?<![\d.\[;]){page.cap}(?![\d%])"
    return any(re.search(number, label) for use in prints for label in labels_on(use.path))


def states_population(flow: Flow, page: Page, values: Iterable[Value], messages: Iterable[str]) -> bool:
    """The code says that it means the last so many, or a sample."""
    labels = [*messages, *(spoken(name) for value in values for name in value.names), flow.fragment.label]
    if page.step is not None:
        labels += function_names(page.step)
    if page.limit is not None:
        labels += (spoken(name) for value in page.limit.values for name in (value.name, *value.names))
    if any(_states(page, label) for label in labels):
        return True
    return (
        page.step is not None
        and page.limit is not None
        and any(_states(page, text) for text in _comments(flow, page.step, "stated", "recent"))
    )


def promises_all(flow: Flow, placed: Placed) -> bool:
    """Its function is named for the whole list, or a comment on it says that it gets the whole list."""
    is_named = any(paging.says("exports", name) for name in function_names(placed))
    return is_named or any(_comments(flow, placed, "every"))


def _states(page: Page, label: str) -> bool:
    newest = page.order == "newest" or page.step is None
    if newest and not page.has_window and paging.says("recent", label):
        return True
    numbers = [next(filter(None, match.groups()), None) for match in paging.sayings("stated", label)]
    is_chosen = newest or page.limit is not None
    return any(int(number) == page.cap if number and page.cap else is_chosen for number in numbers)


def _comments(flow: Flow, placed: Placed, *words: str) -> Iterator[str]:
    for comment in flow.comments:
        if any(paging.says(name, comment.text) for name in words):
            here, said = placed.span, comment.span
            speaks_of_it = (
                (comment.extent or said).overlaps(here)
                if comment.is_docstring
                else 0 <= here.line - said.line <= _COMMENT_REACH
            )
            if said.file is here.file and speaks_of_it:
                yield comment.text
