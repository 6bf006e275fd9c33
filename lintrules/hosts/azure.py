"""Azure Pipelines and their templates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from lintrules.hosts import shells
from lintrules.hosts.fragment import Advice, Extraction, Fragment
from lintrules.hosts.rewrite import substitute
from lintrules.hosts.shells import Interpreter
from lintrules.hosts.windows import looks_like_windows
from lintrules.hosts.yaml.document import Document
from lintrules.hosts.yaml.nodes import ABSENT, Node
from lintrules.hosts.yaml.steps import EXPRESSION, folder_of, is_diagnostic, prepend_command
from lintrules.project import Project
from lintrules.text import HOLE, Text

_FOREIGN_TASKS = ("powershell", "azurepowershell", "batchscript")
_WINDOWS = r"(?i)windows|\bwin(?:\b|\d)|vs20\d\d"
_SOURCES = r"^\$\((?:Build\.SourcesDirectory|System\.DefaultWorkingDirectory|Build\.Repository\.LocalPath)\)"


class _Job(NamedTuple):
    machines: str = ""
    advisory: bool = False


def recognises(document: Document, project: Project) -> bool:
    root = document.root
    if not any(root[key].items for key in ("steps", "jobs", "stages")) and "extends" not in root:
        return False
    if not any(_steps(steps) for steps, _ in _jobs(root)):
        return False
    marks = ("displayName", "vmImage", "pool", "task", "bash", "job", "template", "parameters", "checkout")
    nodes = root.descendants()
    if any(key in node for node in nodes for key in marks):
        return True
    # A bare template. Cloud Build and Tekton have `script` steps too, each with its image's name.
    return any(step["script"].string for step in root["steps"].items) and not any(
        key in step for step in root["steps"].items for key in ("name", "image")
    )


def extract(document: Document, project: Project) -> Extraction:
    found = Extraction()
    nodes = document.root.descendants()
    names = {name for node in nodes for name in _variable_names(node["variables"])}
    for steps, job in _jobs(document.root):
        fragments: list[Fragment] = []
        files_arrive = steps is document.root["steps"] and "pool" not in document.root
        for step in _steps(steps):
            script, runner = _script(step, job)
            if not script.string:
                files_arrive = files_arrive or "checkout" not in step
                continue
            folder = _text(step["workingDirectory"] or step["inputs"]["workingDirectory"], names, _SOURCES)
            condition, label = step["condition"].string, (step["displayName"] or step["name"]).string
            diagnostic = condition == "failed()" or (
                condition in ("always()", "succeededOrFailed()") and is_diagnostic(label)
            )
            fragment = Fragment(
                "shell",
                _text(script, names),
                "azure",
                advice=Advice("start the step with `set -o pipefail`", prepend_command(script, "set -o pipefail")),
                role="step",
                label=label,
                folder=folder_of(project, folder.content),
                variables={name: _text(value, names) for name, value in step["env"].fields.items()},
                advisory=job.advisory or step["continueOnError"].is_true or diagnostic,
                comments=document.comments(step),
                files_arrive=files_arrive,
            )
            # On a Windows agent, `script` is given to cmd.
            is_portable = "script" in step or step["task"].string.lower().startswith("cmdline")
            fragment.editable = not is_portable or _is_unix(job)
            shells.add(found, fragment, runner, fragments)
    return found


def _variable_names(variables: Node) -> list[str]:
    return [name.lower() for name in (*variables.fields, *(entry["name"].string for entry in variables.items))]


def _text(node: Node, names: set[str], root: str | None = None) -> Text:
    """`$(name)` is Azure's if it is declared or is not spelt like a command; otherwise it is left to the shell."""

    def replacement(match: re.Match[str]) -> str:
        name = match["name"]
        return match[0] if name and name.lower() not in names and re.fullmatch("[a-z0-9-]+", name) else HOLE

    text = substitute(node.text, root, ".") if root else node.text
    return substitute(text, rf"{EXPRESSION}|\$\((?P<name>\w[\w.-]*)\)", replacement)


def _jobs(root: Node) -> Iterator[tuple[Node, _Job]]:
    """Each list of steps, at any depth, with what the stage and the job around it say."""
    pending = [("", root, _Job())]
    while pending:
        key, node, job = pending.pop()
        if key.lower().endswith("steps") and node.items:
            yield node, job
            continue
        if "pool" in node:
            pool = " ".join(node["pool"].strings())
            job = job._replace(machines=" ".join(node["strategy"].strings()) if "$" in pool else pool)
        if node["continueOnError"].is_true:
            job = job._replace(advisory=True)
        children = [*node.fields.items(), *(("", item) for item in node.items)]
        pending += [(name, child, job) for name, child in reversed(children)]


def _steps(steps: Node) -> list[Node]:
    """Steps may stand under `${{ if .. }}` and `${{ each .. }}` keys, or be passed to a template."""
    keys = ("script", "bash", "task", "template", "pwsh", "powershell", "checkout", "download")
    nodes = steps.descendants()
    listed = {item for node in nodes for item in node.items}
    return [node for node in nodes if node in listed and any(key in node for key in keys)]


def _script(step: Node, job: _Job) -> tuple[Node, Interpreter]:
    task, inputs = step["task"].string.partition("@")[0].lower(), step["inputs"]
    if "bash" in step or task == "bash":
        return step["bash"] or inputs["script"], shells.default("azure")
    if task == "azurecli" and inputs["scriptType"].string == "bash":
        return inputs["inlineScript"], shells.default("azure")
    if task == "pythonscript":
        return inputs["script"], shells.PYTHON
    if "script" in step or task == "cmdline":
        script = step["script"] or inputs["script"]
        return script, shells.FOREIGN if _is_windows(step, script, job) else shells.default("azure")
    foreign = inputs["script"] or inputs["inlineScript"] if task in (*_FOREIGN_TASKS, "azurecli") else ABSENT
    return step["pwsh"] or step["powershell"] or foreign, shells.FOREIGN


def _is_unix(job: _Job) -> bool:
    return re.search("(?i)ubuntu|linux|mac", job.machines) is not None and not re.search(_WINDOWS, job.machines)


def _is_windows(step: Node, script: Node, job: _Job) -> bool:
    windows = re.search(_WINDOWS, job.machines)
    if re.search("(?i)ubuntu|linux|mac", job.machines):
        if not windows:
            return False
    elif windows:
        return True
    only_there = re.search(r"(?i)\beq\([^,]*,\s*'win", step["condition"].string)
    return only_there is not None or looks_like_windows(script.string)
