"""The server and the gate agree on the install's settings, and a read over MCP leaves the next check fast."""

import time
from functools import partial

import pytest

from kronicle_shims.front import clearance
from kronicle_shims.mcp.clearances import Renewals
from tests.gate.test_clearance import answer
from tests.gate.test_upstream import age_last_fetch, teammate  # noqa: F401


def test_pending_fetches_as_the_install_says(project, serve, teammate):  # noqa: F811
    teammate("prod-a", "prod-b")
    age_last_fetch(project)
    client = serve()
    assert client.call("pending")["pending_count"] == 0
    project.kronicle("shim", "install", "--fetch", "5m").ok()
    assert [change["cause"] for change in client.call("pending")["pending"]] == ["upstream"]


@pytest.mark.parametrize(
    ("tool", "arguments"), [("read_document", {"path": "runbook.md"}), ("recall", {"query": "prod-a"})]
)
def test_the_front_answers_the_first_check_after_a_read_over_mcp(project, serve, tool, arguments):
    project.kronicle("shim", "install").ok()
    project.kronicle("track", "runbook.md").ok()
    client = serve()
    actor = client.call("pending")["actor_id"]
    renewed = project.sandbox.data / clearance.path_for(str(project.sandbox.data), actor, str(project.path))
    renewed.unlink(missing_ok=True)
    client.call(tool, **arguments)
    give_up = time.monotonic() + 60
    while not renewed.exists() and time.monotonic() < give_up:
        time.sleep(0.02)
    assert answer(project) == "front"
    project.edit("runbook.md", "prod-a", "prod-b")
    assert answer(project) == "refused"


def test_a_server_that_is_closed_right_after_a_read_renews_first(project, serve):
    project.kronicle("shim", "install").ok()
    client = serve()
    client.call("read_document", path="runbook.md")
    client.process.stdin.close()
    assert client.process.wait(60) == 0
    assert answer(project) == "front"


def test_a_burst_of_reads_is_followed_by_one_renewal_for_each_actor():
    renewals, ran = Renewals(pause=3600), []
    with renewals.running():
        for number, actor in enumerate("aaba"):
            renewals.ask(actor, partial(ran.append, (actor, number)))
        assert ran == []
    assert ran == [("b", 2), ("a", 3)]


def test_a_text_above_the_hosts_cap_comes_whole_and_only_its_pages_clear(project, serve):
    text = "".join(f"Step {number} of the long procedure.\n\n" for number in range(2000))
    project.write("long.md", text)
    client = serve(KRONICLE_ACTOR=None, CLAUDE_CODE_SESSION_ID="s1")
    client.call("read_document", path="long.md")
    project.edit("long.md", "Step 900 ", "Stage 900 ")
    reading = client.call("read_document", path="long.md")
    assert (
        reading["text"] == text.replace("Step 900 ", "Stage 900 ")
        and "pending=true" in reading["warnings"][0]
    )
    assert client.call("pending")["pending_count"] == 1
    assert "Stage 900" in client.call("read_document", pending=True)["text"]
    assert client.call("pending")["pending_count"] == 0
