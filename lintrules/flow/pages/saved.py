"""Replies that an earlier step of the same job, or line of the same recipe, saved to a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import copy

from lintrules.flow.pages import PROGRAMS
from lintrules.flow.pages.page import Page
from lintrules.frontends.trace import trace
from lintrules.ir.graph import Act, Flow, Op, Value
from lintrules.ir.values import known_text, plain


def saved_pages(flow: Flow, find: Callable[[Flow], Iterable[Page]]) -> Iterator[Page]:
    """Only where nothing in between names the file, for that may check or rewrite it."""
    job = flow.fragment.job
    readings: dict[str, list[Value]] = {}
    for file in flow.values[Op.FILE] if job else ():
        if len(file.inputs) == 1 and (path := known_text(file.inputs[0])):
            readings.setdefault(path, []).append(file)
    for path, files in readings.items():
        first, *others = [step for step in job if path in step.text.content] or [flow.fragment]
        code = first.text.content
        fetches = first.language == "shell" and code.count(path) == 1 and any(name in code for name in PROGRAMS)
        if fetches and others[:1] == [flow.fragment]:
            earlier = trace(first, flow.project, flow.knowledge, None)
            writes = (one for one in earlier.effects[Act.WRITE] if known_text(one.target) == path)
            written = [plain(write.value) for write in writes if write.value]
            for page in find(earlier):
                if page.replies[0] in written and not page.pager and not page.query:
                    moved = copy(page)
                    moved.replies = files
                    yield moved
