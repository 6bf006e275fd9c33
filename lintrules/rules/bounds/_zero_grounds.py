"""What a default finding must show: that the source is likely to fail unseen, and that the zero then misleads."""

from __future__ import annotations

from itertools import islice

from lintrules.analysis.effects import announces_success, complains
from lintrules.analysis.uses import REPORTED, Role, as_input, downstream, role_of
from lintrules.flow.claims import Stake
from lintrules.flow.fallbacks.checkouts import holds_revisions
from lintrules.flow.fallbacks.origins import Reach, feeds_grep
from lintrules.flow.fallbacks.trust import Trust
from lintrules.flow.fallbacks.vouching import is_resolved, is_vouched_for
from lintrules.flow.fallbacks.zeros import is_zero_text
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Effect, Flow, Loop, Op, Scope, Value
from lintrules.ir.values import known_text, text_of, upstream
from lintrules.knowledge.measurements import mentions
from lintrules.rules.bounds._zero_costs import costs_something

_COSTLY = (Stake.DELETION, Stake.OVERWRITE, Stake.GATE, Stake.WAIT, Stake.ACTION)
"""For these, one dropped request among many that succeed is enough to matter."""
_MAX_SAID = 3
"""Code that says no more than this exists to say it."""
_MAX_NAMED = 12
_SCRIPTS = (".sh", ".bash", ".py")
_CARRY_TRUTH = (Op.NOT, Op.STATUS)


def has_grounds(flow: Flow, trust: Trust) -> bool:
    return _is_likely(flow, trust) and _misleads(flow, trust) and costs_something(flow, trust)


def _is_likely(flow: Flow, trust: Trust) -> bool:
    step, reach = trust.mishap.origin.step, trust.mishap.origin.reach
    if not isinstance(step, Command) or trust.mishap.kind == "body":
        return True
    if reach is Reach.REMOTE and trust.claim.stake in _COSTLY:
        return True
    if step.program == "git" and reach is not Reach.REMOTE and not _git_may_fail(flow, step, trust):
        return False
    if _only_grep_is_excused(step, trust):
        return False
    return not is_vouched_for(flow, step, trust.claim.effect or trust.claim.value)


def _only_grep_is_excused(step: Command, trust: Trust) -> bool:
    """`|| true` after grep is there for no match, and is no sign that the project's own script ever fails."""
    is_own = step.program.endswith(_SCRIPTS) and trust.mishap.origin.reach is not Reach.REMOTE
    return is_own and trust.stand_in.form == "tolerated" and feeds_grep(step) and trust.claim.stake not in _COSTLY


def _git_may_fail(flow: Flow, git: Command, trust: Trust) -> bool:
    """A shallow checkout lacks the base of a diff. In a log, a missing branch mostly does mean no commits."""
    if holds_revisions(flow, git):
        return False
    if git.facts.subcommand in (("diff",), ("status",), ("ls-files",)):
        return True
    if is_resolved(git):
        return False
    return git.facts.revisions and trust.claim.stake in (*_COSTLY, Stake.ALL_CLEAR) and _is_tested_itself(trust)


def _is_tested_itself(trust: Trust) -> bool:
    """The test looks at the measurement, and not at a flag or a status that many things go into."""
    made = (downstream(value, as_input) for value in trust.stand_in.given)
    return any(trust.claim.value in values for values in made)


def _misleads(flow: Flow, trust: Trust) -> bool:
    stake, test, effect, _ = trust.claim
    step, reach = trust.mishap.origin.step, trust.mishap.origin.reach
    if effect is None:
        return True
    if _is_default_for_any_key(trust):
        return False
    if stake is Stake.REPORTED:
        return _counts_trouble(trust) or _is_the_result(flow, step, effect)
    if stake is Stake.PUBLISHED:
        # A list that is passed on in a request is no figure.
        is_counted = any(one.op is Op.COUNT for one in islice(upstream(test), _MAX_NAMED))
        return trust.counts or is_counted or effect.act is not Act.RUN
    if stake is Stake.WAIT:
        return True
    if stake is Stake.ALL_CLEAR and not _clears_anything(trust, effect):
        return False
    if stake is Stake.SKIP:
        return trust.counts or not _expects_a_word(test)
    if isinstance(step, Command) or reach.value < Reach.FILE.value:
        return True
    if stake is Stake.DELETION:
        return _spares_what_is_listed(test)
    # A local file is seldom unreadable, so it takes a refusal in so many words, and no warning.
    return not trust.is_logged and effect.name != "end"


def _is_default_for_any_key(trust: Trust) -> bool:
    """`table.get(name, [])` is written for a name that is not in the table, and says nothing of how that was filled."""
    place = trust.stand_in.place
    if trust.mishap.kind == "body" or not isinstance(place, Value) or place.op is not Op.FALLBACK:
        return False
    return place.name == "get" and place.inputs[0].op is Op.FIELD and not place.inputs[0].name


def _clears_anything(trust: Trust, said: Effect) -> bool:
    """It vouches for what was measured, or a warning about that is lost, and not one about the asking or the work."""
    if not complains(said):
        text = "" if said.value is None else text_of(said.value)
        return announces_success(said) or not mentions("absent_data", text)
    test, branch = trust.claim.value, said.region.branch
    is_about_work = isinstance(test.step, Loop) and branch is not None and branch.name == "||"
    return not is_about_work and (trust.counts or not _expects_a_word(test))


def _counts_trouble(trust: Trust) -> bool:
    """Nobody questions "0 errors", but "0 nodes ready" sends the reader to look."""
    made = (one for value in trust.stand_in.given for one in islice(downstream(value), _MAX_NAMED))
    return mentions("troubles", *(name for one in made for name in one.names))


def _is_the_result(flow: Flow, step: Effect, effect: Effect) -> bool:
    """It is what a function gives back or all that the code has to say, and not one line of a status display."""
    if isinstance(step, Command) and feeds_grep(step):
        return False
    function = effect.region.nearest(Scope.FUNCTION)
    whole = flow.root if function is None or function.called else function
    said = list(islice(filter(_says, whole.effects()), _MAX_SAID + 1))
    return effect.act is Act.RETURN or len(said) <= _MAX_SAID


def _says(effect: Effect) -> bool:
    return effect.value is not None and role_of(effect, effect.value) in (*REPORTED, Role.WRITTEN)


def _expects_a_word(test: Value) -> bool:
    """Work that waits for one particular answer is rightly held back when there is no answer."""
    asked = _question(test)
    sides = map(known_text, asked.inputs) if asked.op is Op.COMPARE and asked.name in ("==", "!=") else ()
    return any(side is not None and side != "null" and not is_zero_text(side) for side in sides)


def _spares_what_is_listed(test: Value) -> bool:
    """An empty list of things to keep loses them all. To delete because a local file is empty only tidies up."""
    return _question(test).op in (Op.COMPARE, Op.FILTER, Op.ARITHMETIC, Op.CALL, Op.AND, Op.OR)


def _question(test: Value) -> Value:
    return list(upstream(test, lambda one: one.op in _CARRY_TRUTH))[-1]
