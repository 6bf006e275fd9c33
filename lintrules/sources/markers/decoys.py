"""Looks in a file for the place where a cut at a marker goes wrong today."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from lintrules.knowledge.languages import FileLanguage, language_of, scan_words
from lintrules.sources.patterns.dialects import WILD
from lintrules.sources.patterns.pattern import Pattern
from lintrules.sources.patterns.search import Search, Sieve
from lintrules.text import SourceFile, Span
from lintrules.tuples import NamedTuple

FENCE = "---"
_OWN_DEPTH = {"JSON": 1, "XML": 1}
_NAMED = rf"""[\s"'<\[/#{WILD}-]*\w\w"""
"""How a key, a table, a tag or a comment starts."""


class Marker(NamedTuple):
    """Where text is cut. `kind` is split (also an index), range (of lines, up to `end`), key (the text matched) or
    comment (the rest of each line is dropped).

    `relies_on` says how many occurrences, from the first, decide the result: 0 is all of them, and -1 the last.
    `after` is an earlier cut, behind which this one looks. `sieves` are what is then picked from the lines cut out.
    """

    kind: Literal["split", "range", "key", "comment"]
    pattern: Pattern
    relies_on: int = 1
    by_line: bool = False
    end: Pattern | None = None
    after: Pattern | None = None
    sieves: tuple[Sieve, ...] = ()

    @property
    def text(self) -> str:
        return self.pattern.outline.strip()

    @property
    def is_fence(self) -> bool:
        return self.text.startswith(FENCE) and not re.search(r"\w|----", self.text)


class Decoy(NamedTuple):
    """`what` completes "the marker also stands ...". It is `alone` if what the code looks for is found only there."""

    span: Span
    what: str
    alone: bool = False

    @property
    def text(self) -> str:
        return self.span.source


def find_decoy(marker: Marker, path: str, file: SourceFile) -> Decoy | None:
    language = language_of(path)
    if marker.is_fence:
        return _fence_decoy(marker, file, front_matter=language is None)
    if language is None or language.name == "shell":
        return None
    layout = Layout(file, language)
    found = list(_occurrences(marker.pattern, file, by_line=marker.by_line))
    if marker.kind == "comment":
        return _in_a_value(found, layout)
    if marker.kind == "key":
        wanted = Search(marker.pattern, sieves=marker.sieves)
        found = [_from_key(marker, one) for one in found if not marker.sieves or wanted.hits(file.line(one.line))]
    opening = next(_occurrences(marker.after, file, by_line=False), None) if marker.after else None
    if marker.after is not None:
        found = [span for span in found if opening is not None and span.start >= opening.end]
    if not found or not (language.parser or (marker.kind != "key" and (marker.pattern.words or marker.after))):
        return None
    return (
        _misplaced(marker, found, layout)
        or (_nested(opening, found, layout) if opening else _other_section(marker, found, layout))
        or _on_one_item(marker, found[0], layout)
        or _early_end(marker, found[0], layout)
    )


class Layout:
    """Which parts of a file are comments and strings, and what each line belongs to."""

    def __init__(self, file: SourceFile, language: FileLanguage) -> None:
        self.file = file
        self.language = language
        self._inert = list(language.inert.finditer(file.content))

    def inert_at(self, offset: int) -> str | None:
        """`a comment` or `a string`. The character that opens one is not inside it, and a quoted key is no string."""
        for found in self._inert:
            if found.start() < offset < found.end():
                is_key = self.language.parser and re.match(r"\s*[:=]", self.file.content[found.end() :][:9])
                return "a comment" if found["comment"] else None if is_key else "a string"
        return None

    def opens_comment(self, span: Span) -> bool:
        return any(found["comment"] and found.start() == span.start for found in self._inert)

    def disguise(self, span: Span) -> str | None:
        """Why this occurrence is not the real thing."""
        start = span.end - len(span.source.lstrip())
        if re.fullmatch(r"[\w-]\w", self.file.content[max(0, start - 1) : start + 1]):
            return self.inert_at(start) or "a longer name"
        return self.inert_at(start)

    def section(self, span: Span) -> tuple[int, str]:
        """How far it is from being the file's own, and a name for the section that holds it."""
        before = self.language.inert.sub(_without_text, self.file.content[: span.start])
        if self.language.name in ("TOML", "INI"):
            headers = re.findall(r"(?m)^[ \t]*\[+([^\]\n=,]+)\]+[ \t]*$", before) or [""]
            inline = before.rpartition("\n")[2].count("{")
            return inline + (headers[-1] not in scan_words("own_tables")), f"[{headers[-1]}]" * (not inline)
        if self.language.name == "JSON":
            return before.count("{") - before.count("}"), ""
        if self.language.name == "XML":
            return len(re.findall(r"<\w[^<>]*(?<!/)>", before)) - before.count("</"), ""
        line = self.file.line(span.line + len(span.source) - len(span.source.lstrip("\n")))
        return len(line) - len(line.lstrip(" \t-")), ""


def _without_text(found: re.Match[str]) -> str:
    return "" if found["comment"] else '""'


def _occurrences(pattern: Pattern, file: SourceFile, *, by_line: bool) -> Iterator[Span]:
    pieces = zip(file.line_starts, file.content.split("\n"), strict=True) if by_line else [(0, file.content)]
    needs = FENCE if pattern.outline.strip() == FENCE else ""
    for offset, text in pieces:
        for found in pattern.find_all(text) if needs in text else ():
            yield Span(file, offset + found.start(), offset + found.end())


def _from_key(marker: Marker, found: Span) -> Span:
    """From the key's name on, where the pattern takes in what comes before it or, with `\\K`, leaves it out."""
    key = re.search(r'[<"\[]?\w+', marker.text)
    line_start = found.file.line_starts[found.line - 1]
    if key is None or found.source.lstrip().startswith(key[0]):
        return found
    start = found.file.content.find(key[0], line_start, found.end)
    return found if start < 0 else found._replace(start=start)


def _in_a_value(found: list[Span], layout: Layout) -> Decoy | None:
    if layout.language.name not in ("JSON", "TOML", "YAML"):
        return None
    for span in found:
        opener = re.search(r"#|//", span.source)
        start = span.start + (opener.start() if opener else 0)
        is_own = opener is not None and layout.language.inert.match(opener[0]) is not None
        if opener and is_own and layout.inert_at(start) == "a string":
            return Decoy(Span(span.file, start, start + len(opener[0])), "in a string")
    return None


def _misplaced(marker: Marker, found: list[Span], layout: Layout) -> Decoy | None:
    real = [span for span in found if layout.disguise(span) is None]
    if not real and not re.match(r"\[[\w.-]+\]", marker.text):
        return None
    relied_on = found[-1:] if marker.relies_on < 0 else found[: marker.relies_on or None]
    for span in relied_on:
        disguise = layout.disguise(span)
        if disguise and not (marker.by_line and any(one.line == span.line for one in real)):
            return Decoy(span, f"in {disguise}")
    return None


def _other_section(marker: Marker, found: list[Span], layout: Layout) -> Decoy | None:
    real = [span for span in found if layout.disguise(span) is None][:50]
    if len(real) < 2 or not layout.language.parser or not re.match(_NAMED, marker.text):
        return None
    if marker.kind == "range" and not marker.relies_on and all(map(layout.opens_comment, real)):
        return None  # A tag, put on each section that the range is meant to take.
    sections = [layout.section(span) for span in real]
    own = min(range(len(real)), key=lambda index: sections[index][0])
    if marker.kind == "key" and sections[own][0] > _OWN_DEPTH.get(layout.language.name, 0):
        return None  # None is the file's own, so nothing says which is meant.
    taken = {1: 0, -1: len(real) - 1}.get(marker.relies_on, 0 if own else 1)
    lines = {layout.file.line(real[index].line).strip() for index in (own, taken)}
    if sections[taken][0] == sections[own][0] or (marker.kind == "key" and marker.relies_on and len(lines) == 1):
        return None
    return Decoy(real[taken], f"in {sections[taken][1] or 'another section'}")


def _nested(opening: Span, ends: list[Span], layout: Layout) -> Decoy | None:
    """The first end lies deeper than the opening, and a later one does not."""
    if layout.language.name not in ("YAML", "JSON") or not ends:
        return None
    lines = (layout.file.line(layout.file.position(max(span.start, span.end - 1))[0]) for span in (opening, *ends[:50]))
    outer, first, *later = (len(line) - len(line.lstrip()) for line in lines)
    return Decoy(ends[0], "in a nested section") if first > outer >= min(later, default=first) else None


def _on_one_item(marker: Marker, found: Span, layout: Layout) -> Decoy | None:
    """Rust's `#[cfg(test)]` is taken for the end of the real code, but it covers one item and more code follows."""
    if layout.language.name != "Rust" or not marker.text.startswith("#[cfg") or marker.end or marker.relies_on < 0:
        return None
    item = rf"\s*{re.escape(found.source.partition(']')[0])}(?:[^{{;]*(?:;|\{{\}})|(?s:.*?)\n\}})"
    rest = layout.language.inert.sub("", layout.file.content[found.start :])
    after_items = re.match(rf"(?:{item})++\s*+\S", rest)
    return Decoy(found, "on one item, with more code after it") if after_items else None


def _early_end(marker: Marker, opening: Span, layout: Layout) -> Decoy | None:
    file = layout.file
    if marker.kind == "key":
        is_table = layout.language.name == "TOML" and opening.source.startswith("[")
        if is_table and re.search(r"=\s*\Z", opening.source) and file.content.startswith("[", opening.end):
            return Decoy(Span(file, opening.end, opening.end + 1), "at the start of an array")
        closer = Span(file, opening.end - 1, opening.end)
        disguise = layout.inert_at(closer.start) if closer.source in tuple("[]})") else None
        return Decoy(closer, f"in {disguise}") if disguise and not layout.inert_at(opening.start) else None
    if marker.end is None:
        return None
    ends = [span for span in _occurrences(marker.end, file, by_line=True) if span.line > opening.line]
    if ends and marker.relies_on == 1 and marker.sieves and _picks(marker, file.content[opening.end : ends[0].start]):
        return None
    on_last_line = [span for span in ends if span.line == ends[0].line]
    # An end that stands only in strings or comments is meant to be found there.
    if all(layout.inert_at(span.start) for span in on_last_line) and any(
        layout.inert_at(span.start) is None for span in ends
    ):
        return Decoy(ends[0], f"in {layout.inert_at(ends[0].start)}")
    if ends and layout.language.name == "TOML" and not file.line(ends[0].line).strip():
        goes_on = re.match(r"(?:\s|#.*\n)*+[^\[]", file.content[ends[0].start :])
        return Decoy(ends[0], "inside the section") if goes_on else None
    return _nested(opening, ends, layout)


def _fence_decoy(marker: Marker, file: SourceFile, *, front_matter: bool) -> Decoy | None:
    if front_matter and not file.content.startswith(FENCE):
        return None
    if marker.kind == "key":
        whole = marker.pattern.search(file.content)
        ends = re.finditer(FENCE, whole[0]) if whole else ()
        found = [Span(file, whole.start() + one.start(), whole.start() + one.end()) for one in ends if whole][-1:]
    else:
        found = list(_occurrences(marker.pattern, file, by_line=marker.by_line))
    closed = 2 if found and found[0].start == 0 else 1
    in_header = found[:closed] if front_matter else found[: marker.relies_on or None]
    for span in in_header:
        if file.line(file.position(span.start + span.source.find("-"))[0]).rstrip() != FENCE:
            return Decoy(span, "inside a line")
    if not front_matter or len(found) <= closed:
        return None
    if marker.kind == "range":
        if len(found) <= 2 or not _reopening_matters(marker, found):
            return None
        return Decoy(found[2], "in the body", alone=not _picks(marker, file.content[found[0].end : found[1].start]))
    return Decoy(found[closed], "in the body") if not 0 < marker.relies_on <= 2 else None


def _reopening_matters(marker: Marker, fences: list[Span]) -> bool:
    content = fences[0].file.content
    starts, ends = fences[::2], [*(span.start for span in fences[1::2]), len(content)]
    hits = (_picks(marker, content[start.end : end]) for start, end in zip(starts, ends, strict=False))
    return not (next(hits) and marker.relies_on == 1) and any(hits)


def _picks(marker: Marker, text: str) -> bool:
    """Whether the code takes anything from these lines of a range."""
    return Search(Pattern([r"\S"], "python"), sieves=marker.sieves).hits(text) > 0
