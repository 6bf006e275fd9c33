"""Reads an HTTP request off a command or a Python call."""

from __future__ import annotations

import re
from itertools import islice

from lintrules.frontends.http.parameters import Parameters, Spelling
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Op, Value
from lintrules.ir.options import Argument
from lintrules.ir.values import alternatives, likely_text, upstream
from lintrules.knowledge import paging
from lintrules.text import HOLE

_MAX_HINTS = 200
_FIELD_FLAGS = ("-f", "-F", "--field", "--raw-field")
_BODY_FLAGS = (
    "-d",
    "--data",
    "--data-raw",
    "--data-binary",
    "--data-urlencode",
    "--json",
    "--post-data",
    "--body-data",
)


class Request:
    """`client` is gh, glab, curl, wget or python. `url` has a HOLE for each unknown part, and no query."""

    def __init__(self, step: Effect, reply: Value, client: str, address: Value, start: int = 0) -> None:
        self.step = step
        self.reply = reply
        self.client = client
        self.address = address
        self.method = "GET"
        self.parameters = Parameters()
        spelling = Spelling(address)
        path, mark, _ = spelling.text[start:].partition("?")
        self.url = path.rstrip("/")
        if mark:
            self.parameters.add_query(spelling, start + len(path) + 1)

    @property
    def hints(self) -> str:
        """Every word near the request that may tell whose API it is."""
        words = [self.url, {"gh": "github", "glab": "gitlab"}.get(self.client, "")]
        for value in islice(upstream(self.reply, lambda one: one is self.reply or one.op is not Op.OUTPUT), _MAX_HINTS):
            words += (value.name, *value.names, *filter(None, value.keys), str(value.constant or ""))
        return " ".join(words).lower()


def read_request(step: Effect) -> Request | None:
    if isinstance(step, Call):
        return None if step.function or step.understood else _python_request(step)
    if not isinstance(step, Command) or step.function:
        return None
    if step.program in ("curl", "wget"):
        return _download(step)
    return _api_command(step) if step.program in ("gh", "glab") and step.argv[1:2] and step.argv[1] == "api" else None


def _api_command(command: Command) -> Request | None:
    options = command.options
    operands = [operand for operand in options.operands if operand.text != "api"]
    if not operands:
        return None
    address = max(operands, key=lambda operand: len(likely_text(operand.value)))
    request = Request(command, command.reply, command.program, address.value)
    request.parameters.opaque += (operand.value for operand in operands if operand is not address)
    fields = options.all(*_FIELD_FLAGS)
    for field in fields:
        spelling = Spelling(field.value)
        name, _, _ = spelling.text[field.offset :].partition("=")
        request.parameters.add(spelling.parameter(name, field.offset + len(name) + 1, len(spelling.text)))
    if options.has("--input") and command.stdin:
        request.parameters.add_body(command.stdin)
    request.method = _method(options.get("-X", "--method"), posts=bool(fields) or options.has("--input"))
    return request


def _download(command: Command) -> Request | None:
    options = command.options
    addresses = [*options.operands, *options.all("--url")]
    if not addresses:
        return None
    address = max(reversed(addresses), key=lambda one: likely_text(one.value).count("/"))
    request = Request(command, command.reply, command.program, address.value, address.offset)
    bodies = options.all(*_BODY_FLAGS)
    for body in [*bodies, *options.all("--url-query")]:
        if body.text == "@-" and command.stdin:
            request.parameters.add_body(command.stdin)
        else:
            request.parameters.add_body(body.value, body.offset)
    posts = bool(bodies) and not options.has("-G", "--get")
    request.method = _method(options.get("-X", "--request", "--method"), posts=posts)
    if command.program == "curl" and options.has("-I", "--head"):
        request.method = "HEAD"
    return request


def _method(stated: Argument | None, *, posts: bool) -> str:
    return stated.text.upper() if stated else "POST" if posts else "GET"


def _python_request(call: Call) -> Request | None:
    verb = call.method.lstrip("_")
    if verb not in ("get", "post", "put", "patch", "delete", "head", "request", "urlopen", "open"):
        return None
    address = call.argument(1 if verb == "request" else 0, "url")
    if address is None:
        return None
    built = _built_request(address)
    request = Request(call, call.result, "python", (built and built.argument(0, "url", "fullurl")) or address)
    if not built and not _is_http(call, request):
        return None
    sender = built or call
    payload = sender.argument(2 if verb == "request" else 1)
    request.parameters.add_entries([*sender.keywords.items(), *([(None, payload)] if payload else [])])
    stated = call.argument(0, "method") if verb == "request" else sender.keywords.get("method")
    if stated:
        request.method = likely_text(stated).upper()
    elif verb.endswith("open"):
        request.method = "POST" if payload or "data" in sender.keywords else "GET"
    else:
        request.method = verb.upper()
    if request.url.startswith("/") or not re.match(f"{HOLE}|\\w+://", request.url):
        request.url = f"{_base_url(call)}/{request.url.lstrip('/')}"
    return request


def _built_request(address: Value) -> Call | None:
    steps = (choice.step for choice in alternatives(address) if choice.op is Op.CALL)
    return next((step for step in steps if isinstance(step, Call) and step.method == "Request"), None)


def _is_http(call: Call, request: Request) -> bool:
    if call.name.partition(".")[0] in paging.http("libraries") or call.method == "urlopen":
        return not re.search(r"\.(headers|links|cookies|json\(\))", call.name)
    if call.method == "open" or "." not in call.name:
        return False
    if len(call.arguments) > 1 and call.method == "get":
        return False
    if re.match(f"https?://|{HOLE}?/[\\w{HOLE}]|repos/", request.url):
        return True
    if any(isinstance(user, Call) and user.method == "raise_for_status" for user in call.result.users):
        return True
    return not {"params", "headers", "timeout"}.isdisjoint(call.keywords) and any(
        isinstance(user, Value) and user.op in (Op.MAP, Op.CALL) for user in call.result.users
    )


def _base_url(call: Call) -> str:
    clients = (choice.step for choice in alternatives(call.receiver)) if call.receiver else ()
    bases = (client.keywords.get("base_url") for client in clients if isinstance(client, Call))
    return next((likely_text(base).rstrip("/") for base in bases if base), HOLE)
