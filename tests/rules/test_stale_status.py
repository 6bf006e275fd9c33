import pytest
from support.linting import lint
from support.scripts import BASH, WORKFLOW, step

RULE = "stale-status"


@pytest.mark.parametrize("first", ["make check || true", "make check"])
def test_two_reads_in_one_list_are_one_finding(tmp_path, first):
    found = lint(tmp_path, {"job.sh": f"{BASH}{first}\n[ $? -eq 0 ] || [ $? -eq 5 ]\n"})
    assert [finding.rule for finding in found].count(RULE) == 1


@pytest.mark.parametrize(("quote", "expected"), [('"', [RULE]), ("'", [])])
def test_a_read_in_a_quoted_script_is_one_finding(tmp_path, quote, expected):
    found = lint(tmp_path, {WORKFLOW: step(f"sh -c {quote}pylint app; test $? -lt 32{quote}")})
    assert [finding.rule for finding in found] == expected
