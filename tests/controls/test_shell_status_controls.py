"""With a failure planted, each Bad example claims success and its repair refuses."""

import pytest
from support.controls import run, run_example, stub
from support.programs import needs

FAILS = "exit 1"
FAILS_IN_FIRST_MODULE = 'case "$2" in ./api/*) exit 1 ;; esac'
KEY_FIRST_THEN_MANY = "echo secret.pem; exec seq 300000"

CONTROLS = [
    ("piped-status", "install.sh", "npm", FAILS),
    ("piped-status", "install.py", "npm", FAILS),
    ("masked-substitution", "check-frozen.sh", "git", "exit 128"),
    ("stale-status", "build.sh", "make", "exit 2"),
    ("sigpipe-verdict", "check-archive.sh", "tar", KEY_FIRST_THEN_MANY),
    pytest.param("discarded-status", "Makefile", "go", FAILS_IN_FIRST_MODULE, marks=needs("make")),
    ("discarded-status", "run_tests.py", "pytest", FAILS),
]


@pytest.mark.parametrize(("rule", "path", "program", "failure"), CONTROLS)
def test_a_planted_failure_passes_the_fault_and_stops_the_repair(tmp_path, rule, path, program, failure):
    stub(tmp_path, program, failure)
    assert run_example(tmp_path, rule, "Bad", path).returncode == 0
    assert run_example(tmp_path, rule, "Good", path).returncode != 0


@pytest.mark.parametrize(("rule", "path", "program", "failure"), CONTROLS)
def test_the_repair_passes_when_nothing_fails(tmp_path, rule, path, program, failure):
    stub(tmp_path, program, "exit 0")
    assert run_example(tmp_path, rule, "Good", path).returncode == 0


@pytest.mark.parametrize(
    ("path", "repair"),
    [
        ("a.sh", 'set -e; while read -r x; do :; done < <(check); wait "$!"'),
        ("a.sh", "x=$(check) || exit; echo on"),
        ("a.sh", 'rc=0; check || rc=$?; echo on; exit "$rc"'),
        ("a.sh", 'check | cat\ncodes=("${PIPESTATUS[@]}")\necho on; exit "${codes[0]}"'),
        ("a.sh", 'set -e; check & pid=$!; wait "$pid"; echo on'),
        ("a.sh", "set -e; f() { check || return; echo on; }; f || exit 1"),
        ("a.sh", "find . -name a.sh -exec check {} +"),
        ("a.sh", "find . -name a.sh -print0 | xargs -0 -n1 check"),
        ("a.sh", 'for try in 1 2; do check && break; [ "$try" -lt 2 ] || exit 1; done'),
        ("a.sh", "set -e; shopt -s inherit_errexit; x=$(check; echo on)"),
        ("a.sh", "echo a > list; while read -r x; do check || bad=1; done < list; exit ${bad:-0}"),
        ("a.sh", 'set +e; ( set -e; check; echo on ); rc=$?; set -e; exit "$rc"'),
        ("a.sh", "bash -o pipefail -c 'check | cat'"),
        ("a.py", "import os, sys\nsys.exit(os.waitstatus_to_exitcode(os.system('check')))"),
        ("a.py", "import sys, pytest\nsys.exit(pytest.main(['-q', 'missing_test.py']))"),
        pytest.param("Makefile", "X := $(shell check)\nall:\n\ttest $(.SHELLSTATUS) = 0\n", marks=needs("make")),
    ],
)
def test_each_repair_in_a_help_text_passes_the_failure_on(tmp_path, path, repair):
    stub(tmp_path, "check", FAILS)
    assert run(tmp_path, path, repair + "\n").returncode not in (0, 127)


@pytest.mark.parametrize("reader", ["grep pem >/dev/null", "sed -n 1p"])
def test_a_draining_reader_keeps_the_match(tmp_path, reader):
    stub(tmp_path, "tar", KEY_FIRST_THEN_MANY)
    assert run(tmp_path, "a.sh", f"set -o pipefail; tar | {reader}\n").returncode == 0
