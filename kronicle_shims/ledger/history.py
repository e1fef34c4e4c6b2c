"""Queries about the past: earlier versions, events and reads. Use those that give an iterator inside a transaction."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from kronicle_shims.ledger import events
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store import schema
from kronicle_shims.store.base import Store, marks

_LAST = 2**63 - 1
_PAGE = 500


def versions(store: Store, doc_id: str, after: int = 0, through: int = _LAST) -> Iterator[Event]:
    """Oldest first."""
    return events.select(store, "version_of = ? AND seq > ? AND seq <= ?", (doc_id, after, through))


def newest_version(store: Store, doc_id: str, through: int) -> Event | None:
    return _event(store, "max", "version_of = ? AND seq <= ?", doc_id, through)


def next_version(store: Store, doc_id: str, after: int) -> Event | None:
    return _event(store, "min", "version_of = ? AND seq > ?", doc_id, after)


def versions_at(store: Store, at: str) -> Iterator[Event]:
    """The newest of each document, at that time."""
    sql = "SELECT max(seq) FROM events WHERE version_of IS NOT NULL AND occurred_at <= ? GROUP BY version_of"
    return (events.get(store, seq) for (seq,) in store.stream(sql, (at,)))


def version_with(store: Store, doc_id: str, text_hash: str, near: int) -> Event | None:
    """A text can come back, so the version that stood at `near` counts, or else the first after it."""
    then = newest_version(store, doc_id, near)
    if then and then.payload["markdown_hash"] == text_hash:
        return then
    searches = (
        ("min", "version_of = ? AND seq > ?", (doc_id, near)),
        ("max", "version_of = ?", (doc_id,)),
        # Another file stood in: a link was pointed elsewhere, or the worktree is gone.
        ("max", "version_of IS NOT NULL", ()),
    )
    pattern = f'%"markdown_hash":"{text_hash}"%'  # No column holds it.
    for which, where, parameters in searches:
        version = _event(store, which, f"{where} AND body LIKE ?", *parameters, pattern)
        if version and version.payload["markdown_hash"] == text_hash:
            return version
    return None


def next_block_ending(store: Store, doc_id: str, after: int) -> Event | None:
    sql = "SELECT min(ended_seq) FROM blocks WHERE doc_id = ? AND ended_seq > ?"
    seq = store.query(sql, (doc_id, after))[0][0]
    return events.get(store, seq) if seq else None


def of_types(store: Store, types: Sequence[str], after: int = 0, through: int = _LAST) -> list[Event]:
    """Oldest first."""
    where = f"seq > ? AND seq <= ? AND event_type IN {marks(types)}"
    with store.reading():
        return list(events.select(store, where, (after, through, *map(str, types))))


def events_between(
    store: Store, since: str, until: str, types: Sequence[str] = (), actor_id: str | None = None
) -> Iterator[Event]:
    """Newest first. Without `types`, all but those about single blocks."""
    where = f"event_type IN {marks(types)}" if types else "substr(event_type, 1, 6) <> 'block.'"
    where += " AND occurred_at BETWEEN ? AND ?"
    parameters = [*map(str, types), since, until]
    if actor_id:
        where += " AND actor_id = ?"
        parameters.append(actor_id)
    for (seq,) in store.stream(f"SELECT seq FROM events WHERE {where} ORDER BY seq DESC", parameters):
        yield events.get(store, seq)


def last_by(
    store: Store, actor_id: str, event_type: str, through: int, or_during: tuple[str, str]
) -> Event | None:
    where = "event_type = ? AND actor_id = ? AND (seq <= ? OR occurred_at BETWEEN ? AND ?)"
    return _event(store, "max", where, str(event_type), actor_id, through, *or_during)


def seq_at(store: Store, at: str, least: int = 0) -> int:
    """Where the chain stood at that time, when it is known to have reached `least`."""
    sql = "SELECT seq FROM events WHERE seq > ? AND occurred_at <= ? ORDER BY seq DESC LIMIT 1"
    return int((store.one(sql, (least, at)) or (least,))[0])


def hash_at(store: Store, seq: int) -> str | None:
    """As it is stored, and unchecked. None beyond the head."""
    row = store.one("SELECT this_hash FROM events WHERE seq = ?", (seq,)) if seq else (schema.GENESIS,)
    return str(row[0]) if row else None


def seq_of(store: Store, event_hash: str) -> int | None:
    if event_hash == schema.GENESIS:
        return 0
    row = store.one("SELECT seq FROM events WHERE this_hash = ?", (event_hash,))
    return int(row[0]) if row else None


def is_by(store: Store, seq: int, actor: str) -> bool:
    return store.one("SELECT 1 FROM events WHERE seq = ? AND actor_id = ?", (seq, actor)) is not None


def unchecked_after(store: Store, seq: int) -> Iterator[Event]:
    """Altered events too, oldest first. Use it inside a transaction."""
    newer = f"SELECT {events.EVENT_COLUMNS} FROM events e WHERE seq > ? ORDER BY seq"
    return (Event(*row) for row in store.stream(newer, (seq,)))


def versions_newest_first(store: Store, doc_id: str) -> Iterator[Event]:
    found = store.query("SELECT seq FROM events WHERE version_of = ? ORDER BY seq DESC", (doc_id,))
    return (events.get(store, seq) for (seq,) in found)


def last_missing(store: Store, doc_id: str, after: int) -> int | None:
    """The newest event that says that the document's file is gone."""
    with store.reading():
        found = events.select(store, "seq > ? AND event_type = 'document.missing'", (after,))
        return max((event.seq for event in found if event.payload["doc_id"] == doc_id), default=None)


def shared_decisions(store: Store, since: str = "") -> Iterator[dict[str, Any]]:
    """Newest first."""
    rows = store.stream("SELECT record FROM decisions WHERE at >= ? ORDER BY at DESC", (since,))
    return (json.loads(record) for (record,) in rows)


def last_read_id(moment: int) -> int:
    """The highest id that a read of that millisecond can have."""
    return moment * 1000 + 999


def read_by_id(store: Store, read_id: int) -> Read | None:
    return next(iter(reads.history(store, "read_id = ?", (read_id,))), None)


def has_read_since(store: Store, actor_id: str, moment: int, via: str) -> bool:
    return bool(
        reads.history(store, "read_id >= ? AND actor_id = ? AND via = ?", (moment * 1000, actor_id, via))
    )


def reads_after(
    store: Store, doc_id: str, actor_ids: Sequence[str], read_id: int, not_via: Sequence[str]
) -> list[Read]:
    """Oldest first."""
    where = f"doc_id = ? AND read_id > ? AND via NOT IN {marks(not_via)} AND actor_id IN {marks(actor_ids)}"
    return reads.history(store, where, (doc_id, read_id, *not_via, *actor_ids))


def newest_read(
    store: Store, actor_id: str, doc_id: str, through: int, *, via: str = "", not_via: Sequence[str] = ()
) -> Read | None:
    where, parameters = "actor_id = ? AND doc_id = ? AND read_id <= ?", [actor_id, doc_id, through]
    if via:
        where += " AND via = ?"
        parameters.append(via)
    if not_via:
        where += f" AND via NOT IN {marks(not_via)}"
        parameters += not_via
    found = reads.history(store, f"read_id = (SELECT max(read_id) FROM read_log WHERE {where})", parameters)
    return found[0] if found else None


def read_at(store: Store, actor_id: str, doc_id: str, moment: int, not_via: Sequence[str]) -> Read | None:
    """What the actor relied on at that moment, by the clock. The end of one facet does not end the read."""
    where = (
        f"actor_id = ? AND doc_id = ? AND (read_id <= ? OR {actors.HAS_CLOCK_NOTE}) "
        f"AND via NOT IN {marks(not_via)} AND (via <> ? OR facet = '')"
    )
    found = reads.history(store, where, (actor_id, doc_id, last_read_id(moment), *not_via, reads.RETIRED))
    read = next((read for read in reversed(found) if read.at <= moment), None)
    return None if read is None or read.via == reads.RETIRED else read


def reads_between(
    store: Store, since: int, until: int, not_via: Sequence[str], actor_id: str | None = None
) -> Iterator[Read]:
    """Newest first. A read whose id is ahead of its clock comes too, whatever its time."""
    where = f"read_id BETWEEN ? AND ? AND (read_id <= ? OR {actors.HAS_CLOCK_NOTE}) AND via NOT IN {marks(not_via)}"
    rest = [last_read_id(until), *not_via]
    if actor_id:
        where += " AND actor_id = ?"
        rest.append(actor_id)
    page = f"read_id IN (SELECT read_id FROM read_log WHERE {where} ORDER BY read_id DESC LIMIT {_PAGE})"
    last = _LAST
    while found := reads.history(store, page, (since * 1000, last, *rest)):
        yield from reversed(found)
        last = found[0].read_id - 1


def _event(store: Store, which: str, where: str, *parameters: object) -> Event | None:
    seq = store.query(f"SELECT {which}(seq) FROM events WHERE {where}", parameters)[0][0]
    return events.get(store, seq) if seq else None
