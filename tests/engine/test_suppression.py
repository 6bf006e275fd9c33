import pytest
from support.linting import lint, lint_report
from support.running import BROKEN

IGNORE = "honestlint: ignore[piped-status] only warms the cache"
HEAD = "#!/bin/bash\nset -e\n"
WORKFLOW = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"


def summary(findings):
    return [(finding.location.line, finding.rule) for finding in findings]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.sh", HEAD + "npm ci | tail  # {}\n"),
        ("a.sh", HEAD + "# {}\nnpm ci | tail\n"),
        ("a.sh", HEAD + "# {}\n# shellcheck disable=SC2312\nnpm ci | tail\n"),
        ("a.sh", HEAD + "# {}\ncd app &&\n  npm ci | tail\n"),
        ("a.sh", HEAD + "npm ci |\n  tail  # {}\n"),
        ("a.sh", HEAD + "bash -ec '\n  # {}\n  npm ci | tail\n'\n"),
        ("a.py", "import subprocess\n# {}\nsubprocess.run(\n    'npm ci | tail', shell=True, check=True\n)\n"),
        ("a.py", "import subprocess\nsubprocess.run('npm ci | tail', shell=True, check=True)  # noqa: S602 # {}\n"),
        (".github/workflows/a.yml", WORKFLOW + "      - run: |\n          # {}\n          npm ci | tail\n"),
        (".github/workflows/a.yml", WORKFLOW + "      # {}\n      - name: warm\n        run: npm ci | tail\n"),
        (".github/workflows/a.yml", WORKFLOW + "      - run: npm ci | tail  # {}\n"),
        ("Makefile", "# {}\nwarm:\n\techo start\n\tnpm ci | tail\n"),
        ("Dockerfile", "FROM node\n# {}\nRUN npm ci | tail\n"),
        ("a.md", "<!-- {} -->\n```sh\nset -e\nnpm ci | tail\n```\n"),
    ],
)
def test_an_ignore_silences_its_statement(tmp_path, name, code):
    assert [each.rule for each in lint(tmp_path, {name: code.format("note")}, strict=True)] == ["piped-status"]
    report = lint_report(tmp_path, {name: code.format(IGNORE)}, strict=True)
    assert (report.findings, report.unchecked, report.ignored) == ([], [], 1)
    assert lint(tmp_path, {name: code.format(IGNORE)}) == []


@pytest.mark.parametrize("code", ["npm ci | tail  # {}\nnpm test | tail\n", "# {}\nnpm ci | tail\nnpm test | tail\n"])
def test_an_ignore_leaves_the_next_statement_alone(tmp_path, code):
    script = HEAD + code.format(IGNORE)
    assert summary(lint(tmp_path, {"a.sh": script})) == [(script.count("\n"), "piped-status")]


def test_an_ignore_above_a_function_does_not_cover_its_body(tmp_path):
    script = f"{HEAD}# {IGNORE}\nwarm() {{\n  npm ci | tail\n}}\nwarm\n"
    assert summary(lint(tmp_path, {"a.sh": script})) == [(3, "bad-ignore"), (5, "piped-status")]


def test_an_ignore_in_a_string_is_not_a_comment(tmp_path):
    assert summary(lint(tmp_path, {"a.sh": f"{HEAD}echo '# {IGNORE}'\nnpm ci | tail\n"})) == [(4, "piped-status")]


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("ignore[piped-status]", "gives no reason"),
        ("ignore[piped-status] -- ...", "is not a reason"),
        ("ignore[piped-status] This is fine.", '"This is fine." is not a reason'),
        ("ignore[piped-status] it's OK", "is not a reason"),
        ("ignore[piped-status] # shellcheck disable=SC2086", "gives no reason"),
        ("ignore[piped-stats] only warms the cache", "did you mean `piped-status`?"),
        ("ignore only warms the cache", "not in the form"),
        ("ignore[] only warms the cache", "not in the form"),
        ("disable=piped-status", "not in the form"),
    ],
)
def test_a_bad_ignore_is_reported_and_silences_nothing(tmp_path, comment, expected):
    findings = lint(tmp_path, {"a.sh": f"{HEAD}# honestlint: {comment}\nnpm ci | tail\n"})
    assert summary(findings) == [(3, "bad-ignore"), (4, "piped-status")]
    assert expected in findings[0].message + findings[0].help


def test_prose_about_the_tool_is_no_directive(tmp_path):
    assert lint(tmp_path, {"a.sh": "# honestlint: a linter that we run in CI\ntrue\n"}) == []


@pytest.mark.parametrize("name", ["a.sh", "a.py", "a.jq"])
def test_staleness_is_judged_only_for_rules_that_ran(tmp_path, name):
    files = {name: f"# {IGNORE}\ntrue\n"}
    assert summary(lint(tmp_path, files)) == [(1, "bad-ignore")]
    assert summary(lint(tmp_path, files, select="piped-status")) == [(1, "bad-ignore")]
    assert lint(tmp_path, files, select="unrunnable-proof") == []


def test_staleness_is_not_judged_in_a_file_that_was_not_fully_checked(tmp_path):
    report = lint_report(tmp_path, {"a.sh": f"# {IGNORE}\ntrue\n{BROKEN}"})
    assert report.unchecked
    assert report.findings == []


def test_only_the_unused_name_of_a_list_is_stale(tmp_path):
    script = f"{HEAD}npm ci | tail  # honestlint: ignore[piped-status, unrunnable-proof] only warms the cache\n"
    (finding,) = lint(tmp_path, {"a.sh": script})
    assert finding.help == "take unrunnable-proof out of the list"


def test_markdown_comments_count_outside_code_only(tmp_path):
    comment = "<!-- honestlint: ignore[unrunnable-proof] the vendor offers no command -->"
    page = f"Write `{comment}`:\n\n```md\n{comment}\n```\n\n| Fact | Re-verify |\n|---|---|\n"
    page += f"| a {comment} | ask |\n| b | ask |\n"
    assert summary(lint(tmp_path, {"a.md": page}, strict=True)) == [(10, "unrunnable-proof")]


def test_a_docstring_that_mentions_an_ignore_is_not_one(workspace):
    workspace.write({"a.py": '"""Write `# honestlint: ignore[rule] reason` above the line."""\n'})
    assert workspace.found() == []


@pytest.mark.parametrize("rule", ["discarded-status", "error-as-zero"])
def test_an_ignore_passes_to_a_related_rule_that_reports_its_statement(tmp_path, rule):
    script = f"{HEAD}# honestlint: ignore[{rule}] only warms the cache\nnpm ci | tail\nnpm test | tail\n"
    report = lint_report(tmp_path, {"a.sh": script}, strict=True)
    assert (summary(report.findings), report.ignored) == ([(5, "piped-status")], 1)


def test_an_ignore_does_not_pass_to_an_unrelated_rule_or_from_one_that_did_not_run(tmp_path):
    script = HEAD + "# honestlint: ignore[{}] only warms the cache\nnpm ci | tail\n"
    assert summary(lint(tmp_path, {"a.sh": script.format("reassured-write")})) == [
        (3, "bad-ignore"),
        (4, "piped-status"),
    ]
    narrow = lint(tmp_path, {"a.sh": script.format("discarded-status")}, select="piped-status")
    assert summary(narrow) == [(4, "piped-status")]


def test_an_ignore_that_has_its_own_finding_covers_no_other_rule(tmp_path):
    script = HEAD + "npm ci | tail; export V=$(curl -f https://example.com/v)  # {}\ndocker push app:$V\n"
    rules = [each.rule for each in lint(tmp_path, {"a.sh": script.format("note")}, strict=True)]
    assert rules == ["piped-status", "masked-substitution"]
    assert summary(lint(tmp_path, {"a.sh": script.format(IGNORE)}, strict=True)) == [(3, "masked-substitution")]


@pytest.mark.parametrize("rule", ["piped-status", "discarded-status"])
def test_a_finding_that_is_held_back_for_strict_keeps_its_ignore_in_use(tmp_path, rule):
    files = {".gitattributes": "a.sh linguist-generated\n", "a.sh": f"{HEAD}npm ci | tail\n"}
    assert lint_report(tmp_path, files).strict_hidden == 1
    files["a.sh"] = f"{HEAD}npm ci | tail  # honestlint: ignore[{rule}] only warms the cache\n"
    report = lint_report(tmp_path, files)
    assert (report.findings, report.strict_hidden) == ([], 0)
