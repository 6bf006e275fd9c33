"""Shell scripts, sourced libraries and Bats tests."""

from __future__ import annotations

import re

from lintrules.hosts import shells
from lintrules.hosts.fragment import Advice, Extraction, Fragment, Shell
from lintrules.hosts.kinds import is_husky_hook
from lintrules.project import Project
from lintrules.text import SourceFile


def extract(file: SourceFile, project: Project) -> Extraction:
    words = shells.shebang_words(file.content)
    program, _ = shells.program_and_arguments(words)
    fragment = Fragment("shell", file.text, "script")
    if program == "bats" or file.path.endswith(".bats"):
        fragment.shell, fragment.shares_shell = Shell(errexit=True), True
    elif is_husky_hook(file.path):  # Husky ignores the `#!` line.
        fragment.shell = shells.default("husky").shell
    elif program in ("sh", "bash"):
        runner = shells.interpreter(words)
        fragment.shell, fragment.advice = runner.shell, script_advice(runner)
    else:
        fragment.role = "library"
        if re.search(r"(?m)^# *shellcheck .*\bshell=(?:sh|dash|ash|busybox)\b", file.content):
            fragment.shell = Shell("sh")
    return Extraction([fragment])


def script_advice(runner: shells.Interpreter) -> Advice:
    if runner.shell.program == "bash":
        return Advice("add `set -o pipefail` at the top")
    return Advice("change the script's shell to bash, and add `set -o pipefail` at the top")


def line_advice(runner: shells.Interpreter) -> Advice:
    """For a line of a recipe. A setting for the whole file would change the other recipes too."""
    if runner.shell.program == "bash":
        return Advice("start the line with `set -o pipefail;`")
    flags = f"-{'e' * runner.shell.errexit}{'u' * runner.shell.nounset}o"
    return Advice(f"run the line through `bash {flags} pipefail -c '...'`")
