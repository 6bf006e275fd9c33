"""Runs the code's own tests on a path, such as `name.endswith(".rs")`, to see whether the file would be read."""

from __future__ import annotations

import operator
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Call, Guard, Op, Value
from lintrules.ir.values import upstream
from lintrules.sources.conditions import guards_on
from lintrules.sources.files.coverage import name_matches

_MAX_STEPS = 400
"""Values worked out for one path."""

_ATTRIBUTES: Mapping[str, Callable[[str], Any]] = {
    "name": posixpath.basename,
    "parent": posixpath.dirname,
    "suffix": lambda path: posixpath.splitext(path)[1],
    "stem": lambda path: posixpath.splitext(posixpath.basename(path))[0],
    "parts": lambda path: path.split("/"),
}
_CALLS: Mapping[str, Callable[[str], Any]] = {
    "basename": posixpath.basename,
    "splitext": posixpath.splitext,
    "lower": str.lower,
    "relative_to": str,
    "relpath": str,
    "is_file": lambda path: True,
    "is_dir": lambda path: False,
}
_COMPARISONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "in": lambda needle, haystack: needle in haystack,
    "prefix": lambda text, affix: text.startswith(affix if isinstance(affix, str) else tuple(affix)),
    "suffix": lambda text, affix: text.endswith(affix if isinstance(affix, str) else tuple(affix)),
    "glob": lambda text, glob: name_matches(glob, text),
}

View = Callable[[str], str]
"""What a loop's item is for a given path: all of it, its name or its folder."""


def passes(guards: Sequence[Guard], items: Mapping[Value, View], path: str) -> bool:
    """A test that cannot be worked out lets the path through."""
    trial = _Trial({item: view(path) for item, view in items.items()})
    return not any(trial.truth(test) is (not when) for test, when in guards)


def concerns_path(test: Value, items: Mapping[Value, View]) -> bool:
    return any(used in items for used in _behind(test))


def names_asked(guards: Sequence[Guard]) -> Iterator[tuple[str, Value]]:
    """Each ending that the tests mention, as a glob, with the comparison that does."""
    for test, _ in guards:
        for used in _behind(test):
            if used.op is Op.COMPARE:
                for text in upstream(used.inputs[1], lambda through: through.op in (Op.LIST, Op.MAP)):
                    if isinstance(text.constant, str) and re.fullmatch(r"\*?(\.\w+)+", text.constant):
                        yield "*" + text.constant.lstrip("*"), used


def _behind(test: Value) -> Iterator[Value]:
    """What the test is made from, short of any file's content, with the tests that decide a predicate's answer."""
    for used in islice(upstream(test, lambda through: through.op not in (Op.FILE, Op.PATHS)), 60):
        yield used
        for arm in used.arms if used.op is Op.MERGE else ():
            for guard in arm.guards:
                yield from islice(upstream(guard.test, lambda through: through.op not in (Op.FILE, Op.PATHS)), 20)


class _Trial:
    def __init__(self, bound: dict[Value, Any]) -> None:
        self._bound = bound
        self._steps = 0

    def truth(self, value: Value) -> bool | None:
        known = self.value(value)
        return None if known is UNSURE else bool(known)

    def value(self, value: Value) -> Any:
        self._steps += 1
        if value in self._bound or value.op is Op.CONSTANT:
            return self._bound.get(value, value.constant)
        if self._steps > _MAX_STEPS or value.op in (Op.FILE, Op.PATHS, Op.ITEM, Op.UNKNOWN) or not value.inputs:
            return UNSURE
        try:
            return self._chosen(value) if value.op in (Op.AND, Op.OR, Op.REDUCE, Op.MERGE) else self._made(value)
        except (TypeError, AttributeError, LookupError):
            return UNSURE

    def _chosen(self, value: Value) -> Any:
        if value.op is Op.MERGE:
            return self._merged(value)
        if value.op is Op.REDUCE:
            truths = self._each(value.inputs[0]) if value.name in ("any", "all") else [None]
        else:
            truths = [self.truth(used) for used in value.inputs]
        decisive = value.op is Op.OR or value.name == "any"
        return decisive if decisive in truths else UNSURE if None in truths else not decisive

    def _each(self, made: Value) -> list[bool | None]:
        element, item = made.inputs[0], made.inputs[1]
        truths = []
        for one in self.value(item.inputs[0]):
            self._bound[item] = one
            truths.append(self.truth(element))
        return truths

    def _merged(self, merge: Value) -> Any:
        for used, arm in zip(merge.inputs, merge.arms, strict=True):
            guards = [*arm.guards, *(guard for guard in guards_on(arm) if guard.test.order > merge.region.order)]
            holds = [None if (truth := self.truth(test)) is None else truth == when for test, when in guards]
            if False not in holds:
                return UNSURE if None in holds else self.value(used)
        return UNSURE

    def _made(self, value: Value) -> Any:
        is_call = isinstance(value.step, Call) and value.step.method in _CALLS and value.step.result is value
        inputs = [self.value(used) for used in value.inputs[: 1 if is_call else None]]
        if UNSURE in inputs:
            return UNSURE
        if is_call and isinstance(value.step, Call):
            return _CALLS[value.step.method](inputs[0])
        match value.op:
            case Op.NOT:
                return not inputs[0]
            case Op.LIST:
                return inputs
            case Op.TEXT:
                return "".join(inputs)
            case Op.FIELD:
                return _ATTRIBUTES[value.name](inputs[0])
            case Op.PICK:
                return inputs[0][inputs[1] if value.name == "index" else {"first": 0, "last": -1}[value.name]]
            case Op.COMPARE:
                return _COMPARISONS[value.detail or "glob" if value.name == "matches" else value.name](*inputs)
            case Op.ARITHMETIC if value.name == "&":
                return set(inputs[0]) & set(inputs[1])
        return inputs[0] if value.op is Op.STATUS or value.name in ("same", "captured", "line", "unique") else UNSURE
