"""What the idioms of miscounted-lines share: whether an error matters, and how it is reported."""

from __future__ import annotations

import re

from lintrules.analysis.uses import Role, role_of
from lintrules.findings import Fix
from lintrules.flow.scans.harm import Harm
from lintrules.flow.scans.purpose import label_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Effect, Flow, Op, Value
from lintrules.ir.values import known_text, text_of
from lintrules.knowledge.listings import LabelKind, label_words
from lintrules.knowledge.phrases import words_in
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files.paths import read_by
from lintrules.text import HOLE, SourceFile

_RESULTS = {"verdict": "a test on it can go the wrong way", "reported": "the wrong number is reported"}


def miscount(
    count: Value,
    problem: str,
    repair: str,
    harm: Harm | None,
    *marks: Mark,
    strict: bool = False,
    fix: Fix | None = None,
) -> Fault | None:
    """None if the error does no harm."""
    if harm is None:
        return None
    pipeline = count.step.pipeline if isinstance(count.step, Command) else None
    at = (pipeline or count).span
    trusted = (next((value for value in harm.path if value.op is Op.COMPARE), None) or harm.at).span
    if not trusted.overlaps(at) and "\n" not in trusted.source:
        marks += (Mark(trusted, "trusted here"),)
    message = f"{problem}; {_RESULTS[harm.kind]}" if harm.kind in _RESULTS else problem
    return Fault(Mark(at, "miscounts"), message, repair, marks, strict=strict, fix=fix)


def says(flow: Flow, harm: Harm, kind: LabelKind) -> bool:
    """Whether the number's names, or the words printed with it, are of this kind."""
    labels = [label_of(flow, list(one.path), one.at) for one in (harm, *harm.others)]
    return bool(label_words(kind).intersection(words_in("\n".join(labels))))


def is_read_by_a_program(harm: Harm) -> bool:
    """It is tested, added up, published, put into JSON, or handed on with no words around it."""
    test = next((value for value in harm.path if value.op in (Op.COMPARE, Op.ARITHMETIC)), None)
    if test is not None:
        # To compare it as text with another count raises no error, and goes wrong only if that is zero too.
        return test.op is Op.ARITHMETIC or bool(test.detail) or any(map(known_text, test.inputs))
    if isinstance(harm.at, Effect) and role_of(harm.at, harm.path[-1]) is Role.PUBLISHED:
        return True
    return re.search(rf'": ?{HOLE}|\A(?:\w+=)?[\W\d_]*\Z', _sentence_of(harm)) is not None


def _sentence_of(harm: Harm) -> str:
    """The text that the number is first put into."""
    return next((text_of(value) for value in harm.path if value.op is Op.TEXT), HOLE)


def files_behind(flow: Flow, content: Value) -> list[SourceFile]:
    return [file for _, file in read_by(flow, content).read()] if content.op is Op.FILE else []
