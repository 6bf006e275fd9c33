"""The places where a list is cut: `head`, a slice, SQL's `LIMIT`, a `limit=`, a `break` at a cap."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.labels import function_names
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Placed, Region, Scope, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import embedded, likely_text, number_of, plain, upstream
from lintrules.knowledge import measurements
from lintrules.sources.call_sites import given_to
from lintrules.sources.pages import pages_in
from lintrules.text import HOLE
from lintrules.tuples import NamedTuple

Way = Literal["head", "tail", "window", "query", "break"]

_TEXTS = (Op.CONSTANT, Op.TEXT, Op.MERGE, Op.MAP, Op.FALLBACK)
_SETTINGS = (Op.MAP, Op.TEXT, Op.ARITHMETIC, Op.MERGE)
_FROM_OUTSIDE = (Op.UNKNOWN, Op.FALLBACK, Op.FIELD)
NO_LIMIT = 10_000
"""A limit above this is a way to ask for everything."""
_SQL_LIMIT = rf"(?is)\bselect\b(?:\s+top\s*\(?|.*\b(?:limit|fetch\s+first)\s+)(\d+|{HOLE}|\?|%s|[:$]\w+|%\(\w+\)s)"
_SQL_WHOLE_COUNT = r"(?is)\bselect\s+(?:count|sum|avg|min|max)\s*\((?!.*\b(?:group\s+by|from\s*\())"
_SQL_SAMPLE = r"(?i)\border\s+by\s+(?:rand|random|newid)\s*\("
_SQL_SUBQUERY_COUNT = r"(?is)\bselect\s+count\s*\([^)]*\)(?:\s+as\s+\w+)?\s+from\s*\(\s*select\b"


class Cut(NamedTuple):
    """`kept` is what is left of `whole`. `cap` is the value of `limit`, if that is known.

    If it `is_count`, the query or loop has already counted what it kept.
    """

    form: Way
    place: Placed
    kept: Value
    whole: Value | None
    limit: Value | None
    cap: int | None
    is_count: bool = False
    has_offset: bool = False

    @property
    def is_meant_as_part(self) -> bool:
        """The end of a list, or the top of a ranking."""
        keywords = self.place.keywords if isinstance(self.place, Call) else ()
        words = [*self.kept.names, *(self.limit.names if self.limit else ()), *keywords, *function_names(self.place)]
        is_ranking = (self.whole is not None and _is_ranked(self.whole)) or measurements.mentions("rankings", *words)
        return is_ranking or self.form == "tail"

    @property
    def likelihood(self) -> Likelihood:
        """What a caller asks for is meant to be a part too."""
        if self.has_offset:
            return Likelihood.OFFSET
        limits = upstream(self.limit, lambda one: one.op in _SETTINGS) if self.limit else ()
        is_asked_for = self.cap is None or any(one.op in _FROM_OUTSIDE for one in limits)
        if is_asked_for or self.is_meant_as_part or self.form == "window":
            return Likelihood.WINDOW
        return Likelihood.SELDOM if (self.cap or 0) > NO_LIMIT else Likelihood.CHOSEN


def _is_ranked(whole: Value) -> bool:
    """A sort with no key and no direction only makes the order repeatable."""
    while whole.op is Op.MAP and whole.name == "same":
        whole = whole.inputs[0]
    step = whole.step
    if isinstance(step, Command):
        return step.options.has(*measurements.ranking_flags(step.program))
    if whole.op is not Op.MAP or whole.name != "sort":
        return whole.op is Op.REDUCE
    return not isinstance(step, Call) or bool(step.keywords) or step.name != "sorted"


@once_per_flow
def cuts_in(flow: Flow) -> list[Cut]:
    """One item is a choice and not a cut."""
    cuts = (*map(_slice, flow.values[Op.CUT]), *_queries(flow), *_breaks(flow))
    return [cut for cut in cuts if cut is not None and (cut.cap is None or cut.cap > 1)]


def _is_offset(value: Value | None) -> bool:
    """A caller says where the page starts."""
    parts = upstream(value, lambda one: one.op in (*_SETTINGS, Op.FALLBACK)) if value else ()
    return any(one.op is not Op.CONSTANT and measurements.mentions("offsets", one.name, *one.names) for one in parts)


def _is_given_offset(call: Call) -> bool:
    """By a keyword, or by the call before or after this one on the same query."""
    linked = [call.receiver.step if call.receiver else None, *call.result.users]
    words = measurements.names("offset_keywords")
    given = [value for key, value in call.keywords.items() if key in words]
    given += (one for step in linked if isinstance(step, Call) and step.method in words for one in step.arguments)
    return any(value.op is not Op.CONSTANT for value in given)


def _slice(value: Value) -> Cut | None:
    if isinstance(value.step, Command) and value.step.facts.like == "head" and value.step.options.has("-c", "--bytes"):
        return None
    form: Way = "window" if value.detail == "window" else "tail" if value.name == "tail" else "head"
    whole, limit = value.inputs[:2]
    if _is_excerpt(whole) or (value.language != "shell" and _is_text(whole)):
        return None
    if form == "window":
        return Cut(form, value, value, whole, limit, None, has_offset=_is_offset(limit))
    return Cut(form, value, value, whole, limit, number_of(limit))


def _is_excerpt(value: Value) -> bool:
    """`grep -A` picks a passage, and a cut after it only says where the passage ends."""
    step = value.step
    return isinstance(step, Command) and step.facts.like == "grep" and step.options.has("-A", "--after-context")


def _is_text(value: Value) -> bool:
    if value.op is Op.FALLBACK:
        return isinstance(value.inputs[1].constant, str)
    return value.op in (Op.TEXT, Op.FILE) or (value.op is Op.MAP and value.name in ("strip", "text", "join", "digest"))


def _queries(flow: Flow) -> Iterator[Cut]:
    steps: list[Command | Call] = [*flow.commands, *flow.calls]
    for step in steps:
        if not step.understood and not step.function:
            cut = _limited_command(step) if isinstance(step, Command) else _limited_call(step)
            if cut and request_of(step) is None and all(page.step is not step for page in pages_in(flow)):
                yield cut


def _limited_command(command: Command) -> Cut | None:
    if command.facts.kind in ("query", "unknown"):
        texts = [*command.arguments[1:], *filter(None, [command.stdin])]
        if cut := _sql(command, command.reply, texts):
            return cut
    if command.facts.kind != "query":
        return None
    flags = measurements.limit_flags(command.title)
    for at, word in enumerate(command.argv):
        if word in flags and at + 1 < len(command.argv):
            limit = command.arguments[at + 1]
            return Cut("query", command, command.reply, None, limit, number_of(limit))
    given = command.options.get(*flags)
    if given is None:
        return None
    cap = int(given.text) if given.text.isdecimal() else None
    return Cut("query", command, command.reply, None, given.value, cap)


def _limited_call(call: Call) -> Cut | None:
    if call.result.op is not Op.CALL or call.method[:1].isupper():
        return None
    if call.method in measurements.names("range_methods") and len(call.arguments) == 2 and ".select()" in call.name:
        return Cut("query", call, call.result, None, call.arguments[1], None, has_offset=_is_offset(call.arguments[0]))
    limit = next((value for key, value in call.keywords.items() if key in measurements.names("limit_keywords")), None)
    if limit is None and call.receiver is not None and call.method in measurements.names("limit_methods"):
        given = given_to(call) if ".limit()" not in call.name else []  # The query's own limit comes first.
        is_size = len(given) == 1 and call.keywords.keys() <= {"length", "n", "size"}
        limit = given[0] if is_size and not isinstance(given[0].constant, str) else None
    if limit is None:
        return _sql(call, _rows_of(call), call.arguments[:2])
    if limit.op is Op.CONSTANT and number_of(limit) is None:
        return None
    whole = call.receiver if not call.keywords else None
    return Cut("query", call, call.result, whole, limit, number_of(limit), has_offset=_is_given_offset(call))


def _rows_of(call: Call) -> Value:
    """A cursor gives its rows to the next call that fetches from it."""
    later = (user for user in (call.receiver.users if call.receiver else ()) if user.order > call.order)
    following = next((user for user in later if isinstance(user, Call)), None)
    is_fetch = following is not None and following.method.startswith("fetch") and not call.result.users
    return following.result if following and is_fetch else call.result


def _sql(step: Effect, rows: Value, texts: Sequence[Value]) -> Cut | None:
    for value in texts:
        text = likely_text(value) if value.op in _TEXTS else ""
        found = re.search(_SQL_LIMIT, text) if "select" in text.lower() else None
        if found is None or re.search(_SQL_WHOLE_COUNT, text) or re.search(_SQL_SAMPLE, text):
            continue
        is_count = re.search(_SQL_SUBQUERY_COUNT, text) is not None
        if is_count or text.count("(", found.end()) == text.count(")", found.end()) or "top" in found[0][-12:].lower():
            limit = embedded(value).holes.get(found.start(1)) if found[1] == HOLE else _bound_limit(step, found[1])
            cap = int(found[1]) if found[1].isdecimal() else None if limit is None else number_of(limit)
            bound = [part for one in texts for part in (one, *one.inputs)]
            has_offset = re.search(r"(?i)\boffset\b", text[found.end() :]) is not None and any(map(_is_offset, bound))
            return Cut("query", step, rows, None, limit, cap, is_count, has_offset)
    return None


def _bound_limit(step: Effect, placeholder: str) -> Value | None:
    """The parameter behind `LIMIT ?` is the one named as a limit, else the last."""
    given = step.argument(1, "params", "parameters") if isinstance(step, Call) and not placeholder.isdecimal() else None
    if given is None or given.op not in (Op.LIST, Op.RECORD) or not given.inputs:
        return None
    return next((one for one in given.inputs if "limit" in " ".join(one.names).lower()), given.inputs[-1])


def _breaks(flow: Flow) -> Iterator[Cut]:
    for effect in (*flow.effects[Act.BREAK], *flow.effects[Act.RETURN]):
        body = effect.region.nearest(Scope.LOOP, Scope.FUNCTION)
        if body is not None and isinstance(body.branch, Loop) and body.branch.over and effect.region is not body:
            yield from _capped(flow, effect, body.branch)


def _capped(flow: Flow, leave: Effect, loop: Loop) -> Iterator[Cut]:
    """Everything that the loop gathers is cut with it."""
    tests = [guard.test for guard in leave.region.guards if guard.when]
    tests = [part for test in tests for part in (test.inputs if test.op is Op.AND else (test,))]
    for test in tests:
        if test.op is Op.COMPARE and test.name in (">=", ">", "==") and _is_progress(test.inputs[0], loop):
            if _is_marked(leave.region):
                return
            limit = test.inputs[1]
            for kept, is_count in _gathered(flow, leave, loop):
                yield Cut("break", test, kept, loop.over, limit, number_of(limit), is_count)


def _gathered(flow: Flow, leave: Effect, loop: Loop) -> Iterator[tuple[Value, bool]]:
    """Each list or counter that comes out of the loop, and whether it is a counter."""
    if leave.act is Act.BREAK:
        looped = (value for value in flow.values[Op.LOOPED] if value.step is loop and _grows(value))
        yield from ((value, number_of(value.inputs[-1]) == 0) for value in looped)
    elif leave.value is not None and leave.value.op in (Op.ARITHMETIC, Op.MERGE, Op.CARRIED):
        yield leave.value, _adds_one(leave.value)


def _is_progress(value: Value, loop: Loop) -> bool:
    """It is how many were gathered or seen: a length, a counter or an index."""
    if value.op is Op.UNKNOWN and value.name == "key":
        return loop.over is not None and loop.over.detail == "enumerate"
    if value.op is Op.ARITHMETIC and value.name == "+" and number_of(value.inputs[1]) == 1:
        return _is_progress(value.inputs[0], loop)
    if value.op in (Op.MERGE, Op.MAP):
        return _is_progress(value.inputs[0], loop)
    if value.op is Op.COUNT and value.name != "characters":
        gathered = upstream(value.inputs[0], lambda one: one.op in (Op.ARITHMETIC, Op.MERGE, Op.LOOPED, Op.RECORD))
        return any(one.op is Op.CARRIED for one in gathered)
    return value.op is Op.CARRIED and any(
        _adds_one(one) for one in upstream(value, lambda one: one.op is not Op.ARITHMETIC)
    )


def _adds_one(value: Value) -> bool:
    return value.op is Op.ARITHMETIC and value.name == "+" and number_of(value.inputs[1]) == 1


def _grows(looped: Value) -> bool:
    before = plain(looped.inputs[-1])
    return number_of(before) == 0 or (before.op in (Op.LIST, Op.RECORD, Op.CARRIED))


def _is_marked(arm: Region) -> bool:
    """The way out says, or sets a flag to say, that it stopped early."""
    if any(effect is not arm.leaves for effect in arm.effects()):
        return True
    merges = (user for guard in arm.guards for user in guard.test.users if isinstance(user, Value))
    return any(
        region is arm and arm.holds(used) for one in merges for region, used in zip(one.arms, one.inputs, strict=False)
    )
