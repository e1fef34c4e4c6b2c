"""The whole loop with the official clients. Each step is a new client process, and over stdio a new server."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.programs import TOOLS, need, slow, unavailable
from tests.support.sandbox import KRONICLE

HERE = Path(__file__).parent
MODULES = Path(TOOLS, "mcp-client/lib/node_modules")


def program(language):
    slow()
    if language == "python":
        return [sys.executable, HERE / "client.py"]
    if not MODULES.is_dir():
        unavailable("the TypeScript client is not installed; `.ci/install` installs it")
    return [need("node"), HERE / "client.mjs"]


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_change_refuses_the_shim_until_it_is_read_over_mcp(project, serve_http, language, transport):
    argv, applied = program(language), project.sandbox.fake("terraform")
    project.kronicle("shim", "install", "--commands", "terraform").ok()
    http = serve_http() if transport == "http" else None
    server = {"url": http.url, "token": http.token} if http else {"command": KRONICLE}

    def call(tool, modern, **arguments):
        """`modern` picks protocol 2026-07-28 over the handshake."""
        step = json.dumps({**server, "modern": modern, "tool": tool, "arguments": arguments})
        result = project.run([*argv, step], NODE_PATH=MODULES).ok().json
        assert not result.get("isError"), result
        return result["structuredContent"]

    call("put_document", True, slug="deploy", title="Deploy", markdown="Deploy to prod-a.", actor_id="ann")
    [hit] = call("recall", False, query="prod-a")["hits"]
    change = {"block_id": hit["block_id"], "new_content": "Deploy to prod-b.", "reason": "moved"}
    successor = call("supersede_block", True, **change, actor_id="ann")["new_block_id"]
    verdict = call("verify", False, receipt_id=hit["receipt_id"])
    assert (verdict["status"], verdict["current_block_id"]) == ("SUPERSEDED", successor)
    assert project.run("terraform apply").exit_code == 77
    assert "prod-b" in call("read_document", True, pending=True)["text"]
    project.run("terraform apply").ok()
    assert applied() == ["apply"]
