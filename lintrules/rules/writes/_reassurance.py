"""Decides whether a remark vouches for an unguarded write, and how sure that is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from lintrules.flow.writes.approach import after, approach_to
from lintrules.flow.writes.backups import backs_up
from lintrules.flow.writes.claims import Claim, claims_in
from lintrules.flow.writes.guards import Guards
from lintrules.flow.writes.places import is_called, is_own
from lintrules.flow.writes.remarks import Remark, Tie, Tied, remarks_with
from lintrules.flow.writes.target import Target
from lintrules.frontends.trace import trace
from lintrules.frontends.writes import Write, parts_written, writes_in
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Scope
from lintrules.ir.values import is_published
from lintrules.knowledge.phrases import is_test_file
from lintrules.knowledge.vouching import ClaimKind, wording
from lintrules.knowledge.writes import OF_FILES, suggests
from lintrules.text import Span

Strength = Literal["default", "strict", "silent"]

_REACH: Mapping[ClaimKind, Tie] = {
    "dismissal": Tie.BODY,
    "licence": Tie.BODY,
    "spent": Tie.BODY,
    "unshared": Tie.BLOCK,
    "alone": Tie.FILE,
    "repeatable": Tie.FILE,
}
_MAX_WRITES = 12
"""Weighed for one claim."""
_ESSAY = 70
_MAX_DISTANCE = 40
"""A remark of more words, or more lines above a write, is about many things besides it."""


class Reassurance(NamedTuple):
    """`races` is set where the danger is another writer at the same moment."""

    comment: Span
    claim: Claim
    write: Write
    span: Span
    races: bool
    strict: bool


def reassurances_in(flow: Flow, has_cue: Callable[[str], bool]) -> Iterator[Reassurance]:
    """At most one for each remark and for each write. `has_cue` is a quick test that every claim passes."""
    if is_test_file(flow.project.relative(flow.fragment.text.file)) or not (writes := writes_in(flow)):
        return
    writes = _as_called(writes)
    reported = set()
    for remark in remarks_with(flow, has_cue, claims_in):
        found = _surest(flow, remark, writes)
        if found is not None and found.span not in reported:
            reported.add(found.span)
            yield found


def _as_called(writes: Sequence[Write]) -> list[Write]:
    """A private function's callers are all in sight, so its writes are judged with the guards that they hold."""
    functions = [write.effect.region.nearest(Scope.FUNCTION) for write in writes]
    called = {one.name for one in functions if one is not None and one.called and one.name.startswith("_")}
    pairs = zip(writes, functions, strict=True)
    return [write for write, function in pairs if function is None or function.called or function.name not in called]


def _surest(flow: Flow, remark: Remark, writes: Sequence[Write]) -> Reassurance | None:
    claims = claims_in(remark.text)
    tied = remark.tied(writes)
    found = (one for claim in claims for one in _unanswered(flow, remark, claim, _spoken_of(claim, tied)))
    return min(found, key=lambda one: one.strict, default=None)


def _spoken_of(claim: Claim, tied: Sequence[Tied]) -> list[Tied]:
    """The nearest writes that fit its words. A claim about concurrency or a rerun covers all that follows."""
    near = (one for one in tied if one.tie <= _REACH[claim.kind])
    fitting = [one for one in near if not claim.losses or one.write.loss in claim.losses]
    if claim.kind == "dismissal" and len({one.span for one in fitting}) > 1:
        fitting = [one for one in fitting if one.tie is Tie.BESIDE]
    if claim.kind == "spent":
        fitting = [one for one in fitting[:_MAX_WRITES] if not _saves_another(one.write, fitting)]
    if claim.kind == "alone" or (fitting and fitting[0].tie is Tie.FILE):
        return fitting[:_MAX_WRITES]
    return [one for one in fitting if one.tie is fitting[0].tie][:_MAX_WRITES]


def _saves_another(write: Write, tied: Sequence[Tied]) -> bool:
    """It is the copy that makes "already backed up" true of a later write."""
    later = (one.write for one in tied if one.write.effect.order > write.effect.order)
    return bool(write.sources) and any(backs_up(write.effect, Target(one)) for one in later)


def _unanswered(flow: Flow, remark: Remark, claim: Claim, tied: Sequence[Tied]) -> Iterator[Reassurance]:
    for one in tied:
        write = one.write
        approach = approach_to(write.effect)
        guards = Guards(write, approach)
        races = claim.kind == "alone"
        if guards.hold(against_writers=races):
            continue
        strengths = {
            _by_target(flow, claim, write),
            _by_tie(remark, claim, one, guards),
            _by_wording(remark, claim, one, guards),
            _by_length(remark, claim, one),
        }
        if claim.kind == "repeatable":
            strengths.add(_of_a_rerun(remark, one, guards))
        if "silent" in strengths:
            continue
        if flow.fragment.job:
            guards = Guards(write, after(_earlier_steps(flow), approach))
            if guards.hold(against_writers=races):
                continue
        is_update = guards.target_is_read and claim.kind in ("unshared", "dismissal")
        yield Reassurance(remark.span, claim, write, one.span, races or is_update, "strict" in strengths)


def _earlier_steps(flow: Flow) -> Iterator[Flow]:
    for fragment in takewhile(lambda fragment: fragment is not flow.fragment, flow.fragment.job):
        yield trace(fragment, flow.project, flow.knowledge, None)


def _by_target(flow: Flow, claim: Claim, write: Write) -> Strength:
    if claim.kind == "alone" and suggests("one_at_a_time", flow.fragment.text.file.content) and flow.fragment.job:
        return "silent"
    if write.loss not in OF_FILES:
        # `save` may be given a file, as an image's is.
        stores = write.targets[: 2 if write.title == "save" else 1] if write.loss in ("record", "drop") else ()
        return "silent" if any(map(is_own, stores)) else "default"
    targets = [target for target in write.targets if not is_own(target) and not is_published(target)]
    if write.targets and not targets:
        return "silent"
    builds = (command for command in flow.commands if command.facts.kind == "build")
    if any(build.order > write.effect.order and Target(write).is_among(build.arguments[1:]) for build in builds):
        return "silent"
    if flow.fragment.host == "docker" or (targets and all(is_called("output", target) for target in targets)):
        return "strict"
    return "default"


def _by_tie(remark: Remark, claim: Claim, tied: Tied, guards: Guards) -> Strength:
    if claim.vague:
        return "strict" if tied.tie is Tie.BESIDE else "silent"
    if claim.kind == "alone" and tied.tie is Tie.BESIDE and _is_one_step(tied.write, guards):
        return "strict"
    if tied.tie is Tie.BESIDE or claim.kind == "repeatable":
        return "default"
    if claim.kind == "dismissal":
        return "strict" if tied.tie is Tie.BODY or tied.span != tied.write.effect.span else "silent"
    if tied.tie >= Tie.BLOCK and not guards.target_is_read:
        return "silent"
    is_loose = claim.kind == "spent" and tied.tie is Tie.BODY and not remark.is_just_above(tied.span)
    return "strict" if tied.tie is Tie.FILE or is_loose else "default"


def _is_one_step(write: Write, guards: Guards) -> bool:
    """To unlink a file is atomic, so a lock adds nothing unless something was read or tested first."""
    step = write.effect
    is_unlink = (
        isinstance(step, Command)
        and step.program in ("rm", "unlink")
        and not step.options.has("-r", "-R", "--recursive")
    )
    return is_unlink and not guards.target_is_read and not guards.anything_is_tested


def _by_length(remark: Remark, claim: Claim, tied: Tied) -> Strength:
    is_essay = len(remark.text.split()) > _ESSAY
    is_far = tied.span.line - remark.span.line > _MAX_DISTANCE
    if claim.kind == "repeatable":
        return "strict" if is_essay and is_far else "default"
    if is_essay:
        return "strict" if tied.tie is Tie.BESIDE else "silent"
    return "strict" if is_far else "default"


def _by_wording(remark: Remark, claim: Claim, tied: Tied, guards: Guards) -> Strength:
    is_a_step_away = claim.kind == "licence" and tied.tie is Tie.PARAGRAPH and not guards.target_is_read
    if is_a_step_away and remark.is_about_a_variable(tied.span):
        return "silent"
    if wording("checked").search(remark.text):
        return "silent" if guards.anything_is_tested else "strict"
    if wording("remade").search(claim.sentence) and claim.kind != "alone" and tied.write.loss not in ("push", "branch"):
        return "strict" if claim.kind == "unshared" else "silent"
    return "default"


def _of_a_rerun(remark: Remark, tied: Tied, guards: Guards) -> Strength:
    """To write the same thing twice is idempotent. The harm is to whatever was changed between the two runs."""
    write = tied.write
    function = write.effect.region.nearest(Scope.FUNCTION)
    purpose = f"{remark.text} {function.name if function else ''}"
    if write.loss in ("edit", "push", "mirror", "branch") or guards.target_is_read:
        return "silent"
    if write.loss in ("delete", "drop", "discard"):
        is_data = write.loss != "delete" or "-r" in tied.span.source or write.title == "shutil.rmtree"
        if suggests("undoing", purpose) or not is_data:
            return "silent"
        is_total = write.title.startswith(("DROP", "TRUNCATE")) or (write.loss == "discard" and tied.tie < Tie.FILE)
        return "default" if is_total else "strict"
    if write.loss == "overwrite" and write.title != "ln" and _puts_back_a_start(write):
        return "default"
    may_be_edited = any(is_called("edited_by_people", target) for target in write.targets)
    return "strict" if (tied.tie <= Tie.BODY or may_be_edited) and write.title != "ln" else "silent"


def _puts_back_a_start(write: Write) -> bool:
    """A file that people edit, in their home folder or replaced from an example."""
    if not write.targets:
        return suggests("edited_by_people", write.title)
    if not any(is_called("edited_by_people", target) for target in write.targets):
        return False
    given = [*write.sources, *(part.value for part in parts_written(write) if part.value is not None)]
    return any(is_called("starting_point", value) for value in given) or is_called("personal", write.targets[0])
