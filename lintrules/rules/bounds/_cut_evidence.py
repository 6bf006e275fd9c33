"""How sure it is that what a cut left is being passed off as the whole."""

from __future__ import annotations

import re
from itertools import pairwise

from lintrules.analysis.uses import Role
from lintrules.flow.claims import Claim, Stake
from lintrules.flow.cuts.finding import Cut
from lintrules.flow.cuts.owning import (
    is_best_matches,
    is_chosen_by_caller,
    is_configured,
    is_handed_on,
    is_last_resort,
    is_named_as_part,
    is_only_counted,
    is_optional,
    is_paged,
    is_ranking,
    is_sent_by,
    is_worked_through,
    picks_work,
    records_holding,
    states_limit,
)
from lintrules.flow.cuts.searches import is_spot_check
from lintrules.flow.cuts.totals import Total, message_of
from lintrules.flow.gates.verdicts import is_in_test
from lintrules.flow.pages.labels import spoken
from lintrules.ir.commands import Command
from lintrules.ir.graph import Effect, Flow, Op, Scope, Value
from lintrules.ir.values import plain, text_of, upstream
from lintrules.knowledge import paging
from lintrules.knowledge.measurements import mentions
from lintrules.rules.bounds._zero_evidence import Evidence

_DEED = r"(?i)\b(?:\w+ed|\w+ing|ran|got|built)\b[^#:]*#"
"""`Archived # jobs` tells what was done."""
_BESIDE_ANOTHER = r"# ?(?:of|/|out of) ?\?"
_IN_A_SENTENCE = r"\w \W*#\W* \w"
_HANDFUL = 10
_HEADER_LINES = 30
_SAFETY_LIMIT = 100
"""A limit this high is there in case, and is not meant to pick items."""
_NO_LIMIT = 10_000
"""A limit above this is a way to ask for everything."""


def evidence_of_total(cut: Cut, total: Total) -> Evidence:
    if _owns_up(cut, total):
        return Evidence.NONE
    evidence = _evidence_of_label(cut, total)
    if evidence is not Evidence.STRONG:
        return evidence
    is_aside = _is_a_stand_in(total) or _sums_up_what_is_sent(cut, total) or _is_logged(total)
    return Evidence.STRONG if not is_aside and _speaks_of_the_whole(cut, total) else Evidence.WEAK


def _speaks_of_the_whole(cut: Cut, total: Total) -> bool:
    """Most cuts are meant, and the number then rightly describes the part. Something has to show otherwise."""
    if _is_total_key(total) and is_paged(cut):
        return True
    if (cut.cap or 0) > _NO_LIMIT or (cut.whole is None and is_chosen_by_caller(cut)):
        return False
    if paging.says("defects", spoken(total.label)):
        return True
    if is_named_as_part(cut):
        return False
    if mentions("totals", total.label) or paging.says("holdings", total.label):
        return not is_worked_through(cut, cut.place)
    return is_only_counted(cut)


def _is_logged(total: Total) -> bool:
    return isinstance(total.use.step, Effect) and total.use.step.name == "log"


def _is_a_stand_in(total: Total) -> bool:
    """In `reply.get("total", len(rows))`, the count is used only if the true total is missing."""
    return any(made.op is Op.FALLBACK and used is not made.inputs[0] for used, made in pairwise(total.use.path))


def _sums_up_what_is_sent(cut: Cut, total: Total) -> bool:
    """`{"summary": {"total": 50}, "rows": [..]}` describes its rows. A `total` right beside them speaks of the rest."""
    holding = records_holding(cut, total.use.path)
    return any(holding) and not holding[0]


def _evidence_of_label(cut: Cut, total: Total) -> Evidence:
    if mentions("totals", total.label):
        heads_a_page = _is_total_key(total) and (not is_ranking(cut) or is_sent_by(cut, total.use.step))
        is_meant = (is_ranking(cut) and total.figure.name == "sum") or (picks_work(cut) and not heads_a_page)
        return Evidence.WEAK if is_meant or is_best_matches(cut) else Evidence.STRONG
    is_found = "found" in total.label.lower() or mentions("totals", *total.names)
    if cut.form == "window" or total.figure.name == "sum" or total.use.role is Role.ARGUMENT:
        return Evidence.NONE
    if is_ranking(cut) and not is_found:
        return Evidence.NONE
    if is_chosen_by_caller(cut) or _is_a_handful(cut, total):
        return Evidence.WEAK if is_found else Evidence.NONE
    if not is_found and re.search(_DEED, total.label) and not mentions("quantities", total.label):
        return Evidence.NONE
    says_how_many = is_found or (re.search(_IN_A_SENTENCE, total.label) and mentions("quantities", total.label))
    if is_last_resort(cut) or picks_work(cut) or (not says_how_many and is_handed_on(cut)):
        return Evidence.WEAK
    if is_configured(cut) or _is_progress(cut, total):
        return Evidence.WEAK
    is_prose = "#" in total.label and total.use.role is not Role.RETURNED
    is_plain = is_found or is_prose or _is_for_safety(cut) or cut.place.language != "python"
    return Evidence.STRONG if is_plain and cut.form != "tail" else Evidence.WEAK


def _is_progress(cut: Cut, total: Total) -> bool:
    return total.use.role is Role.PRINTED and is_worked_through(cut, total.use.step)


def _owns_up(cut: Cut, total: Total) -> bool:
    message = message_of(total)
    if mentions("portions", total.label, *total.names) or mentions("admissions", message) or is_optional(cut):
        return True
    if re.search(_BESIDE_ANOTHER, total.label) or (cut.form == "break" and mentions("portions", message)):
        return True
    return states_limit(cut, total.use.path[-1], message) and not _is_total_key(total)


def _is_a_handful(cut: Cut, total: Total) -> bool:
    """A few examples, whose number nobody takes for a total. That does not excuse `head -5 | wc -l`."""
    if cut.form == "query":
        return (cut.cap or 0) <= _HANDFUL
    return (cut.cap or 0) < _HANDFUL and (cut.place.language == "python" or total.figure.op is Op.LOOPED)


def _is_for_safety(cut: Cut) -> bool:
    return cut.form == "query" and (cut.cap or 0) >= _SAFETY_LIMIT and not is_chosen_by_caller(cut)


def _is_total_key(total: Total) -> bool:
    """In a page of results, `total` stands beside `limit` to say how many pages there are."""
    return total.label in ("total", "total_count", "totalCount")


def is_meant_part(cut: Cut) -> bool:
    """To search only there is the point: a header, the top of a ranking, the latest entries."""
    if cut.form == "tail":
        return cut.place.language != "shell"
    is_header = cut.whole is not None and _is_text(cut.whole) and (cut.cap or 0) < _SAFETY_LIMIT
    return is_header or cut.form == "window" or is_ranking(cut) or is_optional(cut)


def evidence_of_none(flow: Flow, cut: Cut, claim: Claim) -> Evidence:
    said = text_of(claim.effect.value) if claim.effect and claim.effect.value else ""
    if mentions("portions", said) or states_limit(cut, None, said) or _is_under_test(cut):
        return Evidence.NONE
    if cut.form == "tail":
        return Evidence.WEAK if claim.stake is Stake.GATE else Evidence.NONE
    if is_configured(cut) or _may_be_a_header(cut) or _is_of_fixture(flow, cut) or is_spot_check(claim):
        return Evidence.WEAK
    if cut.form == "query" and claim.stake not in (Stake.DELETION, Stake.GATE) and is_worked_through(cut, cut.place):
        return Evidence.WEAK
    is_verdict = claim.stake in (Stake.DELETION, Stake.GATE) or (claim.stake is Stake.ALL_CLEAR and cut.form != "break")
    return Evidence.STRONG if _is_for_safety(cut) or (is_verdict and not is_chosen_by_caller(cut)) else Evidence.WEAK


def _may_be_a_header(cut: Cut) -> bool:
    """The first few lines of a text that no listing in sight produced, or that are only asked for a yes or no."""
    if cut.whole is None or not 0 < (cut.cap or 0) <= _HEADER_LINES:
        return False
    if cut.place.language != "shell":
        return any(spoken(name).lower().endswith("lines") for name in cut.whole.names)
    readers = [user for user in cut.kept.users if isinstance(user, Command)]
    is_probed = any(one.facts.like == "grep" and one.options.has("-q", "--quiet") for one in readers)
    sources = list(upstream(cut.whole))
    programs = [one.step for one in sources if one.op is Op.OUTPUT and isinstance(one.step, Command)]
    is_listing = any(not is_probed or one.program in ("ls", "find") for one in programs)
    return not is_listing and not any(one.op in (Op.PATHS, Op.FILTER) for one in sources)


def _is_of_fixture(flow: Flow, cut: Cut) -> bool:
    """A test's own data does not outgrow the cut, as files and replies do."""
    if cut.whole is None or not is_in_test(flow, cut.place):
        return False
    return not any(one.op in (Op.OUTPUT, Op.PATHS, Op.FILE) for one in upstream(cut.whole))


def _is_under_test(cut: Cut) -> bool:
    """A test that passes a small `limit=` is trying that argument out."""
    function = cut.place.region.nearest(Scope.FUNCTION)
    is_test = function is not None and function.name.rpartition(".")[2].startswith("test")
    return is_test and cut.form == "query" and cut.place.language == "python" and not _is_for_safety(cut)


def _is_text(whole: Value) -> bool:
    whole = plain(whole)
    if whole.op is Op.MAP and whole.name in ("lines", "split", "text"):
        return _is_text(whole.inputs[0])
    return whole.op is Op.FILE
