"""Output that did not all arrive never leaves the exit code of a whole report."""

import os
import subprocess
import sys

import pytest
from support.running import COMMAND, FAULTY

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and limits on a file's size")

CALLS = [
    "",
    "--diff --unsafe-fixes",
    "--format json",
    "verify",
    "verify --format tickets",
    "rules",
    "explain piped-status",
    "--help",
    "--version",
]
MANY = FAULTY + "npm ci | tail\n" * 400


@pytest.fixture(autouse=True, params=["", "1"])
def project(request, workspace, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", request.param)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    workspace.write({"a.sh": FAULTY, "a.md": "| Fact | Re-verify |\n|---|---|\n| f | `ls a.sh` (expect b) |\n"})


def run(call, room=None, **streams):
    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([*COMMAND, *call.split()], preexec_fn=limit if room else None, text=True, **streams)


@pytest.mark.parametrize("call", CALLS)
def test_a_size_limit(tmp_path, call):
    with open(tmp_path / "out", "w") as out:
        done = run(call, room=10, stdout=out)
    assert done.returncode == 2
    assert done.stderr.endswith("honestlint: error: standard output cannot be written: File too large\n")


def test_statistics_that_do_not_fit(tmp_path):
    with open(tmp_path / "out", "w") as out, open("/dev/full", "w") as full:
        assert run("--statistics", room=len(run("").stdout) + 5, stdout=out).returncode == 2
        assert run("--statistics --format json", stderr=full).returncode == 2


def test_a_reader_that_leaves_half_way(workspace):
    workspace.write({"a.sh": MANY})
    with subprocess.Popen([*COMMAND, "--format", "json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_pipe_that_does_not_block_gets_it_all(workspace):
    workspace.write({"a.sh": MANY})
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with subprocess.Popen([*COMMAND, "--format", "json"], stdout=writer) as process, open(reader) as stream:
        os.close(writer)
        assert (stream.read(), process.wait()) == (workspace.run("--format", "json").out, 1)


def test_closed_streams():
    def closing(redirect):
        script = ["sh", "-c", f'"$@" --format json --statistics {redirect}', "sh", *COMMAND]
        return subprocess.run(script, capture_output=True, text=True)

    assert "standard output cannot be written" in closing(">&-").stderr
    silent = closing("2>&-")
    assert (silent.returncode, silent.stdout) == (1, run("--format json").stdout)


def test_a_job_summary_that_is_cut(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    done = run("--format github", room=50)
    assert (done.returncode, done.stdout.startswith("::error")) == (2, True)
    assert "the job summary cannot be written: File too large" in done.stderr
