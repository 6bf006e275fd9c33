"""Finds the statements that a line-by-line pattern misses because they are wrapped."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.graph import Op, Scope, Value
from lintrules.ir.values import integer_of, known_text
from lintrules.knowledge.languages import FileLanguage, language_of, scan_words
from lintrules.sources.patterns.budget import counted_once
from lintrules.sources.patterns.dialects import WILD
from lintrules.sources.patterns.search import Recount, Search, recount
from lintrules.sources.scans.scan import Scan
from lintrules.text import SourceFile, Span
from lintrules.tuples import NamedTuple

_MAX_LINES = 40
"""No more lines than this are joined into one statement."""

_STRING = "\ufdd2"
_OPEN, _CLOSE = "([{", ")]}"
_LIST_IN_BRACES = (
    r"^\s*(?:import|(?:pub\S* )?use)\b[^(=]*\{$|[(\[,]\s*\{$|^\s*(?:export\s*)?(?:(?:const|let|var|type|default) )?\{$"
)


class Line(NamedTuple):
    """A line less its comment. In `code`, which is as long as `text`, strings are blanked out."""

    text: str
    code: str


class Wrapped(NamedTuple):
    """`counted` is the second count. Where the files are not in sight, `point` is what the pattern reaches past."""

    span: Span
    likelihood: Likelihood
    counted: Recount | None = None
    point: str = ""

    def how(self, search: Search) -> str:
        """What is the matter with the first statement that is missed."""
        is_matched = self.counted is not None and search.hits(self.counted.missed[0].source)
        return "wrapped and read only to its bracket" if is_matched else "wrapped"


def wrapped_in(scan: Scan) -> Wrapped | None:
    origin = scan.origin
    if not origin.may_be_source or origin.joins_lines or not _spans_tokens(scan.search):
        return None
    if not scan.search.by_line and not _starts_with_word(scan.search):
        return None
    coverage = origin.coverage
    languages = [language for name in coverage.names if (language := language_of(name, prose=True))]
    if coverage.extensions and not any(language.wraps for language in languages):
        return None
    if not coverage.paths and not scan.search.by_line:
        return None
    if not coverage.paths:
        point = _wrap_point(scan.search, languages[0] if languages else None)
        likelihood = Likelihood.UNSEEN if any(language.formatted for language in languages) else Likelihood.UNKNOWN
        return Wrapped(_place(scan), likelihood, point=point) if point else None
    counted = counted_once(scan.flow, (_recount, scan.key), lambda: _recount(scan))
    return counted and Wrapped(_place(scan), Likelihood.CERTAIN, counted)


def _recount(scan: Scan) -> Recount | None:
    coverage, group = scan.origin.coverage, _group_taken_whole(scan)
    missed = [
        span
        for path, file in coverage.read(lambda path: language_of(path, prose=True) is not None)
        if (language := language_of(path, prose=True)) and language.wraps
        for span in _wrapped_matches(scan.search, language, path, file, group)
        if not scan.is_own_code(span)
    ]
    counted = recount(scan.search, coverage.read(), missed) if missed else None
    if counted is None or not group or counted.unit == "files":
        return counted
    cut_short = sum(scan.search.hits(span.source) > 0 for span in missed)
    return counted._replace(matched=counted.matched - cut_short)


def _group_taken_whole(scan: Scan) -> int:
    """The pattern's last group, if Python code splits or searches it, and never asks whether it goes on. Else 0."""
    result, group = scan.result, scan.pattern.groups if scan.pattern.dialect == "python" else 0
    if not group or not _starts_with_word(scan.search):
        return 0
    readers = [one for one in result.users if isinstance(one, Value) and one.op in (Op.PICK, Op.FIELD, Op.CALL)]
    picked = {integer_of(one.inputs[-1]) if one.op is Op.PICK else None for one in readers}
    if result.op is Op.COMPARE and picked.isdisjoint((group, None)):
        return 0
    texts = downstream(
        result, lambda used, made: as_data(used, made) and made.op in (Op.PICK, Op.FIELD, Op.ITEM, Op.MAP)
    )
    readings = (user for text in texts if text is not result for user in text.users if isinstance(user, Value))
    if not any(one.name in ("split", "regex", "matches", "in") for one in readings):
        return 0
    tests = (*scan.flow.values[Op.COMPARE], *scan.flow.values[Op.COUNT])
    asked = (known_text(side) for test in tests for side in test.inputs if test.source is result.source)
    return 0 if any(text in ("(", ")", "{", "}", "\\") for text in asked) else group


def _place(scan: Scan) -> Span:
    """If a helper does the search, the call that hands it a single line: the helper itself is not at fault."""
    line = scan.origin.line
    calls = [one for one in scan.at.region.outward() if one.scope is Scope.FUNCTION and line and one.order > line.order]
    return calls[-1].span if calls else scan.span


def _spans_tokens(search: Search) -> bool:
    """False for a pattern that is one word, which no wrapping can part."""
    return len(search.patterns) > 1 or re.search(r"[\w)][^\w\n]+\n?[^\n]", search.outline) is not None


def _starts_with_word(search: Search) -> bool:
    return all(re.match(r" ?\w\w", outline) for outline in search.pattern.outline.split("\n"))


def _wrap_point(search: Search, language: FileLanguage | None) -> str | None:
    """The point that the pattern reaches past, judged from the pattern alone, as a message names it."""
    wraps = language.wraps if language else {"brackets", "chains"}
    first, *later = (pattern.outline for pattern in search.patterns)
    for outline in (first + WILD + later[0] if later else first).split("\n"):
        if "brackets" in wraps and re.search(rf"\bimport\b[ ({{]*{WILD}[^\w]*\w|\buse .*\{{{WILD}\W*\w", outline):
            return "the start of an import list"
        calls = re.finditer(rf"(\w+)!?{WILD}?\((?!\)|{WILD}?$|[\w'\"]{{1,12}}\))", outline)
        if "brackets" in wraps and any(call[1] not in scan_words("never_wrapped") for call in calls):
            return "an opening parenthesis"
        if "chains" in wraps and re.search(rf"\){WILD}?\.\w", outline):
            return "the dot of a chained call"
        if "brackets" not in wraps and re.search(rf"\w\w ?{WILD}[ {WILD}]*-", outline):
            return "a place where a `\\` can continue the command"
    return None


def _wrapped_matches(search: Search, language: FileLanguage, path: str, file: SourceFile, group: int) -> Iterator[Span]:
    """The first line of each wrapped statement that matches once it is joined, though none of its lines does.

    A match is none if its `group` holds no more than an opening bracket.
    """
    if not search.may_name(file.content) or not search.pattern.may_match(file.content):
        return
    lines = _Lines(file.content, language)
    resume = 0
    starts_with_word = _starts_with_word(search)
    for start in _lines_naming(search, file) if starts_with_word else range(len(lines)):
        end = _statement_end(lines, start, language) if start >= resume else start
        if (
            end > start
            and (begins := _joined_match(search, [lines[at] for at in range(start, end + 1)], path, group)) is not None
        ):
            resume = end + 1
            number = start + begins + 1
            text, offset = lines[number - 1].text, file.line_starts[number - 1]
            yield Span(file, offset + len(text) - len(text.lstrip()), offset + len(text))


def _lines_naming(search: Search, file: SourceFile) -> list[int]:
    """Those, counted from 0, that hold the word with which some alternative of the pattern starts."""
    firsts = "|".join(re.findall(r"(?m)^ ?(\w+)", search.pattern.outline))
    found = re.finditer(firsts, file.content, re.IGNORECASE if "i" in search.pattern.flags else 0)
    return sorted({file.position(one.start())[0] - 1 for one in found})


def _joined_match(search: Search, lines: list[Line], path: str, group: int) -> int | None:
    """Which of the lines the match begins on."""
    joined, starts = _join(lines)
    if listed := re.fullmatch(r"(\s*from \S+ import )\((.*)\)", joined.text):
        joined = Line(listed[1] + listed[2], listed[1] + listed[2])
    if not search.hits(joined.text, path):
        return None
    searched = joined.text.strip() if search.strips else joined.text
    found, written = search.pattern.search(searched), "\n".join(line.text for line in lines)
    assert found is not None
    if search.hits(written, path):
        first = search.pattern.search(lines[0].text if search.by_line else written) if group else None
        if first is None or (first[group] or "").strip(" \\" + _OPEN) or not re.search(r"\w", found[group] or ""):
            return None
    begin = joined.text.index(searched) + found.start() + len(found[0]) - len(found[0].lstrip())
    in_string = joined.code[begin : begin + 1] == _STRING and not lines[0].text.endswith("\\")
    index = sum(start <= begin for start in starts) - 1
    # A match that begins among the arguments belongs to an inner statement, which has its own turn.
    return None if in_string or _depth(joined.code[starts[0] : starts[index]]) > 0 else index


class _Lines:
    """A file's lines, each made when it is asked for, since few are."""

    def __init__(self, content: str, language: FileLanguage) -> None:
        def blank(found: re.Match[str]) -> str:
            filler = " " if found["comment"] else _STRING
            return "\n".join([filler * len(line) for line in found[0].split("\n")])

        self._texts, self._codes = content.split("\n"), language.inert.sub(blank, content).split("\n")

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, index: int) -> Line:
        code = self._codes[index].rstrip()
        return Line(self._texts[index][: len(code)], code)


def _depth(code: str) -> int:
    return sum(map(code.count, _OPEN)) - sum(map(code.count, _CLOSE))


def _statement_end(lines: _Lines, start: int, language: FileLanguage) -> int:
    """The last line that continues the one at `start`. The body of a block does not."""
    depth, end = 0, start
    while lines[start].code and end + 1 < min(len(lines), start + _MAX_LINES):
        line = lines[end]
        depth += _depth(line.code)
        opens_block = line.code.endswith("{") and not re.search(_LIST_IN_BRACES, line.code)
        continued = (
            ("backslash" in language.wraps and line.text.endswith("\\"))
            or ("brackets" in language.wraps and depth > 0 and not opens_block)
            or ("operators" in language.wraps and line.code.endswith(("|", "&&")))
            or ("chains" in language.wraps and _chains(line.code, lines[end + 1].code))
        )
        if not continued or depth < 0:
            break
        end += 1
    return end


def _chains(line: str, following: str) -> bool:
    return bool(re.match(r"\s*\??\.[A-Za-z_]", following) or re.search(r"[\w)]\.$", line))


def _join(lines: list[Line]) -> tuple[Line, list[int]]:
    """The statement as a formatter would put it on one line, and where each line starts in it."""
    text, code, starts = lines[0].text, lines[0].code, [0]
    for line in lines[1:]:
        piece = line.text.lstrip()
        closes = piece.startswith(tuple(_CLOSE))
        if text.endswith("\\") or (closes and code.endswith(",")):
            text = text[:-1].rstrip()
        braces = code.endswith("{") or piece.startswith("}")
        tight = (closes or piece.startswith((".", "?.")) or code.endswith(("(", "[", "."))) and not braces
        gap = "" if tight or not piece or code.endswith("::{") else " "
        starts.append(len(text) + len(gap))
        code = code[: len(text)] + gap + line.code[len(line.code) - len(piece) :]
        text += gap + piece
    return Line(text, code), starts
