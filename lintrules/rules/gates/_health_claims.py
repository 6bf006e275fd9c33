"""presence-as-health: claims that rest on a thing's existence, or on a file's age."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.effects import fails
from lintrules.analysis.supposition import Supposition
from lintrules.flow.gates.ages import age_tests
from lintrules.flow.gates.exercise import Exercise
from lintrules.flow.gates.ports import has_port, is_awaited
from lintrules.flow.gates.presence import Claim, Sign, claims_from, signs_in, together
from lintrules.flow.gates.probes import probes_in
from lintrules.flow.gates.tree import earlier_flows
from lintrules.flow.gates.verdicts import is_in_test, later_effects, led_to, message_of, objection, objects
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Placed, Region, Scope, Value
from lintrules.ir.values import likely_text, upstream
from lintrules.knowledge.gates import asserted, lines_mentioning, word_of
from lintrules.knowledge.phrases import words_in
from lintrules.rules.rule import Fault, Mark

_MAX_COMPLAINT = 6
_MAX_PRODUCER = 6
_NAMED = (Command, Call, Region)
_EVEN_IF = {
    "program": "a program of that name exists, even if it cannot start",
    "file": "a file exists, even if it is stale, empty or corrupt",
    "process": "a process exists, even if it has hung",
}
_REPAIRS = {
    "program": 'run it on a small input and test the result, or say only "installed"',
    "file": 'use the file and test the result, test the age of a heartbeat, or say only "present"',
    "process": 'send it a real request under a time limit, test the age of its latest output, or say only "running"',
}


def of_presence(flow: Flow) -> Iterator[Fault]:
    code = (line for line in flow.fragment.text.content.split("\n") if not line.lstrip().startswith("#"))
    lines = lines_mentioning("health", "\n".join((_own_name(flow), *code)))
    if flow.fragment.role != "healthcheck" and not (word_of("health", *lines) or word_of("health_check", *lines)):
        return
    probes = list(probes_in(flow))
    signs, exercise = signs_in(flow, probes), Exercise(flow, probes)
    seen: set[object] = set()
    # The last test before a claim is the one that it rests on.
    for sign in sorted(signs, key=lambda one: -one.place.order):
        present, absent = together(sign, signs), Supposition(sign.absent)
        if _is_turned_away(present):
            continue
        direct = (*claims_from("health", present, absent), *_by_name(flow, exercise, sign, present, absent))
        claims = (one for one in (*direct, *_after_loop(flow, sign, present, absent)) if not _is_advice(one))
        claim = next((one for one in claims if not exercise.backs(sign.place, one.place, present)), None)
        if claim is not None and claim.place.node not in seen:
            seen.add(claim.place.node)
            is_remote = sign.is_of_list or claim not in direct
            is_weak = is_remote or _only_decides_to_start(sign, claim, absent) or _is_a_result(flow, exercise, sign)
            is_modest = claim.is_implied and not (_always_holds(flow, sign) or _takes_requests(flow, sign))
            yield _fault(sign, claim, is_weak=is_weak or is_modest)


def _is_turned_away(present: Supposition) -> bool:
    """The thing's being there is the fault, as with a link where a file should be."""
    ends = (one.taken.leaves for one in present.decisions[:1] if one.branch.language == "shell")
    return any(end is not None and end.act is Act.RETURN and fails(end, present) for end in ends)


def _always_holds(flow: Flow, sign: Sign) -> bool:
    """A program stays installed and process 1 stays there, whatever becomes of the service."""
    if sign.thing == "program":
        return flow.fragment.role != "healthcheck"  # An image of tools has no service to be wrong about.
    return isinstance(sign.place, Command) and sign.place.argv[-1] == "1"


def _takes_requests(flow: Flow, sign: Sign) -> bool:
    """It has a port or a socket, is a known server, or is waited for: there is more to test than its existence."""
    fragment, test = flow.fragment, sign.place.span.source
    is_server = "-S" in test.split() or word_of("server", test) is not None
    return has_port(fragment) or is_awaited(fragment) or (fragment.role == "healthcheck" and is_server)


def _is_a_result(flow: Flow, exercise: Exercise, sign: Sign) -> bool:
    """A test, or code that has just run something, looks for the file that should have come of it."""
    if sign.thing != "file":
        return False
    before = [one for earlier in earlier_flows(flow) for one in earlier.commands]
    before += [one for one in flow.commands if one.order < sign.place.order]
    return is_in_test(flow, sign.place) or exercise.is_among(before[-_MAX_PRODUCER:])


def _compares_content(flow: Flow) -> bool:
    """As with a status that a real check has left in a file. A process id is no such status."""
    read = (value for test in flow.values[Op.COMPARE] for value in upstream(test) if value.op is Op.FILE)
    return any(not word_of("marker", likely_text(file.inputs[0])) for file in read)


def _is_advice(claim: Claim) -> bool:
    """The word is in a message on the way to a failure."""
    said = claim.place
    if not isinstance(said, Effect) or said.act is not Act.PRINT or not said.region.guards:
        return False
    return said.region.leaves is not None and fails(said.region.leaves)


def _only_decides_to_start(sign: Sign, claim: Claim, absent: Supposition) -> bool:
    """Start-if-not-running is meant to rest on existence, and its log line is no verdict."""
    if sign.thing != "process" or not isinstance(claim.place, Effect) or claim.place.act not in (Act.PRINT, Act.RUN):
        return False
    arms = (one.taken for one in absent.decisions if any(arm.holds(claim.place) for arm in one.branch.arms))
    steps = (step for arm in arms for step in arm.body)
    names = (step.program if isinstance(step, Command) else step.name for step in steps if isinstance(step, _NAMED))
    return any(word in ("start", "launch", "spawn") for name in names for word in words_in(name))


def _after_loop(flow: Flow, sign: Sign, present: Supposition, absent: Supposition) -> Iterator[Claim]:
    """A loop stops at the first program that is missing, and the next message calls them all healthy."""
    body = sign.place.region.nearest(Scope.LOOP)
    if sign.thing != "program" or body is None or body.branch is None:
        return
    said = next((one for one in later_effects(body.branch) if one.act is Act.PRINT), None)
    word = said and asserted("health", message_of(said))
    if said and word and (refusal := objection(flow, absent)) and refusal.stops and not objection(flow, present):
        yield Claim(said, word)


def _by_name(flow: Flow, exercise: Exercise, sign: Sign, present: Supposition, absent: Supposition) -> Iterator[Claim]:
    """A yes or no whose name makes the claim: a field, a function, a script or a container's health check."""
    for place, key, entry in _named_values(present):
        if asserted("health", key) and present.truth(entry) and absent.truth(entry) is False:
            yield Claim(place, key)
    function = sign.place.region.nearest(Scope.FUNCTION)
    if function is not None and word_of("health_check", function.name):
        yield from _of_health_function(exercise, function, present, absent)
    is_named = flow.fragment.role == "healthcheck" or word_of("health_check", _own_name(flow))
    is_check = is_named and flow.fragment.language == "shell"
    if is_check and not (exercise.is_among(flow.commands) or age_tests(flow) or _compares_content(flow)):
        refusal = objection(flow, absent)
        if refusal is not None and refusal.stops and objection(flow, present) is None and flow.effects[Act.EXIT]:
            yield Claim(flow.effects[Act.EXIT][-1], "healthy", is_implied=True)


def _named_values(present: Supposition) -> Iterator[tuple[Placed, str, Value]]:
    """The fields and keyword arguments that depend on the sign."""
    for value in sorted(present.affected, key=lambda one: one.order):
        if value.op is Op.RECORD:
            yield from ((value, key, entry) for key, entry in zip(value.keys, value.inputs, strict=True) if key)
    for step in present.steps:
        if isinstance(step, Call):
            yield from ((step, key, entry) for key, entry in step.keywords.items())


def _of_health_function(
    exercise: Exercise, function: Region, present: Supposition, absent: Supposition
) -> Iterator[Claim]:
    """It answers True or "ok", and runs nothing to find out."""
    effects = list(function.effects())
    if exercise.is_among(effects):
        return
    yield from (
        claim for claim in claims_from("up", present, absent) if not function.called and function.holds(claim.place)
    )
    returns = [one for one in effects if one.act is Act.RETURN and one.region.nearest(Scope.FUNCTION) is function]
    yes, no = (next((one.value for one in returns if each.reaches(one)), None) for each in (present, absent))
    if yes and no and present.value(yes) is True and absent.truth(no) is False:
        yield Claim(returns[-1], "healthy", is_implied=True)


def _own_name(flow: Flow) -> str:
    fragment = flow.fragment
    return posixpath.basename(fragment.text.file.path) if fragment.host == "script" else fragment.label


def _fault(sign: Sign, claim: Claim, *, is_weak: bool) -> Fault:
    place = sign.place
    is_milestone = (
        isinstance(place, Value) and place.op is Op.EXISTS and word_of("milestone", likely_text(place.inputs[0]))
    )
    is_apart = not claim.place.span.overlaps(place.span)
    return Fault(
        Mark(place.span, "shows only that it exists"),
        f'"{claim.word}" is reported because {_EVEN_IF[sign.thing]}',
        _REPAIRS[sign.thing],
        (Mark(claim.place.span, "the claim is made here"),) if is_apart else (),
        strict=is_weak or bool(is_milestone),
    )


def of_age(flow: Flow) -> Iterator[Fault]:
    for test in age_tests(flow):
        either = Supposition({test.verdict: True}), Supposition({test.verdict: False})
        claim = next((one for pair in (either, either[::-1]) for one in claims_from("content", *pair)), None)
        complaints = (
            one for each in either for one in islice(led_to(each), _MAX_COMPLAINT) if _demands_content(each, one)
        )
        claim = claim or next((Claim(one, word_of("content", message_of(one)) or "") for one in complaints), None)
        if claim is not None and not test.is_read and not _works_between(flow, test.verdict, claim.place):
            yield Fault(
                Mark(test.verdict.span, "tests only the file's age"),
                f'"{claim.word}" is reported because a file is recent, even if it is empty or was only touched',
                "read the file, and test for the entry or the result that is claimed",
                (Mark(claim.place.span, "the claim is made here"),),
                strict=True,
            )


def _demands_content(supposition: Supposition, effect: Effect) -> bool:
    """The gate's refusal says what the file should have held."""
    is_refusal = effect.act in (Act.PRINT, Act.RAISE) and any(map(objects, effect.region.effects()))
    is_direct = any(effect.region is decision.taken for decision in supposition.decisions)
    return is_refusal and is_direct and word_of("content", message_of(effect)) is not None


def _works_between(flow: Flow, test: Value, claim: Placed) -> bool:
    return Exercise(flow, ()).is_among(
        one for one in (*flow.commands, *flow.calls) if test.order < one.order < claim.order
    )
