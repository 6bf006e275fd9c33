"""Checks one file in this process: fragments, flows, rules, findings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from lintrules import hosts
from lintrules.engine import limits
from lintrules.engine.jobs import COMMAND_HOST, Job, Result, Settings
from lintrules.engine.needs import loses_nothing, may_apply
from lintrules.engine.precedence import Claim
from lintrules.engine.signs import Signs, signs_of
from lintrules.engine.suppression import MARKER, Suppressions
from lintrules.engine.verdicts import decide
from lintrules.findings import NotRead, Unchecked
from lintrules.frontends.unread import foreign_code
from lintrules.hosts.fragment import Extraction
from lintrules.hosts.shells import OutOfScope
from lintrules.ir.graph import Flow
from lintrules.knowledge.tables import Knowledge
from lintrules.link.entries import entry_points
from lintrules.project import Project
from lintrules.rules import catalogue
from lintrules.text import SourceFile, Span
from lintrules.tuples import NamedTuple

if TYPE_CHECKING:
    from lintrules.analysis.hazard import Hazard


class _Traced(NamedTuple):
    """What is kept of one flow. `comments` holds the arguments of `Suppressions.add`."""

    claims: Sequence[Claim] = ()
    unchecked: Sequence[Unchecked] = ()
    not_read: Sequence[NotRead] = ()
    comments: Sequence[tuple[Span, str, Span | None]] = ()
    strict_only: bool = False
    hazards: Sequence[tuple[str, Span]] = ()


def check(job: Job, file: SourceFile, project: Project, signs: Signs | None = None) -> Result:
    """Raises whatever a host, a parser or a rule raises. `signs` stands in for the pre-filter of the settings."""
    settings = job.settings
    if job.host == COMMAND_HOST:
        extraction = Extraction([hosts.command_fragment(file, job.is_zsh)])
    else:
        extraction = hosts.extract(file, project)
    if settings.lists_checks:
        from lintrules.engine.gates import listed

        return listed(file.path, extraction, project, knowledge_of(settings.additions))
    prefilter = (signs or signs_of(settings.rules)) if settings.prefilter else None
    traced = list(_traced(extraction, file, project, settings, prefilter))
    traced.append(_Traced(unchecked=extraction.unchecked, not_read=extraction.not_read))
    origin = provenance_of(job, file, project) if any(each.claims or each.unchecked for each in traced) else ""
    if origin:
        traced = [each._replace(claims=_weakened(each.claims)) for each in traced]
    marks = (mark.span.file for each in traced for claim in each.claims for mark in claim.fault.related)
    for module in {other for other in marks if other.path != file.path and other.path.endswith(".py")}:
        project.read(project.relative(module))  # A mark moves with any line above it.
    not_read = [entry for each in traced for entry in each.not_read]
    if settings.strict:
        result = _decide(job, file, traced)
    else:
        examples = [each._replace(unchecked=()) for each in traced if each.strict_only and settings.strict_rules]
        result = _decide(job, file, [*(each for each in traced if not each.strict_only), *examples])
        result = _with_held_back(result, job, file, traced)
        # What only `--strict` reports on must not make a default run fail.
        spared = [entry for each in traced if origin or each.strict_only for entry in each.unchecked]
        not_read += (NotRead(entry.path, entry.line, entry.reason) for entry in spared)
        result = result._replace(unchecked=() if origin else result.unchecked)
    return result._replace(
        not_read=tuple(dict.fromkeys(not_read)),
        out_of_scope=_out_of_scope(job, extraction),
        provenance=origin,
        ours=extraction.ours,
    )


def provenance_of(job: Job, file: SourceFile, project: Project) -> str:
    if job.host == COMMAND_HOST:
        return ""
    from lintrules.engine.provenance import provenance

    return job.settings.provenance or provenance(project, project.relative(file), file.content)


def _traced(
    extraction: Extraction, file: SourceFile, project: Project, settings: Settings, prefilter: Signs | None
) -> Iterator[_Traced]:
    def analysed(part: Extraction) -> list[_Traced]:
        flows = entry_points(part, project, knowledge_of(settings.additions), prefilter, loses_nothing)
        return [_analyse(flow, file, settings.rules, prefilter) for flow in flows]

    examples = [fragment for fragment in extraction.fragments if fragment.strict_only]
    if examples:
        extraction = Extraction(fragment for fragment in extraction.fragments if not fragment.strict_only)
    yield from analysed(extraction)
    for example in examples:
        try:
            yield from analysed(Extraction([example]))
        except Exception as error:
            if settings.strict:
                raise
            yield _Traced(not_read=[NotRead.at(example.text.span(), reason_for(error))], strict_only=True)


def _analyse(flow: Flow, file: SourceFile, rules: Iterable[str], signs: Signs | None) -> _Traced:
    if signs and flow.fragment.host == "python" and not signs.places_in_prose(file.content):
        rules = [name for name in rules if not catalogue.load(name).reads_prose]
    judged = {name: (flow, own) for name, own in _hazards(flow, file, rules).items()}
    hazards = [(name, hazard.at.span) for name, (_, own) in judged.items() for hazard in own]
    if judged and flow.fragment.host == "python":
        from lintrules.engine.widening import widened

        judged = widened(judged, lambda wider, names: _hazards(wider, file, names), signs)
    graphs = dict.fromkeys((flow, *(graph for graph, _ in judged.values())))
    claims: list[Claim] = []
    for name, (graph, own) in judged.items():
        from lintrules.analysis.assess import faults

        with _blaming(name):
            claims += (Claim(name, fault) for fault in faults(graph, own))
    comments: list[tuple[Span, str, Span | None]] = []
    if MARKER in file.content:
        marked = (comment for comment in flow.comments if MARKER in comment.text and not comment.is_docstring)
        comments += ((comment.span, comment.text, comment.subject) for comment in marked)
        for fragment in dict.fromkeys(context.fragment for context in flow.contexts):
            comments += ((text.span(), text.content, fragment.text.span()) for text in fragment.comments)
    return _Traced(
        claims,
        [*{entry: None for graph in graphs for entry in graph.unchecked if entry.path == file.path}],
        [entry for entry in (*flow.not_read, *foreign_code(flow)) if entry.path == file.path],
        comments,
        flow.fragment.strict_only,
        hazards if MARKER in file.content else (),
    )


def _hazards(flow: Flow, file: SourceFile, rules: Iterable[str]) -> dict[str, list[Hazard]]:
    """Of the rules that have any in this file."""
    found = {}
    for name in rules:
        with _blaming(name):
            hazards = catalogue.load(name).hazards(flow) if may_apply(name, flow) else ()
            if own := [hazard for hazard in hazards if hazard.at.span.file.path == file.path]:
                found[name] = own
    return found


@contextmanager
def _blaming(rule: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"the rule {rule}")
        raise


def _decide(job: Job, file: SourceFile, traced: Sequence[_Traced]) -> Result:
    suppressions = Suppressions(file)
    for each in traced:
        for comment in each.comments:
            if (suppression := suppressions.add(*comment)) and each.strict_only:
                suppression.is_in_an_example = True
    if job.host == "markdown" and MARKER in file.content:
        suppressions.add_markdown()
    claims = [claim for each in traced for claim in each.claims]
    unchecked = [entry for each in traced for entry in each.unchecked]
    return decide(claims, unchecked, suppressions, job.settings, [one for each in traced for one in each.hazards])


def _with_held_back(result: Result, job: Job, file: SourceFile, traced: Sequence[_Traced]) -> Result:
    """Decides again as `--strict` would, but for the examples that cost a run of jq."""
    if MARKER not in file.content and not any(claim.fault.strict for each in traced for claim in each.claims):
        return result
    quick = [
        each._replace(claims=[Claim(rule, fault._replace(witness=None)) for rule, fault in each.claims])
        for each in traced
    ]
    strict = _decide(job._replace(settings=job.settings._replace(strict=True)), file, quick)
    shown = {finding.fingerprint for finding in result.findings}
    held_back = tuple(
        each
        for each in strict.findings
        if shown.isdisjoint([each.fingerprint, *strict.aliases.get(each.fingerprint, ())])
    )
    return result._replace(held_back=held_back, aliases={**strict.aliases, **result.aliases})


def _out_of_scope(job: Job, extraction: Extraction) -> int:
    count = sum(isinstance(entry, OutOfScope) for entry in extraction.not_read)
    if job.host == "markdown" and job.settings.strict:
        from lintrules.hosts.markdown import UNPARSED

        count += sum(entry.reason == UNPARSED for entry in extraction.not_read)
    return count


def _weakened(claims: Iterable[Claim]) -> list[Claim]:
    weakened = (Claim(rule, fault.as_foreign()) for rule, fault in claims)
    return [claim for claim in weakened if not claim.fault.is_silent]


def reason_for(error: Exception) -> str:
    """Why a file whose check raised this is unchecked."""
    if isinstance(error, RecursionError):
        return limits.TOO_DEEP
    if isinstance(error, MemoryError | SystemError):  # CPython raises the second when it has no room for a frame.
        return limits.TOO_HUNGRY
    from traceback import extract_tb

    culprit = getattr(error, "__notes__", ["honestlint"])[-1]
    frame = extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"{culprit} crashed, which is a bug to report ({type(error).__name__} at {place}: {str(error)[:200]})"


@cache
def knowledge_of(additions: str) -> Knowledge:
    if not additions:
        return Knowledge()
    import json

    return Knowledge(json.loads(additions))
