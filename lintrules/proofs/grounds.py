"""Finds why a pipeline that worked still says nothing about its fact."""

from __future__ import annotations

import os
from codecs import BOM_UTF8

from lintrules.frontends.markdown.stages import Stage
from lintrules.proofs.arguments import Paths
from lintrules.proofs.checkout import check_history, check_work_tree
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.execution import input_file
from lintrules.proofs.inquiry import Inquiry
from lintrules.proofs.lookups import check_lookups
from lintrules.proofs.pathspecs import check_pathspecs, git_operands
from lintrules.proofs.searches import check_pointers, check_searched

_NOTHING = (b"null", b'""', b"[]", b"{}")


def check_grounds(stages: list[Stage], paths: Paths, inquiry: Inquiry, is_fresh: bool) -> None:
    """Raises Inconclusive. A partial view spoils any answer; a path that has gone may be the very drift."""
    for index, stage in enumerate(stages):
        operands = git_operands(stage, paths, inquiry)
        check_history(stage, operands, inquiry)
        check_work_tree(stage, operands, inquiry)
        check_pointers(stage, operands, paths, inquiry)
        if is_fresh:
            check_pathspecs(stage, operands, paths, inquiry)
            check_searched(stage, operands, paths, inquiry)
            _check_subjects(stage, paths, inquiry.root)
            check_lookups(stage, stages, paths, inquiry._replace(source=input_file(stages, index, inquiry)))
            _check_sides(stage, paths, inquiry.root)


def _check_sides(stage: Stage, paths: Paths, root: str) -> None:
    for side in stage.operands if stage.program.compares else ():
        for path in paths.get(side, ()):
            with open(os.path.join(root, path), "rb") as stream:
                if all(word in _NOTHING for word in stream.read(64 * 1024).removeprefix(BOM_UTF8).split()):
                    raise Inconclusive(
                        f"`{side.word.value}` is empty or null, so `{stage.program.name}` compared nothing"
                    )


def _check_subjects(stage: Stage, paths: Paths, root: str) -> None:
    for flag in stage.flags:
        for path in paths[flag.values[0]] if flag.name in stage.program.needs_file else ():
            if not os.path.exists(os.path.join(root, path)):
                raise Inconclusive(f"`{path}` does not exist")
