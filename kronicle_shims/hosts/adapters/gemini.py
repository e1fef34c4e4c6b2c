"""Gemini CLI. Its sub-agents report the session's id, and nothing else."""

from __future__ import annotations

from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import events
from kronicle_shims.hosts.adapters import claude
from kronicle_shims.hosts.events import Edited, Event, Replacement, Shown

_KINDS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "BeforeTool": events.BEFORE_TOOL,
    "AfterTool": events.AFTER_TOOL,
}
_DISCOVERED = "\n\n--- Newly Discovered Project Context ---\n"
_PART = "--- FILE CONTENT (truncated) ---\n"
_DEFAULT_LINES = 2000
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
    event.can_inform = event.kind in (events.START, events.AFTER_TOOL)
    event.calls_mcp = "mcp_context" in payload
    output, failed = (
        payload.output("tool_response"),
        response.text("error") or response.child("error").text("message"),
    )
    if tool == "run_shell_command":
        event.cwd = event.path(given.text("dir_path", "directory"))
        event.command, event.output = given.text("command"), (output or "") if failed else output
        if output and len(output) > _HEAD + _TAIL:
            event.output = f"{output[:_HEAD]}\0{output[-_TAIL:]}"
    elif event.kind == events.AFTER_TOOL and not failed:
        _add_file_tool(event, tool, given, response, output)
    return event


def deny(refusal: str) -> dict[str, object]:
    return {"decision": "deny", "reason": refusal}


def inform(event: Event, text: str) -> dict[str, object]:
    """Gemini turns `<` into `&lt;` here, which the model would take for the document's own text."""
    shown = text.replace("<", "\uff1c").replace(">", "\uff1e")
    if shown != text:
        shown += "kronicle: \uff1c and \uff1e above stand for the ASCII angle brackets.\n"
    return claude.inform(event, shown)


def _add_file_tool(event: Event, tool: str, given: Payload, response: Payload, output: str | None) -> None:
    path = event.path(given.text("file_path", "absolute_path"))
    content, _, discovered = (output or "").partition(_DISCOVERED)
    event.loaded = _named(discovered, "--- Context from: ")
    if tool == "read_file":
        event.shown = [_shown(path, given, None if output is None else content)]
    elif tool == "read_many_files":
        event.shown = [Shown(event.path(name), output) for name in _named(content, "--- ")]
        if not event.shown:
            asked = given.texts("paths") + given.texts("include")
            event.patterns, event.output = list(map(event.path, asked)), output
            event.excluded = list(map(event.path, given.texts("exclude")))
    elif tool == "write_file":
        event.edited = [Edited(path, content=given.maybe_text("content"))]
    elif tool == "replace":
        diff = response.child("returnDisplay")
        before, after = diff.maybe_text("originalContent"), diff.maybe_text("newContent")
        several = given.flag("allow_multiple") or (given.number("expected_replacements") or 1) > 1
        made = Replacement(given.text("old_string"), given.text("new_string"), several)
        # The tool also matches loosely, so its own account of the edit comes first.
        event.edited = [
            Edited(path, [Replacement(before, after) if before and after else made], before=before)
        ]


def _shown(path: str, given: Payload, content: str | None) -> Shown:
    """Older versions take an `offset`, which counts from 0, and a `limit`."""
    first = given.number("start_line") or (given.number("offset") or 0) + 1
    last = given.number("end_line") or events.last_line(first, given.number("limit"))
    if content is None:
        return Shown(path, None, first, last or events.last_line(first, _DEFAULT_LINES))
    notice, is_part, text = content.partition(_PART)
    if not is_part:
        is_all = first == 1 and last is None and "truncated" not in content.lstrip().partition("\n")[0]
        return Shown(path, content, first, last, is_the_file=is_all)
    number = notice.partition("Showing lines ")[2].partition("-")[0]
    first = int(number) if number.isdecimal() else first
    return Shown(path, text, first, first + text.count("\n"))


def _named(text: str, prefix: str) -> list[str]:
    lines = text.split("\n")
    return [line[len(prefix) : -4] for line in lines if line.startswith(prefix) and line.endswith(" ---")]
