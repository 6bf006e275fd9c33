"""Traces Python text on its own."""

from textwrap import dedent

from lintrules.frontends.trace import trace as trace_fragment
from lintrules.hosts.fragment import Fragment
from lintrules.ir.graph import Act, Op
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project, Tree
from lintrules.text import HOLE, SourceFile


def trace(code, signs=None):
    """As the file `tools/script.py`. Each `§` is a hole."""
    file = SourceFile("/project/tools/script.py", dedent(code).replace("§", HOLE))
    project = Project(Tree("/project", lambda root: []))
    return trace_fragment(Fragment("python", file.text, "script"), project, Knowledge(), signs)


def printed(flow):
    """What the code prints last."""
    return flow.effects[Act.PRINT][-1].value


def named(flow, name):
    return next(value for values in flow.values.values() for value in values if value.name == name)


def sketch(value):
    """A value and its inputs in one line, such as `COUNT:len(rows)`."""
    if value.op is Op.CONSTANT:
        return repr(value.constant)
    if value.op is Op.UNKNOWN and not value.inputs:
        return value.name or "?"
    label = ":".join(filter(None, (value.op.name, value.name)))
    return f"{label}({', '.join(map(sketch, value.inputs))})"
