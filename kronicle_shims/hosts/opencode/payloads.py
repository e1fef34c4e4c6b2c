"""What our plugin for OpenCode tells a hook, and how it is answered."""

import re

from kronicle_shims.front.payload import AFTER_TOOL, Envelope
from kronicle_shims.hosts.activity import Activity, Edited, LinesShown, Replacement
from kronicle_shims.hosts.patches import patched


def activity(event: Envelope) -> Activity:
    payload = event.payload
    if event.kind == AFTER_TOOL:
        found = _of_tool(event)
    else:
        typed, agent_type = payload.text("typed"), payload.text("agent_type")
        found = Activity(
            deleted=payload.texts("deleted"), skills=[typed] if typed else [], agent_type=agent_type
        )
    return found._replace(reloaded=True, loaded=payload.texts("loaded"))


def deny(refusal: str) -> dict[str, object]:
    return {"refusal": refusal}


def inform(event_name: str, text: str) -> dict[str, object]:
    return {"context": text}


def _of_tool(event: Envelope) -> Activity:
    path, given, output = event.file, event.given, event.payload.output("output")
    if event.tool == "read":
        return Activity(shown=_shown(path, output or ""))
    if event.tool == "grep":  # As ripgrep prints it: a file's name, and then its lines.
        return Activity(output=output and re.sub(r"(?m)^  Line (\d+): ", r"\1:", output))
    if event.tool == "skill":
        return Activity(skills=[given.text("name")])
    if event.tool == "write":
        return Activity(edited=[Edited(path, content=given.maybe_text("content"))])
    if event.tool == "edit":
        made = Replacement(given.text("oldString"), given.text("newString"), given.flag("replaceAll"))
        return Activity(edited=[Edited(path, [made])])
    return patched(event)._replace(output=output)


def _shown(path: str, output: str) -> list[LinesShown]:
    """Each line of the file stands behind its number. A blank line ends them."""
    numbered = output.partition("<content>\n")[2].partition("\n\n")[0].split("\n")
    first = numbered[0].partition(":")[0]
    if not first.isdecimal():  # A folder, an image or an empty file.
        return []
    text = "\n".join(line.partition(": ")[2] for line in numbered)
    return [LinesShown(path, text, int(first), int(first) + len(numbered) - 1)]
