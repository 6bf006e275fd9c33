"""A YAML tree that can be asked for anything: what is absent, or of another type, reads as empty."""

from __future__ import annotations

from lintrules.hosts.yaml.scalars import mapped_scalar
from lintrules.text import SourceFile, Span, Text


class Node:
    """A scalar has a `string`, a sequence `items`, a mapping `fields`. An alias is the very node that it names."""

    __slots__ = ("end", "fields", "file", "items", "key", "start", "string", "style", "tag")

    def __init__(self, file: SourceFile, start: int, end: int, string: str = "", style: str = "") -> None:
        self.file = file
        self.start = start
        self.end = end
        self.string = string
        self.style = style
        """A scalar's quote or block indicator; `[` for a collection in brackets or braces."""
        self.items: list[Node] = []
        self.fields: dict[str, Node] = {}
        self.key: Node | None = None
        """The key that this value was written under."""
        self.tag: str | None = None

    def __getitem__(self, key: str) -> Node:
        return self.fields.get(key, ABSENT)

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def __bool__(self) -> bool:
        return bool(self.string or self.items or self.fields)

    @property
    def is_true(self) -> bool:
        return self.string.lower() in ("true", "yes", "on")

    @property
    def span(self) -> Span:
        return Span(self.file, self.start, self.end)

    @property
    def text(self) -> Text:
        if not self.string:
            return self.file.text.slice(self.start, self.start)
        return Text(self.string, self.file, lambda: mapped_scalar(self.span, self.style, self.string))

    def listed(self) -> list[Node]:
        """The items, where a single value may stand for a list of one."""
        return self.items or ([self] if self else [])

    def descendants(self) -> list[Node]:
        """This node and all below it in the order written, each once however many aliases lead to it."""
        seen: dict[Node, None] = {}
        pending = [self]
        while pending:
            node = pending.pop()
            if node not in seen:
                seen[node] = None
                pending.extend(reversed(node.items or node.fields.values()))
        return list(seen)

    def strings(self) -> list[str]:
        return [node.string for node in self.descendants() if node.string]


ABSENT = Node(SourceFile("", ""), 0, 0)
