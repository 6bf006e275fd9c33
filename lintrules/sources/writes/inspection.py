"""Whether a value that a test rests on says anything about a write's target."""

from __future__ import annotations

from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Op, Value
from lintrules.ir.steps import line_of, operands_of
from lintrules.knowledge.writes import OF_FILES, REMOVALS, suggests
from lintrules.sources.writes.places import is_called, spelling
from lintrules.sources.writes.target import Target

_INQUIRING = ("check", "query", "script", "download", "unknown")
"""The kinds of command whose status tells something about their operands."""


def inspects(value: Value, truth: bool | None, target: Target) -> bool:
    """`truth` is what the value must be for the write to run, if that is plain."""
    step = value.step
    match value.op:
        case Op.EXISTS:
            return _existence_guards(value, truth, target)
        case Op.STATUS | Op.OUTPUT | Op.CALL if isinstance(step, Command | Call):
            return _asks_after_owner(step, target) or (_inquires(value, step) and concerns(step, target))
        case Op.COMPARE if value.name == "matches":
            return target.is_among(value.inputs[:1])
        case Op.COMPARE if value.name == "in":
            return (target.loss in REMOVALS or target.loss == "record") and target.is_among(value.inputs)
        case Op.FIELD:
            return _is_telling_field(value, target) and target.is_among(value.inputs)
        case Op.UNKNOWN:
            return value.name.startswith("-") and target.is_among(value.inputs)
    return value.op is Op.FILE and target.is_among(value.inputs[:1])


def concerns(effect: Effect, target: Target) -> bool:
    """The command or call is given the target, or asks git or the same server about it."""
    loss, own, line = target.loss, target.write.effect, line_of(effect)
    if loss in ("push", "branch", "discard") or (loss in OF_FILES and suggests("version_control", line)):
        if loss not in ("push", "branch") and suggests("checkout_test", line):
            return True
        if loss not in OF_FILES and suggests("history_test", line):
            return True
    if isinstance(effect, Command) and isinstance(own, Command) and loss in ("record", "drop") and not target.places:
        return effect.program == own.program
    return target.is_among(operands_of(effect))


def _existence_guards(test: Value, truth: bool | None, target: Target) -> bool:
    """That the target exists is no reason to destroy it. That it does not, or that a marker or a copy does, is."""
    path = test.inputs[0]
    if target.lies_in(path):
        return truth is not True or test.detail == "link"
    return target.is_among([path]) and not spelling(path).endswith("/.git")


def _is_telling_field(field: Value, target: Target) -> bool:
    if target.loss == "record":
        return field.detail != "attribute" or suggests("version", field.name)
    return target.loss in REMOVALS and field.name not in ("name", "parent")


def _inquires(value: Value, step: Command | Call) -> bool:
    if isinstance(step, Call):
        return write_of(step) is None
    if value.op is Op.OUTPUT:
        return not suggests("name_only", line_of(step))
    return step.facts.kind in _INQUIRING or suggests("file_facts", line_of(step))


def _asks_after_owner(step: Command | Call, target: Target) -> bool:
    """Whether a lock is stale is a question about a process, not about the file."""
    return suggests("liveness", line_of(step)) and any(is_called("claim_file", path) for path in target.write.targets)
