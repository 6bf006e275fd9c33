"""Finds the spellings that a scan leaves out, less those that the code counts apart, rewrites or does not mean."""

from __future__ import annotations

import re
from functools import partial

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.labels import label_of
from lintrules.knowledge.languages import extension_of
from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.spellings import Family, families, fill
from lintrules.sources.patterns.budget import counted_once
from lintrules.sources.patterns.search import Recount, recount
from lintrules.sources.scans.respelling import (
    Miss,
    counted_apart,
    families_named,
    lacks_a_name,
    misses_among_samples,
    misses_in,
    misses_in_own_sample,
)
from lintrules.sources.scans.scan import Scan, scans_in
from lintrules.sources.scans.shortfalls import gathered
from lintrules.tuples import NamedTuple


class Respelled(NamedTuple):
    """`miss` is the first that is left out. `counted` is None where the files are not in sight."""

    miss: Miss
    likelihood: Likelihood
    counted: Recount | None = None

    def wider_pattern(self, scan: Scan) -> str | None:
        """The family's own, if it matches what is missed, and drops no name that the scan asks for."""
        repair = self.miss.family.repair
        kept = {name: value for name, value in self.miss.values.items() if value and f"{{{name}}}" in repair}
        if not scan.search.pattern.find_all(self.miss.covered.fill(kept)):
            return None
        pattern = fill(repair, {name: value.replace(".", r"\.") for name, value in kept.items()})
        try:
            return pattern if pattern and re.search(pattern, self.miss.line) else None
        except re.error:
            return None


def respelled_in(scan: Scan) -> Respelled | None:
    if not scan.origin.may_be_source:
        return None
    coverage = scan.origin.coverage
    misses = [
        miss
        for family in families_named(scan.search, scan.flow.knowledge.index(families))
        if (not coverage.extensions or family.extensions & coverage.extensions)
        and not lacks_a_name(scan.search, family)
        for miss in counted_once(scan.flow, (family, scan.key), partial(_misses, scan, family))
    ]
    label = label_of(scan.result, *gathered(scan.flow, scan.result)) if misses else ""
    misses = [
        one for one in misses if not (_is_meant(one, label) or _is_rewritten(one, scan) or _is_counted(one, scan))
    ]
    if not misses:
        return None
    if not coverage.paths:
        miss = min(misses, key=lambda one: one.family.evidence == "files")
        # One bare word does not say which language is scanned.
        is_guess = miss.family.evidence == "files" or (not coverage.extensions and scan.search.outline.isalpha())
        return Respelled(miss, Likelihood.UNKNOWN if is_guess else Likelihood.UNSEEN)
    by_line = {(miss.span.file.path, miss.span.line): miss for miss in reversed(misses) if miss.span}
    spans = [span for key in sorted(by_line) if (span := by_line[key].span)]
    counted = recount(scan.search, coverage.read(), spans)
    if counted is None:
        return None
    return Respelled(by_line[counted.missed[0].file.path, counted.missed[0].line], Likelihood.CERTAIN, counted)


def _misses(scan: Scan, family: Family) -> list[Miss]:
    coverage = scan.origin.coverage
    if not coverage.paths and family.throughout:
        is_of_many = coverage.extensions and any("*" in name for name in coverage.names)
        return misses_in_own_sample(scan.search, family) if is_of_many else []
    if not coverage.paths:
        return misses_among_samples(scan.search, family) if coverage.extensions or family.evidence == "pattern" else []
    files = coverage.read(lambda path: extension_of(path) in family.extensions)
    misses = (miss for path, file in files for miss in misses_in(scan.search, family, path, file))
    return [miss for miss in misses if miss.span and not scan.is_own_code(miss.span)]


def _is_meant(miss: Miss, label: str) -> bool:
    """The label says that only the spelling that is matched is wanted."""
    if {"plain", "bare", *miss.family.labels}.intersection(words_in(label)):
        return True
    own = miss.covered.fixed[0].strip()
    return not miss.covered.blanks and own in label and own not in miss.spelled


def _is_rewritten(miss: Miss, scan: Scan) -> bool:
    """What sets the spelling apart is rewritten before the search, as by `tr "'" '"'` or `sed 's/async //'`."""
    missed, covered, rewritten = (
        set(re.findall(r"""\w\w+|['"]|::|(?<!\S)-(?!\S)""", text))
        for text in (miss.spelled, miss.covered.fill(miss.values), scan.origin.rewriting)
    )
    return bool((missed - covered) & rewritten)


def _is_counted(miss: Miss, scan: Scan) -> bool:
    """By another scan of the same file."""
    path = scan.flow.project.relative(miss.span.file) if miss.span else None
    others = (one for one in scans_in(scan.flow) if one is not scan)
    sharing = (one for one in others if not path or not one.origin.coverage.paths or one.origin.coverage.covers(path))
    return counted_apart(miss, [other.search for other in sharing])
