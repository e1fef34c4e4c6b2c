"""A host's hook, exactly as `kronicle setup` registers it."""

import json

from tests.bench.stores import fill, guarded, prose
from tests.bench.timing import BARE, Run, compare, interleave


class Session:
    """A Claude Code session that relies on 20 files."""

    def __init__(self, root):
        self.root, self.project = root, fill(guarded(root), documents=300)
        self.project.kronicle("setup", "claude").ok()
        settings = json.loads((self.project.sandbox.home / ".claude/settings.json").read_text())
        self.line = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
        self.payloads, self.name = 0, "s"
        self.hook("SessionStart", source="startup").once()

    def hook(self, name, env=None, **fields):
        self.payloads += 1
        payload, project = self.root / f"{self.payloads}.json", self.project
        payload.write_text(
            json.dumps({"session_id": self.name, "cwd": str(project.path), "hook_event_name": name, **fields})
        )
        return Run(
            ["/bin/sh", "-c", self.line], project.sandbox.env | (env or {}), project.path, stdin=payload
        )

    def before(self, line, **env):
        return self.hook("PreToolUse", env, tool_name="Bash", tool_input={"command": line})

    def after(self, line, output):
        given = {"tool_input": {"command": line}, "tool_response": {"stdout": output, "stderr": ""}}
        return self.hook("PostToolUse", tool_name="Bash", **given)

    def after_read(self, name, text):
        given = {"file_path": str(self.project.write(name, text))}
        shown = {"type": "text", "file": {"content": text}}
        return self.hook("PostToolUse", tool_name="Read", tool_input=given, tool_response=shown)


def run(root):
    session = Session(root)
    ordinary = {
        "before `ls -l`": session.before("ls -l"),
        "before `git status`": session.before("git status"),
        "before `pytest -q`": session.before("pytest -q"),
        "before a line that must be parsed": session.before("CI=1 npm run build"),
        "before an MCP read": session.hook("PreToolUse", tool_name="mcp__wiki__get_page", tool_input={}),
        "after `ls -l src`": session.after("ls -l src", "-rw-r--r-- 1 me me 8 main.py\n"),
        "after 4 KB of output": session.after("pytest -q", "tests/test_cart.py:8: AssertionError\n" * 110),
        "after a read of source code": session.after_read("src/main.py", "print()\n"),
    }
    recording = session.after_read("docs/3.md", prose(3))
    bare = Run(BARE, session.project.sandbox.env, root)
    interleave(bare, *ordinary.values(), recording, rounds=200)
    for name, timed in ordinary.items():
        compare(f"A host hook {name}", timed, "bare Python", bare, 1.6)
    compare("A host hook that records a read", recording, "bare Python", bare, 7)
    teams_hook(session, bare)


def teams_hook(session, bare):
    """It finds kronicle on PATH, and so starts an ordinary Python."""
    project = session.project
    project.kronicle("setup", "--remove", "claude").ok()
    project.kronicle("setup", "--team", "claude").ok()
    settings = json.loads((project.path / ".claude/settings.json").read_text())
    session.line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    (project.path / ".kronicle.toml").unlink()
    installed, absent = session.before("ls -l"), session.before("ls -l", PATH="/usr/bin:/bin")
    interleave(bare, installed, absent, rounds=200)
    compare("A team's hook before `ls -l`", installed, "bare Python", bare, 3)
    compare("A team's hook without kronicle", absent, "bare Python", bare, 0.3)
