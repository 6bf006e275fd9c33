"""Does a wrong number make any difference?"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import REPORTED, Role, as_data, downstream, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, as_text
from lintrules.ir.graph import Op, Placed, Value
from lintrules.ir.values import integer_of, plain


class Harm(NamedTuple):
    """The wrong number turns a `verdict` at `at`, is `reported` there, or goes somewhere `else`."""

    kind: Literal["verdict", "reported", "else"]
    at: Placed
    path: tuple[Value, ...]
    others: tuple[Harm, ...] = ()


def harm_of(count: Value, wrong: Any, right: Any, given: Mapping[Value, Any] | None = None) -> Harm | None:
    """The worst that follows if `count` is `wrong` and should be `right`. None if it is mended or never matters."""
    if given and not Supposition(given).reaches(count):
        return None
    mistaken, true = (Supposition({**(given or {}), count: number}) for number in (wrong, right))

    def still_wrong(used: Value, made: Value) -> bool:
        if used not in made.inputs:
            return used.op is not Op.COUNT
        if made.op is Op.FILTER and made.name == "grep":
            return False
        if made.arms and all(
            mistaken.runs(arm) is False for arm, one in zip(made.arms, made.inputs, strict=True) if one is used
        ):
            return False
        known = mistaken.value(made), true.value(made)
        return UNSURE in known or as_text(known[0]).strip() != as_text(known[1]).strip()

    harms = []
    for use in uses(count, still_wrong):
        if mistaken.reaches(use.step):
            decided = use.role is Role.VERDICT and any(value.op is Op.COMPARE for value in use.path)
            if decided or use.role is not Role.VERDICT:
                harms.append(
                    Harm("verdict" if decided else "reported" if use.role in REPORTED else "else", use.step, use.path)
                )
    harms.sort(key=lambda harm: ("verdict", "reported", "else").index(harm.kind))
    return harms[0]._replace(others=tuple(harms[1:])) if harms else None


def harm_off_by(count: Value, error: int, least: int = 1) -> Harm | None:
    """As `harm_of`, trying true numbers from `least` up: those near a threshold, and an ordinary one."""
    near = sorted({right for limit in thresholds(count)[:4] for right in range(limit - 2, limit + 3) if right >= least})
    harms = [harm for right in [*near, 7] if (harm := harm_of(count, right + error, right))]
    return next((harm for harm in harms if harm.kind == "verdict"), harms[0] if harms else None)


def thresholds(count: Value) -> list[int]:
    """The written numbers that the count is compared with."""
    made = downstream(count, lambda used, made: used in made.inputs and used.op is not Op.COMPARE)
    sides = (side for value in made if value.op is Op.COMPARE for side in value.inputs)
    return [number for side in sides if (number := integer_of(side)) is not None]


def is_adjusted(count: Value) -> bool:
    """The error is made up for, or cancels against another count's. A running total does neither."""
    for value in downstream(count, as_data):
        is_sum = value.op is Op.ARITHMETIC and value is not count
        if is_sum and (value.name == "-" or any(integer_of(one) or one.op is Op.MERGE for one in value.inputs[1:])):
            return value.name in ("+", "-")
        if value.op is Op.COMPARE and all(plain(side).op is Op.COUNT for side in value.inputs):
            return True
        if isinstance(value.step, Command) and re.search(r"\$1\s*[-+]", " ".join(value.step.argv)):
            return True
    return any(isinstance(user, Command) and user.program == "expr" for one in downstream(count) for user in one.users)
