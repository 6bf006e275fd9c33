"""Python `except` clauses that turn a check which did not finish into one that passed."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.effects import announces_success, complains, fails, following
from lintrules.flow.failures.context import is_check_file
from lintrules.flow.failures.handler import Handler, is_implied
from lintrules.flow.failures.ignoring import verdict_ignored
from lintrules.flow.failures.swallowed import Pass, Swallowed
from lintrules.flow.failures.tallies import tally_left_short
from lintrules.flow.failures.verdicts import fields_of, gate_after, is_pass_word, leading, means_pass, stated_verdict
from lintrules.flow.outcomes import Outcome
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Scope, Step, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.failures import speaks_of, words_for

_NEAR = 4


def swallowing_handlers(flow: Flow) -> Iterator[Swallowed]:
    settled = set()
    for branch in flow.branches:
        if branch.name != "try" or branch.language != "python":
            continue
        for region in branch.arms[1:]:
            if (
                not is_implied(region)
                and region.node not in settled
                and (found := _judge(Handler(flow, branch, region)))
            ):
                yield found
                if found.is_certain:
                    settled.add(region.node)


def _judge(handler: Handler) -> Swallowed | None:
    leaves = handler.region.leaves
    if handler.caught <= words_for("intended") or (leaves is not None and fails(leaves)):
        return None
    found = next(filter(None, (shape(handler) for shape in _SHAPES)), None)
    if found is None or handler.is_expected or handler.checks_again or handler.refusal():
        return None
    cause = "times out" if all("Timeout" in name for name in handler.caught) else "raises"
    telling = words_for("unfinished") | words_for("unreadable") if found.is_outright else words_for("unfinished")
    is_certain = found.is_certain and not handler.caught.isdisjoint(telling) and not handler.is_selective
    is_certain = is_certain and (found.is_outright or not any(map(_notes_failure, handler.region.body)))
    is_certain = is_certain and (found.is_outright or not handler.counts_failure)
    # Text that cannot be decoded is mostly a binary file, which there is no need to check.
    is_certain = is_certain and handler.caught != {"UnicodeDecodeError"}
    is_certain = is_certain and (found.is_outright or not handler.is_explained) and not handler.only_parses_reply
    is_certain = is_certain and not handler.only_searches_text
    result = f"if the check {cause}, {found.result}"
    return Swallowed("handler", handler.region, result, handler.checker, found.trusted, is_certain)


def _recorded(handler: Handler) -> Pass | None:
    """`Result(passed=True)`, `{"status": "ok"}`, `passed = True`, `passed += 1` or `return "PASS"`."""
    calls = [step for step in handler.region.body if isinstance(step, Call)]
    given = [value for call in calls for value in (call.result, *call.arguments)]
    stored = [step.value for step in handler.region.body if isinstance(step, Effect) and step.act is Act.STORE]
    kept = [leading(one) for one in (handler.leaves_by(Act.RETURN), *stored, *handler.changes) if one is not None]
    for value in (*(one for one in given if stated_verdict(one)), *filter(_says_passed, kept)):
        if _is_amended(handler, value):
            continue
        kind = value.step.method if isinstance(value.step, Call) else value.name
        is_result = speaks_of("check", kind) or "passed" in (*fields_of(value), *value.names)
        if is_result or handler.is_in_check or is_check_file(handler.flow):
            is_open = any("skip" in key for key in fields_of(value)) or _denies_what_was_tried(handler, value)
            is_open = is_open or _is_default_anyway(handler, value)
            return Pass("it is recorded as passed", value, not is_open, is_outright=True)
    return None


def _is_default_anyway(handler: Handler, result: Value) -> bool:
    """The `try` gives the same word to a reply that states nothing, so the reply's text is optional by design."""
    if not isinstance(result.constant, str) or not handler.caught <= words_for("unreadable"):
        return False
    defaults = (one.inputs[1] for one in handler.flow.values[Op.FALLBACK] if handler.tried.holds(one))
    return any(one.constant == result.constant for one in defaults)


def _denies_what_was_tried(handler: Handler, result: Value) -> bool:
    """An earlier return has settled the verdict, and the `try` decides another field, which the handler denies."""
    if handler.function is None:
        return False
    returns = _returns(handler)
    later = [one for one in returns if one.order > result.order]
    is_settled = any(one.order < handler.tried.order and stated_verdict(one) is False for one in returns)
    if not is_settled or not all(map(stated_verdict, later)):
        return False
    granted = {key for one in later for key, field in fields_of(one).items() if field.constant is True}
    return any(field.constant is False and key in granted for key, field in fields_of(result).items())


def _is_amended(handler: Handler, result: Value) -> bool:
    """The result was made earlier and the handler writes to it, so what it said at first no longer stands."""
    if result.op is Op.CONSTANT or handler.region.holds(result):
        return False
    return any(map(_notes_failure, handler.region.body)) or any(
        isinstance(step, Call) and result in (step.receiver, *step.arguments[:1]) and step.method != "append"
        for step in handler.region.body
    )


def _notes_failure(step: Step) -> bool:
    """`report.add_error(..)` or `mark_failed(..)`, but not a logger's `error(..)`."""
    if not isinstance(step, Call):
        return False
    verb, _, rest = step.method.lstrip("_").partition("_")
    return verb in ("add", "record", "mark", "set") and speaks_of("findings", rest)


def _says_passed(value: Value) -> bool:
    if value.constant is True or (value.op is Op.ARITHMETIC and value.inputs[1].constant):
        return any(map(means_pass, value.names))
    if isinstance(value.step, Call) and value.op is Op.CALL and value.step.method.rstrip("_") in words_for("pass"):
        return True
    is_entry = value.op is Op.RECORD and "results" in value.names and bool(value.inputs)
    last = value.inputs[-1] if is_entry else value
    return bool(stated_verdict(last)) or is_pass_word(last) or (is_entry and last.constant is True)


def _exit(handler: Handler) -> Pass | None:
    code = handler.leaves_by(Act.EXIT)
    end = handler.region.leaves
    if code is None or end is None or code.constant != 0 or not handler.is_in_check:
        return None
    # After a complaint, an exit that names no code is a slip: nobody chose the 0.
    is_slip = code.node is end.node and any(map(_admits_failure, handler.region.effects()))
    if not (is_slip or handler.can_otherwise_fail):
        return None
    return Pass("the program exits with 0", code, handler.tries_work, is_outright=is_slip)


def _admits_failure(effect: Effect) -> bool:
    return complains(effect) or (effect.act is Act.PRINT and effect.name == "stderr")


def _returned(handler: Handler) -> Pass | None:
    """It returns True, or the 0, "" or [] that stands for no problems."""
    returned = handler.leaves_by(Act.RETURN)
    if returned is None or handler.function is None:
        return None
    answer, name = leading(returned), handler.name
    known, opposite = _both_ways(answer, name)
    others = [leading(one) for one in _returns(handler) if one is not returned]
    is_only_answer = all(one.op is answer.op is Op.CONSTANT and one.constant == known for one in others)
    is_asserted = any(one.act is Act.ASSERT and one.name != "implicit" for one in handler.attempted)
    if opposite is None or (is_only_answer and not is_asserted):
        return None
    if _is_already_decided(handler, known) or not (handler.is_in_check or (known is True and means_pass(name))):
        return None
    result = f"`{name}` returns {known!r}, as it does when all is well"
    if refusal := _refusal_for(handler, answer, opposite):
        return Pass(result, refusal, is_outright=known is True)
    is_verdict = known is True and (speaks_of("check", name) or means_pass(name))
    if not (is_verdict or (known == [] and speaks_of("check", name) and _are_findings(handler, others))):
        return None
    gate = next(filter(None, map(gate_after, handler.outcomes)), None) if handler.function.called else returned
    return None if gate is None else Pass(result, gate, is_outright=known is True and gate is returned)


def _is_already_decided(handler: Handler, known: object) -> bool:
    """An `if` around it has settled the answer, and the `try` only fetches details to go with that."""
    end = handler.tried.leaves
    if end is None or end.value is None or end.region is not handler.tried or not handler.branch.region.guards:
        return False
    return leading(end.value) is not end.value and leading(end.value).constant is known


def _stand_in(handler: Handler) -> Pass | None:
    """`status = 0` or `problems = []`."""
    for answer in (one for one in handler.changes if one.names and handler.is_in_check):
        known, opposite = _both_ways(answer, answer.names[0])
        if known is not None and opposite is not None and (refusal := _refusal_for(handler, answer, opposite)):
            return Pass(f"`{answer.names[0]}` is {known!r}, as it is when all is well", refusal)
    return None


def _both_ways(answer: Value, name: str) -> tuple[object, object]:
    """A constant answer, and what would stand for a failure if it stands for a pass; or None, if it cannot."""
    if answer.op is not Op.CONSTANT:
        return [], ["problem"] if answer.op is Op.LIST and not answer.inputs else None
    known = answer.constant
    if isinstance(known, bool):
        return known, None if known == speaks_of("cautious", name) else not known
    is_message = known == "" or (known is None and speaks_of("check", name))
    return known, 1 if known == 0 else "problem" if is_message else None


def _refusal_for(handler: Handler, answer: Value, opposite: object) -> Effect | None:
    refusal = handler.refusal({answer: opposite})
    return refusal.effect if refusal is not None and refusal.outcome is Outcome.REFUSES else None


def _returns(handler: Handler) -> list[Value]:
    assert handler.function is not None
    effects = (one for one in handler.function.effects() if one.act is Act.RETURN)
    return [one.value for one in effects if one.value and one.region.nearest(Scope.FUNCTION) is handler.function]


def _are_findings(handler: Handler, lists: list[Value]) -> bool:
    names = [name for value in (*lists, *handler.outcomes) for name in value.names]
    return any(speaks_of("findings", name) for name in names)


def _left_out(handler: Handler) -> Pass | None:
    found = tally_left_short(handler)
    if found is None:
        return None
    is_warned_of = any(map(complains, handler.region.effects()))
    is_certain = handler.is_in_check or is_check_file(handler.flow) or not is_warned_of or _gives_verdict(found[1])
    return Pass(f"it is left out of `{found[0].names[0]}`, and the run can pass", found[1], is_certain)


def _gives_verdict(gate: Step) -> bool:
    """What gets through the gate is said to have passed, so the code is a check whatever it is called."""
    arms = gate.arms if isinstance(gate, Branch) else ()
    steps = (*(step for arm in arms for step in arm.body), *following(gate)[:_NEAR])
    said = (one.value for one in steps if isinstance(one, Effect) and one.act is Act.PRINT and announces_success(one))
    return any(one is not None and speaks_of("verdict", text_of(one)) for one in said)


_SHAPES = (_recorded, _exit, _returned, _stand_in, _left_out, verdict_ignored)
