"""JSON that any parser takes, and in which a CI runner finds no command."""

from __future__ import annotations

import json
import re

from lintrules.text import well_formed


def to_json(value: object, indent: int | None = None) -> str:
    """CI runners act on `##[..]` anywhere in a line. Escaped, it is the same JSON."""
    return re.sub(r"(?<=#)#(?=(?:vso)?\[)", r"\\u0023", json.dumps(_well_formed(value), indent=indent))


def _well_formed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _well_formed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_well_formed, value))
    return well_formed(value) if isinstance(value, str) else value
