"""single-line-scan: judges each scan that goes line by line."""

from collections.abc import Iterator
from functools import partial
from itertools import filterfalse

from lintrules.flow.scans.purpose import purpose_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Scope
from lintrules.knowledge.languages import language_of
from lintrules.rules.counts._evidence import both_numbers, missed_marks, trust_marks
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.patterns.search import recount
from lintrules.sources.scans import scan as scans
from lintrules.sources.scans.scan import Scan
from lintrules.sources.scans.wrapping import spans_tokens, wrap_point, wrapped_matches
from lintrules.text import Span


def faults(flow: Flow) -> Iterator[Fault]:
    marked: set[Span] = set()
    for scan in scans.scans_in(flow):
        fault = scans.within_limit(flow, scan.at, partial(_judge, flow, scan))
        if fault and fault.at.span not in marked:
            marked.add(fault.at.span)
            yield fault


def _judge(flow: Flow, scan: Scan) -> Fault | None:
    origin = scan.origin
    if not origin.files and not origin.may_be_source:
        return None
    search = scan.search
    if not search.by_line or origin.joins_lines or not spans_tokens(search):
        return None
    coverage = origin.coverage
    languages = [language for name in coverage.names if (language := language_of(name))]
    if coverage.extensions and not any(language.wraps for language in languages):
        return None
    point = wrap_point(search, languages[0] if languages else None)
    purpose = purpose_of(flow, scan.result) if point or any(reach.known for reach in coverage.reaches) else None
    if purpose is None or not origin.may_be_source:
        return None
    missed = list(_missed(scan))
    counted = recount(search, coverage.read(), missed) if missed else None
    if counted and counted.matched and isinstance(scan.at, Command) and scan.at.options.has("-q"):
        return None  # It finds what it looks for, so one more match would change nothing.
    if counted:
        outcome = both_numbers(flow, counted, "wrapped")
    elif point and not coverage.paths:
        outcome = f"its pattern reaches past {point}: a statement that is wrapped there is missed"
    else:
        return None
    at = _place(scan)
    is_formatted = any(language.formatted for language in languages) and purpose.kind != "inventory"
    return Fault(
        Mark(at, "sees one line at a time"),
        f"this {purpose.kind} goes line by line, and {outcome}",
        "match only what cannot be wrapped, or search the whole text and allow `\\s*` where it can"
        + ("" if scan.result.language == "python" else " (`grep -Pzo`, `rg -U`)"),
        (*missed_marks(counted.missed if counted else ()), *trust_marks(at, purpose, scan)),
        strict=scan.origin.partial or (purpose.is_settled_by(counted.matched) if counted else not is_formatted),
    )


def _missed(scan: Scan) -> Iterator[Span]:
    for path, file in scan.origin.coverage.read(lambda path: language_of(path) is not None):
        language = language_of(path)
        if language and language.wraps:
            yield from filterfalse(scan.is_own_code, wrapped_matches(scan.search, language, path, file))


def _place(scan: Scan) -> Span:
    """If a helper does the search, the call that hands it a single line: the helper itself is not at fault."""
    line = scan.origin.line
    calls = [one for one in scan.at.region.outward() if one.scope is Scope.FUNCTION and line and one.order > line.order]
    return calls[-1].span if calls else scan.span
