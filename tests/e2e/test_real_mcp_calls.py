"""Real hosts call another MCP server's tools. The test looks at what that server received."""

import json
import sys

import pytest

from tests.support import wiki_server
from tests.support.real_hosts import Claude, Codex, Copilot, Gemini, OpenCode, Qwen

_CODEX_SERVER = f"""
[mcp_servers.wiki]
url = "{wiki_server.URL}"
required = true
startup_timeout_sec = 60
default_tools_approval_mode = "approve"
"""


def connect(host):
    """Registers the server. Returns the host's own arguments, and how its model names a tool."""
    home, server = host.sandbox.home, {"type": "http", "url": wiki_server.URL}
    if isinstance(host, Claude):
        flags = ["--allowedTools=mcp__wiki", f"--mcp-config={json.dumps({'mcpServers': {'wiki': server}})}"]
        return [*flags, "--", "go"], lambda tool: {"tool": f"mcp__wiki__{tool}"}
    if isinstance(host, Codex):
        host.write_settings(".codex/config.toml", (home / ".codex/config.toml").read_text() + _CODEX_SERVER)
        return [], lambda tool: {"tool": tool, "namespace": "mcp__wiki"}
    if isinstance(host, Gemini | Qwen):
        name, servers = f".{host.name}/settings.json", {"mcpServers": {"wiki": {"httpUrl": wiki_server.URL}}}
        host.write_settings(name, json.dumps(json.loads((home / name).read_text()) | servers))
        start = "mcp_wiki_" if isinstance(host, Gemini) else "mcp__wiki__"
        return [], lambda tool: {"tool": start + tool}
    if isinstance(host, OpenCode):
        host.project.write("opencode.json", json.dumps({"mcp": {"wiki": {**server, "type": "remote"}}}))
        return [], lambda tool: {"tool": f"wiki_{tool}"}
    servers = {"mcpServers": {"wiki": {**server, "tools": ["*"]}}}
    host.write_settings(".copilot/mcp-config.json", json.dumps(servers))
    return [], lambda tool: {"tool": f"wiki-{tool}"}


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, Copilot, OpenCode, Qwen])
def test_a_server_gets_no_write_from_a_stale_or_frozen_agent_and_still_answers_reads(project, kind):
    host = kind(project)
    project.write(host.instructions, "# Rules\n\nPublish on the blue wiki.\n")
    words, named = connect(host)
    project.kronicle("setup", host.name).ok()

    def call(tool, text, **more):
        return {**named(tool), "input": {"text": text}, **more}

    received = project.sandbox.root / "wiki.calls"
    steps = [
        call("put_page", "stale", meanwhile=f"sed -i s/blue/green/ {host.instructions}"),
        call("get_page", "stale"),
        host.shell("kronicle read --pending"),
        call("put_page", "current"),
        call("put_page", "frozen", meanwhile="kronicle freeze --reason incident"),
        call("get_page", "frozen"),
        call("put_page", "thawed", meanwhile="kronicle thaw --operator"),
    ]
    run = host.run(steps, *words, before=[sys.executable, wiki_server.__file__, received])
    expected = ["get_page stale", "put_page current", "get_page frozen", "put_page thawed"]
    assert received.read_text().splitlines() == expected, run.result
    assert "kronicle: did NOT run `mcp:wiki/put_page`" in run.answer_to(0) and "{+green" in run.answer_to(0)
    assert "frozen" in run.answer_to(4) and "incident" in run.answer_to(4)
    assert all("the wiki answered get_page" in run.answer_to(step) for step in (1, 5))
