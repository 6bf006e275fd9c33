"""The destructive step that the absence of a process clears the way for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lintrules.analysis.effects import kind_of
from lintrules.analysis.supposition import Supposition
from lintrules.flow.gates.probes import Probe, probes_in
from lintrules.flow.gates.verdicts import command_line, later_effects, led_to
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Scope, Value
from lintrules.ir.values import likely_text, upstream
from lintrules.knowledge.gates import swept_away_by, word_of
from lintrules.knowledge.phrases import words_in

_KILLERS = ("kill", "pkill", "killall")


class Destruction(NamedTuple):
    """`ends` says what is lost. It `is_wide` if that is plainly more than the one program's."""

    effect: Effect
    ends: str
    is_wide: bool


def cleared_by(flow: Flow, probe: Probe, present: Supposition, absent: Supposition) -> Destruction | None:
    effects = list(dict.fromkeys(_only_if_absent(present, absent)))
    found = (_judged(flow, probe, effect) for effect in effects if not _is_in_later_trap(probe, effect))
    worst = max(filter(None, found), key=lambda one: one.is_wide, default=None)
    if worst is not None and any(probe.place.order < one.order <= worst.effect.order for one in _asking_users(flow)):
        return None
    is_tidying = worst is not None and (_removes_files(worst.effect) or _is_killer(worst.effect))
    return None if is_tidying and any(_starts(probe, effect) for effect in effects) else worst


def _is_in_later_trap(probe: Probe, effect: Effect) -> bool:
    """A trap runs whatever the probe has said."""
    return any(one.name == "trap" and not one.holds(probe.place) for one in effect.region.outward())


def _asking_users(flow: Flow) -> Iterator[Effect]:
    """The steps that find out who is really using a thing, or keep others from it."""
    yield from (one for one in flow.commands if {one.program, *one.wrappers} & {"flock", "lsof", "fuser"})
    yield from (one for one in flow.calls if one.method in ("flock", "lockf", "open_files"))


def _starts(probe: Probe, effect: Effect) -> bool:
    """It runs the program that was looked for, so what comes before only clears away that program's leftovers."""
    if not isinstance(effect, Command) or effect.understood or effect.facts.kind in ("destroy", "check", "build"):
        return False
    named = effect.argv[1:] if effect.facts.interpreter or "start" in " ".join(effect.argv) else ()
    return not _own_words(probe).isdisjoint(words_in(" ".join((effect.program, *named))))


def _stops(probe: Probe, command: Command) -> bool:
    """The script has stopped that program itself, and the probe only confirms it."""
    is_stop = _is_killer(command) or "stop" in command.argv
    return is_stop and not _own_words(probe).isdisjoint(words_in(" ".join(command.argv)))


def _own_words(probe: Probe) -> set[str]:
    return {word for word in words_in((probe.pattern or "").replace("[", "").replace("]", "")) if len(word) > 2}


def _is_killer(effect: Effect) -> bool:
    return isinstance(effect, Command) and effect.program in _KILLERS


def _only_if_absent(present: Supposition, absent: Supposition) -> Iterator[Effect]:
    yield from (one for one in led_to(absent) if one.act in (Act.RUN, Act.CALL) and not present.reaches(one))
    for decision in present.decisions:
        branch = decision.branch
        others = [effect for arm in branch.arms if arm is not decision.taken for effect in arm.effects()]
        leaves = decision.taken.leaves
        loop = branch.region.nearest(Scope.LOOP)
        waits = leaves is None and any(arm.leaves and arm.leaves.act is Act.BREAK for arm in branch.arms)
        ends_search = loop is not None and leaves is not None and leaves.act in (Act.EXIT, Act.RAISE)
        for effect in (*others, *later_effects(branch)):
            is_held_back = not present.reaches(effect) or ends_search or (waits and loop and not loop.holds(effect))
            if effect.act in (Act.RUN, Act.CALL) and is_held_back and absent.reaches(effect):
                yield effect


def _judged(flow: Flow, probe: Probe, effect: Effect) -> Destruction | None:
    ends = swept_away_by(command_line(effect))
    own = _own_words(probe)
    if ends is None and isinstance(effect, Command) and effect.program in ("pkill", "killall"):
        victims = set(words_in(effect.argv[-1]))
        ends = "every process of another name" if victims and own and own.isdisjoint(victims) else None
    if ends is None and (kind_of(flow, effect) != "destroy" or _is_killer(effect) or _is_in_memory(effect)):
        return None
    targets = _targets(effect)
    if _removes_files(effect) and any(map(_is_shared_lock, targets)):
        return Destruction(effect, "a lock that other programs may hold", _is_only_name(flow, probe))
    words = {word for target in targets for word in (*words_in(likely_text(target)), *_name_words(target))}
    if any(map(_is_temporary, targets)) or (word_of("marker", " ".join(words)) and _removes_files(effect)):
        return None
    is_own = _removes_files(effect) and any(mine in word for mine in own for word in words)
    if _removes_files(effect) and any(_stops(probe, one) for one in flow.commands if one.order < probe.place.order):
        return None
    is_wide = ends is not None and not is_own and not _prunes_gently(effect)
    return Destruction(effect, ends or "what any other program may be using", is_wide)


def _is_shared_lock(target: Value) -> bool:
    path = likely_text(target)
    return bool(word_of("marker", path) and word_of("shared_lock", path))


def _is_only_name(flow: Flow, probe: Probe) -> bool:
    """Several names may well cover all that take a lock."""
    return not {"|", " "} & set(probe.pattern or "") and sum(1 for _ in probes_in(flow)) == 1


def _prunes_gently(effect: Effect) -> bool:
    """Without `--all` or `--volumes`, a prune takes only leftovers that the engine itself knows to be unused."""
    if not isinstance(effect, Command) or "prune" not in effect.argv:
        return False
    flags = (word for word in effect.argv if word.startswith("-"))
    return not any(flag in ("--all", "--volumes") or (flag[1:2] != "-" and "a" in flag) for flag in flags)


def _removes_files(effect: Effect) -> bool:
    if isinstance(effect, Call):
        return effect.method in ("rmtree", "remove", "unlink", "rmdir")
    return isinstance(effect, Command) and effect.program in ("rm", "rmdir", "unlink", "find")


def _is_in_memory(effect: Effect) -> bool:
    """As `names.remove(name)` is."""
    return isinstance(effect, Call) and effect.name.startswith("?") and effect.method != "unlink"


def _targets(effect: Effect) -> list[Value]:
    if isinstance(effect, Command):
        return [
            operand.value.inputs[0] if operand.value.op is Op.PATHS else operand.value
            for operand in effect.options.operands
        ]
    assert isinstance(effect, Call)
    return [value for value in (effect.receiver, *effect.arguments[:1]) if value is not None]


def _name_words(target: Value) -> list[str]:
    parts = upstream(target, lambda one: one.op is Op.TEXT)
    return [word for part in parts for name in (*part.names, part.name) for word in words_in(name)]


def _is_temporary(target: Value) -> bool:
    steps = (value.step for value in upstream(target))
    return any(isinstance(step, Effect) and command_line(step).startswith(("mktemp", "tempfile.")) for step in steps)
