"""pattern-gate: a pattern that covers too little, or whose answer is fixed."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.supposition import Supposition
from lintrules.flow.gates.blind_spots import OWN_SCRIPT, overlong_name, what_it_finds_of_itself
from lintrules.flow.gates.destruction import Destruction, cleared_by
from lintrules.flow.gates.probes import Probe, probes_in
from lintrules.flow.gates.verdicts import shown
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Effect, Flow, Loop
from lintrules.knowledge.gates import process_name_length
from lintrules.knowledge.phrases import words_in
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files import greps
from lintrules.text import HOLE

_OWNERSHIP = (
    "list every process, subtract those that this task owns, and go on only if none is left "
    "(`honestlint explain pattern-gate` has the recipe); or hold a lock that every user holds"
)


def faults(flow: Flow) -> Iterator[Fault]:
    reported: set[Effect] = set()
    for probe in probes_in(flow):
        if probe.pattern is None or (probe.lister is not None and probe.lister.program != "ps"):
            continue
        if _asks_after_pid(probe):
            continue
        present, absent = Supposition(probe.present), Supposition(probe.absent)
        destruction = cleared_by(flow, probe, present, absent)
        fault = _fixed_answer(flow, probe, destruction) if _decides(flow, present, absent) else None
        if fault is None and destruction is not None and destruction.effect not in reported:
            fault = _too_narrow(probe, destruction)
        if destruction is not None:
            reported.add(destruction.effect)
        if fault is not None:
            yield fault


def _asks_after_pid(probe: Probe) -> bool:
    """`ps | grep "$pid"` follows one given process, as `kill -0` does."""
    if probe.lister is None or probe.pattern != HOLE or not isinstance(probe.place, Command):
        return False
    names = (name for one in greps.pattern_arguments(probe.place) for name in (one.value.name, *one.value.names))
    return any("pid" in words_in(name) for name in names)


def _decides(flow: Flow, present: Supposition, absent: Supposition) -> bool:
    """One matching process makes the code go another way than none does. A listing for the eye is no gate."""
    taken = [{one.taken for one in each.decisions if not isinstance(one.branch, Loop)} for each in (present, absent)]
    verdicts = [
        step.value
        for step in present.steps
        if isinstance(step, Effect) and step.act in (Act.ASSERT, Act.EXIT, Act.RETURN) and step.value is not None
    ]
    is_shown = any(isinstance(step, Effect) and step.act is Act.PRINT for step in present.steps)
    differs = (flow.fragment.role == "healthcheck" or not is_shown) and any(
        {present.truth(value), absent.truth(value)} == {True, False} for value in verdicts
    )
    return differs or (bool(taken[0]) and taken[0] != taken[1])


def _fixed_answer(flow: Flow, probe: Probe, destruction: Destruction | None) -> Fault | None:
    related = () if destruction is None else (Mark(destruction.effect.span, "this is what it guards"),)
    if (name := overlong_name(flow, probe)) is not None:
        kept = name.strip("^$").replace("\\", "")[: process_name_length()]
        return Fault(
            Mark(probe.place.span, "never matches"),
            f"Linux keeps {len(kept)} characters of a process's name, so `{shown(name)}` always reads as not running",
            f"look for `{kept}`" + ("" if destruction is None else f"; better, {_OWNERSHIP}"),
            related,
        )
    if (own := what_it_finds_of_itself(flow, probe)) is not None:
        assert isinstance(probe.place, Command) and probe.pattern is not None
        disguised = f"[{probe.pattern[:1]}]{probe.pattern[1:]}"
        repair = "hold a lock instead: `exec 9>LOCK; flock -n 9 || exit 0`"
        if own != OWN_SCRIPT:
            repair = "write the pattern so that it does not match its own text"
            repair += f": `'{shown(disguised)}'`" if probe.pattern[:1].isalnum() and "|" not in probe.pattern else ""
        return Fault(
            Mark(probe.place.span, "always matches"),
            f"the pattern matches {own}, so the process always reads as running",
            repair,
            related,
        )
    return None


def _too_narrow(probe: Probe, destruction: Destruction) -> Fault:
    pattern = shown(probe.pattern or "")
    message = f"only `{pattern}` is looked for, but the step that follows destroys {destruction.ends}"
    if probe.excuses:
        message = f"any process called `{pattern}` is excused, whoever owns it, and then destroyed with the rest"
    return Fault(
        Mark(probe.place.span, "knows processes only by name"),
        message,
        _OWNERSHIP,
        (Mark(destruction.effect.span, "this runs whatever else is at work"),),
        strict=probe.excuses or not destruction.is_wide,
    )
