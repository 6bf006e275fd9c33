"""Applies a command's redirects to the shell's streams."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from lintrules.frontends.shell.state import Sink, Tracer
from lintrules.frontends.shell.words import expand
from lintrules.ir.graph import Op, Value
from lintrules.syntax.shell import nodes

_DEVICES = {"/dev/null": "null", "/dev/stderr": "stderr", "/dev/tty": "stderr"}


def redirect(sh: Tracer, redirects: Sequence[nodes.Redirect]) -> Literal["shown", "hidden", "merged"]:
    """Sets `sh.stdin` and `sh.sink`, which the caller restores, and says what became of standard error."""
    stderr: Literal["shown", "hidden", "merged"] = "hidden" if sh.stderr_hidden else "shown"
    for one in redirects:
        operator, descriptor = one.operator, one.descriptor
        if operator.startswith("<"):
            content = _input(sh, one)
            if descriptor in ("", "0") or (descriptor.isdigit() and sh.stdin is None):
                sh.stdin = content
        elif operator == ">&" and descriptor == "2":
            stderr = "hidden" if sh.sink.name == "null" else "merged"
        elif operator == ">&" and not descriptor.strip("1") and (one.target.literal or "2").isdigit():
            sh.sink = sh.sink if one.target.literal == "1" else Sink("stderr")
        elif descriptor == "2":
            stderr = "hidden"
        elif descriptor in ("", "1"):
            sh.sink = _output(sh, one)
            if "&" in operator:
                stderr = "hidden" if sh.sink.name == "null" else "merged"
    return stderr


def content_of(sh: Tracer, node: nodes.Node, path: Value) -> Value:
    """What reading `path` gives: a file's content, or the output of `<(..)`."""
    return path if path.detail == "process" else sh.builder.read_file(node, path)


def _input(sh: Tracer, one: nodes.Redirect) -> Value:
    if one.body is not None:
        return expand(sh, one.body)
    target = expand(sh, one.target, "redirect")
    if one.operator == "<<<":
        return sh.builder.value(Op.MAP, one, target, name="line")
    return sh.builder.value(Op.UNKNOWN, one) if one.operator == "<&" else content_of(sh, one, target)


def _output(sh: Tracer, one: nodes.Redirect) -> Sink:
    literal = one.target.literal
    if literal == "/dev/stdout":
        return sh.sink
    if literal in _DEVICES or literal == "-":
        return Sink(_DEVICES.get(literal, "null"))
    path = expand(sh, one.target)
    return Sink("stdout") if path.detail == "process" else Sink("file", path, append=one.operator.endswith(">>"))
