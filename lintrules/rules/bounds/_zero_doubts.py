"""Signs that a zero in place of a failure does no harm, although it reaches something that trusts it."""

from __future__ import annotations

from lintrules.analysis.effects import kind_of
from lintrules.analysis.uses import downstream
from lintrules.flow.claims import Stake
from lintrules.flow.fallbacks.origins import Reach, errors_are_merged
from lintrules.flow.fallbacks.trust import Trust
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Flow, Op, Scope
from lintrules.ir.values import upstream
from lintrules.knowledge.measurements import mentions, names

_FIGURES = (Stake.PUBLISHED, Stake.REPORTED)
_NEXT_STEPS = (Stake.ACTION, Stake.SKIP, Stake.ALL_CLEAR)
_COMMENT_REACH = 10


def may_be_harmless(flow: Flow, trust: Trust) -> bool:
    if _reports_the_error_too(trust) or _is_quiet_probe(trust) or _ends_in_refused_creation(flow, trust):
        return True
    if trust.claim.stake in _FIGURES:
        return trust.is_replaced or _is_progress(trust) or _is_saved_list(trust)
    if trust.claim.stake in _NEXT_STEPS and (trust.is_replaced or _only_asks(trust) or _creates_by_name(trust)):
        return True
    if trust.claim.stake is not Stake.DELETION and _is_meant_to_let_through(flow, trust):
        return True
    return _reads_the_error(trust) or _is_tidying(trust) or _skips_one_file(trust) or _may_not_return(flow, trust)


def _reports_the_error_too(trust: Trust) -> bool:
    """The record that holds the zero holds the reply's error as well."""
    if trust.mishap.kind != "body" or trust.claim.stake not in _FIGURES:
        return False
    records = (one for value in trust.stand_in.given for one in downstream(value) if one.op is Op.RECORD)
    return any(one.op is Op.FIELD and one.name == "error" for record in records for one in record.inputs)


def _is_quiet_probe(trust: Trust) -> bool:
    """A local program with its errors silenced may well say "none" by failing, as `crontab -l` does."""
    origin = trust.mishap.origin
    if trust.claim.stake is not Stake.DELETION or trust.stand_in.form != "tolerated" or origin.lists:
        return False
    step = origin.step
    is_silenced = isinstance(step, Command) and step.stderr == "hidden" and step.facts.kind != "script"
    return is_silenced and origin.reach is Reach.OTHER


def _ends_in_refused_creation(flow: Flow, trust: Trust) -> bool:
    """The action goes with creating the thing that was looked for, and a second one is refused aloud."""
    step, effect = trust.mishap.origin.step, trust.claim.effect
    if trust.claim.stake not in (Stake.ACTION, Stake.DELETION) or effect is None or not isinstance(step, Command):
        return False
    subject = step.title.split()[:-1]
    place = step.region.nearest(Scope.LOOP, Scope.FUNCTION)
    later = (one for one in flow.commands if one.order > step.order and (place is None or place.holds(one)))
    return len(subject) > 1 and any(one.title.split()[:-1] == subject and _is_named_creation(one) for one in later)


def _only_asks(trust: Trust) -> bool:
    """A GraphQL query is sent as a POST, but changes nothing."""
    effect = trust.claim.effect
    if not isinstance(effect, Command) or "graphql" not in effect.argv:
        return False
    return any(word.startswith("query=") and word[6:].lstrip().startswith(("query", "{")) for word in effect.argv)


def _creates_by_name(trust: Trust) -> bool:
    """To create what exists is mostly refused aloud, though a forge takes a second issue."""
    effect = trust.claim.effect
    return trust.claim.stake is Stake.ACTION and isinstance(effect, Command) and _is_named_creation(effect)


def _is_named_creation(effect: Command) -> bool:
    if not mentions("creations", effect.title) or mentions("repeatables", effect.title):
        return False
    return effect.program != "aws" or any(word.startswith("--") and mentions("namings", word) for word in effect.argv)


def _is_meant_to_let_through(flow: Flow, trust: Trust) -> bool:
    """A hook that only keeps an agent working, or a check whose comment has settled what an outage does."""
    here = trust.mishap.origin.step.span
    if any(field in here.file.content for field in names("stop_hook_fields")):
        return trust.mishap.origin.reach is Reach.REMOTE
    near = (one for one in flow.comments if one.span.file is here.file)
    return any(0 <= here.line - one.span.line <= _COMMENT_REACH and mentions("leniencies", one.text) for one in near)


def _is_progress(trust: Trust) -> bool:
    """`Found 0 items` on the terminal, before the code goes through them, is not its result."""
    effect = trust.claim.effect
    if effect is None or effect.act is not Act.PRINT:
        return False
    made = (one for value in (*trust.mishap.data, *trust.stand_in.given) for one in downstream(value))
    return any(one.op is Op.ITEM and one.order > effect.order for one in made)


def _is_saved_list(trust: Trust) -> bool:
    """An empty list goes to a file of the script's own, and what is made of that is out of sight."""
    effect = trust.claim.effect
    is_written = effect is not None and effect.language == "shell" and effect.act is Act.WRITE
    return is_written and trust.claim.stake is Stake.REPORTED and trust.stand_in.shown == "[]"


def _reads_the_error(trust: Trust) -> bool:
    """With `2>&1`, a failure is not empty: the code expects one, and searches what it says."""
    step = trust.mishap.origin.step
    if not isinstance(step, Command) or not errors_are_merged(step):
        return False
    if trust.stand_in.form != "tolerated":
        return trust.claim.stake is Stake.ALL_CLEAR and step.facts.kind == "check"
    return trust.claim.stake is not Stake.GATE or not (trust.counts or trust.mishap.origin.reach is Reach.TOOL)


def _is_tidying(trust: Trust) -> bool:
    """What is deleted is the remains of a step that failed, or has expired by a local number that cannot be read."""
    effect = trust.claim.effect
    if trust.claim.stake is not Stake.DELETION or effect is None:
        return False
    step, reach = trust.mishap.origin.step, trust.mishap.origin.reach
    if trust.stand_in.is_number and (reach is Reach.FILE or (isinstance(step, Command) and reach is Reach.OTHER)):
        return True
    branch = effect.region.branch
    if branch is None or not (branch.name == "||" or effect.region.scope is Scope.HANDLER):
        return False
    return not any(trust.claim.value in upstream(guard.test) for guard in effect.region.guards)


def _skips_one_file(trust: Trust) -> bool:
    """A loop that gathers from many files goes on past one that it cannot read, and says so or keeps a note."""
    step = trust.mishap.origin.step
    if trust.mishap.kind != "exception" or trust.mishap.origin.reach not in (Reach.REPORT, Reach.FILE):
        return False
    loop, tried = step.region.nearest(Scope.LOOP), step.region.nearest(Scope.TRY)
    if loop is None or tried is None or tried.branch is None or not loop.holds(tried):
        return False
    return any(
        effect.act not in (Act.CONTINUE, Act.RETURN) for arm in tried.branch.arms[1:] for effect in arm.effects()
    )


def _may_not_return(flow: Flow, trust: Trust) -> bool:
    """The handler ends in a function out of sight, such as `die(error)`, which may well raise."""
    tried = trust.mishap.origin.step.region.nearest(Scope.TRY)
    if trust.mishap.kind != "exception" or tried is None or tried.branch is None:
        return False
    handlers = (arm for arm in tried.branch.arms[1:] if arm.guards[0].test in trust.mishap.signals)
    endings = (effect for arm in handlers for effect in list(arm.effects())[-1:] if not arm.holds(trust.stand_in.place))
    calls = (effect for effect in endings if isinstance(effect, Call) and effect.receiver is None)
    return any(not call.understood and kind_of(flow, call) != "pause" for call in calls)
