import os
import subprocess

import pytest
from support.running import CLEAN, FAULTY

from lintrules.engine.walk import list_files
from lintrules.project import MAX_FILE_BYTES


def reasons(report):
    return {entry["path"]: entry["reason"] for entry in report["unchecked"]}


def test_dot_folders_and_shebangs_are_read_but_not_other_peoples_packages(workspace):
    names = [".ci/a.sh", "bin/tool", "with space/é.sh", "node_modules/x/a.sh", ".git/hooks/a.sh", "env/bin/a.sh"]
    workspace.write({**dict.fromkeys(names, FAULTY), "env/pyvenv.cfg": "", "LICENSE": "text", "data.yml": "a: 1\n"})
    assert workspace.found() == [f"{name}:3 piped-status" for name in names[:3]]
    assert workspace.report()["summary"]["files_found"] == 3


@pytest.mark.parametrize(
    "ignore_files",
    [
        {".gitignore": "build/\n*.log\n!keep.log\n"},
        {".gitignore": "*\n!*/\n!*.sh\n"},
        {".gitignore": "/a.sh\nsrc/*\n!src/deep\n"},
        {".gitignore": "build\n!build/a.sh\n"},
        {".gitignore": "\ufeff*.sh\r\n# note\r\n[\r\nbad\\\n", "src/.gitignore": "!a.sh\n"},
        {".gitignore": "**/deep/**\nbuild/**/\n"},
        {".gitignore": "!a.sh\n", ".git/info/exclude": "*.sh\n*.log  \n"},
    ],
)
def test_ignore_files_mean_what_they_mean_to_git(workspace, ignore_files):
    workspace.git("init")
    folders, names = ["", "build/", "build/x/", "src/", "src/deep/", "src/build/"], ["a.sh", "b.log", "keep.log"]
    workspace.write(
        {**{folder + name: "" for folder in folders for name in names}, "src/deep/build": "", **ignore_files}
    )
    listed = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], text=True)
    assert sorted(list_files(str(workspace.root))) == sorted(listed.splitlines())


def test_an_ignored_file_or_folder_is_checked_when_named(workspace):
    workspace.write({".gitignore": "build/\n*.gen.sh\n", "build/a.sh": FAULTY, "build/b.gen.sh": FAULTY})
    assert workspace.found() == []
    assert workspace.found("build") == ["build/a.sh:3 piped-status"]
    assert workspace.found("build/b.gen.sh") == ["build/b.gen.sh:3 piped-status"]


def test_a_nested_repository_is_a_root_of_its_own(workspace):
    outer = {".gitignore": "*.sh\n", "honestlint.toml": 'ignore = ["piped-status"]'}
    workspace.write({**outer, "inner/.git": "gitdir: elsewhere", "inner/a.sh": FAULTY})
    assert workspace.found() == ["inner/a.sh:3 piped-status"]


def test_a_file_is_checked_once_however_it_is_reached(workspace):
    workspace.write({"real/z.sh": FAULTY})
    os.symlink("real/z.sh", "link.sh")
    os.symlink(".", "real/loop")
    assert workspace.found(".", "real", "./real/z.sh") == ["real/z.sh:3 piped-status"]


def test_a_link_out_of_the_project_is_followed_only_when_named(workspace, tmp_path):
    (tmp_path / "outside.sh").write_text(FAULTY)
    os.symlink(tmp_path / "outside.sh", "link.sh")
    assert "leaves the project" in reasons(workspace.report())["link.sh"]
    assert workspace.found("link.sh") == ["link.sh:3 piped-status"]


def test_bad_files_are_listed_with_their_cause_and_the_run_goes_on(workspace):
    workspace.write(
        {
            "good.sh": CLEAN,
            "binary.sh": b"\x7fELF\0\0",
            "latin.sh": "true\n# café\n".encode("latin-1"),
            "wide.sh": FAULTY.encode("utf-16"),
            "mac.sh": FAULTY.replace("\n", "\r"),
            "huge.sh": "#" * (MAX_FILE_BYTES + 1),
            "program": b"\x7fELF\0\0",
        }
    )
    os.symlink("gone", "dangling.sh")
    os.symlink("gone", "dangling.unknown")
    os.symlink("loop.sh", "loop.sh")
    os.mkfifo("pipe.sh")
    os.mkfifo("control")
    report = workspace.report()
    expected = {
        "binary.sh": "binary",
        "dangling.sh": "dangling link to gone",
        "huge.sh": "size limit of 2 MB",
        "loop.sh": "loops",
        "mac.sh": "CR alone",
        "pipe.sh": "not a regular file",
        "wide.sh": "UTF-16",
    }
    assert list(reasons(report)) == list(expected)
    assert all(cause in reasons(report)[name] for name, cause in expected.items())
    assert (report["status"], report["summary"]["files_found"], report["summary"]["files_checked"]) == (3, 9, 2)


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_what_may_not_be_read_is_unchecked(workspace):
    workspace.write({"a.sh": CLEAN, "locked/b.sh": CLEAN})
    os.chmod("a.sh", 0)
    os.chmod("locked", 0)
    found = reasons(workspace.report())
    os.chmod("locked", 0o700)
    assert found == dict.fromkeys(["a.sh", "locked"], "cannot be read: Permission denied")


def test_a_bom_and_crlf_change_nothing(workspace):
    workspace.write({"a.sh": FAULTY})
    plain = workspace.report()
    workspace.write({"a.sh": "\ufeff" + FAULTY.replace("\n", "\r\n")})
    assert plain["findings"]
    assert workspace.report() == plain


each_unreadable_form = pytest.mark.parametrize(
    "spoil", [lambda text: (text + "word\n" * 500_000).encode(), lambda text: text.encode("utf-16")], ids=["big", "nul"]
)


@each_unreadable_form
def test_markdown_that_cannot_be_read_is_unchecked_only_if_it_may_hold_code(workspace, spoil):
    texts = {"prose.md": "# Notes\n", "proofs.md": "| Fact | Verify |\n", "runbook.md": "```sh\nls\n```\n"}
    workspace.write({name: spoil(text) for name, text in texts.items()})
    assert [entry["path"] for entry in workspace.report()["unchecked"]] == ["proofs.md"]
    assert [entry["path"] for entry in workspace.report("--strict")["unchecked"]] == ["proofs.md", "runbook.md"]


@each_unreadable_form
def test_yaml_that_cannot_be_read_is_unchecked_only_if_it_may_hold_code(workspace, spoil):
    texts = {"crds.yaml": "kind: List\n", ".travis.yml": "os: linux\n", "ci/jobs.yml": "test:\n  script: make\n"}
    workspace.write({name: spoil(text) for name, text in texts.items()})
    report = workspace.report()
    assert [entry["path"] for entry in report["unchecked"]] == [".travis.yml", "ci/jobs.yml"]
    assert report["summary"]["files_found"] == 2
