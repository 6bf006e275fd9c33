"""The sinks that a wrong value reaches as data: it is reported, stored, shipped or handed on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from lintrules.analysis.actions import action_of, ships
from lintrules.analysis.effects import complains, fails, kind_of, runs_per_item
from lintrules.analysis.evidence import SinkKind
from lintrules.analysis.hazard import Sink
from lintrules.analysis.labels import is_called_a_part, is_called_the_total, is_sentence
from lintrules.analysis.stores import content_of, replaces_record, sends_nothing
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, Use, as_data, uses
from lintrules.frontends.http import request_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Placed, Scope, Value
from lintrules.ir.steps import line_of
from lintrules.ir.values import alternatives, parts_of, plain, text_of
from lintrules.knowledge.measurements import mentions
from lintrules.knowledge.phrases import is_summary_path
from lintrules.knowledge.traits import has_trait

_TESTS = (Op.COMPARE, Op.PRESENT, Op.TRUTHY, Op.NOT, Op.AND, Op.OR, Op.CODE, Op.ENDED, Op.PASSED)
_MISSED_ITEMS = (SinkKind.SKIPS_CHECK, SinkKind.SWEEPS, SinkKind.SKIPS_WORK)
"""What follows from a short list, and not from a wrong number."""


def as_content(used: Value, made: Value) -> bool:
    """Follow the value itself, also through a compressor or another filter, but not what a test makes of it."""
    if made.op is Op.OUTPUT and isinstance(made.step, Command) and not made.name:
        return used in made.inputs and made.step.facts.kind == "text"
    return as_data(used, made) and made.op not in _TESTS


def given_out(
    flow: Flow, value: Value, source: Placed, supposition: Supposition, *, is_number: bool = False
) -> Iterator[Sink]:
    found = uses(value, lambda used, made: as_content(used, made) and supposition.carries(used, made))
    # On empty input jq prints no count at all. Only whoever has typed the command takes that for an answer.
    if source.fragment.role != "typed":
        found = (use for use in found if not (_is_counted(use.path) and supposition.value(use.path[-1]) == ""))
    sinks = sinks_of(flow, found, source, is_number=is_number)
    return (one._replace(kind=SinkKind.USED) if _is_harmless(one, supposition) else one for one in sinks)


def _is_harmless(sink: Sink, supposition: Supposition) -> bool:
    """An empty document replaces no record, and a checker misses paths only if it is known to pass without them."""
    check = sink.effect
    if sink.kind is SinkKind.DESTROYS and check is not None:
        return sends_nothing(check, supposition)
    if sink.kind is not SinkKind.SKIPS_CHECK or not isinstance(check, Command) or runs_per_item(check):
        return False
    if not any(one in supposition.affected for one in check.arguments):
        return False
    row = check.facts.checker
    if not all(supposition.value(one.value) in ("", []) for one in check.options.operands):
        return row is None or not row.selects
    is_whole = has_trait("checks_all_by_default", line_of(check))
    return is_whole or row is None or not row.passes_on_nothing(check.argv[1:])


def sinks_of(flow: Flow, found: Iterable[Use], source: Placed, *, is_number: bool) -> Iterator[Sink]:
    for use in found:
        step = use.step
        if not isinstance(step, Effect) or step is source or _explains_a_failure(step):
            continue
        if kind := _kind(flow, use, step, source, is_number or _is_counted(use.path)):
            yield Sink(kind, step, step)


def is_count(value: Value) -> bool:
    return (value.op is Op.COUNT and value.name != "characters") or (value.op is Op.REDUCE and value.name == "sum")


def _is_counted(path: Sequence[Value]) -> bool:
    """A list of records is as long whatever one of them holds."""
    for value in path:
        if is_count(value) or value.op is Op.RECORD or (value.op, value.name) == (Op.LIST, "tuple"):
            return is_count(value)
    return False


def _explains_a_failure(effect: Effect) -> bool:
    leaves = effect.region.leaves
    if effect.act is Act.RAISE or (effect.act is Act.PRINT and leaves is not None and _is_a_failure(leaves)):
        return True
    call = effect.region.region if effect.region.scope is Scope.FUNCTION and effect.region.called else effect.region
    return effect.act is Act.PRINT and bool(call.guards) and complains(effect)


def _is_a_failure(way_out: Effect) -> bool:
    """What is printed before `sys.exit(found > limit)` or `sys.exit(1 if found else 0)` is said on a pass too."""
    codes = alternatives(way_out.value) if way_out.value and way_out.language == "python" else ()
    is_verdict = any(one.op in (Op.COMPARE, Op.NOT) or (one.op is Op.CONSTANT and one.constant == 0) for one in codes)
    return fails(way_out) and not is_verdict


def _kind(flow: Flow, use: Use, effect: Effect, source: Placed, is_number: bool) -> SinkKind | None:
    if use.role is Role.VERDICT or effect.understood:
        return None
    if isinstance(source, Effect) and replaces_record(effect, source) and use.path[-1] in content_of(effect):
        return SinkKind.DESTROYS
    if use.role is Role.ARGUMENT:
        is_in_document = is_number and any(value.op is Op.RECORD for value in use.path)
        if is_in_document and is_called_the_total(use.path) and not is_called_a_part(use.path):
            return SinkKind.TOTAL
        if is_number and _is_message(use, effect):
            return _stated(use, is_shown=True)
        if is_number and _is_given_the_answer(effect):
            return SinkKind.ANSWERS
        kind = _handed_to(flow, use, effect)
        return SinkKind.USED if is_number and kind in _MISSED_ITEMS else kind
    if effect.act is Act.STORE and effect.fragment.role == "value" and not effect.name:
        return SinkKind.USED  # It is put into a command of its host's, and not followed there.
    is_read_back = effect.act is Act.WRITE and any(_is_read(user) for user in use.path[-1].users)
    if use.role is Role.WRITTEN and is_read_back:
        return None
    is_summary = effect.target is not None and any(is_summary_path(part.name) for part in parts_of(effect.target))
    is_shown = use.role is Role.PRINTED or is_summary
    if is_number:
        return _stated(use, is_shown=is_shown)
    if is_shown:
        return SinkKind.PRINTED
    return SinkKind.STORED if use.role is Role.WRITTEN and effect.name != "output" else SinkKind.ESCAPES


def _is_message(use: Use, effect: Effect) -> bool:
    """A sentence is sent somewhere, and is not the text of an error."""
    text, leaves = plain(use.path[-1]), effect.region.leaves
    is_sent = request_of(effect) is not None or not isinstance(effect, Call) or not effect.result.users
    is_prose = any(is_sentence(one) and " " in text_of(one) for one in use.path)
    return is_prose and is_sent and text.op in (Op.TEXT, Op.RECORD, Op.MAP) and not (leaves and fails(leaves))


def _is_read(user: object) -> bool:
    return isinstance(user, Command) or (isinstance(user, Value) and user.op is Op.FILE)


def _stated(use: Use, *, is_shown: bool) -> SinkKind:
    if is_called_a_part(use.path) or (isinstance(use.step, Effect) and use.step.name in ("log", "stderr")):
        return SinkKind.PRINTED
    if is_called_the_total(use.path):
        return SinkKind.TOTAL
    is_for_a_person = is_shown and any(value.op is Op.TEXT for value in use.path)
    return SinkKind.COUNTED if is_for_a_person and use.step.fragment.role != "typed" else SinkKind.ANSWERS


def _handed_to(flow: Flow, use: Use, effect: Effect) -> SinkKind | None:
    kind = kind_of(flow, effect)
    if isinstance(effect, Command):
        if kind in ("local", "display", "text"):
            return None
        if runs_per_item(effect):
            is_change = action_of(flow, effect) is not None
            return SinkKind.SKIPS_CHECK if kind == "check" else SinkKind.SWEEPS if is_change else SinkKind.SKIPS_WORK
        is_content = not any(plain(word) is plain(use.path[-1]) for word in effect.arguments)
        if is_content and ships(flow, effect):
            return SinkKind.SHIPS
        # What a script does with its input is not known from its name.
        is_checker = kind == "check" and not effect.facts.interpreter and "/" not in effect.argv[0]
        if is_checker and (effect.stdin is use.path[-1] or not is_content):
            return SinkKind.SKIPS_CHECK
        if kind in ("build", "script") and not is_content:
            return SinkKind.BUILDS_ON
    return SinkKind.DEPLOYS if action_of(flow, effect) is SinkKind.DEPLOYS else SinkKind.USED


def _is_given_the_answer(effect: Effect) -> bool:
    """A metrics service is, and so is an action of a CI job."""
    if effect.language == "plan":
        return True
    if (request := request_of(effect)) is not None:
        return request.method in ("POST", "PUT")
    if isinstance(effect, Command):
        return mentions("metrics", effect.title)
    receiver = effect.receiver if isinstance(effect, Call) else None
    return mentions("metrics", effect.name, *((receiver.name, *receiver.names) if receiver else ()))
