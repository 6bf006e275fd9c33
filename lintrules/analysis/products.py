"""Later steps that need what failed work was to leave behind: a tool, a file or a deployment."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from lintrules.analysis.effects import effects_after, fails, following, kind_of
from lintrules.analysis.evidence import Handler, Handling
from lintrules.analysis.refusal import refusal, refusal_without
from lintrules.analysis.statuses import is_tested
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, uses
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Flow, Op, Scope, Value, effects_in
from lintrules.ir.steps import line_of
from lintrules.ir.values import path_key, text_of
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.gates import word_of
from lintrules.knowledge.phrases import tools_installed_from, words_in
from lintrules.knowledge.traits import has_trait

_MAX_TRIED = 6
_SOON = 12


def needs_of_product(flow: Flow, work: Command) -> Iterator[Handler]:
    """A failed check still writes its report, and a failed dump its file, so that those are there proves nothing."""
    if work.facts.kind in ("deploy", "script", "install") or (work.callee and work.facts.kind != "check"):
        yield from islice(_polls(flow, work), 1)
    if work.facts.kind in ("deploy", "migrate"):
        inside = work.callee.work if work.callee else [work]
        programs = {one.program for one in inside if one.facts.kind == work.facts.kind}
        later = (one for one in effects_after(work) if isinstance(one, Command) and one.program in programs)
        questions = (one for one in later if one.facts.kind in ("check", "query", "unknown"))
        yield from (Handler(Handling.MAY_STOP, one) for one in islice(questions, _MAX_TRIED) if refusal_without(one.ok))
    if work.facts.kind in ("check", "deploy", "migrate") or (work.facts.kind == "dump" and not unpacks(work)):
        return
    yield from _needs_of_paths(flow, work)
    if work.facts.kind == "download":
        tools = _tools_of(work)
        commands = (effect for effect in effects_after(work) if isinstance(effect, Command))
        for command in islice((one for one in commands if _uses_one_of(tools, one, work)), _MAX_TRIED):
            if refusal_without(command.ok):
                yield Handler(Handling.STOPS, command)
    if work.facts.kind == "install":
        yield from (Handler(Handling.MAY_STOP, one) for one in islice(_tries_of_packages(work), 1))
    job = work.context.job
    tests = (one for one in flow.values[Op.EXISTS] if one.order > work.order and one.context.job is job)
    tests = (one for one in tests if not _is_in_the_project(flow, one.inputs[0]))
    for test in islice(tests, _MAX_TRIED):
        if refusal(Supposition({test: False})):
            yield Handler(Handling.MAY_STOP, test)


def _tries_of_packages(install: Command) -> Iterator[Command]:
    """A package is run or asked after by its name, and the code looks at how that went."""
    packages = {operand.text for operand in install.options.operands if operand.text[:1].isalpha()}
    for command in effects_after(install) if packages else ():
        if isinstance(command, Command) and command.facts.kind != "install" and command.function is None:
            is_named = not packages.isdisjoint((command.program, *(one.text for one in command.options.operands)))
            is_asked = is_named and any(use.role is Role.VERDICT for use in uses(command.output))
            if is_asked or (is_named and (is_tested(command.ok, "if") or refusal_without(command.ok))):
                yield command


def _tools_of(download: Command) -> set[str]:
    return {tool for word in download.argv if "://" in word for tool in tools_installed_from(word)}


def unpacks(work: Command) -> bool:
    return has_trait("unpacks", line_of(work))


def _needs_of_paths(flow: Flow, work: Command) -> Iterator[Handler]:
    """A later command enters, moves or runs a path that the work was to make, and the run fails if that does."""
    needs = ((one, path) for one in _later_in_job(work) if (path := _needed_path(one)) and _makes(work, path))
    for command, path in islice(needs, _MAX_TRIED):
        if not _is_there_anyway(flow, path, work, command) and refusal_without(command.ok):
            # A build's earlier product may still be there.
            is_sure = work.facts.kind in ("install", "download", "dump")
            yield Handler(Handling.STOPS if is_sure else Handling.MAY_STOP, command)


def _polls(flow: Flow, work: Command) -> Iterator[Handler]:
    """The code goes on to wait for something, and fails if that does not come."""
    later = (one for one in effects_after(work) if one.context is work.context)
    pause = next((one for one in later if kind_of(flow, one) == "pause" and one.region.nearest(Scope.LOOP)), None)
    body = pause.region.nearest(Scope.LOOP) if pause else None
    if body is not None and body.branch is not None and not body.holds(work):
        ends = chain(body.effects(), islice(effects_in(following(body.branch)), _SOON))
        # After a deployment, the old version may be the one that answers.
        handling = Handling.MAY_STOP if work.facts.kind == "deploy" else Handling.STOPS
        yield from (Handler(handling, one) for one in ends if fails(one))


def later_work(flow: Flow, work: Command) -> Iterator[Handler]:
    """Among commands whose statuses go unread, each mostly needs those before it, and the last one counts."""
    later = [one for one in _later_in_job(work) if _may_need(flow, work, one)]
    own = [one for one in later if one.context is work.context]
    for command in dict.fromkeys((*own[-_MAX_TRIED:], *later[:_MAX_TRIED], *later[len(own) :][:_MAX_TRIED])):
        if refusal_without(command.ok):
            yield Handler(Handling.MAY_STOP, command)
            return


def _later_in_job(work: Command) -> Iterator[Command]:
    return (one for one in effects_after(work) if isinstance(one, Command) and one.context.job is work.context.job)


def _may_need(flow: Flow, work: Command, later: Command) -> bool:
    """The same work on another item does not."""
    if not later.understood and later.facts.kind in (*WORK, "query", "unknown"):
        return later.title != work.title
    path = _needed_path(later)
    return path is not None and not _is_there_anyway(flow, path, work, later)


def _needed_path(command: Command) -> Value | None:
    if "/" in command.argv[0] and command.facts.kind in ("script", "unknown"):
        return command.arguments[0]
    index, operands = command.facts.needs_path, command.options.operands
    return operands[index].value if index is not None and index < len(operands) and not command.function else None


def _makes(work: Command, path: Value) -> bool:
    """An image or a CI job starts with no product, so what lies in a folder for those comes from its build."""
    is_fresh = work.fragment.host == "docker" or work.context.job is not None
    folder = text_of(path).removeprefix("./").partition("/")[0]
    return _names(work, path) or (is_fresh and work.facts.kind == "build" and word_of("built", folder) == folder)


def _names(work: Command, path: Value) -> bool:
    """It lies in a place that the work is given, or is called as what the work fetches."""
    if any(_lies_in(path, given) for given in work.arguments[1 + len(work.facts.subcommand) :]):
        return True
    return work.facts.kind != "script" and not _tools_of(work).isdisjoint(words_in(text_of(path)))


def _lies_in(path: Value, folder: Value) -> bool:
    inner, outer = path_key(path).parts, path_key(folder).parts
    if not outer or len(outer) > len(inner) or inner[: len(outer) - 1] != outer[:-1]:
        return False
    last, own = outer[-1], inner[len(outer) - 1]
    return last == own or (isinstance(last, str) and isinstance(own, str) and own.startswith(last.rstrip("/") + "/"))


def _is_there_anyway(flow: Flow, path: Value, work: Command, user: Command) -> bool:
    """It is the project's or the system's, or other code has named it before, as a redirect or `mkdir` does."""
    key, text = path_key(path), text_of(path)
    if _is_in_the_project(flow, path) or not text.strip("./-") or (text.startswith("/") and text.count("/") == 1):
        return True
    written = (one.target for one in flow.effects[Act.WRITE] if one.order < user.order and one.cause is not work)
    others = (one for one in flow.commands if one.order < user.order and one is not work)
    made = (word for one in others if one.facts.kind in ("local", "change") for word in one.arguments[1:][-1:])
    return any(one is not None and path_key(one) == key for one in chain(written, made))


def _is_in_the_project(flow: Flow, named: Value) -> bool:
    path = flow.project.resolve(named.fragment.folder, text_of(named))
    return path is not None and flow.project.kind(path) != "missing"


def _uses_one_of(tools: set[str], command: Command, download: Command) -> bool:
    if command.facts.like in (download.facts.like, "shell") or command.understood:
        return False
    is_named = not tools.isdisjoint(words_in(command.program))
    return is_named or (command.facts.kind == "install" and not tools.isdisjoint(command.argv))
