"""Edits to shell code that mean the same in every host's quoting."""

from __future__ import annotations

from collections.abc import Sequence

from lintrules.findings import Edit, Fix, Location
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.graph import Placed
from lintrules.text import Span


def editable_source(placed: Placed) -> ShellSource | None:
    """None for code in a sourced file, or in a string whose quoting an edit could break."""
    source, fragment = placed.source, placed.fragment
    if not fragment.editable or fragment.strict_only:  # A Markdown fence is pasted into a shell that is not known.
        return None
    return source if isinstance(source, ShellSource) and source.text is fragment.text else None


def whole_fix(title: str, edits: Sequence[Edit | None], *, safe: bool) -> Fix | None:
    """None unless every one of its edits can be made."""
    return Fix(title, tuple(filter(None, edits)), safe) if edits and all(edits) else None


def replace(source: ShellSource, start: int, end: int, text: str) -> Edit | None:
    span = _as_written(source, start, end)
    return span and Edit(Location.of(span), text)


def insert_before(source: ShellSource, offset: int, text: str) -> Edit | None:
    span = _as_written(source, offset, offset + 1)
    return span and Edit(Location.of(span._replace(end=span.start)), text)


def insert_after(source: ShellSource, end: int, text: str) -> Edit | None:
    span = _as_written(source, end - 1, end)
    return span and Edit(Location.of(span._replace(start=span.end)), text)


def _as_written(source: ShellSource, start: int, end: int) -> Span | None:
    """None if the host made these characters, from an escape or a variable."""
    span = source.text.span(start, end)
    return span if span.source == source.text.content[start:end] and span.file is source.file else None
