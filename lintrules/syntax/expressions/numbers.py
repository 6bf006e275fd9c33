"""Text read as a number, as JavaScript does it."""

import math
import re

_DECIMAL = r"[-+]?(?:Infinity|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
_PREFIXED = r"0(?:[xX][0-9a-fA-F]{1,200}|[oO][0-7]{1,200}|[bB][01]{1,200})"


def number_in(text: str) -> float:
    """Blank text is 0, and what is no number is NaN."""
    text = text.strip() or "0"
    if re.fullmatch(_DECIMAL, text):
        return float(text)
    return float(int(text, 0)) if re.fullmatch(_PREFIXED, text) else math.nan
