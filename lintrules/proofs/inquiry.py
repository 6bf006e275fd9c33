"""Asks grep, git and jq what a proof's command had to look at. The questions run under the proof's own limits."""

from __future__ import annotations

import os

from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.processes import Finished, Limits, run_pipeline
from lintrules.tuples import NamedTuple

LISTING_BYTES = 64 * 1024**2


class Inquiry(NamedTuple):
    root: str
    environment: dict[str, str]
    limits: Limits
    source: str = os.devnull
    """The file that is the questions' standard input."""

    def lines(self, *command: str, separator: str = "\n") -> list[str]:
        """Raises Inconclusive, as `first` does, if the question gets no answer."""
        finished = self._ask(command, LISTING_BYTES)
        _check(command, finished)
        return [line for line in finished.output.split(separator) if line]

    def first(self, *command: str) -> str:
        """The start of the first line, for which the command need not run to its end."""
        finished = self._ask(command, 300)
        if not finished.output:
            _check(command, finished)
        return finished.output.strip().partition("\n")[0]

    def _ask(self, command: tuple[str, ...], most: int) -> Finished:
        limits = self.limits._replace(output_bytes=most)
        return run_pipeline([list(command)], self.root, self.environment, limits, self.source)


def _check(command: tuple[str, ...], finished: Finished) -> None:
    if finished.stopped or finished.endings[0].status not in (0, 1):
        why = finished.stopped or f"it exited {finished.endings[0].status}"
        raise Inconclusive(f"`{command[0]}` could not tell what the command looked at: {why}")
