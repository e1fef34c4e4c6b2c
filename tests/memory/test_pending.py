import pytest

from kronicle_shims.memory import pending
from kronicle_shims.memory.orient.briefing import orient
from kronicle_shims.memory.verify import verify
from kronicle_shims.memory.write import supersede


def named(block):
    return {"block_id": block["block_id"], "content_hash": block["content_hash"]}


def test_a_pending_change_names_the_block_that_was_read_and_the_current_one(alice, bob):
    put = bob.put()
    target, paging = put["blocks"][2], put["blocks"][4]
    head = bob.put("note", "Start with prod-a.", derived_from=[named(target)])
    alice.recall("prod-a first"), alice.recall("engineer")
    new = supersede.supersede_block(bob.session, target["block_id"], "Deploys go to prod-b.", "moved")
    removed = supersede.tombstone_block(bob.session, paging["block_id"], "gone")
    for listed in (pending.pending(alice.session), orient(alice.session)):
        removal, change = listed["pending"]
        assert (removal["seq"], removal["current"]) == (removed["head"]["seq"], None)
        assert change["read"] == {**named(target), "head_seq": head["head"]["seq"]}
        assert change["current"] == {"block_id": new["new_block_id"], "content_hash": new["content_hash"]}
        assert (change["seq"], change["resolve"]) == (new["head"]["seq"], "kronicle read --pending")
        assert change["derived_notes"] == [{"doc_slug": "note", "block_id": head["blocks"][0]["block_id"]}]


def test_changes_on_disk_are_named_too(alice, project):
    alice.track()
    project.edit("runbook.md", "## Rollback", "No deploys today.\n\n### Rollback")
    changes = pending.pending(alice.session)["pending"]
    assert all(change["seq"] and change["current"] for change in changes)
    assert [change["seq"] for change in changes] == sorted(change["seq"] for change in changes)
    assert all((change["read"]["block_id"] is None) == (change["change"] == "added") for change in changes)
    (project.path / "runbook.md").unlink()
    report = pending.pending(alice.session)
    assert {(each["change"], each["seq"]) for each in report["pending"]} == {
        ("missing", report["head"]["seq"])
    }


def test_a_stale_note_is_what_was_read_and_its_source_is_what_is_current(alice, bob):
    source = bob.put()["blocks"][2]
    [note] = alice.put("note", "Start with prod-a.", derived_from=[named(source)])["blocks"]
    new = supersede.supersede_block(bob.session, source["block_id"], "Deploys go to prod-b.", "moved")
    [change] = pending.pending(alice.session)["pending"]
    assert (change["kind"], change["read"]["block_id"]) == ("derived", note["block_id"])
    assert change["current"]["block_id"] == new["new_block_id"]


@pytest.mark.parametrize("column", ["content", "heading_path", "doc_id"])
def test_a_source_that_was_edited_by_hand_is_not_shown_through_its_note(alice, bob, by_hand, column):
    source = bob.put()["blocks"][2]
    bob.put("note", "Start slowly.", derived_from=[named(source)])
    supersede.supersede_block(bob.session, source["block_id"], "Deploys go to prod-b.", "moved")
    by_hand(f"UPDATE blocks SET {column} = 'forged' WHERE block_id = ?", source["block_id"])
    briefing = orient(alice.session)
    assert not briefing["integrity"]["ok"]
    hit = alice.hit("slowly")
    assert (hit["authority"], hit["authority_reason"]) == ("never_act", "integrity_failed")
    assert verify(alice.session, receipt_id=hit["receipt_id"])["status"] == "UNVERIFIED"
    assert "forged" not in str([hit, briefing])
