"""Reads a task runner's command line: which file it starts on, and what it is asked to run."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from lintrules.hosts.folders import ancestors
from lintrules.ir.commands import Command
from lintrules.ir.graph import Value
from lintrules.ir.options import Argument
from lintrules.knowledge.runners import TaskRunner
from lintrules.project import Project
from lintrules.text import HOLE


class Request(NamedTuple):
    """`words` are the names of targets, and their arguments. `settings` are those that start with `NAME=`."""

    path: str
    folder: str
    words: list[Argument]
    settings: dict[str, Value]


def request_of(command: Command, runner: TaskRunner, project: Project) -> Request | None:
    folder, file = command.folder, None
    words: list[Argument] = []
    settings = {}
    pending = [Argument(*word) for word in zip(command.argv, command.arguments, strict=True)][:0:-1]
    while pending:
        word = pending.pop()
        flag, attached = _split(word.text)
        if word.text == "--":
            words += reversed(pending) if runner.verbs else ()
            break
        if runner.own and words and words[-1].text not in runner.verbs:  # What follows a script's name is the script's.
            words += (word, *reversed(pending))
            break
        if flag in (*runner.folder, *runner.file):
            operand = attached or (pending.pop().text if pending else HOLE)
            folder, file = (project.resolve(folder, operand), file) if flag in runner.folder else (folder, operand)
        elif word.text in runner.counts:
            if pending and re.fullmatch(rf"[\d{HOLE}]+", pending[-1].text):
                pending.pop()
        elif flag:
            if not re.fullmatch(runner.passive, word.text):
                return None
        elif not runner.verbs and (setting := re.match(r"([\w.-]+)=", word.text)):
            settings[setting[1]] = word.value
        else:
            words.append(word)
    path = project.resolve(folder, file) if file else _default_file(runner, folder, project)
    script = _script(runner, words) if runner.verbs else words
    return None if path is None or folder is None or script is None else Request(path, folder, script, settings)


def _split(word: str) -> tuple[str, str]:
    """A flag and the value that is attached to it."""
    if word.startswith("--"):
        return word.partition("=")[::2]
    return (word[:2], word[2:]) if word.startswith("-") else ("", "")


def _script(runner: TaskRunner, words: list[Argument]) -> list[Argument] | None:
    """A package script's name, and its arguments."""
    first = words[0].text if words else HOLE
    if first in runner.verbs:
        return words[1:] or None
    if first in runner.shorthand:
        return [words[0]._replace(text=runner.shorthand[first]), *words[1:]]
    return words if runner.own and words and first not in runner.own else None


def _default_file(runner: TaskRunner, folder: str | None, project: Project) -> str | None:
    if folder is None:
        return None
    folders = ancestors(f"{folder}/.") if runner.upward else [folder]
    paths = (posixpath.normpath(f"{each}/{name}") for each in folders for name in runner.files)
    return next((path for path in paths if project.kind(path) == "file"), None)
