"""Paths inside a project."""

import posixpath
from collections.abc import Iterable, Iterator

from lintrules.project import ROOT


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path in the project, nearest first."""
    while path := posixpath.dirname(path):
        yield path
    yield "."


def from_checkout(path: str, checkouts: Iterable[str]) -> str:
    """From the project's root, if `path` leads into a copy of the project that has a folder of its own."""
    plain = f"{posixpath.normpath(path)}/"
    folder = next((one for one in checkouts if one != "." and plain.startswith(f"{one}/")), None)
    return path if folder is None else posixpath.normpath(f"{ROOT}/{plain.removeprefix(folder)}")
