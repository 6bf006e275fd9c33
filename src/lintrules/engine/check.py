"""Checks one file in this process: fragments, flows, rules, findings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from lintrules import hosts
from lintrules.engine import limits
from lintrules.engine.jobs import COMMAND_HOST, Job, Result
from lintrules.engine.precedence import Claim
from lintrules.engine.suppression import MARKER, Suppressions
from lintrules.engine.verdicts import decide
from lintrules.flow.graph import Flow
from lintrules.flow.trace import trace
from lintrules.hosts.fragment import Extraction
from lintrules.knowledge.phrases import is_retired, is_vendored
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project
from lintrules.rules import catalogue
from lintrules.text import SourceFile


class Signs:
    """The active rules' signs, searched one by one: joined into one pattern they would lose re's fast scan."""

    def __init__(self, rules: Iterable[str]) -> None:
        self._rules = rules

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        signs = [MARKER, *(sign for name in self._rules for sign in catalogue.load(name).python_signs)]
        return [re.compile(sign) for sign in dict.fromkeys(signs)]

    def search(self, text: str) -> re.Match[str] | None:
        return next((match for pattern in self._patterns if (match := pattern.search(text))), None)


signs_of = cache(Signs)


def check(job: Job, file: SourceFile, project: Project, signs: Signs | None = None) -> Result:
    """Raises whatever a host, a parser or a rule raises. `signs` stands in for the pre-filter of the settings."""
    settings = job.settings
    if job.host == COMMAND_HOST:
        extraction = Extraction([hosts.command_fragment(file)])
    else:
        extraction = hosts.extract(file, project, strict=settings.strict)
    suppressions = Suppressions(file)
    has_marker = MARKER in file.content
    path = project.relative(file)
    is_sidelined = is_vendored(path) or is_retired(path)
    is_unheard = is_sidelined and not settings.strict and not has_marker
    prefilter = (signs or signs_of(() if is_unheard else settings.rules)) if settings.prefilter else None
    claims: list[Claim] = []
    unchecked = list(extraction.unchecked)
    for fragment in extraction.fragments:
        if fragment.strict_only and not settings.strict:
            continue
        flow = trace(fragment, project, _knowledge(settings.additions), prefilter)
        is_weak = fragment.strict_only or is_sidelined
        claims += (
            claim for claim in _claims(flow, settings.rules, is_weak) if claim.fault.at.span.file.path == file.path
        )
        unchecked += (entry for entry in flow.unchecked if entry.path == file.path)
        if has_marker:
            for comment in flow.comments:
                if MARKER in comment.text and not comment.is_docstring:
                    suppressions.add(comment.span, comment.text, comment.subject)
            for text in fragment.comments:
                suppressions.add(text.span(), text.content, fragment.text.span())
    if has_marker and job.host == "markdown":
        suppressions.add_markdown()
    result = decide(claims, unchecked, suppressions, settings)
    return result._replace(not_read=tuple(extraction.not_read), ours=extraction.ours)


def _claims(flow: Flow, rules: Iterable[str], is_weak: bool) -> Iterator[Claim]:
    for name in rules:
        try:
            for fault in catalogue.load(name).match(flow):
                yield Claim(name, fault._replace(strict=True) if is_weak else fault)
        except Exception as error:
            error.add_note(f"the rule {name}")
            raise


def reason_for(error: Exception) -> str:
    """Why a file whose check raised this is unchecked."""
    if isinstance(error, RecursionError):
        return limits.TOO_DEEP
    if isinstance(error, MemoryError):
        return limits.TOO_HUNGRY
    from traceback import extract_tb

    culprit = getattr(error, "__notes__", ["honestlint"])[-1]
    frame = extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"{culprit} crashed, which is a bug to report ({type(error).__name__} at {place}: {str(error)[:200]})"


@cache
def _knowledge(additions: str) -> Knowledge:
    if not additions:
        return Knowledge()
    import json

    return Knowledge(json.loads(additions))
