"""Every proof holds on a purged ledger, and a purge hides no damage."""

import json
import sys

import pytest

from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger.events import Event
from tests.support import ledgers, postgres
from tests.support.database import chained, sql
from tests.support.fleet import machine, origin
from tests.support.ledgers import verdicts
from tests.support.purges import SECRET, holders, passes_the_short_verifier, purge, purge_text

NOT_PROVED = "not proved: seq 1, 6 to 7"


def forge(sandbox, seq, old, new):
    """With a checksum that fits, so that only the purge's own list can tell."""
    [(body,)] = sql(sandbox, "SELECT body FROM events WHERE seq = ?", seq)
    forged = body.replace(old, new)
    assert forged != body
    sql(
        sandbox,
        "UPDATE events SET body = ?, nonce = ? WHERE seq = ?",
        forged,
        Event.purged_nonce(forged),
        seq,
    )


def test_checkpoints_anchors_and_receipts_hold_and_name_what_they_do_not_prove(leaked):
    leaked.add_origin()
    leaked.kronicle("checkpoint", "--push", "origin").ok()
    found = (leaked.kronicle("recall", word, "--json", KRONICLE_ACTOR="c").json for word in ("first", "door"))
    other, own = (each["hits"][0] for each in found)
    purge_text(leaked).ok()
    for words in (["verify-chain"], ["verify", "--remote", "origin"], ["anchor", "status"], ["checkpoint"]):
        assert NOT_PROVED in leaked.kronicle(*words).ok().stdout
    report = leaked.kronicle("verify-chain", "--json").ok().json
    assert report["purged_seqs"][:3] == [1, 6, 7] and all(each["ok"] for each in report["checkpoints"])
    leaked.kronicle("verify-chain", "--from-seq", "2", "--to-seq", "6").ok()
    assert NOT_PROVED in leaked.kronicle("verify", json.dumps(other)).ok().stdout
    for receipt in (json.dumps(own), own["receipt_id"]):
        assert leaked.kronicle("verify", receipt, "--json").json["reason"] == "purged"


@pytest.mark.parametrize("seq", [6, 8], ids=["a purged body", "any other"])
def test_a_body_that_no_purge_lists_is_damage(leaked, seq):
    purge_text(leaked).ok()
    forge(leaked.sandbox, seq, "paragraph", "code")
    for words in (
        ["verify-chain"],
        ["verify-chain", "--to-seq", "8"],
        ["rebuild"],
        ["export", "--out", "../all"],
    ):
        result = leaked.kronicle(*words)
        assert result.exit_code == 1 and f"hash_mismatch at seq {seq}" in result.stderr
    assert f"hash_mismatch at seq {seq}" in purge(leaked, "runbook.md").stderr


def test_an_original_body_that_is_put_back_is_damage_too(leaked):
    [original] = sql(leaked.sandbox, "SELECT body, nonce FROM events WHERE seq = 6")
    purge_text(leaked).ok()
    sql(leaked.sandbox, "UPDATE events SET body = ?, nonce = ? WHERE seq = 6", *original)
    assert "hash_mismatch at seq 6" in leaked.kronicle("verify-chain").stdout


def test_a_second_purge_leaves_nothing_by_which_to_guess_its_text(leaked):
    nonces = [nonce for (nonce,) in sql(leaked.sandbox, "SELECT nonce FROM events WHERE seq IN (1, 6, 7)")]
    purge_text(leaked).ok()
    salt = chained(leaked.sandbox)[5]["purged"]
    purge_text(leaked, "leaked").ok()  # It is the first purge's reason.
    purge_text(leaked, "The door").ok()
    assert holders(leaked.sandbox, salt, *nonces) == []
    leaked.run("kronicle verify-chain && kronicle export --out ../all.jsonl").ok()
    assert passes_the_short_verifier(leaked, "../all.jsonl")


def test_a_purged_ledger_is_rebuilt_moved_and_backed_up(leaked):
    sandbox = leaked.sandbox
    sandbox.env["KRONICLE_BACKUP_PASSPHRASE"] = "for this test"
    leaked.edit("runbook.md", SECRET, "a badge")
    leaked.read("runbook.md", KRONICLE_ACTOR="agent-b")
    purge_text(leaked).ok()
    sql(sandbox, "DROP TABLE blocks")
    leaked.kronicle("rebuild").ok()
    assert sql(sandbox, "PRAGMA user_version") == [(2,)]
    leaked.run("kronicle export --with-reads --out ../all.jsonl && kronicle backup create --out ../b").ok()
    export = (sandbox.root / "all.jsonl").read_text()
    assert export.startswith('{"kronicle_lite_export":2,"purged":true,') and SECRET not in export
    assert passes_the_short_verifier(leaked, "../all.jsonl")
    for name, words in {
        "moved": ["import", "--in", "../all.jsonl"],
        "back": ["backup", "restore", "../b"],
    }.items():
        there = {"KRONICLE_DATA_DIR": sandbox.root / name}
        leaked.kronicle(*words, **there).ok()
        assert leaked.kronicle("verify-chain", "--json", **there).ok().json["purged_seqs"] == [1, 6, 7]
        assert verdicts(leaked, **there) == ["pending", "clear"]
    lines = export.splitlines()
    lines[6] = lines[6].replace("paragraph", "code")
    (sandbox.root / "all.jsonl").write_text("\n".join(lines))
    assert not passes_the_short_verifier(leaked, "../all.jsonl")
    refused = leaked.kronicle("import", "--in", "../all.jsonl", KRONICLE_DATA_DIR=sandbox.root / "forged")
    assert "hash_mismatch at seq 6" in refused.stderr


def test_an_older_export_brings_nothing_back(leaked):
    leaked.pulse("--", "git", "push", SECRET)
    leaked.kronicle("export", "--with-reads", "--out", "../old.jsonl").ok()
    copy = {"KRONICLE_DATA_DIR": leaked.sandbox.root / "copy"}
    leaked.kronicle("import", "--in", "../old.jsonl", **copy).ok()
    purge_text(leaked).ok()
    for log in (leaked.sandbox.data / "decisions").iterdir():
        log.unlink()
    assert "older than a purge" in leaked.kronicle("import", "--in", "../old.jsonl").ok().stderr
    assert holders(leaked.sandbox, SECRET) == []
    leaked.kronicle("export", "--out", "../new.jsonl").ok()
    assert "still holds" in leaked.kronicle("import", "--in", "../new.jsonl", **copy).stderr


def test_a_clean_up_that_failed_is_reported_and_finished_by_the_next_writer(leaked):
    leaked.pulse("--", "git", "push", SECRET)
    stop = "from kronicle_shims.store import after_purge; import os\n"
    stop += "after_purge.carry_out = lambda *_: os._exit(9)\n"
    script = stop + "from kronicle_shims.cli.main import run; run()"
    words = ["purge", "--operator", "--reason", "x", "--text-from", "-"]
    assert leaked.run([sys.executable, "-c", script, *words], input=SECRET).exit_code == 9
    assert holders(leaked.sandbox, SECRET)
    assert "its text may still be in" in leaked.kronicle("verify-chain").ok().stderr
    assert "its text may still be in" in leaked.kronicle("doctor").stdout
    leaked.kronicle("put", "other", "-", input="Text.\n").ok()
    assert holders(leaked.sandbox, SECRET) == []
    assert leaked.kronicle("verify-chain").ok().stderr == ""


def test_doctor_gives_the_size_and_what_a_purge_of_old_versions_would_free(project):
    drafts = ledgers.document("plan", "word " * 40_000)
    empty = {"markdown": "", "markdown_hash": content_hash(""), "block_ids": [], "revision": 2}
    ended = {name: drafts[1][1][name] for name in ("block_id", "doc_id")}
    drafts += [("document.put", {**drafts[0][1], **empty}), ("block.tombstoned", {**ended, "revision": 2})]
    project.kronicle("import", "--in", "-", input=ledgers.export_of(drafts)).ok()
    assert "--before 90d` would free about 200 KB" in project.kronicle("doctor").stdout
    purge(project, "--before", "90d").ok()
    assert "KB. `kronicle purge --before 90d` would free nothing" in project.kronicle("doctor").stdout


def test_a_shared_ledger_is_purged_and_each_machine_cleans_its_index(tmp_path):
    with postgres.running() as server:
        url, remote = server.new_database(), origin(tmp_path)
        stale, fresh = (machine(tmp_path, name, remote, url) for name in ("agent-a", "agent-b"))
        stale.kronicle("put", "plan", "-", input=f"Use {SECRET} on prod-a.\n").ok()
        fresh.kronicle("put", "plan", "-", input=f"Use {SECRET} on prod-b.\n").ok()
        fresh.pulse("--", "git", "push", SECRET).ok()
        stale.kronicle("recall", "use", KRONICLE_ACTOR="agent-c").ok()
        assert holders(stale.sandbox, SECRET)
        assert "0.1.0 will refuse everything" in purge_text(fresh).ok().stderr
        assert [each.pulse().exit_code for each in (stale, fresh)] == [77, 0]
        assert holders(stale.sandbox, SECRET) == holders(fresh.sandbox, SECRET) == []
        for table in ("events", "blocks", "documents", "reads", "read_log", "decisions"):
            assert SECRET not in str(postgres.sql(url, f"SELECT * FROM {table}"))
        assert postgres.sql(url, "SELECT value FROM meta WHERE name = 'format'") == [("2",)]
        assert sql(fresh.sandbox, "PRAGMA user_version") == [(1,)]
        purge(fresh, "plan").ok()
        fresh.kronicle("put", "plan", "-", input="Anew.\n").ok()
        purge(fresh, "--before", "now").ok()
        stale.run("kronicle verify-chain && kronicle rebuild && kronicle recall anew && kronicle doctor").ok()
