"""The command line of a lint run."""

from __future__ import annotations

import argparse
import re
from functools import partial
from typing import NoReturn

from lintrules import __version__
from lintrules.engine.config import Overrides
from lintrules.engine.errors import UsageError, unknown
from lintrules.reporters import FORMATS
from lintrules.suggestions import did_you_mean

USAGE = """honestlint [options] [PATH...]
       honestlint [options] -c COMMAND
       honestlint [options] - --stdin-filename FILE
       honestlint gates [PATH...]
       honestlint drill [--break PROGRAM].. -- COMMAND..
       honestlint rules | explain RULE | verify [PATH...] | lsp | hook"""
EPILOG = """commands:
  gates [PATH...]        list CI's checks, and say which can fail without turning it red
  drill -- COMMAND..     run a command with each check broken in turn, and see whether it fails
  rules                  list the rules
  explain RULE           show what a rule finds, with examples
  verify [PATH...]       run the commands in Markdown proof tables
  lsp                    serve an editor
  hook                   check a coding agent's command before it runs

exit status:
  0  everything found was checked, and there is no finding but warnings
  1  findings
  2  wrong call or configuration
  3  no finding fails the run, but something went unchecked, or there was nothing to check"""
CONFLICTS = {
    "command": ("stdin_filename", "fix", "diff", "baseline", "write_baseline", "changed_since"),
    "stdin_filename": ("fix", "write_baseline", "changed_since"),
    "write_baseline": ("baseline", "changed_since", "fix", "diff"),
    "diff": ("fix", "format", "statistics"),
}


class Parser(argparse.ArgumentParser):
    """Raises UsageError, so that all wrong calls are worded alike."""

    def __init__(self, prog: str, description: str, usage: str | None = None, epilog: str | None = None) -> None:
        super().__init__(prog, usage, description, epilog, formatter_class=_formatter, allow_abbrev=False)

    def parse_paths_and_flags(self, argv: list[str]) -> argparse.Namespace:
        """Every word that is no flag goes to `paths`. argparse loses track of `--` when the two may be mixed."""
        cut = argv.index("--") if "--" in argv else len(argv)
        options, rest = self.parse_known_args(argv[:cut])
        self.refuse_flags(rest)
        options.paths = [*getattr(options, "paths", ()), *rest, *argv[cut + 1 :]]
        return options

    def parse_flags(self, argv: list[str]) -> argparse.Namespace:
        self.refuse_flags(self.parse_known_args(argv)[1])
        return self.parse_args(argv)

    def refuse_flags(self, words: list[str]) -> None:
        """Of the words that argparse did not know."""
        for flag in (word.partition("=")[0] for word in words if word.startswith("-") and word != "-"):
            known = re.findall(r"(?m)^  (?:\S+, )?\S*?(--[\w-]+)", self.format_help())  # It may be in colour.
            raise UsageError(f"unknown option `{flag}`; {did_you_mean(flag, known) or f'see `{self.prog} --help`'}")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def _formatter(prog: str) -> argparse.HelpFormatter:
    # A fixed width, because asking for the terminal's imports shutil on every run.
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=25, width=100)


def parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("honestlint", "Finds code that reports a success or a number it has not earned.", USAGE, EPILOG)
    _declare(parser)
    options = parser.parse_paths_and_flags(argv)
    _check(options)
    return options


def declare_rules(parser: Parser) -> None:
    """The flags that `lsp` and `hook` share with a lint run."""

    def names(text: str) -> list[str]:
        return text.replace(",", " ").split()

    group = parser.add_argument_group("rules")
    add = partial(group.add_argument, metavar="R,..", type=names, action="extend")
    add("--select", help="only these rules or families")
    add("--ignore", help="not these rules or families")
    add("--warn", help="show the findings of these, but do not fail for them")
    group.add_argument("--strict", action="store_true", help="add findings whose harm is not proved")
    declare_config(parser)


def declare_config(parser: Parser) -> None:
    parser.add_argument("--config", metavar="FILE", action="append", help="use this configuration, and no other")


def declare_exclusions(parser: Parser) -> None:
    def patterns(text: str) -> list[str]:
        return [each.strip() for each in text.split(",") if each.strip()]

    add = partial(parser.add_argument, metavar="GLOB,..", type=patterns, action="extend")
    add("--exclude", help="skip these files and folders, in place of the key `exclude`")
    add("--extend-exclude", help="skip these too")


def overrides_of(options: argparse.Namespace) -> Overrides:
    """From those of the flags above that the command has."""
    given = {name: value for name in Overrides._fields if (value := getattr(options, name, None)) is not None}
    if len(files := given.get("config", ())) > 1:
        raise UsageError("--config can be given only once; one file may `extend` another")
    given["config"] = files[0] if files else None
    # An unset variable must not quietly turn the configuration off.
    for name in ("config", "select", "exclude"):
        if given.get(name) in ("", []):
            raise UsageError(f"{_flag(name)} was given an empty value")
    return Overrides(**given)


def _declare(parser: Parser) -> None:
    parser.add_argument("--version", action="version", version=f"honestlint {__version__}")
    parser.add_argument("--schema", action="store_true", help="print the JSON schema of the configuration")
    parser.add_argument("--no-cache", action="store_true", help="neither use nor store earlier results")
    what = parser.add_argument_group("what to check (default: .)")
    what.add_argument("-c", dest="command", help="lint one shell command")
    what.add_argument("--stdin-filename", metavar="FILE", help="lint standard input as if it were this file")
    what.add_argument("--changed-since", metavar="REF", help="only what changed in git, and what depends on it")
    declare_rules(parser)
    declare_exclusions(parser)
    output, adoption, fixes = map(parser.add_argument_group, ("output", "adoption", "fixes"))
    output.add_argument("--format", help=f"{', '.join(FORMATS)} (default: text)")
    output.add_argument("--output", metavar="FILE", help="write the report to a file")
    output.add_argument("--statistics", action="store_true", help="add the number of findings of each rule")
    output.add_argument("--show-files", action="store_true", help="list what became of each file, and why")
    adoption.add_argument("--baseline", metavar="FILE", help="report only findings that this file does not hold")
    adoption.add_argument("--write-baseline", metavar="FILE", help="record today's findings in this file")
    adoption.add_argument("--exit-zero", action="store_true", help="do not exit 1 for findings; 2 and 3 stay")
    adoption.add_argument("--allow-unchecked", action="store_true", help="exit 0 where it would exit 3")
    fixes.add_argument("--fix", action="store_true", help="make the mechanical repairs")
    fixes.add_argument("--diff", action="store_true", help="print them as a patch, and change nothing")
    fixes.add_argument("--unsafe-fixes", action="store_true", help="include those that can stop code that passes")


def _check(options: argparse.Namespace) -> None:
    given = {name for name, value in vars(options).items() if value is not None and value is not False}
    for name, others in CONFLICTS.items():
        for other in others:
            if {name, other} <= given:
                raise UsageError(f"{_flag(name)} and {_flag(other)} cannot be used together")
    for name in sorted(given - {"command", "paths", "ignore", "warn", "extend_exclude"}):
        if not getattr(options, name):
            raise UsageError(f"{_flag(name)} was given an empty value")
    if options.schema and (options.paths or given != {"schema", "paths"}):
        raise UsageError("--schema goes alone")
    if options.format and options.format not in FORMATS:
        raise UsageError(unknown("format", options.format, FORMATS))
    if options.unsafe_fixes and not (options.fix or options.diff):
        raise UsageError("--unsafe-fixes needs --fix or --diff")
    if "command" in given and options.paths:
        raise UsageError(f"-c takes one quoted command and no paths, but `{options.paths[0]}` follows it")
    if "-" in options.paths and not options.stdin_filename:
        raise UsageError("`-` needs --stdin-filename, which tells what kind of file standard input is")
    if options.stdin_filename and options.paths not in ([], ["-"]):
        raise UsageError("--stdin-filename goes with `-` alone, not with other paths")


def _flag(name: str) -> str:
    return "-c" if name == "command" else "--" + name.replace("_", "-")
