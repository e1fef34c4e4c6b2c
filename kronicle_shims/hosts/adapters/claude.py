"""Claude Code."""

from __future__ import annotations

from kronicle_shims.hosts import events
from kronicle_shims.hosts.events import Edited, Event, Replacement, Shown
from kronicle_shims.hosts.payload import Payload

_KINDS = {
    "SessionStart": events.START,
    "SubagentStart": events.START,
    "SessionEnd": events.END,
    "SubagentStop": events.END,
    "InstructionsLoaded": events.LOADED,
    "PreToolUse": events.BEFORE_TOOL,
    "PostToolUse": events.AFTER_TOOL,
    "PostToolUseFailure": events.AFTER_TOOL,
}
_PREVIEW = (
    1000  # Output that was saved to a file is shown up to the last line break in its first 2,000 characters.
)
_DEFAULT_LINES = 2000


def parse(payload: Payload) -> Event | None:
    name = payload.text("hook_event_name")
    if name not in _KINDS or (name.startswith("Subagent") and not payload.text("agent_id")):
        return None
    event = Event("claude", _KINDS[name], name, payload.text("session_id"), payload.text("cwd"))
    if event.session and (agent := payload.text("agent_id")):
        event.set_sub_agent(f"{event.session}/{agent}")
    if event.kind == events.START:
        event.reloaded = payload.text("source") in ("startup", "clear", "compact")
        event.compacted = payload.text("source") == "compact"
    elif event.kind == events.LOADED:
        event.loaded = [event.path(payload.text("file_path"))]
        # The files of the launch are announced again on resume.
        lazy = payload.text("load_reason") in ("nested_traversal", "path_glob_match", "compact")
        event.reloaded = lazy or "trigger_file_path" in payload
    elif event.kind != events.END:
        _add_tool(event, payload)
    return event


def deny(refusal: str) -> dict[str, object]:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": refusal}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def inform(event: Event, text: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _add_tool(event: Event, payload: Payload) -> None:
    tool, given, response = (
        payload.text("tool_name"),
        payload.child("tool_input"),
        payload.child("tool_response"),
    )
    event.can_inform = True
    event.calls_mcp = tool.startswith("mcp__")
    if tool == "Bash":
        event.command = given.text("command")
        event.output = response.text("stdout") or payload.text("error", "tool_response")
        if "persistedOutputPath" in response:
            event.output = event.output[:_PREVIEW]
    elif event.name == "PostToolUse":
        path = event.path(given.text("file_path"))
        if tool == "Read":
            event.shown = _shown(path, given, response)
        elif tool == "Write":
            event.edited = [Edited(path, content=given.maybe_text("content"))]
        elif tool in ("Edit", "MultiEdit"):
            made = [replacement(edit) for edit in given.children("edits") or [given]]
            event.edited = [Edited(path, made, before=response.maybe_text("originalFile"))]


def replacement(edit: Payload) -> Replacement:
    return Replacement(edit.text("old_string"), edit.text("new_string"), edit.flag("replace_all"))


def _shown(path: str, given: Payload, response: Payload) -> list[Shown]:
    if response.text("type") not in ("text", ""):  # An image, or "file_unchanged".
        return []
    file = response.child("file")
    text = file.maybe_text("content")
    first = file.number("startLine") or given.number("offset") or 1
    count = file.number("numLines") or given.number("limit") or (_DEFAULT_LINES if text is None else None)
    whole = first == 1 and count is not None and count == file.number("totalLines")
    return [Shown(path, text, first, events.last_line(first, count), is_the_file=whole)]
