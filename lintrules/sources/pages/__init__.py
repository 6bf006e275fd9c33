"""Finds the replies that hold one page of a longer list.

Most code fetches nothing, so the rest of this package is imported only once there is something to look at.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lintrules.frontends.http import PAGING_PROGRAMS
from lintrules.ir.graph import Flow, Op

if TYPE_CHECKING:
    from lintrules.sources.pages.page import Page


def may_hold_pages(flow: Flow) -> bool:
    fetches = flow.calls or any(command.program in PAGING_PROGRAMS for command in flow.commands)
    return bool(fetches or flow.values[Op.FIELD] or flow.knowledge.added("paged-sources"))


def pages_in(flow: Flow) -> list[Page]:
    if not may_hold_pages(flow):
        return []
    from lintrules.sources.pages.recognition import recognise

    return recognise(flow)
