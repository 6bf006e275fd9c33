"""vacuous-pass: `! command` where errexit was meant to stop the script."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.uses import downstream
from lintrules.findings import Fix
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Flow, Op, Scope, Step, Value
from lintrules.ir.values import path_key, text_of
from lintrules.knowledge.gates import word_of
from lintrules.repairs.editing import editable_source, insert_after
from lintrules.repairs.exits import is_library, is_retried, status_is_an_answer
from lintrules.rules.rule import Fault, Mark
from lintrules.syntax.shell import nodes

_ONLY_TRIED = ("destroy", "change", "display", "install", "pause", "local")
"""Before a command of these kinds, `!` is a way to say that its failure does not matter."""


def faults(flow: Flow) -> Iterator[Fault]:
    negations = [value for value in flow.values[Op.NOT] if isinstance(value.node, nodes.Pipeline)]
    heeded = {value.node for value in negations if _is_heeded(value)}
    for negation in negations:
        if (
            negation.node not in heeded
            and _is_assertion(flow, negation)
            and _has_errexit(flow, negation)
            and not _is_acknowledged(negation)
        ):
            yield _fault(flow, negation)


def _is_heeded(negation: Value) -> bool:
    """The status goes somewhere, with or without its `!`. After a loop, only that of the last round does."""
    reached = downstream(negation, lambda used, made: made.op is not Op.LOOPED)
    inner = downstream(negation.inputs[0], lambda used, made: made.op is Op.CODE)
    is_used = any(isinstance(user, Step) for value in reached for user in value.users)
    return is_used or any(value.op is Op.CODE for value in (*reached, *inner))


def _commands_in(flow: Flow, negation: Value) -> list[Command]:
    node = negation.node
    return [one for one in flow.commands if one.source is negation.source and one.node in node.stages]


def _is_assertion(flow: Flow, negation: Value) -> bool:
    commands = _commands_in(flow, negation)
    if any(value.op is Op.CODE for command in commands for value in command.ok.users if isinstance(value, Value)):
        return False
    if not commands:
        return negation.inputs[0].op is not Op.CONSTANT and negation.inputs[0].op is not Op.STATUS
    last = commands[-1]
    is_question = last.argv[1:2] == ["-0"] or word_of("question", last.program) is not None
    return is_question or last.facts.kind not in _ONLY_TRIED


def _has_errexit(flow: Flow, negation: Value) -> bool:
    own = _commands_in(flow, negation)
    beside = [one for one in flow.commands if one.region is negation.region]
    nearest = min(own or beside, key=lambda one: abs(one.order - negation.order), default=None)
    shell = flow.fragment.shell if nearest is None else nearest.shell
    if shell is not None and shell.errexit:
        return flow.fragment.shell_known
    return nearest is None and any(step.name == "errexit" for step in negation.region.effects())


def _is_acknowledged(negation: Value) -> bool:
    """The line above switches off ShellCheck's warning of the same thing."""
    span = negation.span
    above = span.file.line(max(1, span.line - 1))
    return "shellcheck disable" in above and any(code in above for code in ("2251", "2314", "2315"))


def _repeats_a_deletion(flow: Flow, negation: Value) -> bool:
    """It searches a file for the very lines that `sed -i` has just deleted from it."""
    own = _commands_in(flow, negation)
    if len(own) != 1 or (search := own[0]).program != "grep" or len(search.options.operands) != 2:
        return False
    edit = next((one for one in reversed(flow.commands) if one.order < search.order), None)
    if edit is None or edit.program != "sed" or edit.region is not search.region:
        return False
    pattern, file = search.options.operands
    deleted = [match[1].replace("\\/", "/") for word in edit.argv if (match := re.fullmatch("/(.+)/d", word))]
    is_in_place = any(re.match("-[Er]*i|--in-place", word) for word in edit.argv)
    return is_in_place and pattern.text in deleted and path_key(file.value) == path_key(edit.arguments[-1])


def _keeps_output_for_later(flow: Flow, negation: Value) -> bool:
    """What it prints goes to a file that a later check reads, so the `!` only lets the script get that far."""
    redirects = negation.node.stages[-1].redirects
    targets = {one.target.literal for one in redirects if one.operator in (">", ">>", "&>")} - {"/dev/null"}
    own = _commands_in(flow, negation)
    written = (one for one in flow.effects[Act.WRITE] if one.cause in own and one.target is not None)
    paths = {*filter(None, targets), *(path_key(one.target) for one in written if one.target is not None)}
    later = (one for one in flow.values[Op.FILE] if one.order > negation.order)
    reads = (one for one in later if path_key(one.inputs[0]) in paths or text_of(one.inputs[0]) in paths)
    return bool(paths) and any(
        value.op is Op.STATUS and _is_judged(value) for one in reads for value in downstream(one)
    )


def _is_judged(status: Value) -> bool:
    is_question = isinstance(status.step, Command) and status.step.facts.like in ("grep", "diff")
    return is_question and any(isinstance(user, Step) for value in downstream(status) for user in value.users)


def _fault(flow: Flow, negation: Value) -> Fault:
    # `exit` would end whoever calls or sources it. `false` leaves that to errexit, as for any other command there.
    ending = "|| false" if negation.region.nearest(Scope.FUNCTION) or is_library(flow) else "|| exit 1"
    is_alone = isinstance(negation.source, ShellSource) and negation.source.stands_alone(negation.node)
    repair = f"add `{ending}` after it" if is_alone else f"write it as `{{ ! cmd {ending}; }}`"
    only_asks = _only_asks(flow, negation)
    in_loop = any(isinstance(user, Value) and user.op is Op.LOOPED for user in negation.users)
    strict = _repeats_a_deletion(flow, negation) or _keeps_output_for_later(flow, negation)
    return Fault(
        Mark(negation.span, "errexit ignores a command with `!`"),
        "this assertion cannot stop the script: when the command succeeds, the script goes on and passes",
        repair if only_asks else f"if its last command must fail, {repair}; to ignore the status, write `cmd || true`",
        notes=("in a loop, only the last round can set the status",) if in_loop else (),
        fix=_fix(flow, negation, ending) if is_alone and only_asks and not strict else None,
        strict=strict,
    )


def _only_asks(flow: Flow, negation: Value) -> bool:
    """It is a test, or a search whose output is not kept. Before other work, `!` may be there to ignore the status."""
    last = negation.node.stages[-1]
    if any(one.operator in (">", ">>", "&>") and one.target.literal != "/dev/null" for one in last.redirects):
        return False
    if isinstance(last, nodes.Simple) and last.words and last.words[0].literal in ("[", "test"):
        return True
    asked = (one for one in _commands_in(flow, negation) if one.node is last)
    return isinstance(last, nodes.Conditional) or any(map(_is_a_question, asked))


def _is_a_question(command: Command) -> bool:
    is_search = command.facts.like in ("grep", "diff", "jq") and status_is_an_answer(command)
    is_for_its_number = command.output.op is Op.COUNT
    return (is_search and not is_for_its_number) or word_of("question", command.program) is not None


def _fix(flow: Flow, negation: Value, ending: str) -> Fix | None:
    source = editable_source(negation)
    # Task's shell stops at a negated pipeline that fails, so there the edit would let a failing run pass.
    if source is None or flow.fragment.dialect == "Task" or is_retried(negation):
        return None
    edit = insert_after(source, negation.node.end, f" {ending}")
    is_top_level = negation.region.nearest(Scope.PROCESS) is flow.root
    return Fix(f"Add `{ending}`", (edit,), safe=False) if edit and is_top_level else None
