"""Changes to Python source, for fixes."""

from __future__ import annotations

from lintrules.findings import Edit, Location
from lintrules.ir.graph import Call


def with_keyword(call: Call, keyword: str, code: str) -> Edit | None:
    """Set a keyword argument of the call. None if its value comes from elsewhere, or the call is not written out."""
    arguments = getattr(call.node, "args", ())
    if not arguments:
        return None
    given = call.keywords.get(keyword)
    if given is None:
        last = call.source.span(arguments[-1].value)
        is_bracketed = bool(arguments[-1].value.lpar)
        return None if is_bracketed else Edit(Location.of(last._replace(start=last.end)), f", {keyword}={code}")
    is_written_here = any(argument.value is given.node for argument in arguments)
    return Edit(Location.of(given.span), code) if is_written_here else None
