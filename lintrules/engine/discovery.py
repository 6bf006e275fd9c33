"""Turns the paths on the command line into the files to check."""

from __future__ import annotations

import os
from collections.abc import Container, Sequence
from functools import cache

from lintrules import hosts
from lintrules.engine.assembly import Checked
from lintrules.engine.config import Config, Configs
from lintrules.engine.errors import UsageError
from lintrules.engine.jobs import Job, Result
from lintrules.engine.reading import Unreadable, cause, decode, read_bytes
from lintrules.engine.walk import PRUNED, is_within, list_files, repository_above, root_of, walk
from lintrules.hosts.unread import may_hold_unread_code, why_not_read
from lintrules.project import Project, Tree
from lintrules.tuples import NamedTuple


class Target(NamedTuple):
    """A file that was found. `problem` says why it cannot be checked, where that is plain already."""

    job: Job
    config: Config
    problem: str | None = None


class Discovery:
    def __init__(self, configs: Configs, roots: Container[str] = ()) -> None:
        """A named folder that is in `roots` is a project of its own, although it lies in a repository."""
        self._configs = configs
        self._roots = roots
        self._by_real_path: dict[str, Target] = {}
        self.folders: dict[str, str] = {}
        """Each folder that was named, and its root."""
        self.named_files: dict[str, str] = {}
        """Each as it was named, by its real path."""
        self._unread: dict[str, Checked] = {}
        self.excluded: dict[str, str] = {}
        """The files that may hold code, and the folders, that were left out, each with the reason."""
        self._outer = ""
        self._provenances: dict[str, str] = {}

    @property
    def unread(self) -> list[Checked]:
        """The files that hold code of a kind that no host reads."""
        return list(self._unread.values())

    @property
    def targets(self) -> list[Target]:
        return sorted(self._by_real_path.values(), key=lambda target: target.job.path)

    def add_paths(self, paths: Sequence[str]) -> None:
        for path in paths:
            if not os.path.lexists(path):
                raise UsageError(f"{path}: no such file or folder")
        # Outer folders first, so that a file which is named twice gets the wider root.
        for path in sorted(map(os.path.abspath, paths), key=lambda path: (not os.path.isdir(path), len(path))):
            if os.path.isdir(path):
                self._add_folder(path)
            else:
                self.add_file(path, os.getcwd())

    def add_file(self, path: str, named_folder: str, data: bytes | None = None) -> None:
        """`data`, if given, stands in for what is on disk."""
        root = root_of(path, named_folder)
        self._outer = repository_above(named_folder) or ""
        self.named_files[os.path.realpath(path)] = path
        if self._configs.excludes_file(path, root):
            self.excluded[path] = PRUNED
        elif target := self._target(path, root, data):
            self._keep(target, os.path.realpath(path))

    def _add_folder(self, start: str) -> None:
        self._outer = "" if start in self._roots else repository_above(start) or ""
        start_root = self.folders[start] = self._outer or start
        self._configs.of_folder(start, start_root)  # A bad one is an error even if no file is found.
        real_start = os.path.realpath(start)
        for folder in walk(start, start_root, self._configs.excludes):
            if folder.error:
                self._keep(self._unreadable(folder.path, folder.root, cause(folder.error, folder.path)), folder.path)
            if folder.tracked.problem and folder.left_out:
                index = os.path.join(folder.root, ".git", "index")
                problem = f"git's index, which says whether an ignored file is tracked: {folder.tracked.problem}"
                self._keep(self._unreadable(folder.root, folder.root, problem, index), index)
            for entry, reason in folder.left_out:
                self._leave_out(entry.path, reason, os.path.isdir(entry.path))
            for entry in folder.files:
                path = entry.path
                if entry.is_symlink() and os.path.isdir(path):
                    self._add_linked_folder(path, folder.root, real_start)
                elif _is_device(entry) and not hosts.host_of(path, b""):
                    continue
                elif entry.is_symlink():
                    self._add_link(path, folder.root)
                elif target := self._target(path, folder.root):
                    self._keep(target, real_start + path.removeprefix(start))

    def _leave_out(self, path: str, reason: str, is_folder: bool) -> None:
        if is_folder or hosts.may_read(path) or may_hold_unread_code(path):
            self.excluded[path] = reason

    def _add_linked_folder(self, path: str, root: str, real_start: str) -> None:
        if is_within(os.path.realpath(path), real_start):
            self.excluded[path] = "a link to a folder that is listed under its own name"
        else:
            self._pass_over(path, root, "a link to a folder elsewhere; name it to have it checked")

    def _add_link(self, path: str, root: str) -> None:
        target = self._target(path, root)
        if target is None:
            return
        real_path = os.path.realpath(path)
        if not target.problem and not is_within(real_path, os.path.realpath(root)):
            target = target._replace(problem="a link that leaves the project; name it to have it checked")
        self._keep(target, path if target.problem else real_path)

    def _pass_over(self, path: str, root: str, reason: str) -> None:
        config, real_path = self._configs.of_file(path, root), os.path.realpath(path)
        if real_path not in self._unread or not os.path.islink(path):
            self._unread[real_path] = Checked(
                Job(path, root, "", config.settings(path)), config, Result.unread(path, reason)
            )

    def _keep(self, target: Target, real_path: str) -> None:
        """A file and the links to it are one file, known by its own name if that was found."""
        known = self._by_real_path.get(real_path)
        if known is None or (os.path.islink(known.job.path) and not os.path.islink(target.job.path)):
            self._by_real_path[real_path] = target

    def _target(self, path: str, root: str, data: bytes | None = None) -> Target | None:
        try:
            head = read_bytes(path, hosts.HEAD_BYTES) if data is None else data[: hosts.HEAD_BYTES]
            host = hosts.host_of(path, head)
        except Unreadable as error:
            may_be_script = "." not in os.path.basename(path)
            return self._unreadable(path, root, str(error)) if may_be_script or hosts.host_of(path, b"") else None
        if host is None:
            if reason := why_not_read(path, head, cache(lambda: loose_text(path, data))):
                self._pass_over(path, root, reason)
            return None
        try:
            content = None if data is None else decode(data)
        except Unreadable as error:
            return self._unreadable(path, root, str(error))
        config = self._configs.of_file(path, root)
        settings = config.settings(path)._replace(provenance=self._provenance_of(root))
        return Target(Job(path, root, host, settings, content), config)

    def _provenance_of(self, root: str) -> str:
        """What the repository that was asked about says of one within it. No check can look above its own root."""
        if not self._outer or root == self._outer or not is_within(root, self._outer):
            return ""
        if root not in self._provenances:
            from lintrules.engine.provenance import provenance

            any_file = os.path.relpath(os.path.join(root, "-"), self._outer).replace(os.sep, "/")
            self._provenances[root] = provenance(Project(Tree(self._outer, list_files)), any_file, "")
        return self._provenances[root]

    def _unreadable(self, path: str, root: str, problem: str, shown: str | None = None) -> Target:
        config = self._configs.of_folder(root if path == root else os.path.dirname(path), root)
        return Target(Job(shown or path, root, "", config.settings(path)), config, problem)


def loose_text(path: str, data: bytes | None = None) -> str:
    """Good enough to search for signs of code."""
    try:
        return (read_bytes(path) if data is None else data).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    except Unreadable:
        return ""


def _is_device(entry: os.DirEntry[str]) -> bool:
    """Or a pipe or a socket, or a link to one of those."""
    if entry.is_symlink():
        return os.path.exists(entry.path) and not os.path.isfile(entry.path)
    return not entry.is_file()
