"""Text that was taken out of a fact or a stored document is shown only to those who had read it."""

from kronicle_shims.ledger import documents, events, knowledge, reads
from kronicle_shims.memory import proof
from kronicle_shims.memory.proof import Proven
from kronicle_shims.memory.results import StaleSource
from kronicle_shims.memory.session import Session

WITHHELD = "(retracted, and you had not read it)"


class Screen:
    """For one answer to one actor."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._read: dict[str, set[str]] = {}

    def passes(self, proven: Proven) -> bool:
        if proven.is_live or proven.document.state != documents.STORED:
            return True
        doc_id = proven.document.doc_id
        if doc_id not in self._read:
            self._read[doc_id] = self._ever_read(proven)
        return _unwrapped(proven.block.content) in self._read[doc_id]

    def shown(self, proven: Proven | None) -> Proven | None:
        return proven if proven and self.passes(proven) else None

    def passes_id(self, block_id: str) -> bool:
        found = proof.locate(self._session.workspace, block_id)
        return isinstance(found, Proven) and self.passes(found)

    def source(self, stale: StaleSource) -> StaleSource:
        return stale if self.passes_id(stale["source_block_id"]) else {**stale, "old_text": WITHHELD}

    def _ever_read(self, proven: Proven) -> set[str]:
        """From the log, since catching up replaces a read."""
        store, texts = proven.store, set[str]()
        log = reads.history(store, "actor_id = ? AND doc_id = ?", (self._session.actor, proven.row.doc_id))
        for seq, code in {(read.seq, read.view) for read in log}:
            view = knowledge.view_of(events.get(store, seq), code, proven.layout.markdown)
            seen = (block for block, is_seen in zip(view.blocks, view.seen, strict=True) if is_seen)
            texts.update(_unwrapped(block.content) for block in seen)
        return texts


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
