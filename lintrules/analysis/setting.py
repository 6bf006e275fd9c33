"""What kind of code a hazard stands in."""

from __future__ import annotations

from lintrules.analysis.actions import action_of
from lintrules.analysis.evidence import Setting
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Placed, Scope
from lintrules.ir.remembering import once_per_flow
from lintrules.knowledge.failures import speaks_of_checking
from lintrules.knowledge.files import extensions
from lintrules.knowledge.phrases import is_test_file
from lintrules.text import HOLE


def setting_of(flow: Flow, place: Placed) -> Setting:
    if place.fragment.strict_only or place.fragment.text.file.path.rpartition(".")[2] in extensions("examples"):
        return Setting.FOREIGN
    if is_in_test(flow, place):
        return Setting.TEST
    return Setting.UNCALLED if _is_dead(flow, place) else Setting.LIVE


def _is_dead(flow: Flow, place: Placed) -> bool:
    """It stands in a shell function that its script never names, and nothing else can call."""
    function = next((region for region in place.region.outward() if not region.called), None)
    fragment = place.fragment
    if function is None or function.language != "shell" or (fragment.host, fragment.role) != ("script", "script"):
        return False
    if place.context.has_unseen_code or fragment.text.content.count(function.name) > 1:
        return False
    from lintrules.link.callers import is_sourced, may_be_sourced

    is_dispatched = any(HOLE in command.program for command in flow.commands)
    return not (is_dispatched or is_sourced(flow) or may_be_sourced(flow))


def is_a_precaution(flow: Flow, query: Placed, test: Placed) -> bool:
    """It stands in a script that builds or changes things, and neither that nor its function is named as a check."""
    if not isinstance(query, Command) or query.facts.kind == "check":
        return False
    for place in (query, test):
        functions = (region.name for region in place.region.outward() if region.scope is Scope.FUNCTION)
        is_named = speaks_of_checking(*functions, place.fragment.text.file.path.rpartition("/")[2])
        if is_named or place.context.job or place.fragment.role not in ("script", "library"):
            return False
    return _does_other_work(flow)


@once_per_flow
def _does_other_work(flow: Flow) -> bool:
    return any(one.facts.kind == "build" or action_of(flow, one) for one in flow.commands)


def is_in_test(flow: Flow, place: Placed) -> bool:
    """In a file of tests, or in a Python function that a test runner would collect."""
    is_file = place.fragment.role != "step" or place.fragment.host == "docker"
    if is_file and is_test_file(flow.project.relative(place.fragment.text.file)):
        return True
    functions = (region for region in place.region.outward() if region.scope is Scope.FUNCTION and not region.called)
    return any(one.language == "python" and one.name.rpartition(".")[2].startswith("test_") for one in functions)
