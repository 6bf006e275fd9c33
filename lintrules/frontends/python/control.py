"""Compound statements: `if`, loops, `try`, `with` and `match`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from lintrules.frontends.python.access import unstarred
from lintrules.frontends.python.assignment import assign, assigned_in
from lintrules.frontends.python.operators import compare, condition, settled
from lintrules.frontends.python.tracer import Statements, Tracer
from lintrules.frontends.python.unrolling import rounds
from lintrules.ir.graph import Branch, Call, Guard, Op, Value
from lintrules.syntax.python.tree import Clause


def _nothing() -> None:
    return None


def _if(tracer: Tracer, node: ast.If) -> None:
    test = condition(tracer, node.test)
    is_entry_point = test.name == "==" and test.op is Op.COMPARE and test.inputs[0].name == "__name__"
    truth = True if is_entry_point else settled(tracer, test)
    then, otherwise = partial(tracer.run, node.body), partial(tracer.run, node.orelse)
    if truth is None:
        tracer.builder.either(node, "if", test, then, otherwise)
    else:
        (then if truth else otherwise)()


def _for(tracer: Tracer, node: ast.For | ast.AsyncFor) -> None:
    over = tracer.evaluate(node.iter)
    items = rounds(tracer, node, over)
    if items is None:
        _round(tracer, node, over, None)
    else:
        tracer.is_unrolling = True
        for item in items:
            _round(tracer, node, over, item)
        tracer.is_unrolling = False
    _after_loop(tracer, node)


def _round(tracer: Tracer, node: ast.For | ast.AsyncFor, over: Value, item: Value | None) -> None:
    with tracer.builder.loop(node, assigned_in(tracer, node), over) as loop:
        assert loop.item is not None
        assign(tracer, node.target, item or loop.item)
        tracer.run(node.body)


def _while(tracer: Tracer, node: ast.While) -> None:
    with tracer.builder.loop(node, assigned_in(tracer, node)):
        test = condition(tracer, node.test)
        if not test.constant:
            tracer.builder.stay_while(node.test, test)
        tracer.run(node.body)
    _after_loop(tracer, node)


def _after_loop(tracer: Tracer, node: ast.For | ast.AsyncFor | ast.While) -> None:
    if node.orelse:
        clause = tracer.tree.clause(node, "orelse")
        ran_out = tracer.unknown(clause, name="no break", detail="else")
        tracer.builder.either(clause, "if", ran_out, partial(tracer.run, node.orelse), _nothing)


def _try(tracer: Tracer, node: ast.Try | ast.TryStar) -> None:
    builder = tracer.builder
    handlers: list[tuple[ast.AST, list[str], Callable[[], None]]] = [
        (one, _exceptions(tracer, one.type), partial(_handle, tracer, one)) for one in node.handlers
    ]
    catches_all = any(not names or "Exception" in names or "BaseException" in names for _, names, _ in handlers)
    if node.finalbody and not catches_all and _leaves_with_variable(tracer, node.finalbody[-1]):
        handlers.append((tracer.tree.clause(node, "finalbody"), ["BaseException"], _nothing))
    if handlers:
        branch = builder.attempt(node, partial(tracer.run, node.body), handlers).branch
        if node.orelse:
            _try_else(tracer, tracer.tree.clause(node, "orelse"), branch)
    else:
        tracer.run(node.body)
    if node.finalbody:
        with builder.block(tracer.tree.clause(node, "finalbody"), "finally"):
            tracer.run(node.finalbody)


def _leaves_with_variable(tracer: Tracer, end: ast.stmt) -> bool:
    """A last `return x` or `sys.exit(x)` in `finally` swallows an exception, and gives the `x` before the `try`."""
    if isinstance(end, ast.Expr) and isinstance(end.value, ast.Call) and end.value.args:
        is_exit = tracer.dotted(end.value.func) in ("sys.exit", "os._exit", "exit")
        given = end.value.args[0] if is_exit else None
    else:
        given = end.value if isinstance(end, ast.Return) else None
    return isinstance(given, ast.Name)


def _try_else(tracer: Tracer, clause: Clause, branch: Branch) -> None:
    raised = [arm.guards[0].test for arm in branch.arms[1:] if arm.leaves is None]
    if not raised:
        tracer.run(clause.body)
        return
    quiet = ([Guard(test, False) for test in raised], partial(tracer.run, clause.body))
    tracer.builder.branch(clause, "if", [quiet, *(([Guard(test, True)], _nothing) for test in raised)])


def _exceptions(tracer: Tracer, node: ast.expr | None) -> list[str]:
    if node is None:
        return []
    named = map(unstarred, node.elts) if isinstance(node, ast.Tuple) else [node]
    return [tracer.dotted(one) or "?" for one in named]


def _handle(tracer: Tracer, handler: ast.ExceptHandler) -> None:
    if handler.name is not None:
        tracer.bind(handler.name, tracer.unknown(tracer.tree.caught_as(handler), detail="exception"))
    tracer.run(handler.body)


def _with(tracer: Tracer, node: ast.With | ast.AsyncWith, first: int = 0) -> None:
    if first == len(node.items):
        tracer.run(node.body)
        return
    item = node.items[first]
    subject = tracer.evaluate(item.context_expr)
    if item.optional_vars is not None:
        assign(tracer, item.optional_vars, subject)
    rest = partial(_with, tracer, node, first + 1)
    if isinstance(subject.step, Call) and subject.step.name == "contextlib.suppress":
        tracer.builder.attempt(
            node, rest, [(item.context_expr, [one.name for one in subject.step.arguments], _nothing)]
        )
    else:
        with tracer.builder.block(node, "with", subject):
            rest()


def _match(tracer: Tracer, node: ast.Match) -> None:
    subject = tracer.evaluate(node.subject)
    missed: list[Guard] = []
    arms = []
    for case in node.cases:
        test = _pattern(tracer, case.pattern, subject)
        if case.guard is not None:
            extra = condition(tracer, case.guard)
            test = extra if test is None else tracer.make(Op.AND, case.guard, test, extra)
        arms.append(([*missed, Guard(test, True)] if test else missed, partial(tracer.run, case.body)))
        if test is None:
            break
        missed = [*missed, Guard(test, False)]
    else:
        arms.append((missed, partial(tracer.run, ())))
    tracer.builder.branch(node, "case", arms)


def _pattern(tracer: Tracer, pattern: ast.pattern, subject: Value) -> Value | None:
    """The test that the pattern makes, or None if it takes anything. Binds the names that it captures."""
    if isinstance(pattern, ast.MatchValue):
        return compare(tracer, pattern.value, "==", subject, tracer.evaluate(pattern.value))
    if isinstance(pattern, ast.MatchSingleton):
        return compare(tracer, pattern, "==", subject, tracer.builder.constant(pattern, pattern.value))
    if isinstance(pattern, ast.MatchAs):
        if pattern.name is not None:
            tracer.bind(pattern.name, subject)
        return None if pattern.pattern is None else _pattern(tracer, pattern.pattern, subject)
    if isinstance(pattern, ast.MatchOr):
        tests = [_pattern(tracer, one, subject) for one in pattern.patterns]
        return None if None in tests else tracer.make(Op.OR, pattern, *filter(None, tests))
    if isinstance(pattern, ast.MatchSequence) and not pattern.patterns:
        return tracer.make(Op.NOT, pattern, subject)
    for inner in ast.iter_child_nodes(pattern):
        if isinstance(inner, ast.pattern) and not isinstance(inner, ast.MatchStar):
            _pattern(tracer, inner, tracer.unknown(inner, subject))
    if isinstance(pattern, ast.MatchClass):
        return tracer.unknown(pattern, subject, tracer.evaluate(pattern.cls), name="isinstance")
    return tracer.unknown(pattern, subject)


STATEMENTS: Statements = {
    ast.If: _if,
    ast.For: _for,
    ast.AsyncFor: _for,
    ast.While: _while,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.With: _with,
    ast.AsyncWith: _with,
    ast.Match: _match,
}
