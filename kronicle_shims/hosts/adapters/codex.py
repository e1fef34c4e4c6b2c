"""Codex. It has no read tool, and a sub-agent's shell has an id of its own."""

from __future__ import annotations

from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import events
from kronicle_shims.hosts.adapters.claude import deny, inform
from kronicle_shims.hosts.events import Event
from kronicle_shims.hosts.patches import add_patch

__all__ = ["deny", "inform", "parse"]

_KINDS = {
    "SessionStart": events.START,
    "SubagentStart": events.START,
    "SessionEnd": events.END,
    "SubagentStop": events.END,
    "PreToolUse": events.BEFORE_TOOL,
    "PostToolUse": events.AFTER_TOOL,
}


def parse(payload: Payload) -> Event | None:
    name = payload.text("hook_event_name")
    if name not in _KINDS or (name.startswith("Subagent") and not payload.text("agent_id")):
        return None
    event = Event("codex", _KINDS[name], name, payload.text("session_id"), payload.text("cwd"))
    if agent := payload.text("agent_id"):
        event.set_sub_agent(agent)
    event.reloaded = payload.text("source") == "startup" or name == "SubagentStart"
    event.can_inform = event.kind != events.END
    tool, given = payload.text("tool_name"), payload.child("tool_input")
    event.calls_mcp = tool.startswith("mcp__")
    if tool == "Bash":
        event.cwd = event.path(given.text("workdir"))
        event.command, event.output = given.text("command"), payload.output("tool_response")
    # A patch that the shell tool applied counts too. Whether it was applied, the disk tells.
    if event.kind == events.AFTER_TOOL and (tool == "apply_patch" or "apply_patch" in event.command):
        add_patch(event, given.text("command"))
    return event
