import os
import shutil

import pytest

from tests.support.database import chained, connect, sql
from tests.support.ledgers import verdicts

A = "actor_id = 'agent-a'"


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE documents SET markdown_hash = 'x'",
        "DELETE FROM documents",
        "UPDATE blocks SET content = 'Deploy anywhere.' WHERE seq = 4",
        "DELETE FROM blocks WHERE seq = 4",
        "UPDATE events SET version_of = NULL",
        "UPDATE events SET actor_id = CAST(x'ff' AS TEXT) WHERE seq = 2",
        "UPDATE head SET seq = 3, hash = 'x'",
        "UPDATE head SET seal = 'x'",
        f"DELETE FROM reads WHERE {A}",
        f"UPDATE reads SET seq = 7 WHERE {A}",
        f"UPDATE reads SET actor_id = 'agent-c' WHERE {A}",
        f"DELETE FROM actors WHERE {A}",
        f"UPDATE actors SET digest = '0', expects = '[' WHERE {A}",
        f"DELETE FROM read_log WHERE {A}",
        f"UPDATE read_log SET actor_id = 'agent-b' WHERE {A}",
        "DROP TABLE reads",
        "DROP TABLE documents",
        "PRAGMA application_id = 7",
    ],
)
def test_rebuild_mends_what_can_be_derived_and_clears_nothing(used, damage):
    sql(used.sandbox, damage)
    assert used.kronicle("verify-chain").exit_code == 1
    assert used.kronicle("rebuild", "--json").ok().json["stores"][0]["mended"]
    assert used.kronicle("verify-chain", "--json").ok().json["head"]["seq"] == 10
    assert verdicts(used) == ["pending", "clear"]


def test_rebuild_mends_a_wrecked_page_under_a_process_that_has_the_store_open(used):
    [(page,)] = sql(used.sandbox, "SELECT rootpage FROM sqlite_master WHERE name = 'reads'")
    with open(used.sandbox.data / "ledger.sqlite3", "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert verdicts(used) == ["store-damaged"] * 2
    with connect(used.sandbox) as server:
        server.execute("SELECT * FROM head").fetchall()
        used.kronicle("rebuild").ok()
        assert server.execute("SELECT count(*) FROM reads").fetchall() == [(3,)]
    assert verdicts(used) == ["pending", "clear"]


def test_rebuild_keeps_a_freeze_that_the_head_had_lost(used):
    used.kronicle("freeze", "--reason", "audit", "--operator").ok()
    sql(used.sandbox, "UPDATE head SET standing = ''")
    used.kronicle("rebuild").ok()
    assert verdicts(used)[1] == "frozen"


def test_a_broken_link_is_beyond_rebuild_but_not_beyond_starting_afresh(used):
    sql(used.sandbox, "UPDATE events SET nonce = '00' WHERE seq = 1")
    refused = used.kronicle("rebuild", "--accept-loss", "--operator")
    assert refused.exit_code == 1 and "seq 1" in refused.stderr and "backup restore" in refused.stderr
    assert not list(used.sandbox.data.glob(".staging*"))
    used.run(f"mv {used.sandbox.data}/ledger.sqlite3* . && kronicle shim install").ok()
    assert verdicts(used) == ["no-reads"] * 2


def lose_tail(project):
    sql(project.sandbox, "DELETE FROM events WHERE seq > 6")


def lose_tail_and_fit_the_head(project):
    lose_tail(project)
    sql(project.sandbox, "UPDATE head SET seq = 6, hash = (SELECT this_hash FROM events WHERE seq = 6)")


def lose_head(project):
    sql(project.sandbox, "DELETE FROM head")


def lose_newest_writes(project):
    database = project.sandbox.data / "ledger.sqlite3"
    shutil.copy(database, project.sandbox.root / "older")
    project.read("runbook.md", KRONICLE_ACTOR="agent-c")
    shutil.copy(project.sandbox.root / "older", database)


def lose_key(project):
    (project.sandbox.data / "redaction.key").write_text("?")


def lose_both_copies_of_a_read(project):
    sql(project.sandbox, f"UPDATE reads SET seq = 7 WHERE {A}")
    sql(project.sandbox, f"DELETE FROM read_log WHERE {A}")


@pytest.mark.parametrize(
    "lose",
    [
        lose_tail,
        lose_tail_and_fit_the_head,
        lose_head,
        lose_newest_writes,
        lose_key,
        lose_both_copies_of_a_read,
    ],
)
def test_only_an_operator_can_go_on_after_a_loss_which_is_chained_and_clears_nobody(used, lose):
    lose(used)
    refused = used.kronicle("rebuild")
    assert refused.exit_code == 1 and "--accept-loss" in refused.stderr
    assert used.kronicle("rebuild", "--accept-loss").exit_code == 2
    assert verdicts(used)[0] == "store-damaged"

    used.kronicle("rebuild", "--accept-loss", "--operator").ok()
    used.kronicle("verify-chain").ok()
    assert chained(used.sandbox, "ledger.loss_accepted")[0]["payload"]["lost"]
    assert verdicts(used)[0] == "pending"
    assert "prod-b" in used.read("--pending").stdout
    assert verdicts(used)[0] == "clear"


def test_a_reader_of_a_lost_version_must_read_again(used):
    used.kronicle("checkpoint").ok()
    lose_tail(used)
    used.kronicle("rebuild", "--accept-loss", "--operator").ok()
    assert verdicts(used) == ["pending", "pending"]
    assert used.kronicle("verify-chain", "--json").ok().json["checkpoints"] == []


def test_a_store_from_a_newer_kronicle_is_left_alone(used):
    sql(used.sandbox, "PRAGMA user_version = 99")
    assert "Upgrade kronicle" in used.kronicle("rebuild", "--accept-loss", "--operator").stderr
    assert sql(used.sandbox, "PRAGMA user_version") == [(99,)]


@pytest.mark.parametrize("name", ["ledger.sqlite3-wal", "redaction.key"])
def test_putting_a_lost_file_back_is_enough(used, name):
    with connect(used.sandbox) as holder:  # It keeps the next write in the -wal file.
        holder.execute("SELECT * FROM head").fetchall()
        used.read("runbook.md", KRONICLE_ACTOR="agent-c")
        copy = shutil.copytree(used.sandbox.data, used.sandbox.root / "copy")
    (copy / name).rename(used.path / name)
    assert verdicts(used, KRONICLE_DATA_DIR=copy) == ["store-damaged"] * 2
    (used.path / name).rename(copy / name)
    assert verdicts(used, KRONICLE_DATA_DIR=copy) == ["pending", "clear"]


def test_an_export_takes_the_place_of_a_store_that_is_gone(used):
    used.run(f"kronicle export --with-reads --out all.jsonl && rm {used.sandbox.data}/ledger.sqlite3").ok()
    assert verdicts(used) == ["store-gone"] * 2
    used.kronicle("import", "--in", "all.jsonl").ok()
    assert verdicts(used) == ["pending", "clear"]


def test_a_lost_public_key_is_derived_again_from_the_signing_key(used):
    used.kronicle("checkpoint").ok()
    sql(used.sandbox, "DELETE FROM meta WHERE name LIKE 'public_key:%'")
    assert used.kronicle("verify-chain").exit_code == 1
    used.kronicle("rebuild").ok()
    assert used.kronicle("verify-chain", "--json").ok().json["checkpoints"][0]["ok"]


def test_a_truncated_file_is_mended_if_the_cut_took_nothing_that_matters(used):
    database = used.sandbox.data / "ledger.sqlite3"
    sql(used.sandbox, "CREATE TABLE padding AS SELECT zeroblob(20000)")
    os.truncate(database, database.stat().st_size - 8192)
    assert verdicts(used) == ["store-damaged"] * 2
    used.kronicle("rebuild").ok()
    used.kronicle("verify-chain").ok()
    assert verdicts(used) == ["pending", "clear"]

    [(page,)] = sql(used.sandbox, "SELECT rootpage FROM sqlite_master WHERE name = 'events'")
    os.truncate(database, (page - 1) * 4096)
    assert used.kronicle("rebuild").exit_code == 1
    assert verdicts(used) == ["store-damaged"] * 2
