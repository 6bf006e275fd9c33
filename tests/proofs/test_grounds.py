"""`fresh` has to rest on something that the command looked at."""

import os

import pytest
from support.programs import needs
from support.proofs import commit_all, git, proof, verify

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"


@pytest.fixture
def repository(root):
    """old.txt went before v1 and late.txt after it; new.txt came after v2, and loose.txt is not tracked."""
    for name in ("old.txt", "late.txt"):
        (root / name).write_text(f"{name}\n")
    commit_all(root)
    for name, tag in {"old.txt": "v1", "late.txt": "v2"}.items():
        git(root, "rm", "-q", name)
        git(root, "commit", "-qm", f"Drop {name}")
        git(root, "tag", tag)
    (root / "new.txt").write_text("new\n")
    commit_all(root)
    (root / "loose.txt").write_text("loose\n")
    (root / "empty").mkdir()
    return root


def reason(root, command, expected="0"):
    """Why the row is ambiguous, or else its result."""
    row = verify(root, proof(command, expected))
    return row.full_reason if row.result == "ambiguous" else row.result


SUBCOMMANDS = [
    *("diff", "diff HEAD", "diff --cached", "diff v1 v2", "diff v1...HEAD", "grep TODO", "grep -e TODO HEAD"),
    *("grep --cached TODO", "log", "log --all", "log v1..HEAD", "ls-files", "ls-files -m", "ls-tree -r HEAD"),
    *("rev-list HEAD", "rev-parse HEAD", "shortlog HEAD", "show", "show v1", "status -s"),
]


@pytest.mark.parametrize("subcommand", SUBCOMMANDS)
def test_each_pathspec_must_match(repository, subcommand):
    def result(pathspecs):
        return reason(repository, f"git {subcommand} {pathspecs} | grep -c Zebra")

    for nothing in ("-- gone/", "'*.rs'", "*.rs", "-- src gone", "-- empty"):
        assert " no " in result(nothing), nothing
    for something in ("", "src", "-- src/*.py routes.txt"):
        assert result(something) == "fresh", something
    if "ls-tree" not in subcommand:  # It takes no pattern.
        assert " no " in result("':(glob)**/*.rs'")
        assert " no " in result("-- src ':!*.py'")
        assert result("-- '*.py' ':(icase)ROUTES.txt' ':!gone'") == "fresh"


@pytest.mark.parametrize(
    ("command", "is_grounded"),
    [
        ("git log -- old.txt", True),
        ("git log --grep nothing -- old.txt", True),
        ("git log v1..HEAD -- late.txt", True),
        ("git log v1..HEAD -- old.txt", False),
        ("git log --until 2001-01-01 -- old.txt", False),
        ("git log v2 -- new.txt", False),
        ("git log loose.txt", False),
        ("git log --remotes", False),
        ("git log --tags='v9*'", False),
        ("git show v1 -- old.txt", True),
        ("git show v2 -- old.txt", False),
        ("git diff v1 -- late.txt", True),
        ("git diff v1 v2 -- new.txt", False),
        ("git diff v1:routes.txt v2:package.json", True),
        ("git diff HEAD loose.txt", False),
        ("git grep x v1 -- late.txt", True),
        ("git grep x loose.txt", False),
        ("git grep --max-depth 0 x -- ':(glob)src/deep/*.py' ':!src/deep'", False),
        ("git ls-files loose.txt", True),
        ("git ls-files -m loose.txt", False),
        ("git status -s loose.txt", True),
        ("git status -s -uno loose.txt", False),
        ("git tag -l 'v9*'", True),
        ("grep -r x", True),
        ("grep -r x empty", False),
        ("grep -r x src empty", False),
        ("grep -r --include '*.rs' x", False),
        ("grep -r --exclude '*.py' x src", False),
        ("grep --include '*.rs' x routes.txt", False),
        ("grep -r --include '*.py' x -- src", True),
        ("find empty -type f", True),
    ],
)
def test_what_counts_as_looking(repository, command, is_grounded):
    result = reason(repository, f"{command} | grep -c Zebra")
    assert result == "fresh" if is_grounded else " no " in result


def test_a_path_that_has_gone_can_be_the_drift(repository):
    assert reason(repository, "git ls-files old.txt", "old.txt") == "drifted"


def test_an_empty_file_is_an_answer_but_no_list_of_patterns(root):
    (root / "none").touch()
    assert reason(root, "grep -rc x none") == "fresh"
    assert "holds no pattern" in reason(root, "grep -f none routes.txt | wc -l")


@pytest.mark.parametrize(
    ("command", "expected", "why"),
    [
        ("grep -q GET routes.txt | wc -l", "0", "prints nothing"),
        ("grep -q GET routes.txt", '""', "prints nothing"),
        ("test -s gone.log", "false", "does not exist"),
        ("test ! -x gone.sh", "true", "does not exist"),
    ],
)
def test_an_answer_that_holds_whatever_the_facts(root, command, expected, why):
    assert why in reason(root, command, expected)


@pytest.fixture
def clone(repository, tmp_path):
    def clone(*flags):
        git(tmp_path, "clone", "-q", *flags, repository.as_uri(), "clone")
        return tmp_path / "clone"

    return clone


def test_a_shallow_clone_answers_only_for_its_tip(clone):
    shallow = clone("--depth=1")
    for command in ("rev-list HEAD", "log -1 -- src", "log -1 --grep x", "shortlog HEAD", "tag", "show", "branch -a"):
        assert "shallow clone" in reason(shallow, f"git {command} | grep -c Zebra"), command
    assert "shallow clone" in reason(shallow, "git rev-list --count HEAD", "4")
    for command in ("log -1 --format=%s", "show -s", "show HEAD:new.txt", "branch --show-current", "grep x", "diff"):
        assert reason(shallow, f"git {command} | grep -c Zebra") == "fresh", command


def test_files_that_git_passes_over(clone):
    sparse = clone("--sparse")
    assert "passes over `src/" in reason(sparse, "git grep -q pass", "false")
    assert reason(sparse, "git grep -q pass HEAD", "true") == "fresh"
    assert reason(sparse, "git diff --quiet", "true") == "fresh"
    git(sparse, "update-index", "--assume-unchanged", "new.txt")
    (sparse / "new.txt").write_text("changed\n")
    assert "passes over" in reason(sparse, "git diff --quiet new.txt", "true")
    assert reason(sparse, "git diff --quiet routes.txt", "true") == "fresh"


def test_a_branch_knows_its_upstream(clone):
    ahead = clone()
    git(ahead, "commit", "-q", "--allow-empty", "-m", "More")
    assert reason(ahead, "git status -sb | grep -c ahead") == "drifted"
    assert reason(ahead, "git rev-list --count '@{upstream}..'", "1") == "fresh"


def test_a_submodule_with_changes(repository):
    commit_all(repository / "src" / "deep")
    git(repository, "rm", "-qr", "--cached", "src/deep")
    commit_all(repository)
    assert reason(repository, "git diff --quiet", "true") == "fresh"
    (repository / "src" / "deep" / "c.py").write_text("changed\n")
    assert "submodule `src/deep`" in reason(repository, "git diff --quiet", "true")


def test_lfs_pointers_and_filters(root):
    (root / "src" / "data.csv").write_text(POINTER)
    (root / ".gitattributes").write_text("*.csv filter=lfs\n")
    commit_all(root)
    for command in ("cat src/data.csv", "grep -r x src", "git grep x", "git show HEAD:src/data.csv"):
        assert "LFS pointer" in reason(root, f"{command} | grep -c Zebra"), command
    assert reason(root, "grep -r --include '*.py' Zebra src | wc -l") == "fresh"
    (root / "src" / "data.csv").write_text("the data\n")
    assert "may only look modified" in reason(root, "git status -s | wc -l")
    assert reason(root, "git status -s routes.txt | wc -l") == "fresh"


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_a_folder_that_git_cannot_open(repository):
    (repository / "empty").chmod(0)
    assert "could not open" in reason(repository, "git status -s | grep -c Zebra")
    (repository / "empty").chmod(0o700)


@needs("curl")
@pytest.mark.parametrize("code", [300, 301, 302, 304, 307, 308])
@pytest.mark.parametrize("form", ["curl {} | grep -c Zebra", "curl -fsSi {} | head -n0 | wc -l"])
def test_a_redirect(root, server, code, form):
    assert f"answered {code}, a redirect" in reason(root, form.format(f"{server.url}/{code}"))


@needs("curl")
def test_a_reader_may_leave_a_long_reply(root, server):
    assert reason(root, f"curl {server.url}/long | head -1 | grep -c ok", "1") == "fresh"
