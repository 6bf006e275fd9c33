"""Is this a gate? It is if one answer is refused and the other is let through."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from lintrules.analysis.effects import announces_success, complains, fails, following, side
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, role_of
from lintrules.flow.outcomes import Outcome, notice
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Placed, Region, Scope, Step, Value, effects_in
from lintrules.ir.values import text_of
from lintrules.knowledge.gates import asserted, word_of
from lintrules.project import ROOT
from lintrules.text import HOLE, Span

Given = Mapping[Value, Any]

_MAX_LATER = 400
_MAX_PRINTS = 3


class Gate(NamedTuple):
    """`refusal` is what the bad answer leads to, and `announcement` what is said of the good one. One may be None."""

    refusal: Effect | None
    announcement: Effect | None
    stops: bool = False
    """The refusal is more than a warning."""


class Objection(NamedTuple):
    effect: Effect
    stops: bool


def gate_between(flow: Flow, passing: Supposition, failing: Supposition) -> Gate | None:
    """None unless `passing` goes through unremarked, and is treated better than `failing`."""
    if objection(flow, passing) is not None:
        return None
    found = objection(flow, failing)
    said = announcement_in(passing)
    announcement = None if said is None or failing.reaches(said) else said
    if found is None:
        return None if announcement is None else Gate(None, announcement)
    refusal, stops = found
    return Gate(refusal, announcement or announcement_after(refusal, passing), stops)


def objection(flow: Flow, supposition: Supposition) -> Objection | None:
    """The effect that refuses, complains or notes down a problem, and whether it does more than warn."""
    found = notice(flow, supposition)
    if found is not None and found.outcome is Outcome.REFUSES and found.effect is not None:
        return Objection(found.effect, stops=True)
    noted = (effect for effect in led_to(supposition) if notes_problem(effect) and supposition.runs(effect.region))
    if (effect := next(noted, None)) is not None:
        return Objection(effect, stops=True)
    return None if found is None or found.effect is None else Objection(found.effect, stops=False)


def led_to(supposition: Supposition) -> Iterator[Effect]:
    """The effects that run because of a branch that the supposition settles."""
    for decision in supposition.decisions:
        yield from filter(supposition.reaches, side(decision.branch, decision.taken))


def announcement_in(supposition: Supposition) -> Effect | None:
    """A message of success that a settled branch leads straight to."""
    for decision in supposition.decisions:
        prints = (effect for effect in side(decision.branch, decision.taken) if _speaks(effect))
        for effect in islice(prints, _MAX_PRINTS):
            if says_all_is_well(effect) and _is_unconditional(effect, decision.branch, supposition):
                return effect
    return None


def _speaks(effect: Effect) -> bool:
    return effect.act is Act.PRINT or announces_success(effect)


def says_all_is_well(effect: Effect) -> bool:
    if effect.act is not Act.PRINT or effect.value is None or complains(effect):
        return announces_success(effect)
    text = text_of(effect.value)
    if word_of("agreement", text):
        return asserted("agreement", text) is not None
    return announces_success(effect) and not word_of("under_way", text)


def notes_problem(effect: Effect) -> bool:
    """As `errors.append(..)` does."""
    is_addition = isinstance(effect, Call) and effect.method in ("append", "add", "extend")
    receiver = effect.receiver if isinstance(effect, Call) and is_addition else None
    return receiver is not None and word_of("problems", *receiver.names) is not None


def objects(effect: Effect) -> bool:
    return fails(effect) or complains(effect) or notes_problem(effect)


def announcement_after(placed: Step, supposition: Supposition) -> Effect | None:
    """The next message of success, if the code is bound to print it."""
    prints = (one for one in later_effects(placed) if _speaks(one) and _is_unconditional(one, placed, supposition))
    return next(filter(says_all_is_well, islice(prints, _MAX_PRINTS + 1)), None)


def later_effects(step: Step) -> Iterator[Effect]:
    """What follows the step in its region, and then in those around it."""
    return islice((effect for later in _ways_out(step) for effect in effects_in(following(later))), _MAX_LATER)


def _ways_out(step: Step) -> Iterator[Step]:
    yield step
    for region in step.region.outward():
        if not region.called or region.region is region:
            return
        yield region.branch or region


def _is_unconditional(effect: Effect, start: Placed, supposition: Supposition) -> bool:
    shared = next(region for region in start.region.outward() if region.holds(effect))
    return supposition.runs(effect.region, shared) is True and supposition.reaches(effect)


def answered_by(supposition: Supposition) -> tuple[Region, bool] | None:
    """The function with no caller in sight that returns a yes or no which the supposition settles, and that answer."""
    returns = [step for step in supposition.steps if isinstance(step, Effect)]
    returns += [effect for effect in led_to(supposition) if supposition.runs(effect.region)]
    for effect in returns:
        function = effect.region.nearest(Scope.FUNCTION)
        if function and effect.value and effect.act is Act.RETURN and role_of(effect, effect.value) is Role.RETURNED:
            answer = supposition.value(effect.value)
            if isinstance(answer, bool):
                return function, answer
    return None


def function_name(placed: Placed) -> str:
    function = placed.region.nearest(Scope.FUNCTION)
    return "" if function is None else function.name


def is_in_test(flow: Flow, placed: Placed) -> bool:
    *folders, name = flow.project.relative(flow.fragment.text.file).split("/")
    functions = (region.name for region in placed.region.outward() if region.scope is Scope.FUNCTION)
    return word_of("test", *folders, name, *functions) is not None


def command_line(effect: Effect) -> str:
    """A command as it is written, less its wrappers and its program's folder; or a call's name."""
    return " ".join((effect.program, *effect.argv[1:])) if isinstance(effect, Command) else effect.name


def shown(text: str, limit: int = 60) -> str:
    """A user's text on one short line."""
    line = " ".join(text.replace(HOLE, "…").replace(ROOT + "/", "").split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def message_of(effect: Effect) -> str:
    """What it prints, less colour codes."""
    text = "" if effect.value is None else re.sub(r"(?:\\(?:033|e|x1b)|\x1b)\[[\d;]*m", "", text_of(effect.value))
    return shown(text.strip(HOLE + " "))


def site_of(flow: Flow, effect: Effect) -> Span:
    """Where a message is written: if it goes through a small function that only prints, at the call."""
    function = effect.region.nearest(Scope.FUNCTION)
    if function is None or not function.called or len(function.body) > _MAX_PRINTS * 2:
        return effect.span
    calls: list[Command | Call] = [*flow.commands, *flow.calls]
    return next((call.span for call in calls if call.function is function), effect.span)
