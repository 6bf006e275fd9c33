"""A library runs under the options of whoever sources it. This finds those files."""

from __future__ import annotations

import posixpath
from functools import partial

from lintrules.hosts import extract
from lintrules.ir.graph import Flow, Placed, Scope
from lintrules.knowledge.hosts import word_list
from lintrules.project import Project


def runs_under_callers(flow: Flow, placed: Placed) -> bool:
    """It stands in a file with no `#!` line, or in a function that its own file never calls."""
    if flow.fragment.host != "script":
        return False
    uncalled = any(region.scope is Scope.FUNCTION and not region.called for region in placed.region.outward())
    return uncalled or flow.fragment.role == "library"


def is_sourced(flow: Flow) -> bool:
    """Whether another file of the project sources this one."""
    return bool(_callers(flow))


def may_be_sourced(flow: Flow) -> bool:
    """It lies where shells load every file, or another file sources whatever a variable names."""
    own = flow.project.relative(flow.fragment.text.file)
    is_drop_in = posixpath.basename(posixpath.dirname(own)) in word_list("sourced_folders")
    return is_drop_in or any(path != own for path in flow.project.loaders("sourcing a variable", ""))


def is_run_with_sh(flow: Flow) -> bool:
    """`sh script` passes over the `#!` line."""
    return bool(flow.project.loaders("running with sh", posixpath.basename(flow.fragment.text.file.path)))


def callers_turn_on(flow: Flow, option: str) -> bool | None:
    """Whether some file that sources this one has `pipefail` or `errexit` on. None if nothing sources it."""
    callers = _callers(flow)
    turn_on = (flow.project.shared((path, option), partial(_turns_on, path, option)) for path in callers)
    return any(turn_on) if callers else None


def _callers(flow: Flow) -> list[str]:
    own = flow.project.relative(flow.fragment.text.file)
    return [path for path in flow.project.loaders("sourcing", posixpath.basename(own)) if path != own]


def _turns_on(path: str, option: str, project: Project) -> bool:
    """A caller that is itself a library may have the option from further up, so it counts."""
    if project.search(path, {"pipefail": r"-\w*o pipefail", "errexit": r"set -\w*e|errexit"}[option]):
        return True
    file = project.read(path)
    fragments = extract(file, project, strict=False).fragments if file else ()
    return any(getattr(fragment.shell, option) or fragment.role == "library" for fragment in fragments)
