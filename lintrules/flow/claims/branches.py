"""What is said, done and left undone on the way that "none" takes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice, takewhile

from lintrules.analysis.effects import announces_skip, announces_success, complains, fails, following, kind_of, side
from lintrules.analysis.supposition import Decision, Supposition
from lintrules.analysis.uses import Role, role_of
from lintrules.flow.claims.stakes import Claim, Stake, action_of
from lintrules.ir.graph import Act, Branch, Effect, Flow, Loop, Scope
from lintrules.ir.values import is_published, text_of
from lintrules.knowledge.commands import ACTIONS, WORK
from lintrules.knowledge.phrases import sounds_like, words_in

_MAX_EFFECTS = 300
_WORK_FAILED = r"(?i)\b(?:failed|unable) to\b|\bcould ?n[o']t\b"


def branch_claims(flow: Flow, decision: Decision, supposition: Supposition) -> Iterator[Claim]:
    branch, test, taken = decision
    own = _certain(decision, supposition)
    others = [arm for arm in branch.arms if arm is not taken]
    avoided = [effect for arm in others for effect in side(branch, arm)]
    reached = [effect for effect in side(branch, taken) if _depth(effect, branch) <= 2 and supposition.reaches(effect)]
    for effect in reached:
        if action := action_of(flow, effect):
            is_meant = taken.holds(effect) or branch.region.nearest(Scope.LOOP) or effect.region is branch.region
            yield Claim(action if is_meant else Stake.ACTION, test, effect)
    said = takewhile(lambda effect: effect.understood or effect.act not in (Act.RUN, Act.CALL), own)
    all_clear = [one for one in said if announces_success(one) or (taken.holds(one) and _says_none(one))]
    warnings = [effect for effect in avoided if effect.region in others and complains(effect)]
    # "Nothing to remove" clears nobody.
    if not any(effect.region in others and action_of(flow, effect) is Stake.DELETION for effect in avoided):
        yield from (Claim(Stake.ALL_CLEAR, test, effect) for effect in (*all_clear, *warnings))
    skipped = [one for one in avoided if kind_of(flow, one) in (*WORK, *ACTIONS) and not any(map(_same(one), reached))]
    skipped += [effect for effect in own if _publishes_skip(effect) or (taken.holds(effect) and announces_skip(effect))]
    yield from (Claim(Stake.SKIP, test, effect) for effect in skipped[:1])
    if taken.leaves is not None and not fails(taken.leaves) and taken.leaves.act is not Act.CONTINUE:
        yield from (Claim(Stake.WAIT, test, pause) for pause in _pauses(flow, taken.leaves)[:1])


def loop_claims(flow: Flow, decision: Decision, supposition: Supposition) -> Iterator[Claim]:
    body = list(islice(decision.branch.arms[0].effects(), _MAX_EFFECTS))
    if decision.taken is decision.branch.arms[0]:
        return
    objections = [effect for effect in body if _hangs_on_item(effect, supposition) and _objects(effect)]
    if objections and not any(kind_of(flow, effect) in ACTIONS for effect in body):
        is_gate = any(effect.act is not Act.PRINT for effect in objections)
        yield Claim(Stake.GATE if is_gate else Stake.ALL_CLEAR, decision.test, objections[0])
    elif work := next((effect for effect in body if kind_of(flow, effect) in WORK), None):
        yield Claim(Stake.SKIP, decision.test, work)


def answers(supposition: Supposition) -> Iterator[Claim]:
    """Each yes or no that a Python function with no caller in sight returns."""
    settled = [(step, step.value) for step in supposition.steps if isinstance(step, Effect)]
    for decision in supposition.decisions:
        if decision.branch.name != "try":
            settled += ((effect, decision.test) for effect in _certain(decision, supposition))
    for effect, test in settled:
        if test and effect.value and effect.language == "python" and role_of(effect, effect.value) is Role.RETURNED:
            answer = supposition.value(effect.value)
            if isinstance(answer, bool) or _says_yes(answer):
                yield Claim(Stake.ANSWER, test, effect, bool(answer))


def _says_yes(answer: object) -> bool:
    return isinstance(answer, str) and len(words_in(answer)) == 1 and sounds_like("success", answer)


def _certain(decision: Decision, supposition: Supposition) -> list[Effect]:
    """What the decision leads to with no further test."""
    branch, _, taken = decision
    if isinstance(branch, Loop):
        is_search = taken is not branch.arms[0] and any(one.act is Act.RETURN for one in branch.arms[0].effects())
        return [step for step in following(branch) if isinstance(step, Effect) and is_search]
    direct = (effect for effect in side(branch, taken) if _depth(effect, branch) == taken.holds(effect))
    return [effect for effect in direct if supposition.reaches(effect)]


def _depth(effect: Effect, branch: Branch) -> int:
    return sum(1 for region in effect.region.outward() if region.order > branch.order and region.guards)


def _same(effect: Effect) -> Callable[[Effect], bool]:
    return lambda other: other.node is effect.node


def _hangs_on_item(effect: Effect, supposition: Supposition) -> bool:
    """In a shell, the test is often a command's status, which the graph does not tie to the arguments."""
    is_tested = any(guard.test in supposition.affected or effect.language == "shell" for guard in effect.region.guards)
    return is_tested and effect.region.scope is not Scope.HANDLER


def _objects(effect: Effect) -> bool:
    """To say "failed to add it" finds no fault with the item."""
    if effect.act is Act.PRINT and effect.value is not None and re.search(_WORK_FAILED, text_of(effect.value)):
        return False
    return complains(effect) or (fails(effect) and effect.act is not Act.RETURN and effect.language != "jq")


def _publishes_skip(effect: Effect) -> bool:
    if effect.act is not Act.WRITE or effect.target is None or effect.value is None or not is_published(effect.target):
        return False
    key, _, answer = text_of(effect.value).strip().partition("=")
    return answer == ("true" if "skip" in key.lower() else "false")


def _says_none(effect: Effect) -> bool:
    if effect.act is not Act.PRINT or effect.value is None or complains(effect):
        return False
    text = text_of(effect.value)
    return words_in(text)[:1] == ("no",) or (sounds_like("skip", text) and "skip" not in text.lower())


def _pauses(flow: Flow, leave: Effect) -> list[Effect]:
    """Those of the loop that is left. To return from a function does not end its caller's loop."""
    loop = leave.region.nearest(Scope.LOOP, *([Scope.FUNCTION] if leave.act is Act.RETURN else []))
    if loop is None or loop.scope is not Scope.LOOP:
        return []
    return [effect for effect in loop.effects() if kind_of(flow, effect) == "pause"]
