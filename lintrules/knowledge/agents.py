"""Typed access to `data/agents.toml`, which explains the fields."""

from collections.abc import Mapping

from lintrules.knowledge.tables import table
from lintrules.tuples import NamedTuple


class Agent(NamedTuple):
    event: str = "PreToolUse"
    context: str = "additionalContext"
    input: str = ""


def agent_of(payload: Mapping[str, object]) -> Agent:
    """One that has no row is never given another input."""
    for row in table("agents")["agent"]:
        is_its_call = (row["tool"], row["event"]) == (payload.get("tool_name"), payload.get("hook_event_name"))
        if is_its_call and row.get("known_by", "tool_name") in payload:
            return Agent(row["event"], row.get("context", ""), row.get("input", ""))
    return Agent()
