"""Keeps a proof's paths inside the project. These are the only refusals that depend on the files."""

from __future__ import annotations

import os
from collections.abc import Iterable

from lintrules.frontends.markdown.refusal import Refusal
from lintrules.frontends.markdown.values import Argument

_STAY_INSIDE = "name a file of the project, by its path from the root"


def confine(argument: Argument, matches: Iterable[str], root: str) -> None:
    """Raises Refusal unless the path as written, and all that it `matches` as a glob, may be used."""
    at = argument.word.text
    real_root = os.path.realpath(root)
    for path in (argument.word.value, *matches):
        if os.path.isabs(path) or os.path.normpath(path).split(os.sep)[0] == "..":
            raise Refusal(f"`{path}` is not a path inside the project", at, _STAY_INSIDE)
        # No normpath first: `link/..` is the folder above the link's target.
        steps = os.path.relpath(os.path.realpath(os.path.join(real_root, path)), real_root).lower().split(os.sep)
        if steps[0] == "..":
            raise Refusal(f"`{path}` leaves the project through a link", at, _STAY_INSIDE)
        if argument.kind in ("file", "revision") and ".git" in steps:
            raise Refusal(f"`{path}` is inside .git, which can hold tokens", at, "ask a git subcommand instead")
