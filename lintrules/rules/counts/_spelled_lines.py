"""single-spelling, for a pattern that is run over lines of source."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from lintrules.flow.scans.purpose import Purpose, purpose_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Effect, Flow
from lintrules.knowledge.languages import extension_of
from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.spellings import Family, families, fill
from lintrules.rules.counts._evidence import both_numbers, missed_marks, quoted, trust_marks
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.patterns.search import recount
from lintrules.sources.scans.respelling import (
    Miss,
    counted_apart,
    families_named,
    lacks_a_name,
    misses_among_samples,
    misses_in,
)
from lintrules.sources.scans.scan import Scan, scans_in, within_limit

_RESULTS = {
    "count": "so the count is too low",
    "ban": "so the ban lets it through",
    "inventory": "so the list is short",
}


def faults(flow: Flow) -> Iterator[Fault]:
    scans = scans_in(flow)
    for scan in scans:
        if fault := within_limit(flow, scan.at, partial(_judge, flow, scan, scans)):
            yield fault


def _judge(flow: Flow, scan: Scan, scans: Sequence[Scan]) -> Fault | None:
    # From the cheapest test to the dearest: most scans are about no family, or are lookups.
    origin = scan.origin
    if (not origin.files and not origin.may_be_source) or origin.loses_prefix:
        return None
    coverage = origin.coverage
    named = families_named(scan.search, flow.knowledge.index(families))
    candidates = [one for one in named if _may_apply(one, coverage.extensions) and not lacks_a_name(scan.search, one)]
    purpose = purpose_of(flow, scan.result) if candidates else None
    if purpose is None or not origin.may_be_source:
        return None
    others = [other for other in scans if other is not scan]
    misses = [
        miss
        for family in candidates
        for miss in _misses(scan, family)
        if not _is_meant(miss, purpose) and not _is_evened_out(miss, scan) and not _is_counted(flow, miss, others)
    ]
    if not misses:
        return None
    return _seen(flow, scan, purpose, misses) if coverage.paths else _unseen(scan, purpose, misses)


def _may_apply(family: Family, extensions: frozenset[str]) -> bool:
    return not extensions or bool(family.extensions & extensions)


def _misses(scan: Scan, family: Family) -> list[Miss]:
    coverage = scan.origin.coverage
    if not coverage.paths:
        return misses_among_samples(scan.search, family) if coverage.extensions or family.evidence != "files" else []
    files = coverage.read(lambda path: extension_of(path) in family.extensions)
    misses = (miss for path, file in files for miss in misses_in(scan.search, family, path, file))
    return [miss for miss in misses if miss.span and not scan.is_own_code(miss.span)]


def _is_meant(miss: Miss, purpose: Purpose) -> bool:
    """The label says that only the spelling that is matched is wanted."""
    words = words_in(purpose.label)
    if {"plain", "bare", *miss.family.labels}.intersection(words):
        return True
    own = miss.covered.fixed[0].strip()
    return purpose.kind != "ban" and not own.isalpha() and own in purpose.label and own not in miss.spelled


def _is_evened_out(miss: Miss, scan: Scan) -> bool:
    """What sets the spelling apart is rewritten before the search, as by `tr "'" '"'` or `sed 's/async //'`."""
    missed, covered, rewritten = (
        set(re.findall(r"""\w\w+|['"]|::|- """, text))
        for text in (miss.spelled, miss.covered.fill(miss.values), scan.origin.rewriting)
    )
    return bool((missed - covered) & rewritten)


def _is_counted(flow: Flow, miss: Miss, others: Sequence[Scan]) -> bool:
    """By another scan of the same file, here or in another step of the job."""
    path = flow.project.relative(miss.span.file) if miss.span else None
    sharing = [one for one in others if not path or not one.origin.coverage.paths or one.origin.coverage.covers(path)]
    if counted_apart(miss, [other.search for other in sharing]):
        return True
    telling = set(re.findall(r"\w+", miss.spelled)) - set(re.findall(r"\w+", miss.covered.fill(miss.values)))
    steps = [step.text.content for step in flow.fragment.job if step is not flow.fragment]
    return any(re.search(rf"\b(grep|rg)\b.*\b{word}\b", step) for word in telling for step in steps)


def _seen(flow: Flow, scan: Scan, purpose: Purpose, misses: list[Miss]) -> Fault | None:
    by_line = {(miss.span.file.path, miss.span.line): miss for miss in reversed(misses) if miss.span}
    misses = [by_line[key] for key in sorted(by_line)]
    counted = recount(scan.search, scan.origin.coverage.read(), [miss.span for miss in misses if miss.span])
    if counted is None:
        return None
    first = next(miss for miss in misses if miss.span and miss.span.start == counted.missed[0].start)
    at = scan.span
    numbers = both_numbers(flow, counted, f"spelled like {quoted(first.spelled)}")
    return Fault(
        Mark(at, "knows one spelling"),
        f"this {purpose.kind} of {first.family.name} {numbers}",
        _help(first),
        (*missed_marks(counted.missed), *trust_marks(at, purpose, scan)),
        strict=scan.origin.partial or purpose.is_settled_by(counted.matched),
    )


def _unseen(scan: Scan, purpose: Purpose, misses: list[Miss]) -> Fault:
    is_enough = {"pattern": True, "extension": bool(scan.origin.coverage.extensions), "files": False}
    miss = max(misses, key=lambda one: is_enough[one.family.evidence])
    at = scan.span
    covered = quoted(miss.covered.fill(miss.values))
    return Fault(
        Mark(at, "knows one spelling"),
        f"this {purpose.kind} of {miss.family.name} matches {covered} but not {quoted(miss.spelled)}, "
        + _RESULTS[purpose.kind],
        _help(miss),
        tuple(trust_marks(at, purpose, scan)),
        notes=("the scanned files are not in sight, so there is no second count",),
        strict=not is_enough[miss.family.evidence]
        or (purpose.kind == "inventory" and not is_enough["extension"])
        or _is_about_one_definition(miss, scan)
        or _is_asserted_to_be_one(purpose),
    )


def _is_asserted_to_be_one(purpose: Purpose) -> bool:
    """`assert_eq 1 "$n"` is a lookup, which fails when the line is spelled another way."""
    step = purpose.trusted
    helper = step.cause or step if isinstance(step, Effect) else None
    return isinstance(helper, Command) and "assert" in helper.program and "1" in helper.argv


def _is_about_one_definition(miss: Miss, scan: Scan) -> bool:
    """Whoever spells out a function's whole name knows how that function is declared."""
    name = miss.values.get("name", "")
    return miss.family.name.endswith("functions") and name[-1:].isalnum() and name in scan.search.outline


def _help(miss: Miss) -> str:
    repair = fill(miss.family.repair, {name: value.replace(".", r"\.") for name, value in miss.values.items() if value})
    label = "or say in the label which one is meant"
    try:
        fits = bool(repair) and re.search(repair, miss.line) is not None
    except re.error:
        fits = False
    return (
        f"match every spelling, as the extended pattern `{repair}` does, {label}"
        if fits
        else f"match both spellings, {label}"
    )
