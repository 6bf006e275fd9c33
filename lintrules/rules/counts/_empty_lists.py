"""miscounted-lines, for an empty list that is counted as one item."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.uses import Role, as_data, downstream, uses
from lintrules.flow.scans.harm import Harm, harm_of, thresholds
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Branch, Call, Flow, Loop, Op, Value
from lintrules.ir.values import known_text, parts_of, upstream
from lintrules.knowledge.listings import label_words
from lintrules.knowledge.phrases import words_in
from lintrules.rules.counts._miscount import is_read_by_a_program, miscount
from lintrules.rules.counts._never_none import is_tested, makers_of, producer_rules_out_none
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.conditions import guards_on
from lintrules.sources.files.coverage import Coverage
from lintrules.sources.files.paths import listed_by, read_by
from lintrules.sources.lines.counts import Tally
from lintrules.sources.scans.origins import splits_lines

_BY_NAME = ("-name", "-type", "-path", "-maxdepth")
"""With any other test, such as an age or a size, what `find` lists cannot be told from the tree."""


def empty_as_one(flow: Flow, tally: Tally) -> Fault | None:
    """`echo "$x" | wc -l` and `len(x.strip().split("\\n"))`."""
    trimmed = next((value for value in tally.chain if value.name in ("captured", "strip")), None)
    since = tally._replace(chain=tally.chain[: tally.chain.index(trimmed)]) if trimmed else tally
    text = trimmed or tally.source
    adds_line = trimmed is not None if tally.method == "pieces" else any(one.name == "line" for one in since.chain)
    if not adds_line or text.op in (Op.CONSTANT, Op.TEXT, Op.ITEM) or not since.passes(""):
        return None
    makers = makers_of(text)
    if is_tested(tally.number, makers):
        return None
    given: dict[Value, object] = {text: "", makers[-1]: ""}
    stages = upstream(text, lambda through: through in makers[:-1] or through.op is Op.CUT)
    given |= {one.step.ok: Failed(1) for one in stages if isinstance(one.step, Command) and _fails_on_none(one)}
    harm = harm_of(tally.number, 1, 0, given)
    if tally.method == "pieces":
        problem, repair = "an empty text splits into one piece", "use `splitlines()`"
    else:
        problem = "an empty value is still printed as one line"
        repair = """count with `printf %s "$x" | awk 'END { print NR }'`, which gives 0 for an empty value"""
    strict = harm is None or not _none_matters(flow, tally.number, text, harm) or producer_rules_out_none(flow, makers)
    return miscount(tally.number, f"{problem}, so an empty list counts as 1", repair, harm, strict=strict)


def _none_matters(flow: Flow, count: Value, text: Value, harm: Harm) -> bool:
    """The code tests for none, or the list may well be empty and its size is a result in its own right."""
    if _has_a_written_item(text):
        return False
    limits = thresholds(count)
    if 0 in limits:
        return True
    if not _is_list(text):
        return False
    made = downstream(count)
    if 1 in limits:
        # "Just one" is also how code skips a choice among things that are always there.
        asks_for_any = any(value.op is Op.COMPARE and value.name in ("<", ">=") for value in made)
        return asks_for_any or any(map(_fails_on_none, upstream(text, _only_reshapes)))
    told = (one for one in (harm, *harm.others) if one.kind != "verdict" and not _bounds_an_index(one))
    results = [one for one in told if not any(test in made for test, _ in guards_on(one.at))]
    if not results or _has_items_today(flow, text):
        return False
    names = " ".join((*count.names, *text.names, *(name for value in harm.path for name in value.names)))
    if any(map(is_read_by_a_program, results)) or label_words("often_none").intersection(words_in(names)):
        return True
    return not _is_declared(text) and not _announces_a_loop(count, text)


def _has_a_written_item(text: Value) -> bool:
    """It is an array to which the script adds an item that it spells out, outside any loop."""
    parts = upstream(text, lambda through: through.op in (Op.MAP, Op.MERGE, Op.ARITHMETIC, Op.LOOPED, Op.CARRIED))
    lists = (one for one in parts if one.op is Op.LIST and one.language == "shell")
    return any(any(map(known_text, one.inputs)) and not one.region.guards for one in lists)


def _bounds_an_index(harm: Harm) -> bool:
    steps = (harm.at, *(value.step for value in harm.path))
    return any(isinstance(step, Call) and step.name == "range" for step in steps)


def _is_declared(text: Value) -> bool:
    """It is all of a list in a JSON or YAML file, which somebody keeps because it has items."""
    listing = makers_of(text)[-1]
    if isinstance(command := listing.step, Command) and command.program == "yq":
        reads_a_file = len([word for word in command.argv[1:] if word[:1] != "-" and word not in ("e", "eval")]) > 1
        return reads_a_file and "select" not in command.span.source
    return bool(_files_listed_whole(listing))


def _files_listed_whole(listing: Value) -> list[Value]:
    """The files from which jq prints a list, if it leaves nothing out."""
    sources = list(upstream(listing, lambda through: through.op is not Op.FILE)) if listing.name == "jq" else []
    return [] if any(one.op is Op.FILTER for one in sources) else [one for one in sources if one.op is Op.FILE]


def _announces_a_loop(count: Value, text: Value) -> bool:
    """The size is only a line of progress, ahead of the work on each item. A search is expected to find none."""
    if any(map(_fails_on_none, upstream(text, _only_reshapes))):
        return False
    return any(use.role is Role.SWEEP and use.step.order > count.order for use in uses(text, _keeps_items))


def _keeps_items(used: Value, made: Value) -> bool:
    return as_data(used, made) and made.op not in (Op.COUNT, Op.FILTER, Op.ARITHMETIC)


def never_empty(flow: Flow) -> Iterator[Fault]:
    """`if not output.split("\\n")`."""
    for pieces in flow.values[Op.MAP] if flow.fragment.language == "python" or flow.calls else ():
        if pieces.name != "split" or not splits_lines(pieces):
            continue
        tests = [pieces, *(user for user in pieces.users if isinstance(user, Value) and user.op is Op.NOT)]
        branches = (user for test in tests for user in test.users if isinstance(user, Branch))
        branch = next((one for one in branches if not isinstance(one, Loop)), None)
        if branch is not None and _is_list(pieces.inputs[0]) and not is_tested(pieces, makers_of(pieces.inputs[0])):
            test = branch.arms[0].guards[0].test
            yield Fault(
                Mark(pieces.span, "never empty"),
                "an empty text splits into one piece, so the test for an empty list can never hold",
                "use `splitlines()`",
                () if test is pieces else (Mark(test.span, "tested here"),),
            )


def _fails_on_none(value: Value) -> bool:
    command = value.step
    if not isinstance(command, Command):
        return False
    return (
        command.facts.like == "grep" or command.program == "pgrep" or (command.program == "ls" and bool(value.inputs))
    )


def _only_reshapes(value: Value) -> bool:
    return value.op in (Op.MAP, Op.STREAM, Op.MERGE, Op.CUT, Op.FIELD)


def _is_list(text: Value) -> bool:
    """It is what some command found, which may be nothing, or is named like that."""
    for value in upstream(text, _only_reshapes):
        command = value.step if isinstance(value.step, Command) else None
        if _is_excerpt(value):
            continue
        if value.op in (Op.FILTER, Op.LOOPED, Op.ARITHMETIC) or (value.op is Op.ITEM and value.language == "jq"):
            return True
        if value.op is Op.OUTPUT and command and (command.facts.kind == "query" or _fails_on_none(value)):
            return True
        names = (*value.names, value.name) if value.op in (Op.UNKNOWN, Op.OUTPUT, Op.MAP) else ()
        if any(label_words("lists").intersection(words_in(name)[-1:]) for name in names):
            return True
    return False


def _is_excerpt(value: Value) -> bool:
    """`sed -n "$first,${last}p" file` takes lines by their place, so it is no search that may find nothing."""
    if value.op is not Op.FILTER or value.name != "sed" or value.inputs[0].op is not Op.FILE:
        return False
    script = "".join(known_text(part) or "1" for given in value.inputs[1:] for part in parts_of(given))
    return re.fullmatch(r"\d+,(?:\d+|\$)p", script) is not None


def _has_items_today(flow: Flow, text: Value) -> bool:
    """It is `find` or `ls` over files that the project has, or all of a list in one of its JSON files."""
    listing = makers_of(text)[-1]
    if listing.op is Op.MAP and listing.name == "jq":
        return any(read_by(flow, file).paths for file in _files_listed_whole(listing))
    command = listing.step
    if not isinstance(command, Command) or command.program not in ("find", "ls"):
        return False
    if command.program == "find" and any(word[:1] == "-" and word not in _BY_NAME for word in command.argv):
        return False
    return bool(Coverage(flow.project, listed_by(flow, command) or ()).paths)
