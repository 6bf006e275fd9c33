from support.linting import lint, lint_report

from lintrules.sources.patterns import budget
from lintrules.sources.patterns import pattern as patterns

TREE = {
    "src/lib.rs": (
        "use std::{fs, io};\n#![allow(dead_code)]\npub fn add() {}\npub async fn fetch() {}\npub const fn zero() {}\n"
        '#[test]\nfn a() {}\n#[tokio::test]\nasync fn b() {}\n#[tokio::test(flavor = "x")]\nasync fn c() {}\n'
        '#[ignore = "slow"]\n// #[tokio::test]\n'
    ),
    "plain/lib.rs": "#[test]\nfn a() {}\n",
    "tests/test_a.py": (
        "def test_a():\n    pass\nasync def test_b():\n    pass\nclass TestC:\n    def test_c(self):\n        pass\n"
    ),
    "sdk/a.py": "import legacy.auth\nfrom requests import get\nKEY = os.getenv('SECRET')\nasync def serve(): ...\n",
    "web/a.test.ts": 'it("a", () => {});\ntest("b", () => {});\ntest.only("c", () => {});\nit.skip("d", () => {});\n',
    "web/b.spec.ts": "import _ from \"lodash\";\nconst m = require('moment');\nexport async function f() {}\n",
    "go/a_test.go": 'import (\n\t"unsafe"\n)\nfunc TestA(t *testing.T) {\n\tt.Skipf("x")\n}\nfunc (s *S) TestB() {}\n',
    "java/ATest.java": "class ATest {\n  @Test\n  void a() {}\n  @ParameterizedTest\n  void b() {}\n}\n",
    "c/a.cc": '#include "config.h"\nTEST(A, B) {}\nTEST_F(A, C) {}\n#if defined(DEBUG)\n#endif\n',
    ".github/workflows/a.yml": "jobs:\n  a:\n    steps:\n      - uses: x/y@v1\n      - name: b\n        uses: x/z@v1\n",
    ".github/workflows/b.yaml": "jobs: {}\n",
}
PYTHON = "import ast, glob, os, re, subprocess, sys\nfrom pathlib import Path\n"


def count(command):
    return f'n=$({command})\necho "found: $n"'


def findings(tmp_path, name, code, tree=TREE, strict=False):
    code = PYTHON + code if name.endswith(".py") else "#!/bin/bash\n" + code
    found = lint(tmp_path, {**tree, name: code + "\n"}, select="single-spelling", strict=strict)
    return [one for one in found if one.location.path.endswith(name)]


def test_the_missed_lines_are_related_locations(tmp_path):
    (finding,) = findings(tmp_path, "check.sh", count(r"grep -c '#\[test\]' src/lib.rs"))
    missed = [(one.location.path, one.location.line) for one in finding.related if one.message == "missed"]
    assert missed == [(str(tmp_path / "src/lib.rs"), 8), (str(tmp_path / "src/lib.rs"), 10)]


def test_a_scanned_file_as_windows_saves_it_gives_the_same_numbers(tmp_path):
    tree = {"src/é b.rs": "\ufeff#[tokio::test]\r\nfn a() {}\r\n#[test]\r\nfn b() {}\r\n"}
    (finding,) = findings(tmp_path, "check.sh", count(r"grep -r '#\[test\]' src | wc -l"), tree)
    assert "finds 1 line; 1 more is spelled like `#[tokio::test]`, at src/é b.rs:1" in finding.message


def test_nothing_outside_the_root_is_read(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/lib.rs").write_text(TREE["src/lib.rs"])
    (finding,) = findings(tmp_path / "project", "check.sh", r"grep -c '#\[test\]' ../outside/lib.rs", {})
    assert "no second count" in finding.notes[0]


def test_a_catastrophic_pattern_is_listed_as_unchecked(tmp_path, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    script = count(r"grep -cP '^(a|aa)+\1\1$|#\[test\]' src/lib.rs")
    files = {"src/lib.rs": "#[tokio::test]\n" + "a" * 200 + "!\n", "check.sh": script}
    (entry,) = lint_report(tmp_path, files, select="single-spelling").unchecked
    assert "time limit" in entry.reason


def test_a_script_whose_time_for_counting_is_spent_keeps_its_findings(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "SECONDS_PER_SCRIPT", 1e-9)
    script = count(r"grep -c '#\[test\]' src/lib.rs") + count(r"grep -rc '#\[test\]' src")
    report = lint_report(tmp_path, {**TREE, "check.sh": script}, select="single-spelling")
    (finding,), (entry,) = report.findings, report.unchecked
    assert finding.location.line < entry.line
    assert "time limit" in entry.reason


def test_a_family_from_configuration(tmp_path):
    config = (
        '[[spellings]]\nname = "jobs"\nextensions = ["py"]\nplain = ["@job({rest}"]\ncommon = ["@cron_job({rest}"]\n'
    )
    tree = {"honestlint.toml": config, "app/a.py": "@job(1)\ndef a(): ...\n@cron_job(2)\ndef b(): ...\n"}
    (finding,) = findings(tmp_path, "check.sh", count("grep -r '@job(' app | wc -l"), tree)
    assert finding.message.startswith("this search for jobs finds 1 line; 1 more is spelled like `@cron_job(2)`")


def test_the_help_offers_no_pattern_that_drops_the_name_which_the_scan_asks_for(tmp_path):
    def help_for(pattern):
        (finding,) = findings(tmp_path, "check.sh", count(f"grep -r '{pattern}' tests | wc -l"))
        return finding.help

    assert "`^\\s*(async )?def `" in help_for("^ *def ")
    assert "def `" not in help_for("^ *def test_")
