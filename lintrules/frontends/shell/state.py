"""One running shell: its options, variables, functions and streams at the point that tracing has reached."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import takewhile
from typing import Any, Self

from lintrules.frontends.shell.source import ShellSource
from lintrules.hosts.fragment import Shell
from lintrules.ir.builder import Builder
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import constant_of, truth_of
from lintrules.ir.graph import Act, Effect, Guard, Op, Region, Value
from lintrules.knowledge.commands import Kind, Programs
from lintrules.knowledge.phrases import is_root_variable
from lintrules.project import ROOT
from lintrules.syntax.shell import nodes
from lintrules.tuples import NamedTuple

Arms = Sequence[tuple[Sequence[Guard], Callable[[], Value]]]

_Ending = tuple[Shell, str | None, Sequence[Value], Region]


class Outcome(NamedTuple):
    output: Value
    ok: Value


class Sink:
    """Where standard output goes: `name` is stdout, stderr, null, file, or capture for a pipe or substitution."""

    def __init__(self, name: str, path: Value | None = None, *, append: bool = False) -> None:
        self.name = name
        self.path = path
        self.append = append
        self.chunks: list[tuple[Region, Value]] = []


class Summary(NamedTuple):
    """What the first call of a function did, to stand in for later calls that are not worth tracing again."""

    cost: int
    kind: Kind
    assigned: Sequence[str]
    exits_with: Value | None
    stream: str
    judges: bool
    """It may exit, fail or set a variable, depending on what it is given."""


class Definition:
    def __init__(self, node: nodes.Function, source: ShellSource) -> None:
        self.node = node
        self.source = source
        self.summary: Summary | None = None
        self.calls = 0
        self.running = False

    @cached_property
    def words(self) -> Sequence[str]:
        """Among them are the variables that it reads."""
        return _words_in(self.source.span(self.node).source)


@lru_cache(maxsize=512)  # Many scripts source the same functions.
def _words_in(code: str) -> Sequence[str]:
    return list(dict.fromkeys(re.findall(r"[A-Za-z_]\w*", code)))


class Tracer(ABC):
    """A subshell is a copy of one, so what a subshell must not change is replaced, never altered in place."""

    def __init__(self, builder: Builder, options: Shell, folder: str | None) -> None:
        self.builder = builder
        self.programs = builder.flow.knowledge.index(Programs)
        self.options = options
        self.options_unsure = False
        self.folder = folder
        self.entered: Value | None = None
        """Stands for the folder of the last `cd`, where its path is not known."""
        self.launcher: Effect | None = None
        self.stdin: Value | None = None
        self.sink = Sink("stdout")
        self.stderr_hidden = False
        self.suspended = False
        self.background = False
        self.status: Value | None = None
        self.stages: Sequence[Value] = ()
        """PIPESTATUS."""
        self.locals: dict[str, Hashable] = {}
        self.call: Region | None = None
        self.call_depth = 0
        self.environment: dict[str, Value] = {}
        self.exported: tuple[str, ...] = ()
        self.prefix: dict[str, Value] = {}
        """The assignments before the command in hand."""
        self.functions: dict[str, Definition] = {}
        self.traps: list[tuple[Value, Value]] = []
        self.error_trap: tuple[str, int] | None = None
        """The ERR trap's action, and the depth of calls at which it was set."""
        self.errtrace = False
        self.status_before_trap: Value | None = None
        self.sourcing: tuple[str, ...] = ()

    @abstractmethod
    def run(self, statements: Sequence[nodes.Statement], node: nodes.Node) -> Value:
        """Trace a list, which stands in `node`, and give its status."""

    @abstractmethod
    def command(self, node: nodes.Command) -> Value:
        """Trace one stage and give its status."""

    @property
    def source(self) -> ShellSource:
        source = self.builder.source
        assert isinstance(source, ShellSource)
        return source

    @property
    def dialect(self) -> str | None:
        """The shell's name, if it only resembles bash."""
        if self.launcher is None:
            return self.builder.context.fragment.dialect
        program = self.launcher.program if isinstance(self.launcher, Command) else None
        return program if program in ("zsh", "ksh") else None

    def key(self, name: str) -> Hashable:
        return self.locals.get(name, name)

    def lookup(self, node: Any, name: str) -> Value:
        value = self.builder.get(self.locals.get(name, name)) or self.environment.get(name)
        if value is None:
            value = self.environment[name] = self._inherited(node, name)
        return value

    def assign(self, name: str, value: Value) -> None:
        self.builder.set(self.key(name), value, name)

    def succeeded(self, node: Any, why: str, step: Effect | None = None) -> Value:
        """A status that is always 0. `why` says what gives it, for a message about a later `$?`."""
        status = self.builder.constant(node, True)
        status.detail, status.step = why, step
        return status

    def emit(self, node: Any, output: Value, cause: Effect | None = None) -> None:
        sink = self.sink
        if sink.name == "capture":
            sink.chunks.append((self.builder.region, output))
        elif sink.path is not None:
            self.builder.write_file(node, sink.path, output, append=sink.append, cause=cause)
            sink.append = True
        elif sink.name != "null":
            self.builder.effect(Act.PRINT, node, output, name=sink.name, cause=cause)

    def collected(self, node: Any, sink: Sink) -> Value:
        if not sink.chunks:
            return self.builder.constant(node, "")
        if len(sink.chunks) == 1 and not _is_conditional(sink.chunks[0][0], self.builder.region):
            return sink.chunks[0][1]
        return self.builder.merge(node, sink.chunks, Op.STREAM)

    def subshell(self, node: Any, trace: Callable[[Self], Value]) -> Value:
        """Trace in a copy of this shell, and give the status that it ends with."""
        child = object.__new__(type(self))
        vars(child).update(vars(self))
        child.traps, child.status_before_trap = [], None
        child.error_trap = self.error_trap if self.errtrace else None
        with self.builder.process(node) as frame:
            status = trace(child)
        return self.builder.ended(node, frame, status)

    def choose(self, node: Any, name: str, arms: Arms) -> Value | None:
        """Trace alternatives. An option that any of them turns on counts as on, so that doubt is silence."""
        if self.builder.context.caller is not None:
            arms = _open_arms(arms)
        options, folder, status, stages = self.options, self.folder, self.status, self.stages
        endings: list[_Ending] = []

        def from_the_start(trace: Callable[[], Value]) -> Value:
            self.options, self.folder, self.status, self.stages = options, folder, status, stages
            result = trace()
            if self.builder.region.leaves is None:
                endings.append((self.options, self.folder, self.stages, self.builder.region))
            return result

        fork = self.builder.branch(node, name, [(guards, partial(from_the_start, trace)) for guards, trace in arms])
        if endings:
            self.options = max((ending[0] for ending in endings), key=lambda shell: (shell.pipefail, shell.errexit))
            folders = {ending[1] for ending in endings}
            self.folder = endings[0][1] if len(folders) == 1 or name == "&&" else None
            self.stages = self._either_stages(node, endings) if name in ("if", "case") else endings[0][2]
        return None if name in ("&&", "||") else fork.result()

    def _either_stages(self, node: Any, endings: Sequence[_Ending]) -> Sequence[Value]:
        """PIPESTATUS after several arms that each end in a pipe is that of the one which ran."""
        piped = [(arm, stages) for _, _, stages, arm in endings if len(stages) > 1]
        if len(piped) < 2:
            return piped[0][1] if piped else endings[0][2]
        return [
            self.builder.merge(node, [(arm, stages[index]) for arm, stages in piped if index < len(stages)])
            for index in range(max(len(stages) for _, stages in piped))
        ]

    def _inherited(self, node: Any, name: str) -> Value:
        if is_root_variable(name):
            return self.builder.constant(node, ROOT)
        return self.builder.value(Op.UNKNOWN, node, name=name)


def _open_arms(arms: Arms) -> Arms:
    """A caller's plain arguments settle which part of `./run.sh lint` runs. The others say nothing of this call."""
    kept = []
    for guards, trace in arms:
        truths = [truth_of(constant_of(guard.test)) for guard in guards]
        if all(truth in (None, guard.when) for truth, guard in zip(truths, guards, strict=True)):
            kept.append((guards, trace))
            if None not in truths:
                break
    return [((), kept[0][1])] if len(kept) == 1 else kept


def _is_conditional(region: Region, outer: Region) -> bool:
    """`$(cd "$folder" && pwd)` is how a script finds itself, so that `cd` counts as sure to succeed."""
    between = takewhile(lambda around: around is not outer, region.outward())
    steps = (guard.test.step for around in between for guard in around.guards)
    return any(not isinstance(step, Command) or step.program not in ("cd", "pushd") for step in steps)
