"""The file or remote record that a step reads or replaces, under a key that is equal for its spellings."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, takewhile

from lintrules.analysis.effects import runs_per_item
from lintrules.analysis.supposition import Supposition
from lintrules.frontends.http import request_of
from lintrules.frontends.writes import Write, write_of, writes_in
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Region, Scope, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.steps import line_of, name_of, operands_of
from lintrules.ir.values import parts_of, text_of, upstream
from lintrules.knowledge.measurements import mentions, names
from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.traits import has_trait
from lintrules.tuples import NamedTuple

_MAX_DEPTH = 8
_MAX_INPUTS = 6
_MAX_SEARCHED = 60
_PARTS_OF_PATHS = (Op.TEXT, Op.MAP, Op.FIELD, Op.PICK)
_CHOICES = (Op.MERGE, Op.FALLBACK)


class Replacement(NamedTuple):
    """`effect` puts `content` in the place of all that the file at `path` held, or else a remote record."""

    effect: Effect
    content: Sequence[Value]
    path: Value | None = None
    is_atomic: bool = False
    """A crash cannot leave half of it."""


def key_of(path: Value, *, by_name: bool = False, depth: int = _MAX_DEPTH) -> Hashable:
    """Equal for paths that are worked out in the same way. With `by_name`, parameters of one name are equal."""
    answers, question = path.context.answers, (key_of, path, by_name, depth)
    if question not in answers:
        answers[question] = _key_of_parts(path, by_name, depth)
    key: Hashable = answers[question]
    return key


def _key_of_parts(path: Value, by_name: bool, depth: int) -> Hashable:
    parts: list[Hashable] = []
    for part in parts_of(path):
        if part.op is not Op.CONSTANT:
            parts.append(_key_of_part(part, by_name, depth))
        elif parts and isinstance(parts[-1], str):
            parts[-1] += text_of(part)
        elif part.constant != "":
            parts.append(text_of(part) if parts else text_of(part).removeprefix("./"))
    return parts[0] if len(parts) == 1 else tuple(parts)


def _key_of_part(part: Value, by_name: bool, depth: int) -> Hashable:
    if part.op is Op.UNKNOWN and not part.inputs:
        is_own = part.detail == "parameter" and part.language == "python" and part.name not in ("self", "cls")
        return (part.op, part.name) if part.name and (by_name or not is_own) else (part.op, id(part.node))
    if not depth or len(part.inputs) > _MAX_INPUTS or part.op is Op.OUTPUT:
        return part.op, id(part.node)
    if part.op is Op.CARRIED or (isinstance(part.step, Call) and part.step.name == "os.open"):
        return key_of(part.inputs[0], by_name=by_name, depth=depth - 1)
    given = (one for one in part.inputs if part.op not in _CHOICES or one.op is not Op.CONSTANT or one.constant)
    keys = tuple(key_of(one, by_name=by_name, depth=depth - 1) for one in given)
    if part.op in _CHOICES:
        return keys[0] if len(set(keys)) == 1 else frozenset(keys)
    return part.op, part.step.name if part.op is Op.CALL and isinstance(part.step, Call) else part.name, keys


def replacements_of(flow: Flow, path: Value, *, by_name: bool = False) -> list[Replacement]:
    return _by_key(flow)[by_name].get(key_of(path, by_name=by_name), [])


@once_per_flow
def _by_key(flow: Flow) -> dict[bool, dict[Hashable, list[Replacement]]]:
    overwrites = [one for one in writes_in(flow) if one.loss == "overwrite" and one.targets and not one.careful]
    found = [Replacement(one.effect, _content(one), one.targets[-1]) for one in overwrites if not one.sources]
    found += _by_calls(flow)
    drafts = _grouped(found, by_name=False)
    for move in (one for one in overwrites if one.sources):
        found.append(Replacement(move.effect, _content_of_draft(move, drafts), move.targets[-1], is_atomic=True))
    found += _by_untraced_calls(flow, found)
    found.sort(key=lambda one: one.effect.order)
    return {by_name: _grouped(found, by_name=by_name) for by_name in (False, True)}


def _grouped(found: Iterable[Replacement], *, by_name: bool) -> dict[Hashable, list[Replacement]]:
    groups: dict[Hashable, list[Replacement]] = {}
    for one in found:
        if one.path is not None:
            groups.setdefault(key_of(one.path, by_name=by_name), []).append(one)
    return groups


def _by_calls(flow: Flow) -> Iterator[Replacement]:
    """A file is cut to what was just written into it, or its path is handed to a writer that is out of sight."""
    for call in flow.calls:
        if call.method == "truncate" and call.receiver is not None and call.receiver.op is Op.FILE:
            yield Replacement(call, _written_through(call.receiver), call.receiver.inputs[0])
        elif not call.understood and mentions("savings", call.method) and not _appends(call):
            given, is_atomic = operands_of(call), mentions("atomics", call.method)
            yield from (Replacement(call, [rest for rest in given if rest is not one], one, is_atomic) for one in given)


def _by_untraced_calls(flow: Flow, found: Iterable[Replacement]) -> list[Replacement]:
    """A budget keeps a function from being traced at each call. It still writes where it did the first time."""
    first: dict[str, Replacement] = {}
    for one in found:
        functions = [region for region in one.effect.region.outward() if region.scope is Scope.FUNCTION]
        for function in functions if one.content else ():
            if one.path and mentions("savings", function.name) and not _is_an_argument(one.path, function):
                first[function.name] = one
    calls = (one for one in flow.calls if not one.understood and one.method in first and one.arguments)
    return [first[call.method]._replace(effect=call, content=call.arguments) for call in calls]


def _is_an_argument(path: Value, function: Region) -> bool:
    calls = (step for step in function.region.body if isinstance(step, Call) and step.function is function)
    return not {one for call in calls for one in call.arguments}.isdisjoint(islice(upstream(path), _MAX_SEARCHED))


def _appends(call: Call) -> bool:
    return mentions("additions", call.method, *call.keywords)


def _content(write: Write) -> list[Value]:
    effect = write.effect
    if effect.act is not Act.WRITE:
        return [one for one in operands_of(effect) if one not in write.targets]
    if isinstance(effect.cause, Call) and write.title in ("open", "fdopen"):
        return _written_through(effect.cause.result)
    return [effect.value] if effect.value else []


def _written_through(handle: Value) -> list[Value]:
    """What calls are given together with an open file, or with a writer that is made from it."""
    calls = [one for one in handle.users if isinstance(one, Call)]
    writers = [call.result for call in calls if not call.understood]
    calls += (one for writer in writers for one in writer.users if isinstance(one, Call))
    return [one for call in calls for one in operands_of(call) if one is not handle]


def _content_of_draft(move: Write, drafts: Mapping[Hashable, Sequence[Replacement]]) -> list[Value]:
    """What was last written to the file that is moved. A temporary file has a name and a handle, made by one call."""
    draft = move.sources[0]
    earlier = [one for one in drafts.get(key_of(draft), ()) if one.effect.order < move.effect.order]
    if earlier:
        return list(max(earlier, key=lambda one: one.effect.order).content)
    makers = [one for one in islice(upstream(draft), _MAX_SEARCHED) if _makes_a_draft(one)]
    parts = [part for maker in makers for part in maker.users if isinstance(part, Value) and part.op is Op.PICK]
    written = (one for part in parts for one in drafts.get(key_of(part), ()) if makers[0].order < one.effect.order)
    return [
        *(value for maker in makers for value in _written_through(maker)),
        *(value for one in written if one.effect.order < move.effect.order for value in one.content),
    ]


def _makes_a_draft(value: Value) -> bool:
    return value.op in (Op.CALL, Op.OUTPUT) and mentions("scratch", name_of(value.step))


def is_temporary(path: Value) -> bool:
    """It is, or lies in, a temporary file or folder that this run has made, on each way that gives a path."""
    choices = islice(upstream(path, _is_a_choice), _MAX_SEARCHED)
    paths = [one for one in choices if not _is_a_choice(one) and not _is_no_path(one)]
    parts = (islice(upstream(one, lambda part: part.op in _PARTS_OF_PATHS), _MAX_SEARCHED) for one in paths)
    return bool(paths) and all(any(map(_makes_a_draft, each)) for each in parts)


def _is_no_path(value: Value) -> bool:
    """It is empty, or what a command prints while it copies or removes files."""
    step = value.step if value.op is Op.OUTPUT else None
    return value.constant == "" or (isinstance(step, Command) and write_of(step) is not None)


def _is_a_choice(value: Value) -> bool:
    """It is one of its inputs, as what a function prints in one arm or another is."""
    return value.op in (*_CHOICES, Op.STREAM) or (value.op in (Op.MAP, Op.TEXT) and len(value.inputs) == 1)


def record_replacements(flow: Flow, read: Effect) -> list[Replacement]:
    found = (one for one in _record_writers(flow) if one is not read and replaces_record(one, read))
    return [Replacement(one, content_of(one)) for one in found]


def content_of(step: Effect) -> list[Value]:
    """What a step that replaces a record is given, less the words that say which record."""
    fed = (*step.reply.inputs, *filter(None, [step.stdin])) if isinstance(step, Command) else ()
    # A client is no content. An object that saves itself is.
    client = step.receiver if isinstance(step, Call) and (step.arguments or step.keywords) else None
    address = {client, *_leading_words(step)}
    return [one for one in (*fed, *operands_of(step)) if one not in address]


def sends_nothing(write: Effect, supposition: Supposition) -> bool:
    """The whole document that was to replace the record is empty, and so it is refused, or names no record."""
    if not isinstance(write, Command):
        return False
    needs_a_document = write.facts.needs_input or has_trait("names_records_in_input", line_of(write))
    documents = content_of(write) if request_of(write) else [write.stdin] if needs_a_document else []
    return any(one in supposition.affected and supposition.value(one) == "" for one in documents if one)


def _leading_words(step: Effect) -> Iterator[Value]:
    """A record is named before its content: `patch KIND NAME -p CONTENT`, `update(key, content)`."""
    if isinstance(step, Call) and len(step.arguments) + len(step.keywords) > 1:
        yield from step.arguments[:1]
    elif isinstance(step, Command) and write_of(step) is None and any(word.startswith("-") for word in step.argv):
        words = takewhile(lambda pair: not pair[0].startswith("-"), zip(step.argv, step.arguments, strict=True))
        yield from (value for text, value in words if "=" not in text)
        if runs_per_item(step):  # xargs adds the names.
            yield from (
                one for one in (*step.arguments, step.stdin) if one and (one is step.stdin or one.op is Op.ITEM)
            )


@once_per_flow
def _record_writers(flow: Flow) -> list[Effect]:
    """The few steps that may replace some record, so that each read is not held against every step."""
    steps: list[Command | Call] = [*flow.commands, *flow.calls]
    writes = {one.effect for one in writes_in(flow)}
    return [one for one in steps if one in writes or _is_named_for_replacing(one) or _sends_a_record(one)]


def _is_named_for_replacing(step: Command | Call) -> bool:
    words = step.argv[1:4] if isinstance(step, Command) else [step.method]
    if isinstance(step, Command):  # A subcommand is one word, and a local tool has no records.
        words = [word for word in words if " " not in word and step.facts.kind not in ("local", "text", "display")]
    return not step.understood and mentions("replacings", *words) and not _only_amends(step)


def _only_amends(step: Command | Call) -> bool:
    """Each of its flags adds or removes one element, as `--add-label` does, or says which record is meant."""
    words = (one for word in step.arguments for one in islice(upstream(word, _holds_words), _MAX_SEARCHED))
    flags = [text for one in words if one.op is Op.CONSTANT and (text := text_of(one)).startswith("--")]
    amending = [flag for flag in flags if mentions("amendings", *words_in(flag)[:1])]
    return bool(amending) and all(flag in amending or mentions("scopes", flag) for flag in flags)


def _holds_words(value: Value) -> bool:
    return value.op in (Op.LIST, Op.ARITHMETIC, Op.MERGE, Op.LOOPED, Op.CARRIED, Op.ITEM)


def _sends_a_record(step: Effect) -> bool:
    sent = request_of(step)
    return sent is not None and sent.method in ("PUT", "PATCH")


def replaces_record(write: Effect, read: Effect) -> bool:
    """`write` replaces the remote record that `read` asks for."""
    if asked := request_of(read):
        sent = request_of(write)
        is_sent = _sends_a_record(write) and asked.method == "GET"
        return is_sent and sent is not None and key_of(sent.address) == key_of(asked.address)
    known = write_of(write)
    if type(write) is not type(read) or write.understood or (known is not None and known.careful):
        return False
    if isinstance(read, Command) and isinstance(write, Command):
        if known is not None and known.reader and not known.targets and line_of(read).startswith(known.reader):
            return known.loss != "drop"
        is_replaced = known.loss in ("record", "overwrite") if known else _is_named_for_replacing(write)
        return is_replaced and write.program == read.program and _shares_a_name(read, write)
    if not isinstance(read, Call) or not isinstance(write, Call) or write.function:
        return False
    if not (known.loss in ("record", "overwrite") if known else _is_named_for_replacing(write)):
        return False
    # Queues and mappings in memory have such methods too.
    if known is None and (read.understood or not (read.arguments or read.keywords)):
        return False
    if read.name.rpartition(".")[0] != write.name.rpartition(".")[0] or _are_of_other_things(read, write):
        return False
    address = set(_address(read))
    return bool(address) and address <= set(_address(write))


def _are_of_other_things(read: Call, write: Call) -> bool:
    """The write names another kind of record than the read, or one part of it, as `set_token_status` does."""
    vague = names("any_record") | names("replacings")
    asked, written = ({word.rstrip("s") for word in {*words_in(one.method)[1:]} - vague} for one in (read, write))
    return bool(asked) and not written <= asked


def _shares_a_name(read: Command, write: Command) -> bool:
    """The words by which the read names its record are given to the write, or to the run that it is piped from."""
    named = [one.value for one in read.options.operands if not one.text.startswith("-")]
    flagged = zip(read.argv, read.arguments[1:], strict=False)
    named = named or [word for flag, word in flagged if mentions("identifiers", flag)]
    stages = (stage.command for stage in write.pipeline.stages) if write.pipeline else ()
    writers = (write, *(one for one in stages if one and one is not read and one.program == read.program))
    return bool(named) and set(map(key_of, named)) <= {key_of(word) for one in writers for word in one.arguments}


def _address(call: Call) -> Iterator[Hashable]:
    """Its receiver and what it is given, less switches and time limits. A method of the same class names nothing."""
    for value in (one for one in operands_of(call) if one.name != "self" and one.detail != "object"):
        for part in value.inputs if value.op is Op.RECORD and None not in value.keys and value.inputs else (value,):
            if part.op is not Op.CONSTANT or isinstance(part.constant, str):
                yield key_of(part)
