"""Code that cannot be followed is noted, and hides no fault in the code that can."""

import pytest
from support.linting import lint, lint_report, write

from lintrules import hosts
from lintrules.engine.snapshot import Snapshot
from lintrules.frontends.trace import trace
from lintrules.knowledge.tables import Knowledge
from lintrules.link.callers import is_sourced
from lintrules.project import Project

UNFOLLOWED = ['. "$NVM_DIR/nvm.sh"', 'source "$CONF"', "source ./sdk/env.sh", "source <(tool completion bash)"]
LIBRARY = "small() { echo hi; }\nlarge() {\n" + "  echo hi\n" * 200 + "}\n"


def traced(root, files):
    write(root, files)
    project = Project(Snapshot(str(root)))
    fragment = hosts.extract(project.read(next(iter(files))), project).fragments[0]
    return trace(fragment, project, Knowledge(), None)


@pytest.mark.parametrize("line", UNFOLLOWED)
@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("set -e\nnpm ci | tail\necho ok", "piped-status"),
        ("pytest\necho 'All tests passed'", "discarded-status"),
        ('set -e\nif [ -z "$(gh pr list)" ]; then echo "all clear"; fi', "masked-substitution"),
    ],
)
def test_a_source_that_is_not_followed_changes_no_finding(tmp_path, line, code, rule):
    for head in ("true", line):
        assert [each.rule for each in lint(tmp_path, {"a.sh": f"#!/bin/bash\n{head}\n{code}\n"})] == [rule]


@pytest.mark.parametrize("line", ["include missing.mk", "include $(SDK)", "include /usr/share/dpkg/default.mk"])
@pytest.mark.parametrize("name", ["Makefile", "other.mk"])
def test_nor_does_an_include(tmp_path, line, name):
    files = {"Makefile": f"{line}\n"} | {name: f"{line}\ntest:\n\tnpm ci | tail\n"}
    assert [each.rule for each in lint(tmp_path, files)] == ["piped-status"]


@pytest.mark.parametrize(
    ("code", "is_unseen"),
    [
        *((line, True) for line in UNFOLLOWED),
        ('eval "$(tool env)"', True),
        ('eval "echo $1"', True),
        (". ./lib.sh; large", True),
        (". ./broken.sh", True),
        (". ./lib.sh; . ./lib.sh; small", False),
        ("eval 'echo hi'", False),
        ("f() { f; }; f", False),
    ],
)
def test_unseen_code_is_noted(tmp_path, code, is_unseen):
    files = {"a.sh": code, "lib.sh": LIBRARY, "broken.sh": "if true; then\n"}
    assert traced(tmp_path, files).root.inner.has_unseen_code is is_unseen


@pytest.mark.parametrize(
    ("other", "expected"), [('. "$HERE/lib.sh"', True), ("./lib.sh", False), (". mylib.sh", False)]
)
def test_whether_a_file_is_sourced(tmp_path, other, expected):
    assert is_sourced(traced(tmp_path, {"lib.sh": "echo hi\n", "a.sh": other})) is expected


@pytest.mark.parametrize("line", ['eval "if $x; then"', "ssh host 'if a; then'", "trap 'if a; then' EXIT"])
def test_a_string_of_shell_that_does_not_parse_is_counted(tmp_path, line):
    report = lint_report(tmp_path, {"a.sh": f"#!/bin/bash\n{line}\n"})
    assert [entry.line for entry in report.not_read] == [2]
