"""The paths of a trigger miss the files that they are written for, so that a change there starts no check."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.hosts.plan import Job
from lintrules.ir.graph import Flow
from lintrules.ir.units import Unit
from lintrules.project import Project
from lintrules.sources.wiring.conditions import listed
from lintrules.sources.wiring.work import checks_of, may_hold_checks, own_units
from lintrules.text import Text
from lintrules.tuples import NamedTuple

_WILD = r"[*?+\[\\]"
_TOKEN = r"\*\*/|\*\*|\*|\[[\w-]+\]|\\.|."
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
_LIKENESS = 0.75
_MAX_STARS = 5
"""In one pattern. Each adds to the time that a match may take."""


class _Filter(NamedTuple):
    """`paths` decide whether `jobs` run."""

    paths: Sequence[Text]
    jobs: Sequence[Unit]
    what: str
    """Those jobs, in words."""
    below: str
    """Follows a folder's name to match all in it."""


def dead_triggers(flow: Flow) -> Iterator[Hazard]:
    for found in _filters(flow):
        if any(may_hold_checks(flow, job) for job in found.jobs):
            is_proved = any(checks_of(flow, job) for job in found.jobs)
            for hazard in _misses(flow, found):
                yield hazard if is_proved else hazard._replace(assumes="checks are run there, as the names say")


def _filters(flow: Flow) -> Iterator[_Filter]:
    """A file elsewhere is a template for other projects."""
    jobs = [unit for unit in own_units(flow) if unit.is_job and unit.outer is None]
    own = flow.project.relative(flow.fragment.text.file)
    for trigger in jobs[0].plan.triggers if jobs and posixpath.dirname(own) == ".github/workflows" else ():
        if trigger.paths:
            yield _Filter(trigger.paths, jobs, "this workflow's checks", "**")
    for job in jobs if own == ".gitlab-ci.yml" else ():
        for paths in job.written.filters if isinstance(job.written, Job) else ():
            if not any(re.search(r"[{$?+]", path.content) for path in paths):  # They mean something else on GitHub.
                yield _Filter(paths, [job], f"the job `{job.name}`", "**/*")


def _misses(flow: Flow, found: _Filter) -> Iterator[Hazard]:
    project, file = flow.project, flow.fragment.text.file
    wanted = [path for path in found.paths if not path.content.startswith("!")]
    patterns = [path.content for path in wanted]
    dead = [path for path in wanted if _is_plain(path.content) and not _matches_a_file(project, path.content)]
    gone = []
    for path in dead:
        meant, why = _meant(project, path.content, found.below)
        if any(_matches_a_file(project, one, unless=patterns) for one in meant):
            message = f"`{path.content}` matches no file, so a change there does not start {found.what}: {why}"
            yield _hazard(found, path, message, f"write {listed(meant, 'and')}")
        elif not meant and _names_something_gone(project, path.content):
            gone.append(path)
    is_all = {path.content for path in wanted if path not in dead} <= {project.relative(file)}
    if gone and is_all and _has_sources(project):
        message = f"`{gone[0].content}` is not in the project, so no change to its sources starts {found.what}"
        is_awaited = any(_fixed_part(path.content) in job.span.source for path in gone for job in found.jobs)
        doubt = "it is not yet to come" if is_awaited or len(gone) < len(dead) else ""
        yield _hazard(found, gone[0], message, "name the paths as they are today")._replace(assumes=doubt)
        return
    own = project.relative(file)
    for path in gone:
        is_a_workflow = _is_beside(path.content, own)  # Then it is its own former name.
        if is_a_workflow and not _is_covered(own, patterns) and _has_sources(project):
            message = f"`{path.content}` is not in the project, and a change to this file does not start {found.what}"
            yield _hazard(found, path, message, f"write `{own}`")
        elif not is_a_workflow and (
            moved := _moved(project, path.content, patterns) or _renamed(project, path.content, patterns)
        ):
            message = f"`{path.content}` is not in the project, and a change to `{moved}` does not start {found.what}"
            yield _hazard(found, path, message, "name the path as it is today")._replace(assumes="it was moved there")


def _is_plain(pattern: str) -> bool:
    is_odd = re.search(r"\$\{\{|[*?+][?+]", pattern) is not None
    return bool(pattern) and not is_odd and len(re.findall(r"\*+|[?+]", pattern)) <= _MAX_STARS


def _meant(project: Project, pattern: str, below: str) -> tuple[list[str], str]:
    """What it would be in the host's syntax, and the rule that it breaks."""
    tidy = pattern.removeprefix("./")
    folder = tidy.rstrip("/")
    is_folder = bool(folder) and not re.search(_WILD, folder) and project.kind(folder) == "folder"
    meant = [f"{folder}/{below}" if is_folder else tidy]
    if tidy != pattern:
        return meant, "a changed file's path has no `./` before it"
    if is_folder:
        return meant, "a folder's name does not match the files in it"
    if choice := re.fullmatch(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)", pattern):
        return [choice[1] + one + choice[3] for one in choice[2].split(",")], "braces are not expanded"
    return [], ""


def _fixed_part(pattern: str) -> str:
    """The file that it names, or the folder that all its matches are in."""
    head, *wild = re.split(_WILD, pattern, maxsplit=1)
    return posixpath.normpath(posixpath.dirname(head) if wild else head)


def _names_something_gone(project: Project, pattern: str) -> bool:
    path = project.resolve(".", _fixed_part(pattern))
    return path is not None and project.kind(path) == "missing" and not _is_in_a_submodule(project, path)


def _is_in_a_submodule(project: Project, path: str) -> bool:
    folders = "|".join(re.escape("/".join(path.split("/")[: count + 1])) for count in range(path.count("/") + 1))
    return project.search(".gitmodules", rf"(?m)path *= *(?:{folders})\s*$")


def _matches_a_file(project: Project, pattern: str, unless: Sequence[str] = ()) -> bool:
    fixed = project.resolve(".", _fixed_part(pattern))
    if fixed is None or (not pattern.startswith("./") and _is_in_a_submodule(project, fixed)):
        return True
    wanted = _compiled(pattern)
    if not re.search(_WILD, pattern):
        return project.kind(fixed) == "file" and bool(wanted.fullmatch(fixed)) and not _is_covered(fixed, unless)
    return project.has_file(fixed, lambda path: bool(wanted.fullmatch(path)) and not _is_covered(path, unless))


def _is_covered(path: str, patterns: Sequence[str]) -> bool:
    return any(not _is_plain(pattern) or _compiled(pattern).fullmatch(path) for pattern in patterns)


def _compiled(pattern: str) -> re.Pattern[str]:
    """By GitHub's `Filter pattern cheat sheet`, where `?` and `+` repeat the character before them."""
    parts: list[str] = []
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        if token in ("?", "+") and parts:
            parts[-1] = f"(?:{parts[-1]}){token}"
        elif re.fullmatch(r"\[(?:0-9|a-z|A-Z|\w)+\]", token):
            parts.append(token)
        else:
            parts.append(_MEANINGS.get(token) or ("[^/]" if len(token) > 2 else re.escape(token[-1])))
    return re.compile("".join(parts))


def _has_sources(project: Project) -> bool:
    """A folder that holds only workflows and dotfiles says nothing of what is gone."""
    return project.has_file(".", lambda path: not re.match(r"\.(github/|gitlab/|[^/]*$)", path))


def _moved(project: Project, pattern: str, patterns: Sequence[str]) -> str:
    """The only file or folder of the same name, if no pattern matches it."""
    name = posixpath.basename(_fixed_part(pattern))
    found = project.glob(f"**/{name}") if not re.search(r"[*?\[]", name) else []
    if len(found) != 1 or _is_covered(found[0], patterns):
        return ""
    return found[0] if project.kind(found[0]) == "file" or _matches_a_file(project, f"{found[0]}/**", patterns) else ""


def _is_beside(pattern: str, own: str) -> bool:
    """It names one workflow."""
    return "/" in own and posixpath.dirname(pattern) == posixpath.dirname(own) and not re.search(_WILD, pattern)


def _renamed(project: Project, pattern: str, patterns: Sequence[str]) -> str:
    """A file or folder of a like name in the same place, if no pattern matches it."""
    from difflib import get_close_matches

    fixed = _fixed_part(pattern)
    folder, name = posixpath.split(fixed)
    beside = {posixpath.basename(one): one for one in project.glob(posixpath.join(folder, "*"))}
    like = [one for one in sorted(beside) if min(len(one), len(name)) > 2 and (one in name or name in one)]
    for one in (*get_close_matches(name, sorted(beside), cutoff=_LIKENESS), *like):
        repaired = beside[one] + pattern.removeprefix(fixed)
        if pattern.startswith(fixed) and _is_plain(repaired) and _matches_a_file(project, repaired, patterns):
            return beside[one]
    return ""


def _hazard(found: _Filter, path: Text, message: str, advice: str) -> Hazard:
    return Hazard(
        Source(found.jobs[0].branch, Likelihood.CERTAIN),
        Mark(path.span(), "matches no file"),
        Reaches(SinkKind.SKIPS_CHECK),
        message,
        Repair(advice),
        origin=path.content,
    )
