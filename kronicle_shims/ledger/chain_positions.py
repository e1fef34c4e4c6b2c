"""Places in the chain: by hash, by time, and those of a document's versions."""

from collections.abc import Iterator

from kronicle_shims import times
from kronicle_shims.ledger import events
from kronicle_shims.ledger.events import Event
from kronicle_shims.store import schema
from kronicle_shims.store.base import Store


def hash_at(store: Store, seq: int) -> str | None:
    """As it is stored, and unchecked. None beyond the head."""
    row = store.one("SELECT this_hash FROM events WHERE seq = ?", (seq,)) if seq else (schema.GENESIS,)
    return str(row[0]) if row else None


def seq_of(store: Store, event_hash: str) -> int | None:
    if event_hash == schema.GENESIS:
        return 0
    row = store.one("SELECT seq FROM events WHERE this_hash = ?", (event_hash,))
    return int(row[0]) if row else None


def seq_by(store: Store, moment: int, least: int) -> int:
    """Where the chain stood at that moment, when it is known to have reached `least`."""
    newest = "SELECT seq FROM events WHERE seq > ? AND occurred_at <= ? ORDER BY seq DESC LIMIT 1"
    return int((store.one(newest, (least, times.iso(moment))) or (least,))[0])


def is_by(store: Store, seq: int, actor: str) -> bool:
    return store.one("SELECT 1 FROM events WHERE seq = ? AND actor_id = ?", (seq, actor)) is not None


def unchecked_after(store: Store, seq: int) -> Iterator[Event]:
    """Altered events too, oldest first. Use it inside a transaction."""
    newer = f"SELECT {events.EVENT_COLUMNS} FROM events e WHERE seq > ? ORDER BY seq"
    return (Event(*row) for row in store.stream(newer, (seq,)))


def of_types(store: Store, *event_types: str) -> list[Event]:
    with store.reading():
        return list(events.select(store, f"event_type IN ({', '.join('?' * len(event_types))})", event_types))


def versions_of(store: Store, doc_id: str) -> Iterator[Event]:
    """Newest first."""
    found = store.query("SELECT seq FROM events WHERE version_of = ? ORDER BY seq DESC", (doc_id,))
    return (events.get(store, seq) for (seq,) in found)


def next_version(store: Store, doc_id: str, seq: int) -> int | None:
    following = "SELECT min(seq) FROM events WHERE version_of = ? AND seq > ?"
    found: int | None = store.query(following, (doc_id, seq))[0][0]
    return found


def last_missing(store: Store, doc_id: str, after: int) -> int | None:
    """The newest event that says that the document's file is gone."""
    with store.reading():
        found = events.select(store, "seq > ? AND event_type = 'document.missing'", (after,))
        return max((event.seq for event in found if event.payload["doc_id"] == doc_id), default=None)


def version_before(store: Store, doc_id: str, seq: int) -> Event | None:
    newest = store.query("SELECT max(seq) FROM events WHERE version_of = ? AND seq < ?", (doc_id, seq))[0][0]
    return events.get(store, newest) if newest else None
