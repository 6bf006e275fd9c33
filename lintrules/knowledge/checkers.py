"""Typed access to `data/checkers.toml`, which explains the fields."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, get_args

import tomli

from lintrules.knowledge.additions import Addition, Key
from lintrules.knowledge.tables import DATA_FOLDER, Knowledge, Row
from lintrules.tuples import NamedTuple

if TYPE_CHECKING:
    from lintrules.knowledge.commands import Kind

Role = Literal["test", "lint", "format", "types", "scan", "probe", "judge"]
Verdict = Literal["fails", "lacks its flag", "told to pass"]
Outcome = Literal["passes", "fails", ""]
Selects = Literal["paths", "filters", "names", "packages", "project", ""]


class Checker(NamedTuple):
    name: str
    role: Role
    checks_with: str = ""
    idle_with: str = ""
    otherwise: Kind | None = None
    builds: bool = False
    fails_with: str = ""
    passes_with: str = ""
    rewrites_with: str = ""
    passes_on: str = ""
    promised_by: str = ""
    repair: str = ""
    failing_flag: str = ""
    settings: str = ""
    settings_hold: str = ""
    settings_pass: str = ""
    on_empty: Outcome = ""
    empty_passes_with: str = ""
    empty_fails_with: str = ""
    empty_status: int = 0
    selects: Selects = ""
    sources: str = ""
    filters: str = ""
    on_no_match: Outcome = ""
    takes: str = ""
    report_flags: str = ""
    reports: str = ""
    remote: bool = False
    launcher: bool = False
    fails_otherwise: bool = False

    def applies(self, arguments: Sequence[str]) -> bool:
        """It is asked for a check, though another flag may call that off."""
        return not self.checks_with or _holds(self.checks_with, arguments)

    def checks(self, arguments: Sequence[str]) -> bool:
        return self.applies(arguments) and not _holds(self.idle_with, arguments)

    def rewrites(self, arguments: Sequence[str]) -> bool:
        """It mends what it can, and does not fail for that."""
        return _holds(self.rewrites_with, arguments) if self.checks(arguments) else self.role == "format"

    @property
    def only_reports(self) -> bool:
        """Left to itself it publishes what it finds, and nobody takes it for a gate."""
        return self.verdict(()) == "told to pass"

    def verdict(self, arguments: Sequence[str]) -> Verdict:
        """What it does on finding a fault."""
        if _holds(self.passes_with, arguments):
            return "told to pass"
        return "fails" if not self.fails_with or _holds(self.fails_with, arguments) else "lacks its flag"

    def passes_on_nothing(self, arguments: Sequence[str]) -> bool:
        """When it finds no file to take up. False also if that is not known."""
        return self._passes(self.on_empty, arguments)

    def passes_on_no_match(self, arguments: Sequence[str]) -> bool:
        """When its `filters` leave nothing of the files that it found."""
        return self._passes(self.on_no_match or self.on_empty, arguments)

    def _passes(self, outcome: Outcome, arguments: Sequence[str]) -> bool:
        if outcome == "passes":
            return not _holds(self.empty_fails_with, arguments)
        return _holds(self.empty_passes_with, arguments)


class Checkers:
    """Use `knowledge.index(Checkers)`."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._found: dict[str, list[Checker]] = {}
        for row in knowledge.added("checkers"):
            self._add(row)
        self._names = {*_written(), *self._found}
        self._beginnings = {" ".join(name.split()[:count]) for name in self._names for count in range(1, 5)}

    def knows(self, program: str) -> bool:
        """Some call of it is a check."""
        return program.lower() in self._beginnings

    def named(self, name: str) -> Sequence[Checker]:
        key = name.lower()
        if key not in self._found:
            self._found[key] = [_parsed(key, text) for text in _written().get(key, ())]
        return self._found[key]

    def find(self, argv: Sequence[str], subcommand: Sequence[str] = ()) -> Checker | None:
        """`argv[0]` is a program without its folder, or an action without its version. The longest name wins.

        `subcommand` is as much of it as the caller has told from the values of flags.
        """
        name = argv[0].lower()
        while name.count("/") > 1 and name not in self._names:  # A variant of an action, in a folder of it.
            name = name.rpartition("/")[0]
        if name not in self._beginnings:
            return None
        rows, arguments = self.named(self._longest(name, argv[1:], list(subcommand))), argv[1:]
        return max(rows, key=lambda row: (row.checks(arguments), row.applies(arguments)), default=None)

    def _longest(self, name: str, arguments: Sequence[str], subcommand: list[str]) -> str:
        longest, may_be_value = name, False
        for word in arguments:
            if subcommand and word != subcommand[0]:
                continue
            if word.startswith(("-", "+")) and not subcommand:
                may_be_value = word[0] == "-" and "=" not in word
                continue
            if f"{name} {word.lower()}" in self._beginnings:
                name = f"{name} {word.lower()}"
                longest = name if name in self._names else longest
            elif not may_be_value:
                break
            may_be_value = False
            del subcommand[:1]
        return longest

    def _add(self, row: Row) -> None:
        """A user's row is laid over those of its name. What a new one names is taken at its word, and not followed."""
        fields: dict[str, Any] = {
            key.replace("-", "_"): " ".join(value) if isinstance(value, list) else value for key, value in row.items()
        }
        name = fields["name"] = " ".join(row["name"].split())
        rows = self.named(name) or [Checker(name, "lint", launcher=True)]
        self._found[name.lower()] = [one._replace(**fields) for one in rows]


@cache
def _written() -> Mapping[str, Sequence[str]]:
    """The text of each name's rows. A run needs few of them, and parsing all would slow every start."""
    with open(os.path.join(DATA_FOLDER, "checkers.toml"), encoding="utf-8") as stream:
        rows = stream.read().split("\n[[checker]]\n")[1:]
    found: dict[str, list[str]] = {}
    for text in rows:
        for name in text.partition('\nnames = "')[2].partition('"')[0].lower().split(", "):
            found.setdefault(name, []).append(text)
    return found


def _parsed(key: str, text: str) -> Checker:
    fields = tomli.loads(text)
    del fields["source"]
    return Checker(next(name for name in fields.pop("names").split(", ") if name.lower() == key), **fields)


def _holds(pattern: str, arguments: Sequence[str]) -> bool:
    return bool(pattern) and re.search(pattern, " ".join(("", *arguments, ""))) is not None


PATTERN_FIELDS = tuple(key for key in Checker._fields if key.endswith(("_with", "_hold", "_pass", "_by", "sources")))
_PATTERNS = tuple(key.replace("_", "-") for key in PATTERN_FIELDS)
_LISTS = ("settings", "filters", "takes", "report-flags", "reports")
_CHOICES = {"role": Role, "on-empty": Outcome, "on-no-match": Outcome, "selects": Selects}


def _problem(row: Row) -> str | None:
    words = row["name"].split()
    if not 0 < len(words) < 5 or any(word.startswith("-") or "," in word or "@" in word for word in words):
        return "`name` must be one program with up to three words of its subcommand, or one action without its version"
    if "/" in words[0] and (words[0].startswith((".", "/")) or words[0].endswith((".sh", ".py", ".js"))):
        return f"`name` must leave out the folder: `{words[0].rpartition('/')[2]}`"
    for key in _PATTERNS:
        try:
            re.compile(row.get(key, ""))
        except (re.error, OverflowError, RecursionError) as error:
            return f"`{key}` is not a valid regular expression: {error}"
    for key in _LISTS:
        if any(item.split() != [item] for item in row.get(key, ())):
            return f"an item of `{key}` is empty or holds a space"
    if row.get("fails-with") and not row.get("repair"):
        return '`fails-with` needs a `repair` for messages to give, such as "add `--strict`"'
    return None


ADDITIONS = {
    "checkers": Addition(
        "Programs, scripts or actions that count as checks.",
        {
            "name": Key(str, "A program with up to three words of its subcommand, or an action without its version."),
            "repair": Key(str, "What a message advises when `fails-with` is not found."),
            "passes-on": Key(str, "What it lets through without `fails-with`, if not everything."),
            **{key: Key(str, choices=tuple(filter(None, get_args(each)))) for key, each in _CHOICES.items()},
            **dict.fromkeys(_PATTERNS, Key(str, "A Python regular expression.")),
            **dict.fromkeys(_LISTS, Key(list)),
            "remote": Key(bool, "It needs a service or a database to answer."),
        },
        required=("name",),
        problem=_problem,
    ),
}
