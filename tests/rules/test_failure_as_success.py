from support.linting import lint

ZERO_FOR_A_TIMEOUT = """\
import subprocess, sys

try:
    rc = subprocess.call(["pytest"], timeout=5)
except subprocess.TimeoutExpired:
    rc = 0
sys.exit(rc)
"""


def test_a_status_of_0_is_one_fault_although_it_is_also_a_zero(tmp_path):
    findings = lint(tmp_path, {"tool.py": ZERO_FOR_A_TIMEOUT})
    assert [finding.rule for finding in findings] == ["failure-as-success"]
