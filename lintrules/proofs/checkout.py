"""Finds what a git stage cannot see in this checkout: history that was not fetched, and files that git passes over."""

from __future__ import annotations

import os
from tempfile import TemporaryDirectory

from lintrules.frontends.markdown.stages import Stage
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.inquiry import Inquiry
from lintrules.proofs.pathspecs import Operands
from lintrules.proofs.repository import git_environment

_SUBMODULE_MODE = "160000"


def check_history(stage: Stage, operands: Operands, inquiry: Inquiry) -> None:
    """Raises Inconclusive."""
    if _needs_history(stage, operands) and inquiry.first("git", "rev-parse", "--is-shallow-repository") == "true":
        raise Inconclusive(f"this is a shallow clone, so `{stage.program.name}` sees only part of the commits and refs")


def _needs_history(stage: Stage, operands: Operands) -> bool:
    program = stage.program
    if not program.history:
        return False
    if operands.paths or any(flag.name not in program.tip_flags for flag in stage.flags):
        return True
    if program.prints_blobs and operands.revisions and all(":" in word[1:] for word in operands.revisions):
        return False
    written = {flag.name + "".join(f"={value.word.value}" for value in flag.values) for flag in stage.flags}
    return not written & program.history_unless or any(".." in word for word in operands.revisions)


def check_work_tree(stage: Stage, operands: Operands, inquiry: Inquiry) -> None:
    """Raises Inconclusive."""
    if not reads_work_tree(stage, operands, inquiry):
        return
    compares = stage.program.pathspecs != "search"
    for entry in inquiry.lines("git", "ls-files", "-vsz", "--", *operands.paths, separator="\0"):
        details, _, path = entry.partition("\t")
        tag, mode = details.split()[:2]
        cannot_differ = compares and tag == "S" and not os.path.lexists(os.path.join(inquiry.root, path))
        if tag not in ("H", "M") and not cannot_differ:
            raise Inconclusive(f"git passes over `{path}`: it is outside a sparse checkout, or assumed unchanged")
        if compares and mode == _SUBMODULE_MODE and _has_changes(os.path.join(inquiry.root, path), inquiry):
            raise Inconclusive(f"the submodule `{path}` has changes, which a proof's git does not report")
    if compares and (path := inquiry.first("git", "ls-files", "-m", "--", *operands.paths, ":(exclude,attr:!filter)")):
        raise Inconclusive(f"`{path}` may only look modified: its filter, such as Git LFS, is not run")


def reads_work_tree(stage: Stage, operands: Operands, inquiry: Inquiry) -> bool:
    program = stage.program
    if program.pathspecs == "index":
        return not program.work_tree_if or stage.has(program.work_tree_if)
    if program.pathspecs not in ("sides", "search") or stage.has(program.work_tree_unless):
        return False
    trees = inquiry.lines("git", "rev-parse", "--revs-only", *operands.revisions)
    return len(trees) < (2 if program.pathspecs == "sides" else 1)


def _has_changes(submodule: str, outer: Inquiry) -> bool:
    """Asked through a stand-in of its own, so that none of the submodule's settings apply."""
    if os.path.islink(submodule) or not os.path.exists(os.path.join(submodule, ".git")):
        return False
    with TemporaryDirectory(prefix="honestlint-") as scratch:
        environment = git_environment(submodule, scratch, outer.environment, outer.limits)
        inner = Inquiry(submodule, environment, outer.limits)
        return bool(inner.first("git", "status", "--porcelain", "--ignore-submodules=dirty"))
