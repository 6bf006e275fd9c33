import os
import subprocess

import pytest
from support.running import BROKEN, CLEAN, COMMAND, FAULTY, SOURCING

from lintrules.engine import cache, workers
from lintrules.engine.config import Configs, Overrides
from lintrules.engine.discovery import Discovery
from lintrules.engine.snapshot import CHANGED, Snapshot
from lintrules.project import Question


@pytest.fixture
def checked(monkeypatch):
    """The names of the files that went to a worker."""
    names, check_all = [], workers.check_all

    def spy(jobs):
        names.extend(os.path.basename(job.path) for job in jobs)
        return check_all(jobs)

    monkeypatch.setattr(workers, "check_all", spy)
    return names


def shelves(tmp_path):
    return list((tmp_path / "cache" / "honestlint").iterdir())


@pytest.mark.parametrize("name", ["text", "json"])
def test_a_warm_run_checks_nothing_and_says_the_same(workspace, checked, name):
    workspace.write({"a.sh": FAULTY, "b.sh": BROKEN, "c.yml": "a: 1\n"})
    cold = workspace.run("--format", name)
    assert workspace.run("--format", name) == cold
    assert checked == ["a.sh", "b.sh", "c.yml"]
    assert sorted(os.listdir()) == [".git", "a.sh", "b.sh", "c.yml"]


def test_content_decides_not_size_or_time(workspace):
    workspace.write({"a.sh": FAULTY.replace("npm ci", "echo a")})
    before = os.stat("a.sh")
    assert workspace.found() == []
    workspace.write({"a.sh": FAULTY})
    os.utime("a.sh", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert workspace.found() == ["a.sh:3 piped-status"]


def test_a_sourced_file_is_part_of_the_key(workspace, checked):
    workspace.write({"a.sh": SOURCING, "other.sh": CLEAN})
    workspace.run()
    for options, expected in [("set -e\n", ["a.sh:3 piped-status"]), ("set -eo pipefail\n", [])]:
        workspace.write({"options.sh": options})
        checked.clear()
        assert workspace.found() == expected
        assert checked == ["a.sh", "options.sh"]


def test_a_library_is_checked_again_when_its_callers_change_and_only_then(workspace, checked):
    workspace.write({"options.sh": "set -e\nnpm ci | tail -n 5\n", "a.sh": CLEAN})
    assert workspace.found() == ["options.sh:2 piped-status"]
    workspace.write({"a.sh": CLEAN + "echo done\n"})
    checked.clear()
    assert (workspace.found(), checked) == (["options.sh:2 piped-status"], ["a.sh"])
    workspace.write({"a.sh": CLEAN + ". ./options.sh\n"})
    assert workspace.found() == []


def test_settings_and_the_program_are_part_of_the_key(workspace, checked, monkeypatch):
    workspace.write({"a.sh": FAULTY})
    workspace.run()
    workspace.run("--strict")
    workspace.run("--select", "proofs")
    monkeypatch.setattr(cache, "program_digest", lambda: "another build")
    workspace.run()
    assert checked == ["a.sh"] * 4


def test_no_cache_neither_writes_nor_reads(workspace, checked, tmp_path):
    workspace.write({"a.sh": FAULTY})
    workspace.run("--no-cache")
    assert not (tmp_path / "cache").exists()
    workspace.run()
    workspace.run("--no-cache")
    assert checked == ["a.sh"] * 3


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"\xff\0", lambda data: data.replace(b"piped", b"wiped")]
)
def test_a_damaged_cache_is_ignored(workspace, tmp_path, damage):
    workspace.write({"a.sh": FAULTY})
    cold = workspace.run()
    (shelf,) = shelves(tmp_path)
    shelf.write_bytes(damage(shelf.read_bytes()))
    assert workspace.run() == cold


def test_a_cache_that_cannot_be_written_is_no_error(workspace, tmp_path):
    (tmp_path / "cache").write_text("a file")
    workspace.write({"a.sh": FAULTY})
    assert workspace.found() == ["a.sh:3 piped-status"]


def test_a_crash_is_not_remembered(workspace, checked, replace_rule):
    replace_rule("piped-status", lambda flow: 1 / 0)
    workspace.write({"a.sh": FAULTY})
    assert [workspace.run().status for _ in range(2)] == [3, 3]
    assert checked == ["a.sh"] * 2


def test_concurrent_runs_agree_and_leave_one_whole_file(workspace, checked, tmp_path):
    workspace.write({"a.sh": FAULTY})
    runs = [subprocess.Popen(COMMAND, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert {run.communicate()[0] for run in runs} == {workspace.run().out}
    assert (len(shelves(tmp_path)), checked) == (1, [])


@pytest.mark.parametrize("is_kept", [True, False])
def test_an_answer_is_about_what_was_read_even_if_the_file_changes(workspace, monkeypatch, is_kept):
    monkeypatch.setattr("lintrules.engine.snapshot.KEPT_CHARACTERS", 1000 * is_kept)
    workspace.write({"a.sh": CLEAN})
    snapshot, question = Snapshot(str(workspace.root)), Question("content", "a.sh")
    snapshot.read("a.sh")
    workspace.write({"a.sh": FAULTY})
    assert snapshot.answer(question) != Snapshot(str(workspace.root)).answer(question)
    assert snapshot.read("a.sh").content == (CLEAN if is_kept else FAULTY)
    assert (snapshot.answer(question) == CHANGED) != is_kept


def test_a_link_that_comes_to_lead_into_the_project_is_noticed(workspace, tmp_path):
    workspace.write({"real.txt": "set -eo pipefail\n"})
    workspace.write({"a.sh": SOURCING.replace("source", "set -e; source")})
    os.symlink(tmp_path / "elsewhere.sh", "options.sh")
    assert workspace.found("a.sh") == ["a.sh:3 piped-status"]
    os.unlink("options.sh")
    os.symlink("real.txt", "options.sh")
    assert workspace.found("a.sh") == []


@pytest.mark.parametrize("way", ["plain", "link in", "link out", "link through", "home", "superproject"])
def test_a_cache_folder_in_the_project_is_neither_read_nor_written(workspace, checked, tmp_path, monkeypatch, way):
    name = "sub/a.sh" if way == "superproject" else "a.sh"
    workspace.write({name: FAULTY, "sub/.git": "gitdir: ../.git/modules/sub\n"})
    workspace.run(name)
    inside = folder = workspace.root / ".cache"
    if way in ("link out", "link through"):
        inside.symlink_to(tmp_path / "cache")
    else:
        (tmp_path / "cache").rename(inside)
    if way in ("link in", "link through"):
        folder = tmp_path / "link"
        folder.symlink_to(inside)
    monkeypatch.setenv("XDG_CACHE_HOME", "" if way == "home" else str(folder))
    monkeypatch.setenv("HOME", str(workspace.root))
    (shelf,) = (inside / "honestlint").iterdir()
    os.utime(shelf, (1, 1))
    assert workspace.found(name) == [f"{name}:3 piped-status"]
    assert (checked, list((inside / "honestlint").iterdir()), shelf.stat().st_mtime) == (["a.sh"] * 2, [shelf], 1)


def test_any_root_of_the_run_turns_the_cache_off(workspace, tmp_path):
    workspace.write({"a.sh": FAULTY})
    workspace.run()
    discovery = Discovery(Configs(Overrides()))
    discovery.add_paths(["a.sh"])
    job = discovery.targets[0].job
    assert cache.Cache([job.root]).get(job).findings
    assert cache.Cache([job.root, str(tmp_path)]).get(job) is None


@pytest.mark.parametrize("folder", ["..", "../project-cache"])
def test_a_project_in_a_home_that_is_a_repository_keeps_its_cache(workspace, checked, tmp_path, monkeypatch, folder):
    (tmp_path / ".git").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", f"{workspace.root}/{folder}")
    workspace.write({"a.sh": FAULTY})
    assert workspace.run() == workspace.run()
    assert checked == ["a.sh"]


def test_only_old_files_of_our_own_are_deleted(workspace, tmp_path):
    workspace.write({"a.sh": FAULTY})
    workspace.run("--strict")
    (old,) = shelves(tmp_path)
    others = [old.with_name(name) for name in ("notes.txt", "a" * 32 + ".json", "copy.json", "b" * 32 + ".json")]
    others[0].write_text("mine")
    others[1].write_text("{}")
    others[2].write_bytes(old.read_bytes())
    others[3].symlink_to(others[2])
    for file in (old, *others):
        os.utime(file, (1, 1), follow_symlinks=False)
    workspace.run()
    assert [file.exists() for file in (old, *others)] == [False, True, True, True, True]
