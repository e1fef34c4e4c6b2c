import pytest

from tests.support import postgres
from tests.support.ledgers import verdicts


@pytest.fixture(scope="module")
def server():
    with postgres.running() as running:
        yield running


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def moved(project, url):
    """agent-a is behind on a stored document, which has moved to the shared store with its reads."""
    old = {"KRONICLE_DATA_DIR": project.sandbox.root / "old"}
    for actor, text in (("agent-a", "Use prod-a.\n"), ("agent-b", "Use prod-b.\n")):
        project.kronicle("put", "plan", "-", input=text, KRONICLE_ACTOR=actor, **old).ok()
    project.pulse(**old)
    project.kronicle("export", "--out", "all.jsonl", "--with-reads", **old).ok()
    project.sandbox.env["KRONICLE_STORE"] = url
    project.kronicle("import", "--in", "all.jsonl").ok()
    return project


def test_a_ledger_moves_to_a_shared_store_and_back_and_clears_nothing(moved):
    assert verdicts(moved) == ["pending", "clear"]
    moved.add_origin()
    moved.run("kronicle checkpoint --push origin && kronicle verify --remote origin && kronicle doctor").ok()
    result = moved.kronicle("verify-chain", "--json").ok().json
    assert (result["events_checked"], result["local"]["events_checked"]) == (5, 0)
    moved.kronicle("export", "--out", "back.jsonl", "--with-reads").ok()
    back = {"KRONICLE_STORE": None, "KRONICLE_DATA_DIR": moved.sandbox.root / "back"}
    assert moved.kronicle("import", "--in", "back.jsonl", "--json", **back).ok().json["decisions"] >= 3
    assert verdicts(moved, **back) == ["pending", "clear"]


def test_a_shared_store_is_mended_like_a_local_one(moved, url):
    postgres.sql(url, "DELETE FROM reads; UPDATE blocks SET content = 'x'; UPDATE head SET seal = 'x'")
    assert moved.kronicle("verify-chain").exit_code == moved.kronicle("doctor").exit_code == 1
    moved.run("kronicle rebuild && kronicle verify-chain").ok()
    assert verdicts(moved) == ["pending", "clear"]


def test_a_damaged_head_is_not_held_against_its_repair(moved, url):
    postgres.sql(url, "UPDATE head SET seq = 9999")
    assert moved.pulse().exit_code == 77
    moved.kronicle("rebuild").ok()
    assert verdicts(moved) == ["pending", "clear"]


def test_a_machine_that_has_joined_the_fleet_moves_its_own_ledger_and_is_told_of_the_copy(project, url):
    sandbox = project.sandbox
    for actor, text in (("agent-a", "Use prod-a.\n"), ("agent-b", "Use prod-b.\n")):
        project.kronicle("put", "plan", "-", input=text, KRONICLE_ACTOR=actor).ok()
    sandbox.env["PGPASSWORD"] = postgres.PASSWORD
    project.kronicle("shim", "install", "--store", url).ok()
    project.kronicle("export", "--store", "", "--out", "all.jsonl", "--with-reads").ok()
    assert f"out of {sandbox.data}" in project.kronicle("import", "--in", "all.jsonl").ok().stderr
    project.run(f"mv {sandbox.data}/ledger.sqlite3* .. && kronicle shim install --store {url}").ok()
    assert len(project.pending()) == 1
    elsewhere = ("--store", "", "--data-dir", sandbox.root / "elsewhere")
    assert project.kronicle("import", "--in", "all.jsonl", "--json", *elsewhere).ok().json["events"] == 5


@pytest.mark.parametrize(
    "damage", ["UPDATE events SET nonce = '00' WHERE seq = 5", "DELETE FROM events WHERE seq = 5"]
)
def test_damage_to_a_shared_chain_is_named_by_seq(moved, url, damage):
    postgres.sql(url, damage)
    for result in (moved.kronicle("verify-chain"), moved.kronicle("rebuild")):
        assert result.exit_code == 1 and "seq 5" in result.stderr


def test_tracked_files_never_reach_a_shared_store(project, url):
    project.read("runbook.md")
    project.kronicle("export", "--out", "all.jsonl", "--with-reads").ok()
    refused = project.kronicle("import", "--in", "all.jsonl", "--store", url)
    assert refused.exit_code == 1 and "tracked file" in refused.stderr
    assert postgres.sql(url, "SELECT seq FROM events UNION SELECT seq FROM read_log") == []
