"""What the code makes of a list that it has cut, and whether it can tell that there was more."""

from __future__ import annotations

from lintrules.analysis.counts import Threshold, thresholds
from lintrules.analysis.lists import ANY_KEY, Form, Shape
from lintrules.analysis.loops import loops_around
from lintrules.analysis.readings import Kind, Reading, read
from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.graph import Call, Flow, Op, Value
from lintrules.ir.values import number_of, plain, upstream
from lintrules.sources.call_sites import calls_around, calls_between, given_to, parameters_behind
from lintrules.sources.cuts import NO_LIMIT, Cut, cuts_in

_MAY_BE_TEXT = (Op.UNKNOWN, Op.FIELD, Op.CALL, Op.ITEM, Op.PICK, Op.FALLBACK)
_COUNTERS = ("range", "itertools.count")
_HEADER_LINES = 30
_HANDFUL = 10


def unguarded_readings(flow: Flow, cut: Cut) -> list[Reading]:
    """The counts and searches of what is kept, unless the code can tell that there was more, or comes back for it.

    A caller who says how many to search knows what the answer covers.
    """
    kinds = (Kind.COUNT, Kind.TALLY) if cut.cap is None or _is_header(cut) else (Kind.COUNT, Kind.TALLY, Kind.SEARCH)
    readings = [one for one in read(flow, _starts(cut))[1] if one.kind in kinds]
    return [] if not readings or any(_divides(one.result) for one in readings) or _is_guarded(flow, cut) else readings


def swept_readings(flow: Flow, cut: Cut) -> list[tuple[Call, Reading]]:
    """What a caller does with each item, or with the whole list, where it has left the limit at its default."""
    calls = [call for call in calls_around(flow, cut.place) if isinstance(call, Call)]
    call = _leaves_default(cut, calls)
    if call is None or call.function is None or _is_guarded(flow, cut):
        return []
    readings = (one for one in read(flow, _starts(cut))[1] if one.step is not None)
    return [(call, one) for one in readings if not call.function.holds(one.place)]


def default_left_by(flow: Flow, cut: Cut, reading: Reading) -> Call | None:
    """The call that leaves the limit at its default, on the way from the reading to the cut."""
    return _leaves_default(cut, calls_between(flow, cut.place, reading.place))


def _leaves_default(cut: Cut, calls: list[Call]) -> Call | None:
    if cut.limit is None or not 0 < (cut.cap or 0) <= NO_LIMIT or cut.has_offset or not calls or cut.is_meant_as_part:
        return None
    for call in calls:
        parameters = parameters_behind(call, [cut.limit])
        if not parameters:
            break
        if set(parameters).isdisjoint(given_to(call)):
            return call
    return None


def _is_guarded(flow: Flow, cut: Cut) -> bool:
    """Another call of the same function may be the one that comes back for the rest."""
    if any(_is_batch(one) for one in cuts_in(flow) if one.place.node is cut.place.node) or _is_whole_counted(cut):
        return True
    counts = (one.result for one in read(flow, _starts(cut))[1] if one.kind is Kind.COUNT)
    return any(_asks_if_full(cut, test) for count in counts for test in thresholds(count))


def is_worked_through(flow: Flow, cut: Cut) -> bool:
    """Something is done with each that is kept, so their number also tells how much was done."""
    return any(one.kind is Kind.SWEEP for one in read(flow, _starts(cut))[1])


def is_a_selection(flow: Flow, cut: Cut) -> bool:
    """A handful are picked and handed on, so their number describes what is handed on."""
    if cut.has_offset or not 0 < (cut.cap or 0) <= _HANDFUL:
        return False
    return any(one.kind is Kind.WHOLE for one in read(flow, _starts(cut))[1])


def is_count_capped(flow: Flow, cut: Cut, reading: Reading) -> bool:
    """Not if the list gathers from several cuts, or if a callee that serves other data too does the counting."""
    loops = loops_around(cut.place) if cut.form != "break" else ()
    is_gathered = any(one.op in (Op.CARRIED, Op.LOOPED) and one.step in loops for one in upstream(reading.result))
    # What only leads to this cut adds nothing to it, and nor does a later cut of it.
    beside = set(upstream(reading.result, lambda one: one is not cut.kept))
    is_gathered = is_gathered or any(one.kept in beside and cut.kept not in upstream(one.kept) for one in cuts_in(flow))
    return not is_gathered and not calls_between(flow, reading.place, cut.place)


def _starts(cut: Cut) -> list[tuple[Value, Shape]]:
    """A slice may be of a string, and a call may give its rows under a key."""
    if cut.is_count:
        return [(cut.kept, Shape((), Form.NUMBER))]
    if cut.kept.language == "shell":
        return [(cut.kept, Shape((), Form.TEXT if cut.form == "query" else Form.LINES))]
    is_list = cut.whole is None or plain(cut.whole).op not in _MAY_BE_TEXT
    paths = [(), (ANY_KEY,), ("data",)] if cut.form == "query" else [()]
    return [(cut.kept, Shape(path, guessed=not is_list or bool(path))) for path in paths]


def _is_header(cut: Cut) -> bool:
    """To search the first few lines of a file is to ask what its header says."""
    if cut.whole is None or cut.form != "head" or not 0 < (cut.cap or 0) <= _HEADER_LINES:
        return False
    whole = plain(cut.whole)
    while whole.op is Op.MAP and whole.name in ("lines", "split", "text"):
        whole = plain(whole.inputs[0])
    return whole.op is Op.FILE


def _divides(count: Value) -> bool:
    """A rate or a mean is of the part, and the count is its denominator."""
    forms = downstream(count, lambda used, made: made.op in (Op.MAP, Op.RECORD, Op.FIELD, Op.MERGE))
    made = (user for form in forms for user in form.users if isinstance(user, Value) and user.op is Op.ARITHMETIC)
    return any(one.name in ("/", "//") and one.inputs[-1] in forms for one in made)


def _is_batch(cut: Cut) -> bool:
    own = cut.kept.step if cut.form == "break" else None
    overs = (loop.over for loop in loops_around(cut.place) if loop is not own)
    return any(one is None or (isinstance(one.step, Call) and one.step.name in _COUNTERS) for one in overs)


def _is_whole_counted(cut: Cut) -> bool:
    if cut.whole is None:
        return False
    whole = plain(cut.whole)
    while whole.op is Op.MAP and whole.name in ("sort", "lines"):
        whole = plain(whole.inputs[0])
    forms = downstream(whole, lambda used, made: made.op in (Op.MAP, Op.FILE) and as_data(used, made))
    counts = (user for form in forms for user in form.users if isinstance(user, Value) and user.op is Op.COUNT)
    used = (count for count in counts if count.name != "characters" and count.users)
    # To work out where the next page starts gives no total.
    return any(not cut.has_offset or len(count.users) > len([*thresholds(count)]) for count in used)


def _asks_if_full(cut: Cut, threshold: Threshold) -> bool:
    """`count > limit` can never tell, unless one more than the limit was asked for."""
    if threshold.test is cut.place or threshold.test.order < cut.kept.order:
        return False
    limit, other = cut.limit and plain(cut.limit), plain(threshold.other)
    if limit is not None and limit.op is Op.ARITHMETIC and other is plain(limit.inputs[0]):
        return True
    if other.op is Op.COUNT and other.order < cut.kept.order:  # Its length before the cut.
        return True
    is_limit = other is limit or (cut.cap is not None and number_of(other) == cut.cap)
    return (is_limit and (threshold.operator != ">" or cut.form == "break")) or (
        cut.cap is not None and threshold.needs == cut.cap
    )
