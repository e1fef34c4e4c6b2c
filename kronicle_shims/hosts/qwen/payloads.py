"""What Qwen Code tells a hook. It has Claude Code's events, and tools that come from Gemini CLI."""

import re

from kronicle_shims.front.payload import AFTER_TOOL, START, Envelope
from kronicle_shims.hosts.activity import Activity, Edited, LinesShown
from kronicle_shims.hosts.claude import payloads as claude
from kronicle_shims.hosts.gemini import payloads as gemini

deny, inform = claude.deny, gemini.inform

_PART = re.compile(r"Showing lines (\d+)-(\d+) of .*\n\n---\n\n")


def activity(event: Envelope) -> Activity:
    if event.name == "UserPromptExpansion":
        return Activity(skills=[event.payload.text("command_name")])
    if event.kind != AFTER_TOOL:
        agent_type = event.payload.text("agent_type") if event.kind == START else ""
        return Activity(event.payload.text("source") == "startup", agent_type=agent_type)
    output = event.payload.output("tool_response", "error")
    if event.is_shell:
        output = output and gemini.shell_output(output)
    if event.name != "PostToolUse":
        return Activity(output=output or "")
    if event.tool == "read_file":
        return Activity(shown=[_shown(event, output)])
    if event.tool == "write_file":
        return Activity(edited=[Edited(event.file, content=event.given.maybe_text("content"))])
    if event.tool == "edit":
        before = event.payload.child("tool_response").child("returnDisplay").maybe_text("originalContent")
        return Activity(edited=[Edited(event.file, [claude.replacement(event.given)], before=before)])
    if event.tool == "grep_search" and output:  # Where it has no ripgrep.
        output = re.sub(r"(?m)^L(\d+): ", r"\1:", re.sub(r"(?m)^File: (.*)", r"\1:", output))
    if event.tool == "skill":
        return Activity(skills=[event.given.text("skill")])
    return Activity(output=output)


def _shown(event: Envelope, output: str | None) -> LinesShown:
    if event.payload.child("tool_response").text("returnDisplay").startswith("Unchanged: "):
        return LinesShown(event.file, None, is_repeat=True)
    if output and (part := _PART.match(output)):
        return LinesShown(event.file, output[part.end() :], int(part[1]), int(part[2]))
    return LinesShown(event.file, output)
