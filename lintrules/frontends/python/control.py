"""Compound statements: `if`, loops, `try`, `with` and `match`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import libcst as cst

from lintrules.frontends.python.assignment import assign, assigned_in
from lintrules.frontends.python.operators import compare, condition, settled
from lintrules.frontends.python.tracer import Statements, Tracer
from lintrules.frontends.python.unrolling import rounds
from lintrules.ir.graph import Branch, Call, Guard, Op, Value


def _nothing() -> None:
    return None


def _run_clause(tracer: Tracer, clause: cst.If | cst.Else | cst.Finally | None) -> None:
    if isinstance(clause, cst.If):
        _if(tracer, clause)
    elif clause is not None:
        tracer.run(clause.body.body)


def _if(tracer: Tracer, node: cst.If) -> None:
    test = condition(tracer, node.test)
    is_entry_point = test.name == "==" and test.op is Op.COMPARE and test.inputs[0].name == "__name__"
    truth = True if is_entry_point else settled(tracer, test)
    then, otherwise = partial(tracer.run, node.body.body), partial(_run_clause, tracer, node.orelse)
    if truth is None:
        tracer.builder.either(node, "if", test, then, otherwise)
    else:
        (then if truth else otherwise)()


def _for(tracer: Tracer, node: cst.For) -> None:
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


def _round(tracer: Tracer, node: cst.For, over: Value, item: Value | None) -> None:
    with tracer.builder.loop(node, assigned_in(tracer, node), over) as loop:
        assert loop.item is not None
        assign(tracer, node.target, item or loop.item)
        tracer.run(node.body.body)


def _while(tracer: Tracer, node: cst.While) -> None:
    with tracer.builder.loop(node, assigned_in(tracer, node)):
        test = condition(tracer, node.test)
        if not test.constant:
            tracer.builder.stay_while(node.test, test)
        tracer.run(node.body.body)
    _after_loop(tracer, node)


def _after_loop(tracer: Tracer, node: cst.For | cst.While) -> None:
    if node.orelse is not None:
        ran_out = tracer.unknown(node.orelse, name="no break", detail="else")
        tracer.builder.either(node.orelse, "if", ran_out, partial(_run_clause, tracer, node.orelse), _nothing)


def _try(tracer: Tracer, node: cst.Try | cst.TryStar) -> None:
    builder = tracer.builder
    handlers: list[tuple[cst.CSTNode, list[str], Callable[[], None]]] = [
        (one, _exceptions(tracer, one.type), partial(_handle, tracer, one)) for one in node.handlers
    ]
    catches_all = any(not names or "Exception" in names or "BaseException" in names for _, names, _ in handlers)
    if node.finalbody is not None and not catches_all and _leaves_with_variable(tracer, node.finalbody):
        handlers.append((node.finalbody, ["BaseException"], _nothing))
    if handlers:
        branch = builder.attempt(node, partial(tracer.run, node.body.body), handlers).branch
        if node.orelse is not None:
            _try_else(tracer, node.orelse, branch)
    else:
        tracer.run(node.body.body)
    if node.finalbody is not None:
        with builder.block(node.finalbody, "finally"):
            _run_clause(tracer, node.finalbody)


def _leaves_with_variable(tracer: Tracer, clause: cst.Finally) -> bool:
    """Its `return x` or `sys.exit(x)` swallows an exception, and then gives what `x` was before the `try`."""
    last = clause.body.body[-1]
    end = last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last
    if isinstance(end, cst.Expr) and isinstance(end.value, cst.Call) and end.value.args:
        is_exit = tracer.dotted(end.value.func) in ("sys.exit", "os._exit", "exit")
        given = end.value.args[0].value if is_exit else None
    else:
        given = end.value if isinstance(end, cst.Return) else None
    return isinstance(given, cst.Name) and given.value not in ("True", "False", "None")


def _try_else(tracer: Tracer, clause: cst.Else, branch: Branch) -> None:
    raised = [arm.guards[0].test for arm in branch.arms[1:] if arm.leaves is None]
    if not raised:
        _run_clause(tracer, clause)
        return
    quiet = ([Guard(test, False) for test in raised], partial(_run_clause, tracer, clause))
    tracer.builder.branch(clause, "if", [quiet, *(([Guard(test, True)], _nothing) for test in raised)])


def _exceptions(tracer: Tracer, node: cst.BaseExpression | None) -> list[str]:
    if node is None:
        return []
    named = [part.value for part in node.elements] if isinstance(node, cst.Tuple) else [node]
    return [tracer.dotted(one) or "?" for one in named]


def _handle(tracer: Tracer, handler: cst.ExceptHandler | cst.ExceptStarHandler) -> None:
    if handler.name is not None:
        assign(tracer, handler.name.name, tracer.unknown(handler.name.name, detail="exception"))
    tracer.run(handler.body.body)


def _with(tracer: Tracer, node: cst.With, first: int = 0) -> None:
    if first == len(node.items):
        tracer.run(node.body.body)
        return
    item = node.items[first]
    subject = tracer.evaluate(item.item)
    if item.asname is not None:
        assign(tracer, item.asname.name, subject)
    rest = partial(_with, tracer, node, first + 1)
    if isinstance(subject.step, Call) and subject.step.name == "contextlib.suppress":
        tracer.builder.attempt(node, rest, [(item.item, [one.name for one in subject.step.arguments], _nothing)])
    else:
        with tracer.builder.block(node, "with", subject):
            rest()


def _match(tracer: Tracer, node: cst.Match) -> None:
    subject = tracer.evaluate(node.subject)
    missed: list[Guard] = []
    arms = []
    for case in node.cases:
        test = _pattern(tracer, case.pattern, subject)
        if case.guard is not None:
            extra = condition(tracer, case.guard)
            test = extra if test is None else tracer.make(Op.AND, case.guard, test, extra)
        arms.append(([*missed, Guard(test, True)] if test else missed, partial(tracer.run, case.body.body)))
        if test is None:
            break
        missed = [*missed, Guard(test, False)]
    else:
        arms.append((missed, partial(tracer.run, ())))
    tracer.builder.branch(node, "case", arms)


def _pattern(tracer: Tracer, pattern: cst.MatchPattern, subject: Value) -> Value | None:
    """The test that the pattern makes, or None if it takes anything. Binds the names that it captures."""
    if isinstance(pattern, cst.MatchValue | cst.MatchSingleton):
        return compare(tracer, pattern.value, "==", subject, tracer.evaluate(pattern.value))
    if isinstance(pattern, cst.MatchAs):
        if pattern.name is not None:
            tracer.bind(pattern.name.value, subject)
        return None if pattern.pattern is None else _pattern(tracer, pattern.pattern, subject)
    if isinstance(pattern, cst.MatchOr):
        tests = [_pattern(tracer, one.pattern, subject) for one in pattern.patterns]
        return None if None in tests else tracer.make(Op.OR, pattern, *filter(None, tests))
    if isinstance(pattern, cst.MatchList | cst.MatchTuple) and not pattern.patterns:
        return tracer.make(Op.NOT, pattern, subject)
    for inner in _inner_patterns(pattern.children):
        _pattern(tracer, inner, tracer.unknown(inner, subject))
    if isinstance(pattern, cst.MatchClass):
        return tracer.unknown(pattern, subject, tracer.evaluate(pattern.cls), name="isinstance")
    return tracer.unknown(pattern, subject)


def _inner_patterns(nodes: Sequence[cst.CSTNode]) -> list[cst.MatchPattern]:
    return [
        found
        for node in nodes
        for found in ([node] if isinstance(node, cst.MatchPattern) else _inner_patterns(node.children))
    ]


STATEMENTS: Statements = {
    cst.If: _if,
    cst.For: _for,
    cst.While: _while,
    cst.Try: _try,
    cst.TryStar: _try,
    cst.With: _with,
    cst.Match: _match,
}
