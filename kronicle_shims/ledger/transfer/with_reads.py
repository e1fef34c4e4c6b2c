"""What `--with-reads` carries after the events: the read log, actors, checkpoints, keys, anchors and decisions.

The reads themselves are what the log adds up to. The chain does not cover these lines, so a last one has their hash.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from kronicle_shims.errors import KronicleError
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import decisions, documents, events
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.integrity import anchors, checkpoints, keys, verify_reads
from kronicle_shims.ledger.integrity.scratch import Scratch
from kronicle_shims.ledger.readers import actors, reads, record_read
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.ledger.transfer import line_shapes
from kronicle_shims.ledger.transfer.jsonlines import Invalid, number
from kronicle_shims.store.base import Store

KIND = "kronicle_shims_state"
TABLES = "CREATE TABLE decisions (id TEXT, at TEXT, record TEXT, PRIMARY KEY (at, id));"
_END = "end"
_READ = {name: type(getattr(Read("", ""), name)) for name in reads.COLUMNS}
_ACTOR = {name: type(getattr(Actor(""), name)) for name in actors.COLUMNS}
_DECISION = {
    **{f"{name}?": type(value) for name, value in vars(Decision()).items() if value is not None},
    "id": str,
    "at": line_shapes.TIME,
    "blocked_by?": [list],
    "compared?": [list],
}


def lines(store: Store, data_dir: str) -> Iterator[dict[str, Any]]:
    """Use it inside the snapshot that the events were read in."""
    verify_reads.require_whole(store)
    total = hashlib.sha256()
    for kind, record in _records(store, data_dir):
        line = {KIND: kind, "record": record}
        total.update(_digestible(line))
        yield line
    yield {KIND: _END, "record": {"sha256": total.hexdigest()}}


class Intake:
    """Adds the lines to a store that already has the file's events. Of two reads, the newer one wins."""

    def __init__(self, store: Store, scratch: Scratch) -> None:
        self.store, self.scratch = store, scratch
        self.reads = 0
        self.is_complete = False
        self.predates_purge = False  # Its reads and decisions may then hold what was purged.
        self._total = hashlib.sha256()

    def add(self, line: dict[str, Any]) -> None:
        """Raises Invalid. A kind that a later release added is passed over."""
        line_shapes.check(line, {KIND: str, "record": dict})
        kind, record = line[KIND], line["record"]
        if self.is_complete or (kind == _END and record.get("sha256") != self._total.hexdigest()):
            raise Invalid("the reads do not match their hash")
        self.is_complete = kind == _END
        self._total.update(_digestible(line))
        takers = {"read": self._read, "actor": self._actor, "decision": self._decision}
        takers = {} if self.predates_purge else takers
        takers |= {"key": self._key, "checkpoint": self._checkpoint, "anchor": self._anchor}
        if kind in takers:
            takers[kind](record)

    def new_decisions(self, data_dir: str) -> Iterator[Decision]:
        for known in _decisions(self.store, data_dir):
            self.scratch.execute("DELETE FROM decisions WHERE at = ? AND id = ?", (known.at, known.id))
        for (record,) in self.scratch.stream("SELECT record FROM decisions ORDER BY at"):
            yield Decision(**json.loads(record))

    def _read(self, record: dict[str, Any]) -> None:
        line_shapes.check(record, _READ, "record")
        read = Read(*(record[name] for name in reads.COLUMNS))
        known = self.store.one("SELECT seal FROM read_log WHERE read_id = ?", (read.read_id,))
        if known is None:
            verify_reads.log(self.store, read)
        elif known[0] != seal(read.row()):
            raise Invalid(f"the store has another read with the id {read.read_id}")

    def _actor(self, record: dict[str, Any]) -> None:
        line_shapes.check(record, _ACTOR, "record")
        actor = Actor(*(record[name] for name in actors.COLUMNS))
        held, _ = verify_reads.replay_log(self.store, actor.actor_id)
        if not verify_reads.is_well_formed(actor) or not all(_is_readable(self.store, read) for read in held):
            raise Invalid(f"the reads of {actor.actor_id[:200]} do not fit the chain")
        known = actors.get(self.store, actor.actor_id)
        verify_reads.replace(self.store, known if known.active_at > actor.active_at else actor, held)
        self.reads += len(held)

    def _decision(self, record: dict[str, Any]) -> None:
        line_shapes.check(record, _DECISION, "record")
        if any(len(entry) < 3 for name in ("blocked_by", "compared") for entry in record.get(name, ())):
            raise Invalid("the decision is incomplete")
        row = (record["id"], record["at"], json.dumps(record))
        self.scratch.execute("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", row)

    def _key(self, record: dict[str, Any]) -> None:
        remember_key(self.store, record)

    def _checkpoint(self, record: dict[str, Any]) -> None:
        line_shapes.check(record, {"checkpoint_id": str, "to_seq": int}, "record")
        try:
            checkpoints.save(self.store, checkpoints.from_json(record))
        except ValueError:
            raise Invalid("the checkpoint is incomplete") from None

    def _anchor(self, record: dict[str, Any]) -> None:
        line_shapes.check(record, {"remote": str}, "record")
        if not (anchor := anchors.parse(json.dumps(record))):
            raise Invalid("the anchor's signature is not valid")
        anchors.remember(self.store, anchor)


def remember_key(store: Store, record: dict[str, Any]) -> None:
    pem = record.get("public_key_pem")
    if not isinstance(pem, str) or not pem.isascii() or (keys.id_of(pem) or "?") != record.get("key_id"):
        raise Invalid("`public_key_pem` is not the Ed25519 key that `key_id` names")
    keys.remember(store, pem)


def _records(store: Store, data_dir: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for row in store.stream(f"SELECT {', '.join(reads.COLUMNS)} FROM read_log ORDER BY read_id"):
        yield "read", dict(zip(reads.COLUMNS, row, strict=True))
    for actor in actors.everyone(store):
        yield "actor", {name: getattr(actor, name) for name in actors.COLUMNS}
    for (pem,) in store.query("SELECT value FROM meta WHERE name LIKE ?", (keys.META_PREFIX + "%",)):
        if key_id := keys.id_of(str(pem)):
            yield "key", {"key_id": key_id, "public_key_pem": pem}
    yield from (("checkpoint", checkpoint.as_json()) for checkpoint in checkpoints.load(store))
    yield from (("anchor", anchor.as_json()) for anchor in anchors.remembered(store))
    yield from (("decision", decision.as_json()) for decision in _decisions(store, data_dir))


def _decisions(store: Store, data_dir: str) -> Iterator[Decision]:
    if not store.shared:
        return decisions.newest_first(data_dir)
    return (Decision(**json.loads(row[0])) for row in store.stream("SELECT record FROM decisions"))


def _is_readable(store: Store, read: Read) -> bool:
    """A read that made a check crash would let a command through."""
    document = documents.by_id(store, read.doc_id)
    if not document or not verify_reads.is_in_chain(store, read) or (store.shared and read.path):
        return False
    try:
        read.note("whole")
        if read.view:
            record_read.view_of(events.get(store, read.seq), read.view, document.is_markdown)
    except (ValueError, LookupError, TypeError, AttributeError, KronicleError):
        return False
    return True


def _digestible(line: dict[str, Any]) -> bytes:
    """Not JCS, which has no form for the stray bytes that a logged command can hold."""
    as_read = json.loads(json.dumps(line), parse_float=number)
    return json.dumps(as_read, sort_keys=True, separators=(",", ":")).encode() + b"\n"
