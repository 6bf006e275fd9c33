"""The form of checkers.toml, the row and kind that a call gets, and the rows that users add."""

import json
import re
from typing import get_args

import pytest
from support.running import workspace

from lintrules.knowledge import checkers
from lintrules.knowledge.actions import facts_of
from lintrules.knowledge.checkers import Checker, Checkers
from lintrules.knowledge.commands import Kind
from lintrules.knowledge.tables import DATA_FOLDER, Knowledge, table
from lintrules.link.runs import trace_command
from lintrules.project import Project, Tree
from lintrules.sources.checks.tools import checker_of

__all__ = ["workspace"]

ROWS = table("checkers")["checker"]
NAMES = {name for row in ROWS for name in row["names"].split(", ")}


def test_each_row_is_well_formed():
    for row in ROWS:
        name = row["names"]
        assert row["source"].strip(), name
        assert row["role"] in get_args(checkers.Role), name
        assert row.get("otherwise", "build") in get_args(Kind), name
        assert row.get("selects", "") in get_args(checkers.Selects), name
        assert {row.get("on_empty", ""), row.get("on_no_match", "")} <= set(get_args(checkers.Outcome)), name
        assert "fails_with" not in row or row["repair"], name
        assert "settings" in row or not {"settings_hold", "settings_pass"} & row.keys(), name
        for key in checkers.PATTERN_FIELDS:
            re.compile(row.get(key, ""))


def test_reading_rows_one_by_one_gives_what_parsing_the_file_does():
    known = Knowledge().index(Checkers)
    for name in NAMES:
        rows = (row for row in ROWS if name in row["names"].split(", "))
        fields = ({key: value for key, value in row.items() if key not in ("names", "source")} for row in rows)
        assert known.named(name) == [Checker(name, **one) for one in fields]


def test_the_header_explains_each_field():
    with open(f"{DATA_FOLDER}/checkers.toml", encoding="utf-8") as stream:
        header = stream.read().partition("[[checker]]")[0]
    assert [field for field in Checker._fields if not re.search(rf"(?m)^# (\w+, )?{field}", header)] == []


def test_no_other_table_calls_a_checker_a_check():
    commands = (row["names"].split(",") for row in table("commands")["command"] if row.get("kind") == "check")
    probes = {name for row in ROWS if row["role"] == "probe" for name in row["names"].split(", ")}
    assert (NAMES - probes).isdisjoint(name.strip() for names in commands for name in names)
    assert NAMES.isdisjoint(name for row in table("actions")["action"] for name in row["names"].split())


def traced(tmp_path, line):
    """The kind of the line's last command, and how its checker ends on a fault."""
    flow = trace_command(line, ".", Project(Tree(str(tmp_path), lambda root: [])), Knowledge())
    command = flow.commands[-1]
    checker = checker_of(flow, command)
    return command.facts.kind, checker and f"{checker.name}: {checker.verdict(command.argv[1:])}"


def test_each_checker_that_needs_no_flag_is_a_check(tmp_path):
    plain = (row for row in ROWS if row["role"] not in ("probe", "judge") and "checks_with" not in row)
    names = [name for row in plain for name in row["names"].split(", ") if "/" not in name]
    assert len(names) > 100
    assert [name for name in names if traced(tmp_path, name)[0] != "check"] == []


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("python3 -m pytest -q", "pytest: fails"),
        (".venv/bin/pytest tests", "pytest: fails"),
        ("python manage.py test app", "manage.py test: fails"),
        ("uvx ruff@0.6 check --exit-zero", "ruff check: told to pass"),
        ("pipx run black==24.1 --diff .", "black: lacks its flag"),
        ("npx eslint .", "eslint: fails"),
        ("npx @biomejs/biome ci", "biome ci: fails"),
        ("yarn jest --ci", "jest: fails"),
        ("yarn --cwd web run playwright test", "playwright test: fails"),
        ("pnpm tsc --noEmit", "tsc: fails"),
        ("node node_modules/.bin/mocha", "mocha: fails"),
        ("node --import tsx --test", "node: fails"),
        ("npm --prefix web audit", "npm audit: fails"),
        ("./gradlew :a:test", "gradlew: fails"),
        ("sh gradlew clean integrationTest", "gradlew: fails"),
        ("./gradlew spotlessCheck", "gradlew: fails"),
        ("mvn -B clean verify", "mvn: fails"),
        ("./mvnw -pl core test -Dmaven.test.failure.ignore=true", "mvnw: told to pass"),
        ("mvn test -DskipTests=false", "mvn: fails"),
        ("cargo +nightly clippy", "cargo clippy: lacks its flag"),
        ("cargo fmt --all -- --check", "cargo fmt: fails"),
        ("go run honnef.co/go/tools/cmd/staticcheck@latest ./...", "staticcheck: fails"),
        ("go tool golangci-lint run", "golangci-lint run: fails"),
        ("trivy --cache-dir cache image app", "trivy image: lacks its flag"),
        ("terraform -chdir=infra fmt -check", "terraform fmt: fails"),
        ("docker compose -f test.yml up --exit-code-from tests", "docker compose up: fails"),
        ("go run -modfile tools/go.mod github.com/google/go-licenses/v2@v2.0.1 check .", "go-licenses check: fails"),
        ("bun x vitest run", "vitest run: fails"),
        ("npx tsx --test a.test.ts", "tsx: fails"),
        ("yarn workspace @shop/db exec prisma validate", "prisma validate: fails"),
        ("mise exec -- eslint .", "eslint: fails"),
        ("mise x -C web node@20 go -- eslint -- a.js", "eslint: fails"),
        ("mise exec eslint .", "eslint: fails"),
        ("nix develop -c eslint -c a.json", "eslint: fails"),
        ("nix develop .#ci --command cargo clippy", "cargo clippy: lacks its flag"),
        ("cargo hack --feature-powerset --depth 2 clippy -- -D warnings", "cargo hack clippy: fails"),
        ("php artisan test", "artisan test: fails"),
        ("python manage.py check --deploy", "manage.py check: lacks its flag"),
        ("./gradlew :app:lintDebug", "gradlew: fails"),
        ("mvn org.owasp:dependency-check-maven:check", "mvn: lacks its flag"),
        ("mvn dependency-check:check -DfailBuildOnCVSS=7", "mvn: fails"),
        ("docker run --rm -v .:/mnt koalaman/shellcheck:$tag a.sh", "shellcheck: fails"),
        ("podman run mirror.test:5000/aquasec/trivy:1@sha256:ab image app", "trivy image: lacks its flag"),
        ("docker run -i hadolint/hadolint < Dockerfile", "hadolint: fails"),
        ("docker run -i hadolint/hadolint hadolint --no-fail -", "hadolint: told to pass"),
    ],
)
def test_a_check_is_known_however_it_is_started(tmp_path, line, ending):
    assert traced(tmp_path, line) == ("check", ending)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("playwright install --with-deps", "install"),
        ("node_modules/.bin/cypress install", "install"),
        ("pre-commit install", "install"),
        ("tflint --init", "install"),
        ("ruff format", "change"),
        ("prettier --write .", "change"),
        ("npm audit fix", "change"),
        ("trivy image --download-db-only", "download"),
        ("tsc -p .", "build"),
        ("cargo test --no-run", "build"),
        ("mvn clean verify -DskipTests", "build"),
        ("mvn deploy -DskipTests", "deploy"),
        ("./gradlew build -x test", "build"),
        ("./gradlew assemble", "build"),
        ("pytest --collect-only", "query"),
        ("pytest --version", "display"),
        ("eslint --help", "display"),
        ("node app.js --test", "script"),
        ("python manage.py migrate", "script"),
        ("python -u run.py pytest", "script"),
        ("go run ./cmd/revive", "script"),
        ("yarn prettier", "script"),
        ("python manage.py makemigrations", "script"),
        ("docker run -d aquasec/trivy image", "unknown"),
        ("docker run --entrypoint ls koalaman/shellcheck", "local"),
        ("docker run acme/shellcheck", "script"),
        ("nix develop", "unknown"),
        ("xcodebuild -scheme test build", "build"),
        ("helm dependency build", "install"),
        ("helm dependency list", "query"),
    ],
)
def test_a_call_that_checks_nothing_has_the_kind_of_what_it_does(tmp_path, line, kind):
    assert traced(tmp_path, line) == (kind, None)


@pytest.mark.parametrize(
    ("line", "kind", "ending"),
    [
        ("mvn -B clean package", "build", "mvn: fails"),
        ("./gradlew build", "build", "gradlew: fails"),
        ("curl -sS $url", "download", "curl: lacks its flag"),
        ("npm -s run audit", "check", None),
        ("npm run eslint", "check", None),
    ],
)
def test_the_kind_and_the_row_may_differ(tmp_path, line, kind, ending):
    assert traced(tmp_path, line) == (kind, ending)


@pytest.mark.parametrize(
    ("use", "kind", "verdict"),
    [
        ("aquasecurity/trivy-action --image-ref a", "check", "lacks its flag"),
        ("aquasecurity/trivy-action --exit-code 1", "check", "fails"),
        ("lycheeverse/lychee-action --fail False", "check", "told to pass"),
        ("super-linter/super-linter/slim", "check", "fails"),
        ("mikepenz/action-junit-report", "display", "lacks its flag"),
        ("mikepenz/action-junit-report --fail_on_failure true", "check", "fails"),
        ("enricomi/publish-unit-test-result-action/linux --action_fail true", "check", "fails"),
        ("codecov/codecov-action --fail_ci_if_error true", "display", "lacks its flag"),
        ("cypress-io/github-action --runTests false", "install", "fails"),
        ("snyk/actions/node", "check", "fails"),
        ("snyk/actions/node --command monitor", "display", "fails"),
        ("fossas/fossa-action --api-key a", "check", "told to pass"),
        ("fossas/fossa-action --run-tests true", "check", "fails"),
    ],
)
def test_an_action_is_known_by_its_inputs(use, kind, verdict):
    facts = facts_of(use.split(), Knowledge())
    assert (facts.kind, facts.checker.verdict(use.split()[1:])) == (kind, verdict)


def workflow(step):
    text = f"on: push\njobs:\n  main:\n    runs-on: ubuntu-latest\n    steps:\n      - {step}\n"
    return {".github/workflows/ci.yml": text}


def states(workspace):
    return [check["state"] for check in json.loads(workspace.run("gates", "--format", "json").out)["checks"]]


@pytest.mark.parametrize(
    ("step", "name", "strict", "lenient"),
    [
        ("run: ./gradlew test", "build.gradle", "test { ignoreFailures = false }", "test { ignoreFailures = true }"),
        ("run: mvn verify", "pom.xml", "<testFailureIgnore>false</", "<testFailureIgnore>true</"),
        ("run: golangci-lint run", ".golangci.yml", "# issues-exit-code: 0", "run:\n  issues-exit-code: 0"),
    ],
)
def test_a_check_that_its_settings_may_excuse_is_not_called_enforced(workspace, step, name, strict, lenient):
    workspace.write({**workflow(step), "gradlew": '#!/bin/sh\nexec java "$@"\n', name: strict})
    assert states(workspace) == ["enforced"]
    workspace.write({name: lenient})
    assert states(workspace) == ["unknown"]


@pytest.mark.parametrize(("value", "state"), [("false", "enforced"), ("true", "unknown")])
def test_a_variable_excuses_a_check_only_by_its_value(workspace, value, state):
    workspace.write(workflow(f"uses: super-linter/super-linter@v7\n        env:\n          DISABLE_ERRORS: {value}"))
    assert states(workspace) == [state]


@pytest.mark.parametrize(
    ("step", "inputs", "expected"),
    [
        ("docker://rhysd/actionlint:1.7.12", "args: -color", ["enforced"]),
        ("docker://ghcr.io/aquasecurity/trivy:1", "args: fs .", ["masked"]),
        ("docker://aquasec/trivy", "args: fs --exit-code 1 .", ["enforced"]),
        ("docker://aquasec/trivy", "args: clean --all", []),
        ("docker://rhysd/actionlint", "entrypoint: ls", []),
        ("snyk/actions/setup@v1", "snyk-version: latest", []),
        ("devcontainers/ci@v0.3", "runCmd: pytest", ["enforced"]),
    ],
)
def test_a_step_is_known_by_what_it_starts(workspace, step, inputs, expected):
    workspace.write(workflow(f"uses: {step}\n        with:\n          {inputs}"))
    assert states(workspace) == expected


@pytest.mark.parametrize(("value", "state"), [("true", "enforced"), ("false", "advisory")])
def test_a_workflow_from_another_repository_may_have_a_row(workspace, value, state):
    uses = "google/osv-scanner-action/.github/workflows/osv-scanner-reusable.yml@v2"
    text = f"on: push\njobs:\n  main:\n    uses: {uses}\n    with:\n      fail-on-vuln: {value}\n"
    workspace.write({".github/workflows/ci.yml": text})
    assert states(workspace) == [state]


OWN = '[[checkers]]\nname = "warden sweep"\nfails-with = " --strict "\nrepair = "add `--strict`"\n'


def test_a_user_s_checker_is_held_to_its_row(workspace):
    workspace.write(workflow("run: warden sweep src"))
    assert workspace.run().status == 0
    workspace.write({"honestlint.toml": OWN})
    outcome = workspace.run()
    assert (outcome.status, "unenforced-check" in outcome.out, "add `--strict`" in outcome.out) == (1, True, True)
    workspace.write(workflow("run: warden sweep --strict src"))
    assert (workspace.run().status, states(workspace)) == (0, ["enforced"])


def test_a_user_s_row_says_what_promises_a_gate_and_what_passes(workspace):
    row = f'{OWN}promised-by = "drift"\npasses-on = "a stale lock"\n'
    workspace.write({**workflow("run: warden sweep src"), "honestlint.toml": row})
    assert workspace.run().status == 0
    workspace.write(workflow("name: No drift\n        run: warden sweep src"))
    assert "exits 0 on a stale lock" in workspace.run().out


def test_a_user_s_checker_is_a_check_for_other_rules(workspace):
    workspace.write({"a.sh": "#!/bin/bash\nset -e\nwarden sweep --strict | tee log\n"})
    assert workspace.run().status == 0
    workspace.write({"honestlint.toml": OWN})
    assert "if `warden sweep` fails" in workspace.run().out


@pytest.mark.parametrize(
    ("name", "step"), [("warden.py", "run: python tools/warden.py"), ("acme/warden", "uses: acme/warden@v1")]
)
def test_a_user_s_checker_may_be_a_script_or_an_action(workspace, name, step):
    workspace.write({**workflow(step), "tools/warden.py": "import warden\n"})
    assert "enforced" not in states(workspace)
    workspace.write({"honestlint.toml": f'[[checkers]]\nname = "{name}"\n'})
    assert states(workspace) == ["enforced"]


def test_a_user_s_row_changes_only_the_keys_that_it_gives(workspace):
    workspace.write(workflow("run: trivy image app"))
    assert workspace.run("--strict").status == 1
    workspace.write({"honestlint.toml": '[[checkers]]\nname = "trivy image"\nfails-with = ""\n'})
    assert (workspace.run("--strict").status, states(workspace)) == (0, ["enforced"])
    workspace.write(workflow("run: trivy image --exit-code 0 app"))
    assert states(workspace) == ["advisory"]


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ('role = "lint"', "`name` is missing"),
        ('name = " "', "`name` must be one program"),
        ('name = "a --strict"', "`name` must be one program"),
        ('name = "acme/a@v1"', "without its version"),
        ('name = "./tools/a.sh"', "`name` must leave out the folder: `a.sh`"),
        ('name = "a"\nrole = "linter"', "`role` must be one of test, lint"),
        ('name = "a"\non-empty = "pass"', "`on-empty` must be one of passes, fails, not 'pass'"),
        ('name = "a"\npasses-with = "("', "`passes-with` is not a valid regular expression"),
        ('name = "a"\nsources = "*.py"', "`sources` is not a valid regular expression"),
        ('name = "a"\nfails-with = "-x"', "`fails-with` needs a `repair`"),
        ('name = "a"\nfails_with = "-x"', "`fails-with`"),
        ('name = "a"\nsettings = "a.toml"', "`settings` must be a list of strings"),
        ('name = "a"\nreports = ["my report.xml"]', "an item of `reports` is empty or holds a space"),
    ],
)
def test_a_bad_row_is_refused(workspace, row, error):
    workspace.write({"a.sh": "true\n", "honestlint.toml": f"[[checkers]]\n{row}\n"})
    outcome = workspace.run()
    assert outcome.status == 2
    assert "`checkers`, row 1: " in outcome.err
    assert error in outcome.err
