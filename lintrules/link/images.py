"""Traces a Dockerfile's build: the `RUN`s of a stage share their files, and `COPY --from` hands some on."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from lintrules.frontends import trace
from lintrules.frontends.plan_source import PlanSource
from lintrules.hosts.docker.stages import Copy, Run, Stage
from lintrules.ir.builder import Builder, Signs
from lintrules.ir.graph import Act, Flow, Op, Value
from lintrules.ir.values import FileKey
from lintrules.knowledge.tables import Knowledge
from lintrules.link.calls import new_builder
from lintrules.link.wiring import plan, require
from lintrules.project import Project

Files = dict[FileKey, Value]
"""What a stage has written. A path that is known in full is absolute."""


def entry_point(stages: Sequence[Stage], project: Project, knowledge: Knowledge, signs: Signs | None) -> Flow:
    span = stages[-1].span
    builder = new_builder(plan(span, "docker", "image"), project, knowledge, signs)
    with builder.reading(PlanSource(span.file)):
        _build(builder, stages)
    return builder.flow


def _build(builder: Builder, stages: Sequence[Stage]) -> None:
    """A stage that no other one uses is an image."""
    used = {stage.base for stage in stages}
    used |= {step.stage for stage in stages for step in stage.steps if isinstance(step, Copy)}
    written: dict[Stage, Files] = {}
    for stage in stages:
        files = written[stage] = dict(written[stage.base]) if stage.base else {}
        for step in stage.steps:
            files |= _run(builder, step, files) if isinstance(step, Run) else _copied(step, written[step.stage])
        if stage not in used:
            builder.effect(Act.STORE, stage.span, builder.value(Op.LIST, stage.span, *files.values()), name="image")


def _run(builder: Builder, step: Run, files: Files) -> Files:
    """Gives the files that it wrote, and leaves none in the builder."""
    visible = dict(files)
    folder = posixpath.join(step.folder, "")
    for key, content in files.items():
        if (path := _path(key)) and path.startswith(folder):
            visible[FileKey((path.removeprefix(folder),))] = content
    for key, content in visible.items():
        builder.set(key, content)
    span = step.fragment.text.span()
    require(builder, span, trace.run(builder, span, step.fragment))
    written = {}
    for key in [key for key in builder.variables.current if type(key) is FileKey]:
        if (now := builder.get(key)) is not None and now is not visible.get(key):
            path = _path(key)
            written[FileKey((posixpath.normpath(posixpath.join(folder, path)),)) if path else key] = now
        builder.set(key, None)
    return written


def _copied(step: Copy, files: Files) -> Files:
    copied = {}
    for source in step.sources:
        folder = posixpath.join(source, "")
        for key, content in files.items():
            path = _path(key)
            if path == source:
                name = posixpath.basename(path) if step.destination.endswith("/") else ""
                copied[FileKey((step.destination + name,))] = content
            elif path and path.startswith(folder):
                copied[FileKey((posixpath.join(step.destination, path.removeprefix(folder)),))] = content
    return copied


def _path(key: FileKey) -> str | None:
    return key.parts[0] if len(key.parts) == 1 and isinstance(key.parts[0], str) else None
