"""The ways in which one side of a comparison can turn out empty without a word, and how likely both are at once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

from lintrules.analysis.evidence import Likelihood
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Call, Flow, Loop, Op, Value
from lintrules.ir.values import known_text, path_key, text_of, upstream
from lintrules.knowledge.gates import word_of
from lintrules.sources.commands import likelihood_of_no_answer
from lintrules.sources.files.paths import covered_by
from lintrules.sources.gates.absence import Standing, shares_files, signs_of_absence, standing_of
from lintrules.sources.gates.sameness import twins_of
from lintrules.tuples import NamedTuple

Cause = Literal["missing", "unmatched", "absent", "failed"]
"""A file is missing, a search matches nothing, a field is absent, or a command fails."""

_MAX_TRAIL = 30
_MAX_GAPS = 4
_CARRIES = (Op.MAP, Op.CUT, Op.FILTER, Op.PICK, Op.FALLBACK, Op.FIELD)
_TESTS = (Op.PRESENT, Op.TRUTHY, Op.NOT, Op.AND, Op.OR)


class Gap(NamedTuple):
    """`trail` runs from the side that is compared back to where it goes empty. `given` makes it do so."""

    cause: Cause
    trail: tuple[Value, ...]
    given: dict[Value, Any]

    @property
    def origin(self) -> Value:
        return self.trail[-1]

    @property
    def files(self) -> list[Value]:
        """The FILE values that the side is read from."""
        return [value for value in upstream(self.origin, _holds_data) if value.op is Op.FILE][:_MAX_GAPS]


def gaps_in(side: Value) -> list[Gap]:
    gaps: list[Gap] = []
    pending: list[tuple[Value, ...]] = [(side,)]
    for trail in pending:
        if len(pending) > _MAX_TRAIL or len(gaps) >= _MAX_GAPS:
            break
        gaps += [Gap(cause, trail, given | _hashed(trail)) for cause, given in _gaps_at(trail[-1])]
        pending += [(*trail, used) for used in _carried_by(trail[-1])]
    return gaps


def signs_of(flow: Flow, gap: Gap, comparison: Value) -> dict[Value, Any]:
    """The same gap, as the rest of the code meets it."""
    if gap.cause == "missing":
        return signs_of_absence(flow, [file.inputs[0] for file in gap.files], comparison)
    if isinstance(asked := gap.origin.step, Command) and gap.cause == "failed" and asked.facts.kind == "query":
        others = (one for one in flow.commands if one.title == asked.title and shares_files(one, asked))
        return {value: known for one in others for value, known in ((one.reply, ""), (one.ok, Failed(1)))}
    return dict.fromkeys(twins_of(flow, gap.origin), gap.given[gap.origin])


def signs_of_one_query(flow: Flow, gap: Gap) -> dict[Value, Any]:
    """As `signs_of`, where the program works and only this query fails, as one for a missing table does."""
    asked = gap.origin.step
    if not isinstance(asked, Command) or gap.cause != "failed" or asked.facts.kind != "query":
        return {}
    same = (one for one in flow.commands if one.argv == asked.argv and shares_files(one, asked))
    return {value: known for one in same for value, known in ((one.reply, ""), (one.ok, Failed(1)))}


def is_ordinary(left: Gap, right: Gap) -> bool:
    """Two absent fields do mean the same, unless they are compared to prove something."""
    names = (name for gap in (left, right) for one in gap.trail for name in (one.name, *one.names))
    return left.cause == right.cause == "absent" and not word_of("identity", *names)


def likelihood_of_both(flow: Flow, left: Gap, right: Gap) -> Likelihood:
    """Two sides seldom go empty at once, unless one cause empties both."""
    causes, origins = {left.cause, right.cause}, (left.origin, right.origin)
    if causes == {"absent"} and left.origin.language == "python":
        is_secret = any(one.detail == "environment" and word_of("proof", one.name) for one in origins)
        return Likelihood.CRAFTED if is_secret else Likelihood.LOCAL
    first, second = (one.step for one in origins)
    if causes == {"failed"} and isinstance(first, Command) and isinstance(second, Command):
        is_one_program = first.program == second.program and first.argv != second.argv
        return likelihood_of_no_answer(first) if is_one_program else Likelihood.LOCAL
    files = [gap.files[0] for gap in (left, right) if gap.files]
    if len(files) < 2 or path_key(files[0].inputs[0]) == path_key(files[1].inputs[0]):
        return Likelihood.LOCAL
    standings = {standing_of(flow, covered_by(flow, one.inputs[0], one).reaches, one) for one in files}
    if causes == {"missing"}:
        return Likelihood.QUERY if standings <= {Standing.ABSENT, Standing.UNSEEN} else Likelihood.LOCAL
    is_empty_today = standings == {Standing.PRESENT} and "missing" not in causes
    return Likelihood.CERTAIN if is_empty_today and _lacks(flow, left) and _lacks(flow, right) else Likelihood.LOCAL


def _lacks(flow: Flow, gap: Gap) -> bool:
    """Its file does not hold a word that is looked for."""
    patterns = [
        text_of(one.inputs[1])
        for one in gap.trail
        if one.op is Op.FILTER and one.name in ("grep", "sed", "regex") and len(one.inputs) > 1
    ]
    words = [one.name for one in gap.trail if one.op is Op.FIELD and one.detail != "attribute"]
    words += [
        word
        for one in patterns
        if "|" not in one
        for word in re.findall(r"(?<![\\:\w])[A-Za-z_]{4,}\b(?![?*])", one)[:1]
    ]
    texts = [source.content.lower() for _, source in covered_by(flow, gap.files[0].inputs[0], gap.files[0]).read()]
    return bool(texts) and any(all(word.lower() not in text for text in texts) for word in words)


def _gaps_at(value: Value) -> Iterator[tuple[Cause, dict[Value, Any]]]:
    step = value.step
    if value.op is Op.FILE and value.language == "shell" and len(value.inputs) == 1:
        yield "missing", {value: ""} | ({step.ok: Failed(2), step.output: ""} if isinstance(step, Command) else {})
    elif value.op is Op.OUTPUT and isinstance(step, Command) and step.facts.kind not in ("local", "display"):
        yield "failed", {value: "", step.ok: Failed(1)}
    elif value.op is Op.FILTER and _extracts(value):
        yield "unmatched", {value: [] if value.language == "python" else ""}
    elif value.op is Op.PATHS and value.language == "python" and value.name != "listdir":
        yield "unmatched", {value: []}
    elif _is_lenient_lookup(value):
        yield "absent", {value: None}
    elif value.op is Op.AND and value.inputs[0].detail == "regex":
        yield "unmatched", {value: None}
    elif value.op is Op.MERGE and value.language == "python":
        yield from _stand_ins(value)


def _extracts(selection: Value) -> bool:
    """It picks some lines out, where `grep -v` and `sed /x/d` only leave some out."""
    if selection.name == "sed":
        return isinstance(selection.step, Command) and selection.step.options.has("-n")
    return selection.name in ("grep", "awk", "regex") and selection.detail != "inverted"


def _is_lenient_lookup(value: Value) -> bool:
    if value.op is Op.FIELD and value.language == "jq":
        return value.inputs[0].op is not Op.RECORD
    is_lookup = value.op is Op.FIELD or (value.op is Op.UNKNOWN and value.detail == "environment")
    if not is_lookup:
        return False
    has_default = any(isinstance(user, Value) and user.op is Op.FALLBACK and user.name == "get" for user in value.users)
    is_asked_softly = isinstance(value.step, Call) and value.step.method in ("get", "getenv", "getattr")
    return has_default or is_asked_softly


def _stand_ins(merge: Value) -> Iterator[tuple[Cause, dict[Value, Any]]]:
    """A lenient reader: a constant takes the place of a file that is not there, or a match that is not found."""
    for used in merge.inputs:
        is_blank = used.op is Op.CONSTANT or (used.op in (Op.LIST, Op.RECORD) and not used.inputs)
        if not is_blank or isinstance(used.constant, bool):
            continue
        stand_in: Any = used.constant if used.op is Op.CONSTANT else [] if used.op is Op.LIST else {}
        tests = [guard.test for arm in merge.arms for guard in arm.guards]
        asked = {value.op for test in tests for value in upstream(test, lambda one: one.op in _TESTS)}
        read = {value.op for value in upstream(merge, _holds_data)}
        if asked & {Op.EXISTS, Op.RAISED} and read & {Op.FILE, Op.OUTPUT}:
            yield "missing" if Op.FILE in read else "failed", {merge: stand_in}
        elif any(value.detail == "regex" for test in tests for value in (test, *test.inputs)):
            yield "unmatched", {merge: stand_in}


def _carried_by(value: Value) -> tuple[Value, ...]:
    if value.op is Op.FILE:
        return value.inputs[1:]
    if value.op in (Op.STREAM, Op.MERGE, Op.TEXT):
        varying = tuple(used for used in value.inputs if known_text(used) is None)
        return varying if len(varying) == 1 or value.op is Op.STREAM else ()
    if value.op is Op.LIST and value.name == "each":
        return value.inputs[1].inputs
    if value.op is Op.LOOPED and isinstance(value.step, Loop) and value.step.over is not None:
        start = value.inputs[-1]
        is_hash = isinstance(start.step, Call) and start.step.name.startswith("hashlib.")
        return (value.step.over,) if is_hash or (start.op in (Op.LIST, Op.RECORD) and not start.inputs) else ()
    return value.inputs[:1] if value.op in _CARRIES else ()


def _holds_data(value: Value) -> bool:
    return value.op in (*_CARRIES, Op.MERGE, Op.STREAM, Op.CALL) or value.detail == "regex"


def _hashed(trail: tuple[Value, ...]) -> dict[Value, Any]:
    """Two digests of nothing are equal, however they are trimmed afterwards."""
    digests = [at for at, value in enumerate(trail) if value.op is Op.MAP and value.name == "digest"]
    digests += [at for at, value in enumerate(trail) if value.op is Op.LOOPED and value.inputs[-1].step is not None]
    if not digests or trail[digests[0]].inputs[0].op is Op.FILE:
        return {}
    return dict.fromkeys(trail[: digests[0] + 1], "the digest of nothing")
