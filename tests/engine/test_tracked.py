import os
import subprocess

import pytest
from support.running import CLEAN, FAULTY

from lintrules.engine.walk import list_files


def git_lists():
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    return sorted(os.fsdecode(listed).split("\0")[:-1])


@pytest.mark.parametrize(
    ("initial", "form"),
    [
        ((), ("--index-version", "2")),
        ((), ("--index-version", "4")),
        ((), ("--split-index",)),
        ((), ("--split-index", "--index-version", "4")),
        (("--object-format=sha256",), ("--split-index",)),
    ],
)
def test_tracked_files_are_those_that_git_lists(workspace, initial, form):
    many = [f"build/{'long' * 40}/{number:03}.sh" for number in range(300)]
    names = [*many, "build/é b.sh", "a.log", "node_modules/a/b.sh", "plain.sh"]
    workspace.write({".gitignore": "build/\n*.log\nnode_modules\n", **dict.fromkeys(names, "")})
    workspace.git("init", *initial)
    workspace.git("config", "splitIndex.maxPercentChange", "100")
    workspace.git("add", "-f", ".")
    workspace.git("update-index", *form)
    workspace.write(dict.fromkeys(["build/new.sh", "build/meant.sh", "build/loose.sh", "b.log", "a.log"], "x"))
    workspace.git("add", "-f", "build/new.sh", "a.log")
    workspace.git("add", "-f", "--intent-to-add", "build/meant.sh")
    workspace.git("rm", "--cached", *many[60:200], many[250])
    assert sorted(list_files(str(workspace.root))) == git_lists()


@pytest.fixture
def repository(workspace):
    workspace.write({".gitignore": "build/\n", "a.sh": CLEAN, "build/ci.sh": FAULTY})
    workspace.git("init")
    workspace.git("add", "-f", ".")
    workspace.git("commit", "-m", "first")
    workspace.write({"build/output.sh": FAULTY, "build/.gitignore": "!output.sh\n"})
    return workspace


def test_a_tracked_file_is_read_without_git_on_the_path(repository, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert repository.found() == ["build/ci.sh:3 piped-status"]


def test_a_checkout_that_git_refuses_is_read(repository, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert repository.found() == ["build/ci.sh:3 piped-status"]


def test_a_linked_work_tree_has_an_index_of_its_own(repository):
    repository.git("worktree", "add", "../other")
    repository.git("rm", "--cached", "build/ci.sh")
    assert repository.found(".", "../other") == ["../other/build/ci.sh:3 piped-status"]


def test_a_submodule_in_an_ignored_folder_is_read(repository):
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-f", str(repository.root), "build/sub")
    assert repository.found() == ["build/ci.sh:3 piped-status", "build/sub/build/ci.sh:3 piped-status"]


@pytest.mark.parametrize("keep", [0, 10, 100, -5])
def test_a_damaged_index_is_no_silent_pass(repository, keep):
    index = repository.root / ".git" / "index"
    index.write_bytes(index.read_bytes()[:keep])
    report = repository.report()
    assert (report["status"], [entry["path"] for entry in report["unchecked"]]) == (3, [".git/index"])


def test_a_virtual_environment_hides_only_its_own_untracked_folders(workspace):
    names = ["tools/bin/mine.sh", "tools/ci.sh"]
    workspace.write({**dict.fromkeys([*names, "tools/bin/theirs.sh"], FAULTY), "tools/pyvenv.cfg": ""})
    workspace.git("init")
    workspace.git("add", names[0])
    assert workspace.found() == [f"{name}:3 piped-status" for name in names]
