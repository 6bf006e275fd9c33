"""What a value says about how a check went, going by its constants and names, and where that is acted on."""

from __future__ import annotations

from lintrules.analysis.effects import fails
from lintrules.analysis.uses import Role, uses
from lintrules.ir.graph import Branch, Call, Effect, Op, Step, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.failures import speaks_of, words_for


def means_pass(name: str) -> bool:
    return speaks_of("pass", name) and not speaks_of("cautious", name)


def leading(value: Value) -> Value:
    """The verdict in `return True, "reason"`."""
    return value.inputs[0] if value.op is Op.LIST and value.name == "tuple" and value.inputs else value


def fields_of(value: Value) -> dict[str, Value]:
    """Of a record, or of an object made by a call out of sight."""
    if value.op is Op.CALL and isinstance(value.step, Call):
        return dict(value.step.keywords)
    return {key: entry for key, entry in zip(value.keys, value.inputs, strict=False) if key and value.op is Op.RECORD}


def is_pass_word(value: Value) -> bool:
    """`"PASS"`, `Status.OK`, or a constant named `PASSED`."""
    word = value.name.rpartition(".")[2] if value.detail in ("import", "attribute") else text_of(value)
    return any(one.lower() in words_for("pass") for one in (word, *filter(str.isupper, value.names)))


def stated_verdict(value: Value) -> bool | None:
    """What a result object says with a constant: `passed=True`, `{"status": "ok"}`."""
    fields = fields_of(value)
    stated = [entry for key, entry in fields.items() if means_pass(key)]
    if value.op is Op.CALL and isinstance(value.step, Call) and speaks_of("status", value.step.method):
        stated += value.step.arguments
    truths = [entry.constant for entry in stated if isinstance(entry.constant, bool)]
    if truths:
        return all(truths)
    return any(key in words_for("status") and is_pass_word(entry) for key, entry in fields.items()) or None


def gate_after(value: Value) -> Step | None:
    """An exit, an assertion or a branch to a failure that the value decides."""
    for role, step, _ in uses(value):
        if role is not Role.VERDICT:
            continue
        if isinstance(step, Effect) and step.name != "implicit":
            return step
        arms = step.arms if isinstance(step, Branch) and step.name != "try" else ()
        if any(arm.leaves is not None and fails(arm.leaves) for arm in arms):
            return step
    return None
