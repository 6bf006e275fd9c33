"""The evidence that a call which cannot fail is meant as a gate."""

from __future__ import annotations

import re
from itertools import takewhile

from lintrules.analysis.effects import announces_success, announces_success_after
from lintrules.analysis.refusal import refusal_if, refusal_without
from lintrules.analysis.statuses import is_tested, tests_of
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.verdicts import only_if
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Effect, Flow, Op, Region, Scope, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.checkers import Checker
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.gates import Topic, asks_for_health, word_of, words_for
from lintrules.knowledge.phrases import words_in
from lintrules.sources.checks.judges import commands_after
from lintrules.sources.checks.purposes import RELIED_ON, is_in_ci, is_run_by_hand
from lintrules.sources.checks.titles import Title, calls_to, titles_around
from lintrules.sources.checks.tools import checker_of, only_checks, row_of
from lintrules.sources.fallbacks.failures import shows_http_status
from lintrules.sources.traits import is_known_to
from lintrules.tuples import NamedTuple

_A_GATE = "it is meant to fail the run, and not only to inform"
_ANY_ANSWER = "an error page should not count as an answer"
_CHECK_OF_FORM: tuple[Topic, ...] = ("strict_check", "form")
_MAY_REFUSE = ("check", "script", "unknown")
_HEADING = re.compile(r"[-=#*]{2}|:\s*$")


class Promise(NamedTuple):
    """`depth` counts the calls between the tool and the place where it is taken for a gate."""

    assumes: str = ""
    depth: int = 0
    needs_ci: bool = False
    """It holds only if a CI run confirms it."""
    claim: Effect | None = None
    """The message that vouches for its result."""


def promise_of(flow: Flow, command: Command, checker: Checker) -> Promise | None:
    if command.fragment.strict_only and not is_tested(command.ok):
        return None  # Whoever types a document's command reads what it prints.
    if checker.rewrites(command.argv[1:]):
        return _of_a_rewriter(flow, command, checker)
    if request := request_of(command):
        return _of_a_request(flow, command, checker, request.url)
    if is_known_to("runs_containers", command):
        from lintrules.sources.checks.containers import doubt_of_tests

        doubt = doubt_of_tests(flow, command, is_named=_title(command, checker.promised_by) is not None)
        is_relied_on = doubt != "" or is_in_ci(flow, command) or is_tested(command.ok) or bool(command.fragment.label)
        return None if doubt is None else Promise(doubt if is_relied_on else RELIED_ON)
    if is_known_to("diff_tracked_files", command) and _is_committed(flow, command):
        return None  # The changes are what the run is for.
    if not only_checks(checker):  # The name must promise what only the flag gives.
        title = _title(command, checker.promised_by or words_for("gate"))
        return Promise() if title and title.call is command and _has_the_last_word(flow, title) else None
    if _guards_a_failure(command) or _title(command, words_for("gate")):
        return Promise()
    title, is_a_step = _title(command, words_for("check")), command.context.job is not None
    if title is None and (not is_a_step or _is_a_report(command)):
        return None
    is_plain = is_a_step or (title is not None and word_of("strict_check", title.text) is not None)
    return Promise(_A_GATE * (checker.role == "scan" or not is_plain))  # Many run a scanner only to read its table.


def _title(command: Command, words: str) -> Title | None:
    """The nearest name that has one of the words, unless a nearer one gives the call another purpose."""
    for title in titles_around(command) if words else ():
        if word_of("report", title.text):
            return None
        if re.search(rf"\b(?:{words})\b", " ".join(words_in(title.text))):
            return title
    return None


def _is_a_report(command: Command) -> bool:
    return any(word_of("report", title.text) for title in titles_around(command))


def _guards_a_failure(command: Command) -> bool:
    """`tool || exit 1`, or an `if` to the same end."""
    return is_tested(command.ok, "if", "||") and refusal_without(command.ok) is not None


def _of_a_request(flow: Flow, command: Command, checker: Checker, url: str) -> Promise | None:
    """Without its flag it still fails if nothing answers, which is all that a wait or a test of the network asks."""
    asks_health = asks_for_health(url)
    if command.fragment.role == "healthcheck":
        return Promise(_ANY_ANSWER * (not asks_health))
    if command.fragment.role == "typed" and (claim := _announcement(command, asks_health=asks_health)):
        return Promise(claim=claim)
    title = _title(command, checker.promised_by)
    if title is None and not (asks_health and (_guards_a_failure(command) or _title(command, words_for("check")))):
        return None
    titles = [one for one in titles_around(command) if title is None or one.region.order >= title.region.order]
    unit = title or Title("", command.context.region, command)
    if any(word_of("connection", one.text) for one in titles) or not _has_the_last_word(flow, unit, command):
        return Promise(_ANY_ANSWER) if asks_health else None
    said = (text_of(one.value) for test in tests_of(command.ok) for one in _prints_in(test) if one.value)
    is_a_wait = command.region.nearest(Scope.LOOP) is not None or word_of("connection", *said) is not None
    return Promise(_ANY_ANSWER * (is_a_wait and title is None) or RELIED_ON * _is_only_shown(flow, command))


def _is_only_shown(flow: Flow, request: Command) -> bool:
    """A script that is run by hand prints the answer, and neither stops for it nor vouches for it."""
    stops = refusal_without(request.ok) is not None and not shows_http_status(request)
    if stops or request.fragment.role != "script" or is_tested(request.ok) or announces_success_after(request):
        return False
    return is_run_by_hand(flow, request)


def _announcement(request: Command, *, asks_health: bool) -> Effect | None:
    """A message that vouches for the answer, where nothing shows its HTTP status. Any answer will do for a wait."""
    if shows_http_status(request) or request.region.nearest(Scope.LOOP) is not None:
        return None
    on_success = only_if(Supposition({request.ok: True}), Supposition({request.ok: Failed(1)}))
    at_once = takewhile(lambda one: one.act is Act.PRINT or one.understood, on_success)
    for effect in (one for one in at_once if one.act is Act.PRINT):
        text = text_of(effect.value) if effect.value else ""
        is_claim = announces_success(effect) or word_of("up", text) or (asks_health and words_in(text))
        if is_claim and not _HEADING.search(text):
            return effect
    return None


def _prints_in(branch: Branch) -> list[Effect]:
    return [effect for arm in branch.arms for effect in arm.effects() if effect.act is Act.PRINT]


def _has_the_last_word(flow: Flow, unit: Title, command: Command | None = None) -> bool:
    """Nothing later in the step, script or function may keep the promise of its name."""
    command = command or unit.call
    for later in commands_after(flow, command):
        checker = checker_of(flow, later)
        may_refuse = checker.verdict(later.argv[1:]) == "fails" if checker else later.facts.kind in _MAY_REFUSE
        if (may_refuse or later.facts.asserts) and not later.function and _is_within(later, unit.region):
            return False
    tests = (one for one in (*flow.values[Op.COMPARE], *flow.values[Op.PRESENT]) if one.order > command.order)
    return not any(
        refusal_if(one, True) or refusal_if(one, False) for one in tests if unit.region.holds(one) and _is_of_data(one)
    )


def _is_of_data(test: Value) -> bool:
    """Not of a status, nor of a loop's count of tries."""
    is_of_a_status = test.language == "plan" or any(one.op is Op.CODE for one in test.inputs)
    return not is_of_a_status and test.region.nearest(Scope.LOOP) is None


def _is_within(command: Command, unit: Region) -> bool:
    """The lines of one recipe are one unit."""
    own, other = unit.inner, command.context
    is_same_recipe = own.job is other.job and own.fragment.host == other.fragment.host != "script"
    return unit.holds(command) or (is_same_recipe and own.fragment.label == other.fragment.label != "")


def _of_a_rewriter(flow: Flow, command: Command, checker: Checker) -> Promise | None:
    """Outside CI, rewriting is what people want, unless the name says that it only checks."""
    title = _title(command, words_for("check"))
    if _is_a_report(command):
        return _of_a_borrowed_rewriter(flow, command, checker)
    if (title is None and command.context.job is None) or _is_committed(flow, command):
        return None
    # A name such as `format-check` is belied whatever else becomes of the files.
    is_named = title is not None and all(word_of(topic, title.text) for topic in _CHECK_OF_FORM)
    if not is_named and _changes_may_be_used(flow, command):
        return None
    if title and command.context.job is None:
        is_own = title.call is command and checker.role == "format" and command.fragment.role == "step"
        return Promise(needs_ci=not (is_named and is_own))
    calls = calls_to(command)
    call = title.call if title else calls[-1]
    inside = (one for one in commands_after(flow, call) if call in calls_to(one))
    if any(one.facts.kind in WORK and not _rewrites(one) and not one.callee for one in inside):
        return None  # It is one part of other work, as when a target formats before it builds.
    is_partial = checker.checks(command.argv[1:]) and command.fragment.host != flow.fragment.host
    is_told = title or any(word_of("form", one.text) for one in titles_around(command))
    is_told = is_told or (call is command and _is_all_its_step_does(flow, command))
    if not is_named and any(one.facts.kind == "unknown" for one in _unread_after(flow, command)):
        return Promise("nothing later looks at the files that it changed", calls.index(call))
    return Promise(_A_GATE * (is_partial or not is_told), calls.index(call))


def _is_all_its_step_does(flow: Flow, rewriter: Command) -> bool:
    """But for installing tools, running other checkers and saying so."""
    beside = (one for one in flow.commands if one.context is rewriter.context and not row_of(one))
    return all(one.understood or one.facts.kind in ("install", "check") for one in beside)


def _of_a_borrowed_rewriter(flow: Flow, command: Command, checker: Checker) -> Promise | None:
    """A script that is named for rewriting is called by a CI step that is named for checking."""
    outer = list(takewhile(lambda one: not word_of("report", one.text), reversed(list(titles_around(command)))))
    title = next((one for one in reversed(outer) if word_of("check", one.text) and word_of("form", one.text)), None)
    if title is None or title.call is command or command.context.job is None or _is_committed(flow, command):
        return None
    is_named = word_of("strict_check", title.text) is not None and not checker.checks(command.argv[1:])
    if not is_named and _changes_may_be_used(flow, command):
        return None
    return Promise(_A_GATE * (not is_named), calls_to(command).index(title.call))


def _rewrites(command: Command) -> bool:
    checker = row_of(command)
    return checker is not None and checker.rewrites(command.argv[1:])


def _changes_may_be_used(flow: Flow, command: Command) -> bool:
    """It tidies what was generated, or later work may ship the files or look at them."""
    earlier = (one for one in flow.commands if one.order < command.order and one.context.job is command.context.job)
    words = (word for one in earlier for word in (*one.argv[:4], one.fragment.label) if not word.startswith("-"))
    kinds = {one.facts.kind for one in _unread_after(flow, command)}
    return word_of("generator", *words) is not None or not kinds.isdisjoint(("deploy", "change", "dump", "script"))


def _is_committed(flow: Flow, command: Command) -> bool:
    return any(
        is_known_to("stage", one) or "commit" in one.argv[:2] or (one.language, one.facts.kind) == ("plan", "change")
        for one in commands_after(flow, command)
    )


def _unread_after(flow: Flow, command: Command) -> list[Command]:
    later = (one for one in commands_after(flow, command) if not one.function and not _rewrites(one))
    return [one for one in later if not (one.callee and one.callee.is_whole)]
