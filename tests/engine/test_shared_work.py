"""What many files need is worked out once, and each of them still depends on all that went into it."""

import os
import pickle

import pytest

from lintrules import hosts
from lintrules.engine.buffers import BufferLinter
from lintrules.engine.check import check
from lintrules.engine.config import Overrides
from lintrules.engine.jobs import Job, Settings
from lintrules.engine.snapshot import Snapshot
from lintrules.hosts.make.reader import Makefile
from lintrules.link import callers
from lintrules.project import MAX_LOOSE_QUESTIONS, Project, Question
from lintrules.text import SourceFile

MANY = MAX_LOOSE_QUESTIONS + 4
PIPEFAIL = "SHELL := bash -o pipefail\n"


def makefiles(count, top="Makefile", included=True):
    files = {f"m/{n}.mk": f"V{n} := x\nt{n}:\n\tpytest $(V{n}) | tee log\n" for n in range(count)}
    lines = [f"include {os.path.relpath(name, os.path.dirname(top) or '.')}\n" for name in files if included]
    return {top: "".join(lines) + "-include late.mk\n", **files}


@pytest.mark.parametrize(("top", "included"), [("Makefile", True), ("build/Makefile", True), ("Makefile", False)])
def test_work_grows_in_step_with_the_makefiles(workspace, monkeypatch, top, included):
    work = []

    def count(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments: work.append(name) or method(*arguments))

    count(Makefile, "_statement")
    count(Snapshot, "read")

    def cost(number):
        files = makefiles(number, top, included)
        workspace.write(files)
        work.clear()
        snapshot, questions = Snapshot(str(workspace.root)), 0
        for name, content in files.items():
            project = Project(snapshot)
            found = hosts.extract(SourceFile(str(workspace.root / name), content), project)
            assert len(found.fragments) == (name != top)
            questions += len(project.questions)
        return work.count("_statement"), work.count("read"), questions

    for few, many in zip(cost(MANY), cost(4 * MANY), strict=True):
        assert few < many <= 4.2 * few


def test_so_does_the_cache(workspace, tmp_path):
    sizes = []
    for count in (MANY, 4 * MANY):
        workspace.write(makefiles(count))
        workspace.run("--select", "proofs")
        sizes.append(sum(file.stat().st_size for file in (tmp_path / "cache" / "honestlint").iterdir()))
    assert sizes[0] < sizes[1] <= 4.2 * sizes[0]


def test_a_long_question_is_held_once_however_often_it_arrives():
    sent = pickle.dumps(Question.of_all([Question("content", "a.mk"), Question("kind", "b.mk")]))
    assert pickle.loads(sent).detail is pickle.loads(sent).detail


@pytest.mark.parametrize("count", [3, MANY])
@pytest.mark.parametrize("changed", ["m/1.mk", "late.mk"])
def test_a_change_to_one_makefile_reaches_the_cached_results_of_all(workspace, count, changed):
    workspace.write(makefiles(count))
    assert len(workspace.found()) == count
    workspace.write({changed: PIPEFAIL})
    assert workspace.found() == []


def test_and_is_seen_by_changed_since(workspace):
    workspace.git("init", "--initial-branch", "main")
    workspace.write(makefiles(MANY) | {"late.mk": PIPEFAIL})
    workspace.git("add", "--all")
    workspace.git("commit", "--message", "step")
    workspace.write({"m/notes.txt": "", "other/Makefile": "all:\n"})
    assert workspace.report("--changed-since", "main")["summary"]["files_found"] == 1
    os.unlink("late.mk")
    assert len(workspace.found("--changed-since", "main")) == MANY


def test_the_editor_reads_unsaved_makefiles(workspace):
    files = makefiles(MANY)
    workspace.write(files)
    own, other = (SourceFile(str(workspace.root / name), files[name]) for name in ("m/0.mk", "m/1.mk"))
    linter = BufferLinter(Overrides())
    try:
        before = linter.lint(own, str(workspace.root))
        after = linter.lint(own, str(workspace.root), {other.path: SourceFile(other.path, PIPEFAIL)})
    finally:
        linter.close()
    assert (len(before.report.findings), before.depends_on(other.path), after.report.findings) == (1, True, [])


def test_content_that_is_not_on_disk_is_read_in_its_context(workspace):
    workspace.write(makefiles(3) | {"late.mk": "TOOL = npm ci\n"})
    outcome = workspace.spawn("--stdin-filename", "m/0.mk", stdin=b"a:\n\t$(TOOL) | tail\n")
    assert "if `npm ci` fails" in outcome.out


def test_a_script_that_sources_many_libraries_is_read_for_them_once(workspace, monkeypatch):
    reads = []
    read = callers.read
    monkeypatch.setattr(callers, "read", lambda builder, fragment: reads.append(fragment) or read(builder, fragment))
    libraries = {f"{n}.sh": "set -e\nnpm ci | tail\n" for n in range(5)}
    workspace.write(libraries | {"all.sh": "#!/bin/bash\n" + "".join(f". ./{name}\n" for name in libraries)})
    snapshot = Snapshot(str(workspace.root))
    for name in libraries:
        job = Job(str(workspace.root / name), snapshot.root, "script", Settings(("piped-status",)))
        project = Project(snapshot)
        assert check(job, snapshot.read(name), project).findings
        assert Question("content", "all.sh") in {one for asked in project.questions for one in asked.members}
    assert len(reads) == 1
