"""Keeping the search index: in a disposable file beside the store or, where that cannot be written, in memory.

Each write of ours ends by noting the file's stamp. A file with any other stamp is not believed: it is built again.
"""

import os
import sqlite3
import weakref
from collections.abc import Sequence
from pathlib import Path

from kronicle_shims import files
from kronicle_shims.gate import cache
from kronicle_shims.ledger import events
from kronicle_shims.memory import indexing
from kronicle_shims.memory.indexing import Mark
from kronicle_shims.store import creation
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

FILE_NAME = "search.sqlite3"
_LOCK_SECONDS = 10


class Index:
    """Like its workspace, it is for one thread at a time."""

    def __init__(self, data_dir: str, *, read_only: bool) -> None:
        self.data_dir, self.path = data_dir, os.path.join(data_dir, FILE_NAME)
        self.connection = _empty()
        self._read_only, self._in_memory = read_only, False
        self._believed: list[int] = []  # The stamp under which `connection` is to the file.

    def update(self, stores: Sequence[Store]) -> dict[str, Mark]:
        """Afterwards it holds all that the stores held at the call. Returns the marks of those stores."""
        marks = indexing.marks(self.connection) if self._in_memory else self.attach()
        heads = {store: events.head(store) for store in stores}
        known = {store: (marks or {}).get(indexing.name_of(store), Mark()) for store in heads}
        if marks is None or not all(
            indexing.follows_from(store, known[store], heads[store]) for store in heads
        ):
            self.rebuild(stores)
        elif any(known[store].seq < heads[store].seq for store in heads):
            self._catch_up(stores)
        else:
            return {indexing.name_of(store): mark for store, mark in known.items()}
        marks = indexing.marks(self.connection)
        return {name: marks[name] for name in map(indexing.name_of, heads)}

    def attach(self) -> dict[str, Mark] | None:
        """Connects to the file and returns its marks, or None if it is missing or not to be believed."""
        try:
            stamp = self._stamp()
            if stamp == self._believed:
                return indexing.marks(self.connection)
            self._use(self._open())
            # A reader's lock keeps writers out, and a writer notes the stamp before it lets readers in.
            self.connection.execute("BEGIN")
            marks = indexing.marks(self.connection)
            locked = self._stamp()
            is_ours = locked[:2] == stamp[:2] and locked == cache.get(self.data_dir, FILE_NAME)
            self.connection.execute("COMMIT")
        except (OSError, sqlite3.Error, TypeError):
            return None
        self._believed = locked if is_ours else []
        return marks if is_ours else None

    def rebuild(self, stores: Sequence[Store]) -> None:
        self._use(_empty())
        self._fill(stores)
        self._in_memory = True
        if not self._read_only:
            try:
                files.write_atomic(self.path, creation.image_of(self.connection, self.path))
                cache.put(self.data_dir, self._stamp(), FILE_NAME)
            except OSError:
                return
            self._in_memory = False  # The next update moves on to the file.

    def close(self) -> None:
        self.connection.close()

    def _catch_up(self, stores: Sequence[Store]) -> None:
        if not self._in_memory and not self._read_only and self._catch_up_file(stores):
            return
        if not self._in_memory:
            if self.attach() is None:
                self.rebuild(stores)
                return
            copy = _connect(":memory:")
            self.connection.backup(copy)
            self._use(copy)
            self._in_memory = True
        self._fill(stores)

    def _catch_up_file(self, stores: Sequence[Store]) -> bool:
        index, believed = self.connection, self._believed
        try:
            # With no journal on disk, a killed writer leaves only a file whose stamp was not noted.
            index.execute("PRAGMA journal_mode = MEMORY")
            with index:
                index.execute("BEGIN EXCLUSIVE")
                stamp = self._stamp()
                if stamp[:2] != believed[:2] or stamp != cache.get(self.data_dir, FILE_NAME):
                    return False
                index.execute("PRAGMA locking_mode = EXCLUSIVE")
                for store in stores:
                    indexing.catch_up(index, store)
            if (stamp := self._stamp())[:2] == believed[:2]:
                self._believed = stamp
                cache.put(self.data_dir, stamp, FILE_NAME)
        except (OSError, sqlite3.Error):
            return False
        finally:
            self._unlock()
        return True

    def _unlock(self) -> None:
        try:
            self.connection.execute("PRAGMA locking_mode = NORMAL")
            self.connection.execute("PRAGMA user_version").fetchall()  # The lock goes with the next read.
        except sqlite3.Error:
            self._believed = []

    def _fill(self, stores: Sequence[Store]) -> None:
        with self.connection:
            self.connection.execute("BEGIN")
            for store in stores:
                indexing.catch_up(self.connection, store)

    def _use(self, connection: sqlite3.Connection) -> None:
        self.connection.close()
        self.connection, self._believed = connection, []

    def _open(self) -> sqlite3.Connection:
        return _connect(f"{Path(self.path).absolute().as_uri()}?mode=rw")

    def _stamp(self) -> list[int]:
        """The first two numbers say which file it is. No program can set the ctime back."""
        status = os.stat(self.path)
        return [indexing.VERSION, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


_indexes: "weakref.WeakKeyDictionary[Workspace, Index]" = weakref.WeakKeyDictionary()


def of(workspace: Workspace) -> Index:
    """It stays open for as long as the workspace is around."""
    if workspace not in _indexes:
        index = _indexes[workspace] = Index(workspace.data_dir, read_only=workspace.read_only)
        weakref.finalize(workspace, index.close)
    return _indexes[workspace]


def _empty() -> sqlite3.Connection:
    connection = _connect(":memory:")
    connection.executescript(indexing.SCHEMA)
    return connection


def _connect(name: str) -> sqlite3.Connection:
    return sqlite3.connect(
        name, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
