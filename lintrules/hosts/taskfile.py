"""Taskfiles: each command gets a shell of its own."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from lintrules.hosts import shells
from lintrules.hosts.folders import ancestors
from lintrules.hosts.fragment import Advice, Extraction, Fragment
from lintrules.hosts.rewrite import substitute
from lintrules.hosts.shells import Interpreter
from lintrules.hosts.targets import Defer, Target, Targets, Use, add_step
from lintrules.hosts.yaml.document import Document, root_of_other
from lintrules.hosts.yaml.nodes import ABSENT, Node
from lintrules.hosts.yaml.steps import folder_of
from lintrules.project import Project
from lintrules.text import HOLE, Text

_ACTION = r'\{\{(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|[^"`{}]++)*+\}\}'
_CONTROL = r"\{\{-?\s*(?:if|else|end|range|with|/\*|\$\w+\s*:?=)(?!\w)"
_ADVICE = Advice("start the command with `set -o pipefail;`")
_ENTRY_NAMES = ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml")


def recognises(document: Document, project: Project) -> bool:
    root = document.root
    return root["version"].string.startswith("3") and bool(root["tasks"].fields)


def extract(document: Document, project: Project) -> Extraction:
    found = Extraction()
    root = document.root
    parent = _including_taskfile(document, project)
    targets = found.targets = Targets("taskfile", project.relative(document.file))
    targets.default = "default"
    targets.variables = {name for owner in (root, *root["tasks"].fields.values()) for name in owner["vars"].fields}
    _add_values(found, document, root)
    for name, task in root["tasks"].fields.items():
        _add_values(found, document, task)
        variables = root["vars"].fields | task["vars"].fields
        environment = root["env"].fields | task["env"].fields
        folder = posixpath.join(posixpath.dirname(project.relative(document.file)), _text(task["dir"], {}).content)
        target = Target(name, (task.key or task).span)
        target.steps += (Use((one["task"] or one).string, _runs_once(root, one)) for one in task["deps"].items)
        targets.own.append(target)
        targets.aliases |= {alias.string: name for alias in task["aliases"].items}
        for entry, script in _commands(task):
            is_precondition = entry in task["preconditions"].items
            is_ignored = (task["ignore_error"].is_true or entry["ignore_error"].is_true) and not is_precondition
            if "task" in script:
                use = Use(script["task"].string, _runs_once(root, script), is_ignored or "defer" in entry)
                target.steps.append(Defer(use) if "defer" in entry else use)
                continue
            fragment = Fragment(
                "shell",
                _text(script, variables),
                "taskfile",
                advice=_ADVICE,
                role="step",
                label=name,
                folder=None if parent else folder_of(project, folder),
                variables={key: _text(value, variables) for key, value in environment.items() if value.string},
                advisory=is_ignored or "defer" in entry,
                comments=document.comments(entry),
            )
            fragment.editable = not re.search(_CONTROL, script.string)
            runner = _runner() if is_precondition else _runner(parent, root, task, entry)  # `set` is for commands.
            step = add_step(found, fragment, runner)
            target.steps.append(Defer(step) if "defer" in entry else step)
    for fragment in found.fragments:
        fragment.dialect = "Task"
    return found


def _runs_once(root: Node, call: Node) -> bool:
    return (root["tasks"][(call["task"] or call).string]["run"] or root["run"]).string == "once"


def _including_taskfile(document: Document, project: Project) -> Node:
    """The outermost Taskfile above this one that names it or its folder. Its `set` holds here too."""
    relative = project.relative(document.file)
    for folder in reversed(list(ancestors(relative))):
        for path in (posixpath.normpath(f"{folder}/{name}") for name in _ENTRY_NAMES):
            if path != relative and project.search(path, "includes:"):
                root, included = project.shared(("taskfile", path), partial(_includes, path))
                if relative in included or posixpath.dirname(relative) in included:
                    return root
    return ABSENT


def _includes(path: str, project: Project) -> tuple[Node, set[str | None]]:
    file = project.read(path)
    root = root_of_other(file) if file else ABSENT
    written = ((entry["taskfile"] or entry).string for entry in root["includes"].fields.values())
    return root, {project.resolve(posixpath.dirname(path) or ".", each) for each in written}


def _commands(task: Node) -> Iterator[tuple[Node, Node]]:
    """Each entry, and the script or the call in it. A task may be just a command, or just a list of them."""
    entries = [*task["preconditions"].items, *task["cmds"].items, *task["cmd"].listed()]
    for entry in entries if task.fields else task.listed():
        script = entry["cmd"] or entry["sh"] or entry["defer"] or entry
        if script.string.strip() or "task" in script:
            yield entry, script


def _add_values(found: Extraction, document: Document, owner: Node) -> None:
    """`sh:` variables. Task stops if one fails, and gives them none of the `set` options."""
    for name, variable in (owner["vars"].fields | owner["env"].fields).items():
        if variable["sh"].string:
            text = _text(variable["sh"], {})
            fragment = Fragment("shell", text, "taskfile", advice=_ADVICE, role="step", label=name)
            fragment.folder, fragment.comments = None, document.comments(variable)
            fragment.editable = not re.search(_CONTROL, variable["sh"].string)
            shells.add(found, fragment, shells.default("taskfile"))


def _runner(*levels: Node) -> Interpreter:
    options = [option.string for level in levels for key in ("set", "shopt") for option in level[key].items]
    return shells.default("taskfile").with_options("nounset" if option == "u" else option for option in options)


def _text(node: Node, variables: dict[str, Node]) -> Text:
    """Plain variables are filled in. Of an `{{if}}`, the first branch is kept."""

    def replacement(action: re.Match[str]) -> str:
        if re.match(_CONTROL, action[0]):
            return ""
        name = re.fullmatch(r"\{\{\s*\.(\w+)\s*\}\}", action[0])
        value = variables[name[1]].string if name and name[1] in variables else ""
        return value if value and "{{" not in value else HOLE

    later_branch = r"\{\{-?\s*else\b(?:(?!\{\{-?\s*(?:if|else|range|with|end)\b)[\s\S])*+(?=\{\{-?\s*(?:else|end)\b)"
    return substitute(node.text, f"{later_branch}|{_ACTION}", replacement)
