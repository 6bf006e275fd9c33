"""CircleCI configurations and orbs."""

from __future__ import annotations

import re

from lintrules.hosts import shells
from lintrules.hosts.circleci.plan import Planner
from lintrules.hosts.fragment import Advice, Extraction, Fragment
from lintrules.hosts.rewrite import substitute
from lintrules.hosts.shells import Interpreter
from lintrules.hosts.windows import looks_like_windows
from lintrules.hosts.yaml.document import Document
from lintrules.hosts.yaml.nodes import ABSENT, Node
from lintrules.hosts.yaml.steps import folder_of
from lintrules.project import Project
from lintrules.text import HOLE, Text

_TAG = r"\\<<|<<[#^/][\w. -]*>>|<< *(?:(?:parameters|pipeline|matrix)\.[\w.-]+|include\([^)\n]*\)) *>>"


def recognises(document: Document, project: Project) -> bool:
    root = document.root
    owners = [*root["jobs"].fields.values(), *root["commands"].fields.values()]
    return root["version"].string in ("2", "2.0", "2.1") and any(owner["steps"].items for owner in owners)


def extract(document: Document, project: Project) -> Extraction:
    found = Extraction()
    root = document.root
    scripts: dict[Node, Fragment] = {}
    for scope in [root, *root["orbs"].fields.values()]:
        jobs = {
            job: scope["executors"][(job["executor"]["name"] or job["executor"]).string]
            for job in scope["jobs"].fields.values()
        }
        users: dict[str, list[Interpreter]] = {}
        for job, executor in jobs.items():
            runner = _job_shell(job, executor)
            scripts |= _add_steps(found, document, project, job, executor, runner)
            for step in job["steps"].items:
                users.setdefault(next(iter(step.fields), step.string), []).append(runner)
        # A command runs with the shell of whichever job uses it.
        for name, command in scope["commands"].fields.items():
            runner = shells.common(users.get(name, [shells.default("circleci")]))
            scripts |= _add_steps(found, document, project, command, ABSENT, runner)
    scripts |= _add_steps(found, document, project, root["workflows"], ABSENT, shells.default("circleci"))
    found.plan = Planner(root, scripts).plan()
    return found


def _text(node: Node) -> Text:
    def replacement(tag: re.Match[str]) -> str:
        # The text between `<<# flag >>` and `<</ flag >>` is kept, as if the flag were set.
        return "<<" if tag[0] == "\\<<" else "" if tag[0][2] in "#^/" else HOLE

    return substitute(node.text, _TAG, replacement)


def _advice(runner: Interpreter) -> Advice:
    if runner.shell.program == "bash":
        return Advice("start the command with `set -o pipefail`")
    return Advice("give the step a `shell:` with `bash -o pipefail` in place of `sh`, and the same flags")


def _job_shell(job: Node, executor: Node) -> Interpreter:
    if written := job["shell"] or executor["shell"]:
        return shells.interpreter(_text(written).content.split())
    places = (job["executor"], job["machine"], job["resource_class"], executor["machine"], executor["resource_class"])
    machine = " ".join(word for place in places for word in place.strings())
    if re.search(r"(?i)windows|\bwin/", machine):
        chosen = job["executor"]["shell"]
        return shells.interpreter(chosen.string.split()) if chosen else shells.FOREIGN
    return shells.default("circleci")


def _add_steps(
    found: Extraction, document: Document, project: Project, owner: Node, executor: Node, inherited: Interpreter
) -> dict[Node, Fragment]:
    scripts = {}
    for step in (node for node in owner.descendants() if "run" in node):
        run = step["run"]
        script = run["command"] or run
        if not script.string:
            continue
        runner = shells.interpreter(_text(run["shell"]).content.split()) if run["shell"] else inherited
        if not run["shell"] and looks_like_windows(script.string):
            runner = shells.FOREIGN
        environment = executor["environment"].fields | owner["environment"].fields | run["environment"].fields
        fragment = scripts[step] = Fragment(
            "shell",
            _text(script),
            "circleci",
            advice=_advice(runner),
            role="step",
            label=run["name"].string,
            folder=folder_of(project, _text(run["working_directory"]).content),
            variables={name: _text(value) for name, value in environment.items()},
            advisory=run["background"].is_true,
            comments=document.comments(step),
        )
        fragment.editable = not re.search("<<[#^]", script.string)
        shells.add(found, fragment, runner)
    return scripts
