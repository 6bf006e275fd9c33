"""The server as a process, and under a real editor."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.editor import PATIENCE_SECONDS
from support.manual import snippets
from support.programs import needs
from support.running import CLEAN, FAULTY

SESSIONS = Path(__file__).parents[1] / "fixtures/lsp"


def framed(*messages):
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


@pytest.mark.parametrize(
    ("ending", "status"),
    [([{"id": 2, "method": "shutdown"}, {"method": "exit"}], 0), ([{"method": "exit"}], 1), ([], 1)],
)
def test_it_ends_with_the_protocols_code_and_quietly_while_a_check_is_due(workspace, ending, status):
    document = {"uri": (workspace.root / "a.sh").as_uri(), "languageId": "sh", "version": 1, "text": FAULTY * 40_000}
    stream = framed(
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        *ending,
    )
    outcome = workspace.spawn("lsp", "--stdio", stdin=stream)
    assert (outcome.status, outcome.err) == (status, "")


def test_every_request_out_of_turn_gets_the_protocols_error(workspace):
    place = {"textDocument": {"uri": (workspace.root / "a.sh").as_uri()}, "position": {"line": 0, "character": 0}}
    document = {**place["textDocument"], "languageId": "sh", "version": 1, "text": FAULTY}
    requests = [
        ("textDocument/hover", place, -32002),
        ("shutdown", None, -32002),
        ("initialize", {"capabilities": {}}, None),
        ("initialize", {"capabilities": {}}, -32600),
        ("textDocument/hover", place, None),
        ("textDocument/hover", {}, -32602),
        ("no/such", {}, -32601),
        ("shutdown", None, None),
        ("textDocument/hover", place, -32600),
        ("shutdown", None, -32600),
    ]
    stream = framed(
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        *({"id": at, "method": method, "params": params} for at, (method, params, _) in enumerate(requests)),
        {"method": "exit"},
    )
    outcome = workspace.spawn("lsp", stdin=stream)
    messages = [json.loads(body) for body in re.split(r"(?s)Content-Length.*?\n\r?\n", outcome.out)[1:]]
    answers = {one["id"]: one.get("error", {}).get("code") for one in messages if "id" in one}
    assert answers == {at: code for at, (_, _, code) in enumerate(requests)}
    assert "id" in messages[0], "the early notification is dropped without a word"
    assert outcome.status == 0


def test_a_wrong_rule_name_is_refused_at_the_start(workspace):
    outcome = workspace.run("lsp", "--select", "nonsense")
    assert outcome.status == 2
    assert "nonsense" in outcome.err


def neovim(tmp_path, session, file, flags=()):
    """What a session prints, with the manual's setup."""
    newer, older = snippets("editors.md", "Neovim", "lua")
    setup = f'if vim.fn.has("nvim-0.11") == 1 then\n{newer}else\n{older}end\n'
    (tmp_path / "init.lua").write_text(setup.replace('"lsp"', ", ".join(map(json.dumps, ["lsp", *flags]))))
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE")}
    done = subprocess.run(
        ["nvim", "--headless", "-n", "-u", tmp_path / "init.lua", file, "-S", SESSIONS / session],
        env={**os.environ, **homes},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@needs("nvim")
@pytest.mark.parametrize(
    ("flags", "severities"),
    [
        (["--extend-exclude", "other"], ["ERROR", "WARN", "INFO", "none"]),
        (["--warn", "status", "--exclude", "other"], ["WARN", "WARN", "INFO", "INFO"]),
    ],
)
def test_neovim_follows_a_file_that_the_given_configuration_extends(workspace, tmp_path, flags, severities):
    workspace.write({"ci/a.sh": FAULTY, "conf/team.toml": 'extend = "base.toml"', "conf/base.toml": ""})
    workspace.write({"honestlint.toml": "not read"})
    assert neovim(tmp_path, "configuration.lua", "ci/a.sh", ["--config", "conf/team.toml", *flags]) == severities


@needs("nvim")
def test_neovim_shows_explains_and_fixes_with_the_manuals_setup(workspace, tmp_path):
    # The project's own modules must not be imported in place of Python's.
    workspace.write({"a.sh": CLEAN, "struct.py": "raise SystemExit\n", "signal.py": "raise SystemExit\n"})
    assert neovim(tmp_path, "session.lua", "a.sh") == {
        "code": "piped-status",
        "marked": "npm ci | tail",
        "hover": "# piped-status",
        "fixed": ["#!/bin/bash", "set -o pipefail", "set -e", "echo 😀; npm ci | tail"],
    }
