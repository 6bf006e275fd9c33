"""Bitbucket Pipelines: the items of a `script` share one shell."""

from __future__ import annotations

from lintrules.hosts import shells
from lintrules.hosts.fragment import Extraction, Fragment
from lintrules.hosts.rewrite import substitute
from lintrules.hosts.yaml.document import Document
from lintrules.hosts.yaml.items import joined
from lintrules.hosts.yaml.steps import EXPRESSION
from lintrules.project import Project


def extract(document: Document, project: Project) -> Extraction:
    found = Extraction()
    for step in document.root.descendants():
        for key in ("script", "after-script"):
            items = [item for item in step[key].items if item.string.strip()]
            if not items:
                continue
            fragment = Fragment(
                "shell",
                substitute(joined(document, items), EXPRESSION),
                "bitbucket",
                role="step",
                label=step["name"].string,
                advisory=key == "after-script" or step["on-fail"]["strategy"].string == "ignore",
                files_arrive=True,
            )
            fragment.shares_shell = True  # An item is often an anchor that other steps use too.
            windows = "windows" in step["runs-on"].strings()
            shells.add(found, fragment, shells.FOREIGN if windows else shells.default("bitbucket"))
    return found
