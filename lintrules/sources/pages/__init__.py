"""Finds the replies that hold one page of a longer list.

Most code fetches nothing, so the rest of this package is imported only once there is something to look at.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lintrules.frontends.http import PAGING_PROGRAMS
from lintrules.ir.graph import Flow, Op

if TYPE_CHECKING:
    from lintrules.sources.pages.page import Page


def pages_in(flow: Flow) -> list[Page]:
    fetches = flow.calls or any(command.program in PAGING_PROGRAMS for command in flow.commands)
    if not fetches and not flow.values[Op.FIELD] and not flow.knowledge.added("paged-sources"):
        return []
    from lintrules.sources.pages.recognition import recognise

    return recognise(flow)
