"""Calls that build, split and search strings."""

from __future__ import annotations

import re

from lintrules.frontends.python.library.model import Models, Operands
from lintrules.frontends.python.shapes import elements, is_display, is_none, is_text, typical, unwrapped
from lintrules.frontends.python.strings import format_braces, joined, split_words
from lintrules.frontends.python.tracer import Tracer
from lintrules.ir.graph import Call, Op, Value
from lintrules.ir.values import known_text, text_of
from lintrules.knowledge.python import Meaning


def _string(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value:
    return joined(tracer, call.node, operands[:1])


def _split(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    if not operands:
        return None
    if meaning.operand or _is_pattern(tracer, operands[0]):
        return tracer.make(Op.MAP, call.node, *operands[1::-1], name="split", detail="regex") if operands[1:] else None
    separator = call.argument(0, "sep")
    if separator is None or is_none(separator):
        return _words(tracer, call, meaning, operands)
    if (
        separator.constant == " "
        and call.method == "split"
        and len(operands) == 2
        and text_of(operands[0])[:1].isalpha()
    ):
        return _words(tracer, call, meaning, operands)
    return tracer.make(Op.MAP, call.node, operands[0], separator, name="split")


def _words(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    if not operands:
        return None
    words = split_words(tracer, operands[0], quotes=not meaning.is_method) if is_text(operands[0]) else None
    if words is None:
        return tracer.make(Op.MAP, call.node, operands[0], name="lines", detail="words")
    return tracer.make(Op.LIST, call.node, *words)


def _join(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    if len(call.arguments) != 1:
        return None
    separator = operands[0] if meaning.is_method else tracer.builder.constant(call.node, " ")
    parts, between = elements(operands[-1]), known_text(separator)
    # A list of findings that may be empty is data; one that starts with fixed words is a command or a message.
    is_written_out = is_display(unwrapped(operands[-1])) or bool(
        parts and parts[0].op is Op.CONSTANT and between == " "
    )
    if not parts or between is None or not is_written_out:
        return tracer.make(Op.MAP, call.node, operands[-1], separator, name="join")
    if meaning.detail == "quoted":
        parts = [_quoted(tracer, call, part) for part in parts]
    return joined(tracer, call.node, parts, between)


def _quote(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    return _quoted(tracer, call, operands[0]) if operands else None


def _quoted(tracer: Tracer, call: Call, word: Value) -> Value:
    text = text_of(word)
    if "'" in text:
        return tracer.unknown(call.node, word)
    if not re.search(r"[\s|&;<>()$`\\\"*?\[#~]", text):
        return word
    quote = tracer.builder.constant(call.node, "'")
    return joined(tracer, call.node, [quote, word, quote])


def _format(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value:
    return format_braces(tracer, call.node, operands[0], call.arguments, call.keywords)


def _search(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    subject = operands[1] if len(operands) > 1 else call.keywords.get("string")
    if subject is None or not operands or (meaning.is_method and not _may_be_pattern(tracer, call, operands[0])):
        return None
    if meaning.name == "all":
        return tracer.make(Op.FILTER, call.node, subject, operands[0], name="regex")
    return tracer.make(Op.COMPARE, call.node, subject, operands[0], name="matches", detail=meaning.detail)


def _is_pattern(tracer: Tracer, value: Value) -> bool:
    return tracer.origin(value) in ("re.compile()", "regex.compile()")


def _may_be_pattern(tracer: Tracer, call: Call, value: Value) -> bool:
    """Clients have `search` methods too, so a receiver of unknown origin must be named like a pattern."""
    if _is_pattern(tracer, value) or call.method in ("fullmatch", "finditer"):
        return True
    inner = typical(value)
    if inner.op in (Op.ITEM, Op.PICK) and not call.keywords:
        return not is_text(call.arguments[0])
    return any(re.search(r"(?i)(^|_)(re|rx|pat)s?($|_)|regex|pattern", name) for name in (inner.name, *value.names))


def _affix(tracer: Tracer, call: Call, meaning: Meaning, operands: Operands) -> Value | None:
    if len(operands) < 2:
        return None
    return tracer.make(Op.COMPARE, call.node, *operands[:2], name="matches", detail=meaning.detail)


MODELS: Models = {
    "string": _string,
    "split": _split,
    "words": _words,
    "join": _join,
    "quote": _quote,
    "format": _format,
    "search": _search,
    "affix": _affix,
}
