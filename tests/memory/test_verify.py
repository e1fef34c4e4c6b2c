import base64

import pytest
import rfc8785
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger.integrity import keys
from kronicle_shims.memory.audit import audit_assumptions
from kronicle_shims.memory.facts import remember
from kronicle_shims.memory.verify import verify
from kronicle_shims.memory.write import supersede


@pytest.fixture(params=["receipt", "receipt_id"])
def check(request, agent):
    """Checks a hit by one of the two forms of its receipt, over a new connection."""
    return lambda hit: verify(agent("checker").session, **{request.param: hit[request.param]})


def recalled(reader, query="prod-a"):
    return reader.hit(query, receipts="inline")


def outcome(result):
    return result["status"], result["reason"]


def test_a_stranger_can_check_a_receipts_signature(alice, sandbox):
    alice.put()
    receipt = recalled(alice)["receipt"]
    signature = base64.b64decode(receipt.pop("signature"))
    key = load_pem_public_key(keys.signer(str(sandbox.data)).public_key_pem.encode())
    key.verify(signature, rfc8785.dumps(receipt))
    assert (receipt["v"], receipt["workspace"], len(receipt)) == (2, "local", 12)
    assert len(receipt["receipt_id"]) <= 100


def test_a_receipt_follows_its_block_through_edits_on_disk(alice, project, check):
    alice.track()
    hit = recalled(alice)
    project.edit("runbook.md", "undo", "revert")
    assert outcome(check(hit)) == ("VERIFIED", "verified")
    for depth, (old, new) in enumerate([("prod-a", "prod-b"), ("prod-b", "prod-c")], 1):
        project.edit("runbook.md", old, new)
        result = check(hit)
        assert (result["status"], result["supersession_depth"]) == ("SUPERSEDED", depth)
    assert result["current_block_id"] == alice.hit("prod-c")["block_id"]
    project.edit("runbook.md", "Deploys go to prod-c first.\n\n", "")
    assert check(hit)["status"] == "TOMBSTONED"


def test_a_removed_block_gives_its_reason(alice, check):
    alice.put()
    hit = recalled(alice)
    supersede.tombstone_block(alice.session, hit["block_id"], "retired")
    assert check(hit)["tombstone_reason"] == "retired"


def test_a_deleted_file_is_a_stale_source(alice, project, check):
    alice.track()
    hit = recalled(alice)
    (project.path / "runbook.md").unlink()
    assert (check(hit)["status"], check(hit)["source_drift"]["state"]) == ("STALE_SOURCE", "missing")


def test_a_copy_goes_stale_with_the_file_that_it_is_bound_to(alice, project, check):
    project.kronicle("put", "copy", "runbook.md", "--bind-git").ok()
    hit = recalled(alice)
    assert check(hit)["status"] == "VERIFIED"
    project.edit("runbook.md", "prod-a", "prod-b")
    drift = check(hit)["source_drift"]
    assert drift["bound_blob_sha"] == project.run("git rev-parse HEAD:runbook.md").stdout.strip()
    assert (drift["state"], drift["diff_stat"]["insertions"]) == ("changed", 1)


def test_a_read_only_store_does_not_vouch_for_a_file_that_changed(agent, alice, project):
    alice.track()
    changed, kept = recalled(alice), recalled(alice, "undo")
    project.edit("runbook.md", "prod-a", "prod-b")
    result = verify(agent("x", read_only=True).session, receipts=[kept["receipt"], changed["receipt"]])
    assert (result["status"], result["counts"]) == ("STALE_SOURCE", {"VERIFIED": 1, "STALE_SOURCE": 1})


@pytest.mark.parametrize(
    ("change", "reason"),
    [("content = 'evil'", "content_tampered"), ("status = 'superseded'", "projection_mismatch")],
)
def test_a_row_edited_by_hand_is_unverified(alice, by_hand, check, change, reason):
    alice.put()
    hit = recalled(alice)
    by_hand(f"UPDATE blocks SET {change} WHERE block_id = ?", hit["block_id"])
    assert outcome(check(hit)) == ("UNVERIFIED", reason)


@pytest.mark.parametrize(
    ("change", "signed_again", "reason"),
    [
        ({"block_id": 7}, False, "malformed_receipt"),
        ({"signature": None}, False, "unsigned_receipt"),
        ({"key_id": "ed25519-0000000000000000"}, False, "unknown_key"),
        ({"revision": 9}, False, "signature_invalid"),
        ({"signature": "!"}, False, "signature_invalid"),
        ({"block_id": "gone"}, True, "unknown_block"),
        ({"content_hash": "0" * 64}, True, "content_hash_mismatch"),
        ({"chain_seq": 999}, True, "chain_seq_unknown"),
        ({"chain_head_hash": "0" * 64}, True, "chain_head_mismatch"),
    ],
)
def test_each_spoiled_field_has_its_reason(alice, sandbox, change, signed_again, reason):
    alice.put()
    receipt = recalled(alice)["receipt"] | change
    if signed_again:
        del receipt["signature"]
        receipt["signature"] = keys.signer(str(sandbox.data)).sign(receipt)
    assert outcome(verify(alice.session, receipt=receipt)) == ("UNVERIFIED", reason)


def test_an_id_cannot_be_made_up(alice):
    alice.put()
    one, other = recalled(alice), recalled(alice, "on-call")
    forged = one["receipt_id"].replace(one["block_id"], other["block_id"])
    results = verify(alice.session, receipt_ids=[forged, "nonsense", "\ud800"])["results"]
    assert [each["reason"] for each in results] == [
        "signature_invalid",
        "malformed_receipt",
        "malformed_receipt",
    ]
    with pytest.raises(KronicleError):
        verify(alice.session)


def test_claims_are_graded(alice, project):
    first = alice.put(markdown="Use prod-a.\n\nPage Ops.\n\nKeep logs.\n")
    replaced, removed, kept = (block["block_id"] for block in first["blocks"])
    supersede.supersede_block(alice.session, replaced, "Use prod-b.", "moved")
    supersede.tombstone_block(alice.session, removed, "gone")
    remember.remember(alice.session, "5432", "config", key="port")
    remember.correct(alice.session, "port", "6543", "config")
    alice.put("copy", (project.path / "runbook.md").read_text(), source_path="runbook.md", bind_git=True)
    alice.track()
    project.edit("runbook.md", "prod-a", "prod-b")
    claims = [
        (kept, "Keep logs.", "current"),
        (kept, first["blocks"][2]["content_hash"], "current"),
        (kept, "Drop logs.", "contradicted"),
        (replaced, "Use prod-a.", "stale"),
        (removed, "Page Ops.", "retracted"),
        ("notes", 3, "current"),
        ("notes", "Use prod-b.\n\nKeep logs.", "current"),
        ("notes", 1.0, "stale"),
        ("notes", "Use prod-a.\n\nPage Ops.\n\nKeep logs.\n", "stale"),
        ("notes", 4, "contradicted"),
        ("port", 6543, "current"),
        ("port", "5432", "stale"),
        ("port", 1, "contradicted"),
        ("copy", 1, "stale_source"),
        ("runbook.md", 1, "stale"),
        ("head", first["head"]["seq"], "stale"),
        ("head", first["head"]["hash"], "stale"),
        ("head", 10**30, "contradicted"),
        ("nothing\0", "x", "unknown"),
    ]
    audit = audit_assumptions(
        alice.session, [{"symbol": symbol, "value": value} for symbol, value, _ in claims]
    )
    assert [each["verdict"] for each in audit["results"]] == [verdict for *_, verdict in claims]
    assert (
        audit_assumptions(alice.session, [{"symbol": "head", "value": audit["head"]["seq"]}])["counts"][
            "current"
        ]
        == 1
    )
    assert len(alice.pending()) == 1
