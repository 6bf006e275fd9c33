"""Commands and calls as words, which the tables' patterns are tried on."""

from __future__ import annotations

from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Op, Step, Value
from lintrules.ir.values import likely_text


def name_of(step: Step | None) -> str:
    return step.title if isinstance(step, Command) else step.method if isinstance(step, Call) else ""


def line_of(step: Step | None) -> str:
    """A command line, or the same for a call that may wrap one. A space follows every word."""
    if isinstance(step, Call):
        words = [word for value in step.arguments for word in (value.inputs if value.op is Op.LIST else [value])]
        return " ".join([step.name.replace(".", " "), *map(likely_text, words), *step.keywords, ""])
    return " ".join((step.program, *step.argv[1:], "")) if isinstance(step, Command) else ""


def operands_of(step: Step) -> list[Value]:
    """All that it is given, its receiver included."""
    if isinstance(step, Call):
        return [*([step.receiver] if step.receiver else []), *step.arguments, *step.keywords.values()]
    return list(step.arguments[1:]) if isinstance(step, Command) else []


def receiver_name(call: Call) -> str:
    """All that the receiver is called: its class, its variables, its attribute."""
    own = () if call.receiver is None else (call.receiver.name, *call.receiver.names)
    return " ".join((call.name.rpartition(".")[0], *own))
