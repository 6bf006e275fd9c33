"""A step in PowerShell or cmd goes on after a program has failed, and ends with the status of the last one.

Run with PowerShell 7.6.6, between the lines that GitHub's runner puts around a step. cmd was not run.
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.wording import shown
from lintrules.hosts.straight_steps import starts_in
from lintrules.ir.graph import Flow
from lintrules.knowledge.commands import WORK, Programs
from lintrules.sources.wiring.conditions import never_runs
from lintrules.sources.wiring.work import own_units

_HOSTS = ("github", "azure")
"""Others test the status after each line."""


def overwritten_statuses(flow: Flow) -> Iterator[Hazard]:
    for step in own_units(flow):
        fragment = step.written.fragment
        if not fragment.is_for_windows or fragment.host not in _HOSTS:
            continue
        if any(one.is_tolerated for one in step.outward()) or never_runs(flow, step.branch):
            continue
        starts = starts_in(fragment.text.content)
        lines = [fragment.text.slice(one.start, one.end) for one in starts]
        facts = [flow.knowledge.index(Programs).find(line.content.split()) for line in lines]
        # The shell's own commands leave the status as it is.
        last = max((index for index, one in enumerate(facts) if one.kind in WORK and not one.guessed), default=0)
        for line, one, start in zip(lines[:last], facts, starts, strict=False):
            checker = None if start.is_guarded else one.checker
            if checker and one.kind == "check" and checker.verdict(line.content.split()[1:]) == "fails":
                is_redone = checker.role == "types" and lines[last].content.split()[0] == line.content.split()[0]
                doubt = "the last command does not compile the same code" * is_redone
                yield Hazard(
                    Source(step.arm, Likelihood.CHECK),
                    Mark(line.span(), "only the last program's status counts"),
                    Reaches(SinkKind.SUCCEEDS),
                    f"if `{shown(line.content)}` fails, the step still succeeds: "
                    "PowerShell and cmd go on, and end with the status of the last program",
                    Repair("give the check a step of its own"),
                    (Mark(lines[last].span(), "this sets the status anew"),),
                    assumes=doubt or "it writes nothing to standard error" * fragment.fails_on_stderr,
                )
                break
