"""A job that stands for others passes, or is skipped, although one of them did not succeed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.ir.graph import Flow
from lintrules.ir.units import Unit, Wiring, ancestors_of
from lintrules.knowledge.tables import table
from lintrules.knowledge.wiring import is_named_like
from lintrules.sources.wiring.conditions import is_sometimes_tolerated, listed, may_run_on
from lintrules.sources.wiring.gate_jobs import Gate, gates_in, is_tested
from lintrules.sources.wiring.results import Ending
from lintrules.sources.wiring.work import checks_of, may_hold_checks, names_of

_STEP = (
    "a step with `if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')` that runs `exit 1`"
)
_MAX_MARKS = 3


def open_gates(flow: Flow, wiring: Wiring) -> Iterator[Hazard]:
    """The hazards of one gate stand at one place, so the first of the worst speaks."""
    gates = list(gates_in(flow))
    for gate in gates:
        yield from _leaks(flow, wiring, gate)
        yield from _tolerated_needs(flow, gate)
    if len(gates) == 1 and not gates[0].doubt:
        yield from _omissions(flow, wiring, gates[0])


def _leaks(flow: Flow, wiring: Wiring, gate: Gate) -> Iterator[Hazard]:
    job, name = gate.job, f"`{gate.job.name}`"
    counted = [one for one in ancestors_of(job) if _counts(flow, gate, one)]
    failures = {one: Ending(wiring, job, one, "failure") for one in counted}
    missed = [one for one in counted if not failures[one].may_fail(job)]
    needs = [one for one in job.needs if one in failures]
    if needs and all(failures[one].skips(job) for one in needs):
        if _must_succeed(flow, job):
            return
        message = f"if a job that {name} needs fails, {name} is skipped, and a skipped job passes a required check"
        advice = "give the job `if: always()`" + ("" if gate.judges else f", and {_STEP}")
        yield _hazard(gate, "skipped when a job that it needs fails", message, advice)
        return
    if needs and set(needs) <= set(missed):
        message = f"{name} passes even if a job that it needs has failed"
        if gate.judges and not any(one.outcomes for one in needs):
            message += ": in a step, `success()` and `failure()` speak only of the earlier steps of the same job"
        yield _hazard(gate, "passes whatever its needs do", message, f"add {_STEP}")
        return
    for one in missed:
        skipped = [need for need in needs if failures[one].results.get(need) == "skipped"]
        if lost := [need for need in skipped if need not in missed and may_hold_checks(flow, need)]:
            message = f"if `{one.name}` fails, {_names(lost, 'and')} will be skipped, and {name} lets that pass"
            advice = f"make {name} fail unless the result of `{one.name}` is `success`"
            advice += "" if one in needs else ", and add that job to its `needs`"
            hazard = _hazard(gate, "takes a skip after a failure for a pass", message, advice, [one])
            doubt = f"`{one.name}` is not required by itself" * any(checks_of(flow, one))
            yield hazard._replace(assumes=gate.doubt or doubt)
    ignored = [one for one in needs if one in missed and may_hold_checks(flow, one)]
    ignored = [one for one in ignored if not is_tested(job, one)]  # To test it and go on is deliberate.
    for group in filter(None, ([one for one in ignored if not _is_noted(job, one)], ignored)):
        message = f"{name} passes even if {_names(group, 'or')} has failed: it tests the results of other jobs only"
        hazard = _hazard(gate, "tests only some of its needs", message, f"test each result, or add {_STEP}", group)
        is_noted = any(_is_noted(job, one) for one in group)
        yield hazard._replace(assumes="a job that is only shown or remarked on is to count") if is_noted else hazard
    judged = [one for one in needs if one not in missed and may_hold_checks(flow, one)]
    if lenient := [one for one in judged if _passes_if_cancelled(wiring, job, one)]:
        which = "a job that it needs" if lenient == judged and len(judged) > 1 else _names(lenient, "or")
        message = (
            f"{name} passes if {which} is cancelled or runs out of time: that result is `cancelled`, not `failure`"
        )
        yield _hazard(gate, "lets a cancelled job pass", message, "fail for `cancelled` as well as for `failure`")


def _must_succeed(flow: Flow, job: Unit) -> bool:
    """A merge bot waits for it, and takes no skip for a success."""
    names = "|".join(re.escape(name) for name in names_of(job) if name)
    rows = table("wiring")["merge_bot"]
    return any(
        flow.project.search(file, row["requires"].replace("NAME", names)) for row in rows for file in row["files"]
    )


def _tolerated_needs(flow: Flow, gate: Gate) -> Iterator[Hazard]:
    tolerated = [one for one in gate.job.needs if one.passed is None and is_tested(gate.job, one)]
    if blind := [one for one in tolerated if gate.judges and may_hold_checks(flow, one)]:
        message = (
            f"`{gate.job.name}` tests the result of {_names(blind, 'and')}, which `continue-on-error` makes `success`"
        )
        hazard = _hazard(gate, "tests a result that is never a failure", message, "remove `continue-on-error`", blind)
        yield hazard._replace(assumes=gate.doubt or "the job is not meant to be advisory for now")


def _counts(flow: Flow, gate: Gate, job: Unit) -> bool:
    may_be_tolerated = job.passed is None or is_sometimes_tolerated(flow, job.branch).endswith("every run")
    return not may_be_tolerated and any(may_run_on(flow, job, event) for event in gate.events)


def _passes_if_cancelled(wiring: Wiring, gate: Unit, job: Unit) -> bool:
    """Whether the run is cancelled as well or not."""
    return not any(Ending(wiring, gate, job, "cancelled", stops_run=stops).may_fail(gate) for stops in (False, True))


def _is_noted(gate: Unit, job: Unit) -> bool:
    """The author has not forgotten it: its result is read, or a line with a comment names it."""
    remarks = (line.lower() for line in gate.span.source.splitlines() if "# " in line)
    return any(gate.arm.holds(value) for value in job.outcomes) or any(job.name in line for line in remarks)


def _omissions(flow: Flow, wiring: Wiring, gate: Gate) -> Iterator[Hazard]:
    """Which jobs a branch requires is not in the project, so this is never proved."""
    job, covered = gate.job, ancestors_of(gate.job)
    units = wiring.units.values()
    others = [one for one in units if one.is_job and one.outer is job.outer and one is not job and one not in covered]
    left = [one for one in others if job not in ancestors_of(one) and _is_a_plain_check(flow, gate, one)]
    if left and len(job.needs) > 1 and len(left) <= len(covered):
        message = f"`{job.name}` does not need {_names(left, 'or')}, so it passes while checks there fail"
        hazard = _hazard(
            gate, "leaves out a job with checks", message, "add each to `needs`, and test its result", left
        )
        yield hazard._replace(assumes="the jobs that it leaves out are not required by themselves")


def _is_a_plain_check(flow: Flow, gate: Gate, job: Unit) -> bool:
    if not _counts(flow, gate, job) or any(is_named_like("bystander", name) for name in names_of(job)):
        return False
    return any(not one.fragment.advisory and not is_sometimes_tolerated(flow, one) for one in checks_of(flow, job))


def _names(jobs: Sequence[Unit], conjunction: str) -> str:
    return listed([job.name for job in jobs], conjunction)


def _hazard(gate: Gate, label: str, message: str, advice: str, about: Sequence[Unit] = ()) -> Hazard:
    job = gate.job
    return Hazard(
        Source(job.arm, Likelihood.CHECK),
        Mark(job.span, label),
        Reaches(SinkKind.GATE_PASSES),
        message,
        Repair(advice),
        tuple(Mark(one.span.first_line(), "its failure does not count") for one in about[:_MAX_MARKS]),
        assumes=gate.doubt,
        subject=job.span.first_line(),
    )
