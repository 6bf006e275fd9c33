"""Turns allowed stages into the exact arguments that their programs are started with."""

from __future__ import annotations

import os

from lintrules.frontends.markdown.confinement import confine
from lintrules.frontends.markdown.stages import Flag, Stage
from lintrules.frontends.markdown.values import Argument
from lintrules.knowledge.allowlist import Program
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.globs import expand

Paths = dict[Argument, list[str]]


def resolve_paths(stages: list[Stage], root: str) -> Paths:
    """What each path argument stands for. Raises Refusal, and only if nothing is refused, Inconclusive."""
    arguments = [argument for stage in stages for argument in stage.arguments if argument.is_path]
    for argument in arguments:
        confine(argument, (), root)
    paths: Paths = {}
    for argument in arguments:
        matches = expand(argument.word.glob, root) if argument.word.glob else []
        confine(argument, matches, root)
        paths[argument] = matches or [argument.word.value]
    for argument in arguments:
        if argument.kind in ("file", "name") and not argument.is_standard_input:
            for path in paths[argument]:
                _check_present(argument, path, root)
    for stage in stages:
        for side in stage.operands if stage.program.compares else ():
            # Inside a folder, diff would follow links out of the project.
            if side.kind == "file" and os.path.isdir(os.path.join(root, side.word.value)):
                raise Inconclusive(f"`{side.word.value}` is a folder, and a proof compares only files")
    return paths


def _check_present(argument: Argument, path: str, root: str) -> None:
    """`grep -qs`, or a stage that `head` ends early, would not tell of a missing file."""
    absolute = os.path.join(root, path)
    exists = os.path.exists if argument.kind == "file" else os.path.lexists
    if not path or not exists(absolute):
        raise Inconclusive(f"`{path}` matches no file" if argument.word.glob else f"`{path}` does not exist")
    if argument.kind == "file" and not (os.path.isfile(absolute) or os.path.isdir(absolute)):
        raise Inconclusive(f"`{path}` is a device, a pipe or a socket, and is not opened")


def command_line(stage: Stage, paths: Paths) -> list[str]:
    """Flags go before operands and values are attached, so no program can read the words otherwise than we did."""
    program = stage.program
    flags = [word for flag in stage.flags for word in flag_words(program, flag, paths)]
    operands = [word for operand in stage.operands for word in operand_words(operand, paths)]
    rest = [*operands, *flags] if program.grammar == "expression" else [*flags, *operands]
    return [*program.name.split(), *program.forced, *rest]


def flag_words(program: Program, flag: Flag, paths: Paths) -> list[str]:
    values = [word for value in flag.values for word in operand_words(value, paths)]
    if program.grammar == "getopt" and values and flag.name.startswith("--"):
        return [f"{flag.name}={values[0]}"]
    if program.grammar == "getopt" and values and values[0]:
        return [flag.name + values[0]]
    return [flag.name, *values]


def operand_words(argument: Argument, paths: Paths) -> list[str]:
    if argument.kind == "output":
        return paths[argument]
    if not argument.is_path or argument.is_standard_input:
        return [argument.word.value]
    # A file's name must not be taken for a flag, or for one of find's operators.
    return [
        f"./{path}" if path.startswith(("-", "+")) or path in ("(", ")", "!", ",") else path for path in paths[argument]
    ]
