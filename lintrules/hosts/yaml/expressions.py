"""Finds the expressions in a CI file's values."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lintrules.hosts.plan import Expression, Template
from lintrules.hosts.rewrite import stand_in, substitute
from lintrules.hosts.yaml.nodes import Node
from lintrules.hosts.yaml.steps import EXPRESSION
from lintrules.syntax.expressions import nodes
from lintrules.syntax.expressions.github import STATUS_FUNCTIONS, parse
from lintrules.text import Text


def template(node: Node) -> Template:
    """A value with GitHub's `${{ }}` in it."""
    text = node.text
    if "${{" not in node.string:
        return Template(text)
    holes, removed = {}, 0
    for match in re.finditer(EXPRESSION, node.string):
        holes[match.start() - removed] = _parsed(text.slice(match.start() + 3, match.end() - 2))
        removed += len(match[0]) - 1
    return Template(substitute(text, EXPRESSION), holes)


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
    success = nodes.Node("call", tree.start, tree.end, "success")
    return Expression(text, nodes.Node("&&", tree.start, tree.end, None, (success, tree)))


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
