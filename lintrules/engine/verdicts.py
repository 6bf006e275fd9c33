"""Turns what the rules claim about one file into its findings."""

from __future__ import annotations

from collections.abc import Sequence

from lintrules.engine.fingerprint import Fingerprints
from lintrules.engine.jobs import Result, Settings
from lintrules.engine.precedence import Claim, group
from lintrules.engine.suppression import Suppressions
from lintrules.findings import Finding, Location, Related, Unchecked
from lintrules.knowledge.passwords import masked
from lintrules.rules.catalogue import BAD_IGNORE
from lintrules.rules.ignores.bad_ignore import judge
from lintrules.text import Span, well_formed


def decide(
    claims: Sequence[Claim],
    unchecked: Sequence[Unchecked],
    suppressions: Suppressions,
    settings: Settings,
    hazards: Sequence[tuple[str, Span]] = (),
) -> Result:
    """`hazards` includes the silent ones. An ignore on one is spare, but an edit elsewhere may bring its use back."""
    faults = group(claims, settings)
    standing = _not_silenced(faults, suppressions, settings)
    ignored = sum(each[0].is_shown(settings) for each in faults) - sum(each[0].is_shown(settings) for each in standing)
    for rule, span in hazards:
        suppressions.silence(span, {rule})
    if BAD_IGNORE in settings.rules:
        standing += [[claim] for claim in _bad_ignores(suppressions, unchecked, settings)]

    # Default claims are numbered first, so that --strict leaves their fingerprints alone.
    fingerprints = Fingerprints()
    in_order = sorted((claim for each in standing for claim in each), key=lambda claim: (claim.fault.strict, claim.key))
    names = {claim.key: fingerprints.take(claim.rule, claim.fault.at.span) for claim in in_order}
    speaking = sorted((each for each in standing if each[0].is_shown(settings)), key=lambda each: each[0].key)
    return Result(
        findings=tuple(_finding(first, others, names[first.key], settings) for first, *others in speaking),
        unchecked=tuple(sorted({entry._replace(reason=_public(entry.reason)) for entry in unchecked})),
        ignored=ignored,
        aliases={names[first.key]: tuple(names[each.key] for each in others) for first, *others in speaking if others},
    )


def _not_silenced(faults: list[list[Claim]], suppressions: Suppressions, settings: Settings) -> list[list[Claim]]:
    left = [claims for claims in faults if not _silenced(claims, suppressions)]
    places = [[(each.rule, span) for each in claims for span in (each.fault.at.span, each.subject)] for claims in left]
    inherited = suppressions.inherit(places, settings.rules)
    return [claims for claims, is_covered in zip(left, inherited, strict=True) if not is_covered]


def _silenced(claims: list[Claim], suppressions: Suppressions) -> bool:
    rules = {claim.rule for claim in claims}
    answers = [suppressions.silence(claim.fault.at.span, rules) for claim in claims]
    return any(answers)


def _bad_ignores(suppressions: Suppressions, unchecked: Sequence[Unchecked], settings: Settings) -> list[Claim]:
    # Code that went unchecked may be what makes the finding, wherever in the file it stands.
    ran = () if unchecked else settings.rules
    claims = []
    for comment, (at, message, help_, is_on_an_example) in ((c, one) for c in suppressions for one in judge(c, ran)):
        from lintrules.analysis.assess import Fault

        fault = Fault(at, message, help_)
        claims.append(Claim(BAD_IGNORE, fault.as_foreign() if is_on_an_example or comment.is_in_an_example else fault))
    return claims


def _finding(claim: Claim, others: list[Claim], fingerprint: str, settings: Settings) -> Finding:
    fault = claim.fault
    witnessed = fault.witness() if fault.witness else None
    from lintrules.analysis.levels import ruling

    missing = ruling(fault.evidence).missing
    notes = (*fault.notes, witnessed, missing and f"shown only with --strict: {missing}")
    related = (Related(Location.of(mark.span), _public(mark.label)) for mark in fault.related)
    return Finding(
        rule=claim.rule,
        location=Location.of(fault.at.span),
        message=_public(fault.message),
        help=_public(fault.help),
        strict=fault.strict,
        fingerprint=fingerprint,
        label=_public(fault.at.label),
        related=tuple(dict.fromkeys(related)),
        notes=tuple(_public(note) for note in notes if note),
        fix=fault.fix and fault.fix._replace(title=_public(fault.fix.title)),
        also=tuple(dict.fromkeys(other.rule for other in others if other.rule != claim.rule)),
        likelihood=fault.evidence.likelihood.name.lower(),
        sink=fault.evidence.sink.name.lower().replace("_", "-"),
        is_warning=claim.rule in settings.warned,
    )


def _public(words: str) -> str:
    """A rule's words quote the user's code, and go on to logs, editors and baselines."""
    return well_formed(masked(words))
