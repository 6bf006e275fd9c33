"""Whether a lock is held when a step runs."""

from __future__ import annotations

from itertools import takewhile

from lintrules.frontends.writes import write_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Op, Region, Scope, Value
from lintrules.ir.steps import line_of, receiver_name
from lintrules.knowledge.writes import suggests
from lintrules.sources.writes.approach import Approach
from lintrules.sources.writes.places import is_called, names_of


def is_locked(effect: Effect, approach: Approach) -> bool:
    own = effect.cause or effect
    runners = [own, own.launcher] if isinstance(own, Command) else []
    if any(suggests("held_lock", name) for one in runners if isinstance(one, Command) for name in one.wrappers):
        return True
    if any(region.subject is not None and _is_a_lock(region.subject) for region in approach.around):
        return True
    if own.language == "python" and suggests("locking_function", _function_head(own)):
        return True
    held = False
    for earlier in approach.earlier:
        # What happens on a way out, as in `except: lock.release(); raise`, does not come before the step.
        if earlier is not own and (earlier.region in approach.around or not _is_a_way_out(earlier.region)):
            held = not _frees_lock(earlier) and (held or _takes_lock(earlier))
    return held


def _function_head(effect: Effect) -> str:
    """The decorators and the `def` line of the function that it is in."""
    function, span = effect.region.nearest(Scope.FUNCTION), effect.span
    start = -1 if function is None else span.file.content.rfind(f"def {function.name}(", 0, span.start)
    if start < 0:
        return ""
    number = span.file.position(start)[0]
    above = (span.file.line(line).strip() for line in range(number - 1, 0, -1))
    return " ".join([*takewhile(lambda line: line.startswith("@"), above), span.file.line(number)])


def _is_a_way_out(region: Region) -> bool:
    return region.leaves is not None and region.leaves.act in (Act.EXIT, Act.RAISE)


def _is_a_lock(subject: Value) -> bool:
    """What a `with` is over. A lock file that is merely opened is not locked."""
    if isinstance(subject.step, Call):
        return suggests("lock", subject.step.name)
    return any(suggests("lock", name) for name in (subject.name, *subject.names))


def _takes_lock(effect: Effect) -> bool:
    if isinstance(effect, Command):
        is_lock_folder = suggests("lock_folder", line_of(effect))
        return suggests("lock", effect.program) or (is_lock_folder and is_called("lock", effect.arguments[-1]))
    if not isinstance(effect, Call) or effect.method[:1].isupper() or effect.result.op is Op.FILE:
        return False
    if effect.method == "execute":
        return suggests("lock", line_of(effect))
    if effect.name == "os.open":
        return any("O_EXCL" in name for flags in effect.arguments[1:] for name in names_of(flags))
    return suggests("lock", effect.method) and write_of(effect) is None and not _opens_a_block(effect)


def _opens_a_block(call: Call) -> bool:
    """`with lock():` holds it for the block alone."""
    return any(isinstance(step, Region) and step.subject is call.result for step in call.region.body)


def _frees_lock(effect: Effect) -> bool:
    if isinstance(effect, Call):
        label = " ".join([effect.method, *(value.name for value in effect.arguments)])
        return suggests("unlock", label) and suggests("lock", f"{receiver_name(effect)} {label}")
    return isinstance(effect, Command) and suggests("held_lock", effect.program) and suggests("unlock", line_of(effect))
