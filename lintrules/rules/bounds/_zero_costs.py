"""Whether what a zero sets off, or leaves undone, costs anything: a deletion, another change, a wait, a clean-up."""

from __future__ import annotations

from itertools import islice

from lintrules.analysis.effects import fails, kind_of
from lintrules.analysis.uses import as_input, uses
from lintrules.flow.claims import Stake, action_of
from lintrules.flow.fallbacks.trust import Trust
from lintrules.flow.fallbacks.zeros import does_nothing
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Effect, Flow, Loop, Scope
from lintrules.ir.values import known_text, path_key
from lintrules.knowledge.commands import ACTIONS, WORK
from lintrules.knowledge.measurements import mentions

_MAX_USES = 40


def costs_something(flow: Flow, trust: Trust) -> bool:
    stake, effect, step = trust.claim.stake, trust.claim.effect, trust.mishap.origin.step
    if effect is None:
        return True
    if stake is Stake.DELETION:
        return not (_is_housekeeping(effect) or _removes_own_copy(flow, effect) or _asks_again(step, effect))
    if stake is Stake.ACTION:
        return not _only_ensures(step, effect) and not _only_remarks_again(step, effect)
    if stake is Stake.WAIT:
        return _must_finish(step, effect)
    return stake not in (Stake.ALL_CLEAR, Stake.SKIP) or not _lists_what_to_delete(flow, trust)


def _is_housekeeping(deletion: Effect) -> bool:
    """It picks no victim in a loop, and the author does not mind whether it happens."""
    if not isinstance(deletion, Command):
        return False
    is_named = all(known_text(word) is not None for word in deletion.arguments)
    if deletion.region.nearest(Scope.LOOP) and not is_named:
        return False
    return any(isinstance(one, Branch) and one.name == "||" and does_nothing(one.arms[0]) for one in deletion.ok.users)


def _removes_own_copy(flow: Flow, deletion: Effect) -> bool:
    if not isinstance(deletion, Command) or deletion.program != "rm":
        return False
    copies = (one for one in flow.commands if one.program == "cp" and one.order < deletion.order)
    made = {path_key(operand.value) for one in copies for operand in one.options.operands[1:][-1:]}
    return bool(made) and all(path_key(operand.value) in made for operand in deletion.options.operands)


def _asks_again(step: Effect, deletion: Effect) -> bool:
    """The zero starts a loop of further tries, and it is those that decide."""
    loop = deletion.region.nearest(Scope.LOOP)
    if not isinstance(step, Command) or loop is None or loop.holds(step):
        return False
    tries = (one for one in loop.effects() if isinstance(one, Command) and one.order < deletion.order)
    return any(_question(one) == _question(step) for one in tries)


def _question(command: Command) -> list[str]:
    return [command.title, *(operand.text for operand in command.options.operands)]


def _only_ensures(step: Effect, action: Effect) -> bool:
    """It puts in place, with the same tool, what it did not find. To do that twice changes nothing."""
    if not isinstance(step, Command) or not isinstance(action, Command) or _tool(step) != _tool(action):
        return False
    request = request_of(action)
    return (
        request.method == "PUT" if request else mentions("convergences", *action.facts.subcommand or action.argv[1:2])
    )


def _only_remarks_again(step: Effect, action: Effect) -> bool:
    """It looks for its own earlier comment, and posts a new one where it would have edited that."""
    return _is_about_remarks(step) and _is_about_remarks(action)


def _is_about_remarks(effect: Effect) -> bool:
    if request := request_of(effect):
        return mentions("remarks", request.url.partition("?")[0].rpartition("/")[2])
    if not isinstance(effect, Command):
        return False
    return mentions("remarks", effect.title, *(option.text for option in effect.options.all("--json")))


def _tool(command: Command) -> str:
    return _tool(command.launcher) if isinstance(command.launcher, Command) else command.program


def _must_finish(step: Effect, pause: Effect) -> bool:
    """The loop asks anew in each round, and does not simply go on when its rounds are spent."""
    body = pause.region.nearest(Scope.LOOP)
    if body is None or not body.holds(step):
        return False
    is_bounded = isinstance(body.branch, Loop) and body.branch.over is not None
    later = (one for one in body.branch.region.effects() if one.order > step.order) if body.branch else ()
    leaves_early = any(one.act in (Act.EXIT, Act.RETURN) and one.name != "end" for one in body.effects())
    return not is_bounded or leaves_early or any(map(fails, islice(later, _MAX_USES)))


def _lists_what_to_delete(flow: Flow, trust: Trust) -> bool:
    """Nothing else is done with the items, so to find none only puts a clean-up off."""
    steps = (use.step for value in trust.stand_in.given for use in islice(uses(value, as_input), _MAX_USES))
    works = [one for one in steps if isinstance(one, Effect) and kind_of(flow, one) in (*WORK, *ACTIONS)]
    return bool(works) and all(action_of(flow, one) is Stake.DELETION for one in works)
