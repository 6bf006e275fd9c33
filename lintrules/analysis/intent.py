"""What the author has said of a failure here, in syntax or in words."""

from __future__ import annotations

import os

from lintrules.analysis.effects import says
from lintrules.analysis.evidence import Intent, Likelihood
from lintrules.analysis.hazard import Fails, Hazard, Scenario, Unread
from lintrules.analysis.refusal import is_advisory, refusal_without
from lintrules.analysis.statuses import captured_commands, is_noted, tests_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Branch, Call, Comment, Flow, Op, Placed, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.knowledge.failures import speaks_of_reporting
from lintrules.knowledge.phrases import sounds_like


def intent_of(flow: Flow, hazard: Hazard) -> Intent:
    context = hazard.source.place.context
    is_declared = is_advisory(context) or (hazard.status is not None and _is_tolerated(flow, hazard.status))
    if is_declared and hazard.source.likelihood is not Likelihood.TOLERATED:  # That is about the declaration itself.
        return Intent.DECLARED
    if _is_run_unchecked(hazard.source.place) or _accepts_the_loss(flow, hazard.scenario) or _only_reports(hazard):
        return Intent.HINTED
    fragment, span = context.fragment, hazard.at.span
    if any(sounds_like("advisory", text) for text in (fragment.label, *(one.content for one in fragment.comments))):
        return Intent.HINTED
    if any(one.is_docstring and one.extent is None and one.span.file is span.file for one in _excuses(flow)):
        return Intent.HINTED  # The module's docstring speaks of all of it.
    subjects = (comment.extent if comment.is_docstring else comment.subject for comment in _excuses(flow))
    return Intent.HINTED if any(subject and subject.overlaps(span) for subject in subjects) else Intent.NONE


def _only_reports(hazard: Hazard) -> bool:
    """Outside CI, a script or target that is named for a report or a benchmark runs its checks for their output."""
    place = hazard.source.place
    if not isinstance(hazard.scenario, Fails) or hazard.source.likelihood is not Likelihood.CHECK or place.context.job:
        return False
    return speaks_of_reporting(place.fragment.label or os.path.basename(place.fragment.text.file.path))


def _accepts_the_loss(flow: Flow, scenario: Scenario) -> bool:
    """The handler says that what it could not read will be overwritten, or a comment in it foresees the damage."""
    tries = (one.step for one in scenario.signs if one.op is Op.RAISED) if isinstance(scenario, Unread) else ()
    arms = [arm for branch in tries if isinstance(branch, Branch) for arm in branch.arms[1:]]
    notes = (one for one in flow.comments if arms and not one.is_docstring and sounds_like("damage", one.text))
    if any(note.span.overlaps(arm.span) for note in notes for arm in arms):
        return True
    return any(says("overwriting", effect) for arm in arms for effect in arm.effects())


def _is_run_unchecked(place: Placed) -> bool:
    """`check=False` is only a hint, because linters demand the keyword either way."""
    call = place.launcher if isinstance(place, Command) else place
    check = call.keywords.get("check") if isinstance(call, Call) else None
    return check is not None and check.constant is False


def _is_tolerated(flow: Flow, status: Value) -> bool:
    """`|| true` and its kin: had the status been a failure, the code would have gone on all the same."""
    tests = list(tests_of(status))
    if not tests or any(branch.name != "||" or _makes_up_an_answer(flow, branch) for branch in tests):
        return False
    return not is_noted(status) and refusal_without(status) is None


def _makes_up_an_answer(flow: Flow, fallback: Branch) -> bool:
    """`$(.. || echo 0)` does not say that the failure is harmless. It is one more way to the wrong value."""
    commands = (step for step in fallback.arms[0].body if isinstance(step, Command))
    return any(one.output.op is not Op.CONSTANT and one in captured_commands(flow) for one in commands)


@once_per_flow
def _excuses(flow: Flow) -> list[Comment]:
    return [comment for comment in flow.comments if sounds_like("advisory", comment.text)]
