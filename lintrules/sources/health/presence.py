"""Tests that only show that something is there, and the claims of health that rest on them alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Placed, Value
from lintrules.ir.steps import line_of
from lintrules.ir.values import likely_text, upstream
from lintrules.knowledge.gates import word_of
from lintrules.knowledge.phrases import words_in
from lintrules.sources.health.claims import HealthClaim, claims_by_name, claims_of
from lintrules.sources.health.cues import is_near_talk_of_health
from lintrules.sources.health.exercise import Exercise
from lintrules.sources.processes.probes import Probe, probes_in
from lintrules.tuples import NamedTuple

_JOINS = (Op.AND, Op.OR, Op.NOT, Op.STATUS, Op.COMPARE, Op.PRESENT, Op.CODE)
_MAX_VALUES = 60


class Sign(NamedTuple):
    """A test of presence, with what is given for its two answers."""

    place: Placed
    thing: Literal["program", "path", "process"]
    present: Mapping[Value, Any]
    absent: Mapping[Value, Any]


def unfounded_claims(flow: Flow) -> Iterator[tuple[Sign, HealthClaim]]:
    probes = probes_in(flow)
    signs, exercise = list(_signs(flow, probes)), Exercise(flow, probes)
    seen: set[object] = set()
    # The last test before a claim is the one that it rests on.
    for sign in sorted(signs, key=lambda one: -one.place.order):
        is_in_callee = sign.place.fragment.text.file.path != flow.fragment.text.file.path
        if (
            is_in_callee
            or not is_near_talk_of_health(sign.place)
            or (sign.thing == "path" and exercise.precedes(sign.place))
        ):
            continue
        present, absent = _together(sign, signs), Supposition(sign.absent)
        said = (one for one in claims_of("health", present, absent) if one.place.context is sign.place.context)
        for claim in (*said, *claims_by_name(sign.place, present, absent)):
            if not (exercise.is_in(claim.check) if claim.check else exercise.backs(sign.place, claim.place, present)):
                key = (claim.check or claim.place).node
                if key not in seen:
                    seen.add(key)
                    yield sign, claim
                break


def has_more_to_test(sign: Sign) -> bool:
    """The test always holds, or the thing takes requests. For a worker, existence may be all that can be asked."""
    place = sign.place
    is_container = place.fragment.role == "healthcheck"
    asked = likely_text(place.inputs[0]) if isinstance(place, Value) and place.inputs else ""
    if word_of("milestone", asked):
        return False
    always_holds = (sign.thing == "program" and not is_container) or (
        isinstance(place, Command) and place.argv[-1] == "1"
    )
    is_server = word_of("server", line_of(place) if isinstance(place, Command) else asked) is not None
    return always_holds or place.fragment.takes_requests or (is_container and is_server)


def is_left_behind(sign: Sign) -> bool:
    """A pid file outlives its process, so it does not even show that much."""
    place = sign.place
    paths = place.inputs[:1] if sign.thing == "path" and isinstance(place, Value) else ()
    return any("pid" in words_in(likely_text(path)) for path in paths)


def _signs(flow: Flow, probes: Sequence[Probe]) -> Iterator[Sign]:
    for probe in probes:
        if not probe.excuses and "health" not in f"{probe.pattern} {line_of(probe.lister)}".lower():
            yield Sign(probe.place, "process", probe.present, probe.absent)
    for test in (one for one in flow.values[Op.EXISTS] if one.detail != "link"):
        made = [user for user in test.users if isinstance(user, Value)]
        printed = [user for user in made if user.op is Op.OUTPUT]
        # The other half of `[ -s file ]`.
        sizes = [one.inputs[-1] for one in made if one.op is Op.AND and one.inputs[-1].node is one.node is test.node]
        present: dict[Value, Any] = dict.fromkeys((test, *sizes), True) | dict.fromkeys(printed, "found\n")
        missing = None if test.name == "program" and test.language == "python" else False
        absent: dict[Value, Any] = {test: missing} | dict.fromkeys(printed, "")
        yield Sign(test, "program" if test.name in ("program", "executable") else "path", present, absent)


def _together(sign: Sign, signs: Sequence[Sign]) -> Supposition:
    """It is there, and so is whatever else the same condition asks after."""
    conditions = [value for given in sign.present for value in downstream(given, lambda used, made: made.op in _JOINS)]
    own = (one for one in conditions if one.op is Op.AND and one.language != "plan")
    joined = {value for one in own for value in islice(upstream(one), _MAX_VALUES)}
    mates = [other for other in signs if not joined.isdisjoint(other.present)]
    return Supposition({value: known for one in (*mates, sign) for value, known in one.present.items()})
