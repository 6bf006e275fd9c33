"""What the CI hosts have in common."""

from __future__ import annotations

import re

from lintrules.hosts.rewrite import insertion, line_end, line_start
from lintrules.hosts.yaml.nodes import Node
from lintrules.hosts.yaml.scalars import value_start
from lintrules.project import Project
from lintrules.text import HOLE, Span

EXPRESSION = r"\$\{\{(?:'[^']*+'|[^'}$]++|\}(?!\})|\$(?!\{\{))*+\}\}"
"""`${{ .. }}`, whose strings may hold braces."""


def folder_of(project: Project, written: str) -> str | None:
    return None if HOLE in written or "$" in written else project.resolve(".", written) if written else "."


def prepend_command(script: Node, command: str) -> tuple[Span, str] | None:
    """The edit that makes `command` the first of a script that is written as one scalar."""
    content = script.file.content
    start = value_start(script.span)
    if script.style not in ("|", ">"):
        return insertion(script.file, start + len(script.style), f"{command}; ")
    first = re.compile(r"\S").search(content, line_end(content, start), script.end)
    if first is None:
        return None
    separator = "; " if script.style == ">" else "\n" + content[line_start(content, first.start()) : first.start()]
    return insertion(script.file, first.start(), command + separator)


def add_field(mapping: Node, before: Node, field: str) -> tuple[Span, str] | None:
    """The edit that writes `field` into `mapping`, ahead of the value `before`. None if that was merged in."""
    if before.key is None or not mapping.start <= before.key.start < mapping.end:
        return None
    column = before.key.start - line_start(mapping.file.content, before.key.start)
    return insertion(mapping.file, before.key.start, field + (", " if mapping.style else "\n" + " " * column))
