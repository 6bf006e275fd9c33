"""Gives a typed command the status of its work, in bash and in zsh.

Its shell lives on after it. So options and `exit` stay in subshells, and what changes that shell stays out of them.
"""

from __future__ import annotations

from collections.abc import Collection

from lintrules.findings import Fix, Location
from lintrules.ir.graph import Flow
from lintrules.repairs.editing import editable_source
from lintrules.repairs.typed.carrying import Carrier
from lintrules.repairs.typed.draft import Draft
from lintrules.repairs.typed.harm import is_harmless
from lintrules.repairs.typed.losses import losses_at


def keep_statuses(flow: Flow, marked: Collection[Location]) -> Fix | None:
    """`marked` is where findings say that a status is lost.

    The fix is `safe` if nobody need look at it first: it starts and skips nothing but checks, builds and messages.
    """
    source = next(filter(None, map(editable_source, flow.commands)), None)
    if source is None:
        return None
    losses, draft = losses_at(flow, marked), Draft(source)
    Carrier(flow, losses, draft).process(source.script.statements, lives_on=True)
    return Fix("Keep the status", tuple(draft.edits()), safe=is_harmless(flow, losses))
