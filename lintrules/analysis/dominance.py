"""Whether a source must also answer somewhere else in the run, so that it would have to fail just this once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice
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

_MAX_ALIKE = 12
_MAX_KEPT = 500
"""A failure in a long CI job affects every later step, and to keep each such supposition would fill the memory."""
_NO_REVISION = re.compile(r"HEAD|@|\.|:(?!/).*|\.\.?/.*|[^:]*[/*]|\*.*|[^:]*[^.:]\.[a-z]{2,5}")
"""The current commit, an entry of the index, or a path: it has an extension, or no branch can be so named."""


def is_dominated(flow: Flow, source: Placed, *, by_any_request: bool) -> bool:
    """The same question has been answered. With `by_any_request`, another that is put to its source will do."""
    if not isinstance(source, Command):
        return False
    earlier = [one for one in _runs_like(flow, source) if one.order < source.order]
    # After a pause it is asked anew, because the answer may have changed.
    since = max((one.order for one in _pauses(flow) if one.order < source.order), default=0)
    recent = (one for one in reversed(earlier) if one.order > since and one.node is not source.node)
    alike = (one for one in recent if _fail_together(one, source, by_any_request))
    if any(dominates(one, source) for one in islice(alike, _MAX_ALIKE)):
        return True
    return source.facts.revisions and names_a_revision(source) and _has_its_revisions(source, earlier)


def asked_again(flow: Flow, source: Placed, failure: Supposition, *, by_any_request: bool) -> Iterator[Handler]:
    """The source is sure to be asked once more, and a lasting failure stops the run there."""
    if not isinstance(source, Command):
        return
    until = min((one.order for one in _pauses(flow) if one.order > source.order), default=inf)
    later = (one for one in _runs_like(flow, source) if source.order < one.order < until)
    for again in islice((one for one in later if _fail_together(one, source, by_any_request)), _MAX_ALIKE):
        if failure.runs(again.region) and failure.reaches(again) and refusal_without(again.ok):
            yield Handler(Handling.MAY_STOP, again)
            return


def _fail_together(other: Command, source: Command, by_any_request: bool) -> bool:
    if other.program == source.program and _question(other) == _question(source):
        return True
    if by_any_request and other.program == source.program and _asks_only_its_program(source):
        return True
    return by_any_request and (service := _service(source)) is not None and _service(other) == service


def _asks_only_its_program(query: Command) -> bool:
    """It names nothing that may be absent, so what breaks it breaks the program's other subcommands too."""
    facts = query.facts
    return (
        bool(facts.subcommand)
        and facts.kind == "query"
        and (not names_a_revision(query) if facts.revisions else facts.steady)
    )


def _service(command: Command) -> Hashable:
    """What answers every request or none: a cluster, a database, a script. None for an API, which may refuse one."""
    facts, operands = command.facts, command.options.operands
    if facts.service:
        return facts.service, *(path_key(one.value) for one in command.options.all(*facts.service_flags.split()))
    if facts.interpreter:
        return path_key(operands[0].value) if operands and not command.options.has("-c", "-e", "-m") else None
    return path_key(command.arguments[0]) if "/" in command.argv[0] and facts.kind in ("script", "unknown") else None


def _runs_like(flow: Flow, command: Command) -> list[Command]:
    return _runs_of_programs(flow)[_family(command), command.context.job]


def _family(command: Command) -> str:
    return command.program if command.facts.service in ("", "own") else command.facts.service


@once_per_flow
def _runs_of_programs(flow: Flow) -> defaultdict[tuple[str, Job | None], list[Command]]:
    runs = defaultdict(list)
    for command in flow.commands:
        runs[_family(command), command.context.job].append(command)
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
            if command.facts.fetches and len(command.options.operands) < 2:  # With no refspec, every branch comes.
                found |= {key for key, value in _revisions(query) if key in needed and _is_a_branch(value)}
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


def _is_a_branch(revision: Value) -> bool:
    behind = [one for one in upstream(revision) if one.op is Op.UNKNOWN]
    return all(mentions("branches", one.name, *one.names) for one in behind)


def _is_own_answer(revision: Value, query: Command) -> bool:
    """The same program named it, so it is there."""

    def comes_from_it(choice: Value) -> bool:
        makers = [
            one.step for one in upstream(plain(choice), lambda one: one.op is not Op.OUTPUT) if one.op is Op.OUTPUT
        ]
        return bool(makers) and all(isinstance(one, Command) and one.program == query.program for one in makers)

    # An empty stand-in names no revision.
    choices = [one for one in alternatives(revision) if plain(one).constant != ""]
    return bool(choices) and all(map(comes_from_it, choices))
