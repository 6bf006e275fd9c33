"""An ERR trap that exits stops a script wherever `set -e` would."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from lintrules.frontends.shell.state import Tracer
from lintrules.syntax.shell import nodes, parse

_MAX_DEPTH = 3
_parse = lru_cache(maxsize=8)(parse)


def exits(sh: Tracer) -> bool:
    """Whether a failure here sets off a trap that ends the script with an error."""
    if sh.error_trap is None:
        return False
    action, depth = sh.error_trap
    return (sh.errtrace or sh.call_depth <= depth) and _fails(sh, _parse(action).statements, _MAX_DEPTH)


def _fails(sh: Tracer, statements: Sequence[nodes.Statement], depth: int) -> bool:
    """The trap is traced only at the end, so this goes by its text: an `exit` that stands under no test."""
    for statement in statements:
        command = statement.pipelines[0].stages[0]
        if isinstance(command, nodes.Simple) and command.words and len(statement.pipelines[0].stages) == 1:
            name, *arguments = (word.literal for word in command.words)
            if name == "exit":
                return arguments != ["0"]
            body = sh.functions[name].node.body if name in sh.functions else None
            if depth and isinstance(body, nodes.Group) and not body.subshell and _fails(sh, body.body, depth - 1):
                return True
    return False
