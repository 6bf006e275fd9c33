"""Which values are wrong when a search misses something."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Gives, Hazard, Miscounts, Partial, Reaches
from lintrules.analysis.outputs import as_content, is_count
from lintrules.analysis.uses import Role, as_data, as_input, downstream, uses
from lintrules.ir.graph import Flow, Op, Scope, Value
from lintrules.ir.values import alternatives, integer_of
from lintrules.sources.conditions import match_leanings, runs_when
from lintrules.sources.patterns.search import Recount

_SOME, _MANY = 1, 10**6
_MERGES = (Op.MERGE, Op.LOOPED)


def shortfalls(flow: Flow, hazard: Hazard, result: Value, counted: Recount | None = None) -> Iterator[Hazard]:
    """The hazard, once for each value that is short. `result` is a list of matches, their number, or a test for one."""
    found = counted.matched if counted else None
    short = list(gathered(flow, result))
    for total in map(_in_the_end, short):
        counts = [total] if _is_number(total) else list(filter(is_count, downstream(total, _until_counted)))
        for count in counts:
            yield hazard._replace(scenario=Miscounts(count, _SOME if found is None else found, _MANY))
        if not counts:
            yield from short_list(hazard, total)
    if found != 0 and any(value.op is Op.CUT for value in downstream(result, as_data)):
        return  # It takes the first that it finds.
    nothing = {Op.FILTER: [] if result.name == "regex" else "", Op.COUNT: 0}.get(result.op, result.name == "!=")
    # A test is asked of each line or file, so it can be wrong for one whatever it finds in the others.
    if found and result.op in (Op.FILTER, Op.COUNT):
        hazard = hazard._replace(assumes="what it finds today is taken out")
    yield hazard._replace(scenario=Gives({value: [] for value in short if value.name == "if"} | {result: nothing}))


def short_list(hazard: Hazard, items: Value) -> Iterator[Hazard]:
    """A loop over a list that is short today leaves something out, whatever it does with each item."""
    yield hazard._replace(scenario=Partial(items))
    if hazard.source.likelihood is Likelihood.CERTAIN and any(use.role is Role.SWEEP for use in uses(items, as_data)):
        message = f"{hazard.message}, and a loop goes over only what is found"
        yield hazard._replace(scenario=Reaches(SinkKind.USED), message=message)


def gathered(flow: Flow, result: Value) -> Iterator[Value]:
    """The values that hold, or count, what is found."""
    if result.op in (Op.FILTER, Op.COUNT):
        yield result
    leans = match_leanings(result)
    for value, lean in leans.items():
        if lean and value is not result and (value.op, value.name) in ((Op.REDUCE, "sum"), (Op.FILTER, "if")):
            yield value
    grown = (*flow.values[Op.ARITHMETIC], *(record for record in flow.values[Op.RECORD] if record.name == "updated"))
    for value in grown if result.region.nearest(Scope.LOOP) else ():
        in_loop = value.order > result.order and value.region.nearest(Scope.LOOP) is not None
        if in_loop and value.name in ("+", "|", "updated") and runs_when(value, leans):
            yield value


def _until_counted(used: Value, made: Value) -> bool:
    return as_content(used, made) and not is_count(used) and made.op is not Op.CUT


def _is_number(value: Value) -> bool:
    """A count, or a variable that starts at a number or goes up by one."""
    terms = (one.inputs[-1] if one.op is Op.ARITHMETIC else one for one in alternatives(value))
    return is_count(value) or any(integer_of(term) is not None for term in terms)


def _in_the_end(grown: Value) -> Value:
    """What a variable that grows in a loop holds after it."""
    later = downstream(grown, lambda used, made: as_input(used, made) and made.op in _MERGES)
    return max((value for value in later if value.op is Op.LOOPED), key=lambda value: value.order, default=grown)
