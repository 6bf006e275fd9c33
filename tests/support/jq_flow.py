"""Traces a jq filter on its own."""

from typing import NamedTuple

from lintrules.frontends import jq
from lintrules.frontends.jq.source import JqSource
from lintrules.hosts.fragment import Fragment
from lintrules.ir.builder import Builder
from lintrules.ir.graph import Flow, Op, Value
from lintrules.knowledge.tables import Knowledge
from lintrules.syntax.jq.nodes import Node
from lintrules.text import HOLE, SourceFile


class Traced(NamedTuple):
    flow: Flow
    subject: Value
    output: Value


def new_builder(source):
    fragment = Fragment("jq", SourceFile("/project/filter.jq", source).text, "script")
    return Builder(Flow(fragment, None, Knowledge()))


def trace(source, **constants):
    """Each `§` is a hole, with an unknown value named `hole` behind it."""
    builder = new_builder(source.replace("§", HOLE))
    text, nowhere = builder.flow.fragment.text, Node(0, 0)
    with builder.reading(JqSource(text)):
        subject = builder.value(Op.UNKNOWN, nowhere, name="input")
        variables = {name: builder.constant(nowhere, constant) for name, constant in constants.items()}
        holes = {at: builder.value(Op.UNKNOWN, nowhere, name="hole") for at, sign in enumerate(source) if sign == "§"}
    return Traced(builder.flow, subject, jq.apply(builder, text, subject, variables, holes))


def read(source):
    builder = new_builder(source)
    jq.read(builder, builder.flow.fragment)
    return builder.flow
