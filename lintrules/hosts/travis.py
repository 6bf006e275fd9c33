"""Travis CI: one shell runs every phase, and reads the last status of each item."""

from __future__ import annotations

import re

from lintrules.hosts import shells
from lintrules.hosts.fragment import Extraction, Fragment
from lintrules.hosts.yaml.document import Document
from lintrules.hosts.yaml.nodes import Node
from lintrules.project import Project

_PHASES = (
    "before_install",
    "install",
    "before_script",
    "script",
    "before_cache",
    "after_success",
    "after_failure",
    "before_deploy",
    "after_deploy",
    "after_script",
)


def extract(document: Document, project: Project) -> Extraction:
    found = Extraction()
    root = document.root
    for job in [root, *root["jobs"]["include"].listed(), *root["matrix"]["include"].listed()]:
        _add_job(found, document, job)
    return found


def _add_job(found: Extraction, document: Document, job: Node) -> None:
    runner = shells.default("travis")
    fragments: list[Fragment] = []
    folder: str | None = "."
    for phase in _PHASES:
        owner = job if phase in job else document.root
        for item in owner[phase].listed():
            if owner is job and item.string.strip() not in ("", "skip", "ignore"):
                fragment = Fragment(
                    "shell",
                    item.text,
                    "travis",
                    role="step",
                    label=phase,
                    folder=folder,
                    advisory=phase.startswith("after_") or phase == "before_cache",
                    comments=document.comments(item),
                    files_arrive=True,
                )
                fragment.shares_shell = True
                shells.add(found, fragment, runner, fragments)
            # What an item does to the shell lasts for the rest of the job.
            for flags in re.findall(r"(?m)(?:^|[;&] *)set((?: +[-+]?[a-z]+)+)", item.string):
                runner = runner.with_flags(flags.split())
            if re.search(r"\b(?:cd|pushd) ", item.string):
                folder = None
