"""Finds the Makefile that a fragment such as `test.mk` belongs to, since that decides its shell and variables."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import partial
from itertools import islice

from lintrules.hosts.folders import ancestors
from lintrules.hosts.make.reader import Makefile
from lintrules.hosts.unreadable import Unreadable
from lintrules.project import Project
from lintrules.text import SourceFile

MAX_CANDIDATES = 12
_ENTRY_NAMES = ("GNUmakefile", "Makefile", "makefile")


def read_in_context(file: SourceFile, project: Project) -> Makefile:
    path = project.relative(file)
    if posixpath.basename(path) not in _ENTRY_NAMES:
        saved = project.read(path)
        for top in islice(_candidates(path, project), MAX_CANDIDATES):
            if saved and saved.content == file.content:
                makefile = project.shared(("makefile", top), partial(_read, top, None))
            else:
                makefile = _read(top, file, project)
            if makefile and file.path in makefile.parts:
                return makefile
    return Makefile(file, project)


def is_included_unseen(makefile: Makefile, file: SourceFile, project: Project) -> bool:
    """It sets no shell, and a makefile that may set one includes its name by a path that could not be followed."""
    path = project.relative(file)
    if makefile.top is not file or posixpath.basename(path) in _ENTRY_NAMES:
        return False
    if any(value.file.path for name in ("SHELL", ".SHELLFLAGS") for value in makefile.variables[name].values):
        return False
    return any(top != path for top in project.loaders("including", posixpath.basename(path)))


def _read(path: str, edited: SourceFile | None, project: Project) -> Makefile | None:
    top = project.read(path)
    try:
        return Makefile(top, project, edited) if top else None
    except Unreadable:
        return None


def _candidates(path: str, project: Project) -> Iterator[str]:
    """Makefiles above the file, then any other that names it."""
    above = [posixpath.normpath(f"{folder}/{name}") for folder in ancestors(path) for name in _ENTRY_NAMES]
    yield from (top for top in above if project.search(top, "include"))
    yield from (top for top in project.loaders("including", posixpath.basename(path)) if top not in (path, *above))
