"""Patterns in the syntax of .gitignore, for ignore files and for configuration."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from functools import cached_property

from lintrules.engine.paths import shown_path


class Globs:
    """Patterns that are relative to `folder`. They are compiled when first used; as in git, a bad one is skipped."""

    def __init__(self, folder: str, patterns: Sequence[str]) -> None:
        self._prefix = os.path.join(folder, "")
        self._patterns = patterns

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """What the last pattern to match this very path says: False after a `!`, None if there is none."""
        relative = path.removeprefix(self._prefix).replace(os.sep, "/")
        for expression, folders_only, verdict in self._compiled:
            match = expression.match(relative)
            # pathspec sets its one group when only a folder above the path has matched.
            if match and match.lastindex is None and (is_folder or not folders_only):
                return verdict
        return None

    def covers(self, path: str) -> bool:
        """Whether a file, or a folder that it lies in, is matched."""
        is_folder = False
        while self._patterns and path.startswith(self._prefix) and path != self._prefix:
            if self.verdict(path, is_folder):
                return True
            path, is_folder = os.path.dirname(path), True
        return False

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], bool, bool]]:
        return [compiled for pattern in reversed(self._patterns) if (compiled := _compile(pattern))]


def anchored(patterns: Sequence[str], folder: str, top: str) -> Globs:
    """Configured patterns, for files below `top`. A path in one starts at `folder`; a bare name matches anywhere."""
    if not patterns or os.path.join(top, "").startswith(os.path.join(folder, "")):
        return Globs(folder, [each[1:] if each.startswith("./") else each for each in patterns])
    way = re.sub(r"[][*?\\]", r"\\\g<0>", shown_path(folder, top))

    def moved(pattern: str) -> str:
        body = pattern.removeprefix("!")
        if "/" not in body.rstrip().rstrip("/") or body.startswith(("**/", "#")):
            return pattern
        return f"{'!' * (body != pattern)}/{posixpath.normpath(f'{way}/{body}')}{'/' * body.endswith('/')}"

    return Globs(top, list(map(moved, patterns)))


def _compile(pattern: str) -> tuple[re.Pattern[str], bool, bool] | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    folders_only = pattern.rstrip().endswith("/")
    try:
        expression, verdict = GitIgnoreSpecPattern.pattern_to_regex(pattern.rstrip()[:-1] if folders_only else pattern)
        if not isinstance(expression, str) or verdict is None:
            return None
        return re.compile(expression), folders_only, verdict
    except (ValueError, re.error):
        return None
