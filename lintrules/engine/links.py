"""Follows symbolic links one step at a time, since each link on the way has a say in where a path leads."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import PurePath

MAX_LINKS = 40


def link_target(path: str) -> str | None:
    return os.readlink(path) if os.path.islink(path) else None


def route(path: str, target_of: Callable[[str], str | None] = link_target) -> list[str]:
    """Each real path that the system passes on its way to the absolute `path`. The last is where that leads."""
    pending = list(reversed(PurePath(path).parts))
    steps, here, links = [], "", 0
    while pending:
        step = os.path.normpath(os.path.join(here, pending.pop()))
        steps.append(step)
        if links < MAX_LINKS and (target := target_of(step)) is not None:
            pending += reversed(PurePath(target).parts)
            links += 1
        else:
            here = step
    return [*steps, here]
