"""Follows a list from the reply that holds it, for as long as it is the same list."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from lintrules.analysis.uses import MAX_FOLLOWED, as_data
from lintrules.ir.graph import Call, Loop, Op, Value
from lintrules.ir.values import known_text, text_of, upstream
from lintrules.knowledge import paging

State = TypeVar("State", bound=Hashable)

ELEMENT, ANY_KEY, ANY_DEPTH = "*", "?", "**"
"""The steps of a path that are not keys."""

PASSES_ON = (Op.MERGE, Op.FALLBACK, Op.CARRIED, Op.LOOPED, Op.FILE, Op.STREAM, Op.TEXT)
_MAX_PATH = 8


class Form(Enum):
    TEXT = auto()  # JSON or a table, as it was sent
    LIST = auto()
    LINES = auto()  # text with a line for each element
    ITEMS = auto()  # each element in turn, or what is worked out from it
    NUMBER = auto()  # a count that the server made


class Trail(NamedTuple):
    """How a value holds the list: `path` is what must still be read from it to get there."""

    path: tuple[str, ...]
    form: Form = Form.LIST
    guessed: bool = False
    """It is not known to be a list until something iterates over it."""
    search: Value | None = None
    """The first step that keeps only some of the elements."""
    sort: Value | None = None
    item: Value | None = None
    nested: bool = False
    """The items are those of a list inside each element."""
    repacked: bool = False
    """`path` leads through containers that the code itself put the list in."""

    @property
    def is_list(self) -> bool:
        return not self.path and self.form in (Form.TEXT, Form.LIST, Form.LINES)


def path_of(dotted: str) -> tuple[str, ...]:
    return tuple(dotted.split(".")) if dotted else ()


def follow(
    starts: Iterable[tuple[Value, State]], step: Callable[[Value, State, Value], State | None]
) -> list[tuple[Value, State]]:
    """Each value reached, nearest first. `step` gives the state of a value made from another, or None to stop."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for used, state in found:
        for made in used.users:
            following = step(used, state, made) if isinstance(made, Value) else None
            if isinstance(made, Value) and following is not None and (made, following) not in seen:
                seen.add((made, following))
                found.append((made, following))
        if len(found) > MAX_FOLLOWED:
            break
    return found


def advance(used: Value, trail: Trail, made: Value) -> Trail | None:
    if made.op is Op.CALL:
        return trail if _gives_body(used, made) else _through_item(used, trail, made)
    if not as_data(used, made):
        # `.[] | 1` yields once for each element, whatever it yields.
        return trail if trail.form is Form.ITEMS and made.op is Op.MAP and made.name == "same" else None
    if trail.form is Form.ITEMS:
        return _through_item(used, trail, made)
    if made.op is Op.MAP and trail.form in (Form.TEXT, Form.LIST):
        trail = _recoded(trail, made)
    if made.op is Op.RECORD:
        return _wrapped(trail, made.keys[made.inputs.index(used)] or "")
    if made.op is Op.LIST:
        return trail if made.language == "shell" else _wrapped(trail, ELEMENT)
    if made.op is Op.MAP and made.name == "slurp":
        return trail._replace(form=Form.LIST) if trail.form is Form.LINES else _wrapped(trail, ELEMENT)
    if made.op in PASSES_ON:
        return trail
    if made.op is Op.FIELD:
        return _read_key(trail, made)
    if made.op is Op.FILTER and made.name == "if" and made.language == "jq":
        return trail
    return _through_wrapping(trail, made) if trail.path else _through_list(used, trail, made)


def _recoded(trail: Trail, made: Value) -> Trail:
    if made.name == "jq" or (isinstance(made.step, Call) and made.step.method == "dumps"):
        return trail._replace(form=Form.TEXT)
    return trail._replace(form=Form.LIST) if made.name in ("json", "slurp") else trail


def _gives_body(used: Value, made: Value) -> bool:
    call = made.step
    if not isinstance(call, Call):
        return False
    if call.receiver is used:
        return call.method in paging.http("bodies")
    return call.argument(0) is used and call.method in paging.http("containers")


def _wrapped(trail: Trail, key: str) -> Trail | None:
    if not key or trail.path[:1] == (ANY_DEPTH,):
        return trail
    repacked = trail.repacked or not trail.path
    return trail._replace(path=(key, *trail.path), repacked=repacked) if len(trail.path) < _MAX_PATH else None


def _read_key(trail: Trail, field: Value) -> Trail | None:
    head, rest = trail.path[:1], trail.path[1:]
    if head == (field.name,):
        return trail._replace(path=rest, guessed=trail.guessed and trail.repacked)
    if head == (ANY_DEPTH,):
        return trail._replace(path=rest[1:]) if rest[0] == field.name else trail
    if field.detail == "attribute" and field.name in paging.http("bodies"):
        # A client's `.data` is the list where the list is not the reply itself.
        return None if field.name == "data" and trail.form is Form.LIST and not trail.path else trail
    return trail._replace(path=rest) if head == (ANY_KEY,) and not paging.says("bounds", field.name) else None


def _through_wrapping(trail: Trail, made: Value) -> Trail | None:
    head = trail.path[0]
    opens = made.op in (Op.ITEM, Op.PICK) or (made.op is Op.REDUCE and made.name == "sum")
    flattens = made.op is Op.MAP and made.name == "text" and made.language == "jq"
    if head == ELEMENT and (opens or flattens):
        return trail._replace(path=trail.path[1:])
    if made.op is Op.FILTER and made.language == "shell":
        return _grepped(trail, made)
    return trail if made.op is Op.MAP or (opens and head == ANY_DEPTH) else None


def _grepped(trail: Trail, made: Value) -> Trail | None:
    """grep over JSON text picks out a key, with a line for each element, or looks for a value."""
    pattern = " ".join(map(text_of, made.inputs[1:]))
    is_key = re.fullmatch(r'\W*"\w+"[\s:"]*(?:\[\^"]\*"?|\.\*)?|[a-z]+(_[a-z]+)+', pattern) is not None
    if trail.guessed or (is_key and paging.says("bounds", pattern)):
        return None
    lines = trail._replace(path=(), form=Form.LINES)
    return lines if is_key else _filtered(lines, made)


def _through_list(used: Value, trail: Trail, made: Value) -> Trail | None:
    if trail.form is Form.NUMBER:
        return trail if made.op is Op.MAP else None
    if made.op is Op.ITEM:
        return trail._replace(form=Form.ITEMS, item=made, nested=False, guessed=False)
    if made.op is Op.FILTER:
        return _grepped(trail, made) if trail.form is Form.TEXT else _filtered(trail, made)
    if made.op is Op.ARITHMETIC and (made.name in ("+", "|") or (made.name == "-" and used is made.inputs[0])):
        return trail._replace(search=trail.search or made) if made.name == "-" else trail
    if made.op is not Op.MAP or made.name in ("type", "integer", "digest"):
        return None
    if made.name == "json" and trail.form is Form.LINES and made.language != "python":
        return trail._replace(form=Form.ITEMS, item=made, nested=False)
    if made.name == "sort":
        return trail._replace(sort=trail.sort or made)
    return trail._replace(form=Form.LIST) if made.name in ("lines", "split") and made.language != "shell" else trail


def _through_item(used: Value, trail: Trail, made: Value) -> Trail | None:
    item = trail.item
    if trail.form is not Form.ITEMS or item is None:
        return None
    if isinstance(item.step, Loop):
        return _through_loop(item.step, trail, made)
    if made.op is Op.FILTER:
        return _filtered(trail, made)
    if made.op is Op.TRUTHY and made.step is not None:
        return None
    if made.op is Op.ITEM:
        return trail._replace(nested=True)
    if made.op is Op.LIST and _collects(made, item, trail):
        return trail._replace(form=Form.LIST, item=None, nested=False)
    if made.op is Op.MAP and made.name == "jq":
        return trail._replace(form=Form.LINES, item=None, nested=False)
    if (
        made.op is Op.MERGE
        and made.language == "jq"
        and any(not one.inputs and one.op is Op.STREAM for one in made.inputs)
    ):
        return trail._replace(search=trail.search or made)
    return trail


def _through_loop(loop: Loop, trail: Trail, made: Value) -> Trail | None:
    """What a loop's body prints is a list again. What it gathers in variables is read off the loop itself."""
    if loop.arms[0].holds(made):
        return trail
    return trail._replace(form=Form.LINES, item=None) if made.op is Op.STREAM else None


def _collects(made: Value, item: Value, trail: Trail) -> bool:
    """Whether the brackets are round the whole stream, as in `[.[] | f]`, or inside it, as in `.[] | [f]`."""
    if made.language == "python" and (item in made.inputs[1:] or item.detail == "spread"):
        return made.name == "each" or item.detail == "spread"
    if made.language == "python" and not (made.name == "each" and trail.nested):
        return False
    if made.source is not item.source:
        return any(one.detail == "inputs" for one in upstream(made, lambda one: one.source is made.source))
    if len(made.inputs) == 1 and not trail.nested:
        return True
    outer, inner = made.span, item.span
    return outer.start <= inner.start and inner.end <= outer.end


def _filtered(trail: Trail, made: Value) -> Trail:
    return trail if trail.search or keeps_all(made) else trail._replace(search=made)


def keeps_all(step: Value) -> bool:
    """A filter or `grep -c` that drops only blanks."""
    tests = step.inputs[1:]
    if step.language == "shell":
        return all(known_text(test) in ("", ".", "^", "^$", "NF", ".*", "/^$/d") for test in tests)
    subjects = [step.inputs[0], *(one for one in step.inputs[0].users if isinstance(one, Value) and one.op is Op.ITEM)]
    return all(any(test is subject or _tests_presence(test, subject) for subject in subjects) for test in tests)


def _tests_presence(test: Value, subject: Value) -> bool:
    if not test.inputs:
        return False
    tested = test.inputs[0]
    if test.op is Op.COMPARE:
        return (tested.op is Op.MAP and tested.name == "type") or (
            tested is subject and test.inputs[1].op is Op.CONSTANT and test.inputs[1].constant in (None, "")
        )
    return tested is subject and (test.op in (Op.PRESENT, Op.TRUTHY) or test.name == "strip")
