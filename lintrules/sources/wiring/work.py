"""What the jobs and steps of a run hold: checks, and ways to fail."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lintrules.analysis.effects import fails
from lintrules.hosts.plan import Job, Step
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Effect, Flow, Op
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.units import Unit, units_around
from lintrules.knowledge.commands import Programs
from lintrules.knowledge.phrases import names_a_check
from lintrules.knowledge.wiring import action_named
from lintrules.sources.checks.inventory import checks_in
from lintrules.text import Span


def own_units(flow: Flow) -> list[Unit]:
    """Those to report on: of the file itself, or in a thorough run all."""
    units = flow.wiring.units.values() if flow.wiring else ()
    return [unit for unit in units if flow.reports_on(unit.branch)]


def checks_of(flow: Flow, unit: Unit) -> Sequence[Command]:
    return _checks_by_unit(flow).get(unit, ())


@once_per_flow
def _checks_by_unit(flow: Flow) -> Mapping[Unit, Sequence[Command]]:
    found: dict[Unit, list[Command]] = {}
    for check in checks_in(flow):
        for unit in units_around(flow, check) if action_named(check.program).role != "gate" else ():
            found.setdefault(unit, []).append(check)
    return found


def may_hold_checks(flow: Flow, unit: Unit) -> bool:
    """By its commands, or else by its names."""
    kinds = map(flow.knowledge.index(Programs).kind_of_name, names_of(unit))
    labels = (step.written.fragment.label for step in (unit, *unit.steps))
    return bool(checks_of(flow, unit)) or "check" in kinds or any(map(names_a_check, labels))


def names_of(unit: Unit) -> list[str]:
    written = unit.written
    return [written.fragment.label, written.title if isinstance(written, Job) else written.id]


def stops_in(unit: Unit) -> list[Effect]:
    """The exits and assertions by which its own code means to fail."""
    return [effect for effect in unit.arm.effects() if _is_a_stop(effect)]


def _is_a_stop(effect: Effect) -> bool:
    if isinstance(effect, Command):
        action = action_named(effect.program)
        return action.role == "gate" or action.can_fail(" ".join(effect.argv))
    if effect.act is Act.ASSERT and effect.value is not None and effect.name != "implicit":
        is_a_test = bool(effect.value.inputs) and effect.value.op in (Op.STATUS, Op.COMPARE, Op.NOT, Op.AND, Op.OR)
        return fails(effect) or is_a_test or effect.name == "assert"
    return fails(effect)


def title(unit: Unit) -> str:
    """How a message names it."""
    name = unit.name or (unit.written.use.name if isinstance(unit.written, Step) and unit.written.use else "")
    return f"the {unit.branch.name} `{name}`" if name else f"the step at line {unit.span.line}"


def heading(unit: Unit) -> Span:
    """From its start through its condition."""
    condition = unit.written.condition
    start = unit.span.first_line()
    return start.through(condition.text.span()) if condition else start
