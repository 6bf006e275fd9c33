"""What the names and comments around a piece of code say about it: is it a check, and is it meant to be lenient?"""

from __future__ import annotations

import os
import re

from lintrules.ir.graph import Comment, Flow, Placed, Scope
from lintrules.knowledge.failures import speaks_of
from lintrules.knowledge.phrases import sounds_like
from lintrules.text import Span

_LINES_ABOVE = 3
_SENTENCE = r"^(?!\s*(?:TODO|FIXME|XXX)\b).*?\b[^\W\d]+,? [^\W\d]+,? [^\W\d]+\b"
"""Three words in a row, which a directive to a tool does not have. A note of work to do excuses nothing."""
_PROSE = r"""#.*|"[^"]*"|'[^']*'|\becho .*"""


def function_name(placed: Placed) -> str:
    function = placed.region.nearest(Scope.FUNCTION)
    return "" if function is None else function.name


def is_check_file(flow: Flow) -> bool:
    """The script, or the step or target, is named as a check."""
    fragment = flow.fragment
    return speaks_of("check", fragment.label or os.path.basename(fragment.text.file.path))


def is_declared_advisory(flow: Flow, span: Span) -> bool:
    """The host, the step's name, a message at `span`, a comment near it or a docstring around it says so."""
    fragment, file = flow.fragment, span.file
    first, last = max(1, span.line - _LINES_ABOVE), file.position(span.end)[0]
    texts = [fragment.label, *(comment.content for comment in fragment.comments)]
    texts += (said for number in range(first, last + 1) for said in re.findall(_PROSE, file.line(number)))
    if fragment.advisory or any(sounds_like("advisory", text) for text in texts):
        return True
    declarations = (comment for comment in flow.comments if sounds_like("advisory", comment.text))
    return any(
        (comment.extent is None or comment.extent.overlaps(span)) if comment.is_docstring else _covers(comment, span)
        for comment in declarations
    )


def is_explained(flow: Flow, span: Span) -> bool:
    """A comment on these lines says something in words, so the code there is somebody's considered choice."""
    lines = range(span.line, span.file.position(span.end)[0] + 1)
    remarks = (one for one in flow.comments if not one.is_docstring and re.search(_SENTENCE, one.text))
    return any(one.span.file is span.file and one.span.line in lines for one in remarks)


def _covers(comment: Comment, span: Span) -> bool:
    """It stands at the head of the file, or above a statement that holds `span`."""
    before = span.file.content[: comment.span.start].split("\n")
    is_heading = comment.span.file is span.file and all(line.lstrip()[:1] in ("#", "") for line in before)
    return is_heading or (comment.extent is not None and comment.extent.overlaps(span))
