"""What Copilot CLI tells a hook, and how it is answered.

Its own hooks get camelCase fields and no event name; Claude's hooks get snake_case. In a sub-agent's tool calls
the session's id is its own. At its start and stop, it is some other.
"""

from kronicle_shims.front.payload import AFTER_TOOL, LOADED, START, Envelope
from kronicle_shims.hosts.activity import (
    Activity,
    Edited,
    LinesShown,
    Replacement,
    last_line,
    typed,
    unnumbered,
)
from kronicle_shims.hosts.patches import patched


def activity(event: Envelope) -> Activity:
    payload = event.payload
    if event.kind != AFTER_TOOL:
        skills = typed(payload.text("prompt"), "/") if event.kind == LOADED else []
        agent_type = payload.text("agentType", "agentName") if event.kind == START else ""
        return Activity(payload.text("source") in ("startup", "new"), skills=skills, agent_type=agent_type)
    output = payload.output("toolResult", "tool_result", "tool_response")
    result = payload.child("toolResult", "tool_result").text("resultType", "result_type")
    succeeded = event.name.lower() == "posttooluse" and result in ("success", "")
    if event.is_shell:
        return Activity(output=output if succeeded else output or "")
    return _of_file_tool(event, output) if succeeded else Activity()


def deny(refusal: str) -> dict[str, object]:
    return {"permissionDecision": "deny", "permissionDecisionReason": refusal}


def inform(event_name: str, text: str) -> dict[str, object]:
    return {"additionalContext": text}


def _of_file_tool(event: Envelope, output: str | None) -> Activity:
    path, given = event.file, event.given
    if event.tool in ("view", "read"):
        first, last = (*(bound for bound in given.items("view_range") if type(bound) is int), 0, 0)[:2]
        first = first or given.number("offset") or 1
        end = last if last > 0 else last_line(first, given.number("limit"))
        return Activity(shown=[LinesShown(path, output and unnumbered(output), first, end)])
    if "file_text" in given or event.tool == "write":
        return Activity(edited=[Edited(path, content=given.maybe_text("file_text", "content"))])
    if event.tool in ("edit", "str_replace_editor"):
        made = Replacement(given.text("old_str", "old_string"), given.text("new_str", "new_string"))
        return Activity(edited=[Edited(path, [made])])
    if event.tool == "skill":
        return Activity(skills=[given.text("skill")])
    return patched(event)._replace(output=output)
