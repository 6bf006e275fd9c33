"""action.yml under actionlint, and its scripts run as a runner would run them."""

import json
import os
import subprocess
import sys

import pytest
import yaml
from support.controls import stub
from support.installing import OFFLINE_PIP, copy_project
from support.manual import CHECKOUT, snippets
from support.programs import needs
from support.running import BROKEN, CLEAN, FAULTY

ACTION = (CHECKOUT / "action.yml").read_text()
INPUTS = yaml.safe_load(ACTION)["inputs"]
STEPS = yaml.safe_load(ACTION)["runs"]["steps"]


def run_step(step, context, **variables):
    def value(expression):
        return context[expression.strip("${} ")]

    given = {name: value(each) for name, each in step["env"].items()}
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=value(step["working-directory"]) if "working-directory" in step else None,
        env={**os.environ, **OFFLINE_PIP, "RUNNER_OS": "Linux", **variables, **given},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def step_outputs(tmp_path_factory):
    temp = tmp_path_factory.mktemp("runner temp")
    done = run_step(
        STEPS[1],
        {"steps.python.outputs.python-path": sys.executable},
        RUNNER_TEMP=str(temp),
        GITHUB_OUTPUT=str(temp / "output"),
        GITHUB_ACTION_PATH=str(copy_project(temp / "action")),
    )
    assert done.returncode == 0, done.stderr
    name, _, value = (temp / "output").read_text().rstrip("\n").partition("=")
    return {f"steps.{STEPS[1]['id']}.outputs.{name}": value, "steps.python.outputs.python-path": sys.executable}


@pytest.fixture
def action(step_outputs, workspace, tmp_path):
    def run(inputs, step=STEPS[2]):
        given = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in INPUTS.items()}
        return run_step(step, step_outputs | given, GITHUB_STEP_SUMMARY=str(tmp_path / "summary.md"))

    return run


def test_by_default_it_annotates_the_checkout_and_fails(action, workspace, tmp_path):
    workspace.write({"a.sh": FAULTY})
    done = action({})
    assert done.returncode == 1
    assert done.stdout.startswith("::error file=a.sh,line=3,")
    assert "piped-status" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize(
    ("inputs", "status"),
    [
        ({"paths": "clean one.sh"}, 0),
        ({"paths": "clean one.sh\n\n  faulty\n"}, 1),
        ({"paths": "faulty", "args": "--strict\n--ignore piped-status\n"}, 0),
        ({"working-directory": "broken"}, 3),
        ({"paths": "missing"}, 2),
        ({"paths": "faulty", "args": "--exit-zero"}, 0),
        ({"args": "--exit-zero"}, 3),
        ({"args": "--exclude faulty/* --exclude broken"}, 0),
        ({"config": "missing.toml"}, 2),
    ],
)
def test_inputs(action, workspace, inputs, status):
    workspace.write({"clean one.sh": CLEAN, "faulty/a.sh": FAULTY, "broken/a.sh": BROKEN})
    assert action(inputs).returncode == status


def test_the_config_input_governs_the_findings_and_the_list_of_checks(action, workspace, tmp_path):
    workflow = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: warden\n"
    config = 'warn = ["status"]\n[[checkers]]\nname = "warden"\n'
    workspace.write({"a.sh": FAULTY, ".github/workflows/ci.yml": workflow, "our team.toml": config})
    done = action({"config": "our team.toml"})
    assert (done.returncode, done.stdout.startswith("::warning file=a.sh,line=3,")) == (0, True)
    assert action({"config": "our team.toml", "gates": "true"}, STEPS[3]).returncode == 0
    assert (tmp_path / "summary.md").read_text().splitlines()[-1] == "**1 check: 1 enforced**"


@pytest.mark.parametrize(
    ("command", "last_line"),
    [("pytest || true", "**1 check: 0 enforced, 1 advisory**"), ("ls", "**No checks found in 1 file**")],
)
def test_the_checks_are_listed_in_the_summary_and_fail_nothing(action, workspace, tmp_path, command, last_line):
    workflow = f"on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {command}\n"
    workspace.write({".github/workflows/ci.yml": workflow})
    assert action({"gates": "true"}, STEPS[3]).returncode == 0
    assert (tmp_path / "summary.md").read_text().splitlines()[-1] == last_line


@pytest.mark.parametrize("step", STEPS[1:], ids=lambda step: step["name"])
@pytest.mark.parametrize(("before", "rest"), [("", ""), ("/job/lib", ":/job/lib")])
def test_python_is_shown_its_library_and_the_job_is_not(step, before, rest, tmp_path):
    stub(tmp_path / "tool cache", "python", 'echo "$LD_LIBRARY_PATH"; exit 7')
    python = str(tmp_path / "tool cache/bin/python")
    context = {f"inputs.{name}": each["default"] for name, each in INPUTS.items()}
    context |= {"steps.python.outputs.python-path": python, "steps.install.outputs.command": python}
    files = {name: str(tmp_path / name) for name in ("GITHUB_ENV", "GITHUB_PATH")}
    paths = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    done = run_step(step, context, LD_LIBRARY_PATH=before, **paths, **files)
    assert (done.returncode, done.stdout) == (7, f"{tmp_path}/tool cache/lib{rest}\n")
    assert not any(map(os.path.exists, files.values()))
    assert STEPS[0]["with"]["update-environment"] is False


def test_the_manuals_sarif_workflow_may_upload_from_a_private_repository():
    permissions = yaml.safe_load(snippets("ci.md", "SARIF", "yaml")[0])["permissions"]
    assert permissions == {"actions": "read", "contents": "read", "security-events": "write"}


def test_the_manuals_sarif_step_writes_the_file_that_is_uploaded(action, workspace):
    workspace.write({"a.sh": FAULTY})
    _, lint, upload = yaml.safe_load(snippets("ci.md", "SARIF", "yaml")[0])["jobs"]["honestlint"]["steps"]
    assert action(lint["with"]).returncode == 1
    assert len(json.loads((workspace.root / upload["with"]["sarif_file"]).read_text())["runs"][0]["results"]) == 1


def test_the_manuals_gitlab_job_writes_its_artifact(workspace):
    workspace.write({"a.sh": FAULTY})
    job = yaml.safe_load(snippets("ci.md", "GitLab", "yaml")[0])["honestlint"]
    assert subprocess.run(job["script"][-1], shell=True, capture_output=True).returncode == 1
    assert len(json.loads((workspace.root / job["artifacts"]["reports"]["codequality"]).read_text())) == 1


@needs("actionlint")
def test_actionlint_accepts_the_action_its_steps_and_the_manuals_workflows(workspace):
    workflows = {
        name: snippets("ci.md", heading, "yaml")[0].replace("OWNER/honestlint@REV", "./")
        for name, heading in {"plain": "GitHub Actions", "sarif": "SARIF"}.items()
    }
    # Of an action, actionlint reads only the metadata. In a workflow, it checks the steps too.
    inputs = {name: {"type": "string"} for name in INPUTS}
    job = {"runs-on": "ubuntu-latest", "steps": STEPS}
    workflows["steps"] = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})
    workspace.write({"action.yml": ACTION, **{f".github/workflows/{n}.yml": text for n, text in workflows.items()}})
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
