"""Finds the replies that hold one page of a longer list, and follows what the code does with them.

Most code fetches nothing, so the rest of this package is imported only once there is something to look at.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lintrules.frontends.http import HTTP_PROGRAMS
from lintrules.ir.graph import Flow, Op

if TYPE_CHECKING:
    from lintrules.flow.pages.page import Page

PROGRAMS = (*HTTP_PROGRAMS, "aws", "kubectl", "helm")


def pages_in(flow: Flow) -> list[Page]:
    fetches = flow.calls or any(command.program in PROGRAMS for command in flow.commands)
    reads = flow.values[Op.FIELD] or (flow.fragment.job and flow.values[Op.FILE])
    if not fetches and not reads and not flow.knowledge.added("paged-sources"):
        return []
    from lintrules.flow.pages.recognition import recognise

    return recognise(flow)
