"""A project's files as they were at a base commit. What git does not list as changed is taken from the disk."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache, cached_property

from lintrules.engine.differences import Blob
from lintrules.engine.links import link_target, route
from lintrules.engine.snapshot import Snapshot
from lintrules.engine.walk import NEVER_ENTERED, is_within, steps_down
from lintrules.project import Kind
from lintrules.text import SourceFile


class BaseTree(Snapshot):
    """`today` has a real path for its root. Any method may raise GitError."""

    def __init__(self, today: Snapshot, before: Mapping[str, Blob | None]) -> None:
        super().__init__(today.root)
        self._today = today
        self._before = {path: blob for path, blob in before.items() if is_within(path, self.root)}
        self._reshaped = {step for path in self._before for step in steps_down(self.root, path)}
        self._route = cache(lambda path: route(os.path.join(self.root, os.path.normpath(path)), self._link_target))

    @cached_property
    def all_files(self) -> list[str]:
        changed = {self._relative(path): blob for path, blob in self._before.items()}
        kept = (path for path in self._today.all_files if path not in changed)
        old = (path for path, blob in changed.items() if blob and (not blob.is_link or self.kind(path) == "file"))
        return sorted([*kept, *(path for path in old if NEVER_ENTERED.isdisjoint(path.split("/")))])

    def absolute(self, path: str) -> str | None:
        real = self._route(path)[-1]
        return real if is_within(real, self.root) else None

    def kind(self, path: str) -> Kind:
        real = self.absolute(path)
        if real is None:
            return "missing"
        if self._before.get(real):
            return "file"
        if real in self._reshaped:
            had_files = any(blob and is_within(each, real) for each, blob in self._before.items())
            return "folder" if had_files or self._keeps_a_file(real) else "missing"
        return self._today.kind(self._relative(real)) if self._is_as_today(real) else "missing"

    def _load(self, path: str) -> SourceFile | None:
        real = self.absolute(path)
        if real and (blob := self._before.get(real)):
            data = blob.read()
            if data is None or b"\0" in data:
                return None
            return SourceFile(real, data.decode(errors="surrogateescape"))
        return self._today.read(self._relative(real)) if real and self._is_as_today(real) else None

    def _keeps_a_file(self, folder: str) -> bool:
        files = self._today.files(self._relative(folder))
        return any(os.path.normpath(os.path.join(self.root, path)) not in self._before for path in files)

    def _is_as_today(self, real: str) -> bool:
        return self._before.keys().isdisjoint(steps_down(self.root, real))

    def _link_target(self, real: str) -> str | None:
        if blob := self._before.get(real):
            return os.fsdecode(blob.read() or b"") if blob.is_link else None
        return link_target(real) if self._is_as_today(real) else None

    def _relative(self, real: str) -> str:
        return os.path.relpath(real, self.root).replace(os.sep, "/")
