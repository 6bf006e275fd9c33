import os

import pytest
from support.running import FAULTY, SOURCING

SINCE = ("--changed-since", "main")


@pytest.fixture
def repository(workspace):
    workspace.git("init", "--initial-branch", "main")
    workspace.write({"old.sh": FAULTY, "ci/old.sh": FAULTY, "user.sh": SOURCING, "options.sh": "set -eo pipefail\n"})
    commit(workspace)
    workspace.git("switch", "--create", "topic")
    return workspace


def commit(workspace):
    workspace.git("add", "--all")
    workspace.git("commit", "--message", "step")


def test_with_no_change_there_is_nothing_to_check_and_that_is_no_failure(repository):
    os.utime("old.sh", (1, 1))
    assert repository.run(*SINCE) == (0, "Nothing to check; 4 unchanged files left out.\n", "")


def test_committed_edited_and_untracked_files_count(repository):
    repository.write({"é committed.sh": FAULTY})
    commit(repository)
    repository.write({"old.sh": FAULTY + "# edited\n", "new/untracked.sh": FAULTY})
    paths = [finding["path"] for finding in repository.report(*SINCE)["findings"]]
    assert paths == ["new/untracked.sh", "old.sh", "é committed.sh"]


def test_what_the_other_branch_did_since_is_no_change(repository):
    repository.git("switch", "main")
    repository.write({"old.sh": FAULTY + "# edited\n"})
    commit(repository)
    repository.git("switch", "topic")
    assert repository.found(*SINCE) == []


def test_a_file_that_sources_a_changed_one_is_checked(repository):
    repository.write({"options.sh": "set -e\n"})
    assert repository.found(*SINCE) == ["user.sh:3 piped-status"]


def test_a_file_that_sourced_a_deleted_one_is_checked(repository):
    os.unlink("options.sh")
    assert repository.report(*SINCE)["summary"]["files_found"] == 1


def test_changed_configuration_affects_the_files_below_it(repository):
    repository.write({"ci/honestlint.toml": "strict = true\n"})
    assert repository.found(*SINCE) == ["ci/old.sh:3 piped-status"]


@pytest.mark.parametrize("ref", ["origin/main", "--output=x"])
def test_a_missing_ref_is_an_error(repository, ref):
    status, _, err = repository.run(f"--changed-since={ref}")
    assert status == 2
    assert f"no commit `{ref}`" in err


def test_outside_git_it_is_an_error(workspace):
    os.rmdir(".git")
    status, _, err = workspace.run(*SINCE)
    assert status == 2
    assert "not in a git repository" in err


def test_no_program_that_the_repository_names_is_run(repository):
    repository.write({".gitattributes": "*.sh filter=mark diff=mark\n", "old.sh": FAULTY.replace("5", "6")})
    os.utime("ci/old.sh", (1, 1))
    for key in ("core.fsmonitor", "filter.mark.clean", "diff.mark.textconv", "diff.external"):
        repository.git("config", key, "touch ran; cat")
    repository.git("config", "filter.mark.required", "true")
    assert repository.found(*SINCE) == ["old.sh:3 piped-status"]
    assert not os.path.exists("ran")


def reported(workspace, *arguments):
    return sorted({finding["path"] for finding in workspace.report(*SINCE, *arguments)["findings"]})


def rebase(workspace, files):
    """Makes these files part of the base."""
    workspace.write(files)
    commit(workspace)
    workspace.git("branch", "--force", "main")


LIBRARY = "set -e\npytest | tee log\n"
CALLER = "#!/bin/bash\nset -eo pipefail\n. ./lib.sh\n"


@pytest.mark.parametrize("caller", [None, CALLER.replace(". ./lib.sh", ""), CALLER.replace("o pipefail", "")])
def test_a_library_is_affected_by_a_caller_that_no_longer_protects_it(repository, caller):
    rebase(repository, {"lib.sh": LIBRARY, "caller.sh": CALLER})
    repository.write({"caller.sh": caller}) if caller else os.unlink("caller.sh")
    assert reported(repository) == ["lib.sh"]


@pytest.mark.parametrize(("step", "expected"), [("echo more", []), ("sh t.sh", ["t.sh"])])
def test_a_script_is_affected_by_a_workflow_only_if_it_is_run_in_another_way(repository, step, expected):
    workflow = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ./t.sh\n"
    rebase(repository, {"t.sh": "#!/bin/bash\n" + LIBRARY, ".github/workflows/a.yml": workflow})
    repository.write({".github/workflows/a.yml": f"{workflow}      - run: {step}\n"})
    assert reported(repository) == expected


def test_but_not_by_other_edits_to_that_caller(repository):
    rebase(repository, {"lib.sh": LIBRARY, "caller.sh": CALLER})
    repository.write({"caller.sh": CALLER + ". ./another.sh\n"})
    assert repository.report(*SINCE)["summary"]["files_found"] == 1


@pytest.mark.parametrize(
    ("project", "expected"),
    [
        ('[project]\nname = "b"\ndependencies = ["honestlint"]\n# why\n[tool.honestlint]\nstrict = false\n', []),
        ('[project]\nname = "a"\n[tool.honestlint]\nstrict = true\n', ["old.sh"]),
        ('[project]\nname = "a"\n', ["old.sh"]),
        ('[tool.honestlint]\nexclude = ["ci/other.sh"]\n', ["ci/old.sh", "old.sh"]),
    ],
)
def test_only_the_configuration_that_governs_a_file_counts(repository, project, expected):
    before = '[project]\nname = "a"\n[tool.honestlint]\nstrict = false\n'
    rebase(repository, {"pyproject.toml": before, "ci/honestlint.toml": ""})
    repository.write({"pyproject.toml": project})
    assert reported(repository) == expected


def test_a_link_on_the_way_to_a_sourced_file_counts(repository):
    os.rename("options.sh", "safe.txt")
    os.symlink("middle", "options.sh")
    os.symlink("safe.txt", "middle")
    rebase(repository, {"unsafe.txt": "set -e\n"})
    os.unlink("middle")
    os.symlink("unsafe.txt", "middle")
    assert reported(repository) == ["user.sh"]


def test_an_ignored_file_that_is_sourced_is_no_change(repository):
    rebase(repository, {".gitignore": "local.env\n", "local.env": "set -e\n", "old.sh": FAULTY + ". ./local.env\n"})
    repository.write({"notes.txt": ""})
    assert reported(repository) == []


def test_the_project_may_be_named_through_a_link(repository, tmp_path):
    os.symlink(repository.root, tmp_path / "link")
    repository.write({"options.sh": "set -e\n"})
    assert reported(repository, "../link") == ["../link/user.sh"]


def test_a_file_whose_entry_left_the_baseline_is_reported(workspace):
    workspace.git("init")
    workspace.write({"a.sh": FAULTY, "b.sh": FAULTY})
    workspace.run("--write-baseline", "known.json")
    workspace.write({"never-known.sh": FAULTY})
    workspace.git("add", "-A")
    workspace.git("commit", "-m", "base")
    os.remove("known.json")
    workspace.run("--write-baseline", "known.json", "a.sh")
    assert workspace.found("--changed-since", "HEAD", "--baseline", "known.json") == ["b.sh:3 piped-status"]


@pytest.mark.parametrize(
    ("own", "flags", "expected"),
    [
        ({"ci/honestlint.toml": 'extend = "../conf/middle.toml"'}, (), ["ci/old.sh"]),
        ({}, ("--config", "conf/middle.toml"), ["ci/old.sh", "old.sh"]),
        ({}, (), []),
    ],
)
def test_a_change_in_an_extended_file_affects_what_it_governs(repository, own, flags, expected):
    rebase(repository, {**own, "conf/middle.toml": 'extend = "base.toml"', "conf/base.toml": 'warn = ["status"]'})
    repository.write({"conf/base.toml": 'warn = ["status"]  # for now'})
    assert repository.found(*SINCE, *flags) == []
    repository.write({"conf/base.toml": ""})
    assert repository.found(*SINCE, *flags) == [f"{path}:3 piped-status" for path in expected]


def test_a_folder_that_an_extended_file_no_longer_excludes_is_affected(repository):
    files = {"honestlint.toml": 'extend = "base.toml"', "base.toml": 'exclude = ["ci"]', "ci/honestlint.toml": ""}
    rebase(repository, files)
    repository.write({"base.toml": ""})
    assert "ci/old.sh:3 piped-status" in repository.found(*SINCE)


def test_under_config_the_projects_own_files_and_one_outside_git_change_nothing(repository, tmp_path):
    (tmp_path / "team.toml").write_text("")
    repository.write({"honestlint.toml": "strict = true"})
    assert repository.found(*SINCE, "--config", "../team.toml") == []
