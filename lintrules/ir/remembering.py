"""Answers about a whole flow that several rules, or many places in one, ask for."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from lintrules.ir.graph import Flow

Answer = TypeVar("Answer")


def once_per_flow(work_out: Callable[[Flow], Answer]) -> Callable[[Flow], Answer]:
    """The flow holds the answer. A cache beside the function would keep the last graph alive, past its collection."""

    @wraps(work_out)
    def remembered(flow: Flow) -> Answer:
        if work_out not in flow.answers:
            flow.answers[work_out] = work_out(flow)
        return cast(Answer, flow.answers[work_out])

    return remembered
