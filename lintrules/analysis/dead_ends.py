"""Proves that a failure leads to nothing but messages. Whatever is not understood may act on it, and ends the proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from heapq import heappop, heappush
from typing import Any

from lintrules.analysis.effects import MAX_EFFECTS, complains, effects_after, fails
from lintrules.analysis.refusal import is_final
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import MAX_FOLLOWED, Role, downstream, role_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, as_text
from lintrules.ir.graph import Act, Branch, Call, Effect, Loop, Op, Region, Scope, Step, Value
from lintrules.ir.values import parts_of, text_of
from lintrules.knowledge.failures import words_for
from lintrules.knowledge.phrases import is_failing_line, is_summary_path
from lintrules.tuples import NamedTuple

_REPEATED = (Op.CARRIED, Op.LOOPED, Op.ARITHMETIC)
"""A supposition knows these for one failure only, and there may be many."""
_CARRY_FAILURE = (Op.MERGE, Op.LOOPED, Op.CARRIED, Op.ENDED, Op.AND, Op.CODE, Op.STATUS, Op.PASSED)
_SHOW = ("cat", "head", "tee", "wc", "sort", "reshape", "rewrite")
_LEFT = {Act.EXIT: Scope.PROCESS, Act.RETURN: Scope.FUNCTION, Act.CONTINUE: Scope.LOOP}


class DeadEnd(NamedTuple):
    """All that becomes of a failure, in order."""

    tests: list[Branch]
    messages: list[Effect]
    """What is printed because of it, or with its code."""
    writes: list[Effect]
    """The files that it is saved in. Code that is out of sight may read them."""
    values: list[Value]
    skipped: list[Effect]
    """What it keeps from running."""


def dead_end(failed: Mapping[Value, Any], passed: Mapping[Value, Any]) -> DeadEnd | None:
    """`failed` and `passed` give the same values for the two outcomes. None if the failure may do more."""
    walk = _Walk(Supposition(failed), Supposition(passed))
    if not walk.ends(failed):
        return None
    tests, messages, writes, values, skipped = walk.found
    return DeadEnd(tests, _in_order(messages), _in_order(writes), values, skipped)


def only_shows(command: Command) -> bool:
    return command.facts.kind in ("display", "pause") or command.facts.like in _SHOW


def _only_tidies(command: Command) -> bool:
    """It shows a log or takes a service down. A file that is removed may be a signal."""
    return only_shows(command) or (command.facts.kind == "destroy" and bool(command.facts.subcommand))


class _Walk:
    def __init__(self, failure: Supposition, success: Supposition) -> None:
        self._failure, self._success = failure, success
        self.found = DeadEnd([], [], [], [], [])
        self._tainted: set[Value] = set()
        self._repeated: set[Value] = set()
        for value in failure.affected:
            if value.op in _REPEATED and value not in self._repeated:
                self._repeated.update(downstream(value))
        self._waiting: list[tuple[int, int, Value]] = []

    def ends(self, origins: Iterable[Value]) -> bool:
        for origin in origins:
            self._taint(origin)
        while self._waiting:
            value = heappop(self._waiting)[2]
            self.found.values.append(value)
            if value.op is Op.UNFOLLOWED or len(self._tainted) > MAX_FOLLOWED:
                return False
            for user in value.users:
                if isinstance(user, Value):
                    self._spread(value, user)
                elif not self._is_harmless_use(user, value):
                    return False
        return True

    def _taint(self, value: Value) -> None:
        if value not in self._tainted:
            self._tainted.add(value)
            heappush(self._waiting, (value.order, len(self._tainted), value))

    def _spread(self, used: Value, made: Value) -> None:
        if made.op is Op.RAISED and not _catches_a_status(made):
            return
        if made.op in _REPEATED or used in self._repeated:
            self._repeated.add(made)
        elif _is_the_same(self._failure.value(made), self._success.value(made)):
            return
        if made.op is not Op.ENDED or self._may_fail(made, is_new=True):
            self._taint(made)

    def _may_fail(self, status: Value, depth: int = 12, *, is_new: bool = False) -> bool:
        """Because of the failure. An exit in an arm that it decides is judged with that arm."""
        if status.op is Op.ENDED and (status in self._tainted or is_new):
            ways = (one for arm, one in zip(status.arms, status.inputs, strict=True) if not self._is_ruled_out(arm))
            return any(self._may_fail(one, depth - 1) for one in ways if one in self._tainted)
        if status.op is Op.CONSTANT:
            return not status.constant
        if status not in self._tainted:
            is_a_program = status.op is Op.STATUS and not (isinstance(status.step, Command) and status.inputs)
            return not is_a_program and self._failure.truth(status) is not True
        if status not in self._repeated and status.op is not Op.CODE and self._failure.truth(status):
            return False
        is_origin = not status.inputs or status in self._failure.given  # A traced call's own parts may all go well.
        if not depth or is_origin or status.op not in (Op.OR, *_CARRY_FAILURE):
            return True
        return (all if status.op is Op.OR else any)(self._may_fail(one, depth - 1) for one in status.inputs)

    def _is_ruled_out(self, region: Region) -> bool:
        tests = (guard.test for around in region.outward() for guard in around.guards)
        return self._failure.runs(region) is False and self._repeated.isdisjoint(tests)

    def _is_harmless_use(self, step: Step, value: Value) -> bool:
        if isinstance(step, Branch):
            return step in self.found.tests or self._is_harmless_test(step)
        if not isinstance(step, Effect):
            return False
        if step.act in (Act.ASSERT, Act.EXIT):
            is_idle = step.name == "implicit" or self._is_ruled_out(step.region)
            return is_idle or not self._fails_with(step, value) or _is_passed_on(step)
        if isinstance(step, Call) and step.receiver is value and step.result.users:  # It asks a result how it went.
            self._taint(step.result)
            return True
        if isinstance(step, Command) and step.facts.like == "wait":
            self._taint(step.ok)
            return True
        if isinstance(step, Command) and not step.understood and step.function is None:
            self._taint(step.output)
            self._taint(step.ok)
            return step.facts.kind == "text" or (only_shows(step) and step.language != "plan")
        if step.act is Act.RETURN:
            return role_of(step, value) is not Role.RETURNED
        return self._is_inert(step)

    def _fails_with(self, end: Effect, value: Value) -> bool:
        if end.act is Act.ASSERT or value.op is Op.CODE:
            return self._may_fail(value)
        return value in self._repeated or as_text(self._failure.value(value)) != "0"

    def _is_harmless_test(self, branch: Branch) -> bool:
        self.found.tests.append(branch)
        if isinstance(branch, Loop) and branch.over is None:
            return False
        for arm in (arm for arm in branch.arms if arm.scope is not Scope.TRY):
            is_exact = self._repeated.isdisjoint(guard.test for guard in arm.guards)
            is_skipped = is_exact and self._failure.runs(arm, branch.region) is False
            effects = list(arm.effects())
            if is_skipped:
                self.found.skipped.extend(effects)
            if len(effects) > MAX_EFFECTS or not all(map(self._may_skip if is_skipped else self._is_inert, effects)):
                return False
            if (is_skipped or not is_exact) and not all(map(self._is_inert_after, _cut_off_by(arm, branch))):
                return False
        return True

    def _is_inert_after(self, effect: Effect | None) -> bool:
        is_end = effect is not None and effect.name == "end" and effect.value is not None
        return effect is not None and (self._cannot_fail(effect) if is_end else self._is_inert(effect))

    def _cannot_fail(self, end: Effect) -> bool:
        return end.language != "shell" or not fails(end, self._failure)

    def _may_skip(self, effect: Effect) -> bool:
        """It runs only on success. If it fails or complains, the failure is what is expected."""
        if effect.act is Act.PRINT:
            return not complains(effect)
        if effect.act is Act.ASSERT:
            return not fails(effect)
        if isinstance(effect, Command):
            return effect.language != "plan"
        return self._is_inert(effect)

    def _is_inert(self, effect: Effect) -> bool:
        """It runs because of the failure, or is given it."""
        match effect.act:
            case Act.PRINT:
                self.found.messages.append(effect)
                return effect.value is None or not is_failing_line(text_of(effect.value))
            case Act.WRITE:
                is_summary = effect.target and any(is_summary_path(part.name) for part in parts_of(effect.target))
                (self.found.messages if is_summary else self.found.writes).append(effect)
                return True
            case Act.ASSERT:
                shown = effect.value.step if effect.value else None
                return effect.name == "implicit" or self._is_idle(effect.value, shown)
            case Act.EXIT:  # A subshell within the arm ends with a status that is followed from there.
                process, tests = effect.region.nearest(Scope.PROCESS), self.found.tests
                is_within = bool(tests) and process is not None and process.order > tests[-1].order
                is_a_step = bool(tests) and tests[-1].language == "plan" and not effect.fragment.advisory
                return not fails(effect) or (is_within and not is_a_step and not is_final(effect))
            case Act.RETURN:
                function = effect.region.nearest(Scope.FUNCTION)
                return function is not None and function.called
        if isinstance(effect, Command):
            is_passive = (_only_tidies(effect) or effect.facts.kind == "text") and effect.language != "plan"
            return is_passive or effect.understood or effect.function is not None
        return effect.act is Act.CONTINUE or (isinstance(effect, Call) and effect.understood)

    def _is_idle(self, status: Value | None, command: Step | None) -> bool:
        """Errexit asserts the status of a `cat` too."""
        is_shown = isinstance(command, Command) and _only_tidies(command)
        return is_shown or (status is not None and status.op is not Op.STATUS and self._failure.truth(status) is True)


def _is_the_same(first: Any, second: Any) -> bool:
    """A failure's code of 1 equals True, so their truths are compared too."""
    return first is not UNSURE and first == second and bool(first) == bool(second)


def _is_passed_on(end: Effect) -> bool:
    """It ends only a subshell, a `try` or a step that may fail, whose own status is followed in turn."""
    if end.fragment.advisory:
        return True
    tried = end.region.nearest(Scope.TRY) if end.language == "python" else None
    if tried is not None and tried.branch is not None and end.value is not None:
        handlers = (one for one in end.value.users if isinstance(one, Value) and one.op is Op.RAISED)
        return any(map(_catches_a_status, handlers))
    return not is_final(end)


def _catches_a_status(raised: Value) -> bool:
    return not raised.keys or any(str(name).rpartition(".")[2] in words_for("statuses") for name in raised.keys)


def _cut_off_by(arm: Region, branch: Branch) -> Iterator[Effect | None]:
    """What runs only because this arm, which leaves, does not. None stands for what cannot be told."""
    for leaves in (one for one in arm.effects() if one.act in (*_LEFT, Act.BREAK) and one.name != "end"):
        left = leaves.region.nearest(_LEFT.get(leaves.act, Scope.LOOP))
        if left is not None and left.holds(branch):
            later = list(effects_after(branch))
            if leaves.act is Act.BREAK or len(later) == MAX_EFFECTS:
                yield None
            yield from filter(left.holds, later)


def _in_order(effects: list[Effect]) -> list[Effect]:
    return sorted(set(effects), key=lambda effect: effect.order)
