"""The examples in docs/verify.md, run as they are written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.programs import needs
from support.proofs import proof, table

from lintrules.cli import main
from lintrules.knowledge.allowlist import programs

MANUAL = (Path(__file__).parents[2] / "docs" / "verify.md").read_text(encoding="utf-8")
WORKFLOW = (Path(__file__).parents[2] / "examples" / "verify-docs.yml").read_text(encoding="utf-8")
FENCES = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", MANUAL))

# Keeps issues in a file, and gives them out a hundred to a page, newest first.
STUB_GH = """
import json, os, subprocess, sys

store, arguments = os.environ["ISSUES"], sys.argv[1:]
issues = json.load(open(store))
value = lambda flag: arguments[arguments.index(flag) + 1]
if arguments[0] == "api":
    for start in range(0, len(issues) if "--paginate" in arguments else 1, 100):
        if start and os.environ["SECOND_PAGE_FAILS"]:
            sys.exit("HTTP 502")
        page = json.dumps(issues[::-1][start : start + 100])
        subprocess.run(["jq", "-c", value("--jq")], input=page, text=True, check=True)
    sys.exit()
if arguments[1] == "create":
    issues.append({"number": len(issues) + 1, "title": value("--title"), "user": {"login": "github-actions[bot]"}})
number = int(arguments[2]) if arguments[1] == "edit" else len(issues)
issues[number - 1]["body"] = open(value("--body-file")).read()
json.dump(issues, open(store, "w"))
"""


class Job:
    def __init__(self, root, folder):
        self.root, self.folder, self.store = root, folder, folder / "issues.json"
        self.store.write_text("[]")
        (folder / "gh").write_text(f"#!{sys.executable}\n{STUB_GH}")
        (folder / "gh").chmod(0o755)

    @property
    def issues(self):
        return json.loads(self.store.read_text())

    def add_issues(self, count):
        others = [{"number": len(self.issues) + 1, "body": None, "user": {"login": "github-actions[bot]"}}] * count
        self.store.write_text(json.dumps(self.issues + others))

    def passes(self, second_page_fails=""):
        environment = os.environ | {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(self.folder),
            "GH_REPO": "acme/widgets",
            "ISSUES": str(self.store),
            "SECOND_PAGE_FAILS": second_page_fails,
        }
        steps = yaml.safe_load(WORKFLOW)["jobs"]["verify"]["steps"]
        commands = [["bash", "-eo", "pipefail", "-c", step["run"]] for step in steps if "shell" in step]
        return all(subprocess.run(command, cwd=self.root, env=environment).returncode == 0 for command in commands)


@pytest.fixture
def job(root, tmp_path):
    (tmp_path / "runner").mkdir()
    return Job(root, tmp_path / "runner")


@needs("jq")
def test_the_workflow_files_each_ticket_once(root, job):
    (root / "a.md").write_text(table(proof("grep -c GET routes.txt", "4")))
    (root / "b.md").write_text(table("prose"))
    assert job.passes()
    assert [issue["title"] for issue in job.issues] == ["Proofs need work in a.md", "Proofs need work in b.md"]

    job.add_issues(150)
    (root / "routes.txt").write_text("GET /a\n")
    assert not job.passes(second_page_fails="yes")
    assert job.passes()
    assert len(job.issues) == 152
    assert "output: 1" in job.issues[0]["body"]


@needs("jq")
@pytest.mark.parametrize(("cells", "passes"), [([proof("grep -c GET routes.txt", "3")], True), ([], False)])
def test_the_workflow_with_no_ticket(root, job, cells, passes):
    (root / "a.md").write_text(table(*cells))
    assert (job.passes(), job.issues) == (passes, [])


@needs("jq")
def test_the_first_example(root, monkeypatch, capsys):
    (root / "docs").mkdir()
    (root / "docs" / "service.md").write_text(FENCES["markdown"])
    (root / "routes.txt").write_text("GET /a\nGET /b\nGET /c\nGET /d\n")
    monkeypatch.chdir(root)
    assert main(["verify"]) == 1
    assert "$ honestlint verify\n" + capsys.readouterr().out == FENCES["console"]


@needs("jq")
def test_the_examples_of_yaml_toml_and_agreement(root, monkeypatch, capsys):
    (root / "docs").mkdir()
    (root / "docs" / "facts.md").write_text(FENCES["md"])
    (root / "docs" / "routes.txt").write_text((root / "routes.txt").read_text())
    (root / "package.json").write_text('{"version": "1.2.0"}')
    (root / "pyproject.toml").write_text('[project]\nversion = "1.2.0"')
    (root / "ci.yml").write_text(
        "on: {pull_request: }\njobs: {test: {strategy: {matrix: {python-version: [1, 2, 3]}}}}"
    )
    monkeypatch.chdir(root)
    assert main(["verify"]) == 0
    assert "5 of 5 fresh" in capsys.readouterr().out


def test_the_manual_lists_the_allowed_programs():
    listed = re.findall(r"`([\w-]+)`", MANUAL.partition("One pipeline of")[2].partition("[allowlist")[0])
    assert set(listed) == {word for name in programs() for word in name.split()}


def test_the_workflow_is_clean_under_strict(root):
    workflow = root / ".github" / "workflows" / "verify.yml"
    workflow.parent.mkdir(parents=True)
    workflow.write_text(WORKFLOW)
    assert main(["--strict", "--no-cache", str(workflow)]) == 0
