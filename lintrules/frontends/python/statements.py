"""Simple statements: expressions, imports, and the ways of leaving."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import libcst as cst

from lintrules.frontends.python.functions import YIELDED, leave_function
from lintrules.frontends.python.library.reports import leave_with
from lintrules.frontends.python.operators import condition
from lintrules.frontends.python.tracer import Expressions, Statements, Tracer
from lintrules.ir.graph import Act, Call, Op, Value
from lintrules.knowledge.python import library


def _expression(tracer: Tracer, node: cst.Expr) -> None:
    value = node.value
    if type(value) is cst.BooleanOperation:
        test = condition(tracer, value.left)
        arms: list[Callable[[], Value | None]]
        arms = [partial(tracer.evaluate, value.right), partial(tracer.run, ())]
        tracer.builder.either(value, "if", test, *(arms if type(value.operator) is cst.And else arms[::-1]))
    elif type(value) is not cst.SimpleString:
        tracer.evaluate(value)


def _spelling(node: cst.BaseExpression | None) -> str:
    if isinstance(node, cst.Attribute):
        return f"{_spelling(node.value)}.{node.attr.value}"
    return node.value if isinstance(node, cst.Name) else ""


def _bind_import(tracer: Tracer, alias: cst.ImportAlias, local: str, dotted: str) -> None:
    local = local if alias.asname is None else _spelling(alias.asname.name)
    tracer.bind(local, tracer.unknown(alias.name, name=dotted, detail="import"))


def _import(tracer: Tracer, node: cst.Import) -> None:
    for alias in node.names:
        dotted = _spelling(alias.name)
        package = dotted.partition(".")[0]
        _bind_import(tracer, alias, package, package if alias.asname is None else dotted)


def _import_from(tracer: Tracer, node: cst.ImportFrom) -> None:
    module = _spelling(node.module)
    prefix = "." * len(node.relative) + (module + "." if module else "")
    if isinstance(node.names, cst.ImportStar):
        for dotted in library().functions:
            if dotted.rpartition(".")[0] + "." == prefix:
                tracer.bind(dotted.removeprefix(prefix), tracer.unknown(node, name=dotted, detail="import"))
        return
    for alias in node.names:
        _bind_import(tracer, alias, _spelling(alias.name), prefix + _spelling(alias.name))


def _global(tracer: Tracer, node: cst.Global | cst.Nonlocal) -> None:
    for item in node.names:
        name = item.name.value
        owner = tracer.namespace.owner(name) if isinstance(node, cst.Nonlocal) else None
        tracer.namespace.outer[name] = owner or tracer.module


def _return(tracer: Tracer, node: cst.Return) -> None:
    builder, namespace = tracer.builder, tracer.namespace
    value = builder.constant(node, None) if node.value is None else tracer.evaluate(node.value)
    if namespace.function is not None:
        leave_function(tracer, node, value)


def _yield(tracer: Tracer, node: cst.Yield) -> Value:
    builder = tracer.builder
    if isinstance(node.value, cst.From):
        value = more = tracer.evaluate(node.value.item)
    else:
        value = builder.constant(node, None) if node.value is None else tracer.evaluate(node.value)
        more = builder.value(Op.LIST, node, value)
    builder.effect(Act.RETURN, node, value, name="yield")
    so_far = tracer.lookup(YIELDED)
    if so_far is not None:
        tracer.namespace.last_yielded = value
        tracer.bind(YIELDED, builder.value(Op.ARITHMETIC, node, so_far, more, name="+"))
    return tracer.unknown(node)


def _raise(tracer: Tracer, node: cst.Raise) -> None:
    if node.exc is None:
        tracer.builder.effect(Act.RAISE, node)
        return
    is_call = isinstance(node.exc, cst.Call)
    name = tracer.dotted(node.exc.func if isinstance(node.exc, cst.Call) else node.exc)
    error = tracer.evaluate(node.exc)
    call = error.step if is_call and isinstance(error.step, Call) else None
    given = [] if call is None else [*call.arguments, *call.keywords.values()]
    meaning = library().functions.get(name)
    if meaning is not None and meaning.model == "exit":
        leave_with(tracer, node, given[0] if given else None, call)
    else:
        tracer.builder.effect(Act.RAISE, node, given[0] if given else error, name=name, cause=call)


def _assert(tracer: Tracer, node: cst.Assert) -> None:
    tracer.builder.effect(Act.ASSERT, node, condition(tracer, node.test), name="assert")


def _jump(tracer: Tracer, node: cst.Break | cst.Continue) -> None:
    tracer.builder.effect(Act.BREAK if type(node) is cst.Break else Act.CONTINUE, node)


EXPRESSIONS: Expressions = {cst.Yield: _yield}
STATEMENTS: Statements = {
    cst.SimpleStatementLine: lambda tracer, node: tracer.run(node.body),
    cst.Expr: _expression,
    cst.Import: _import,
    cst.ImportFrom: _import_from,
    cst.Global: _global,
    cst.Nonlocal: _global,
    cst.Return: _return,
    cst.Raise: _raise,
    cst.Assert: _assert,
    cst.Break: _jump,
    cst.Continue: _jump,
}
