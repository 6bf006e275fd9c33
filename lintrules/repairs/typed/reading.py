"""What the repair needs to know of a piece of shell syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.frontends.shell.source import ShellSource
from lintrules.knowledge.traits import has_trait
from lintrules.syntax.shell import nodes
from lintrules.syntax.shell.walk import children, walk
from lintrules.text import Span

LOOPS = (nodes.For, nodes.ArithmeticFor, nodes.While)
_FIRST_STAGE = (("?", None), ("PIPESTATUS", "0"), ("pipestatus", "1"))


def substitutions(node: nodes.Node) -> Iterator[nodes.Substitution]:
    """Not those inside each other."""
    for child in children(node):
        yield from [child] if isinstance(child, nodes.Substitution) else substitutions(child)


def reads_of_status(pipeline: nodes.Pipeline) -> list[nodes.Node]:
    """Where the first thing that it runs reads the status of the work before it."""
    first: nodes.Node = pipeline.stages[0]
    if isinstance(first, nodes.If | nodes.Group):
        body = first.condition if isinstance(first, nodes.If) else first.body
        return reads_of_status(body[0].pipelines[0]) if body else []
    if isinstance(first, (*LOOPS, nodes.Function)):
        return []
    first = first.subject if isinstance(first, nodes.Case) else first
    inside = set(walk(substitutions(first)))
    reads = (one for one in walk([first]) if isinstance(one, nodes.Parameter) and one not in inside)
    plain = (one for one in reads if not one.prefix and not one.operator)
    return [one for one in plain if (one.name, one.index and one.index.literal) in _FIRST_STAGE]


def changes_the_shell(node: nodes.Node) -> bool:
    """In a subshell, its work would be gone with it."""
    if isinstance(node, nodes.Substitution) or (isinstance(node, nodes.Group) and node.subshell):
        return False
    if isinstance(node, nodes.Pipeline) and len(node.stages) > 1:
        return False
    if isinstance(node, nodes.Simple):
        line = " ".join(word.literal or "" for word in node.words)
        return not node.words or node.words[0].literal is None or has_trait("changes_the_shell", line)
    is_job = isinstance(node, nodes.Statement) and node.background
    is_setting = isinstance(node, nodes.Declaration | nodes.Function | nodes.ArithmeticCommand)
    return is_job or is_setting or any(map(changes_the_shell, children(node)))


def is_an_exit(statement: nodes.Statement) -> bool:
    first = statement.pipelines[0].stages[0]
    return isinstance(first, nodes.Simple) and [word.literal for word in first.words[:1]] == ["exit"]


def end_of(statement: nodes.Statement, source: ShellSource) -> int:
    """Past its `&`, if it has one."""
    return source.text.content.index("&", statement.end) + 1 if statement.background else statement.end


def special_in(launcher: nodes.Simple, script: Span, source: ShellSource) -> str | None:
    """The characters that need a backslash there. None unless it is one quoted word, or a heredoc."""
    for redirect in launcher.redirects:
        if redirect.body is not None and redirect.body.start <= script.start < redirect.body.end:
            return "" if source.written(redirect.target) != redirect.target.literal else "$\\"
    word = next((source.written(one) for one in launcher.words if one.start < script.start < script.end < one.end), "")
    return "" if re.fullmatch(r"'[^']*'", word) else '$\\"' if re.fullmatch(r'(?s)"(?:[^"\\]|\\.)*"', word) else None
