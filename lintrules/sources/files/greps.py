"""Reads the command line of grep, rg and git grep: the pattern and its dialect, and the files that are searched."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from functools import partial
from typing import cast

from lintrules.ir.commands import Command
from lintrules.ir.graph import Op, Value
from lintrules.ir.options import Argument
from lintrules.ir.values import likely_text, upstream
from lintrules.knowledge.languages import ripgrep_type
from lintrules.project import Project
from lintrules.sources.files.coverage import Reach, expand_braces, name_matches, path_matches, reaches_of
from lintrules.sources.patterns.dialects import Dialect
from lintrules.sources.patterns.pattern import Pattern
from lintrules.sources.patterns.search import Search, Sieve, Unit
from lintrules.text import HOLE

_FLAG_DIALECTS: dict[Dialect, tuple[str, ...]] = {
    "fixed": ("-F", "--fixed-strings"),
    "pcre": ("-P", "--perl-regexp", "--pcre2"),
    "extended": ("-E", "--extended-regexp"),
}


def pattern_arguments(command: Command) -> list[Argument]:
    options = command.options
    return [] if options.has("-f", "--file", "--files") else options.all("-e", "--regexp") or options.operands[:1]


def pattern_of(command: Command, written: Sequence[str] | None = None) -> Pattern | None:
    """None if a part of it is not known. `written` stands in for the command's own patterns."""
    options = command.options
    if written is None:
        written = [likely_text(argument.value)[argument.offset :] for argument in pattern_arguments(command)]
    if not written or any(HOLE in one for one in written):
        return None
    chosen = (dialect for dialect, flags in _FLAG_DIALECTS.items() if options.has(*flags))
    dialect = next(chosen, cast(Dialect, command.facts.dialect or "basic"))
    flags = "i" * options.has("-i", "--ignore-case") + "m" * (not by_line(command))
    edges = ("^", "$") if options.has("-x", "--line-regexp") else ("", "")
    if options.has("-w", "--word-regexp"):
        edges = r"(?<!\w)", r"(?!\w)"
    # Under -z a dot matches a newline, except in PCRE.
    dots = options.has("--multiline-dotall") or (not by_line(command) and dialect in ("basic", "extended"))
    return Pattern([line for one in written for line in one.split("\n")], dialect, flags + "s" * dots, *edges)


def sieve_of(command: Command) -> Sieve | None:
    pattern = pattern_of(command)
    return None if pattern is None else Sieve(pattern, not command.options.has("-v", "--invert-match"))


def search_of(command: Command, pattern: Pattern) -> Search:
    options = command.options
    each_match = options.has("--count-matches") or (options.has("-o", "--only-matching") and not options.has("-c"))
    asks_for_any = lists_files(command) or options.has("-q", "--quiet")
    unit: Unit = "files" if asks_for_any else "matches" if each_match or not by_line(command) else "lines"
    files = files_read(command)
    many = recurses(command) or len(files) > 1 or any(file.inputs[0].op is Op.PATHS for file in files)
    named = (many or bool(command.wrappers) or options.has("-H")) and not options.has("-h", "--no-filename")
    return Search(pattern, by_line(command), unit, prefix="{path}:" * named + "{number}:" * options.has("-n"))


def by_line(command: Command) -> bool:
    return not command.options.has(*command.facts.multiline_with.split())


def lists_files(command: Command) -> bool:
    return command.options.has("-l", "--files-with-matches", "--name-only")


def recurses(command: Command) -> bool:
    recursive = ("-r", "-R", "--recursive", "--dereference-recursive")
    return command.facts.recursive or command.options.has(*recursive)


def files_read(command: Command) -> list[Value]:
    """The FILE values that the command opens itself."""
    data = upstream(command.reply.inputs[0], lambda through: through.op is Op.STREAM)
    return [value for value in data if value.op is Op.FILE and value.step is command]


def narrowed(command: Command, reach: Reach) -> Reach:
    """Less the files that the command's own flags leave out."""
    if command.facts.pathspecs:
        left_out = [operand.text for operand in command.options.operands if excluded_spec(operand.text)]
        return _without(reach, left_out)
    globs = _globs(command, "--include", "-g", "--glob", "--iglob")
    wanted = [glob for glob in globs if not glob.startswith("!")]
    wanted += [glob for name in _globs(command, "-t", "--type") for glob in ripgrep_type(name)]
    unwanted = [glob[1:] for glob in globs if glob.startswith("!")] + _globs(command, "--exclude", "--exclude-dir")
    unwanted += [glob for name in _globs(command, "-T", "--type-not") for glob in ripgrep_type(name)]
    if command.facts.skips_hidden and not command.options.has("--hidden", "-.", "-uu"):
        reach = reach.where(partial(_is_in_view, reach.glob))
    if wanted:
        reach = reach.where(partial(_any_matches, wanted), wanted, command).limited_to(wanted)
    return reach.where(lambda path: not any(_holds(glob, path) for glob in unwanted)) if unwanted else reach


def pathspecs(project: Project, command: Command, specs: Sequence[str]) -> list[Reach]:
    """In git's patterns, `*` spans folders."""
    reaches = []
    wanted = [spec for spec in specs if not excluded_spec(spec)]
    for spec in wanted if wanted or specs else ["."]:
        for reach in reaches_of(project, command.folder, spec, deep=True):
            if "*" in reach.glob:
                folder = Reach(posixpath.dirname(reach.glob.partition("*")[0]) or ".", True).limited_to([reach.glob])
                reach = folder.where(partial(name_matches, reach.glob), [posixpath.basename(reach.glob)], command)
            reaches.append(_without(reach, [spec for spec in specs if excluded_spec(spec)]))
    return reaches


def excluded_spec(spec: str) -> str:
    return next((spec.removeprefix(sign) for sign in (":!", ":^", ":(exclude)") if spec.startswith(sign)), "")


def _without(reach: Reach, specs: Sequence[str]) -> Reach:
    globs = [excluded_spec(spec).rstrip("/") + ending for spec in specs for ending in ("", "/*")]
    return reach.where(lambda path: not any(name_matches(glob, path) for glob in globs)) if globs else reach


def _globs(command: Command, *flags: str) -> list[str]:
    return [glob for argument in command.options.all(*flags) for glob in expand_braces(argument.text)]


def _any_matches(globs: Sequence[str], path: str) -> bool:
    return any(path_matches("**/" + glob.replace(HOLE, "*"), path) for glob in globs)


def _holds(glob: str, path: str) -> bool:
    """The glob names the file, or a folder above it."""
    return path_matches(f"**/{glob.strip('/')}/**", path)


def _is_in_view(glob: str, path: str) -> bool:
    """A hidden file or folder is searched only if the operand spells its dot."""
    spelled = [part for part in glob.split("/") if part.startswith(".")]
    return all(any(name_matches(part, name) for part in spelled) for name in path.split("/") if name.startswith("."))
