"""A file of known findings, which lets an old repository fail only on new ones."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import lintrules
from lintrules.engine.errors import UsageError
from lintrules.engine.fingerprint import placed
from lintrules.engine.jobs import Job, Result
from lintrules.engine.matching import Entry, Pair, pairs
from lintrules.engine.paths import shown_path
from lintrules.engine.report import StaleEntry
from lintrules.engine.walk import repository_above
from lintrules.engine.writing import write_atomically
from lintrules.knowledge.passwords import masked
from lintrules.rules import catalogue

VERSION = 1


class Baseline:
    """Its paths are relative to the repository that holds it, else to the current one, else to its own folder."""

    def __init__(self, path: str, entries: Iterable[Entry] = (), unchecked: Iterable[str] = ()) -> None:
        self.path = os.path.abspath(path)
        folder = os.path.dirname(self.path)
        self._base = repository_above(folder) or repository_above(os.getcwd()) or folder
        self._hold(entries)
        self.unchecked = set(unchecked)

    @classmethod
    def read(cls, path: str) -> Baseline:
        try:
            with open(path, encoding="utf-8-sig") as stream:
                return cls(path, *_parse(json.load(stream)))
        except FileNotFoundError:
            problem = "no such file; --write-baseline makes one"
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except (ValueError, RecursionError) as error:
            problem = f"damaged: {error}"
        except UsageError as error:
            problem = str(error)
        raise UsageError(f"baseline {shown_path(path)}: {problem}")

    def pairs(self, job: Job, result: Result) -> list[Pair]:
        """The file's findings that this holds, each with its entry."""
        path = self._relative(job.path)
        if path not in self._by_path:
            return []
        if path not in self._paired or self._paired[path][0] is not result:
            self._paired[path] = result, pairs(self._by_path[path], path, job, result)
        return self._paired[path][1]

    def allows_unchecked(self, path: str) -> bool:
        return self._relative(path) in self.unchecked

    def dropped_since(self, earlier: str) -> set[str]:
        """The files that have lost an entry since the baseline had that content."""
        try:
            old = Baseline(self.path, *_parse(json.loads(earlier)))
        except (ValueError, RecursionError, UsageError):  # It held nothing, then.
            return set()
        paths = {entry.path for name, entry in old.entries.items() if name not in self.entries}
        return set(map(self._absolute, paths | (old.unchecked - self.unchecked)))

    def stale(self, checked: Iterable[tuple[Job, Result]], looked_for: Callable[[str], bool]) -> list[StaleEntry]:
        """The entries that this run shows to be spent. `looked_for(path)` says if a file would have been found."""
        by_path = {self._relative(job.path): (job, result) for job, result in checked}
        live = {pair.entry for file in by_path.values() for pair in self.pairs(*file)}

        def is_spent(path: str, entry: Entry | None) -> bool:
            if path not in by_path:
                return looked_for(self._absolute(path)) and not os.path.lexists(self._absolute(path))
            job, result = by_path[path]
            return not result.unchecked and (entry is None or (_was_sought(entry, job) and entry not in live))

        return [
            StaleEntry(self.path, self._absolute(entry.path), entry.rule, entry.message)
            for entry in sorted(self.entries.values())
            if is_spent(entry.path, entry)
        ] + [
            StaleEntry(self.path, self._absolute(path), None, "was unchecked")
            for path in sorted(self.unchecked)
            if is_spent(path, None)
        ]

    def record(self, checked: Iterable[tuple[Job, Result]], looked_for: Callable[[str], bool]) -> None:
        """Take in a run's findings. Entries about what the run did not look at are kept."""
        by_path: Mapping[str, tuple[Job, Result]] = {self._relative(job.path): (job, result) for job, result in checked}

        def is_kept(path: str, entry: Entry | None) -> bool:
            if path not in by_path:
                return not looked_for(self._absolute(path))
            job, result = by_path[path]
            return entry is not None and (bool(result.unchecked) or not _was_sought(entry, job))

        paired = {path: self.pairs(*file) for path, file in by_path.items()}
        renewed = {pair.entry for each in paired.values() for pair in each}
        entries = [entry for entry in self.entries.values() if entry not in renewed and is_kept(entry.path, entry)]
        self.unchecked = {path for path in self.unchecked if is_kept(path, None)}
        for path, (_, result) in by_path.items():
            # A known finding that is now held back for --strict stays known.
            for finding in (*result.findings, *(pair.finding for pair in paired[path])):
                name = placed(finding.fingerprint, path)
                entries.append(Entry(path, finding.rule, name, finding.strict, finding.message, lintrules.__version__))
            if result.unchecked:
                self.unchecked.add(path)
        self._hold(entries)

    def write(self) -> None:
        findings = [entry._asdict() for entry in sorted(self.entries.values())]
        document = {"version": VERSION, "findings": findings, "unchecked": sorted(self.unchecked)}
        try:
            write_atomically(self.path, (json.dumps(document, indent=2) + "\n").encode())
        except OSError as error:
            raise UsageError(f"baseline {shown_path(self.path)}: cannot be written: {error.strerror}") from error

    def _hold(self, entries: Iterable[Entry]) -> None:
        self.entries = {entry.fingerprint: entry for entry in entries}
        self._by_path: dict[str, dict[str, Entry]] = {}
        for name, entry in self.entries.items():
            self._by_path.setdefault(entry.path, {})[name] = entry
        self._paired: dict[str, tuple[Result, list[Pair]]] = {}

    def _relative(self, path: str) -> str:
        return shown_path(path, self._base)

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._base, path))


def _was_sought(entry: Entry, job: Job) -> bool:
    ran = entry.rule in job.settings.rules or entry.rule not in catalogue.families()
    return ran and (job.settings.is_strict_for(entry.rule) or not entry.strict)


def _parse(document: Any) -> tuple[list[Entry], list[str]]:
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError("it has no `version` that is a whole number, so it is not a baseline")
    if version > VERSION:
        raise UsageError(f"it has version {version}, newer than version {VERSION} that this honestlint reads; upgrade")
    findings, unchecked = document.get("findings"), document.get("unchecked")
    if not isinstance(findings, list):
        raise ValueError("`findings` must be a list")
    if not isinstance(unchecked, list) or not all(isinstance(path, str) for path in unchecked):
        raise ValueError("`unchecked` must be a list of paths")
    rows = [Entry._field_defaults | row if isinstance(row, dict) else {} for row in findings]
    for number, row in enumerate(rows, 1):
        for field in Entry._fields:
            if not isinstance(row.get(field), bool if field == "strict" else str):
                raise ValueError(f"entry {number} has no valid `{field}`")
    entries = (Entry(*(row[field] for field in Entry._fields)) for row in rows)
    return [entry._replace(message=masked(entry.message)) for entry in entries], unchecked
