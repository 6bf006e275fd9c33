"""Whether anything protects a write's target: a test of it, a lock, a backup, or the user's consent."""

from __future__ import annotations

from functools import cached_property

from lintrules.frontends.writes import Write
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Call, Effect, Guard, Op, Value
from lintrules.ir.steps import line_of, name_of
from lintrules.ir.values import upstream
from lintrules.knowledge.writes import suggests
from lintrules.sources.writes.approach import approach_to, grounds
from lintrules.sources.writes.inspection import concerns, inspects
from lintrules.sources.writes.locks import is_locked
from lintrules.sources.writes.places import is_called, origins, spelling
from lintrules.sources.writes.target import Target


class Guards:
    """What stands before one write."""

    def __init__(self, write: Write) -> None:
        self._write = write
        self._target = Target(write)
        self._approach = approach_to(write.effect)

    def hold(self, *, against_writers: bool) -> bool:
        """Against another writer at the same moment, only a lock or a test of the version is any use."""
        write, target, earlier = self._write, self._target, self._approach.earlier
        if write.careful or _is_refused_by_noclobber(write) or is_locked(write.effect, self._approach):
            return True
        certain = filter(self._approach.always_runs, earlier)
        if target.is_in_own_folder(earlier) or any(map(target.is_made_by, certain)):
            return True
        # A record that is sent back as it was read carries its version; a file does not.
        if write.reader and self.target_is_read and (write.loss == "record" or not against_writers):
            return True
        if against_writers and write.effect.context.job and suggests("one_at_a_time", write.effect.span.file.content):
            return True
        if against_writers:
            return any(self._tests_version(value, truth) for value, truth in self._grounds.items())
        is_backed_up = any(map(target.is_copied_by, earlier))
        return is_backed_up or self._is_tested() or self._has_free_name() or self._has_consent() or _is_chosen(target)

    @property
    def anything_is_tested(self) -> bool:
        return any(value.op in (Op.FILE, Op.CALL, Op.STATUS, Op.EXISTS, Op.OUTPUT) for value in self._grounds)

    @property
    def runs_once(self) -> bool:
        """It runs only while some file is absent, as a marker of the first run is."""
        tests = (test for test, truth in self._grounds.items() if test.op is Op.EXISTS and truth is False)
        return any(test.name != "program" for test in tests)

    @cached_property
    def target_is_read(self) -> bool:
        """This makes the write the end of a read-modify-write."""
        return any(map(self._target.is_read_by, self._approach.earlier))

    @cached_property
    def _grounds(self) -> dict[Value, bool | None]:
        checks = [Guard(value, True) for value in self._approach.asserted if _is_run_for_its_status(value)]
        return grounds([*self._approach.tests, *checks])

    @cached_property
    def _checks_out_of_sight(self) -> list[Effect]:
        return [effect for effect in self._approach.earlier if _may_stop(effect) and suggests("check", name_of(effect))]

    def _is_tested(self) -> bool:
        if any(inspects(value, truth, self._target) for value, truth in self._grounds.items()):
            return True
        checks = self._checks_out_of_sight
        return any(concerns(check, self._target) or suggests("version", name_of(check)) for check in checks)

    def _has_free_name(self) -> bool:
        """An earlier loop tries names until one does not exist."""
        breaks = (effect for effect in self._approach.earlier if effect.act is Act.BREAK)
        ends = grounds(guard for effect in breaks for guard in effect.region.guards)
        absent = {spelling(test.inputs[0]) for test, truth in ends.items() if test.op is Op.EXISTS and truth is False}
        looped = (value for path in self._write.targets for value in origins(path) if value.op is Op.LOOPED)
        return any(spelling(tried) in absent for value in looped for tried in value.inputs)

    def _tests_version(self, value: Value, truth: bool | None) -> bool:
        if value.op is Op.EXISTS:
            return truth is False and not self.target_is_read and inspects(value, truth, self._target)
        is_match = value.op is Op.COMPARE and value.name in ("==", "!=")
        if not is_match or any(side.op is Op.CONSTANT for side in value.inputs):
            return False
        is_version = any(is_called("version", side) for side in value.inputs)
        return is_version or any(inspects(used, None, self._target) for used in upstream(value))

    def _has_consent(self) -> bool:
        names = [name for value in self._grounds if value.op is not Op.CONSTANT for name in (value.name, *value.names)]
        asked = [*(value.step for value in self._grounds), *self._checks_out_of_sight]
        return any(suggests("consent", label) for label in (*names, *(f"{name_of(step)}()" for step in asked)))


def _is_chosen(target: Target) -> bool:
    """It is an item of a list that a test has narrowed."""
    for value in upstream(target.item) if target.item else ():
        is_filtered = value.op is Op.CUT or (value.op is Op.FILTER and value.detail != "inverted")
        is_remainder = value.op is Op.ARITHMETIC and value.name == "-"
        is_picked = value.op is Op.MERGE and any(used.op is Op.ARITHMETIC for used in value.inputs)
        if is_filtered or is_remainder or is_picked or suggests("selection", line_of(value.step)):
            return True
    return False


def _is_refused_by_noclobber(write: Write) -> bool:
    if write.title != ">":
        return False
    span = write.effect.span
    return ">|" not in span.source and suggests("noclobber", span.file.content[: span.start])


def _is_run_for_its_status(asserted: Value) -> bool:
    """Under errexit every command is asserted, but few are checks."""
    if asserted.op is Op.AND:
        return _is_run_for_its_status(asserted.inputs[-1])
    step = asserted.step
    if asserted.op is not Op.STATUS or not isinstance(step, Command):
        return asserted.op is not Op.CONSTANT
    if suggests("version_control", line_of(step)):
        return suggests("git_verdict", line_of(step))
    return step.facts.kind == "check" or step.facts.like == "digest" or suggests("check", step.title)


def _may_stop(effect: Effect) -> bool:
    """A function out of sight may raise or exit by itself; a program cannot, and one in sight is traced."""
    if isinstance(effect, Call):
        return not effect.understood and not effect.result.users
    return isinstance(effect, Command) and not effect.understood and suggests("function_name", effect.program)
