"""A file's entry points, each traced into one graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from lintrules.frontends import trace
from lintrules.hosts.fragment import Extraction, Fragment
from lintrules.ir.builder import Signs
from lintrules.ir.graph import Flow
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project


def entry_points(
    extraction: Extraction,
    project: Project,
    knowledge: Knowledge,
    signs: Signs | None,
    is_enough: Callable[[Flow], bool] | None = None,
) -> Iterator[Flow]:
    """Every fragment of the file is in at least one of them.

    Most targets only start a script. With `is_enough`, a target's calls into other files are followed only if it says
    no to the graph without them.
    """
    traced: set[Fragment] = set()
    for flow in _planned(extraction, project, knowledge, signs, is_enough):
        traced.update(context.fragment for context in flow.contexts if context.caller is None)
        yield flow
    for fragment in extraction.fragments:
        if fragment not in traced:
            yield _alone(fragment, extraction, project, knowledge, signs)


def _planned(
    extraction: Extraction,
    project: Project,
    knowledge: Knowledge,
    signs: Signs | None,
    is_enough: Callable[[Flow], bool] | None,
) -> Iterator[Flow]:
    if extraction.plan:
        from lintrules.link.calls import new_builder
        from lintrules.link.plans import trace_plan

        builder = new_builder(extraction.plan.fragment, project, knowledge, signs)
        trace_plan(builder, extraction.plan, extraction.fragments)
        yield builder.flow
    if extraction.targets:
        from lintrules.link import targets

        yield from targets.entry_points(extraction.targets, project, knowledge, signs, is_enough)
    if extraction.stages:
        from lintrules.link import images

        yield images.entry_point(extraction.stages, project, knowledge, signs)


def _alone(fragment: Fragment, found: Extraction, project: Project, knowledge: Knowledge, signs: Signs | None) -> Flow:
    if fragment.role == "typed":  # The hook must answer at once, so it reads no callee.
        return trace.trace(fragment, project, knowledge, signs)
    from lintrules.link.calls import new_builder

    if fragment.role == "library":
        from lintrules.link.callers import as_called

        fragment = as_called(fragment, project, knowledge)
    builder = new_builder(fragment, project, knowledge, signs)
    builder.targets = found.targets
    trace.read(builder, fragment)
    return builder.flow
