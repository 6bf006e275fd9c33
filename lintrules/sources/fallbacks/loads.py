"""Reads of a file or a record that may fail while the code goes on."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal

from lintrules.analysis.effects import MAX_EFFECTS
from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Unread
from lintrules.analysis.origins import entry_of
from lintrules.analysis.stores import is_temporary, key_of
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.analysis.write_backs import writes_over
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE, Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Op, Placed, Region, Scope, Value
from lintrules.ir.steps import name_of
from lintrules.ir.values import likely_text, plain, upstream
from lintrules.knowledge.measurements import catches_bad_data, mentions, names
from lintrules.knowledge.phrases import words_in
from lintrules.sources.commands import first_traces, no_output
from lintrules.sources.fallbacks.zeros import zero_of
from lintrules.text import HOLE
from lintrules.tuples import NamedTuple

_MAX_BEHIND = 40
_MAX_READS = 4
_CARRIES_TEXT = (Op.MAP, Op.ITEM, Op.MERGE, Op.FALLBACK, Op.STREAM, Op.FILTER, Op.FIELD, Op.CUT)

Cause = Literal["parse", "read", "access", "type", "part"]
"""`read` is any failure to get the text, and `access` only one of the system or the network."""


class Load(NamedTuple):
    """`place` is where the failure is set aside. `cause` says what goes wrong."""

    unread: Unread
    place: Placed
    cause: Cause


def replaced_loads(flow: Flow) -> Iterator[Load]:
    """Those of which something replaces the file or record, or a caller may."""
    loads = sorted(_loads(flow), key=lambda one: not _is_replaced_in_its_entry(flow, one.unread))
    return first_traces(loads, lambda one: (one.place.node, one.unread.path and key_of(one.unread.path)))


def _is_replaced_in_its_entry(flow: Flow, unread: Unread) -> bool:
    """Of the many calls of a loader, those that go on to a write say most."""
    return any(entry_of(one.effect) is entry_of(unread.read) for one in writes_over(flow, unread))


def _loads(flow: Flow) -> Iterator[Load]:
    tries = (one for one in flow.branches if one.name == "try" and one.language == "python" and flow.owns(one))
    for branch in first_traces(tries, _entry_and_node):
        yield from _in_try(flow, branch)
    tests = (one for one in flow.calls if one.name == "isinstance" and flow.owns(one))
    for test in first_traces(tests, _entry_and_node):
        yield from _of_another_type(flow, test)
    for command in first_traces(filter(flow.owns, flow.commands), _entry_and_node):
        yield from _by_command(flow, command)


def _entry_and_node(placed: Placed) -> object:
    return entry_of(placed), placed.node


def _in_try(flow: Flow, branch: Branch) -> Iterator[Load]:
    from lintrules.sources.fallbacks.failures import catches_failure

    tried, *handlers = branch.arms
    calls = [one for one in islice(tried.effects(), MAX_EFFECTS) if isinstance(one, Call) and not one.function]
    calls = [one for one in calls if not _is_caught_within(one, tried)]
    reads: dict[tuple[Value, Value | None], Unread] = {}
    for call in calls:
        for unread in _reads(call, tried):
            reads.setdefault((unread.answer, unread.path), unread)
    is_parsed = any(map(_parses, calls))
    at_risk = (one for one in reads.values() if writes_over(flow, one) or _is_for_any_file(one))
    for unread in islice(at_risk, _MAX_READS):
        is_open = True
        for handler in handlers:
            takes_bad_data = is_open and catches_bad_data(_caught(handler))
            is_open = is_open and not takes_bad_data
            is_own_error = tried.holds(unread.answer) or takes_bad_data
            if is_own_error and (catches_failure(handler, unread.read) or (unread.is_partial and _goes_on(handler))):
                failed = unread._replace(signs={handler.guards[0].test: True})
                cause: Cause = ("parse" if is_parsed else "read") if takes_bad_data else "access"
                yield Load(failed, _stand_in(handler), "part" if failed.is_partial else cause)


def _is_for_any_file(unread: Unread) -> bool:
    """It is a helper that is given the path, so what callers do with the file is for them to show."""
    function = unread.read.region.nearest(Scope.FUNCTION)
    if unread.path is None or function is None or function.called:
        return False
    behind = upstream(unread.path, lambda one: one.op in (Op.MAP, Op.TEXT) and len(one.inputs) == 1)
    return any(one.detail == "parameter" for one in behind)


def _is_caught_within(call: Call, tried: Region) -> bool:
    """A `try` further in takes its failure first."""
    inner = (one.branch for one in call.region.outward() if one.scope is Scope.TRY and one.order > tried.order)
    handlers = (arm for branch in inner if branch for arm in branch.arms[1:])
    return any(catches_bad_data(_caught(one)) and not (one.leaves and one.leaves.act is Act.RAISE) for one in handlers)


def _caught(handler: Region) -> list[str]:
    return [name or "" for name in handler.guards[0].test.keys]


def _goes_on(handler: Region) -> bool:
    return handler.leaves is None or handler.leaves.act is Act.CONTINUE


def _parses(call: Call) -> bool:
    is_json = call.result.op is Op.MAP and call.result.name in ("json", "integer")
    return is_json or (not call.understood and mentions("decodings", call.method))


def _reads(call: Call, tried: Region) -> Iterator[Unread]:
    """It opens a file, parses what was read from one, or asks a client for a record."""
    result = call.result
    if result.op is Op.FILE:
        if _is_from_outside(result):
            yield Unread(call, result, result.inputs[0])
        return
    if _parses(call):
        for given in (*call.arguments[:1], *call.keywords.values())[:1]:
            behind = list(islice(upstream(given, lambda one: one.op in _CARRIES_TEXT), _MAX_BEHIND))
            is_partial = any(one.op is Op.ITEM and not tried.holds(one) for one in behind)
            within_item = takewhile(lambda one: one.op is not Op.ITEM or tried.holds(one), behind)
            is_one_field = any(one.op is Op.FIELD and not tried.holds(one) and not one.detail for one in within_item)
            for one in () if is_one_field else behind:
                if one.op is Op.FILE and _is_from_outside(one):
                    yield Unread(call, one, one.inputs[0], is_partial=is_partial)
                elif one.op is Op.CALL and isinstance(one.step, Call) and _asks(one.step):
                    yield Unread(one.step, one, is_partial=is_partial)
    verb = words_in(call.method)[:1]
    if call.arguments and not names("parsers").isdisjoint(verb) and (not call.understood or call.method == "read"):
        yield Unread(call, result, call.arguments[0])
    if _asks(call):
        yield Unread(call, result)


def _asks(call: Call) -> bool:
    if call.result.step is not call or call.result.op not in (Op.CALL, Op.FIELD):
        return False
    return request_of(call) is not None or (call.receiver is not None and mentions("fetchings", call.method))


def _is_from_outside(file: Value) -> bool:
    """It is not sure to hold what this code has just put there."""
    return len(file.inputs) == 1 or file.inputs[1].op in (Op.MERGE, Op.LOOPED) or file.inputs[1].region.guards != ()


def _stand_in(arm: Region) -> Placed:
    """The empty value that the arm gives, else the arm."""
    returned = (one.value for one in arm.body if isinstance(one, Effect) and one.act is Act.RETURN)
    merges = (user for guard in arm.guards for user in guard.test.users if isinstance(user, Value))
    chosen = (used for merge in merges for way, used in zip(merge.arms, merge.inputs, strict=False) if way is arm)
    zeros = (one for one in (*returned, *chosen) if one and one.region is arm and zero_of(one) is not UNSURE)
    return next(zeros, arm)


def _of_another_type(flow: Flow, test: Call) -> Iterator[Load]:
    """`data if isinstance(data, dict) else {}`."""
    tested = (
        one for given in test.arguments[:1] for one in upstream(given, lambda one: one.op in (Op.MERGE, Op.FALLBACK))
    )
    for parsed in (one for one in tested if (one.op, one.name) == (Op.MAP, "json")):
        file = next((one for one in upstream(parsed, lambda one: one.op is Op.MAP) if one.op is Op.FILE), None)
        if file is not None and isinstance(parsed.step, Call) and _is_from_outside(file):
            unread = Unread(parsed.step, file, file.inputs[0], {test.result: False})
            if writes_over(flow, unread) and not _is_kept(test.arguments[0], Supposition(unread.signs)):
                yield Load(unread, test, "type")


def _is_kept(data: Value, failed: Supposition) -> bool:
    """It is handed on as it is, as by the last case of a function that walks a document."""
    merges = (one for one in data.users if isinstance(one, Value) and one.op is Op.MERGE and one in failed.affected)
    return any(
        used is data
        and failed.runs(arm, merge.region) is not False
        and arm.leaves is not None
        and failed.reaches(arm.leaves)
        for merge in merges
        for arm, used in zip(merge.arms, merge.inputs, strict=True)
    )


def _by_command(flow: Flow, command: Command) -> Iterator[Load]:
    if command.function or command.ok.op is Op.CONSTANT or command.facts.like == "grep":
        return
    signs = {command.ok: Failed(2), **no_output(command)}
    is_a_parser = command.program in names("parsing_programs")
    reads = []
    if command.understood and (is_a_parser or (command.output.name == "same" and _is_excused(command))):
        behind = islice(upstream(command.output, lambda one: _is_input_of(command, one)), MAX_EFFECTS)
        files = (one for one in behind if one.op is Op.FILE and _is_from_outside(one))
        reads = [Unread(command, one, one.inputs[0], signs) for one in files if is_a_parser or one.step is command]
    elif is_a_parser and not command.options.has("-i", "--inplace", "--in-place"):
        reads = [Unread(command, command.reply, one.value, signs) for one in command.options.operands[-1:]]
    elif command.facts.kind in ("query", "download") and command.reply.users:
        reads = [Unread(command, command.reply, None, signs)]
    for unread in islice((one for one in reads if writes_over(flow, one)), _MAX_READS):
        yield Load(unread, _excuse(command) or command, "parse" if is_a_parser else "read")


def _is_input_of(command: Command, value: Value) -> bool:
    """What another parser has printed is well formed."""
    return value.op not in (Op.FILE, Op.OUTPUT) and (value.name != "jq" or value.step is command)


def _is_excused(command: Command) -> bool:
    return command.stderr == "hidden" or _excuse(command) is not None


def _excuse(command: Command) -> Region | None:
    """The right side of its `||`."""
    tests = (one for one in command.ok.users if isinstance(one, Branch) and one.name == "||")
    return next((one.arms[0] for one in tests), None)


def likelihood_of_loss(load: Load) -> Likelihood | None:
    """Names say whose data it is. None if nothing is lost with it."""
    unread = load.unread
    read, called = unread.read, list(_names_of(unread))
    folders = likely_text(unread.path).split("/")[:-1] if unread.path else ()
    if (
        mentions("caches", *called, *folders)
        or mentions("tallies", *called[1:])
        or (unread.path and is_temporary(unread.path))
    ):
        return None
    is_seldom = load.cause in ("part", "type") or (load.cause == "access" and unread.path is not None)
    is_on_a_runner = unread.path is not None and read.context.job is not None  # The file is the job's own copy.
    is_unforeseen = unread.path is not None and isinstance(read, Command) and not _is_excused(read)
    if (
        is_seldom
        or is_on_a_runner
        or is_unforeseen
        or (isinstance(read, Command) and unread.path is None and read.facts.steady)
    ):
        return Likelihood.LOCAL
    is_named = unread.path is not None and HOLE not in likely_text(unread.path).rpartition("/")[2]
    if not is_named and unread.path is not None:
        called += _names_of_content(unread)
    is_the_programs = mentions("bookkeeping", *called) or (is_named and not mentions("records", *called))
    if is_the_programs and not mentions("belongings", *called):
        return Likelihood.BOOKKEEPING
    return Likelihood.QUERY if unread.path is None else Likelihood.UNREADABLE


def _names_of_content(unread: Unread) -> Iterator[str]:
    """The module that reads it, and the variables that it is put in."""
    yield unread.read.source.file.path.rpartition("/")[2]
    for value in islice(downstream(unread.answer, lambda _, made: made.op in (Op.MAP, Op.MERGE)), _MAX_BEHIND):
        if value.source is unread.read.source:
            yield from value.names


def _names_of(unread: Unread) -> Iterator[str]:
    """What the file or the record is called, and the function that loads it."""
    read = unread.read
    function = read.region.nearest(Scope.FUNCTION)
    yield f"{function.name if function else ''} {name_of(read)}"
    given = [unread.path] if unread.path else read.arguments if isinstance(read, Call | Command) else ()
    for value in given:
        yield likely_text(value).rpartition("/")[2]
        yield from (*value.names, plain(value).name)
