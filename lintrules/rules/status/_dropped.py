"""Whether a dropped status was wanted, and whether anything else would show the failure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.effects import announces_success_after, following
from lintrules.analysis.uses import Role, uses
from lintrules.flow.statuses import is_tested, would_be_refused
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Flow, Loop, Op, Scope, Value, effects_in
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import WORK, Programs
from lintrules.rules.status._losses import Loss
from lintrules.rules.status._stakes import CHECKS, can_fail, is_in_test_file, is_script

_THEN_TRUE = re.compile(r"[ \t]*;[ \t]*true[ \t]*$", re.MULTILINE)
_SET_PLUS_E = re.compile(r"^set \+[a-z]*e", re.MULTILINE)
_RIGHT_AFTER = 4
"""Within how many steps a message of success is about this command."""
_FURTHER_ON = 24
"""How many later commands are asked whether they would trip over a failure."""
_ENTRY_POINTS = ("main", "run")


def is_worth_a_look(flow: Flow, command: Command, loss: Loss) -> bool:
    """Enough for `--strict`."""
    kind = command.facts.kind
    if kind == "check" or loss.certain or announces_success_after(command, _RIGHT_AFTER):
        return True
    return kind in CHECKS if isinstance(command.launcher, Call) else flow.fragment.role == "step" and kind in WORK


def is_false_success(flow: Flow, command: Command, loss: Loss) -> bool:
    """Enough for a default finding."""
    if command.facts.kind not in CHECKS or command.options_unsure or (loss.each_round and _has_one_round(command)):
        return False
    is_announced = announces_success_after(command, _RIGHT_AFTER)
    is_step = flow.fragment.role == "step" and not isinstance(command.launcher, Call)
    if command.facts.kind == "check":
        if loss.certain or is_announced:
            return True
        return not _is_not_run_to_judge(flow, command) and (is_step or _is_checking_script(flow, command))
    if _is_shrugged_off(command) or _shows_later(flow, command, is_announced):
        return False
    is_called = all(region.called for region in command.region.outward())
    if loss.after_retries and not is_called and not announces_success_after(command):
        return False  # It may be a wait whose caller, out of sight, finds out whether the thing came up.
    if loss.certain or is_announced:
        return True
    is_own_step = is_step and not is_script(command) and not is_tested(command.ok, "&&")
    return is_own_step and not _is_not_run_to_judge(flow, command) and not _feeds_a_later_step(flow, command)


def _has_one_round(command: Command) -> bool:
    """Every loop around it is over one plain word, so nothing is lost until the list grows."""
    loops = (region.branch for region in command.region.outward() if region.scope is Scope.LOOP)
    return all(isinstance(loop, Loop) and _is_one_word(loop.over) for loop in loops)


def _is_one_word(items: Value | None) -> bool:
    words = items.inputs if items is not None and items.op is Op.LIST else ()
    return len(words) == 1 and words[0].op is Op.CONSTANT and re.fullmatch(r"[\w./-]+", text_of(words[0])) is not None


def _is_not_run_to_judge(flow: Flow, command: Command) -> bool:
    """It is run to mend files, or the code has switched `set -e` off on purpose."""
    is_off = command.shell is not None and not command.shell.errexit and command.launcher is None
    is_opted_out = is_off and (flow.fragment.shell.errexit or _SET_PLUS_E.search(flow.fragment.text.content))
    return bool(is_opted_out) or command.options.has("--fix", "--write")


def _is_shrugged_off(command: Command) -> bool:
    """Hidden errors, or a `; true` right after it, suggest that the author expects it to fail at times."""
    span = command.span
    return command.stderr == "hidden" or _THEN_TRUE.match(span.file.content, span.end) is not None


def _is_checking_script(flow: Flow, command: Command) -> bool:
    """A known checker runs in code that checks or ships. A script that is run there is often the thing under test."""
    if is_script(command) or command.facts.steady:
        return False
    programs = flow.knowledge.index(Programs)
    file_name = flow.project.relative(flow.fragment.text.file).rpartition("/")[2]
    is_named_so = programs.kind_of_name(file_name) == "check"
    if isinstance(command.launcher, Call):
        # A function with no caller in sight may be a hook or a helper, which owes nobody a verdict.
        uncalled = [region.name.rpartition(".")[2] for region in command.region.outward() if not region.called]
        is_its_job = all(name in _ENTRY_POINTS or programs.kind_of_name(name) == "check" for name in uncalled)
        return (is_its_job or is_named_so) and not is_in_test_file(flow)
    ships = any(isinstance(step, Command) and _ships(step) for step in following(command)[:_RIGHT_AFTER])
    return (is_named_so and flow.fragment.role == "script") or ships or announces_success_after(command)


def _ships(command: Command) -> bool:
    return command.facts.kind == "deploy" or command.facts.subcommand[-1:] in (("commit",), ("merge",))


def _shows_later(flow: Flow, command: Command, is_announced: bool) -> bool:
    """Unlike a check, other work leaves something behind, and what needs that fails without it."""
    later = list(islice(_later_commands(command), _FURTHER_ON))
    if command.facts.kind == "install" and (any(map(can_fail, later)) or (command.shell and command.shell.errexit)):
        return True
    return not is_announced and any(_may_need(other, command) and _is_heeded(flow, other) for other in later)


def _later_commands(command: Command) -> Iterator[Command]:
    for region in command.region.outward():
        yield from (effect for effect in effects_in(following(command, region)) if isinstance(effect, Command))
        if region.scope is Scope.FUNCTION:
            return


def _may_need(later: Command, command: Command) -> bool:
    if later.title == command.title and not command.facts.steady:
        return False  # The same work on something else.
    if command.facts.kind == "deploy":
        is_follow_up = later.program == command.program and later.facts.kind != "deploy"
        return is_follow_up or later.facts.kind in ("check", "query")
    if later.program == "rm":
        return not later.options.has("-f", "--force")
    return can_fail(later) or later.facts.kind == "change"


def _is_heeded(flow: Flow, command: Command) -> bool:
    return any(use.role is Role.VERDICT for use in uses(command.output)) or (
        command.ok.op is not Op.CONSTANT and would_be_refused(flow, command.ok)
    )


def _feeds_a_later_step(flow: Flow, command: Command) -> bool:
    """A job builds, installs or publishes what its next steps use. An image keeps it for whoever runs the image."""
    if any(use.role is Role.PUBLISHED for use in uses(command.output)):
        return True
    fragment = flow.fragment
    has_next = fragment.host != "docker" and fragment in fragment.job[:-1]
    return has_next and command.facts.kind in ("build", "install")
