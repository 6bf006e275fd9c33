"""Models of the small commands that only print what they are given, or what the shell already knows."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from lintrules.frontends.shell.parameters import joined, working_folder
from lintrules.frontends.shell.state import Outcome, Tracer
from lintrules.ir.commands import Command
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import known_text, likely_text
from lintrules.project import ROOT
from lintrules.text import HOLE

Model = Callable[[Tracer, Command], Outcome | None]
"""None leaves the command opaque."""


def _printed(sh: Tracer, command: Command, text: Value, *, newline: bool = True) -> Outcome:
    command.understood = True
    output = sh.builder.value(Op.MAP, command.node, text, name="line" if newline else "same", step=command)
    return Outcome(output, sh.succeeded(command.node, command.program, command))


def _echo(sh: Tracer, command: Command) -> Outcome:
    start = 1
    while start < len(command.argv) and command.argv[start] in ("-n", "-e", "-E", "-ne", "-en"):
        start += 1
    words = list(command.arguments[start:]) or [sh.builder.constant(command.node, "")]
    newline = not any("n" in flag for flag in command.argv[1:start])
    return _printed(sh, command, joined(sh, command.node, words), newline=newline)


def _printf(sh: Tracer, command: Command) -> Outcome | None:
    builder, node = sh.builder, command.node
    variable = command.argv[2] if command.argv[1:2] == ["-v"] and len(command.argv) > 2 else None
    words = list(command.arguments[3 if variable else 2 if command.argv[1:2] == ["--"] else 1 :])
    if not words:
        return None
    template = known_text(words[0])
    text, newline = joined(sh, node, words), False
    if template is not None:
        template = template.replace("\\n", "\n")
        newline = template.endswith("\n")
        pieces = re.split(r"%[-+ #0-9.*]*[a-zA-Z]", template.removesuffix("\n").replace("%%", ""))
        parts = [builder.constant(node, pieces[0])]
        for index, word in enumerate(words[1:], 1):
            parts += [word, builder.constant(node, pieces[index] if index < len(pieces) else "")]
        parts = [part for part in parts if part.constant != ""] or parts
        text = parts[0] if len(parts) == 1 else builder.text(node, parts, [node] * len(parts))
    if variable:
        sh.assign(variable, text)
        return _nothing(sh, command)
    return _printed(sh, command, text, newline=newline)


def _nothing(sh: Tracer, command: Command) -> Outcome:
    command.understood = True
    ok = sh.succeeded(command.node, command.program, command)
    ok.constant = command.program != "false"
    return Outcome(sh.builder.constant(command.node, ""), ok)


def _path(sh: Tracer, command: Command) -> Outcome | None:
    path = likely_text(command.arguments[-1])
    if HOLE in path or not path.startswith(ROOT):
        return None
    result = posixpath.dirname(path) if command.program == "dirname" else posixpath.normpath(path)
    return _printed(sh, command, sh.builder.constant(command.node, result)) if result.startswith(ROOT) else None


def _pwd(sh: Tracer, command: Command) -> Outcome:
    return _printed(sh, command, working_folder(sh, command.node))


def _git(sh: Tracer, command: Command) -> Outcome | None:
    if command.argv[-1] != "--show-toplevel" or command.folder is None:
        return None
    output = _printed(sh, command, sh.builder.constant(command.node, ROOT)).output
    return Outcome(output, sh.builder.value(Op.STATUS, command.node, step=command))


def _find_program(sh: Tracer, command: Command) -> Outcome:
    builder, node = sh.builder, command.node
    exists = builder.value(Op.EXISTS, node, command.arguments[-1], name="program", step=command)
    return Outcome(
        builder.value(Op.OUTPUT, node, exists, step=command), builder.value(Op.STATUS, node, exists, step=command)
    )


MODELS: dict[str, Model] = {
    "echo": _echo,
    "printf": _printf,
    "git": _git,
    "pwd": _pwd,
    **dict.fromkeys(("true", "false", ":"), _nothing),
    **dict.fromkeys(("dirname", "realpath", "readlink"), _path),
    **dict.fromkeys(("command", "which", "type", "hash"), _find_program),
}
