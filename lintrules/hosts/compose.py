"""The health checks of a Compose file."""

from __future__ import annotations

from lintrules.hosts import shells
from lintrules.hosts.fragment import Advice, Extraction, Fragment
from lintrules.hosts.rewrite import quoted_command, substitute
from lintrules.hosts.windows import looks_like_windows
from lintrules.hosts.yaml.document import Document
from lintrules.hosts.yaml.nodes import Node
from lintrules.project import Project
from lintrules.text import HOLE, Text, join

_ADVICE = Advice('write the test as `["CMD", "bash", "-o", "pipefail", "-c", "..."]` (the image must have bash)')


def recognises(document: Document, project: Project) -> bool:
    return any("healthcheck" in service for service in document.root["services"].fields.values())


def extract(document: Document, project: Project) -> Extraction:
    found = Extraction()
    services = document.root["services"].fields
    for name, service in services.items():
        check = service["healthcheck"]
        text = _command(check["test"])
        if text is not None and not check["disable"].is_true:
            fragment = Fragment("shell", text, "compose", advice=_ADVICE, role="healthcheck", label=name, folder=None)
            fragment.comments = document.comments(check)
            fragment.editable = not check["test"].items  # A list's words are no script.
            conditions = (other["depends_on"][name]["condition"].string for other in services.values())
            fragment.takes_requests = "ports" in service or "expose" in service or "service_healthy" in conditions
            windows = looks_like_windows(text.content)
            shells.add(found, fragment, shells.FOREIGN if windows else shells.default("docker"))
    return found


def _command(test: Node) -> Text | None:
    if test.string:
        return _interpolated(test)
    words = [_interpolated(item) for item in test.items[1:]]
    if not words or test.items[0].string not in ("CMD", "CMD-SHELL"):
        return None
    return quoted_command(words) if test.items[0].string == "CMD" else join(" ", words)


def _interpolated(node: Node) -> Text:
    reference = r"\$(?:\$|[A-Za-z_]\w*|\{(?:[^{}]|\{[^{}]*\})*\})"
    return substitute(node.text, reference, lambda match: "$" if match[0] == "$$" else HOLE)
