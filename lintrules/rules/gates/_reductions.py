"""vacuous-pass: `all` of an empty list."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice

from lintrules.analysis.effects import kind_of
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_data, downstream
from lintrules.flow.gates.gaps import other_reads
from lintrules.flow.gates.verdicts import (
    Gate,
    answered_by,
    gate_between,
    is_in_test,
    led_to,
)
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Flow, Op, Step, Value
from lintrules.ir.values import path_key, text_of, upstream
from lintrules.knowledge.commands import ACTIONS
from lintrules.knowledge.gates import word_of
from lintrules.rules.gates._marks import gate_marks, result_of
from lintrules.rules.rule import Fault, Mark

_MAX_ELEMENT = 20
_LISTS = (Op.MAP, Op.FILTER, Op.LIST, Op.ITEM, Op.FALLBACK, Op.FIELD)


def faults(flow: Flow) -> Iterator[Fault]:
    for reduction in flow.values[Op.REDUCE]:
        chain = _chain(reduction) if reduction.name == "all" and not _asks_for_type(reduction) else []
        if (
            chain
            and not _is_of_changes(chain)
            and not _is_sized(chain)
            and not _is_counted_apart(flow, chain)
            and (fault := _fault(flow, reduction, chain))
        ):
            yield fault


def _fault(flow: Flow, reduction: Value, chain: list[Value]) -> Fault | None:
    emptied, failing = Supposition({reduction: True, chain[0]: []}), Supposition({reduction: False})
    gate = gate_between(flow, emptied, failing) or Gate(None, None)
    release = next((one for one in led_to(emptied) if _is_release(flow, one) and not failing.reaches(one)), None)
    answer = answered_by(emptied)
    is_answer = answer is not None and answer[1]
    approves = (answer is not None and is_answer and word_of("approval", answer[0].name)) or _is_approval(reduction)
    is_selected = any(value.op is Op.FILTER for value in chain)
    is_from_outside = is_selected or any(_is_read(value) for value in upstream(chain[-1], _is_data))
    is_of_results = _asks_for_success(reduction)
    is_claimed = bool(gate.announcement or approves or release or (gate.stops and is_of_results))
    is_gate = is_claimed or (is_answer and is_of_results) or (gate.stops and is_selected)
    in_test = is_in_test(flow, reduction)
    if not is_gate or (in_test and not is_selected):
        return None
    # Code that has made sure of its file, and only refuses what failed in it, may well mean to accept no items.
    is_modest = not (is_selected or gate.announcement or approves or release) and _is_of_tested_file(flow, chain)
    repair = "put the items in a list and require one: `items and all(..)`"
    return Fault(
        Mark(reduction.span, "true of an empty list"),
        f"if {'nothing is selected' if is_selected else 'the list is empty'}, `all` is true and {result_of(gate)}",
        "require an item as well: `length > 0 and all(..)`" if reduction.language == "jq" else repair,
        gate_marks(flow, gate) or (() if release is None else (Mark(release.span, "so this runs"),)),
        strict=in_test or is_modest or _is_one_of_many_assertions(reduction) or not (is_claimed and is_from_outside),
    )


def _is_of_tested_file(flow: Flow, chain: list[Value]) -> bool:
    tests = (one for one in flow.values[Op.EXISTS] if one.order < chain[0].order)
    return not _inputs_of(chain[-1]).isdisjoint(path_key(test.inputs[0]) for test in tests)


def _is_one_of_many_assertions(reduction: Value) -> bool:
    """A run of `assert` statements is a test in all but name, and the others pin down what the list holds."""
    steps = reduction.region.body
    asserted = [step.value for step in steps if isinstance(step, Effect) and step.name == "assert"]
    return reduction in asserted and len(asserted) > 2


def _is_read(value: Value) -> bool:
    is_call = value.op is Op.CALL and isinstance(value.step, Call) and value.step.method != "field"
    return is_call or value.op in (Op.OUTPUT, Op.FILE) or value.name == "json"


def _is_of_changes(chain: list[Value]) -> bool:
    """A list of changed files is empty in the ordinary course of things."""
    commands = [value.step.title for value in chain if isinstance(value.step, Command)]
    return word_of("changes", *commands, *(name for value in chain for name in (*value.names, value.name))) is not None


def _asks_for_type(reduction: Value) -> bool:
    """An empty list is a good list of strings."""
    element = islice(upstream(reduction, lambda value: value.op is not Op.ITEM), _MAX_ELEMENT)
    return any(one.name == "type" or (isinstance(one.step, Call) and one.step.name == "isinstance") for one in element)


def _asks_for_success(reduction: Value) -> bool:
    """Each item is the result of something, as `run.conclusion == "success"` or `test.passed` shows."""
    element = islice(upstream(reduction, lambda value: value.op is not Op.ITEM), _MAX_ELEMENT)
    words = [
        text_of(one) if one.op is Op.CONSTANT else one.name for one in element if one.op in (Op.CONSTANT, Op.FIELD)
    ]
    return word_of("result", *words) is not None


def _chain(reduction: Value) -> list[Value]:
    """The lists behind the reduction, nearest first. Empty if it runs over written-out items, or over files."""
    chain: list[Value] = []
    value = reduction.inputs[0]
    while True:
        if value.op is Op.LIST and value.name != "each" and value.language == "python":
            return []
        if value.op in (Op.PATHS, Op.CONSTANT, Op.RECORD, Op.TEXT) or value.detail == "import":
            return []
        if value.op is not Op.ITEM and value.name != "each":
            chain.append(value)
        if value.op not in _LISTS or not value.inputs or (value.op is Op.FIELD and value.language == "python"):
            return chain
        if value.op is Op.LIST and value.language == "jq":
            value = next((one for one in upstream(value) if one.op in (Op.ITEM, Op.FILTER)), value.inputs[0])
        else:
            value = value.inputs[-1] if value.name == "each" else value.inputs[0]


def _is_sized(chain: list[Value]) -> bool:
    """The length or the truth of the list is asked for as well. What it is selected from does not count."""
    selected = next((at for at, value in enumerate(chain) if value.op is Op.FILTER), len(chain))
    lists = chain[: selected + 1]
    lists += [one for value in lists for one in other_reads(value)]
    return any(_asks_for_size(user) for value in lists for user in value.users)


def _is_counted_apart(flow: Flow, chain: list[Value]) -> bool:
    """Another run of jq takes the length of the same input."""
    if chain[0].language != "jq":
        return False
    inputs = _inputs_of(chain[-1])
    return any(
        count.name == "length" and _inputs_of(count) & inputs and _asks_later(count) for count in flow.values[Op.COUNT]
    )


def _inputs_of(value: Value) -> set[Hashable]:
    read = (one for one in upstream(value, _is_data_or_count) if one.op in (Op.FILE, Op.OUTPUT, Op.UNKNOWN))
    return {path_key(one.inputs[0]) if one.op is Op.FILE else one for one in read}


def _is_data_or_count(value: Value) -> bool:
    return value.op is Op.COUNT or _is_data(value)


def _asks_later(count: Value) -> bool:
    return any(value.op is Op.COMPARE for value in downstream(count))


def _asks_for_size(user: Value | Step) -> bool:
    if isinstance(user, Value):
        if user.op is Op.COUNT:
            return any(_asks_for_size(next_user) for next_user in user.users)
        is_loops_own = user.op is Op.PRESENT and user.step is not None
        return not is_loops_own and (user.op in (Op.PRESENT, Op.NOT, Op.AND, Op.OR, Op.COMPARE) or user.name == "any")
    return not isinstance(user, Command | Call) and (not isinstance(user, Effect) or user.name == "assert")


def _is_data(value: Value) -> bool:
    return value.op in _LISTS


def _is_approval(reduction: Value) -> bool:
    """jq prints the answer, and it is kept under a name such as `all_passed`."""
    return reduction.language == "jq" and any(word_of("approval", *one.names) for one in downstream(reduction, as_data))


def _is_release(flow: Flow, action: Effect) -> bool:
    name = action.title if isinstance(action, Command) else action.name
    return kind_of(flow, action) == "deploy" or (
        kind_of(flow, action) in ACTIONS and word_of("release", name) is not None
    )
