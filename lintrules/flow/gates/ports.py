"""Whether the container that a health check belongs to takes requests, so that it could be asked instead."""

from __future__ import annotations

import re

from lintrules.hosts.fragment import Fragment

_PORT = r"(?im)^[ \t]*(?:EXPOSE[ \t]|(?:ports|expose):)"


def has_port(fragment: Fragment) -> bool:
    if fragment.role != "healthcheck":
        return False
    content = fragment.text.file.content
    # A service's entry runs from its name to the next line that is indented no further.
    entry = rf"(?m)^( +)[\"']?{re.escape(fragment.label)}[\"']?:.*\n(?:\1 .*\n?|[ \t\r]*(?:#.*)?\n)*"
    entries = [found[0] for found in re.finditer(entry, content)] if fragment.host == "compose" else [content]
    return any(re.search(_PORT, one) for one in entries)


def is_awaited(fragment: Fragment) -> bool:
    """Another service starts once this one is healthy."""
    condition = rf"(?<![\w.-]){re.escape(fragment.label)}[\"']?:[\s{{]*condition:\s*[\"']?service_healthy"
    return fragment.host == "compose" and re.search(condition, fragment.text.file.content) is not None
