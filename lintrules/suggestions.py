"""Points from a mistyped name to the nearest valid one."""

from collections.abc import Iterable


def did_you_mean(name: str, valid: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower(), list(valid), n=1, cutoff=0.5)
    return f"did you mean `{nearest[0]}`?" if nearest else None
