"""The ways in which a measurement fails: by its status, with an error in place of a reply, or by an exception."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Literal

from lintrules.analysis.effects import MAX_EFFECTS
from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Through, downstream
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Op, Region, Step, Value
from lintrules.ir.steps import name_of
from lintrules.knowledge import measurements
from lintrules.knowledge.phrases import words_in
from lintrules.sources.commands import no_output
from lintrules.sources.fallbacks.measurements import likelihood_of
from lintrules.tuples import NamedTuple

_BROKEN = Failed(2)
"""Many programs exit 1 for an answer, and code that tells that from a failure is right."""
_JQ_ERROR = Failed(5)
_MAX_SOURCES = 3
"""How many of the things in one `try` are supposed to raise, the likeliest first."""
_IN_A_TRY = {Likelihood.QUERY: Likelihood.CAUGHT, Likelihood.UNKNOWN: Likelihood.FORESEEN}
_HANDS_ON = (Op.MERGE, Op.LOOPED, Op.CARRIED, Op.STREAM, Op.FILE)
_CURL_FAILS = ("-f", "--fail", "--fail-with-body")
_CURL_SHOWS_STATUS = ("-i", "--include", "-I", "--head", "-D", "--dump-header", "-w", "--write-out", "-K", "--config")


class Failure(NamedTuple):
    """`signs` are the values that say that `step` failed; `data` is what it gives instead of an answer."""

    kind: Literal["status", "reply", "exception"]
    step: Effect
    likelihood: Likelihood
    signs: Mapping[Value, Any]
    data: Mapping[Value, Any] = {}
    assumes: str = ""


def failures_of(step: Step) -> Iterator[Failure]:
    if isinstance(step, Command) and (likelihood := likelihood_of(step)):
        if not _prints_http_status(step):
            yield Failure("status", step, likelihood, {step.ok: _BROKEN}, no_output(step))
        yield from _error_replies(step, likelihood)
    elif isinstance(step, Call):
        yield from _gathered(step) if gathers_errors(step) else _error_response(step)
    elif isinstance(step, Branch):
        yield from _exceptions(step)


def shows_http_status(command: Command) -> bool:
    return command.options.has(*_CURL_SHOWS_STATUS)


def accepts_error_status(command: Command) -> bool:
    """curl without `-f`. Options that cannot be read may hold it."""
    return command.facts.like == "curl" and not command.options.has(*_CURL_FAILS) and len(command.options.operands) < 2


def gathers_errors(call: Call) -> bool:
    given = call.keywords.get("return_exceptions")
    return given is not None and given.constant is True and call.name == "asyncio.gather"


def tests_for_exceptions(gather: Call) -> list[Value]:
    calls = (value.step for value in downstream(gather.result) if value.op is Op.CALL)
    tests = (call for call in calls if isinstance(call, Call) and call.name == "isinstance" and call.arguments)
    return [test.result for test in tests if test.arguments[-1].name.endswith("Exception")]


def _prints_http_status(command: Command) -> bool:
    is_curl = command.facts.like == "curl"
    return is_curl and command.options.has("-w", "--write-out") and command.output is not command.reply


def _error_replies(command: Command, likelihood: Likelihood) -> Iterator[Failure]:
    """curl succeeds on an error status, and some clients that fail still print the error where the answer belongs."""
    signs: dict[Value, Any]
    if accepts_error_status(command) and _prints_http_status(command):
        signs = {command.ok: True, command.output: "500"}
    elif accepts_error_status(command) and not shows_http_status(command):
        signs = {command.ok: True}
    elif measurements.prints_its_errors(command.title) and not command.options.has("--jq", "-q"):
        signs = {command.ok: Failed(1)}
    else:
        return
    parsed = _parsed(command.reply, signs)
    body = measurements.error_body()
    data = {command.reply: json.dumps(body), **dict.fromkeys(parsed, body)}
    readers = {value: value.step for value in parsed if isinstance(value.step, Command)}
    failed = Supposition({**signs, **data})
    broken = {reader.ok: _JQ_ERROR for value, reader in readers.items() if _iterates_null(value, failed)}
    yield Failure("reply", command, likelihood, {**signs, **broken}, data)
    for reader in readers.values():  # An error page that is not JSON makes jq itself fail.
        yield Failure("status", command, likelihood, {**signs, reader.ok: _JQ_ERROR}, no_output(reader))


def _iterates_null(parsed: Value, failed: Supposition) -> bool:
    """jq fails when it goes through a list that the error lacks, as in `.data[]`."""
    within = downstream(parsed, lambda used, made: used in made.inputs and made.language == "jq")
    items = (value for value in within if value.op is Op.ITEM and value.detail != "optional")
    return any(failed.value(item.inputs[0]) is None and failed.runs(item.region) is True for item in items)


def _hands_on(used: Value, made: Value) -> bool:
    if made.op is Op.MAP:
        return made.name in ("captured", "line", "same", "strip")
    return used in made.inputs and (made.op in _HANDS_ON or (made.op is Op.FIELD and made.name in ("text", "content")))


def _readers(reply: Value, through: Through = _hands_on) -> list[Value]:
    return [user for value in downstream(reply, through) for user in value.users if isinstance(user, Value)]


def _parsed(reply: Value, signs: Mapping[Value, Any]) -> list[Value]:
    """To give a value is to suppose that it is reached, so those that the signs rule out are left alone."""
    failed = Supposition(signs)

    def still_hands_on(used: Value, made: Value) -> bool:
        arms = (arm for arm, one in zip(made.arms, made.inputs, strict=False) if one is used)
        is_replaced = made.op is Op.MERGE and all(failed.runs(arm, made.region) is False for arm in arms)
        return _hands_on(used, made) and not is_replaced

    readers = _readers(reply, still_hands_on)
    return [one for one in readers if one.op is Op.MAP and one.name == "json" and failed.reaches(one)]


def _error_response(call: Call) -> Iterator[Failure]:
    attributes = measurements.error_response()
    fields = [one for one in _readers(call.result) if one.op is Op.FIELD and one.detail == "attribute"]
    reads_status = any(field.name in attributes for field in fields)
    if request_of(call) is None and not any(field.name == "status_code" for field in fields):
        return
    if _raises_by_itself(call):
        return
    signs: dict[Value, Any] = {call.result: False}
    for field in sorted((one for one in fields if one.name in attributes), key=lambda one: one.order):
        if Supposition(signs).reaches(field):
            signs[field] = attributes[field.name]
    data = dict.fromkeys(_parsed(call.result, signs), measurements.error_body())
    is_known = reads_status or call.name.partition(".")[0] in measurements.names("remote_libraries")
    assumes = "" if is_known else "the client does not raise on an error status"
    yield Failure("reply", call, Likelihood.QUERY, signs, data, assumes)


def _raises_by_itself(request: Call) -> bool:
    """`urlopen` does, and so does a client that is set up to check every status, here or where it is made."""
    from lintrules.knowledge import paging
    from lintrules.sources.pages.page import code_of

    places = (request, request.receiver or request)
    return request.name.endswith("urlopen") or any(paging.says("checks-every-status", code_of(one)) for one in places)


def _gathered(call: Call) -> Iterator[Failure]:
    """An exception stands among the results, where `isinstance` finds it. A second such test is there to report it."""
    tests = tests_for_exceptions(call)
    if len(tests) == 1:
        yield Failure("exception", call, Likelihood.QUERY, {tests[0]: True})


def _exceptions(branch: Branch) -> Iterator[Failure]:
    tried, *handlers = branch.arms
    rated = [(one, effect) for effect in islice(tried.effects(), MAX_EFFECTS) if (one := likelihood_of(effect))]
    for likelihood, step in sorted(rated, key=lambda pair: pair[0].value)[:_MAX_SOURCES]:
        for handler in (one for one in handlers if catches_failure(one, step)):
            yield Failure("exception", step, _IN_A_TRY.get(likelihood, likelihood), {handler.guards[0].test: True})


def _never_returns(effect: Effect) -> bool:
    is_opaque = isinstance(effect, Call) and not effect.understood
    return is_opaque and not measurements.names("stoppers").isdisjoint(words_in(name_of(effect))[:1])


def catches_failure(handler: Region, step: Effect) -> bool:
    """A handler that may raise again picks what it puts up with.

    Around a program, FileNotFoundError says that it is not installed, and not that it found nothing.
    """
    if any(effect.act is Act.RAISE or _never_returns(effect) for effect in handler.effects()):
        return False
    caught = [name or "" for name in handler.guards[0].test.keys]
    if "FileNotFoundError" in caught and isinstance(step, Command):
        return True
    return not caught or not all(map(measurements.means_absence, caught))
