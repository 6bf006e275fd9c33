"""Finds the code that a script holds as text: for an interpreter that is not read, or to be written to a file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.findings import NotRead
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow
from lintrules.ir.values import text_of
from lintrules.knowledge.hosts import foreign_programs
from lintrules.text import HOLE


def foreign_code(flow: Flow) -> Iterator[NotRead]:
    programs = foreign_programs()
    for command in flow.commands:
        # `program` has lost Python's version.
        is_old_python = command.program == "python" and re.search(r"python2[\d.]*$", command.argv[0])
        foreign = programs.get("python2" if is_old_python else command.program.lower())
        if foreign and foreign.inline and command.function is None and _is_given_code(command, foreign.inline):
            yield NotRead.at(command.span, f"embedded {foreign.language}")
        elif command.program in ("cat", "tee") and command.stdin is not None and text_of(command.stdin)[:3] == "#!/":
            yield NotRead.at(command.span, "a script that is written out from a heredoc")


def _is_given_code(command: Command, inline: list[str]) -> bool:
    """After a flag, which may end a cluster as in `perl -ne`, or on standard input."""
    for word in command.argv[1:]:
        if word == "-":
            break
        if not word.startswith("-"):
            return False
        if word in inline or (re.fullmatch(r"-\w+", word) and f"-{word[-1]}" in inline):
            return True
    return command.stdin is not None and bool(text_of(command.stdin).strip(HOLE + " \n"))
