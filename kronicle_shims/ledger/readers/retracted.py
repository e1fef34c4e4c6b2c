"""Text that was taken out of a fact or a stored document is shown only to those who had read it."""

from kronicle_shims.ledger import blocks, documents, events
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.readers import reads, record_read
from kronicle_shims.store.base import Store

WITHHELD = "(retracted, and you had not read it)"


class Viewer:
    """What one actor may be shown, for the length of one answer."""

    def __init__(self, actor: str) -> None:
        self._actor = actor
        self._read: dict[str, set[str]] = {}

    def may_see(self, store: Store, document: Document, row: BlockRow) -> bool:
        if row.status == blocks.LIVE or document.state != documents.STORED:
            return True
        if row.doc_id not in self._read:
            self._read[row.doc_id] = self._ever_read(store, document)
        return _unwrapped(row.content) in self._read[row.doc_id]

    def _ever_read(self, store: Store, document: Document) -> set[str]:
        """From the log, since catching up replaces a read."""
        texts: set[str] = set()
        log = reads.history(store, "actor_id = ? AND doc_id = ?", (self._actor, document.doc_id))
        for seq, code in {(read.seq, read.view) for read in log}:
            view = record_read.view_of(events.get(store, seq), code, document.is_markdown)
            seen = (block for block, is_seen in zip(view.blocks, view.seen, strict=True) if is_seen)
            texts.update(_unwrapped(block.content) for block in seen)
        return texts


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
