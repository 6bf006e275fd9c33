"""Runs the hook inside a real coding agent, against a stand-in for its model on loopback.

    python tools/try_agents.py {claude,codex,gemini} PROGRAM

The agent gets an empty environment, a new home and a dummy key. The stand-in asks for one command, whose test fails.
Exits 1 if something else comes of it than docs/hook.md says.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

COMMAND = "pytest -q 2>&1 | tail -5"
# The hook's flags, what the agent's own rules say of `pytest`, and what comes of it where the hook can rewrite.
CASES = [
    ("", "allow", "blocked"),
    ("--advise", "allow", "ran, and passed"),
    ("--rewrite", "allow", "ran, and failed"),
    ("--rewrite", "ask", "refused"),
    ("--rewrite", "deny", "refused"),
]


def claude(home, url, hook, rule):
    permissions = {"allow": ["Bash"] * (rule != "ask"), "deny": ["Bash(pytest *)"] * (rule == "deny")}
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}
    write(home / ".claude/settings.json", json.dumps({"hooks": hooks, "permissions": permissions}))
    quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
    variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", **dict.fromkeys(quiet, "1")}
    return ["-p", "go", "--permission-mode", "manual", "--output-format", "stream-json", "--verbose"], variables


def claude_reply(asks):
    block = {"type": "tool_use", "id": "t", "name": "Bash", "input": {}} if asks else {"type": "text", "text": ""}
    delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": COMMAND})}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return [
        {"type": "message_start", "message": {"id": f"m{asks}", "role": "assistant", "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta if asks else {"type": "text_delta", "text": "done"}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if asks else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex(home, url, hook, rule):
    write(home / ".codex/hooks.json", json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}))
    features = "apps plugins remote_plugin daemon_auto_start daemon_updates api_key_model_discovery"
    settings = [
        'model = "stand-in"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\nallow_login_shell = false',
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"',
        "[analytics]\nenabled = false\n[feedback]\nenabled = false\n[features]",
        *(f"{name} = false" for name in (*features.split(), "enable_request_compression")),
    ]
    write(home / ".codex/config.toml", "\n".join(settings))
    return ["exec", "--skip-git-repo-check", "--sandbox", "workspace-write", "go"], {"MOCK_KEY": "dummy"}


def trust_codex_hook(program, home, run):
    """Records what `/hooks` does when its user trusts the hook."""
    client = {"clientInfo": {"name": "try_agents", "version": "1"}}
    with subprocess.Popen([program, "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **run) as server:
        for number, (method, parameters) in enumerate([("initialize", client), ("hooks/list", {})]):
            print(json.dumps({"id": number, "method": method, "params": parameters}), file=server.stdin, flush=True)
            answer = next(one for one in map(json.loads, server.stdout) if one.get("id") == number)
    (hook,) = answer["result"]["data"][0]["hooks"]
    with open(home / ".codex/config.toml", "a") as settings:
        settings.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


def codex_reply(asks):
    call = {"type": "function_call", "call_id": "t", "name": "exec_command", "arguments": json.dumps({"cmd": COMMAND})}
    text = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    return [
        {"type": "response.output_item.done", "item": call if asks else text},
        {"type": "response.completed", "response": {"id": f"r{asks}"}},
    ]


def gemini(home, url, hook, rule):
    settings = {
        "hooks": {"BeforeTool": [{"matcher": "run_shell_command", "hooks": [hook]}]},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "advanced": {"ignoreLocalEnv": True},
        "tools": {"useRipgrep": False},
    }
    write(home / ".gemini/settings.json", json.dumps(settings))
    write(home / ".gemini/trustedFolders.json", json.dumps({str(home.parent): "TRUST_FOLDER"}))
    row = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "{}"\npriority = {}\nallowRedirection = true\n'
    own = row.format(rule.replace("ask", "ask_user"), 200) + 'commandPrefix = "pytest"\n'
    write(
        home / ".gemini/policies/rules.toml",
        row.format("allow", 100) + own * (rule != "allow"),
    )
    return ["-m", "gemini-2.5-pro", "-p", "go"], {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}


def gemini_reply(asks):
    part = {"functionCall": {"name": "run_shell_command", "args": {"command": COMMAND}}} if asks else {"text": "done"}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


AGENTS = {"claude": (claude, claude_reply), "codex": (codex, codex_reply), "gemini": (gemini, gemini_reply)}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o700)


def attempt(agent, program, flags, rule):
    """What came of the command, and whether the model heard from the hook."""
    requests, (set_up, reply) = [], AGENTS[agent]

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.extend([request] * bool(request.get("tools")))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in reply(requests == [request]):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home, work = Path(folder, "home"), Path(folder, "work")
        write(work / "bin/pytest", f"#!/bin/sh\ntouch {work}/ran; echo '1 failed'; exit 37\n")
        package = Path(__file__).parent.parent.resolve()
        hook = {"type": "command", "command": f"PYTHONPATH={package} {sys.executable} -m lintrules hook {flags}"}
        arguments, variables = set_up(home, f"http://127.0.0.1:{server.server_port}", hook, rule)
        path = f"{work}/bin:{os.path.dirname(shutil.which('node'))}:/usr/bin:/bin"
        variables |= {"HOME": str(home), "PATH": path, "SHELL": "/bin/bash", "TMPDIR": str(work)}
        run = {"cwd": work, "env": variables, "text": True}
        if agent == "codex":
            trust_codex_hook(program, home, run)
        done = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=120, **run)
        server.shutdown()
        if len(requests) < 2:
            sys.exit(f"the agent did not come back to the model:\n{done.stdout}{done.stderr}")
        heard, ran = json.dumps(requests[-1]), (work / "ran").exists()
    if ran:
        outcome = "ran, and failed" if re.search(r"(?i)code:? 37", heard) else "ran, and passed"
    else:
        outcome = "blocked" if "honestlint blocked" in heard else "refused"
    return outcome, "piped-status" in heard


def main(agent, program):
    wrong = 0
    for flags, rule, expected in CASES:
        expected = "blocked" if agent == "codex" and flags == "--rewrite" else expected
        outcome, is_told = attempt(agent, os.path.abspath(program), flags, rule)
        wrong += outcome != expected
        print(f"{flags:10} {rule:6} {outcome:16} model told: {is_told}", f"EXPECTED {expected}" * (outcome != expected))
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 and sys.argv[1] in AGENTS else __doc__)
