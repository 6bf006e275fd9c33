"""Decides whether what a proof printed may go into a log. Redaction knows only some shapes of secret."""

from __future__ import annotations

import os

from lintrules.frontends.markdown.stages import Stage
from lintrules.proofs.arguments import Paths
from lintrules.proofs.checkout import reads_work_tree
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.inquiry import Inquiry
from lintrules.proofs.pathspecs import git_operands


def reads_only_tracked(stages: list[Stage], paths: Paths, inquiry: Inquiry) -> bool:
    """Whether all the content that the stages read is in git, which whoever sees the project's logs can read too."""
    files: set[str] = set()
    real_root = os.path.realpath(inquiry.root)
    try:
        for stage in stages:
            program = stage.program
            if program.first == "url" or (program.operands == "file" and stage.has(program.own_input & program.scope)):
                return False
            read = (path for each in stage.arguments if each.kind == "file" for path in paths[each] if path != "-")
            files.update(os.path.relpath(os.path.realpath(os.path.join(real_root, path)), real_root) for path in read)
            if program.pathspecs in ("sides", "search"):
                operands = git_operands(stage, paths, inquiry)
                modified = ["git", "ls-files", "--modified", "--", *operands.paths]
                if reads_work_tree(stage, operands, inquiry) and inquiry.first(*modified):
                    return False
        if not files:
            return True
        listing = ["git", "--literal-pathspecs", "ls-files", "-vz", "--cached", "--modified", "--", *files]
        return set(inquiry.lines(*listing, separator="\0")) == {f"H {path}" for path in files}
    except (Inconclusive, OSError):
        return False
