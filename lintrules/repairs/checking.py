"""Adds `check=True` to `subprocess.run`."""

from __future__ import annotations

from collections.abc import Sequence

from lintrules.analysis.hazard import Hazard, Repair
from lintrules.findings import Fix
from lintrules.frontends.python.edits import with_keyword
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Flow, Scope
from lintrules.repairs import exits
from lintrules.sources.traits import is_known_to


def check_the_process(flow: Flow, call: Call, _shown: Sequence[Hazard]) -> Repair:
    gives_no_status = call.method in ("popen", "getoutput")
    if has_answers(flow, call):
        if gives_no_status or call.method == "getstatusoutput":
            return Repair(
                "use `subprocess.getstatusoutput`, and fail on any status that is not one of this tool's answers"
            )
        return Repair("test `returncode`: fail on any code that is not one of this tool's answers, usually 0 and 1")
    if gives_no_status:
        return Repair(
            "use `subprocess.check_output(command, shell=True, text=True)`, which raises if the command fails"
        )
    if call.method == "getstatusoutput":
        return Repair("test the status, the first of the two results, before using the output")
    if call.method != "run":
        return Repair("once the process has ended, raise or exit unless its `returncode` is 0")
    return Repair("pass `check=True`, or test `returncode` first", pass_check(flow, call))


def has_answers(flow: Flow, call: Call) -> bool:
    """Something that this call starts, for any of its callers, exits non-zero on healthy runs."""
    return any(
        exits.status_is_an_answer(one) or (one.facts.kind == "check" and not is_known_to("lists", one))
        for one in _started_by(flow, call)
    )


def pass_check(flow: Flow, call: Call) -> Fix | None:
    commands = _started_by(flow, call)
    if not all(map(exits.fails_only_on_errors, commands)) or any(map(exits.is_retried, commands)):
        return None
    if any(exits.may_fail_when_healthy(flow, one) for one in commands):
        return None
    if call.source.file is not call.fragment.text.file or any(_may_be_caught(flow, one) for one in commands):
        return None
    edit = with_keyword(call, "check", "True")
    return edit and Fix("Pass check=True", (edit,), safe=False)


def _started_by(flow: Flow, call: Call) -> list[Command]:
    def origin(command: Command) -> object:
        launcher = command.launcher
        return origin(launcher) if isinstance(launcher, Command) else launcher and launcher.node

    return [command for command in flow.commands if origin(command) is call.node]


def _may_be_caught(flow: Flow, command: Command) -> bool:
    """A handler, in sight or not, could skip a later check and carry on."""
    is_enclosed = any(region.scope is Scope.TRY or region.name == "with" for region in command.region.outward())
    return is_enclosed or command.fragment.language != "python" or not exits.callers_are_seen(flow, command)
