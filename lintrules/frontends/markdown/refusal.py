"""Why a proof cannot be run."""

from __future__ import annotations

from lintrules.text import Text


class Refusal(Exception):
    """`at` is the part of the document to blame, and `repair` a clause that starts with a verb."""

    def __init__(self, reason: str, at: Text, repair: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.at = at
        self.repair = repair
