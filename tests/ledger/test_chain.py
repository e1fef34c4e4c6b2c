import pytest
import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from kronicle_shims import hashing, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger import chain, decisions, events, stored_documents
from kronicle_shims.ledger.canonical import canonical
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.store import creation, schema
from kronicle_shims.store.address import without_password
from kronicle_shims.store.workspace import Workspace

VECTORS = [
    (
        "6f1c2a3e-8b4d-4c5e-9f60-1a2b3c4d5e6f",
        {"b": 2, "nested": {"z": [1, 2], "y": None}, "a": "x"},
        "000102030405060708090a0b0c0d0e0f",
        "7433c20300c2d4754590bc84201e59784ab5d32601a0ffdf8805519729fb7d7b",
    ),
    (
        "7a2d3b4f-9c5e-4d6f-a071-2b3c4d5e6f70",
        {"a": "y"},
        "101112131415161718191a1b1c1d1e1f",
        "a271676cbace94eb0aef27889573fb0629afb55127d32c830cc27066c65007fb",
    ),
]


@pytest.fixture
def workspace(tmp_path):
    creation.create(str(tmp_path / "a store? #1 100%"))
    with Workspace(str(tmp_path / "a store? #1 100%")) as opened:
        yield opened


def test_hashes_match_the_formats_vectors():
    previous = hashing.sha256(b"kronicle-lite-genesis-v1")
    assert previous == schema.GENESIS
    common = {"event_type": "note.added", "actor_id": "alice", "occurred_at": "2026-01-01T00:00:00.000Z"}
    for seq, (event_id, payload, nonce, expected) in enumerate(VECTORS, 1):
        body = canonical({**common, "event_id": event_id, "payload": payload})
        previous = events.Event(seq, body, nonce, previous, "").computed_hash()
        assert previous == expected
    assert hashing.content_hash("Use blue/green for the API.").startswith("22dc95c8312b3e93aa2a15d4be929b7f")


EXACT = st.integers(1 - 2**53, 2**53 - 1) | st.floats(allow_nan=False, allow_infinity=False)
KEYS = st.text(st.characters(codec="ascii")) | st.text()
JSON = st.recursive(
    st.none() | st.booleans() | EXACT | st.text(), lambda v: st.lists(v) | st.dictionaries(KEYS, v)
)


@given(JSON)
@settings(max_examples=300)
def test_canonical_json_is_the_standards(value):
    assert canonical(value) == rfc8785.dumps(value).decode()


def test_every_character_is_written_as_the_standard_writes_it():
    text = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code <= 0xDFFF)
    assert canonical(text) == rfc8785.dumps(text).decode()


def test_a_write_that_fails_midway_leaves_nothing(workspace):
    drafts = [("note.added", {"n": n}) for n in range(600)] + [("note.added", {"text": "\ud800"})]
    with pytest.raises(KronicleError):
        chain.append(workspace.local, "a", drafts)
    assert events.head(workspace.local).seq == 0


def test_reads_and_decisions_go_after_90_days_but_not_those_of_an_actor_at_work(workspace, monkeypatch):
    for actor in ("idle", "busy"):
        stored_documents.put(workspace, stored_documents.Put("note", "Text."), actor)
    decisions.record(workspace.data_dir, decisions.Decision(id="old", at=times.iso(times.now())))
    start = times.now()
    for day in range(92, 99):
        later = start + day * times.DAY
        monkeypatch.setattr(times, "now", lambda later=later: later)
        stored_documents.put(workspace, stored_documents.Put("other", f"Day {day}."), "busy")
        decisions.record(workspace.data_dir, decisions.Decision(id=str(day), at=times.iso(later)))
    [busy] = actors.everyone(workspace.local)
    assert len(reads.of_actor(workspace.local, busy)) == 2
    assert [read.actor_id for read in reads.history(workspace.local)] == ["busy", "busy"]
    assert [decision.id for decision in decisions.recent(workspace.data_dir)] == [
        str(n) for n in range(98, 91, -1)
    ]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://app:p%40ss@db/x?sslmode=require", "postgresql://app@db/x?sslmode=require"),
        ("postgresql://app:p@s/s?w@db/x", "postgresql://app@db/x"),
        ("postgres://db/x?password=p@ss&user=app", "postgres://db/x?user=app"),
        ("postgres://db/x?PASSWORD=a&pass%77ord=b&pwd=c&passfile=f", "postgres://db/x?passfile=f"),
        ("postgresql:///x", "postgresql:///x"),
    ],
)
def test_a_stores_url_is_shown_without_its_password(url, shown):
    assert without_password(url) == shown


def test_a_decision_that_was_spoiled_is_passed_over(workspace):
    for name, compared in (("whole", [[1, "=", False]]), ("spoiled", [[1]])):
        decision = decisions.Decision(id=name, at=times.iso(times.now()), compared=compared)
        decisions.record(workspace.data_dir, decision)
    assert [decision.id for decision in decisions.recent(workspace.data_dir)] == ["whole"]
