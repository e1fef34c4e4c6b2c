"""Purging the text of versions that were replaced before some time, and that no live read rests on."""

from collections.abc import Sequence
from itertools import pairwise

from kronicle_shims.front import jsonlite
from kronicle_shims.ledger import events, history, layouts
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.purge import record
from kronicle_shims.ledger.purge.cleaner import Cleaner, Fields, block_of, reworded, with_block
from kronicle_shims.ledger.purge.whole_documents import without_held_text
from kronicle_shims.ledger.readers import reads
from kronicle_shims.store.base import Store
from kronicle_shims.text import viewcode
from kronicle_shims.text.blocks import Block

_IS_EMPTIED = f'%"markdown":"{record.MARKER_START}{"_" * 12}]__"%'
_EMPTIED_SIZE = 600  # Roughly, in bytes.


class OldVersions(Cleaner):
    """Each becomes one marker, and so does each block that only such versions had.

    The blocks that live notes were derived from stay, to be compared with what they became.
    """

    kind = "before"
    spares_live_reads = True

    def __init__(self, before: str) -> None:
        super().__init__()
        self.before = before

    def look_at(self, stores: Sequence[Store]) -> None:
        self._cited = {block_id for store in stores for block_id in _cited_blocks(store)}

    def prepare(self, store: Store) -> None:
        self._emptied = replaced_before(store, self.before)
        self._doc_ids = set(self._emptied.values())
        self._kept_blocks = set(self._cited)
        self._gone: set[str] = set()  # The markers of the blocks that were purged.
        self._needs_lists: set[str] = set()
        for doc_id in self._doc_ids:
            self._survey(store, doc_id)
        ended = history.of_types(store, [EventType.FACT_RELEASED, EventType.FACT_DROPPED])
        self._held = {event.payload["held_seq"] for event in ended if event.occurred_at < self.before}

    def event(self, event: Event) -> Fields:
        payload = event.payload
        if event.seq in self._emptied:
            payload = {
                **payload,
                "markdown": self.marker(payload["markdown"].removesuffix("\n") or "\n") + "\n",
            }
            if payload["doc_id"] not in self._needs_lists:
                payload |= {name: [] for name in ("block_ids", "carried") if name in payload}
        elif event.event_type == EventType.FACT_HELD and event.seq in self._held:
            payload = without_held_text(self, payload)
        elif (
            event.event_type == EventType.BLOCK_CREATED
            and payload["doc_id"] in self._doc_ids
            and payload["block_id"] not in self._kept_blocks
        ):
            self._gone.add(self.marker(payload["content"]))
            payload = with_block(payload, self.block(payload["doc_id"], block_of(payload)))
        return event.fields if payload is event.payload else {**event.fields, "payload": payload}

    def block(self, doc_id: str, block: Block) -> Block:
        if doc_id not in self._doc_ids or self.marker(block.content) not in self._gone:
            return block
        return reworded(block, list(map(self.marker, block.path)), self.marker(block.content))

    def view(self, doc_id: str, seq: int, code: str) -> str:
        if code and seq in self._emptied:
            return viewcode.add_seen(None, [0]) or ""
        return super().view(doc_id, seq, code)

    def _survey(self, store: Store, doc_id: str) -> None:
        listed = store.query("SELECT seq, event_type FROM events WHERE version_of = ?", (doc_id,))
        self.compared_with_files.add(max(seq for seq, kind in listed if kind == EventType.DOCUMENT_PUT))
        for version in (events.get(store, seq) for seq, _ in listed if seq not in self._emptied):
            self._kept_blocks.update(layouts.live_ids(store, version))
            if "block_ids" not in version.payload:  # Its blocks follow from the versions before it.
                self._needs_lists.add(doc_id)


def replaced_before(store: Store, before: str) -> dict[int, str]:
    """The document of each such version that still has a text, by its seq. Use it inside a transaction."""
    relied_on = set()
    for read in reads.select(store, "1 = 1"):
        relied_on |= {read.seq, (read.note("before_ack") or [0])[0]}
    versions = store.stream(
        "SELECT version_of, seq, occurred_at FROM events WHERE version_of IS NOT NULL ORDER BY version_of, seq"
    )
    found = {
        seq: doc_id
        for (doc_id, seq, _), (next_id, _, replaced_at) in pairwise(versions)
        if doc_id == next_id and replaced_at < before and seq not in relied_on
    }
    has_text = "SELECT 1 FROM events WHERE seq = ? AND body NOT LIKE ? AND body NOT LIKE ?"
    return {
        seq: doc_id
        for seq, doc_id in found.items()
        if store.one(has_text, (seq, _IS_EMPTIED, '%"markdown":"",%'))
    }


def would_free(store: Store, before: str) -> int:
    """An estimate in bytes, from the versions alone."""
    with store.reading():
        size = "SELECT length(body) FROM events WHERE seq = ?"
        sizes = (store.query(size, (seq,))[0][0] for seq in replaced_before(store, before))
        return sum(max(0, each - _EMPTIED_SIZE) for each in sizes)


def _cited_blocks(store: Store) -> set[str]:
    rows = store.query(
        "SELECT DISTINCT derived_from FROM blocks WHERE status = 'live' AND derived_from <> ''"
    )
    return {entry["block_id"] for (lineage,) in rows for entry in jsonlite.loads(lineage)}
