"""The workflows, jobs and steps of a CircleCI configuration."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping

from lintrules.hosts.fragment import Fragment
from lintrules.hosts.plan import Channel, Checkout, Download, Job, Plan, Step, Upload, Use, wiring
from lintrules.hosts.yaml.expressions import implied, meaning
from lintrules.hosts.yaml.nodes import ABSENT, Node

MAX_STEPS = 5000
"""In all jobs together. Commands that each use the next one twice would otherwise take for ever."""
MAX_NESTING = 12

_CHANNELS = (Channel("environment", r" *(?:export +)?(?P<name>\w+)=", variable="BASH_ENV", is_shell=True),)
_WHEN = {"always": "always()", "on_fail": "failure()"}


class Planner:
    """`scripts` has the fragment of each `run` step."""

    def __init__(self, root: Node, scripts: Mapping[Node, Fragment]) -> None:
        self._root = root
        self._scripts = scripts
        self._steps_left = MAX_STEPS

    def plan(self) -> Plan:
        root = self._root
        jobs, used = [], set()
        for title, workflow in root["workflows"].fields.items():
            for entry in workflow["jobs"].items:
                name, settings = _entry(entry)
                used.add(name)
                jobs.append(self._job(f"{title}.", name, entry, settings))
        jobs += [self._job("", name, node, ABSENT) for name, node in root["jobs"].fields.items() if name not in used]
        return Plan(wiring(root.span, "circleci"), jobs)

    def _job(self, prefix: str, name: str, entry: Node, settings: Node) -> Job:
        written = self._root["jobs"][name]
        is_approval = settings["type"].string == "approval"
        steps = list(self._steps(written["steps"], (), 0))
        if not written and not is_approval:
            steps = [Step(wiring(entry.span, "circleci"), use=Use(name))]
        required = [_entry(one) for one in settings["requires"].items]
        statuses = {status for _, node in required for status in node.strings()}
        tests = ["success()" if statuses <= {"success"} else "failure()" if statuses == {"failed"} else "always()"]
        tests += ["filters"] if is_approval or "filters" in settings else []
        return Job(
            wiring((written or entry).span, "circleci", prefix + (settings["name"].string or name)),
            [*self._steps(settings["pre-steps"], (), 0), *steps, *self._steps(settings["post-steps"], (), 0)],
            tuple(prefix + other for other, _ in required),
            meaning(entry, " && ".join(tests)),
            channels=_CHANNELS,
        )

    def _steps(self, steps: Node, tests: tuple[str, ...], depth: int) -> Iterator[Step]:
        """`tests` name the unknown conditions that they stand under."""
        for node in steps.items:
            name, settings = _entry(node)
            self._steps_left -= 1
            inner = settings["steps"] if name in ("when", "unless") else self._root["commands"][name]["steps"]
            if inner and depth < MAX_NESTING and self._steps_left > 0:
                own = (f"conditions['{node.start}']",) if name in ("when", "unless") else ()
                yield from self._steps(inner, (*tests, *own), depth + 1)
                continue
            stand_in = wiring(node.span, "circleci")
            step = (
                Step(self._scripts.get(node, stand_in))
                if inner or name in ("run", "steps")
                else _built_in(stand_in, node)
            )
            status = "always()" if name.startswith("store_") else _WHEN.get(settings["when"].string, "success()")
            condition = meaning(node, " && ".join((status, *tests)))
            yield step._replace(condition=condition, tolerated=settings["background"].is_true)


def _built_in(fragment: Fragment, node: Node) -> Step:
    """Or an orb's command."""
    name, settings = _entry(node)
    inputs = {key: implied(value, "\n".join(value.strings())) for key, value in settings.fields.items()}
    transfer: Upload | Download | Checkout | None = None
    if name == "checkout":
        transfer = Checkout(implied(node, settings["depth"].string or "0"))
    elif name == "persist_to_workspace":
        paths = "\n".join(posixpath.join(settings["root"].string, path) for path in settings["paths"].strings())
        transfer = Upload(implied(node, "workspace"), implied(node, paths), inputs.get("root"))
    elif name == "attach_workspace":
        transfer = Download(implied(node, "workspace"), inputs.get("at"))
    return Step(fragment, use=Use(name, inputs), transfer=transfer)


def _entry(node: Node) -> tuple[str, Node]:
    """A name, alone or as the key of its settings."""
    return next(iter(node.fields.items()), (node.string, ABSENT))
