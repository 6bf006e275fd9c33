"""Recognises the ways of counting lines that give a wrong number, and says by how much."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import partial
from typing import Any

from lintrules.analysis.counts import Threshold, thresholds
from lintrules.analysis.effects import runs_per_item
from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.labels import label_of
from lintrules.analysis.lists import keeps_all
from lintrules.analysis.setting import is_in_test
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import REPORTED, as_data, as_input, downstream, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Value
from lintrules.ir.values import alternatives, integer_of, plain, splits_lines, upstream
from lintrules.knowledge.listings import LabelKind, Listing, label_words, listing_of
from lintrules.knowledge.phrases import words_in
from lintrules.sources.call_sites import in_one_file
from lintrules.sources.conditions import guards_on
from lintrules.sources.lines.counts import LineCount, drops_blank_lines, line_counts_in, offset_of
from lintrules.sources.patterns.budget import within_limit
from lintrules.text import SourceFile, Span
from lintrules.tuples import NamedTuple

_ORDINARY = 7
"""A number of lines to try, besides those at a limit."""
_RESHAPES = (Op.MAP, Op.STREAM, Op.MERGE, Op.CUT, Op.FIELD)


class Idiom(Enum):
    EMPTY_LINE = auto()
    EMPTY_PIECE = auto()
    NEVER_EMPTY = auto()
    HEADER = auto()
    UNENDED_LISTING = auto()
    UNENDED_TEXT = auto()
    UNENDED_FILE = auto()
    LAST_PIECE = auto()
    TABLE_HEADER = auto()
    BLANK_LINES = auto()
    LAST_BATCH = auto()
    TOTAL_ADDED = auto()
    MATCHING_LINES = auto()


class Miscount(NamedTuple):
    """`number` may be the first of any of `pairs` where it should be the second. `given` is what else holds then.

    `line` is the line of a file in sight that it gets wrong.
    """

    idiom: Idiom
    number: Value
    pairs: list[tuple[Any, Any]]
    likelihood: Likelihood = Likelihood.CERTAIN
    given: Mapping[Value, Any] = {}
    listing: Listing | None = None
    line: Span | None = None
    at: Span | None = None
    assumes: str = ""

    @property
    def span(self) -> Span:
        step = self.number.step
        return self.at or ((step.pipeline if isinstance(step, Command) else None) or _at_fault(self.number)).span


def miscounts_in(flow: Flow) -> Iterator[Miscount]:
    yield from filter(None, map(_never_empty, flow.values[Op.MAP] if flow.calls else ()))
    yield from filter(None, (_blank_lines(flow, count) for count in flow.values[Op.COUNT]))
    for count in line_counts_in(flow):
        yield from within_limit(flow, _at_fault(count.number), partial(_miscounts, flow, count)) or ()


def pieces_returned(flow: Flow) -> Iterator[Effect]:
    """The returns of `text.split("\\n")`, which only the callers count."""
    for way_out in flow.effects[Act.RETURN]:
        returned = alternatives(way_out.value) if way_out.value and flow.owns(way_out) else ()
        if any(one.name == "split" and splits_lines(one) for value in returned for one in _forms(value)):
            yield way_out


def _at_fault(number: Value) -> Value:
    """The count, or the split if that is in another module: its callers only count what it has got wrong."""
    forms = _forms(number.inputs[0]) if number.op is Op.COUNT and number.language == "python" else ()
    return next((one for one in forms if one.name == "split" and not in_one_file(one, number)), number)


def _miscounts(flow: Flow, count: LineCount) -> list[Miscount]:
    found = [_batch_total(count.number), _empty_as_one(count)]
    if _is_pinned(flow, count.number):
        return list(filter(None, found))
    if not _is_adjusted(count.number):
        found += (idiom(flow, count) for idiom in (_listing, _unended, _last_piece, _table_header))
    elif _is_given_as_it_is(count.number):
        found.append(_last_piece(flow, count))
    return list(filter(None, found))


def off_by(number: Value, error: int, least: int = 1) -> list[tuple[Any, Any]]:
    near = {right for limit in _limits(number)[:4] for right in range(limit - 2, limit + 3) if right >= least}
    return [(right + error, right) for right in (*sorted(near), _ORDINARY)]


def _limits(number: Value) -> list[int]:
    return [limit for one in thresholds(number) if (limit := integer_of(one.other)) is not None]


def _is_adjusted(number: Value) -> bool:
    """The error is made up for, or cancels against another count's. A running total does neither."""
    for value in downstream(number, as_data):
        is_sum = value.op is Op.ARITHMETIC and value is not number
        if is_sum and (value.name == "-" or any(integer_of(one) or one.op is Op.MERGE for one in value.inputs[1:])):
            return value.name in ("+", "-")
        if value.op is Op.COMPARE and all(plain(side).op is Op.COUNT for side in value.inputs):
            return True
        commands = (one for one in (value.step, *value.users) if isinstance(one, Command))
        if any(re.search(r"(?:\$1| [^\x00-\x7f]) ?[-+] ?\d", " ".join(one.argv)) for one in commands):
            return True
    return False


def _is_pinned(flow: Flow, number: Value) -> bool:
    """A test expects one exact number. An error on every input is part of that number, or the test would not pass."""
    tests = list(thresholds(number))
    return bool(tests) and all(one.operator in ("==", "!=") for one in tests) and is_in_test(flow, number)


def _is_given_as_it_is(number: Value) -> bool:
    """It is shown, or put in a message or a record, whatever else it serves for."""
    unchanged = uses(number, lambda used, made: as_data(used, made) and made.op in (Op.MERGE, Op.TEXT, Op.RECORD))
    return any(use.role in REPORTED and use.path[-1].op in (Op.TEXT, Op.RECORD) for use in unchanged)


def is_called(number: Value, kind: LabelKind) -> bool:
    return bool(label_words(kind).intersection(words_in(label_of(number))))


def _files(flow: Flow, content: Value) -> list[SourceFile]:
    if content.op is not Op.FILE:
        return []
    from lintrules.sources.files.paths import read_by

    return [file for _, file in read_by(flow, content).read()]


def _users(count: LineCount) -> list[Value]:
    return [user for value in (*count.chain, count.source) for user in value.users if isinstance(user, Value)]


def _checks_ending(count: LineCount) -> bool:
    return any(user.detail == "suffix" or user.name in ("last", "tail") for user in _users(count))


def _empty_as_one(count: LineCount) -> Miscount | None:
    """`echo "$x" | wc -l` and `len(x.strip().split("\\n"))`."""
    trimmed = next((value for value in count.chain if value.name in ("captured", "strip")), None)
    since = count._replace(chain=count.chain[: count.chain.index(trimmed)]) if trimmed else count
    text = trimmed or count.source
    adds_line = trimmed is not None if count.method == "pieces" else any(one.name == "line" for one in since.chain)
    if not adds_line or not since.passes(""):
        return None
    if any(offset_of(made, used) == -1 for made, used in downstream(count.number, as_data).items() if used):
        return None  # The one line is taken off again, as for a header.
    forms = _forms(text)
    if forms[-1].op in (Op.CONSTANT, Op.TEXT, Op.ITEM) or _is_tested(count.number, forms[-1]):
        return None
    stages = upstream(text, lambda through: through in forms[:-1] or through.op is Op.CUT)
    searches = [one.step for one in stages if isinstance(one.step, Command) and one.step.facts.fails_on_none]
    given: dict[Value, Any] = {text: "", forms[-1]: ""} | {one.ok: Failed(1) for one in searches}
    if not Supposition(given).reaches(count.number):
        return None
    idiom = Idiom.EMPTY_PIECE if count.method == "pieces" else Idiom.EMPTY_LINE
    # With no filter on the way the count is never 0, so to ask whether it is can have only one answer.
    asks_if_none = any(one.needs == 1 and not _is_exactly_one(one) for one in thresholds(count.number))
    is_sifted = (
        any(one.name == "grep" and not keeps_all(one) for one in since.chain) or count.number.detail == "inverted"
    )
    likelihood = Likelihood.CERTAIN if asks_if_none and not is_sifted else _chance_of_none(text)
    return Miscount(idiom, count.number, [(1, 0)], likelihood, given)


def _is_exactly_one(test: Threshold) -> bool:
    return test.operator in ("==", "!=") and integer_of(test.other) == 1


def _never_empty(pieces: Value) -> Miscount | None:
    """`if not output.split("\\n")`."""
    if pieces.name != "split" or not splits_lines(pieces):
        return None
    tests = [pieces, *(user for user in pieces.users if isinstance(user, Value) and user.op is Op.NOT)]
    is_asked = any(isinstance(user, Branch) and not isinstance(user, Loop) for test in tests for user in test.users)
    may_shrink = any(isinstance(user, Call) and user.receiver is pieces for user in pieces.users)
    if not is_asked or may_shrink or _is_tested(pieces, _forms(pieces)[-1]):
        return None
    chance = _chance_of_none(pieces)
    return Miscount(
        Idiom.NEVER_EMPTY, pieces, [([""], [])], Likelihood.CERTAIN if chance is Likelihood.EMPTY else chance
    )


def _forms(text: Value) -> list[Value]:
    """The text and the forms that it had before, back to what produced it."""
    return [text, *(_forms(text.inputs[0]) if text.op is Op.MAP and text.name != "jq" else ())]


def _is_tested(number: Value, text: Value) -> bool:
    """Some test of the text comes first. Whatever it asks, it is taken to deal with the empty case."""
    others = text.inputs[0].users if text.op is Op.FIELD else ()  # Each read of a field is a value of its own.
    reads = {text, *(one for one in others if isinstance(one, Value) and (one.op, one.name) == (Op.FIELD, text.name))}
    made = {one for read in reads for one in downstream(read, _before_a_choice)}
    return any(test in made for test, _ in guards_on(number))


def _before_a_choice(used: Value, made: Value) -> bool:
    return as_input(used, made) and made.op not in (Op.MERGE, Op.LOOPED)


def _chance_of_none(text: Value) -> Likelihood:
    """A search, a query or a loop that gathers may well find nothing. Of any other text that is not known."""
    for value in upstream(text, lambda through: through.op in _RESHAPES):
        facts = value.step.facts if value.op is Op.OUTPUT and isinstance(value.step, Command) else None
        selects = value.op in (Op.LOOPED, Op.ARITHMETIC) or (value.op is Op.FILTER and value.name not in ("sed", "awk"))
        if selects or (facts and (facts.kind == "query" or facts.fails_on_none)):
            return Likelihood.EMPTY
    return Likelihood.UNKNOWN


def _listing(flow: Flow, count: LineCount) -> Miscount | None:
    number, command = count.number, count.source.step
    if not isinstance(command, Command) or count.source is not command.reply:
        return None
    listing = listing_of(command.program, command.argv[1:])
    if listing is None:
        return None
    if not listing.header:
        is_short = count.ending is None and count.method == "newlines"
        return Miscount(Idiom.UNENDED_LISTING, number, off_by(number, -1), listing=listing) if is_short else None
    extra = sum(map(count.passes, listing.header))
    # `-gt 1` and `-ge 2` are how people say "any, besides the header".
    if not extra or any(integer_of(one.other) == extra + (one.operator in (">=", "<")) for one in thresholds(number)):
        return None
    if listing.bare and count.sieves:
        listing = listing._replace(repair="put `tail -n +2` right after the command")
    pairs = off_by(number, extra, least=0 if listing.always or count.sieves else 1)
    return Miscount(Idiom.HEADER, number, pairs, listing=listing)


def _unended(flow: Flow, count: LineCount) -> Miscount | None:
    """Newlines are counted in a text that has none at its end."""
    number = count.number
    asks_about_breaks = number.name == "matches" and _limits(number) and not is_called(number, "length")
    if count.method != "newlines" or _checks_ending(count) or asks_about_breaks:
        return None
    if count.ending == "none" and count.source.op not in (Op.CONSTANT, Op.TEXT, Op.UNKNOWN):
        return Miscount(Idiom.UNENDED_TEXT, number, off_by(number, -1))
    files = _files(flow, count.source) if count.ending is None else []
    file = next((file for file in files if file.content and not file.content.endswith("\n")), None)
    if file is None or (isinstance(number.step, Command) and runs_per_item(number.step)):
        return None
    lines, last = len(file.line_starts), Span(file, file.line_starts[-1], len(file.content))
    # Among many files, such as all of a project's, the stray one is unusual input.
    likelihood = Likelihood.CERTAIN if len(files) == 1 else Likelihood.LOCAL
    return Miscount(Idiom.UNENDED_FILE, number, [(lines - 1, lines)], likelihood, line=last)


def _last_piece(flow: Flow, count: LineCount) -> Miscount | None:
    """`len(text.split("\\n"))` and `text.count("\\n") + 1`."""
    number, source = count.number, count.source
    if count.method != "pieces" or count.ending == "none" or _checks_ending(count):
        return None
    if _is_a_bound(number) and not _is_given_as_it_is(number):
        return None
    files = _files(flow, source)
    is_unseen = (source.op is Op.FILE and not files) or _is_named_a_whole_text(source)
    if is_unseen and is_called(number, "length"):
        pairs = off_by(number, 1, least=0)
        return Miscount(Idiom.LAST_PIECE, number, pairs, Likelihood.PRESUMED, assumes="the text ends with a newline")
    is_unknown = source.op is Op.UNKNOWN and is_called(number, "length")
    if source.op not in (Op.FILE, Op.OUTPUT, Op.FILTER) and not is_unknown:
        return None
    if files and not any(file.content.endswith("\n") for file in files):
        return None
    likelihood = Likelihood.CERTAIN if files or source.op in (Op.OUTPUT, Op.FILTER) else Likelihood.UNKNOWN
    return Miscount(Idiom.LAST_PIECE, number, off_by(number, 1, least=0), likelihood)


def _is_named_a_whole_text(text: Value) -> bool:
    """It comes from out of sight, and only its name tells what it is."""
    is_unseen = all(one.op in (Op.UNKNOWN, Op.FIELD, Op.CALL, Op.FALLBACK) for one in alternatives(text))
    lasts = (word for name in (*text.names, text.name) for word in words_in(name)[-1:])
    return is_unseen and not label_words("whole_text").isdisjoint(lasts)


def _is_a_bound(number: Value) -> bool:
    """It serves to go through the pieces, and is right as that."""
    pieces = number.inputs[0]
    users = (user for user in pieces.users if isinstance(user, Value) and pieces.name == "split")
    return any(user.op in (Op.CUT, Op.PICK, Op.FIELD) or user.detail == "slice" for user in users)


def _table_header(flow: Flow, count: LineCount) -> Miscount | None:
    """The first line of a CSV file is counted as a row."""
    number, source = count.number, count.source
    if source.op is not Op.FILE or count.sieves or count.skips_some:
        return None
    from lintrules.sources.files.paths import read_by

    if not read_by(flow, source).extensions & {"csv", "tsv"}:
        return None
    if 1 in _limits(number) or any(user.op is Op.PICK or _reads_a_line(user) for user in _users(count)):
        return None
    files = [file for file in _files(flow, source) if len(file.line_starts) > 1]
    headed = next(filter(_has_header, files), None)
    is_of_rows = is_called(number, "rows") or (headed is not None and not is_called(number, "length"))
    if (files and headed is None) or not is_of_rows:
        return None
    likelihood = Likelihood.CERTAIN if headed else Likelihood.UNKNOWN
    line = Span(headed, 0, len(headed.line(1))) if headed else None
    return Miscount(Idiom.TABLE_HEADER, number, off_by(number, 1, least=0), likelihood, line=line)


def _reads_a_line(value: Value) -> bool:
    return value.op is Op.CALL and isinstance(value.step, Call)


def _has_header(table: SourceFile) -> bool:
    """Its first line has no figures though the rows do, or is names with no rows below."""
    first, _, rows = table.content.partition("\n")
    if not rows.strip():
        return re.fullmatch(r"[A-Za-z_]+(?:[,;\t][A-Za-z_]+)+\s*", first) is not None
    return not re.search(r"\d", first) and re.search(r"[\d@]", table.content) is not None


def _blank_lines(flow: Flow, number: Value) -> Miscount | None:
    content = drops_blank_lines(number) if number.name != "characters" else None
    if content is None or not is_called(number, "length") or is_called(number, "partial"):
        return None
    files = _files(flow, content)
    blanks = (Span(file, *one.span(1)) for file in files for one in re.finditer(r"(?m)^([ \t]*)\n", file.content))
    blank = next(blanks, None)
    if files and blank is None:
        return None
    likelihood = Likelihood.CERTAIN if blank else Likelihood.UNKNOWN
    return Miscount(Idiom.BLANK_LINES, number, off_by(number, -1), likelihood, line=blank)


def _batch_total(number: Value) -> Miscount | None:
    """`xargs wc -l` prints a total for each batch of files."""
    command = number.step
    if not isinstance(command, Command) or command.facts.like != "wc" or not runs_per_item(command):
        return None
    later = downstream(number, lambda used, made: used is number or used.name in ("sort", "same"))
    kept = next((value for value in later if value is not number and value.name not in ("sort", "same")), None)
    if kept is None or not isinstance(kept.step, Command) or re.search(r" -(?:I|[nL] ?1\b)|;", command.span.source):
        return None
    script, at = " ".join(kept.step.argv[1:]), command.span.through(kept.step.span)
    if re.match(r"\s*\{\s*\w+\s*\+=\s*\$1", script):
        return Miscount(Idiom.TOTAL_ADDED, kept.step.output, [(2 * _ORDINARY, _ORDINARY)], at=at)
    is_last = (kept.name == "tail" and kept.inputs[1].constant == "1") or re.match(r"END\s*\{\s*print \$1\s*\}", script)
    picks_totals = re.fullmatch(r"(-[^v ]+ )?[ /]*total\$?(/\s*\{\s*print \$1\s*\})?", script)
    if is_last or (picks_totals and not any(value.op is Op.REDUCE for value in downstream(kept))):
        return Miscount(Idiom.LAST_BATCH, kept, [(1, 10**9)], Likelihood.UNKNOWN, at=at)
    return None
