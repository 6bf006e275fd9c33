"""Bitbucket Pipelines: each step is a job, and the items of its `script` share one shell."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from lintrules.hosts import shells
from lintrules.hosts.fragment import Extraction, Fragment
from lintrules.hosts.plan import Channel, Download, Job, Plan, Step, Upload, Use, wiring
from lintrules.hosts.rewrite import substitute
from lintrules.hosts.yaml.document import Document
from lintrules.hosts.yaml.expressions import implied, meaning
from lintrules.hosts.yaml.items import joined
from lintrules.hosts.yaml.nodes import Node
from lintrules.hosts.yaml.steps import EXPRESSION
from lintrules.project import Project

_Scripts = Mapping[tuple[Node, str], Fragment]


def extract(document: Document, project: Project) -> Extraction:
    found = Extraction()
    root = document.root
    scripts = {}
    for step in root.descendants():
        for key in ("script", "after-script"):
            items = [item for item in step[key].items if item.string.strip()]
            if not items:
                continue
            fragment = scripts[step, key] = Fragment(
                "shell",
                substitute(joined(document, items), EXPRESSION),
                "bitbucket",
                role="step",
                label=step["name"].string,
                advisory=key == "after-script" or _is_ignored(step),
            )
            fragment.shares_shell = True  # An item is often an anchor that other steps use too.
            windows = "windows" in step["runs-on"].strings()
            shells.add(found, fragment, shells.FOREIGN if windows else shells.default("bitbucket"))
    jobs: list[Job] = []
    pipelines = (one for kind in root["pipelines"].fields.values() for one in kind.fields.values() or [kind])
    for pipeline in pipelines:
        first = len(jobs)
        for group in _groups(pipeline):
            earlier = tuple(job.fragment.label for job in jobs[first:])
            for entry in group:
                jobs.append(_job(root, entry, f"step {len(jobs) + 1}", earlier, scripts))
    found.plan = Plan(wiring(root.span, "bitbucket"), jobs, skips_spread=False)
    return found


def _is_ignored(step: Node) -> bool:
    return step["on-fail"]["strategy"].string == "ignore"


def _groups(pipeline: Node) -> Iterator[Sequence[Node]]:
    """The entries that run side by side, in order."""
    for outer in pipeline.items:
        for entry in outer["stage"]["steps"].items or [outer]:
            group = (entry["parallel"]["steps"] or entry["parallel"]).items or [entry]
            yield [one for one in group if one["step"] or one["final"]]


def _job(root: Node, entry: Node, label: str, earlier: tuple[str, ...], scripts: _Scripts) -> Job:
    node = entry["step"] or entry["final"]
    artifacts, host = node["artifacts"], wiring(node.span, "bitbucket")
    steps = [*_script(node, "script", scripts)]
    steps += (
        one._replace(condition=meaning(node, "always()"), tolerated=True)
        for one in _script(node, "after-script", scripts)
    )
    if earlier and artifacts["download"].string != "false":
        steps.insert(0, Step(host, transfer=Download(implied(node, "*"), jobs=earlier)))
    if paths := "\n".join(one.string for one in (artifacts["paths"] or artifacts).items):
        steps.append(Step(host, transfer=Upload(implied(node, "artifacts"), implied(node, paths), implied(node, "."))))
    status = "success()" if entry["step"] else "always()"
    is_optional = "condition" in node or node["trigger"].string == "manual"
    channel = Channel("later jobs", r"(?P<name>\w+)=", variable="BITBUCKET_PIPELINES_VARIABLES_PATH")
    return Job(
        wiring(node.span, "bitbucket", label, advisory=_is_ignored(node)),
        steps,
        earlier,
        meaning(node, f"{status} && condition" if is_optional else status),
        _is_ignored(node),
        channels=[channel] if node["output-variables"] else [],
        inherits=earlier,
        has_full_history=(node["clone"]["depth"] or root["clone"]["depth"]).string == "full",
    )


def _script(step: Node, key: str, scripts: _Scripts) -> Iterator[Step]:
    """The commands are one fragment, so pipes are taken to run after all of them."""
    if (step, key) in scripts:
        yield Step(scripts[step, key])
    for item in step[key].items:
        if item["pipe"]:
            inputs = {
                name: implied(value, "\n".join(value.strings())) for name, value in item["variables"].fields.items()
            }
            yield Step(wiring(item.span, "bitbucket"), use=Use(item["pipe"].string.rsplit(":", 1)[0], inputs))
