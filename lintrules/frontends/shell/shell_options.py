"""Reads the flags of `set`, `shopt` and a shell's own command line."""

from collections.abc import Sequence

from lintrules.hosts.fragment import Shell
from lintrules.text import HOLE

_LETTERS = {"e": "errexit", "u": "nounset"}


def with_flags(shell: Shell, arguments: Sequence[str]) -> tuple[Shell, int]:
    """The options after these arguments, and how many of the arguments were flags."""
    index = 0
    while index < len(arguments) and arguments[index].startswith(("-", "+")):
        flags = arguments[index]
        index += 1
        if flags in ("-", "--"):
            break
        if HOLE in flags and flags[0] == "-":
            shell = shell._replace(errexit=True, pipefail=True)
        for letter in "" if flags.startswith("--") else flags[1:]:
            name = _LETTERS.get(letter, "")
            if letter in "oO" and index < len(arguments):
                name = arguments[index]
                index += 1
            shell = _turned(shell, name, on=flags[0] == "-")
    return shell, index


def with_shopt(shell: Shell, arguments: Sequence[str]) -> Shell:
    flags = "".join(argument for argument in arguments if argument.startswith("-"))
    for name in arguments if "s" in flags or "u" in flags else ():
        shell = _turned(shell, name, on="s" in flags)
    return shell


def _turned(shell: Shell, name: str, *, on: bool) -> Shell:
    if name not in Shell._fields[1:]:
        return shell
    return Shell._make(on if field == name else now for field, now in zip(Shell._fields, shell, strict=True))
