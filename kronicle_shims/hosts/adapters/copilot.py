"""GitHub Copilot CLI. Its own hooks get camelCase fields and no event name; Claude's hooks get snake_case."""

from __future__ import annotations

from kronicle_shims.hosts import events
from kronicle_shims.hosts.events import Edited, Event, Replacement, Shown
from kronicle_shims.hosts.patches import add_patch
from kronicle_shims.hosts.payload import Payload

_KINDS = {
    "sessionstart": events.START,
    "sessionend": events.END,
    "pretooluse": events.BEFORE_TOOL,
    "posttooluse": events.AFTER_TOOL,
    "posttoolusefailure": events.AFTER_TOOL,
}
# The first of these fields that a payload has tells its event.
_TELLING_FIELDS = {
    "toolResult": "postToolUse",
    "error": "postToolUseFailure",
    "toolName": "preToolUse",
    "source": "sessionStart",
    "reason": "sessionEnd",
}


def parse(payload: Payload) -> Event | None:
    told = next((name for field, name in _TELLING_FIELDS.items() if field in payload), "")
    name = payload.text("hook_event_name") or told
    if name.lower() not in _KINDS:
        return None
    session = payload.text("sessionId", "session_id")
    event = Event("copilot", _KINDS[name.lower()], name, session, payload.text("cwd"))
    event.reloaded = payload.text("source") in ("startup", "new")
    event.can_inform = name.lower() == "posttooluse"
    tool, given = payload.text("toolName", "tool_name").lower(), payload.child("toolArgs", "tool_input")
    result = payload.child("toolResult", "tool_result")
    output = result.maybe_text("textResultForLlm", "text_result_for_llm")
    event.calls_mcp = tool.startswith("kronicle")
    if tool == "bash":
        event.command, event.output = given.text("command"), output or ""
    elif event.can_inform and result.text("resultType", "result_type") in ("success", ""):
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
        event.shown = [Shown(path, output and _unnumbered(output), first, last if last > 0 else None)]
    elif "file_text" in given or tool == "write":
        event.edited = [Edited(path, content=given.maybe_text("file_text", "content"))]
    elif tool in ("edit", "str_replace_editor"):
        made = Replacement(given.text("old_str", "old_string"), given.text("new_str", "new_string"))
        event.edited = [Edited(path, [made])]


def _unnumbered(output: str) -> str:
    """The output as it is, and again without the "12. " that some versions put before each line."""
    parts = (line.partition(".") for line in output.split("\n"))
    bare = (rest.removeprefix(" ") for number, _, rest in parts if number.strip().isdecimal())
    return "\n".join((output, *bare))
