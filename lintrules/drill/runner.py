"""Runs a command unbroken, and then once for each check with that check broken."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator, Sequence

from lintrules.drill.calls import Call, Recogniser
from lintrules.drill.errors import CannotDrill
from lintrules.drill.gate import Gate, Outcome
from lintrules.drill.pairing import UP_TO_DATE, pair, why_not_called
from lintrules.drill.processes import adopting_orphans, noting_signals
from lintrules.drill.reading import Site, Workplace, read
from lintrules.drill.results import Drill, Result, Row
from lintrules.drill.stand_ins import StandIns, installed, standing_in
from lintrules.drill.watching import Check, Watch
from lintrules.drill.wording import named, place_of, shown, written
from lintrules.engine.config import Overrides
from lintrules.knowledge.commands import program_name
from lintrules.sources.checks.judges import judge_of, reports_of

MAX_RETRIES = 100
SLOWDOWN = 10
SPARE_SECONDS = 300
"""A broken run is given up after `SLOWDOWN` times the unbroken one, and this much more."""


def drill(
    command: Sequence[str], programs: Sequence[str], progress: Callable[[str], None], overrides: Overrides
) -> Drill:
    """`programs` are broken in place of the checks, if there are any. A signal raises Interrupted."""
    runner = _Runner(command, programs, progress, Workplace(overrides))
    try:
        with noting_signals() as signals, adopting_orphans(), standing_in(runner.standing) as stand_ins:
            return runner.run(stand_ins, signals)
    except CannotDrill as error:
        return Drill(runs=runner.runs, problem=str(error))


class _Runner:
    def __init__(
        self, command: Sequence[str], programs: Sequence[str], progress: Callable[[str], None], workplace: Workplace
    ) -> None:
        self._command = command
        self._programs = programs
        self._progress = progress
        self._workplace = workplace
        self._folder = self._workplace.folder
        self._reading = read(self._workplace, command, programs)
        self._recogniser = Recogniser(self._workplace, self._reading.sites, programs)
        self._survivors: list[int] = []
        self.standing = installed(self._recogniser.needs_stand_in)
        self.runs = 0

    def run(self, stand_ins: StandIns, signals: Sequence[int]) -> Drill:
        def run_with(watch: Watch, is_hopeless: Callable[[float], bool]) -> Outcome:
            outcome = Gate(stand_ins, signals, watch.answer).run(self._command, self._folder, is_hopeless)
            self.runs += 1
            self._survivors += outcome.survivors
            return outcome

        self._progress(f"running unbroken: {shown(self._command)}")
        unbroken = run_with(first := Watch(self._recogniser), lambda seconds: False)
        if unbroken.status != 0:
            problem = f"the command fails with nothing broken ({_ending(unbroken)}), so no check was tried"
            return Drill([], self.runs, problem, unbroken.tail, list(self._notes()))
        checks = [check for check in first.checks if self._programs or not check.holds_others]
        sites, uncalled = pair(self._reading.sites, first.checks, self._workplace.root)
        rows: list[Row] = []
        broken: list[Call] = []
        for number, check in enumerate(checks, 1):
            name, site = named(check, checks, self._folder), sites.get(check)
            self._progress(f"breaking {number} of {len(checks)}: {name}")
            watch = Watch(self._recogniser, first.checks, check)
            outcome = run_with(watch, _patience(watch, check, unbroken))
            result, remarks = self._judge(check, site, watch, outcome)
            rows.append(Row(name, result, place_of(site.command, self._folder) if site else "", remarks))
            broken += watch.broken
        rows += self._unreached(uncalled, first.checks, broken)
        problem = "" if rows else "no check was found behind the command; name one with --break PROGRAM"
        return Drill(rows, self.runs, problem, notes=list(self._notes()))

    def _judge(self, check: Check, site: Site | None, watch: Watch, outcome: Outcome) -> tuple[Result, list[str]]:
        how = self._recogniser.break_of(check.call)
        remarks = [how.remark] if how.remark else []
        if outcome.status is None:
            tries = f"{len(watch.broken)} of its calls had been broken"
            return "not-reached", [f"the command did not end, and was stopped after {outcome.seconds:.0f} s; {tries}"]
        if outcome.status and not watch.broke_in_time:
            return "not-reached", [f"the command failed ({_ending(outcome)}) before this check was broken"]
        if outcome.status:
            return "caught", remarks
        if not watch.broken:
            return "not-reached", [f"only the unbroken run called it; the cause may be {UP_TO_DATE}, or a cache"]
        if site and (judge := judge_of(site.flow, site.command)):
            where = place_of(judge, self._folder) or "the command"
            if reports_of(site.flow, site.command, named_only=True):
                return "not-reached", [f"{where} may judge its report, which the stand-in leaves as in a good run"]
            remarks.append(f"{where} may judge its output, and the stand-in's only resembles the real one")
        return "asleep", ["it was broken, and the command still exited 0", *remarks]

    def _unreached(self, sites: Sequence[Site], checks: Sequence[Check], broken: Sequence[Call]) -> Iterator[Row]:
        calls = [check.call for check in checks]
        retries = [call for call in broken if call not in calls]
        for site in sites:
            if not any(site.fits(call.argv) for call in retries):
                yield Row(
                    written(site),
                    "not-reached",
                    place_of(site.command, self._folder),
                    [why_not_called(site, self._workplace)],
                )
        met = {word.rpartition("/")[2] for call in calls for word in (call.words[0], call.argv[0])}
        met |= {*map(program_name, met), *(site.command.program for site in sites)}
        for program in self._programs:
            if program not in met:
                cause = "nothing called it through PATH" if program in self.standing else "it is not on PATH"
                yield Row(shown([program]), "not-reached", "", [cause])

    def _notes(self) -> Iterator[str]:
        for site in self._reading.spared:
            program = site.command.program
            yield f"`{written(site)}` is left out, as {program} is a source of data too; --break {program} breaks it"
        for gap in self._reading.gaps:
            yield f"checks that did not run may be missing from the list: {gap}"
        if self._survivors:
            yield f"these processes of the command could not be ended: {', '.join(map(str, self._survivors))}"


def _patience(watch: Watch, check: Check, unbroken: Outcome) -> Callable[[float], bool]:
    """A gate may try for ever."""
    limit = unbroken.seconds * SLOWDOWN + SPARE_SECONDS
    return lambda seconds: seconds > limit or len(watch.broken) >= check.times * MAX_RETRIES


def _ending(outcome: Outcome) -> str:
    status = outcome.status or 0
    return f"exit status {status}" if status >= 0 else f"signal {-status}, {signal.strsignal(-status)}"
