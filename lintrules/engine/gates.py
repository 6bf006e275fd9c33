"""Lists the checks that CI reaches. Each CI file is traced in a worker, within the limits of a file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import get_args

from lintrules.engine.config import Configs, Overrides
from lintrules.engine.discovery import Discovery
from lintrules.engine.jobs import Result
from lintrules.engine.report import Exit
from lintrules.engine.run import Progress, check_targets
from lintrules.engine.walk import is_within, list_files, repository_above
from lintrules.findings import NotRead, Unchecked
from lintrules.hosts.fragment import Extraction
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow
from lintrules.knowledge.tables import Knowledge
from lintrules.knowledge.wiring import events
from lintrules.link.runs import ci_files, trace_runs
from lintrules.project import Project, Tree
from lintrules.rules import catalogue
from lintrules.sources.checks.ci import Run
from lintrules.sources.checks.inventory import contexts_around
from lintrules.sources.checks.listing import listed_runs
from lintrules.sources.checks.states import State
from lintrules.tuples import NamedTuple

STATES: tuple[State, ...] = get_args(State)


class Inventory(NamedTuple):
    """Paths are absolute. `runs` are in the order of their files, and then in that of the run."""

    runs: Sequence[Run]
    files: int
    unchecked: Sequence[Unchecked]
    not_read: Sequence[NotRead]

    def number(self, state: State) -> int:
        return sum(run.state == state for run in self.runs)

    @property
    def exit_code(self) -> Exit:
        return Exit.CLEAN if self.runs and all(one.allowed for one in self.unchecked) else Exit.UNABLE_TO_TELL


def inventory_of(paths: Sequence[str], progress: Progress, overrides: Overrides) -> Inventory:
    """A folder stands for the CI files in it. A file that is named is an entry point, whatever its kind."""
    discovery = Discovery(Configs(overrides), set(filter(_has_ci_of_its_own, map(os.path.abspath, paths))))
    discovery.add_paths(paths)
    wanted = set(discovery.named_files.values())
    for root in set(discovery.folders.values()):
        wanted.update(_ci_files(root))
    targets = [
        each._replace(job=each.job._replace(settings=each.job.settings._replace(lists_checks=True)))
        for each in discovery.targets
        if each.job.path in wanted
    ]
    results = check_targets(targets, None, progress)
    runs: list[Run] = []
    unchecked: list[Unchecked] = []
    not_read = [entry for each in discovery.unread if each.job.path in wanted for entry in each.result.not_read]
    for job, config, _ in targets:
        result = results[job.path]
        runs += (run._replace(path=os.path.join(job.root, *run.path.split("/")), file=job.path) for run in result.runs)
        unchecked += (one._replace(allowed=config.allow_unchecked.covers(one.path)) for one in result.unchecked)
        not_read += result.not_read
    started = {run[:3] for run in runs if not results[run.file].is_called_only}
    runs = [run for run in runs if not (results[run.file].is_called_only and run[:3] in started)]
    files = sum(result.ours for result in results.values())
    return Inventory(runs, files, list(dict.fromkeys(unchecked)), list(dict.fromkeys(not_read)))


def _ci_files(root: str) -> list[str]:
    return [os.path.join(root, *path.split("/")) for path in ci_files(Project(Tree(root, list_files)))]


def _has_ci_of_its_own(folder: str) -> bool:
    """An example or a template, which holds none of the CI files of the repository around it."""
    outer = repository_above(folder)
    if outer is None or outer == folder or not os.path.isdir(folder) or not _ci_files(folder):
        return False
    return not any(is_within(path, folder) for path in _ci_files(outer))


def listed(path: str, found: Extraction, project: Project, knowledge: Knowledge) -> Result:
    flows = trace_runs(found, project, knowledge)
    triggers = found.plan.triggers if found.plan else ()
    skips, flaws = (catalogue.load(name).hazards for name in ("skipped-check", "unenforced-check"))
    not_read = [*found.not_read, *(entry for flow in flows for entry in flow.not_read)]
    not_read += (entry for flow in flows for entry in _calls_cut_short(flow))
    if found.ours and not (flows or found.unchecked or not_read):
        not_read.append(NotRead(path, None, "its steps come from elsewhere, or are of a kind that is not read"))
    return Result(
        unchecked=(*found.unchecked, *(entry for flow in flows for entry in flow.unchecked)),
        not_read=tuple(not_read),
        ours=found.ours,
        is_called_only=bool(triggers) and events("inherited").issuperset(one.event for one in triggers),
        runs=tuple(run for flow in flows for run in listed_runs(flow, skips(flow), flaws(flow))),
    )


def _calls_cut_short(flow: Flow) -> Iterator[NotRead]:
    """Of the project's own code, where a budget ran out or a target is not known."""
    for context in flow.contexts:
        call = next((one.caller for one in contexts_around(context.region) if one.caller), None)
        is_a_gap = context.has_unseen_code and not context.region.body and context.fragment.language == "plan"
        if is_a_gap and isinstance(call, Command) and call.callee is not None:
            yield NotRead.at(call.span, "a part of what this runs")
