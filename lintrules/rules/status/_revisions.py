"""Whether a question to the checkout can fail unseen. It fails when it names a revision that is absent."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.flow.statuses import supposing_failure
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Value

_NO_REVISION = re.compile(r":(?!/).*|\.\.?/.*|[^:]*[/*]|\*.*")
"""An entry of the index, or a path that git would not accept as the name of a branch."""
_VERIFIERS = (("rev-parse",), ("cat-file",), ("merge-base",), ("fetch",))
_EVENT_COMMIT = re.compile(r"\$\{\{\s*github\.(?:sha|event\.pull_request\.(?:base|head)\.sha)\s*\}\}")
"""Not `github.event.before`, which a forced push leaves out of every branch."""
_FULL_CHECKOUT = re.compile(r"fetch-depth: *[\"']?0\b")


def has_its_revisions(flow: Flow, query: Command) -> bool:
    if not query.facts.revisions:
        return False
    return (
        _names_no_revision(query)
        or _is_verified(flow, query)
        or _asks_a_full_checkout(flow, query)
        or _fails_in_an_earlier_step(flow, query)
    )


def _names_no_revision(query: Command) -> bool:
    operands = [operand.text for operand in query.options.before_dashes]
    return bool(operands) and all(text == "HEAD" or _NO_REVISION.fullmatch(text) for text in operands)


def _is_verified(flow: Flow, query: Command) -> bool:
    """The query runs only after git has found each of its revisions."""
    needed = set(_revisions(query))
    if not needed:
        return False
    for earlier in flow.commands:
        if earlier.order < query.order and earlier.program == "git" and earlier.facts.subcommand in _VERIFIERS:
            found = needed.intersection(_found_by(earlier))
            if found and not supposing_failure(earlier).reaches(query):
                needed -= found
    # Two commits of a shallow clone can both be there and lack the ancestor that `a...b` needs.
    return not needed and not any("..." in word for word in query.argv)


def _found_by(command: Command) -> Iterator[Value | str]:
    """`git fetch origin main` brings `origin/main`."""
    if command.facts.subcommand != ("fetch",):
        yield from _revisions(command)
    elif command.options.operands:
        remote, *branches = (operand.text for operand in command.options.operands)
        yield from (f"{remote}/{branch}" for branch in branches)


def _asks_a_full_checkout(flow: Flow, query: Command) -> bool:
    """The job has fetched all history, and the query names only the commits that the event is about."""
    fragment = flow.fragment
    needed = list(_revisions(query))
    if fragment.host != "github" or not needed or not all(_is_event_commit(flow, one) for one in needed):
        return False
    job = fragment.text.file.content[: fragment.text.span().start].rpartition("steps:")[2]
    return _FULL_CHECKOUT.search(job) is not None


def _is_event_commit(flow: Flow, revision: Value | str) -> bool:
    if isinstance(revision, str) or revision.op is not Op.UNKNOWN:
        return False
    given = flow.fragment.variables.get(revision.name)
    return _EVENT_COMMIT.fullmatch((given.span() if given else revision.span).source.strip("\"'")) is not None


def _revisions(command: Command) -> Iterator[Value | str]:
    """The written names, and the values that stand for one."""
    for operand in command.options.before_dashes:
        for part in operand.value.inputs if operand.value.op is Op.TEXT else (operand.value,):
            if part.op is not Op.CONSTANT:
                yield part
            else:
                names = str(part.constant).partition(":")[0].removesuffix("^{commit}").split("..")
                yield from (name for name in names if name not in ("", "HEAD"))


def _fails_in_an_earlier_step(flow: Flow, query: Command) -> bool:
    """The step before stops on the same question to the checkout. A service, asked twice, can fail just once."""
    job = flow.fragment.job
    if query.launcher is not None or flow.fragment not in job[1:]:
        return False
    written = flow.fragment.text.content[query.node.start : query.node.end]
    before = job[job.index(flow.fragment) - 1]
    if before.advisory or not before.shell.errexit:
        return False
    earlier = before.text.content
    assigned = re.search(rf"^\w+=\"?\$\({re.escape(written)}\)\"?$", earlier, re.MULTILINE)
    return assigned is not None and "$" not in written and "set +e" not in earlier
