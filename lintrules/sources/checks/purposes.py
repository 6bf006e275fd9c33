"""Whether the code around a check exists to enforce it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from lintrules.analysis.effects import MAX_EFFECTS, fails_anyway
from lintrules.ir.graph import Act, Effect, Flow, Placed, Scope
from lintrules.ir.values import text_of
from lintrules.knowledge.failures import speaks_of, speaks_of_checking, speaks_of_reporting
from lintrules.knowledge.gates import word_of
from lintrules.knowledge.phrases import sounds_like
from lintrules.sources.checks.inventory import contexts_around

RELIED_ON = "something relies on the exit status"
"""What a finding assumes of code that CI is not seen to run."""
_NEAR = 6
"""How many lines a finding may span."""


def may_enforce(placed: Placed) -> bool:
    """It runs for its status, in code that is not there to report, and that does not fail anyway."""
    fragment = placed.fragment
    if fragment.strict_only or fragment.fails_on_stderr or fragment.role in ("typed", "value", "library"):
        return False
    if not all(region.called and region.name != "trap" for region in placed.region.outward()):
        return False
    return not any(map(is_a_report, _names_around(placed))) and not fails_anyway(placed)


def is_a_report(name: str) -> bool:
    return speaks_of_reporting(name)


def is_named_a_gate(placed: Placed) -> bool:
    """Its script, step or target is."""
    return speaks_of("gate", unit_name(placed)) or _drives_tests(placed)


def is_meant_as_a_check(placed: Placed) -> bool:
    """Its function, script, step or target is named as one, or the nearest of them says that something has passed."""
    functions = [region for region in placed.region.outward() if region.scope is Scope.FUNCTION]
    if speaks_of_checking(*(region.name for region in functions), unit_name(placed)):
        return True
    effects = islice((functions[0] if functions else placed.context.region).effects(), MAX_EFFECTS)
    return any(word_of("examined", text_of(one.value)) for one in effects if one.act is Act.PRINT and one.value)


def is_a_hook(placed: Placed) -> bool:
    """It is named as one whose failure stops a commit or a push."""
    return unit_name(placed).startswith(("pre-", "commit-msg"))


def _drives_tests(placed: Placed) -> bool:
    """As `tests/run.sh` does."""
    folder, name = os.path.split(placed.fragment.text.file.path)
    return name == unit_name(placed) and speaks_of("driver", name) and speaks_of("suite", os.path.basename(folder))


def unit_name(placed: Placed) -> str:
    fragment = placed.fragment
    is_a_file = fragment.role in ("script", "library") and not fragment.label
    return os.path.basename(fragment.text.file.path) if is_a_file else fragment.label


def unit_of(placed: Placed) -> str:
    """What a message calls it."""
    if placed.context.job is not None and placed.fragment.role == "step":
        return "step"
    is_script = placed.fragment.role in ("script", "library") or placed.fragment.host == "npm"
    return "script" if is_script else "recipe" if placed.fragment.label else "command"


def _names_around(placed: Placed) -> Iterator[str]:
    """Of its functions, its script or step, and its job."""
    yield from (region.name for region in placed.region.outward() if region.scope is Scope.FUNCTION)
    yield unit_name(placed)
    yield from (context.job.name for context in contexts_around(placed) if context.job)


def is_waved_through(messages: Iterable[Effect]) -> bool:
    """What is said of the failure shows that the author means to go on."""
    texts = [text_of(one.value) for one in messages if one.value]
    return any(sounds_like("advisory", text) or sounds_like("leniency", text) for text in texts)


def is_near(first: Placed, last: Placed) -> bool:
    start, end = first.span, last.span
    is_after = start.file is end.file and start.start <= end.start and first.fragment is last.fragment
    return is_after and end.file.position(end.end)[0] - start.line < _NEAR


def is_run_by_hand(flow: Flow, placed: Placed) -> bool:
    """A script or a task that CI is not seen to run. Whoever starts it sees its errors, and may not want its status."""
    return placed.fragment.role != "typed" and placed.fragment.host != "docker" and not is_in_ci(flow, placed)


def is_in_ci(flow: Flow, placed: Placed) -> bool:
    from lintrules.sources.checks.ci import is_run_by_ci

    return is_run_by_ci(flow, placed)
