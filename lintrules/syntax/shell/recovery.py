"""How reading goes on after an error."""

from __future__ import annotations

from lintrules.syntax.shell.scanner import Failure
from lintrules.syntax.shell.tokens import CLOSERS, TokenReader

_DEBRIS = r"""(?:[^\n;()'"\\#]++|(?<![ \t])#|\\[\s\S]?|'[^'\n]*+'|"(?:[^"\\\n]|\\.)*+"|\([^()\n]*+\)|['"(])*"""


class RecoveringReader(TokenReader):
    def recover(self, start: int, failure: Failure) -> None:
        """Give up the statement at `start` and go on at the next `;` or line. What lies beyond is read again."""
        self.move_back(failure.offset)
        self._pass_debris()
        while self.comments and self.comments[-1].start >= failure.offset:
            self.comments.pop()
        while self.errors and self.errors[-1].start >= start:
            self.errors.pop()
        while self.heredocs and self.heredocs[-1].start >= failure.offset:
            self.heredocs.pop()
        self.report(start, failure.reason, self.position)

    def pass_stray_closer(self) -> None:
        """After an error it most likely closes what was lost, so it is not an error of its own."""
        if not self.errors:
            self.report(self.position, self.unexpected().reason, self.token_end)
        self.position = self.token_end
        if self.skip_blanks() in ";&|<>":
            self._pass_debris()

    def _pass_debris(self) -> None:
        if self.peek() not in CLOSERS:
            self.take(_DEBRIS)
        if self.source.startswith(";", self.position) and not self.peek():
            self.position += 1
