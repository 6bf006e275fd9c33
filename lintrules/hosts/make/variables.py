"""Make's variables, and their expansion as far as the makefiles settle it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from lintrules.hosts.make.syntax import reference_end, split_arguments
from lintrules.hosts.rewrite import rest, stand_in, strip
from lintrules.hosts.unreadable import Unreadable
from lintrules.text import HOLE, SourceFile, Text, TextBuilder, join
from lintrules.tuples import NamedTuple

MAX_DEPTH = 60
MAX_WORK = 20_000_000
"""In characters, where following a reference counts as `_REFERENCE_COST`. A long file gets more."""
MAX_REPEATS = 8
_REFERENCE_COST = 300


class Variable(NamedTuple):
    """There are several `values` if conditionals leave the choice open. `expanded` ones are used as they are."""

    values: tuple[Text, ...]
    expanded: bool = False


Scope = Mapping[str, Variable]


class Expander:
    """Expands references. What comes from a macro of several lines in the same file still points at its body."""

    def __init__(self, variables: Scope) -> None:
        self._variables = variables
        self._active: list[str] = []
        self._depth = 0
        self._work = 0
        self._limit = MAX_WORK
        self.on_eval: Callable[[Text], None] | None = None

    def allow_for(self, file: SourceFile) -> None:
        self._limit = max(self._limit, MAX_WORK + _REFERENCE_COST * len(file.content))

    def expand(self, text: Text, local: Scope | None = None) -> Text:
        content = text.content
        self._spend(len(content))
        if "$" not in content:
            return text
        builder = TextBuilder(text)
        position = 0
        while (start := content.find("$", position)) >= 0:
            builder.copy(position, start)
            position = reference_end(content, start)
            if content.startswith("$$", start):
                builder.put("$", start, position)
                continue
            bracketed = position - start > 2
            inner = text.slice(start + 1 + bracketed, position - bracketed)
            value = self._reference(inner, local or {})
            if isinstance(value, str):
                builder.put(value, start, position)
            else:
                builder.extend(value)
        builder.copy(position, len(content))
        self._spend(builder.length)
        return builder.build()

    def values(self, name: str, local: Scope) -> list[Text]:
        """Everything that the variable may hold; nothing if it is not defined, or is defined by itself."""
        variable = local.get(name) or self._variables.get(name)
        if variable is None or name in self._active:
            return []
        if variable.expanded:
            self._spend(sum(len(value.content) for value in variable.values))
            return list(variable.values)
        self._active.append(name)
        values = [self.expand(value, local) for value in variable.values]
        self._active.pop()
        return values

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > self._limit:
            references = MAX_WORK // _REFERENCE_COST
            raise Unreadable(f"its variables expand to more than {MAX_WORK:,} characters or {references:,} references")

    def _reference(self, inner: Text, local: Scope) -> Text | str:
        """A Text keeps its own positions; a str takes the place of the reference."""
        self._spend(_REFERENCE_COST)
        if self._depth == MAX_DEPTH:
            raise Unreadable(f"its variables are nested more than {MAX_DEPTH} levels deep")
        self._depth += 1
        function = re.match(r"([a-z-]+)\s+", inner.content)
        if function:
            value = self._function(function[1], rest(inner, function.end()), local)
        else:
            value = self._variable(self.expand(inner, local).content, local, inner.file)
        self._depth -= 1
        return value

    def _variable(self, name: str, local: Scope, user: SourceFile) -> Text | str:
        values = self.values(name, local)
        contents = {value.content for value in values}
        if len(contents) != 1:
            return _either(contents)
        value = values[0]
        is_macro = "\n" in value.content or (";" in value.content and "\n" in value.span().source)
        return value if is_macro and value.file is user else value.content

    def _function(self, name: str, written: Text, local: Scope) -> Text | str:
        if name in ("info", "warning", "error"):
            return ""
        if name == "eval":
            if self.on_eval:
                self.on_eval(self.expand(written, local))
            return ""
        if name == "strip":
            return strip(self.expand(written, local))
        if name == "shell":
            lookup = re.fullmatch(r"(?:which|command -v|type -[pP]) +([\w.-]+)(?: +2> */dev/null)?\s*", written.content)
            return f"{HOLE}/{lookup[1]}" if lookup else HOLE
        arguments = split_arguments(written, 3 if name in ("foreach", "if", "subst") else None)
        if name == "call":
            macro, *values = (self.expand(argument, local) for argument in arguments)
            omitted = [written.slice(0, 0)] * (9 - len(values))
            numbered = {str(number): Variable((value,), True) for number, value in enumerate(values + omitted, 1)}
            return self._variable(macro.content.strip(), {**local, **numbered}, written.file)
        if name == "foreach" and len(arguments) == 3:
            return self._foreach(arguments[0], arguments[1], arguments[2], local)
        if name == "if" and len(arguments) > 1:
            condition = self.expand(arguments[0], local).content.strip()
            branches = [self.expand(branch, local) for branch in (*arguments[1:], written.slice(0, 0))[:2]]
            if condition and not condition.replace(HOLE, "").strip():
                return _either({branch.content for branch in branches})
            return branches[0 if condition else 1]
        if name == "subst" and len(arguments) == 3:
            old, new, subject = (self.expand(argument, local).content for argument in arguments)
            self._spend(subject.count(old) * len(new))
            return subject.replace(old, new) if old and HOLE not in old else HOLE
        if name in ("abspath", "realpath"):
            path = self.expand(written, local).content.strip()
            return f"{HOLE}/{path.rpartition('/')[2]}" if re.fullmatch(r"(?:\S*/)?\w[^\s/]*", path) else HOLE
        if name in ("addprefix", "addsuffix") and len(arguments) == 2:
            added, words = (self.expand(argument, local).content for argument in arguments)
            self._spend(len(words.split()) * len(added))
            pairs = ((added, word) if name == "addprefix" else (word, added) for word in words.split())
            return HOLE if HOLE in words else " ".join(map("".join, pairs))
        return HOLE

    def _foreach(self, name: Text, words: Text, body: Text, local: Scope) -> Text | str:
        items = self.expand(words, local).content.split()
        if len(items) > MAX_REPEATS or any(HOLE in item for item in items):
            items = [HOLE, HOLE]  # Twice, because only the last round's status counts.
        rounds = [
            self.expand(body, {**local, name.content.strip(): Variable((stand_in(item, words),), True)})
            for item in items
        ]
        return join(" ", rounds) if rounds else ""


def _either(contents: set[str]) -> str:
    """What stands for one of several values, or for none. It keeps what the shell's grammar needs of them."""
    stripped = {content.strip() for content in contents}
    if "@" in stripped and stripped <= {"@", "", HOLE}:
        return "@"
    endings = {content[-2:] if content.endswith(("&&", "||")) else content[-1] for content in stripped if content}
    return HOLE + endings.pop() if len(endings) == 1 and endings <= {";", "&&", "||", "|"} else HOLE
