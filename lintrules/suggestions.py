"""Points from a mistyped name to a valid one, if one is really close."""

from collections.abc import Iterable

SHORTEST = 3
LONG = 10
"""A name of this length may have two slips in it, and a shorter one only one."""


def did_you_mean(name: str, valid: Iterable[str]) -> str | None:
    typed = _plain(name)
    if len(typed) < SHORTEST:
        return None
    names = {_plain(each): each for each in valid}
    allowed = 2 if len(typed) >= LONG else 1
    slips = {each: _distance(typed, each) for each in names if abs(len(each) - len(typed)) <= allowed}
    fewest = min([allowed, *slips.values()])
    close = [each for each in slips if slips[each] == fewest] or [each for each in names if _is_a_form(typed, each)]
    return f"did you mean `{names[close[0]]}`?" if len(close) == 1 else None


def _plain(name: str) -> str:
    return name.lower().lstrip("-").replace("_", "-")


def _is_a_form(typed: str, name: str) -> bool:
    """Cut short, as `stat` is, or with an ending, as `warnings` has. One more word makes it another thing."""
    stem, whole = sorted((typed, name), key=len)
    return len(stem) > SHORTEST and whole.startswith(stem) and "-" not in typed[len(name) :]


def _distance(one: str, other: str) -> int:
    """Optimal string alignment: how many characters must be added, dropped, changed or swapped with the next."""
    rows = [list(range(len(other) + 1))]
    for i, a in enumerate(one, 1):
        row = [i]
        for j, b in enumerate(other, 1):
            cost = min(row[-1] + 1, rows[-1][j] + 1, rows[-1][j - 1] + (a != b))
            is_swap = i > 1 and j > 1 and (a, b) == (other[j - 2], one[i - 2])
            row.append(min(cost, rows[-2][j - 2] + 1) if is_swap else cost)
        rows.append(row)
    return rows[-1][-1]
