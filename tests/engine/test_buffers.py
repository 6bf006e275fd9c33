from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from support.running import CLEAN, FAULTY, SOURCING

from lintrules.engine.buffers import BufferLinter
from lintrules.engine.config import Overrides
from lintrules.text import SourceFile


@pytest.fixture(scope="module")
def linter():
    with closing(BufferLinter(Overrides())) as linter:
        yield linter


@pytest.fixture
def lint(linter, workspace):
    def lint(name, content, others=None):
        unsaved = {str(workspace.root / other): text for other, text in (others or {}).items()}
        files = {path: SourceFile(path, text) for path, text in unsaved.items()}
        return linter.lint(SourceFile(str(workspace.root / name), content), str(workspace.root), files)

    return lint


def test_the_buffer_counts_not_the_disk(workspace, lint):
    workspace.write({"a.sh": CLEAN})
    assert [finding.rule for finding in lint("a.sh", FAULTY).report.findings] == ["piped-status"]


def test_other_files_are_seen_as_they_are_now_and_named_as_dependencies(workspace, lint):
    workspace.write({"options.sh": "set -e\n"})
    linted = lint("a.sh", SOURCING)
    assert linted.report.findings
    assert linted.depends_on(str(workspace.root / "options.sh"))
    repaired = lint("a.sh", SOURCING, {"options.sh": "set -eo pipefail\n"})
    assert repaired.report.findings == []
    assert not repaired.depends_on(str(workspace.root / "other.sh"))


def test_excluded_and_foreign_files_give_nothing(workspace, lint):
    workspace.write({"honestlint.toml": 'exclude = ["vendor"]'})
    assert [lint("vendor/a.sh", FAULTY), lint("a.txt", "npm ci | tail\n"), lint("a.yml", "a: 1\n")] == [None] * 3


def test_an_interrupted_lint_is_unchecked_and_the_next_one_works(linter, lint):
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(lint, "a.sh", FAULTY * 20_000)
        while not wait([slow], timeout=0.05).done:
            linter.interrupt()
    assert slow.result().report.files_checked == 0
    assert lint("a.sh", FAULTY).report.findings


def test_a_new_worker_imports_nothing_from_the_project(workspace):
    workspace.write({f"{name}.py": "open('ran', 'w')" for name in ("signal", "struct", "pickle")})
    with closing(BufferLinter(Overrides())) as fresh:
        assert fresh.lint(SourceFile(str(workspace.root / "a.sh"), FAULTY), str(workspace.root)).report.findings
    assert not (workspace.root / "ran").exists()


def test_paths_in_flags_start_at_the_given_folder_wherever_the_server_runs(workspace, tmp_path, monkeypatch):
    workspace.write({"team.toml": 'warn = ["status"]'})
    monkeypatch.chdir(tmp_path)
    root = str(workspace.root)
    with closing(BufferLinter(Overrides(config="team.toml", exclude=["ci/b.sh"]))) as linter:
        a, b = (linter.lint(SourceFile(f"{root}/ci/{name}.sh", FAULTY), root, folder=root) for name in "ab")
    assert ([each.level for each in a.report.findings], b) == (["warning"], None)
