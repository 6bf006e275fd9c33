"""The tasks in a project manager's settings, for those who call them. A task is worked out when it is asked for."""

from __future__ import annotations

import posixpath
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from lintrules.hosts import npm, toml
from lintrules.hosts.fragment import Fragment, Shell
from lintrules.hosts.rewrite import quoted_command, rest, stand_in, strip, substitute
from lintrules.hosts.targets import UNREAD, Selection, Step, Target, Targets
from lintrules.hosts.words import split
from lintrules.project import Project
from lintrules.text import SourceFile, Span, Text, join

_MAX_DEPTH = 6
_MAX_STEPS = 200
_TEMPLATE = r"\{\{.*?\}\}"
_SHELLS: tuple[list[str], ...] = ([], ["posix"], ["sh"], ["bash"])


class _Tasks(Targets, ABC):
    """`arguments` are always a piece of a command line, quoted."""

    _shell = Shell("sh")

    def __init__(self, host: str, file: SourceFile, project: Project) -> None:
        super().__init__(host, project.relative(file))
        self._table = self._settings(file)
        self._start = Span(file, 0, 0)

    def _settings(self, file: SourceFile) -> dict[str, Any]:
        root = toml.parse(file).root
        return toml.table_at(root, "tool", self.host) if file.path.endswith("pyproject.toml") else root

    def selected(self, selection: Selection) -> Sequence[Target] | None:
        target = Target(selection.by["name"][0], self._start)
        for step in self._steps(target.name, shlex.join(selection.arguments), _MAX_DEPTH):
            target.steps.append(step if len(target.steps) < _MAX_STEPS else UNREAD)
            if len(target.steps) > _MAX_STEPS:
                break
        return [target] if any(step is not UNREAD for step in target.steps) else None

    @abstractmethod
    def _steps(self, name: str, arguments: str, depth: int) -> Iterator[Step]: ...

    def _step(self, name: str, text: Text, folder: Any = None) -> Fragment:
        home = posixpath.join(posixpath.dirname(self.path), folder.content if isinstance(folder, Text) else "")
        place = None if "$" in home or "{{" in home else posixpath.normpath(home)
        return Fragment("shell", text, self.host, self._shell, role="step", label=name, folder=place)


class _Hatch(_Tasks):
    """Each line goes to a shell. One that starts with a script's name stands for its lines, with the rest `added`."""

    def _steps(self, name: str, arguments: str, depth: int, added: str = "") -> Iterator[Step]:
        environment, _, script = name.rpartition(":")
        scripts = self._scripts(environment or "default")
        for line in _listed(scripts.get(script)) if depth and script in scripts else [None]:
            if not isinstance(line, Text):
                yield UNREAD
                continue
            is_advisory = line.content.startswith("- ")
            text = _with_arguments(_extended(rest(line, 2 * is_advisory), added), arguments)
            text = substitute(text, r"(?<!\$)\{\w+:[^{}]*\}")
            first, _, others = text.content.partition(" ")
            if first in scripts and first != script:
                yield from _tolerated(self._steps(f"{environment}:{first}", arguments, depth - 1, others), is_advisory)
            else:
                yield from _tolerated([self._step(name, text)], is_advisory)

    def _scripts(self, environment: str) -> dict[str, Any]:
        """A name from a matrix, as `test.py3.12`, has the scripts of its table."""
        scripts: dict[str, Any] = {}
        for _ in range(_MAX_DEPTH):
            table = toml.table_at(self._table, "envs", environment.partition(".")[0])
            scripts = {**toml.table_at(table, "extra-scripts"), **toml.table_at(table, "scripts"), **scripts}
            if table.get("detached"):
                break
            environment = getattr(table.get("template"), "content", "default")
        return scripts


class _Pdm(_Tasks):
    def _steps(self, name: str, arguments: str, depth: int) -> Iterator[Step]:
        scripts = toml.table_at(self._table, "scripts")
        for each in (f"pre_{name}", name, f"post_{name}") if name in scripts else ():
            task = scripts.get(each, {"composite": []})
            task = task if isinstance(task, dict) else {"cmd": task}
            given = arguments if each == name else ""
            if "composite" not in task or not depth:
                yield self._command(each, task, given)
                continue
            for line in _listed(task["composite"]):
                written = _with_arguments(line, given).content if isinstance(line, Text) else ""
                first, _, others = written.partition(" ")
                if first in scripts and first != each:
                    yield from self._steps(first, others or given, depth - 1)
                else:
                    yield self._command(each, {**task, "cmd": line}, given)

    def _command(self, name: str, task: Mapping[str, Any], arguments: str) -> Step:
        written = task.get("shell") or task.get("cmd")
        if isinstance(written, list) and written and all(isinstance(word, Text) for word in written):
            written = substitute(quoted_command(written), r"'(\{args[^{}]*\})'", lambda found: found[1])
        if not isinstance(written, Text):
            return UNREAD
        text = _with_arguments(written, arguments) if "{args" in written.content else _extended(written, arguments)
        if "shell" in task:
            return self._step(name, text, task.get("working_dir"))
        words = split(text)
        return self._step(name, quoted_command(words), task.get("working_dir")) if words else UNREAD


class _Poe(_Tasks):
    def _steps(self, name: str, arguments: str, depth: int) -> Iterator[Step]:
        default = getattr(self._table.get("default_task_type"), "content", "cmd")
        return self._task(name, toml.table_at(self._table, "tasks").get(name), default, arguments, depth)

    def _task(self, name: str, task: Any, kind: str, arguments: str, depth: int) -> Iterator[Step]:
        """`kind` is what a plain string is here."""
        task = {"sequence": task} if isinstance(task, list) else task if isinstance(task, dict) else {kind: task}
        if not depth:
            yield UNREAD
            return
        for needed in _listed(task.get("deps")):
            yield from self._task(name, needed, "ref", "", depth - 1)
        leniency = task.get("ignore_fail", False)
        is_advisory = bool(leniency) and getattr(leniency, "content", "") != "return_non_zero"
        yield from _tolerated(self._body(name, task, "" if "args" in task else arguments, depth - 1), is_advisory)

    def _body(self, name: str, task: Mapping[str, Any], arguments: str, depth: int) -> Iterator[Step]:
        if members := _listed(task.get("sequence") or task.get("parallel")):
            kind = task.get("default_item_type") or self._table.get("default_array_item_task_type")
            for member in members:
                yield from self._task(name, member, getattr(kind, "content", "ref"), "", depth)
        elif isinstance(text := task.get("ref"), Text):
            first, _, others = _extended(text, arguments).content.partition(" ")
            yield from self._steps(first, others, depth)
        elif isinstance(text := task.get("cmd"), Text):  # It may run over several lines.
            yield self._step(
                name, _extended(substitute(text, r"(?:(?<!\S)#.*|\\)?\n", " "), arguments), task.get("cwd")
            )
        elif isinstance(text := task.get("shell"), Text) and _names(task.get("interpreter")) in _SHELLS:
            yield self._step(name, text, task.get("cwd"))
        else:
            yield UNREAD


class _Pixi(_Tasks):
    """A name that several features or platforms define is not followed."""

    def _steps(self, name: str, arguments: str, depth: int) -> Iterator[Step]:
        features = [self._table, *toml.table_at(self._table, "feature").values()]
        places = [place for one in features for place in (one, *toml.table_at(one, "target").values())]
        found = [tasks[name] for place in places if name in (tasks := toml.table_at(place, "tasks"))]
        if len(found) != 1 or not depth:
            yield UNREAD
            return
        (task,) = found
        task = task if isinstance(task, dict) else {"depends-on" if isinstance(task, list) else "cmd": task}
        for needed in _listed(task.get("depends-on")):
            yield from self._steps(_task_named(needed), "", depth - 1)
        if words := [word for word in _listed(task.get("cmd")) if isinstance(word, Text)]:
            text = _extended(strip(substitute(join(" ", words), _TEMPLATE)), "" if "args" in task else arguments)
            # Its shell reads the end of a line as `&&`.
            text = substitute(substitute(text, r"\\\n|(?<=[&|;])\s+", " "), r"\n\s*", " && ")
            yield self._step(name, text, task.get("cwd"))


class _Mise(_Tasks):
    """Tasks that are files of their own are not followed."""

    _shell = Shell("sh", errexit=True)

    def _steps(self, name: str, arguments: str, depth: int) -> Iterator[Step]:
        written = toml.table_at(self._table, "tasks")
        tasks = {key: one if isinstance(one, dict) else {"run": one} for key, one in written.items()}
        chosen = [key for key, one in tasks.items() if fnmatchcase(key, name) or name in _names(one.get("alias"))]
        if not chosen or not depth or ":::" in arguments:
            yield UNREAD
            return
        for key in chosen:
            yield from self._calls(tasks[key].get("depends"), depth)
            yield from self._body(key, tasks[key], arguments, depth)
            yield from self._calls(tasks[key].get("depends_post"), depth)

    def _body(self, name: str, task: Mapping[str, Any], arguments: str, depth: int) -> Iterator[Step]:
        if not task.keys().isdisjoint(("file", "shell", "extends")):
            yield UNREAD
            return
        lines = _listed(task.get("run"))
        for line in lines:
            if not isinstance(line, Text):
                yield from self._calls(line.get("tasks", line) if isinstance(line, dict) else "", depth)
            elif line.content.startswith("#!") or "{%" in line.content:
                yield UNREAD
            else:
                text = strip(substitute(line, _TEMPLATE))
                is_given = line is lines[-1] and "usage" not in task
                yield self._step(name, _extended(text, arguments * is_given), task.get("dir"))

    def _calls(self, tasks: Any, depth: int) -> Iterator[Step]:
        for task in _listed(tasks):
            name, _, arguments = _task_named(task).partition(" ")
            yield from self._steps(name, arguments, depth - 1)


class _Composer(_Tasks):
    """Each line gets the arguments. `@name` is another script, and `A::b` a method in PHP."""

    def _settings(self, file: SourceFile) -> dict[str, Any]:
        scripts: dict[str, Any] = {}
        for name, line in npm.scripts_in(file, has_lists=True):
            scripts.setdefault(name, []).append(line)
        return scripts

    def _steps(self, name: str, arguments: str, depth: int) -> Iterator[Step]:
        if name not in self._table or not depth:
            yield UNREAD
            return
        for line in self._table[name]:
            text = _extended(line, arguments)
            first, _, others = text.content.partition(" ")
            if first.startswith("@") and first[1:] in self._table:
                yield from self._steps(first[1:], others, depth - 1)
            elif first not in ("@putenv", "Composer\\Config::disableProcessTimeout"):
                yield UNREAD if "::" in first else self._step(name, rest(text, int(first.startswith("@"))))


READERS: Mapping[str, Callable[[str, SourceFile, Project], Targets]] = {
    "hatch": _Hatch,
    "pdm": _Pdm,
    "poe": _Poe,
    "pixi": _Pixi,
    "mise": _Mise,
    "composer": _Composer,
}


def _task_named(call: Any) -> str:
    name = call.get("task") if isinstance(call, dict) else call
    return name.content if isinstance(name, Text) else ""


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _names(value: Any) -> list[str]:
    return [one.content for one in _listed(value) if isinstance(one, Text)]


def _with_arguments(text: Text, arguments: str) -> Text:
    return substitute(text, r"\{args(?::([^{}]*))?\}", lambda found: arguments or found[1] or "")


def _extended(text: Text, arguments: str) -> Text:
    end = len(text.content)
    return join(" ", [text, stand_in(arguments, text.slice(end, end))]) if arguments else text


def _tolerated(steps: Iterable[Step], is_advisory: bool) -> Iterator[Step]:
    for step in steps:
        if is_advisory and isinstance(step, Fragment):
            step.advisory = True
        yield step
