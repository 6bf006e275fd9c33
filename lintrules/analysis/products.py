"""Later steps that need what failed work was to leave behind: a tool, or a file."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.effects import effects_after
from lintrules.analysis.evidence import Handler, Handling
from lintrules.analysis.refusal import refusal, refusal_without
from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op
from lintrules.knowledge.phrases import tools_installed_from, words_in

_MAX_TRIED = 6


def needs_of_product(flow: Flow, work: Command) -> Iterator[Handler]:
    """A failed check still writes its report, and a failed dump its file, so only other work has such a product."""
    if work.facts.kind in ("check", "dump", "deploy", "migrate"):
        return
    if work.facts.kind == "download":
        tools = {tool for word in work.argv if "://" in word for tool in tools_installed_from(word)}
        commands = (effect for effect in effects_after(work) if isinstance(effect, Command))
        for command in islice((one for one in commands if _uses_one_of(tools, one, work)), _MAX_TRIED):
            if refusal_without(command.ok):
                yield Handler(Handling.STOPS, command)
    job = work.context.job
    tests = (one for one in flow.values[Op.EXISTS] if one.order > work.order and one.context.job is job)
    for test in islice(tests, _MAX_TRIED):
        if refusal(Supposition({test: False})):
            yield Handler(Handling.MAY_STOP, test)


def _uses_one_of(tools: set[str], command: Command, download: Command) -> bool:
    if command.facts.like in (download.facts.like, "shell") or command.understood:
        return False
    is_named = not tools.isdisjoint(words_in(command.program))
    return is_named or (command.facts.kind == "install" and not tools.isdisjoint(command.argv))
