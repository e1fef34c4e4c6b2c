"""Working tables that may outgrow memory."""

import sqlite3

from kronicle_shims.store.creation import DIALECT
from kronicle_shims.store.sqlite import SqliteStore


class Scratch(SqliteStore):
    """A temporary database. It touches the disk only once it is large, and even a kill leaves no file."""

    def __init__(self, tables: str) -> None:
        self.name = "SQLite's temporary folder"
        self.connection = sqlite3.connect("", isolation_level=None)
        self.connection.executescript("PRAGMA cache_size = -32000; PRAGMA journal_mode = OFF;")
        self.connection.executescript(tables.format(**DIALECT))
        self.connection.execute("BEGIN")
        self._accounted, self._affected = 0, set()

    def close(self) -> None:
        self.connection.close()
