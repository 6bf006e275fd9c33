"""Reads a file to be checked, or says why it cannot be."""

from __future__ import annotations

import errno
import os
import stat

from lintrules.engine.limits import TOO_LARGE
from lintrules.project import MAX_FILE_BYTES


class Unreadable(Exception):
    """The message is the cause, worded for the list of unchecked files."""


def read_bytes(path: str, count: int = MAX_FILE_BYTES + 1) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # Opening a named pipe would wait for ever.
            raise Unreadable("not a regular file")
        with open(path, "rb", buffering=0) as stream:
            return stream.readall() if status.st_size <= count else stream.read(count)
    except OSError as error:
        raise Unreadable(cause(error, path)) from error


def cause(error: OSError, path: str) -> str:
    if error.errno == errno.ELOOP:
        return "a link that loops"
    if error.errno == errno.ENOENT and os.path.islink(path):
        return f"a dangling link to {os.readlink(path)}"
    return f"cannot be read: {error.strerror}"


def decode(data: bytes) -> str:
    """The text as it was saved, with its BOM, its line ends and any byte that is not UTF-8."""
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(TOO_LARGE)
    if b"\0" in data:
        raise Unreadable("holds NUL bytes: a binary file, or UTF-16 text that should be saved as UTF-8")
    text = data.decode(errors="surrogateescape")
    if "\n" not in text and "\r" in text.rstrip():
        raise Unreadable("its lines end in CR alone; save it with LF or CRLF")
    return text


def read_text(path: str) -> str:
    return decode(read_bytes(path))
