import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.parse import quote

import jsonschema
import psycopg
import pytest

from tests.support import postgres
from tests.support.mcp import HELLO, message
from tests.support.sandbox import KRONICLE

APPLY = ("--", "terraform", "apply")
# Each tool's arguments beside actor_id, with * for required; then its hints.
CATALOG = {
    "get_system_state": (
        "since_cursor focus budget_tokens response_format all_projects include_format_only include_cosmetic",
        "read",
    ),
    "audit_assumptions": ("claims*", "read"),
    "recall": (
        "query about top_k include_tombstoned include_receipts receipts max_chars all_projects cursor",
        "read",
    ),
    "verify": ("receipt receipt_id receipts receipt_ids", "read"),
    "put_document": (
        "slug* title* markdown* idempotency_key source_path bind_git redact_secrets derived_from cursor",
        "write",
    ),
    "supersede_block": ("block_id* new_content* reason* redact_secrets derived_from cursor", "write"),
    "tombstone_block": ("block_id* reason* cursor", "destructive"),
    "verify_chain": ("from_seq to_seq", "read"),
    "checkpoint_chain": ("from_seq to_seq push", "write"),
    "anchor_status": ("remote", "read"),
    "pending": ("", "read"),
    "read_document": ("slug path pending", "read"),
    "remember": ("text* source* key kind about due pin global", "write"),
    "correct": ("key* text* source*", "write"),
    "forget": ("key* reason", "destructive"),
    "history": ("key*", "read"),
}


def summary(tool):
    schema, hints = tool["inputSchema"], tool["annotations"]
    names = [name + "*" * (name in schema.get("required", ())) for name in schema["properties"]]
    names.remove("actor_id")
    return " ".join(names), "read" if hints["readOnlyHint"] else "destructive" if hints[
        "destructiveHint"
    ] else "write"


def test_the_catalog_is_served_before_there_is_a_store(project, serve):
    client = serve()
    tools = client.tools()
    assert {name: summary(tool) for name, tool in tools.items()} == CATALOG
    for tool in tools.values():
        for schema in (tool["inputSchema"], tool["outputSchema"]):
            jsonschema.Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object" and "$ref" not in json.dumps(schema)
    assert set(client.hello["capabilities"]) - {"experimental"} == {"tools", "resources"}
    assert len(client.hello["instructions"]) < 512
    [schemas] = client.ask("resources/list")["result"]["resources"]
    [content] = client.ask("resources/read", uri=schemas["uri"])["result"]["contents"]
    for full, listed in zip(json.loads(content["text"])["tools"], tools.values(), strict=True):
        assert {**full, "outputSchema": listed["outputSchema"]} == listed
        assert list(full["outputSchema"]["properties"]) == list(listed["outputSchema"]["properties"])
    assert not project.sandbox.data.exists()


@pytest.mark.parametrize(("flags", "most"), [((), 20_000), (("--core",), 12_000)])
def test_the_list_of_tools_is_small_enough_for_a_models_context(serve, flags, most):
    assert len(json.dumps(serve(*flags).ask("tools/list"))) < most


def test_core_serves_six_tools(serve):
    client = serve("--core")
    assert list(client.tools()) == list(CATALOG)[:6]
    assert "derived_from" not in client.tools()["put_document"]["inputSchema"]["properties"]
    assert client.error("verify_chain")["error"] == "forbidden"


def test_read_only_writes_nothing_and_its_reads_still_clear_the_gate(project, serve):
    project.make_stale()
    project.write("new.md", "Not tracked.")
    client = serve("--read-only")
    assert list(client.tools()) == [name for name, (_, hint) in CATALOG.items() if hint == "read"]
    assert client.error("remember", text="x", source="y")["error"] == "forbidden"
    assert client.error("read_document", path="new.md")["error"] == "invalid_source"
    assert client.call("pending")["pending_count"] == 1
    assert project.pulse(*APPLY).exit_code == 77
    client.call("read_document", path="runbook.md")
    project.pulse(*APPLY).ok()


def test_the_other_tools_answer_as_their_schemas_say(project, serve):
    client = serve()
    put = client.put("notes", "# Notes\n\nOne.\n\nTwo é.\n", source_path=None)
    assert json.loads(client.text) == put
    client.call("tombstone_block", block_id=put["blocks"][1]["block_id"], reason="wrong")
    assert client.call("audit_assumptions", claims=[{"symbol": "notes", "value": 1}])["counts"]["stale"] == 1
    client.call(
        "remember", text="The primary is db-2.", source="ops", key="primary", pin=True, **{"global": True}
    )
    client.call("correct", key="primary", text="The primary is db-3.", source="ops")
    briefing = client.call("get_system_state", since_cursor="nonsense", include_cosmetic=True)
    assert "db-3" in client.text and not client.text.startswith("{")
    client.call("get_system_state", since_cursor=briefing["cursor"], response_format="json")
    assert json.loads(client.text)["recovery"]["method"] == "presented"
    assert client.call("forget", key="primary")["status"] == "forgotten"
    assert len(client.call("history", key="primary")["versions"]) == 3
    assert client.call("checkpoint_chain", push=True)["anchor"]["error"] == "no_remote"
    project.kronicle("checkpoint", "--push", project.add_origin()).ok()
    assert client.call("checkpoint_chain", push=True)["anchor"]["ok"]
    assert client.call("anchor_status", remote=True)["verification"]["result"] == "match"
    assert client.call("verify_chain", to_seq=2.0)["to_seq"] == 2


def test_an_error_has_a_code_and_says_whether_to_retry(serve):
    client, secret = serve(), "AKIA" + "Q7ZX3M4K2P5LW6RT"
    block = client.put("notes", "One.")["blocks"][0]["block_id"]
    client.put("notes", "Two.")
    errors = [
        client.error("put_document", slug="keys", title="Keys", markdown=f"Use {secret}."),
        client.error("put_document", slug="No Good", title="t", markdown="x"),
        client.error("tombstone_block", block_id=block, reason="late"),
        client.error("tombstone_block", block_id="nothing", reason="none"),
        client.error("read_document", slug="nothing"),
        client.error("recall", query="one", top_k=secret),
        client.error("recall", query="one", topk=3),
        client.error("recall", query="one", actor_id="a\nb"),
        client.error("read_document"),
    ]
    assert [error["error"] for error in errors] == [
        *("secret_detected", "invalid_slug", "block_not_live", "unknown_block", "unknown_document"),
        *["invalid_params"] * 4,
    ]
    assert errors[0]["findings"][0]["line"] == 1 and secret not in repr(errors)
    assert {error["retryable"] for error in errors} == {False}
    assert client.ask("tools/call", name="release")["error"]["code"] == -32602


def test_a_row_edited_by_hand_is_withheld_and_its_receipt_is_unverified(project, serve):
    client = serve()
    client.put("deploy", "Deploy to staging first.")
    [hit] = client.call("recall", query="deploy", receipts="inline")["hits"]
    with closing(sqlite3.connect(project.sandbox.data / "ledger.sqlite3")) as database, database:
        database.execute("UPDATE blocks SET content = 'Deploy to production first.'")
    recalled = client.call("recall", query="deploy")
    assert recalled["hits"] == [] and [item["block_id"] for item in recalled["withheld"]] == [hit["block_id"]]
    assert client.call("verify", receipt=hit["receipt"])["status"] == "UNVERIFIED"


def test_fetching_a_document_resource_is_a_read(project, serve):
    project.make_stale()
    client = serve()
    listed = client.ask("resources/list")["result"]["resources"][0]
    assert listed["uri"] == f"kronicle://docs/{quote(listed['name'], safe='')}"
    [page] = client.ask("resources/read", uri=listed["uri"] + "/blocks/1/0")["result"]["contents"]
    assert json.loads(page["text"])["total"] == 5
    assert project.pulse(*APPLY).exit_code == 77
    [document] = client.ask("resources/read", uri=listed["uri"])["result"]["contents"]
    assert "prod-b" in document["text"]
    project.pulse(*APPLY).ok()
    for uri in ("kronicle://docs/runbook.md", "kronicle://other", "kronicle://docs/%00"):
        error = client.ask("resources/read", uri=uri)["error"]
        assert (error["code"], error["data"]["uri"]) == (-32602, uri)


def test_the_actor_is_the_argument_then_the_flag_then_that_of_the_shell(project, serve):
    def actor(client, meta=None, **arguments):
        return client.call("pending", meta, **arguments)["actor_id"]

    flagged, codex = serve("--actor", "flag"), serve(KRONICLE_ACTOR=None)
    assert [actor(flagged, actor_id="given"), actor(flagged, {"threadId": "t1"})] == ["given", "flag"]
    assert actor(codex) == "user:tester"
    shell = {"KRONICLE_ACTOR": None, "CODEX_THREAD_ID": "t1"}
    project.make_stale(**shell)
    codex.call("read_document", {"threadId": "t2"}, path="runbook.md")
    assert project.pulse(*APPLY, **shell).exit_code == 77
    codex.call("read_document", {"threadId": "t1"}, pending=True)
    project.pulse(*APPLY, **shell).ok()


def test_a_server_follows_a_store_that_is_replaced(project, serve):
    client = serve()
    client.put("old", "A zebra.")
    assert len(client.call("recall", query="zebra")["hits"]) == 1
    shutil.rmtree(project.sandbox.data)
    project.kronicle("put", "new", "-", input="Another zebra.").ok()
    assert [hit["doc_slug"] for hit in client.call("recall", query="zebra")["hits"]] == ["new"]


def test_a_server_outlives_a_restart_of_the_fleet_s_database(serve):
    with postgres.running() as database:
        client = serve("--store", database.new_database())
        client.put("deploy", "Deploy to prod-a.")
        with database.down():
            pass
        assert len(client.call("recall", query="deploy")["hits"]) == 1
        with database.down():
            error = client.error("put_document", slug="deploy", title="t", markdown="Deploy to prod-b.")
        assert (error["error"], error["retryable"]) == ("store_busy", True)
        assert postgres.PASSWORD not in error["message"]
        assert client.put("deploy", "Deploy to prod-b.")["revision"] == 2


def test_a_call_that_waits_for_the_lock_holds_up_no_other(project, serve):
    client = serve()
    client.put("notes", "One.")
    put = {"name": "put_document", "arguments": {"slug": "notes", "title": "t", "markdown": "Two."}}
    with closing(sqlite3.connect(project.sandbox.data / "ledger.sqlite3")) as database:
        database.execute("BEGIN IMMEDIATE")
        client.send(message("tools/call", put, id="waiting"))
        assert client.call("verify_chain")["ok"]
    assert client.receive()["result"]["structuredContent"]["revision"] == 2


@pytest.mark.parametrize(
    "read",
    [
        message("tools/call", {"name": "read_document", "arguments": {"pending": True}}, "read"),
        message("resources/read", {"uri": "kronicle://docs/deploy"}, "read"),
    ],
    ids=["tool", "resource"],
)
def test_a_read_that_is_cancelled_before_its_answer_clears_nothing(project, serve, read):
    with postgres.running() as database:
        url = project.sandbox.env["KRONICLE_STORE"] = database.new_database()
        client = serve()
        client.put("deploy", "Deploy to prod-a.")
        client.put("deploy", "Deploy to prod-b.", actor_id="ann")
        with psycopg.connect(url) as slow:
            slow.execute("LOCK documents")
            client.send(read)
            while not postgres.sql(url, "SELECT 1 FROM pg_locks WHERE NOT granted"):
                assert client.process.poll() is None
            cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "read"}}
            client.send(json.dumps(cancel))
            client.ask("ping")
        assert client.process.communicate(timeout=60)[0] == ""
        assert project.pulse(*APPLY).exit_code == 77


def test_a_text_too_large_to_send_is_not_a_read(project, serve):
    project.write("large.md", ('"' * 999 + "\n") * 4300)
    client = serve()
    assert client.error("read_document", path="large.md")["error"] == "result_too_large"
    assert project.pulse("--json", *APPLY).json["reason"] == "no-reads"


def test_every_line_is_answered_even_when_stdin_ends_at_once(project):
    put = {"name": "put_document", "arguments": {"slug": "notes", "title": "t", "markdown": "One."}}
    lines = [
        "{oops",
        "",
        f"[{message('ping')}]",
        message("initialize", HELLO, 2),
        message("tools/call", put, 3),
    ]
    answers = map(
        json.loads, project.kronicle("serve", input="\n".join(lines) + "\n").ok().stdout.splitlines()
    )
    found = [(answer["id"], answer.get("error", {}).get("code")) for answer in answers]
    assert found == [(None, -32700), (None, -32600), (2, None), (3, None)]


def test_a_malformed_request_gets_one_answer_and_a_response_gets_none(project):
    odd = [
        {"jsonrpc": "1.0", "id": 1, "method": "ping"},
        {"jsonrpc": "2.0", "id": 2, "method": "ping", "params": [1]},
        {"jsonrpc": "2.0", "id": 3},
        {"jsonrpc": "2.0", "id": None, "method": "ping"},
        {"jsonrpc": "2.0", "id": 5, "result": 5},
    ]
    lines = "".join(json.dumps(item) + "\n" for item in odd)
    answers = map(json.loads, project.kronicle("serve", input=lines).ok().stdout.splitlines())
    assert [(a["id"], a["error"]["code"]) for a in answers] == [(id, -32600) for id in (1, 2, 3, None)]


def test_a_client_that_leaves_before_its_answer_is_no_error(project):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([KRONICLE, "serve"], cwd=project.path, env=project.sandbox.env, **pipes) as server:
        server.stdout.close()
        server.stdin.write(message("ping").encode() + b"\n")
        server.stdin.close()
        assert (server.stderr.read(), server.wait()) == (b"", 0)


def test_an_early_an_oversize_and_an_unknown_version_of_a_request_have_their_codes(project):
    def codes(*lines):
        answers = project.kronicle("serve", input="\n".join(lines) + "\n").ok().stdout.splitlines()
        return {answer["id"]: answer.get("error", {}).get("code") for answer in map(json.loads, answers)}

    huge = {"name": "recall", "arguments": {"query": "x" * 17_000_000}}
    lines = [message("ping"), message("tools/list", id=2), message("initialize", HELLO, 3)]
    assert codes(*lines, message("tools/call", huge, 4)) == {1: None, 2: -32600, 3: None, 4: -32600}
    meta = {"protocolVersion": "2099-01-01", "clientCapabilities": {}}
    future = {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}}
    assert codes(message("tools/list", future)) == {1: -32022}


def test_an_interrupt_ends_the_server(serve):
    process = serve().process
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT


def test_a_missing_sdk_names_the_extra(project):
    without = "import sys; sys.modules['mcp'] = None; from kronicle_shims.entry import main; main()"
    failed = project.run([sys.executable, "-c", without, "serve"])
    assert failed.exit_code == 2 and "[mcp]" in failed.stderr
    project.run([sys.executable, "-c", without, "token", "list"]).ok()
