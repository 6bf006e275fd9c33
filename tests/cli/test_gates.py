"""`honestlint gates`: its contract, and the state that it gives each kind of check."""

import json
import textwrap

import pytest
from markdown_it import MarkdownIt

WORKFLOW = ".github/workflows/ci.yml"


def workflow(*steps, job=""):
    """A step is YAML if it starts with a dash, and else a script."""
    written = (one if one.startswith("-") else "- run: |\n" + textwrap.indent(one, "    ") for one in steps)
    body = textwrap.indent("\n".join(written), "      ")
    return f"on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n{job}    steps:\n{body}\n"


def listing(workspace, files, *paths):
    workspace.write(files)
    outcome = workspace.run("gates", "--format", "json", *paths)
    return {**json.loads(outcome.out), "status": outcome.status}


TALLY = 'bad=0\nrun() { "$@" || bad=$((bad + 1)); }\n' + "run ruff check\n" + "run true\n" * 8
TOLERATED = "- {id: t, run: pytest, continue-on-error: true}"
STEPS = {
    "enforced": [
        ["pytest"],
        ["set -o pipefail\npytest | tee log"],
        ['rc=0\npytest || rc=$?\necho done\nexit "$rc"'],
        [TALLY + '[ "$bad" -eq 0 ]'],
        ["for i in 1 2 3; do pytest && exit 0; done\nexit 1"],
        ['for i in 1 2 3; do\n  if pytest; then break; fi\n  if [ "$i" = 3 ]; then exit 1; fi\n  sleep 1\ndone'],
        ['all() { pytest && ./build; }\nfor i in 1 2; do all && break; [ "$i" -lt 2 ] || exit 1; done'],
        ['test -z "$(gofmt -l .)"'],
        [TOLERATED, "- {if: steps.t.outcome == 'failure', run: exit 1}"],
        ['pytest || echo "BAD=1" >> "$GITHUB_ENV"', "- {if: env.BAD == '1', run: exit 1}"],
        ['- {name: Check the version, run: \'test "$(cat VERSION)" = "$GITHUB_REF_NAME"\'}'],
        ['"$SHELLCHECK" a.sh'],
        ["vx cargo test"],
        ["go tool -modfile tools/go.mod golangci-lint run"],
        ["go -C tools mod tidy -diff"],
        ["- {name: Smoke test, run: app --version}"],
        ["- {name: Check the title, uses: actions/github-script@v7, with: {script: \"core.setFailed('no')\"}}"],
        ["pytest -q > /dev/null || { pytest -v; exit 1; }"],
        ["curl -sf localhost/ready | jq -e .ready"],
        ["make generate", "git diff --exit-code"],
        ["diff -u config.toml sample/config.toml"],
        ["- uses: golangci/golangci-lint-action@v8"],
        ["valgrind --error-exitcode=1 ./unit"],
        ["- {name: Smoke test, run: curl -f localhost/ready}"],
        ["- {name: Smoke test, run: 'for i in 1 2; do curl -f localhost && exit 0; done; exit 1'}"],
        ["- {name: Check for markers, run: '! cat a b | grep FIXME'}"],
        ["""- {name: Check the size, run: 'if [ "$(stat -c%s app)" -gt 900 ]; then exit 1; fi'}"""],
    ],
    "advisory": [
        ["pytest || true"],
        ["pytest || echo failed"],
        [TOLERATED],
        ["ruff check --exit-zero"],
        ["- run: pytest\n  continue-on-error: ${{ github.event_name == 'push' }}"],
    ],
    "masked": [
        ["- {name: Check for leaks, run: valgrind --error-exitcode=1 ./unit}"],
        ["pytest | tee log"],
        ["set +e\npytest\necho done"],
        ['set +e\npytest\nrc=$?\necho "$rc"'],
        ["if ! pytest; then echo FAILED; fi"],
        ['set +e\nfor m in a b; do pytest "$m"; rc=$?; done\nexit "$rc"'],
        ["pytest &\nwait"],
        ["gofmt -l ."],
    ],
    "skipped": [
        ["- {if: false, run: pytest}"],
    ],
    "unknown": [
        ["make test"],
        ["node scripts/check.js"],
        ["- {name: Check the sizes, run: 'node sizes.js || exit 1'}"],
        ["- {name: Check the sizes, run: 'if ! node sizes.js; then exit 1; fi'}"],
        ["- uses: somebody/lint-action@v1"],
        ['pytest || rc=$?\nif [ "$STRICT" = 1 ]; then exit "${rc:-0}"; fi'],
        ['rc=0\npytest || rc=$?\nif [ -f waiver ]; then exit 0; fi\nexit "$rc"'],
        [TOLERATED, "- {if: \"steps.t.outcome == 'failure' && github.ref == 'refs/heads/main'\", run: exit 1}"],
        ["pytest || give_up"],
        ['for m in a b; do pytest "$m" & pids[$m]=$!; done\nfor m in a b; do wait "${pids[$m]}"; done'],
        ["record --name unit -- go test ./..."],
        ["pytest || touch failed\nif [ -f failed ]; then exit 1; fi"],
    ],
}


@pytest.mark.parametrize(("state", "steps"), [(state, steps) for state in STEPS for steps in STEPS[state]])
def test_the_state_of_a_check(workspace, state, steps):
    found = listing(workspace, {WORKFLOW: workflow(*steps)})
    assert [(check["state"]) for check in found["checks"]] == [state], found["checks"]
    assert found["status"] == 0


GUARD = "if ($LASTEXITCODE -ne 0) {\n  Write-Host 'no'\n  %s\n}"
POWERSHELL = {
    r"venv\Scripts\pytest -q": "enforced",
    "$env:A = 'b'\n& \"pytest\" `\n  -k 'a|b' $env:A\nWrite-Host done": "enforced",
    f"pytest\n{GUARD % 'exit $LASTEXITCODE'}\ngit status": "enforced",
    "pytest; if ($LASTEXITCODE) { throw 'no' }; git status": "enforced",
    f"pytest\ngo build\n{GUARD % 'exit 1'}": "masked",
    f"pytest\n{GUARD % 'exit 0'}": "unknown",
    f"$ErrorActionPreference = 'SilentlyContinue'\npytest\n{GUARD % 'throw'}\ngit status": "unknown",
    "pytest\n$LASTEXITCODE = 0": "unknown",
    "pytest\nexit 0": "unknown",
    "pytest\npython -m build": "masked",
}


@pytest.mark.parametrize(("script", "state"), POWERSHELL.items())
def test_a_step_in_powershell_that_only_starts_programs_is_followed(workspace, script, state):
    step = f"- {{name: Run the tests, shell: pwsh, run: {json.dumps(script)}}}"
    assert [check["state"] for check in listing(workspace, {WORKFLOW: workflow(step)})["checks"]] == [state]


@pytest.mark.parametrize(
    ("script", "state"),
    [
        ("if (faults.length) process.exit(1);", "enforced"),
        ("require('child_process').execSync('git ls-files');\nif (faults.length) process.exit(1);", "enforced"),
        ("if (faults.length) throw new Error('stale');", "enforced"),
        ("if (faults.length && process.argv.includes('--enforce')) process.exit(1);", "unknown"),
        ("if (faults.length) console.error(faults);\nprocess.exit(0);", "unknown"),
        ("require('child_process').spawnSync('eslint');\nif (!process.argv[2]) process.exit(2);", "unknown"),
    ],
)
def test_a_script_in_another_language_must_stand_alone_and_be_able_to_fail(workspace, script, state):
    found = listing(workspace, {WORKFLOW: workflow("node check.js"), "check.js": script})
    assert [check["state"] for check in found["checks"]] == [state]


@pytest.mark.parametrize(("body", "state"), [("os.Exit(1)", "enforced"), ("fmt.Println(faults)", "unknown")])
def test_a_go_package_is_read_like_a_script(workspace, body, state):
    files = {"tools/docs/main.go": "package main", "tools/docs/end.go": body, "tools/docs/end_test.go": "os.Exit(1)"}
    found = listing(workspace, {WORKFLOW: workflow("- {name: Lint the docs, run: go run ./tools/docs}"), **files})
    assert [check["state"] for check in found["checks"]] == [state]


def test_a_named_step_is_listed_by_its_test_and_not_by_its_clearing_up(workspace):
    files = {"run.sh": "#!/bin/sh\nset -e\nkubectl apply -f app.yaml\nkubectl get pods | grep Running\n"}
    found = listing(workspace, {WORKFLOW: workflow('- {name: Run e2e, run: "./run.sh\\n./cleanup.sh"}'), **files})
    assert [(check["command"], check["state"]) for check in found["checks"]] == [("./run.sh", "enforced")]


@pytest.mark.parametrize(("verdict", "state"), [("exit 1", "enforced"), ("echo listed", "unknown")])
def test_a_guard_on_its_arguments_does_not_make_a_script_a_gate(workspace, verdict, state):
    script = f'#!/bin/sh\nset -e\n: "${{1:?}}"\ngit diff "$1" > changes\nif grep DROP changes; then {verdict}; fi\n'
    found = listing(workspace, {WORKFLOW: workflow("./check.sh main"), "check.sh": script})
    assert [check["state"] for check in found["checks"]] == [state]


@pytest.mark.parametrize(
    ("step", "states"),
    [
        ("python generate.py --check", ["enforced"]),
        ("python generate.py --check | tee log", ["masked"]),
        ("python absent.py --check", ["unknown"]),
        ("python generate.py", []),
        ("if ! python generate.py --check; then python generate.py; fi", []),
    ],
)
def test_a_generator_that_is_told_to_check(workspace, step, states):
    script = "import sys\nif '--check' in sys.argv:\n    sys.exit(open('page').read() != 'text')\n"
    found = listing(workspace, {WORKFLOW: workflow(f"ruff check\n{step}"), "generate.py": script})
    assert [check["state"] for check in found["checks"][1:]] == states


def test_a_first_attempt_counts_if_the_last_one_does(workspace):
    retry = "- {if: steps.t.outcome == 'failure', run: pytest}"
    found = listing(workspace, {WORKFLOW: workflow(TOLERATED, retry)})
    assert [check["state"] for check in found["checks"]] == ["enforced", "enforced"]


def test_a_target_that_is_tried_twice_is_one_check(workspace):
    found = listing(workspace, {WORKFLOW: workflow("make unit || make unit"), "Makefile": "unit:\n\tpytest\n"})
    assert [check["state"] for check in found["checks"]] == ["enforced"]


@pytest.mark.parametrize(("folder", "state"), [("/src", "masked"), ("/elsewhere", "unknown")])
def test_a_container_is_followed_into_the_checkout_that_it_mounts(workspace, folder, state):
    step = f'docker run -v "$PWD:/src" -w {folder} image make test'
    found = listing(workspace, {WORKFLOW: workflow(step), "Makefile": "test:\n\tpytest | tee log\n"})
    assert [check["state"] for check in found["checks"]] == [state]


@pytest.mark.parametrize(
    ("inputs", "step", "state"),
    [
        ("path: ./src/app", "- {working-directory: src/app, run: sh bin/test.sh}", "masked"),
        ("path: app", "- {working-directory: app/bin, run: sh test.sh}", "masked"),
        ("path: app", "cd app\nsh bin/test.sh", "masked"),
        ("path: app", "app/bin/test.sh", "masked"),
        ("repository: '${{ github.event.pull_request.head.repo.full_name }}'", "bin/test.sh", "masked"),
        ("path: app", "bin/test.sh", "unknown"),
        ("path: app", "application/bin/test.sh", "unknown"),
        ("path: app, repository: someone/else", "app/bin/test.sh", "unknown"),
    ],
)
def test_a_checkout_in_a_folder_of_its_own_is_followed(workspace, inputs, step, state):
    checkout = f"- {{uses: actions/checkout@v4, with: {{{inputs}}}}}"
    found = listing(workspace, {WORKFLOW: workflow(checkout, step), "bin/test.sh": "#!/bin/sh\npytest | tee log\n"})
    assert [check["state"] for check in found["checks"]] == [state]


def test_a_call_that_is_followed_only_in_part_is_named(workspace):
    found = listing(workspace, {WORKFLOW: workflow("make all"), "Makefile": "all: $(MORE)\n\tpytest\n"})
    assert [(gap["path"], gap["reason"]) for gap in found["not_read"]] == [(WORKFLOW, "a part of what this runs")]


PROJECT = {
    WORKFLOW: workflow("- {name: All checks, run: make ci}", "- {run: mypy src, continue-on-error: true}")
    + "  release:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make lint\n",
    "Makefile": ".PHONY: ci lint unit\nci: lint unit\nlint:\n\truff check .\nunit:\n\t./bin/unit.sh\n",
    "bin/unit.sh": "#!/bin/sh\npytest | tee log\n",
}


def test_a_row_for_each_check_and_each_job_that_reaches_it(workspace):
    found = listing(workspace, PROJECT)
    rows = [[check[key] for key in ("path", "line", "command", "entry", "state")] for check in found["checks"]]
    assert rows == [
        ["Makefile", 4, "ruff check .", f"{WORKFLOW}:test", "enforced"],
        ["bin/unit.sh", 2, "pytest", f"{WORKFLOW}:test", "masked"],
        [WORKFLOW, 7, "mypy src", f"{WORKFLOW}:test", "advisory"],
        ["Makefile", 4, "ruff check .", f"{WORKFLOW}:release", "enforced"],
    ]
    assert found["checks"][1]["route"] == ["All checks", "make ci", "unit", "./bin/unit.sh"]
    counts = {"checks": 4, "enforced": 2, "advisory": 1, "masked": 1, "skipped": 0, "unknown": 0, "files": 1}
    assert (found["version"], found["summary"], found["status"]) == (1, counts, 0)


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_report_ends_with_the_denominator(workspace, form):
    workspace.write(PROJECT)
    last = workspace.run("gates", "--format", form).out.splitlines()[-1]
    assert last.strip("*") == "4 checks: 2 enforced, 1 advisory, 1 masked"


def test_the_manual_shows_the_real_report(workspace):
    from support.manual import snippets

    workspace.write(PROJECT)
    assert workspace.run("gates").out == snippets("gates.md", "Reading the list", "text")[0]


def test_a_called_workflow_is_listed_under_its_caller(workspace):
    called = workflow("pytest").replace("on: push", "on: workflow_call")
    caller = "on: push\njobs:\n  all:\n    uses: ./.github/workflows/called.yml\n"
    found = listing(workspace, {WORKFLOW: caller, ".github/workflows/called.yml": called})
    assert [(check["entry"], check["state"]) for check in found["checks"]] == [(f"{WORKFLOW}:all / test", "enforced")]


def test_an_included_job_is_listed_with_the_script_that_it_extends(workspace):
    jobs = "old:\n  extends: .unit\n  allow_failure: true\nnew:\n  extends: .unit\n"
    found = listing(
        workspace, {".gitlab-ci.yml": "include: /ci/jobs.yml\n.unit:\n  script: [pytest]\n", "ci/jobs.yml": jobs}
    )
    assert [(check["path"], check["entry"], check["state"]) for check in found["checks"]] == [
        (".gitlab-ci.yml", "ci/jobs.yml:old", "advisory"),
        (".gitlab-ci.yml", "ci/jobs.yml:new", "enforced"),
    ]


def test_a_file_that_is_named_is_an_entry_point(workspace):
    found = listing(workspace, PROJECT, "Makefile")
    assert [check["entry"] for check in found["checks"]] == ["Makefile:ci"] * 2 + ["Makefile:lint", "Makefile:unit"]


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "# Nothing\n"},
        {"examples/.github/workflows/ci.yml": workflow("pytest")},
        {WORKFLOW: workflow("echo hello")},
        {WORKFLOW: workflow("./e2e-cleanup.sh", "make ci-logs")},
        {WORKFLOW: workflow("for i in 1 2; do npm ci && exit 0; done; exit 1")},
    ],
)
def test_no_check_is_no_success(workspace, files):
    found = listing(workspace, files)
    assert (found["checks"], found["status"]) == ([], 3)
    assert workspace.run("gates").out.startswith("No checks")


def test_a_broken_workflow_is_named_beside_the_others_checks(workspace):
    found = listing(workspace, {WORKFLOW: workflow("pytest"), ".github/workflows/b.yml": "jobs: [\n"})
    assert (len(found["checks"]), found["status"]) == (1, 3)
    assert [entry["path"] for entry in found["unchecked"]] == [".github/workflows/b.yml"]
    assert "b.yml" in workspace.run("gates").out


@pytest.mark.parametrize("arguments", [["missing"], ["--format", "sarif"], ["--strict"]])
def test_a_wrong_call(workspace, arguments):
    outcome = workspace.run("gates", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("honestlint: error:")


def test_it_runs_nothing(workspace):
    listing(workspace, {WORKFLOW: workflow("make test"), "Makefile": "X := $(shell touch ran)\ntest:\n\ttouch ran\n"})
    assert not (workspace.root / "ran").exists()


def test_files_as_people_save_them_give_the_same_list(workspace):
    clean = listing(workspace, PROJECT)
    assert listing(workspace, {WORKFLOW: "\ufeff" + PROJECT[WORKFLOW].replace("\n", "\r\n")}) == clean


def test_users_text_stays_text(workspace):
    name = "a | `b` <img src=x> **c** ##[error] \\e[31m"
    step = f'- name: "{name}"\n  run: pytest --url https://me:secret@example.com "x|y" \'`z`\' || true'
    workspace.write({WORKFLOW: workflow(step)})
    reports = [workspace.run("gates", "--format", form).out for form in ("text", "json", "markdown")]
    assert not [sign for report in reports for sign in ("secret", "##[", "\x1b") if sign in report]
    page = MarkdownIt().enable("table").render(reports[2])
    assert (page.count("<td>"), page.count("<img"), page.count("<strong>")) == (5, 0, 1)
    assert "x|y" in page


@pytest.mark.parametrize(
    ("line", "expected"), [("tox -e py312", [("tox -e py312", "skipped")]), ("tox", [("flake8", "enforced")])]
)
def test_an_environment_with_no_command_skips_no_other(workspace, line, expected):
    settings = "[tox]\nenvlist = py312, lint\n[testenv]\ncommands = lint: flake8\n"
    checks = listing(workspace, {WORKFLOW: workflow(line), "tox.ini": settings})["checks"]
    assert [(one["command"], one["state"]) for one in checks] == expected


@pytest.mark.parametrize(("codes", "state"), [("[0, 1]", "advisory"), ("[0, 5]", "enforced")])
def test_a_code_that_nox_is_told_to_accept_is_advisory(workspace, codes, state):
    session = f"import nox\n@nox.session\ndef tests(session):\n    session.run('pytest', success_codes={codes})\n"
    found = listing(workspace, {WORKFLOW: workflow("nox -s tests"), "noxfile.py": session})
    assert [check["state"] for check in found["checks"]] == [state]


@pytest.mark.parametrize("root", [".", "$"])
def test_actions_and_workflows_of_this_repository_are_followed(workspace, root):
    files = {
        WORKFLOW: f"on: push\njobs:\n  call:\n    uses: {root}/.github/workflows/called.yml\n",
        ".github/workflows/called.yml": workflow(f"- uses: {root}/.github/actions/x").replace("push", "workflow_call"),
        ".github/actions/x/action.yml": "runs:\n  using: composite\n  steps: [{shell: bash, run: pytest}]\n",
    }
    found = listing(workspace, files)
    assert {(check["path"], check["state"]) for check in found["checks"]} == {
        (".github/actions/x/action.yml", "enforced")
    }


def test_no_check_runs_beside_a_call_of_a_workflow_that_cannot_be_called(workspace):
    caller = workflow("ruff check") + "  call:\n    uses: ./.github/workflows/other.yml\n"
    found = listing(workspace, {WORKFLOW: caller, ".github/workflows/other.yml": workflow("pytest")})
    states = [(check["entry"].partition(":")[0] == WORKFLOW, check["state"]) for check in found["checks"]]
    assert sorted(states) == [(False, "enforced"), (True, "skipped"), (True, "skipped")]


@pytest.mark.parametrize(
    "line", ["cargo make check-fmt", "mise lint", "composer test", "gulp lint", "nx affected --target=lint"]
)
def test_a_task_that_is_not_followed_is_listed_as_unknown(workspace, line):
    assert [check["state"] for check in listing(workspace, {WORKFLOW: workflow(line)})["checks"]] == ["unknown"]


@pytest.mark.parametrize(("script", "expected"), [("lint", ["eslint .", "tsc -p ."]), ("test", ["jest"])])
def test_a_compiler_is_a_check_where_a_name_asks_for_one(workspace, script, expected):
    scripts = {
        "lint": "eslint . && npm run typecheck",
        "typecheck": "npm run ts",
        "build": "npm run ts",
        "test": "npm run build && jest",
        "ts": "tsc -p .",
    }
    files = {WORKFLOW: workflow(f"npm run {script}"), "package.json": json.dumps({"scripts": scripts})}
    assert [check["command"] for check in listing(workspace, files)["checks"]] == expected


def test_a_named_folder_with_ci_of_its_own_is_a_project(workspace):
    files = {
        ".git/HEAD": "",
        WORKFLOW: workflow("ruff check ."),
        f"examples/app/{WORKFLOW}": workflow("make test"),
        "examples/app/Makefile": "test:\n\tpytest | tee log\n",
    }
    inner = listing(workspace, files, "examples/app")["checks"]
    assert [(row["path"], row["state"]) for row in inner] == [("examples/app/Makefile", "masked")]
    assert [row["command"] for row in listing(workspace, files)["checks"]] == ["ruff check ."]


def test_a_folder_whose_ci_file_the_repository_includes_is_read_from_the_top(workspace):
    files = {
        ".git/HEAD": "",
        ".gitlab-ci.yml": "include: app/.gitlab-ci.yml\n",
        "app/.gitlab-ci.yml": "test:\n  script: [make test]\n",
        "Makefile": "test:\n\tpytest\n",
    }
    assert [row["path"] for row in listing(workspace, files, "app")["checks"]] == ["Makefile"]
