"""Which failures inside a called script or target reach its caller."""

from __future__ import annotations

from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Callee, Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Op

_MAX_TRIED = 20


def may_fail(callee: Callee) -> bool:
    """False if it succeeds whatever fails in it. That is then a fault of its own, and none of its caller's."""
    if callee.refuses or not callee.is_whole or len(callee.work) > _MAX_TRIED:
        return True
    return any(fails_with(callee, inner) is not False for inner in callee.work if inner.ok.op is not Op.CONSTANT)


def fails_with(callee: Callee, inner: Command) -> bool | None:
    """Whether the call fails if `inner`, one of `callee.work`, does. None if that is not known."""
    succeeds = Supposition({inner.ok: Failed(1), inner.reply: ""}).truth(callee.ok) if callee.ok else None
    return None if succeeds is None else not succeeds
