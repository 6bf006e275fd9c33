"""What goes wrong if a process that Python started fails and prints nothing."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from lintrules.analysis.effects import fails, kind_of
from lintrules.analysis.setting import is_in_test
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import REPORTED, Role, Use, as_data, downstream, uses
from lintrules.flow.failures.context import function_name
from lintrules.flow.failures.launches import Launch
from lintrules.flow.failures.verdicts import fields_of, means_pass
from lintrules.flow.outcomes import NOTICED, Consequence, Outcome, consequence, notice
from lintrules.flow.statuses import is_compared_with_expected
from lintrules.frontends.python.shapes import is_none
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Placed, Scope, Value
from lintrules.ir.values import likely_text, path_key, upstream
from lintrules.knowledge.commands import ACTIONS, WORK, Kind
from lintrules.knowledge.failures import speaks_of, words_for
from lintrules.knowledge.phrases import sounds_like

_ENQUIRIES = frozenset(("--version", "--help"))
_DATA = ("dump", "download", "query")


class Harm(NamedTuple):
    """`result` completes "if it fails, ..". `is_certain` if the evidence is enough for a default finding."""

    result: str
    place: Placed
    is_certain: bool
    is_pass: bool = False


def harm_of_silence(flow: Flow, launch: Launch) -> Harm | None:
    if launch.is_muted:
        return None
    silence = Supposition({launch.stdout: "", launch.stderr: ""})
    found = consequence(flow, silence)
    if found.outcome in NOTICED or is_compared_with_expected(silence) or _heeds_errors(flow, launch):
        return None
    decided = _decided(flow, found, silence) if _follows_from_output(launch, found) else None
    harm = decided or _handed_on(launch) or _reported(launch, silence)
    if harm is None:
        return _error_text_kept(launch)
    is_doubtful = _is_minor(launch, found, silence) or _is_probe(launch, found) or _is_conversation(flow, launch)
    is_doubtful = is_doubtful or _opts_out(flow, launch)
    return harm._replace(is_certain=harm.is_certain and _can_fail(launch) and not is_doubtful)


def is_met_again(flow: Flow, launch: Launch, others: Iterable[Launch]) -> bool:
    """A later run of the same program fails for the same reason, and that is noticed."""
    if is_in_test(flow, launch.call):
        return False  # Another case gives the program other input.
    later = [one for one in others if one.call.order > launch.call.order]
    if launch.command.facts.steady and any(_is_heeded_sequel(launch, one) for one in later):
        return True
    if not later or later[0].call.node is not launch.call.node or later[0].command.title != launch.command.title:
        return False
    silence = Supposition({one: "" for each in (launch, later[0]) for one in (each.stdout, each.stderr)})
    return consequence(flow, silence).outcome is Outcome.REFUSES


def _is_heeded_sequel(launch: Launch, later: Launch) -> bool:
    """A steady command fails only where its program cannot work at all, as git outside a repository."""
    is_next = later.command.program == launch.command.program and later.call.region is launch.call.region
    return is_next and not launch.command.facts.interpreter and later.is_heeded


def _opts_out(flow: Flow, launch: Launch) -> bool:
    """The caller tells a helper `check=False`, so somebody has weighed a failure of this very command."""
    helpers = (call for call in flow.calls if call.function is not None and call.function.holds(launch.call))
    return any("check" in call.keywords and call.keywords["check"].constant is False for call in helpers)


def _is_conversation(flow: Flow, launch: Launch) -> bool:
    """A server that is kept open and sent requests has no return code yet when it answers."""
    stdin = launch.call.keywords.get("stdin")
    if launch.call.method != "Popen" or stdin is None or not stdin.name.endswith("PIPE"):
        return False
    return not any(call.method == "communicate" or call.name.endswith("stdin.close") for call in flow.calls)


def _is_probe(launch: Launch, found: Consequence) -> bool:
    """It asks what the machine offers, or picks its next step by the error message: failing is one of its answers."""
    if speaks_of("capability", function_name(launch.call)) or not _ENQUIRIES.isdisjoint(launch.command.argv):
        return True
    is_step = found.outcome in (Outcome.ACTS, Outcome.SKIPS)
    return is_step and found.value in downstream(launch.stderr, _is_not_the_process)


def _is_not_the_process(_used: Value, made: Value) -> bool:
    return made.op is not Op.RAISED and made.name != "process"


def _heeds_errors(flow: Flow, launch: Launch) -> bool:
    return len(launch.stderr.users) > 1 and notice(flow, Supposition({launch.stderr: "error"})) is not None


def _follows_from_output(launch: Launch, found: Consequence) -> bool:
    """Not merely from nothing having raised."""
    streams = (launch.stdout, launch.stderr)
    return any(found.value in downstream(stream, lambda used, made: made.op is not Op.RAISED) for stream in streams)


def _can_fail(launch: Launch) -> bool:
    return launch.command.facts.kind not in ("local", "display")


def _is_minor(launch: Launch, found: Consequence, silence: Supposition) -> bool:
    """A search that only informs its reader, or one assertion in a test that makes others."""
    effect, facts = found.effect, launch.command.facts
    if effect is None or found.outcome is not Outcome.PASSES:
        return False
    if effect.act is Act.PRINT:
        tests = (decision.branch for decision in silence.decisions)
        return facts.like == "grep" and not any(arm.leaves for branch in tests for arm in branch.arms)
    test = effect.region.nearest(Scope.FUNCTION)
    if effect.act is not Act.ASSERT or test is None or not test.name.startswith("test"):
        return False
    return facts.steady or any(one.name == "assert" and one.value not in silence.affected for one in test.effects())


def _decided(flow: Flow, found: Consequence, silence: Supposition) -> Harm | None:
    test = found.value
    if test is None or found.effect is None or _asks_only_for_a_value(test, silence):
        return None
    if found.outcome is Outcome.PASSES and not _is_earned(found.effect, silence):
        chosen_by = silence.decisions[0].test if test.op is Op.MERGE and silence.decisions else test
        # An exception that Python might have raised on the other way is nobody's check.
        is_certain = found.effect.name != "implicit" and not _announces_other_work(found.effect, silence)
        return Harm("its empty output passes this check", chosen_by, is_certain, is_pass=True)
    if found.outcome is Outcome.ACTS:
        return Harm("its empty output is acted on as if it were the answer", test, _is_grave(flow, found.effect))
    if _needs_a_match(test, silence) and not silence.truth(test):
        return None
    if found.outcome is Outcome.SKIPS:
        return Harm("its empty output reads as nothing to do", test, _is_real_work(flow, found.effect))
    if found.outcome is Outcome.ANSWERS:
        answer, name = bool(silence.truth(test)), function_name(found.effect)
        is_reassuring = answer != speaks_of("cautious", name) or (not answer and not speaks_of("pass", name))
        return Harm(f"`{name}` still answers {answer}", test, True) if is_reassuring else None
    return None


def _asks_only_for_a_value(test: Value, silence: Supposition) -> bool:
    """`output is not None` says nothing of what the output is."""
    return test.op is Op.COMPARE and is_none(test.inputs[1]) and silence.value(test.inputs[0]) == ""


def _is_earned(announcement: Effect, silence: Supposition) -> bool:
    """The output only chose which other assertion to make."""
    steps = announcement.region.body if announcement.act is Act.PRINT and announcement.region.guards else ()
    return any(isinstance(one, Effect) and one.name == "assert" and one.value not in silence.affected for one in steps)


def _announces_other_work(announcement: Effect, silence: Supposition) -> bool:
    """No refusal was avoided, and the success is that of a process started since."""
    if announcement.act is not Act.PRINT or not silence.decisions:
        return False
    branches = [decision.branch for decision in silence.decisions]
    if any(fails(effect) for branch in branches for arm in branch.arms for effect in arm.effects()):
        return False
    since = (one for one in announcement.region.effects() if branches[0].order < one.order < announcement.order)
    return any(isinstance(one, Command) and one.facts.kind in (*WORK, "change") for one in since)


def _is_grave(flow: Flow, action: Effect) -> bool:
    """Most things refuse to be created twice, but a forge takes a second issue or comment."""
    kind = kind_of(flow, action)
    return kind == "destroy" or (isinstance(action, Command) and (kind != "change" or action.facts.like == "gh"))


def _is_real_work(flow: Flow, effect: Effect) -> bool:
    """A clean-up that is left out loses nothing. The name of a call is weak evidence, unless it is that of a check."""
    kind = kind_of(flow, effect)
    return kind == "check" if isinstance(effect, Call) else kind != "destroy"


def _needs_a_match(test: Value, silence: Supposition) -> bool:
    """The test looks for something in the output, so finding nothing claims nothing."""
    searches = (one for one in upstream(test, silence.affected.__contains__) if one in silence.affected)
    return any(
        one.op is Op.COMPARE and (one.name in ("in", "matches") or any(map(_is_word, one.inputs))) for one in searches
    )


def _is_word(value: Value) -> bool:
    return isinstance(value.constant, str) and bool(value.constant)


def _handed_on(launch: Launch) -> Harm | None:
    reader = launch.reader
    if reader is None or reader.facts.needs_input or launch.command.facts.kind not in WORK:
        return None
    return Harm("the next process reads its partial output and succeeds", reader, True)


def _reported(launch: Launch, silence: Supposition) -> Harm | None:
    found = (_harm_of(use, launch, silence) for use in uses(launch.stdout, _past_the_process))
    return max(filter(None, found), key=lambda harm: harm.is_certain, default=None)


def _past_the_process(used: Value, made: Value) -> bool:
    decides = made.op is Op.MERGE
    return made.name != "process" and (decides or as_data(used, made))


def _harm_of(use: Use, launch: Launch, silence: Supposition) -> Harm | None:
    role, step, path = use
    kind, known = launch.command.facts.kind, silence.value(path[-1])
    if not isinstance(step, Effect) or not silence.reaches(step):
        return None
    if role in REPORTED and any(_is_number(value, silence, kind) for value in takewhile(_is_unwrapped, path)):
        is_logged = step.name in ("log", "alarm")
        result = "a count of its empty output is reported as the real number"
        return Harm(result, step, not is_logged or kind in ("check", "query"))
    if role in REPORTED and any(_claims_success(value, silence) for value in path):
        return Harm("its empty output is reported as a pass", step, True, is_pass=True)
    if role is Role.PUBLISHED and kind in ("query", "check"):
        is_verdict = any(isinstance(silence.value(value), bool | list) for value in path)
        return Harm("later steps are given an answer drawn from its empty output", step, is_verdict)
    if role is Role.RETURNED and known == []:
        return Harm("its empty output is returned as an empty list", step, kind in ("query", "check"))
    if role is Role.ARGUMENT and isinstance(step, Command) and known == "" and _publishes(step, path[-1]):
        return Harm(f"its empty output is published by `{step.title}`", step, True)
    if role is Role.WRITTEN and known in ("", "\n") and _overwrites(step, launch):
        return Harm("the file is overwritten with its empty output", step, kind in _DATA or not _keeps_errors(launch))
    if role is Role.WRITTEN and step.act is Act.WRITE and kind in _DATA:
        is_whole = not any(value.op in (Op.RECORD, Op.LIST) for value in path)
        return Harm("its empty or partial output is saved as the result", step, is_whole and kind != "query")
    return None


def _keeps_errors(launch: Launch) -> bool:
    """Each stream goes to a file, which is how a run is put on record, whatever becomes of it."""
    stderr = launch.call.keywords.get("stderr")
    return stderr is not None and isinstance(stderr.step, Call) and stderr.step.method == "open"


def _publishes(command: Command, value: Value) -> bool:
    flags = (flag for flag, given in zip(command.argv, command.arguments[1:], strict=False) if given is value)
    return command.facts.kind in ACTIONS and not words_for("content").isdisjoint(flags)


def _overwrites(write: Effect, launch: Launch) -> bool:
    """The output is the file's new content, and not a record of what the program had to say."""
    if write.act is not Act.WRITE or write.target is None or not _is_all_of_file(write, write.target):
        return False
    command, target = launch.command, write.target
    fed = () if command.stdin is None else (one.inputs[0] for one in upstream(command.stdin) if one.op is Op.FILE)
    if path_key(target) in map(path_key, (*command.arguments[1:], *fed)):
        return True
    if command.facts.kind in ("check", "build", "install", *ACTIONS) or command.stderr == "merged":
        return False
    is_transcript = speaks_of("transcript", " ".join((likely_text(target), *target.names)))
    return not is_transcript and write.value not in downstream(launch.stderr, _is_not_the_process)


def _is_all_of_file(write: Effect, target: Value) -> bool:
    """It replaces the file, or is the only write to one that was opened with "w"."""
    others = [one for one in target.users if isinstance(one, Effect) and one.act is Act.WRITE and one is not write]
    return write.name == "replace" or [one.name for one in others] == ["replace"]


def _claims_success(value: Value, silence: Supposition) -> bool:
    """`"FAIL" if errors else "PASS"`, or `{"passed": not errors}`."""
    if value.op is Op.MERGE:
        known = silence.value(value)
        return isinstance(known, str) and sounds_like("success", known) and not sounds_like("failure", known)
    claims = (entry for key, entry in fields_of(value).items() if means_pass(key) and entry in silence.affected)
    return any(silence.value(entry) is True for entry in claims)


def _error_text_kept(launch: Launch) -> Harm | None:
    """`getoutput` returns the error message in the output's place."""
    if launch.call.method != "getoutput" or launch.command.stderr != "merged":
        return None
    for role, step, path in uses(launch.stdout, as_data):
        is_whole = not any(value.op in (Op.COMPARE, Op.FILTER, Op.COUNT) or value.name == "process" for value in path)
        if is_whole and role in (Role.PUBLISHED, Role.WRITTEN, Role.RETURNED):
            return Harm("its error message is kept as if it were the answer", step, role is not Role.RETURNED)
    return None


def _is_unwrapped(value: Value) -> bool:
    """Once the output is one entry of a list or record, a count is of the entries and not of the output."""
    return value.op is not Op.RECORD and (value.op is not Op.LIST or value.name != "tuple")


def _is_number(value: Value, silence: Supposition, kind: Kind) -> bool:
    is_tally = value.op in (Op.COUNT, Op.LOOPED) or (value.op is Op.REDUCE and value.name == "sum")
    is_read_off = value.op is Op.MERGE and kind == "check" and any(one.name == "integer" for one in value.inputs)
    return (is_tally or is_read_off) and type(silence.value(value)) is int
