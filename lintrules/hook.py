"""`honestlint hook`: checks the shell command that a coding agent is about to run.

It never answers "allow", which would skip the user's own permission prompt.
"""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from lintrules.cli.console import tell
from lintrules.engine.config import Overrides
from lintrules.engine.errors import UsageError
from lintrules.engine.report import Report
from lintrules.findings import Finding
from lintrules.hosts.windows import is_powershell
from lintrules.knowledge.passwords import masked
from lintrules.reporters.terminal import printable
from lintrules.rules.catalogue import BAD_IGNORE
from lintrules.tuples import NamedTuple

GO_ON, NOT_CHECKED, BLOCK = 0, 1, 2
BASH_TOOL, GEMINI_TOOL = "Bash", "run_shell_command"
"""The first is Claude Code's and Codex's name, whatever shell they start."""
QUOTED_CHARACTERS = 200
REPAIRED_CHARACTERS = 4000
"""A longer command is not sent back whole into the agent's context."""
EPILOG = """exit status:
  0  nothing to say, or with --advise, a warning
  1  the command was not checked, and goes ahead
  2  the command is blocked"""


class ToolCall(NamedTuple):
    command: str
    folder: str
    event: object
    is_zsh: bool


def main(argv: list[str]) -> int:
    try:
        return _answer(argv)
    except UsageError as error:
        tell(f"command not checked: {error}")
    except Exception as error:
        from lintrules.engine.check import reason_for

        tell(f"command not checked: {reason_for(error)}")
    return NOT_CHECKED


def _options(argv: list[str]) -> tuple[Overrides, bool]:
    """What the flags override, and whether to advise only."""
    from lintrules.cli.arguments import Parser, declare_rules, overrides_of

    parser = Parser("honestlint hook", "Checks a coding agent's command, given as pre-tool JSON.", epilog=EPILOG)
    parser.add_argument("--advise", action="store_true", help="warn, and do not block")
    declare_rules(parser)
    options = parser.parse_args(argv)
    return overrides_of(options), options.advise


def _answer(argv: list[str]) -> int:
    overrides, advises = _options(argv) if argv else (Overrides(), False)  # argparse would slow every start.
    call = _read_call()
    if call is None:
        return GO_ON
    from lintrules.engine.command import lint_command  # Another tool's call does not pay for this.

    lint = partial(lint_command, folder=call.folder, overrides=overrides, is_zsh=call.is_zsh)
    report = lint(call.command)
    if not report.findings:
        if report.exit_code:
            raise UsageError("; ".join(f"line {entry.line}: {entry.reason}" for entry in report.unchecked))
        return GO_ON
    account = _account(call.command, report, lint)
    if advises or not report.errors:
        _advise(call, f"honestlint: this command's result could mislead.\n\n{account}")
        return GO_ON
    print(f"honestlint blocked this command, because its result could mislead.\n\n{account}", file=sys.stderr)
    if rules := [rule for rule in _rules(report.errors) if rule != BAD_IGNORE]:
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
    return ToolCall(arguments["command"], os.path.join(*folders), payload.get("hook_event_name"), is_zsh)


def _users_shell_is_zsh() -> bool:
    """The payload does not say. In place of a shell such as fish, Claude Code takes zsh if there is one."""
    name = os.path.basename(os.environ.get("CLAUDE_CODE_SHELL") or os.environ.get("SHELL") or "bash")
    if "bash" in name or "zsh" in name:
        return "zsh" in name
    return any(os.path.isfile(os.path.join(folder, "zsh")) for folder in os.get_exec_path())


def _runs_powershell(payload: dict[str, object]) -> bool:
    """On Windows only Claude Code has a bash. Codex is known by its `turn_id`."""
    return sys.platform == "win32" and (payload["tool_name"] == GEMINI_TOOL or "turn_id" in payload)


def _account(command: str, report: Report, lint: Callable[[str], Report]) -> str:
    paragraphs = [_paragraph(command, finding) for finding in report.findings]
    paragraphs += [f"line {entry.line} was not checked: {printable(entry.reason)}" for entry in report.unchecked]
    repaired, left = _repair(command, report, lint)
    # It is printed as it is, to be copied, so it may hold nothing that would need an escape or a mask.
    plain = repaired.replace("\n", "").replace("\t", "")
    can_be_shown = len(repaired) <= REPAIRED_CHARACTERS and printable(plain) == plain and masked(repaired) == repaired
    if can_be_shown and _rules(left) < _rules(report.findings):
        remark = f"Repaired, except for {', '.join(_rules(left))}" if left else "Run this instead"
        paragraphs.append(f"{remark}:\n{repaired.rstrip()}")
    return "\n\n".join(paragraphs)


def _paragraph(command: str, finding: Finding) -> str:
    from lintrules.engine.edits import SavedText
    from lintrules.reporters.services import explanation

    start, end = SavedText(command).offsets(finding.location)
    whole = masked(command[start:end])
    code = whole.partition("\n")[0][:QUOTED_CHARACTERS]
    message, *rest = explanation(finding)
    quoted = f"line {finding.location.line}: {printable(code)}{'...' * (code != whole)}"
    return "\n  ".join([f"{finding.rule}: {message}", quoted, *rest])


def _repair(command: str, report: Report, lint: Callable[[str], Report]) -> tuple[str, Sequence[Finding]]:
    """The command with every fix made, unsafe ones too, and what a second check still finds in it."""
    from lintrules.engine.edits import Patch, SavedText
    from lintrules.engine.fixing import fixable

    patch = Patch(SavedText(command))
    if not [each for each in fixable(report.findings, unsafe=True) if each.fix and patch.add(each.fix.edits)]:
        return command, report.findings
    outcome = lint(patch.applied())
    is_broken = len(outcome.unchecked) > len(report.unchecked)
    return (command, report.findings) if is_broken else (patch.applied(), outcome.findings)


def _rules(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.rule for finding in findings)


def _advise(call: ToolCall, warning: str) -> None:
    """After exit 0, agents show only what is in the JSON. Standard error goes to their logs."""
    answer: dict[str, object] = {"systemMessage": warning}
    if call.event != "BeforeTool":  # Gemini CLI's event has no way to tell the model.
        answer["hookSpecificOutput"] = {"hookEventName": "PreToolUse", "additionalContext": warning}
    print(json.dumps(answer))
    print(warning, file=sys.stderr)
