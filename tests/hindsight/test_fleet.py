"""Looking back from either of two machines that share one PostgreSQL."""

from tests.support import fleet, postgres


def test_every_view_covers_the_shared_store_and_outlives_it(tmp_path):
    remote = fleet.origin(tmp_path)
    with postgres.running() as server:
        url = server.new_database()
        ann, bob = (fleet.machine(tmp_path, name, remote, url) for name in ("ann", "bob"))
        ann.kronicle("put", "policy", "-", input="Use prod-a.").ok()
        bob.read("policy", "runbook.md")
        foretold = ann.kronicle("impact", "policy", "--with", "-", input="Use prod-b.").ok().stdout
        assert "bob would be refused" in foretold
        ann.kronicle("put", "policy", "-", input="Use prod-b.").ok()
        assert bob.pulse("--", "terraform", "apply").exit_code == 77
        ann.kronicle("shim", "ack", "--operator", "--reason", "told him").ok()
        for machine in (ann, bob):
            found = machine.kronicle("why", "--json").ok().json
            assert found["matches"] and found["obstacles"][0]["cleared_by"]["detail"] == "told him"
            assert found["reads"][0]["changed_by"][0]["author"] == "ann"
            listed = machine.kronicle("timeline", "--json", "--at", "now").ok().json
            assert [entry["what"] for entry in listed["entries"]].count("refused") == 1
            assert "Use prod-b." in [document["text"] for document in listed["documents"]]
        assert "[-prod-a-]{+prod-b+}" in bob.kronicle("history", "policy").ok().stdout
        assert ann.kronicle("report", "--out", "r.html", "--json").ok().json["refusals"] == 1

        bob.edit("runbook.md", "prod-a", "prod-c")
        assert bob.pulse().exit_code == 77
        assert "another machine" in ann.kronicle("why").ok().stdout
    alone = bob.kronicle("why").ok().stdout
    assert "{+prod-c+}" in alone and "shared store is left out" in alone
    assert "{+prod-c+}" in bob.kronicle("history", "runbook.md").ok().stdout
