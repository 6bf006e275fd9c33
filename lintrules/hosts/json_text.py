"""JSON strings with their positions, for text that `json` has already accepted."""

import json

from lintrules.hosts.rewrite import substitute
from lintrules.text import Text

STRING = r'"(?:[^"\\]++|\\.)*+"'
_ESCAPE = r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u.{4}|\\."


def decoded(text: Text, start: int, end: int) -> Text:
    """The value of the string literal at `text[start:end]`."""
    return substitute(text.slice(start + 1, end - 1), _ESCAPE, lambda escape: str(json.loads(f'"{escape[0]}"')))
