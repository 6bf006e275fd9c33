"""`honestlint hook`: checks the shell command that a coding agent is about to run.

It never answers "allow", which would skip the user's own permission prompt.
"""

from __future__ import annotations

import json
import os
import sys
from functools import partial
from typing import Any

from lintrules.cli.console import tell
from lintrules.engine.config import Overrides
from lintrules.engine.errors import UsageError
from lintrules.engine.report import Report
from lintrules.hosts.windows import is_powershell
from lintrules.knowledge.agents import agent_of
from lintrules.rules.catalogue import BAD_IGNORE
from lintrules.tuples import NamedTuple

GO_ON, NOT_CHECKED, BLOCK = 0, 1, 2
BASH_TOOL, GEMINI_TOOL = "Bash", "run_shell_command"
"""The first is Claude Code's and Codex's name, whatever shell they start."""
EPILOG = """exit status:
  0  nothing to say, a warning, or with --rewrite, a repaired command
  1  the command was not checked, and goes ahead
  2  the command is blocked"""


class ToolCall(NamedTuple):
    command: str
    folder: str
    payload: dict[str, Any]
    is_zsh: bool


class Options(NamedTuple):
    overrides: Overrides = Overrides()
    advises: bool = False
    rewrites: bool = False


def main(argv: list[str]) -> int:
    try:
        return _answer(argv)
    except UsageError as error:
        tell(f"command not checked: {error}")
    except Exception as error:
        from lintrules.engine.check import reason_for

        tell(f"command not checked: {reason_for(error)}")
    return NOT_CHECKED


def _options(argv: list[str]) -> Options:
    from lintrules.cli.arguments import Parser, declare_rules, overrides_of

    parser = Parser("honestlint hook", "Checks a coding agent's command, given as pre-tool JSON.", epilog=EPILOG)
    parser.add_argument("--advise", action="store_true", help="warn, and do not block")
    parser.add_argument("--rewrite", action="store_true", help="apply a harmless repair, if the agent allows that")
    declare_rules(parser)
    options = parser.parse_flags(argv)
    return Options(overrides_of(options), options.advise, options.rewrite)


def _answer(argv: list[str]) -> int:
    options = _options(argv) if argv else Options()  # argparse would slow every start.
    call = _read_call()
    if call is None:
        return GO_ON
    from lintrules.engine.command import lint_command  # Another tool's call does not pay for this.

    lint = partial(lint_command, folder=call.folder, overrides=options.overrides, is_zsh=call.is_zsh)
    report = lint(call.command)
    if report.findings:
        return _object(call, options, report, lint)
    if report.exit_code:
        raise UsageError("; ".join(f"line {entry.line}: {entry.reason}" for entry in report.unchecked))
    return GO_ON


def _object(call: ToolCall, options: Options, report: Report, lint: partial[Report]) -> int:
    from lintrules.engine.command import trace_command
    from lintrules.engine.command_repair import repaired
    from lintrules.reporters.agents import account, notice_of_change

    trace = partial(trace_command, folder=call.folder, overrides=options.overrides, is_zsh=call.is_zsh)
    lint_strictly = partial(lint, overrides=options.overrides._replace(strict=True))
    offer = repaired(call.command, report, lint, lint_strictly, trace)
    is_mended = offer.is_harmless and not offer.report.findings and not offer.report.unchecked
    if options.rewrites and report.errors and is_mended and agent_of(call.payload).input:
        _tell_the_agent(call, notice_of_change(call.command, report, offer), offer.command)
        return GO_ON
    told = account(call.command, report, offer)
    if options.advises or not report.errors:
        _tell_the_agent(call, f"honestlint: this command's result could mislead.\n\n{told}")
        return GO_ON
    print(f"honestlint blocked this command, because its result could mislead.\n\n{told}", file=sys.stderr)
    if rules := [finding.rule for finding in report.errors if finding.rule != BAD_IGNORE]:
        print("\nIf the wrong answer does no harm here, say why in a comment above the line:", file=sys.stderr)
        print(f"# honestlint: ignore[{rules[0]}] <reason>", file=sys.stderr)
    return BLOCK


def _read_call() -> ToolCall | None:
    """None for a tool that is no shell, and for PowerShell."""
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("an agent's pre-tool JSON must come on standard input; to try a command, use `honestlint -c`")
    try:
        payload = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError, OSError) as error:
        raise UsageError(f"standard input is not JSON: {error}") from error
    if not isinstance(payload, dict) or not isinstance(payload.get("tool_name"), str):
        raise UsageError("standard input has no `tool_name`")
    if payload["tool_name"] not in (BASH_TOOL, GEMINI_TOOL) or _runs_powershell(payload):
        return None
    arguments = payload.get("tool_input")
    if not isinstance(arguments, dict) or not isinstance(arguments.get("command"), str):
        raise UsageError("standard input has no string `tool_input.command`")
    folders = [payload.get("cwd") or os.curdir, arguments.get("dir_path") or os.curdir]
    if not all(isinstance(folder, str) and "\0" not in folder for folder in folders):
        raise UsageError("`cwd` or `tool_input.dir_path` is not a path")
    if is_powershell(arguments["command"]):
        return None
    is_zsh = payload["tool_name"] == BASH_TOOL and _users_shell_is_zsh()
    return ToolCall(arguments["command"], os.path.join(*folders), payload, is_zsh)


def _users_shell_is_zsh() -> bool:
    """The payload does not say. In place of a shell such as fish, Claude Code takes zsh if there is one."""
    name = os.path.basename(os.environ.get("CLAUDE_CODE_SHELL") or os.environ.get("SHELL") or "bash")
    if "bash" in name or "zsh" in name:
        return "zsh" in name
    return any(os.path.isfile(os.path.join(folder, "zsh")) for folder in os.get_exec_path())


def _runs_powershell(payload: dict[str, object]) -> bool:
    """On Windows only Claude Code has a bash. Codex is known by its `turn_id`."""
    return sys.platform == "win32" and (payload["tool_name"] == GEMINI_TOOL or "turn_id" in payload)


def _tell_the_agent(call: ToolCall, message: str, command: str | None = None) -> None:
    """After exit 0, agents show only what is in the JSON. Standard error goes to their logs."""
    agent = agent_of(call.payload)
    specific: dict[str, object] = {agent.context: message} if agent.context else {}
    if command is not None:
        specific[agent.input] = {**call.payload["tool_input"], "command": command}
    answer: dict[str, object] = {"systemMessage": message}
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": agent.event, **specific}
    print(json.dumps(answer))
    print(message, file=sys.stderr)
