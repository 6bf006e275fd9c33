"""Writes a file whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
import sys
from contextlib import suppress


def write_atomically(path: str, data: bytes, *, durable: bool = True) -> None:
    """Keeps the mode and, where allowed, the owner of a file that is there, and writes through a link."""
    try:
        old = os.stat(path)
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):  # Such as /dev/stdout, which must not be replaced.
        with open(path, "wb") as stream:
            stream.write(data)
        return
    if old and is_read_only(path):
        raise PermissionError(errno.EACCES, "the file is read-only")
    path = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(path), f".honestlint-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if old:
                _inherit(draft, old)
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def is_read_only(path: str) -> bool:
    """By its mode too, which root would pass over."""
    return not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222)


def _inherit(path: str, old: os.stat_result) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(path, old.st_uid, old.st_gid)
    os.chmod(path, stat.S_IMODE(old.st_mode))
