"""What Cursor tells a hook, and how it is answered.

It reports a shell command twice: in its own event, and as a tool, which is all that Claude's hooks get.
"""

from kronicle_shims.front.payload import AFTER_TOOL, Envelope, Payload
from kronicle_shims.hosts.activity import Activity, Edited, LinesShown, last_line, typed
from kronicle_shims.hosts.claude.payloads import replacement


def activity(event: Envelope) -> Activity:
    rules = (item for item in event.payload.children("attachments") if item.text("type") == "rule")
    loaded = [event.path(rule.text("file_path", "filePath")) for rule in rules]
    skills = typed(event.payload.text("prompt"), "/")
    return (_of_tool(event) if event.kind == AFTER_TOOL else Activity(skills=skills))._replace(loaded=loaded)


def deny(refusal: str) -> dict[str, object]:
    return {"permission": "deny", "agent_message": refusal, "user_message": refusal}


def inform(event_name: str, text: str) -> dict[str, object]:
    return {"additional_context": text}


def _of_tool(event: Envelope) -> Activity:
    payload, given = event.payload, event.given
    if event.name == "afterShellExecution":
        return Activity(output=payload.output("output"))
    if event.name == "beforeReadFile":  # The only event that has the file's text.
        return Activity(shown=[LinesShown(event.file, payload.text("content") or None, is_the_file=True)])
    if event.name == "afterFileEdit":
        return Activity(edited=[Edited(event.file, list(map(replacement, payload.children("edits"))))])
    output = _tool_output(payload)
    if event.tool == "Read":
        first = given.number("offset") or 1
        last = last_line(first, given.number("limit"))
        return Activity(shown=[LinesShown(event.file, output, first, last)])
    return Activity(output=output)


def _tool_output(payload: Payload) -> str | None:
    """It is a string of JSON or, failing that, the text itself."""
    result = payload.child("tool_output")
    return (
        payload.output("tool_output") if result.has_only() else result.output("stdout", "output", "content")
    )
