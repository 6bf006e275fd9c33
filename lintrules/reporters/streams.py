"""Standard streams that write all that they are given, or record why not.

Python's own drop the rest of a short write when they are unbuffered, and argparse swallows their errors.
"""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

losses: dict[str, OSError] = {}
"""Each destination that did not take all of its text during this run, and why."""


@contextmanager
def watched_streams() -> Iterator[None]:
    """Streams that a caller has put in place of the process's own are left alone."""
    losses.clear()
    with ExitStack() as stack:
        if sys.stdout is sys.__stdout__:
            stack.enter_context(redirect_stdout(_watched("standard output", sys.stdout)))
        if sys.stderr is None:  # `2>&-` asks for silence.
            stack.enter_context(redirect_stderr(io.StringIO()))
        elif sys.stderr is sys.__stderr__:
            stack.enter_context(redirect_stderr(_watched("standard error", sys.stderr)))
        yield


def _watched(name: str, stream: Any) -> io.TextIOWrapper:
    """`stream` is None if it was closed before the program started."""
    writer = _WholeWriter(name, stream and getattr(stream.buffer, "raw", stream.buffer))
    return io.TextIOWrapper(writer, stream and stream.encoding, "backslashreplace", write_through=True)


class _WholeWriter(io.RawIOBase):
    def __init__(self, name: str, raw: io.RawIOBase | None) -> None:
        self.name = name
        self._raw = raw

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._raw is not None and self._raw.isatty()

    def fileno(self) -> int:
        return self._open().fileno()

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest and self.name not in losses:
            try:
                written = self._open().write(rest)
            except OSError as error:
                losses[self.name] = error
                break
            if written is None:  # A full pipe that its owner made non-blocking, as Node does.
                from select import select

                select([], [self], [])
            rest = rest[written or 0 :]
        return len(data)

    def _open(self) -> io.RawIOBase:
        if self._raw is None:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        return self._raw
