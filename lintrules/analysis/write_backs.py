"""What follows when a file or a record cannot be read: whether it is then replaced by what lacks its content."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.handling import warnings
from lintrules.analysis.hazard import Sink, Unread
from lintrules.analysis.origins import entry_of, origins
from lintrules.analysis.outcome import Outcome
from lintrules.analysis.refusal import refusal
from lintrules.analysis.safeguards import is_only_on_failure, is_safeguarded
from lintrules.analysis.stores import Replacement, record_replacements, replacements_of, sends_nothing
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_input, downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Scope, Value
from lintrules.ir.steps import name_of
from lintrules.ir.values import upstream
from lintrules.knowledge.measurements import mentions

_MAX_WRITES = 12
_MAX_BEHIND = 40
_MANY_FIELDS = 3
"""To carry fewer over into a new document is to consult the old one, and not to keep it."""
_FROM_ELSEWHERE = (Op.UNKNOWN, Op.CALL, Op.FILE, Op.PATHS, Op.OUTPUT)


def writes_over(flow: Flow, unread: Unread) -> list[Replacement]:
    """The writes that replace what was to be read, and that may come after the read."""
    read = unread.read
    if unread.path is None:
        found = record_replacements(flow, read)
    else:
        found = replacements_of(flow, unread.path, by_name=_has_no_caller(flow, read))
    before = (entry_of(read), flow.root)
    return [one for one in found if one.effect.order > read.order or entry_of(one.effect) not in before]


def lost_data(flow: Flow, unread: Unread) -> Iterator[Outcome]:
    failed = Supposition(unread.signs)
    stop = refusal(failed)
    returns = list(_returns(flow, unread))
    # Where a part is skipped, the rest is there, and which way the code goes is open.
    reached = (one for one in writes_over(flow, unread) if unread.is_partial or failed.reaches(one.effect))
    for replacement in islice(reached, _MAX_WRITES):
        write = replacement.effect
        if stop is not None and (stop.order < write.order or entry_of(stop) is not entry_of(write)):
            continue
        if sends_nothing(write, failed):
            continue
        made_from = origins(flow, replacement.content, write)
        if unread.answer in made_from:
            is_proved = is_lost = _keeps_the_whole(flow, unread, replacement, made_from)
        else:
            is_proved = not unread.is_partial and is_only_on_failure(write, failed) and _are_defaults(made_from, failed)
            is_lost = is_proved or (bool(returns) and _saves_for_callers(flow, unread, write, made_from))
        is_proved = is_proved and not _are_both_unseen(unread, write) and _is_sure_to_be_it(flow, unread, replacement)
        if is_lost and not is_safeguarded(flow, unread, write, made_from, failed):
            yield Outcome([Sink(SinkKind.DESTROYS, write, write)], list(warnings(failed)), exhausted=not is_proved)
            if is_proved:
                return
    if returns and stop is None:
        yield Outcome([Sink(SinkKind.ESCAPES, returns[0], returns[0])], [])


def _returns(flow: Flow, unread: Unread) -> Iterator[Effect]:
    """Those by which a function gives a file's content to callers that may be out of sight."""
    around = unread.read.region.outward() if unread.path and unread.read.language == "python" else ()
    functions = (one for one in around if one.scope is Scope.FUNCTION)
    for function in (one for one in functions if not (one.called and one.name.startswith("_"))):
        for one in function.effects():
            is_its_own = one.act is Act.RETURN and one.region.nearest(Scope.FUNCTION) is function
            if is_its_own and one.value and unread.answer in origins(flow, [one.value], one):
                yield one


def _keeps_the_whole(flow: Flow, unread: Unread, replacement: Replacement, made_from: set[Value]) -> bool:
    """The write is meant to keep what was there: all of it, a collection in it, or many of its fields."""
    write, content = replacement.effect, replacement.content
    if unread.answer in origins(flow, content, write, lambda one: not _is_one_field(one)):
        return True
    fields = made_from.intersection(downstream(unread.answer, as_input))
    return len({one.name for one in fields if _is_one_field(one)}) >= _MANY_FIELDS


def _is_one_field(value: Value) -> bool:
    """It is a field of the document itself, and nothing shows that it holds many things."""
    if value.name == "jq" and isinstance(value.step, Command) and value.step.options.has("-r", "--raw-output"):
        return not any(one.op is Op.ITEM for one in islice(upstream(value), _MAX_BEHIND))
    if value.op is not Op.FIELD or not value.name or value.detail == "attribute" or value.language != "python":
        return False
    holders = islice(upstream(value, lambda one: one.op in (Op.FIELD, Op.MAP)), _MAX_BEHIND)
    return not any(one.op is Op.ITEM for one in holders) and not _is_a_collection(value)


def _is_a_collection(value: Value, depth: int = 4) -> bool:
    """By what is done with it."""
    if any(isinstance(one, Loop) or (isinstance(one, Call) and one.method == "read") for one in value.users):
        return True
    for made in (one for one in value.users if isinstance(one, Value) and value in one.inputs):
        is_beside_one = any(one.op in (Op.LIST, Op.RECORD) for one in made.inputs)
        if made.op in (Op.ITEM, Op.FILTER) or made.name in ("updated", "json", "lines", "unique", "keys"):
            return True
        if made.detail == "instance":  # The object that is loaded stands for the document.
            return True
        if is_beside_one and made.op in (Op.FALLBACK, Op.ARITHMETIC, Op.MERGE):
            return True
        if depth and made.op in (Op.FALLBACK, Op.MAP, Op.MERGE, Op.FIELD) and _is_a_collection(made, depth - 1):
            return True
    return False


def _is_sure_to_be_it(flow: Flow, unread: Unread, replacement: Replacement) -> bool:
    """Two functions that each take a `path` need not be given the same one."""
    return unread.path is None or replacement in replacements_of(flow, unread.path, by_name=False)


def _are_both_unseen(unread: Unread, write: Effect) -> bool:
    """An object loads and saves itself, and only the names of its methods say how."""
    is_opaque = (isinstance(one, Call) and not one.understood and one.receiver for one in (unread.read, write))
    return unread.path is not None and unread.answer.op is Op.CALL and all(is_opaque)


def _are_defaults(made_from: set[Value], failed: Supposition) -> bool:
    """What the file is first compared with is the content that it is meant to have."""
    compared = (one for decision in failed.decisions if decision.test.op is Op.COMPARE for one in decision.test.inputs)
    if not made_from.isdisjoint(compared):
        return False
    is_written_out = not any(one.op in _FROM_ELSEWHERE and one.detail != "object" for one in made_from)
    words = (word for one in made_from for word in (one.name, *one.names, name_of(one.step)))
    return is_written_out or mentions("defaults", *words)


def _has_no_caller(flow: Flow, effect: Effect) -> bool:
    function = effect.region.nearest(Scope.FUNCTION)
    if effect.language != "python" or function is None or function.called:
        return False
    return not any(one.called and one.name == function.name for one in flow.functions)


def _saves_for_callers(flow: Flow, unread: Unread, write: Effect, made_from: set[Value]) -> bool:
    """One function hands out what it loads and another saves what it is given, and nothing in sight calls the first."""
    saver = entry_of(write)
    if not _has_no_caller(flow, unread.read) or saver is entry_of(unread.read) or not mentions("savings", saver.name):
        return False
    return any(one.detail == "parameter" and one.name != "self" for one in made_from)
