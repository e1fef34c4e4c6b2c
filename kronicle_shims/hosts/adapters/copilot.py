"""GitHub Copilot CLI. Its own hooks get camelCase fields and no event name; Claude's hooks get snake_case."""

from __future__ import annotations

from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import events
from kronicle_shims.hosts.events import Edited, Event, Replacement, Shown
from kronicle_shims.hosts.patches import add_patch

_KINDS = {
    "sessionstart": events.START,
    "sessionend": events.END,
    "subagentstart": events.START,
    "subagentstop": events.END,
    "pretooluse": events.BEFORE_TOOL,
    "posttooluse": events.AFTER_TOOL,
    "posttoolusefailure": events.AFTER_TOOL,
}
# The first of these fields that a payload has tells its event.
_TELLING_FIELDS = {
    "toolResult": "postToolUse",
    "error": "postToolUseFailure",
    "toolName": "preToolUse",
    "stopReason": "subagentStop",
    "agentId": "subagentStart",
    "source": "sessionStart",
    "reason": "sessionEnd",
}


def parse(payload: Payload) -> Event | None:
    told = next((name for field, name in _TELLING_FIELDS.items() if field in payload), "")
    is_bare = payload.text("sessionId") and payload.has_only("sessionId", "timestamp", "cwd", "initialPrompt")
    name = payload.text("hook_event_name", "hookEventName") or ("sessionStart" if is_bare else told)
    agent = payload.text("agentId", "agent_id")
    if name.lower() not in _KINDS or (name.lower().startswith("subagent") and not agent):
        return None
    session = payload.text("sessionId", "session_id")
    event = Event("copilot", _KINDS[name.lower()], name, session, payload.text("cwd"))
    # In a sub-agent's tool calls the session's id is its own. At its start and stop, it is some other.
    parent = payload.text("parentAgentId", "parent_agent_id") or session
    if (agent or session) != parent:
        event.session, event.parent = agent or session, parent
    event.reloaded = payload.text("source") in ("startup", "new")
    event.can_inform = name.lower() in ("sessionstart", "posttooluse")
    tool, given = payload.text("toolName", "tool_name").lower(), payload.child("toolArgs", "tool_input")
    result = payload.child("toolResult", "tool_result")
    output = payload.output("toolResult", "tool_result", "tool_response")
    succeeded = name.lower() == "posttooluse" and result.text("resultType", "result_type") in ("success", "")
    event.calls_mcp = tool.startswith("kronicle")
    if tool in ("bash", "powershell"):
        event.in_powershell = tool == "powershell"
        event.command, event.output = given.text("command"), output if succeeded else output or ""
    elif succeeded:
        _add_file_tool(event, tool, given, output)
        if tool == "apply_patch":
            add_patch(event, given.text("input", "patch") or payload.text("toolArgs", "tool_input"))
    return event


def deny(refusal: str) -> dict[str, object]:
    return {"permissionDecision": "deny", "permissionDecisionReason": refusal}


def inform(event: Event, text: str) -> dict[str, object]:
    return {"additionalContext": text}


def _add_file_tool(event: Event, tool: str, given: Payload, output: str | None) -> None:
    path = event.path(given.text("path", "file_path"))
    if tool in ("view", "read"):
        first, last = (*(bound for bound in given.items("view_range") if type(bound) is int), 0, 0)[:2]
        first = first or given.number("offset") or 1
        end = last if last > 0 else events.last_line(first, given.number("limit"))
        event.shown = [Shown(path, output and events.unnumbered(output), first, end)]
    elif "file_text" in given or tool == "write":
        event.edited = [Edited(path, content=given.maybe_text("file_text", "content"))]
    elif tool in ("edit", "str_replace_editor"):
        made = Replacement(given.text("old_str", "old_string"), given.text("new_str", "new_string"))
        event.edited = [Edited(path, [made])]
