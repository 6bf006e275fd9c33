"""Traces jq filters into the graph that shell and Python share."""

from lintrules.frontends.jq.tracing import apply, read

__all__ = ["apply", "read"]
