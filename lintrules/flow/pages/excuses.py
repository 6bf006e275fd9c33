"""Reasons to think that nobody is misled by a list that ends early."""

from __future__ import annotations

import re

from lintrules.ir.graph import Flow, Loop, Placed, Region, Scope
from lintrules.knowledge import paging

_DEFINITION = r"(?m)^[ \t]*(?:function[ \t]+)?([\w:-]+)[ \t]*(?:\(\)|\{)"
_COMMENT_REACH = 8
"""A loop's variables are set up between it and the comment that introduces it."""


def is_never_run(flow: Flow, placed: Placed) -> bool:
    """It is in a function that a script holds, as part of a pasted library, and never names again."""
    function = _uncalled_around(placed)
    file = placed.source.file
    if function is None or function.language != "shell" or function.source.file is not flow.fragment.text.file:
        return False
    run = {one.name for one in flow.functions if one.called and _uncalled_around(one) is None}
    is_script = not run.isdisjoint(re.findall(_DEFINITION, file.content))
    mention = rf"(?m)^(?![ \t]*(?:#|function\b)).*(?<![\w/-]){re.escape(function.name)}(?![\w:-]|[ \t]*\(\))"
    return is_script and re.search(mention, file.content) is None


def _uncalled_around(placed: Placed) -> Region | None:
    return next((one for one in placed.region.outward() if one.scope is Scope.FUNCTION and not one.called), None)


def is_best_effort(flow: Flow, loop: Loop) -> bool:
    """A comment on the loop, in it or in the `try` round it says that a part of the list will do."""
    comments = [comment for comment in flow.comments if paging.says("best-effort", comment.text)]
    if not comments:
        return False
    tried = loop.region.branch if loop.region.scope is Scope.TRY else None
    here = (tried or loop).span
    last_line = here.line + here.source.count("\n")
    return any(
        (comment.extent or comment.span).overlaps(here)
        or (not comment.is_docstring and here.line - _COMMENT_REACH <= comment.span.line <= last_line)
        for comment in comments
        if comment.span.file is here.file
    )
