"""The search index's tables, and filling them from the chain. The blocks table is never its source."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.ledger import documents, events
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, Head
from kronicle_shims.memory.words import spaced
from kronicle_shims.store.base import Store

VERSION = 1  # Any change to the tables, or to what goes into them, needs a new one.
# A document's `project` is NULL while it is not to be found. `about` is a block's heading, or a fact's key.
SCHEMA = """
CREATE TABLE marks (store TEXT PRIMARY KEY, seq INTEGER, hash TEXT, flaw INTEGER);
CREATE TABLE projects (id INTEGER PRIMARY KEY, store TEXT, git_dir TEXT, origin TEXT, UNIQUE (store, git_dir, origin));
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, project INTEGER, is_fact INTEGER, store TEXT, doc_id TEXT, UNIQUE (doc_id, store));
CREATE TABLE entries (id INTEGER PRIMARY KEY, document INTEGER, live INTEGER, block_id TEXT);
CREATE INDEX entries_by_block ON entries (document, block_id);
CREATE VIRTUAL TABLE words USING fts5(text, about, content='', tokenize='porter unicode61 remove_diacritics 2');
"""
_BATCH = 2000


@dataclass(frozen=True)
class Mark:
    """How far a store has been indexed. `flaw` is the first event that could not be trusted, or 0."""

    seq: int = 0
    hash: str = events.GENESIS
    flaw: int = 0


def name_of(store: Store) -> str:
    return store.name if store.shared else ""


def marks(index: sqlite3.Connection) -> dict[str, Mark]:
    return {store: Mark(*rest) for store, *rest in index.execute("SELECT * FROM marks")}


def follows_from(store: Store, mark: Mark, head: Head) -> bool:
    """Whether the index is of a beginning of this chain, as that is now."""
    if mark.flaw and _is_sound(store, mark.flaw):
        return False
    if mark.seq in (0, head.seq):
        return mark.seq == 0 or mark.hash == head.hash
    return store.one("SELECT this_hash FROM events WHERE seq = ?", (mark.seq,)) == (mark.hash,)


def catch_up(index: sqlite3.Connection, store: Store) -> None:
    """Needs a write transaction on the index."""
    mark = marks(index).get(name_of(store), Mark())
    filler, flaw, expected = _Filler(index, name_of(store)), mark.flaw, mark.seq + 1
    with store.reading():
        head = events.head(store)
        newer = f"SELECT {events.EVENT_COLUMNS} FROM events e WHERE seq > ? ORDER BY seq"
        for row in store.stream(newer, (mark.seq,)):
            event = Event(*row)
            # An altered event is indexed all the same, so that its block is reported as withheld.
            if not filler.add(event) or event.seq != expected or event.computed_hash() != event.this_hash:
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


class _Filler:
    def __init__(self, index: sqlite3.Connection, store: str) -> None:
        self.index, self.store = index, store
        self.last_id: int = index.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()[0]
        self.numbers: dict[str, int] = {}
        self.fact_keys: dict[str, str] = {}
        self.entries: list[tuple[int, int, str]] = []
        self.words: list[tuple[int, str, str]] = []
        self.ended: list[tuple[int, str]] = []

    def add(self, event: Event) -> bool:
        """False for an event that cannot be understood."""
        try:
            self._apply(event.event_type, event.payload)
        except (ValueError, KeyError, TypeError, AttributeError):
            return False
        if len(self.entries) + len(self.ended) >= _BATCH:
            self.flush()
        return True

    def flush(self) -> None:
        for sql, rows in (
            ("INSERT INTO entries VALUES (?, ?, 1, ?)", self.entries),
            ("INSERT INTO words (rowid, text, about) VALUES (?, ?, ?)", self.words),
            ("UPDATE entries SET live = 0 WHERE document = ? AND block_id = ?", self.ended),
        ):
            self.index.executemany(sql, rows)
            rows.clear()

    def _apply(self, event_type: str, payload: Any) -> None:
        if event_type == "block.created":
            self._add_block(payload)
        elif event_type in ("block.superseded", "block.tombstoned"):
            self.ended.append((self._number(payload["doc_id"]), str(payload["block_id"])))
        elif event_type == "document.put":
            self._describe(payload["doc_id"], payload)
        elif event_type == "document.renamed" and "details" in payload:
            self._describe(payload["doc_id"], payload["details"])
        elif event_type == "document.untracked":
            self._place(payload["doc_id"], None, is_fact=False)

    def _add_block(self, payload: Any) -> None:
        heading = "" if payload["kind"] == "heading" else "".join(payload["heading_path"][-1:])
        text, about = spaced(payload["content"]), spaced(self.fact_keys.get(payload["doc_id"]) or heading)
        self.last_id += 1
        self.entries.append((self.last_id, self._number(payload["doc_id"]), str(payload["block_id"])))
        self.words.append((self.last_id, text, about))

    def _describe(self, doc_id: str, details: dict[str, Any]) -> None:
        document = Document(doc_id)
        document.describe({name: details[name] for name in ("project", "source", "truth") if name in details})
        self.fact_keys[doc_id] = details.get("fact", {}).get("key", "")
        project = (self.store, document.git_dir, document.origin)
        self.index.execute("INSERT OR IGNORE INTO projects VALUES (NULL, ?, ?, ?)", project)
        find = "SELECT id FROM projects WHERE store = ? AND git_dir = ? AND origin = ?"
        number = self.index.execute(find, project).fetchone()[0]
        self._place(
            doc_id, None if document.state == documents.UPSTREAM else number, is_fact="fact" in details
        )

    def _place(self, doc_id: str, project: int | None, *, is_fact: bool) -> None:
        update = "UPDATE documents SET project = ?, is_fact = ? WHERE id = ?"
        self.index.execute(update, (project, is_fact, self._number(doc_id)))

    def _number(self, doc_id: str) -> int:
        if doc_id not in self.numbers:
            key = (self.store, str(doc_id))
            self.index.execute("INSERT OR IGNORE INTO documents (store, doc_id) VALUES (?, ?)", key)
            find = "SELECT id FROM documents WHERE store = ? AND doc_id = ?"
            self.numbers[doc_id] = self.index.execute(find, key).fetchone()[0]
        return self.numbers[doc_id]
