"""Calls the hook as each coding agent does."""

import io
import json
import os
import sys
from pathlib import Path

import pytest

_ROWS = (Path(__file__).parent.parent / "fixtures" / "agent_commands.tsv").read_text(encoding="utf-8").splitlines()
COMMANDS = {row.partition("\t")[2].replace("⏎", "\n"): row.partition("\t")[0] for row in _ROWS if "\t" in row}
"""Each with what the hook does about it."""
AGENTS = {
    "Claude Code": {
        "session_id": "abc123",
        "transcript_path": "/nowhere/transcript.jsonl",
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"description": "Install", "timeout": 120000, "run_in_background": False},
        "tool_use_id": "toolu_01",
    },
    "Codex": {
        "session_id": "abc123",
        "turn_id": "turn-1",
        "transcript_path": None,
        "model": "a-model",
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {},
        "tool_use_id": "call-1",
    },
    "Gemini CLI": {
        "session_id": "abc123",
        "transcript_path": "/nowhere/transcript.json",
        "timestamp": "2026-01-01T00:00:00Z",
        "hook_event_name": "BeforeTool",
        "tool_name": "run_shell_command",
        "tool_input": {"description": "Install", "is_background": False},
    },
}


def payload(command, agent="Claude Code", **fields):
    call = AGENTS[agent]
    return {**call, "cwd": os.getcwd(), "tool_input": {**call["tool_input"], "command": command}, **fields}


@pytest.fixture
def hook(workspace, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.delenv("CLAUDE_CODE_SHELL", raising=False)

    def run(call, *flags):
        data = call if isinstance(call, bytes) else json.dumps(call).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return workspace.run("hook", *flags)

    return run


def repaired(outcome):
    return outcome.err.partition("Run this instead:\n")[2].partition("\n\nIf the wrong answer")[0]
