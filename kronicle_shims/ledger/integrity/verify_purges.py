"""A purged event no longer matches its own hash. The newest purge that lists it must have that of its body."""

from collections.abc import Iterable

from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.integrity.scratch import Scratch
from kronicle_shims.ledger.purge import record

_TABLE = "CREATE TABLE purged (seq INTEGER PRIMARY KEY, found TEXT, listed TEXT);"


class Purges:
    """Add the events from `first` on, in order. Then ask for the `first_unlisted`."""

    def __init__(self, first: int = 1) -> None:
        self._first = first
        self._scratch: Scratch | None = None

    def add(self, event: Event) -> None:
        self._take_list(event, event.seq - 1)
        if event.is_purged:
            self._table().execute("INSERT INTO purged VALUES (?, ?, '')", (event.seq, event.body_hash()))

    def add_later(self, purges: Iterable[Event], last: int) -> None:
        """For a range that ends at `last`: what it holds may have been purged after it."""
        for event in purges if self._scratch else ():
            self._take_list(event, last)

    def first_unlisted(self) -> tuple[int, str, str] | None:
        """Its seq, the hash that a purge lists for it, and that of its body. Either may be ""."""
        sql = "SELECT seq, listed, found FROM purged WHERE listed <> found ORDER BY seq LIMIT 1"
        return self._scratch.one(sql) if self._scratch else None

    def close(self) -> None:
        if self._scratch:
            self._scratch.close()

    def _take_list(self, event: Event, last: int) -> None:
        if rows := [entry for entry in record.listed(event).items() if self._first <= entry[0] <= last]:
            self._table().execute_many(
                "INSERT INTO purged VALUES (?, '', ?) ON CONFLICT (seq) DO UPDATE SET listed = excluded.listed",
                rows,
            )

    def _table(self) -> Scratch:
        self._scratch = self._scratch or Scratch(_TABLE)
        return self._scratch
