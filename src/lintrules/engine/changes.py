"""Asks git what has changed since a commit, without letting it run a program that a repository names."""

from __future__ import annotations

import os
from collections.abc import Iterable

from lintrules.engine.config import CONFIG_FILES
from lintrules.engine.errors import UsageError
from lintrules.engine.git import Git, GitError
from lintrules.engine.jobs import Job, Result
from lintrules.engine.paths import shown_path
from lintrules.engine.walk import is_within, repository_above, steps_down
from lintrules.hosts import may_read
from lintrules.project import Question


class Changes:
    """What differs between the work tree and the commit where `ref` and HEAD part, untracked files included."""

    def __init__(self, ref: str, roots: Iterable[str]) -> None:
        self._changed: set[str] = set()
        self._reshaped: set[str] = set()
        """Paths that appeared or went, and the folders above them."""
        asked: list[str] = []
        for root in sorted(set(roots)):
            # A submodule does not have the ref; its parent says whether it has changed.
            if not (any(is_within(root, outer) for outer in asked) and os.path.isfile(os.path.join(root, ".git"))):
                try:
                    self._ask(ref, root)
                except GitError as error:
                    raise UsageError(f"--changed-since: {error}") from error
                asked.append(root)

    def affect(self, job: Job, result: Result) -> bool:
        """Whether the file, its configuration, or anything that its check asked about has changed."""
        folders = [os.path.dirname(step) for step in steps_down(job.root, job.path)]
        if any(os.path.join(folder, name) in self._changed for folder in folders for name in CONFIG_FILES):
            return True
        return self._touches(job.path, job.root) or any(self._alters(each, job.root) for each in result.answers)

    def _alters(self, question: Question, root: str) -> bool:
        if question.about == "sourcing":
            return any(is_within(path, root) and may_read(path) for path in self._changed)
        path = os.path.normpath(os.path.join(root, question.path))
        return self._touches(path, root) if question.about == "content" else path in self._reshaped

    def _touches(self, path: str, root: str) -> bool:
        behind_links = os.path.join(root, os.path.relpath(os.path.realpath(path), os.path.realpath(root)))
        return not self._changed.isdisjoint([root, *steps_down(root, path), behind_links])

    def _ask(self, ref: str, root: str) -> None:
        if repository_above(root) is None:
            raise UsageError(f"--changed-since: {shown_path(root)} is not in a git repository")
        git = Git(root)
        missing = f"there is no commit `{ref}` in the repository at {shown_path(root)}; is the clone shallow?"
        commit = git.line("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if not commit:
            raise GitError(missing)
        base = git.line("merge-base", commit, "HEAD") or commit
        options = ("-z", "--name-status", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
        fields = git.fields("diff", *options, base, "--")
        untracked = git.fields("ls-files", "-z", "--others", "--exclude-standard")
        for status, name in [*zip(fields[::2], fields[1::2], strict=True), *(("A", name) for name in untracked)]:
            path = os.path.normpath(os.path.join(root, name))
            self._changed.add(path)
            if status != "M" or os.path.basename(path) == ".gitignore" or os.path.isdir(path):
                self._reshaped.update([root, *steps_down(root, path)])
