"""GitHub's loose typing, for values that are wholly known. Tests compare it with GitHub's own evaluator."""

from __future__ import annotations

import math
from typing import Any

from lintrules.syntax.expressions.numbers import number_in


class Filtered(list[Any]):
    """What `a.*` gives. An index applies to each of its elements."""


def is_truthy(known: Any) -> bool:
    return _is_collection(known) or (bool(known) and not (isinstance(known, float) and math.isnan(known)))


def as_string(known: Any) -> str:
    if known is None or isinstance(known, str):
        return known or ""
    if _is_collection(known):
        return "Array" if isinstance(known, list) else "Object"
    if isinstance(known, bool):
        return str(known).lower()
    if not math.isfinite(known):
        return str(known).replace("inf", "Infinity").replace("nan", "NaN")
    return str(int(known)) if known == int(known) else f"{known:.15g}"


def compare(operator: str, left: Any, right: Any) -> bool:
    """`operator` is a comparison, `in`, `starts` or `ends`."""
    if operator == "in" and isinstance(right, list):
        return any(compare("==", left, element) for element in right)
    if _is_collection(left) or _is_collection(right):
        return operator in ("==", "<=", ">=") if left is right else operator == "!="
    if operator in ("in", "starts", "ends") or (isinstance(left, str) and isinstance(right, str)):
        left, right = as_string(left).upper(), as_string(right).upper()
    else:
        left, right = _as_number(left), _as_number(right)
    match operator:
        case "in":
            return left in right
        case "starts" | "ends":
            return bool(left.startswith(right) if operator == "starts" else left.endswith(right))
        case "!=":
            return bool(left != right)
    return bool(
        ("=" in operator and left == right) or ("<" in operator and left < right) or (">" in operator and left > right)
    )


def index(subject: Any, key: Any) -> Any:
    if isinstance(subject, Filtered):
        return Filtered(found for element in subject for found in _at(element, key))
    return next(iter(_at(subject, key)), None)


def star(subject: Any) -> Filtered:
    subjects = subject if isinstance(subject, Filtered) else [subject]
    groups = (one.values() if isinstance(one, dict) else one for one in subjects if _is_collection(one))
    return Filtered(element for group in groups for element in group)


def join(subject: Any, separator: Any) -> str:
    if isinstance(subject, list):
        return ("," if _is_collection(separator) else as_string(separator)).join(map(as_string, subject))
    return "" if isinstance(subject, dict) else as_string(subject)


def _at(subject: Any, key: Any) -> list[Any]:
    if _is_collection(key):
        return []
    if isinstance(subject, dict):
        return [known for name, known in subject.items() if name.lower() == as_string(key).lower()][:1]
    position = _as_number(key)
    return [subject[int(position)]] if isinstance(subject, list) and 0 <= position < len(subject) else []


def _is_collection(known: Any) -> bool:
    return isinstance(known, list | dict)


def _as_number(known: Any) -> float:
    return number_in(known) if isinstance(known, str) else float(known or 0)
