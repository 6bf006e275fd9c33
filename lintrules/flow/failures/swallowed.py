"""A place where a check that failed or did not finish is made to pass."""

from __future__ import annotations

from typing import Literal, NamedTuple

from lintrules.ir.commands import Command
from lintrules.ir.graph import Placed

Shape = Literal["handler", "trap", "finally", "timeout", "alarm", "gather", "wait", "fallback"]


class Swallowed(NamedTuple):
    """`result` is the wrong answer, as a sentence. `is_certain` if the evidence is enough for a default finding."""

    shape: Shape
    at: Placed
    result: str
    check: Command | None
    trusted: Placed | None
    is_certain: bool
    around: Placed | None = None
    """A larger statement, whose comments may declare the check advisory."""


class Pass(NamedTuple):
    """How a handler lets a check pass. `is_outright` if it says "passed" in so many words, or undoes an assertion."""

    result: str
    trusted: Placed
    is_certain: bool = True
    is_outright: bool = False
