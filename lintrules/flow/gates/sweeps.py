"""Lists that a gate goes through, and what it does when one is empty."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from lintrules.analysis.effects import complains, fails, kind_of
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_data, downstream
from lintrules.flow.gates.tree import (
    Standing,
    existence_tests,
    fixed_part,
    is_tested_by_earlier_step,
    needing,
    standing_of,
)
from lintrules.flow.gates.verdicts import notes_problem, objection
from lintrules.flow.outcomes import Outcome, notice
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Branch, Call, Effect, Flow, Loop, Op, Placed, Scope, Step, Value
from lintrules.ir.values import parts_of, upstream
from lintrules.sources.conditions import guards_on
from lintrules.sources.files.coverage import Reach
from lintrules.sources.files.paths import covered_by, listed_by, texts_of

_MAX_EFFECTS = 300
_MAX_TALLIES = 6
_CHANGES = ("-m", "--modified", "-o", "--others", "-d", "--deleted", "-u", "--unmerged", "-i")
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg")
_TOTALS = (Op.COUNT, Op.REDUCE)
_KEEPS_ITEMS = (Op.MAP, Op.FILTER, Op.LIST, Op.ARITHMETIC, Op.MERGE, Op.LOOPED, Op.CARRIED, Op.STREAM, Op.FILE)

Sweep = Step | Value


class Listing(NamedTuple):
    """Files that are found by a glob or a command. `value` holds their names."""

    value: Value
    command: Command | None

    @property
    def place(self) -> Placed:
        return self.command or self.value


def _listings(flow: Flow) -> Iterator[Listing]:
    for paths in flow.values[Op.PATHS]:
        yield Listing(paths, None)
    for command in flow.commands:
        if _lists_files(command):
            yield Listing(command.reply, command)


def reaches_of(flow: Flow, listing: Listing) -> Sequence[Reach]:
    value, command = listing
    if command is None:
        return covered_by(flow, value, value).reaches
    listed = listed_by(flow, command)
    if listed is None and command.program == "ls":
        return [reach for one in command.options.operands for reach in covered_by(flow, one.value, command).reaches]
    return listed or []


def sweeps_in(flow: Flow) -> dict[Sweep, list[Listing]]:
    """Each loop, command, comprehension or test that goes through files and can fail on one, with its lists."""
    found: dict[Sweep, list[Listing]] = {}
    for listing in _listings(flow):
        users = (user for value in downstream(listing.value, _keeps_items) for user in value.users)
        sweeps = (_sweep_at(flow, user) for user in users)
        if (sweep := next(filter(None, sweeps), None)) is not None:
            found.setdefault(sweep, []).append(listing)
    return {sweep: fed for sweep, fed in found.items() if not _has_written_items(sweep)}


def when_empty(flow: Flow, listing: Listing, sweep: Sweep) -> dict[Value, Any] | None:
    """What to suppose. None where an empty list is no quiet matter: the pattern stays as a word, or the call raises."""
    value, command = listing
    starts = [Reach(fixed_part(reach.glob)) for reach in reaches_of(flow, listing)]
    has_start = standing_of(flow, starts, listing.place) is Standing.PRESENT
    given: dict[Value, Any] = {value: "" if command else []}
    if not has_start:
        given |= dict.fromkeys(existence_tests(flow, _written_paths(listing), sweep), False)
    raises = value.name == "listdir" and len(given) == 1
    if raises or (command is None and value.language == "shell" and not _vanishes(flow, value, sweep)):
        return None
    if not has_start and is_tested_by_earlier_step(flow, _written_paths(listing)):
        return None
    if command is not None and command.program == "ls" and needing(flow, command.arguments[1:], command):
        return None
    if command is not None:
        is_error = command.program == "ls" or (command.program == "find" and not has_start)
        given[command.ok] = Failed(1) if is_error else True
    return {sweep.ok: True, **given} if isinstance(sweep, Command) else given


def is_about_folder(test: Value, listing: Listing) -> bool:
    """The test is of the very folder that is listed, and not of another path that is just as unknown."""
    paths = listing.value.inputs[:1] if listing.command is None else listing.command.arguments[1:2]
    own = {part for path in paths for part in parts_of(path)}
    return test.name != "file" and all(part.op is Op.CONSTANT or part in own for part in parts_of(test.inputs[0]))


def _has_written_items(sweep: Sweep) -> bool:
    """As in `for f in README.md docs/*.md`, which always has a round."""
    over = sweep.over if isinstance(sweep, Loop) else None
    return over is not None and over.op is Op.LIST and any(one.op in (Op.CONSTANT, Op.TEXT) for one in over.inputs)


def is_counted(listing: Listing) -> bool:
    """Some test looks at how many files there are."""
    return any(_asks_for_size(value) for value in downstream(listing.value, _keeps_size))


def sets_flag(flow: Flow, sweep: Sweep) -> bool:
    """The loop sets `found=true`, which is later run as a command: the graph cannot say what follows."""
    programs = (command.arguments[0] for command in flow.commands)
    return any(word.op is Op.LOOPED and word.step is sweep and word.inputs[-1].constant == "false" for word in programs)


def _asks_for_size(value: Value) -> bool:
    if value.op is Op.PRESENT:
        return not isinstance(value.step, Loop | Command) and any(_is_explicit(user) for user in value.users)
    return value.op in (Op.COMPARE, Op.NOT) or any(
        isinstance(user, Branch | Effect) and not isinstance(user, Loop) and _is_explicit(user) for user in value.users
    )


def _is_explicit(user: Value | Step) -> bool:
    return not isinstance(user, Effect) or (user.act is Act.ASSERT and user.name == "assert")


def _keeps_items(used: Value, made: Value) -> bool:
    if made.op is Op.ITEM:
        return made.detail == "spread"
    return made.op in _KEEPS_ITEMS and made.name != "each" and as_data(used, made)


def _keeps_size(used: Value, made: Value) -> bool:
    if used.op is Op.COUNT:
        return made.op in (Op.COMPARE, Op.NOT, Op.MAP)
    return made.op in (Op.COUNT, Op.PRESENT, Op.NOT) or (made.op is not Op.FILTER and _keeps_items(used, made))


def _lists_files(command: Command) -> bool:
    """Not folders, and not changes, of which there may well be none."""
    if command.program == "ls":
        return bool(command.options.operands) and not command.options.has("-d")
    if command.title == "git ls-files":
        return not command.options.has(*_CHANGES)
    return command.program == "find" and all(kind.text == "f" for kind in command.options.all("-type"))


def _written_paths(listing: Listing) -> list[str]:
    if listing.command is None:
        return texts_of(listing.value.inputs[0])
    paths = (operand.value for operand in listing.command.options.operands)
    return [text for path in paths for text in texts_of(path.inputs[0] if path.op is Op.PATHS else path)]


def _sweep_at(flow: Flow, user: Value | Step) -> Sweep | None:
    if isinstance(user, Call):
        return user if user.method == "parametrize" and not _refuses_no_cases(flow) else None
    if not isinstance(user, Value) or user.op is not Op.ITEM:
        return None
    if isinstance(user.step, Loop):
        return user.step if _can_fail(flow, user.step) else None
    started = next((one for one in user.users if isinstance(one, Command) and one.wrappers), None)
    if started is not None:
        is_skipped = "find" in started.wrappers or any(
            word.constant in ("-r", "--no-run-if-empty", "-0r", "-r0", "-I") for word in started.words
        )
        return started if is_skipped and started.facts.kind == "check" else None
    return user if user.language == "python" and _is_judged(flow, user) else None


def _refuses_no_cases(flow: Flow) -> bool:
    """pytest skips a test that has no cases, unless it is set to fail."""
    settings = filter(None, map(flow.project.read, _PYTEST_SETTINGS))
    return any("fail_at_collect" in file.content for file in settings)


def is_check(flow: Flow, loop: Loop) -> bool:
    """The body puts a question to each file, and the answer can lead to a refusal."""
    assert loop.item is not None
    about_item = downstream(loop.item)
    for effect in islice(loop.arms[0].effects(), _MAX_EFFECTS):
        if _is_caught(effect, loop):
            continue
        is_asserted = effect.act is Act.ASSERT and _is_a_question(effect, about_item)
        is_checker = isinstance(effect, Command) and effect.facts.kind == "check"
        if is_asserted or is_checker or ((fails(effect) or notes_problem(effect)) and _is_conditional(effect, loop)):
            return True
    tallies = (value for value in flow.values[Op.LOOPED] if value.step is loop and value.names)
    return any(_refuses_when_set(flow, value) for value in islice(tallies, _MAX_TALLIES))


def _can_fail(flow: Flow, loop: Loop) -> bool:
    """It only examines the files, and may stop on one or complain of it."""
    effects = list(islice(loop.arms[0].effects(), _MAX_EFFECTS))
    if any(kind_of(flow, effect) in ("destroy", "deploy", "migrate") or _writes_file(effect) for effect in effects):
        return False
    if any((fails(effect) or complains(effect)) and not _is_conditional(effect, loop) for effect in effects):
        return False  # Each file is itself an offence, so none is the right answer.
    return any(effect.act is Act.ASSERT or complains(effect) for effect in effects) or is_check(flow, loop)


def _writes_file(effect: Effect) -> bool:
    return effect.act is Act.WRITE and effect.name == "replace"


def _is_a_question(assertion: Effect, about_item: Collection[Value]) -> bool:
    test = assertion.value
    if test is None or assertion.name not in ("errexit", "assert"):
        return False
    if assertion.name == "assert" or not isinstance(test.step, Command):
        return test in about_item
    command = test.step
    is_parser = command.facts.like == "jq" and (command.options.has("-e") or "empty" in command.argv)
    return is_parser or command.facts.like in ("grep", "diff", "shell") or command.options.has("--check")


def _is_caught(effect: Effect, loop: Loop) -> bool:
    """It raises inside a `try` of the loop's, whose handlers decide what follows."""
    attempt = effect.region.nearest(Scope.TRY)
    return effect.act in (Act.RAISE, Act.ASSERT) and attempt is not None and loop.arms[0].holds(attempt)


def _is_conditional(effect: Effect, loop: Loop) -> bool:
    """A test inside the loop stands between its start and the effect, other than that the file is there."""
    tests = (guard.test for guard in guards_on(effect, loop.arms[0]))
    return any(test.op is not Op.EXISTS or test.inputs[0] is not loop.item for test in tests)


def _refuses_when_set(flow: Flow, tally: Value) -> bool:
    """The loop sets a flag, counts or gathers, and the code refuses afterwards unless that is still empty."""
    found = notice(flow, Supposition({tally: [1] if _is_list(tally) else 1}))
    return found is not None and found.outcome is Outcome.REFUSES and found.value in downstream(tally)


def _is_list(looped: Value) -> bool:
    return any(value.op is Op.LIST for value in upstream(looped.inputs[-1], lambda one: one.op in _KEEPS_ITEMS))


def _is_judged(flow: Flow, item: Value) -> bool:
    """A comprehension gathers the offenders, or feeds `all`, `any` or "as many passed as there are"."""
    for value in islice(downstream(item), _MAX_EFFECTS):
        if any(isinstance(user, Branch) and user.name == "if" for user in value.users) and _is_ban(flow, value):
            return False
        if value.op is Op.REDUCE and value.name in ("all", "any"):
            return objection(flow, Supposition({value: value.name == "any"})) is not None
        if value.op is Op.COMPARE and value.name == "==" and all(side.op in _TOTALS for side in value.inputs):
            return objection(flow, Supposition({value: False})) is not None
        is_selection = value.op is Op.FILTER and any(
            one.op is Op.FILE for test in value.inputs[1:] for one in upstream(test)
        )
        if is_selection:
            gathered = [made for made in downstream(value) if made.node is value.node and made.op in (Op.MAP, Op.LIST)]
            return objection(flow, Supposition({made: [1] for made in gathered})) is not None
    return False


def _is_ban(flow: Flow, found: Value) -> bool:
    """Each file is itself an offence, so none is the right answer."""
    return found.op in (Op.LIST, Op.MAP) and objection(flow, Supposition({found: [1]})) is not None


def _vanishes(flow: Flow, glob: Value, sweep: Sweep) -> bool:
    """A shell leaves a glob that matches nothing as it is, unless nullglob is on or the loop passes over it."""
    later = next((command for command in flow.commands if command.order > glob.order), None)
    if later is not None and later.shell is not None and later.shell.nullglob:
        return not later.shell.failglob and isinstance(sweep, Loop)
    if not isinstance(sweep, Loop) or sweep.item is None:
        return False
    tests = [user for user in sweep.item.users if isinstance(user, Value) and user.op is Op.EXISTS]
    return bool(tests) and objection(flow, Supposition(dict.fromkeys(tests, False))) is None
