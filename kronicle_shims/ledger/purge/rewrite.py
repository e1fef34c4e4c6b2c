"""Putting cleaned events and reads in the place of a store's own, and chaining that."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import content_hash, seal, sha256
from kronicle_shims.ledger import chain
from kronicle_shims.ledger.canonical import canonical
from kronicle_shims.ledger.chain import Draft
from kronicle_shims.ledger.events import PURGED, Event, EventType
from kronicle_shims.ledger.integrity import verify_links, verify_reads
from kronicle_shims.ledger.integrity.progress import Progress
from kronicle_shims.ledger.integrity.scratch import Scratch
from kronicle_shims.ledger.integrity.verify_tables import Replay
from kronicle_shims.ledger.projection import VERSION_EVENTS
from kronicle_shims.ledger.purge.cleaner import Cleaner, Fields
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Store

_CHANGED = ("actor_id", "body", "nonce", "idempotency_key")
_LISTED_IN_ONE = 10_000  # So that no purge event is too long for an export.
_BATCH = 20
_MARK_DIGITS = 16  # Of a hash, in a read's note of the changed sources that it was told about.


class Hashes:
    """The hashes of texts are unsalted, so each copy of one follows its text. One serves all stores of a purge."""

    def __init__(self) -> None:
        self.of_versions: dict[str, str] = {}
        self.still_held: set[str] = set()  # Those of versions that were not cleaned.
        self.of_blocks: dict[str, tuple[str, str]] = {}  # Old and new, by the block's id.

    @property
    def gone(self) -> dict[str, str]:
        return {old: new for old, new in self.of_versions.items() if old not in self.still_held}

    def renewed(self, event: Event, payload: Any, *, keeps_source: bool) -> Any:
        if event.event_type in VERSION_EVENTS:
            payload = self._version(event.payload, payload, keeps_source)
        elif event.event_type != EventType.BLOCK_CREATED:
            return payload
        elif payload["content"] != event.payload["content"]:
            payload = {**payload, "content_hash": content_hash(payload["content"])}
            self.of_blocks[payload["block_id"]] = (event.payload["content_hash"], payload["content_hash"])
        if payload.get("derived_from"):
            return {**payload, "derived_from": list(map(self._citation, payload["derived_from"]))}
        return payload

    def _version(self, old: Fields, new: Fields, keeps_source: bool) -> Fields:
        if new["markdown"] == old["markdown"]:
            self.still_held.add(old["markdown_hash"])
            return new
        hashed = self.of_versions[old["markdown_hash"]] = content_hash(new["markdown"])
        if not keeps_source and (new.get("source") or {}).get("text_hash") == old["markdown_hash"]:
            new = {**new, "source": {**new["source"], "text_hash": hashed}}
        return {**new, "markdown_hash": hashed}

    def _citation(self, entry: Fields) -> Fields:
        old, new = self.of_blocks.get(entry["block_id"], (None, None))
        return {**entry, "content_hash": new} if entry["content_hash"] == old else entry


class Rewrite:
    """`survey`, and then `apply` in the same write transaction."""

    def __init__(self, store: Store, cleaner: Cleaner, hashes: Hashes) -> None:
        self.store, self.cleaner, self.hashes = store, cleaner, hashes
        self.seqs: list[int] = []
        self.slugs: dict[str, str] = {}  # Of the documents whose events change, by id.
        self.freed = 0
        self.reads: list[Read] = []
        self.actors: list[Actor] = []
        self._replay = Replay()
        self._cleaned = Scratch(f"CREATE TABLE cleaned ({', '.join(_CHANGED)}, seq INTEGER PRIMARY KEY);")
        self._cleaned.execute("PRAGMA cache_size = -2000")  # It is only written and read in order.

    @property
    def changes_anything(self) -> bool:
        return bool(self.seqs or self.reads or self.actors)

    def survey(self, progress: Progress) -> None:
        """It verifies all that it reads: a purge must not vouch for damage."""
        store = self.store
        verify_reads.require_whole(store)
        self.cleaner.prepare(store)
        for event, row in verify_links.walk(store, progress=progress):
            if cleaned := self._clean(event):
                event, row = cleaned, chain.row(cleaned)
            self._replay.add(event, row)
        if mismatch := verify_links.head_mismatch(store, self._replay.head):
            raise verify_links.ChainBroken(store, mismatch)
        self.reads = list(self._cleaned_reads())
        for actor in actors.everyone(store):
            before, actor.notes = actor.notes, self._cleaned_json(actor.notes)
            if actor.notes != before:
                self.actors.append(actor)

    def apply(self, operator: str, said: Fields) -> int:
        """Returns the seq of the last event that records it."""
        store = self.store
        update = f"UPDATE events SET {', '.join(f'{column} = ?' for column in _CHANGED)} WHERE seq = ?"
        rows = self._cleaned.stream("SELECT * FROM cleaned")
        while some := list(islice(rows, _BATCH)):
            store.execute_many(update, some)
        if self.seqs:
            self._replay.install(store)
        for actor in self.actors:
            actors.save(store, actor)
        amend_reads(store, self.reads)
        return chain.append(store, operator, self._drafts(said)).seq

    def close(self) -> None:
        self._replay.close()
        self._cleaned.close()

    def _clean(self, event: Event) -> Event | None:
        fields = self.cleaner.event(event)
        keeps_source = event.seq in self.cleaner.compared_with_files
        payload = self.hashes.renewed(event, fields["payload"], keeps_source=keeps_source)
        key = event.idempotency_key and self.cleaner.value(event.idempotency_key)
        fields = {**fields, "payload": payload}
        if fields == event.fields and key == event.idempotency_key:
            return None
        # Without a salt that the next purge drops, this purge's hash would give away what that one removes.
        fields[PURGED] = os.urandom(16).hex()
        body = canonical(fields)
        nonce = Event.purged_nonce(body)
        row = (fields["actor_id"], body, nonce, key, event.seq)
        self._cleaned.execute("INSERT INTO cleaned VALUES (?, ?, ?, ?, ?)", row)
        self.seqs.append(event.seq)
        self.freed += len(event.body) - len(body)
        if event.event_type in VERSION_EVENTS:
            self.slugs[payload["doc_id"]] = payload["slug"]
        return Event(event.seq, body, nonce, event.prev_hash, event.this_hash, key, fields)

    def _cleaned_reads(self) -> Iterator[Read]:
        spared = {row[0] for row in self.store.query("SELECT read_id FROM reads")}
        spared = spared if self.cleaner.spares_live_reads else set()
        marks = {old[:_MARK_DIGITS]: new[:_MARK_DIGITS] for old, new in self.hashes.of_blocks.values()}
        for row in self.store.stream(f"SELECT {', '.join(reads.COLUMNS)} FROM read_log"):
            read = Read(*row)
            if read.read_id not in spared and self._clean_read(read, marks).row() != tuple(row):
                yield read

    def _clean_read(self, read: Read, marks: dict[str, str]) -> Read:
        cleaner = self.cleaner
        read.view = cleaner.view(read.doc_id, read.seq, read.view)
        if read.doc_id in self.slugs:
            read.settled = self.hashes.of_versions.get(read.settled, read.settled)
        for name in ("actor_id", "facet", "path", "root", "git_dir", "origin"):
            setattr(read, name, cleaner.value(getattr(read, name)))
        if earlier := read.note("before_ack"):
            read.set_note("before_ack", [earlier[0], cleaner.view(read.doc_id, *earlier)])
        if told := read.note("told"):
            halves = ((mark[:-_MARK_DIGITS], mark[-_MARK_DIGITS:]) for mark in told)
            read.set_note("told", [block + marks.get(hashed, hashed) for block, hashed in halves])
        read.notes = self._cleaned_json(read.notes, "before_ack", "told")
        return read

    def _cleaned_json(self, text: str, *spared: str) -> str:
        notes = jsonlite.loads(text or "{}")
        cleaned = {name: note if name in spared else self.cleaner.value(note) for name, note in notes.items()}
        return text if cleaned == notes else jsonlite.dumps(cleaned)

    def _drafts(self, said: Fields) -> Iterator[Draft]:
        bodies = self._cleaned.stream("SELECT seq, body FROM cleaned")
        for _ in range(0, len(self.seqs) or 1, _LISTED_IN_ONE):
            some = islice(bodies, _LISTED_IN_ONE)
            cleaned = [{"seq": seq, "body_hash": sha256(body.encode())} for seq, body in some]
            yield EventType.LEDGER_PURGED, {**said, "cleaned": cleaned}


def amend_reads(store: Store, amended: Iterable[Read]) -> None:
    """Each keeps its id, and so its place in time: a newer read can answer for an older one."""
    rows = [read.row() for read in amended]
    update = f"UPDATE read_log SET {', '.join(f'{name} = ?' for name in verify_reads.LOG_COLUMNS)} WHERE read_id = ?"
    store.execute_many(update, [(*row, seal(row), Read(*row).read_id) for row in rows])
    for actor_id in {row[0] for row in rows}:
        if verify_reads.actor_row(store, actor_id):
            held, _ = verify_reads.replay_log(store, actor_id)
            verify_reads.replace(store, actors.get(store, actor_id), held)
