"""Finds the choices of files that know one ending of several, such as `*.yml` without `*.yaml`."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from lintrules.analysis.effects import kind_of
from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Effect, Flow, Op, Placed, Value
from lintrules.ir.values import upstream
from lintrules.knowledge.spellings import Endings, ending_families
from lintrules.sources.files.coverage import Coverage, Reach
from lintrules.sources.files.paths import covered_by, listed_by, read_by
from lintrules.tuples import NamedTuple


class Choice(NamedTuple):
    """The code at `at` takes files that end in `taken`, and `user` reads or counts them.

    `missed` are the files that it would take if they ended so. It is None if the files cannot be seen.
    """

    at: Placed
    user: Value
    family: Endings
    taken: str
    other: str
    coverage: Coverage
    missed: list[str] | None

    @property
    def likelihood(self) -> Likelihood:
        return Likelihood.CERTAIN if self.missed and not self._may_be_meant else Likelihood.UNKNOWN

    @property
    def _may_be_meant(self) -> bool:
        """The endings often differ on purpose, or the files left out fill folders of their own, as a suite does."""
        if self.family.weak or self.family.read_in or not self.coverage.paths:
            return self.family.weak
        folders = Counter(map(posixpath.dirname, self.missed or ()))
        return min(folders.values()) > 1 and folders.keys().isdisjoint(map(posixpath.dirname, self.coverage.paths))

    @property
    def short(self) -> list[Value]:
        """The list of files, their text, and what a search of them finds."""
        behind = upstream(self.user)
        lists = [
            one for one in behind if one.op is Op.PATHS or (isinstance(one.step, Command) and _lists_files(one.step))
        ]
        texts = downstream(self.user, as_data) if self.user.op is Op.FILE else {}
        return [*lists, *(one for one in texts if one is self.user or one.name in ("grep", "regex"))]


def narrow_choices(flow: Flow) -> Iterator[Choice]:
    if not any(re.search(_any_ending(), context.fragment.text.content) for context in flow.contexts):
        return
    listings = list(_listings(flow))
    globbed = [reach for paths in flow.values[Op.PATHS] for reach in _own_glob(flow, paths)]
    everything = Coverage(flow.project, [*globbed, *(reach for _, reaches in listings for reach in reaches)])
    done: set[tuple[Placed, str]] = set()
    for user, reaches in listings:
        for reach in reaches:
            for family in ending_families():
                if reach.chosen is not None and flow.owns(reach.chosen) and (reach.chosen, family.name) not in done:
                    choice = _choice(flow, user, reach, reach.chosen, family, everything)
                    if choice is not None:
                        done.add((reach.chosen, family.name))
                        yield choice


def _lists_files(command: Command) -> bool:
    return command.facts.like == "find" or command.facts.lists_paths


def _own_glob(flow: Flow, paths: Value) -> list[Reach]:
    """What a glob with an ending takes, whatever the code then does with it."""
    return [reach for reach in covered_by(flow, paths, paths).reaches if re.search(r"\*[^/]*\.\w+$", reach.glob)]


def _any_ending() -> str:
    return "|".join(re.escape(ending) + r"\b" for family in ending_families() for ending in family.endings)


def _listings(flow: Flow) -> Iterator[tuple[Value, list[Reach]]]:
    """Each set of files that is read, counted or handed to a check."""
    for file in flow.values[Op.FILE]:
        if len(file.inputs) == 1:
            yield file, list(read_by(flow, file).reaches)
    for paths in flow.values[Op.PATHS]:
        if user := _counted_or_checked(flow, paths):
            yield user, list(covered_by(flow, user.inputs[0] if user.op is Op.COUNT else paths, user).reaches)
    for command in flow.commands:
        if _lists_files(command) and (user := _counted_or_checked(flow, command.reply)):
            counted = covered_by(flow, user.inputs[0], user).reaches if user.op is Op.COUNT else None
            yield user, list(counted or listed_by(flow, command) or ())


def _counted_or_checked(flow: Flow, listing: Value) -> Value | None:
    for value in downstream(listing, as_data):
        if value.op is Op.COUNT and value.name in ("len", "lines"):
            return value
        if any(isinstance(user, Effect) and kind_of(flow, user) == "check" for user in value.users):
            return value
    return None


def _choice(flow: Flow, user: Value, reach: Reach, at: Placed, family: Endings, everything: Coverage) -> Choice | None:
    coverage = Coverage(flow.project, [reach])
    taken = next((end for end in family.endings for name in coverage.names if "*" in name and name.endswith(end)), None)
    if taken is None:
        return None
    others = [ending for ending in family.endings if ending != taken]

    def missed_for(path: str) -> str | None:
        endings = (end for end in others if path.endswith(end) and reach.covers(path.removesuffix(end) + taken))
        return next((ending for ending in endings if not everything.covers(path)), None)

    missed = coverage.nearby(lambda path: bool(missed_for(path)), others)
    if missed and (ending := missed_for(missed[0])):
        return Choice(at, user, family, taken, ending, coverage, missed)
    is_known = any(name.endswith(ending) for name in everything.names for ending in others)
    are_both_read = family.read_in and re.search(family.read_in, reach.glob)
    if coverage.paths or is_known or not others or not are_both_read or f"*{taken}" not in coverage.names:
        return None
    return Choice(at, user, family, taken, others[0], coverage, None)
