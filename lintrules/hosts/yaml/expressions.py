"""Finds the expressions in a CI file's values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from lintrules.hosts.plan import Expression, Template
from lintrules.hosts.rewrite import stand_in, substitute
from lintrules.hosts.yaml.nodes import Node
from lintrules.hosts.yaml.steps import EXPRESSION
from lintrules.syntax.expressions import nodes
from lintrules.syntax.expressions.github import STATUS_FUNCTIONS, parse
from lintrules.text import HOLE, Text


def template(node: Node) -> Template:
    """A value with GitHub's `${{ }}` in it."""
    text = node.text
    if "${{" not in node.string:
        return Template(text)
    return with_holes(text, EXPRESSION, lambda match: _parsed(text.slice(match.start() + 3, match.end() - 2)))


def with_holes(text: Text, pattern: str, read: Callable[[re.Match[str]], Expression | str]) -> Template:
    """`read` gives the expression that a match stands for, or the text to put in its place."""
    holes: dict[int, Expression] = {}
    removed = 0

    def replacement(match: re.Match[str]) -> str:
        nonlocal removed
        found = read(match)
        if not isinstance(found, str):
            holes[match.start() - removed], found = found, HOLE
        removed += len(match[0]) - len(found)
        return found

    return Template(substitute(text, pattern, replacement), holes)


def templates(mapping: Node) -> dict[str, Template]:
    return {name: template(node) for name, node in mapping.fields.items()}


def expressions(values: Iterable[Node]) -> list[Expression]:
    """All that stand in these values, at any depth."""
    scalars = (node for value in values for node in value.descendants() if "${{" in node.string)
    return [expression for node in scalars for expression in template(node).holes.values()]


def bare(node: Node) -> Expression:
    """A value that is one expression, with or without its braces."""
    if "${{" not in node.string:
        return _parsed(node.text)
    text, holes = template(node)
    return next(iter(holes.values())) if holes and len(text.content.strip()) == 1 else unknown(node, "text")


def condition(node: Node) -> Expression | None:
    """GitHub's `if:`, which also asks for `success()` unless it has a status function of its own."""
    if not node.string.strip():
        return None
    text, tree = bare(node)
    if any(part.form == "call" and part.value in STATUS_FUNCTIONS for part in tree.walk()):
        return Expression(text, tree)
    return both(Expression(text, tree), "success()")


def both(expression: Expression, spelled: str) -> Expression:
    """It holds, and so does a test that the host implies."""
    text, tree = expression
    return Expression(
        text, tree._replace(form="&&", value=None, operands=(parse(spelled).placed(tree.start, tree.end), tree))
    )


def asks_for_windows(test: nodes.Node) -> bool:
    """Whether a condition holds only if something is, starts with or holds a name like `windows`."""
    if test.form in ("&&", "||"):
        return (any if test.form == "&&" else all)(map(asks_for_windows, test.operands))
    is_match = test.form in ("compare", "call") and test.value in ("==", "startswith", "contains")
    return is_match and any(one.form == "literal" and str(one.value).lower().startswith("win") for one in test.operands)


def meaning(node: Node, spelled: str) -> Expression:
    """What another host's setting amounts to, in GitHub's syntax. A name that is no context is an unknown value."""
    return Expression(implied(node, spelled).text, parse(spelled))


def implied(node: Node, content: str) -> Template:
    """Text that the host implies at `node`."""
    return Template(stand_in(content, node.file.text.slice(node.start, node.end)))


def unknown(node: Node, reason: str) -> Expression:
    return Expression(node.text, nodes.Node("unknown", 0, len(node.string), reason))


def _parsed(text: Text) -> Expression:
    return Expression(text, parse(text.content))
