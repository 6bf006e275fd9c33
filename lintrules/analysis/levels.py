"""The one place that decides whether a hazard shows. docs/levels.md gives the reasons for the cells."""

from __future__ import annotations

from enum import IntEnum

from lintrules.analysis.evidence import Evidence, Handling, Intent, Likelihood, Setting, SinkKind
from lintrules.tuples import NamedTuple


class Level(IntEnum):
    SILENT = 0
    STRICT = 1
    DEFAULT = 2


class Ruling(NamedTuple):
    level: Level
    missing: str = ""
    """Why a strict finding is no default one."""


# D shows by default, s only with --strict, and . never.
_IF_SOMETHING_FAILS = """
              CHECK  TOLERATED  WORK  QUERY  PROBE  ROUTINE  INSTALLER  LOCAL  UNKNOWN
DESTROYS      D      .          D     D      D      D        s          s      s
GATE_PASSES   D      D          D     D      s      s        D          s      s
VERDICT       D      .          D     D      s      D        s          s      s
SHIPS         D      .          D     s      s      s        s          s      .
SKIPS_CHECK   D      .          D     s      s      s        s          s      .
ENDS_WAIT     D      .          D     s      s      s        D          s      .
SKIPS_RETRY   D      .          D     D      D      s        D          s      .
DUPLICATES    D      .          D     s      s      s        s          s      .
ALL_CLEAR     D      .          D     D      s      s        s          s      s
ANNOUNCED     D      D          D     s      s      s        s          s      s
TOTAL         D      .          D     s      s      s        s          s      s
ANSWERS       D      .          D     s      s      s        s          s      s
SUCCEEDS      D      s          D     s      s      s        s          s      s
BUILDS_ON     D      .          D     s      s      .        s          .      .
DEPLOYS       D      .          D     s      s      s        s          s      .
COUNTED       D      .          s     s      s      s        s          .      s
STORED        D      .          D     s      .      s        s          .      .
SWEEPS        D      .          s     s      s      s        s          s      s
FALSE_ALARM   s      .          s     s      s      s        s          .      s
ACTS          D      .          s     s      s      s        s          .      .
SAYS_NONE     D      .          s     s      s      s        s          .      .
SKIPS_WORK    D      .          s     s      s      s        s          .      .
DECIDES       s      .          s     .      .      .        .          .      .
USED          s      .          s     s      .      .        s          .      .
ESCAPES       s      .          s     s      s      .        .          .      .
PRINTED       s      .          s     .      .      .        .          .      .
RUNS_ON       D      s          s     .      .      .        s          .      .
"""
_IF_A_READ_FAILS = """
              UNREADABLE  CAUGHT  FORESEEN  ONE_OF_MANY  BOOKKEEPING  PLACEHOLDER  SCRIPT
DESTROYS      D           D       D         D            s            s            D
GATE_PASSES   s           D       s         .            .            s            s
VERDICT       s           D       D         .            .            s            s
SHIPS         s           s       s         .            .            .            s
SKIPS_CHECK   s           s       s         .            .            .            s
ENDS_WAIT     s           s       s         .            .            s            s
SKIPS_RETRY   .           D       s         .            .            .            s
DUPLICATES    s           s       s         s            .            .            s
ALL_CLEAR     s           D       s         .            .            .            s
ANNOUNCED     .           s       s         .            .            .            s
TOTAL         .           s       s         .            .            .            s
ANSWERS       .           s       s         .            .            .            s
SUCCEEDS      .           s       s         .            .            .            s
BUILDS_ON     .           s       .         .            .            .            s
DEPLOYS       .           s       s         .            .            .            s
COUNTED       .           s       s         .            .            .            s
STORED        .           s       .         .            .            .            s
SWEEPS        .           s       s         .            .            .            s
FALSE_ALARM   .           s       s         .            .            .            s
ACTS          .           s       s         s            .            .            s
SAYS_NONE     .           s       s         .            .            .            s
SKIPS_WORK    .           s       s         .            .            .            s
DECIDES       .           .       .         .            .            .            .
USED          .           s       .         .            .            .            s
ESCAPES       .           s       .         .            .            .            s
PRINTED       .           .       .         .            .            .            .
RUNS_ON       .           .       .         .            .            .            .
"""
_IF_NOTHING_FAILS = """
              CERTAIN  EMPTY  PARTIAL  UNSEEN  SELDOM  CHOSEN  HISTORY  WINDOW  DEFAULTED  OFFSET  PRESUMED  CRAFTED
DESTROYS      D        D      D        s       s       s       s        s       D          s       D         D
GATE_PASSES   D        s      D        s       s       s       D        s       D          s       D         D
VERDICT       D        s      D        s       s       s       D        s       D          s       D         D
SHIPS         D        s      D        s       s       s       s        s       s          s       s         s
SKIPS_CHECK   D        s      s        s       s       s       s        s       D          s       s         D
ENDS_WAIT     D        s      D        s       s       s       .        .       s          .       s         D
SKIPS_RETRY   D        s      D        s       s       s       .        .       s          .       s         s
DUPLICATES    D        s      D        s       s       s       s        s       D          s       s         s
ALL_CLEAR     D        s      D        s       s       s       D        s       D          s       D         D
ANNOUNCED     D        s      s        s       s       s       .        .       s          .       s         s
TOTAL         D        s      D        D       s       D       s        s       D          D       s         s
ANSWERS       D        D      D        D       s       s       .        .       s          .       s         s
SUCCEEDS      D        s      s        s       s       s       .        .       s          .       s         s
BUILDS_ON     D        s      s        s       s       s       .        .       s          .       s         s
DEPLOYS       D        s      s        s       s       s       s        s       s          s       s         s
COUNTED       D        s      D        s       s       s       .        .       s          .       s         s
STORED        D        s      s        s       s       s       .        .       s          .       s         s
SWEEPS        D        s      D        s       s       s       .        .       s          .       s         s
FALSE_ALARM   D        s      s        s       s       .       .        .       .          .       s         s
ACTS          D        s      D        s       s       s       s        s       s          s       s         s
SAYS_NONE     D        s      s        s       s       s       .        .       s          .       s         s
SKIPS_WORK    D        s      s        s       s       s       .        .       s          .       s         s
DECIDES       D        s      s        s       s       .       s        .       .          .       s         s
USED          s        s      s        s       .       .       .        .       .          .       s         .
ESCAPES       s        s      s        s       s       s       .        .       .          .       s         s
PRINTED       s        s      s        s       .       .       .        .       .          .       s         .
RUNS_ON       s        s      .        .       .       .       .        .       .          .       s         .
"""


def _cells(table: str) -> dict[tuple[Likelihood, SinkKind], Level]:
    columns, *rows = (line.split() for line in table.strip().splitlines())
    return {
        (Likelihood[column], SinkKind[sink]): Level(".sD".index(cell))
        for sink, *cells in rows
        for column, cell in zip(columns, cells, strict=True)
    }


_CELLS = _cells(_IF_SOMETHING_FAILS) | _cells(_IF_A_READ_FAILS) | _cells(_IF_NOTHING_FAILS)

_IRREVERSIBLE = (SinkKind.DESTROYS, SinkKind.SHIPS, SinkKind.DUPLICATES, SinkKind.SKIPS_RETRY)
_OUTLAST_A_WARNING = (SinkKind.DESTROYS, SinkKind.VERDICT)
"""A line in a log brings no data back, and the program that is given a verdict does not read it."""
_CLAIMS = (SinkKind.VERDICT, SinkKind.ALL_CLEAR, SinkKind.TOTAL, SinkKind.ANSWERS, SinkKind.COUNTED)
_UNTRUSTED = (SinkKind.USED, SinkKind.ESCAPES)
"""Nothing in sight relies on the result, so a warning is all that can be asked for."""
_SELDOM_ALONE = (Likelihood.ROUTINE, Likelihood.INSTALLER, Likelihood.UNKNOWN)
"""Such work is done for the sake of what follows, which then mostly fails too."""
_NEEDS_NO_FAILURE = (Likelihood.CERTAIN, Likelihood.EMPTY, Likelihood.CHECK)
_WEAK_SOURCES = {
    Likelihood.TOLERATED: "the author may mean the check to be advisory",
    Likelihood.EMPTY: "it takes an empty list, which the code does not seem to expect",
    Likelihood.SELDOM: "such a list mostly stays below its cap",
    Likelihood.HISTORY: "what is looked for is mostly on the first page",
    Likelihood.WINDOW: "that part may be all that is meant",
    Likelihood.DEFAULTED: "the caller may know of the default, and the result is not called the total",
    Likelihood.OFFSET: "that page may be all that is meant",
    Likelihood.CHOSEN: "the limit was chosen, and the result is not called the total",
    Likelihood.CRAFTED: "it takes large or unusual input",
    Likelihood.QUERY: "such a query seldom fails, and no gate or deletion rests on it",
    Likelihood.PROBE: "the code expects some failures here, and may mean them to pass",
    Likelihood.SCRIPT: "a script that reads the project's own files seldom fails",
    Likelihood.ROUTINE: "the code around it reads no status either",
    Likelihood.INSTALLER: "a tool that was not installed is mostly missed at its first use",
    Likelihood.UNREADABLE: "a file is seldom unreadable",
    Likelihood.BOOKKEEPING: "by its name, the program can do without what is lost",
    Likelihood.FORESEEN: "nothing is known of how likely this is",
    Likelihood.PLACEHOLDER: "the author may mean no answer to count as this one",
    Likelihood.LOCAL: "this seldom happens",
    Likelihood.UNKNOWN: "nothing is known of how likely this is",
}
_SETTINGS = {
    Setting.TEST: "it stands in a test, which may know its own data",
    Setting.UNCALLED: "nothing in sight calls this function",
    Setting.FOREIGN: "the code is vendored, generated or an example",
}


def ruling(evidence: Evidence) -> Ruling:
    cell = _CELLS[evidence.likelihood, evidence.sink]
    is_excused = evidence.intent is Intent.DECLARED and evidence.sink not in (SinkKind.DESTROYS, *_CLAIMS)
    if cell is Level.SILENT or evidence.handling is Handling.STOPS or is_excused:
        return Ruling(Level.SILENT)
    if (cell is Level.STRICT and _has_a_second_doubt(evidence)) or _is_out_of_place(evidence):
        return Ruling(Level.SILENT)
    if cell is Level.STRICT:
        return Ruling(cell, _WEAK_SOURCES.get(evidence.likelihood, "no harm is proved beyond that"))
    doubt = _doubt(evidence)
    return Ruling(Level.STRICT if doubt else Level.DEFAULT, doubt)


def may_show(likelihood: Likelihood, sink: SinkKind) -> bool:
    """If not, the rest of the evidence need not be gathered."""
    if sink is SinkKind.ESCAPES and _CELLS[likelihood, SinkKind.DESTROYS] is Level.DEFAULT:
        return True  # Callers in other modules may yet be seen to do harm.
    return _CELLS[likelihood, sink] is not Level.SILENT


def is_strict(evidence: Evidence) -> bool:
    return ruling(evidence).level is not Level.DEFAULT


def outlasts_a_stop(sink: SinkKind) -> bool:
    """A failure that comes after it does not undo it."""
    return sink in _IRREVERSIBLE


def _has_a_second_doubt(evidence: Evidence) -> bool:
    """Its cell is weak already."""
    if evidence.dominated and evidence.sink is not SinkKind.GATE_PASSES:
        return True
    is_needed_later = evidence.sink is SinkKind.USED or evidence.likelihood in _SELDOM_ALONE
    if evidence.handling is Handling.MAY_STOP and is_needed_later:
        return True
    if evidence.handling is Handling.WARNS and evidence.sink in _UNTRUSTED:
        return True
    is_about_the_test = _is_what_a_test_is_for(evidence) or evidence.sink is SinkKind.SUCCEEDS
    return evidence.setting is Setting.TEST and not is_about_the_test


def _is_out_of_place(evidence: Evidence) -> bool:
    """The words of a test or an example vouch for nothing, and what is assumed of foreign code is mostly not so."""
    if evidence.likelihood is Likelihood.PRESUMED:
        return evidence.setting in (Setting.TEST, Setting.FOREIGN)
    return evidence.setting is Setting.FOREIGN and (evidence.guessed or evidence.likelihood is Likelihood.UNKNOWN)


def _doubt(evidence: Evidence) -> str:
    is_check = evidence.likelihood is Likelihood.CHECK
    if evidence.guessed:
        return "a part of the way is not proved"
    if evidence.handling is Handling.MAY_STOP:
        return "a later command may refuse the result"
    is_reset = evidence.likelihood is Likelihood.UNREADABLE  # To say that a file is damaged and start afresh is meant.
    if evidence.handling is Handling.WARNS and not is_check and (is_reset or evidence.sink not in _OUTLAST_A_WARNING):
        return "the code warns of it"
    if evidence.intent is not Intent.NONE:
        return "the author has marked it as best effort"
    if evidence.dominated:
        return "the same source has already answered on every way here"
    if evidence.incidental:
        return "the program does other work, and nothing shows that it is run as a check"
    if evidence.repeated:
        return "the repair of an earlier finding mends this too"
    if evidence.setting is Setting.TEST and _is_what_a_test_is_for(evidence):
        return ""
    return _SETTINGS.get(evidence.setting, "")


def _is_what_a_test_is_for(evidence: Evidence) -> bool:
    return evidence.likelihood in _NEEDS_NO_FAILURE or evidence.sink is SinkKind.SKIPS_CHECK
