"""What the ledger needs from a database. The SQL that it sends is portable, with `?` for parameters."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.store.schema import LAST_PURGE

Row = tuple[Any, ...]

WRITE_WAIT = 30.0


class Store:
    """One connection, for one thread at a time. Database errors come out as `KronicleError`s."""

    name = ""  # A folder, or a URL without its password.
    shared = False
    _open_transaction: "Transaction | None" = None

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        raise NotImplementedError

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[Row]:
        """Like `query`, for more rows than fit in memory. Use it inside a transaction."""
        raise NotImplementedError

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        raise NotImplementedError

    def begin(self, *, write: bool, wait: float) -> None:
        raise NotImplementedError

    def end(self, *, write: bool, commit: bool) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def size(self) -> int:
        """In bytes."""
        raise NotImplementedError

    def take_newest_format(self) -> None:
        raise NotImplementedError

    @property
    def in_transaction(self) -> bool:
        return self._open_transaction is not None

    def one(self, sql: str, parameters: Sequence[object] = ()) -> Row | None:
        rows = self.query(sql, parameters)
        return rows[0] if rows else None

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> None:
        self.query(sql, parameters)

    def reading(self) -> "Transaction":
        """One consistent snapshot. Writers do not hold it up."""
        return Transaction(self, write=False, wait=WRITE_WAIT)

    def writing(self, wait: float = WRITE_WAIT) -> "Transaction":
        """All or nothing, holding the store's one write lock, for which it waits up to `wait` seconds."""
        return Transaction(self, write=True, wait=wait)

    def affecting(self, *actor_ids: str) -> AbstractContextManager[None]:
        """`writing`, for rows that can change no decision but these actors'. Any other write voids every clearance."""
        return self.writing()

    def meta(self, name: str) -> str:
        row = self.one("SELECT value FROM meta WHERE name = ?", (name,))
        return str(row[0]) if row else ""

    def set_meta(self, name: str, value: str) -> None:
        self.upsert("meta", ("name", "value"), (name, value))

    def last_purge(self) -> int:
        """The seq of the newest `ledger.purged`, or 0. Whatever was derived from the chain before it is void."""
        seq = self.meta(LAST_PURGE)
        return int(seq) if seq.isdecimal() else 0

    def note_purge(self, seq: int) -> None:
        self.set_meta(LAST_PURGE, str(seq))
        self.take_newest_format()

    def upsert(self, table: str, columns: Sequence[str], row: Sequence[object]) -> None:
        """The first column is the table's primary key."""
        updates = ", ".join(f"{column} = excluded.{column}" for column in columns[1:])
        conflict = f" ON CONFLICT ({columns[0]}) DO UPDATE SET {updates}"
        self.execute(insert_sql(table, columns) + conflict, row)

    def damaged(self, what: str) -> StoreDamaged:
        return StoreDamaged(
            f"the store at {self.name} is damaged: {what}. An operator can mend it: see `kronicle doctor --full`."
        )


class Transaction:
    """A context manager. Inside another transaction it joins that one."""

    def __init__(self, store: Store, *, write: bool, wait: float) -> None:
        self.store = store
        self.write = write
        self.wait = wait

    def __enter__(self) -> None:
        outer = self.store._open_transaction
        if outer is None:
            self.store.begin(write=self.write, wait=self.wait)
            self.store._open_transaction = self
        elif self.write and not outer.write:
            raise RuntimeError("a write cannot begin inside a snapshot")

    def __exit__(self, error_type: object, *_: object) -> None:
        if self.store._open_transaction is self:
            self.store._open_transaction = None
            self.store.end(write=self.write, commit=error_type is None)


def insert_sql(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES {marks(columns)}"


def marks(values: Sequence[object]) -> str:
    """`(?, ?)`, with one placeholder for each value."""
    return f"({', '.join('?' * len(values))})"
