"""Two machines, each with its own home and clone, and one PostgreSQL."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import fleet, mcp, postgres
from tests.support.postgres import PASSWORD, sql

APPLY = ("--", "terraform", "apply")


@pytest.fixture(scope="module")
def server():
    with postgres.running(log_statements=True) as running:
        yield running


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def remote(tmp_path):
    return fleet.origin(tmp_path)


@pytest.fixture
def ann(tmp_path, remote, url):
    return fleet.machine(tmp_path, "ann", remote, url)


@pytest.fixture
def bob(tmp_path, remote, url):
    return fleet.machine(tmp_path, "bob", remote, url)


def put(machine, text, *flags):
    return machine.kronicle("put", "policy", "-", *flags, input=text).ok()


def install(machine, *flags, **env):
    """Returns a function that lists the calls that reached terraform."""
    calls = machine.sandbox.fake("terraform")
    machine.kronicle("shim", "install", "--commands", "terraform", *flags, **env).ok()
    return calls


def test_a_put_on_one_machine_stops_the_next_command_on_another(ann, bob):
    calls = install(bob)
    put(ann, "Deploy to prod-a.")
    bob.read("policy")
    bob.run("terraform apply first").ok()
    put(ann, "Deploy to prod-b.")
    refused = bob.run("terraform apply stale")
    assert refused.exit_code == 77 and "{+prod-b" in refused.stderr
    assert "prod-b" in bob.read("--pending").stdout
    bob.run("terraform apply second").ok()
    assert calls() == ["apply first", "apply second"]
    seen_by_ann = ann.kronicle("shim", "log", "--json").ok().json["decisions"]
    assert [decision["decision"] for decision in seen_by_ann] == ["allow", "deny", "allow"]


def test_a_freeze_holds_everywhere_and_its_approval_is_used_once(ann, bob):
    for machine in (ann, bob):
        install(machine, "--mode", "warn")
    ann.kronicle("freeze", "--reason", "incident").ok()
    refused = bob.run("terraform apply")
    assert refused.exit_code == 77 and "incident" in refused.stderr
    ann.kronicle("approve", "--operator", "--actor", "bob", *APPLY).ok()
    with ThreadPoolExecutor() as pool:
        raced = pool.map(lambda machine: machine.run("terraform apply", KRONICLE_ACTOR="bob"), [ann, bob] * 2)
    assert sorted(result.exit_code for result in raced) == [0, 77, 77, 77]
    bob.kronicle("thaw", "--operator").ok()
    ann.run("terraform apply").ok()


def test_a_machine_without_a_store_of_its_own_can_use_the_fleet_s(ann, bob):
    put(ann, "Deploy to prod-a.")
    ann.kronicle("freeze", "--reason", "incident").ok()
    with mcp.over_stdio(bob, "--read-only") as client:
        assert len(client.call("recall", query="deploy")["hits"]) == 1
    for words in (["export", "--out", "-"], ["history", "policy"], ["verify-chain"], ["thaw", "--operator"]):
        shutil.rmtree(bob.sandbox.data)
        bob.kronicle(*words).ok()
    ann.pulse(*APPLY).ok()


def test_a_seq_that_names_a_local_freeze_and_the_fleet_s_lifts_the_local_one_first(ann):
    ann.kronicle("freeze", "--reason", "mine", KRONICLE_STORE=None).ok()
    ann.kronicle("freeze", "--reason", "ours").ok()
    for lifted, left in ((["mine"], ["ours"]), (["ours"], [])):
        report = ann.kronicle("thaw", "--operator", "--json", "1").ok().json
        assert [[item["reason"] for item in report[key]] for key in ("lifted", "freezes")] == [lifted, left]


def test_status_and_thaw_do_their_local_part_while_the_server_is_down(server, ann):
    ann.kronicle("freeze", "--reason", "mine", KRONICLE_STORE=None).ok()
    ann.make_stale()
    with server.down():
        report = ann.kronicle("shim", "status", "--all", "--json").json
        thawed = ann.kronicle("thaw", "--operator")
    assert [len(report[key]) for key in ("actors", "freezes")] == [1, 1] and report["pending_count"] == 1
    assert "cannot be reached" in report["problems"][-1]["message"]
    assert thawed.exit_code == 2 and "lifted on this machine: mine" in thawed.stderr
    assert ann.pulse("--json", *APPLY).json["reason"] == "pending"


def test_an_ack_on_one_machine_clears_an_actor_on_another(ann, bob):
    put(bob, "Deploy to prod-a.")
    put(ann, "Deploy to prod-b.")
    assert bob.pulse(*APPLY).exit_code == 77
    ann.kronicle("shim", "ack", "--operator").ok()
    bob.pulse(*APPLY).ok()


def test_another_project_at_the_same_path_is_another_project(tmp_path, ann):
    ann.kronicle("freeze", "--reason", "incident").ok()
    shutil.rmtree(ann.path)
    ann.sandbox.run(["git", "clone", "-q", fleet.origin(tmp_path / "other"), ann.path]).ok()
    ann.pulse(*APPLY).ok()


def test_nothing_of_a_tracked_file_reaches_the_server(server, ann):
    ann.write("zebra.md", "# Zebra\n\nMy zebra is striped.\n")
    put(ann, "Deploy to prod-a.")
    slug = ann.read("zebra.md", "--json").json["documents"][0]["doc_slug"]
    for clear in (["read", "--pending"], ["read", slug], ["shim", "ack", "--operator"]):
        ann.edit("zebra.md", "My", "My other")
        assert ann.pulse(*APPLY).exit_code == 77
        assert len(ann.pending()) == 1
        ann.kronicle(*clear).ok()
        ann.pulse(*APPLY).ok()
    ann.kronicle("shim", "status", "--all")
    with mcp.over_stdio(ann) as client:
        [hit] = client.call("recall", query="striped zebra is")["hits"]
        [source] = client.put("note", "It has stripes.")["lineage"]["derived_from"]
    assert source["block_id"] == hit["block_id"]
    for words in (["orient"], ["verify", hit["receipt_id"]], ["history", "zebra.md"], ["timeline"], ["why"]):
        ann.kronicle(*words).ok()
    ann.kronicle("remember", "It is striped.", "--source", "me").ok()
    ann.kronicle("untrack", "zebra.md").ok()
    sent = server.log.read_text().lower()
    assert "deploy to prod-a" in sent and "terraform apply" in sent
    assert "zebra" not in sent and hit["content_hash"] not in sent


def test_tracked_files_are_checked_read_and_cleared_while_the_server_is_down(server, ann):
    calls = install(ann)
    put(ann, "Deploy to prod-a.")
    with server.down():
        ann.make_stale()
        refused = ann.run("terraform apply")
        assert refused.exit_code == 77 and "{+prod-b" in refused.stderr
        assert len(ann.pending()) == 1
        reading = ann.read("--pending")
        assert "prod-b" in reading.stdout and "NOT checked" in reading.stderr
        passed = ann.run("terraform apply").ok()
        assert "TIMED OUT" in passed.stderr and "NOT checked" in passed.stderr
        install(ann, "--on-timeout", "deny")
        assert ann.run("terraform apply").exit_code == 77
        ann.run("terraform fmt").ok()
        assert ann.kronicle("put", "policy", "-", input="Lost.").exit_code == 2
    assert ann.run("terraform apply").ok().stderr == ""
    assert calls() == ["apply", "fmt", "apply"]


def test_what_is_known_locally_refuses_while_the_server_is_down(server, ann, bob):
    ann.kronicle("freeze", "--reason", "from before the fleet", KRONICLE_STORE=None).ok()
    bob.read("runbook.md")
    bob.write(".kronicle.toml", "upstrem = 1\n")
    with server.down():
        verdicts = [machine.pulse("--json", *APPLY) for machine in (ann, bob)]
    assert [(v.exit_code, v.json["reason"]) for v in verdicts] == [(77, "frozen"), (77, "invalid-policy")]


def test_a_ledger_that_was_emptied_refuses_until_an_operator_starts_afresh(url, ann):
    put(ann, "Deploy to prod-a.")
    sql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    refused = ann.pulse("--json", *APPLY)
    assert (refused.exit_code, refused.json["reason"]) == (77, "store-gone")
    [witness] = ann.sandbox.data.glob("fleet-*.head")
    assert str(witness) in refused.stderr
    witness.unlink()
    ann.pulse(*APPLY).ok()


def test_an_install_remembers_the_store_and_never_its_password(server, url, ann, bob):
    del bob.sandbox.env["KRONICLE_STORE"]
    install(bob, "--store", url, "--on-timeout", "deny", "--git-hook")
    results = [bob.run("terraform apply")]
    assert results[0].exit_code == 77 and "PGPASSWORD" in results[0].stderr
    put(bob, "Deploy to prod-a.", "--store", url)
    put(ann, "Deploy to prod-b.")
    results.append(bob.run("terraform apply", PGPASSWORD=PASSWORD))
    assert results[1].exit_code == 77 and "{+prod-b" in results[1].stderr
    for words in (["shim", "status"], ["shim", "status", "--json"], ["shim", "log"], ["doctor"], ["pulse"]):
        results.append(bob.kronicle(*words, KRONICLE_STORE=url))
    results.append(bob.pulse("--store", url + "_typo", "--", "psql", url))
    assert PASSWORD not in repr(results) + server.log.read_text()
    written = [path for path in bob.sandbox.root.rglob("*") if path.is_file()]
    assert [path for path in written if PASSWORD.encode() in path.read_bytes()] == []


def test_a_missing_driver_names_the_extra(ann):
    without = "import sys; sys.modules['psycopg'] = None; from kronicle_shims.entry import main; main()"
    failed = ann.run([sys.executable, "-c", without, "put", "policy", "runbook.md"])
    assert failed.exit_code == 2 and "[postgres]" in failed.stderr and failed.stderr.count("\n") == 1


def test_export_and_import_move_a_ledger_to_the_server_and_back(tmp_path, remote, url, ann, bob):
    alone, file = {"KRONICLE_STORE": None}, tmp_path / "ledger.jsonl"
    bob.kronicle("put", "policy", "-", input="Deploy to prod-a.", **alone).ok()
    bob.kronicle("put", "policy", "-", "--actor", "ann", input="Deploy to prod-b.", **alone).ok()
    head = bob.kronicle("export", "--out", file, "--with-reads", "--json", **alone).ok().json["head"]
    ann.kronicle("import", "--in", file).ok()
    assert ann.kronicle("verify-chain", "--json").ok().json["head"] == head
    assert [ann.pulse("--actor", name, *APPLY).exit_code for name in ("ann", "bob")] == [0, 77]

    ann.kronicle("freeze", "--reason", "incident", "--commands", "helm").ok()
    head = ann.kronicle("export", "--out", file, "--with-reads", "--json").ok().json["head"]
    cat = fleet.machine(tmp_path, "cat", remote, None)
    cat.kronicle("import", "--in", file).ok()
    assert cat.kronicle("verify-chain", "--json").ok().json["head"] == head
    assert [cat.pulse("--actor", name, *APPLY).exit_code for name in ("ann", "bob")] == [0, 77]
    assert cat.pulse("--json", "--", "helm", "install", "x").json["reason"] == "frozen"


def test_clones_by_two_urls_of_one_repository_share_documents_and_freezes(ann, bob):
    ann.run("git remote set-url origin git@ssh.dev.azure.com:v3/org/project/repo").ok()
    bob.run("git remote set-url origin https://org@dev.azure.com/org/project/_git/repo").ok()
    put(ann, "Deploy to prod-a.")
    bob.read("policy")
    put(ann, "Deploy to prod-b.")
    assert bob.pulse(*APPLY).exit_code == 77
    bob.read("--pending")
    bob.pulse(*APPLY).ok()
    ann.kronicle("freeze", "--reason", "incident").ok()
    assert bob.pulse(*APPLY).exit_code == 77


def test_checking_the_ledger_through_a_pooler_leaves_it_writable_for_others(server, url, tmp_path, remote):
    with postgres.pooler(server, size=1) as through:
        ann = fleet.machine(tmp_path, "ann", remote, through(url))
        put(ann, "Deploy to prod-a.")
        ann.kronicle("verify-chain").ok()
        ann.kronicle("doctor")
        assert sql(through(url), "SHOW transaction_read_only") == [("off",)]
        ann.kronicle("freeze", "--reason", "incident").ok()
