"""The two ways in: a filter that other code runs, and a `.jq` file."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from lintrules.frontends.jq.lowering import Lowering
from lintrules.frontends.jq.scope import Scope
from lintrules.frontends.jq.source import JqSource
from lintrules.hosts.fragment import Fragment
from lintrules.ir.builder import Builder
from lintrules.ir.graph import Act, Op, Value
from lintrules.syntax.jq import nodes
from lintrules.text import HOLE, Text


def apply(
    builder: Builder, program: Text, subject: Value, variables: Mapping[str, Value], holes: Mapping[int, Value]
) -> Value:
    """The filter's outputs for the parsed input `subject`. `variables` are named without their `$`.

    `error` is a RAISE, and `input` an ASSERT, in the current region: the caller decides what they end.
    """
    source = JqSource(program)
    with builder.reading(source):
        _note_comments_and_errors(builder, source)
        if source.program.body is None:
            return builder.value(Op.UNKNOWN, _whole(program), subject, *variables.values(), *holes.values())
        lowering = Lowering(builder, subject, variables, holes)
        result = lowering.lower(source.program.body, subject, Scope(variables, {}))
        _note_limit(builder, lowering, program)
        return result


def read(builder: Builder, fragment: Fragment) -> None:
    """A program prints its output. A library's definitions return theirs, with no caller in sight."""
    source, whole = JqSource(fragment.text), _whole(fragment.text)
    with builder.reading(source):
        root = builder.region
        root.source, root.node = source, whole
        _note_comments_and_errors(builder, source)
        body = source.program.body
        if body is None:
            return
        lowering = Lowering(builder, builder.value(Op.UNKNOWN, whole), {}, {})
        if definitions := _library(body):
            _trace_library(builder, lowering, definitions)
        else:
            output = lowering.lower(body, lowering.input, Scope({}, {}))
            builder.effect(Act.PRINT, body, output, name="stdout")
        _note_limit(builder, lowering, fragment.text)


def _library(body: nodes.Node) -> list[nodes.Definition]:
    if not isinstance(body, nodes.Pipe) or body.stages[-1].start < body.end:
        return []
    return [stage for stage in body.stages if isinstance(stage, nodes.Definition)]


def _trace_library(builder: Builder, lowering: Lowering, definitions: list[nodes.Definition]) -> None:
    called = {
        node.signature
        for definition in definitions
        for node in nodes.walk(definition)
        if isinstance(node, nodes.Call) and node.signature != definition.signature
    }
    scope = Scope({}, {})
    for definition in definitions:
        if definition.signature not in called:
            with builder.function(definition, definition.name, called=False):
                result = lowering.lower(definition.body, builder.value(Op.UNKNOWN, definition), scope)
                builder.effect(Act.RETURN, definition.body, result)
        scope = scope.with_definition(definition)


def _note_comments_and_errors(builder: Builder, source: JqSource) -> None:
    content = source.text.content
    for comment in source.program.comments:
        builder.comment(content[comment.start + 1 : comment.end], partial(source.locate, comment))
    # A hole may stand for the very operator or bracket that seems to be missing.
    if HOLE not in content:
        for error in source.program.errors:
            builder.unchecked(source.text.span(error.start, error.end), f"jq syntax: {error.reason}")


def _note_limit(builder: Builder, lowering: Lowering, program: Text) -> None:
    if lowering.passed_limit:
        builder.unchecked(program.span(), f"the jq filter expands past the limit of {lowering.passed_limit}")


def _whole(program: Text) -> nodes.Node:
    return nodes.Node(0, len(program.content))
