"""Makefiles: each line of a recipe, and each `$(shell ..)`, with the shell that make would start for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial

from lintrules.findings import Unchecked
from lintrules.hosts import shells
from lintrules.hosts.fragment import Advice, Extraction, FileRule, Fragment
from lintrules.hosts.make import syntax
from lintrules.hosts.make.dollars import eaten_in
from lintrules.hosts.make.goals import Goals
from lintrules.hosts.make.includers import is_included_unseen, read_in_context
from lintrules.hosts.make.reader import Makefile, Rule
from lintrules.hosts.make.variables import Expander, Scope, Variable
from lintrules.hosts.rewrite import comments_above, rest, stand_in
from lintrules.hosts.script import line_advice
from lintrules.hosts.shells import Interpreter
from lintrules.hosts.targets import UNREAD, Targets, Use, add_step
from lintrules.hosts.unreadable import Unreadable
from lintrules.hosts.windows import looks_like_windows
from lintrules.project import Project
from lintrules.text import HOLE, SourceFile, Span, Text, join

# An unknown variable glued to a keyword can only be a prefix such as `$(Q)`.
_PREFIX = rf"[\s@+-]*(?:{HOLE}+(?=(?:if|for|while|until|case|set|cd|echo|test)\s|[(\[{{@])[\s@+-]*)?"
_FUNCTION = r"(?<!\$)\$[({][\w-]+\s"


def extract(file: SourceFile, project: Project) -> Extraction:
    if re.search(r"(?im)^! *(?:if|ifn?def|include)\b", file.content):  # Microsoft's NMAKE.
        return Extraction(ours=False)
    makefile = read_in_context(file, project)
    recipes = _Recipes(makefile, file)
    found = recipes.extract()
    if is_included_unseen(makefile, file, project):
        for fragment in found.fragments:
            fragment.shell_known, fragment.folder = False, None
    goals = found.targets = Goals(makefile, project.relative(makefile.top), partial(_steps, makefile), recipes.steps)
    goals.own = goals.written_in(file)
    return found


def targets(file: SourceFile, project: Project, given: Mapping[str, str] | None = None) -> Targets:
    """For a caller. A recipe is expanded only when it is asked for."""
    makefile = Makefile(file, project, given=given)
    return Goals(makefile, project.relative(file), partial(_steps, makefile), {})


def _steps(makefile: Makefile, rule: Rule) -> list[Fragment | Use]:
    try:
        return _Recipes(makefile, rule.recipe[0].file).add_rule(rule)
    except Unreadable:  # That file is listed as unchecked itself.
        return [UNREAD]


class _Recipes:
    def __init__(self, makefile: Makefile, file: SourceFile) -> None:
        self._makefile = makefile
        self._part = makefile.parts[file.path]
        self._file = self._part.file
        self._found = Extraction()
        self._prerequisites = makefile.prerequisites
        self._expander = Expander(makefile.variables)
        self._expander.allow_for(file)
        self._environment = makefile.environment
        self.steps: dict[Rule, list[Fragment | Use]] = {}

    def extract(self) -> Extraction:
        runner = self._runner({})
        for call in self._part.shell_calls:
            fragment = self._fragment(self._expander.expand(call.command), runner, call.variable)
            fragment.role, fragment.comments, fragment.editable = "value", call.comments, False
            shells.add(self._found, fragment, runner)
        for rule in self._part.rules:
            self.steps[rule] = self.add_rule(rule)
        if rejected := self._part.rejected:  # Make stops at the first, so one entry speaks for all.
            first, reason = min(rejected, key=lambda each: each[0].start)
            last = self._file.position(max(span.end for span, _ in rejected))[0]
            self._found.unchecked.append(Unchecked(first.file.path, first.line, last, reason))
        return self._found

    def add_rule(self, rule: Rule) -> list[Fragment | Use]:
        scope = self._scope(rule)
        runner = self._runner(scope)
        ignored = self._prerequisites.get(".IGNORE")
        ignores_errors = ignored is not None and (not ignored or not set(ignored).isdisjoint(rule.targets))
        steps, file_rule = [], self._file_rule(rule)
        recipe = rule.recipe[0].span().through(rule.recipe[-1].span())
        needed = self._prerequisites.get(rule.targets[0], ()) if rule.targets else ()
        eaten = tuple(one for line in rule.recipe for one in eaten_in(line, self._makefile.variables, needed))
        for command, prefix, comments in self._commands(rule, scope, runner):
            fragment = self._fragment(command, runner, " ".join(rule.targets))
            fragment.editable = _is_written_out(command, recipe)
            if fragment.advice and prefix.strip() and not re.match(r"\s*[@+-]", _line_at(command)):
                fragment.advice = Advice(f"{fragment.advice.pipefail}, with the `{prefix.strip()}` moved to the front")
            fragment.advisory = "-" in prefix or ignores_errors
            fragment.file_rule, fragment.eaten = file_rule, eaten
            fragment.comments = (*rule.comments, *comments)
            chosen = shells.FOREIGN if looks_like_windows(command.content) else runner
            steps.append(add_step(self._found, fragment, chosen))
        return steps

    def _file_rule(self, rule: Rule) -> FileRule | None:
        """Make remakes a target that is phony, has prerequisites or a `::` rule, or is given `-B`."""
        makefile, name = self._makefile, rule.targets[0] if len(rule.targets) == 1 else HOLE
        needs, phony = self._prerequisites.get(name, ()), self._prerequisites.get(".PHONY", ())
        if HOLE in name or name in phony or needs[:1] not in ([], ["|"]) or "::" in rule.head.content:
            return None
        flags = " ".join(value.content for value in self._expander.values("MAKEFLAGS", {}))
        if re.search(r"(?:^|\s)-?[a-zA-Z]*B|--always-make", flags) or any(HOLE in one for one in phony):
            return None
        is_entry = makefile.top.path.endswith(("Makefile", "makefile"))
        return FileRule(rule.head.span(), is_entry and not makefile.has_unread_parts)

    def _commands(self, rule: Rule, scope: Scope, runner: Interpreter) -> Iterator[tuple[Text, str, tuple[Text, ...]]]:
        """What each shell is given, the prefix that make took off it, and the comments above it."""
        lines = [(*_without_prefix(line), written) for written in rule.recipe for line in self._lines(written, scope)]
        if lines and ".ONESHELL" in self._prerequisites:
            first, *others = (line for line, _, _ in lines)
            if runner.language != "shell":  # Only for a shell does make look for prefixes after the first line.
                others = [line for written in rule.recipe for line in self._lines(written, scope)][1:]
            yield join("\n", [first, *others]), lines[0][1], self._comments_above(rule.recipe[0])
            return
        comments: tuple[Text, ...] = ()
        for line, prefix, written in lines:
            if line.content.startswith("#"):
                comments += (rest(line, 1),)
            elif line.content.strip():
                yield line, prefix + _without_prefix(written)[1], comments or self._comments_above(written)
                comments = ()

    def _lines(self, written: Text, scope: Scope) -> list[Text]:
        """A macro can turn one line of a recipe into several."""
        expanded = self._expander.expand(written, scope)
        return [expanded.slice(*span) for span in syntax.line_spans(expanded.content)]

    def _comments_above(self, line: Text) -> tuple[Text, ...]:
        return comments_above(self._file, line.span().start)

    def _fragment(self, text: Text, runner: Interpreter, label: str) -> Fragment:
        return Fragment(
            "shell",
            text,
            "make",
            advice=None if ".ONESHELL" in self._prerequisites else line_advice(runner),
            role="step",
            label=label.replace(HOLE, "..."),
            folder=self._makefile.folder,
            variables=self._environment,
        )

    def _scope(self, rule: Rule) -> Scope:
        scope: dict[str, Variable] = {}
        for target in rule.targets:
            scope |= self._makefile.target_scopes.of(target)
        needed = " ".join(rule.prerequisites).partition("|")[0].split()
        automatic = {"@": rule.targets[0] if len(rule.targets) == 1 else "", "<": " ".join(needed[:1])}
        automatic["^"] = " ".join(needed) if len(self._prerequisites.get(automatic["@"], ())) == len(needed) else ""
        for name, value in automatic.items():
            if value and not re.search("[%:*$]", value):  # A `$` awaits the second expansion.
                scope[name] = Variable((stand_in(value, rule.recipe[0]),), True)
        return scope

    def _runner(self, scope: Scope) -> Interpreter:
        programs = self._expander.values("SHELL", scope)
        flag_sets = self._expander.values(".SHELLFLAGS", scope)
        default_flags = not any(flags.file.path for flags in flag_sets)
        posix = ["-e"] if default_flags and ".POSIX" in self._prerequisites else []
        runner = shells.common(
            shells.interpreter([*program.content.split(), *flags.content.split(), *posix])
            for program in programs
            for flags in flag_sets
        )
        if "SHELLOPTS" in self._environment:
            runner = runner.with_environment(self._environment["SHELLOPTS"].content)
        return runner


def _line_at(command: Text) -> str:
    span = command.span()
    return span.file.line(span.line)


def _is_written_out(command: Text, recipe: Span) -> bool:
    """It comes from no macro or function of make's, which other rules or settings may expand in another way."""
    span = command.span()
    return (
        span.file.path == recipe.file.path
        and recipe.through(span) == recipe
        and not re.search(_FUNCTION, recipe.source)
    )


def _without_prefix(line: Text) -> tuple[Text, str]:
    found = re.match(_PREFIX, line.content)
    prefix = found[0] if found else ""
    return rest(line, len(prefix)), prefix
