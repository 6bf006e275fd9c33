"""What kind of code a hazard stands in."""

from __future__ import annotations

from lintrules.analysis.evidence import Setting
from lintrules.ir.graph import Flow, Placed, Scope
from lintrules.knowledge.phrases import is_test_file


def setting_of(flow: Flow, place: Placed) -> Setting:
    if place.fragment.strict_only:
        return Setting.FOREIGN
    return Setting.TEST if is_in_test(flow, place) else Setting.LIVE


def is_in_test(flow: Flow, place: Placed) -> bool:
    """In a file of tests, or in a Python function that a test runner would collect."""
    if place.fragment.role != "step" and is_test_file(flow.project.relative(place.fragment.text.file)):
        return True
    functions = (region for region in place.region.outward() if region.scope is Scope.FUNCTION and not region.called)
    return any(one.language == "python" and one.name.rpartition(".")[2].startswith("test_") for one in functions)
