"""Was anything really run or read, beyond finding out that it is there?"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from lintrules.analysis.effects import kind_of
from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Placed, Region, Scope, Value
from lintrules.ir.values import upstream
from lintrules.sources.processes.probes import Probe
from lintrules.sources.traits import is_known_to

_INERT = ("local", "text", "pause")
_MAX_VALUES = 60
_NEAR = 6
_MAX_BETWEEN = 12
"""With more commands than this after the test, the claim is probably about something else."""


class Exercise:
    def __init__(self, flow: Flow, probes: Sequence[Probe]) -> None:
        self._flow = flow
        self._probing = {step for probe in probes for step in (probe.place, probe.lister)}

    def backs(self, sign: Placed, claim: Placed, present: Supposition) -> bool:
        """Work is done between the sign and the claim, or an earlier condition of the claim rests on some."""
        flow = self._flow
        between = [one for one in (*flow.commands, *flow.calls) if sign.order < one.order < claim.order]
        between = [one for one in between if present.reaches(one)]
        if len(between) > _MAX_BETWEEN or self.is_among(between):
            return True
        reads = (file for file in flow.values[Op.FILE] if file.language == "python")
        if any(sign.order < file.order < claim.order and present.reaches(file) for file in reads):
            return True
        return any(self._rests_on_work(test) for test in _conditions(claim))

    def precedes(self, sign: Placed) -> bool:
        """Something has just been run, and the file that is looked for is its result."""
        scope = sign.region.nearest(Scope.FUNCTION) or sign.context.region
        commands = self._flow.commands
        start, end = (bisect_left(commands, one.order, key=lambda each: each.order) for one in (scope, sign))
        before = commands[max(start, end - _NEAR) : end]
        return self.is_among(one for one in before if scope.holds(one) and one.facts.kind != "change")

    def is_in(self, check: Region) -> bool:
        """It runs something, or compares what a file holds with something."""
        tests = (one for one in self._flow.values[Op.COMPARE] if check.holds(one))
        return self.is_among(check.effects()) or any(map(self._rests_on_work, tests))

    def is_among(self, effects: Iterable[Effect]) -> bool:
        return any(self._is_work(effect) for effect in effects)

    def _is_work(self, effect: Effect) -> bool:
        if effect in self._probing or _builds_message(effect) or not isinstance(effect, Command | Call):
            return False
        if isinstance(effect, Command) and effect.facts.like in ("grep", "jq", "awk"):
            return any(value.op is Op.FILE for value in islice(upstream(effect.reply), _NEAR))
        if isinstance(effect, Command) and is_known_to("tell_age", effect):
            return True
        is_lookup = isinstance(effect, Command) and any(one.op is Op.EXISTS for one in effect.ok.inputs)
        return not (is_lookup or effect.understood or kind_of(self._flow, effect) in _INERT)

    def _rests_on_work(self, test: Value) -> bool:
        behind = upstream(test, lambda one: one.op is not Op.EXISTS and one.step not in self._probing)
        for value in islice(behind, _MAX_VALUES):
            if value.op is Op.RAISED and self.is_among(value.arms[0].effects()):
                return True
            if isinstance(value.step, Effect) and self._is_work(value.step):
                return True
            if value.op in (Op.COMPARE, Op.FIELD) and any(one.op is Op.FILE for one in islice(upstream(value), _NEAR)):
                return True
        return False


def _conditions(claim: Placed) -> Iterator[Value]:
    """The tests in its function that can keep the claim from being made."""
    scope = claim.region.nearest(Scope.FUNCTION) or claim.context.region
    for region in claim.region.outward():
        yield from (guard.test for guard in region.guards)
        for step in region.body:
            if step.order < claim.order and isinstance(step, Branch) and any(arm.leaves for arm in step.arms):
                yield from (guard.test for arm in step.arms for guard in arm.guards)
            elif step.order < claim.order and isinstance(step, Effect) and step.act is Act.ASSERT and step.value:
                yield step.value
        if region is scope:
            return


def _builds_message(effect: Effect) -> bool:
    return isinstance(effect, Call) and (
        effect.method[:1].isupper()
        or effect.name.startswith(("time.", "datetime."))
        or effect.method in ("now", "time", "isoformat", "jsonify")
    )
