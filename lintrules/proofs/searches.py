"""Finds a stage that read nothing, or a Git LFS pointer in place of a file's content."""

from __future__ import annotations

import os
from collections.abc import Iterator

from lintrules.frontends.markdown.stages import Stage
from lintrules.knowledge.allowlist import lfs_pointer
from lintrules.proofs.arguments import Paths, flag_words, operand_words
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.inquiry import Inquiry
from lintrules.proofs.pathspecs import Operands


def check_searched(stage: Stage, operands: Operands, paths: Paths, inquiry: Inquiry) -> None:
    """Raises Inconclusive unless each operand of a search gives it a line to read."""
    for flag in stage.flags:
        for value in flag.values if flag.name in stage.program.first_unless else ():
            if value.kind == "file" and not value.is_standard_input and _is_empty(paths[value][0], inquiry.root):
                raise Inconclusive(f"`{value.word.value}` holds no pattern")
    for name, words in _selections(stage, operands, paths, inquiry.root):
        if not inquiry.first(*_listing(stage, paths), "-e", "", *words):
            raise Inconclusive(f"`{name}` gives `{stage.program.name}` no line to search")


def check_pointers(stage: Stage, operands: Operands, paths: Paths, inquiry: Inquiry) -> None:
    """Raises Inconclusive."""
    for name in _pointers(stage, operands, paths, inquiry):
        raise Inconclusive(f"`{name}` is a Git LFS pointer here, and not the file's content")


def _pointers(stage: Stage, operands: Operands, paths: Paths, inquiry: Inquiry) -> Iterator[str]:
    for _, words in _selections(stage, operands, paths, inquiry.root):
        if found := inquiry.first(*_listing(stage, paths), "-e", f"^{lfs_pointer()}$", *words):
            yield found
    for argument in stage.arguments:
        word = argument.word.value
        if argument.kind == "file" and not argument.is_standard_input:
            yield from (path for path in paths[argument] if _is_pointer(os.path.join(inquiry.root, path)))
        elif argument.kind == "revision" and stage.program.prints_blobs and ":" in word:
            is_object = word not in operands.paths
            if is_object and inquiry.first("git", "cat-file", "-p", word) == lfs_pointer():
                yield word


def _selections(stage: Stage, operands: Operands, paths: Paths, root: str) -> Iterator[tuple[str, list[str]]]:
    """The operands whose files the search chooses for itself. A plain file is read whatever it holds."""
    program = stage.program
    if program.pathspecs == "search":
        yield from ((name, [*operands.revisions, "--", *words]) for name, words in operands.selections.items())
    elif program.operands == "file" and stage.has(program.scope):
        files = [each for each in stage.operands if each.kind == "file"]
        if not files and stage.has(program.own_input):
            yield ".", ["."]
        for file in files:
            if not file.is_standard_input and not _is_empty(file.word.value, root):
                yield file.word.value, operand_words(file, paths)


def _listing(stage: Stage, paths: Paths) -> list[str]:
    """The same search of the same files, naming those that match."""
    program = stage.program
    scope = (word for flag in stage.flags if flag.name in program.scope for word in flag_words(program, flag, paths))
    return [*program.name.split(), *program.forced, *scope, "-l"]


def _is_empty(path: str, root: str) -> bool:
    absolute = os.path.join(root, path)
    return os.path.isfile(absolute) and not os.path.getsize(absolute)


def _is_pointer(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as stream:
        return stream.readline(100).rstrip() == lfs_pointer().encode()
