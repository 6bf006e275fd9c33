"""The programs and flags that a proof may use. `data/allowlist.toml` explains each field."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Literal

from lintrules.knowledge.tables import Row, table
from lintrules.tuples import NamedTuple

Kind = Literal["text", "file", "output", "name", "probe", "revision", "jq", "format", "url", "header", "method"]


class Program(NamedTuple):
    """`name` includes the subcommand. `flags` gives the kinds of each allowed flag's values."""

    name: str
    grammar: Literal["getopt", "apart", "expression"]
    flags: Mapping[str, tuple[Kind, ...]]
    optional: frozenset[str]
    refused: Mapping[str, str]
    number: str | None
    first: Kind | None
    first_unless: frozenset[str]
    operands: Kind
    most: int | None
    operands_need: frozenset[str]
    needs_input: bool
    own_input: frozenset[str]
    forced: tuple[str, ...]
    no_status: int | None
    silent: frozenset[str]
    pipe_status: int | None
    pathspecs: Literal["index", "tree", "sides", "search", "commit", "history"] | None
    history: bool
    prints_blobs: bool
    needs_file: frozenset[str]
    scope: frozenset[str]
    ref_sets: frozenset[str]
    tracked_only: frozenset[str]
    work_tree_if: frozenset[str]
    work_tree_unless: frozenset[str]
    history_unless: frozenset[str]
    tip_flags: frozenset[str]
    compares: bool
    built_in: bool
    skips: frozenset[str]


@cache
def programs() -> Mapping[str, Program]:
    return {name: _program(name, row) for name, row in table("allowlist")["programs"].items()}


def built_in_programs() -> list[str]:
    return [name for name, program in programs().items() if program.built_in]


def refused_jq_names(program: Program) -> Mapping[str, str]:
    """A built-in program's row names some more, beside its flags."""
    return {**_reasons(table("allowlist")["jq"]), **program.refused}


def git_settings() -> frozenset[str]:
    """`*` stands for the name of a branch or a remote."""
    row = table("allowlist")["git"]
    return _words(row, "settings") | _words(row, "upstream_settings")


def lfs_pointer() -> str:
    """The first line of a pointer file."""
    return str(table("allowlist")["lfs"]["pointer"])


def grave_warnings() -> str:
    return str(table("allowlist")["warnings"]["grave"])


def interpreters() -> frozenset[str]:
    return _words(table("allowlist")["interpreters"], "names")


def _program(name: str, row: Row) -> Program:
    parts = [row, *(table("allowlist")["shared"][shared] for shared in row.get("shares", ()))]

    def gathered(key: str) -> frozenset[str]:
        return frozenset(flag for part in parts for flag in _words(part, key))

    optional = gathered("optional")
    flags: dict[str, tuple[Kind, ...]] = dict.fromkeys(optional, ("text",))
    for part in parts:
        flags |= dict.fromkeys(_words(part, "switches"), ())
        for kinds, names in part.get("takes", {}).items():
            flags |= dict.fromkeys(names.split(), tuple(kinds.split()))
    return Program(
        name=name,
        grammar=row.get("grammar", "getopt"),
        flags=flags,
        optional=optional,
        refused={flag: reason for part in parts for flag, reason in _reasons(part).items()},
        number=row.get("number"),
        first=row.get("first"),
        first_unless=_words(row, "first_unless"),
        operands=row.get("operands", "text"),
        most=row.get("most"),
        operands_need=_words(row, "operands_need"),
        needs_input=row.get("needs_input", False),
        own_input=_words(row, "own_input"),
        forced=tuple(row.get("forced", "").split()),
        no_status=row.get("no_status"),
        silent=_words(row, "silent"),
        pipe_status=row.get("pipe_status"),
        pathspecs=row.get("pathspecs"),
        history=row.get("history", False),
        prints_blobs=row.get("prints_blobs", False),
        needs_file=gathered("needs_file"),
        scope=gathered("scope"),
        ref_sets=gathered("ref_sets"),
        tracked_only=gathered("tracked_only"),
        work_tree_if=gathered("work_tree_if"),
        work_tree_unless=gathered("work_tree_unless"),
        history_unless=gathered("history_unless"),
        tip_flags=gathered("tip_flags"),
        compares=row.get("compares", False),
        built_in=row.get("built_in", False),
        skips=_words(row, "skips"),
    )


def _words(row: Row, key: str) -> frozenset[str]:
    return frozenset(row.get(key, "").split())


def _reasons(row: Row) -> dict[str, str]:
    return {name: reason for reason, names in row.get("refused", {}).items() for name in names.split()}
