"""Tells whether the code owns up to a cut, or means just what the cut leaves."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lintrules.analysis.uses import Role, Use, as_data, downstream, uses
from lintrules.flow.cuts.finding import Cut
from lintrules.flow.cuts.totals import keeps_items
from lintrules.flow.pages.labels import function_names
from lintrules.flow.pages.numbers import Threshold, thresholds
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Flow, Loop, Op, Placed, Scope, Step, Value
from lintrules.ir.values import likely_text, number_of, plain, upstream
from lintrules.knowledge import paging
from lintrules.knowledge.measurements import mentions

_TESTS = (Op.COMPARE, Op.NOT, Op.AND, Op.PRESENT)
_UP_TO = r"(?i)\b(?:up to|at most|first|top|last|latest)"
_SQL_OFFSET = r"(?i)\boffset\s+[^\s\d]"
_NEAR = 5


def is_batch(cut: Cut) -> bool:
    """A loop comes back for the rest."""
    loops = (region.branch for region in cut.place.region.outward() if region.scope is Scope.LOOP)
    own = cut.kept.step if cut.form == "break" else None
    return any(isinstance(loop, Loop) and loop is not own and _repeats(loop) for loop in loops)


def _repeats(loop: Loop) -> bool:
    step = loop.over.step if loop.over else None
    return loop.over is None or (isinstance(step, Call) and step.name in ("range", "itertools.count"))


def is_checked(cut: Cut, counts: Iterable[Value]) -> bool:
    """Some count is held against the limit, which tells a full result from a complete one."""
    for count in counts:
        for threshold in thresholds(count):
            is_at_cap = cut.cap is not None and threshold.needs == cut.cap
            is_limit = cut.limit is not None and plain(threshold.other) in _spellings(cut.limit)
            is_later = threshold.test is not cut.place and threshold.test.order > cut.kept.order
            if is_later and (is_at_cap or is_limit) and not is_out_of_reach(cut, threshold):
                return True
    return False


def is_out_of_reach(cut: Cut, threshold: Threshold) -> bool:
    """`count <= limit` is left alone: that is how a test asserts that the limit works."""
    if cut.form in ("break", "window") or threshold.operator not in (">", ">="):
        return False
    if cut.cap is not None and threshold.needs is not None and not is_chosen_by_caller(cut):
        return threshold.needs > cut.cap
    return threshold.operator == ">" and cut.limit is not None and plain(threshold.other) is plain(cut.limit)


def _spellings(limit: Value) -> list[Value]:
    """`limit + 1` is how one asks whether there are more than `limit`."""
    limit = plain(limit)
    return [limit, plain(limit.inputs[0])] if limit.op is Op.ARITHMETIC else [limit]


def is_whole_counted(cut: Cut) -> bool:
    """The length before the cut is taken as well, and goes somewhere other than into the cut."""
    if cut.whole is None:
        return False
    forms = downstream(_unwrapped(cut.whole), lambda used, made: made.op in (Op.MAP, Op.FILE) and as_data(used, made))
    counts = (user for form in forms for user in form.users if isinstance(user, Value) and user.op is Op.COUNT)
    return any(count.name != "characters" and count.users for count in counts)


def _unwrapped(value: Value) -> Value:
    value = plain(value)
    return _unwrapped(value.inputs[0]) if value.op is Op.MAP and value.name in ("sort", "lines") else value


def states_limit(cut: Cut, message: Value | None, text: str) -> bool:
    """The limit stands in the message."""
    if cut.cap is not None and re.search(rf"(?<!\d){cut.cap}(?!\d)", text.replace(",", "")):
        return True
    parts = upstream(message, lambda one: one.op in (Op.TEXT, Op.RECORD, Op.MAP)) if message else ()
    return cut.limit is not None and any(part is cut.limit for part in parts)


def is_ranking(cut: Cut) -> bool:
    """The first of a sorted list, or a variable named for a part: the cut picks the very items that are meant."""
    whole = cut.whole and _source(cut.whole)
    is_sorted = whole is not None and _is_ranked(whole)
    limits = [*cut.limit.names, cut.limit.name] if cut.limit else []
    return is_sorted or cut.form == "tail" or mentions("rankings", *cut.kept.names, *limits)


def is_best_matches(cut: Cut) -> bool:
    """A search for the `top_k` nearest ranks everything, so there is no other total to give."""
    keywords = cut.place.keywords if isinstance(cut.place, Call) else {}
    return any(value is cut.limit and mentions("rankings", name) for name, value in keywords.items())


def picks_work(cut: Cut) -> bool:
    """The caller says how many to take of the latest commits, of a ranking, or of a list that the code spells out."""
    is_history = isinstance(cut.place, Command) and cut.place.program == "git" and cut.cap is None
    whole = cut.whole and plain(cut.whole)
    is_fixed = whole is not None and cut.form == "head" and whole.language == "python" and _is_spelled_out(whole)
    varies = cut.limit is not None and plain(cut.limit).op is not Op.CONSTANT
    return is_history or (is_fixed and varies) or (is_chosen_by_caller(cut) and is_ranking(cut))


def _is_spelled_out(whole: Value) -> bool:
    is_literal = whole.op is Op.LIST and whole.name != "each" and bool(whole.inputs)
    return is_literal or any(name.isupper() for name in (whole.name, *whole.names))


def is_handed_on(cut: Cut) -> bool:
    """What is kept is published too, or saved in a document, so a number beside it is the length of that list."""
    return any(
        use.role is Role.PUBLISHED or (use.role is Role.WRITTEN and any(one.op is Op.RECORD for one in use.path[1:]))
        for use in uses(cut.kept, _stays_a_list)
    )


def is_sent_by(cut: Cut, step: Step) -> bool:
    return any(use.step is step for use in uses(cut.kept, _stays_a_list))


def _stays_a_list(used: Value, made: Value) -> bool:
    return made.op not in (Op.COUNT, Op.FILTER) and as_data(used, made)


def records_holding(cut: Cut, path: Iterable[Value]) -> list[bool]:
    """For each record that a number is packed in, from the innermost: whether what is kept is in it too."""
    kept = set(downstream(cut.kept, keeps_items))
    return [not kept.isdisjoint(value.inputs) for value in path if value.op is Op.RECORD]


def is_worked_through(cut: Cut, after: Placed) -> bool:
    """A loop then does something with each that is kept, so the number only tells how much work lies ahead."""
    loops = (use.step for use in uses(cut.kept) if isinstance(use.step, Loop) and use.step.order > after.order)
    effects = (effect for loop in loops for effect in loop.arms[0].effects())
    return any(effect.act in (Act.RUN, Act.CALL) and not effect.understood for effect in effects)


def is_only_counted(cut: Cut) -> bool:
    """What is kept is counted, tested or shown and goes nowhere else, so the number is no measure of work."""
    others = (use for use in uses(cut.kept, keeps_items) if use.role not in (Role.PRINTED, Role.VERDICT, Role.SWEEP))
    is_passed_on = any(not _only_reshapes(use) for use in others)
    return cut.is_count or not (is_passed_on or is_worked_through(cut, cut.place))


def _only_reshapes(use: Use) -> bool:
    """`rows.fetchall()`, `rows.count()` and a file that is read back hand the items to nobody."""
    items = use.path[-1]
    is_read_back = any(isinstance(user, Value) and user.op is Op.FILE for user in items.users)
    return is_read_back or (isinstance(use.step, Call) and use.step.receiver is items)


def is_paged(cut: Cut) -> bool:
    """The caller also says where to start, and needs the total to know when to stop."""
    call = cut.place
    if not isinstance(call, Call):
        return cut.form == "window"
    starts = (value for name, value in call.keywords.items() if paging.fold(name) in paging.words("plain-positions"))
    is_in_sql = any(re.search(_SQL_OFFSET, likely_text(text)) for text in call.arguments[:2])
    return is_in_sql or any(plain(start).op is not Op.CONSTANT for start in starts)


def is_named_as_part(cut: Cut) -> bool:
    """Its variable or its function is called `recent`, `top` or the like."""
    return mentions("rankings", *cut.kept.names, *function_names(cut.place))


def is_explained(flow: Flow, cut: Cut) -> bool:
    """A comment at the cut gives its size: "up to 20", "the first 5"."""
    told = (one for one in flow.comments if cut.cap and re.search(rf"{_UP_TO} {cut.cap}\b", one.text))
    spans = (comment.span for comment in told)
    return any(span.file is cut.place.span.file and 0 <= cut.place.span.line - span.line <= _NEAR for span in spans)


def is_last_resort(cut: Cut) -> bool:
    """`git log "$range" || git log -n 30` takes some when there is no telling which."""
    branch = cut.place.region.branch
    return cut.form == "query" and branch is not None and branch.name == "||"


def _is_ranked(whole: Value) -> bool:
    """A sort with no key and no direction only makes the order repeatable."""
    step = whole.step
    if isinstance(step, Command) and step.program == "ls":
        return step.options.has("-t", "-S")
    if whole.op is not Op.MAP or whole.name != "sort":
        return whole.op is Op.REDUCE
    if isinstance(step, Command):
        return step.options.has("-n", "-r", "-h", "-g", "-V")
    return not isinstance(step, Call) or bool(step.keywords) or step.name != "sorted"


def _source(value: Value) -> Value:
    return _source(value.inputs[0]) if value.op is Op.MAP and value.name == "same" else value


def is_optional(cut: Cut) -> bool:
    """`if limit: rows = rows[:limit]` is for somebody who asks for a trial run."""
    tests = [guard.test for guard in cut.place.region.guards]
    if cut.form == "break" and isinstance(cut.place, Value):
        tests += (user for user in cut.place.users if isinstance(user, Value) and user.op is Op.AND)
    asked = (one for test in tests for one in upstream(test, lambda one: one.op in _TESTS and one is not cut.place))
    return is_chosen_by_caller(cut) and any(_is_same(one, cut.limit) for one in asked)


def _is_same(one: Value, other: Value | None) -> bool:
    """Each reading of `args.limit` is a value of its own."""
    if other is not None and one.op is Op.FIELD and other.op is Op.FIELD:
        return (one.name, one.inputs) == (other.name, other.inputs)
    return one is other


def is_chosen_by_caller(cut: Cut) -> bool:
    """Whoever passes the limit knows of it."""
    if cut.limit is None:
        return cut.cap is None
    made_from = upstream(cut.limit, lambda one: one.op in (Op.FALLBACK, Op.MAP, Op.ARITHMETIC, Op.MERGE))
    is_unknown = cut.cap is None and number_of(cut.limit) is None
    return is_unknown or any(one.detail == "parameter" for one in made_from)


def is_configured(cut: Cut) -> bool:
    """The limit is a setting, as in `config.get("max_results", 15)` or `${MAX:-15}`."""
    made_from = upstream(cut.limit, lambda one: one.op in (Op.MAP, Op.TEXT)) if cut.limit else ()
    return any(one.op is Op.FALLBACK and one.name in ("get", ":-") for one in made_from)
