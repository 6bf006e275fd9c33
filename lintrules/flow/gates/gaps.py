"""The ways in which one side of a comparison can turn out empty without a word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from lintrules.flow.gates.tree import (
    Standing,
    existence_tests,
    is_tested_by_earlier_step,
    needing,
    standing_of,
    tested_files,
)
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Step, Value
from lintrules.ir.values import known_text, path_key, text_of, upstream
from lintrules.sources.files import greps
from lintrules.sources.files.paths import covered_by, texts_of
from lintrules.sources.patterns.pattern import Pattern, TooCostly
from lintrules.sources.scans.scan import script_dialect

Cause = Literal["missing", "unmatched", "absent", "failed"]
"""A file is missing, a search matches nothing, a field is absent, or a command fails."""

_MAX_TRAIL = 30
_MAX_GAPS = 6
_SAME_CONDITION = 30
"""A test this few values after the comparison may still be part of its condition."""
_SED_EXTRACTION = r"s([/|#@])((?:\\.|(?!\1)[^\\])+)\1(?:\\.|(?!\1)[^\\])*\1g?p"
_CARRIES = (Op.MAP, Op.CUT, Op.FILTER, Op.PICK, Op.FALLBACK, Op.FIELD)
_TESTS = (Op.PRESENT, Op.TRUTHY, Op.NOT, Op.AND, Op.OR, Op.COMPARE)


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


def is_checked(flow: Flow, gap: Gap, comparison: Value) -> bool:
    """Some other test looks at the side, or at whether its file is there."""
    looked_at = [*gap.trail, *(other for value in gap.trail for other in other_reads(value))]
    if any(_is_test(user, comparison) for value in looked_at for user in value.users) or _is_asked_for(gap.origin):
        return True
    if any(value.detail == "process" for value in gap.trail) and any(one.program == "wait" for one in flow.commands):
        return True
    paths = [file.inputs[0] for file in gap.files]
    texts = [text for path in paths for text in texts_of(path)]
    own = set(upstream(comparison))
    tested = {path_key(file.inputs[0]) for file in tested_files(flow) if file not in own}
    readers = [one for one in needing(flow, paths, comparison) if all(one is not file.step for file in gap.files)]
    if paths and is_tested_by_earlier_step(flow, texts, content=gap.cause != "missing"):
        return True
    if gap.cause != "missing":
        return any(one.facts.like in ("grep", "jq") for one in readers) or not tested.isdisjoint(map(path_key, paths))
    if readers or _stops_script(flow, gap):
        return True
    return any(not belongs_to_reader(test, comparison) for test in existence_tests(flow, texts, comparison))


def _stops_script(flow: Flow, gap: Gap) -> bool:
    """Under errexit, `x=$(tool < file)` ends the script if the file is missing."""
    captures = (one for one in flow.captures if one.holder == "assignment" and one.value in gap.trail)
    reader = gap.origin.step
    is_redirected = not isinstance(reader, Command) or reader.stdin is gap.origin
    return is_redirected and any(
        one.shell.errexit
        and (one.shell.pipefail or all(command.pipeline is None for command in one.commands))
        and one.ok.op is not Op.OR
        for one in captures
    )


def is_filled_today(flow: Flow, gap: Gap) -> bool | None:
    """Whether the side's file holds what is looked for, as things stand. None if the file is not in the project."""
    sought = [word for value in gap.trail for word in _words_sought(value)]
    for file in gap.files:
        coverage = covered_by(flow, file.inputs[0], file)
        if standing_of(flow, coverage.reaches, file) is Standing.PRESENT:
            texts = (source.content for _, source in coverage.read())
            return any(all(word in text for word in sought) and _can_match(gap, text) for text in texts)
    return None


def _can_match(gap: Gap, text: str) -> bool:
    """False if grep or sed is run on the file itself, and its pattern matches no line."""
    search, command = gap.origin, gap.origin.step
    if gap.cause != "unmatched" or not isinstance(command, Command) or search.inputs[0].op is not Op.FILE:
        return True
    pattern = greps.pattern_of(command) if search.name == "grep" and greps.by_line(command) else None
    if search.name == "sed" and len(search.inputs) == 2:
        script = re.fullmatch(_SED_EXTRACTION, known_text(search.inputs[1]) or "")
        pattern = Pattern([script[2]], script_dialect(command)) if script else None
    try:
        return pattern is None or any(map(pattern.search, text.split("\n")))
    except TooCostly:
        return True


def other_reads(field: Value) -> list[Value]:
    """The values that read the same field of the same thing."""
    if field.op is not Op.FIELD or not field.name:
        return []
    holders = [field.inputs[0], *other_reads(field.inputs[0])]
    reads = (user for holder in holders for user in holder.users if isinstance(user, Value) and user is not field)
    found = [one for one in reads if one.op is Op.FIELD and one.name == field.name]
    return found[:_MAX_GAPS]


def _is_asked_for(field: Value) -> bool:
    """As `"key" in record` asks, and `record["key"]`, which raises."""
    if field.op is not Op.FIELD or field.language != "python":
        return False
    tests = (user for user in field.inputs[0].users if isinstance(user, Value) and user.name == "in")
    is_indexed = any(one.step is None and one.order < field.order for one in other_reads(field))
    return is_indexed or any(test.inputs[0].constant == field.name for test in tests)


def _gaps_at(value: Value) -> Iterator[tuple[Cause, dict[Value, Any]]]:
    step = value.step
    if value.op is Op.FILE and value.language == "shell" and len(value.inputs) == 1:
        yield "missing", {value: ""} | ({step.ok: Failed(2), step.output: ""} if isinstance(step, Command) else {})
    elif value.op is Op.OUTPUT and isinstance(step, Command) and _may_fail(step):
        yield "failed", {value: "", step.ok: Failed(1)}
    elif value.op is Op.FILTER and _extracts(value):
        yield "unmatched", {value: [] if value.language == "python" else ""}
    elif value.op is Op.PATHS and value.language == "python" and value.name != "listdir":
        yield "unmatched", {value: []}
    elif _is_lenient_lookup(value):
        yield "absent", {value: None}
    elif value.op is Op.AND and value.inputs[0].detail == "regex":
        yield "unmatched", {value: None}
    elif value.op is Op.MERGE:
        yield from _stand_ins(value)


def _may_fail(command: Command) -> bool:
    return command.facts.kind not in ("local", "display") or command.program in ("ls", "stat")


def _extracts(selection: Value) -> bool:
    """It picks some lines out, where `grep -v` and `sed /x/d` only leave some out."""
    step = selection.step
    if selection.name == "sed":
        return isinstance(step, Command) and step.options.has("-n")
    return selection.name in ("grep", "awk", "regex") and selection.detail != "inverted"


def _is_lenient_lookup(value: Value) -> bool:
    if value.op is Op.FIELD and value.language == "jq":
        return value.inputs[0].op is not Op.RECORD
    is_lookup = value.op is Op.FIELD or (value.op is Op.UNKNOWN and value.detail == "environment")
    has_default = any(isinstance(user, Value) and user.op is Op.FALLBACK and user.name == "get" for user in value.users)
    is_asked_softly = isinstance(value.step, Call) and value.step.method in ("get", "getenv", "getattr")
    return is_lookup and (has_default or is_asked_softly)


def _stand_ins(merge: Value) -> Iterator[tuple[Cause, dict[Value, Any]]]:
    """A lenient reader: a constant takes the place of a file that is not there, or a match that is not found."""
    for arm, used in zip(merge.arms, merge.inputs, strict=True):
        is_blank = used.op is Op.CONSTANT or (used.op in (Op.LIST, Op.RECORD) and not used.inputs)
        if not is_blank or isinstance(used.constant, bool) or merge.language != "python":
            continue
        stand_in: Any = used.constant if used.op is Op.CONSTANT else [] if used.op is Op.LIST else {}
        tests = [guard.test for one in (arm, *merge.arms) for guard in one.guards]
        asked = {value.op for test in tests for value in upstream(test, lambda one: one.op in _TESTS[:-1])}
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
        return (value.step.over,) if value.language == "python" and _starts_empty(value) else ()
    return value.inputs[:1] if value.op in _CARRIES else ()


def _starts_empty(looped: Value) -> bool:
    """A new list, mapping or hash, which the loop fills."""
    start = looped.inputs[-1]
    is_hash = isinstance(start.step, Call) and start.step.name.startswith("hashlib.")
    return is_hash or (start.op in (Op.LIST, Op.RECORD) and not start.inputs)


def _holds_data(value: Value) -> bool:
    return value.op in (*_CARRIES, Op.MERGE, Op.STREAM, Op.CALL) or value.detail == "regex"


def _hashed(trail: tuple[Value, ...]) -> dict[Value, Any]:
    """Two digests of nothing are equal, however they are trimmed afterwards."""
    digests = [at for at, value in enumerate(trail) if value.op is Op.MAP and value.name == "digest"]
    digests += [at for at, value in enumerate(trail) if value.op is Op.LOOPED and value.inputs[-1].step is not None]
    if not digests or trail[digests[0]].inputs[0].op is Op.FILE:
        return {}
    return dict.fromkeys(trail[: digests[0] + 1], "the digest of nothing")


def _is_test(user: Value | Step, comparison: Value) -> bool:
    if isinstance(user, Effect):
        return user.act is Act.ASSERT and user.name == "assert"
    if not isinstance(user, Value):
        return isinstance(user, Branch) and not isinstance(user, Loop)
    if user.op is Op.CALL and user.order < comparison.order:
        return any(
            _is_test(one, comparison) for one in user.users if not isinstance(one, Value) or one.op is not Op.CALL
        )
    if user.op is Op.LIST and user.name != "each":
        return any(isinstance(one, Value) and one.op in (Op.ITEM, Op.REDUCE, Op.COMPARE) for one in user.users)
    if user is comparison or user.op not in (*_TESTS, Op.COUNT) or user.order > comparison.order + _SAME_CONDITION:
        return False
    # A program's own status, and an exception that Python would raise, are left to the supposition.
    is_implied = isinstance(user.step, Command | Loop) or all(
        isinstance(next_user, Effect) and next_user.name == "implicit" for next_user in user.users
    )
    is_twin = user.op is Op.COMPARE and set(user.inputs) == set(comparison.inputs)
    return not is_implied and not is_twin


def belongs_to_reader(test: Value, comparison: Value) -> bool:
    """It only chooses between a file's content and a stand-in for it."""
    merges = {value for value in upstream(comparison) if value.op in (Op.MERGE, Op.STREAM)}
    negations = [user for user in test.users if isinstance(user, Value) and user.op is Op.NOT]
    return any(user in merges for one in (test, *negations) for user in one.users)


def _words_sought(value: Value) -> list[str]:
    if value.op is Op.FIELD and value.name:
        return [value.name]
    patterns = value.inputs[1:2] if value.op is Op.FILTER else ()
    return [word for pattern in patterns for word in re.findall(r"(?<![\\:\w])[A-Za-z_]{4,}", text_of(pattern))[:1]]
