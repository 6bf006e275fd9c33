"""Lists of commands that one shell runs in turn."""

from __future__ import annotations

import re

from lintrules.hosts.yaml.document import Document
from lintrules.hosts.yaml.nodes import Node
from lintrules.text import Text, TextBuilder


def joined(document: Document, items: list[Node]) -> Text:
    """One script. YAML comments become shell comments in their place, so that they stay with their command."""
    first_own = next(item for item in items if item.file is document.file)
    builder = TextBuilder(document.file.text)
    for item in items:
        if item.file is not document.file:
            # Code from another file is checked there; here only its effect on the shell's options matters.
            options = re.findall(r"(?m)^set(?: +[-+]?[a-z]+)+$", item.string)
            builder.put("".join(f"{line}\n" for line in options), first_own.start, first_own.start)
            continue
        text, size = item.text, len(item.string.rstrip("\n"))
        above: list[Text] = []
        beside: list[Text] = []
        for comment in document.comments(item):
            is_beside = comment.span().start >= item.end and "\n" not in item.string
            (beside if is_beside else above).append(comment)
        for comment in above:
            start, end = comment.span()[1:]
            builder.copy(start - 1, end)
            builder.put("\n", end, end)
        builder.copy(0, size, text)
        for comment in beside:
            builder.copy(comment.span().start - 2, comment.span().end)
        builder.put("\n", size, size, text)
    return builder.build()
