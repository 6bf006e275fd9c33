"""Lints an editor's unsaved files, one at a time, in a worker that may be killed."""

from __future__ import annotations

import os
from collections.abc import Mapping

from lintrules.engine.assembly import Checked, assemble
from lintrules.engine.baseline import Baseline
from lintrules.engine.config import Configs, Overrides
from lintrules.engine.discovery import Discovery
from lintrules.engine.jobs import Result
from lintrules.engine.report import Report
from lintrules.engine.walk import is_within
from lintrules.engine.workers import Worker
from lintrules.text import SourceFile
from lintrules.tuples import NamedTuple


class Linted(NamedTuple):
    """`dependencies` holds the absolute paths of the other files and folders that the report rests on."""

    report: Report
    dependencies: frozenset[str]

    def depends_on(self, path: str) -> bool:
        return any(is_within(path, dependency) for dependency in self.dependencies)


class BufferLinter:
    """Configuration and baselines are read afresh each time. Call `close` at the end, or the process cannot exit."""

    def __init__(self, overrides: Overrides) -> None:
        self._overrides = overrides
        self._worker = Worker(long_lived=True)

    def lint(
        self, file: SourceFile, workspace: str, unsaved: Mapping[str, SourceFile] | None = None, folder: str = os.curdir
    ) -> Linted | None:
        """None if the file is excluded or of another kind. Blocks, for one thread at a time. Raises UsageError.

        `workspace` is the root of a file that is in it and not in git. `unsaved` holds the other open files, by path.
        Paths in the overrides are relative to `folder`.
        """
        discovery = Discovery(Configs(self._overrides._replace(folder=folder)))
        discovery.add_file(file.path, workspace, file.content.encode(errors="replace"))
        if not discovery.targets:
            return None
        job, config, problem = discovery.targets[0]
        baseline = Baseline.read(config.baseline) if config.baseline else None
        buffers = {path: each.content for path, each in {**(unsaved or {}), file.path: file}.items()}
        result = Result.failed(job.path, problem) if problem else self._worker.check(job._replace(unsaved=buffers))
        if not result.ours:
            return None
        asked = list(result.answers)
        for question in asked:
            asked += question.members
        dependencies = {
            os.path.normpath(os.path.join(job.root, question.path)) for question in asked if not question.members
        }
        if baseline:
            dependencies.add(baseline.path)
        return Linted(assemble([Checked(job, config, result, baseline)]), frozenset(dependencies))

    def interrupt(self) -> None:
        """From any thread: makes a `lint` that is under way return at once, with its file unchecked."""
        self._worker.interrupt()

    def close(self) -> None:
        self._worker.close()
