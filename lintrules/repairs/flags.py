"""Adds flags to a typed command."""

from __future__ import annotations

from lintrules.analysis.hazard import Hazard, Repair
from lintrules.findings import Fix
from lintrules.ir.commands import Command
from lintrules.repairs.editing import editable_source, insert_after, whole_fix


def add_flags(command: Command, flags: str) -> Fix | None:
    """In a file they might reach an older version of the program, with nobody there to see it refuse them."""
    source, words = editable_source(command), command.facts.subcommand
    if not flags or source is None or command.fragment.role != "typed":
        return None
    name = command.arguments[command.argv.index(words[-1]) if words and words[-1] in command.argv else 0]
    if name.node not in command.node.words:
        return None
    return whole_fix(f"Add `{flags}`", [insert_after(source, name.node.end, f" {flags}")], safe=False)


def with_failing_flag(hazard: Hazard) -> Hazard:
    tool, repair = hazard.source.place, hazard.repair
    if not isinstance(tool, Command) or tool.facts.checker is None or not isinstance(repair, Repair):
        return hazard
    return hazard._replace(repair=repair._replace(fix=add_flags(tool, tool.facts.checker.failing_flag)))
