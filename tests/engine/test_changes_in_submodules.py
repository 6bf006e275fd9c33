import os
import shutil

import pytest
from support.running import CLEAN, FAULTY

PIPEFAIL = "set -eo pipefail\n"


def commit(workspace, folder="."):
    workspace.git("-C", folder, "add", "--all")
    workspace.git("-C", folder, "commit", "--message", "step")


def add_submodule(workspace, parent, name, files):
    origin = workspace.root.parent / f"origin-{name}"
    origin.mkdir()
    for path, content in files.items():
        (origin / path).write_text(content)
    workspace.git("-C", str(origin), "init", "--initial-branch", "main")
    commit(workspace, str(origin))
    workspace.git("-C", parent, "-c", "protocol.file.allow=always", "submodule", "add", str(origin), name)


def reported(workspace, *arguments, ref="main"):
    return sorted(finding["path"] for finding in workspace.report("--changed-since", ref, *arguments)["findings"])


@pytest.fixture
def project(workspace):
    workspace.git("init", "--initial-branch", "main")
    workspace.write({"old.sh": FAULTY, "user.sh": FAULTY.replace("set -e", "set -e; . ext/options.sh")})
    add_submodule(workspace, ".", "ext", {"old.sh": FAULTY, "a.sh": CLEAN, "options.sh": PIPEFAIL})
    add_submodule(workspace, "ext", "deep", {"old.sh": FAULTY, "a.sh": CLEAN})
    commit(workspace, "ext")
    commit(workspace)
    workspace.git("switch", "--create", "topic")
    return workspace


@pytest.mark.parametrize("committed_in", [(), ("ext/deep",), ("ext/deep", "ext"), ("ext/deep", "ext", ".")])
def test_edited_new_and_deleted_files_count_and_no_others(project, committed_in):
    project.write({"ext/a.sh": FAULTY, "ext/new.sh": FAULTY, "ext/deep/a.sh": FAULTY})
    os.unlink("ext/options.sh")
    for folder in committed_in:
        commit(project, folder)
    assert reported(project) == ["ext/a.sh", "ext/deep/a.sh", "ext/new.sh", "user.sh"]
    assert reported(project, "ext/deep") == ["ext/deep/a.sh"]


def test_a_setting_that_hides_a_submodule_from_git_does_not_hide_it_here(project):
    project.git("config", "submodule.ext.ignore", "all")
    project.write({"ext/a.sh": FAULTY})
    commit(project, "ext")
    assert reported(project) == ["ext/a.sh"]


def test_all_of_a_new_submodule_or_repository_is_new(project):
    add_submodule(project, ".", "more", {"a.sh": FAULTY})
    project.git("init", "--initial-branch", "other", "clone")
    project.write({"clone/a.sh": FAULTY})
    assert reported(project) == ["clone/a.sh", "more/a.sh"]


def test_a_removed_submodule_affects_what_used_it(project):
    project.git("rm", "--force", "ext")
    assert reported(project) == ["user.sh"]


def test_a_submodule_that_is_not_checked_out_is_no_change(project):
    shutil.rmtree("ext")
    os.mkdir("ext")
    assert reported(project) == []


def test_without_its_base_commit_all_of_a_submodule_counts(project):
    project.git("update-index", "--cacheinfo", f"160000,{'1' * 40},ext")
    project.git("commit", "--message", "step")
    assert reported(project, ref="HEAD") == ["ext/deep/old.sh", "ext/old.sh"]


def test_inside_a_submodule_the_ref_is_its_own_if_it_has_one(project, monkeypatch):
    project.write({"ext/a.sh": FAULTY})
    commit(project, "ext")
    project.write({"ext/new.sh": FAULTY})
    monkeypatch.chdir("ext")
    assert reported(project) == ["new.sh"]
    assert reported(project, ref="topic") == ["a.sh", "new.sh"]


@pytest.mark.parametrize("start", [".", "ext/deep"])
def test_no_program_that_a_submodule_names_is_run(project, tmp_path, monkeypatch, start):
    project.write({"ext/deep/a.sh": FAULTY})
    for index, folder in enumerate((".", "ext", "ext/deep")):
        project.write({f"{folder}/.gitattributes": f"*.sh filter=f{index} diff=mark\n"})
        os.utime(f"{folder}/old.sh", (1, 1))
        for key in ("core.fsmonitor", f"filter.f{index}.clean", "diff.mark.textconv", "diff.external"):
            project.git("-C", folder, "config", key, f"touch '{tmp_path}/ran'; cat")
    monkeypatch.chdir(start)
    assert reported(project, ref="topic") == [os.path.relpath("ext/deep/a.sh", start)]
    assert not (tmp_path / "ran").exists()
