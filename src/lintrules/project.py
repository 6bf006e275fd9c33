"""The one door to a project's other files. It stays inside the root and records what it was asked."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from fnmatch import translate
from functools import cached_property
from typing import Literal, NamedTuple

from lintrules.text import HOLE, SourceFile

MAX_FILE_BYTES = 2_000_000

ROOT = "@root"
"""Starts a path that is known to be anchored at the project root, as one built from `$0` or `__file__` is.

It is an ordinary word to a shell, because such a path may end up in the text of `bash -c`.
"""

_SOURCED = r"(?:source(?<![^\s;&|(]source)|\.(?<![^\s;&|(]\.)|load(?<![^\s;&|(]load)) ([^\n;&|#]*)"
"""Each word comes before the test of what precedes it, because that is searched for much faster."""

Kind = Literal["file", "folder", "missing"]


class Question(NamedTuple):
    """What a result depended on: a file's `content`, a path's `kind`, the `files` below a folder, or `sourcing`."""

    about: Literal["content", "kind", "files", "sourcing"]
    path: str


class Tree:
    """A project's files as one run sees them. Paths are relative to `root`, with `/`; the root itself is `.`."""

    def __init__(
        self, root: str, list_files: Callable[[str], list[str]], unsaved: dict[str, SourceFile] | None = None
    ) -> None:
        """`list_files(root)` gives the files that git does not ignore. `unsaved` is keyed by absolute path."""
        self.root = root
        self._real_root = os.path.join(os.path.realpath(root), "")
        self._list_files = list_files
        self._unsaved = unsaved or {}

    @cached_property
    def all_files(self) -> list[str]:
        return sorted(self._list_files(self.root))

    @cached_property
    def sourcing(self) -> dict[str, str]:
        """What follows each `source`, `.` and `load`, by file. Made once, or each library would read every file."""
        files = ((path, self.read(path)) for path in self.all_files if self._may_hold_shell(path))
        return {
            path: "\n".join(found) for path, file in files if file and (found := re.findall(_SOURCED, file.content))
        }

    def _may_hold_shell(self, path: str) -> bool:
        return not path.endswith((".py", ".md", ".json", ".jq"))

    def absolute(self, path: str) -> str | None:
        """None if the path leaves the root, by `..` or by a link."""
        joined = os.path.normpath(os.path.join(self.root, path))
        inside = "\0" not in joined and os.path.join(os.path.realpath(joined), "").startswith(self._real_root)
        return joined if inside else None

    def kind(self, path: str) -> Kind:
        absolute = self.absolute(path)
        if absolute is None:
            return "missing"
        return "file" if os.path.isfile(absolute) else "folder" if os.path.isdir(absolute) else "missing"

    def read(self, path: str) -> SourceFile | None:
        absolute = self.absolute(path)
        if absolute in self._unsaved:
            return self._unsaved[absolute]
        try:
            if absolute is None or not os.path.isfile(absolute) or os.path.getsize(absolute) > MAX_FILE_BYTES:
                return None
            file = SourceFile.read(absolute)
        except OSError:
            return None
        return None if "\0" in file.content else file

    def files(self, folder: str) -> list[str]:
        prefix = "" if folder == "." else folder + "/"
        return [path for path in self.all_files if path.startswith(prefix)]

    def answer(self, question: Question) -> str:
        """A short form of today's answer, to tell whether it has changed."""
        if question.about == "kind":
            return "outside" if self.absolute(question.path) is None else self.kind(question.path)
        if question.about == "files":
            return digest("\0".join(self.files(question.path)))
        if question.about == "sourcing":
            return digest(repr(self.sourcing))
        file = self.read(question.path)
        return "unreadable" if file is None else digest(file.content)


def digest(content: str) -> str:
    from hashlib import blake2b  # Loading OpenSSL would slow the start of `hook`.

    return blake2b(content.encode(errors="surrogatepass"), digest_size=16).hexdigest()


class Project:
    """The tree as the check of one file sees it. `questions` is all that the result depends on."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.root = tree.root
        self.questions: set[Question] = set()

    def relative(self, file: SourceFile) -> str:
        return os.path.relpath(file.path, self.root).replace(os.sep, "/")

    def resolve(self, folder: str | None, path: str) -> str | None:
        """`path` as seen from `folder`, relative to the root. None if that is not known or is outside the root."""
        if path.startswith(ROOT):
            folder, path = ".", "." + path.removeprefix(ROOT)
        if folder is None or HOLE in path:
            return None
        joined = os.path.normpath(os.path.join(folder, path)).replace(os.sep, "/")
        return None if joined.startswith(("/", "~")) or self._tree.absolute(joined) is None else joined

    def kind(self, path: str) -> Kind:
        self.questions.add(Question("kind", path))
        return self._tree.kind(path)

    def read(self, path: str) -> SourceFile | None:
        """None if the file is missing, outside the root, too large or not text."""
        self.questions.add(Question("content", path))
        return self._tree.read(path)

    def files(self, folder: str = ".") -> list[str]:
        """Every file below `folder` that git does not ignore, sorted."""
        self.questions.add(Question("files", folder))
        return self._tree.files(folder)

    def sourcing(self) -> dict[str, str]:
        """For each file that may source another, the operands as they are written, one a line."""
        self.questions.add(Question("sourcing", "."))
        return self._tree.sourcing

    def glob(self, pattern: str) -> list[str]:
        """The files and folders that match. `**` spans folders; `*` matches a leading dot too."""
        parts = pattern.split("/")
        fixed = next((index for index, part in enumerate(parts) if set(part) & set("*?[")), None)
        if fixed is None:
            return [] if self.kind(pattern) == "missing" else [pattern]
        matchers = [None if part == "**" else re.compile(translate(part)) for part in parts[fixed:]]
        found: set[str] = set()
        for path in self.files("/".join(parts[:fixed]) or "."):
            names = path.split("/")
            found.update("/".join(names[:depth]) for depth in _matched_depths(matchers, names, fixed))
        return sorted(found)


def _matched_depths(matchers: list[re.Pattern[str] | None], names: list[str], start: int) -> set[int]:
    depths = {start}
    for matcher in matchers:
        if matcher is None:
            depths = set(range(min(depths), len(names) + 1)) if depths else depths
        else:
            depths = {depth + 1 for depth in depths if depth < len(names) and matcher.match(names[depth])}
    return depths - {0}
