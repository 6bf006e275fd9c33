"""Carries a failure past the commands that follow it, to the end of a typed command."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from lintrules.analysis.statuses import whole_status
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow
from lintrules.repairs import exits
from lintrules.repairs.typed import pipes
from lintrules.repairs.typed.draft import Draft
from lintrules.repairs.typed.losses import Losses, is_a_release
from lintrules.repairs.typed.processes import Process
from lintrules.repairs.typed.reading import LOOPS, changes_the_shell, reads_of_status, special_in, substitutions
from lintrules.sources.traits import is_known_to
from lintrules.syntax.shell import nodes
from lintrules.syntax.shell.walk import walk

Body = Sequence[nodes.Statement]


class Carrier:
    """Each visit edits a node, and says whether its status is now one that has to be carried on.

    Where it is given no process, nothing is saved: in a function, a job or the condition of a loop.
    """

    def __init__(self, flow: Flow, losses: Losses, draft: Draft) -> None:
        self._flow, self._losses, self._draft = flow, losses, draft
        self._commands = {one.node: one for one in flow.commands}
        self._scripts = {one.launcher.node: one.source for one in flow.commands if isinstance(one.launcher, Command)}
        self._has_errexit = any(one.shell and one.shell.errexit for one in flow.commands)
        statuses = [*(one.ok for one in losses.pipelines.values()), *map(whole_status, losses.commands.values())]
        self._all_count = not (losses.late_reads or losses.waits or losses.walks) and all(
            exits.failure_ends_the_run(flow, one) for one in statuses
        )

    def process(self, body: Body, *, lives_on: bool = False, needs_subshell: bool = False) -> bool:
        process = Process(self._draft, body, lives_on=lives_on, has_errexit=self._has_errexit)
        is_lost = self._body(body, process)
        if process.variables:
            process.finish(counts_last=is_lost or self._can_fail(body[-1]), needs_subshell=needs_subshell or lives_on)
        return is_lost or bool(process.variables)

    def _body(self, body: Body, process: Process | None, *, is_condition: bool = False) -> bool:
        is_lost = False
        for statement, following in zip_longest(body, body[1:]):
            earlier = process.variables[:1] if process else []
            is_lost = self._statement(statement, process, is_condition=is_condition and following is None)
            if earlier and not is_condition and any(map(is_a_release, self._started_by(statement))):
                self._draft.wrap(statement, f"if [ ${earlier[0]} = 0 ]; then ", "; fi")
            if process is not None and statement.background and self._losses.waits:
                process.note_job(statement)
            elif process is not None and is_lost and following is not None:
                self._save(statement, following, process)
        return is_lost

    def _statement(self, statement: nodes.Statement, process: Process | None, *, is_condition: bool) -> bool:
        is_lost, process = False, None if statement.background else process
        for index, pipeline in enumerate(statement.pipelines):
            is_tested = is_condition or index < len(statement.operators)
            if not self._pipeline(pipeline, process, is_tested=is_tested) or statement.background:
                continue
            for following in statement.pipelines[index + 1 : index + 2] if len(pipeline.stages) > 1 else ():
                for read in reads_of_status(following):
                    self._draft.replace(read, "$?")
            # A test that does not hold is no failure, so the whole statement's status will not do.
            is_guarded = any(self._only_asks(one) for one in statement.pipelines if one is not pipeline)
            if not (is_condition or is_guarded or pipeline.negated or "||" in statement.operators[index:]):
                is_lost = True
            elif process is not None and not self._all_count and (is_condition or not pipeline.negated):
                stages = nodes.Node(pipeline.stages[0].start, pipeline.end)
                self._draft.wrap(stages, "{ ", f" || {{ {process.status(pipeline)}=$?; false; }}; }}")
        return is_lost

    def _pipeline(self, node: nodes.Pipeline, process: Process | None, *, is_tested: bool) -> bool:
        if len(node.stages) == 1:
            return self._command(node.stages[0], process, is_tested=is_tested)
        lost = [self._stage(stage) for stage in node.stages]
        pipeline = self._losses.pipelines.get(node)
        if pipeline is None:
            return lost[-1] or node in self._losses.commands
        if pipes.is_a_question(pipeline):
            if process is not None:
                pipes.run_the_work_first(pipeline, self._draft, process.status(node), process.variable("out"))
            return False
        pipes.give_it_the_status(pipeline, self._draft)
        return True

    def _stage(self, stage: nodes.Command) -> bool:
        if isinstance(stage, nodes.Group):
            return self.process(stage.body)
        alone = nodes.Pipeline(stage.start, stage.end, [stage], [], negated=False)
        return self.process([nodes.Statement(stage.start, stage.end, [alone], [], False)], needs_subshell=True)

    def _command(self, node: nodes.Command, process: Process | None, *, is_tested: bool) -> bool:
        if isinstance(node, nodes.Function):
            self._command(node.body, None, is_tested=False)
            return False
        if isinstance(node, nodes.Group) and node.subshell:
            return self.process(node.body)
        if isinstance(node, (nodes.Group, nodes.If, nodes.Case, *LOOPS)):
            before = self._draft.size
            is_lost = self._compound(node, process)
            if is_tested and process is not None and process.variables and self._draft.size > before:
                # What hangs on it must not go ahead just because the failure has been saved.
                self._draft.wrap(node, "{ ", f" && [ ${process.variables[0]} = 0 ]; }}")
            return is_lost
        if node in self._losses.waits and process is not None:
            process.wait_for_each(node)
        if node in self._losses.walks and isinstance(node, nodes.Simple):
            return pipes.pipe_the_paths(node, self._draft)
        is_captured = self._captures(node, process)
        return self._script(node) or is_captured or node in self._losses.commands

    def _compound(self, node: nodes.Command, process: Process | None) -> bool:
        if isinstance(node, nodes.Group):
            return self._body(node.body, process)
        if isinstance(node, nodes.If):
            self._body(node.condition, process, is_condition=True)
            return self._body(node.then, process) | self._body(node.otherwise, process)
        if isinstance(node, nodes.Case):
            return True in [self._body(arm.body, process) for arm in node.arms]
        assert isinstance(node, LOOPS)
        if isinstance(node, nodes.While):
            self._body(node.condition, None)
        inside = (self._commands[one] for one in walk(node.body) if one in self._commands)
        if process is None:
            return self._body(node.body, None)
        if any(map(exits.is_retried, inside)):
            return self._retry(node, process)
        if self._body(node.body, process):
            self._save(node.body[-1], None, process)
        return False

    def _retry(self, loop: nodes.For | nodes.ArithmeticFor | nodes.While, process: Process) -> bool:
        """Only the last attempt counts."""
        tried = (one for one in walk(loop.body) if isinstance(one, nodes.Pipeline))
        losses = {*self._losses.pipelines, *self._losses.commands}
        attempts = [one for one in tried if one in losses or one.stages[0] in losses]
        self._body(loop.body, None)
        if attempts:
            process.status(loop)
            last = process.variable("last")
            for one in attempts:
                self._draft.wrap(nodes.Node(one.stages[0].start, one.end), "{ ", f"; {last}=$?; [ ${last} = 0 ]; }}")
            self._draft.wrap(loop, f"{{ {last}=0; ", f"; [ ${last} = 0 ]; }}")
        return bool(attempts)

    def _captures(self, node: nodes.Command, process: Process | None) -> bool:
        """Only a plain assignment passes the status of a `$(..)` on, so any other is run first."""
        lost = [one for one in substitutions(node) if self.process(one.body)]
        if isinstance(node, nodes.Simple) and not node.words:
            return bool(lost)
        for one in reversed(lost):
            if process is not None and one.opener == "$(" and one.end <= node.end:
                status, output = process.status(node), process.variable("out")
                self._draft.wrap(node, f"{{ {output}={self._draft.cut(one, f'${{{output}}}')} || {status}=$?; ", "; }")
        return False

    def _script(self, launcher: nodes.Command) -> bool:
        """The code in `bash -c '..'`, or in a heredoc that a shell is given."""
        source, outer = self._scripts.get(launcher), self._draft.source
        is_outermost = outer.text is self._flow.fragment.text
        if not isinstance(source, ShellSource) or not isinstance(launcher, nodes.Simple) or not is_outermost:
            return False
        special = special_in(launcher, source.text.span(), outer)
        if special is None:
            return False
        inner = Draft(source)
        is_lost = Carrier(self._flow, self._losses, inner).process(source.script.statements)
        self._draft.take(inner, special)
        return is_lost

    def _save(self, statement: nodes.Statement, following: nodes.Statement | None, process: Process) -> None:
        if not self._all_count:
            late = (code.node for node in walk([statement]) for code in self._losses.late_reads.get(node, ()))
            reads = reads_of_status(following.pipelines[0]) if following else []
            process.save(statement, [*reads, *(one for one in late if one.start >= statement.end)])

    def _started_by(self, statement: nodes.Statement) -> Iterator[Command]:
        stages = (stage for pipeline in statement.pipelines for stage in pipeline.stages)
        return (self._commands[stage] for stage in stages if stage in self._commands)

    def _can_fail(self, statement: nodes.Statement) -> bool:
        """And that is more than a test that does not hold, or a search that finds nothing."""
        pipelines, operators = statement.pipelines, statement.operators
        is_guarded = operators[:1] == ["&&"] and self._only_asks(pipelines[0])
        if statement.background or is_guarded or (operators[-1:] == ["||"] and self._always_passes(pipelines[-1])):
            return False
        inside = (one for one in walk([statement]) if isinstance(one, nodes.Pipeline))
        simple = (one for one in inside if isinstance(one.stages[-1], nodes.Simple))
        return any(not self._only_asks(one) and not self._always_passes(one) for one in simple)

    def _only_asks(self, pipeline: nodes.Pipeline) -> bool:
        last = pipeline.stages[-1]
        if last in self._commands:
            return self._commands[last].facts.like in ("grep", "diff")
        is_a_builtin = isinstance(last, nodes.Simple) and not changes_the_shell(last)
        return is_a_builtin or isinstance(last, nodes.Conditional)

    def _always_passes(self, pipeline: nodes.Pipeline) -> bool:
        last = self._commands.get(pipeline.stages[-1])
        return self._only_asks(pipeline) if last is None else is_known_to("prints", last)
