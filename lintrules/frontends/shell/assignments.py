"""Everything that puts a value in a variable: `x=`, `local`, `read` and loop heads."""

from __future__ import annotations

from collections.abc import Sequence

from lintrules.frontends.shell.state import Tracer
from lintrules.frontends.shell.words import expand, fields
from lintrules.ir.commands import Holder
from lintrules.ir.graph import Act, Op, Value
from lintrules.syntax.shell import nodes


def assign_all(sh: Tracer, node: nodes.Simple) -> Value:
    """Assignments with no command have the status of their last substitution."""
    first = len(sh.builder.flow.captures)
    for assignment in node.assignments:
        sh.assign(assignment.name, _assigned(sh, assignment, "assignment"))
    captures = sh.builder.flow.captures[first:]
    return captures[-1].ok if captures and captures[-1].holder == "assignment" else sh.succeeded(node, "assignment")


def declare(sh: Tracer, node: nodes.Declaration) -> Value:
    captures = sh.builder.flow.captures
    first = len(captures)
    values = [(assignment.name, _assigned(sh, assignment, "declaration")) for assignment in node.assignments]
    words = [word.literal or "" for word in node.words]
    for word in node.words:
        if word.literal is None:
            expand(sh, word, "declaration")
    if sh.call is not None and node.keyword in ("local", "declare", "typeset") and "-g" not in words:
        values += [(name, sh.builder.value(Op.UNKNOWN, node, name="unset")) for name in words if name.isidentifier()]
        sh.locals = {**sh.locals, **{name: (sh.call, name) for name, _ in values}}
    if node.keyword == "export" or "-x" in words:
        sh.exported += (*(name for name, _ in values), *filter(str.isidentifier, words))
        for _, value in values if len(captures) > first else ():
            sh.builder.effect(Act.STORE, node, value, name="environment")
    for name, value in values:
        sh.assign(name, value)
    status = sh.succeeded(node, node.keyword)
    captures[first:] = [
        capture._replace(declaration=status) if capture.holder == "declaration" else capture
        for capture in captures[first:]
    ]
    return status


def spread(sh: Tracer, node: nodes.Node, names: Sequence[str], line: Value) -> None:
    """Split a line over variables, as `read` does."""
    for index, name in enumerate(names, 1):
        field = line
        if len(names) > 1:
            field = sh.builder.value(Op.MAP, node, line, name="text")
            field.detail = f"field {index}"
        sh.assign(name, field)


def names_read(condition: Sequence[nodes.Statement]) -> list[str] | None:
    """The variables of `while read ..`, or None for any other condition."""
    command = condition[0].pipelines[0].stages[0] if len(condition) == 1 else None
    if not isinstance(command, nodes.Simple) or not command.words or command.words[0].literal != "read":
        return None
    return read_targets([word.literal or "" for word in command.words[1:]])


def read_targets(arguments: Sequence[str]) -> list[str]:
    after_flag = ["", *arguments]
    takes_value = [flag.startswith("-") and flag[-1] in "dnNptu" for flag in after_flag]
    return [name for name, taken in zip(arguments, takes_value, strict=False) if name.isidentifier() and not taken] or [
        "REPLY"
    ]


def clauses(header: nodes.Word) -> list[nodes.Word]:
    """The three parts of `for ((start; test; step))`."""
    found = [nodes.Word(header.start, header.start, [], None)]
    for part in header.parts:
        if not isinstance(part, nodes.Literal):
            found[-1].parts.append(part)
            found[-1].end = part.end
            continue
        at = part.start
        for index, piece in enumerate(part.value.split(";")):
            if index:
                found.append(nodes.Word(at, at, [], None))
            found[-1].parts.append(nodes.Literal(at, at + len(piece), piece, part.quoted))
            found[-1].end = at + len(piece)
            at += len(piece) + 1
    return found


def _assigned(sh: Tracer, node: nodes.Assignment, holder: Holder) -> Value:
    builder = sh.builder
    if node.value is not None and node.index is None:
        value = expand(sh, node.value, holder)
        return builder.text(node, [sh.lookup(node, node.name), value], [node, node.value]) if node.append else value
    items = fields(sh, node.items, holder) if node.items is not None else [expand(sh, node.value or _NO_WORD, holder)]
    if not node.append and node.index is None:
        many = len(items) == 1 and items[0].op is Op.PATHS
        return items[0] if many else builder.value(Op.LIST, node, *items)
    before = sh.lookup(node, node.name)
    if before.op is Op.LIST and node.index is None and len(before.inputs) < _MAX_ELEMENTS:
        return builder.value(Op.LIST, node, *before.inputs, *items)
    return builder.value(Op.ARITHMETIC, node, before, builder.value(Op.LIST, node, *items), name="+")


_NO_WORD = nodes.Word(0, 0, [], "")
_MAX_ELEMENTS = 50
