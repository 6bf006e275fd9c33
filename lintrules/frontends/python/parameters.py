"""Gives a function's parameters their values: from a call, or unknown ones if nothing in sight calls it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import libcst as cst

from lintrules.frontends.python.objects import Class, Function, Instance
from lintrules.frontends.python.shapes import is_import
from lintrules.frontends.python.tracer import Tracer
from lintrules.ir.graph import Op, Value


def positional(function: Function) -> list[cst.Param]:
    return [*function.node.params.posonly_params, *function.node.params.params]


def from_call(
    tracer: Tracer, function: Function, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> dict[str, Value]:
    parameters = function.node.params
    in_order = positional(function)
    given = {parameter.name.value: argument for parameter, argument in zip(in_order, arguments, strict=False)}
    remaining = dict(keywords)
    is_open = "**" in keywords or any(argument.detail == "spread" for argument in arguments)
    for parameter in (*in_order, *parameters.kwonly_params):
        name = parameter.name.value
        if name in remaining:
            given[name] = remaining.pop(name)
        elif name not in given:
            has_default = parameter.default is not None and not is_open
            given[name] = _default(tracer, function, parameter) if has_default else _unknown(tracer, parameter)
        _annotate(tracer, parameter, given[name])
    if isinstance(rest := parameters.star_arg, cst.Param):
        given[rest.name.value] = tracer.make(Op.LIST, rest, *arguments[len(in_order) :], name="tuple")
    if (options := parameters.star_kwarg) is not None:
        entries = [(None if key == "**" else key, value) for key, value in remaining.items()]
        given[options.name.value] = tracer.builder.record(options, entries, "keywords")
    return given


def without_call(tracer: Tracer, function: Function) -> dict[str, Value]:
    parameters = function.node.params
    given: dict[str, Value] = {}
    for parameter in (*positional(function), *parameters.kwonly_params, parameters.star_arg, parameters.star_kwarg):
        if not isinstance(parameter, cst.Param):
            continue
        value = _unknown(tracer, parameter)
        if not given and function.owner is not None and "staticmethod" not in function.decorators:
            is_class = "classmethod" in function.decorators
            tracer.things[value] = function.owner if is_class else Instance(function.owner, is_local=False)
        _annotate(tracer, parameter, value)
        default = None if parameter.default is None else _default(tracer, function, parameter)
        if default is not None and (default.op is Op.TEXT or (default.constant and default.constant is not True)):
            value = tracer.make(Op.FALLBACK, parameter, value, default, name="get", detail="default")
        given[parameter.name.value] = value
    return given


def _unknown(tracer: Tracer, parameter: cst.Param) -> Value:
    return tracer.unknown(parameter.name, name=parameter.name.value, detail="parameter")


def _default(tracer: Tracer, function: Function, parameter: cst.Param) -> Value:
    assert parameter.default is not None
    caller = tracer.namespace
    tracer.namespace = function.namespace if function.owner is None else function.owner.namespace
    value = tracer.evaluate(parameter.default)
    tracer.namespace = caller
    return value


def _annotate(tracer: Tracer, parameter: cst.Param, value: Value) -> None:
    """Let an annotation say what kind of object a value of unknown origin is."""
    if parameter.annotation is None or value.op not in (Op.UNKNOWN, Op.ITEM, Op.FIELD) or is_import(value):
        return
    node = parameter.annotation.annotation
    dotted = tracer.dotted(node.left if isinstance(node, cst.BinaryOperation) else node)
    named = tracer.lookup(dotted)
    kind = None if named is None else tracer.things.get(named)
    if isinstance(kind, Class) and value.detail == "parameter":
        tracer.things.setdefault(value, Instance(kind, is_local=False))
    elif "." in dotted and not dotted.startswith("typing.") and tracer.origin(value).startswith("?"):
        tracer.annotations[value] = dotted
