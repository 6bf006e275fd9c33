from support.linting import fixed, lint
from support.scripts import BASH, WORKFLOW, step

RULE = "piped-status"


def test_the_help_never_offers_pipefail_to_plain_sh(tmp_path):
    (finding,) = lint(tmp_path, {"job.sh": "#!/bin/sh\nmake check | tail\n"})
    assert "to bash" in finding.help
    assert finding.fix is None


def test_adding_pipefail_is_an_unsafe_fix(tmp_path):
    files = {"job.sh": BASH + "npm ci | tail\n"}
    assert fixed(tmp_path, files) == files
    assert fixed(tmp_path, files, unsafe=True) == {"job.sh": BASH + "set -o pipefail\nnpm ci | tail\n"}


def test_a_step_that_logs_several_commands_is_one_fault(tmp_path):
    workflow = step("mypy . | tee a.log\npytest | tee b.log\nbash -c 'tox | tee c.log'")
    findings = lint(tmp_path, {WORKFLOW: workflow}, strict=True, select=RULE)
    assert len(findings) == 3
    assert len(findings[0].related) == len(findings[1].related) + 1
