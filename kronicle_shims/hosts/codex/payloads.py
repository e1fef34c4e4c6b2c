"""What Codex tells a hook. It is answered as Claude Code is."""

from kronicle_shims.front.payload import AFTER_TOOL, LOADED, START, Envelope
from kronicle_shims.hosts.activity import Activity, typed
from kronicle_shims.hosts.claude import payloads
from kronicle_shims.hosts.patches import patched

deny, inform = payloads.deny, payloads.inform


def activity(event: Envelope) -> Activity:
    payload = event.payload
    if event.kind == LOADED:
        return Activity(skills=typed(payload.text("prompt"), "$"))
    if event.kind != AFTER_TOOL:
        reloaded = payload.text("source") == "startup" or event.name == "SubagentStart"
        return Activity(reloaded, agent_type=payload.text("agent_type") if event.kind == START else "")
    # Of an MCP result that has both, the model gets the structure and not the text.
    structured = "\n".join(payload.child("tool_response").strings("structuredContent"))
    return patched(event)._replace(output=structured or event.output())
