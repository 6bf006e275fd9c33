"""Picks, for each cut, the plainest thing that takes what it leaves for the whole, and words it."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.flow.claims import Stake
from lintrules.flow.cuts.finding import Cut, cuts_in
from lintrules.flow.cuts.owning import is_batch, is_checked, is_explained, is_out_of_reach, is_whole_counted
from lintrules.flow.cuts.searches import false_none
from lintrules.flow.cuts.totals import counts_of, totals_of
from lintrules.flow.pages.numbers import thresholds
from lintrules.ir.graph import Flow, Op, Scope, Value
from lintrules.ir.values import upstream
from lintrules.knowledge.measurements import mentions
from lintrules.rules.bounds._cut_evidence import evidence_of_none, evidence_of_total, is_meant_part
from lintrules.rules.bounds._zero_evidence import Evidence
from lintrules.rules.rule import Fault, Mark


def faults(flow: Flow) -> Iterator[Fault]:
    for cut in cuts_in(flow):
        counts = list(counts_of(cut))
        if not is_batch(cut) and not is_checked(cut, counts):
            found = [*_totals(flow, cut, counts), *_thresholds(cut, counts), *_nones(flow, cut)]
            yield from sorted(found, key=lambda fault: fault.strict)[:1]


def _totals(flow: Flow, cut: Cut, counts: list[Value]) -> Iterator[Fault]:
    never = {one.test for count in counts for one in thresholds(count) if is_out_of_reach(cut, one)}
    for total in (total for count in counts if not _runs_only_if(never, count) for total in totals_of(count)):
        weight = evidence_of_total(cut, total)
        if weight is not Evidence.NONE and not is_whole_counted(cut):
            yield Fault(
                at=_mark(cut),
                message=f"the list is cut before it is counted, so the number reported covers only {_cap(cut)}",
                help=_count_repair(cut),
                related=(Mark(total.use.step.span, "reported as the whole here"),),
                strict=weight is Evidence.WEAK or (is_explained(flow, cut) and not mentions("totals", total.label)),
            )


def _runs_only_if(tests: set[Value], count: Value) -> bool:
    return any(guard.when and guard.test in tests for region in count.region.outward() for guard in region.guards)


def _thresholds(cut: Cut, counts: list[Value]) -> Iterator[Fault]:
    for count in counts:
        for threshold in thresholds(count) if count.op is Op.COUNT else ():
            if is_out_of_reach(cut, threshold) and _is_meant_for(cut, count, threshold.test):
                yield Fault(
                    at=_mark(cut),
                    message=f"the count stops at {_cap(cut)}, so it never reaches the threshold it is held against",
                    help=_count_repair(cut),
                    related=(Mark(threshold.test.span, "this is never true"),),
                    strict=is_whole_counted(cut),
                )


def _is_meant_for(cut: Cut, count: Value, test: Value) -> bool:
    """A helper's own threshold is there for all its callers."""
    if count.language == "python" and count.region.nearest(Scope.FUNCTION) is not cut.place.region.nearest(
        Scope.FUNCTION
    ):
        return False
    return count in upstream(test, lambda one: one is test or one.op in (Op.MAP, Op.FALLBACK, Op.STREAM))


def _nones(flow: Flow, cut: Cut) -> Iterator[Fault]:
    claim = None if is_meant_part(cut) else false_none(flow, cut)
    weight = Evidence.NONE if claim is None or is_whole_counted(cut) else evidence_of_none(flow, cut, claim)
    if claim is not None and weight is not Evidence.NONE:
        result = "the check passes" if claim.stake is Stake.GATE else "the answer is that there is none"
        yield Fault(
            at=_mark(cut),
            message=f"only {_cap(cut)} are searched, so {result} even if there is one further on",
            help="search the whole list, and cut only what is shown",
            related=(Mark(claim.value.span, "finding none is trusted here"),),
            strict=weight is Evidence.WEAK,
        )


def _mark(cut: Cut) -> Mark:
    return Mark(cut.place.span, f"this keeps {_cap(cut)}")


def _cap(cut: Cut) -> str:
    return f"{cut.cap} items" if cut.cap else "a limited number of items"


def _count_repair(cut: Cut) -> str:
    if cut.form == "query":
        return 'ask the source for its count, with no limit, or say "at least" when the number reaches the limit'
    if cut.form == "break":
        return "go on counting after the cap, or report that the loop stopped early"
    return "count before cutting, and cut only what is shown"
