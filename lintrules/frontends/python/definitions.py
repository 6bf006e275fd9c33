"""`def`, `lambda` and `class`. A function's body is traced when it is called, or else at the end."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import libcst as cst

from lintrules.frontends.python.objects import Class, Function, Namespace
from lintrules.frontends.python.tracer import Expressions, Statements, Tracer
from lintrules.ir.graph import Value
from lintrules.syntax.python.strings import Chunk, pieces


def note_docstring(tracer: Tracer, owner: cst.CSTNode, body: Sequence[cst.CSTNode]) -> None:
    first = body[0].body[0] if body and isinstance(body[0], cst.SimpleStatementLine) and body[0].body else None
    if isinstance(first, cst.Expr) and isinstance(first.value, cst.SimpleString | cst.ConcatenatedString):
        text = "".join(piece.decoded() for piece in pieces(first.value) if isinstance(piece, Chunk))
        tracer.builder.comment(text, partial(tracer.source.docstring_spans, first.value, owner), is_docstring=True)


def _function(tracer: Tracer, node: cst.FunctionDef, owner: Class | None = None) -> None:
    namespace = tracer.namespace
    # A method does not see the names of its class's body.
    function = Function(node, namespace.parent if owner and namespace.parent else namespace, owner)
    named = (one.decorator.func if isinstance(one.decorator, cst.Call) else one.decorator for one in node.decorators)
    function.decorators = tuple(tracer.dotted(one).rpartition(".")[2] for one in named)
    for name, one in zip(function.decorators, node.decorators, strict=True):
        if name == "parametrize" and _has_computed_cases(one.decorator):
            tracer.evaluate(one.decorator)
    if node not in tracer.defined:
        note_docstring(tracer, node, node.body.body)
    tracer.defined[node] = function
    if "setter" not in function.decorators:
        tracer.bind(function.name, tracer.reify(node, function, function.name))


def _has_computed_cases(decorator: cst.BaseExpression) -> bool:
    """Those may turn out to be none. Tables that are written out are long and tell nothing."""
    cases = decorator.args[1:2] if isinstance(decorator, cst.Call) else ()
    return any(not isinstance(one.value, cst.List | cst.Tuple) for one in cases)


def _lambda(tracer: Tracer, node: cst.Lambda) -> Value:
    function = Function(node, tracer.namespace)
    if isinstance(node.body, cst.Call):
        tracer.defined[node] = function
    return tracer.reify(node, function, function.name)


def _class(tracer: Tracer, node: cst.ClassDef) -> None:
    found = (tracer.lookup(base.value.value) for base in node.bases if isinstance(base.value, cst.Name))
    bases = [thing for value in found if value and isinstance(thing := tracer.thing(value), Class)]
    outer = tracer.namespace
    tracer.namespace = Namespace(outer)
    kind = Class(node.name.value, bases, tracer.namespace)
    note_docstring(tracer, node, node.body.body)
    for statement in node.body.body:
        if isinstance(statement, cst.FunctionDef):
            _function(tracer, statement, kind)
        else:
            kind.fields += _annotated_names(statement)
            tracer.run([statement])
    tracer.namespace = outer
    tracer.bind(kind.name, tracer.reify(node, kind, kind.name))


def _annotated_names(statement: cst.CSTNode) -> list[str]:
    small = statement.body if isinstance(statement, cst.SimpleStatementLine) else ()
    return [one.target.value for one in small if isinstance(one, cst.AnnAssign) and isinstance(one.target, cst.Name)]


EXPRESSIONS: Expressions = {cst.Lambda: _lambda}
STATEMENTS: Statements = {cst.FunctionDef: _function, cst.ClassDef: _class}
