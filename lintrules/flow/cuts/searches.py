"""A search of what a cut left, whose finding nothing is taken to mean that there is nothing."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.effects import announces_success_after
from lintrules.analysis.uses import downstream, uses
from lintrules.flow.claims import Claim, Stake, is_noticed, supposing_none, verdicts
from lintrules.flow.cuts.finding import Cut
from lintrules.flow.cuts.totals import keeps_items
from lintrules.ir.evaluation import NOTHING
from lintrules.ir.graph import Act, Branch, Flow, Loop, Op, Value
from lintrules.ir.values import plain

_NONE_STAKES = (Stake.DELETION, Stake.GATE, Stake.ALL_CLEAR, Stake.ACTION, Stake.ANSWER)


def false_none(flow: Flow, cut: Cut) -> Claim | None:
    """The gravest thing that follows if what is sought lies beyond the cut."""
    claims = []
    for search, nothing in _searches(cut):
        supposition = supposing_none({search: nothing})
        if not is_noticed(flow, supposition):
            claims += [claim for claim in verdicts(flow, supposition) if claim.stake in _NONE_STAKES]
    return min(claims, key=lambda claim: (is_spot_check(claim), claim.stake.value), default=None)


def is_spot_check(claim: Claim) -> bool:
    """A loop objects to single items, and nothing after it speaks for the list."""
    loop = claim.value.step
    is_each = claim.value.op is Op.PRESENT and claim.stake in (Stake.GATE, Stake.ALL_CLEAR)
    return is_each and isinstance(loop, Loop) and not announces_success_after(loop)


def nothing_found(search: Value) -> object:
    """What a filter gives when nothing passes it."""
    return "" if search.language == "shell" else NOTHING if search.language == "jq" else []


def _searches(cut: Cut) -> Iterator[tuple[Value, object]]:
    """Each search, with what it gives when it finds nothing."""
    if cut.is_count:
        return
    for value in downstream(cut.kept, lambda used, made: keeps_items(used, made) and used.op is not Op.FILTER):
        if value.op is Op.FILTER and not _only_tidies(value):
            yield value, nothing_found(value)
        for user in value.users:
            if isinstance(user, Value):
                yield from _tests_of(value, user)


def _tests_of(items: Value, user: Value) -> Iterator[tuple[Value, object]]:
    if user.op is Op.COMPARE and user.name == "in" and user.inputs[1] is items and not _may_be_text(items):
        yield user, False
    elif user.op is Op.REDUCE and user.name in ("any", "all"):
        yield user, user.name == "all"
    elif user.op is Op.PRESENT and isinstance(user.step, Loop) and _tests_items(user.step):
        looped = (one for one in user.users if isinstance(one, Value) and one.op is Op.LOOPED)
        if any(_is_conditional(one) for one in looped) or _leaves_on_a_hit(user.step):
            yield user, False


def _may_be_text(items: Value) -> bool:
    return items.op is Op.CUT and plain(items.inputs[0]).op in (
        Op.UNKNOWN,
        Op.FIELD,
        Op.CALL,
        Op.ITEM,
        Op.PICK,
        Op.FALLBACK,
    )


def _only_tidies(found: Value) -> bool:
    """Dropping blank lines is no search."""
    tests = found.inputs[1:]
    return all(test.op is Op.ITEM or test.name == "strip" or test.constant in (".", "^$", "^", "") for test in tests)


def _tests_items(loop: Loop) -> bool:
    return any(isinstance(step, Branch) for step in loop.arms[0].body)


def _is_conditional(looped: Value) -> bool:
    """A variable that only the loop sets, such as a part of the line that it prints, keeps no finding."""
    is_result = looped.inputs[-1].name != "unset" or any(uses(looped))
    return is_result and (len(looped.inputs) > 2 or looped.inputs[0].op is Op.MERGE)


def _leaves_on_a_hit(loop: Loop) -> bool:
    return any(effect.act in (Act.RETURN, Act.EXIT, Act.RAISE) for effect in loop.arms[0].effects())
