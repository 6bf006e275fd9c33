"""What each kind of argument may hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields

from lintrules.frontends.markdown.refusal import Refusal
from lintrules.frontends.markdown.words import Word
from lintrules.knowledge.allowlist import Kind, Program, refused_jq_names
from lintrules.syntax import jq
from lintrules.syntax.jq import nodes
from lintrules.tuples import NamedTuple

_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
# Nothing but a port may follow the host, so no user name or backslash can make curl read another host than we do.
_LOOPBACK_URL = rf"(?:https?://)?(?:localhost|127(?:\.{_OCTET}){{3}}|\[::1\])(?::[0-9]{{1,5}})?(?:[/?#][!-~]*)?"


class Argument(NamedTuple):
    kind: Kind
    word: Word

    @property
    def is_standard_input(self) -> bool:
        return self.kind == "file" and self.word.value == "-"

    @property
    def is_path(self) -> bool:
        """`-` counts too: `jq --rawfile` opens a file of that name."""
        return self.kind in ("file", "name", "probe", "revision")


def check_value(argument: Argument, program: Program) -> None:
    """Raises Refusal."""
    word = argument.word
    match argument.kind:
        case "jq":
            _check_jq(word, refused_jq_names(program))
        case "url" if not re.fullmatch(_LOOPBACK_URL, word.value, re.ASCII | re.IGNORECASE):
            repair = "ask localhost, 127.0.0.1 or [::1] over http or https"
            raise Refusal(f"`{word.value}` is not a plain loopback URL", word.text, repair)
        case "method" if word.value != "GET":
            raise Refusal(f"`{word.value}` is no GET request", word.text, "leave the method out")
        case "header" if not re.fullmatch(r"(?!host:|[\w-]*method)[\w-]+:[ -~]*", word.value.lower(), re.ASCII):
            reason = "a header must be `Name: value`, and may not set the host or the method"
            raise Refusal(reason, word.text, "leave the header out")
        case "format" if re.search(r"%[-+ ]?G|(^-?|%\()\*?signature", word.value):
            raise Refusal("checking a signature runs a program", word.text, "leave the signature out of the format")
    if word.glob and argument.is_path and "[:" in word.glob:
        raise Refusal("a glob cannot use a named class", word.text, "write a range, such as `[0-9]`")


def _check_jq(word: Word, refused: Mapping[str, str]) -> None:
    program = jq.parse(word.value)
    if program.errors:
        raise Refusal(f"the jq filter cannot be parsed: {program.errors[0].reason}", word.text, "correct the filter")
    if program.comments:
        # Versions of jq disagree on where a comment ends, so one could hide code from this check.
        raise Refusal("the jq filter holds a comment", word.text, "remove it")
    for name in _jq_names(program, word.value):
        if name in refused:
            raise Refusal(f"`{name}` {refused[name]}", word.text, f"write the filter without `{name}`")


def _jq_names(program: nodes.Program, source: str) -> Iterator[str]:
    """The directives, functions and variables that a filter uses."""
    pending: list[object] = [program.body, program.imports]
    while pending:
        item = pending.pop()
        if isinstance(item, nodes.Import):
            yield "include" if source.startswith("include", item.start) else "import"
        elif isinstance(item, nodes.Call):
            yield item.name
        elif isinstance(item, nodes.Variable):
            yield f"${item.name}"
        if isinstance(item, nodes.Node):
            pending.extend(getattr(item, field.name) for field in fields(item))
        elif isinstance(item, list | tuple):
            pending.extend(item)
