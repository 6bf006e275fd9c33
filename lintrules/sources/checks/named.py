"""Jobs, steps and targets that run no known check, and are named like one or only examine something."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from lintrules.analysis.refusal import refusal_without
from lintrules.analysis.statuses import captured_commands, is_tested
from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Context, Flow
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.phrases import names_a_check, names_a_chore, names_housekeeping, names_tests
from lintrules.link.summaries import refuses
from lintrules.sources.checks.cover import is_test
from lintrules.sources.checks.inventory import checks_in, contexts_around
from lintrules.sources.checks.opacity import judging_contexts
from lintrules.sources.commands import is_script


def named_checks(flow: Flow) -> Iterator[Command | Context]:
    """Each gives itself if it has a test of its own or is not read, and else the program that it ends on."""
    known = set(checks_in(flow))
    holding = {context for check in known for context in contexts_around(check)}
    yield from _test_scripts(flow, known, holding)
    ranks = {one: rank for one in flow.commands if (rank := _rank(flow, one))}
    last = {one.context: one for one in sorted(ranks, key=ranks.__getitem__)}
    # A smoke test may only ask a program for its version.
    tried = {one.context: one for one in flow.commands if one.facts.kind == "display" and one.language == "shell"}
    busy = {context.job for context in holding}
    recipes = set(map(_recipe_of, holding))
    acting = {one.context.job for one in flow.commands if one.facts.kind == "deploy"}
    computing = {one.context for one in flow.effects[Act.WRITE] if one.understood}
    for unit in reversed(flow.contexts):  # The innermost and the last come first.
        around = list(contexts_around(unit.region))
        if _recipe_of(unit) in recipes or not _is_a_step_or_recipe(unit) or any(one.caller in known for one in around):
            continue
        label, job = unit.fragment.label, unit.job.name if unit.job else ""
        is_a_step = (unit.caller is None or unit.caller.language == "plan") and not names_a_chore(label)
        serves_a_check = is_a_step and names_a_check(job)
        is_named = names_a_check(label) or (serves_a_check and unit.job not in busy)
        # A test in a job that ships, or in a step that sets outputs, mostly guards that work.
        is_a_guard = unit.job in acting or unit in computing or names_a_chore(job)
        judges = unit in judging_contexts(flow) and (is_named or serves_a_check or (is_a_step and not is_a_guard))
        is_unread = is_named and unit.has_unseen_code and not unit.region.body
        found = unit if judges or is_unread else last.get(unit) if is_named else None
        found = found or (tried.get(unit) if is_named and names_tests(label) else None)
        # A step that always fails only passes on what its condition says.
        if found is not None and not _always_fails(unit):
            recipes.update(map(_recipe_of, around))
            busy.add(unit.job)
            yield found


def _always_fails(unit: Context) -> bool:
    ways_out = (one for one in unit.region.effects() if one.act is Act.EXIT and one.context is unit)
    may_pass = any(not refuses(one) and one.name != "end" for one in ways_out)
    return unit.ok is not None and not may_pass and Supposition({}).truth(unit.ok) is False


def _test_scripts(flow: Flow, known: set[Command], holding: set[Context]) -> Iterator[Command]:
    """Those that have tests of their own, and run a linter on the way."""
    testing = {one for check in known if is_test(flow, check) for one in contexts_around(check)}
    for script in flow.contexts:
        is_own = script in holding and script not in testing and script in judging_contexts(flow)
        is_named = script.fragment.role == "script" and names_tests(posixpath.basename(script.fragment.text.file.path))
        if is_own and is_named and isinstance(script.caller, Command):
            yield script.caller


def _recipe_of(context: Context) -> object:
    """The lines of one target count as one."""
    is_a_line = context.caller is not None and context.caller.language != "plan" and context.fragment.role == "step"
    return (context.caller, context.fragment.label) if is_a_line else context


def _is_a_step_or_recipe(context: Context) -> bool:
    branch = context.region.region.branch
    is_a_recipe = context.fragment.role == "step" and context.fragment.language != "plan" and context.caller is not None
    return is_a_recipe or (branch is not None and branch.name == "step")


def _rank(flow: Flow, command: Command) -> int:
    """How well it can stand for the check in its step or recipe. 0 if not at all."""
    facts = command.facts
    is_a_question = is_tested(command.ok, "if", "while") and refusal_without(command.ok) is None
    if command.function or (command.understood and command.callee is None) or command.background:
        return 0
    if is_a_question or command in captured_commands(flow):
        return 0
    is_work = facts.kind in ("script", "build") or (facts.kind == "unknown" and facts.wraps is None)
    is_a_chore = names_housekeeping(" ".join(map(posixpath.basename, command.argv[:3])))
    if is_work and not is_a_chore:
        return 3
    if command.language == "plan" or not names_a_check(command.fragment.label):
        return 0
    # Under a check's own name, a script may set up what it tests, and a request may be the test.
    is_own = command.callee is not None or (facts.kind in WORK and is_script(command))
    is_in_a_step = command.context.caller is None or command.context.caller.language == "plan"
    if is_a_chore:
        return int(is_in_a_step and (is_work or is_own))
    return 2 if is_own or (is_in_a_step and _is_a_strict_probe(command)) else 0


def _is_a_strict_probe(command: Command) -> bool:
    checker = command.facts.checker
    is_strict = checker is not None and checker.role == "probe" and checker.verdict(command.argv[1:]) == "fails"
    return is_strict and not is_tested(command.ok, "||", "&&") and command.pipeline is None
