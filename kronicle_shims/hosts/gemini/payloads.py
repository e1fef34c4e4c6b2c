"""What Gemini CLI tells a hook, and how it is answered."""

import re

from kronicle_shims.front.payload import AFTER_TOOL, Envelope, Payload
from kronicle_shims.hosts.activity import Activity, Edited, LinesShown, Replacement, last_line
from kronicle_shims.hosts.claude import payloads

_DISCOVERED = "\n\n--- Newly Discovered Project Context ---\n"
_PART = "--- FILE CONTENT (truncated) ---\n"
_DEFAULT_LINES = 2000
_HEAD, _TAIL = 8000, 32000  # What the model is given of a longer shell output. The hook is given all of it.


def activity(event: Envelope) -> Activity:
    if event.kind != AFTER_TOOL:
        return Activity(event.payload.text("source") == "startup", expanded=event.payload.text("prompt"))
    output, response = event.payload.output("tool_response"), event.payload.child("tool_response")
    failed = response.text("error") or response.child("error").text("message")
    if event.is_shell:
        output = output and shell_output(_as_cut(output))
        return Activity(output=(output or "") if failed else output)
    if failed:
        return Activity()
    content, _, discovered = (output or "").partition(_DISCOVERED)
    return _of_file_tool(event, content, output)._replace(loaded=_named(discovered, "--- Context from: "))


def shell_output(result: str) -> str:
    """Without the label before its first line."""
    return re.split(r"(?m)^(?:Output|Stdout): ", result, maxsplit=1)[-1]


def deny(refusal: str) -> dict[str, object]:
    return {"decision": "deny", "reason": refusal}


def inform(event_name: str, text: str) -> dict[str, object]:
    """Gemini turns `<` into `&lt;` here, which the model would take for the document's own text."""
    shown = text.replace("<", "\uff1c").replace(">", "\uff1e")
    if shown != text:
        shown += "kronicle: \uff1c and \uff1e above stand for the ASCII angle brackets.\n"
    return payloads.inform(event_name, shown)


def _of_file_tool(event: Envelope, content: str, output: str | None) -> Activity:
    path, given = event.file, event.given
    if event.tool == "read_file":
        return Activity(shown=[_shown(path, given, None if output is None else content)])
    if event.tool == "read_many_files":
        if names := _named(content, "--- "):
            return Activity(shown=[LinesShown(event.path(name), output) for name in names])
        asked = list(map(event.path, given.texts("paths") + given.texts("include")))
        return Activity(output=output, patterns=asked, excluded=list(map(event.path, given.texts("exclude"))))
    if event.tool == "write_file":
        return Activity(edited=[Edited(path, content=given.maybe_text("content"))])
    if event.tool == "replace":
        diff = event.payload.child("tool_response").child("returnDisplay")
        before, after = diff.maybe_text("originalContent"), diff.maybe_text("newContent")
        several = given.flag("allow_multiple") or (given.number("expected_replacements") or 1) > 1
        asked_for = Replacement(given.text("old_string"), given.text("new_string"), several)
        # The tool also matches loosely, so its own account of the edit comes first.
        made = Replacement(before, after) if before and after else asked_for
        return Activity(edited=[Edited(path, [made], before=before)])
    if event.tool == "activate_skill":
        return Activity(skills=[given.text("name")])
    if event.tool == "invoke_agent":  # Its calls cannot be told from its parent's.
        return Activity(agent_type=given.text("agent_name"))
    return Activity(output=_as_cut(content))


def _as_cut(output: str) -> str:
    return f"{output[:_HEAD]} [truncated] {output[-_TAIL:]}" if len(output) > _HEAD + _TAIL else output


def _shown(path: str, given: Payload, content: str | None) -> LinesShown:
    """Older versions take an `offset`, which counts from 0, and a `limit`."""
    first = given.number("start_line") or (given.number("offset") or 0) + 1
    last = given.number("end_line") or last_line(first, given.number("limit"))
    if content is None:
        return LinesShown(path, None, first, last or last_line(first, _DEFAULT_LINES))
    notice, is_part, text = content.partition(_PART)
    if not is_part:
        is_all = first == 1 and last is None and "truncated" not in content.lstrip().partition("\n")[0]
        return LinesShown(path, content, first, last, is_the_file=is_all)
    number = notice.partition("Showing lines ")[2].partition("-")[0]
    first = int(number) if number.isdecimal() else first
    return LinesShown(path, text, first, first + text.count("\n"))


def _named(text: str, prefix: str) -> list[str]:
    lines = text.split("\n")
    return [line[len(prefix) : -4] for line in lines if line.startswith(prefix) and line.endswith(" ---")]
