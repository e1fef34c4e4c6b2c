"""Keeps retracted text out of the answers to an actor that had not read it."""

from kronicle_shims.ledger import proof
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.ledger.readers.retracted import WITHHELD, Viewer
from kronicle_shims.memory.blocks.authority import StaleSource
from kronicle_shims.memory.session import Session


class Screen:
    def __init__(self, session: Session) -> None:
        self._workspace, self._reader = session.workspace, Viewer(session.actor)

    def passes(self, proven: Proven) -> bool:
        return self._reader.may_see(proven.store, proven.document, proven.row)

    def shown(self, proven: Proven | None) -> Proven | None:
        return proven if proven and self.passes(proven) else None

    def passes_id(self, block_id: str) -> bool:
        found = proof.locate(self._workspace, block_id)
        return isinstance(found, Proven) and self.passes(found)

    def source(self, stale: StaleSource) -> StaleSource:
        return stale if self.passes_id(stale["source_block_id"]) else {**stale, "old_text": WITHHELD}
