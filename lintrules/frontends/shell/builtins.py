"""The builtins that change the shell itself: its options, folder, variables or the way on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from lintrules.frontends.shell import nested
from lintrules.frontends.shell.arithmetic import is_nonzero
from lintrules.frontends.shell.assignments import read_targets, spread
from lintrules.frontends.shell.programs import start
from lintrules.frontends.shell.shell_options import with_flags, with_shopt
from lintrules.frontends.shell.state import Tracer
from lintrules.frontends.shell.words import calculate
from lintrules.hosts.folders import from_checkout
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Op, Value
from lintrules.ir.values import integer_of, likely_text, text_of
from lintrules.syntax.shell import nodes

Arguments = Sequence[Value]


def leave_with(sh: Tracer, node: nodes.Node, program: Command) -> None:
    """`exec`: the program takes the shell's place."""
    sh.builder.effect(Act.EXIT, node, sh.builder.value(Op.CODE, node, program.ok), name="end", cause=program)


def _set(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    texts = [text_of(argument) for argument in arguments]
    sh.options, used = with_flags(sh.options, texts)
    sh.errtrace |= any(text == "errtrace" or (text.startswith("-") and "E" in text) for text in texts[:used])
    if used < len(arguments):
        sh.assign("@", sh.builder.value(Op.LIST, node, *arguments[used:]))
    return sh.succeeded(node, "set")


def _shopt(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    sh.options = with_shopt(sh.options, [text_of(argument) for argument in arguments])
    return sh.builder.value(Op.STATUS, node)


def _setopt(flag: str, sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    """zsh's `shopt`, in whose names case and underscores do not count. In bash it fails, and says so."""
    sh.options = with_shopt(sh.options, [flag, *(text_of(name).lower().replace("_", "") for name in arguments)])
    return sh.builder.value(Op.STATUS, node)


def _exit(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    builder = sh.builder
    if arguments:
        code = arguments[0]
    else:
        code = builder.value(Op.CODE, node, sh.status_before_trap or _last_status(sh, node), name="$?")
    builder.effect(Act.EXIT, node, code)
    return sh.succeeded(node, "exit")


def _return(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    """The effect's value is a truth, like any other status."""
    builder = sh.builder
    if not arguments:
        ok = _last_status(sh, node)
    elif (code := integer_of(arguments[0])) is not None:
        ok = builder.constant(node, code == 0)
    else:
        ok = builder.value(Op.COMPARE, node, arguments[0], builder.constant(node, 0), name="==")
        ok.detail = "arithmetic"
    builder.effect(Act.RETURN, node, ok)
    return sh.succeeded(node, "return")


def _last_status(sh: Tracer, node: nodes.Simple) -> Value:
    return sh.status or sh.builder.value(Op.STATUS, node)


def _jump(act: Act, sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    sh.builder.effect(act, node)
    return sh.succeeded(node, act.name.lower())


def _shift(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    given = sh.lookup(node, "@")
    count = integer_of(arguments[0]) if arguments else 1
    if given.op is Op.LIST and count is not None and not any(one.name == "@" for one in given.inputs[:count]):
        sh.assign("@", sh.builder.value(Op.LIST, node, *given.inputs[count:]))
    else:
        sh.assign("@", sh.builder.value(Op.UNKNOWN, node, *([given] if given.inputs else []), name="@"))
    return sh.succeeded(node, "shift")


def _unset(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    for name in map(text_of, arguments):
        if name.isidentifier():
            sh.assign(name, sh.builder.value(Op.UNKNOWN, node, name="unset"))
    return sh.succeeded(node, "unset")


def _read(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    builder = sh.builder
    texts = [text_of(argument) for argument in arguments]
    lines = sh.stdin or builder.value(Op.UNKNOWN, node, name="stdin")
    line = builder.value(Op.MAP, node, lines, name="captured")
    if line.inputs[0].op is not Op.MAP or line.inputs[0].name != "line":
        line = builder.value(Op.PICK, node, lines, name="first") if "-d" not in texts else line
    spread(sh, node, read_targets(texts), builder.value(Op.MAP, node, line, name="text"))
    return builder.value(Op.STATUS, node, builder.value(Op.PRESENT, node, lines))


def _mapfile(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    lines = sh.stdin or sh.builder.value(Op.UNKNOWN, node, name="stdin")
    name = text_of(arguments[-1]) if arguments else ""
    sh.assign(name if name.isidentifier() else "MAPFILE", sh.builder.value(Op.MAP, node, lines, name="lines"))
    return sh.succeeded(node, "mapfile")


def _let(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    results = [calculate(sh, word) for word in node.words[1:] if word.literal is not None]
    return is_nonzero(sh, node, results[-1]) if results else sh.builder.value(Op.STATUS, node)


def _change_folder(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    name = sh.builder.constant(node.words[0], node.words[0].literal or "cd")
    command = start(sh, node, [name, *arguments], "hidden" if sh.stderr_hidden else "shown")
    command.ok = sh.builder.value(Op.STATUS, node, step=command)
    target = next((text for text in map(likely_text, arguments) if not text.startswith("-")), "~")
    checkouts = () if sh.entered else sh.builder.context.fragment.checkouts
    sh.folder = sh.builder.flow.project.resolve(sh.folder, from_checkout(target, checkouts))
    sh.entered = sh.builder.value(Op.UNKNOWN, node)
    return command.ok


def _trap(sh: Tracer, node: nodes.Simple, arguments: Arguments) -> Value:
    if len(arguments) > 1:
        sh.builder.order += 1  # It comes after the step before it, which may stop the script.
        signals = sh.builder.constant(node, " ".join(map(text_of, arguments[1:])))
        if "ERR" in text_of(signals).upper().split():
            sh.error_trap = text_of(arguments[0]), sh.call_depth
        sh.traps = [trap for trap in sh.traps if trap[1].constant != signals.constant or sh.builder.region.guards]
        if text_of(arguments[0]) not in ("-", ""):
            sh.traps.append((arguments[0], signals))
    return sh.succeeded(node, "trap")


BUILTINS: dict[str, Callable[[Tracer, nodes.Simple, Arguments], Value]] = {
    "set": _set,
    "shopt": _shopt,
    "setopt": partial(_setopt, "-s"),
    "unsetopt": partial(_setopt, "-u"),
    "exit": _exit,
    "return": _return,
    "break": partial(_jump, Act.BREAK),
    "continue": partial(_jump, Act.CONTINUE),
    "shift": _shift,
    "unset": _unset,
    "read": _read,
    "mapfile": _mapfile,
    "readarray": _mapfile,
    "let": _let,
    "cd": _change_folder,
    "pushd": _change_folder,
    "popd": _change_folder,
    "trap": _trap,
    "eval": nested.evaluate,
    "source": nested.source,
    ".": nested.source,
}
