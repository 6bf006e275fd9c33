"""The jq syntax tree. `start` and `end` are offsets into the parsed string.

Whatever can run on without brackets (pipes, sums, paths, `elif`) is a flat list, so a tree is only as deep as its
source is nested. Names may hold HOLE characters.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields

from lintrules.syntax.errors import ParseError


@dataclass(slots=True, eq=False)
class Node:
    start: int
    end: int


class Identity(Node):
    """`.`"""


class Hole(Node):
    """A term that holds HOLE characters: one alone, or a number or function name that has one in it."""


@dataclass(slots=True, eq=False)
class Literal(Node):
    """A number, `true`, `false`, `null`, or a string with no interpolation and no hole."""

    value: str | int | float | bool | None


@dataclass(slots=True, eq=False)
class String(Node):
    """`"a\\(.b)"`. `format` is a prefix such as `@uri`, or empty."""

    parts: list[Node]
    format: str = ""


@dataclass(slots=True, eq=False)
class Variable(Node):
    """`name` has no `$`."""

    name: str


@dataclass(slots=True, eq=False)
class Call(Node):
    """`f` or `f(a; b)`. Formats such as `@csv`, and `..`, are calls by those names."""

    name: str
    arguments: list[Node]

    @property
    def signature(self) -> str:
        return f"{self.name}/{len(self.arguments)}"


@dataclass(slots=True, eq=False)
class Index(Node):
    """The step `.a`, `."a"` or `[key]`."""

    key: Node


@dataclass(slots=True, eq=False)
class Slice(Node):
    """The step `[low:high]`."""

    low: Node | None
    high: Node | None


class Iterate(Node):
    """The step `[]`."""


class Suppress(Node):
    """The step `?`."""


@dataclass(slots=True, eq=False)
class Path(Node):
    """A term and the steps after it. In `.a` the target is an Identity of no width."""

    target: Node
    steps: list[Index | Slice | Iterate | Suppress]


@dataclass(slots=True, eq=False)
class Array(Node):
    body: Node | None


@dataclass(slots=True, eq=False)
class Object(Node):
    """Short entries are spelled out: `{a}` has the key `"a"` and the value `.a`."""

    entries: list[tuple[Node, Node]]


@dataclass(slots=True, eq=False)
class Negate(Node):
    operand: Node


@dataclass(slots=True, eq=False)
class Operation(Node):
    """Operands joined by operators of one precedence, assignments included. There is one operator fewer."""

    operands: list[Node]
    operators: list[str]


@dataclass(slots=True, eq=False)
class Comma(Node):
    items: list[Node]


@dataclass(slots=True, eq=False)
class Pipe(Node):
    """A Bind, Definition or Label among the stages passes its input on, and holds for the stages after it."""

    stages: list[Node]


@dataclass(slots=True, eq=False)
class Destructure(Node):
    """An array or object pattern, as pairs of a key or position and a pattern. The simplest pattern is a Variable."""

    entries: list[tuple[Node, Pattern]]


Pattern = Variable | Destructure


@dataclass(slots=True, eq=False)
class Bind(Node):
    """`source as $x`. Several patterns are alternatives, joined by `?//`."""

    source: Node
    patterns: list[Pattern]


@dataclass(slots=True, eq=False)
class Definition(Node):
    """A parameter that takes a value keeps its `$`."""

    name: str
    parameters: list[str]
    body: Node

    @property
    def signature(self) -> str:
        return f"{self.name}/{len(self.parameters)}"


@dataclass(slots=True, eq=False)
class Label(Node):
    name: str


@dataclass(slots=True, eq=False)
class Break(Node):
    name: str


@dataclass(slots=True, eq=False)
class If(Node):
    """`branches` has a condition and a body for the `if` and for each `elif`."""

    branches: list[tuple[Node, Node]]
    otherwise: Node | None


@dataclass(slots=True, eq=False)
class Try(Node):
    body: Node
    handler: Node | None


@dataclass(slots=True, eq=False)
class Fold(Node):
    """`reduce` or `foreach`. Only the second can have an `extract`."""

    keyword: str
    bind: Bind
    initial: Node
    update: Node
    extract: Node | None


class Import(Node):
    """An `import` or `include` directive."""


class Comment(Node):
    """From the `#` to the end of its line."""


@dataclass(slots=True, eq=False)
class Program:
    """`body` is None if there is an error. A library, which has only definitions, ends in an Identity of no width."""

    body: Node | None
    imports: list[Import]
    comments: list[Comment]
    errors: list[ParseError]


def walk(root: Node) -> Iterator[Node]:
    """`root` and all that is below it, parents first."""
    pending: list[object] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending.extend(getattr(item, field.name) for field in reversed(fields(item)))
        elif isinstance(item, list | tuple):
            pending.extend(reversed(item))
