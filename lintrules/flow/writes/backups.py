"""Whether a step leaves a copy of a write's target."""

from __future__ import annotations

from lintrules.flow.writes.target import Target
from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Branch, Call, Effect
from lintrules.ir.steps import line_of, name_of, operands_of
from lintrules.knowledge.writes import OF_FILES, suggests


def backs_up(effect: Effect, target: Target) -> bool:
    if not isinstance(effect, Command | Call) or effect is target.write.effect.cause:
        return False
    return _copies(effect, target) and not _may_fail(effect)


def _copies(effect: Command | Call, target: Target) -> bool:
    copy = write_of(effect)
    if copy is not None and copy.sources:
        return any(map(target.lies_in, copy.sources))
    if effect.understood and effect.function is None:
        return False
    name, given = name_of(effect), operands_of(effect)
    is_git = isinstance(effect, Command) and effect.program == "git"
    is_backup = suggests("backup", line_of(effect) if is_git else name)
    if target.loss not in OF_FILES:
        return is_backup or (target.loss == "discard" and name == "git commit")
    if is_backup and (is_git or not given):
        return True
    is_copy = is_backup or name == "tar" or (target.loss == "delete" and suggests("copy", name))
    return is_copy and target.is_among(given)


def _may_fail(effect: Command | Call) -> bool:
    """As in `cp a a.bak || true`: the code goes on without it."""
    branches = [user for user in effect.ok.users if isinstance(user, Branch)] if isinstance(effect, Command) else []
    return any(branch.name == "||" and not any(arm.leaves for arm in branch.arms) for branch in branches)
