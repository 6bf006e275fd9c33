"""Writes that a comment vouches for and nothing guards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lintrules.analysis.evidence import Likelihood
from lintrules.frontends.writes import Write, parts_written, writes_in
from lintrules.ir.graph import Call, Flow, Op, Scope
from lintrules.ir.steps import line_of
from lintrules.ir.values import is_published, upstream
from lintrules.knowledge.vouching import wording
from lintrules.knowledge.writes import OF_FILES, REMOVALS, suggests
from lintrules.sources.writes.claims import Assurance
from lintrules.sources.writes.guards import Guards
from lintrules.sources.writes.picks import keeps_only_picks
from lintrules.sources.writes.places import is_called, is_own, texts_of
from lintrules.sources.writes.remarks import Remark, Tie, Tied, remarks_in, writes_under
from lintrules.text import Span
from lintrules.tuples import NamedTuple

_PARAGRAPH = 10
"""Lines."""
_SHORT_REMARK = 30
"""Words. A longer comment explains several things, so its place does not show which write a claim is about."""
_MAX_WRITES = 12
"""Weighed for one claim."""
_WRITTEN_OUT = (Op.CONSTANT, Op.TEXT, Op.RECORD, Op.LIST, Op.MAP)
_OF_EDITS = ("repeatable", "kept")
"""Claims that what people have changed survives."""


class Reassurance(NamedTuple):
    """`races` is set where the danger is another writer at the same moment. `assumes` is as for a Hazard."""

    comment: Span
    claim: Assurance
    write: Write
    span: Span
    races: bool
    keeps_some: bool
    """The target is read, and only some of its entries are written back."""
    likelihood: Likelihood
    assumes: str


def reassurances_in(flow: Flow) -> Iterator[Reassurance]:
    remarks = list(remarks_in(flow)) if writes_in(flow) else []
    writes = _as_called([write for write in writes_in(flow) if not _is_expendable(write)]) if remarks else []
    for remark in remarks if writes else ():
        tied = sorted(writes_under(flow, remark, writes), key=lambda one: one.tie)
        for claim in remark.claims:
            yield from filter(None, (_unguarded(flow, remark, claim, one) for one in _spoken_of(claim, tied)))


def unread_helpers(flow: Flow) -> Iterator[Call]:
    """A call of another module's code near each comment that vouches. The write or its guard may be there."""
    regions = set(flow.unfollowed)
    calls = [one for one in flow.calls if one.region in regions and not one.understood and flow.owns(one)]
    for remark in remarks_in(flow) if calls else ():
        kinds = {claim.kind for claim in remark.claims}
        place = remark.statement or (remark.extent if "kept" in kinds else None)
        if place is not None and kinds != {"repeatable"}:
            yield from [one for one in calls if abs(one.span.line - place.line) < _PARAGRAPH][:1]


def _is_expendable(write: Write) -> bool:
    if write.loss in OF_FILES:
        return bool(write.targets) and all(is_own(target) or is_published(target) for target in write.targets)
    # `save` may be given a file, as an image's is.
    return write.loss in ("record", "drop") and any(map(is_own, write.targets[: 2 if write.title == "save" else 1]))


def _as_called(writes: Sequence[Write]) -> list[Write]:
    """A private function's callers are all in sight, so its writes are judged with the guards that they hold."""
    functions = [write.effect.region.nearest(Scope.FUNCTION) for write in writes]
    called = {one.name for one in functions if one is not None and one.called and one.name.startswith("_")}
    pairs = zip(writes, functions, strict=True)
    return [write for write, function in pairs if function is None or function.called or function.name not in called]


def _spoken_of(claim: Assurance, tied: Sequence[Tied]) -> list[Tied]:
    """The nearest writes that fit its words. A bare "this is fine" cannot pick one out of several."""
    fitting = [one for one in tied if not claim.losses or one.write.loss in claim.losses]
    if claim.kind == "spent":  # A copy further down may be what makes "already backed up" true.
        fitting = [one for one in fitting if one.tie is not Tie.BODY or not one.write.sources]
    nearest = [one for one in fitting if one.tie is fitting[0].tie]
    is_unclear = claim.kind == "dismissal" and len({one.span for one in nearest}) > 1 and nearest[0].tie is Tie.BODY
    return [] if is_unclear or (claim.vague and nearest and nearest[0].tie) else nearest[:_MAX_WRITES]


def _unguarded(flow: Flow, remark: Remark, claim: Assurance, tied: Tied) -> Reassurance | None:
    write, is_of_writers = tied.write, claim.kind == "alone"
    is_of_file = tied.tie is Tie.BODY and remark.extent is not None and remark.extent.start == 0
    if is_of_file and claim.kind not in ("repeatable", "alone"):
        return None
    guards = Guards(write)
    if guards.hold(against_writers=is_of_writers) or (likelihood := _likelihood(flow, claim, tied, guards)) is None:
        return None
    is_update = guards.target_is_read and claim.kind in ("alone", "unshared", "dismissal")
    # Without a read of the target, only the comment's words show that the race is over this write.
    if is_of_writers and not is_update and (is_of_file or not wording("of_writers").search(claim.sentence)):
        return None
    assumes = ""
    names_the_write = is_update or bool(claim.losses)
    is_tied = tied.tie is Tie.STATEMENT or (tied.tie is Tie.TARGET and names_the_write) or claim.kind == "repeatable"
    if claim.vague or not is_tied:
        is_at_stake = names_the_write or any(is_called("edited_by_people", target) for target in write.targets)
        if not is_at_stake and len(remark.text.split()) > _SHORT_REMARK:
            return None
        assumes = "the comment speaks of this write"
    if wording("checked").search(remark.text):
        if guards.anything_is_tested:
            return None
        assumes = "the check that the comment mentions is not made elsewhere"
    if assumes and likelihood is Likelihood.LOCAL:
        return None
    keeps_some = claim.kind in _OF_EDITS and guards.target_is_read
    races = is_of_writers or is_update
    return Reassurance(remark.span, claim, write, tied.span, races, keeps_some, likelihood, assumes)


def _likelihood(flow: Flow, claim: Assurance, tied: Tied, guards: Guards) -> Likelihood | None:
    """That the target holds something that exists nowhere else. None if it cannot."""
    write = tied.write
    if (
        write.loss in REMOVALS
        and claim.kind in ("licence", "dismissal")
        and wording("no_target").search(claim.sentence)
    ):
        return None
    if claim.kind == "owned":
        return None if guards.target_is_read else _of_an_owner(claim, write)
    if wording("remade").search(claim.sentence) and claim.kind != "alone" and write.loss not in ("push", "branch"):
        return None
    if claim.kind in _OF_EDITS and guards.target_is_read:
        is_edited = any(is_called("edited_by_people", target) for target in write.targets)
        return _of_a_rerun(claim, tied) if is_edited and keeps_only_picks(flow, write) else None
    if claim.kind == "kept":  # Any other content may have been merged out of sight.
        return _of_a_rerun(claim, tied) if write.loss == "overwrite" and _is_fixed(write) else None
    if claim.kind == "repeatable":
        return None if guards.runs_once else _of_a_rerun(claim, tied)
    if claim.kind == "alone" and write.loss == "delete" and not guards.target_is_read:
        return Likelihood.LOCAL  # A lock protects an update. With nothing read first, there is none.
    is_output = write.loss in OF_FILES and write.targets and all(is_called("output", one) for one in write.targets)
    return Likelihood.LOCAL if is_output or write.effect.fragment.host == "docker" else Likelihood.PRESUMED


def _is_fixed(write: Write) -> bool:
    """The new content is a template, or is written out in the code."""
    contents = [one for part in parts_written(write) if part.value is not None for one in upstream(part.value)]
    is_written_out = all(one.op in _WRITTEN_OUT for one in contents) and any(one.constant for one in contents)
    return is_written_out or any(is_called("starting_point", one) for one in write.sources)


def _of_an_owner(claim: Assurance, write: Write) -> Likelihood | None:
    """A program may replace its own files. The harm is to those that people take for theirs, and are not told."""
    contents = (part.value for part in parts_written(write) if part.value is not None)
    if any(wording("notice").search(text) for content in contents for text in texts_of(content)):
        return None
    if any(is_called("edited_by_people", target) for target in write.targets):
        return Likelihood.PRESUMED
    is_output = any(is_called("output", target) for target in write.targets)
    return None if is_output or wording("remade").search(claim.sentence) else Likelihood.LOCAL


def _of_a_rerun(claim: Assurance, tied: Tied) -> Likelihood | None:
    """To write or delete the same thing twice is idempotent. The harm is to what people changed between the runs."""
    write = tied.write
    if write.loss in ("drop", "discard"):
        function = write.effect.region.nearest(Scope.FUNCTION)
        if suggests("undoing", f"{claim.sentence} {function.name if function else ''} {write.effect.fragment.label}"):
            return None
        return Likelihood.PRESUMED if write.title.startswith(("DROP", "TRUNCATE")) else Likelihood.LOCAL
    if write.loss != "overwrite" or suggests("link", line_of(write.effect)):
        return None
    if not write.targets:
        return Likelihood.PRESUMED if suggests("edited_by_people", write.title) else None
    if not any(is_called("edited_by_people", target) for target in write.targets):
        return Likelihood.LOCAL if tied.tie is Tie.STATEMENT else None
    given = [*write.sources, *(part.value for part in parts_written(write) if part.value is not None)]
    is_put_back = any(is_called("starting_point", one) for one in given) or is_called("personal", write.targets[0])
    return Likelihood.PRESUMED if is_put_back else Likelihood.LOCAL
