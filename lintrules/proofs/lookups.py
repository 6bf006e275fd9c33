"""Finds a key that a jq filter looked for and never found. It gives `null`, which equals any other missing key."""

from __future__ import annotations

import re

from lintrules.frontends.markdown.stages import Stage
from lintrules.proofs.arguments import Paths, command_line
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.inquiry import Inquiry
from lintrules.syntax import jq
from lintrules.syntax.jq import nodes

Lookup = tuple[int, int]
"""Where a chain of keys starts and ends in the filter."""


def lookups(stage: Stage, row: list[Stage]) -> list[Lookup]:
    """Those that must find something. A row with plain jq may expect `null`, so there only compared keys count."""
    body = jq.parse(stage.operands[0].word.value).body if stage.program.first == "jq" else None
    if body is None:
        return []
    roots = [body]
    if not any(each.program.built_in or each.program.compares for each in row):
        roots = [node for node in nodes.walk(body) if _compares_values(node)]
    paths = (node for root in roots for node in nodes.walk(root) if isinstance(node, nodes.Path))
    return sorted({(path.start, end) for path in paths for end in _chain_ends(path)})


def _compares_values(node: nodes.Node) -> bool:
    if not isinstance(node, nodes.Operation) or node.operators != ["=="]:
        return False
    return all(any(isinstance(part, nodes.Path) for part in nodes.walk(side)) for side in node.operands)


def _chain_ends(path: nodes.Path) -> list[int]:
    """`null` passes through `.a.b`, so only the last key of a chain need be watched."""
    steps = [step for step in path.steps if not isinstance(step, nodes.Suppress)]
    pairs = zip(steps, [*steps[1:], None], strict=True)
    return [step.end for step, after in pairs if isinstance(step, nodes.Index) and not isinstance(after, nodes.Index)]


def check_lookups(stage: Stage, row: list[Stage], paths: Paths, inquiry: Inquiry) -> None:
    """Raises Inconclusive."""
    for start, end in lookups(stage, row):
        found, reached = "if . == null then . else halt end", "halt"
        if not _halts(stage, start, end, found, paths, inquiry) and _halts(stage, start, end, reached, paths, inquiry):
            chain = stage.operands[0].word.value[start:end]
            raise Inconclusive(f'`{chain}` is missing or null; to prove that, ask its parent with `has("KEY")`')


def _halts(stage: Stage, start: int, end: int, probe: str, paths: Paths, inquiry: Inquiry) -> bool:
    """Runs the stage again with `probe` after the chain. `halt` is the one signal that no `try` can swallow."""
    written, *files = stage.operands
    source = written.word.value
    chain = source[start:end]
    watched = f"({chain} | {probe})"
    if re.fullmatch(r'\w+|".*"', chain):  # The short form of an object's entry, as in `{name}`.
        watched = f"{chain}: (.{chain} | {probe})"
    probing = written.word._replace(value=f"1, (({source[:start]}{watched}{source[end:]}) | empty), 2")
    command = command_line(stage._replace(operands=[written._replace(word=probing), *files]), paths)
    marks = "".join(inquiry.lines(*command))
    return marks.count("1") > marks.count("2")
