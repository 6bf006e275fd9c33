"""Runs the examples in each rule's documentation."""

import pytest
from support.linting import lint

from lintrules.rules.catalogue import all_rules, families
from lintrules.rules.documentation import examples, summary
from lintrules.rules.rule import PRECEDENCE

RULES = all_rules()
NEEDS_STRICT = "# This one needs --strict."


def cases(section):
    return [
        pytest.param(rule, example, id=f"{rule.name}-{example.path}")
        for rule in RULES
        for example in examples(rule)
        if example.section == section
    ]


def findings_in(example, rule, tmp_path, **options):
    given = {each.path: each.code for each in examples(rule) if each.section == "Given"}
    findings = lint(tmp_path, {**given, example.path: example.code}, **options)
    return [finding for finding in findings if finding.location.path == str(tmp_path / example.path)]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_has_a_summary_and_both_kinds_of_example(rule):
    assert rule.documentation.startswith(summary(rule) + "\n\n")
    assert {"Bad", "Good"} <= {example.section for example in examples(rule)}


@pytest.mark.parametrize(("rule", "example"), cases("Bad"))
def test_a_bad_example_is_found_by_default_unless_it_says_otherwise(rule, example, tmp_path):
    strict = NEEDS_STRICT in example.code
    findings = findings_in(example, rule, tmp_path, strict=strict)
    assert {finding.strict for finding in findings if finding.rule == rule.name} == {strict}
    assert all(finding.message and finding.help for finding in findings)


@pytest.mark.parametrize(("rule", "example"), cases("Bad"))
def test_a_rules_own_signs_let_its_bad_example_through(rule, example, tmp_path):
    options = {"select": rule.name, "strict": NEEDS_STRICT in example.code}
    assert findings_in(example, rule, tmp_path, **options) == findings_in(
        example, rule, tmp_path, **options, prefilter=False
    )


@pytest.mark.parametrize(("rule", "example"), cases("Good"))
def test_a_good_example_is_clean(rule, example, tmp_path):
    assert findings_in(example, rule, tmp_path, prefilter=False) == []


def test_precedence_names_only_real_rules():
    assert set(PRECEDENCE) <= set(families())
