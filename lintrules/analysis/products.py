"""Later steps that need what failed work was to leave behind: a tool, a file or a deployment."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.effects import effects_after
from lintrules.analysis.evidence import Handler, Handling
from lintrules.analysis.refusal import refusal, refusal_without
from lintrules.analysis.statuses import is_tested
from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.phrases import tools_installed_from, words_in

_MAX_TRIED = 6


def needs_of_product(flow: Flow, work: Command) -> Iterator[Handler]:
    """A failed check still writes its report, and a failed dump its file, so that those are there proves nothing."""
    if work.facts.kind in ("deploy", "migrate"):
        inside = work.callee.work if work.callee else [work]
        programs = {one.program for one in inside if one.facts.kind == work.facts.kind}
        later = (one for one in effects_after(work) if isinstance(one, Command) and one.program in programs)
        questions = (one for one in later if one.facts.kind in ("check", "query", "unknown"))
        yield from (Handler(Handling.MAY_STOP, one) for one in islice(questions, _MAX_TRIED) if refusal_without(one.ok))
    if work.facts.kind in ("check", "dump", "deploy", "migrate"):
        return
    if work.facts.kind == "download":
        tools = {tool for word in work.argv if "://" in word for tool in tools_installed_from(word)}
        commands = (effect for effect in effects_after(work) if isinstance(effect, Command))
        for command in islice((one for one in commands if _uses_one_of(tools, one, work)), _MAX_TRIED):
            if refusal_without(command.ok):
                yield Handler(Handling.STOPS, command)
    if work.facts.kind == "install":
        yield from (Handler(Handling.MAY_STOP, one) for one in islice(_tries_of_packages(work), 1))
    job = work.context.job
    tests = (one for one in flow.values[Op.EXISTS] if one.order > work.order and one.context.job is job)
    tests = (one for one in tests if not _is_in_the_project(flow, one))
    for test in islice(tests, _MAX_TRIED):
        if refusal(Supposition({test: False})):
            yield Handler(Handling.MAY_STOP, test)


def _tries_of_packages(install: Command) -> Iterator[Command]:
    """A package is run or asked after by its name, and the code looks at how that went."""
    packages = {operand.text for operand in install.options.operands if operand.text[:1].isalpha()}
    for command in effects_after(install) if packages else ():
        if isinstance(command, Command) and command.facts.kind != "install" and command.function is None:
            is_named = not packages.isdisjoint((command.program, *(one.text for one in command.options.operands)))
            if is_named and (is_tested(command.ok, "if") or refusal_without(command.ok)):
                yield command


def _is_in_the_project(flow: Flow, test: Value) -> bool:
    path = flow.project.resolve(test.fragment.folder, text_of(test.inputs[0]))
    return path is not None and flow.project.kind(path) != "missing"


def _uses_one_of(tools: set[str], command: Command, download: Command) -> bool:
    if command.facts.like in (download.facts.like, "shell") or command.understood:
        return False
    is_named = not tools.isdisjoint(words_in(command.program))
    return is_named or (command.facts.kind == "install" and not tools.isdisjoint(command.argv))
