"""What Codex tells a hook. It is answered as Claude Code is."""

from kronicle_shims.front.payload import AFTER_TOOL, Envelope
from kronicle_shims.hosts.activity import Activity
from kronicle_shims.hosts.claude import payloads
from kronicle_shims.hosts.patches import patched

deny, inform = payloads.deny, payloads.inform


def activity(event: Envelope) -> Activity:
    if event.kind != AFTER_TOOL:
        return Activity(reloaded=event.payload.text("source") == "startup" or event.name == "SubagentStart")
    return patched(event)._replace(output=event.payload.output("tool_response"))
