"""The destructive step that the absence of a process clears the way for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.actions import action_of
from lintrules.analysis.effects import effects_after
from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.verdicts import only_if
from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Effect, Flow, Placed, Region, Scope
from lintrules.ir.steps import line_of, name_of
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.gates import swept_away_by, word_of
from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.writes import suggests
from lintrules.sources.checks.titles import calls_to
from lintrules.sources.processes.probes import Probe
from lintrules.sources.traits import is_known_to
from lintrules.sources.writes.places import is_called, is_own, texts_of
from lintrules.tuples import NamedTuple

_ANYTHING = "what any other program may be using"
_A_LOCK = "a lock that other programs may hold"


class Destruction(NamedTuple):
    """`ends` says what is lost. It `is_wide` if that is plainly more than the one program's."""

    effect: Effect
    ends: str
    is_wide: bool


def cleared_by(flow: Flow, probe: Probe, present: Supposition, absent: Supposition) -> Destruction | None:
    effects = (one for one in (*only_if(absent, present), *_after_waiting(present)) if one.act in (Act.RUN, Act.CALL))
    found = filter(None, (_destruction(flow, probe, effect) for effect in effects if absent.reaches(effect)))
    guarded = (one for one in found if _is_next(flow, probe, one.effect) and _is_for(flow, probe, one, absent))
    worst = max(guarded, key=lambda one: one.is_wide, default=None)
    end = 0 if worst is None else worst.effect.order
    between = (one for one in (*flow.commands, *flow.calls) if probe.place.order < one.order <= end)
    names = (name for one in between for name in (name_of(one), *(one.wrappers if isinstance(one, Command) else ())))
    return None if any(suggests("real_users", name) for name in names) else worst


def _is_next(flow: Flow, probe: Probe, effect: Effect) -> bool:
    """A test clears the way for a later step only if no other work comes first."""
    between = (one for one in flow.commands if probe.place.order < one.order < effect.order)
    return effect.context is probe.place.context or not any(
        one.facts.kind in WORK and one not in calls_to(effect) for one in between if isinstance(effect, Command)
    )


def _is_for(flow: Flow, probe: Probe, destruction: Destruction, absent: Supposition) -> bool:
    """The test is there for the sake of this step, and not to start the program in its turn or to see it stop.

    A step that neither sweeps nor breaks a lock is tied to the test by its place alone, so nothing else may decide it.
    """
    effect = destruction.effect
    names = set(re.findall(r"[\w.-]+", re.sub(r"[][]", "", probe.pattern or "")))
    before = [one for one in flow.commands if one.order <= effect.order and not one.understood]
    starts = [one for one in before if one.program in names and one.order > probe.place.order and absent.reaches(one)]
    if destruction.ends == _A_LOCK or swept_away_by(line_of(effect) if isinstance(effect, Command) else effect.name):
        return all(one is effect for one in starts)
    is_stopped = any(is_known_to("signal", one) and one.argv[-1].strip("^$") in names for one in before)
    return not starts and not is_stopped and absent.runs(effect.region, _around(probe.place, effect)) is True


def _around(place: Placed, effect: Effect) -> Region:
    """The innermost region that holds both."""
    outer = set(place.region.outward())
    return next((region for region in effect.region.outward() if region in outer), effect.context.region)


def _after_waiting(present: Supposition) -> Iterator[Effect]:
    """What follows a loop that waits for the process to go, or that ends the run on finding it."""
    for branch, _, taken in present.decisions:
        loop = branch.region.nearest(Scope.LOOP)
        waits = taken.leaves is None and any(arm.leaves and arm.leaves.act is Act.BREAK for arm in branch.arms)
        if loop and loop.branch and (waits or (taken.leaves and taken.leaves.act in (Act.EXIT, Act.RAISE))):
            yield from (one for one in effects_after(loop.branch) if one.context.job is loop.context.job)


def _destruction(flow: Flow, probe: Probe, effect: Effect) -> Destruction | None:
    own = {word for word in words_in((probe.pattern or "").replace("[", "").replace("]", "")) if len(word) > 2}
    ends = swept_away_by(line_of(effect) if isinstance(effect, Command) else effect.name)
    if ends is None and isinstance(effect, Command) and is_known_to("signal", effect):
        victims = set(words_in(effect.argv[-1])) if effect.facts.like != "kill" else set()
        is_of_others = victims and own and own.isdisjoint(victims)
        return Destruction(effect, "every process of another name", True) if is_of_others else None
    write = write_of(effect)
    if write is None or write.loss != "delete":
        is_destructive = isinstance(effect, Command) and action_of(flow, effect) is SinkKind.DESTROYS
        return Destruction(effect, ends or _ANYTHING, ends is not None) if ends or is_destructive else None
    paths = [text for one in write.targets for text in texts_of(one)]
    if word_of("shared_lock", *paths):
        # Several names may well cover all that take the lock.
        return Destruction(effect, _A_LOCK, "|" not in (probe.pattern or ""))
    if write.targets and all(is_own(one) or is_called("claim_file", one) for one in write.targets):
        return None
    is_its_own = any(word in text.lower() for word in own for one in write.targets for text in texts_of(one))
    return Destruction(effect, _ANYTHING, ends is not None and not is_its_own)
