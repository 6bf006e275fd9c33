"""Follows a list through the forms that it takes, for as long as it is the same list."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from enum import Enum, auto
from typing import TypeVar

from lintrules.analysis.uses import MAX_FOLLOWED, as_data
from lintrules.ir.graph import Call, Loop, Op, Value
from lintrules.ir.values import known_text, text_of, upstream
from lintrules.knowledge.measurements import names
from lintrules.knowledge.phrases import sounds_like
from lintrules.tuples import NamedTuple

State = TypeVar("State", bound=Hashable)

ELEMENT, ANY_KEY, ANY_DEPTH = "*", "?", "**"
"""The steps of a path that are not keys."""

_PASSES_ON = (Op.MERGE, Op.FALLBACK, Op.CARRIED, Op.LOOPED, Op.FILE, Op.STREAM, Op.TEXT, Op.OUTPUT)
_MAX_PATH = 8


class Form(Enum):
    TEXT = auto()  # JSON or a table, as it was sent
    LIST = auto()
    LINES = auto()  # text with a line for each element
    ITEMS = auto()  # each element in turn, or what is worked out from it
    NUMBER = auto()  # a count that the server made


class Shape(NamedTuple):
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


def advance(used: Value, shape: Shape, made: Value) -> Shape | None:
    if made.op is Op.CALL:
        return shape if _gives_body(used, made) else _through_item(used, shape, made)
    if not as_data(used, made):
        # `.[] | 1` yields once for each element, whatever it yields.
        return shape if shape.form is Form.ITEMS and made.op is Op.MAP and made.name == "same" else None
    if shape.form is Form.ITEMS:
        return _through_item(used, shape, made)
    if made.op is Op.MAP and shape.form in (Form.TEXT, Form.LIST):
        shape = _recoded(shape, made)
    if made.language == "python" and shape.form is Form.LIST and (made.op is Op.TEXT or made.name == "join"):
        has_lines = made.op is Op.MAP and known_text(made.inputs[-1]) == "\n" and not shape.guessed
        return shape._replace(form=Form.LINES) if has_lines else None
    if made.op is Op.RECORD:
        return _wrapped(shape, made.keys[made.inputs.index(used)] or "")
    if made.op is Op.LIST:
        return shape if made.language == "shell" else _wrapped(shape, ELEMENT)
    if made.op is Op.MAP and made.name == "slurp":
        return shape._replace(form=Form.LIST) if shape.form is Form.LINES else _wrapped(shape, ELEMENT)
    if made.op in _PASSES_ON:
        return shape
    if made.op is Op.FIELD:
        return _read_key(shape, made)
    if made.op is Op.FILTER and made.name == "if" and made.language == "jq":
        return shape
    return _through_wrapping(shape, made) if shape.path else _through_list(used, shape, made)


def _recoded(shape: Shape, made: Value) -> Shape:
    if made.name == "jq" or (isinstance(made.step, Call) and made.step.method == "dumps"):
        return shape._replace(form=Form.TEXT)
    return shape._replace(form=Form.LIST) if made.name in ("json", "slurp") else shape


def _gives_body(used: Value, made: Value) -> bool:
    call = made.step
    if not isinstance(call, Call):
        return False
    if call.receiver is used:
        return call.method in names("bodies") or call.method in names("row_methods")
    return call.argument(0) is used and call.method in names("containers") | names("row_methods")


def _wrapped(shape: Shape, key: str) -> Shape | None:
    if not key or shape.path[:1] == (ANY_DEPTH,):
        return shape
    repacked = shape.repacked or not shape.path
    return shape._replace(path=(key, *shape.path), repacked=repacked) if len(shape.path) < _MAX_PATH else None


def _read_key(shape: Shape, field: Value) -> Shape | None:
    head, rest = shape.path[:1], shape.path[1:]
    if head == (field.name,):
        return shape._replace(path=rest, guessed=shape.guessed and (shape.repacked or ANY_KEY in rest))
    if head == (ANY_DEPTH,):
        return shape._replace(path=rest[1:]) if rest[0] == field.name else shape
    if field.detail == "attribute" and field.name in names("bodies"):
        # A client's `.data` is the list where the list is not the reply itself.
        return None if field.name == "data" and shape.form is Form.LIST and not shape.path else shape
    may_be_rows = field.name in names("row_attributes") if field.detail == "attribute" else True
    is_list = head == (ANY_KEY,) and may_be_rows and not sounds_like("bound", field.name)
    return shape._replace(path=rest) if is_list else None


def _through_wrapping(shape: Shape, made: Value) -> Shape | None:
    head = shape.path[0]
    if head.isdigit():
        if made.op is Op.PICK:
            return shape._replace(path=shape.path[1:]) if place_in_tuple(made) == head else None
        return shape if made.op is Op.MAP else None
    opens = made.op in (Op.ITEM, Op.PICK) or (made.op is Op.REDUCE and made.name == "sum")
    flattens = made.op is Op.MAP and made.name == "text" and made.language == "jq"
    if head == ELEMENT and (opens or flattens):
        return shape._replace(path=shape.path[1:])
    if made.op is Op.FILTER and made.language == "shell":
        return _grepped(shape, made)
    return shape if made.op is Op.MAP or (opens and head == ANY_DEPTH) else None


def place_in_tuple(pick: Value) -> str:
    return "0" if pick.name == "first" else text_of(pick.inputs[1]) if pick.name == "index" else ""


def _grepped(shape: Shape, made: Value) -> Shape | None:
    """grep over JSON text picks out a key, with a line for each element, or looks for a value."""
    pattern = " ".join(map(text_of, made.inputs[1:]))
    is_key = re.fullmatch(r'\W*"\w+"[\s:"]*(?:\[\^"]\*"?|\.\*)?|[a-z]+(_[a-z]+)+', pattern) is not None
    if shape.guessed or (is_key and sounds_like("bound", pattern)):
        return None
    lines = shape._replace(path=(), form=Form.LINES)
    return lines if is_key else _filtered(lines, made)


def _through_list(used: Value, shape: Shape, made: Value) -> Shape | None:
    if shape.form is Form.NUMBER:
        return shape if made.op is Op.MAP else None
    if made.language == "python" and used.op is Op.CUT and made.name in ("split", "strip", "text", "regex", "lines"):
        return None  # What was sliced is a string.
    if made.op is Op.ITEM:
        return shape._replace(form=Form.ITEMS, item=made, nested=False, guessed=False)
    if made.op is Op.FILTER:
        return _grepped(shape, made) if shape.form is Form.TEXT else _filtered(shape, made)
    if made.op is Op.CUT and shape.search and made.fragment.role == "typed":
        return shape  # No match still prints nothing.
    if made.op is Op.ARITHMETIC and isinstance(made.step, Call) and made.step.method == "extend":
        return shape._replace(guessed=False)
    if made.op is Op.ARITHMETIC and (made.name in ("+", "|") or (made.name == "-" and used is made.inputs[0])):
        return shape._replace(search=shape.search or made) if made.name == "-" else shape
    if made.op is not Op.MAP or made.name in ("type", "integer", "digest"):
        return None
    if made.name == "json" and shape.form is Form.LINES and made.language != "python":
        return shape._replace(form=Form.ITEMS, item=made, nested=False)
    if made.name == "sort":
        return shape._replace(sort=shape.sort or made)
    return shape._replace(form=Form.LIST) if made.name in ("lines", "split") and made.language != "shell" else shape


def _through_item(used: Value, shape: Shape, made: Value) -> Shape | None:
    item = shape.item
    if shape.form is not Form.ITEMS or item is None:
        return None
    if isinstance(item.step, Loop):
        return _through_loop(item.step, shape, made)
    if made.op is Op.FILTER:
        return _filtered(shape, made)
    if made.op is Op.TRUTHY and made.step is not None:
        return None
    if made.op is Op.ITEM:
        return shape._replace(nested=True)
    if made.op is Op.LIST and _collects(made, item, shape):
        return shape._replace(form=Form.LIST, item=None, nested=False)
    if made.op is Op.MAP and made.name == "jq":
        return shape._replace(form=Form.LINES, item=None, nested=False)
    if (
        made.op is Op.MERGE
        and made.language == "jq"
        and any(not one.inputs and one.op is Op.STREAM for one in made.inputs)
    ):
        return shape._replace(search=shape.search or made)
    return shape


def _through_loop(loop: Loop, shape: Shape, made: Value) -> Shape | None:
    """What a loop's body prints is a list again. What it gathers in variables is read off the loop itself."""
    if loop.arms[0].holds(made):
        return shape
    return shape._replace(form=Form.LINES, item=None) if made.op is Op.STREAM else None


def _collects(made: Value, item: Value, shape: Shape) -> bool:
    """Whether the brackets are round the whole stream, as in `[.[] | f]`, or inside it, as in `.[] | [f]`."""
    if made.language == "python" and (item in made.inputs[1:] or item.detail == "spread"):
        return made.name == "each" or item.detail == "spread"
    if made.language == "python" and not (made.name == "each" and shape.nested):
        return False
    if made.source is not item.source:
        return any(one.detail == "inputs" for one in upstream(made, lambda one: one.source is made.source))
    if len(made.inputs) == 1 and not shape.nested:
        return True
    outer, inner = made.span, item.span
    return outer.start <= inner.start and inner.end <= outer.end


def _filtered(shape: Shape, made: Value) -> Shape:
    return shape if shape.search or keeps_all(made) else shape._replace(search=made)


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
