"""The checks that the command's own files say it runs. Nothing is run here."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from lintrules.engine.check import knowledge_of
from lintrules.engine.config import Configs, Overrides
from lintrules.engine.walk import list_files, repository_above
from lintrules.hosts.shells import shebang_words
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow
from lintrules.knowledge import drill
from lintrules.knowledge.commands import program_name
from lintrules.link.runs import trace_command
from lintrules.project import ROOT, Project, Tree
from lintrules.sources.checks.inventory import checks_in
from lintrules.sources.checks.tools import checker_of
from lintrules.text import HOLE
from lintrules.tuples import NamedTuple


class Workplace:
    """The project around the working directory."""

    def __init__(self, overrides: Overrides) -> None:
        self.folder = os.getcwd()
        self.root = repository_above(self.folder) or self.folder
        config = Configs(overrides).of_folder(self.folder, self.root)
        self.knowledge = knowledge_of(config.settings(os.path.join(self.folder, "-")).additions)
        self.project = Project(Tree(self.root, list_files))

    def trace(self, argv: Sequence[str], folder: str) -> Flow:
        return trace_command(_line(argv), os.path.relpath(folder, self.root), self.project, self.knowledge)

    def trace_alone(self, argv: Sequence[str]) -> Flow:
        """Without following it into any file, which is quick."""
        nowhere = Project(Tree(os.path.join(os.devnull, "none"), lambda root: []))
        return trace_command(_line(argv), ".", nowhere, self.knowledge)


def _line(argv: Sequence[str]) -> str:
    return shlex.join(word.replace(HOLE, "?") for word in argv)


class Site(NamedTuple):
    """A check where it is written."""

    flow: Flow
    command: Command
    tool: str
    pattern: str
    """A glob for its arguments, each with a NUL before it."""

    def fits(self, argv: Sequence[str]) -> bool:
        arguments = "".join(f"\0{word}" for word in argv[1:])
        return program_name(argv[0]) == self.command.program and fnmatchcase(arguments, self.pattern)

    @property
    def is_literal(self) -> bool:
        return "*" not in self.pattern

    @property
    def programs(self) -> list[str]:
        """Those that need a stand-in for it to be seen: its own, or the interpreter that its script finds on PATH."""
        command, project = self.command, self.flow.project
        path = project.resolve(command.folder, command.argv[0]) if "/" in command.argv[0] else None
        file = project.read(path) if path else None
        words = shebang_words(file.content) if file else []
        return [command.program, *(word for word in words[1:2] if program_name(words[0]) == "env")]


class Reading(NamedTuple):
    sites: Sequence[Site] = ()
    spared: Sequence[Site] = ()
    """Checks whose program is a source of data too."""
    gaps: Sequence[str] = ()
    """What could not be read."""


def read(workplace: Workplace, argv: Sequence[str], named: Collection[str]) -> Reading:
    try:
        flow = workplace.trace(argv, workplace.folder)
        found = _calls_of(flow, named) if named else [one for one in checks_in(flow) if _is_behind(flow, one)]
    except RecursionError:
        return Reading(gaps=["the command's files are nested too deeply"])
    sites = {(one.folder, *one.wrappers, *one.argv): _site(flow, one) for one in reversed(found)}
    ordered = sorted(sites.values(), key=lambda site: site.command.order)
    sources = set() if named else drill.programs("sources")
    return Reading(
        [site for site in ordered if site.command.program not in sources],
        [site for site in ordered if site.command.program in sources],
        list(dict.fromkeys(f"{os.path.relpath(one.path)}:{one.line}: {one.reason}" for one in flow.unchecked)),
    )


def tool_of(flow: Flow, command: Command) -> str:
    checker = checker_of(flow, command)
    return checker.name if checker else command.program


def _is_behind(flow: Flow, check: Command) -> bool:
    """To break `make test` itself, only because of its name, would prove nothing about it."""
    return check is not flow.commands[0] or checker_of(flow, check) is not None


def _calls_of(flow: Flow, named: Collection[str]) -> list[Command]:
    return [
        command
        for command in flow.commands
        if is_named(command, named) and not command.function and command.region.is_in_called_code()
    ]


def is_named(command: Command, named: Collection[str]) -> bool:
    is_about_itself = command.facts.kind == "display" and command.argv[-1] in drill.questions()
    return not is_about_itself and (command.program in named or os.path.basename(command.argv[0]) in named)


def _site(flow: Flow, command: Command) -> Site:
    return Site(flow, command, tool_of(flow, command), "".join(map(_glob, command.argv[1:])))


def _glob(word: str) -> str:
    """What is not known, or is expanded, may be any number of words."""
    glob = re.sub(rf"(?:{HOLE}|{ROOT}/?|^~|[*?]|\[.*\]?|\{{.*\}})+", "*", word)
    return glob if glob == "*" else f"\0{glob}"
