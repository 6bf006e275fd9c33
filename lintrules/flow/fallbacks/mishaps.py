"""The ways in which a measurement fails: a command's status, an error in place of a reply, an exception."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Literal, NamedTuple

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.flow.fallbacks.origins import Origin, Reach, origin_of
from lintrules.flow.fallbacks.zeros import gathers_errors
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Op, Region, Step, Value
from lintrules.knowledge import measurements

_BROKEN = Failed(2)
"""Many programs exit 1 for an answer, and code that tells that from a failure is right."""
_MAX_TRIED = 200
_MAX_ATTRIBUTES = 12
_HANDS_ON = (Op.MERGE, Op.LOOPED, Op.CARRIED, Op.STREAM, Op.FILE)
_CURL_FAILS = ("-f", "--fail", "--fail-with-body")
_CURL_SHOWS_STATUS = ("-i", "--include", "-I", "--head", "-D", "--dump-header", "-w", "--write-out", "-K", "--config")


class Mishap(NamedTuple):
    """`signals` are the values that say it failed; `data` is what it gives instead of an answer.

    A `doubtful` one may not get as far as its data, because the client may raise by itself.
    """

    kind: Literal["status", "body", "exception"]
    origin: Origin
    signals: Mapping[Value, Any]
    data: Mapping[Value, Any]
    doubtful: bool = False


def mishaps_of(step: Step) -> Iterator[Mishap]:
    if isinstance(step, Command) and (origin := origin_of(step)):
        if not _gives_http_status(step):
            yield Mishap("status", origin, {step.ok: _BROKEN}, _no_output(step))
        yield from _command_bodies(step, origin)
    elif isinstance(step, Call):
        yield from _gathered(step) if gathers_errors(step) else _response(step)
    elif isinstance(step, Branch):
        yield from _exceptions(step)


def _no_output(command: Command) -> dict[Value, Any]:
    return {value: "" for value in (command.reply, command.output) if value.op is not Op.CONSTANT}


def _command_bodies(command: Command, origin: Origin) -> Iterator[Mishap]:
    """curl succeeds on an error status, and some clients that fail still print the error where the answer belongs."""
    if command.program == "curl":
        signals = _curl_signals(command)
    elif measurements.prints_its_errors(command.title) and not command.options.has("--jq", "-q"):
        signals = {command.ok: Failed(1)}
    else:
        return
    if signals is None or not command.reply.users:
        return
    parsed = _parsed(command.reply, signals)
    body = measurements.error_body()
    data = {command.reply: json.dumps(body), **dict.fromkeys(parsed, body)}
    yield Mishap("body", origin, {**signals, **_broken_readers(parsed, {**signals, **data})}, data)
    for reader in (value.step for value in parsed):
        if isinstance(reader, Command):
            # An error page that is not JSON makes jq itself fail.
            yield Mishap("status", origin, {**signals, reader.ok: Failed(5)}, _no_output(reader))


def _broken_readers(parsed: list[Value], given: Mapping[Value, Any]) -> dict[Value, Any]:
    """jq fails when it goes through a list that the error lacks, as in `.data[]`."""
    readers = [(value, value.step) for value in parsed if isinstance(value.step, Command)]
    failed = Supposition(given)
    return {
        reader.ok: Failed(5)
        for value, reader in readers
        if any(_iterates_null(made, failed) for made in downstream(value, _within_jq))
    }


def _within_jq(used: Value, made: Value) -> bool:
    return used in made.inputs and made.language == "jq"


def _iterates_null(value: Value, failed: Supposition) -> bool:
    is_demanded = value.op is Op.ITEM and value.detail != "optional"
    return is_demanded and failed.value(value.inputs[0]) is None and failed.runs(value.region) is True


def _curl_signals(command: Command) -> dict[Value, Any] | None:
    options = command.options
    # Options that cannot be read may hold `-f`.
    if options.has(*_CURL_FAILS) or len(options.operands) > 1:
        return None
    if _gives_http_status(command):
        return {command.ok: True, command.output: "500"}
    return None if options.has(*_CURL_SHOWS_STATUS) else {command.ok: True}


def _gives_http_status(command: Command) -> bool:
    return (
        command.program == "curl" and command.options.has("-w", "--write-out") and command.output is not command.reply
    )


def _hands_on(used: Value, made: Value) -> bool:
    if made.op is Op.MAP:
        return made.name in ("captured", "line", "same", "strip")
    return used in made.inputs and (made.op in _HANDS_ON or (made.op is Op.FIELD and made.name in ("text", "content")))


def _readers(reply: Value) -> list[Value]:
    return [user for value in downstream(reply, _hands_on) for user in value.users if isinstance(user, Value)]


def _parsed(reply: Value, signals: Mapping[Value, Any]) -> list[Value]:
    """To give a value is to suppose that it is reached, so those that the signals rule out are left alone."""
    parsed = [reader for reader in _readers(reply) if reader.op is Op.MAP and reader.name == "json"]
    return list(filter(Supposition(signals).reaches, parsed)) if parsed else []


def _response(call: Call) -> Iterator[Mishap]:
    attributes = measurements.error_response()
    fields = [one for one in _readers(call.result) if one.op is Op.FIELD and one.detail == "attribute"]
    has_status = any(field.name == "status_code" for field in fields)
    if not has_status and request_of(call) is None:
        return
    signals: dict[Value, Any] = {call.result: False}
    for field in sorted(fields, key=lambda one: one.order)[:_MAX_ATTRIBUTES]:
        if field.name in attributes and Supposition(signals).reaches(field):
            signals[field] = attributes[field.name]
    data = dict.fromkeys(_parsed(call.result, signals), measurements.error_body())
    content = call.source.file.content
    may_raise = any(sign in content for sign in measurements.names("error_raisers"))
    is_known = call.name.partition(".")[0] in measurements.names("remote_libraries")
    yield Mishap("body", Origin(call, "the request", Reach.REMOTE), signals, data, may_raise or not is_known)


def _gathered(call: Call) -> Iterator[Mishap]:
    """An exception stands among the results, where `isinstance` finds it. A second such test is there to report it."""
    steps = (value.step for value in islice(downstream(call.result), _MAX_TRIED) if value.op is Op.CALL)
    tests = (step for step in steps if isinstance(step, Call) and step.name == "isinstance" and step.arguments)
    signals = {test.result: True for test in tests if test.arguments[-1].name.endswith("Exception")}
    if len(signals) == 1:
        yield Mishap("exception", Origin(call, "a gathered call", Reach.REMOTE), signals, {})


def _exceptions(branch: Branch) -> Iterator[Mishap]:
    tried, *handlers = branch.arms
    origins = (origin_of(effect) for effect in islice(tried.effects(), _MAX_TRIED))
    origin = min(filter(None, origins), key=lambda one: one.reach.value, default=None)
    for handler in handlers:
        if origin is not None and _catches_failure(handler, origin):
            yield Mishap("exception", origin, {handler.guards[0].test: True}, {})


def _catches_failure(handler: Region, origin: Origin) -> bool:
    """A handler that may raise again picks what it puts up with.

    Around a program, FileNotFoundError says that it is not installed, and not that it found nothing.
    """
    if any(effect.act is Act.RAISE for effect in handler.effects()):
        return False
    caught = [name or "" for name in handler.guards[0].test.keys]
    if "FileNotFoundError" in caught and isinstance(origin.step, Command):
        return True
    return not caught or not all(measurements.means_absence(name) for name in caught)
