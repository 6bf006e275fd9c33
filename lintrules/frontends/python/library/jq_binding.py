"""The `jq` package: `jq.compile(filter).input_value(data).first()` and its shorthands."""

from __future__ import annotations

from lintrules.frontends.python.library.model import Models, Operands
from lintrules.frontends.python.shapes import typical
from lintrules.frontends.python.tracer import Tracer
from lintrules.ir.graph import Call, Op, Value
from lintrules.ir.values import embedded
from lintrules.knowledge.python import Meaning


def _compile(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    return tracer.unknown(call.node, operands[0]) if operands else None


def _input(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    compiled = typical(operands[0]).step
    return _run(tracer, call, compiled.argument(0), 0) if isinstance(compiled, Call) else None


def _result(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    outputs = operands[0] if meaning.is_method else _run(tracer, call, call.argument(0), 1)
    if outputs is None:
        return None
    if call.method in ("all", "iter"):
        return tracer.make(Op.LIST, call.node, tracer.make(Op.MAP, call.node, outputs, name="same", detail="spread"))
    return tracer.make(Op.MAP, call.node, outputs, name="same")


def _run(tracer: Tracer, call: Call, program: Value | None, position: int) -> Value | None:
    from lintrules.frontends import jq

    data = call.argument(position, "value", "text")
    if program is None or data is None:
        return None
    if "text" in call.keywords or call.method == "input_text":
        data = tracer.make(Op.MAP, call.node, data, name="json")
    code = embedded(program)
    return tracer.make(Op.MAP, call.node, jq.apply(tracer.builder, code.text, data, {}, code.holes), name="same")


MODELS: Models = {"jq_compile": _compile, "jq_input": _input, "jq_result": _result}
