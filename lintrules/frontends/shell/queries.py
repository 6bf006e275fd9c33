"""Models of jq, and of the clients that pass a reply through a filter or into a file."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from lintrules.frontends.shell.printing import Model
from lintrules.frontends.shell.redirects import content_of
from lintrules.frontends.shell.state import Outcome, Tracer
from lintrules.frontends.shell.tools import read_input
from lintrules.ir.commands import Command
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import Embedded

Opaque = Callable[[Tracer, Command], Outcome]


def models(opaque: Opaque) -> dict[str, Model]:
    return {
        "jq": _jq,
        "gh": partial(_filtered, opaque),
        "curl": partial(_saved, opaque, ("-o", "--output")),
        "wget": partial(_saved, opaque, ("-O", "--output-document")),
    }


def _jq(sh: Tracer, command: Command) -> Outcome | None:
    builder, node, options = sh.builder, command.node, command.options
    if not options.operands:
        return None
    first, *files = options.operands
    program = _filter_file(sh, command, first.text) if options.has("-f", "--from-file") else first.embedded()
    if program is None:
        return None
    text = read_input(sh, command, [] if options.has("--args", "--jsonargs") else files)
    slurps, raw = options.has("-s", "--slurp"), options.has("-R", "--raw-input")
    subject = builder.value(Op.MAP, node, text, name="text" if raw else "slurp" if slurps else "json", step=command)
    variables = {
        values[0].text: _variable(sh, command, flag, values[1].value)
        for flag, values in options.flags
        if len(values) == 2
    }
    runs_once = slurps or options.has("-n", "--null-input")
    checks = [builder.value(Op.STATUS, node, step=command)]
    result = _apply(sh, command, program, subject, variables)
    if options.has("-e", "--exit-status"):
        checks.append(builder.value(Op.TRUTHY, node, result, step=command))
    if (options.has("-e", "--exit-status") and not runs_once) or re.search(r"\binput\b", program.text.content):
        checks.append(builder.value(Op.PRESENT, node, subject, step=command))
    read = builder.constant(node, "once") if runs_once else text
    output = builder.value(Op.MAP, node, result, read, name="jq", step=command)
    if len(checks) == 1:
        return Outcome(output, checks[0])
    # With -e the filter's answer is the verdict, so a supposition can settle it.
    verdict = builder.value(Op.AND, node, *checks[options.has("-e", "--exit-status") :], step=command)
    return Outcome(output, builder.value(Op.STATUS, node, verdict, step=command))


def _variable(sh: Tracer, command: Command, flag: str, value: Value) -> Value:
    if flag.endswith("file"):
        value = content_of(sh, command.node, value)
    name = {"--argjson": "json", "--argfile": "json", "--slurpfile": "slurp"}.get(flag)
    return value if name is None else sh.builder.value(Op.MAP, command.node, value, name=name, step=command)


def _filter_file(sh: Tracer, command: Command, path: str) -> Embedded | None:
    project = sh.builder.flow.project
    resolved = project.resolve(command.folder, path)
    file = None if resolved is None else project.read(resolved)
    return None if file is None else Embedded(file.text, {})


def _apply(sh: Tracer, command: Command, program: Embedded, subject: Value, variables: Mapping[str, Value]) -> Value:
    from lintrules.frontends import jq

    # The filter's own `error` ends jq, not the shell.
    with sh.builder.process(command.node):
        return jq.apply(sh.builder, program.text, subject, variables, program.holes)


def _filtered(opaque: Opaque, sh: Tracer, command: Command) -> Outcome:
    reply, ok = opaque(sh, command)
    program = command.options.get("--jq", "-q")
    if program is None:
        return Outcome(reply, ok)
    subject = sh.builder.value(Op.MAP, command.node, reply, name="json", step=command)
    result = _apply(sh, command, program.embedded(), subject, {})
    return Outcome(sh.builder.value(Op.MAP, command.node, result, reply, name="jq", step=command), ok)


def _saved(opaque: Opaque, flags: tuple[str, ...], sh: Tracer, command: Command) -> Outcome:
    builder, node = sh.builder, command.node
    reply, ok = opaque(sh, command)
    target = command.options.get(*flags)
    if target is None or target.text == "-":
        return Outcome(reply, ok)
    if target.text != "/dev/null":
        path = builder.constant(node, target.text) if target.offset else target.value
        builder.write_file(node, path, reply, append=False, cause=command)
    written_out = command.options.has("-w", "--write-out")
    return Outcome(builder.value(Op.OUTPUT, node, step=command) if written_out else builder.constant(node, ""), ok)
