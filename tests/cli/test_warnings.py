"""`--warn`, `--exit-zero` and `strict` for single rules."""

import json
import re
import shlex
import textwrap

import pytest
from support.manual import CHECKOUT, snippets
from support.running import BROKEN, FAULTY

PAGED = '#!/bin/bash\nset -eo pipefail\nn=$(gh api repos/a/b/issues --jq length)\necho "total: $n"\n'
BOTH = {"a.sh": FAULTY, "b.sh": PAGED}
GENERATED = {f"gen/{name}": code.replace("\n", "\n# @generated\n", 1) for name, code in BOTH.items()}
FENCE = "```sh\nset -e\n{}npm ci | tail\n```\n"


def levels(report):
    return report["status"], [(each["rule"], each["level"]) for each in report["findings"]]


@pytest.mark.parametrize(
    ("config", "flags", "status", "piped", "paged"),
    [
        ("", "", 1, "error", "error"),
        ("", "--warn piped-status", 1, "warning", "error"),
        ("", "--warn status,bounds", 0, "warning", "warning"),
        ('warn = ["bounds"]', "", 1, "error", "warning"),
        ('warn = ["bounds"]', "--warn status", 0, "warning", "warning"),
        ("", "--exit-zero", 0, "error", "error"),
    ],
)
def test_only_errors_cause_exit_1(workspace, config, flags, status, piped, paged):
    workspace.write(BOTH)
    workspace.run()  # What this leaves in the cache must not be taken for the next run's result.
    workspace.write({"honestlint.toml": config})
    for _ in ("checked", "cached"):
        assert levels(workspace.report(*flags.split())) == (status, [("piped-status", piped), ("dropped-bound", paged)])


def test_each_folder_has_the_levels_of_its_own_configuration(workspace):
    workspace.write({"honestlint.toml": 'warn = ["status"]', "a.sh": FAULTY, "z/honestlint.toml": "", "z/a.sh": FAULTY})
    assert levels(workspace.report()) == (1, [("piped-status", "warning"), ("piped-status", "error")])


@pytest.mark.parametrize("flags", [["--exit-zero"], ["--warn", "status"]])
def test_codes_2_and_3_stay(workspace, flags):
    assert workspace.run(*flags).status == 3
    workspace.write({"a.sh": FAULTY, "b.sh": BROKEN})
    assert workspace.run(*flags).status == 3
    assert workspace.run(*flags, "--allow-unchecked").status == 0
    assert workspace.run(*flags, "missing.sh").status == 2


@pytest.mark.parametrize("flags", [["--exit-zero"], ["--warn", "status"]])
def test_a_command_standard_input_and_a_patch_are_no_different(workspace, flags):
    workspace.write({"a.sh": FAULTY})
    outcomes = [
        workspace.run(*flags, "-c", "npm ci | tail"),
        workspace.spawn(*flags, "-", "--stdin-filename", "b.sh", stdin=FAULTY.encode()),
    ]
    assert [(each.status, "piped-status" in each.out) for each in outcomes] == [(0, True)] * 2
    status, patch, _ = workspace.run(*flags, "--diff", "--unsafe-fixes")
    assert (status, "+set -o pipefail" in patch) == (0, True)


def test_the_manuals_example_is_what_it_prints(workspace):
    workspace.write({"build.sh": FAULTY})
    expected = snippets("usage.md", "Errors and warnings", "text")[0]
    assert workspace.run("--warn", "status", "--format", "concise").out == expected
    assert workspace.run("--warn", "status").out.startswith("piped-status (warning): if")


def test_warn_turns_no_rule_on(workspace):
    workspace.write(BOTH)
    assert workspace.found("--warn", "status", "--select", "bounds") == ["b.sh:3 dropped-bound"]
    assert workspace.found("--warn", "status", "--ignore", "status") == ["b.sh:3 dropped-bound"]


def test_a_spare_ignore_for_a_warned_rule_has_the_level_of_bad_ignore(workspace):
    workspace.write({"a.sh": "#!/bin/bash\n# honestlint: ignore[piped-status] only warms the cache\nls\n"})
    assert levels(workspace.report("--warn", "status")) == (1, [("bad-ignore", "error")])
    assert levels(workspace.report("--warn", "bad-ignore")) == (0, [("bad-ignore", "warning")])


def test_the_hook_tells_of_a_warning_and_blocks_only_for_an_error(workspace):
    call = json.dumps({"tool_name": "Bash", "tool_input": {"command": "npm ci | tail"}}).encode()
    workspace.write({"honestlint.toml": 'warn = ["status"]', "other.toml": ""})
    status, out, _ = workspace.spawn("hook", stdin=call)
    assert (status, "piped-status" in json.loads(out)["systemMessage"]) == (0, True)
    assert workspace.spawn("hook", "--config", "other.toml", stdin=call).status == 2
    assert workspace.spawn("hook", "--config", "other.toml", "--warn", "status", stdin=call).status == 0


def test_gates_does_not_count_a_run_with_exit_zero_as_enforced(workspace):
    steps = "      - run: honestlint .\n      - run: honestlint --exit-zero .\n"
    workspace.write({".github/workflows/ci.yml": f"on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n{steps}"})
    checks = json.loads(workspace.run("gates", "--format", "json").out)["checks"]
    assert [each["state"] for each in checks] == ["enforced", "advisory"]


def test_the_manuals_way_to_a_gate(workspace):
    page = (CHECKOUT / "docs/ci.md").read_text().partition("## Start gating")[2].partition("\n## ")[0]
    look, warn, record, enforce = map(textwrap.dedent, re.findall(r"(?s)```\w+\n(.*?) *```", page))
    workspace.write(BOTH)
    assert workspace.run(*shlex.split(look)[1:]).status == 0
    workspace.write({"honestlint.toml": warn})
    assert levels(workspace.report()) == (0, [("piped-status", "warning"), ("dropped-bound", "warning")])
    assert workspace.run(*shlex.split(record)[1:]).status == 0
    workspace.write({"honestlint.toml": enforce})
    assert levels(workspace.report()) == (0, [])
    workspace.write({"new.sh": FAULTY})
    assert levels(workspace.report()) == (1, [("piped-status", "error")])


@pytest.mark.parametrize(
    ("strict", "shown", "hidden"),
    [
        ("[]", [], 3),
        ('["piped-status"]', ["a.md", "gen/a.sh"], 1),
        ('["bounds"]', ["gen/b.sh"], 2),
        ("true", ["a.md", "gen/a.sh", "gen/b.sh"], 0),
    ],
)
def test_strict_for_some_rules_shows_theirs_and_counts_the_rest(workspace, strict, shown, hidden):
    workspace.write({**GENERATED, "a.md": FENCE.format(""), "honestlint.toml": f"strict = {strict}"})
    report, whole = workspace.report(), workspace.report("--strict")
    assert (report["status"], report["summary"]["strict_hidden"]) == (int(bool(shown)), hidden)
    assert len(whole["findings"]) == 3
    assert report["findings"] == [each for each in whole["findings"] if each["path"] in shown]


def test_strict_for_one_rule_leaves_the_rest_of_foreign_code_alone(workspace):
    files = {
        "honestlint.toml": 'strict = ["piped-status"]',
        "gen/broken.sh": "#!/bin/bash\n# @generated\nif true; then\n",
        "excused.md": FENCE.format("# honestlint: ignore[piped-status] only warms the cache\n"),
        "wrong.md": "```sh\n# honestlint: ignore[no-such-rule] shows a mistake\nls | wc\n```\n",
    }
    workspace.write(files)
    report = workspace.report()
    assert (levels(report), report["summary"]["ignored"]) == ((0, []), 1)
    assert levels(workspace.report("--strict")) == (1, [("bad-ignore", "error")])


def test_a_baseline_judges_strict_entries_only_of_the_rules_that_are_strict(workspace):
    workspace.write(GENERATED)
    workspace.run("--strict", "--write-baseline", "known.json")
    workspace.write({**dict.fromkeys(GENERATED, "#!/bin/bash\n"), "honestlint.toml": 'strict = ["bounds"]'})
    assert [each["rule"] for each in workspace.report("--baseline", "known.json")["stale_baseline"]] == [
        "dropped-bound"
    ]
