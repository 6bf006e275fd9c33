"""The open documents, and when each is checked again."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from lintrules.engine.check import reason_for
from lintrules.engine.config import Configs, Overrides
from lintrules.engine.errors import UsageError
from lintrules.engine.report import Report
from lintrules.engine.walk import is_within, root_of
from lintrules.findings import Finding, Fix, Unchecked
from lintrules.lsp.linters import Buffer, Linters

DEBOUNCE_SECONDS = 0.25
POLL_SECONDS = 1.0

Stamp = tuple[int, ...]


@dataclass
class Review:
    """The outcome of one check. `offers` remembers the repairs that were tried out for each finding."""

    buffer: Buffer
    report: Report
    offers: dict[Finding, list[Fix]] = field(default_factory=dict)


@dataclass(eq=False)
class Document:
    """`watched` holds the other files and folders that the review rests on, and how each looked then."""

    uri: str
    path: str
    content: str
    version: int
    review: Review | None = None
    watched: dict[str, Stamp] = field(default_factory=dict)
    task: asyncio.Task[None] | None = None

    async def settled(self) -> Review | None:
        """The review, once no check is waiting or under way."""
        while self.task and not self.task.done():
            await asyncio.wait([self.task])
        return self.review


class Documents:
    def __init__(self, linters: Linters, publish: Callable[[Document], None]) -> None:
        self.by_uri: dict[str, Document] = {}
        self.folders: list[str] = []
        self._linters = linters
        self._publish = publish

    def open(self, document: Document) -> None:
        if earlier := self.by_uri.get(document.uri):
            _call_off(earlier)
        self.by_uri[document.uri] = document
        self.check(document)

    def close(self, document: Document) -> None:
        del self.by_uri[document.uri]
        _call_off(document)
        document.review = None
        self._publish(document)
        self._check_dependents([document.path])

    def check(self, document: Document, delay: float = 0) -> None:
        """For a document whose content is new. Those that depend on it follow."""
        self._check_dependents([document.path])
        self._schedule(document, delay)

    def check_all(self) -> None:
        for document in self.by_uri.values():
            self._schedule(document, 0)

    def notice(self, paths: list[str]) -> None:
        """These files have changed on disk."""
        self._check_dependents([path for path in paths if ".git" not in path.split(os.sep)])

    async def poll(self) -> None:
        """Many editors report no changes on disk, nor the saving of a file that this server is not attached to."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            for document in list(self.by_uri.values()):
                watched = document.watched
                now = await asyncio.to_thread(_stamps, watched)
                if now != watched and document.watched is watched and document.uri in self.by_uri:
                    document.watched = now
                    self._schedule(document, 0)

    def _check_dependents(self, paths: list[str]) -> None:
        for document in self.by_uri.values():
            if any(is_within(path, each) for path in paths if path != document.path for each in document.watched):
                self._schedule(document, DEBOUNCE_SECONDS)

    def _schedule(self, document: Document, delay: float) -> None:
        _call_off(document)
        document.task = asyncio.create_task(self._review(document, delay))

    async def _review(self, document: Document, delay: float) -> None:
        await asyncio.sleep(delay)
        buffer = self._buffer(document)
        configuration = await asyncio.to_thread(_configuration_files, buffer, self._linters.overrides)
        before = await asyncio.to_thread(_stamps, [*configuration, *document.watched])
        report, dependencies = await self._lint(buffer)
        # The look from before the check, where there is one, so that a change during the check is noticed.
        stamps = before | await asyncio.to_thread(_stamps, dependencies - before.keys())
        document.watched = {path: stamps[path] for path in [*configuration, *dependencies]}
        document.review = Review(buffer, report)
        self._publish(document)
        # A dependency that was edited meanwhile may not have been known as one.
        if any(path in dependencies for path, _ in self._unsaved().items() ^ buffer.unsaved.items()):
            self._schedule(document, DEBOUNCE_SECONDS)

    async def _lint(self, buffer: Buffer) -> tuple[Report, frozenset[str]]:
        try:
            return await self._linters.lint(buffer) or (Report(), frozenset())
        except Exception as error:
            reason = str(error) if isinstance(error, UsageError) else reason_for(error)
            return Report(unchecked=[Unchecked(buffer.path, 1, 1, reason)]), frozenset()

    def _buffer(self, document: Document) -> Buffer:
        around = [folder for folder in self.folders if is_within(document.path, folder)]
        workspace = max(around, key=len, default=os.path.dirname(document.path))
        folder = workspace if around else next(iter(self.folders), os.curdir)
        return Buffer(document.path, document.content, workspace, self._unsaved(), folder)

    def _unsaved(self) -> dict[str, str]:
        return {document.path: document.content for document in self.by_uri.values()}


def _call_off(document: Document) -> None:
    if document.task:
        document.task.cancel()


def _configuration_files(buffer: Buffer, overrides: Overrides) -> list[str]:
    """Every file that would govern this one if it were there, the baseline too."""
    root = root_of(buffer.path, buffer.workspace)
    configs = Configs(overrides._replace(folder=buffer.folder))
    with suppress(UsageError):  # The check reports it.
        if not configs.excludes_file(buffer.path, root) and (baseline := configs.of_file(buffer.path, root).baseline):
            return [*configs.sought, baseline]
    return list(configs.sought)


def _stamps(paths: Iterable[str]) -> dict[str, Stamp]:
    return {path: _stamp(path) for path in paths}


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
