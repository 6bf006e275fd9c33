"""Whether work is judged by what it leaves behind, and not by its status."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from lintrules.analysis.supposition import Supposition
from lintrules.flow.effects import following
from lintrules.flow.outcomes import Outcome, notice
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Effect, Flow, Op, Placed, Step, Value
from lintrules.ir.values import upstream
from lintrules.rules.status._stakes import can_fail

_LOOKS = ("ls", "find")
_DEPTH = 12
"""How many of the values behind a test are asked whether they look at files."""


def product_is_required(flow: Flow, work: Placed, logs: Sequence[Value]) -> bool:
    """Before any other work, the code looks for a file and fails without it. `logs` are there either way."""
    there_anyway = set(map(_as_written, logs))
    for step in takewhile(lambda step: not _is_other_work(step), following(work)):
        behind = (value for test in _tests_of(step) for value in islice(upstream(test), _DEPTH))
        for look in filter(_looks_at_files, behind):
            if look.order > work.order and there_anyway.isdisjoint(map(_as_written, look.inputs)):
                found = notice(flow, Supposition({look: False if look.op is Op.EXISTS else ""}))
                if found is not None and found.outcome is Outcome.REFUSES:
                    return True
    return False


def _as_written(path: Value) -> str:
    return path.span.source.strip("\"'")


def _is_other_work(step: Step) -> bool:
    return isinstance(step, Command) and can_fail(step) and step.program not in _LOOKS


def _tests_of(step: Step) -> Iterator[Value]:
    if isinstance(step, Branch):
        yield from {guard.test: None for arm in step.arms for guard in arm.guards}
    elif isinstance(step, Effect) and step.act is Act.ASSERT and step.value is not None:
        yield step.value


def _looks_at_files(value: Value) -> bool:
    is_listing = isinstance(value.step, Command) and value.step.program in _LOOKS and value is value.step.output
    return is_listing or value.op is Op.EXISTS
