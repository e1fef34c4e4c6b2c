import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.integrity import keys
from kronicle_shims.ledger.integrity.merkle import Roots
from tests.support.database import sql, stored_bytes

VECTORS = (
    "7433c20300c2d4754590bc84201e59784ab5d32601a0ffdf8805519729fb7d7b",
    "a271676cbace94eb0aef27889573fb0629afb55127d32c830cc27066c65007fb",
)


def roots(hashes, ranges):
    found = Roots(ranges)
    for seq, this_hash in enumerate(hashes, 1):
        found.add(Event(seq, "", "", "", this_hash))
    return found.found


def test_the_root_of_the_published_vectors():
    assert roots(VECTORS, [(1, 2)]) == {
        (1, 2): "cb7ed764916eb3bbfaa78d0856c79c68841dc2a8163c8d011fd7b74756b4700b"
    }


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)).map(lambda pair: tuple(sorted(pair)))))
def test_roots_in_one_pass_are_those_of_the_tree_built_level_by_level(ranges):
    def root(first, last):
        leaves = (f'{{"seq":{seq},"this_hash":"{seq:064x}"}}' for seq in range(first, last + 1))
        level = [hashlib.sha256(leaf.encode()).digest() for leaf in leaves]
        while len(level) > 1:
            pairs = [level[start : start + 2] for start in range(0, len(level), 2)]
            level = [hashlib.sha256(b"".join(pair)).digest() if pair[1:] else pair[0] for pair in pairs]
        return level[0].hex()

    assert roots([f"{seq:064x}" for seq in range(1, 41)], ranges) == {pair: root(*pair) for pair in ranges}


def test_a_whole_store_verifies_and_is_not_written_to(used):
    before = stored_bytes(used.sandbox)
    result = used.kronicle("verify-chain", "--json").ok().json
    assert (result["ok"], result["events_checked"], result["first_mismatch"]) == (True, 10, None)
    assert (result["projection"]["documents_checked"], result["projection"]["blocks_checked"]) == (2, 6)
    assert stored_bytes(used.sandbox) == before


@pytest.mark.parametrize(
    ("damage", "kind", "seq"),
    [
        ("UPDATE events SET body = replace(body, 'Target', 'Tarjet') WHERE seq = 3", "hash_mismatch", 3),
        ("UPDATE events SET nonce = '00' WHERE seq = 10", "hash_mismatch", 10),
        ("UPDATE events SET prev_hash = this_hash WHERE seq = 4", "link_broken", 4),
        ("UPDATE events SET body = '{' WHERE seq = 2", "payload_unparseable", 2),
        ("UPDATE events SET body = CAST(x'ff' AS TEXT) WHERE seq = 2", "payload_unparseable", 2),
        ("DELETE FROM events WHERE seq = 5", "seq_gap", 5),
        ("DELETE FROM events WHERE seq = 10", "head_mismatch", 10),
        ("DELETE FROM events", "head_mismatch", 10),
        ("UPDATE head SET hash = 'x'", "head_mismatch", 10),
        ("UPDATE head SET standing = '3'", "head_mismatch", 10),
        ("DELETE FROM head", "head_mismatch", 10),
    ],
)
def test_a_broken_chain_fails_with_its_kind_and_seq(used, damage, kind, seq):
    sql(used.sandbox, damage)
    result = used.kronicle("verify-chain", "--json")
    assert (result.exit_code, result.json["ok"]) == (1, False)
    assert (result.json["first_mismatch"]["kind"], result.json["first_mismatch"]["seq"]) == (kind, seq)
    assert f"{kind} at seq {seq}" in result.stderr


def test_a_range_checks_only_its_events_and_the_head_if_it_gets_there(used):
    used.kronicle("checkpoint").ok()
    sql(used.sandbox, "UPDATE events SET nonce = '00' WHERE seq = 2")
    result = used.kronicle("verify-chain", "--from-seq", "3", "--json").ok().json
    assert (result["events_checked"], result["projection"]) == (8, None)
    assert result["checkpoints"][0]["reason"] == "range_outside_verified"
    assert used.kronicle("verify-chain", "--to-seq", "11").exit_code == 2
    sql(used.sandbox, "DELETE FROM events WHERE seq = 10")
    assert "seq 10" in used.kronicle("verify-chain", "--from-seq", "3").stderr
    assert used.kronicle("verify-chain", "--from-seq", "10").exit_code == 1


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ("UPDATE checkpoints SET record = json_set(record, '$.root', '00')", "signature_invalid"),
        ("UPDATE checkpoints SET record = 'x'", "signature_invalid"),
        ("UPDATE checkpoints SET record = json_set(record, '$.key_id', 'ed25519-0')", "unknown_key"),
    ],
)
def test_an_altered_checkpoint_fails(used, damage, reason):
    used.kronicle("checkpoint").ok()
    sql(used.sandbox, damage)
    result = used.kronicle("verify-chain", "--json")
    assert (result.exit_code, result.json["checkpoints"][0]["reason"]) == (1, reason)


def test_a_checkpoint_is_signed_over_its_range_and_root_with_a_private_key(used):
    made = used.kronicle("checkpoint", "--from-seq", "2", "--to-seq", "6", "--json").ok().json
    statement = {"v": 1, "from_seq": 2, "to_seq": 6, "leaf_count": 5, "root": made["root"]}
    pem = keys.signer(str(used.sandbox.data)).public_key_pem
    assert keys.is_signed(pem, statement, made["signature"])
    assert not keys.is_signed(pem, {**statement, "to_seq": 7}, made["signature"])
    assert not keys.is_signed(pem, statement, "not base64")
    assert (used.sandbox.data / "signing.key").stat().st_mode & 0o777 == 0o600


def test_a_broken_chain_is_not_signed(used):
    sql(used.sandbox, "UPDATE events SET nonce = '00' WHERE seq = 2")
    assert used.kronicle("checkpoint").exit_code == 1
    assert sql(used.sandbox, "SELECT * FROM checkpoints") == []


def test_processes_that_need_the_key_at_once_get_the_same_one(used):
    result = used.run(
        "for n in 1 2 3 4; do kronicle checkpoint --json | grep -o 'ed25519-[0-9a-f]*' & done; wait"
    )
    assert len(result.stdout.split()) == 4 and len(set(result.stdout.split())) == 1
