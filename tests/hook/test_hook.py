import io
import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.agents import AGENTS, payload, repaired
from support.manual import snippets
from support.programs import needs

from lintrules.hook import _read_call

MISLEADING = "npm ci | tail -n 5"
REPAIRED = f"(set -o pipefail; {MISLEADING})"


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agents_documented_settings_block_and_then_pass_the_repair(workspace, agent):
    (group,) = json.loads(snippets("hook.md", agent, "json")[0])["hooks"][AGENTS[agent]["hook_event_name"]]
    assert group["matcher"] == AGENTS[agent]["tool_name"]

    def call(command):
        data = json.dumps(payload(command, agent))
        done = subprocess.run(group["hooks"][0]["command"], shell=True, input=data, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    status, out, err = call(MISLEADING)
    assert (status, out) == (2, ""), err
    assert f"\n{REPAIRED}\n" in err
    assert call(REPAIRED) == (0, "", "")


def test_the_manuals_example_is_what_it_prints(workspace):
    command, _, shown = snippets("hook.md", "The hook for coding agents", "console")[0].partition("\n")
    assert subprocess.run(command.removeprefix("$ "), shell=True, capture_output=True, text=True).stderr == shown


@pytest.mark.parametrize(
    "command",
    [
        f"{MISLEADING} && npm test | tail -n 5",
        f"cat <<-EOF\n\té 😀\n\n\tEOF\n{MISLEADING}",
    ],
)
def test_the_repaired_command_passes_and_keeps_the_rest(hook, command):
    better = repaired(hook(payload(command)))
    assert better.replace("(set -o pipefail; ", "").replace("5)", "5") == command
    assert hook(payload(better)) == (0, "", "")


@pytest.mark.parametrize("command", [f"eval '{MISLEADING}'", f"echo '\x1b[31m'; {MISLEADING} # \ud800"])
def test_without_a_printable_repair_there_is_the_help(hook, command):
    outcome = hook(payload(command))
    assert (outcome.status, repaired(outcome)) == (2, "")
    assert "help: " in outcome.err
    assert "\x1b" not in outcome.err


def test_an_ignore_with_a_reason_lets_the_command_through(hook):
    offered = hook(payload(MISLEADING)).err.splitlines()[-1]
    assert hook(payload(f"{offered}\n{MISLEADING}")).status == 2
    assert hook(payload(f"{offered.replace('<reason>', 'only warms the cache')}\n{MISLEADING}")) == (0, "", "")


@pytest.mark.parametrize(
    "call", [payload(""), *(payload(MISLEADING, tool_name=x) for x in ("apply_patch", "PowerShell"))]
)
def test_other_tools_and_empty_commands_get_silence(hook, call):
    assert hook(call) == (0, "", "")


@pytest.mark.parametrize(
    ("call", "flags"),
    [
        (b"", []),
        (b"\xff\xfe\xfd", []),
        (b"[]", []),
        ({"tool_input": {"command": "ls"}}, []),
        ({"tool_name": "Bash"}, []),
        (payload(7), []),
        (payload("ls", cwd=7), []),
        (payload("if true; then"), []),
        (payload(MISLEADING), ["--advize"]),
        (payload(MISLEADING), ["--select", "nonsense"]),
    ],
)
def test_its_own_failures_say_not_checked_and_never_block(hook, call, flags):
    outcome = hook(call, *flags)
    assert (outcome.status, outcome.out) == (1, "")
    assert "not checked" in outcome.err


def test_a_crash_is_not_checked_too(hook, monkeypatch):
    monkeypatch.setattr("lintrules.engine.command.lint_command", lambda *_, **__: 1 / 0)
    outcome = hook(payload(MISLEADING))
    assert outcome.status == 1
    assert "not checked: honestlint crashed" in outcome.err


def test_the_configuration_is_that_of_the_commands_folder(workspace, hook):
    workspace.write({"quiet/honestlint.toml": 'ignore = ["piped-status"]', "broken/honestlint.toml": "select = 1"})
    assert hook(payload(MISLEADING, cwd=str(workspace.root / "quiet"))).status == 0
    assert hook(payload("", "Gemini CLI", tool_input={"command": MISLEADING, "dir_path": "quiet"})).status == 0
    outcome = hook(payload(MISLEADING, cwd=str(workspace.root / "broken")))
    assert outcome.status == 1
    assert "not checked" in outcome.err


@pytest.mark.parametrize("agent", AGENTS)
def test_advice_warns_and_decides_nothing(hook, agent):
    outcome = hook(payload(MISLEADING, agent), "--advise")
    answer = json.loads(outcome.out)
    warning = answer.pop("systemMessage")
    assert outcome.status == 0
    assert REPAIRED in warning
    for_model = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": warning}}
    assert answer == ({} if agent == "Gemini CLI" else for_model)


def test_it_starts_without_the_slow_libraries(workspace):
    command = [sys.executable, "-X", "importtime", "-m", "lintrules", "hook"]
    done = subprocess.run(command, input=json.dumps(payload(MISLEADING)), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "lintrules.engine.command" in imported
    assert not imported & {"libcst", "yaml", "pygls", "markdown_it", "multiprocessing"}


@pytest.mark.parametrize(
    "command",
    [
        "npm test 2>&1 | Select-Object -Last 20",
        "if (Test-Path x) { Get-Content x }",
        "$env:CI = 1; npm ci | tail",
        "pytest | ForEach-Object { $_ }",
    ],
)
def test_powershell_under_the_name_of_bash_is_passed_over(hook, command):
    assert hook(payload(command, "Codex")) == (0, "", "")


@pytest.mark.parametrize("other", ["pwsh -c 'ls | Select-Object -Last 2; $env:A'", "curl -H Content-Type:a localhost"])
def test_powershell_in_an_argument_hides_nothing(hook, other):
    assert hook(payload(f"{other}; {MISLEADING}")).status == 2


@pytest.mark.parametrize(("agent", "read"), [("Claude Code", True), ("Codex", False), ("Gemini CLI", False)])
def test_on_windows_only_a_tool_that_runs_bash_is_read(monkeypatch, agent, read):
    data = json.dumps(payload(MISLEADING, agent)).encode()
    monkeypatch.setattr(
        "lintrules.hook.sys", SimpleNamespace(platform="win32", stdin=io.TextIOWrapper(io.BytesIO(data)))
    )
    assert (_read_call() is not None) == read


def test_a_password_is_not_repeated(hook):
    outcome = hook(payload("pg_dump postgres://u:hunter2@db/x | gzip > x.gz"))
    assert outcome.status == 2
    assert "hunter2" not in outcome.err
    assert "in place of ***):\n(set -o pipefail; pg_dump postgres://u:***@db/x | gzip > x.gz)\n" in outcome.err


def test_of_a_long_command_only_the_changed_lines_are_sent_back(hook):
    outcome = hook(payload("cat >a <<EOF\n" + "some text\n" * 1000 + f"EOF\n{MISLEADING}"))
    assert f"\nline 1003: {REPAIRED}\n" in outcome.err
    assert "some text" not in outcome.err


@needs("zsh")
@pytest.mark.parametrize(
    "command",
    [
        "false | cat; exit ${PIPESTATUS[0]}",
        "false | cat; exit ${pipestatus[1]}",
        "false | cat; exit $pipestatus[1]",
        "setopt PIPE_FAIL; false | cat",
        "set -o pipefail; false | cat",
    ],
)
def test_under_zsh_it_blocks_what_zsh_lets_pass(hook, monkeypatch, command):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    is_hidden = subprocess.run(["zsh", "-fc", command]).returncode == 0
    assert hook(payload(command.replace("false", "pytest"))).status == (2 if is_hidden else 0)


@pytest.mark.parametrize(
    ("agent", "variables", "status"),
    [
        ("Claude Code", {"SHELL": "/bin/bash"}, 0),
        ("Claude Code", {"SHELL": "/bin/zsh", "CLAUDE_CODE_SHELL": "/bin/bash"}, 0),
        ("Codex", {"SHELL": "/usr/bin/zsh"}, 2),
        ("Gemini CLI", {"SHELL": "/bin/zsh"}, 0),
    ],
)
def test_pipestatus_is_trusted_only_in_bash(hook, monkeypatch, agent, variables, status):
    monkeypatch.delenv("CLAUDE_CODE_SHELL", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert hook(payload("pytest | tail -5; exit ${PIPESTATUS[0]}", agent)).status == status


def test_the_manuals_repairs_are_those_that_it_gives(hook):
    manual = (Path(__file__).parents[2] / "docs" / "hook.md").read_text(encoding="utf-8")
    table = manual.partition("| Typed | Repaired |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| `(.*)` \| `(.*)` \|$", table.replace("\\|", "|"), re.MULTILINE)
    assert len(rows) > 5
    assert [(typed, repaired(hook(payload(typed)))) for typed, _ in rows] == rows
