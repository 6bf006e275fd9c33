"""What later CI steps make of an empty value that an earlier one published."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto

from lintrules.ir.graph import Effect, Flow
from lintrules.ir.values import text_of
from lintrules.knowledge.commands import Programs

_NAME = re.compile(r"(?:^|^export |variable=|name=)([\w-]+)(?:=|<<|[;\]]|::)", re.MULTILINE)
_KEY = re.compile(r"^[\s-]*(?:(?:run|command|script|bash): +)?")


class Reading(Enum):
    PARSES = auto()  # as JSON, which an empty string is not
    TESTS_EMPTINESS = auto()
    DECIDES = auto()
    VANISHES = auto()  # an unquoted argument of its own, in the same job
    SHIPS = auto()  # the end of a name that is valid without it, as `v$VERSION` is, given to a deployment
    OTHER = auto()  # part of a URL, a tag or a path, where a gap tends to show


_SHAPES = {
    Reading.PARSES: r"(?i:fromJSON)\(\s*{0}",
    Reading.TESTS_EMPTINESS: r"{0}\s*[=!]=\s*''|-[nz] \"?{0}|\b(?:eq|ne)\({0},\s*''\)",
    Reading.DECIDES: r"^[\s-]*(?:if|condition):.*{0}|\[ .*{0}.* \]",
    Reading.VANISHES: r"^[^\"'#=]*\w +{0}(?: |$)",
    Reading.SHIPS: r"(?:\w|\w-|://\S+/){0}/?[\"']?(?: |$)",
    Reading.OTHER: r"{0}",
}


def readings_of(flow: Flow, publication: Effect) -> set[Reading] | None:
    """How the rest of the file reads the value. None if it has no name to look for."""
    names = _NAME.findall(text_of(publication.value)) if publication.value is not None else []
    if not names:
        return None
    lines = flow.fragment.text.file.content[flow.fragment.text.span().end :].splitlines()
    in_job = tuple(
        line for step in flow.fragment.job for line in map(str.strip, step.text.span().source.splitlines()) if line
    )
    found = set()
    for read in _reads(names, lines):
        for line in filter(re.compile(read).search, lines):
            reading = next(reading for reading, shape in _SHAPES.items() if re.search(shape.format(read), line))
            is_elsewhere = reading is Reading.VANISHES and not line.rstrip().endswith(in_job)
            is_harmless = reading is Reading.SHIPS and not _ships(flow, line)
            found.add(Reading.OTHER if is_elsewhere or is_harmless else reading)
    return found


def _ships(flow: Flow, line: str) -> bool:
    command = _KEY.sub("", line)
    facts = flow.knowledge.index(Programs).find(command.split() or [""])
    return facts.kind == "deploy" or (bool(facts.ships_with) and re.search(facts.ships_with, command) is not None)


def _reads(names: list[str], lines: list[str]) -> Iterator[str]:
    """Patterns for the value under its own name, and under those of the variables that are set to it."""
    for name in map(re.escape, names):
        expression = rf"(?:\$\{{\{{\s*)?\b[\w.-]*(?:outputs|env)\.{name}(?![\w-])(?:\s*\}}\}})?"
        yield expression
        yield rf"\bvariables(?:\['{name}'\]|\.{name}\b)"
        aliases = (re.match(rf"\s*(\w+)(?:: +|=)[\"']?{expression}", line) for line in lines)
        for variable in {name, *(alias[1] for alias in aliases if alias)}:
            yield rf"\$[{{(]?{variable}\b[}})]?"
