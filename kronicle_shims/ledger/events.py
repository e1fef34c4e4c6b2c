"""Reading the chain. Every event and head that these functions return has been checked against its hash."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import seal, sha256
from kronicle_shims.store.base import Row, Store
from kronicle_shims.store.schema import GENESIS

EVENT_COLUMNS = "e.seq, e.body, e.nonce, e.prev_hash, e.this_hash, e.idempotency_key"
PURGED = "purged"  # The further field of a body that was cleaned.


class EventType(StrEnum):
    """A chain may also hold types that a later release wrote, so `Event.event_type` is a plain string."""

    DOCUMENT_PUT = "document.put"
    DOCUMENT_REVISED = "document.revised"
    DOCUMENT_RENAMED = "document.renamed"
    DOCUMENT_MISSING = "document.missing"
    DOCUMENT_UNTRACKED = "document.untracked"
    BLOCK_CREATED = "block.created"
    BLOCK_SUPERSEDED = "block.superseded"
    BLOCK_TOMBSTONED = "block.tombstoned"
    FACT_HELD = "fact.held"
    FACT_RELEASED = "fact.released"
    FACT_DROPPED = "fact.dropped"
    GATE_ACKNOWLEDGED = "gate.acknowledged"
    GATE_FROZEN = "gate.frozen"
    GATE_THAWED = "gate.thawed"
    GATE_APPROVED = "gate.approved"
    GATE_APPROVAL_USED = "gate.approval_used"
    LEDGER_LOSS_ACCEPTED = "ledger.loss_accepted"
    LEDGER_PURGED = "ledger.purged"


class Event:
    """`body` is the canonical JSON of event_id, event_type, actor_id, occurred_at and payload.

    A purged event has lost its nonce, and has a checksum of the cleaned body in that place.
    """

    def __init__(
        self,
        seq: int,
        body: str,
        nonce: str,
        prev_hash: str,
        this_hash: str,
        idempotency_key: str | None = None,
        fields: dict[str, Any] | None = None,
    ) -> None:
        self.seq = seq
        self.body = body
        self.nonce = nonce
        self.prev_hash = prev_hash
        self.this_hash = this_hash
        self.idempotency_key = idempotency_key
        self._fields = fields

    def computed_hash(self) -> str:
        return sha256(f"{self.body}|{self.seq}|{self.prev_hash}|{self.nonce}".encode())

    def body_hash(self) -> str:
        return sha256(str(self.body).encode())

    @staticmethod
    def purged_nonce(body: str) -> str:
        return f"{PURGED}:{seal((body,))}"

    @property
    def is_purged(self) -> bool:
        return str(self.nonce).startswith(f"{PURGED}:")

    @property
    def is_sound(self) -> bool:
        """As far as the event alone can show. Only a walk of the chain shows that a purge lists it."""
        if self.is_purged:
            return self.nonce == self.purged_nonce(self.body)
        return self.computed_hash() == self.this_hash

    @property
    def fields(self) -> dict[str, Any]:
        if self._fields is None:
            self._fields = jsonlite.loads(self.body)
        return self._fields

    @property
    def event_type(self) -> str:
        return str(self.fields["event_type"])

    @property
    def actor_id(self) -> str:
        return str(self.fields["actor_id"])

    @property
    def occurred_at(self) -> str:
        return str(self.fields["occurred_at"])

    @property
    def payload(self) -> Any:
        return self.fields["payload"]


class Head(NamedTuple):
    """The newest event. `standing` lists the events that are still in force: freezes and approvals."""

    seq: int
    hash: str
    standing: tuple[int, ...] = ()

    def row(self) -> Row:
        values = (self.seq, self.hash, " ".join(map(str, self.standing)))
        return (*values, seal(values))

    def as_json(self) -> dict[str, object]:
        return {"seq": self.seq, "hash": self.hash}


def head(store: Store) -> Head:
    rows = store.query(
        f"SELECT h.seq, h.hash, h.standing, h.seal, {EVENT_COLUMNS} "
        "FROM head h LEFT JOIN events e ON e.seq = (SELECT max(seq) FROM events)"
    )
    if len(rows) != 1 or seal(rows[0][:3]) != rows[0][3]:
        raise store.damaged("the record of its head was altered")
    seq, this_hash, standing, _, *newest = rows[0]
    if (newest[0] or 0, newest[4] or GENESIS) != (seq, this_hash):
        raise store.damaged(f"its head is seq {seq}, but the chain does not end there")
    if seq:
        checked(store, seq, newest)
    return Head(seq, this_hash, tuple(map(int, standing.split())))


def checked(store: Store, seq: int, row: Sequence[Any] | None) -> Event:
    """The event in a row of EVENT_COLUMNS, which was to be that of `seq`."""
    if row is None or row[0] != seq:
        raise store.damaged(f"event seq {seq} is missing")
    event = Event(*row)
    if not event.is_sound:
        raise store.damaged(f"event seq {seq} does not match its hash")
    return event


def get(store: Store, seq: int) -> Event:
    return checked(store, seq, store.one(f"SELECT {EVENT_COLUMNS} FROM events e WHERE seq = ?", (seq,)))


def select(store: Store, where: str, parameters: Sequence[object] = ()) -> Iterator[Event]:
    """Streams the events that meet an SQL condition, oldest first. Use it inside a transaction."""
    for row in store.stream(f"SELECT {EVENT_COLUMNS} FROM events e WHERE {where} ORDER BY seq", parameters):
        yield checked(store, row[0], row)
