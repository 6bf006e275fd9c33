"""Finds the cuts that go wrong: by the file if it is in sight, and else by the marker."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import partial

from lintrules.analysis.uses import downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op
from lintrules.knowledge.languages import FileLanguage, language_of, scan_words
from lintrules.sources.markers.comment_cuts import comment_cuts_in
from lintrules.sources.markers.cuts import Cut, cuts_in
from lintrules.sources.markers.decoys import FENCE, Decoy, Marker, find_decoy
from lintrules.sources.patterns.budget import within_limit
from lintrules.sources.patterns.dialects import WILD
from lintrules.sources.scans.origins import Origin
from lintrules.tuples import NamedTuple


class Risk(Enum):
    CLOSES_AT_ONCE = auto()  # the line that opens a range also ends it
    DECOY = auto()  # a file in sight holds the marker in the wrong place
    REOPENS = auto()  # a range of front matter opens again in the body
    IN_A_VALUE = auto()  # the marker is not anchored to its line
    ENDS_EARLY = auto()  # a bracket in a string ends it


class Mistake(NamedTuple):
    """`decoys` has one for each file in which the cut goes wrong today."""

    cut: Cut
    risk: Risk
    language: FileLanguage | None = None
    decoys: Sequence[Decoy] = ()

    @property
    def keeps_the_right_part(self) -> bool:
        """A range that opens again takes it along with more, and a line that is cut short keeps its start."""
        marker = self.cut.marker
        is_inexact = marker.kind == "comment" or (marker.is_fence and marker.kind == "range")
        return is_inexact and bool(self.decoys) and not any(decoy.alone for decoy in self.decoys)

    @property
    def marker_text(self) -> str:
        text = self.cut.marker.text
        return text.partition(WILD)[0] or text.replace(WILD, "...")


def mistakes_in(flow: Flow) -> Iterator[Mistake]:
    """A cut of what is already wrong is not another one."""
    wrong: list[Cut] = []
    for cut in (*comment_cuts_in(flow), *cuts_in(flow)):
        is_new = not any(cut.result in downstream(earlier.result) for earlier in wrong)
        if is_new and (mistake := within_limit(flow, cut.at, partial(_mistake, flow, cut))):
            wrong.append(cut)
            yield mistake


def _mistake(flow: Flow, cut: Cut) -> Mistake | None:
    if _closes_at_once(cut):
        return Mistake(cut, Risk.CLOSES_AT_ONCE)
    origin, marker = Origin(flow, cut.text), cut.marker
    if origin.partial or origin.sieves or not origin.may_be_source or (origin.line and marker.kind != "comment"):
        return None
    if not origin.coverage.paths:
        language = next(filter(None, map(language_of, origin.coverage.names)), None)
        risk = _risk(cut, language, is_named=bool(origin.coverage.extensions)) if marker.kind != "comment" else None
        return risk and Mistake(cut, risk, language)
    if origin.rewritten or (marker.kind == "key" and not marker.relies_on and not _is_manifest_key(marker)):
        return None
    files = origin.coverage.read(lambda path: marker.is_fence or language_of(path) is not None)
    found = {path: decoy for path, file in files if (decoy := find_decoy(marker, path, file))}
    return Mistake(cut, Risk.DECOY, language_of(next(iter(found))), list(found.values())) if found else None


def _closes_at_once(cut: Cut) -> bool:
    marker = cut.marker
    if not isinstance(cut.at, Command) or cut.at.facts.like != "awk" or marker.end is None or WILD in marker.text:
        return False
    return bool(marker.pattern.search(marker.text) and marker.end.search(marker.text)) and _has_one_rule(cut.at)


def _has_one_rule(awk: Command) -> bool:
    """Otherwise another may be what picks the lines."""
    script, nested = " ".join(one.text for one in awk.options.operands[:1]), 1
    while nested:
        script, nested = re.subn(r"\{[^{}]*\}", "\n", script)
    return all(rule.strip(" ;") in ("", "END") for rule in script.strip().split("\n")[1:])


def _risk(cut: Cut, language: FileLanguage | None, *, is_named: bool) -> Risk | None:
    """The marker is tried on samples of what such a file may hold."""
    marker = cut.marker
    if marker.is_fence:
        return _fence_risk(marker) if is_named or marker.relies_on != 1 or _is_parsed(cut) else None
    is_data = language is not None and language.parser is not None
    header = re.match(r"\[[a-z][a-z.-]{3,}\]", marker.text) if is_data or not is_named else None
    if header and marker.pattern.search(f'# see {header[0]}\nname = "1"\n\n[next]\n'):
        return Risk.IN_A_VALUE
    if not is_data:
        return None
    closer = marker.end or (marker.pattern if marker.after else None)
    if closer is not None and closer.outline in ("]", "[") and closer.search('  "name[extra]>=1",'):
        return Risk.ENDS_EARLY
    return None


def _fence_risk(marker: Marker) -> Risk | None:
    if marker.kind == "range":
        return Risk.REOPENS if marker.end and marker.sieves else None
    found = marker.pattern.find_all(f"{FENCE}\na: b {FENCE} c\n{FENCE}\n")
    return Risk.IN_A_VALUE if any(8 < one.end() < 13 for one in found) else None


def _is_parsed(cut: Cut) -> bool:
    return cut.marker.kind != "split" or any(one.op is Op.MAP and one.name == "json" for one in downstream(cut.result))


def _is_manifest_key(marker: Marker) -> bool:
    return bool(scan_words("manifest_keys").intersection(marker.pattern.words[:1]))
