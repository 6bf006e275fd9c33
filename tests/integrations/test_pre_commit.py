"""Real commits, through real pre-commit and a local clone."""

import os
import subprocess

import pytest
from support.installing import OFFLINE_PIP, copy_project
from support.manual import snippets
from support.running import BROKEN, CLEAN, FAULTY

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The repository that pre-commit clones, and its commit."""
    folder = copy_project(tmp_path_factory.mktemp("honestlint"))
    for arguments in (["init"], ["add", "."], ["commit", "-m", "honestlint"], ["rev-parse", "HEAD"]):
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        done = subprocess.run([*GIT, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    return folder, done.stdout.decode().strip()


@pytest.fixture
def commit(workspace, source):
    folder, revision = source
    environment = {**os.environ, **OFFLINE_PIP, "PRE_COMMIT_HOME": str(folder.parent / "pre-commit")}
    config = snippets("pre-commit.md", "pre-commit", "yaml")[0]
    config = config.replace("https://github.com/OWNER/honestlint", str(folder)).replace("REV", f'"{revision}"')

    def commit(files, settings=""):
        workspace.git("init")
        workspace.write({".pre-commit-config.yaml": config + settings})
        workspace.git("add", ".")
        workspace.git("commit", "-m", "start")
        subprocess.run(["pre-commit", "install"], env=environment, check=True, capture_output=True)
        workspace.write(files)
        workspace.git("add", ".")
        done = subprocess.run([*GIT, "commit", "-m", "change"], env=environment, capture_output=True, text=True)
        return done.returncode, done.stderr

    return commit


@pytest.mark.parametrize(
    ("files", "told"),
    [({"a b.sh": FAULTY}, "piped-status"), ({"hook": FAULTY}, "piped-status"), ({"a.sh": BROKEN}, "unchecked")],
)
def test_it_blocks(commit, files, told):
    status, output = commit(files)
    assert status == 1
    assert told in output


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        ({"a.sh": CLEAN}, ""),
        ({"notes.txt": "a | b", "settings.yml": "a: 1\n"}, ""),
        ({"vendor/a.sh": FAULTY, "honestlint.toml": 'exclude = ["vendor"]'}, ""),
        ({"vendor/a.sh": FAULTY, "a.sh": CLEAN}, "        exclude: ^vendor/\n"),
        ({"vendor/a.sh": FAULTY}, "        args: [--exclude, vendor, --]\n"),
        ({"a.sh": FAULTY}, "        args: [--exit-zero, --]\n"),
        (
            {"a.sh": FAULTY, "b.toml": 'extend = "c.toml"', "c.toml": 'warn = ["status"]'},
            "        args: [--config=b.toml]\n",
        ),
    ],
    ids=[
        "clean",
        "nothing to read",
        "honestlint's exclude",
        "pre-commit's exclude",
        "--exclude",
        "--exit-zero",
        "--config",
    ],
)
def test_it_passes(commit, files, settings):
    status, output = commit(files, settings)
    assert (status, output.rstrip().endswith("Passed")) == (0, True), output


def test_the_manuals_args_repair_and_stop_the_commit(commit, workspace):
    script = '#!/bin/bash\nset -e\nf() {\n  local x=$(git diff --name-only main)\n  [ -z "$x" ] || exit 1\n}\nf\n'
    settings = snippets("pre-commit.md", "pre-commit", "yaml")[1].partition("\n")[2]
    status, output = commit({"a.sh": script}, settings)
    assert status == 1
    assert "files were modified by this hook" in output
    assert "local x; x=" in (workspace.root / "a.sh").read_text()


@pytest.mark.parametrize("is_verbose", [True, False])
def test_a_warning_passes_and_is_seen_only_with_the_manuals_verbose(commit, is_verbose):
    settings = snippets("pre-commit.md", "pre-commit", "yaml")[2].partition("\n")[2]
    status, output = commit({"a.sh": FAULTY}, settings.replace("true", str(is_verbose).lower()))
    assert (status, "piped-status (warning)" in output) == (0, is_verbose), output
