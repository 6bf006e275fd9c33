"""Finds the spellings that a pattern misses.

A line is missed if the pattern does not match it, but would if the line were respelled as a plain member of its
family: `async def test_a(` as `def test_a(`. So the pattern's own conditions, on names or anything else, still hold.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations, product

from lintrules.knowledge.languages import language_of
from lintrules.knowledge.spellings import Family, Spelling, blanks
from lintrules.sources.patterns.dialects import WILD
from lintrules.sources.patterns.search import Search
from lintrules.sources.scans.imports import imports_in
from lintrules.text import SourceFile, Span
from lintrules.tuples import NamedTuple

_MAX_WORDS = 8
_MAX_LINE = 1000
"""A longer line is generated or minified."""

_INDENTS = ("", "  ", "    ", "      ", "\t")


class Miss(NamedTuple):
    """`spelled` is not matched, though it would be as `covered`. `span` is None for a sample from the table."""

    family: Family
    covered: Spelling
    missed: Spelling
    values: Mapping[str, str]
    line: str
    spelled: str
    span: Span | None = None


def families_named(search: Search, families: Sequence[Family]) -> list[Family]:
    """Those whose words are in the pattern."""
    outline = search.outline + "\n"
    if "i" in search.pattern.flags:
        outline += outline.lower()
    named = dict.fromkeys(family for family in families for word in family.about if word in outline)
    return [family for family in named if not any(_finds(search, line) for line in family.outsiders)]


def lacks_a_name(search: Search, family: Family) -> bool:
    """The family matters only to a pattern that asks for one member by name, and this one takes any."""
    return family.named and any(
        _finds(search, indent + spelling.fill(values))
        for spelling in family.plain
        for values in _fillings(spelling, ())
        for indent in _INDENTS
    )


def misses_in(search: Search, family: Family, path: str, file: SourceFile) -> list[Miss]:
    """At most one for each line of the file, in order."""
    if family.named and not search.may_name(file.content):
        return []
    if not search.pattern.may_match(file.content, family.vocabulary + path):
        return []
    missed: dict[int, Miss] = {}
    for spelling in family.spellings:
        targets = [plain for plain in family.plain if plain is not spelling]
        for found in spelling.found_in(file.content) if targets else ():
            span = Span(file, *found.span("spelling"))
            if family.named and not search.may_name(file.line(span.line)):
                continue
            miss = None if span.line in missed else _respelled(search, family, spelling, found, span, path)
            if miss and not _is_prose(path, span):
                missed[span.line] = miss
    if family.resolves:
        missed = {one.span.line: one for one in _missed_imports(search, family, path, file) if one.span} | missed
    return [missed[number] for number in sorted(missed)]


def _is_prose(path: str, span: Span) -> bool:
    """It begins inside a comment or a string."""
    starts, ends = _inert_parts(path, span.file.content)
    before = bisect_left(starts, span.start + len(span.source) - len(span.source.lstrip()))
    return before > 0 and span.start < ends[before - 1]


@lru_cache(maxsize=1)
def _inert_parts(path: str, content: str) -> tuple[list[int], list[int]]:
    language = language_of(path)
    parts = list(language.inert.finditer(content)) if language else []
    return [one.start() for one in parts], [one.end() for one in parts]


def _respelled(
    search: Search, family: Family, spelling: Spelling, found: re.Match[str], span: Span, path: str
) -> Miss | None:
    file, number = span.file, span.line
    line = file.line(number)
    if len(line) > _MAX_LINE:
        return None
    # A pattern over the whole text may look at the lines around, as `\n#\[test\]\s*fn` does.
    first, last = (number, number) if search.by_line else (max(1, number - 2), min(len(file.line_starts), number + 4))
    before = file.content[file.line_starts[first - 1] : span.start]
    after = file.content[span.end : file.line_starts[last - 1] + len(file.line(last))]
    if not search.pattern.may_match(before + span.source + after, family.vocabulary):
        return None
    values = found.groupdict()
    today = search.hits(before + span.source + after, path)
    if today and search.by_line and search.unit != "matches":
        return None
    for plain in family.plain:
        texts = [before + plain.fill(values) + after] if plain is not spelling else []
        texts += [_throughout(before + span.source + after, spelling, plain)] if texts and family.throughout else []
        if any(search.hits(text, path) > today for text in texts):
            return Miss(family, plain, spelling, values, line, span.source.strip(), span)
    return None


def _throughout(text: str, spelling: Spelling, plain: Spelling) -> str:
    return spelling.finder.sub(lambda found: plain.fill(found.groupdict()), text)


def misses_in_own_sample(search: Search, family: Family) -> list[Miss]:
    """For when the files cannot be seen: a line is made up from the pattern itself, and respelled throughout."""
    for line in (outline.replace(WILD, "example") for outline in search.pattern.outline.split("\n")):
        for covered, other in permutations(family.plain, 2):
            sample = _throughout(line, covered, other)
            if _finds(search, line) and not _finds(search, sample):
                return [Miss(family, Spelling.literal(line), Spelling.literal(sample), {}, sample, sample.strip())]
    return []


def _missed_imports(search: Search, family: Family, path: str, file: SourceFile) -> Iterator[Miss]:
    """The imports that would match if they named in full what they load, as `from ..db import x` does not."""
    roots = {word for word in search.pattern.words if word not in ("from", "import")}
    for statement in imports_in(path, file):
        module, importer, span = statement.absolute(roots), statement.importer(roots), statement.span
        if not module or not search.may_name(module):
            continue
        written = file.content[file.line_starts[span.line - 1] : span.end]
        margin = written[: len(written) - len(written.lstrip())]
        lines = [f"from {module} import {name}" for name, _ in statement.names if statement.level]
        lines += (line for name, _ in statement.names for line in _imports_of(f"{module}.{name}", search))
        covered = next((line for line in lines if _finds(search, margin + line, path)), None)
        if covered is None or _finds(search, written, path):
            continue
        # A package may import itself.
        if not any(_finds(search, one) for one in (f"import {importer}", f"from {importer} import x")):
            spelled = " ".join(span.source.split())
            yield Miss(family, Spelling.literal(covered), Spelling.literal(spelled), {}, spelled, spelled, span)


def _imports_of(module: str, search: Search) -> list[str]:
    """Only if the pattern names it whole, since what is taken from a package may be no module."""
    is_named = any(f"{word}.".startswith(f"{module}.") for word in search.pattern.words)
    return [f"import {module}", f"from {module} import example"] if is_named else []


def misses_among_samples(search: Search, family: Family) -> list[Miss]:
    """The plain and common members that the pattern misses, for when the files cannot be seen."""
    words = [word for pattern in search.patterns for word in pattern.words][:_MAX_WORDS]
    for covered in family.plain:
        for values, indent in product(_fillings(covered, words), _INDENTS):
            if _finds(search, indent + covered.fill(values)) and is_about(search, covered, values):
                others = [(one, one.fill(values)) for one in (*family.plain, *family.common)]
                return [
                    Miss(family, covered, other, values, sample, sample.strip())
                    for other, sample in others
                    if not any(_finds(search, margin + sample) for margin in _INDENTS)
                ]
    return []


def is_about(search: Search, spelling: Spelling, values: Mapping[str, str]) -> bool:
    """False for a pattern that matches the spelling only by the way, as `.` or a bare name does."""
    subjects = [values.get(name, blanks()[name].samples[0]) for name in spelling.blanks if blanks()[name].open]
    keywords = re.findall(r"\w+", " ".join(spelling.fixed))
    return not _finds(search, " ".join(("other", *subjects, *(keywords if len(keywords) == 1 else ()), "other")))


def counted_apart(miss: Miss, others: Sequence[Search]) -> bool:
    return any(_finds(other, miss.line) and is_about(other, miss.missed, miss.values) for other in others)


def _finds(search: Search, line: str, path: str = "") -> bool:
    return search.hits(line if search.by_line else f"\n{line}\n", path) > 0


def _fillings(spelling: Spelling, words: Sequence[str]) -> Iterator[dict[str, str]]:
    choices = []
    for name in dict.fromkeys(spelling.blanks):
        blank = blanks()[name]
        tried = [word + ending for ending in ("", "example") for word in words] if blank.open else []
        choices.append([(name, one) for one in (*blank.samples, *tried) if re.fullmatch(blank.finds, one)])
    return map(dict, product(*choices))
