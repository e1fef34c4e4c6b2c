"""Gemini CLI. Its sub-agents report the session's id, and nothing else."""

from __future__ import annotations

from kronicle_shims.hosts import events
from kronicle_shims.hosts.adapters.claude import inform
from kronicle_shims.hosts.events import Edited, Event, Replacement, Shown
from kronicle_shims.hosts.payload import Payload

__all__ = ["deny", "inform", "parse"]

_KINDS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "BeforeTool": events.BEFORE_TOOL,
    "AfterTool": events.AFTER_TOOL,
}
_DISCOVERED = "\n\n--- Newly Discovered Project Context ---\n"
_PART = "--- FILE CONTENT (truncated) ---\n"
_HEAD, _TAIL = 8000, 32000  # What the model is given of a longer shell output. The hook is given all of it.


def parse(payload: Payload) -> Event | None:
    name = payload.text("hook_event_name")
    if name not in _KINDS:
        return None
    event = Event("gemini", _KINDS[name], name, payload.text("session_id"), payload.text("cwd"))
    tool, given, response = (
        payload.text("tool_name"),
        payload.child("tool_input"),
        payload.child("tool_response"),
    )
    event.reloaded = payload.text("source") == "startup"
    event.can_inform = event.kind == events.AFTER_TOOL
    event.calls_mcp = "mcp_context" in payload
    if tool == "run_shell_command":
        event.cwd = event.path(given.text("dir_path"))
        event.command, output = given.text("command"), response.text("llmContent")
        event.output = output if len(output) <= _HEAD + _TAIL else f"{output[:_HEAD]}\0{output[-_TAIL:]}"
    elif event.kind == events.AFTER_TOOL and not response.child("error").text("message"):
        _add_file_tool(event, tool, given, response)
    return event


def deny(refusal: str) -> dict[str, object]:
    return {"decision": "deny", "reason": refusal}


def _add_file_tool(event: Event, tool: str, given: Payload, response: Payload) -> None:
    path = event.path(given.text("file_path", "absolute_path"))
    content, _, discovered = response.text("llmContent").partition(_DISCOVERED)
    event.loaded = _named(discovered, "--- Context from: ")
    if tool == "read_file" and response.maybe_text("llmContent") is not None:
        event.shown = [_shown(path, given, content)]
    elif tool == "read_many_files":
        event.shown = [shown for part in response.texts("llmContent") for shown in _one_of_many(event, part)]
    elif tool == "write_file":
        event.edited = [Edited(path, content=given.maybe_text("content"))]
    elif tool == "replace":
        diff = response.child("returnDisplay")
        before, after = diff.maybe_text("originalContent"), diff.maybe_text("newContent")
        made = Replacement(given.text("old_string"), given.text("new_string"), given.flag("allow_multiple"))
        # The tool also matches loosely, so its own account of the edit comes first.
        event.edited = [
            Edited(path, [Replacement(before, after) if before and after else made], before=before)
        ]


def _shown(path: str, given: Payload, content: str) -> Shown:
    notice, is_part, text = content.partition(_PART)
    if not is_part:
        ranged = any(key in given for key in ("start_line", "end_line", "offset", "limit"))
        return Shown(
            path, content, given.number("start_line") or 1, given.number("end_line"), is_the_file=not ranged
        )
    number = notice.partition("Showing lines ")[2].partition("-")[0]
    first = int(number) if number.isdecimal() else given.number("start_line") or 1
    return Shown(path, text, first, first + text.count("\n"))


def _one_of_many(event: Event, part: str) -> list[Shown]:
    header, _, text = part.partition("\n\n")
    return [Shown(event.path(name), text) for name in _named(header, "--- ")]


def _named(text: str, prefix: str) -> list[str]:
    lines = text.split("\n")
    return [line[len(prefix) : -4] for line in lines if line.startswith(prefix) and line.endswith(" ---")]
