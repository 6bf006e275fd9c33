"""How the stages of a pipeline treat each other."""

from __future__ import annotations

import re

from lintrules.analysis.uses import as_data, downstream
from lintrules.ir.commands import Command
from lintrules.ir.graph import Op
from lintrules.sources.traits import is_known_to, is_wrapped_by

_ENDS_EARLY = {
    "sed": r"(?<![A-Za-z])[qQ](?![A-Za-z])",
    "awk": r"\b(?:exit|nextfile)\b|^\s*BEGIN",
    "jq": r"\b(?:halt|halt_error|inputs?)\b",
}
_FILTERS = ("tee", "cat", "wc", "sort", "reshape", "rewrite", "compress", "digest", "head", "grep", *_ENDS_EARLY)


def stops_early(reader: Command) -> bool:
    options = reader.options
    if is_wrapped_by("runs_for_each_line", reader):
        return False
    if reader.facts.like == "grep":
        return options.has("-q", "--quiet", "--silent", "-m", "--max-count", "-l")
    if reader.facts.like == "awk":
        return any(re.search(r"\bexit\b", operand.text.partition("END")[0]) for operand in options.operands[:1])
    return reader.output.op is Op.CUT and reader.output.name == "head" and "p" not in reader.argv[-1]


def drains(reader: Command | None) -> bool:
    """It is known to read its input to the end, so that no writer gets a broken pipe."""
    if reader is None or reader.function is not None or reader.stdin is None:
        return False
    if is_wrapped_by("runs_for_each_line", reader):
        return True
    like = reader.facts.like
    if like not in _FILTERS or stops_early(reader) or is_known_to("cuts", reader) or is_known_to("pages", reader):
        return False
    if like in _ENDS_EARLY and (reader.options.has("-f", "--file", "--from-file") or _may_end_early(reader)):
        return False
    return like in ("jq", "compress") or reader.output in downstream(reader.stdin, as_data)


def _may_end_early(reader: Command) -> bool:
    if reader.facts.like == "jq" and reader.options.has("-n", "--null-input"):
        return True
    return any(re.search(rf"{_ENDS_EARLY[reader.facts.like]}|^\ufdd0+$", word) for word in reader.argv[1:])
