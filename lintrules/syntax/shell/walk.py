"""Visit a shell tree without recursion: a long `elif` chain is as deep as it is long."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from lintrules.syntax.shell import nodes as sh

_CHILDREN: dict[type[sh.Node], Callable[[Any], Sequence[sh.Node | None]]] = {
    sh.Parameter: lambda node: (node.index, node.operand),
    sh.Substitution: lambda node: node.body,
    sh.Arithmetic: lambda node: (node.expression,),
    sh.Word: lambda node: node.parts,
    sh.Assignment: lambda node: (node.index, node.value, *(node.items or ())),
    sh.Redirect: lambda node: (node.target, node.body),
    sh.Simple: lambda node: node.assignments + node.words + node.redirects,
    sh.Declaration: lambda node: node.words + node.assignments + node.redirects,
    sh.Group: lambda node: node.body + node.redirects,
    sh.If: lambda node: node.condition + node.then + node.otherwise + node.redirects,
    sh.While: lambda node: node.condition + node.body + node.redirects,
    sh.For: lambda node: (node.items or []) + node.body + node.redirects,
    sh.ArithmeticFor: lambda node: (node.header, *node.body, *node.redirects),
    sh.CaseArm: lambda node: node.patterns + node.body,
    sh.Case: lambda node: (node.subject, *node.arms, *node.redirects),
    sh.Function: lambda node: (node.body, *node.redirects),
    sh.Conditional: lambda node: node.words + node.redirects,
    sh.ArithmeticCommand: lambda node: (node.expression, *node.redirects),
    sh.Pipeline: lambda node: node.stages,
    sh.Statement: lambda node: node.pipelines,
}


def children(node: sh.Node) -> list[sh.Node]:
    """The nodes directly below `node`. A command's redirects come last."""
    below = _CHILDREN.get(type(node))
    return [child for child in below(node) if child is not None] if below else []


def walk(nodes: Iterable[sh.Node]) -> Iterator[sh.Node]:
    """Each of `nodes` and all that is below it, parents first."""
    stack: list[sh.Node | None] = list(nodes)
    stack.reverse()
    while stack:
        node = stack.pop()
        if node is not None:
            yield node
            if below := _CHILDREN.get(type(node)):
                stack += below(node)[::-1]
