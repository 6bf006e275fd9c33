"""vacuous-compare: two sides that can both be empty, or are one value."""

from __future__ import annotations

from itertools import product

from lintrules.analysis.supposition import Supposition
from lintrules.flow.gates.gaps import Gap, gaps_in, is_checked, is_filled_today
from lintrules.flow.gates.sameness import is_against_fresh_copy, is_asked_twice, is_one_value, is_written_twice
from lintrules.flow.gates.solitude import has_inputs_vouched_for, is_last_word, is_only_use_of_record
from lintrules.flow.gates.verdicts import Gate, Given, answered_by, function_name, gate_between, is_in_test
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Flow, Op, Scope, Value
from lintrules.ir.values import FileKey, path_key, plain, text_of, upstream
from lintrules.knowledge.gates import word_of
from lintrules.rules.gates._marks import gate_marks, result_of
from lintrules.rules.rule import Fault, Mark

_WHEN = {
    "missing": "both files are missing",
    "unmatched": "neither search finds anything",
    "absent": "the field is absent on both sides",
    "failed": "both commands fail",
}
_LABELS = {
    "missing": "empty if the file is missing",
    "unmatched": "empty if nothing matches",
    "absent": "null if it is absent",
    "failed": "empty if this fails",
}


def with_itself(flow: Flow, comparison: Value) -> Fault | None:
    is_copied = is_against_fresh_copy(flow, comparison)
    is_same = is_one_value(flow, comparison) or (is_asked_twice(comparison) and not is_in_test(flow, comparison))
    if not is_copied and (not is_same or _is_deliberate(flow, comparison)):
        return None
    gate = _gate(flow, comparison, {})
    if gate is None:
        return None
    other = "a copy just made of it" if is_copied else "itself"
    return Fault(
        Mark(comparison.span, "both sides are the same value"),
        f"a value is compared with {other}, so {result_of(gate)} whatever it is",
        "compare the result with an expected value that comes from somewhere else",
        gate_marks(flow, gate),
        strict=(not gate.stops and not is_written_twice(comparison))
        or (not is_copied and _may_be_meant(flow, comparison)),
    )


def _may_be_meant(flow: Flow, comparison: Value) -> bool:
    """Python can run code for an attribute, for an iteration and for `==`, and a test may be there to try that code."""
    if comparison.language != "python":
        return False
    left, right = comparison.inputs
    reads = set(upstream(left)) - set(upstream(right))
    if any(one.op is Op.FILE for one in reads):
        return False
    is_read_again = any(one.op is Op.FIELD and one.detail == "attribute" for one in reads)
    if is_read_again and not is_written_twice(comparison):
        return True
    if not is_in_test(flow, comparison):
        return False
    function = comparison.region.nearest(Scope.FUNCTION)
    is_test_input = function is not None and not function.called and not word_of("test", function.name)
    others = (one for one in left.users if isinstance(one, Value) and one.op is Op.COMPARE and one is not comparison)
    is_one_of_series = is_written_twice(comparison) and any(one.name in ("==", "!=") for one in others)
    return is_test_input or is_one_of_series or _is_gone_through_twice(comparison)


def _is_gone_through_twice(comparison: Value) -> bool:
    """`list(x) == list(x)` fails for an iterator."""
    call = comparison.inputs[0].step
    if not isinstance(call, Call) or call.name not in ("list", "tuple") or not is_written_twice(comparison):
        return False
    return any(one.op is not Op.LIST for one in call.arguments)


def of_own_checksum(flow: Flow, check: Command) -> Fault | None:
    """`sha256sum -c` is given a sum that was taken of a download, and not published with it."""
    sums = plain(check.reply.inputs[0])
    if sums.op is not Op.MAP or sums.name != "digest":
        return None
    before = [one for one in flow.commands if one.order < check.order and not one.understood]
    if not before or before[-1].facts.kind != "download" or before[-1].order > sums.order:
        return None
    return Fault(
        Mark(check.span, "cannot fail"),
        "the download is checked against its own checksum, so it passes whatever was downloaded",
        "check it against a checksum that is committed, or that its publisher gives",
        (Mark(sums.span, "the checksum is taken here"),),
    )


def _is_deliberate(flow: Flow, comparison: Value) -> bool:
    """`x != x` finds a NaN, and the tests of a class try its `==`."""
    if comparison.language != "python":
        # `[ "$n" -eq "$n" ]` asks whether it is a number.
        return comparison.detail == "test" and is_written_twice(comparison)
    if len(getattr(comparison.node, "comparators", ())) > 1 and not is_written_twice(comparison):
        return True  # `first == second == expected` holds both to the last.
    side = comparison.inputs[0]
    is_instance = isinstance(side.step, Call) and side.step.method[:1].isupper()
    if is_in_test(flow, comparison) and (is_instance or word_of("equality_test", function_name(comparison))):
        return True
    is_nan_test = comparison.name == "!=" or word_of("equality_test", function_name(comparison))
    is_number = side.op in (Op.UNKNOWN, Op.ITEM, Op.ARITHMETIC, Op.CALL, Op.MERGE, Op.FIELD) or side.name == "integer"
    is_identity = side.op is Op.FIELD and word_of("identity", side.name)
    return (
        bool(is_nan_test and is_number and not is_identity and is_written_twice(comparison))
        or " is " in comparison.span.source
    )


def of_two_gaps(flow: Flow, comparison: Value) -> Fault | None:
    if isinstance(comparison.step, Command) and any(side.op is Op.FILE for side in comparison.inputs):
        return None
    left = gaps_in(comparison.inputs[0])
    right = gaps_in(comparison.inputs[1]) if left else []
    pairs = sorted(product(left, right), key=lambda pair: pair[0].cause != pair[1].cause)
    faults = (_of_pair(flow, comparison, *pair) for pair in pairs)
    return min(filter(None, faults), key=lambda fault: fault.strict, default=None)


def _of_pair(flow: Flow, comparison: Value, left: Gap, right: Gap) -> Fault | None:
    if is_checked(flow, left, comparison) or is_checked(flow, right, comparison):
        return None
    given = left.given | right.given
    emptied = Supposition(given)
    if emptied.truth(comparison) != (comparison.name == "==") or not emptied.reaches(comparison):
        return None
    gate = _gate(flow, comparison, given)
    if gate is None or (_is_optional(left, right) and gate.announcement is None and comparison.language != "shell"):
        return None
    when = _WHEN[left.cause] if left.cause == right.cause else "both sides come out empty"
    return Fault(
        Mark(comparison.span, "nothing equals nothing"),
        f"when {when}, they compare equal and {result_of(gate)}",
        _repair(comparison, left),
        (*(Mark(gap.origin.span, _LABELS[gap.cause]) for gap in (left, right)), *gate_marks(flow, gate)),
        strict=_is_weak(flow, comparison, gate, left, right),
    )


def _gate(flow: Flow, comparison: Value, given: Given) -> Gate | None:
    """The gate that equal sides pass."""
    equal, unequal = {comparison: comparison.name == "=="}, {comparison: comparison.name != "=="}
    command = comparison.step
    passing = Supposition({**given, **equal, **({command.output: ""} if isinstance(command, Command) else {})})
    differences = {command.output: "differences"} if isinstance(command, Command) else {}
    failing = Supposition({**unequal, **differences})
    gate = gate_between(flow, passing, failing)
    answer = answered_by(passing)
    if gate is None and answer is not None and answer[1] and answer != answered_by(failing):
        return Gate(None, None, stops=True) if word_of("check", answer[0].name) else None
    return gate


def _is_weak(flow: Flow, comparison: Value, gate: Gate, left: Gap, right: Gap) -> bool:
    if gate.announcement is None and (not gate.stops or (_is_optional(left, right) and not left.files)):
        return True
    is_unannounced = gate.announcement is None or left.origin.language == "python"
    if is_unannounced and left.cause == "absent" and not _is_one_field(left, right):
        return True
    filled = [is_filled_today(flow, gap) for gap in (left, right)]
    if _is_one_source(left, right) or any(filled):
        return True
    if filled == [False, False]:
        return False
    # In a test, the sides come from the thing under test, and other assertions will notice if it fails.
    if is_in_test(flow, left.origin) or has_inputs_vouched_for(flow, comparison, (left, right)):
        return True
    is_announced = gate.announcement is not None and is_last_word(flow, comparison, gate.announcement)
    return not (_is_telling(left, right, is_announced=is_announced) or _is_diff_of_outputs(comparison, left, right))


def _is_telling(left: Gap, right: Gap, *, is_announced: bool) -> bool:
    """Two sides seldom go empty at once. It matters where files are compared, or where agreement vouches for them."""
    causes = (left.cause, right.cause)
    fields = [gap.origin for gap in (left, right) if gap.origin.op is Op.FIELD and gap.origin.language == "python"]
    if len(fields) == 2 and not is_announced and not all(map(is_only_use_of_record, fields)):
        return False
    if any(word_of("proof", value.name, *value.names) for value in (*left.trail, *right.trail)):
        return True
    return "absent" not in causes and (causes == ("missing", "missing") or is_announced)


def _is_diff_of_outputs(comparison: Value, left: Gap, right: Gap) -> bool:
    """`diff <(dump a) <(dump b)`: it is one program, so one cause fails both."""
    first, second = left.origin.step, right.origin.step
    if not (isinstance(first, Command) and isinstance(second, Command) and isinstance(comparison.step, Command)):
        return False
    is_diff = comparison.step.facts.like == "diff"
    return is_diff and left.cause == right.cause == "failed" and first.program == second.program


def _is_one_field(left: Gap, right: Gap) -> bool:
    """One renaming, or one unset secret, is then enough to empty both sides."""
    is_secret = "environment" in (left.origin.detail, right.origin.detail)
    return is_secret or bool(left.files) or left.origin.name == right.origin.name


def _is_optional(left: Gap, right: Gap) -> bool:
    """For most fields, absent on both sides does mean the same."""
    if left.cause != "absent" or right.cause != "absent":
        return False
    return not word_of("identity", left.origin.name, right.origin.name)


def _is_one_source(left: Gap, right: Gap) -> bool:
    """The same file or command on both sides, as before and after something."""
    first, second = (_commands_behind(gap) for gap in (left, right))
    if (first and first == second) or _is_listed_twice(left.origin, right.origin):
        return True
    paths = [[path_key(file.inputs[0]) for file in gap.files] for gap in (left, right)]
    parts = [
        [text_of(one) if one.op is Op.CONSTANT else one.name for one in upstream(gap.trail[0])] for gap in (left, right)
    ]
    return bool(paths[0]) and paths[0] == paths[1] and parts[0] == parts[1]


def _is_listed_twice(first: Value, second: Value) -> bool:
    """One glob is written out twice, or a helper that holds it is given the same folder twice."""
    if first.op is not Op.PATHS or second.op is not Op.PATHS:
        return False
    if first.node is second.node:
        return list(map(path_key, first.inputs)) == list(map(path_key, second.inputs))
    return first.region is second.region and first.span.source == second.span.source


def _commands_behind(gap: Gap) -> set[tuple[FileKey, ...]]:
    steps = (value.step for value in upstream(gap.trail[0]) if value.op is Op.OUTPUT)
    return {
        tuple(map(path_key, step.words)) for step in steps if isinstance(step, Command) and step.facts.kind != "local"
    }


def _repair(comparison: Value, gap: Gap) -> str:
    if comparison.language == "jq":
        return "require the field as well: `.a != null and .a == .b`"
    if comparison.language == "python":
        if gap.cause == "missing":
            return "let the read raise when the file is missing, or fail first unless both files exist"
        return "fail first if either side is empty or None"
    if gap.cause == "missing":
        return (
            'test each file first with `[ -s "$file" ] || exit 2`, or use `cmp` on the paths: it refuses a missing one'
        )
    if gap.cause == "absent":
        return "read each side on a line of its own, with `value=$(jq -er ..) || exit 2`, which refuses null"
    return 'put each side in a variable, and test it first with `[ -n "$value" ] || exit 2`'
