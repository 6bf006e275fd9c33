"""A handler that leaves a crashed check out of the count, list or flag from which the verdict is drawn."""

from __future__ import annotations

from lintrules.analysis.uses import Role, as_data, downstream, uses
from lintrules.flow.failures.handler import Handler
from lintrules.flow.failures.verdicts import gate_after, means_pass
from lintrules.ir.graph import Act, Effect, Op, Step, Value
from lintrules.knowledge.failures import speaks_of

_MAX_STEPS_BACK = 50


def tally_left_short(handler: Handler) -> tuple[Value, Step] | None:
    """The tally, and the place where it is trusted."""
    leaves = handler.region.leaves
    if (leaves is not None and leaves.act is not Act.CONTINUE) or any(map(_is_record_of_crash, handler.changes)):
        return None
    untouched = {merged: _first(kept) for merged, kept in handler.outcomes.items() if not handler.region.holds(kept)}
    tallies = {merged: first for merged, first in untouched.items() if merged.names and _is_blank(first)}
    for tally, first in tallies.items():
        is_named = any(speaks_of("findings", name) for name in tally.names)
        is_in_check = handler.is_in_check or _gathers_checks(handler)
        if not (is_named or is_in_check):
            continue
        gate = gate_after(tally) or _returned(tally, speaks_of("check", handler.name))
        is_evident = is_named and (is_in_check or (isinstance(gate, Effect) and gate.act is Act.RETURN))
        if gate and (is_evident or _is_verdict(handler, tally, first) or _is_weighed_against(tally, tallies)):
            return tally, gate
    return None


def _gathers_checks(handler: Handler) -> bool:
    """The checks were started earlier in the same function, as in a pool of workers."""
    checks = (command for command in handler.flow.commands if command.facts.kind == "check")
    return handler.function is not None and any(map(handler.function.holds, checks))


def _is_record_of_crash(change: Value) -> bool:
    """Anything but a stand-in for the result that did not come."""
    return bool(change.constant) or change.constant is False or bool(change.inputs)


def _first(value: Value) -> Value:
    for _ in range(_MAX_STEPS_BACK):
        if value.op not in (Op.CARRIED, Op.MERGE, Op.LOOPED, Op.ARITHMETIC) and value.name != "updated":
            break
        value = value.inputs[-1 if value.op is Op.LOOPED else 0]
    return value


def _is_blank(first: Value) -> bool:
    is_empty = first.op in (Op.LIST, Op.RECORD) and not first.inputs
    return is_empty or first.constant in (0, True) or first.detail in ("parameter", "attribute")


def _returned(tally: Value, by_a_check: bool) -> Step | None:
    """Where a check returns it, or any function a yes or no drawn from it."""
    returns = (use for use in uses(tally, as_data) if use.role is Role.RETURNED)
    return next((use.step for use in returns if by_a_check or use.path[-1].op in (Op.NOT, Op.COMPARE)), None)


def _is_verdict(handler: Handler, tally: Value, first: Value) -> bool:
    """A flag that starts true, results that must all hold, or anything of which one more would fail the run."""
    if first.constant is True:
        return any(map(means_pass, tally.names))
    if "results" in tally.names or any(made.op is Op.REDUCE and made.name == "all" for made in downstream(tally)):
        return first.op is not Op.CONSTANT
    return handler.refusal({tally: 1 if first.op is Op.CONSTANT else ["problem"]}) is not None


def _is_weighed_against(tally: Value, tallies: dict[Value, Value]) -> bool:
    """`passed == total`, where the crash is in neither."""
    own = {made for made in downstream(tally, as_data) if made.op is Op.COMPARE}
    return any(not own.isdisjoint(downstream(other, as_data)) for other in tallies if other.names != tally.names)
