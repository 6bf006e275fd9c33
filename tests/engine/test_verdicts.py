"""Precedence, strictness and fingerprints, on claims that are made up to overlap."""

import pytest
from support.running import FAULTY

from lintrules.analysis.assess import Fault
from lintrules.analysis.hazard import Mark
from lintrules.engine.jobs import Settings
from lintrules.engine.precedence import Claim
from lintrules.engine.suppression import Suppressions
from lintrules.engine.verdicts import decide
from lintrules.text import SourceFile, Span

FILE = SourceFile("/a.sh", "first | second | third # comment\n")


def claim(rule, start, end, strict=False, **fields):
    fault = Fault(Mark(Span(FILE, start, end), ""), "message", "help", **fields)
    return Claim(rule, fault.as_foreign() if strict else fault)


def decided(claims, strict=False, ignore=None, **settings):
    suppressions = Suppressions(FILE)
    if ignore:
        suppressions.add(Span(FILE, 23, 32), f"honestlint: ignore[{ignore}] only warms the cache", None)
    return decide(claims, [], suppressions, Settings(("piped-status", "bad-ignore"), strict, **settings))


def speakers(claims, **options):
    return [(finding.rule, *finding.also) for finding in decided(claims, **options).findings]


def test_the_most_specific_rule_speaks():
    claims = [claim("piped-status", 0, 14), claim("error-as-zero", 8, 14), claim("dropped-bound", 0, 5)]
    assert speakers(claims) == [("dropped-bound",), ("error-as-zero", "piped-status")]


def test_subjects_decide_what_is_one_fault():
    apart = claim("error-as-zero", 17, 22)
    assert speakers([claim("piped-status", 0, 5), apart]) == [("piped-status",), ("error-as-zero",)]
    assert speakers([claim("piped-status", 0, 5, subject=Span(FILE, 0, 22)), apart]) == [
        ("error-as-zero", "piped-status")
    ]


def test_a_strict_claim_never_hides_a_default_one():
    claims = [claim("piped-status", 0, 14), claim("error-as-zero", 8, 14, strict=True)]
    assert speakers(claims) == [("piped-status", "error-as-zero")]
    assert speakers(claims, strict=True) == [("piped-status", "error-as-zero")]


@pytest.mark.parametrize("asked", [{"strict": True}, {"strict_rules": ("error-as-zero", "piped-status")}])
def test_a_strict_warning_never_speaks_in_place_of_an_error(asked):
    claims = [claim("piped-status", 0, 14, strict=True), claim("error-as-zero", 8, 14, strict=True)]
    assert speakers(claims, **asked) == [("error-as-zero", "piped-status")]
    assert speakers(claims, **asked, warned=("error-as-zero",)) == [("piped-status", "error-as-zero")]


def test_a_rule_that_is_strict_alone_speaks_before_a_more_specific_one_that_is_not():
    claims = [claim("piped-status", 0, 14, strict=True), claim("error-as-zero", 8, 14, strict=True)]
    assert speakers(claims, strict_rules=("piped-status",)) == [("piped-status", "error-as-zero")]
    assert speakers(claims, strict_rules=("dropped-bound",)) == []


def test_copies_are_one_finding_which_is_default_if_any_copy_is():
    copies = [claim("dropped-bound", 0, 5, strict=strict) for strict in (True, False, True)]
    assert [finding.strict for finding in decided(copies, strict=True).findings] == [False]


def test_an_ignore_for_any_rule_that_fits_silences_the_fault():
    result = decided([claim("piped-status", 0, 14), claim("error-as-zero", 8, 14)], ignore="piped-status")
    assert (result.findings, result.ignored) == ((), 1)


def test_a_hidden_strict_finding_keeps_its_ignore_in_use():
    result = decided([claim("piped-status", 0, 14, strict=True)], ignore="piped-status")
    assert (result.findings, result.ignored) == ((), 0)
    assert speakers([], ignore="piped-status") == [("bad-ignore",)]


def test_a_finding_answers_to_the_fingerprint_that_the_general_rule_gave_it():
    general = claim("piped-status", 0, 14)
    result = decided([general, claim("error-as-zero", 8, 14)])
    assert result.aliases[result.findings[0].fingerprint] == (decided([general]).findings[0].fingerprint,)


def test_a_witness_is_called_only_for_what_is_shown():
    hidden = claim("dropped-bound", 0, 5, strict=True, witness=lambda: pytest.fail("called"))
    shown = claim("dropped-bound", 8, 14, notes=("first",), witness=lambda: "second")
    assert [finding.notes for finding in decided([hidden, shown]).findings] == [("first", "second")]


def fingerprints(workspace, *arguments):
    return [finding["fingerprint"] for finding in workspace.report(*arguments)["findings"]]


def test_a_fingerprint_survives_moves_indentation_and_checkouts(workspace):
    moved = FAULTY.replace("npm", "\n\necho start\n\t  npm")
    workspace.write({"one/.git": "", "one/a.sh": FAULTY, "two/.git": "", "two/a.sh": moved})
    assert fingerprints(workspace, "one") == fingerprints(workspace, "two") != []


def test_fingerprints_are_unique_within_a_run(workspace):
    twice = FAULTY + "npm ci | tail -n 5\n"
    workspace.write({"a.sh": twice, "b.sh": twice, "inner/.git": "", "inner/a.sh": twice})
    assert len(set(fingerprints(workspace, "--strict"))) == 6
