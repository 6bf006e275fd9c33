"""single-spelling, for the endings of file names and the classes of `ast` nodes."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from lintrules.flow.scans.purpose import purpose_of
from lintrules.ir.graph import Branch, Call, Flow
from lintrules.knowledge.phrases import words_in
from lintrules.rules.counts._evidence import SHOWN, both_numbers, missed_marks, quantity, trust_marks
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files.coverage import Coverage, Reach
from lintrules.sources.scans.endings import Choice, narrow_choices
from lintrules.sources.scans.node_tests import NodeTest, node_tests
from lintrules.sources.scans.scan import within_limit
from lintrules.text import HOLE, Span


def faults(flow: Flow) -> Iterator[Fault]:
    for choice in narrow_choices(flow):
        yield _one_ending(flow, choice)
    for test in node_tests(flow):
        if fault := within_limit(flow, test.at, partial(_one_node, flow, test)):
            yield fault


def _one_ending(flow: Flow, choice: Choice) -> Fault:
    family, missed = choice.family, choice.missed or []
    is_read_there = bool(family.read_in) and family.read_in in choice.coverage.reaches[0].glob
    # What lies in a temporary folder was likely generated, with one ending.
    is_read_there &= re.search(r"""(?:^|[\s"'])(?:/var)?/tmp/[^\s*]*\*""", choice.at.span.source) is None
    is_read_there = is_read_there and not _keeps_to_one_ending(flow, choice)
    message = f"this takes only the {family.name} that end in `{choice.taken}`"
    if missed:
        left_out = f"{quantity(len(missed), 'more')}, such as {missed[0]}" if len(missed) > 1 else missed[0]
        message += f": it finds {quantity(len(choice.coverage.paths), 'files')} and leaves out {left_out}"
    else:
        message += f", so one that ends in `{choice.other}` is left out"
    files = [file for path in missed[:SHOWN] if (file := flow.project.read(path))]
    return Fault(
        Mark(choice.at.span, f"no `{choice.other}`"),
        message,
        f"take `*{choice.other}` too",
        tuple(missed_marks([Span(file, 0, len(file.line(1))) for file in files])),
        strict=family.weak or not (missed or is_read_there) or _are_kept_apart(choice),
    )


def _are_kept_apart(choice: Choice) -> bool:
    """The files left out fill folders of their own, as a suite of end-to-end tests does. A stray one does not."""
    if choice.family.read_in or not choice.missed or not choice.coverage.paths:
        return False
    folders = Counter(map(posixpath.dirname, choice.missed))
    return min(folders.values()) > 1 and folders.keys().isdisjoint(map(posixpath.dirname, choice.coverage.paths))


def _keeps_to_one_ending(flow: Flow, choice: Choice) -> bool:
    """The folder's place is not known, but the project has one of that name, and all its files end alike."""
    folder = posixpath.dirname(choice.coverage.reaches[0].glob.rpartition(HOLE)[2]).strip("/")
    paths = Coverage(flow.project, [Reach(f"{folder}/*")]).paths if folder else []
    return bool(paths) and not any(path.endswith(choice.other) for path in paths)


def _one_node(flow: Flow, test: NodeTest) -> Fault | None:
    row = test.row
    purpose = purpose_of(flow, test.result) if test.result else None
    if test.result and (purpose is None or {"sync", "synchronous"}.intersection(words_in(purpose.label))):
        return None
    counted = test.recount()
    if counted is None and (test.coverage.paths or not row.common):
        return None
    is_internal = purpose is not None and purpose.kind == "inventory" and isinstance(purpose.trusted, Branch | Call)
    at = test.at.span
    at = at if test.result else at._replace(end=at.start + len(at.source.partition("\n")[0]))
    outcome = (
        both_numbers(flow, counted, f"an `ast.{row.sibling}`") if counted else f"leaves out every `ast.{row.sibling}`"
    )
    return Fault(
        Mark(at, f"no `{row.sibling}`"),
        f"this test for `ast.{row.node}` {outcome}",
        f"test for `(ast.{row.node}, ast.{row.sibling})`" if test.result else f"define `visit_{row.sibling}` too",
        (*missed_marks(counted.missed if counted else ()), *trust_marks(at, purpose)),
        strict=row.weak or test.only_context or (counted is None and is_internal),
    )
