import json

import pytest
from support.agents import AGENTS, COMMANDS, payload, repaired

MISLEADING, REPAIRED = "pytest | tail -5", "(set -o pipefail; pytest | tail -5)"


def test_what_is_passed_blocked_and_rewritten(hook):
    """A cell of the level table that moves shows here."""

    def verdict(command):
        outcome = hook(payload(command))
        if outcome.status != 2:
            return "pass" if outcome == (0, "", "") else outcome.err
        if not repaired(outcome):
            return "help"
        return "repair" if hook(payload(command), "--rewrite").status else "rewrite"

    assert {command: now for command, before in COMMANDS.items() if (now := verdict(command)) != before} == {}


def test_claude_code_gets_its_whole_input_back_and_no_decision(hook):
    call = payload(MISLEADING)
    outcome = hook(call, "--rewrite")
    answer = json.loads(outcome.out)
    notice = answer["systemMessage"]
    assert (outcome.status, notice.splitlines()[-1]) == (0, REPAIRED)
    specific = {"additionalContext": notice, "updatedInput": {**call["tool_input"], "command": REPAIRED}}
    assert answer == {"systemMessage": notice, "hookSpecificOutput": {"hookEventName": "PreToolUse", **specific}}


def test_so_does_gemini_cli(hook):
    call = payload(MISLEADING, "Gemini CLI")
    answer = json.loads(hook(call, "--rewrite").out)
    assert REPAIRED in answer.pop("systemMessage")
    specific = {"hookEventName": "BeforeTool", "tool_input": {**call["tool_input"], "command": REPAIRED}}
    assert answer == {"hookSpecificOutput": specific}


@pytest.mark.parametrize(
    "call", [payload(MISLEADING, "Codex"), payload(MISLEADING, hook_event_name="PermissionRequest")]
)
def test_any_other_agent_is_blocked(hook, call):
    outcome = hook(call, "--rewrite")
    assert (outcome.status, outcome.out, repaired(outcome)) == (2, "", REPAIRED)


@pytest.mark.parametrize(
    "command",
    [
        f"{MISLEADING}; ls -la | wc -l",
        f"{MISLEADING}\nif true; then",
        f"git stash && {MISLEADING} && git stash pop",
        f"{MISLEADING}; [ $? = 0 ] || rm -rf build",
        f"({MISLEADING}; echo done) || git checkout .",
        f"{MISLEADING} || exit 1",
        f"set -e; {MISLEADING}",
        f"{MISLEADING}; git push",
        "terraform apply -auto-approve | head",
        "gh pr list | grep parser",
    ],
)
def test_a_repair_that_is_partial_or_needs_a_look_is_not_applied(hook, command):
    outcome = hook(payload(command), "--rewrite")
    assert (outcome.status, outcome.out) == (2, "")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_warned_rule_changes_nothing(hook, agent):
    outcome = hook(payload(MISLEADING, agent), "--rewrite", "--warn", "piped-status")
    assert outcome.status == 0
    assert json.loads(outcome.out).get("hookSpecificOutput", {}).keys() <= {"hookEventName", "additionalContext"}


def test_with_advise_it_rewrites_where_it_can_and_never_blocks(hook):
    assert "updatedInput" in hook(payload(MISLEADING), "--rewrite", "--advise").out
    outcome = hook(payload(MISLEADING, "Codex"), "--rewrite", "--advise")
    assert (outcome.status, "updatedInput" in outcome.out) == (0, False)


@pytest.mark.parametrize(
    "before", ["cat >a <<EOF\r\né 😀\t\r\nEOF\r\n", "export URL=postgres://u:hunter2@db/x; ", f"echo {'x' * 60_000}\n"]
)
def test_the_rest_of_the_command_is_kept_exactly(hook, before):
    answer = json.loads(hook(payload(before + MISLEADING), "--rewrite").out)
    assert answer["hookSpecificOutput"]["updatedInput"]["command"] == before + REPAIRED
    assert "hunter2" not in answer["systemMessage"]
    assert len(answer["systemMessage"]) < 1000


def test_a_mistyped_flag_gets_a_suggestion_and_blocks_nothing(hook):
    outcome = hook(payload(MISLEADING), "--rewrit")
    assert outcome.status == 1
    assert "did you mean `--rewrite`" in outcome.err
