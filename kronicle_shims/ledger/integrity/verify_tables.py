"""Deriving the tables from the chain a second time, to compare them with the store's or to replace those."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from kronicle_shims.errors import Refused, StoreDamaged
from kronicle_shims.ledger import blocks, chain, documents, projection
from kronicle_shims.ledger.events import Event, EventType, Head
from kronicle_shims.ledger.integrity.differences import WrongRows
from kronicle_shims.ledger.integrity.scratch import Scratch
from kronicle_shims.store import schema
from kronicle_shims.store.base import Row, Store, insert_sql
from kronicle_shims.store.schema import GENESIS

# The first column of each is its key.
_TABLES = {"documents": (*documents.COLUMNS, "seal"), "blocks": blocks.COLUMNS}
_LOOK_UP = ("event_type", "actor_id", "occurred_at", "version_of")
_BATCH_EVENTS = 500
_BATCH_CHARACTERS = 4_000_000
_ODD_PAYLOAD = (LookupError, TypeError, AttributeError, ValueError, OverflowError, StoreDamaged)


class Replay:
    """Add every event of the chain, then `compare`, and to mend the store, `install`."""

    def __init__(self) -> None:
        self.head = Head(0, GENESIS)
        self.differences = WrongRows()
        self.revisions = self.last_purge = 0
        self.checked = dict.fromkeys(_TABLES, 0)
        self._unusable = ""
        self._scratch = Scratch(
            f"{schema.DERIVED} CREATE TABLE look_ups ({', '.join(_LOOK_UP)}, seq INTEGER PRIMARY KEY);"
        )
        self._batch: list[Event] = []
        self._characters = 0

    def add(self, event: Event, row: Row) -> None:
        standing = self.head.standing
        try:
            standing = projection.standing_after(standing, event)
            self._check_look_up(event, row)
        except _ODD_PAYLOAD:
            self._cannot_replay(event.seq, event.seq)
        self.head = Head(event.seq, event.this_hash, standing)
        self.revisions += event.event_type in projection.VERSION_EVENTS
        if event.event_type == EventType.LEDGER_PURGED:
            self.last_purge = event.seq
        self._batch.append(event)
        self._characters += len(event.body)
        if len(self._batch) >= _BATCH_EVENTS or self._characters >= _BATCH_CHARACTERS:
            self._flush()

    def compare(self, store: Store) -> None:
        self._flush()
        for table, columns in _TABLES.items():
            try:
                self._compare_table(store, table, columns)
            except StoreDamaged:
                self.differences.add(table, "", "", "the database cannot read the table")

    def install(self, store: Store) -> None:
        """Needs the write lock under which the events were read."""
        self._flush()
        if self._unusable:
            raise Refused(f"{self._unusable} cannot be replayed. Restore the store from a backup.")
        for table, columns in _TABLES.items():
            store.execute(f"DELETE FROM {table}")
            self._copy(store, f"SELECT {', '.join(columns)} FROM {table}", insert_sql(table, columns))
        update = f"UPDATE events SET {', '.join(f'{column} = ?' for column in _LOOK_UP)} WHERE seq = ?"
        self._copy(store, "SELECT * FROM look_ups", update)
        if self.last_purge:
            store.note_purge(self.last_purge)

    def close(self) -> None:
        self._scratch.close()

    def as_json(self) -> dict[str, Any]:
        return {
            **self.differences.as_json(),
            "events_replayed": self.head.seq,
            "documents_checked": self.checked["documents"],
            "revisions_checked": self.revisions,
            "blocks_checked": self.checked["blocks"],
        }

    def _check_look_up(self, event: Event, row: Row) -> None:
        wanted = chain.row(event)
        if wanted != tuple(row):
            self._differ("events", f"seq {event.seq}", chain.COLUMNS, wanted, row)
            values = [wanted[chain.COLUMNS.index(column)] for column in (*_LOOK_UP, "seq")]
            self._scratch.execute(insert_sql("look_ups", (*_LOOK_UP, "seq")), values)

    def _flush(self) -> None:
        try:
            projection.apply(self._scratch, self._batch)
        except _ODD_PAYLOAD:
            self._cannot_replay(self._batch[0].seq, self._batch[-1].seq)
        self._batch, self._characters = [], 0

    def _cannot_replay(self, first: int, last: int) -> None:
        self._unusable = f"a payload between seq {first} and {last}"
        self.differences.add("events", f"seq {first} to {last}", "payload", "cannot be replayed")

    def _compare_table(self, store: Store, table: str, columns: Sequence[str]) -> None:
        """By look-up, not by merging: two databases need not sort text alike."""
        select = f"SELECT {', '.join(columns)} FROM {table}"
        by_key, matched = f"{select} WHERE {columns[0]} = ?", 0
        for row in store.stream(select):
            self.checked[table] += 1
            wanted = self._scratch.one(by_key, row[:1])
            matched += wanted is not None
            if wanted is None:
                self.differences.add(table, f"{columns[0]} {row[0]}", "", "is not in the chain")
            elif wanted != tuple(row):
                self._differ(table, f"{columns[0]} {row[0]}", columns, wanted, row)
        if matched != self._scratch.query(f"SELECT count(*) FROM {table}")[0][0]:
            for key in self._scratch.stream(f"SELECT {columns[0]} FROM {table}"):
                if store.one(by_key, key) is None:
                    self.differences.add(table, f"{columns[0]} {key[0]}", "", "is missing")

    def _differ(self, table: str, key: str, columns: Sequence[str], wanted: Row, row: Row) -> None:
        column = next(name for name, a, b in zip(columns, wanted, row, strict=True) if a != b)
        self.differences.add(table, key, column, "differs from the chain")

    def _copy(self, store: Store, select: str, write: str) -> None:
        rows = self._scratch.stream(select)
        while some := list(islice(rows, 100)):
            store.execute_many(write, some)
