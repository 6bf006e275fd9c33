"""A file's entry points, each traced into one graph."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.frontends.trace import trace
from lintrules.hosts.fragment import Extraction, Fragment
from lintrules.ir.builder import Builder, Signs
from lintrules.ir.graph import Flow
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project


def entry_points(extraction: Extraction, project: Project, knowledge: Knowledge, signs: Signs | None) -> Iterator[Flow]:
    """Every fragment of the file is in at least one of them."""
    traced: set[Fragment] = set()
    if extraction.plan is not None:
        from lintrules.link.plans import trace_plan

        flow = Flow(extraction.plan.fragment, project, knowledge)
        trace_plan(Builder(flow, signs), extraction.plan, extraction.fragments)
        traced.update(context.fragment for context in flow.contexts)
        yield flow
    for fragment in extraction.fragments:
        if fragment not in traced:
            yield trace(fragment, project, knowledge, signs)
