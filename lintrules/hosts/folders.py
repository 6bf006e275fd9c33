"""Paths inside a project."""

import posixpath
from collections.abc import Iterator


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path in the project, nearest first."""
    while path := posixpath.dirname(path):
        yield path
    yield "."
