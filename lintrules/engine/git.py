"""Runs git without letting it start a program that a repository names."""

from __future__ import annotations

import os
import subprocess

INERT = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "protocol.allow": "never"}


class GitError(Exception):
    """Git could not be started, or it failed."""


class Git:
    """One repository. A submodule names programs of its own, so it needs its own, and git must not descend into it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._config = dict(INERT)
        for key in self.fields("config", "-z", "--name-only", "--get-regexp", r"^filter\."):
            self._config[key] = "false" if key.endswith(".required") else ""

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).strip()

    def fields(self, *arguments: str) -> list[str]:
        """The output of a command that is given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def run(self, *arguments: str) -> bytes:
        """Git's output. Status 1 means "none", and is no error."""
        environment = dict(os.environ, GIT_OPTIONAL_LOCKS="0", GIT_NO_LAZY_FETCH="1")
        # A git hook sets these for its own repository, which need not be this one.
        for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
            environment.pop(name, None)
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(self._config.items(), first):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        environment["GIT_CONFIG_COUNT"] = str(first + len(self._config))
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self.root, env=environment, stdin=subprocess.DEVNULL, capture_output=True
            )
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}") from error
        if done.returncode not in (0, 1):
            raise GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout
