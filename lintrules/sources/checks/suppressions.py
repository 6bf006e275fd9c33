"""A failure is set aside in syntax, by `|| true` or the host's own means, and the code around it says otherwise."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.dead_ends import DeadEnd
from lintrules.analysis.effects import announces_success, effects_after, kind_of, says
from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.refusal import is_advisory, refusal_without
from lintrules.analysis.setting import is_in_test
from lintrules.analysis.statuses import is_tested
from lintrules.analysis.wording import name_of, seen_from
from lintrules.ir.commands import Command
from lintrules.ir.graph import Branch, Effect, Flow, Op, Scope
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import ACTIONS, WORK
from lintrules.knowledge.failures import speaks_of
from lintrules.sources.checks.cover import UNCOVERED, Cover, is_test
from lintrules.sources.checks.inventory import checks_in
from lintrules.sources.checks.purposes import RELIED_ON, is_in_ci, is_named_a_gate, may_enforce, unit_name, unit_of
from lintrules.sources.checks.tools import checker_of
from lintrules.sources.checks.unjudged import is_seen, unjudged_checks, whole_cover
from lintrules.sources.commands import is_script

_GROUPS = (Scope.PROCESS, Scope.FUNCTION)
_ADVICE = "remove the suppression, or move the check to where it is plainly advisory"


def contradicted_suppressions(flow: Flow) -> Iterator[Hazard]:
    for check, end, means in _suppressed(flow):
        hazard = _contradiction(flow, check, end, means)
        if hazard is not None and (cover := whole_cover(flow, check, end)) is not Cover.LIKELY:
            if cover is Cover.NONE:
                yield hazard
            elif hazard.scenario != Reaches(SinkKind.RUNS_ON):
                yield hazard._replace(assumes=UNCOVERED)


def _suppressed(flow: Flow) -> Iterator[tuple[Command, DeadEnd, str]]:
    """Each with the words for what suppresses it."""
    for check, end in unjudged_checks(flow):
        if is_advisory(check.context):
            checker = checker_of(flow, check)
            if not is_seen(end) and not (checker and checker.only_reports):  # That fails for no finding anyway.
                yield check, end, "its step may fail" if check.context.job else "its line may fail"
        elif _fallback(end) and (not is_seen(end) or _last_of_chain(check, end) or _excuse_for_guard(check, end)):
            yield check, end, "`||` takes its status"
    for check in checks_in(flow):
        checker = checker_of(flow, check) if flow.reports_on(check) else None
        is_told = checker and checker.role != "judge" and checker.verdict(check.argv[1:]) == "told to pass"
        if is_told and checker and not checker.only_reports and may_enforce(check):
            yield check, DeadEnd([], [], [], [], []), "it is told to exit with 0"


def _fallback(end: DeadEnd) -> Branch | None:
    return next((test for test in end.tests if test.name == "||"), None)


def _contradiction(flow: Flow, check: Command, end: DeadEnd, means: str) -> Hazard | None:
    fallback, name = _fallback(end), name_of(check)
    span = check.span
    if fallback and fallback.source is check.source and fallback.region.holds(check):
        span = span.through(fallback.span)

    def hazard(sink: SinkKind, label: str, message: str, advice: str = _ADVICE, *related: Mark) -> Hazard:
        source, at = Source(check, Likelihood.TOLERATED), Mark(span, label)
        return Hazard(source, at, Reaches(sink), message, Repair(advice), related, subject=check.span)

    if last := _last_of_chain(check, end):
        return hazard(
            SinkKind.GATE_PASSES,
            "`||` covers the whole `&&` chain",
            f"if {name} fails, that is excused too: `||` covers the whole `&&` chain, and not only {name_of(last)}",
            "put the last command and its fallback in braces: `check && { other || true; }`",
        )
    if excuse := _excuse_for_guard(check, end):
        found = hazard(
            SinkKind.GATE_PASSES,
            "`||` covers the check as well as its guard",
            f"if {name} fails, that reads as a skip: `||` takes its failure too, and not only the guard's",
            "write it as `if guard; then check; else echo ..; fi`",
            Mark(excuse.span, "this is said of a failure too"),
        )
        found = found._replace(source=Source(check, Likelihood.CHECK))
        is_a_gate = is_named_a_gate(check) or is_in_test(flow, check) or is_in_ci(flow, check)
        return found if is_a_gate else found._replace(assumes=RELIED_ON)
    if claim := _claim_after(flow, check):
        return hazard(
            SinkKind.ANNOUNCED,
            "the failure is suppressed, and success is announced",
            f"if {name} fails, success is announced all the same: {means}",
            "remove the suppression, or make the message depend on the check's status",
            Mark(seen_from(check, claim).span, "this is said all the same"),
        )
    if _is_all_there_is(flow, check):
        found = hazard(
            SinkKind.GATE_PASSES,
            "the failure is suppressed, so nothing here can fail",
            f"if {name} fails, `{unit_name(check)}` still succeeds, although it exists to test: {means}",
        )
        return found if is_in_ci(flow, check) else found._replace(assumes=RELIED_ON)
    if not is_in_test(flow, check) and is_in_ci(flow, check):
        message = f"if {name} fails, the {unit_of(check)} goes on, and CI enforces it nowhere else: {means}"
        return hazard(SinkKind.RUNS_ON, "the failure is suppressed", message)
    return None


def _last_of_chain(check: Command, end: DeadEnd) -> Command | None:
    """`check && clean-up || true`: the fallback reads as belonging to the command beside it."""
    fallback = _fallback(end)
    joins = [test for test in end.tests if test.name == "&&" and fallback and test.order < fallback.order]
    last = next((step for step in joins[-1].arms[0].body if isinstance(step, Command)), None) if joins else None
    if last is None or fallback is None or last.understood or last.facts.kind in ("check", "build"):
        return None
    is_grouped = any(fallback.region.nearest(scope) is not check.region.nearest(scope) for scope in _GROUPS)
    return None if is_grouped or is_seen(end) else last


def _excuse_for_guard(check: Command, end: DeadEnd) -> Effect | None:
    """`[ -f x ] && check || echo "no x"`: the message speaks of what is absent, and not of a failure."""
    fallback, guard = _fallback(end), check.region.branch
    if fallback is None or guard is None or guard.name != "&&" or guard.region is not fallback.region:
        return None
    said = [one for one in end.messages if fallback.arms[0].holds(one)]
    is_admitted = check.stderr == "hidden" or any(says("shortfall", one) or says("advisory", one) for one in said)
    return None if is_admitted else next((one for one in said if says("absence", one)), None)


def _claim_after(flow: Flow, check: Command) -> Effect | None:
    """A pass is announced whatever happened. After other work, only a message about all tests speaks of this one."""
    is_latest = True
    for effect in effects_after(check):
        if effect.context.job is not check.context.job or (check.context.job is None and _is_apart(effect, check)):
            break
        if _claims_a_pass(flow, effect, check) and _always_follows(effect, check):
            is_near = is_latest and (not _is_apart(effect, check) or is_advisory(check.context))
            if is_near or (says("sweeping", effect) and is_test(flow, check)):
                return effect
        if kind_of(flow, effect) in (*WORK, *ACTIONS, "query", "unknown") and isinstance(effect, Command):
            is_latest = is_latest and (effect.understood or _is_suppressed(effect) or effect.function is not None)
    return None


def _is_apart(effect: Effect, check: Command) -> bool:
    if check.context.job is not None and check.fragment.role == "step" and check.context.caller is None:
        return effect.context is not check.context
    return _unit(effect) != _unit(check)


def _is_suppressed(command: Command) -> bool:
    return command.fragment.advisory or (is_tested(command.ok, "||") and refusal_without(command.ok) is None)


def _claims_a_pass(flow: Flow, effect: Effect, check: Command) -> bool:
    """A tick says of a scan only that it ran, but of tests that they passed."""
    if not announces_success(effect) or says("advisory", effect) or says("leniency", effect):
        return False
    if is_test(flow, check):
        return says("verdict", effect) or (says("tick", effect) and is_named_a_gate(check))
    return says("verdict", effect) and not speaks_of("suite", text_of(effect.value) if effect.value else "")


def _always_follows(effect: Effect, check: Command) -> bool:
    around = set(check.region.outward())
    guards = (guard for region in effect.region.outward() if region not in around for guard in region.guards)
    return all(guard.test.op is Op.PASSED for guard in guards)


def _is_all_there_is(flow: Flow, check: Command) -> bool:
    """It runs tests, in a target or script that is named for that or does no other work, and enforces no check."""
    if (check.fragment.role == "step" and check.context.job is not None) or not is_test(flow, check):
        return False
    own = [one for one in flow.commands if _unit(one) == _unit(check)]
    work = [one for one in own if one.facts.kind in (*WORK, *ACTIONS, "unknown") and not one.understood]
    rest = [one for one in work if not _is_suppressed(one)]
    is_named = speaks_of("suite", unit_name(check))
    return not rest or (is_named and not any(one.facts.kind == "check" or is_script(one) for one in rest))


def _unit(effect: Effect) -> tuple[object, str]:
    return effect.fragment.text.file, effect.fragment.label
