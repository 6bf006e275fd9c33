"""Whether a source must also answer somewhere else in the run, so that it would have to fail just this once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from math import inf

from lintrules.analysis.evidence import Handler, Handling
from lintrules.analysis.refusal import refusal_without
from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow, Job, Op, Placed, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import alternatives, parts_of, path_key, plain, upstream
from lintrules.knowledge.measurements import mentions
from lintrules.knowledge.phrases import is_event_revision

_MAX_KEPT = 500
"""A failure in a long CI job affects every later step, and to keep each such supposition would fill the memory."""
_NO_REVISION = re.compile(r"HEAD|@|\.|:(?!/).*|\.\.?/.*|[^:]*[/*]|\*.*|[^:]*[^.:]\.[a-z]{2,5}")
"""The current commit, an entry of the index, or a path: it has an extension, or no branch can be so named."""


def is_dominated(flow: Flow, source: Placed) -> bool:
    if not isinstance(source, Command):
        return False
    earlier = [one for one in _runs_of_programs(flow)[source.program, source.context.job] if one.order < source.order]
    line = _question(source)
    # After a pause it is asked anew, because the answer may have changed.
    since = max((one.order for one in _pauses(flow) if one.order < source.order), default=0)
    recent = (one for one in earlier if one.order > since and one.node is not source.node)
    if any(_question(one) == line and dominates(one, source) for one in recent):
        return True
    return source.facts.revisions and _has_its_revisions(source, earlier)


def asked_again(flow: Flow, source: Placed, failure: Supposition) -> Iterator[Handler]:
    """The same question is sure to be put once more, and a lasting failure stops the run there."""
    if not isinstance(source, Command):
        return
    until = min((one.order for one in _pauses(flow) if one.order > source.order), default=inf)
    runs, question = _runs_of_programs(flow)[source.program, source.context.job], _question(source)
    for again in (one for one in runs if source.order < one.order < until and _question(one) == question):
        if failure.runs(again.region) and failure.reaches(again) and refusal_without(again.ok):
            yield Handler(Handling.MAY_STOP, again)
            return


@once_per_flow
def _runs_of_programs(flow: Flow) -> defaultdict[tuple[str, Job | None], list[Command]]:
    runs = defaultdict(list)
    for command in flow.commands:
        runs[command.program, command.context.job].append(command)
    return runs


@once_per_flow
def _pauses(flow: Flow) -> list[Command]:
    return [command for command in flow.commands if command.facts.kind == "pause"]


def dominates(earlier: Command, later: Placed) -> bool:
    """`later` is reached only if `earlier` has run and succeeded."""
    around = set(later.region.outward())
    ways = (region for region in earlier.region.outward() if region not in around)
    if any(region.guards and Supposition({}).runs(region, region.region) is not True for region in ways):
        return False
    answers, key = earlier.context.answers, (dominates, earlier)
    failed = answers.get(key) or Supposition({earlier.ok: Failed(1), earlier.reply: ""})
    if len(failed.affected) <= _MAX_KEPT:  # Each repeat of a command asks about all the earlier ones.
        answers[key] = failed
    return not failed.reaches(later)


def names_a_revision(query: Command) -> bool:
    operands = (one for one in query.options.before_dashes if not mentions("paths", *plain(one.value).names))
    return any(not _NO_REVISION.fullmatch(operand.text) for operand in operands)


def _question(command: Command) -> list[Hashable]:
    """What is asked, less the options, which mostly shape the answer."""
    return [command.facts.subcommand, *(path_key(operand.value) for operand in command.options.operands)]


def _has_its_revisions(query: Command, earlier: list[Command]) -> bool:
    needed = {key for key, value in _revisions(query) if not _is_own_answer(value, query)}
    job = query.context.job
    if job is not None and job.has_full_history:
        needed = {key for key, value in _revisions(query) if key in needed and not _is_in_a_full_checkout(value)}
    if not needed:
        return True
    for command in earlier:
        if command.facts.revisions or command.facts.finds_revisions:
            found = needed.intersection(key for key, _ in _revisions(command))
            if found and dominates(command, query):
                needed -= found
    # Two commits of a shallow clone can both be there and lack the ancestor that `a...b` needs.
    return not needed and not any("..." in word for word in query.argv)


def _revisions(command: Command) -> Iterator[tuple[Hashable, Value]]:
    """The last word of each written name, since a fetch of `main` brings `origin/main`, and the values put in."""
    for operand in command.options.before_dashes:
        for part in parts_of(operand.value):
            if part.op is not Op.CONSTANT:
                yield path_key(part), part
                continue
            for name in re.split(r"\.\.\.?", str(part.constant).partition(":")[0].removesuffix("^{commit}")):
                if name and not _NO_REVISION.fullmatch(name):
                    yield name.rpartition("/")[2], part


def _is_in_a_full_checkout(revision: Value) -> bool:
    """It has every branch and tag, and the event's commits, but not those that a forced push has dropped."""
    names = (one.name for one in upstream(revision) if one.op is Op.UNKNOWN)
    return all(map(is_event_revision, names))


def _is_own_answer(revision: Value, query: Command) -> bool:
    """The same program named it, so it is there."""

    def comes_from_it(choice: Value) -> bool:
        makers = [
            one.step for one in upstream(plain(choice), lambda one: one.op is not Op.OUTPUT) if one.op is Op.OUTPUT
        ]
        return bool(makers) and all(isinstance(one, Command) and one.program == query.program for one in makers)

    return all(map(comes_from_it, alternatives(revision)))
