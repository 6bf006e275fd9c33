"""Checks of each file in a list that may be empty."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from lintrules.analysis.effects import MAX_EFFECTS, announces_success, announces_success_after, following, kind_of, says
from lintrules.analysis.hazard import Passes
from lintrules.analysis.refusal import certain_effects, refusal, refusal_if
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_data, downstream
from lintrules.analysis.wording import seen_from
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Placed, Region, Scope, Value
from lintrules.ir.values import parts_of, path_key, text_of
from lintrules.knowledge.commands import ACTIONS
from lintrules.knowledge.failures import speaks_of
from lintrules.knowledge.gates import word_of
from lintrules.knowledge.traits import has_trait
from lintrules.sources.checks.purposes import is_meant_as_a_check, is_named_a_gate, unit_name
from lintrules.sources.commands import first_traces
from lintrules.sources.files.coverage import Reach
from lintrules.sources.files.paths import covered_by, listed_by
from lintrules.sources.gates.absence import Paths, Standing, fixed_part, signs_of_absence, standing_of
from lintrules.sources.traits import is_known_to
from lintrules.tuples import NamedTuple

_NEXT_STEPS = 6
_KEEPS_ITEMS = (Op.MAP, Op.FILTER, Op.LIST, Op.ARITHMETIC, Op.MERGE, Op.LOOPED, Op.CARRIED, Op.STREAM, Op.FILE)


class Sweep(NamedTuple):
    listing: Placed
    paths: Paths
    scenario: Passes
    claim: Effect | None = None
    """What is said of every file, where that stands apart from the loop."""


def empty_sweeps(flow: Flow) -> Iterator[Sweep]:
    listers = (one.reply for one in flow.commands if one.facts.kind == "query" and is_known_to("list_files", one))
    listings = (one for one in (*flow.values[Op.PATHS], *listers) if flow.owns(one) or one.language == "python")
    for listing in first_traces(listings, lambda value: value.node):
        users = (user for value in downstream(listing, _keeps_items) for user in value.users)
        items = [one for one in users if isinstance(one, Value) and one.op is Op.ITEM and one.detail != "spread"]
        items = [one for one in items if (flow.owns(listing) or flow.owns(one)) and not _is_worked_on(flow, one)]
        examined = next(filter(_is_examined, items), None)
        item = examined or next(filter(_is_handed_on, items), None)
        if item is not None and (sweep := _sweep(flow, listing, item, is_examined=examined is not None)):
            yield sweep


def _sweep(flow: Flow, listing: Value, item: Value, *, is_examined: bool) -> Sweep | None:
    lister = listing.step if listing.op is Op.OUTPUT and isinstance(listing.step, Command) else None
    if lister is None and not _vanishes(flow, listing, item):
        return None
    place: Placed = lister or listing
    reaches = (listed_by(flow, lister) or []) if lister else covered_by(flow, listing, listing).reaches
    standing, starts = standing_of(flow, reaches, place), [fixed_part(reach.glob) for reach in reaches]
    if standing is Standing.PRESENT or (starts and all(word_of("optional", one) for one in starts)):
        return None
    if not is_meant_as_a_check(item):
        return None  # Other loops have nothing to do when there is no file.
    is_rootless = standing_of(flow, list(map(Reach, starts)), place) is not Standing.PRESENT
    paths = [one.value for one in lister.options.operands] if lister else [listing]
    own = downstream(item)
    signs = signs_of_absence(flow, paths, place) if is_rootless else {}
    signs = {one: signs[one] for one in signs if one not in own}
    # Where a missing folder is refused, one that is there may still be empty.
    needs_folder = listing.name == "listdir" or (bool(signs) and not Supposition(signs).reaches(place))
    if needs_folder and standing is Standing.ABSENT:
        return None
    given: dict[Value, Any] = {listing: "" if lister else []}
    claim = None
    is_unsaid = standing is Standing.UNKNOWN and not announces_success_after(item.step or item, within=_NEXT_STEPS)
    if is_unsaid or needs_folder or not is_examined:
        given |= {one: [] for one in flow.values[Op.PATHS] if one.node is listing.node and not lister}
        if (claim := _claim_of_all(item, given)) is None:
            return None
    if lister is not None:
        given[lister.ok] = Failed(1) if is_rootless and not needs_folder and lister.facts.like == "find" else True
    is_comprehension = item.language == "python" and not isinstance(item.step, Loop)
    checker = None if is_comprehension else next(_checkers(item), None)
    if checker is not None and not isinstance(item.step, Loop):
        given[checker.ok] = True
    finding: dict[Value, Any] = {} if checker is None else {checker.ok: Failed(1)}
    if checker is not None and checker.facts.like == "grep" and refusal_if(checker.ok, True):
        finding = {checker.ok: True}  # It looks for what is banned.
    if listing.source.file is not item.source.file:
        place = seen_from(item, listing.step or listing)
    return Sweep(place, Paths(reaches, standing), Passes(given, finding, {} if needs_folder else signs), claim)


def _claim_of_all(item: Value, given: dict[Value, Any]) -> Effect | None:
    """With no file, a script that is named as a check comes to say that all is well."""
    if not is_named_a_gate(item) and not word_of("verdict", unit_name(item)):
        return None
    empty = Supposition(given)
    tests = (one for one in empty.decisions if not isinstance(one.branch, Loop))
    decided = (effect for one in tests for effect in certain_effects(one, empty))
    next_steps = following(item.step)[:_NEXT_STEPS] if isinstance(item.step, Loop) else ()
    said = (one for one in chain(decided, next_steps) if isinstance(one, Effect) and _clears_all(one))
    return next(filter(empty.reaches, said), None)


def _clears_all(effect: Effect) -> bool:
    """It does not say of how many, or says that all passed whatever the number."""
    is_said = announces_success(effect) or says("universal", effect)
    is_counted = any(one.op in (Op.COUNT, Op.LOOPED) for one in (parts_of(effect.value) if effect.value else ()))
    return is_said and (not is_counted or says("total", effect) or says("verdict", effect))


def excused_folders(flow: Flow) -> Iterator[tuple[Value, Effect]]:
    """Tests by which a check of a folder that is not there returns no findings, each with the pass that follows."""
    for test in first_traces((one for one in flow.values[Op.EXISTS] if one.name == "folder"), lambda one: one.node):
        function = test.region.nearest(Scope.FUNCTION)
        if test.language != "python" or function is None or not function.called or not is_named_a_gate(test):
            continue
        same = path_key(test.inputs[0])
        absent = Supposition({one: False for one in flow.values[Op.EXISTS] if path_key(one.inputs[0]) == same})
        arm = next((one.taken for one in absent.decisions if one.branch.region is function), None)
        if arm is not None and _finds_nothing(arm, function) and refusal(absent) is None:
            later = (one for one in flow.effects[Act.PRINT] if one.order > test.order and absent.reaches(one))
            yield from islice(((test, one) for one in later if _clears_all(one) and one.region.guards), 1)


def _finds_nothing(arm: Region, function: Region) -> bool:
    """Without a word it returns an empty list, where the function's findings belong."""
    end = arm.leaves
    if end is None or arm.body != [end] or end.value is None or end.value.op is not Op.LIST or end.value.inputs:
        return False
    results = (one.value for one in function.body if isinstance(one, Effect) and one.act is Act.RETURN and one.value)
    return any(one.op is Op.LOOPED and speaks_of("findings", " ".join(one.names)) for one in results)


def _keeps_items(used: Value, made: Value) -> bool:
    """A list with other items beside these is never empty."""
    if made.op is Op.ITEM:  # A Python loop may only gather the paths for a later one.
        return made.detail == "spread" or made.language == "python"
    if made.op is Op.TEXT:
        return made.detail == "path" and used is made.inputs[-1]
    is_mixed = made.op is Op.LIST and len(made.inputs) > 1
    return made.op in _KEEPS_ITEMS and not is_mixed and as_data(used, made)


def _is_worked_on(flow: Flow, item: Value) -> bool:
    effects = islice(item.step.arms[0].effects(), MAX_EFFECTS) if isinstance(item.step, Loop) else ()
    return any(kind_of(flow, one) in ACTIONS or (one.act is Act.WRITE and one.name == "replace") for one in effects)


def _is_handed_on(item: Value) -> bool:
    """Each file is given to code out of sight, and what that answers is used."""
    users = (user for path in downstream(item, _as_path) for user in path.users if isinstance(user, Call | Command))
    answers = (one.ok if isinstance(one, Command) else one.result for one in users if not one.understood)
    return item.language == "python" and any(answer.users for answer in answers)


def _is_examined(item: Value) -> bool:
    """Each file is read or checked. Where a file is itself the offence, none is right."""
    if item.language == "shell" and not isinstance(item.step, Loop):
        return any(_is_skipped_without_items(one) and one.facts.kind == "check" for one in _checkers(item))
    is_read = any(one.op is Op.FILE for one in downstream(item, _as_path))
    is_judged = not isinstance(item.step, Loop) and any(
        isinstance(user, Call) and not user.understood and item in user.arguments for user in item.users
    )
    return is_read or is_judged or next(_checkers(item), None) is not None


def _as_path(used: Value, made: Value) -> bool:
    return used.op is not Op.FILE and made.op in (Op.TEXT, Op.MAP, Op.PICK, Op.ITEM, Op.FILE) and used in made.inputs


def _checkers(item: Value) -> Iterator[Command]:
    for user in (user for path in downstream(item, _as_path) for user in path.users):
        if isinstance(user, Command) and user.function is None:
            is_run = user.arguments[0] is item or user.options.has("--check", "--verify")
            if is_run or user.facts.kind == "check" or user.facts.like in ("grep", "diff", "shell", "jq"):
                yield user


def _is_skipped_without_items(command: Command) -> bool:
    line = " ".join((*map(text_of, command.words), ""))
    return any(has_trait("skip_empty_input", one) for one in (line, *(name + " " for name in command.wrappers)))


def _vanishes(flow: Flow, glob: Value, item: Value) -> bool:
    """A shell leaves a glob that matches nothing as it is, unless nullglob is on or the loop passes over it."""
    if glob.language != "shell":
        return True
    later = next((one.shell for one in flow.commands if one.order > glob.order), None)
    if later is not None and later.nullglob:
        return not later.failglob
    tests = [user for user in item.users if isinstance(user, Value) and user.op is Op.EXISTS]
    return bool(tests) and refusal(Supposition(dict.fromkeys(tests, False))) is None
