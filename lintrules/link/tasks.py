"""Finds the targets that a call of a task runner asks for."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial

from lintrules import hosts
from lintrules.hosts.targets import Selection, Targets
from lintrules.hosts.unreadable import Unreadable
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow
from lintrules.ir.options import Argument
from lintrules.knowledge.runners import TaskRunner
from lintrules.link.callees import Goal, Several, Tasks
from lintrules.link.requests import Request, request_of
from lintrules.project import Project
from lintrules.text import SourceFile


def tasks_of(
    command: Command, runner: TaskRunner, flow: Flow, own: Targets | None, variables: Mapping[str, str]
) -> Tasks | Several | None:
    """`own` are those of the file that is being checked, whose text may not be saved."""
    request = request_of(command, runner, flow.project, variables)
    if request is None:
        return None
    if runner.host == "npm" and flow.is_thorough:
        from lintrules.link.packages import scripts_of

        return scripts_of(command, runner, request, flow)
    targets = None if "package" in request.by else _targets(command, runner, request, flow, own)
    if targets is None:
        return None
    if runner.words in ("none", "task"):
        names, arguments = ([word.text for word in words] for words in (request.words, request.forwarded))
        selection = Selection({"name": names} if names else request.by, arguments)
        selected = targets.selected(selection) if bool(names) == (runner.words == "task") else None
        goals = [Goal(target, ()) for target in selected or ()]
    else:
        goals = goals_in(targets, [*request.words, *(request.forwarded if runner.words == "script" else ())])
    return Tasks(targets, goals, request.settings, runner.runs_more) if goals else None


def goals_in(targets: Targets, words: Sequence[Argument]) -> list[Goal]:
    """Empty if one of them is not known."""
    goals: list[Goal] = []
    while words or not goals:
        found = targets.named(words[0].text if words else targets.default)
        if not found:
            return []
        count = len(words) if found[0].extended or found[0].is_variadic else len(found[0].parameters)
        goals += (Goal(target, [word.value for word in words[1 : count + 1]]) for target in found)
        words = words[count + 1 :]
    return goals


def empty_goals(command: Command, runner: TaskRunner, project: Project) -> list[str]:
    """The names that it is asked for and does nothing about."""
    request = request_of(command, runner, project, {}) if runner.host == "make" else None
    if request is None:
        return []
    targets = read_targets(runner.host, request.path, project)
    paths = {word.text: project.resolve(request.folder, word.text) for word in request.words}
    return [
        name
        for name, path in paths.items()
        if targets and path and targets.does_nothing_for(name, is_a_path=project.kind(path) == "folder")
    ]


def read_targets(host: str, path: str, project: Project, given: tuple[tuple[str, str], ...] = ()) -> Targets | None:
    return project.shared(("targets", host, path, given), partial(_read, host, path, dict(given)))


def _targets(command: Command, runner: TaskRunner, request: Request, flow: Flow, own: Targets | None) -> Targets | None:
    given = tuple(_given_to_make(command, request).items()) if flow.is_thorough and runner.host == "make" else ()
    is_own = own is not None and own.path == request.path and not given
    targets = own if is_own else read_targets(runner.host, request.path, flow.project, given)
    if targets and runner.stays and request.folder != (posixpath.dirname(request.path) or "."):
        targets = copy(targets)
        targets.folder = request.folder
    return targets


def _given_to_make(command: Command, request: Request) -> dict[str, str]:
    """The variables of its command line, and of those of the makes around it, which pass them on."""
    around = (one.inner for one in command.region.outward() if one.inner.fragment.host == "make")
    callers = dict.fromkeys(one.caller for one in around if isinstance(one.caller, Command))
    words = [word for caller in reversed(callers) for word in caller.argv if re.match(r"\w+=", word)]
    return dict(word.partition("=")[::2] for word in (*words, *(one.text for one in request.settings.values())))


def _read(host: str, path: str, given: Mapping[str, str], project: Project) -> Targets | None:
    file = project.read(path)
    try:
        return _targets_in(file, host, given, project) if file else None
    except Unreadable:  # That file is listed itself.
        return None


def _targets_in(file: SourceFile, host: str, given: Mapping[str, str], project: Project) -> Targets | None:
    """Some hosts do less for a caller than for their own file."""
    match host:
        case "make":
            from lintrules.hosts import make

            return make.targets(file, project, given)
        case "tox":
            from lintrules.hosts import tox

            return tox.targets(file, project)
        case "nox":
            from lintrules.hosts import nox

            return nox.targets(file, project)
        case "hatch" | "pdm" | "poe" | "pixi" | "mise" | "composer":
            from lintrules.hosts import project_tasks

            return project_tasks.READERS[host](host, file, project)
    return hosts.extract(file, project).targets
