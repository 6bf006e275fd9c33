"""The outcome of a run, as every reporter sees it."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from lintrules.engine.listing import Listed
from lintrules.findings import Finding, NotRead, Unchecked
from lintrules.tuples import NamedTuple


class Exit(IntEnum):
    CLEAN = 0
    FINDINGS = 1
    WRONG_CALL = 2
    UNABLE_TO_TELL = 3


class StaleEntry(NamedTuple):
    """A baseline's entry for something that is no longer there. `rule` is None for an unchecked file."""

    baseline: str
    path: str
    rule: str | None
    message: str


class Report(NamedTuple):
    """Paths are absolute; `engine.paths.shown_path` gives the form to print. Everything is in a stable order."""

    findings: Sequence[Finding] = ()
    unchecked: Sequence[Unchecked] = ()
    stale: Sequence[StaleEntry] = ()
    files_found: int = 0
    ignored: int = 0
    baselined: int = 0
    not_read: Sequence[NotRead] = ()
    out_of_scope: int = 0
    """How many of `not_read` are steps in PowerShell and other foreign languages."""
    strict_hidden: int = 0
    """How many more findings `--strict` would show."""
    listing: Sequence[Listed] | None = None
    """What became of each file, if that was asked for."""
    skipped: int = 0
    """Files that were named, but are excluded or hold no code."""
    unchanged: int = 0
    """Files that `--changed-since` left out."""
    fixed: int = 0
    repairable: tuple[int, int] = (0, 0)
    """How many findings `--fix` would repair, without and with `--unsafe-fixes`. Only the text report asks."""
    nothing_to_check: bool = False
    """Folders were named and held nothing, and that is not allowed."""
    sources: Mapping[str, str] = {}
    """The content of what was checked and is not on disk."""
    exit_zero: bool = False

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_warning]

    @property
    def files_checked(self) -> int:
        return self.files_found - len({entry.path for entry in self.unchecked})

    @property
    def exit_code(self) -> Exit:
        if self.errors and not self.exit_zero:
            return Exit.FINDINGS
        unable = self.nothing_to_check or not all(entry.allowed for entry in self.unchecked)
        return Exit.UNABLE_TO_TELL if unable else Exit.CLEAN
