"""How sure it is that a zero in place of a failed measurement is a fault, and not a choice."""

from __future__ import annotations

import re
from enum import Enum, auto
from itertools import islice

from lintrules.analysis.effects import complains, kind_of
from lintrules.analysis.labels import function_names
from lintrules.flow.claims import Stake, action_of
from lintrules.flow.fallbacks.origins import Reach, feeds_grep, is_validated
from lintrules.flow.fallbacks.trust import Trust
from lintrules.flow.statuses import is_declared_optional, is_tested, supposing_failure, would_be_refused
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Effect, Flow, Op, Region, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import number_of, text_of, upstream
from lintrules.knowledge.measurements import mentions, names
from lintrules.rules.bounds._zero_doubts import may_be_harmless
from lintrules.rules.bounds._zero_grounds import has_grounds
from lintrules.sources.pages import pages_in
from lintrules.text import Span


class Evidence(Enum):
    STRONG = auto()
    WEAK = auto()
    NONE = auto()


_REACHES = {
    Stake.DELETION: (Reach.ANY, Reach.ANY),
    Stake.OVERWRITE: (Reach.REMOTE, Reach.OTHER),
    Stake.GATE: (Reach.REPORT, Reach.ANY),
    Stake.WAIT: (Reach.REMOTE, Reach.OTHER),
    Stake.ALL_CLEAR: (Reach.REPORT, Reach.OTHER),
    Stake.ACTION: (Reach.REMOTE, Reach.REPORT),
    Stake.SKIP: (Reach.TOOL, Reach.OTHER),
    Stake.ANSWER: (Reach.REMOTE, Reach.REPORT),
    Stake.PUBLISHED: (Reach.REPORT, Reach.OTHER),
    Stake.REPORTED: (Reach.REMOTE, Reach.REPORT),
}
"""For each stake, the least likely origin that is strong evidence, and the least likely that is any."""


_GRAVE = (Stake.DELETION, Stake.OVERWRITE, Stake.GATE)
_COMMENT_REACH = 4
_MAX_NAMED = 6
_FALLS_THROUGH = r"(?i)\b(?:failure|error)s?\b[^.]*\bfalls? (?:through|back)\b"
_FAILS_OPEN = r"(?i)(?<!not )(?<!never )\bfails?[ -]open\b"
_ONE_ONLY = r"(?:\.|\bitems)\[(?:0|-1)\]|\bfirst\b|\|\s*last\b"


def evidence(flow: Flow, trust: Trust) -> Evidence:
    stake, reach = trust.claim.stake, trust.mishap.origin.reach
    strong, weak = _REACHES[stake]
    if reach.value > weak.value or not _is_measurement(trust) or _fails_safe(flow, trust) or _ends_paging(flow, trust):
        return Evidence.NONE
    if _is_lost_in_pipe(trust) or (reach.value >= Reach.REPORT.value and _is_far_fetched(flow, trust)):
        return Evidence.NONE
    if trust.is_logged and stake not in _GRAVE:
        return Evidence.WEAK if stake in (Stake.ALL_CLEAR, Stake.ACTION, Stake.PUBLISHED) else Evidence.NONE
    if (
        (reach.value > strong.value and not _is_expected_to_fail(trust))
        or _is_doubtful(trust)
        or _may_mean_none(trust)
        or _is_chosen(flow, trust)
        or may_be_harmless(flow, trust)
        or not has_grounds(flow, trust)
    ):
        return Evidence.WEAK
    return Evidence.STRONG


def _is_far_fetched(flow: Flow, trust: Trust) -> bool:
    """For a source that seldom fails: only a warning is lost, the `|| true` is grep's, or jq has read it before."""
    step, effect = trust.mishap.origin.step, trust.claim.effect
    if trust.claim.stake is Stake.ALL_CLEAR and effect is not None and complains(effect):
        return trust.mishap.origin.reach is not Reach.REPORT
    if not isinstance(step, Command) or step.facts.kind != "text":
        return False
    return (trust.stand_in.form == "tolerated" and feeds_grep(step)) or is_validated(flow, step)


def _is_expected_to_fail(trust: Trust) -> bool:
    """Whoever writes a zero for a script's number, or for a list in a file, has seen it fail or thinks that it may."""
    step, reach = trust.mishap.origin.step, trust.mishap.origin.reach
    if trust.claim.stake is not Stake.GATE or trust.stand_in.form == "tolerated":
        return False
    if not isinstance(step, Command):
        return reach is Reach.FILE and not trust.stand_in.is_number
    if step.facts.kind == "text":
        return any(value.op is Op.COUNT for value in islice(upstream(step.output), _MAX_NAMED))
    return step.facts.kind in ("script", "unknown") and trust.stand_in.form == "fallback" and trust.counts


def _is_measurement(trust: Trust) -> bool:
    """The failed lookup of one name or id mostly does mean that there is none."""
    origin, stand_in, effect = trust.mishap.origin, trust.stand_in, trust.claim.effect
    if trust.claim.stake is Stake.OVERWRITE:
        return True
    if trust.claim.stake in (Stake.PUBLISHED, Stake.REPORTED):
        return trust.counts or (effect is not None and effect.language == "shell" and stand_in.shown == "[]")
    # With `2>&1` the error is the output, and code that looks at it is reading the status another way.
    if isinstance(origin.step, Command) and origin.step.stderr == "merged" and origin.reach is not Reach.TOOL:
        return trust.counts or (trust.lists and trust.claim.stake in _GRAVE)
    picks_text = isinstance(origin.step, Command) and origin.step.facts.kind == "text" and stand_in.shown != "[]"
    return trust.counts or (trust.lists and not picks_text)


def _fails_safe(flow: Flow, trust: Trust) -> bool:
    """To refuse, to skip a clean-up, or to hold back for want of approvals is the cautious way to fail."""
    stake, test, effect, answer = trust.claim
    if effect is None:
        return False
    if stake is Stake.ANSWER:
        return mentions("cautions" if answer else "assurances", *function_names(effect))
    if stake in (Stake.ACTION, Stake.SKIP) and any(stake is Stake.SKIP or arm.holds(effect) for arm in _refusals(test)):
        return True
    if stake is not Stake.SKIP:
        return False
    step = trust.mishap.origin.step
    named = [name for value in islice(upstream(test), _MAX_NAMED) for name in value.names]
    asked = step.argv if isinstance(step, Command) else ()
    is_clean_up = kind_of(flow, effect) == "destroy" or action_of(flow, effect) is Stake.DELETION
    return is_clean_up or mentions("assurances", *named, *asked)


def _refusals(test: Value) -> list[Region]:
    """The arms that the test leads to in which the code says that it refuses, and leaves."""
    arms = (arm for user in test.users if isinstance(user, Branch) for arm in user.arms if arm.leaves)
    return [arm for arm in arms if any(map(_says_refusal, arm.effects()))]


def _says_refusal(effect: Effect) -> bool:
    return isinstance(effect, Command) and mentions("refusals", *map(text_of, effect.arguments))


def _may_mean_none(trust: Trust) -> bool:
    """The fallback is as likely there for no match, a file that is new or binary, or one thing that is looked up."""
    step, stake = trust.mishap.origin.step, trust.claim.stake
    if not isinstance(step, Command):
        is_local = trust.mishap.origin.reach is Reach.FILE
        return is_local and any("UnicodeDecodeError" in raised.keys for raised in trust.mishap.signals)
    if not names("lookups").isdisjoint(step.argv[1:3]):
        return not trust.counts or trust.stand_in.form == "default"
    if step.title == "git show":
        return any(":" in operand.text for operand in step.options.operands)
    if step.title == "git ls-remote":
        return len(step.options.operands) > 1 and not trust.counts and stake is not Stake.DELETION
    if trust.mishap.origin.reach is Reach.OTHER:
        return feeds_grep(step) and stake is Stake.DELETION
    if step.title == "git log" and "-1" in step.argv and not trust.counts:
        return not any(".." in word for word in step.argv)
    stages = [stage.command for stage in step.pipeline.stages if stage.command] if step.pipeline else []
    words = (word for one in (step, *stages) for word in one.argv)
    is_lookup = not trust.counts and any(re.search(_ONE_ONLY, word) for word in words)
    return is_lookup and stake in (Stake.SKIP, Stake.ALL_CLEAR, Stake.WAIT)


def _is_doubtful(trust: Trust) -> bool:
    stake, test, effect, answer = trust.claim
    if stake is Stake.ANSWER and not answer:
        return True
    is_aside = effect is not None and effect.act is Act.PRINT and effect.name != "stdout"
    if stake is Stake.REPORTED and (is_aside or not trust.counts):
        return True
    has_threshold = test.op is Op.COMPARE and (number_of(test.inputs[1]) or 0) > 1
    if stake is Stake.SKIP and has_threshold:
        return True
    is_local = trust.mishap.origin.reach is Reach.TOOL
    if stake is Stake.ALL_CLEAR and has_threshold and is_local and _only_warns(test):
        return True
    return trust.mishap.doubtful and trust.stand_in.form != "fallback"


def _only_warns(test: Value) -> bool:
    """With no `else` and no exit, all that a zero loses is a remark."""
    arms = [arm for user in test.users if isinstance(user, Branch) for arm in user.arms if any(arm.effects())]
    return len(arms) == 1 and arms[0].leaves is None and any(map(complains, arms[0].effects()))


def _is_chosen(flow: Flow, trust: Trust) -> bool:
    """The author says that a failure is to be put up with, or shows it by ignoring that of the action too."""
    stake, effect = trust.claim.stake, trust.claim.effect
    if is_declared_optional(flow, trust.mishap.origin.step) or is_declared_optional(flow, trust.stand_in.place):
        return True
    if any(extent.overlaps(trust.stand_in.place.span) for extent in _failing_open(flow)):
        return True
    if stake in _GRAVE:
        return False
    if isinstance(effect, Command) and stake in (Stake.ACTION, Stake.SKIP) and is_tested(effect.ok, "||"):
        return not would_be_refused(flow, effect.ok)
    here = trust.mishap.origin.step.span
    return any(span.file is here.file and 0 <= here.line - span.line <= _COMMENT_REACH for span in _outage_notes(flow))


@once_per_flow
def _outage_notes(flow: Flow) -> list[Span]:
    return [comment.span for comment in flow.comments if _weighs_outage(comment.text)]


@once_per_flow
def _failing_open(flow: Flow) -> list[Span]:
    docstrings = (comment for comment in flow.comments if comment.is_docstring)
    return [one.extent for one in docstrings if one.extent is not None and re.search(_FAILS_OPEN, one.text)]


def _weighs_outage(text: str) -> bool:
    return mentions("outages", text) or re.search(_FALLS_THROUGH, text) is not None


def _is_lost_in_pipe(trust: Trust) -> bool:
    """A check whose pipeline succeeds without it is for piped-status."""
    step = trust.mishap.origin.step
    if not isinstance(step, Command) or step.facts.kind != "check" or step.pipeline is None:
        return False
    return supposing_failure(step).truth(step.pipeline.ok) is True


def _ends_paging(flow: Flow, trust: Trust) -> bool:
    """That is for broken-pager."""
    return any(page.step is trust.mishap.origin.step and page.pager for page in pages_in(flow))
