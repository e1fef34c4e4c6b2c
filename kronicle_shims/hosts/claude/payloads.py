"""What Claude Code tells a hook, and how it is answered."""

from kronicle_shims.front.payload import LOADED, START, Envelope, Payload
from kronicle_shims.hosts.activity import Activity, Edited, LinesShown, Replacement, last_line

# Output that was saved to a file is shown up to the last line break in its first 2,000 characters.
_PREVIEW = 1000
_DEFAULT_LINES = 2000


def activity(event: Envelope) -> Activity:
    payload = event.payload
    if event.kind == START:
        source = payload.text("source")
        reloaded = source in ("startup", "clear", "compact") and not event.parent
        return Activity(reloaded, compacted=source == "compact", agent_type=payload.text("agent_type"))
    if event.name == "UserPromptExpansion":
        is_file = payload.text("expansion_type") in ("slash_command", "")
        return Activity(skills=[payload.text("command_name")] if is_file else [])
    if event.kind == LOADED:
        # The files of the launch are announced again on resume.
        lazy = payload.text("load_reason") in ("nested_traversal", "path_glob_match", "compact")
        return Activity(
            lazy or "trigger_file_path" in payload, loaded=[event.path(payload.text("file_path"))]
        )
    if event.is_shell:
        return Activity(output=_output(event))
    return _of_file_tool(event) if event.name == "PostToolUse" else Activity()


def deny(refusal: str) -> dict[str, object]:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": refusal}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def inform(event_name: str, text: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}


def replacement(edit: Payload) -> Replacement:
    return Replacement(edit.text("old_string"), edit.text("new_string"), edit.flag("replace_all"))


def _output(event: Envelope) -> str | None:
    output, response = event.payload.output("tool_response", "error"), event.payload.child("tool_response")
    if output and (errors := response.text("stderr")):
        output += f"\n{errors}"
    if "persistedOutputPath" in response:
        return (output or "")[:_PREVIEW]
    if event.name == "PostToolUseFailure" or event.given.flag("run_in_background"):
        return output or ""
    return output


def _of_file_tool(event: Envelope) -> Activity:
    path, given, response = event.file, event.given, event.payload.child("tool_response")
    if event.tool == "Read":
        return Activity(shown=_shown(path, given, response, event.payload.output("tool_response")))
    if event.tool == "Write":
        return Activity(edited=[Edited(path, content=given.maybe_text("content"))])
    if event.tool in ("Edit", "MultiEdit"):
        made = [replacement(edit) for edit in given.children("edits") or [given]]
        return Activity(edited=[Edited(path, made, before=response.maybe_text("originalFile"))])
    if event.tool == "Skill":
        return Activity(skills=[response.text("commandName") or given.text("skill", "command").lstrip("/")])
    return Activity(output=event.output())


def _shown(path: str, given: Payload, response: Payload, text: str | None) -> list[LinesShown]:
    is_repeat = response.text("type") == "file_unchanged"
    if not is_repeat and response.text("type") not in ("text", ""):  # An image, say.
        return []
    file = response.child("file")
    first = file.number("startLine") or given.number("offset") or 1
    count = file.number("numLines") or given.number("limit")
    last = last_line(first, count or (_DEFAULT_LINES if text is None else None))
    if text is None or "content" not in file:
        return [LinesShown(path, text, first, last, is_repeat=is_repeat)]
    if "totalLines" in file:
        is_all = (count or text.count("\n") + 1) == file.number("totalLines")
    else:
        is_all = count is None and text.count("\n") + 1 < _DEFAULT_LINES
    return [LinesShown(path, text, first, last, is_the_file=first == 1 and is_all)]
