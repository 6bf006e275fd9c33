"""Runs the examples on the gates pages: each Bad one passes a planted fault, and its Good twin does not."""

import fcntl
import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support.controls import example, run, run_example, stub
from support.programs import needs

from lintrules.knowledge.gates import process_name_length

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="process names and sessions are Linux's")


def both(tmp_path, rule, path, *arguments):
    return [run_example(tmp_path, rule, section, path, *arguments) for section in ("Bad", "Good")]


@contextmanager
def running(tmp_path, name):
    """A process of that name, which does nothing."""
    shutil.copy(shutil.which("bash"), tmp_path / name)
    with subprocess.Popen([tmp_path / name, "-c", "read line"], stdin=subprocess.PIPE) as process:
        yield process


def test_two_missing_files_are_up_to_date(tmp_path):
    bad, good = both(tmp_path, "vacuous-compare", "check-schema.sh")
    assert (bad.returncode, bad.stdout) == (0, "schema is up to date\n")
    assert (good.returncode, good.stdout) == (1, "")


def test_two_absent_fields_are_verified(tmp_path):
    bad, good = both(tmp_path, "vacuous-compare", "verify_upload.py", '{"digest": "a"}', '{"digest": "b"}')
    assert (bad.returncode, bad.stdout) == (0, "checksum verified\n")
    assert (good.returncode, good.stdout) == (1, "")


def test_a_search_of_a_missing_folder_finds_nothing(tmp_path):
    bad, good = both(tmp_path, "vacuous-pass", "no-debugger.sh")
    assert "breakpoint()" in (tmp_path / "lib/orders.py").read_text()
    assert (bad.returncode, bad.stdout) == (0, "no debugger calls: ok\n")
    assert (good.returncode, good.stdout) == (2, "")


def test_a_negated_command_does_not_stop_the_script(tmp_path):
    (tmp_path / "contents.txt").write_text("package/.env\n")
    bad, good = both(tmp_path, "vacuous-pass", "check-package.sh", "contents.txt")
    assert (bad.returncode, good.returncode) == (0, 1)


def test_git_diff_does_not_see_a_generated_file(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / ".git/info").mkdir(exist_ok=True)
    (tmp_path / ".git/info/exclude").write_text("/bin\n/lib\n*.sh\n")
    stub(tmp_path, "controller-gen", "echo new > orders.yaml")
    bad, good = both(tmp_path, "vacuous-pass", "check-generated.sh")
    assert (bad.returncode, good.returncode) == (0, 1)
    assert "orders.yaml" in good.stdout


def test_all_of_no_checks_have_passed(tmp_path):
    bad, good = both(
        tmp_path, "vacuous-pass", "merge_gate.py", json.dumps([{"name": "build", "conclusion": "failure"}])
    )
    assert (bad.returncode, bad.stdout) == (0, "all required checks passed\n")
    assert good.returncode == 1


def test_a_process_by_another_name_is_shut_down(tmp_path):
    stub(tmp_path, "wsl.exe", "echo shut down")
    stub(tmp_path, "pgrep", '[ "$2" = rustc ]')
    stub(tmp_path, "ps", 'if [ "$1" = -e ]; then printf "10 bash\\n20 rustc\\n"; else echo 10; fi')
    bad, good = both(tmp_path, "pattern-gate", "compact.sh")
    assert (bad.stdout, good.stdout) == ("shut down\n", "still running: 20 rustc\n")


@on_linux
@needs("pgrep")
def test_a_long_name_never_matches(tmp_path):
    index, name = tmp_path / "index", "widgets-search-indexer"
    index.mkdir()
    with running(tmp_path, name) as indexer, open(f"{index}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert run_example(tmp_path, "pattern-gate", "Good", "reset_index.py", str(index)).returncode == 1
        assert index.exists()
        assert run_example(tmp_path, "pattern-gate", "Bad", "reset_index.py", str(index)).returncode == 0
        assert not index.exists()
        found = subprocess.run(["pgrep", "-x", name[: process_name_length()]], capture_output=True, text=True)
        assert str(indexer.pid) in found.stdout.split()


@on_linux
@needs("pgrep")
def test_a_pattern_matches_the_shell_that_holds_it(tmp_path):
    script = "sh -c 'pgrep -f \"{}\" >/dev/null && echo running; true'"
    word = f"orker-of-{tmp_path.parent.name}"
    assert run(tmp_path, "a.sh", script.format(f"w{word}")).stdout == "running\n"
    assert run(tmp_path, "a.sh", script.format(f"[w]{word}")).stdout == ""


def test_an_idle_process_is_making_progress(tmp_path):
    (tmp_path / "exports").mkdir()
    with running(tmp_path, "exporter") as exporter:
        bad, good = both(tmp_path, "presence-as-health", "watch.sh", str(exporter.pid))
    assert (bad.stdout, good.stdout) == ("export is making progress\n", "")


def test_a_program_that_cannot_start_is_healthy(tmp_path):
    stub(tmp_path, "ffmpeg", "exit 127")
    bad, good = both(tmp_path, "presence-as-health", "doctor.py")
    assert (bad.stdout, good.stdout) == ("converter: healthy\n", "converter: broken\n")


def test_a_container_that_serves_nothing_is_healthy(tmp_path):
    (tmp_path / "gunicorn.pid").write_text("1\n")
    stub(tmp_path, "python", f'exec "{sys.executable}" "$@"')
    checks = [example("presence-as-health", section, "Dockerfile").partition("CMD ")[2] for section in ("Bad", "Good")]
    with socket.create_server(("127.0.0.1", 0)) as hung:
        address = f"127.0.0.1:{hung.getsockname()[1]}"
        checks = [re.sub(r"timeout=\d+", "timeout=0.2", check.replace("localhost:8000", address)) for check in checks]
        bad, good = (run(tmp_path, "check.sh", check, env={"no_proxy": "*"}) for check in checks)
    assert (bad.returncode, good.returncode) == (0, 1)
    assert "timed out" in good.stderr


@needs("sha256sum")
def test_a_file_with_no_checksum_is_verified(tmp_path):
    (tmp_path / "tool").write_text("tampered")
    bad, good = both(tmp_path, "vacuous-pass", "verify.sh", "tool")
    assert (bad.returncode, bad.stdout) == (0, "checksum verified\n")
    assert (good.returncode, good.stdout) == (1, "")
    (tmp_path / "tool.sha256").write_text(subprocess.check_output(["sha256sum", "tool"], cwd=tmp_path, text=True))
    assert run_example(tmp_path, "vacuous-pass", "Good", "verify.sh", "tool").returncode == 0
