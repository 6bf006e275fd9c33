"""Recognises the scans in a flow: grep and its kin, awk and sed with one pattern, and Python's searches."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from functools import cached_property

from lintrules.analysis.hazard import Mark
from lintrules.analysis.statuses import tests_of
from lintrules.analysis.uses import Role, as_data, downstream, uses
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Flow, Guard, Op, Placed, Scope, Value
from lintrules.ir.remembering import once_per_flow
from lintrules.ir.values import plain, upstream
from lintrules.sources.conditions import guards_on, required
from lintrules.sources.files import greps
from lintrules.sources.files.paths import texts_of
from lintrules.sources.patterns.dialects import Dialect
from lintrules.sources.patterns.pattern import Pattern
from lintrules.sources.patterns.search import Search, Sieve, Unit
from lintrules.sources.patterns.tables import strings_of
from lintrules.sources.scans.origins import Origin
from lintrules.text import HOLE, Span

ADDRESS = r"/((?:[^/\\\n]|\\.)+)/"
"""A pattern in a script for sed or awk."""

_SEARCHING = ("matches", "in", "==")
_FROM_A_TABLE = (Op.ITEM, Op.PICK, Op.FIELD, Op.TEXT, Op.UNKNOWN)
_RE_FLAGS = {"I": "i", "IGNORECASE": "i", "M": "m", "MULTILINE": "m", "S": "s", "DOTALL": "s", "X": "x", "VERBOSE": "x"}


class Scan:
    """`result` is the matches, their number or the test for one; `text` is what is searched."""

    def __init__(self, flow: Flow, result: Value, text: Value, written: Value, search: Search) -> None:
        self.flow = flow
        self.result = result
        self.text = text
        self.written = written
        """The pattern, where the code spells it out."""
        self.pattern = search.pattern
        self._search = search

    @property
    def at(self) -> Placed:
        return self.result.step if isinstance(self.result.step, Command) else self.result

    @property
    def span(self) -> Span:
        """Where to report it: at the call, if a helper is handed the pattern."""
        written = plain(self.written).span
        calls = (region.span for region in self.at.region.outward() if region.scope is Scope.FUNCTION and region.called)
        return next(
            (call for call in calls if call.overlaps(written) and not call.overlaps(self.at.span)), self.at.span
        )

    @property
    def marks(self) -> list[Mark]:
        """The pattern, if it is written somewhere else."""
        written = plain(self.written).span
        return [] if written.overlaps(self.span) or "\n" in written.source else [Mark(written, "the pattern")]

    @cached_property
    def is_lookup(self) -> bool:
        """It looks for a name that is not known, and its pattern stands for all such searches."""
        return self.pattern.dialect == "python" and any(HOLE in text for text in strings_of(self.written))

    @property
    def assumes(self) -> str:
        if self.is_lookup:
            return "the name that it looks for is spelled that way"
        return "what is missed lies in the part of the text that is searched" * self.origin.partial

    @property
    def key(self) -> Hashable:
        """Equal for one search of the same files, as in a helper that is traced at each of its calls."""
        search = self.search
        sieves = tuple((*one.pattern.written, one.keeps) for one in search.sieves)
        return self.at.span, tuple(self.pattern.written), search.by_line, sieves, tuple(self.origin.coverage.paths)

    def is_own_code(self, span: Span) -> bool:
        """A scan may cover the file that it is written in, where its own pattern proves nothing."""
        return span.overlaps(self.at.fragment.text.span())

    @cached_property
    def origin(self) -> Origin:
        return Origin(self.flow, self.text)

    @cached_property
    def fellows(self) -> list[tuple[Value, Sieve]]:
        """Python's other tests of the same line that must go one way for this one to count."""
        if self.origin.line is None:
            return []
        junctions = [user for user in self.result.users if isinstance(user, Value) and user.op is Op.AND]
        guards = [*guards_on(self.result, self.origin.line.region), *(Guard(one, True) for one in junctions)]
        found = []
        for test, when in required(guards):
            if test is not self.result and test.op is Op.COMPARE and test.name in _SEARCHING:
                text, written = test.inputs[::-1] if test.name == "in" else test.inputs
                origin = Origin(self.flow, text)
                if origin.line is self.origin.line and (pattern := python_pattern(test, written)):
                    if any(one.op is Op.COMPARE for one in origin.chain):  # A group may start anywhere in the line.
                        pattern = Pattern(pattern.written, pattern.dialect, pattern.flags)
                    found.append((test, Sieve(pattern, when, origin.stripped)))
        return found

    @cached_property
    def search(self) -> Search:
        """The search together with what the code does before and after it."""
        search, origin = self._search, self.origin
        if self.result.language == "python" and not isinstance(self.result.step, Command):
            by_line = origin.line is not None
            unit: Unit = "matches" if self.result.op is not Op.COMPARE else "lines" if by_line else "files"
            sieves = tuple(sieve for _, sieve in self.fellows)
            return search._replace(by_line=by_line, unit=unit, sieves=sieves, strips=by_line and origin.stripped)
        # What follows `grep -A` picks among the lines around a match too.
        has_context = isinstance(self.at, Command) and self.at.options.has("-A", "-B", "-C")
        return search._replace(sieves=(*origin.sieves, *(() if has_context else sieves_after(self.result))))


@once_per_flow
def scans_in(flow: Flow) -> list[Scan]:
    """Kept for the next rule that asks about the same flow."""
    return [scan for scan in scans_and_lookups_in(flow) if not scan.is_lookup]


@once_per_flow
def scans_and_lookups_in(flow: Flow) -> list[Scan]:
    return [scan for scan in _scans(flow) if not _is_a_look(scan)]


def _is_a_look(scan: Scan) -> bool:
    """Whoever typed it reads the matches, and should not wait for a second count of the tree."""
    if not isinstance(scan.at, Command) or scan.at.fragment.role != "typed" or any(tests_of(scan.at.ok)):
        return False
    roles = {use.role for use in uses(scan.result, as_data)}
    return roles == {Role.PRINTED} and not any(one.op is Op.COUNT for one in downstream(scan.result))


def _scans(flow: Flow) -> Iterator[Scan]:
    for value in flow.values[Op.FILTER]:
        if isinstance(value.step, Command):
            yield from _command_scans(flow, value, value.step)
        elif value.name == "regex":
            yield from _python_scans(flow, value, *value.inputs[:2])
    for value in flow.values[Op.COUNT]:
        if value.language == "python" and value.name == "matches" and len(value.inputs) > 1:
            yield from _python_scans(flow, value, *value.inputs[:2])
    for value in flow.values[Op.COMPARE]:
        if value.language == "python" and value.name in _SEARCHING and value.detail != "glob":
            text, written = value.inputs[::-1] if value.name == "in" else value.inputs
            if value.name == "matches" or isinstance(written.constant, str) or written.op in _FROM_A_TABLE:
                yield from _python_scans(flow, value, text, written)


def sieves_after(result: Value) -> list[Sieve]:
    """The greps that the lines then go through, as long as they all go one way."""
    sieves: list[Sieve] = []
    while True:
        onward = [user for user in result.users if isinstance(user, Value) and user.op is not Op.PRESENT]
        if len(onward) != 1 or result is not onward[0].inputs[0]:
            return sieves
        result = onward[0]
        if result.name == "grep" and isinstance(result.step, Command) and (sieve := greps.sieve_of(result.step)):
            sieves.append(sieve)
        elif result.op is not Op.MAP or result.name not in ("captured", "line", "same", "sort"):
            return sieves


def python_pattern(result: Value, written: Value, *, any_name: bool = False) -> Pattern | None:
    """The pattern of a Python search, split, count or comparison. None if a part of it is not known.

    With `any_name`, such a part of a regular expression is taken to be a name.
    """
    call = result.step if isinstance(result.step, Call) else None
    texts = strings_of(written)
    if any_name and result.detail == "regex":
        texts = [text.replace(HOLE, r"\w+") if re.search(r"[a-z]{3}", text) else text for text in texts]
    if not texts or any(HOLE in text or not text for text in texts):
        return None
    if "regex" not in (result.name, result.detail):
        whole = result.name == "=="
        return Pattern(
            texts, "fixed", "", r"\A" * (whole or result.detail == "prefix"), "$" * (whole or result.detail == "suffix")
        )
    method = call.method if call else ""
    flags = "".join(sorted({flag for value in (result, *upstream(written)) for flag in _flags(value.step)}))
    return Pattern(texts, "python", flags, r"\A" * (method in ("match", "fullmatch")), r"\Z" * (method == "fullmatch"))


def _flags(call: object) -> Iterator[str]:
    given = [*call.arguments[1:], *call.keywords.values()] if isinstance(call, Call) else []
    for argument in given:
        for value in upstream(argument, lambda through: through.op is Op.ARITHMETIC):
            module, _, name = value.name.partition(".")
            if module in ("re", "regex") and name in _RE_FLAGS:
                yield _RE_FLAGS[name]


def _python_scans(flow: Flow, result: Value, text: Value, written: Value) -> Iterator[Scan]:
    is_text = text.op not in (Op.CONSTANT, Op.FIELD, Op.LIST, Op.RECORD)
    if is_text and (pattern := python_pattern(result, written, any_name=True)):
        scan = Scan(flow, result, text, written, Search(pattern))
        # Any string may be tested; only the text of a file, or each line of one, is scanned.
        if result.op is not Op.COMPARE or scan.origin.files or scan.origin.line:
            junctions = [user for user in result.users if isinstance(user, Value) and user.op is Op.AND]
            beside = {test for one in junctions for test in one.inputs if test.order < result.order}
            # In `a in line and b in line`, the second is a sieve of the first.
            if not (beside and any(test in beside for test, _ in scan.fellows)):
                yield scan


def _command_scans(flow: Flow, found: Value, command: Command) -> Iterator[Scan]:
    if found.name == "grep":
        arguments = greps.pattern_arguments(command)
        if found.detail == "inverted" or not arguments or _refines_another(found):
            return
        written = [text[argument.offset :] for argument in arguments for text in texts_of(argument.value)]
        if pattern := greps.pattern_of(command, written):
            yield Scan(flow, found, found.inputs[0], arguments[0].value, greps.search_of(command, pattern))
    elif found.name in ("awk", "sed") and len(found.inputs) > 1:
        script = texts_of(found.inputs[1])[0]
        rule = r"(?:\{[^{}]*\})?\s*(?:END.*)?" if found.name == "awk" else "p"
        single = re.fullmatch(rf"(?s)\s*(?:\$0\s*~\s*)?{ADDRESS}\s*{rule}\s*", script)
        if single and HOLE not in single[1]:
            pattern = Pattern([single[1]], script_dialect(command))
            yield Scan(flow, found, found.inputs[0], found.inputs[1], Search(pattern))


def script_dialect(command: Command) -> Dialect:
    if command.facts.like == "awk":
        return "awk"
    return "extended" if command.options.has("-E", "-r", "--regexp-extended") else "basic"


def _refines_another(found: Value) -> bool:
    """It is already one of the sieves of an earlier grep."""
    earlier = found.inputs[0]
    while earlier.op is Op.MAP or earlier.detail == "inverted":
        earlier = earlier.inputs[0]
    if earlier.op is not Op.FILTER or earlier.name != "grep":
        return False
    later = [value for value in downstream(earlier) if value.name == "grep" and value.order <= found.order]
    return len(sieves_after(earlier)) >= len(later) - 1
