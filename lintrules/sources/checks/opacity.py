"""Whether a check that has no row is known to fail on a fault."""

from __future__ import annotations

import posixpath
import re

from lintrules.analysis.refusal import refusal_without
from lintrules.ir.commands import Callee, Command
from lintrules.ir.graph import Act, Context, Effect, Flow, Op, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import upstream
from lintrules.knowledge.commands import Programs
from lintrules.knowledge.hosts import script_signs
from lintrules.knowledge.phrases import (
    enforcing_flags,
    has_a_checking_flag,
    has_an_enforcing_flag,
    is_test_file,
    names_a_check,
    names_a_survey,
    names_tests,
)
from lintrules.knowledge.runners import task_runners
from lintrules.knowledge.wiring import action_named
from lintrules.link.summaries import refuses
from lintrules.sources.checks.inventory import contexts_around, hands_on_a_check
from lintrules.sources.checks.tools import checker_of

_PASS_ON = (Op.STATUS, Op.ENDED, Op.PASSED, Op.MERGE, Op.LOOPED, Op.CARRIED, Op.CODE, Op.AND, Op.OR)
_QUOTED_WORD = r"""[(\[,] *["'`](?:[\w./-]*/)?([\w-]+)["'` ]"""
"""How a call names the program that it starts."""
_RUN_CODE = ("check", "build", "script")
_PASSED_ON = (*_RUN_CODE, "install", "deploy", "migrate")
"""To stop because such work has failed is no test of one's own."""
_NOT_KNOWN = "it is not known whether it fails on a fault"


def why_not_known(flow: Flow, check: Command) -> str:
    """Empty for a known checker, a script that has a way to refuse, and a program that is named or run as a test."""
    if checker := checker_of(flow, check):
        return "what it runs was not followed" if checker.role == "test" and checker.name in task_runners() else ""
    if flag := _flag_left_out(flow, check):
        return f"its script knows `{flag}`, and may fail only with that"
    if check.callee is not None:
        return _of_a_callee(flow, check, check.callee)
    if hands_on_a_check(flow, check):
        return "it may not pass on the status of the checker that it runs"
    if _is_a_script_that_fails(check) or _stands_alone(flow, check) or _is_a_compiler(check):
        return ""
    if unfollowed := _unfollowed(flow, check):
        return unfollowed
    labels = (one.fragment.label for one in contexts_around(check) if one.fragment.language != "plan")
    is_known = _says_that_it_checks(check) or any(map(names_tests, labels))
    return "" if is_known and check.language != "plan" else _NOT_KNOWN


def _flag_left_out(flow: Flow, check: Command) -> str:
    """Many scripts only report, unless they are told to enforce."""
    paths = (flow.project.resolve(check.folder, word) for word in check.argv[:3] if "." in word or "/" in word)
    scripts = filter(None, (flow.project.read(path) for path in (*paths, *_sources_of(flow, check)) if path))
    known = [flag for file in scripts for flag in enforcing_flags(file.content)]
    return known[0] if known and not has_an_enforcing_flag(check.argv) else ""


def _says_that_it_checks(program: Command) -> bool:
    is_named = program.facts.kind == "check" or names_a_check(program.title) or has_a_checking_flag(program.argv)
    return is_named and not names_a_survey(program.title)


@once_per_flow
def judging_contexts(flow: Flow) -> set[Context]:
    """Those that can fail over something that they have looked at, and not only over how they were started."""
    stops = (*flow.effects[Act.EXIT], *flow.effects[Act.ASSERT], *flow.effects[Act.RAISE])
    found = {stop.context for stop in stops if (stop.act is Act.RAISE or refuses(stop)) and _rests_on_data(stop)}
    tests = (one for one in flow.commands if _answers_by_status(one))
    return found | {one.context for one in tests if _decides(one) or refusal_without(one.ok)}


def _decides(test: Command) -> bool:
    """The status of its step or script is its own, or the opposite."""
    ok = test.context.ok
    ends = (test.ok, test.pipeline.ok) if test.pipeline and test.pipeline.stages[-1].command is test else (test.ok,)
    return ok is not None and not set(ends).isdisjoint(upstream(ok, lambda one: one.op in (Op.NOT, Op.ENDED)))


def _answers_by_status(command: Command) -> bool:
    is_told_to = command.facts.like in ("jq", "sort") and command.options.has("-e", "--exit-status", "--check")
    return is_told_to or command.facts.like in ("grep", "diff") or command.facts.asserts


def _rests_on_data(stop: Effect) -> bool:
    """An `exit 1` that nothing guards rests on the tests of the ways out before it."""
    is_last = stop.region is stop.context.region and stop.act is Act.EXIT
    if is_last and (stop.value is None or stop.value.op is not Op.CONSTANT):
        return True
    ways = [one for one in stop.region.effects() if one.act is Act.EXIT] if is_last else [stop]
    regions = (region for way in ways for region in way.region.outward() if region.inner is stop.context)
    tests = (stop.value, *(test for region in regions for test, _ in region.guards))
    return any(_is_data(one) for test in tests if test for one in upstream(test))


def _is_data(value: Value) -> bool:
    if isinstance(value.step, Command) and not value.step.understood:
        facts = value.step.facts
        is_relayed = value.op is Op.STATUS and facts.kind in _PASSED_ON and value.step.callee is None
        return facts.kind != "local" and facts.wraps is None and not is_relayed
    if value.op is Op.COMPARE and value.name in ("<", "<=", ">", ">="):  # A measure is held against a limit.
        return any(one.op is Op.OUTPUT for one in upstream(value))
    return value.language != "plan" and value.op in (
        Op.FILE,
        Op.PATHS,
        Op.CALL,
        Op.EXISTS,
        Op.MERGE,
        Op.LOOPED,
        Op.RAISED,
    )


def _of_a_callee(flow: Flow, check: Command, callee: Callee) -> str:
    judges = any(around.caller is check for one in judging_contexts(flow) for around in contexts_around(one.region))
    if not callee.is_whole and not (judges and check.program not in task_runners()):
        return "a part of what it runs was not followed"
    last = max(callee.work, key=lambda one: one.order, default=None)
    is_passed_on = last is not None and last.facts.kind in (*_RUN_CODE, "unknown") and not why_not_known(flow, last)
    opaque = (one for one in callee.work if one.facts.kind in ("check", "script") and one.callee is None)
    is_a_test = any(map(names_tests, check.argv[:3])) and not any(_unfollowed(flow, one) for one in opaque)
    return "" if judges or is_passed_on or is_a_test else "no test of its own is seen to fail it"


def _is_a_script_that_fails(action: Command) -> bool:
    """An action that runs the script it is given, which has a way to fail."""
    return action.language == "plan" and action_named(action.program).can_fail(" ".join(action.argv))


def _is_a_compiler(command: Command) -> bool:
    """It is a checker that builds too, as it is called."""
    return command.facts.kind == "build" and command.facts.checker is not None


def _unfollowed(flow: Flow, check: Command) -> str:
    programs, facts = flow.knowledge.index(Programs), check.facts
    if check.language == "plan":
        return ""
    owners = (programs.find([check.program, *facts.subcommand[:count]]) for count in (0, 1))
    if check.program in task_runners() or any(one.depth and one.kind in ("build", "script") for one in owners):
        return "what it runs was not followed"
    path = flow.project.resolve(check.folder, check.argv[0]) if "/" in check.argv[0] else None
    is_a_file = posixpath.splitext(check.title)[1] not in ("", ".exe") or (path and flow.project.kind(path) == "file")
    is_elsewhere = check.wrappers and check.folder is None
    return "its script was not followed" if facts.interpreter or is_a_file or is_elsewhere else ""


def always_passes(check: Command) -> bool:
    """It is a script or a target whose status rests on nothing that can fail."""
    callee = check.callee
    if callee is None or callee.ok is None or not callee.is_whole or callee.refuses:
        return False
    behind = upstream(callee.ok, lambda one: one.op in _PASS_ON)
    return all(one.constant is True or (one.op in _PASS_ON and one.inputs) for one in behind)


def _stands_alone(flow: Flow, check: Command) -> bool:
    """It runs a script in another language that has a failing exit, and starts no checker, task or script."""
    paths = _sources_of(flow, check)
    signs = script_signs(paths[0]) if paths else None
    code = "\n".join(file.content for file in map(flow.project.read, paths) if file)
    if signs is None or not re.search(signs.fails, code):
        return False
    if not re.search(signs.starts, code):
        return True
    programs = flow.knowledge.index(Programs)
    started = {word: programs.find([word]) for word in re.findall(_QUOTED_WORD, code) if programs.has_row(word)}
    runs_more = (one.kind in _RUN_CODE or one.wraps is not None or one.interpreter for one in started.values())
    return bool(started) and not any(runs_more) and task_runners().keys().isdisjoint(started)


def _sources_of(flow: Flow, check: Command) -> list[str]:
    """The script that it names, or the files of the Go package that it runs."""
    project = flow.project
    words = [word for word in check.argv[1:] if not word.startswith("-")]
    package = words[1] if check.facts.package and len(words) > 1 else ""
    if package.startswith(".") and (folder := project.resolve(check.folder, package)) and not script_signs(package):
        return [path for path in project.glob(f"{folder}/{check.facts.package}") if not is_test_file(path)]
    script = next((word for word in (check.argv[0], *words[:3]) if script_signs(word)), "")
    return [path] if script and (path := project.resolve(check.folder, script)) else []
