"""Cursor. It reports a shell command twice: in its own event, and as a tool, which is all that Claude's hooks get."""

from __future__ import annotations

from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import events
from kronicle_shims.hosts.adapters.claude import replacement
from kronicle_shims.hosts.events import Edited, Event, Shown

_KINDS = {
    "sessionStart": events.START,
    "sessionEnd": events.END,
    "beforeShellExecution": events.BEFORE_TOOL,
    "preToolUse": events.BEFORE_TOOL,
    "afterShellExecution": events.AFTER_TOOL,
    "beforeReadFile": events.AFTER_TOOL,  # The only event that has the file's text.
    "afterFileEdit": events.AFTER_TOOL,
    "postToolUse": events.AFTER_TOOL,
    "beforeSubmitPrompt": events.LOADED,
}


def parse(payload: Payload) -> Event | None:
    name = payload.text("hook_event_name")
    if name not in _KINDS:
        return None
    given = payload.child("tool_input")
    root = next(iter(payload.texts("workspace_roots")), "")
    cwd = given.text("working_directory", "cwd") or payload.text("cwd")
    event = Event("cursor", _KINDS[name], name, payload.text("conversation_id", "session_id"), cwd or root)
    event.has_cwd, event.other_roots = bool(cwd), list(map(event.path, payload.texts("workspace_roots")[1:]))
    event.can_inform = name in ("sessionStart", "postToolUse")
    rules = (item for item in payload.children("attachments") if item.text("type") == "rule")
    event.loaded = [event.path(rule.text("file_path", "filePath")) for rule in rules]
    if name.endswith("ShellExecution"):
        event.command, event.output = payload.text("command"), payload.output("output")
    elif name == "beforeReadFile":
        text = payload.text("content") or None
        event.shown = [Shown(event.path(payload.text("file_path")), text, is_the_file=True)]
    elif name == "afterFileEdit":
        made = [replacement(edit) for edit in payload.children("edits")]
        event.edited = [Edited(event.path(payload.text("file_path")), made)]
    else:
        _add_tool(event, payload.text("tool_name"), given, _tool_output(payload))
    return event


def deny(refusal: str) -> dict[str, object]:
    return {"permission": "deny", "agent_message": refusal, "user_message": refusal}


def inform(event: Event, text: str) -> dict[str, object]:
    return {"additional_context": text}


def _tool_output(payload: Payload) -> str | None:
    """It is a string of JSON or, failing that, the text itself."""
    result = payload.child("tool_output")
    return (
        payload.output("tool_output") if result.has_only() else result.output("stdout", "output", "content")
    )


def _add_tool(event: Event, tool: str, given: Payload, output: str | None) -> None:
    event.calls_mcp = tool.startswith("MCP")
    path = event.path(given.text("file_path", "path"))
    if tool == "Shell":
        event.command, event.output = given.text("command"), output
    elif event.kind == events.AFTER_TOOL and tool == "Read":
        first = given.number("offset") or 1
        last = events.last_line(first, given.number("limit"))
        event.shown = [Shown(path, output and events.unnumbered(output), first, last)]
