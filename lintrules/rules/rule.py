"""What a rule's file provides, and what it yields."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from lintrules.analysis.hazard import Hazard
from lintrules.analysis.hazard import Mark as Mark
from lintrules.findings import Fix
from lintrules.text import Span

if TYPE_CHECKING:
    from lintrules.ir.graph import Flow


class Fault(NamedTuple):
    """`at` is where the truth is lost; `related` has its origin and the place where it is trusted.

    Faults whose `subject` (by default, `at`) overlaps are one fault, if both rules have a place in PRECEDENCE.
    `witness` is called only for a finding that will be shown, and gives one more note or None.
    """

    at: Mark
    message: str
    help: str
    related: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()
    strict: bool = False
    fix: Fix | None = None
    subject: Span | None = None
    witness: Callable[[], str | None] | None = None


class Rule(NamedTuple):
    """Read from `rules/<family>/<name>.py`, which has a docstring, `PYTHON_SIGNS` and `hazards`.

    `python_signs` holds regular expressions, and a Python file is parsed only if some rule's sign is in its text.
    """

    name: str
    family: str
    documentation: str
    python_signs: tuple[str, ...]
    hazards: Callable[[Flow], Iterable[Hazard]]
    match: Callable[[Flow], Iterable[Fault]] | None = None


PRECEDENCE = (
    "vacuous-compare",
    "miscounted-lines",
    "per-page-reducer",
    "failure-as-success",
    "unchecked-process",
    "error-as-zero",
    "stale-status",
    "piped-status",
    "masked-substitution",
    "discarded-status",
)
"""Where several rules fit one fault, the first of these speaks."""
