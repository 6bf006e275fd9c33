"""Families of spellings: the different ways in which source code says one thing. See `data/spellings.toml`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

from lintrules.knowledge.additions import Addition, Key
from lintrules.knowledge.tables import Knowledge, Row, table
from lintrules.tuples import NamedTuple

_BLANK = r"\{([a-z_]+)\}"


class Blank(NamedTuple):
    finds: str
    samples: Sequence[str]
    open: bool
    """It holds a name of the user's choosing, so the words of a pattern are tried in it."""


@cache
def blanks() -> Mapping[str, Blank]:
    rows = table("spellings")["blanks"]
    return {name: Blank(row["finds"], row["samples"], row.get("open", False)) for name, row in rows.items()}


class Spelling:
    """One member of a family, as a template such as `async def {name}(`."""

    def __init__(self, template: str, *, statement: bool) -> None:
        self.template = template
        self._statement = statement
        self._pieces = re.split(_BLANK, template)
        self.fixed = self._pieces[::2]
        self.blanks = self._pieces[1::2]

    @classmethod
    def literal(cls, text: str) -> Spelling:
        """Braces in it are no blanks."""
        spelling = cls("", statement=True)
        spelling.template, spelling._pieces, spelling.fixed = text, [text], [text]
        return spelling

    def fill(self, values: Mapping[str, str]) -> str:
        """The template with its blanks filled in; one that is not in `values` gets its first sample."""
        return fill(self.template, values) if self.blanks else self.template

    def found_in(self, content: str) -> Iterator[re.Match[str]]:
        """As `finder.finditer`. A statement is tried only on the lines that hold its longest word, which is faster."""
        word = max(" ".join(self.fixed).partition("\n")[0].split(), key=len, default="")
        if not self._statement or not word:
            yield from self.finder.finditer(content) if word in content else ()
            return
        at = content.find(word)
        while at >= 0:
            yield from filter(None, [self.finder.match(content, content.rfind("\n", 0, at) + 1)])
            end = content.find("\n", at)
            at = content.find(word, end) if end >= 0 else -1

    @cached_property
    def finder(self) -> re.Pattern[str]:
        """Finds it in a file. The group `spelling` is all of it, and each blank has a group of its own."""
        body = ""
        for index, piece in enumerate(self._pieces):
            if index % 2 == 0:
                body += re.sub(r"(?<=[^ ])\\ (?!\\ )", r"[ \\t]+", re.escape(piece))
            elif piece in self._pieces[1:index:2]:
                body += f"(?P={piece})"
            else:
                body += f"(?P<{piece}>{blanks()[piece].finds})"
        sample = self.fill({})
        start = r"^[ \t]*" if self._statement else r"(?<![\w.])" if re.match(r"\w", sample) else ""
        end = r"(?!\.?\w)" if re.search(r"\w$", sample) else ""
        return re.compile(f"(?m){start}(?P<spelling>{body}){end}")


def fill(template: str, values: Mapping[str, str]) -> str:
    return re.sub(_BLANK, lambda found: values.get(found[1], blanks()[found[1]].samples[0]), template)


class Family:
    """The head of `data/spellings.toml` describes the fields."""

    def __init__(self, row: Row) -> None:
        statement = row.get("statement", False)
        self.name: str = row["name"]
        self.extensions = frozenset(extension.lstrip(".") for extension in row["extensions"])
        self.plain, self.common, self.rare = (
            [Spelling(template, statement=statement) for template in row.get(key, ())]
            for key in ("plain", "common", "rare")
        )
        fixed = " ".join(piece for spelling in self.plain for piece in spelling.fixed)
        self.about: Sequence[str] = row.get("about") or re.findall(r"\w+", fixed) or fixed.split()
        self.labels: Sequence[str] = row.get("labels", ())
        self.outsiders: Sequence[str] = row.get("outsiders", ())
        self.named: bool = row.get("named", False)
        self.throughout: bool = row.get("throughout", False)
        self.resolves: bool = row.get("resolves", False)
        self.evidence: str = row.get("evidence", "pattern")
        self.repair: str = row.get("repair", "")

    @cached_property
    def vocabulary(self) -> str:
        """All that respelling can put into a line."""
        samples = (sample for one in self.plain for name in one.blanks for sample in blanks()[name].samples)
        return " ".join([*(one.fill({}) for one in self.plain), *samples])

    @property
    def spellings(self) -> list[Spelling]:
        return [*self.plain, *self.common, *self.rare]


def families(knowledge: Knowledge) -> list[Family]:
    """For `Knowledge.index`. A user's families come first."""
    return [Family(row) for row in (*knowledge.added("spellings"), *table("spellings")["family"])]


class Endings(NamedTuple):
    """Endings of file names that mean the same. Both are certainly read in a folder that `read_in` matches."""

    name: str
    endings: Sequence[str]
    read_in: str
    weak: bool


@cache
def ending_families() -> list[Endings]:
    rows = table("spellings")["endings"]
    return [Endings(row["name"], row["endings"], row.get("read_in", ""), row.get("weak", False)) for row in rows]


class Sibling(NamedTuple):
    """A class of Python's `ast` that code which tests for `node` usually means too. Each `finds` a line of source."""

    name: str
    node: str
    finds: str
    sibling: str
    sibling_finds: str
    common: bool
    weak: bool
    reads: str = ""
    labels: Sequence[str] = ()


@cache
def siblings() -> Mapping[str, Sibling]:
    rows = table("spellings")["node"]
    return {row["node"]: Sibling(**{key: row[key] for key in Sibling._fields if key in row}) for row in rows}


def _problem(row: Row) -> str | None:
    templates = [template for key in ("plain", "common", "rare") for template in row.get(key, ())]
    if len(templates) < 2:
        return "a family needs one spelling in `plain`, and at least one more in `plain`, `common` or `rare`"
    for template in templates:
        unknown = [name for name in re.findall(_BLANK, template) if name not in blanks()]
        if unknown:
            return f"`{{{unknown[0]}}}` is not a blank; the blanks are {', '.join(sorted(blanks()))}"
        if "\n" in template or not re.sub(_BLANK, "", template).strip():
            return f"the spelling {template!r} must be one line, with some text outside its blanks"
    return None


ADDITIONS = {
    "spellings": Addition(
        "Families of the ways in which your code says one thing.",
        {
            "name": Key(str, "What the members are, in the plural."),
            "extensions": Key(list, "Of the files that they occur in.", is_positive=True),
            "plain": Key(list, "A pattern that matches one of these means the whole family.", is_positive=True),
            "common": Key(list, "Members that a count must always cover."),
            "rare": Key(list, "Members that a count must cover where the scanned files hold one."),
            "labels": Key(list, "Words that say only the plain member is meant."),
            "statement": Key(bool, "A member starts its line."),
        },
        required=("name", "extensions", "plain"),
        problem=_problem,
    )
}
