"""Saves a status before something else overwrites it."""

from __future__ import annotations

from lintrules.analysis.hazard import Repair
from lintrules.ir.graph import Flow, Value
from lintrules.knowledge.tables import table
from lintrules.repairs.declarations import split_declaration
from lintrules.sources.overwrites import Overwrite, is_bare_exit
from lintrules.syntax.shell import nodes

_APART = "run the command apart, as in `cmd >out.txt || exit`, and then read the file"


def save_the_status(flow: Flow, code: Value, found: Overwrite) -> Repair:
    if found.is_absent:
        return Repair(table("traits")["without_pipestatus"]["repairs"].get(found.what, _APART))
    if is_bare_exit(code):
        return Repair("give `exit` a code of its own")
    if isinstance(found.by.node, nodes.Declaration) and isinstance(found.by, Value):
        how = "declare the variable on a line of its own, and then `rc=0; x=$(cmd) || rc=$?`"
        return Repair(
            f"save the status at once: {how}", split_declaration(flow, found.by) if code.name == "$?" else None
        )
    array = code.node.name if isinstance(code.node, nodes.Parameter) else ""
    how = "`rc=0; cmd || rc=$?`" if code.name == "$?" else f'`codes=("${{{array}[@]}}")` on the very next line'
    return Repair(f"save the status at once: {how}")
