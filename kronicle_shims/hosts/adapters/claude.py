"""Claude Code."""

from __future__ import annotations

from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import events
from kronicle_shims.hosts.events import Edited, Event, Replacement, Shown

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
# Output that was saved to a file is shown up to the last line break in its first 2,000 characters.
_PREVIEW = 1000
_DEFAULT_LINES = 2000


def parse(payload: Payload) -> Event | None:
    name = payload.text("hook_event_name")
    if name not in _KINDS or (name.startswith("Subagent") and not payload.text("agent_id")):
        return None
    event = Event("claude", _KINDS[name], name, payload.text("session_id"), payload.text("cwd"))
    if event.session and (agent := payload.text("agent_id")):
        event.set_sub_agent(f"{event.session}/{agent}")
    event.can_inform = event.kind not in (events.END, events.LOADED)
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
    event.calls_mcp = tool.startswith("mcp__")
    if tool in ("Bash", "PowerShell"):
        event.command, event.in_powershell = given.text("command"), tool == "PowerShell"
        event.output = payload.output("tool_response", "error")
        if event.output and (errors := response.text("stderr")):
            event.output += f"\n{errors}"
        if "persistedOutputPath" in response:
            event.output = (event.output or "")[:_PREVIEW]
        elif event.name == "PostToolUseFailure" or given.flag("run_in_background"):
            event.output = event.output or ""
    elif event.name == "PostToolUse":
        path = event.path(given.text("file_path"))
        if tool == "Read":
            event.shown = _shown(path, given, response, payload.output("tool_response"))
        elif tool == "Write":
            event.edited = [Edited(path, content=given.maybe_text("content"))]
        elif tool in ("Edit", "MultiEdit"):
            made = [replacement(edit) for edit in given.children("edits") or [given]]
            event.edited = [Edited(path, made, before=response.maybe_text("originalFile"))]


def replacement(edit: Payload) -> Replacement:
    return Replacement(edit.text("old_string"), edit.text("new_string"), edit.flag("replace_all"))


def _shown(path: str, given: Payload, response: Payload, text: str | None) -> list[Shown]:
    is_repeat = response.text("type") == "file_unchanged"
    if not is_repeat and response.text("type") not in ("text", ""):  # An image, say.
        return []
    file = response.child("file")
    first = file.number("startLine") or given.number("offset") or 1
    count = file.number("numLines") or given.number("limit")
    last = events.last_line(first, count or (_DEFAULT_LINES if text is None else None))
    if text is None or "content" not in file:
        return [Shown(path, text and events.unnumbered(text), first, last, is_repeat=is_repeat)]
    if "totalLines" in file:
        is_all = (count or text.count("\n") + 1) == file.number("totalLines")
    else:
        is_all = count is None and text.count("\n") + 1 < _DEFAULT_LINES
    return [Shown(path, text, first, last, is_the_file=first == 1 and is_all)]
