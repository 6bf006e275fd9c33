"""A file's entry points, each traced into one graph."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.frontends.trace import trace
from lintrules.hosts.fragment import Extraction
from lintrules.ir.builder import Signs
from lintrules.ir.graph import Flow
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project


def entry_points(extraction: Extraction, project: Project, knowledge: Knowledge, signs: Signs | None) -> Iterator[Flow]:
    """Every fragment of the file is in at least one of them."""
    for fragment in extraction.fragments:
        yield trace(fragment, project, knowledge, signs)
