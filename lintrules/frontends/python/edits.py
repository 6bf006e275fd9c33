"""Changes to Python source, for fixes."""

from __future__ import annotations

from lintrules.findings import Edit, Location
from lintrules.ir.graph import Call


def with_keyword(call: Call, keyword: str, code: str) -> Edit | None:
    """Set a keyword argument of the call. None if its value comes from elsewhere, or the call is not written out."""
    from lintrules.frontends.python.source import PythonSource

    node, source = call.node, call.source
    if not hasattr(node, "keywords") or not isinstance(source, PythonSource):
        return None
    arguments = [*node.args, *(one.value for one in node.keywords)]
    given = call.keywords.get(keyword)
    if given is not None:
        return Edit(Location.of(given.span), code) if given.node in arguments else None
    tree = source.tree
    last = max(arguments, key=tree.stretch, default=None)
    if last is None or tree.punctuation(tree.stretch(last)[1], tree.stretch(node)[1]).count(")") > 1:
        return None
    span = source.span(last)
    return Edit(Location.of(span._replace(start=span.end)), f", {keyword}={code}")
