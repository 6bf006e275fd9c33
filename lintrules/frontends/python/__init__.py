"""Traces Python into the graph that shell and jq share."""

from lintrules.ir.builder import Builder
from lintrules.ir.graph import Value
from lintrules.text import Text


def read(builder: Builder, text: Text, *, folder: str | None, stdin: Value | None = None) -> None:
    """Trace a file, or code embedded in another language, into the current region, if any rule could match it."""
    # What is piped in may be a rule's concern, although its sign is not in this text.
    takes_input = stdin is not None and "stdin" in text.content
    if takes_input or builder.python_signs is None or builder.python_signs.search(text.content):
        from lintrules.frontends.python.module import trace_module

        trace_module(builder, text, folder, stdin)
