"""The results of a run, as plain data that every reporter and the cache share. Paths are absolute."""

from __future__ import annotations

from lintrules.text import Span
from lintrules.tuples import NamedTuple


class Location(NamedTuple):
    """Lines and columns start at 1 and count characters; `end_column` is one past the last."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, span: Span) -> Location:
        return cls(span.file.path, *span.file.position(span.start), *span.file.position(span.end))


class Related(NamedTuple):
    location: Location
    message: str


class Edit(NamedTuple):
    location: Location
    replacement: str


class Fix(NamedTuple):
    """A mechanical repair. It is not `safe` if it can stop code that passes today, as pipefail can."""

    title: str
    edits: tuple[Edit, ...]
    safe: bool


class Finding(NamedTuple):
    """`label` describes the main location. `also` names other rules that fit the same fault.

    `likelihood` and `sink` name its cell of the level table. `is_warning` is the user's choice: it fails nothing.
    """

    rule: str
    location: Location
    message: str
    help: str
    strict: bool
    fingerprint: str
    label: str = ""
    related: tuple[Related, ...] = ()
    notes: tuple[str, ...] = ()
    fix: Fix | None = None
    also: tuple[str, ...] = ()
    likelihood: str = ""
    sink: str = ""
    is_warning: bool = False

    @property
    def level(self) -> str:
        return "warning" if self.is_warning else "error"


class Unchecked(NamedTuple):
    """Code that was found and could not be checked. An `allowed` entry is listed but leaves the exit code alone."""

    path: str
    line: int
    end_line: int
    reason: str
    allowed: bool = False


class NotRead(NamedTuple):
    """Code in a language or a host that honestlint does not read. `line` is None for a whole file."""

    path: str
    line: int | None
    reason: str

    @classmethod
    def at(cls, span: Span, reason: str) -> NotRead:
        return cls(span.file.path, span.line, reason)
