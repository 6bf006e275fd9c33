"""Reads a makefile and its includes into variables and rules. Conditionals are not decided: both branches count."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lintrules.hosts.folders import ancestors
from lintrules.hosts.make import syntax
from lintrules.hosts.make.syntax import Assignment
from lintrules.hosts.make.targets import TargetScopes
from lintrules.hosts.make.variables import Expander, Variable
from lintrules.hosts.rewrite import comments_above, rest, stand_in, strip, substitute
from lintrules.hosts.unreadable import Unreadable
from lintrules.knowledge.hosts import make_variables
from lintrules.project import Project
from lintrules.text import HOLE, SourceFile, Text, join

MAX_NESTING = 20
MAX_CHOICES = 6
_DEFINE = r"\s*(?:(?:export|override)\s+)*define\s+(?![:+?!]?=)(\S+?)\s*((?::{1,3}|[+?!])?=)?\s*(?:#.*)?$"


@dataclass
class Rule:
    targets: list[str]
    prerequisites: list[str]
    comments: tuple[Text, ...]
    recipe: list[Text] = field(default_factory=list)


class ShellCall(NamedTuple):
    command: Text
    variable: str
    comments: tuple[Text, ...]


@dataclass
class Part:
    """What stands in one of the files."""

    file: SourceFile
    rules: list[Rule] = field(default_factory=list)
    """Those that have a recipe."""
    shell_calls: list[ShellCall] = field(default_factory=list)


class Makefile:
    """All that `make` would read, started on `top`. `edited` is a file whose content differs from the project's.

    The checks of all the files that it includes share it, so nothing in it changes once it is read.
    """

    def __init__(self, top: SourceFile, project: Project, edited: SourceFile | None = None) -> None:
        self.top = top
        self.folder = posixpath.dirname(project.relative(top)) or "."
        defaults = {".RECIPEPREFIX": "", **make_variables()}
        self.variables = {name: Variable((SourceFile("", value).text,), True) for name, value in defaults.items()}
        self.prerequisites: dict[str, list[str]] = {}
        self.target_variables: dict[str, dict[str, Variable]] = {}
        self.exported: set[str] = set()
        self.parts: dict[str, Part] = {}
        """By absolute path."""
        self.include_is_missing = False
        self._expander = Expander(self.variables)
        self._edited = edited
        self._project = project
        self._conditions: list[str] = []
        self._rule: Rule | None = None
        self._nesting = 0
        self._expander.on_eval = self._read
        self._read_file(top)
        self._expander.on_eval = None
        self.target_scopes = TargetScopes(self.target_variables, self.prerequisites)
        self.environment = {
            name: values[0] for name in sorted(self.exported) if len(values := self._expander.values(name, {})) == 1
        }

    def _read_file(self, file: SourceFile) -> None:
        self.parts[file.path] = Part(file)
        self._expander.allow_for(file)
        self._read(file.text)

    def _read(self, text: Text) -> None:
        if self._nesting == MAX_NESTING:
            raise Unreadable(f"its includes and evals are nested more than {MAX_NESTING} levels deep")
        self._nesting += 1
        spans = syntax.line_spans(text.content)
        for start, end in spans:
            line = text.slice(start, end)
            prefix = self._recipe_prefix()
            if self._rule and line.content.startswith(prefix):
                self._add_recipe_line(self._rule, substitute(rest(line, 1), f"(?<=\n){re.escape(prefix)}", ""))
            elif define := re.match(_DEFINE, line.content):
                self._rule = None
                name, body = line.slice(*define.span(1)), _define_body(text, end, spans)
                self._assign(Assignment(name, define[2] or "=", body, False), self.variables)
            elif not line.content.lstrip().startswith("#"):
                self._statement(line)
        self._rule = None
        self._nesting -= 1

    def _recipe_prefix(self) -> str:
        chosen = self.variables.get(".RECIPEPREFIX")
        return (chosen.values[-1].content[:1] if chosen else "") or "\t"

    def _add_recipe_line(self, rule: Rule, line: Text) -> None:
        self._extend_recipe(rule, line)
        self._note_shell_calls(syntax.collapse(line), "", None)
        for name in re.findall(r"\$\(eval\s+(?:export\s+)?(\w+)\s*[:+?]?=", line.content):
            self.variables[name] = Variable((stand_in(HOLE, line),), True)

    def _extend_recipe(self, rule: Rule, line: Text) -> None:
        if not rule.recipe:
            self.parts[line.file.path].rules.append(rule)
        rule.recipe.append(line)

    def _statement(self, raw: Text) -> None:
        line, comment = syntax.split_comment(syntax.collapse(raw))
        keyword, argument = [*line.content.split(None, 1), "", ""][:2]
        if not keyword or self._conditional(keyword.partition("(")[0], argument):
            self._note_shell_calls(line, "", comment)
            return
        self._rule = None
        assigned = syntax.assignment(line)
        self._note_shell_calls(line, assigned.name.content.strip() if assigned else "", comment)
        if assigned:
            self._assign(assigned, self.variables)
        elif keyword in ("include", "-include", "sinclude"):
            self._include(rest(line, len(line.content) - len(argument)), required=keyword == "include")
        elif keyword == "export":
            self.exported.update(argument.split())
        elif colon := syntax.find_outside_references(line.content, "&?::?"):
            self._rule_line(raw, line, colon, comment)
        else:
            self._expander.expand(line)

    def _conditional(self, keyword: str, argument: str) -> bool:
        if keyword in ("ifeq", "ifneq", "ifdef", "ifndef"):
            self._conditions.append(f"{keyword} {argument.strip()}")
        elif keyword in ("else", "endif"):
            self._conditions[-1:] = [f"else {argument}".strip()] if keyword == "else" else []
        else:
            return False
        return True

    def _rule_line(self, raw: Text, line: Text, colon: re.Match[str], comment: Text | None) -> None:
        targets = self._expander.expand(line.slice(0, colon.start())).content.split()
        after = rest(line, colon.end())
        if assigned := syntax.assignment(after):
            for target in targets:
                self._assign(assigned, self.target_variables.setdefault(target, {}))
            return
        semicolon = syntax.find_outside_references(after.content, ";")
        needed = self._expander.expand(after.slice(0, semicolon.start()) if semicolon else after).content
        self._rule = Rule(targets, needed.split(), _comments(line, comment))
        for target in targets:
            self.prerequisites.setdefault(target, []).extend(self._rule.prerequisites)
        if semicolon and (written := syntax.find_outside_references(raw.content, ";")):
            self._extend_recipe(self._rule, rest(raw, written.end()))

    def _assign(self, assigned: Assignment, scope: dict[str, Variable]) -> None:
        name = self._expander.expand(assigned.name).content.strip()
        operator, value = assigned.operator, assigned.value
        if assigned.exported:
            self.exported.add(name)
        earlier = scope.get(name) or self.variables.get(name)
        if operator == "?=" and earlier:
            return
        is_open = any(condition != f"ifndef {name}" for condition in self._conditions)
        if operator == "!=":
            self.parts[value.file.path].shell_calls.append(ShellCall(value, name, _comments(value, None)))
        if operator == "!=" or (operator == "?=" and not value.content.strip()):
            value = stand_in(HOLE, value if value.content else assigned.name)
        expanded = operator.startswith(":") or (operator == "+=" and earlier is not None and earlier.expanded)
        if expanded:
            value = self._expander.expand(value, scope if scope is not self.variables else None)
        values = (value,)
        if operator == "+=" and earlier:
            is_shell = name in ("SHELL", ".SHELLFLAGS")
            extra = stand_in(HOLE, value) if is_open and not is_shell else value
            scope[name] = Variable(tuple(join(" ", [old, extra]) for old in earlier.values), expanded)
        elif is_open:
            # With one assignment seen, the other branch may still leave the variable to the environment.
            others = self._choices(earlier, expanded) if earlier else (stand_in(HOLE, assigned.name),)
            scope[name] = Variable((*others, *values)[-MAX_CHOICES:], expanded)
        else:
            scope[name] = Variable(values, expanded)

    def _choices(self, earlier: Variable, expanded: bool) -> tuple[Text, ...]:
        """The earlier values, in the flavour of the new one."""
        values = earlier.values
        if self._conditions[-1] == "else" and len(values) > 1:
            values = values[1:]
        if earlier.expanded == expanded:
            return values
        return tuple(self._expander.expand(old) if expanded else substitute(old, r"\$", "$$") for old in values)

    def _include(self, written: Text, required: bool) -> None:
        patterns = substitute(written, r"\$\((?:sort \$\()?wildcard ([^()]*)\)\)?", lambda call: call[1])
        for pattern in self._expander.expand(patterns).content.split():
            files = [file for path in self._locate(pattern, written.file) if (file := self._project.read(path))]
            if required and not files and not re.search(r"\*|\.(?:d|env)$", pattern):
                self.include_is_missing = True
            for file in files:
                if file.path not in self.parts:
                    self._read_file(self._edited if self._edited and file.path == self._edited.path else file)

    def _locate(self, pattern: str, includer: SourceFile) -> list[str]:
        """After an unknown folder, as in `$(ROOT)/x.mk`, the rest is looked for beside the includer and above it."""
        folders = [self.folder]
        if HOLE in pattern:
            pattern = pattern.rpartition(HOLE)[2].lstrip("/")
            folders = list(ancestors(self._project.relative(includer)))
        for folder in folders if pattern else ():
            path = self._project.resolve(folder, pattern)
            if path and (paths := self._project.glob(path)):
                return paths
        return []

    def _note_shell_calls(self, line: Text, variable: str, comment: Text | None) -> None:
        for command in syntax.shell_calls(line) if "shell" in line.content else ():
            self.parts[line.file.path].shell_calls.append(ShellCall(strip(command), variable, _comments(line, comment)))


def _comments(line: Text, beside: Text | None) -> tuple[Text, ...]:
    return (*comments_above(line.file, line.span().start), *([beside] if beside else []))


def _define_body(text: Text, header_end: int, spans: Iterator[tuple[int, int]]) -> Text:
    """Takes the lines up to the matching `endef` from `spans`."""
    depth = 1
    for start, end in spans:
        line = text.content[start:end]
        depth += bool(re.match(_DEFINE, line)) - bool(re.match(r"\s*endef\s*(?:#|$)", line))
        if not depth:
            return syntax.collapse(text.slice(header_end + 1, max(header_end + 1, start - 1)))
    raise Unreadable(f"a `define` in {os.path.basename(text.file.path)} has no `endef`")
