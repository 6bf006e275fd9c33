import os
import subprocess

import pytest
from support.proofs import commit_all, git, proof, script, snapshot, verify


@pytest.fixture
def repository(root):
    (root / ".gitattributes").write_text("*.txt filter=own diff=own\n")
    commit_all(root)
    git(root, "tag", "v1")
    return root


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git branch --show-current", "main"),
        ("git cat-file -t HEAD", "commit"),
        ("git describe --tags --abbrev=0", "v1"),
        ("git diff --quiet HEAD", "true"),
        ("git for-each-ref --format '%(refname)' refs/tags", "refs/tags/v1"),
        ("git grep -c GET -- routes.txt", "routes.txt:3"),
        ("git --no-pager log -1 --format=%s -- src", "First"),
        ("git ls-files '*.py' | wc -l", "4"),
        ("git ls-tree --name-only HEAD src/deep/", "src/deep/c.py"),
        ("git merge-base --is-ancestor v1 HEAD", "true"),
        ("git rev-list --count v1..HEAD", "0"),
        ("git rev-parse --abbrev-ref HEAD", "main"),
        ("git shortlog -sn HEAD | wc -l", "1"),
        ("git show HEAD:routes.txt | wc -l", "4"),
        ("git show-ref --tags | wc -l", "1"),
        ("git status --porcelain -uno", '""'),
        ("git tag -l 'v*'", "v1"),
    ],
)
def test_each_subcommand_answers_and_writes_nothing(repository, command, expected):
    os.utime(repository / "routes.txt", (1, 1))  # git would now like to refresh its index.
    before = snapshot(repository)
    row = verify(repository, proof(command, expected))
    assert (row.result, row.reason) == ("fresh", "")
    assert snapshot(repository) == before


@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ("core.fsmonitor", "git status --short"),
        ("core.fsmonitor", "git ls-files"),
        ("filter.own.clean", "git diff"),
        ("diff.own.textconv", "git show HEAD"),
        ("diff.own.command", "git diff"),
        ("diff.external", "git diff"),
    ],
)
def test_configured_programs_do_not_run(repository, tmp_path, setting, command):
    git(repository, "config", setting, script(tmp_path / "tool", f"touch '{tmp_path}/ran'"))
    (repository / "routes.txt").write_text("changed\n")
    row = verify(repository, proof(command))
    assert row.result == "fresh" or "may only look modified" in row.reason
    assert not (tmp_path / "ran").exists()
    git(repository, *command.split()[1:])
    assert (tmp_path / "ran").exists(), "plain git runs it, or this test shows nothing"


def test_a_submodules_programs_do_not_run(repository, tmp_path):
    inner = repository / "inner"
    inner.mkdir()
    (inner / "file").write_text("one\n")
    commit_all(inner)
    git(repository, "add", "inner")
    git(inner, "config", "core.fsmonitor", script(tmp_path / "tool", f"touch '{tmp_path}/ran'"))
    for command in ("git status --short", "git diff HEAD", "git ls-files -m -c"):
        assert verify(repository, proof(command)).result == "fresh"
    assert not (tmp_path / "ran").exists()
    git(repository, "status")
    assert (tmp_path / "ran").exists()


def test_a_missing_object_is_not_fetched(repository, tmp_path):
    blob = git(repository, "rev-parse", "HEAD:routes.txt").strip()
    (repository / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    git(repository, "remote", "add", "origin", tmp_path / "outside")
    git(repository, "config", "remote.origin.promisor", "true")
    git(repository, "config", "remote.origin.uploadpack", script(tmp_path / "tool", f"touch '{tmp_path}/ran'"))
    assert verify(repository, proof("git show HEAD:routes.txt")).result == "ambiguous"
    assert not (tmp_path / "ran").exists()
    with pytest.raises(subprocess.CalledProcessError):
        git(repository, "show", "HEAD:routes.txt")
    assert (tmp_path / "ran").exists()


def test_a_value_is_never_read_as_a_flag(repository):
    verify(repository, proof("git log --format --output=made"))
    assert not (repository / "made").exists()


def test_a_repository_above_the_root_is_not_read(repository):
    row = verify(repository / "src", proof("git show HEAD:routes.txt"))
    assert (row.result, row.reason) == ("ambiguous", "the project root is not a git repository")


def test_a_linked_worktree(repository, tmp_path):
    git(repository, "worktree", "add", "-q", "-b", "side", tmp_path / "side")
    assert verify(tmp_path / "side", proof("git status -sb", "## side")).result == "fresh"


def test_a_sha256_repository(root):
    git(root, "init", "-q", "--object-format=sha256")
    commit_all(root)
    assert verify(root, proof("git rev-parse HEAD", "/^[0-9a-f]{64}$/")).result == "fresh"
