"""Appending to the chain. Whatever is appended is applied to the derived tables in the same transaction."""

import os
from collections.abc import Iterable
from typing import Any

from kronicle_shims import times
from kronicle_shims.hashing import new_uuid
from kronicle_shims.ledger import events, projection
from kronicle_shims.ledger.canonical import canonical
from kronicle_shims.ledger.events import Event, EventType, Head
from kronicle_shims.store.base import Row, Store, insert_sql

Draft = tuple[str, dict[str, Any]]  # An event's type and payload.

COLUMNS = (
    *("seq", "event_type", "actor_id", "occurred_at", "version_of"),
    *("body", "nonce", "prev_hash", "this_hash", "idempotency_key"),
)
_INSERT = insert_sql("events", COLUMNS)
_BATCH_EVENTS = 500
_BATCH_CHARACTERS = 4_000_000


def append(store: Store, actor: str, drafts: Iterable[Draft], idempotency_key: str | None = None) -> Head:
    """Chains the drafts in order. The first one carries the key."""
    with store.writing():
        head = events.head(store)
        return extend(store, head, _linked(head, actor, drafts, idempotency_key))


def extend(store: Store, head: Head, linked: Iterable[Event]) -> Head:
    """Stores events that already follow from `head`, and returns the new head. Needs the write lock."""
    batch: list[Event] = []
    characters = 0
    for event in linked:
        batch.append(event)
        characters += len(event.body)
        head = Head(event.seq, event.this_hash, projection.standing_after(head.standing, event))
        if event.event_type == EventType.LEDGER_PURGED:
            store.note_purge(event.seq)
        if len(batch) >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS:
            _store(store, batch)
            batch, characters = [], 0
    _store(store, batch)
    store.execute("UPDATE head SET seq = ?, hash = ?, standing = ?, seal = ?", head.row())
    return head


def row(event: Event) -> Row:
    """The event as COLUMNS."""
    return (
        *(event.seq, event.event_type, event.actor_id, event.occurred_at, projection.version_of(event)),
        *(event.body, event.nonce, event.prev_hash, event.this_hash, event.idempotency_key),
    )


def _store(store: Store, batch: list[Event]) -> None:
    store.execute_many(_INSERT, map(row, batch))
    projection.apply(store, batch)


def _linked(head: Head, actor: str, drafts: Iterable[Draft], key: str | None) -> Iterable[Event]:
    seq, previous, moment = head.seq, head.hash, times.iso(times.now())
    for event_type, payload in drafts:
        seq += 1
        fields = {
            "event_id": new_uuid(),
            "event_type": str(event_type),
            "actor_id": actor,
            "occurred_at": moment,
            "payload": payload,
        }
        event = Event(seq, canonical(fields), os.urandom(16).hex(), previous, "", key, fields)
        event.this_hash = previous = event.computed_hash()
        key = None
        yield event
