"""Runs each command that the hook offers for a lost status, and the one that it replaces, in a lasting shell."""

import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.agents import COMMANDS, payload, repaired
from support.programs import needs

from lintrules.engine.command_repair import LOST_STATUS

SHELLS = ["bash", pytest.param("zsh", marks=needs("zsh"))]
REAL = "awk bash cat cut find grep gzip head ls nohup sed seq sh sort tail tee time timeout uniq wc xargs yes"
WORK = """apt-get aws bundle cargo cmake ctest curl dotnet gh go kubectl make mypy npm npx pg_dump pip pnpm pre-commit
psql pytest python ruff shellcheck terraform uv yarn gradlew scripts/test.sh"""
# Its last act is to say that it was not cut short.
STUB = """echo started >>"$LOG"; echo "$STUB_FIRST"; seq "$STUB_LINES" || exit 141
echo ended >>"$LOG"; exit $STUB_STATUS"""
OTHERS = {
    "git": f'case $* in pu* | clone* | log* | "diff main"*) ;; diff*) echo a.py; exit ;; *) exit ;; esac\n{STUB}',
    "docker": f'[ "$1" = exec ] && shift 2 && exec "$@"\n{STUB}',
    "ssh": 'exec bash -c "$2"',
    "rg": 'exec grep -E "$@"',
    "jq": "exec wc -l",
    "less": "exec cat",
    "sudo": 'exec "$@"',
    "sleep": "",
    "conda": "",
}
# What a later command could notice. A command's own `exit` or `set -e` leaves none of it, with or without the repair.
SESSION = """eval "$COMMAND"; code=$?; wait; { pwd; set +o; %s; } >"$STATE"; exit $code"""
VARIABLES = {"bash": "compgen -v", "zsh": "print -l ${(ko)parameters}"}
READS_THE_STATUS = re.compile(r"\$\?|(?i:pipestatus)|&&|\|\||\bif |set -e|git push")
LARGE = 20_000
"""Lines enough to fill a pipe."""
ENDLESS_ON_FAILURE = "until "


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for folder in ("bin", "scripts", "backend", "frontend", "a", "b", ".venv/bin"):
        (root / folder).mkdir(parents=True)
    for name in (".venv/bin/activate", "a.py", "a.sh", "list"):
        (root / name).write_text("export ACTIVE=1\n")
    for name, code in {**dict.fromkeys(WORK.split(), STUB), **OTHERS}.items():
        path = root / (name if name in ("gradlew", "scripts/test.sh") else f"bin/{name}")
        path.write_text(f"#!/bin/sh\n{code}\n")
        path.chmod(0o755)
    for name in REAL.split():
        if found := shutil.which(name):
            (root / "bin" / name).symlink_to(found)
    return root


def run(project, shell, command, status=0, lines=3, first="1 passed"):
    """Its status, its output, the state of its shell afterwards, and whether all the work ran to its end."""
    log, state = project / ".log", project / ".state"
    for path in (log, state):
        path.write_text("")
    variables = {
        "HOME": project,
        "STUB_STATUS": status,
        "STUB_LINES": lines,
        "STUB_FIRST": first,
        "LOG": log,
        "STATE": state,
    }
    session = f"COMMAND=$1; shift; {SESSION % VARIABLES[shell]}"
    done = subprocess.run(
        [shutil.which(shell), "-f" if shell == "zsh" else "--norc", "-c", session, shell, command],
        cwd=project,
        env={"PATH": str(project / "bin"), **{name: str(value) for name, value in variables.items()}},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
    )
    said = log.read_text()
    assert "started" in said, done.stderr
    output = sorted(done.stdout.splitlines()) if re.search(r" &(\s|$)", command) else done.stdout.splitlines()
    # The name of a loop's variable is one letter. It need not outlast the loop.
    left = [line for line in state.read_text().splitlines() if len(line) > 1]
    return done.returncode, output, left, said.count("started") == said.count("ended")


def offer(hook, monkeypatch, shell, command, *flags):
    monkeypatch.setenv("SHELL", shell)
    outcome = hook(payload(command), *flags)
    if not any(f"\n{rule}: " in outcome.err for rule in LOST_STATUS) and "(set -o pipefail" not in outcome.err:
        return None
    better = repaired(outcome)
    assert better or COMMANDS.get(command) == "help", outcome.err
    assert hook(payload(better), *flags) == (0, "", "")
    return better


def check(project, shell, command, better):
    for lines in (3, LARGE):
        status, output, state, has_ended = run(project, shell, better, 0, lines)
        _, old_output, old_state, _ = run(project, shell, command, 0, lines)
        is_exact = "pipestatus" not in command.lower() and not (lines > 3 and re.search(r" &\s|\(head", command))
        assert (status, has_ended, state) == (0, True, old_state), better
        assert output == old_output or not is_exact, better
        if ENDLESS_ON_FAILURE in command:
            continue
        status, output, state, has_ended = run(project, shell, better, 3, lines, "error: 1 FAILED")
        _, old_output, old_state, _ = run(project, shell, command, 3, lines, "error: 1 FAILED")
        assert status != 0 and has_ended, better
        assert bool(state) == bool(old_state) or "set -e" in command or "|| exit" in command, better
        if is_exact and not READS_THE_STATUS.search(command):
            assert (output, state) == (old_output, old_state), better


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("command", [one for one, verdict in COMMANDS.items() if verdict in ("rewrite", "repair")])
def test_it_prints_the_same_and_ends_as_the_work_does(hook, monkeypatch, project, shell, command):
    if better := offer(hook, monkeypatch, shell, command):
        check(project, shell, command, better)
    else:  # It was blocked for something else, or only bash lacks what it reads.
        assert re.search(r"^(gh|set -e; !)|curl|pipestatus", command)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "command",
    [
        "pytest -q > out.log 2>&1; tail -20 out.log; echo finished",
        "pytest -q > out.log 2>&1; echo finished; grep TODO a.py",
        "pytest -q >/dev/null; echo 'tests passed'",
        "ruff check . ; mypy src; echo 'all passed'",
        "cd backend; pytest -q; echo finished; cd ..",
        "npx tsc --noEmit | wc -l",
        "cargo clippy 2>&1 | wc -l; export A=1",
        "git diff main | grep -q TODO || echo clean",
    ],
)
def test_so_does_the_repair_of_a_strict_finding(hook, monkeypatch, project, shell, command):
    assert hook(payload(command)).status == 0
    check(project, shell, command, offer(hook, monkeypatch, shell, command, "--strict"))


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("command", "passing", "failing"),
    [
        ('make test | tail -1; echo "exit: $?"', "3, exit: 0", "3, exit: 7"),
        ('make test | head -1; echo "a$?b"; pytest | tail -1; echo $?', "1 passed, a0b, 3, 0", "1 passed, a7b, 3, 7"),
        ("pytest | tail -1; echo done; echo ${PIPESTATUS[0]}", "3, done, 0", "3, done, 7"),
        ("pytest | tail -1 && echo PASS || echo FAIL", "3, PASS", "3, FAIL"),
        ("for d in a b; do make test >/dev/null; done && echo 'all ok'", "all ok", ""),
        ("pytest | tail -1; git push | head -1", "3, 1 passed", "3"),
    ],
)
def test_what_reads_the_status_gets_the_works_own(hook, monkeypatch, project, shell, command, passing, failing):
    better = offer(hook, monkeypatch, shell, command)
    assert [", ".join(run(project, shell, better, status)[1]) for status in (0, 7)] == [passing, failing]


@needs("zsh")
@pytest.mark.parametrize("then", [";", " &&"])
def test_zsh_is_given_the_status_that_only_bash_would_print(hook, monkeypatch, project, then):
    command = f'pytest | tail -1{then} echo "exit ${{PIPESTATUS[0]}}"'
    better = offer(hook, monkeypatch, "zsh", command)
    assert run(project, "zsh", better)[:2] == (0, ["3", "exit 0"])
    assert run(project, "zsh", better, 7)[0] == 7


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("broken", ["ruff", "mypy", "pytest"])
@pytest.mark.parametrize(
    "command",
    [
        "ruff check . | tail -1; mypy src | head -1; echo $?; pytest | grep FAILED",
        "ruff check .; mypy src | tail -1; pytest; cd backend",
        "(ruff check .; mypy src; pytest) | tail -1",
        "ruff check . & mypy src & pytest & wait",
    ],
)
def test_one_failure_among_several_is_kept(hook, monkeypatch, project, shell, command, broken):
    better = offer(hook, monkeypatch, shell, command)
    assert run(project, shell, f"{broken}() {{ return 1; }}; {better}")[0] == 1


@pytest.mark.parametrize("shell", SHELLS)
def test_a_pattern_that_grep_refuses_still_fails(hook, monkeypatch, project, shell):
    assert run(project, shell, offer(hook, monkeypatch, shell, "pytest | grep -E 'FAILED('"))[0] != 0


@needs("curl")
@pytest.mark.parametrize(("code", "status", "said"), [(200, 0, "bodyOK\n"), (503, 22, "body")])
def test_curl_keeps_the_body_and_fails_on_an_error_page(hook, code, status, said):
    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(code)
            self.end_headers()
            self.wfile.write(b"body")

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        better = repaired(hook(payload(f"curl -s 127.0.0.1:{server.server_port}/health && echo OK")))
        done = subprocess.run(["bash", "-c", better], env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (status, said)
