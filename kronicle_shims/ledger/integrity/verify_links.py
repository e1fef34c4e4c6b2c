"""Recomputing the chain: each event's number, its link to the one before, its hash, and the head."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from kronicle_shims.errors import KronicleError, StoreDamaged
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import chain
from kronicle_shims.ledger.events import Event, Head
from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.ledger.integrity.verify_purges import Purges
from kronicle_shims.ledger.purge import record
from kronicle_shims.store.base import Row, Store
from kronicle_shims.store.schema import GENESIS

FIELDS = ("event_id", "event_type", "actor_id", "occurred_at", "payload")
HEAD_MISMATCH = "head_mismatch"
_BODY = chain.COLUMNS.index("body")


@dataclass(frozen=True)
class Mismatch:
    seq: int
    kind: str
    expected: str
    actual: str
    detail: str

    def __str__(self) -> str:
        return f"{self.kind} at seq {self.seq}: {self.detail}"

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


class ChainBroken(StoreDamaged):
    def __init__(self, store: Store, mismatch: Mismatch) -> None:
        super().__init__(str(store.damaged(str(mismatch))), first_mismatch=mismatch.as_json())
        self.mismatch = mismatch


def mismatch_of(event: Event, seq: int, previous: str) -> Mismatch | None:
    """Of an event that should be number `seq`, and follow the hash `previous`."""
    if event.seq != seq:
        return _gap(seq, f"seq {event.seq}")
    if event.prev_hash != previous:
        detail = "the event does not follow from the one before it"
        return Mismatch(seq, "link_broken", previous, str(event.prev_hash), detail)
    if not _is_parseable(event):
        return _unparseable(seq, "the event is not valid JSON")
    if not event.is_sound:
        detail = "the event does not match its hash"
        return Mismatch(seq, "hash_mismatch", event.computed_hash(), str(event.this_hash), detail)
    return None


def purge_mismatch(purges: Purges) -> Mismatch | None:
    if not (unlisted := purges.first_unlisted()):
        return None
    seq, listed, found = unlisted
    detail = (
        "the event is not as a purge left it" if listed else "the event was changed, and no purge lists it"
    )
    return Mismatch(seq, "hash_mismatch", listed, found, detail)


def walk(
    store: Store, from_seq: int = 1, to_seq: int | None = None, progress: Progress = silent
) -> Iterator[tuple[Event, Row]]:
    """Each event with its row, oldest first, until one raises ChainBroken. Use it inside a transaction.

    A purged event is known to be sound only once the walk has ended.
    """
    with closing(Purges(from_seq)) as purges:
        for event, row in _linked(store, from_seq, to_seq, progress):
            purges.add(event)
            yield event, row
        if to_seq:
            purges.add_later(record.purges(store, to_seq), to_seq)
        if mismatch := purge_mismatch(purges):
            raise ChainBroken(store, mismatch)


def _linked(
    store: Store, from_seq: int, to_seq: int | None, progress: Progress
) -> Iterator[tuple[Event, Row]]:
    seq, total = from_seq, to_seq or last_seq(store)
    previous = GENESIS if from_seq == 1 else _hash_at(store, from_seq - 1)
    bounds = [f"seq >= {from_seq:d}"] if from_seq > 1 else []
    if to_seq is not None:
        bounds.append(f"seq <= {total:d}")
    sql = (
        f"SELECT {', '.join(chain.COLUMNS)} FROM events WHERE {' AND '.join(bounds) or '1 = 1'} ORDER BY seq"
    )
    rows = store.stream(sql)
    while row := _next_row(store, rows, seq):
        event = Event(row[0], *row[_BODY:])
        if mismatch := mismatch_of(event, seq, previous):
            raise ChainBroken(store, mismatch)
        yield event, row
        progress(seq, total)
        seq, previous = seq + 1, event.this_hash
    if seq <= (to_seq or 0) or seq == from_seq > 1:
        raise ChainBroken(store, _gap(seq, "nothing"))


def head_mismatch(store: Store, end: Head) -> Mismatch | None:
    """Compares the store's record of its head with where the chain was found to end."""
    rows = head_rows(store)
    if rows == [end.row()]:
        return None
    seq, recorded = (rows[0][0], str(rows[0][1])) if rows else (end.seq, "")
    ending = f"the chain ends at seq {end.seq}"
    if len(rows) != 1 or seal(rows[0][:3]) != rows[0][3]:
        seq, detail = end.seq, f"the record of the head was altered, and {ending}"
    elif seq > end.seq:
        detail = f"{ending}, so everything from seq {end.seq + 1} on is gone"
    else:
        detail = f"the head is not what the events add up to, and {ending}"
    return Mismatch(seq, HEAD_MISMATCH, recorded, end.hash, detail)


def tail_mismatch(store: Store, newest: Event) -> Mismatch | None:
    """As `head_mismatch`, where too few events were read to know which of them still stand."""
    listed = [word for row in head_rows(store)[:1] for word in str(row[2]).split() if word.isdecimal()]
    return head_mismatch(store, Head(newest.seq, newest.this_hash, tuple(map(int, listed))))


def head_rows(store: Store) -> list[Row]:
    try:
        return [tuple(row) for row in store.query("SELECT seq, hash, standing, seal FROM head")]
    except StoreDamaged:
        return []


def last_seq(store: Store) -> int:
    """Unchecked, and 0 where the end of the table cannot be read: a walk then finds the place."""
    try:
        return int(store.query("SELECT max(seq) FROM events")[0][0] or 0)
    except StoreDamaged:
        return 0


def check_range(store: Store, from_seq: int, to_seq: int | None) -> None:
    last = max([last_seq(store), *(row[0] for row in head_rows(store) if isinstance(row[0], int))])
    if (from_seq, to_seq) != (1, None) and not 1 <= from_seq <= (last if to_seq is None else to_seq) <= last:
        asked = f"seq {from_seq} to {'the end' if to_seq is None else to_seq}"
        raise KronicleError(
            f"{asked} is not a range of this chain, which ends at seq {last}. Name one that is."
        )


def _next_row(store: Store, rows: Iterator[Row], seq: int) -> Row | None:
    try:
        return next(rows, None)
    except StoreDamaged:
        raise ChainBroken(store, _unparseable(seq, "the database cannot read the event")) from None


def _hash_at(store: Store, seq: int) -> str:
    row = store.one("SELECT this_hash FROM events WHERE seq = ?", (seq,))
    if row is None:
        raise ChainBroken(store, _gap(seq, "nothing"))
    return str(row[0])


def _is_parseable(event: Event) -> bool:
    try:
        return isinstance(event.body, str) and all(name in event.fields for name in FIELDS)
    except (ValueError, TypeError):
        return False


def _gap(seq: int, found: str) -> Mismatch:
    return Mismatch(seq, "seq_gap", f"seq {seq}", found, f"the event is missing, and {found} is in its place")


def _unparseable(seq: int, detail: str) -> Mismatch:
    return Mismatch(seq, "payload_unparseable", "an event", "unreadable text", detail)
