"""How a message names a command, and says what the analysis derived."""

from __future__ import annotations

from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.hazard import Mark, Sink
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Branch, Call, Effect, Placed, Scope, Value
from lintrules.project import ROOT
from lintrules.text import HOLE

_CONSEQUENCES = {
    SinkKind.DESTROYS: ("{it} destroys data on the strength of it", "this destroys data"),
    SinkKind.GATE_PASSES: ("the check passes", "this lets it through"),
    SinkKind.VERDICT: ("the verdict is a pass", "this decides the verdict"),
    SinkKind.SHIPS: ("{it} ships the result", "this ships it"),
    SinkKind.SKIPS_CHECK: ("{it} does not run on what is missing", "this leaves it out"),
    SinkKind.ENDS_WAIT: ("the wait ends", "this ends the loop"),
    SinkKind.SKIPS_RETRY: ("it is never tried again", "this ends the loop"),
    SinkKind.DUPLICATES: ("{it} can make a duplicate", "this reads as absent"),
    SinkKind.ALL_CLEAR: ("that reads as all being well", "this reads as all being well"),
    SinkKind.ANNOUNCED: ("success is announced", "this is said all the same"),
    SinkKind.TOTAL: ("the result is given as the whole", "it is given out here"),
    SinkKind.ANSWERS: ("the number is given as the answer", "the number is given out here"),
    SinkKind.SUCCEEDS: ("the {unit} still succeeds", ""),
    SinkKind.BUILDS_ON: ("{it} goes ahead", "this goes ahead"),
    SinkKind.DEPLOYS: ("{it} goes ahead on the strength of it", "it is trusted here"),
    SinkKind.COUNTED: ("the number is reported", "the number is reported here"),
    SinkKind.STORED: ("the result is stored", "it is stored here"),
    SinkKind.SWEEPS: ("{it} does not run for what is missing", "this goes over what there is"),
    SinkKind.FALSE_ALARM: ("the {unit} fails where it should pass", "this fails"),
    SinkKind.ACTS: ("{it} runs because of it", "it is trusted here"),
    SinkKind.SAYS_NONE: ("the {unit} says that there is nothing", "this reads as nothing"),
    SinkKind.SKIPS_WORK: ("{it} is skipped", "this leaves it out"),
    SinkKind.DECIDES: ("a branch is decided by it", "it is tested here"),
    SinkKind.USED: ("{it} is given the result", "it is used here"),
    SinkKind.ESCAPES: ("the result is handed to callers", "it leaves here"),
    SinkKind.PRINTED: ("the result is printed", "it is printed here"),
    SinkKind.RUNS_ON: ("the {unit} runs on", ""),
}
_ENVIRONMENT = ("environment", "eval", "source")
_UNITS = {"step": "step", "typed": "command", "healthcheck": "health check"}


def consequence(sink: Sink) -> str:
    if sink.kind is SinkKind.DESTROYS and sink.place is sink.effect:
        return f"{name_of(sink.effect, 'the code')} writes the result back over the original"
    if sink.kind is SinkKind.FALSE_ALARM and sink.effect is None:
        return "arithmetic on it is an error"
    if sink.kind is SinkKind.USED and sink.effect is None:
        return "a test on it may go either way"
    if sink.kind is SinkKind.ANSWERS and sink.effect not in (None, sink.place):
        return "no match reads as there being none"
    unit = _UNITS.get(sink.place.fragment.role, "script")
    if sink.kind is SinkKind.STORED and sink.effect is not None and sink.effect.name in _ENVIRONMENT:
        return "later programs are run with it"
    if sink.kind is SinkKind.SKIPS_CHECK and isinstance(sink.place, Value) and _decides_a_branch(sink.place):
        return f"{name_of(sink.effect, 'a check')} is skipped"
    if sink.kind is SinkKind.SKIPS_WORK and not (isinstance(sink.place, Value) and _decides_a_branch(sink.place)):
        return consequence(sink._replace(kind=SinkKind.SWEEPS))
    return _CONSEQUENCES[sink.kind][0].format(it=name_of(sink.effect, "the code"), unit=unit)


def _decides_a_branch(test: Value) -> bool:
    return any(type(user) is Branch for user in test.users)


def marks(sink: Sink, source: Placed) -> list[Mark]:
    """Where the result is trusted, and what is at stake if that stands elsewhere."""
    label = _CONSEQUENCES[sink.kind][1]
    if not label or sink.place.node is None:
        return []
    if sink.effect is sink.place or not isinstance(sink.effect, Command | Call):
        return [Mark(seen_from(source, sink.place).span, label)]
    effect = seen_from(source, sink.effect)
    return [Mark(sink.place.span, "it is trusted here"), Mark(effect.span, "this hangs on it")]


def seen_from(source: Placed, place: Placed) -> Placed:
    """For an effect inside a helper, such as a logger, the call of that helper."""
    around = set(source.region.outward())
    entered = [region for region in place.region.outward() if region.scope is Scope.FUNCTION and region not in around]
    if not entered or not isinstance(place, Effect):
        return place
    calls = (step for step in entered[-1].region.body if isinstance(step, Command | Call))
    return next((call for call in calls if call.function is entered[-1]), place)


def name_of(place: Placed | None, otherwise: str = "the command") -> str:
    """`npm ci` in backticks, or plain words if it is not known."""
    if isinstance(place, Effect) and place.act is Act.WRITE and isinstance(place.cause, Call):
        place = place.cause
    if isinstance(place, Call):
        return f"`{place.method}`"
    if not isinstance(place, Command) or HOLE in place.program:
        return otherwise
    script = place.options.operands[0].text if place.facts.interpreter and place.options.operands else HOLE
    if HOLE in script or " " in script or script == "-":
        return f"`{place.title}`"
    return f"`{place.title} {script.removeprefix(ROOT + '/')}`"


def shown(text: str, limit: int = 60) -> str:
    """A user's text on one short line."""
    line = " ".join(text.replace(HOLE, "…").replace(ROOT + "/", "").split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
