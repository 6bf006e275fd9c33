"""miscounted-lines, for a count that is off by a newline, a header or the blank lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.flow.outcomes import Outcome, notice
from lintrules.flow.scans.harm import harm_of, harm_off_by, is_adjusted, thresholds
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Value
from lintrules.knowledge.listings import listing_of
from lintrules.repairs.numbers import count_unended_line
from lintrules.rules.counts._evidence import quantity
from lintrules.rules.counts._miscount import files_behind, miscount, says
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files.paths import read_by
from lintrules.sources.lines.counts import Tally, drops_blank_lines
from lintrules.sources.scans.origins import splits_lines
from lintrules.text import SourceFile, Span


def header(flow: Flow, tally: Tally) -> Fault | None:
    count, command = tally.number, tally.source.step
    if not isinstance(command, Command) or tally.source is not command.reply:
        return None
    listing = listing_of(command.program, command.argv[1:])
    if listing is None or is_adjusted(count):
        return None
    if not listing.header:
        is_short = tally.ending is None and tally.method == "newlines"
        problem = f"{listing.title} puts no newline after its last line, so the count is one too low"
        return miscount(count, problem, listing.repair, harm_off_by(count, -1)) if is_short else None
    extra, limits = sum(map(tally.passes, listing.header)), thresholds(count)
    # `-gt 1` and `-ge 2` are how people say "any, besides the header".
    if not extra or (extra in limits and not _is_at_least(count)):
        return None
    verb = "are" if " and " in listing.extra else "is"
    problem = f"{listing.title} prints {listing.extra}, which {verb} counted as {quantity(extra, 'items')}"
    repair = "put `tail -n +2` right after the command" if listing.bare and tally.sieves else listing.repair
    harm = harm_off_by(count, extra, least=0 if listing.always or tally.sieves else 1)
    return miscount(count, problem, repair, harm, strict=listing.always and extra + 1 in limits)


def _is_at_least(count: Value) -> bool:
    """`-ge 1` is true of the header alone."""
    made = downstream(count, lambda used, made: used in made.inputs and used.op is not Op.COMPARE)
    return any(value.op is Op.COMPARE and value.name in (">=", "<") for value in made)


def table_header(flow: Flow, tally: Tally) -> Fault | None:
    """The first line of a CSV file is counted as a row."""
    count = tally.number
    if tally.source.op is not Op.FILE or tally.sieves or is_adjusted(count) or 1 in thresholds(count):
        return None
    if not read_by(flow, tally.source).extensions & {"csv", "tsv"} or _skips_a_line(tally):
        return None
    files = [file for file in files_behind(flow, tally.source) if len(file.line_starts) > 1]
    headed = [file for file in files if _has_header(file)]
    harm = harm_off_by(count, 1, least=0)
    if (
        harm is None
        or (files and not headed)
        or ((says(flow, harm, "length") or not headed) and not says(flow, harm, "rows"))
    ):
        return None
    marks = [Mark(Span(file, 0, len(file.line(1))), "counted as a row") for file in headed[:1]]
    return miscount(
        count, "the header line is counted as a row", "subtract the header", harm, *marks, strict=not headed
    )


def _has_header(table: SourceFile) -> bool:
    """Its first line has no figures though the rows do, or is names with no rows below."""
    first, _, rows = table.content.partition("\n")
    if not rows.strip():
        return re.fullmatch(r"[A-Za-z_]+(?:[,;\t][A-Za-z_]+)+\s*", first) is not None
    return not re.search(r"\d", first) and re.search(r"[\d@]", table.content) is not None


def last_line_lost(flow: Flow, tally: Tally) -> Fault | None:
    """Newlines are counted in a text that has none at its end."""
    count = tally.number
    if tally.method != "newlines" or is_adjusted(count) or _checks_ending(tally):
        return None
    # `text.count("\n") > 1` asks about line breaks, and is no count of lines.
    if count.name == "matches" and thresholds(count) == [1]:
        return None
    repair = "use `len(text.splitlines())`" if count.language == "python" else "count with `awk 'END { print NR }'`"
    fix = count_unended_line(flow, count)
    if tally.ending == "none" and tally.source.op not in (Op.CONSTANT, Op.TEXT, Op.UNKNOWN):
        problem = "the text has lost its final newline, so the count is one too low, and one line counts as none"
        return miscount(count, problem, repair, harm_off_by(count, -1), fix=fix)
    files = files_behind(flow, tally.source) if tally.ending is None and not getattr(count.step, "wrappers", ()) else []
    file = next((file for file in files if file.content and not file.content.endswith("\n")), None)
    if file is None:
        return None
    lines = len(file.line_starts)
    problem = (
        f"{flow.project.relative(file)} has no final newline, so its {quantity(lines, 'lines')} count as {lines - 1}"
    )
    mark = Mark(Span(file, file.line_starts[-1], len(file.content)), "not counted")
    return miscount(count, problem, repair, harm_of(count, lines - 1, lines), mark, strict=len(files) > 10, fix=fix)


def one_too_many(flow: Flow, tally: Tally) -> Fault | None:
    """`len(text.split("\\n"))` and `text.count("\\n") + 1`."""
    count, source = tally.number, tally.source
    if tally.method != "pieces" or tally.ending == "none" or is_adjusted(count) or _checks_ending(tally):
        return None
    if source.op not in (Op.FILE, Op.OUTPUT, Op.FILTER, Op.UNKNOWN) or _bounds_the_pieces(tally):
        return None
    files = files_behind(flow, source)
    harm = harm_off_by(count, 1, least=0)
    if harm is None or (files and not any(file.content.endswith("\n") for file in files)):
        return None
    is_scaled = any(value.op is Op.CALL or value.name in ("*", "/", "//") for value in harm.path)
    if source.op is Op.UNKNOWN and not says(flow, harm, "length"):
        return None
    is_whole = source.op is not Op.UNKNOWN or source.detail == "parameter"
    is_rough = source.op in (Op.FILE, Op.UNKNOWN) and not files and not _can_refuse(flow, count)
    problem = "the newline that ends the text is taken to begin another line, so the count is one too high"
    return miscount(count, problem, "use `len(text.splitlines())`", harm, strict=is_scaled or is_rough or not is_whole)


def _can_refuse(flow: Flow, count: Value) -> bool:
    """It is held to a limit that fails the run, so one line makes a difference."""
    found = (notice(flow, Supposition({count: number})) for number in (1, 10**6))
    return any(one is not None and one.outcome is Outcome.REFUSES for one in found)


def blank_lines(flow: Flow) -> Iterator[Fault | None]:
    for count in flow.values[Op.COUNT]:
        content = drops_blank_lines(count) if count.name != "characters" else None
        harm = harm_off_by(count, -1) if content is not None else None
        if content is None or harm is None or not says(flow, harm, "length") or says(flow, harm, "partial"):
            continue
        files = files_behind(flow, content)
        gaps = [(file, len(found)) for file in files if (found := re.findall(r"(?m)^[ \t]*\n", file.content))]
        if files and not gaps:
            continue
        problem = "blank lines are left out of what is given as the file's length"
        for file, blanks in gaps[:1]:
            total = len(file.content.removesuffix("\n").split("\n"))
            problem += f": {flow.project.relative(file)} has {total} lines, and this gives {total - blanks}"
        by_accident = count.name == "matches" and not count.inputs[0].detail and bool(gaps)
        repair = "count every line, or say in the label that blank ones are left out"
        is_misnamed = says(flow, harm, "whole") and (bool(gaps) or harm.kind == "verdict")
        yield miscount(count, problem, repair, harm, strict=not (by_accident or is_misnamed))


def _users(tally: Tally) -> list[Value]:
    return [user for value in (*tally.chain, tally.source) for user in value.users if isinstance(user, Value)]


def _checks_ending(tally: Tally) -> bool:
    return any(user.detail == "suffix" or user.name in ("last", "tail") for user in _users(tally))


def _skips_a_line(tally: Tally) -> bool:
    """As `next(file)` and `file.readline()` do."""
    return tally.number.language == "python" and any(user.op in (Op.PICK, Op.CALL) for user in _users(tally))


def _bounds_the_pieces(tally: Tally) -> bool:
    """The number is a bound for going through the pieces, and is right as that."""
    pieces = tally.number.inputs[0]
    if pieces.name != "split":
        return False
    splits = (one for one in pieces.inputs[0].users if isinstance(one, Value) and splits_lines(one))
    picks = (user for one in splits for user in one.users if isinstance(user, Value))
    return any(
        user.op is Op.CUT or (user.inputs[0] is pieces and (user.op in (Op.PICK, Op.FIELD) or user.detail == "slice"))
        for user in picks
    )
