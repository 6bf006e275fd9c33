"""Follows a value forward, to the places where it is trusted."""

from collections.abc import Callable, Iterator

from lintrules.ir.enums import Enum, auto
from lintrules.ir.graph import Act, Branch, Effect, Loop, Op, Scope, Step, Value
from lintrules.ir.values import is_published, text_of
from lintrules.knowledge.phrases import is_publishing_line
from lintrules.tuples import NamedTuple

MAX_FOLLOWED = 600
"""Values followed from one origin. Real measurements reach a few dozen; the limit keeps huge scripts linear."""


_TRACED = (Op.OUTPUT, "traced")
"""What a script that was followed prints."""


class Role(Enum):
    VERDICT = auto()  # it decides a branch, an assertion or an exit code
    SWEEP = auto()  # a loop runs over it
    PRINTED = auto()  # it goes to the terminal or a log
    PUBLISHED = auto()  # it goes to a CI output, variable or summary
    RETURNED = auto()  # by a function with no caller in sight
    WRITTEN = auto()  # to any other file, or into an object that outlives the code
    ARGUMENT = auto()  # a command or call is given it


REPORTED = (Role.PRINTED, Role.PUBLISHED, Role.RETURNED)


class Use(NamedTuple):
    """`path` runs from the origin to the value that `step` uses."""

    role: Role
    step: Step
    path: tuple[Value, ...]


Through = Callable[[Value, Value], bool]
"""Given a value and one made from it: should the second be followed?"""


def _always(used: Value, made: Value) -> bool:
    return True


def as_input(used: Value, made: Value) -> bool:
    """Follow into all that is made from the value, but not into what it only decides."""
    return used in made.inputs


def as_data(used: Value, made: Value) -> bool:
    """Follow only where the value itself is carried on: not where it picks, limits, names or is handed to a program."""
    if made.op is Op.MAP and made.name == "same":
        return used in made.inputs
    if made.op in (Op.FILTER, Op.CUT, Op.FIELD, Op.PICK, Op.MAP, Op.COUNT) or (made.op, made.name) == _TRACED:
        return used is made.inputs[0]
    if made.op is Op.FILE:
        return used is not made.inputs[0]
    return used in made.inputs and made.op not in (Op.OUTPUT, Op.STATUS, Op.CALL, Op.PATHS, Op.EXISTS, Op.RAISED)


def downstream(origin: Value, through: Through = _always) -> dict[Value, Value | None]:
    """The origin and all that is made from it or decided by it, nearest first, each with the value before it."""
    before: dict[Value, Value | None] = {origin: None}
    found = [origin]
    for used in found:
        for made in used.users:
            if isinstance(made, Value) and made not in before and through(used, made):
                before[made] = used
                found.append(made)
        if len(found) > MAX_FOLLOWED:
            break
    return before


def uses(origin: Value, through: Through = _always) -> Iterator[Use]:
    """Each step that uses the origin or something downstream of it, by the shortest path."""
    before = downstream(origin, through)
    for value in before:
        for step in value.users:
            if isinstance(step, Step) and (role := role_of(step, value)) is not None:
                yield Use(role, step, path_to(value, before))


def path_to(value: Value, before: dict[Value, Value | None]) -> tuple[Value, ...]:
    path = [value]
    while (previous := before[path[-1]]) is not None:
        path.append(previous)
    return tuple(reversed(path))


def role_of(step: Step, value: Value) -> Role | None:
    """None where the step only hands the value on inside the graph: a return to a caller, an argument of `wc`."""
    if isinstance(step, Branch):
        return Role.SWEEP if isinstance(step, Loop) else Role.VERDICT
    if not isinstance(step, Effect):
        return None
    if step.act in (Act.RUN, Act.CALL) or value is not step.value:
        return None if step.understood else Role.ARGUMENT
    if step.act is Act.RETURN:
        function = step.region.nearest(Scope.FUNCTION)
        return Role.RETURNED if function is not None and not function.called else None
    if step.act is Act.WRITE and step.target is not None:
        return Role.PUBLISHED if is_published(step.target) else Role.WRITTEN
    if step.act is Act.PRINT and step.name == "captured":
        return None
    if step.act is Act.PRINT and is_publishing_line(text_of(value)):
        return Role.PUBLISHED
    return _ROLES.get(step.act)


_ROLES = {
    Act.PRINT: Role.PRINTED,
    Act.RAISE: Role.PRINTED,
    Act.STORE: Role.WRITTEN,
    Act.ASSERT: Role.VERDICT,
    Act.EXIT: Role.VERDICT,
}
