"""miscounted-lines: tries each idiom on each count, and knows the totals that `wc` prints in batches."""

import re
from collections.abc import Iterator
from functools import partial

from lintrules.analysis.uses import downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Value
from lintrules.knowledge.phrases import is_test_file
from lintrules.rules.counts import _doubled_zero, _empty_lists, _line_counts
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files.coverage import Coverage
from lintrules.sources.files.paths import listed_by
from lintrules.sources.lines.counts import Tally, tallies_in
from lintrules.sources.scans.scan import within_limit

_BATCH = 128 * 1024
"""Bytes in one command line of GNU xargs and find, as `xargs --show-limits` gives it."""

_IDIOMS = (
    _line_counts.header,
    _empty_lists.empty_as_one,
    _line_counts.last_line_lost,
    _line_counts.one_too_many,
    _line_counts.table_header,
)


def faults(flow: Flow) -> Iterator[Fault]:
    """A test that miscounts mostly fails either way, or only prints the number in a message."""
    for fault in _miscounts(flow):
        is_test = is_test_file(flow.project.relative(flow.fragment.text.file))
        yield fault._replace(strict=True) if is_test else fault


def _miscounts(flow: Flow) -> Iterator[Fault]:
    yield from _empty_lists.never_empty(flow)
    yield from _doubled_zero.faults(flow)
    yield from filter(None, _line_counts.blank_lines(flow))
    for tally in tallies_in(flow):
        if fault := _last_batch(flow, tally.number) or within_limit(
            flow, tally.number, partial(_first_fault, flow, tally)
        ):
            yield fault


def _first_fault(flow: Flow, tally: Tally) -> Fault | None:
    return next((fault for idiom in _IDIOMS if (fault := idiom(flow, tally))), None)


def _last_batch(flow: Flow, count: Value) -> Fault | None:
    command = count.step
    if not isinstance(command, Command) or command.program != "wc" or not _runs_in_batches(command):
        return None
    after = next((user for user in count.users if isinstance(user, Value)), None)
    while after is not None and after.name in ("sort", "same"):
        after = next((user for user in after.users if isinstance(user, Value)), None)
    reader = after.step if after is not None else None
    if after is None or not isinstance(reader, Command):
        return None
    script = " ".join(reader.argv[1:])
    is_summed = any(value.op is Op.REDUCE for value in downstream(after))
    is_last = after.name == "tail" and after.inputs[1].constant == "1"
    needs_batches = True
    if is_last or re.fullmatch(r"END\s*\{\s*print \$1\s*\}", script):
        problem = "a long list of files is run in batches, each with its own total, and only the last total is kept"
    elif not is_summed and re.fullmatch(r"(-[^v ]+ )?[ /]*total\$?(/\s*\{\s*print \$1\s*\})?", script):
        problem = "a long list of files is run in batches, each with its own total, and a single file gets none"
    elif re.match(r"\s*\{\s*\w+\s*\+=\s*\$1", script):
        problem = "wc adds a line with the total, so the sum counts every line twice"
        needs_batches = False
    else:
        return None
    return Fault(
        Mark(command.span.through(reader.span), "not the total"),
        problem,
        "count the joined files: `xargs cat | wc -l`",
        strict=needs_batches and _fits_one_batch(flow, command),
    )


def _fits_one_batch(flow: Flow, wc: Command) -> bool:
    """It takes the project's files of one kind, and today they are several and make one short command line."""
    if re.search(r" -[nLsP] ?\d| --max-", wc.span.source):
        return False
    near = (one for one in flow.commands if one.order <= wc.order and one.span.overlaps((wc.pipeline or wc).span))
    reaches = next((found for one in near if (found := listed_by(flow, one))), [])
    coverage = Coverage(flow.project, reaches)
    paths = coverage.paths if coverage.extensions and all(reach.known for reach in reaches) else []
    return len(paths) > 1 and sum(len(path) + 1 for path in paths) < _BATCH // 2


def _runs_in_batches(command: Command) -> bool:
    written = command.span.source
    if "find" in command.wrappers:
        return re.search(r"\{\}['\"]? \\?\+", written) is not None
    return "xargs" in command.wrappers and not re.search(r" -(?:I|[nL] ?1\b)", written)
