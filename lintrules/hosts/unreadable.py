"""How a host gives up on a file."""

from lintrules.findings import Unchecked
from lintrules.text import SourceFile


class Unreadable(Exception):
    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.reason = reason
        self.offset = offset

    def whole(self, file: SourceFile) -> Unchecked:
        """From the place of the problem to the end of the file."""
        last = max(0, len(file.content) - 1)
        return Unchecked(file.path, file.position(min(self.offset, last))[0], file.position(last)[0], self.reason)
