"""Shows that a removal follows from a search of the source finding nothing, and from nothing else."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Call, Flow, Guard, Op, Value
from lintrules.ir.steps import line_of, operands_of
from lintrules.ir.values import known_text, parts_of, plain, text_of, upstream
from lintrules.knowledge.writes import suggests
from lintrules.sources.writes.approach import approach_to, grounds, rests_on
from lintrules.sources.writes.places import spelling
from lintrules.sources.writes.references import Search, is_outside_answer, other_mentions, searches_in
from lintrules.sources.writes.removals import Removal, removals_in
from lintrules.tuples import NamedTuple

_SHORTEST_NAME = 4
_FOUND = {str: "x\nx\n", list: ["x", "x"], bool: True, int: 2}
"""What a search gives when it finds the name, by the type of what it gives when it does not.

It is found twice, since code may allow one mention for the definition.
"""
_QUESTIONS = (Op.COMPARE, Op.FILTER, Op.STATUS, Op.CALL, Op.ARITHMETIC, Op.FIELD)


class Unreferenced(NamedTuple):
    """`unanswered` is a question to the runtime whose failure reads as "not in use"."""

    search: Search
    removal: Removal
    unanswered: Command | None = None


def unreferenced_in(flow: Flow) -> Iterator[Unreferenced]:
    """At most one for each search and for each removal."""
    searches = searches_in(flow)
    removals = [one for one in removals_in(flow) if not _is_cleanup(one)] if searches else []
    for search in searches:
        found = next(filter(None, (_unreferenced(search, removal) for removal in removals)), None)
        if found is not None:
            removals = [removal for removal in removals if removal.effect.node is not found.removal.effect.node]
            yield found


def unread_removers(flow: Flow) -> Iterator[Call]:
    """Calls of another module's code that a search decides, or whose arguments it gives. The removal may be there."""
    regions = set(flow.unfollowed)
    calls = [one for one in flow.calls if one.region in regions and not one.understood and flow.owns(one)]
    for search in searches_in(flow) if calls else ():
        decided = downstream(search.value)
        for call in calls:
            tests = (guard.test for guard in call.region.guards)
            if not call.result.users and any(one in decided for one in (*operands_of(call), *tests)):
                yield call


def _is_cleanup(removal: Removal) -> bool:
    """It deletes only the script's own temporary files, which may well be where the names were kept."""
    parts = [plain(part) for thing in removal.things for part in parts_of(thing) if known_text(part) is None]
    makers = [part.step for part in parts]
    is_temporary = all(suggests("temporary_maker", line_of(maker)) for maker in makers)
    return removal.kind == "delete" and bool(makers) and is_temporary


def _unreferenced(search: Search, removal: Removal) -> Unreferenced | None:
    if removal.effect.order < search.value.order or not _is_about_the_name(search, removal):
        return None
    tests = [*approach_to(removal.effect).tests, *(Guard(thing, True) for thing in removal.things)]
    reasons = grounds(tests)
    if search.value not in reasons or not _follows(search, removal, reasons):
        return None
    answers = [one for one in (*other_mentions(search), *_other_answers(search, reasons)) if not _is_old(one, removal)]
    if not all(_failure_deletes(answer, removal) for answer in answers):
        return None
    return Unreferenced(search, removal, next((one.step for one in answers if isinstance(one.step, Command)), None))


def _is_old(value: Value, removal: Removal) -> bool:
    """It is what the rewritten file held, which says nothing of what is in use."""
    target = removal.effect.target if removal.kind == "rewrite" else None
    return target is not None and value.op is Op.FILE and spelling(value.inputs[0]) == spelling(target)


def _subjects(search: Search) -> set[Value]:
    """The name that is searched for, and what it is made from."""
    return {value for value in upstream(search.name) if known_text(value) is None}


def _is_about_the_name(search: Search, removal: Removal) -> bool:
    texts = [text_of(thing) for thing in removal.things]
    if (name := known_text(search.name)) is not None:
        is_beside = search.value.context is removal.effect.context  # In another script, the same word is chance.
        return is_beside and len(name) >= _SHORTEST_NAME and any(name in text for text in texts)
    if removal.kind == "advice" and suggests("unused", texts[0]):
        return True
    paths = [file.inputs[0] for file in search.files]
    if removal.kind == "rewrite":  # What is left out must be an entry of the file that is written.
        is_an_entry = any(_is_old(value, removal) for value in upstream(search.name))
        if removal.effect.target in paths or not is_an_entry:
            return False
    # A root folder, a request or a `self` that everything is made from links nothing.
    roots = {value for path in paths for value in upstream(path) if value.op is not Op.ITEM}
    subjects = _subjects(search) - roots
    return any(value in subjects for thing in removal.things for value in upstream(thing))


def _follows(search: Search, removal: Removal, reasons: Collection[Value]) -> bool:
    """The thing goes if it is not found, and stays if it is."""
    if search.difference:
        is_reached = Supposition({search.value: ["x"]}).reaches(removal.effect)
        return is_reached and (removal.kind != "rewrite" or _is_written_without(search.value, reasons))
    if_absent = _suppose(search, search.absent)
    if not if_absent.reaches(removal.effect):
        return False
    lists = (value for value in if_absent.affected if value in reasons and value not in if_absent.given)
    is_left_out = any(_leaves_out(value, if_absent) for value in lists)
    if removal.kind == "rewrite" or is_left_out:
        return removal.kind == "rewrite" and is_left_out
    listed = downstream(search.value)
    if any(thing in listed for thing in removal.things) or removal.kind == "advice":
        return True
    if_found = _suppose(search, _FOUND[type(search.absent)])
    return not if_found.reaches(removal.effect) or if_found.runs(removal.effect.region) is None


def _is_written_without(unused: Value, reasons: Collection[Value]) -> bool:
    """What is in the list is left out of the new content."""
    lists = downstream(unused, as_data)
    tests = (one for one in reasons if (one.op, one.name) == (Op.COMPARE, "in") and one.inputs[1] in lists)
    listed = Supposition(dict.fromkeys(tests, True))
    return any(_leaves_out(value, listed) for value in listed.affected if value in reasons)


def _suppose(search: Search, result: object) -> Supposition:
    """The same result for every file, and so for what gathers them: `any(..)`, or a list of the files that match."""
    given = {search.value: result}
    subjects = _subjects(search)
    for user in search.value.users:
        if isinstance(user, Value) and user.op is Op.LIST:
            given.update({total: result for total in user.users if isinstance(total, Value) and total.op is Op.REDUCE})
        elif isinstance(user, Value) and user.op is Op.FILTER and user.name == "if" and user.inputs[0] not in subjects:
            given[user] = ["x"] if result else []
    return Supposition(given)


def _leaves_out(value: Value, supposition: Supposition) -> bool:
    """It is a list that the name does not get into."""
    if value.op is Op.FILTER and value.name == "if":
        return any(supposition.truth(test) is False for test in value.inputs[1:])
    if value.op not in (Op.MERGE, Op.STREAM):
        return False
    adding = [arm for arm, used in zip(value.arms, value.inputs, strict=True) if _adds(value, used)]
    return bool(adding) and all(supposition.runs(arm, value.region) is False for arm in adding)


def _adds(merge: Value, used: Value) -> bool:
    is_grown = used.op in (Op.ARITHMETIC, Op.RECORD, Op.LIST) and bool(used.inputs) and used.region is not merge.region
    is_tally = used.op is Op.ARITHMETIC and isinstance(used.inputs[-1].constant, int | str)
    return merge.op is Op.STREAM or (is_grown and not is_tally)


def _other_answers(search: Search, reasons: Collection[Value]) -> Iterator[Value]:
    """What else is asked about the name, apart from where the names and the source come from."""
    given = grounds([Guard(search.value, True)])
    subjects = _subjects(search)
    for question in reasons:
        is_new = question not in given and question.op in _QUESTIONS
        if is_new and any(value in subjects for used in rests_on(question) for value in upstream(used)):
            asked = upstream(question, lambda through: through not in given)
            yield from (value for value in asked if value not in given and is_outside_answer(value))


def _failure_deletes(answer: Value, removal: Removal) -> bool:
    command = answer.step
    if answer.op is not Op.OUTPUT or not isinstance(command, Command):
        return False
    failed = Supposition({command.ok: Failed(1), command.reply: ""})
    is_settled = any(decision.test is not command.ok for decision in failed.decisions)
    return command.facts.kind in ("download", "query") and is_settled and failed.reaches(removal.effect)
