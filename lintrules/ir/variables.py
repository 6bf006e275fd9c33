"""Variables with a journal, so that leaving a branch costs what the branch changed and not what exists."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from lintrules.ir.graph import Region, Step, Value
from lintrules.ir.values import FileKey


class Pending:
    """A variable's value where ways meet. Most are never read, so the MERGE is made only when one is."""

    __slots__ = ("choices", "merged", "order", "step")

    def __init__(self, step: Step, order: int, choices: list[tuple[Region, Held | None]]) -> None:
        self.step = step
        self.order = order
        self.choices = choices
        self.merged: Value | None = None


Held = Value | Pending


class Variables:
    def __init__(self) -> None:
        self.current: dict[Hashable, Held | None] = {}
        self.journal: list[tuple[Hashable, Held | None]] = []

    def assign(self, key: Hashable, value: Held | None) -> None:
        self.journal.append((key, self.current.get(key)))
        self.current[key] = value


class Junction:
    """A point where several ways through the code meet again, opened where they part."""

    __slots__ = ("_mark", "_variables", "_ways")

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._mark = len(variables.journal)
        self._ways: list[tuple[Region, dict[Hashable, Held | None]]] = []

    def arrive(self, region: Region) -> None:
        self._ways.append((region, self._changes()))

    def arrivals(self, key: Hashable) -> list[Held]:
        return [value for _, changes in self._ways if (value := changes.get(key)) is not None]

    def changed_files(self) -> dict[Hashable, Held | None]:
        return {key: value for key, value in self._changes().items() if type(key) is FileKey}

    def rewind(self) -> None:
        journal, current = self._variables.journal, self._variables.current
        while len(journal) > self._mark:
            key, before = journal.pop()
            current[key] = before

    def close(self) -> Iterator[tuple[Hashable, Held | None, list[tuple[Region, Held | None]]]]:
        """Each variable that some way changed: its key, its value before, and its value along each way."""
        self.rewind()
        for key in {key: None for _, changes in self._ways for key in changes}:
            before = self._variables.current.get(key)
            yield key, before, [(region, changes.get(key, before)) for region, changes in self._ways]

    def _changes(self) -> dict[Hashable, Held | None]:
        journal, current = self._variables.journal, self._variables.current
        return {key: current[key] for key, _ in journal[self._mark :]} if len(journal) > self._mark else {}
