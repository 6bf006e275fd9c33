"""Tells which files a change can have affected, by putting each check's questions to the base commit too."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from functools import cache
from typing import Any

from lintrules.engine.base_tree import BaseTree
from lintrules.engine.baseline import Baseline
from lintrules.engine.config import CONFIG_FILES, Config
from lintrules.engine.differences import Differences
from lintrules.engine.errors import UsageError
from lintrules.engine.git import GitError
from lintrules.engine.jobs import Job, Result
from lintrules.engine.links import route
from lintrules.engine.paths import shown_path
from lintrules.engine.snapshot import Snapshot
from lintrules.engine.walk import is_within, repository_above
from lintrules.hosts.folders import ancestors
from lintrules.project import Project, Question, Tree

Chain = list[tuple[str, dict[str, Any]]]
"""Tables, each with its folder."""


class Changes:
    """What differs between the work tree and the commit where `ref` and HEAD part, untracked files included."""

    def __init__(self, ref: str, roots: Iterable[str]) -> None:
        try:
            differences = Differences(ref, roots)
        except GitError as error:
            raise UsageError(f"--changed-since: {error}") from error
        self._changed = differences.before.keys()
        self._is_empty = not differences.before and not differences.unknown
        self._comparison = cache(lambda root: _Comparison(os.path.realpath(root), differences))

    def affect(self, job: Job, config: Config, result: Result, baseline: Baseline | None) -> bool:
        """Whether the file, its configuration, its baseline or an answer that its check was given has changed."""
        if self._is_empty:
            return False
        if not self._changed.isdisjoint(route(job.path)):
            return True
        comparison = self._comparison(job.root)
        path = os.path.relpath(job.path, job.root).replace(os.sep, "/")
        try:
            if baseline and job.path in comparison.dropped_from(baseline):
                return True
            if any(map(self._is_edited, config.given)) if config.given else comparison.reconfigures(path):
                return True
            altered = filter(comparison.alters, result.answers)
            if job.host == "python":
                return any(altered) and not comparison.has_same_findings(job, result)
            return any(one.about != "callers" or not comparison.has_same_callers(one.path, job) for one in altered)
        except GitError:  # A partial clone lacks the old content, so it may have been anything.
            return True

    def _is_edited(self, config: str) -> bool:
        """A file behind `--config` may lie in another repository than what it governs, or in none."""
        root = repository_above(os.path.dirname(config))
        return root is not None and self._comparison(root).edits_table(shown_path(config, root))


class _Comparison:
    """One root, today and at the base commit."""

    def __init__(self, root: str, differences: Differences) -> None:
        self._today = Snapshot(root)
        self._base = BaseTree(self._today, differences.before)
        self._unknown = differences.unknown
        self.alters = cache(self._alters)
        self.dropped_from = cache(self._dropped_from)
        self._chain = cache(_chain)
        self.edits_table = cache(lambda path: _table(self._today, path) != _table(self._base, path))

    def _dropped_from(self, baseline: Baseline) -> set[str]:
        path = os.path.relpath(os.path.realpath(baseline.path), self._today.root).replace(os.sep, "/")
        earlier = self._base.read(path)
        return baseline.dropped_since(earlier.content) if earlier else set()

    def reconfigures(self, path: str) -> bool:
        return self._configuration(self._today, path) != self._configuration(self._base, path)

    def has_same_callers(self, path: str, job: Job) -> bool:
        """Most edits to a workflow change nothing about how it runs a script."""
        from lintrules.engine.check import knowledge_of
        from lintrules.link.callers import callers_of

        if self._unknown:
            return False
        knowledge = knowledge_of(job.settings.additions)
        try:
            today, base = (callers_of(path, Project(tree), knowledge) for tree in (self._today, self._base))
        except Exception:  # What cannot be traced at the base commit may have been anything.
            return False
        return today.is_whole and base.is_whole and set(today.uses) == set(base.uses)

    def has_same_findings(self, job: Job, result: Result) -> bool:
        """Most edits to a module change nothing for those that import it, and must not bring up their old findings."""
        from lintrules.engine.check import check

        path = os.path.relpath(job.path, job.root).replace(os.sep, "/")
        file = self._base.read(path) if result.findings and not result.unchecked and not self._unknown else None
        if file is None:
            return False
        try:
            earlier = check(job._replace(path=file.path, root=self._base.root), file, Project(self._base))
        except Exception:  # What cannot be traced at the base commit may have been anything.
            return False
        today, base = ({(one.fingerprint, one.message) for one in each.findings} for each in (result, earlier))
        return today == base

    def _configuration(self, tree: Tree, path: str) -> list[Chain]:
        """The nearest table governs. Those above it still decide whether the walk gets there."""
        chains = [chain for folder in ancestors(path) if (chain := self._chain(tree, folder))]
        above = ([(at, {"": table["exclude"]}) for at, table in chain if "exclude" in table] for chain in chains[1:])
        return [*chains[:1], *(excluding[:1] for excluding in above if excluding)]

    def _alters(self, question: Question) -> bool:
        if question.about in ("all", "callers"):
            return any(map(self.alters, question.members))
        place = route(os.path.join(self._today.root, question.path))[-1]
        is_listing = question.about in ("candidates", "glob")
        if any(is_within(place, folder) or (is_listing and is_within(folder, place)) for folder in self._unknown):
            return True
        if question.about == "candidates":  # If a new file was chosen, the question `listed` shows it.
            today, base = (tree.files(question.path, question.terms) for tree in (self._today, self._base))
            return not set(base) <= set(today)
        return not self._today.still_answers(question, self._base.answer(question))


def _chain(tree: Tree, folder: str) -> Chain:
    """The table that stands in this folder, and then those that it extends."""
    paths = (f"{folder}/{name}" for name in CONFIG_FILES)
    path = next((each for each in paths if _table(tree, each) is not None), None)
    tables: dict[str, dict[str, Any]] = {}
    while path is not None and (path := posixpath.normpath(path)) not in tables:
        table = tables[path] = _table(tree, path) or {}
        path = posixpath.join(posixpath.dirname(path), str(table["extend"])) if "extend" in table else None
    return [(posixpath.dirname(path), table) for path, table in tables.items()]


def _table(tree: Tree, path: str) -> dict[str, Any] | None:
    """The configuration in this file. One that is not valid equals no valid one."""
    file = tree.read(path)
    is_shared = posixpath.basename(path) == "pyproject.toml"
    if file is None or (is_shared and "honestlint" not in file.content):
        return None
    import tomli

    try:
        table = tomli.loads(file.content)
        return dict(table["tool"]["honestlint"]) if is_shared else table
    except KeyError:
        return None
    except (ValueError, TypeError, RecursionError):
        return {"": file.content}
