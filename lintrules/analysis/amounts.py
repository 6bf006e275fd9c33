"""What follows when a number is off, or a list is only a part."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.actions import action_of
from lintrules.analysis.counts import thresholds
from lintrules.analysis.decisions import decided, missed_in_loop
from lintrules.analysis.effects import kind_of, side
from lintrules.analysis.evidence import Handler, Handling, SinkKind
from lintrules.analysis.hazard import Miscounts, Partial, Sink
from lintrules.analysis.labels import function_names, is_called_a_part, labels_on, message_of, spoken, states_sample
from lintrules.analysis.later_checks import tests_behind
from lintrules.analysis.lists import Form, Shape
from lintrules.analysis.loops import loops_around
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.outputs import as_content, sinks_of
from lintrules.analysis.readings import Kind, Reading, read
from lintrules.analysis.refusal import refusal, refusal_if
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.thresholds import supposing
from lintrules.analysis.uses import Role, Use, as_data, downstream, role_of, uses
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import UNSURE
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Placed, Scope, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.measurements import mentions, names
from lintrules.knowledge.phrases import sounds_like

_MANY = 10**9
_SURELY_HELD = 100
"""A part of unknown size is taken to hold this many."""
_MAX_READINGS = 16
_NEAR = 3
"""How many of the effects after a test are its verdict."""
_ENDS = (Kind.EXTREME, Kind.LAST)
_NUMBERS = (SinkKind.TOTAL, SinkKind.ANSWERS, SinkKind.COUNTED)


def wrong_number(flow: Flow, source: Placed, scenario: Miscounts) -> Outcome:
    wrong, right = (supposing({**scenario.given, scenario.number: one}) for one in (scenario.wrong, scenario.right))

    def stays_wrong(used: Value, made: Value) -> bool:
        known = wrong.value(made)
        return as_content(used, made) and (known is UNSURE or known != right.value(made))

    sinks = [sink for sink in decided(flow, wrong) if _differs(sink.place, wrong, right)]
    reports = sinks_of(flow, uses(scenario.number, stays_wrong), source, is_number=True)
    sinks += (_as_read(sink, scenario) for sink in reports if wrong.reaches(sink.place))
    branches = (step for step in wrong.steps if isinstance(step, Branch) and not isinstance(step, Loop))
    tests = (guard.test for branch in branches for guard in branch.arms[0].guards if guard.test in wrong.affected)
    compared = (one for test in tests if wrong.truth(test) is None for one in tests_behind(test, wrong))
    held = downstream(scenario.number, stays_wrong)
    sinks += (Sink(SinkKind.USED, one) for one in compared if one.op is Op.COMPARE and held.keys() & one.inputs)
    stop, missed = refusal(wrong), refusal(right)
    if error := _failing_sum(wrong):  # The shell abandons the command, so nothing is known of what follows.
        sinks = [*(sink for sink in sinks if sink.place.order < error.order), Sink(SinkKind.FALSE_ALARM, error)]
        return Outcome(sinks, [Handler(Handling.STOPS, missed)] if missed else [], wrong.exhausted)
    if stop is not None and missed is None:
        return Outcome([Sink(SinkKind.FALSE_ALARM, stop, stop)], [], wrong.exhausted)
    if stop is None and missed is not None and missed.name == "end" and missed.value in wrong.affected:
        sinks.append(Sink(SinkKind.GATE_PASSES, scenario.number, missed))
    return Outcome(sinks, [Handler(Handling.STOPS, stop)] if stop else [], wrong.exhausted)


def _failing_sum(wrong: Supposition) -> Value | None:
    sums = (one for one in wrong.affected if one.op is Op.ARITHMETIC and one.language == "shell" and wrong.reaches(one))
    return next((one for one in sums if any(_is_several_words(wrong.value(used)) for used in one.inputs)), None)


def _is_several_words(known: object) -> bool:
    return isinstance(known, str) and len(known.split()) > 1


def _as_read(sink: Sink, scenario: Miscounts) -> Sink:
    """A person who is shown the right number twice is not misled."""
    is_repeated = set(str(scenario.wrong).split()) == {str(scenario.right).strip()}
    is_for_a_person = sink.kind in (SinkKind.COUNTED, SinkKind.TOTAL)
    return sink._replace(kind=SinkKind.PRINTED) if is_repeated and is_for_a_person else sink


def partial_list(flow: Flow, source: Placed, scenario: Partial) -> Iterator[Outcome]:
    """The list is swept or handed on whole, counted, or searched for something that lies in the missing part."""
    items = scenario.items
    shape = Shape((), Form.LINES if items.language == "shell" else Form.LIST)
    readings = [scenario.reading] if scenario.reading else read(flow, [(items, shape)])[1]
    for reading in readings[:_MAX_READINGS]:
        if reading.step is not None:
            outcome = Outcome(list(_handed_on(flow, reading, reading.step)), [])
        elif reading.kind is not Kind.EMPTINESS:
            outcome = _misread(flow, source, reading, scenario.cap)
        else:
            continue
        yield outcome._replace(sinks=[_as_asked(_as_work(sink, items)) for sink in outcome.sinks])


def _as_asked(sink: Sink) -> Sink:
    """To whoever types a search, "none" is the answer."""
    is_answer = sink.kind is SinkKind.SAYS_NONE and sink.place.fragment.role == "typed"
    return sink._replace(kind=SinkKind.ANSWERS) if is_answer else sink


def _as_work(sink: Sink, items: Value) -> Sink:
    """A Python function that is called for each item may object to its input. That makes no check of the loop."""
    effect = sink.effect
    if sink.kind is SinkKind.SKIPS_CHECK and isinstance(effect, Call) and mentions("validations", effect.method):
        return sink._replace(kind=SinkKind.SKIPS_WORK)
    if sink.kind not in (SinkKind.GATE_PASSES, SinkKind.ALL_CLEAR) or effect is None or effect.language != "python":
        return sink
    function = effect.region.nearest(Scope.FUNCTION)
    is_callee = function is not None and any(loop.order > items.order for loop in loops_around(function))
    return sink._replace(kind=SinkKind.SKIPS_WORK) if is_callee and effect.act in (Act.RAISE, Act.PRINT) else sink


def _misread(flow: Flow, source: Placed, reading: Reading, cap: int | None) -> Outcome:
    """No handler counts: code that objects to the answer still does not know that the list was cut."""
    result = reading.result
    if reading.kind not in _ENDS and any(states_sample(message, cap) for message in _verdicts_on(result)):
        return Outcome([], [])
    claims = uses(result, as_content) if reading.kind in (Kind.COUNT, Kind.TALLY) else ()
    sinks = list(sinks_of(flow, (use for use in claims if _is_claim(use, reading, cap)), source, is_number=True))
    sinks = [_as_answer(sink, result) for sink in sinks]
    if reading.kind is Kind.TALLY:  # Beside a sum, "total" only says that amounts were added up.
        sinks = [sink._replace(kind=SinkKind.ANSWERS) if sink.kind is SinkKind.TOTAL else sink for sink in sinks]
    tests, given = [result], reading.missed
    if reading.kind is Kind.COUNT:
        held = 0 if reading.shape.search else cap or _SURELY_HELD
        tests = [one.test for one in thresholds(result) if one.needs is None or one.needs > held]
        # `if count:` tells none from some as `count > 0` does.
        given = {result: held} if tests or (not held and _is_tested_for_truth(result)) else {}
        sinks = [sink for sink in sinks if sink.kind is not SinkKind.USED]
    sinks += (sink for test in tests for sink in _trusted(flow, source, test, reading, cap))
    if not given:
        return Outcome(sinks, [])
    wrong = supposing(given)
    right = Supposition({result: _MANY}) if reading.kind is Kind.COUNT else None
    if (stop := refusal(wrong)) and (right is None or refusal(right) is None):
        sinks = [sink for sink in sinks if sink.kind is not SinkKind.DECIDES]
        if right is None and stop.name in ("errexit", "end") and (matches := _wanted_output(result)):
            # Some of the matches are missing, which is far likelier than that there is none.
            sinks += sinks_of(flow, uses(matches, as_content), source, is_number=False)
            return Outcome(sinks, [], wrong.exhausted)
        return Outcome([*sinks, Sink(SinkKind.FALSE_ALARM, stop, stop)], [], wrong.exhausted)
    sinks += (sink for sink in decided(flow, wrong) if right is None or _differs(sink.place, wrong, right))
    # As one of a gate's conditions, `all(..)` does not settle the gate, but the whole list could have shut it.
    for test, truth in given.items():
        if stop is None and isinstance(truth, bool) and (shut := refusal_if(test, not truth)):
            sinks.append(Sink(SinkKind.GATE_PASSES, test, shut))
    return Outcome(sinks, [], wrong.exhausted)


def _is_tested_for_truth(count: Value) -> bool:
    found = uses(count, lambda used, made: made.op is not Op.COMPARE and _as_verdict(used, made))
    return count.language == "python" and any(use.role is Role.VERDICT for use in found)


def _as_answer(sink: Sink, number: Value) -> Sink:
    """A call may only wrap the number: as a handler's response, or as a field of a class that is out of sight."""
    call = sink.effect
    if sink.kind is not SinkKind.USED or not isinstance(call, Call):
        return sink
    is_class = call.method[:1].isupper() and not call.arguments and bool(call.result.users)
    fields = [spoken(key) for key, value in call.keywords.items() if value is number and is_class]
    is_stated = any(not sounds_like("portion", field) for field in fields) and "total" not in call.keywords
    if any(sounds_like("total", field) for field in fields):
        return sink._replace(kind=SinkKind.TOTAL)
    return sink._replace(kind=SinkKind.ANSWERS) if is_stated or call.method in names("responses") else sink


def _differs(test: Placed, wrong: Supposition, right: Supposition) -> bool:
    return isinstance(test, Value) and wrong.truth(test) != right.truth(test)


def _is_claim(use: Use, reading: Reading, cap: int | None) -> bool:
    """A label can own up to the part, but "the latest" of one element is the very claim.

    A number that is printed in each round of a later loop only shows progress.
    """
    if reading.kind in _ENDS:
        return True
    if any(states_sample(label, cap) for label in labels_on(use.path)):
        return False
    if use.path[0] is not reading.result or reading.kind not in (Kind.COUNT, Kind.TALLY):
        return True
    return not is_called_a_part(use.path) and all(loop.order < use.path[0].order for loop in loops_around(use.step))


def _verdicts_on(result: Value) -> Iterator[str]:
    """What the branches that it decides go on to print."""
    for branch in (use.step for use in uses(result, _as_verdict) if isinstance(use.step, Branch)):
        effects = () if isinstance(branch, Loop) else (one for arm in branch.arms for one in side(branch, arm)[:_NEAR])
        yield from (message_of(one.value) for one in effects if one.act is Act.PRINT and one.value is not None)


def _as_verdict(used: Value, made: Value) -> bool:
    return as_data(used, made) or (made.op is Op.STATUS and used in made.inputs)


def _trusted(flow: Flow, source: Placed, answer: Value, reading: Reading, cap: int | None) -> Iterator[Sink]:
    """Where a test of it goes, even if it is not known which way the test falls."""
    found = [use for use in uses(answer, _as_verdict) if _is_claim(use, reading, cap)]
    yield from (Sink(SinkKind.DECIDES, use.path[-1]) for use in found if _is_decision(use))
    if reading.kind is not Kind.TALLY:
        yield from (one for one in sinks_of(flow, found, source, is_number=False) if one.kind not in _NUMBERS)


def _is_decision(use: Use) -> bool:
    """The status of a search that is run for its output is looked at only by the shell."""
    if isinstance(use.step, Effect) and use.role is Role.VERDICT:
        return use.step.name != "implicit" and _wanted_output(use.path[0]) is None
    return use.role in (Role.VERDICT, Role.SWEEP)


def _wanted_output(result: Value) -> Value | None:
    search = result.step
    return search.output if isinstance(search, Command) and search.output.op is not Op.CONSTANT else None


def _handed_on(flow: Flow, reading: Reading, step: Effect) -> Iterator[Sink]:
    """To show a list, or to keep a reply as it came, claims nothing. JSON that a script has sifted is its answer.

    So is what a typed search prints: whoever reads no match there concludes that there is none.
    """
    role = Role.RETURNED if step.act is Act.RETURN else role_of(step, reading.result)
    if isinstance(reading.place, Loop):
        yield from missed_in_loop(flow, reading.place, reading.place.over or reading.result)
        yield Sink(SinkKind.SKIPS_WORK, reading.result, step)
        if step.language == "python" and any(sounds_like("total", name) for name in function_names(reading.place)):
            yield Sink(SinkKind.TOTAL, reading.result)
    elif role is Role.ARGUMENT:
        if action_of(flow, step) is not None:
            is_word = isinstance(step, Command) and step.stdin is not reading.result
            is_lookup = is_word and reading.kind is Kind.WHOLE and reading.shape.search
            yield Sink(SinkKind.USED if is_lookup else SinkKind.SWEEPS, step, step)
        elif reading.kind is Kind.SWEEP:
            yield Sink(SinkKind.SKIPS_CHECK if kind_of(flow, step) == "check" else SinkKind.SKIPS_WORK, step, step)
    elif role is Role.PRINTED:
        is_json = reading.shape.form is Form.TEXT and reading.result.name == "jq" and not reading.shape.path
        if is_json and reading.shape.search and step.name == "stdout" and step.fragment.role == "script":
            yield Sink(SinkKind.ESCAPES, step, step)
        elif reading.is_a_typed_search:
            yield Sink(SinkKind.SAYS_NONE, reading.result, step)
    elif role is not None:
        titles = [spoken(text_of(step.target).rpartition("/")[2])] if step.target else function_names(step)
        is_called_all = any(sounds_like("whole", title) for title in titles)
        for sink in sinks_of(flow, [Use(role, step, (reading.result,))], reading.result, is_number=False):
            is_for_others = sink.kind is SinkKind.ESCAPES or step.act is Act.STORE
            if is_for_others or (is_called_all and sink.kind is SinkKind.STORED):
                yield sink._replace(kind=SinkKind.TOTAL if is_called_all else SinkKind.ESCAPES)
