"""Turns a fragment into its flow graph."""

from __future__ import annotations

from lintrules.hosts.fragment import Fragment
from lintrules.ir.builder import Builder, Signs
from lintrules.ir.graph import Flow
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project


def trace(fragment: Fragment, project: Project, knowledge: Knowledge, python_signs: Signs | None) -> Flow:
    """Python text in which `python_signs` finds nothing is not parsed. Each tracer is imported only when needed."""
    flow = Flow(fragment, project, knowledge)
    builder = Builder(flow, python_signs)
    if fragment.language == "shell":
        from lintrules.frontends import shell

        shell.read(builder, fragment)
    elif fragment.language == "python":
        from lintrules.frontends import python

        python.read(builder, fragment.text, folder=fragment.folder)
    elif fragment.language == "jq":
        from lintrules.frontends import jq

        jq.read(builder, fragment)
    return flow
