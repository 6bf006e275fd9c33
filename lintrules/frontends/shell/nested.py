"""Code inside code: `source`, `eval`, `bash -c`, `ssh`, and Python in a heredoc or after `-c`."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import Any

from lintrules.findings import NotRead
from lintrules.frontends.shell.parameters import joined
from lintrules.frontends.shell.printing import Model
from lintrules.frontends.shell.shell_options import with_flags
from lintrules.frontends.shell.source import ShellSource
from lintrules.frontends.shell.state import Outcome, Sink, Tracer
from lintrules.hosts.fragment import Shell
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Guard, Op, Sourcing, Value
from lintrules.ir.values import Embedded, alternatives, embedded, likely_text, plain, text_of
from lintrules.project import Project
from lintrules.syntax.shell import nodes
from lintrules.text import HOLE, SourceFile, dedented

_UNPARSED = "shell in a string that does not parse as it stands"
MAX_NESTING = 24
"""Texts and calls within each other. Past it, code is opaque, which also ends `eval` that feeds itself."""
MAX_REPEATS = 100
"""How often one text is traced. Texts that each run the next one twice would otherwise take for ever."""


def source(sh: Tracer, node: nodes.Simple, arguments: Sequence[Value]) -> Value:
    builder = sh.builder
    path = likely_text(arguments[0]) if arguments else ""
    file = project_file(builder.flow.project, sh.folder, path, sh.source.file)
    if sh.source.file.path == builder.context.fragment.text.file.path:
        builder.context.sourcings.append(Sourcing(path, file, sh.options, builder.order))
    if arguments and arguments[0].detail == "process":
        builder.effect(Act.STORE, node, arguments[0], name="source")
    if file is not None and file.path in (*sh.sourcing, builder.context.fragment.text.file.path):
        return builder.value(Op.STATUS, node)
    if file is not None and _may_enter(sh, file.content):
        sh.sourcing += (file.path,)
        code = ShellSource(Embedded(file.text, {}), is_shared=True)
        with builder.reading(code), builder.function(code.whole, "source"):
            sh.run(code.script.statements, code.whole)
        builder.context.has_unseen_code |= bool(code.script.errors)
    else:
        builder.context.has_unseen_code = True
    return builder.value(Op.STATUS, node)


def evaluate(sh: Tracer, node: nodes.Simple, arguments: Sequence[Value]) -> Value:
    builder = sh.builder
    text = joined(sh, node, list(arguments))
    code = _code(sh, text)
    builder.context.has_unseen_code |= code is None or bool(code.script.errors) or HOLE in code.text.content
    if code is None or code.script.errors:
        builder.effect(Act.STORE, node, text, name="eval")
        if code is not None:
            _count_as_not_read(sh, node)
        return builder.value(Op.STATUS, node)
    with builder.reading(code):
        status = sh.run(code.script.statements, code.whole)
    return builder.value(Op.STATUS, node, status, name="eval")


def launch(
    sh: Tracer, node: Any, script: Value, shell: Shell, launcher: Command | Call, arguments: Sequence[Value] = ()
) -> Outcome | None:
    """Trace `script` in a new shell, which has none of this one's options or functions."""
    builder = sh.builder
    code = _code(sh, script)
    if code is None:
        return None
    if HOLE not in code.text.content and launcher.folder is not None:
        code.report_errors(builder)
    elif code.script.errors:
        _count_as_not_read(sh, node)
    code.report_comments(builder)
    sink = Sink("capture")

    def trace(child: Tracer) -> Value:
        child.options, child.launcher, child.sink, child.folder = shell, launcher, sink, launcher.folder
        child.functions, child.call, child.status, child.stages = {}, None, None, ()
        child.suspended = child.options_unsure = child.errtrace = False
        child.error_trap = None
        child.locals = {"@": (launcher, "@")}
        builder.set(child.key("@"), builder.value(Op.LIST, node, *arguments))
        if child.stdin is not None and plain(child.stdin) is plain(script):
            child.stdin = None
        with builder.reading(code):
            status = child.run(code.script.statements, code.whole)
            run_traps(child, code.whole, status)
        return status

    ok = sh.subshell(node, trace)
    return Outcome(sh.collected(node, sink), builder.value(Op.STATUS, node, ok, step=launcher))


def run_traps(sh: Tracer, node: Any, last: Value) -> None:
    """Each is a block. Its subject names the signals, at the place where it was set. Only an EXIT trap must run."""
    builder = sh.builder
    if not sh.traps:
        return
    ending = builder.value(Op.STATUS, node, builder.ended_so_far(node, last))
    unless_replaced = (Guard(replaced, False),) if (replaced := builder.is_replaced(node)) else ()
    sh.error_trap = None
    for action, signals in sh.traps:
        code = _code(sh, action)
        if code is None:
            continue
        if code.script.errors:
            builder.flow.not_read.append(NotRead.at(signals.span, _UNPARSED))
        is_at_exit = not {"EXIT", "0"}.isdisjoint(text_of(signals).upper().split())
        is_set = not any(one.guards for one in signals.region.outward() if one.order > builder.region.order)
        with builder.reading(signals.source):
            guards = (
                () if is_at_exit and is_set else (Guard(builder.value(Op.UNKNOWN, signals.node, name="trap"), True),)
            )
            with builder.block(signals.node, "trap", signals) as block, builder.reading(code):
                block.guards = (*guards, *unless_replaced)
                sh.status = sh.status_before_trap = ending if is_at_exit else builder.value(Op.STATUS, code.whole)
                sh.stages = ()
                sh.run(code.script.statements, code.whole)
    sh.status_before_trap = None


def _count_as_not_read(sh: Tracer, node: Any) -> None:
    """It may well parse once its values are filled in, or on the machine that it is sent to."""
    sh.builder.flow.not_read.append(NotRead.at(sh.builder.source.span(node), _UNPARSED))


def _code(sh: Tracer, script: Value) -> ShellSource | None:
    """Of a command that is put together along several ways, the fullest is read."""
    if script.op is Op.MERGE:
        script = max(alternatives(script), key=lambda text: len(text_of(text)), default=script)
    text = text_of(script)
    return ShellSource(embedded(script)) if text.strip(HOLE + " \n") and _may_enter(sh, text) else None


def _may_enter(sh: Tracer, text: str) -> bool:
    sh.builder.entered[text] += 1
    return sh.builder.nesting < MAX_NESTING and sh.builder.entered[text] <= MAX_REPEATS


def project_file(project: Project, folder: str | None, path: str, beside: SourceFile) -> SourceFile | None:
    """Where part of the path is not known, the rest is looked for beside the script and in the folders above it."""
    candidates = [project.resolve(folder, path)]
    tail = path.rpartition(HOLE)[2].lstrip("/") if HOLE in path else path
    folder = project.relative(beside)
    while folder and tail and not folder.startswith(".."):
        folder = posixpath.dirname(folder)
        candidates.append(project.resolve(folder or ".", tail))
    return next((file for found in candidates if found and (file := project.read(found))), None)


def _shell(sh: Tracer, command: Command) -> Outcome | None:
    start = Shell("bash" if command.program in ("bash", "zsh", "ksh") else "sh")
    if command.program == "bash" and command.shell is not None and "export SHELLOPTS" in sh.builder.source.file.content:
        start = command.shell
    options, used = with_flags(start, command.argv[1:])
    flags = "".join(flag for flag in command.argv[1 : used + 1] if flag[:1] == "-" and flag[:2] != "--")
    rest = command.arguments[used + 1 :]
    if "n" in flags:
        return None
    if "c" in flags and rest:
        return _launched(sh, command, rest[0], options, rest[2:])
    if command.stdin is not None and ("s" in flags or not rest):
        return _launched(sh, command, command.stdin, options, rest)
    return None


def _ssh(sh: Tracer, command: Command) -> Outcome | None:
    remote = [operand.value for operand in command.options.operands[1:] if operand.text != "--"]
    script = joined(sh, command.node, remote) if remote else command.stdin
    command.folder = None
    return None if script is None else _launched(sh, command, script, Shell("bash"))


def _su(sh: Tracer, command: Command) -> Outcome | None:
    script = command.options.get("-c", "--command")
    return None if script is None else _launched(sh, command, script.value, Shell("sh"))


def _launched(
    sh: Tracer, command: Command, script: Value, shell: Shell, arguments: Sequence[Value] = ()
) -> Outcome | None:
    outcome = launch(sh, command.node, script, shell, command, arguments)
    command.understood = outcome is not None
    return outcome


def _python(sh: Tracer, command: Command) -> Outcome | None:
    from lintrules.frontends import python

    builder, node, options = sh.builder, command.node, command.options
    inline = options.get("-c")
    reads_stdin = not options.operands or options.operands[0].text == "-"
    script = inline.value if inline else command.stdin if reads_stdin else None
    if script is None or builder.nesting >= MAX_NESTING or not text_of(script).strip(HOLE + " \n"):
        return None
    if posixpath.basename(command.argv[0]).startswith("python2"):
        return None
    first = len(builder.flow.effects[Act.PRINT])
    with builder.process(node) as frame:
        text = (inline.embedded() if inline else embedded(script)).text
        # Python 3.14 dedents the code after `-c` by itself.
        if inline or script.detail == "dedent":
            text = dedented(text)
        python.read(builder, text, folder=command.folder, stdin=command.stdin if inline else None)
    prints = builder.flow.effects[Act.PRINT][first:]
    printed = [effect.value for effect in prints if effect.value is not None]
    given = [word for word in (*command.arguments, command.stdin) if word is not None and word.op is not Op.CONSTANT]
    unknown = builder.value(Op.STATUS, node, step=command)
    ok = builder.value(Op.AND, node, *frame.asserted, unknown, step=command) if frame.assertions else unknown
    # Its one line goes to the shell, and what that does with it is traced.
    is_exact = sh.sink.name == "capture" and [(one.name, one.region) for one in prints] == [("stdout", frame.region)]
    if is_exact:
        prints[0].name = "captured"
        printed = [builder.value(Op.MAP, node, printed[0], name="line")]
    return Outcome(builder.value(Op.OUTPUT, node, *printed, *given, name="traced" * is_exact, step=command), ok)


MODELS: dict[str, Model] = {"shell": _shell, "ssh": _ssh, "su": _su, "python": _python}
