"""Follows a command into the project's own code. A small callee is inlined; a large one has a graph of its own."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lintrules.frontends import trace
from lintrules.frontends.plan_source import PlanSource
from lintrules.frontends.start import LinkingBuilder, Start
from lintrules.hosts.fragment import Fragment, Shell
from lintrules.ir.builder import Signs
from lintrules.ir.commands import Callee, Command
from lintrules.ir.graph import Flow, Op, Value
from lintrules.ir.values import known_text, parts_of
from lintrules.knowledge.commands import Programs
from lintrules.knowledge.runners import task_runners
from lintrules.knowledge.tables import Knowledge
from lintrules.link.summaries import Marks, facts_of, summarised
from lintrules.link.wiring import plan, unseen
from lintrules.project import Project

if TYPE_CHECKING:
    from lintrules.hosts.targets import Targets
    from lintrules.link.callees import Script, Tasks

CALL_BUDGET = 2500
"""The values and steps that one call may add, with the calls in it. So one call does not decide for another."""
GRAPH_BUDGET = 100_000
SUMMARY_BUDGET = 20_000
CHARACTERS_PER_VALUE = 5
MAX_DEPTH = 6


class Linker(LinkingBuilder):
    def __init__(self, flow: Flow, python_signs: Signs | None, *, is_summary: bool = False) -> None:
        super().__init__(flow, python_signs)
        self.targets: Targets | None = None
        """Those of the entry point's own file."""
        self._is_summary = is_summary
        self._limit: int | None = None
        self._running: list[Hashable] = []

    @contextmanager
    def allowance(self) -> Iterator[None]:
        """Opens a budget, unless one is open."""
        outer = self._limit
        if outer is None:
            self._limit = min(self.order + (SUMMARY_BUDGET if self._is_summary else CALL_BUDGET), GRAPH_BUDGET)
        yield
        self._limit = outer

    @property
    def is_spent(self) -> bool:
        return not self._affords(0)

    def is_stale(self, fragment: Fragment) -> bool:
        """It is from the saved copy of the file that is being checked, and that has other text."""
        own, file = self.flow.fragment.text.file, fragment.text.file
        return file is not own and file.path == own.path and file.content != own.content

    def follow(self, command: Command, start: Callable[[], Start]) -> Value | None:
        runner = task_runners().get(command.program)
        if runner is None and command.facts.like != "shell" and "/" not in command.argv[0]:
            return None
        from lintrules.link.callees import Script, script_of, tasks_of

        project = self.flow.project
        found = tasks_of(command, runner, project, self.targets) if runner else script_of(command, project)
        if found is None:
            return None
        if isinstance(found, Script):
            path, names, cost = found.path, [posixpath.basename(found.path)], len(found.fragment.text.content)
            is_cycle = found.fragment.text.file.path == self.flow.fragment.text.file.path
        else:
            path, names, cost, is_cycle = found.targets.path, [goal.target.name for goal in found.goals], 0, False
        key = (path, *names)
        inlined = None
        with self.allowance():
            if not is_cycle and key not in self._running and self._affords(cost // CHARACTERS_PER_VALUE):
                self._running.append(key)
                inlined = self._inline(command, found, start())
                self._running.pop()
            else:
                unseen(self, command.node, command)
            is_cut_short = inlined is None or (self.is_spent and not inlined.is_whole)
        command.callee = inlined
        if is_cut_short and not self._is_summary:
            command.callee = self._summary(found, key)._replace(is_inlined=False)
        if command.callee is not None:
            named = self.flow.knowledge.index(Programs).kind_of_name(" ".join(names))
            command.facts = facts_of(command.callee, named, command.facts)
        return inlined.ok if inlined else None

    def library_options(self, own: Shell) -> tuple[Shell, bool]:
        fragment = self.context.fragment
        if fragment.host != "script" or (own.errexit and own.pipefail):
            return own, False
        from lintrules.link.callers import callers, options_of

        found = callers(self.flow)
        if fragment.role == "library":  # It has them already, if there are any.
            return own, not found.sourced
        return options_of(found.sourced, found.is_whole, own) if found.sourced else (own, False)

    def _affords(self, cost: int) -> bool:
        return len(self._running) < MAX_DEPTH and (self._limit is None or self.order + cost <= self._limit)

    def _inline(self, command: Command | None, found: Script | Tasks, start: Start) -> Callee:
        from lintrules.link.callees import Script

        flow = self.flow
        marks = Marks.of(flow)
        if isinstance(found, Script):
            node = command.node if command else found.fragment.text.span()
            ok = trace.run(self, node, found.fragment, start._replace(arguments=found.arguments), command)
        else:
            ok = self._run_tasks(command, found, start)
        return summarised(flow, marks, ok)

    def _run_tasks(self, command: Command | None, found: Tasks, start: Start) -> Value:
        from lintrules.link.targets import Runner

        span, targets = found.goals[0].target.span, found.targets
        assigned = {name: self._assigned(name, word) for name, word in found.settings.items()}
        settings = {
            name: value for name, value in {**start.environment, **assigned}.items() if name not in targets.variables
        }
        with self.reading(PlanSource(span.file)):
            with self.program(span, plan(span, targets.host, found.goals[0].target.name), command) as frame:
                self.context.has_unseen_code = any(name in targets.variables for name in assigned)
                runner = Runner(self, targets, start, command, settings)
                for goal in found.goals:
                    runner.run(goal.target, goal.arguments)
            frame.region.inner.ok = self.ended(span, frame, self.constant(span, True))
        return frame.region.inner.ok

    def _assigned(self, name: str, word: Value) -> Value:
        """What follows `NAME=` in a word."""
        first, *rest = parts_of(word)
        with self.reading(word.source):
            head = str(first.constant).removeprefix(f"{name}=")
            parts = [self.constant(word.node, head), *rest] if head or not rest else rest
            return parts[0] if len(parts) == 1 else self.text(word.node, parts, [word.node] * len(parts))

    def _summary(self, found: Script | Tasks, key: Hashable) -> Callee:
        """It is given nothing of the caller's but the arguments that are plain words, so that callers can share it."""
        from lintrules.link.callees import Goal, Script

        knowledge = self.flow.knowledge
        words = tuple(map(known_text, found.arguments)) if isinstance(found, Script) else ()

        def work(project: Project) -> Callee:
            span = found.fragment.text.span() if isinstance(found, Script) else found.goals[0].target.span
            builder = Linker(Flow(plan(span, "script", ""), project, knowledge), None, is_summary=True)
            with builder.reading(PlanSource(span.file)), builder.allowance():
                given = [
                    builder.value(Op.UNKNOWN, span) if one is None else builder.constant(span, one) for one in words
                ]
                if isinstance(found, Script):
                    return builder._inline(None, found._replace(arguments=given), Start())
                bare = found._replace(goals=[Goal(goal.target, ()) for goal in found.goals], settings={})
                return builder._inline(None, bare, Start())

        if isinstance(found, Script):
            how: Hashable = (found.fragment.shell, found.fragment.folder, words)
        elif found.targets is self.targets:
            return work(self.flow.project)
        else:
            how = found.targets.folder
        return self.flow.project.shared(("summary", key, how, knowledge), work)


def new_builder(fragment: Fragment, project: Project, knowledge: Knowledge, signs: Signs | None) -> Linker:
    """For an entry point whose root is `fragment`."""
    return Linker(Flow(fragment, project, knowledge), signs)
