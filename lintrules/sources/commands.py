"""How a command can fail, and how likely that is, by its row in the table and by what its output is used for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from lintrules.analysis.callees import may_fail
from lintrules.analysis.dominance import names_a_revision
from lintrules.analysis.effects import runs_its_input
from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Fails, Gives, Source
from lintrules.analysis.refusal import refusal_without
from lintrules.analysis.statuses import captured_commands, is_tested
from lintrules.analysis.uses import Role, as_data, downstream, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, Failed
from lintrules.ir.graph import Flow, Op, Placed, Scope, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import ACTIONS, WORK
from lintrules.knowledge.phrases import sounds_like
from lintrules.sources.traits import is_known_to

PROCESS_SIGNS = (
    r"subprocess(?:\.(?:run|call|Popen|check_\w+|get\w*output)(?![\w'\"])|_(?:exec|shell)\(| as | import |[\"']\)\.)",
    *(r"os(?:\.system|\.popen| import [^\n]*(?:system|popen))", r"nox(?:(?<=import nox)|(?<=from nox)|\.session)"),
)

Traced = TypeVar("Traced")
_TRACES_JUDGED = 4
LOGGING_WORK = ("check", "build", "install", "migrate", "deploy")
"""Work that says how it went by its status alone: it prints something either way."""
_MAKES_ITS_OUTPUT = ("dump", "download")
"""Work whose product is what it prints."""


def can_fail(command: Command) -> bool:
    if command.callee is not None and not may_fail(command.callee):
        return False
    if command.fragment.role == "typed" and command.facts.kind in WORK and is_known_to("serves", command):
        return False  # It is stopped once it has been looked at, so it has no status to lose.
    kinds = (*WORK, *ACTIONS, "query", "unknown") if command.callee else (*WORK, "query", "unknown")
    return not command.understood and not command.facts.asserts and command.facts.kind in kinds


def is_script(command: Command) -> bool:
    """A script of the project's, whose purpose is only guessed from its name."""
    return command.facts.kind == "script" or command.facts.interpreter or "/" in command.argv[0]


def first_traces(placed: Iterable[Traced], node: Callable[[Traced], object]) -> Iterator[Traced]:
    """A function is traced for each call. Its first few traces are enough to judge a line of it."""
    seen: Counter[object] = Counter()
    for one in placed:
        seen[node(one)] += 1
        if seen[node(one)] <= _TRACES_JUDGED:
            yield one


def failure_of(flow: Flow, command: Command) -> tuple[Source, Fails | Gives]:
    """Work fails and may print anything. A command that is asked a question fails and gives no answer."""
    failed = {command.ok: Failed(1)}
    if command.facts.kind == "query" or is_asked(flow, command):
        return Source(command, likelihood_of_no_answer(command)), Gives(no_answer(command), failed)
    is_awaited = command.facts.kind == "check" and command.fragment.role != "typed"
    if command.background and not is_awaited and not waits_after(flow, command):  # Mostly a server.
        return Source(command, Likelihood.ROUTINE), Fails({**failed, command.reply: UNSURE})
    readers = list(_given_to(command.output))
    if command.facts.kind == "download" and any(map(runs_its_input, readers)):
        return Source(command, Likelihood.INSTALLER), Fails({**failed, command.reply: ""})
    is_product = command.facts.kind in _MAKES_ITS_OUTPUT or any(_takes_a_product(one, command) for one in readers)
    if (is_product or is_known_to("prints_only_on_success", command)) and command.stderr != "merged":
        return Source(command, likelihood_of_work(command)), Fails({**failed, command.reply: ""})
    logs = {grep.ok: True for grep in _searches_of(command) if _lets_errors_through(grep)}
    return Source(command, likelihood_of_work(command)), Fails({**failed, command.reply: UNSURE, **logs})


def reliance_on(flow: Flow, source: Source, scenario: Fails | Gives) -> str:
    """What must be assumed where CI is not seen to run a script of unknown purpose, or work that is only looked at."""
    work = source.place
    is_work = isinstance(scenario, Fails) and source.likelihood is Likelihood.WORK
    if not is_work or not isinstance(work, Command) or work.launcher:
        return ""
    if work.facts.kind != "script" and not _is_only_looked_at(work):
        return ""
    from lintrules.sources.checks.purposes import RELIED_ON, is_run_by_hand

    return RELIED_ON * is_run_by_hand(flow, work)


def _is_only_looked_at(work: Command) -> bool:
    """What it fetches or packs goes through text tools to the terminal, or to nowhere."""
    is_light = work.facts.kind == "download" or (work.facts.kind == "dump" and work.facts.steady)
    if not is_light or work.stderr == "merged" or work.pipeline is None:
        return False
    readers = [stage.command for stage in work.pipeline.stages[1:]]
    if not all(one and one.facts.kind == "text" and one.facts.like not in ("tee", "compress") for one in readers):
        return False
    return all(use.role is Role.PRINTED for one in readers[-1:] if one for use in uses(one.output))


def waits_after(flow: Flow, job: Placed) -> list[Command]:
    """The later `wait`s in the same script or step."""
    return [wait for wait in _waits(flow) if wait.order > job.order and wait.context is job.context]


@once_per_flow
def _waits(flow: Flow) -> list[Command]:
    return [command for command in flow.commands if command.facts.like == "wait"]


def likelihood_of_work(command: Command) -> Likelihood:
    if (command.facts.kind not in WORK and command.callee is None) or command.facts.guessed:
        return Likelihood.UNKNOWN
    if is_known_to("only_filters", command):
        return Likelihood.LOCAL
    checker = command.facts.checker
    if (
        checker
        and checker.role == "judge"
        and command.facts.kind == "check"
        and checker.verdict(command.argv[1:]) != "fails"
    ):
        return Likelihood.UNKNOWN  # Only a settings file could make it more than a report.
    return Likelihood.CHECK if command.facts.kind == "check" else Likelihood.WORK


def likelihood_of_no_answer(command: Command, *, has_fallback: bool = False) -> Likelihood:
    """Errors that are hidden to make way for a fallback are the very failure, and no sign of a probe."""
    facts = command.facts
    if facts.kind == "unknown" or facts.guessed:
        return Likelihood.UNKNOWN
    if facts.revisions:
        is_local = not names_a_revision(command)
    else:
        is_local = facts.steady or facts.kind not in ("query", "download", "dump", "script", "check")
        is_local = is_local or runs_its_input(command)
    if is_local:
        return Likelihood.LOCAL
    if facts.kind == "script" and not has_fallback:
        return Likelihood.SCRIPT
    return Likelihood.PROBE if command.stderr == "hidden" and not has_fallback else Likelihood.QUERY


def is_asked(flow: Flow, command: Command) -> bool:
    """It is run for its answer: the output is counted, parsed, searched or kept, and not only logged or run."""
    logs = {grep.reply for grep in _searches_of(command) if _lets_errors_through(grep)}
    is_log = command.facts.kind in LOGGING_WORK
    if _is_logged(command) and command not in captured_commands(flow):
        return False
    from lintrules.analysis.outputs import as_content, is_count

    for value in downstream(command.reply, as_content):
        is_log_end = value in logs or (value.op is Op.CUT and value.name == "tail" and command.facts.kind == "script")
        is_glance = not is_log and not is_log_end and value.op in (Op.CUT, Op.FILTER)
        if is_count(value) or is_glance or (value.op is Op.MAP and value.name in ("jq", "json")):
            return True
    if is_log and command.stderr == "merged":
        return False
    if any(use.role is Role.SWEEP for use in uses(command.reply, as_data)) and not is_log:
        return True
    if any(grep.reply not in logs for grep in _searches_of(command)):
        return True
    if command not in captured_commands(flow) or any(map(runs_its_input, _given_to(command.output))):
        return False
    return any(use.role is not Role.PRINTED for use in uses(command.reply)) or not is_log


def _takes_a_product(reader: Command, writer: Command) -> bool:
    """A program other than a text tool is piped what the writer makes, and no log."""
    is_piped = reader.pipeline is not None and reader.pipeline is writer.pipeline
    return reader.facts.needs_input or (is_piped and reader.facts.kind != "text" and writer.facts.kind != "check")


def _is_logged(command: Command) -> bool:
    readers = [stage.command for stage in command.pipeline.stages] if command.pipeline else []
    last = readers[-1] if readers[-2:-1] == [command] else None
    return last is not None and last.facts.like == "tee" and command.facts.kind != "download"


def _given_to(output: Value) -> Iterator[Command]:
    from lintrules.analysis.outputs import as_content

    return (use.step for use in uses(output, as_content) if isinstance(use.step, Command))


def _searches_of(command: Command) -> Iterator[Command]:
    stages = command.pipeline.stages if command.pipeline else ()
    readers = (stage.command for stage in stages if stage.command and stage.command.order > command.order)
    return (reader for reader in readers if reader.facts.like == "grep")


def _lets_errors_through(grep: Command) -> bool:
    """Failing work prints plenty, so a search that drops noise or shows errors finds a line."""
    if is_tested(grep.ok, "if", "while", "&&"):
        return False
    return grep.reply.detail == "inverted" or (seeks_errors(grep) and not _demands_an_error(grep))


def _demands_an_error(grep: Command) -> bool:
    """The run fails unless this one message is printed, so the work is meant to fail."""
    patterns = grep.reply.inputs[1:]
    is_one = len(patterns) == 1 and "|" not in text_of(patterns[0])
    return is_one and grep.fragment.role != "typed" and refusal_without(grep.ok) is not None


def seeks_errors(command: Command) -> bool:
    if command.facts.like != "grep" or command.reply.detail == "inverted":
        return False
    return any(sounds_like("failure", text_of(pattern)) for pattern in command.reply.inputs[1:])


def no_answer(command: Command) -> dict[Value, Any]:
    """With `2>&1` the error takes the answer's place. A search for something else still finds nothing in it."""
    if command.stderr != "merged":
        return {command.reply: ""}
    others = (grep.reply for grep in _searches_of(command) if not grep.reply.detail and not seeks_errors(grep))
    return {command.reply: UNSURE, **dict.fromkeys(others, "")}


def no_output(command: Command) -> dict[Value, Any]:
    given = no_answer(command)
    given.setdefault(command.output, given[command.reply])
    return {value: known for value, known in given.items() if value.op is not Op.CONSTANT}


def or_stop(placed: Placed) -> str:
    """What to write after a command so that its failure counts. In a library, `exit` would end the caller."""
    is_in_library = placed.fragment.role == "library" and placed.region.nearest(Scope.FUNCTION) is not None
    return "|| return" if is_in_library else "|| exit"
