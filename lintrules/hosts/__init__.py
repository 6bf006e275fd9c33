"""Finds the code in a file, and how it is run. Each format has a module, imported when first needed."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from lintrules.findings import NotRead
from lintrules.hosts.fragment import Extraction, Fragment
from lintrules.hosts.kinds import HEAD_BYTES, host_of, may_read
from lintrules.hosts.unreadable import Unreadable
from lintrules.text import SourceFile

if TYPE_CHECKING:
    from lintrules.project import Project

__all__ = ["HEAD_BYTES", "command_fragment", "extract", "host_of", "may_read"]


def extract(file: SourceFile, project: Project, *, strict: bool = True) -> Extraction:
    """Without `strict`, fragments that only `--strict` would report on are not looked for."""
    head = file.content[:HEAD_BYTES].encode(errors="replace")
    found = _extract(file, project, host_of(file.path, head), strict)
    if not found.ours:
        from lintrules.hosts.unread import why_not_read

        if reason := why_not_read(file.path, head, lambda: file.content):
            found.not_read = [NotRead(file.path, None, reason)]
    return found


def _extract(file: SourceFile, project: Project, host: str | None, strict: bool) -> Extraction:
    if host is None:
        return Extraction(ours=False)
    if host == "python":
        return Extraction([Fragment("python", file.text, host)])
    if host == "jq":
        return Extraction([Fragment("jq", file.text, host)])
    module = import_module(f"{__name__}.{host}")
    try:
        found: Extraction = module.extract(file, strict) if host == "markdown" else module.extract(file, project)
    except Unreadable as problem:
        return Extraction(unchecked=[problem.whole(file)])
    return found


def command_fragment(file: SourceFile, is_zsh: bool = False) -> Fragment:
    """A command given to `-c` or to the hook."""
    fragment = Fragment("shell", file.text, "command", role="typed")
    fragment.dialect = "zsh" if is_zsh else None
    return fragment
