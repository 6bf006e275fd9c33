"""Finds the replies that hold one page of a longer list, and follows what the code does with them.

Most code fetches nothing, so the rest of this package is imported only once there is something to look at.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lintrules.ir.graph import Call, Effect, Flow, Op

if TYPE_CHECKING:
    from lintrules.flow.pages.page import Page
    from lintrules.flow.pages.requests import Request

HTTP_PROGRAMS = ("gh", "glab", "curl", "wget")
PROGRAMS = (*HTTP_PROGRAMS, "aws", "kubectl", "helm")


def pages_in(flow: Flow) -> list[Page]:
    fetches = flow.calls or any(command.program in PROGRAMS for command in flow.commands)
    reads = flow.values[Op.FIELD] or (flow.fragment.job and flow.values[Op.FILE])
    if not fetches and not reads and not flow.knowledge.added("paged-sources"):
        return []
    from lintrules.flow.pages.recognition import recognise

    return recognise(flow)


def request_of(step: Effect) -> Request | None:
    """The HTTP request that a Command or Call makes, if it makes one."""
    if not isinstance(step, Call) and getattr(step, "program", "") not in HTTP_PROGRAMS:
        return None
    from lintrules.flow.pages.requests import read_request

    return read_request(step)
