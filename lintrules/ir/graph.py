"""The graph that every language is traced into: values, and the steps that use them, in execution order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from lintrules.findings import NotRead, Unchecked
from lintrules.hosts.fragment import Fragment, Language, Shell
from lintrules.ir.enums import Enum, auto
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project
from lintrules.text import SourceFile, Span, Text
from lintrules.tuples import NamedTuple

if TYPE_CHECKING:
    from lintrules.ir.commands import Capture, Command, Pipeline
    from lintrules.ir.units import Wiring


class Op(Enum):
    """What made a value. Unless a line says otherwise, the data it works on is `inputs[0]`."""

    CONSTANT = auto()  # `constant` is a str, number, bool or None
    UNKNOWN = auto()  # a parameter, import or environment variable called `name`, or anything opaque over `inputs`
    OUTPUT = auto()  # what `step`, a Command, prints; `inputs` are what it was given
    #   if `name` is traced, that is `inputs[0]`: what its callee printed
    CALL = auto()  # what `step`, a Call, returns; `inputs` are what it was given
    UNFOLLOWED = auto()  # a call of a function that a budget kept from being traced; `inputs` are what it can read
    FILE = auto()  # the content of the file at the path `inputs[0]`; `inputs[1]` is what this code wrote there
    PATHS = auto()  # the paths that match the pattern `inputs[0]`; `name` is glob, rglob, walk or listdir

    TEXT = auto()  # `inputs` joined into a string; `sites` says where each stands in it
    LIST = auto()  # a collection: an input is one element, or many if it comes from an ITEM
    RECORD = auto()  # a mapping or object: `keys[i]` names `inputs[i]`, or is None if spread or not known
    STREAM = auto()  # `inputs` one after another, each if its region in `arms` runs
    FIELD = auto()  # the key or attribute `name`; a key that is not known is `inputs[1]`
    ITEM = auto()  # each element or line in turn
    PICK = auto()  # one element: `name` is first, last or index
    FILTER = auto()  # those that satisfy `inputs[1:]`: `name` is if, grep, regex, awk or sed
    CUT = auto()  # at most `inputs[1]` of them: `name` is head or tail
    MAP = auto()  # the same data in another form, by `name`:
    #   captured `$(..)`, which drops the final newlines
    #   line     a value printed with a newline, as by echo and `<<<`
    #   json     text parsed as JSON, YAML or TOML
    #   slurp    JSON texts read into one array
    #   jq       what jq prints for `inputs[0]`, having read the text `inputs[1]`
    #   integer  text read as a number
    #   lines    text split at line ends or at white space, with no empty last element
    #   split    text split at `inputs[1]`
    #   join     elements joined by `inputs[1]`
    #   strip    text less the white space around it
    #   digest   a hash
    #   keys     a mapping's keys
    #   sort     the same elements in another order
    #   unique   the same elements less repeats
    #   same     the same data: a copy, another container, an encoding, cat, tee; in jq, once for each of `inputs[1]`
    #   serialised  data written as JSON
    #   type     the name that jq gives its type
    #   text     other rewriting that leaves empty input empty: sed, cut, lower, replace
    COUNT = auto()  # `name` is len, length (jq), lines (wc -l), matches (grep -c, str.count) or characters
    REDUCE = auto()  # `name` is sum, max, min, any, all, group or fold
    FALLBACK = auto()  # `inputs[0]`, else `inputs[1]`: `name` is or, //, :- or get
    ARITHMETIC = auto()  # `name` is Python's operator; also `+` on lists and `-` on sets

    STATUS = auto()  # true if `step`, a Command, succeeded; that is `inputs[0]` if we know what it tests
    CODE = auto()  # the truth `inputs[0]` as an exit code: `name` is $?, PIPESTATUS, returncode or wait-status
    ENDED = auto()  # a process's status: `inputs` are its assertions and exits in order, as truths, each in its `arms`
    #   `keys` says which each is: assert or exit
    PASSED = auto()  # a step's, job's or target's status: true unless `inputs[0]` is known to be false
    RAISED = auto()  # true if one of the exceptions `keys` (any, if empty) left `arms[0]`
    #   `inputs` are the assertions that it may catch, and for each such `raise` an ENDED that is false if it ran
    EXISTS = auto()  # the path exists: `name` is path, file, folder, executable or program; `detail` is link for `-L`
    PRESENT = auto()  # it is not empty; 0 and false are present
    TRUTHY = auto()  # it is neither null nor false, as jq tests it
    COMPARE = auto()  # `name` is ==, !=, <, <=, >, >=, in, matches, starts or ends
    #   `detail` is test for `[`, arithmetic for `((`
    NOT = auto()
    AND = auto()  # if `name` is value, it gives the operand that decides, and not a truth
    OR = auto()

    MERGE = auto()  # the first of `inputs` whose region in `arms` runs
    CARRIED = auto()  # a variable at the top of the Loop `step`: `inputs[0]` at first, then `inputs[1:]`
    LOOPED = auto()  # a variable after the Loop `step`, as a MERGE; `inputs[-1]` is what it was before


class Act(Enum):
    """What an effect does with its `value`."""

    RUN = auto()  # a Command
    CALL = auto()  # a Call
    PRINT = auto()  # `name` is stdout, stderr, log, alarm for a log at warning level or above, or captured by a shell
    WRITE = auto()  # to the file `target`: `name` is replace or append
    STORE = auto()  # into `target`, an object that outlives this code, under `name`
    ASSERT = auto()  # fail unless it is true: `name` is errexit, assert, check, or implicit as in `int("")`
    EXIT = auto()  # with it as the code; `name` is end where a process simply runs out of commands
    RAISE = auto()  # `name` is the exception
    RETURN = auto()  # `name` is yield if the function goes on, end where it runs out of commands
    BREAK = auto()  # `name` is condition for a while loop's own test
    CONTINUE = auto()


class Scope(Enum):
    PROCESS = auto()  # the fragment, a subshell, a substitution, a nested script: an EXIT ends only this
    FUNCTION = auto()  # one call of a function defined in sight
    ARM = auto()
    LOOP = auto()
    TRY = auto()
    HANDLER = auto()
    BLOCK = auto()  # `name` is with (over `subject`), finally, or trap


class Source(Protocol):
    """A parsed text. Positions are asked for late because Python's are slow to work out."""

    @property
    def language(self) -> Language: ...

    @property
    def file(self) -> SourceFile: ...

    def span(self, node: Any) -> Span: ...

    def literal(self, value: Value) -> Text:
        """The characters of a CONSTANT string, mapped back to the file."""
        ...


class Job:
    """One job of a CI run. Its steps share files and an environment."""

    legs: Callable[[], Sequence[Mapping[str, Any]] | None] | None = None
    """Gives the values of its matrix in each leg, if they are known."""

    def __init__(self, name: str, has_full_history: bool | None) -> None:
        self.name = name
        self.has_full_history = has_full_history
        """Whether its checkout fetches every commit. None if the file does not say."""


class Sourcing(NamedTuple):
    """A `source`, with the options in force there. `file` is None if it was not found."""

    written: str
    file: SourceFile | None
    shell: Shell
    order: int


class Context:
    """A fragment at one place in a run: a script, a step, a line of a recipe. A workflow's own wiring has one too."""

    ok: Value | None = None
    """How it ended. None for the entry point itself, whose end is the run's."""
    job: Job | None = None
    environment: Mapping[str, Value] = {}
    """The variables that it is known to be started with."""

    def __init__(self, fragment: Fragment, region: Region, caller: Effect | None = None) -> None:
        self.fragment = fragment
        self.region = region
        """Its process."""
        self.caller = caller
        """The Command that started it, as `make test` starts a recipe."""
        self.sourcings: list[Sourcing] = []
        self.answers: dict[object, Any] = {}
        """What the analysis has worked out about values in it."""
        self.has_unseen_code = False
        """It runs shell that was not traced: a `source` or `eval` not followed in full, or a function not entered."""


class Placed:
    """Anything with a place in the source, in a region and in execution order."""

    source: Source
    node: Any
    region: Region
    order: int

    @property
    def span(self) -> Span:
        return self.source.span(self.node)

    @property
    def language(self) -> Language:
        return self.source.language

    @property
    def context(self) -> Context:
        return self.region.inner

    @property
    def fragment(self) -> Fragment:
        return self.region.inner.fragment


class Value(Placed):
    """One result. A variable is not a value: it only lends its name, in `names`, to the value put in it."""

    name = ""
    detail = ""
    constant: str | float | bool | None = None
    names: tuple[str, ...] = ()
    step: Step | None = None
    """The Command or Call that made it, whatever its op; or its Loop or Branch."""
    keys: tuple[str | None, ...] = ()
    arms: tuple[Region, ...] = ()
    sites: tuple[Any, ...] = ()

    def __init__(
        self, op: Op, inputs: tuple[Value, ...], source: Source, node: Any, region: Region, order: int
    ) -> None:
        self.op = op
        self.inputs = inputs
        self.source = source
        self.node = node
        self.region = region
        self.order = order
        self.users: list[Value | Step] = []
        """What takes it as an input, and the merges that it decides as a test."""

    def __repr__(self) -> str:
        return f"<{self.op.name} {self.name or self.constant!r} #{self.order}>"


class Step(Placed):
    """An entry in a region's body."""


class Effect(Step):
    act: Act
    value: Value | None = None
    target: Value | None = None
    name = ""
    cause: Effect | None = None
    """The Command or Call that has this effect."""
    caught_in: Region | None = None
    """The body of the `try` that catches this raise or broken assertion, or may. None if it passes through them all."""
    handler: Region | None = None
    """The handler that surely catches it."""
    understood = False
    """The graph shows all that this Command or Call does with its arguments, as for `echo`, `len` or a traced body."""


class Call(Effect):
    """A Python call. `name` is dotted, with imports resolved and receivers spelled out: `boto3.client().list_users`.

    A receiver of unknown origin is `?`. `function` is the traced body, if it is defined in sight.
    """

    act = Act.CALL
    receiver: Value | None = None
    arguments: tuple[Value, ...] = ()
    keywords: Mapping[str, Value] = {}
    """`**mapping` is spread if its keys are known, and stands under `**` if not."""
    result: Value
    function: Region | None = None
    folder: str | None = None

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2]

    def argument(self, position: int | None, *keywords: str) -> Value | None:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[keyword] for keyword in keywords if keyword in self.keywords), None)


class Guard(NamedTuple):
    test: Value
    when: bool


class Region(Step):
    """Steps that run in turn, if all `guards` hold. `region` is the one around it; the root's is itself."""

    inner: Context
    """The context of the steps in it."""
    guards: tuple[Guard, ...] = ()
    branch: Branch | None = None
    leaves: Effect | None = None
    """The exit, raise, return, break or continue that ends every way through it."""
    name = ""
    subject: Value | None = None
    called = True
    """False for a function with no caller in sight."""
    decorators: tuple[str, ...] = ()
    """The last name of each of a Python function's."""
    docstring = ""
    parameters: Mapping[str, Value] = {}
    """What a Python function's start with: an argument of its call, or else a default."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.body: list[Step] = []

    def outward(self) -> Iterator[Region]:
        """This region, then those around it."""
        region = self
        yield region
        while region.region is not region:
            region = region.region
            yield region

    def is_in_called_code(self) -> bool:
        return all(region.called for region in self.outward())

    def nearest(self, *scopes: Scope) -> Region | None:
        region = self
        while region.scope not in scopes:
            if region.region is region:
                return None
            region = region.region
        return region

    def holds(self, placed: Placed) -> bool:
        region = placed.region
        while region.order > self.order:
            region = region.region
        return region is self

    def effects(self) -> Iterator[Effect]:
        return effects_in(self.body)


class Branch(Step):
    """Exactly one of `arms` runs. `name` is if, case, &&, ||, try, for, while, job or step."""

    waits_for: frozenset[Branch] | None = None
    """For a job, those that end before it starts. Other jobs run beside it, whatever their order in the graph."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.arms: list[Region] = []


class Loop(Branch):
    """`arms[0]` is the body. A loop `over` something has a second, empty arm for when that has no items."""

    over: Value | None = None
    item: Value | None = None


def effects_in(steps: list[Step]) -> Iterator[Effect]:
    """Every effect among `steps`, at any depth, in order."""
    pending = steps[::-1]
    while pending:
        step = pending.pop()
        if isinstance(step, Effect):
            yield step
        elif isinstance(step, Region):
            pending.extend(reversed(step.body))
        elif isinstance(step, Branch):
            pending.extend(reversed(step.arms))


class Comment:
    """A comment, without its `#`, or a docstring. `locate` gives its span and that of the statement it speaks of.

    That statement is the one it stands beside, else the next one; for a docstring, the function.
    """

    def __init__(self, text: str, locate: Locator, is_docstring: bool, span: Span | None = None) -> None:
        """`span` is given where it is much quicker to find than the statement."""
        self.text = text
        self._span = span
        self.is_docstring = is_docstring
        self._locate = locate

    @cached_property
    def _spans(self) -> tuple[Span, Span | None, Span | None]:
        return self._locate()

    @property
    def span(self) -> Span:
        return self._span or self._spans[0]

    @property
    def subject(self) -> Span | None:
        """The statement, or its header if it has a body."""
        return self._spans[1]

    @property
    def extent(self) -> Span | None:
        """The statement with its body."""
        return self._spans[2]


class Locator(Protocol):
    def __call__(self) -> tuple[Span, Span | None, Span | None]: ...


class Assignment(NamedTuple):
    """An attribute or a global called `name` is given `value`, by the code in `region`."""

    name: str
    value: Value
    region: Region
    before: Value | None = None
    """What it held, if that was changed in place."""


class Flow:
    """One entry point, with what it sources, embeds and starts. Lists are in execution order.

    The run fails if an ASSERT breaks, or an EXIT has an error code, with no other process between it and `root`.
    """

    root: Region
    wiring: Wiring | None = None
    """The jobs and steps, if it is a CI file's run."""
    is_thorough = False
    """It is a whole run, traced to list its checks."""

    def __init__(self, fragment: Fragment, project: Project, knowledge: Knowledge) -> None:
        self.fragment = fragment
        """The entry point's own. For the code around a step, ask that step."""
        self.project = project
        self.knowledge = knowledge
        self.values: defaultdict[Op, list[Value]] = defaultdict(list)
        """By op, but for constants."""
        self.effects: defaultdict[Act, list[Effect]] = defaultdict(list)
        """By act, but for commands and calls."""
        self.commands: list[Command] = []
        self.calls: list[Call] = []
        self.branches: list[Branch] = []
        self.functions: list[Region] = []
        self.assignments: list[Assignment] = []
        """How data may pass between Python functions whose callers are out of sight."""
        self.pipelines: list[Pipeline] = []
        self.captures: list[Capture] = []
        self.comments: list[Comment] = []
        self.unchecked: list[Unchecked] = []
        self.not_read: list[NotRead] = []
        self.contexts: list[Context] = []
        self.unfollowed: list[Region] = []
        """Where a function of another Python module is called, and was not traced."""
        self.answers: dict[object, object] = {}
        """Kept by `once_per_flow`."""

    def owns(self, placed: Placed) -> bool:
        """It is written in the entry point's file. A fault elsewhere is found when that file is checked."""
        return placed.source.file.path == self.fragment.text.file.path

    def reports_on(self, placed: Placed) -> bool:
        """A thorough run speaks for all that it reaches."""
        return self.is_thorough or self.owns(placed)
