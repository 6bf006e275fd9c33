"""Runs checks beside the event loop, several at a time, so that a slow file holds up nothing else."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait

from lintrules.engine.buffers import BufferLinter, Linted
from lintrules.engine.config import Overrides
from lintrules.text import SourceFile
from lintrules.tuples import NamedTuple

MAX_WORKERS = 4
GRACE_SECONDS = 0.5
"""How long a check that nobody wants any more may go on. Most end sooner than a new worker could start."""
RETRY_SECONDS = 0.05


class Buffer(NamedTuple):
    """`unsaved` holds the open files, by path. Paths in the server's flags are relative to `folder`."""

    path: str
    content: str
    workspace: str
    unsaved: Mapping[str, str]
    folder: str


class Linters:
    def __init__(self, overrides: Overrides) -> None:
        self.overrides = overrides
        self._threads = ThreadPoolExecutor(MAX_WORKERS)
        self._under_way: dict[object, Future[Linted | None]] = {}
        self._lock = threading.Lock()
        self._idle: list[BufferLinter] = []
        self._busy: dict[object, BufferLinter] = {}
        self._interrupted: set[BufferLinter] = set()

    async def lint(self, buffer: Buffer) -> Linted | None:
        """None if the file is excluded or of another kind. Raises UsageError. Cancelling this stops the check."""
        ticket = object()
        future = self._under_way[ticket] = self._threads.submit(self._lint, ticket, buffer)
        future.add_done_callback(lambda _: self._under_way.pop(ticket))
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(GRACE_SECONDS, self._interrupt, ticket)
            raise

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        # Again and again, because a worker that is still starting cannot be interrupted.
        while under_way := self._under_way.copy():
            for ticket in under_way:
                self._interrupt(ticket)
            wait(under_way.values(), RETRY_SECONDS)
        for linter in self._idle:
            linter.close()

    def _lint(self, ticket: object, buffer: Buffer) -> Linted | None:
        with self._lock:
            linter = self._busy[ticket] = self._idle.pop() if self._idle else BufferLinter(self.overrides)
        try:
            unsaved = {path: SourceFile(path, content) for path, content in buffer.unsaved.items()}
            return linter.lint(SourceFile(buffer.path, buffer.content), buffer.workspace, unsaved, buffer.folder)
        finally:
            with self._lock:
                del self._busy[ticket]
                if linter in self._interrupted:  # Its worker may not be dead yet, and must get no other file.
                    self._interrupted.remove(linter)
                    linter.close()
                else:
                    self._idle.append(linter)

    def _interrupt(self, ticket: object) -> None:
        with self._lock:
            if linter := self._busy.get(ticket):
                self._interrupted.add(linter)
                linter.interrupt()
