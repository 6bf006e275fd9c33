"""What a program is for, how its arguments are laid out, and whether it runs another one."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Literal

from lintrules.knowledge.additions import Addition, Key
from lintrules.knowledge.checkers import Checker, Checkers
from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.tables import Knowledge, Row, table
from lintrules.text import HOLE
from lintrules.tuples import NamedTuple

Kind = Literal[
    "check",
    "build",
    "install",
    "dump",
    "download",
    "migrate",
    "deploy",
    "change",
    "destroy",
    "script",
    "query",
    "text",
    "local",
    "display",
    "pause",
    "abort",
    "unknown",
]

WORK: tuple[Kind, ...] = ("check", "build", "install", "dump", "download", "migrate", "deploy", "script")
"""Kinds whose failure matters in itself. A query's failure matters only through what its output decides."""

ACTIONS: tuple[Kind, ...] = ("deploy", "migrate", "change", "destroy")

ADDITIONS = {
    "wrappers": Addition(
        "Programs that run the command which follows their own flags and operands.",
        {
            "name": Key(str, "The program."),
            "operands": Key(int, "How many words of its own come before the command."),
            "takes": Key(list, "Its flags that take a value."),
            "runs": Key(str, "The command that it always runs, if its arguments leave that out."),
        },
        required=("name",),
    ),
}


class Program(NamedTuple):
    """A row of commands.toml, which explains the fields, laid over the rows for its shorter names."""

    kind: Kind = "unknown"
    subcommand: tuple[str, ...] = ()
    takes: Mapping[str, int] = {}
    leading: str = ""
    depth: int = 0
    like: str = ""
    flags_first: bool = False
    single_dash: bool = False
    wraps: int | None = None
    task_flags: str = ""
    package: str = ""
    wraps_after: str = ""
    takes_an_image: bool = False
    runs: str = ""
    elsewhere: bool = False
    needs_input: bool = False
    needs_path: int | None = None
    takes_empty: bool = False
    """Its row says that, as it is called here, it accepts empty input."""
    names_the_absent: bool = False
    needs_input_with: str = ""
    takes_empty_with: str = ""
    one_line: bool = False
    interpreter: bool = False
    steady: bool = False
    revisions: bool = False
    finds_revisions: bool = False
    fetches: bool = False
    service: str = ""
    service_flags: str = ""
    asserts: bool = False
    calculates: bool = False
    dialect: str = ""
    multiline_with: str = ""
    recursive: bool = False
    skips_hidden: bool = False
    pathspecs: bool = False
    lists_paths: bool = False
    fails_on_none: bool = False
    prints_zero: bool = False
    shows_source: bool = False
    joins_lines: bool = False
    ends_lines: bool = False
    bulky: bool = False
    narrowed_by: str = ""
    incidental: bool = False
    version_with: str = ""
    works_with: str = ""
    starts_tools: Literal["", "always", "if no task"] = ""
    lists_with: str = ""
    reads_with: str = ""
    ships_with: str = ""
    checker: Checker | None = None
    """Its row in checkers.toml, also if it is called so that it checks nothing."""
    guessed: bool = False
    """It has no row: `kind` comes from its first word."""


class Programs:
    """Use `knowledge.index(Programs)`."""

    def __init__(self, knowledge: Knowledge) -> None:
        data = table("commands")
        self._checkers = knowledge.index(Checkers)
        self._rows: dict[str, dict[str, Any]] = {}
        self._found: dict[tuple[str, ...], Program] = {}
        self._remembered = lru_cache(maxsize=4096)(self._find)
        for row in data["command"]:
            fields = {key: value for key, value in row.items() if key not in ("names", "source")}
            for name in row["names"].split(","):
                self._rows.setdefault(name.strip(), {}).update(fields)
        for added in knowledge.added("wrappers"):
            self._rows[added["name"]] = {
                "wraps": added.get("operands", 0),
                "takes": " ".join(added.get("takes", ())),
                "runs": added.get("runs", ""),
            }
        self._word_kinds: dict[str, Kind] = {word: row["kind"] for row in data["verb"] for word in row["words"].split()}
        self._assertions = tuple(data["assertion"]["prefixes"].split())
        self._questions = data["question"]["flags"].split()

    def kind_of_name(self, name: str) -> Kind | None:
        """What a task, script, subcommand or method is for, by the first telling word of its name."""
        return next((self._word_kinds[word] for word in words_in(name) if word in self._word_kinds), None)

    def has_row(self, name: str) -> bool:
        return name in self._rows or self._checkers.knows(name)

    def is_a_checker(self, name: str) -> bool:
        return self._checkers.knows(name)

    def find(self, argv: Sequence[str]) -> Program:
        return self._remembered(tuple(argv))

    def _find(self, argv: Sequence[str]) -> Program:
        name = program_name(argv[0])
        if name not in self._rows and not self._checkers.knows(name):
            return self._guess(argv)
        facts = self._walk(name, argv) if name in self._rows else Program(steady=True)
        if facts.wraps_after or facts.takes_an_image:
            facts = facts._replace(wraps=_operands_before_command(facts, argv))
        if facts.wraps is None and (checker := self._checkers.find((name, *argv[1:]), facts.subcommand)):
            facts = called_as(checker, facts, argv[1:])
        elif name not in self._rows:
            return self._guess((name, *argv[1:]) if _INSTALLED.search(argv[0]) else argv)._replace(guessed=False)
        if facts.reads_with and re.search(facts.reads_with, " ".join(argv[1:])):
            facts = facts._replace(kind="query")
        if facts.needs_input and _takes_empty(facts, " ".join(argv[1:])):
            facts = facts._replace(needs_input=False, takes_empty=True)
        return facts._replace(kind="display", checker=None) if self._asks_about_itself(argv, facts) else facts

    def _walk(self, name: str, argv: Sequence[str]) -> Program:
        """Reads the subcommand, or an interpreter's script."""
        facts = self._row((name,), Program())
        remaining, index = facts.depth, 1
        while (remaining or facts.interpreter) and index < len(argv):
            word = argv[index]
            index += 1
            key = (name, *facts.subcommand, word)
            if " ".join(key) in self._rows:
                facts = self._row(key, facts)
                remaining = facts.depth
            elif " ".join(wide := (*key, "*", *argv[index + 1 : index + 2])) in self._rows:
                return self._row(wide, facts)._replace(subcommand=(*key[1:], *argv[index : index + 2]))
            elif (
                word.startswith("--") and remaining < facts.depth and self.kind_of_name("".join(facts.subcommand[-1:]))
            ):
                break  # The verb has come, so a later word is some option's value.
            elif word.partition("=")[0] in facts.task_flags.split() and "=" in word:
                return self._with_word(facts, word.partition("=")[2])
            elif word.startswith(("-", "+")):
                index += facts.takes.get(word, 0) or word in facts.leading.split()
            elif (facts.interpreter or facts.starts_tools) and (tool := self._started(facts, argv[index - 1 :])):
                return tool
            elif word == HOLE and not facts.interpreter and self._wraps_after(key[:-1], argv[index:]):
                continue  # It stands for options, as in `docker compose $files run`.
            elif facts.interpreter:
                is_code = " " in word or not word.strip(HOLE)
                return facts._replace(kind="script" if is_code else self.script_kind(word), steady=is_code)
            else:
                remaining -= "=" not in word  # A setting may come before the task, as in `make CC=clang test`.
                facts = self._with_word(facts, word)
        return facts

    def _started(self, facts: Program, argv: Sequence[str]) -> Program | None:
        """`argv` is what a package manager or an interpreter is told to run. None unless that is a checker."""
        path = argv[0]
        checker = self._checkers.find((program_name(path), *argv[1:]))
        if checker is None:
            return None
        if facts.starts_tools == "if no task":
            runner = facts._replace(subcommand=(*facts.subcommand, path, *checker.name.split()[1:]))
            return called_as(checker, runner, argv[1:])
        is_installed = bool(_INSTALLED.search(path)) or (bool(facts.starts_tools) and not path.startswith("."))
        return facts._replace(wraps=0, flags_first=True) if checker.launcher or is_installed else None

    def _wraps_after(self, name: tuple[str, ...], rest: Sequence[str]) -> bool:
        return bool(rest) and "wraps" in self._rows.get(" ".join((*name, rest[0])), ())

    def _with_word(self, facts: Program, word: str) -> Program:
        if HOLE in word or "=" in word:
            return facts
        kind = self.kind_of_name(word) or facts.kind
        tool = self._checkers.find((word,)) if kind == "script" else None
        if tool and called_as(tool, _UNKNOWN, ()).kind == "check":
            kind = "check"  # `npm run eslint` is named after what it runs.
        return facts._replace(kind=kind, subcommand=(*facts.subcommand, word))

    def _row(self, key: tuple[str, ...], shorter: Program) -> Program:
        if key not in self._found:
            fields = {"depth": 0, "interpreter": False, **self._rows[" ".join(key)], "subcommand": key[1:]}
            if len(key) > 1:
                fields.setdefault("kind", self.kind_of_name(key[-1]) or shorter.kind)
            own = (flag.partition(":") for flag in fields.get("takes", "").split())
            fields["takes"] = {**shorter.takes, **{flag: int(count or 1) for flag, _, count in own}}
            fields.setdefault("flags_first", "wraps" in fields or fields["interpreter"])
            self._found[key] = shorter._replace(**fields)
        return self._found[key]

    def _guess(self, argv: Sequence[str]) -> Program:
        """A program that is not in the table is known only by its name and its first word."""
        if self._asks_about_itself(argv, _UNKNOWN):
            return Program("display")
        path = argv[0]
        if path.startswith(self._assertions):
            return Program(asserts=True)
        is_in_project = "/" in path and not path.startswith(("/", HOLE))
        if is_in_project or path.endswith((".sh", ".py", ".rb", ".pl", ".js")):
            return Program(self.script_kind(path))
        if len(argv) > 1 and argv[1].isalpha() and argv[1] in self._word_kinds and "_" not in path:
            return Program(self._word_kinds[argv[1]], (argv[1],), steady=True, guessed=True)
        return _UNKNOWN

    def script_kind(self, path: str) -> Kind:
        kind = self.kind_of_name(path.rpartition("/")[2])
        return kind if kind in WORK else "script"

    def _asks_about_itself(self, argv: Sequence[str], facts: Program) -> bool:
        if facts.lists_with and any(re.fullmatch(facts.lists_with, word) for word in argv[1:]):
            return True
        is_alone = len(argv) == len(facts.subcommand) + 2 and argv[-1] not in facts.works_with.split()
        return is_alone and argv[-1] in (*self._questions, *facts.version_with.split())


_UNKNOWN = Program()
_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|vendor/bin)/")
_OTHER_START = re.compile(r"--entrypoint|--detach$|-[it]*d[it]*$")
_MAJOR_VERSION = re.compile(r"^(\w+\.\w+/.+)/v\d+(?=@|$)")
"""The end of a Go module's path, which is no part of its program's name."""


def called_as(checker: Checker, facts: Program, arguments: Sequence[str]) -> Program:
    """`facts`, with what the checker's row adds for a call with these arguments."""
    kind = facts.kind
    is_other_work = kind in WORK and kind != "check"
    if checker.role == "probe":
        return facts._replace(checker=checker)
    if not checker.checks(arguments):
        otherwise = checker.otherwise or ("change" if checker.role == "format" else None)
        if checker.applies(arguments) and not is_other_work:
            kind = otherwise or "query"
        elif kind == "unknown":
            kind = otherwise or kind
    elif checker.builds:
        kind = kind if is_other_work else "build"
    elif checker.role == "judge" and checker.verdict(arguments) != "fails" and not checker.settings:
        kind = "display"
    else:
        kind = "check"
    return facts._replace(
        kind=kind,
        checker=checker,
        subcommand=max(facts.subcommand, tuple(checker.name.split()[1:]), key=len),
        steady=not checker.remote if kind == "check" else facts.steady and not checker.remote,
        takes={**dict.fromkeys(f"{checker.takes} {checker.filters} {checker.report_flags}".split(), 1), **facts.takes},
    )


def _operands_before_command(facts: Program, argv: Sequence[str]) -> int | None:
    """For a wrapper that has no fixed number of them."""
    start = first = argv.index(facts.subcommand[-1]) + 1
    while first < len(argv) and argv[first].startswith("-") and argv[first] != "--":
        first += 1 + facts.takes.get(argv[first], 0)
    if not facts.takes_an_image:
        marks = (at for at in range(start, len(argv)) if argv[at] in facts.wraps_after.split())
        return next((max(at + 1 - first, 0) if "--" not in argv[first : first + 1] else 0 for at in marks), facts.wraps)
    is_plain = first < len(argv) and not any(_OTHER_START.match(word) for word in argv[start:first])
    # The image's name is then left to stand for its program.
    return 0 if is_plain and program_of_image(argv[first], has_arguments=first + 1 < len(argv)) else facts.wraps


@cache
def _images() -> Mapping[str, Row]:
    return {name: row for row in table("commands")["image"] for name in row["names"].split()}


def program_of_image(image: str, *, has_arguments: bool = False) -> str:
    """What a published image starts, whatever its registry and tag. Empty if that is not known."""
    name = "/".join(image.partition("@")[0].lower().split("/")[-2:]).partition(":")[0]
    row = _images().get(name)
    return "" if row is None or (has_arguments and row.get("only_alone")) else row["runs"]


def _takes_empty(facts: Program, arguments: str) -> bool:
    is_excepted = bool(facts.takes_empty_with and re.search(facts.takes_empty_with, arguments))
    return is_excepted or not re.search(facts.needs_input_with, arguments)


@lru_cache(maxsize=4096)
def program_name(path: str) -> str:
    """`/usr/bin/python3.12` is `python`, `bin/kubectl-v1.30.2` is `kubectl`, and `eslint@9` is `eslint`."""
    name = path
    if "/" in path:
        name = program_of_image(path) or _MAJOR_VERSION.sub(r"\1", path).rpartition("/")[2]
    name = name.partition("@")[0].partition("==")[0] or name
    name = name.removesuffix(".exe").removesuffix(".bat").removesuffix(".cmd")
    if "-v" in name:
        name = re.sub(r"-v\d+(?:\.\d+)+$", "", name)
    return re.sub(r"[\d.]+$", "", name) if name.startswith(("python", "pip")) else name
