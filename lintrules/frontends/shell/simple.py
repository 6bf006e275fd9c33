"""A simple command: its words are expanded, and it goes to a builtin, a function or a program."""

from __future__ import annotations

from lintrules.frontends.shell import builtins, functions, programs
from lintrules.frontends.shell.assignments import assign_all
from lintrules.frontends.shell.conditions import condition
from lintrules.frontends.shell.redirects import redirect
from lintrules.frontends.shell.state import Tracer
from lintrules.frontends.shell.words import expand, fields
from lintrules.ir.graph import Act, Op, Sourcing, Value
from lintrules.ir.values import is_published, likely_text
from lintrules.syntax.shell import nodes


def trace(sh: Tracer, node: nodes.Simple) -> Value:
    name = node.words[0].literal if node.words else None
    if name in ("[", "test") and name not in sh.functions:
        return condition(sh, node, node.words[1 : -1 if name == "[" else None], extended=False)
    if not node.words and not node.redirects:
        return assign_all(sh, node)
    words = fields(sh, node.words)
    prefix = {}
    for assignment in node.assignments if words else ():
        if assignment.value is not None:
            value = prefix[assignment.name] = expand(sh, assignment.value)
            if any(type(part) is nodes.Substitution for part in assignment.value.parts):
                sh.builder.effect(Act.STORE, assignment, value, name=assignment.name)
    sh.prefix = prefix
    if not node.redirects:
        return _dispatch(sh, node, words, "hidden" if sh.stderr_hidden else "shown")
    streams = sh.stdin, sh.sink
    stderr = redirect(sh, node.redirects)
    status = _dispatch(sh, node, words, stderr)
    if sh.sink.path is not None and sh.sink is not streams[1] and not sh.sink.append:
        sh.emit(node, sh.builder.constant(node, ""))
    if sh.sink.path is not None and status.op is Op.CONSTANT and not is_published(sh.sink.path):
        status.detail = ""  # Writing a file can fail, so `$?` after this says something.
    sh.stdin, sh.sink = streams
    return status


def changes_the_shell(sh: Tracer, node: nodes.Command) -> bool:
    """Whether a pipeline's stage needs a subshell of its own to be traced in."""
    if type(node) is not nodes.Simple or not node.words:
        return True
    name = node.words[0].literal
    return name is None or name in sh.functions or name in builtins.BUILTINS


def _dispatch(sh: Tracer, node: nodes.Simple, words: list[Value], stderr: programs.Stderr) -> Value:
    if not words:
        if node.redirects and sh.stdin is not None and sh.sink.name == "capture":
            sh.emit(node, sh.stdin)
            return sh.builder.value(Op.STATUS, node)
        return assign_all(sh, node)
    name = words[0].constant
    if isinstance(name, str):
        if name in sh.functions:
            return functions.call(sh, node, sh.functions[name], words, stderr)
        if name in builtins.BUILTINS:
            return builtins.BUILTINS[name](sh, node, words[1:])
    command = programs.start(sh, node, words, stderr)
    programs.run(sh, command)
    is_bats = sh.builder.context.fragment.text.file.path.endswith(".bats")
    if name == "load" and is_bats and len(words) > 1:
        written = likely_text(words[1])
        written += "" if "." in written.rpartition("/")[2] else ".bash"
        sh.builder.context.sourcings.append(Sourcing(written, None, sh.options, command.order))
    if name == "run" and is_bats:
        # Bats leaves the command's results in these variables.
        for variable in ("output", "lines", "status", "stderr", "stderr_lines"):
            sh.assign(variable, sh.builder.value(Op.UNKNOWN, node, name=variable))
    if name == "exec" and len(words) > 1:
        builtins.leave_with(sh, node, command)
    return command.ok
