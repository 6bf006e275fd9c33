"""One Python `except` clause: what it catches, what it changes, and whether it stands in a check."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from lintrules.analysis.effects import fails, following
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_data, downstream
from lintrules.flow.failures.context import is_check_file, is_explained
from lintrules.flow.failures.launches import launches
from lintrules.flow.failures.verdicts import leading, stated_verdict
from lintrules.flow.outcomes import Consequence, Outcome, notice
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Region, Scope, Step, Value, effects_in
from lintrules.knowledge.failures import speaks_of, words_for

MAX_EFFECTS = 400


class Handler:
    def __init__(self, flow: Flow, branch: Branch, region: Region) -> None:
        self.flow, self.branch, self.region = flow, branch, region
        self.tried = branch.arms[0]
        self.raised = region.guards[0].test
        self.function = region.nearest(Scope.FUNCTION)
        self.name = "" if self.function is None else self.function.name
        self.caught = {name.rpartition(".")[2] for name in self.raised.keys if name} or {"Exception"}

    @cached_property
    def attempted(self) -> list[Effect]:
        return list(islice(self.tried.effects(), MAX_EFFECTS))

    @cached_property
    def checker(self) -> Command | None:
        return next((one for one in self.attempted if isinstance(one, Command) and one.facts.kind == "check"), None)

    @property
    def is_outermost(self) -> bool:
        return self.name in ("", "main")

    @cached_property
    def is_in_check(self) -> bool:
        if speaks_of("check", self.name) or self.checker is not None:
            return True
        return bool(self._calls_of_checks) or (self.is_outermost and is_check_file(self.flow))

    @cached_property
    def _calls_of_checks(self) -> list[Call]:
        return [step for step in _own_steps(self.tried) if isinstance(step, Call) and _is_check(step)]

    @property
    def checks_again(self) -> bool:
        """The handler has a second way of finding out."""
        effects = islice(self.region.effects(), MAX_EFFECTS)
        own = [one for one in effects if one.region.nearest(Scope.FUNCTION) is self.function]
        if "AssertionError" in self.caught and any(one.act is Act.ASSERT and one.name == "assert" for one in own):
            return True
        return any(isinstance(one, Call) and speaks_of("check", one.method) and _is_action(one) for one in own)

    @property
    def counts_failure(self) -> bool:
        """`self.failed += 1`: the verdict is kept on an object, and not in what is returned."""
        stored = (step.value for step in self.region.body if isinstance(step, Effect) and step.act is Act.STORE)
        return any(value is not None and _is_tallied(value) for value in (*stored, *self.changes))

    @property
    def is_selective(self) -> bool:
        """Some ways through the handler do fail, so somebody has thought about the others."""
        arms = (arm for step in self.region.body if isinstance(step, Branch) for arm in step.arms)
        return any(arm.leaves is not None and _states_failure(arm.leaves) for arm in arms)

    @property
    def is_explained(self) -> bool:
        """By a comment, or by a log line of the level that is kept for what does not matter."""
        is_played_down = any(isinstance(step, Call) and step.method == "debug" for step in self.region.body)
        return is_played_down or is_explained(self.flow, self.region.span)

    @property
    def only_searches_text(self) -> bool:
        """Nothing in the `try` has a reason to raise."""
        calls = [one for one in self.attempted if isinstance(one, Call)]
        if not calls or self.tries_work or any(one.act is Act.ASSERT for one in self.attempted):
            return False
        lookups = (one for op in (Op.FIELD, Op.PICK) for one in self.flow.values[op] if one.detail != "attribute")
        return all(call.method in words_for("harmless") for call in calls) and not any(map(self.tried.holds, lookups))

    @property
    def tries_work(self) -> bool:
        """The `try` runs, reads or judges something, and does not merely decode what the program was handed."""
        if any(self.tried.holds(file) for file in self.flow.values[Op.FILE]):
            return True
        return any(_is_work(effect) for effect in self.attempted)

    @property
    def only_parses_reply(self) -> bool:
        """It is there for bad output from a process that is known to have succeeded, which hardly happens."""
        if not self.caught <= words_for("unreadable") or self.tries_work:
            return False
        replies = (launch.stdout for launch in launches(self.flow) if launch.is_heeded)
        return any(self.tried.holds(value) for reply in replies for value in downstream(reply, as_data))

    @property
    def raising_check(self) -> Call | None:
        """A check whose result nobody takes, and which can therefore only speak by raising."""
        calls = (call for call in self._calls_of_checks if speaks_of("check", call.method))
        return next((call for call in calls if _speaks_by_raising(call)), None)

    @cached_property
    def outcomes(self) -> dict[Value, Value]:
        """Each variable or result that depends on whether the handler runs, and what it is if it does."""
        merges = (user for user in self.raised.users if isinstance(user, Value) and self.region in user.arms)
        return {merged: merged.inputs[merged.arms.index(self.region)] for merged in merges}

    @cached_property
    def changes(self) -> list[Value]:
        """What the handler itself puts in variables, or returns."""
        return [value for value in self.outcomes.values() if self.region.holds(value)]

    def leaves_by(self, act: Act) -> Value | None:
        """The value of the exit or return that ends the handler."""
        leaves = self.region.leaves
        return leaves.value if leaves is not None and leaves.act is act else None

    def refusal(self, also: dict[Value, Any] | None = None) -> Consequence | None:
        """How the code fails or tries again once the handler has run. A logged complaint is neither."""
        noticed = notice(self.flow, Supposition({self.raised: True, **(also or {})}))
        return None if noticed is None or noticed.outcome is Outcome.COMPLAINS else noticed

    @property
    def can_otherwise_fail(self) -> bool:
        later = islice(effects_in(following(self.branch)), MAX_EFFECTS)
        return self.raising_check is not None or any(
            one.name != "implicit" if one.act is Act.ASSERT else one.act is Act.EXIT and fails(one)
            for one in (*self.attempted, *later)
        )

    @property
    def is_expected(self) -> bool:
        """Getting to the end of the `try` is the failure, so the exception is what the check is for."""
        for step in (*self.tried.body, *(following(self.branch) if self.region.leaves else ())):
            if isinstance(step, Branch) and (step.region is not self.tried or step.name != "for"):
                return False
            if isinstance(step, Effect) and _states_failure(step):
                return True
        return any(map(_is_failed, self._left_by_try()))

    def _left_by_try(self) -> list[Value]:
        return [one.inputs[one.arms.index(self.tried)] for one in self.outcomes if self.tried in one.arms]


def is_implied(handler: Region) -> bool:
    """It stands for a `finally` that ends in an exit or a return, and so swallows every exception."""
    return handler.branch is not None and handler.language == "python" and handler.span.source.startswith("finally")


def _own_steps(region: Region) -> Iterator[Step]:
    """Its body, with that of each `with` in it."""
    for step in region.body:
        yield from _own_steps(step) if isinstance(step, Region) and step.name == "with" else (step,)


def _is_work(effect: Effect) -> bool:
    if isinstance(effect, Call):
        return not effect.understood and not effect.name.startswith("sys.stdin")
    return isinstance(effect, Command) or (
        effect.act in (Act.ASSERT, Act.EXIT, Act.RAISE) and effect.name != "implicit"
    )


def _is_check(call: Call) -> bool:
    names = (call.method, *(() if call.receiver is None else call.receiver.names))
    is_library = call.method in ("check_output", "check_call") or (call.understood and call.function is None)
    return not is_library and speaks_of("check", " ".join(names))


def _is_action(call: Call) -> bool:
    """Not `CheckResult(..)` or `log_check(..)`: the name starts with the verb."""
    return call.method.islower() and speaks_of("check", call.method.lstrip("_").partition("_")[0])


def _speaks_by_raising(call: Call) -> bool:
    if call.function is None:
        return not call.result.users
    return any(one.act is Act.RAISE or one.name in ("assert", "check") for one in call.function.effects())


def _states_failure(effect: Effect) -> bool:
    if effect.act is Act.RETURN and effect.value is not None:
        return _is_failed(leading(effect.value))
    if isinstance(effect, Call):
        return stated_verdict(effect.result) is False or (not effect.understood and effect.method.endswith("fail"))
    return fails(effect) and (effect.value is None or effect.act is not Act.EXIT or effect.value.op is Op.CONSTANT)


def _is_failed(value: Value) -> bool:
    return value.constant is False or stated_verdict(value) is False or _is_tallied(value)


def _is_tallied(value: Value) -> bool:
    if value.op is not Op.ARITHMETIC or value.inputs[1].constant != 1:
        return False
    return any(speaks_of("findings", name) for name in (*value.names, value.inputs[0].name, *value.inputs[0].names))
