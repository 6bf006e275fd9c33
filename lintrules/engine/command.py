"""Lints one typed command, for `-c` and the hook. Start-up is most of the cost, so no process is started for shell."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lintrules.engine import limits
from lintrules.engine.assembly import Checked, assemble
from lintrules.engine.check import check, knowledge_of, reason_for
from lintrules.engine.config import Config, Configs, Overrides
from lintrules.engine.jobs import COMMAND_HOST, Job, Result
from lintrules.engine.report import Report
from lintrules.engine.signs import Signs
from lintrules.engine.walk import list_files, repository_above
from lintrules.frontends.trace import trace
from lintrules.hosts import command_fragment
from lintrules.ir.graph import Flow
from lintrules.knowledge.passwords import masked
from lintrules.project import Project, Tree
from lintrules.text import SourceFile

COMMAND_NAME = "<command>"
IN_PROCESS_CHARACTERS = 50_000


class _Stop(BaseException):
    """Leaves the check from wherever it is. With no reason, it has to be done again in a worker."""

    def __init__(self, reason: str | None = None) -> None:
        self.reason = reason


class _Tripwire(Signs):
    """Stops the check just before libcst, which can take its process down, would be given anything."""

    def search(self, text: str) -> None:
        if super().search(text):
            raise _Stop


class _NoSigns(Signs):
    def search(self, text: str) -> None:
        return None


def lint_command(
    command: str, folder: str, overrides: Overrides, allow_unchecked: bool = False, *, is_zsh: bool = False
) -> Report:
    """`folder` is where the command would run. Call this on the main thread. Raises UsageError."""
    job, config = _job(command, folder, overrides, is_zsh)
    result = _check_here(job, command) if len(command) <= IN_PROCESS_CHARACTERS else None
    if result is None:
        from lintrules.engine.workers import Worker

        with Worker() as worker:
            result = worker.check(job)
    return assemble([Checked(job, config, result)], allow_unchecked)


def trace_command(command: str, folder: str, overrides: Overrides, *, is_zsh: bool = False) -> Flow:
    """Its shell code alone. There is no time limit, so it is for a command that has been linted."""
    job, _ = _job(command, folder, overrides, is_zsh)
    fragment = command_fragment(SourceFile(job.path, command), is_zsh)
    return trace(fragment, Project(Tree(job.root, list_files)), knowledge_of(job.settings.additions), _NoSigns(()))


def _job(command: str, folder: str, overrides: Overrides, is_zsh: bool) -> tuple[Job, Config]:
    folder = os.path.abspath(folder)
    path, root = os.path.join(folder, COMMAND_NAME), repository_above(folder) or folder
    config = Configs(overrides).of_file(path, root)
    return Job(path, root, COMMAND_HOST, config.settings(path), command, is_zsh=is_zsh), config


def _check_here(job: Job, command: str) -> Result | None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.RECURSION_DEPTH))
    project = Project(Tree(job.root, list_files))
    try:
        with _time_limits():
            return check(job, SourceFile(job.path, command), project, _Tripwire(job.settings.rules))
    except _Stop as stop:
        return Result.failed(job.path, stop.reason) if stop.reason else None
    except Exception as error:
        return Result.failed(job.path, masked(reason_for(error)))


@contextmanager
def _time_limits() -> Iterator[None]:
    if sys.platform == "win32":  # It has no alarm.
        raise _Stop
    with (
        _stopping(signal.ITIMER_PROF, signal.SIGPROF, limits.SECONDS_PER_FILE, limits.too_slow()),
        _stopping(signal.ITIMER_REAL, signal.SIGALRM, limits.WAITING_SECONDS, limits.too_late()),
    ):
        yield


@contextmanager
def _stopping(timer: int, alarm: signal.Signals, seconds: float, reason: str) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise _Stop(reason)

    previous = signal.signal(alarm, expire)
    signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        signal.setitimer(timer, 0)
        signal.signal(alarm, previous)
