"""What a generator that is a script of the project can write."""

from __future__ import annotations

from lintrules.frontends.trace import trace
from lintrules.hosts import extract
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Flow, Scope
from lintrules.ir.values import path_key


def writes_one_file(flow: Flow, generator: Command) -> bool:
    """It is a shell script that only puts text together into one file, so no run of it adds another."""
    path = flow.project.resolve(generator.folder or ".", generator.argv[0]) if "/" in generator.argv[0] else None
    file = None if path is None else flow.project.read(path)
    fragments = () if file is None else extract(file, flow.project).fragments
    if len(fragments) != 1 or fragments[0].language != "shell":
        return False
    script = trace(fragments[0], flow.project, flow.knowledge, None)
    writes = script.effects[Act.WRITE]
    targets = {path_key(one.target) for one in writes if one.target is not None}
    is_repeated = any(one.region.nearest(Scope.LOOP) for one in writes)
    return len(targets) == 1 and not is_repeated and all(map(_only_makes_text, script.commands))


def _only_makes_text(command: Command) -> bool:
    facts = command.facts
    is_filter = facts.kind == "text" or (facts.interpreter and facts.steady and command.stdin is not None)
    return command.understood or is_filter or command.program in ("dirname", "basename", "realpath", "pwd")
