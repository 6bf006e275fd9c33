"""Questions about a write's target: is this the same place, what is it called, and is it the code's own?"""

from __future__ import annotations

import re

from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Op, Value
from lintrules.ir.values import likely_text, parts_of, text_of
from lintrules.knowledge.writes import suggests

_MAX_DEPTH = 5
_MAX_PARTS = 60
_NOT_PART_OF_A_NAME = (Op.FILE, Op.COMPARE, Op.RECORD)


def spelling(path: Value, depth: int = _MAX_DEPTH) -> str:
    """The same for two expressions that name one place. What is not known stands in angle brackets."""
    return "".join(_spell(part, depth) for part in parts_of(path)).removeprefix("./").removesuffix("/")


def _spell(part: Value, depth: int) -> str:
    if part.op is Op.CONSTANT:
        return text_of(part)
    if part.op is Op.PATHS and depth:
        return spelling(part.inputs[0], depth - 1)
    if part.op is Op.UNKNOWN and part.name and not part.inputs:
        return f"<{part.name}>"
    if part.op in (Op.FIELD, Op.CALL, Op.FALLBACK) and depth:
        name = part.step.name if isinstance(part.step, Call) else part.name
        return f"<{name} {' '.join(spelling(used, depth - 1) for used in part.inputs[:_MAX_DEPTH])}>"
    return f"<{id(part)}>"


def is_within(path: str, place: str) -> bool:
    """Of two spellings: the place itself, something in it, or a file named after it such as `place.sha256`."""
    place = re.sub(r"/[*.]$", "", place)
    return bool(place) and path.startswith(place) and path[len(place) : len(place) + 1] in ("", "/", ".")


def origins(path: Value) -> list[Value]:
    """The values that a path is put together from."""
    found = [path]
    for value in found:
        if len(found) < _MAX_PARTS and value.op not in _NOT_PART_OF_A_NAME:
            found += [used for used in value.inputs[: 1 if value.op is Op.FILTER else _MAX_PARTS] if used not in found]
    return found


def names_of(path: Value) -> list[str]:
    """The variables, attributes, calls and commands that it is made with."""
    names: list[str] = []
    for value in origins(path):
        names += value.names
        if value.op in (Op.UNKNOWN, Op.FIELD):
            names.append(value.name)
        elif isinstance(value.step, Call):
            names.append(value.step.name)
        elif isinstance(value.step, Command):
            names.append(value.step.program + " ")
    return names


def texts_of(path: Value) -> list[str]:
    return [likely_text(value) for value in origins(path) if value.op in (Op.CONSTANT, Op.TEXT)]


def is_called(topic: str, path: Value) -> bool:
    """Whether any of its names or its text suggests a topic of `guards.toml`."""
    return any(suggests(topic, label) for label in (*names_of(path), *texts_of(path)))


def is_own(path: Value) -> bool:
    """A temporary file, build output, a cache, or a name that is new each time."""
    if any(suggests("own_name", name) for name in names_of(path)):
        return True
    return any(suggests("own_path", text) for text in texts_of(path)) and not is_called("claim_file", path)
