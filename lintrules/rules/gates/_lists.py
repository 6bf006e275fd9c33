"""vacuous-pass: a check of every file in a list that is empty."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from lintrules.analysis.effects import announces_success, complains
from lintrules.analysis.supposition import Supposition
from lintrules.flow.gates import sweeps
from lintrules.flow.gates.sweeps import Listing, Sweep
from lintrules.flow.gates.tree import Standing, described, fixed_part, standing_of
from lintrules.flow.gates.verdicts import (
    Gate,
    announcement_after,
    announcement_in,
    function_name,
    is_in_test,
    message_of,
    objection,
    shown,
    site_of,
)
from lintrules.ir.graph import Act, Call, Effect, Flow, Loop, Op, Step, Value
from lintrules.ir.values import parts_of, text_of
from lintrules.knowledge.gates import word_of
from lintrules.knowledge.phrases import words_in
from lintrules.rules.gates._marks import gate_marks, result_of
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files.coverage import Reach

_OPENING = 4
"""How many words into a message its "all" or "no" may stand."""


class Miss(NamedTuple):
    """A sweep that passes with no files. `skip` passes over a missing folder; `is_declared` if the count is tested."""

    listing: Listing
    reaches: list[Reach]
    standing: Standing
    said: Effect | None
    skip: Value | None
    is_declared: bool

    @property
    def claim(self) -> str:
        return "" if self.said is None else message_of(self.said)


def faults(flow: Flow) -> Iterator[Fault]:
    for sweep, listings in sweeps.sweeps_in(flow).items():
        givens = [sweeps.when_empty(flow, listing, sweep) for listing in listings]
        if None not in givens and not sweeps.sets_flag(flow, sweep):
            emptied = Supposition({value: known for given in filter(None, givens) for value, known in given.items()})
            miss = _miss(flow, sweep, listings, emptied)
            if miss is not None and (strict := _is_strict(flow, miss)) is not None:
                fault = _fault(flow, miss, strict)
                is_mild = _leaves_a_hint(sweep, miss.listing) or _only_warns(flow, sweep)
                yield fault._replace(strict=True) if is_mild else fault


def _leaves_a_hint(sweep: Sweep, listing: Listing) -> bool:
    """`ls` complains of a missing path, and pytest shows a test with no cases as skipped."""
    return isinstance(sweep, Call) or (listing.command is not None and listing.command.program == "ls")


def _only_warns(flow: Flow, sweep: Sweep) -> bool:
    """No file could have failed the run, so nothing is let through for want of files."""
    return isinstance(sweep, Loop) and any(map(complains, sweep.arms[0].effects())) and not sweeps.is_check(flow, sweep)


def _miss(flow: Flow, sweep: Sweep, listings: list[Listing], emptied: Supposition) -> Miss | None:
    skips = [test for test in emptied.given if test.op is Op.EXISTS]
    is_declared = any(map(sweeps.is_counted, listings))
    found = objection(flow, emptied)
    # A warning counts only if it can be about the list itself.
    if (found is not None and (found.stops or skips or is_declared)) or (is_declared and not emptied.decisions):
        return None
    said = _announcement(sweep, emptied)
    vouches = said is not None and announces_success(said) and _is_universal(message_of(said))
    if isinstance(sweep, Loop) and not vouches and not sweeps.is_check(flow, sweep):
        return None
    reaches = [reach for one in listings for reach in sweeps.reaches_of(flow, one)]
    if said is None and word_of("optional", *(fixed_part(reach.glob) for reach in reaches)):
        return None
    skip = next((test for test in skips if sweeps.is_about_folder(test, listings[0])), None)
    return Miss(listings[0], reaches, standing_of(flow, reaches, listings[0].place), said, skip, is_declared)


def _is_strict(flow: Flow, miss: Miss) -> bool | None:
    """None if it is not worth a finding at all."""
    if miss.standing is Standing.ABSENT:
        # Code that provides for a missing folder, and says so or claims nothing of its files, means to do without.
        is_other_claim = miss.said is not None and not _is_universal(miss.claim)
        is_foreseen = miss.skip is not None and (is_other_claim or _is_explained(miss.skip))
        return is_foreseen or _is_for_any_folder(miss.listing) or _awaits_first_member(flow, miss)
    if miss.standing is Standing.UNSEEN:
        return miss.said is None or miss.is_declared
    if miss.is_declared:
        return None
    if miss.skip is not None and (miss.said or word_of("check", function_name(miss.skip))):
        return True
    if miss.said is None or _gives_count(miss.said) or miss.claim.endswith(":"):
        return None
    if miss.standing is Standing.PRESENT:
        return _is_universal(miss.claim) or None
    is_built = all(reach.known for reach in miss.reaches)
    return not (is_built and _is_universal(miss.claim)) or is_in_test(flow, miss.said)


def _awaits_first_member(flow: Flow, miss: Miss) -> bool:
    """Nothing is claimed but an absence, and the glob ranges over subfolders, of which there may be none yet."""
    starts = [(fixed_part(reach.glob), posixpath.dirname(reach.glob)) for reach in miss.reaches]
    is_modest = miss.said is None or "no" in words_in(miss.claim)[:_OPENING]
    return is_modest and all(
        start != "." and "*" in folder and "**" not in folder and flow.project.kind(start) == "folder"
        for start, folder in starts
    )


def _is_for_any_folder(listing: Listing) -> bool:
    """It starts from `${1:-.}`, so this project's tree need not be the one that it is run on."""
    paths = listing.value.inputs[:1] if listing.command is None else listing.command.arguments[1:2]
    starts = (part for path in paths for part in (path, *path.inputs[:1]) if part.op is Op.FALLBACK)
    return any(start.inputs[0].op is Op.UNKNOWN and text_of(start.inputs[1]) in (".", "./") for start in starts)


def _fault(flow: Flow, miss: Miss, strict: bool) -> Fault:
    gate, repair = Gate(None, miss.said), _repair(flow, miss.listing)
    is_absent = miss.standing is Standing.ABSENT
    origin = Mark(miss.listing.place.span, "matches nothing" if is_absent else "may match nothing")
    at, related = origin, gate_marks(flow, gate)
    if miss.skip is not None:
        at, related = Mark(miss.skip.span, "a missing folder counts as nothing wrong"), (origin, *related)
    elif strict and miss.said is not None and miss.standing is not Standing.UNSEEN:
        # With nothing against the path, the claim is what is at fault.
        at, related = Mark(site_of(flow, miss.said), "also said of no files"), (origin,)
    if is_absent:
        message = f"nothing in the project matches `{shown(described(miss.reaches))}`, so no file is checked and "
        return Fault(at, message + result_of(gate), f"correct the path, and {repair}", related, strict=strict)
    return Fault(at, f"if no file matches, none is checked and {result_of(gate)}", repair, related, strict=strict)


def _announcement(sweep: Sweep, emptied: Supposition) -> Effect | None:
    """What is said when nothing was found: a word of success, or a statement about every file."""
    said = announcement_after(sweep, emptied) if isinstance(sweep, Step) else None
    prints = (one.taken.body[-1] for one in emptied.decisions if one.taken.body and one.branch.order > sweep.order)
    sweeping = (
        one for one in prints if isinstance(one, Effect) and one.act is Act.PRINT and _is_universal(message_of(one))
    )
    return said or announcement_in(emptied) or next(sweeping, None)


def _is_explained(skip: Value) -> bool:
    """The code says that it passes over the missing folder."""
    taken = (one.taken for one in Supposition({skip: False}).decisions)
    return any(effect.act is Act.PRINT for arm in taken if arm.leaves for effect in arm.effects())


def _is_universal(message: str) -> bool:
    return not message.endswith(":") and word_of("universal", " ".join(message.split()[:_OPENING])) is not None


def _gives_count(said: Effect) -> bool:
    """A reader who is told "0 files" can see for themselves."""
    parts = () if said.value is None else parts_of(said.value)
    return any(part.op in (Op.COUNT, Op.LOOPED, Op.ARITHMETIC) for part in parts)


def _repair(flow: Flow, listing: Listing) -> str:
    if listing.value.language == "python" and is_in_test(flow, listing.place):
        return "gather the files in a list and `assert files`"
    if listing.value.language == "python" or (listing.command and listing.command.shell is None):
        return 'gather the files in a list and fail if it is empty: `if not files: sys.exit("no files to check")`'
    return 'count the files that are checked, and end with `[ "$checked" -gt 0 ] || exit 2`'
