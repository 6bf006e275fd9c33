"""Which effects overwrite or delete what."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Value
from lintrules.ir.options import Options
from lintrules.ir.remembering import once_per_effect, once_per_flow
from lintrules.ir.steps import line_of, receiver_name
from lintrules.ir.values import likely_text, text_of, upstream
from lintrules.knowledge import writes as knowledge
from lintrules.knowledge.writes import RECEIVER, Loss, WritingCall
from lintrules.tuples import NamedTuple


class Write(NamedTuple):
    """`targets` are paths, or what names a branch or a record; a checkout's own changes have none.

    `sources` are the paths that are copied or moved. It is `careful` if it guards itself, as `cp -n` does.
    `reader` is the command that prints a target which has no path.
    """

    effect: Effect
    loss: Loss
    title: str
    targets: Sequence[Value] = ()
    sources: Sequence[Value] = ()
    careful: bool = False
    reader: str = ""


@once_per_flow
def writes_in(flow: Flow) -> Sequence[Write]:
    """In execution order."""
    effects = sorted([*flow.effects[Act.WRITE], *flow.commands, *flow.calls], key=lambda effect: effect.order)
    return [write for effect in effects if (write := write_of(effect)) is not None]


@once_per_effect
def write_of(effect: Effect) -> Write | None:
    """None for an append, and for the call of a function that is traced: the write is among its effects."""
    if isinstance(effect, Command):
        return None if effect.function else _by_command(effect) or _by_sql_client(effect)
    if isinstance(effect, Call):
        return None if effect.function else _by_call(effect) or _by_git_call(effect) or _by_sql_call(effect)
    if effect.act is not Act.WRITE or effect.name != "replace" or effect.target is None:
        return None
    if text_of(effect.target).startswith(("/dev/", "/proc/", "/sys/")):
        return None
    cause = effect.cause
    if isinstance(cause, Call):
        return Write(effect, "overwrite", cause.method, [effect.target])
    title = cause.program if isinstance(cause, Command) and cause.facts.like in ("tee", "curl", "wget") else ">"
    return Write(effect, "overwrite", title, [effect.target])


def parts_written(write: Write) -> list[Effect]:
    """What puts the new content in a truncated file: the write itself, and the appends through its handle."""
    effect = write.effect
    if effect.target is None:
        return []
    later = (user for user in effect.target.users if isinstance(user, Effect) and user.order > effect.order)
    handles = effect.language == "python" and write.title == "open"
    return [effect, *(user for user in later if handles and user.act is Act.WRITE and user.name == "append")]


def _by_command(command: Command) -> Write | None:
    line = line_of(command)
    found = knowledge.writing_command(command.title.split(), line)
    if found is None:
        return None
    name, row = found
    takes = {**command.facts.takes, **dict.fromkeys(row.takes.split(), 1)}
    options = Options(command.arguments[1:], command.argv[1:], command.facts._replace(takes=takes, flags_first=False))
    operands = [operand.value for operand in options.operands]
    if row.copies and "-t" in takes and (folder := options.get("-t", "--target-directory")):
        operands.append(folder.value)
    targets = {"first": operands[:1], "last": operands[-1:], "all": operands, "none": []}[row.target]
    sources = operands[:-1] if row.copies else []
    careful = bool(re.search(row.unless, line))
    return Write(command, row.loss, f"{name} {row.title}".strip(), targets, sources, careful, row.reader)


def _by_call(call: Call) -> Write | None:
    row = knowledge.writing_call(call.name, is_method="." in call.name)
    if row is None or not _fits(call, row):
        return None
    careful = bool(re.search(row.unless, _keywords(call))) or _compares_and_sets(call)
    if row.target is None:
        named = (call.receiver, *call.arguments[:1], *call.keywords.values())
        return Write(call, row.loss, call.method, [one for one in named if one is not None], careful=careful)
    target, source = _operand(call, row.target, row.keyword), _operand(call, row.copies, "src")
    if target is None:
        return None
    title = call.name if call.receiver is None else call.method
    return Write(call, row.loss, title, [target], [] if source is None else [source], careful)


def _compares_and_sets(call: Call) -> bool:
    """`update({"stock": n}).eq("stock", old)`: a later call of the chain tests a column that it sets."""
    columns = {key for one in call.arguments[:1] for key in one.keys if key}
    link: Call | None = call
    while columns and link is not None:
        result = link.result
        link = next((one for one in result.users if isinstance(one, Call) and one.receiver is result), None)
        if link is not None and len(link.arguments) > 1 and text_of(link.arguments[0]) in columns:
            return True
    return False


def _by_git_call(call: Call) -> Write | None:
    """`repo.git.reset("--hard")`, or a wrapper out of sight such as `run_git("push", "-f")`."""
    line = None if call.understood or "git" not in call.name else re.search(r"(?<![a-z])git .*", line_of(call))
    if line is None or (found := knowledge.writing_command(line[0].split(), line[0])) is None:
        return None
    name, row = found
    return Write(call, row.loss, f"{name} {row.title}".strip(), careful=bool(re.search(row.unless, line[0])))


def _fits(call: Call, row: WritingCall) -> bool:
    if row.arguments is not None and (len(call.arguments) != row.arguments or call.keywords or not call.receiver):
        return False
    if row.when and call.understood:
        return False
    return (not row.needs or row.needs in call.keywords) and bool(re.search(row.when, receiver_name(call)))


def _operand(call: Call, position: int | None, keyword: str) -> Value | None:
    if position is None:
        return None
    return call.receiver if position == RECEIVER else call.argument(position, keyword)


def _keywords(call: Call) -> str:
    """`name=value` for each keyword, and the keys of the headers and filters that it is given."""
    filters = [call.argument(0 if len(call.arguments) > 1 else None, "filter"), call.keywords.get("headers")]
    keys = [key for value in filters if value is not None for key in value.keys if key]
    return " ".join([*(f"{name}={text_of(value)}" for name, value in call.keywords.items()), *keys])


def _by_sql_client(command: Command) -> Write | None:
    if not knowledge.runs_sql("programs", command.program):
        return None
    return _by_sql(command, [*command.arguments[1:], *([command.stdin] if command.stdin else [])])


def _by_sql_call(call: Call) -> Write | None:
    if not call.arguments or not knowledge.runs_sql("methods", call.method) or call.name.startswith("subprocess."):
        return None
    # The statement may be wrapped, as in SQLAlchemy's text(..).
    return _by_sql(call, list(upstream(call.arguments[0], lambda value: value.op is Op.CALL)))


def _by_sql(effect: Effect, texts: Sequence[Value]) -> Write | None:
    for text in texts:
        if found := knowledge.writing_sql(likely_text(text)):
            loss, keyword, careful = found
            return Write(effect, loss, keyword, careful=careful)
    return None
