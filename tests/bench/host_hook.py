"""A host's hook, exactly as `kronicle setup` registers it."""

import json

from tests.bench.stores import fill, guarded
from tests.bench.timing import BARE, Run, compare, interleave


def run(root):
    project = fill(guarded(root), documents=300)
    sandbox = project.sandbox
    project.kronicle("setup", "claude").ok()
    settings = json.loads((sandbox.home / ".claude/settings.json").read_text())
    line = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]

    def hook(name, **fields):
        payload = root / f"{name}.json"
        payload.write_text(
            json.dumps({"session_id": "s", "cwd": str(project.path), "hook_event_name": name, **fields})
        )
        return Run(["/bin/sh", "-c", line], sandbox.env, project.path, stdin=payload)

    hook("SessionStart", source="startup").once()
    source = project.write("main.py", "print()\n")
    runs = {
        "an event that means nothing": hook("Notification", message="waiting"),
        "before `ls -l`": hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls -l"}),
        "after a read of source code, 20 documents read": hook(
            "PostToolUse", tool_name="Read", tool_input={"file_path": str(source)}
        ),
    }
    bare = Run(BARE, sandbox.env, root)
    interleave(bare, *runs.values(), rounds=200)
    for name, timed in runs.items():
        compare(f"A host hook: {name}", timed, "bare Python", bare, 3)
