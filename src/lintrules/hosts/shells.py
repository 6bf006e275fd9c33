"""Reads the command line that starts an interpreter: a shebang, `shell:`, `SHELL [...]`, `.SHELLFLAGS`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lintrules.findings import NotRead
from lintrules.hosts.fragment import Extraction, Fragment, Language, Shell
from lintrules.hosts.windows import looks_like_windows
from lintrules.knowledge.hosts import shell_command
from lintrules.text import HOLE

_LETTERS = {"e": "errexit", "u": "nounset"}
_LAUNCHERS = ("env", "busybox", "with-contenv", "sudo", "exec")
_ALIASES = {"dash": "sh", "ash": "sh", "pypy": "python", "uv": "python", "pipx": "python", "gmake": "make"}


class Interpreter(NamedTuple):
    """`language` is None for one that we do not read, such as PowerShell."""

    language: Language | None
    shell: Shell = Shell()
    known: bool = True

    def with_options(self, names: Iterable[str], on: bool = True) -> Interpreter:
        """Options by their long names; those that no rule cares about are dropped."""
        changes = {name: on for name in names if name in Shell._fields[1:]}
        return self._replace(shell=self.shell._replace(**changes))  # type: ignore[arg-type]

    def with_flags(self, flags: Sequence[str]) -> Interpreter:
        """Apply the arguments of `bash` or of `set`."""
        result = self
        remaining = iter(flags)
        for flag in remaining:
            if HOLE in flag:
                return UNKNOWN
            if flag[:1] not in ("-", "+") or flag.startswith("--"):
                continue
            names = [next(remaining, "") if letter in "oO" else _LETTERS.get(letter, "") for letter in flag[1:]]
            result = result.with_options(names, on=flag[0] == "-")
        return result

    def with_environment(self, shellopts: str | None) -> Interpreter:
        """Bash turns on whatever an exported SHELLOPTS lists."""
        if not shellopts or self.language != "shell" or self.shell.program != "bash":
            return self
        return UNKNOWN if HOLE in shellopts else self.with_options(shellopts.split(":"))


FOREIGN = Interpreter(None)
PYTHON = Interpreter("python")
UNKNOWN = Interpreter("shell", Shell(errexit=True, pipefail=True), known=False)


def shebang_words(content: str) -> list[str]:
    return content[2:].partition("\n")[0].split() if content.startswith("#!") else []


def program_and_arguments(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The program's family, such as `sh` for `/usr/bin/env -S dash`, and the words after it."""
    for index, word in enumerate(words):
        name = re.split(r"[/\\]", word.strip("'\""))[-1].removeprefix("-S").lower().removesuffix(".exe")
        if name and name not in _LAUNCHERS and not name.startswith("-") and "=" not in word:
            name = name.rstrip("0123456789.")
            return _ALIASES.get(name, name), words[index + 1 :]
    return "", ()


def interpreter(words: Sequence[str]) -> Interpreter:
    program, arguments = program_and_arguments(words)
    if program == "python":
        return PYTHON
    if program in ("bash", "sh"):
        return Interpreter("shell", Shell("bash" if program == "bash" else "sh")).with_flags(arguments)
    # A launcher may come first, as in `nix develop -c bash -e`; a wrapper script may set any options.
    later = next((at for at, word in enumerate(arguments) if re.fullmatch(r"(?:.*/)?(?:ba)?sh", word)), None)
    if later is not None:
        return interpreter(arguments[later:])
    return UNKNOWN if re.search(rf"{HOLE}|bash|msys|[-_]shell|\.sh$", program) else FOREIGN


@cache
def default(name: str) -> Interpreter:
    """The interpreter of a row in `hosts.toml`."""
    return interpreter(shell_command(name).split())


def common(candidates: Iterable[Interpreter]) -> Interpreter:
    """What can be said if any one of these may run the code. Those we do not read are left aside."""
    readable = [candidate for candidate in candidates if candidate.language]
    if not readable:
        return FOREIGN
    if len({(one.language, one.known, one.shell.errexit, one.shell.pipefail) for one in readable}) > 1:
        return UNKNOWN
    return next((one for one in readable if one.shell.program == "sh"), readable[0])


def add(found: Extraction, fragment: Fragment, runner: Interpreter, job: list[Fragment] | None = None) -> None:
    """Record `fragment` as run by `runner`, after the others in `job`."""
    if runner.language is None or (not runner.known and looks_like_windows(fragment.text.content)):
        found.not_read.append(NotRead.at(fragment.text.span(), "a step in another language"))
        return
    fragment.language, fragment.shell, fragment.shell_known = runner.language, runner.shell, runner.known
    if runner.language != "shell":
        fragment.advice = None
    if job is not None:
        job.append(fragment)
        fragment.job = job
    found.fragments.append(fragment)
