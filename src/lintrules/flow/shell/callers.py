"""A library runs under the options of whoever sources it. This finds those files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from lintrules.flow.graph import Flow, Placed, Scope
from lintrules.hosts import extract
from lintrules.text import SourceFile


def runs_under_callers(flow: Flow, placed: Placed) -> bool:
    """It stands in a file with no `#!` line, or in a function that its own file never calls."""
    if flow.fragment.host != "script":
        return False
    uncalled = any(region.scope is Scope.FUNCTION and not region.called for region in placed.region.outward())
    return uncalled or flow.fragment.role == "library"


def is_sourced(flow: Flow) -> bool:
    """Whether another file of the project sources this one."""
    return next(_callers(flow), None) is not None


def callers_turn_on(flow: Flow, option: str) -> bool | None:
    """Whether some file that sources this one has `pipefail` or `errexit` on. None if nothing sources it."""
    return any(_turns_on(flow, file, option) for file in _callers(flow)) if is_sourced(flow) else None


def _callers(flow: Flow) -> Iterator[SourceFile]:
    project, own = flow.project, flow.fragment.text.file
    stem = posixpath.basename(project.relative(own)).removesuffix(".bash")
    naming = rf"(?<![\w.-]){re.escape(stem)}(?:\.bash)?(?![\w.-])"
    for path, sourced in project.sourcing().items():
        file = project.read(path) if stem in sourced and re.search(naming, sourced) else None
        if file is not None and file.path != own.path:
            yield file


def _turns_on(flow: Flow, file: SourceFile, option: str) -> bool:
    """A caller that is itself a library may have the option from further up, so it counts."""
    if re.search({"pipefail": r"-\w*o pipefail", "errexit": r"set -\w*e|errexit"}[option], file.content):
        return True
    fragments = extract(file, flow.project, strict=False).fragments
    return any(getattr(fragment.shell, option) or fragment.role == "library" for fragment in fragments)
