"""Tells whether the checkout is known to hold the revisions that a git command names."""

from __future__ import annotations

import re
from itertools import islice

from lintrules.flow.statuses import supposing_failure
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Value
from lintrules.ir.values import known_text, text_of, upstream
from lintrules.knowledge.measurements import mentions
from lintrules.text import HOLE

_MAX_NAMED = 12
_IN_EVERY_CLONE = r"|HEAD[~^\d]*|origin/.+"
_FULL_DEPTH = r"""(?m)^[^#\n]*\bfetch-depth:\s*["']?0\b"""


def ends_of_range(revisions: str) -> list[str]:
    """Both sides of `a..b` or `a...b`, or the one revision."""
    return re.split(r"\.{2,3}", revisions)


def holds_revisions(flow: Flow, git: Command) -> bool:
    revisions = [operand.value for operand in git.options.before_dashes]
    if not git.facts.revisions or not revisions:
        return False
    if _has_full_history(flow, git):
        return all(map(_comes_with_history, revisions))
    return all(map(_is_fixed_range, revisions)) and _follows_fetch(flow, git)


def _has_full_history(flow: Flow, git: Command) -> bool:
    _, checkout, since = git.span.file.content[: git.span.start].rpartition("actions/checkout@")
    return flow.fragment.host == "github" and bool(checkout) and re.search(_FULL_DEPTH, since) is not None


def _comes_with_history(revision: Value) -> bool:
    """Even a full clone has only one local branch, and lacks the commit from before a forced push."""
    ends = [end for end in ends_of_range(text_of(revision)) if not re.fullmatch(_IN_EVERY_CLONE, end)]
    sources = islice(upstream(revision, lambda one: one.op is not Op.OUTPUT), _MAX_NAMED)
    written = [text for one in sources for text in (one.span.source, *one.names)]
    is_commit = mentions("commits", *written) and not mentions("lost_commits", *written)
    return all(end == HOLE and is_commit for end in ends)


def _is_fixed_range(revision: Value) -> bool:
    """A branch that is spelled out is the project's own. A fetch may not bring the merge base that `...` needs."""
    text = known_text(revision)
    return text is not None and all(re.fullmatch(_IN_EVERY_CLONE, end) and "~" not in end for end in text.split(".."))


def _follows_fetch(flow: Flow, git: Command) -> bool:
    """A fetch in a CI checkout of one branch need not bring any other."""
    if flow.fragment.role == "step":
        return False
    fetches = (one for one in flow.commands if one.title == "git fetch" and one.order < git.order)
    return any(one.region.holds(git) and not supposing_failure(one).reaches(git) for one in fetches)
