"""The search index: in a disposable file beside the store or, where that cannot be written, in memory.

It is filled from the chain, never from the blocks table. Each write of ours ends by noting the file's stamp.
A file with any other stamp is not believed: it is built again.
"""

import os
import sqlite3
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kronicle_shims import files
from kronicle_shims.errors import StoreDamaged
from kronicle_shims.ledger import documents, events, history
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, EventType, Head
from kronicle_shims.memory.facts.stored_facts import group_of
from kronicle_shims.memory.recall.words import spaced
from kronicle_shims.store import cache, creation, schema
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

FILE_NAME = "search.sqlite3"
_LOCK_SECONDS = 10


VERSION = 2  # Any change to the tables, or to what goes into them, needs a new one.
# A document's `project` is NULL while it is not to be found, and its `about` is a fact's group.
# An entry's `text` stands for its content. In `words`, `about` is a block's heading, or a fact's key and group.
SCHEMA = """
CREATE TABLE marks (store TEXT PRIMARY KEY, seq INTEGER, hash TEXT, flaw INTEGER);
CREATE TABLE projects (id INTEGER PRIMARY KEY, store TEXT, git_dir TEXT, origin TEXT, UNIQUE (store, git_dir, origin));
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, project INTEGER, is_fact INTEGER, store TEXT, doc_id TEXT, about TEXT,
    UNIQUE (doc_id, store));
CREATE INDEX documents_by_group ON documents (about) WHERE about IS NOT NULL;
CREATE TABLE entries (id INTEGER PRIMARY KEY, document INTEGER, live INTEGER, block_id TEXT, seq INTEGER, text INTEGER);
CREATE INDEX entries_by_text ON entries (text);
CREATE INDEX entries_by_block ON entries (document, block_id);
CREATE VIRTUAL TABLE words USING fts5(text, about, content='', tokenize='porter unicode61 remove_diacritics 2');
"""
_BATCH = 2000


@dataclass(frozen=True)
class Mark:
    """How far a store has been indexed. `flaw` is the first event that could not be trusted, or 0."""

    seq: int = 0
    hash: str = schema.GENESIS
    flaw: int = 0


class _Filler:
    def __init__(self, index: sqlite3.Connection, store: str) -> None:
        self.index, self.store = index, store
        self.last_id: int = index.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()[0]
        self.numbers: dict[str, int] = {}
        self.fact_keys: dict[str, str] = {}
        self.entries: list[tuple[int, int, str, int, int]] = []
        self.words: list[tuple[int, str, str]] = []
        self.ended: list[tuple[int, str]] = []

    def add(self, event: Event) -> bool:
        """False for an event that cannot be understood."""
        try:
            self._apply(event.event_type, event.payload, event.seq)
        except (ValueError, KeyError, TypeError, AttributeError):
            return False
        if len(self.entries) + len(self.ended) >= _BATCH:
            self.flush()
        return True

    def flush(self) -> None:
        for sql, rows in (
            ("INSERT INTO entries VALUES (?, ?, 1, ?, ?, ?)", self.entries),
            ("INSERT INTO words (rowid, text, about) VALUES (?, ?, ?)", self.words),
            ("UPDATE entries SET live = 0 WHERE document = ? AND block_id = ?", self.ended),
        ):
            self.index.executemany(sql, rows)
            rows.clear()

    def _apply(self, event_type: str, payload: Any, seq: int) -> None:
        if event_type == EventType.BLOCK_CREATED:
            self._add_block(payload, seq)
        elif event_type in (EventType.BLOCK_SUPERSEDED, EventType.BLOCK_TOMBSTONED):
            self.ended.append((self._number(payload["doc_id"]), str(payload["block_id"])))
        elif event_type == EventType.DOCUMENT_PUT:
            self._describe(payload["doc_id"], payload)
        elif event_type == EventType.DOCUMENT_RENAMED and "details" in payload:
            self._describe(payload["doc_id"], payload["details"])
        elif event_type == EventType.DOCUMENT_UNTRACKED:
            self._place(payload["doc_id"], None, {})

    def _add_block(self, payload: Any, seq: int) -> None:
        heading = "" if payload["kind"] == "heading" else "".join(payload["heading_path"][-1:])
        text, about = spaced(payload["content"]), spaced(self.fact_keys.get(payload["doc_id"]) or heading)
        entry = (
            self._number(payload["doc_id"]),
            str(payload["block_id"]),
            seq,
            int(payload["content_hash"][:15], 16),
        )
        self.last_id += 1
        self.entries.append((self.last_id, *entry))
        self.words.append((self.last_id, text, about))

    def _describe(self, doc_id: str, details: dict[str, Any]) -> None:
        document = Document(doc_id)
        document.describe({name: details[name] for name in ("project", "source", "truth") if name in details})
        fact = details.get("fact", {})
        self.fact_keys[doc_id] = " ".join(filter(None, (fact.get("key"), fact.get("about"))))
        project = (self.store, document.git_dir, document.origin)
        self.index.execute("INSERT OR IGNORE INTO projects VALUES (NULL, ?, ?, ?)", project)
        find = "SELECT id FROM projects WHERE store = ? AND git_dir = ? AND origin = ?"
        number = self.index.execute(find, project).fetchone()[0]
        self._place(doc_id, None if document.state == documents.UPSTREAM else number, fact)

    def _place(self, doc_id: str, project: int | None, fact: dict[str, Any]) -> None:
        update = "UPDATE documents SET project = ?, is_fact = ?, about = ? WHERE id = ?"
        group = group_of(fact["about"]) if "about" in fact else None
        self.index.execute(update, (project, bool(fact), group, self._number(doc_id)))

    def _number(self, doc_id: str) -> int:
        if doc_id not in self.numbers:
            key = (self.store, str(doc_id))
            self.index.execute("INSERT OR IGNORE INTO documents (store, doc_id) VALUES (?, ?)", key)
            find = "SELECT id FROM documents WHERE store = ? AND doc_id = ?"
            self.numbers[doc_id] = self.index.execute(find, key).fetchone()[0]
        return self.numbers[doc_id]


class Index:
    """Like its workspace, it is for one thread at a time."""

    def __init__(self, data_dir: str, *, read_only: bool) -> None:
        self.data_dir, self.path = data_dir, os.path.join(data_dir, FILE_NAME)
        self.connection = _empty()
        self._read_only, self._in_memory = read_only, False
        self._believed: list[int] = []  # The stamp under which `connection` is to the file.

    def update(self, stores: Sequence[Store]) -> dict[str, Mark]:
        """Afterwards it holds all that the stores held at the call. Returns the marks of those stores."""
        marks = marks_in(self.connection) if self._in_memory else self.attach()
        heads = {store: events.head(store) for store in stores}
        known = {store: (marks or {}).get(name_of(store), Mark()) for store in heads}
        if marks is None or not all(follows_from(store, known[store], heads[store]) for store in heads):
            self.rebuild(stores)
        elif any(known[store].seq < heads[store].seq for store in heads):
            self._catch_up(stores)
        else:
            return {name_of(store): mark for store, mark in known.items()}
        marks = marks_in(self.connection)
        return {name: marks[name] for name in map(name_of, heads)}

    def attach(self) -> dict[str, Mark] | None:
        """Connects to the file and returns its marks, or None if it is missing or not to be believed."""
        try:
            stamp = self._stamp()
            if stamp == self._believed:
                return marks_in(self.connection)
            self._use(self._open())
            # A reader's lock keeps writers out, and a writer notes the stamp before it lets readers in.
            self.connection.execute("BEGIN")
            marks = marks_in(self.connection)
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
                    catch_up(index, store)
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
                catch_up(self.connection, store)

    def _use(self, connection: sqlite3.Connection) -> None:
        self.connection.close()
        self.connection, self._believed = connection, []

    def _open(self) -> sqlite3.Connection:
        return _connect(f"{Path(self.path).absolute().as_uri()}?mode=rw")

    def _stamp(self) -> list[int]:
        """The first two numbers say which file it is. No program can set the ctime back."""
        status = os.stat(self.path)
        return [VERSION, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


_indexes: "weakref.WeakKeyDictionary[Workspace, Index]" = weakref.WeakKeyDictionary()


def of(workspace: Workspace) -> Index:
    """It stays open for as long as the workspace is around."""
    if workspace not in _indexes:
        index = _indexes[workspace] = Index(workspace.data_dir, read_only=workspace.read_only)
        weakref.finalize(workspace, index.close)
    return _indexes[workspace]


def _empty() -> sqlite3.Connection:
    connection = _connect(":memory:")
    connection.executescript(SCHEMA)
    return connection


def _connect(name: str) -> sqlite3.Connection:
    return sqlite3.connect(
        name, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def name_of(store: Store) -> str:
    return store.name if store.shared else ""


def marks_in(index: sqlite3.Connection) -> dict[str, Mark]:
    return {store: Mark(*rest) for store, *rest in index.execute("SELECT * FROM marks")}


def follows_from(store: Store, mark: Mark, head: Head) -> bool:
    """Whether the index is of a beginning of this chain, as that is now."""
    if store.last_purge() > mark.seq > 0 or (mark.flaw and _is_sound(store, mark.flaw)):
        return False
    if mark.seq in (0, head.seq):
        return mark.seq == 0 or mark.hash == head.hash
    return history.hash_at(store, mark.seq) == mark.hash


def catch_up(index: sqlite3.Connection, store: Store) -> None:
    """Needs a write transaction on the index."""
    mark = marks_in(index).get(name_of(store), Mark())
    filler, flaw, expected = _Filler(index, name_of(store)), mark.flaw, mark.seq + 1
    with store.reading():
        head = events.head(store)
        for event in history.unchecked_after(store, mark.seq):
            # An altered event is indexed all the same, so that its block is reported as withheld.
            if not filler.add(event) or event.seq != expected or not event.is_sound:
                flaw = flaw or expected
            expected = event.seq + 1
    filler.flush()
    index.execute("REPLACE INTO marks VALUES (?, ?, ?, ?)", (name_of(store), head.seq, head.hash, flaw))


def _is_sound(store: Store, seq: int) -> bool:
    try:
        events.get(store, seq)
    except StoreDamaged:
        return False
    return True
