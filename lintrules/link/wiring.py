"""What the plans of all task files are made of."""

from __future__ import annotations

from typing import Any

from lintrules.hosts.fragment import Fragment
from lintrules.ir.builder import Builder
from lintrules.ir.graph import Act, Effect, Op, Value
from lintrules.text import Span


def plan(span: Span, host: str, label: str) -> Fragment:
    return Fragment("plan", span.file.text.slice(span.start, span.end), host, role="step", label=label, folder=None)


def require(builder: Builder, span: Span, ok: Value) -> None:
    """The run goes on only if this step passed."""
    builder.effect(Act.ASSERT, span, builder.value(Op.PASSED, span, ok), name="step")


def unseen(builder: Builder, node: Any, caller: Effect | None = None) -> None:
    """Something runs here that was not traced. It has a context of its own, as it changes no other step's shell."""
    with builder.program(node, plan(builder.source.span(node), builder.context.fragment.host, ""), caller):
        builder.context.has_unseen_code = True
