"""What the check of one file is given, and what it gives back. Both cross process boundaries."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lintrules.findings import Finding, NotRead, Unchecked
from lintrules.project import Question
from lintrules.tuples import NamedTuple

if TYPE_CHECKING:
    from lintrules.sources.checks.ci import Run

COMMAND_HOST = "command"


class Settings(NamedTuple):
    """All that configuration contributes to a file's result. `additions` is JSON, so that this can be a key."""

    rules: tuple[str, ...]
    strict: bool = False
    additions: str = ""
    prefilter: bool = True
    provenance: str = ""
    """Why the whole root is vendored, as the repository around a submodule may say."""
    lists_checks: bool = False
    """Instead of findings, the checks that its runs reach are wanted."""
    strict_rules: tuple[str, ...] = ()
    """Their strict findings show even without `strict`."""
    warned: tuple[str, ...] = ()

    def is_strict_for(self, rule: str) -> bool:
        return self.strict or rule in self.strict_rules


class Job(NamedTuple):
    """With no `content` the file is read from disk. `unsaved` holds other files' content, by absolute path."""

    path: str
    root: str
    host: str
    settings: Settings
    content: str | None = None
    unsaved: Mapping[str, str] = {}
    is_zsh: bool = False
    """For a typed command."""


class Result(NamedTuple):
    """Fingerprints here leave out the path, which depends on who asks: a report or a baseline."""

    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    ignored: int = 0
    not_read: tuple[NotRead, ...] = ()
    held_back: tuple[Finding, ...] = ()
    """The findings that `--strict` would add."""
    out_of_scope: int = 0
    """How many of `not_read` are steps in other languages."""
    provenance: str = ""
    """Why the file counts as vendored or generated. It is only looked into where that changes the result."""
    aliases: Mapping[str, tuple[str, ...]] = {}
    """For a finding's fingerprint, the fingerprints that the rules in its `also` would have given it."""
    answers: Mapping[Question, str] = {}
    """What the check asked about other files, and what it was told."""
    ours: bool = True
    """False for a file that proved to be of no kind that is read, as most YAML does."""
    content_digest: str | None = None
    """None if another run might give another result, as after a crash or a timeout."""
    runs: tuple[Run, ...] = ()
    is_called_only: bool = False
    """It is a workflow that runs only when another calls it."""

    @classmethod
    def unread(cls, path: str, reason: str) -> Result:
        return cls(not_read=(NotRead(path, None, reason),), ours=False)

    @classmethod
    def failed(cls, path: str, reason: str) -> Result:
        return cls(unchecked=(Unchecked(path, 1, 1, reason),))
