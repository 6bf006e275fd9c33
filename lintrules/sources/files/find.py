"""Reads the arguments of `find`: where it starts, and which files its expression selects."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from itertools import takewhile

from lintrules.ir.commands import Command
from lintrules.ir.values import likely_text
from lintrules.project import Project
from lintrules.sources.files.coverage import Reach, name_matches, reaches_of
from lintrules.text import HOLE

_ACTIONS = ("-print", "-print0", "-printf", "-exec", "-execdir")
_NAME_TESTS = ("-name", "-iname")
_PATH_TESTS = ("-path", "-ipath", "-wholename")
_SHAPES = {"-o": "|", "-or": "|", "!": "!", "-not": "!", "(": "("}
_SHAPES |= dict.fromkeys(_NAME_TESTS, "n") | dict.fromkeys(_ACTIONS, "a")


def found_by(project: Project, command: Command) -> list[Reach]:
    words = [
        likely_text(value) if HOLE in text else text
        for value, text in zip(command.arguments[1:], command.argv[1:], strict=True)
        if text not in ("-L", "-H", "-P")
    ]
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    expression = words[len(starts) :]
    triples = zip(["", *expression], expression, expression[1:], strict=False)
    names = [glob for before, test, glob in triples if test in _NAME_TESTS and before not in ("!", "-not")]
    needed = names if _needs_a_name(expression) else ["*"]
    return [
        reach.where(Selection(expression, command, start, reach.glob).selects, names, command).limited_to(needed)
        for start in starts or ["."]
        for reach in reaches_of(project, command.folder, start, deep=True)
    ]


def _needs_a_name(expression: Sequence[str]) -> bool:
    """Each alternative tests the name before it acts, and no group is negated."""
    shape = "".join(_SHAPES.get(word, ".") for word in expression).replace("!n", "")
    return "!(" not in shape and all(re.match("[^a]*n", alternative) for alternative in shape.split("|"))


class Selection:
    """Runs the expression on a path. A test of anything but its name or type is taken to hold."""

    def __init__(self, expression: Sequence[str], command: Command, start: str, resolved: str) -> None:
        self._words = expression
        self._takes = command.facts.takes
        self._start = start.rstrip("/")
        self._depth = 0 if resolved == "." else resolved.count("/") + 1
        limit = command.options.get("-maxdepth")
        self._max_depth = int(limit.text) if limit and limit.text.isdecimal() else None

    def selects(self, path: str) -> bool:
        names = path.split("/")[self._depth :]
        if self._max_depth is not None and len(names) > self._max_depth:
            return False
        folders = range(1, len(names)) if "-prune" in self._words else ()
        if any("-prune" in self._run(names[:depth], "d") for depth in folders):
            return False
        done = self._run(names, "f")
        return bool(done.intersection(_ACTIONS)) if set(self._words) & set(_ACTIONS) else "true" in done

    def _run(self, names: Sequence[str], kind: str) -> set[str]:
        """The actions that run, and `true` if the whole expression is."""
        self._path, self._kind = posixpath.join(self._start, *names), kind
        self._pending = list(reversed(self._words))
        self._done: set[str] = set()
        return self._done | {"true"} if self._either(runs=True) else self._done

    def _either(self, *, runs: bool) -> bool:
        holds = self._all(runs=runs)
        while self._pending[-1:] in (["-o"], ["-or"]):
            self._pending.pop()
            holds = self._all(runs=runs and not holds) or holds
        return holds

    def _all(self, *, runs: bool) -> bool:
        holds = True
        while self._pending and self._pending[-1] not in ("-o", "-or", ")"):
            holds = self._primary(runs=runs and holds) and holds
        return holds

    def _primary(self, *, runs: bool, negated: bool = False) -> bool:
        word = self._pending.pop() if self._pending else ""
        if word in ("!", "-not"):
            return not self._primary(runs=runs, negated=not negated)
        if word == "(":
            holds = self._either(runs=runs)
            del self._pending[-1:]
            return holds
        if runs:
            self._done.add(word)
        if word in ("-exec", "-execdir"):
            while self._pending and self._pending.pop() not in (";", "+"):
                pass
        operand = self._pending.pop() if self._takes.get(word) and self._pending else ""
        if word in (*_NAME_TESTS, *_PATH_TESTS) and HOLE not in operand:
            subject = posixpath.basename(self._path) if word in _NAME_TESTS else self._path
            return name_matches(operand.lower(), subject.lower()) if word[1] == "i" else name_matches(operand, subject)
        return self._kind in operand if word == "-type" else not negated
