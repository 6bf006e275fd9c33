"""Expands a glob as bash does with `globstar`, without listing any folder outside the project."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from lintrules.engine.walk import is_within
from lintrules.proofs.errors import Inconclusive

MAX_PATHS = 20_000


def expand(pattern: str, root: str) -> list[str]:
    """The matches, sorted. A path that leaves the project is returned as far as it got, for the caller to refuse."""
    real_root = os.path.realpath(root)
    parts = pattern.split("/")
    paths = {""}
    for count, part in enumerate(parts, 1):
        for path in sorted(paths):
            target = os.path.realpath(os.path.join(real_root, path))
            if os.path.isdir(target) and not is_within(target, real_root):
                return [path]
        steps = (match for path in paths for match in _step(real_root, path, part, last=count == len(parts)))
        found = list(islice(steps, MAX_PATHS + 1))
        if len(found) > MAX_PATHS:
            raise Inconclusive(f"`{pattern}` matches more than {MAX_PATHS} paths")
        paths = set(found)
    return sorted(paths - {""})


def _step(root: str, folder: str, part: str, last: bool) -> Iterator[str]:
    if not os.path.isdir(os.path.join(root, folder)):
        return
    if part in ("", ".", ".."):
        yield posixpath.join(folder, part)
    elif part == "**":
        yield from _descend(root, folder, with_files=last)
    else:
        for name in os.listdir(os.path.join(root, folder)):
            if fnmatchcase(name, part) and (part.startswith(".") or not name.startswith(".")):
                yield posixpath.join(folder, name)


def _descend(root: str, top: str, with_files: bool) -> Iterator[str]:
    pending = [top]
    while pending:
        folder = pending.pop()
        yield folder
        with os.scandir(os.path.join(root, folder)) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(".")]
        for entry in visible:
            if entry.is_dir(follow_symlinks=False):
                pending.append(posixpath.join(folder, entry.name))
            elif with_files:
                yield posixpath.join(folder, entry.name)
