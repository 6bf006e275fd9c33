"""Which paths git tracks, read from its index as gitformat-index(5) describes it.

Git is not started: a CI image may lack it, and it refuses a checkout that another user owns.
"""

from __future__ import annotations

import os
import re
import struct
from functools import cached_property

from lintrules.engine.reading import Unreadable, read_bytes

_STAT_BYTES = 40
_EXTENDED = 0x4000


class Tracked:
    """The paths in the index of the repository at `root`, and the folders above them. It is read when first asked."""

    def __init__(self, root: str) -> None:
        self._root = os.path.join(root, "")
        self.problem: str | None = None
        """Why the index could not be read, once it has been asked."""

    def __contains__(self, path: str) -> bool:
        return path.removeprefix(self._root).replace(os.sep, "/") in self._paths

    @cached_property
    def _paths(self) -> set[str]:
        try:
            names = _tracked_names(self._root)
        except Unreadable as error:
            names, self.problem = [], str(error)
        except (ValueError, IndexError, struct.error):
            names, self.problem = [], "damaged, or in a format that is not known"
        paths: set[str] = set()
        for name in map(os.fsdecode, names):
            while name and name not in paths:
                paths.add(name)
                name = name.rpartition("/")[0]
        return paths


def _tracked_names(root: str) -> list[bytes]:
    folder = os.path.join(root, ".git")
    if os.path.isfile(folder):  # A submodule or a linked work tree.
        folder = os.path.join(root, _line(folder).removeprefix("gitdir: "))
    try:
        os.stat(os.path.join(folder, "index"))
    except (FileNotFoundError, NotADirectoryError):  # Nothing has been added, or this is no repository.
        return []
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from error
    config = _line(os.path.join(folder, _line(os.path.join(folder, "commondir")), "config"))
    hash_bytes = 32 if re.search(r"(?im)^\s*objectformat\s*=\s*sha256", config) else 20
    names, link = _read_index(os.path.join(folder, "index"), hash_bytes)
    if any(link[:hash_bytes]):
        shared, _ = _read_index(os.path.join(folder, f"sharedindex.{link[:hash_bytes].hex()}"), hash_bytes)
        deleted = _bitmap(link[hash_bytes:], len(shared))
        names += (name for index, name in enumerate(shared) if index not in deleted)
    return names


def _line(path: str) -> str:
    return os.fsdecode(read_bytes(path)).strip() if os.path.isfile(path) else ""


def _read_index(path: str, hash_bytes: int) -> tuple[list[bytes], bytes]:
    """The names of the entries, and the extension that links a split index to its other half."""
    data = read_bytes(path, 1 << 32)
    signature, version, count = struct.unpack_from(">4sLL", data)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError
    names, name, position = [], b"", 12
    for _ in range(count):
        (flags,) = struct.unpack_from(">H", data, position + _STAT_BYTES + hash_bytes)
        start = position + _STAT_BYTES + hash_bytes + (4 if flags & _EXTENDED else 2)
        dropped = len(name)
        if version == 4:  # A name is the one before it, less so many bytes, plus its own.
            dropped, start = _varint(data, start)
        end = data.index(0, start)
        name = name[: len(name) - dropped] + data[start:end]
        names.append(name)
        position = end + 1 if version == 4 else position + (end - position) // 8 * 8 + 8
    link = b""
    while position < len(data) - hash_bytes:
        signature, size = struct.unpack_from(">4sL", data, position)
        position += 8 + size
        if signature == b"link":
            link = data[position - size : position]
    if position != len(data) - hash_bytes:
        raise ValueError
    return names, link


def _varint(data: bytes, position: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = data[position] & 0x7F
    while data[position] & 0x80:
        position += 1
        number = (number + 1) << 7 | data[position] & 0x7F
    return number, position + 1


def _bitmap(data: bytes, limit: int) -> set[int]:
    """The bits below `limit` that an EWAH bitmap sets. A marker word gives a run of equal words, then plain ones."""
    words = iter(struct.unpack_from(f">{struct.unpack_from('>L', data, 4)[0]}Q", data, 8) if data else ())
    bits: set[int] = set()
    position = 0
    for marker in words:
        end = position + 64 * (marker >> 1 & 0xFFFFFFFF)
        bits.update(range(position, min(end, limit)) if marker & 1 else ())
        position = end
        for _, word in zip(range(marker >> 33), words, strict=False):
            bits.update(position + bit for bit in range(64) if word >> bit & 1)
            position += 64
    return bits
